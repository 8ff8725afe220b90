"""The seconds that each command takes, start-up included, on a small input and on a large one."""

import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import add_threads, limit_threads, markdown_table, suite_parser
from benchmarks.speed_timing import run_command
from dynmem.stories import generate_stories


def time_commands(folder: Path, size: int) -> dict[str, float]:
    data, text, model = (folder / f"{size}{suffix}" for suffix in (".jsonl", ".txt", "-model"))
    examples = generate_stories(size)
    data.write_text("".join(f"{json.dumps(example.to_dict())}\n" for example in examples))
    text.write_text("\n".join(example.text for example in examples))
    commands = {
        "check": [data],
        "train": [data, "--out", model],
        "predict": [model, data, "--out", data.with_suffix(".csv")],
        "eval": [model, data],
        "ask": [model, "Where is the lamp?", "--context", text],
    }
    seconds = {}
    for name, arguments in commands.items():
        start = time.perf_counter()
        run_command(sys.executable, "-m", "dynmem", name, *arguments)
        seconds[name] = time.perf_counter() - start
    return seconds


def main() -> None:
    parser = suite_parser(__package__, __doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000], help="in stories")
    add_threads(parser)
    given = parser.parse_args()
    limit_threads(given.threads)
    with tempfile.TemporaryDirectory() as scratch:
        columns = [time_commands(Path(scratch), size) for size in given.sizes]
    rows = ([f"`{name}`", *(f"{column[name]:.1f}" for column in columns)] for name in columns[0])
    print(markdown_table(["Command", *(f"{size:,} stories" for size in given.sizes)], rows))
