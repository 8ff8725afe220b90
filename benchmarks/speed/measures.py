"""The speed measures: each runs dynmem and its baseline in turn, and gives rows of the table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.babi.data import Task, find_tasks
from benchmarks.common import in_fresh_process
from benchmarks.speed import baselines, ours
from benchmarks.speed.results import RATE, Row
from dynmem import read_examples

GOAL = 0.95
SQUAD_MODEL = "distilbert/distilbert-base-cased-distilled-squad"
_PUBLISHED = "DMN+ as published"


@dataclass(frozen=True)
class Bench:
    folder: Path
    scratch: Path
    threads: int
    baseline_minutes: float
    options: dict[str, Any]

    def task(self, subfolder: str, number: int) -> Task:
        return find_tasks(self.folder / subfolder, [number])[number]

    def run(self, side: Callable[..., Any], *arguments: Any) -> Any:
        return in_fresh_process(self.threads, side, *arguments)

    @cached_property
    def model(self) -> Path:
        """A reader of task 2, trained once for all the measures that only ask."""
        folder = self.scratch / "model"
        self.run(ours.save_reader, self.task("en", 2), folder, self.options)
        return folder


def learning(bench: Bench) -> Iterator[Row]:
    task = bench.task("en-10k", 2)
    yield Row(
        f"Time to {GOAL:.0%} validation accuracy, task 2, 10k, no labels",
        "s",
        bench.threads,
        bench.run(ours.time_to_accuracy, task, GOAL, bench.options),
        bench.run(baselines.time_to_accuracy, task, GOAL, bench.baseline_minutes),
        f"{_PUBLISHED}; preparation included",
    )


def training(bench: Bench) -> Iterator[Row]:
    for number in (2, 3):
        task = bench.task("en-10k", number)
        rate, _ = bench.run(ours.training_rate, task, bench.options)
        baseline = bench.run(baselines.training_rate, task)
        yield Row(f"Training, task {number}", RATE, bench.threads, rate, baseline, f"{_PUBLISHED}; one epoch")


def prediction(bench: Bench) -> Iterator[Row]:
    task = bench.task("en", 2)
    rates = bench.run(ours.prediction_rate, task, bench.model), bench.run(baselines.prediction_rate, task)
    yield Row("Batched prediction from raw text, task 2", RATE, bench.threads, *rates, _PUBLISHED)


def classic(bench: Bench) -> Iterator[Row]:
    task = bench.task("en-10k", 2)
    for model in ("dmn", "dmn+"):
        rate, config = bench.run(ours.training_rate, task, {"model": model})
        baseline = bench.run(baselines.training_rate, task, config)
        notes = "the same equations and sizes in plain PyTorch; one epoch"
        yield Row(f"Training `{model}`, task 2", RATE, bench.threads, rate, baseline, notes)


def ask(bench: Bench) -> Iterator[Row]:
    task = bench.task("en", 2)
    times = (
        bench.run(ours.asking_time, task, bench.model),
        bench.run(baselines.asking_time, task, SQUAD_MODEL),
    )
    yield Row("One `ask`, task 2, median", "ms", bench.threads, *times, SQUAD_MODEL)


def start(bench: Bench) -> Iterator[Row]:
    # This command is smaller than the process that times it, whose peak memory it inherits.
    helping = replace(bench.run(ours.command_time, "--help"), megabytes=None)
    yield Row("Cold start, `dynmem --help`", "s", bench.threads, helping)
    example, story = read_examples(bench.task("en", 2).test)[0], bench.scratch / "story.txt"
    story.write_text(example.text)
    asking = bench.run(ours.command_time, "ask", bench.model, example.question, "--context", story)
    yield Row("Cold start, `dynmem ask`", "s", bench.threads, asking)


MEASURES = {m.__name__: m for m in (learning, training, prediction, classic, ask, start)}
