"""Training one reader on some bAbI tasks, and scoring it on each."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import dynmem
from benchmarks.babi.absent import ask_about_absent
from benchmarks.babi.data import find_tasks, read_task
from benchmarks.babi.unseen_words import rename


@dataclass(frozen=True)
class Run:
    """One training run, with everything that decides its result."""

    folder: str
    tasks: list[int]
    seed: int
    options: dict[str, Any]
    validation: bool
    unseen: list[str] | None  # the nouns to replace by made-up words
    absent: bool
    threads: int


@dataclass(frozen=True)
class Row:
    task: int
    name: str
    scores: dict[str, float]  # those of `Reader.evaluate`, and the benchmark's own


@dataclass(frozen=True)
class Result:
    run: Run
    rows: list[Row]

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(Run(**record["run"]), [Row(**row) for row in record["rows"]])


def measure(run: Run) -> Result:
    tasks = find_tasks(Path(run.folder), run.tasks).values()
    splits = {task: read_task(task, run.validation) for task in tasks}
    examples = [example for train, _ in splits.values() for example in train]
    train_reader = dynmem.Reader.train  # imports torch, which is no part of the training time
    start, cpu_start = time.perf_counter(), time.process_time()
    reader = train_reader(examples, **run.options, seed=run.seed)
    times = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}

    rows = []
    for task, (train, scored) in splits.items():
        scores = reader.evaluate(scored, check_evidence=True) | times | {"training_questions": len(train)}
        if run.unseen is not None:
            scores["unseen_accuracy"] = reader.evaluate(rename(scored, set(run.unseen)))["accuracy"]
        if run.absent and (unanswerable := ask_about_absent(scored, train)):
            scores["absent_declined"] = reader.evaluate(unanswerable)["declined"]
        rows.append(Row(task.number, task.name, scores))
    return Result(run, rows)
