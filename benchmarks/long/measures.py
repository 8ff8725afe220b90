"""The measures of the long-text benchmark. Each gives rows of figures."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean, median

import dynmem
from benchmarks.babi.data import find_tasks, read_task
from benchmarks.common import in_fresh_process, peak_megabytes, percent
from benchmarks.long.retrieval import Bm25, Embeddings, recall
from benchmarks.long.samples import LONG_SENTENCE, Haystack, book_sentences, unrepeated_prose
from dynmem import Example
from examples.parcels import Depot, short_logs

_MINUTES, _TRAINING_LOGS, _EMBEDDED_WORDS, _TIMED_QUESTIONS = 15, 3000, 20_000, 9
_RETRIEVAL_SAMPLES, _RETRIEVAL_WORDS = 20, 1_000_000


@dataclass(frozen=True)
class Setup:
    data: Path
    models: Path
    tasks: Sequence[int]
    lengths: Sequence[int]
    samples: int
    log_lines: int
    threads: int
    validation: bool

    def books(self) -> tuple[list[Path], list[Path]]:
        """Those to train on and those to hide stories in."""
        train = sorted((self.data / "books/train").iterdir())
        return (
            (train[:-1], train[-1:])
            if self.validation
            else (train, sorted((self.data / "books/test").iterdir()))
        )

    def stories(self, task: int) -> tuple[list[Example], list[Example]]:
        return read_task(find_tasks(self.data / "babi/en", [task])[task], self.validation)

    def model(
        self, name: str, examples: Callable[[], list[Example]], distractors: Sequence[Path] = ()
    ) -> Path:
        """A model's folder. It is trained unless an earlier part of the run left it there."""
        if not (folder := self.models / f"{name}{'-validation' * self.validation}").exists():
            dynmem.Reader.train(examples(), distractors=list(distractors), minutes=_MINUTES).save(folder)
        return folder

    def story_model(self, task: int) -> Path:
        return self.model(f"task-{task}", lambda: self.stories(task)[0], self.books()[0])


@dataclass(frozen=True)
class Row:
    measure: str
    name: str
    words: int
    value: float
    task: int | None = None


def books(setup: Setup) -> Iterator[Row]:
    stacks = {
        "sentences of 10 tokens or more": Haystack(book_sentences(setup.books()[1], LONG_SENTENCE)),
        "sentences of every length": Haystack(book_sentences(setup.books()[1])),
    }
    for task in setup.tasks:
        reader = dynmem.Reader.load(setup.story_model(task))
        yield Row("training", "seconds", 0, reader.summary.seconds, task)
        encodings = reader.memory()
        for name, stack in stacks.items():
            for words in setup.lengths:
                right = []
                for story, facts, _ in _samples(setup, task, stack, words):
                    memory = reader.memory(sharing=encodings)
                    memory.add(facts)
                    right.append(memory.ask(story.question).text == story.answer)
                yield Row("books", name, words, percent(fmean(right)), task)


def retrieval(setup: Setup) -> Iterator[Row]:
    stack = Haystack(book_sentences(setup.books()[1], LONG_SENTENCE))
    retrievers = {"BM25": Bm25(stack.sentences), "all-MiniLM-L6-v2": Embeddings()}
    for task in setup.tasks:
        reader = dynmem.Reader.load(setup.story_model(task))
        encodings = reader.memory()
        for words in (length for length in setup.lengths if length <= _RETRIEVAL_WORDS):
            found: dict[str, list[float]] = {name: [] for name in ("dynmem", *retrievers)}
            for story, facts, places in islice(_samples(setup, task, stack, words), _RETRIEVAL_SAMPLES):
                evidence, memory = [places[i] for i in story.evidence or ()], reader.memory(sharing=encodings)
                memory.add(facts)
                given = {fact.index for fact in memory.ask(story.question).evidence}
                found["dynmem"].append(len(given.intersection(evidence)) / len(set(evidence)))
                for name, retriever in retrievers.items():
                    found[name].append(recall(retriever, story.question, facts, evidence))
            yield from (Row("retrieval", name, words, percent(fmean(v)), task) for name, v in found.items())


