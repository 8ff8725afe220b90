"""How the time and memory of training grow with the number of examples.

Each size is written to a file, then read and trained on in a fresh process, with the default options. After
some seconds of steps the run is stopped as Ctrl-C stops it, so it also writes a checkpoint and a model.
Times are those of the CPU.
"""

import json
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

import dynmem
from benchmarks.babi.unseen_words import make_up_word
from benchmarks.common import in_fresh_process, markdown_line, markdown_table, peak_megabytes, suite_parser
from dynmem.stories import generate_stories

_AT_ONCE, _REVIEW_WORDS = 10_000, 30_000


def stories(count: int) -> Iterator[dict]:
    """About seven facts each, which recur. With no groups, the split must find the stories for itself."""
    for start in range(0, count, _AT_ONCE):
        for example in generate_stories(min(_AT_ONCE, count - start), seed=start):
            yield example.to_dict() | {"group": None}


def reviews(count: int) -> Iterator[dict]:
    """About twenty words each, from a large vocabulary. No sentence recurs."""
    random = Random(0)
    words = [make_up_word(random) for _ in range(_REVIEW_WORDS)]
    for _ in range(count):
        label, verdict = random.choice([("positive", "lovely"), ("negative", "dull")])
        text = " ".join([*random.choices(words, k=random.randint(10, 28)), verdict])
        yield {"context": f"{text}.", "question": "What is the sentiment?", "answer": label}


DATA = {"stories": stories, "reviews": reviews}


def measure(file: Path, seconds: float) -> list[str]:
    reader_class, step_times = dynmem.Reader, []  # importing PyTorch is not timed

    def stop_in_time(_: object) -> None:
        step_times.append(time.process_time())
        if step_times[-1] - step_times[0] >= seconds:
            signal.raise_signal(signal.SIGTERM)

    began = time.process_time()
    examples = list(dynmem.read_examples(file))
    read = time.process_time()
    with suppress(dynmem.Interrupted):
        reader_class.train(examples, out=file.with_suffix(""), on_progress=stop_in_time)
    first, last = step_times[0], step_times[-1]
    figures = read - began, first - read, (len(step_times) - 1) / (last - first), time.process_time() - last
    return [f"{len(examples):,}", *(f"{figure:.1f}" for figure in figures), f"{peak_megabytes():,.0f}"]


def main() -> None:
    parser = suite_parser(__package__, __doc__)
    parser.add_argument("--examples", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--data", choices=DATA, default="stories")
    parser.add_argument("--seconds", type=float, default=5, help="of steps")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    headings = "Examples", "Reading, s", "Preparing, s", "Steps a second", "Finishing, s", "Peak memory, MB"
    print(markdown_table(headings, [], text_columns=()))
    for count in arguments.examples:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "examples.jsonl")
            with file.open("w") as lines:
                lines.writelines(json.dumps(record) + "\n" for record in DATA[arguments.data](count))
            print(
                markdown_line(*in_fresh_process(arguments.threads, measure, file, arguments.seconds)),
                flush=True,
            )
