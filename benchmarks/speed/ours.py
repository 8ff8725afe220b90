"""dynmem's side of each speed measure. Each function runs in a fresh process."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

import dynmem
from benchmarks.babi.data import Task, read_task
from benchmarks.speed_timing import (
    Figure,
    run_command,
    start_clock,
    time_asking,
    time_prediction,
    with_peak_memory,
)

if TYPE_CHECKING:
    from dynmem.config import Config
    from dynmem.training.report import Progress

_STARTS = 5


class _GoalReached(Exception):
    pass


def time_to_accuracy(task: Task, goal: float, options: dict[str, Any]) -> Figure:
    train, valid = read_task(task, validation=True)
    train_reader, best = dynmem.Reader.train, 0.0

    def watch(progress: "Progress") -> None:
        nonlocal best
        best = max(best, progress.valid_accuracy or 0)
        if best >= goal:
            raise _GoalReached

    seconds = start_clock()
    with suppress(_GoalReached):
        train_reader(train, valid=valid, on_progress=watch, **options | {"evidence": False})
    return with_peak_memory(Figure(seconds(), best, fell_short=best < goal))


def training_rate(task: Task, options: dict[str, Any]) -> tuple[Figure, "Config"]:
    """Examples a second over one epoch, and the options that were chosen for it.

    The baseline's epoch has no validation, so ours has next to none.
    """
    train, valid = read_task(task, validation=True)
    steps: list[Progress] = []
    options = options | {"evidence": False, "epochs": 1}
    reader = dynmem.Reader.train(train, valid=valid[:1], on_progress=steps.append, **options)
    return with_peak_memory(Figure(steps[-1].examples / steps[-1].seconds)), reader.config


def save_reader(task: Task, folder: Path, options: dict[str, Any]) -> None:
    dynmem.Reader.train(dynmem.read_examples(task.train), **options).save(folder)


def prediction_rate(task: Task, folder: Path) -> Figure:
    return time_prediction(dynmem.Reader.load(folder).predict, dynmem.read_examples(task.test))


def asking_time(task: Task, folder: Path) -> Figure:
    reader = dynmem.Reader.load(folder)
    return time_asking(
        lambda text, question: reader.ask(text, question).text, dynmem.read_examples(task.test)
    )


def command_time(*arguments: object) -> Figure:
    """The median seconds of a `dynmem` command, from a new interpreter's start to its exit."""
    seconds = []
    for _ in range(_STARTS):
        start = time.perf_counter()
        run_command(sys.executable, "-m", "dynmem", *arguments)
        seconds.append(time.perf_counter() - start)
    return with_peak_memory(Figure(median(seconds)))