def log(setup: Setup) -> Iterator[Row]:
    model = setup.model("log", lambda: short_logs(_TRAINING_LOGS, seed=0))
    things, random = setup.log_lines // 20, Random(2 if setup.validation else 1)
    depot = Depot(random, parcels=things - things // 10, vans=things // 10, places=max(5, things // 100))
    depot.run(setup.log_lines)
    traces = [(f"Where is {name}?", *depot.trace(name)) for name in depot.parcels]
    asked = {
        f"{label}, % right": [(q, place) for q, place, lines in traces if place and len(lines) == steps][
            : setup.samples
        ]
        for steps, label in enumerate(("one step", "two steps"), 1)
    }
    questions, text = [question for pairs in asked.values() for question, _ in pairs], "\n".join(depot.log)
    rows, answers = _time_file("log", setup, model, text, questions)
    for name, pairs in asked.items():
        yield Row("log", name, rows[0].words, percent(fmean(answers[q] == place for q, place in pairs)))
    yield from rows


def speed(setup: Setup) -> Iterator[Row]:
    task, random = setup.tasks[min(1, len(setup.tasks) - 1)], Random(0)
    sentences, story = book_sentences(setup.books()[1]), setup.stories(task)[1][-1]
    for words in setup.lengths[-2:]:
        paragraphs = Haystack(list(unrepeated_prose(sentences, words, random)))
        text = "\n\n".join(part.strip() for part in paragraphs.hide(story, words, random)[0])
        yield from _time_file(
            "speed", setup, setup.story_model(task), text, [story.question] * _TIMED_QUESTIONS
        )[0]
        opening = text[: len(text) * _EMBEDDED_WORDS // words]
        yield Row(
            "speed",
            "all-MiniLM-L6-v2, words a second",
            words,
            in_fresh_process(setup.threads, _embed, opening),
        )


def _samples(
    setup: Setup, task: int, stack: Haystack, words: int
) -> Iterator[tuple[Example, list[str], list[int]]]:
    random, stories = Random(f"{task} {words}"), setup.stories(task)[1]
    for story in random.sample(stories, min(setup.samples, len(stories))):
        yield story, *stack.hide(story, words, random)


def _time_file(
    measure: str, setup: Setup, model: Path, text: str, questions: list[str]
) -> tuple[list[Row], dict[str, str | None]]:
    words = len(text.split())
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "text.txt")).write_text(text, encoding="utf-8")
        reading, asking, megabytes, answers = in_fresh_process(
            setup.threads, _read_and_ask, model, file, questions
        )
    figures = {
        "words a second": words / reading,
        "seconds to read": reading,
        "milliseconds a question": 1000 * asking,
        "peak MB": megabytes,
    }
    return [Row(measure, name, int(float(f"{words:.2g}")), value) for name, value in figures.items()], answers


def _read_and_ask(
    model: Path, file: Path, questions: list[str]
) -> tuple[float, float, float, dict[str, str | None]]:
    memory, start = dynmem.Reader.load(model).memory(), time.perf_counter()
    memory.add_file(file)
    reading, seconds, answers = time.perf_counter() - start, [], {}
    for question in questions:
        start = time.perf_counter()
        answers[question] = memory.ask(question).text
        seconds.append(time.perf_counter() - start)
    return reading, median(seconds), peak_megabytes(), answers


def _embed(text: str) -> float:
    embeddings, sentences = Embeddings(), [text[a:b] for a, b in dynmem.text.split_sentences(text)]
    start = time.perf_counter()
    embeddings.embed(sentences)
    return len(text.split()) / (time.perf_counter() - start)


MEASURES = {"books": books, "retrieval": retrieval, "log": log, "speed": speed}
