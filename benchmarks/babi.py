"""Train and test one reader for each task in a bAbI folder, and compare with the DMN paper.

The Markdown table goes to standard output, and a line for each finished task to standard error.
"""

import argparse
import multiprocessing
import os
import re
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from common import count_cores, format_cell, parse_setting, percent
from unseen_words import find_nouns, rename

import dynmem
from dynmem.config import Config
from dynmem.errors import DynmemError

PASS_MARK = 95
# Kumar et al. 2016: 1,000 questions a task, with evidence labels.
PAPER = (
    *(100, 98.2, 95.2, 100, 99.3, 100, 96.9, 96.5, 100, 97.5),
    *(99.9, 100, 99.8, 100, 100, 99.4, 59.6, 95.3, 34.5, 100),
)


@dataclass(frozen=True)
class Task:
    number: int
    name: str
    train: Path
    test: Path


@dataclass(frozen=True)
class Result:
    """Accuracies are in percent, as the papers give them."""

    task: Task
    accuracy: float
    unseen_accuracy: float | None
    evidence_f1: float | None
    questions: int
    seconds: float


def find_tasks(folder: Path) -> dict[int, Task]:
    tasks = {}
    for train in folder.glob("qa*_train.txt"):
        match = re.fullmatch(r"qa(\d+)_(.+)_train\.txt", train.name)
        if match and 1 <= (number := int(match[1])) <= len(PAPER):
            test = train.with_name(train.name.replace("_train.txt", "_test.txt"))
            tasks[number] = Task(number, match[2].replace("-", " "), train, test)
    if not tasks:
        raise DynmemError(f"{folder}: no file is named like qa1_single-supporting-fact_train.txt")
    return dict(sorted(tasks.items()))


def read_task(task: Task, validation: bool) -> tuple[list[dynmem.Example], list[dynmem.Example]]:
    """The examples to train on and those to score."""
    examples = dynmem.read_examples(task.train)
    if not validation:
        return examples, dynmem.read_examples(task.test)
    cut = len(examples) * 9 // 10
    return examples[:cut], examples[cut:]


def run_task(task: Task, *, options: dict[str, Any], validation: bool, nouns: set[str] | None) -> Result:
    train, scored = read_task(task, validation)
    train_reader = dynmem.Reader.train  # imports torch, which is no part of the training time
    start = time.perf_counter()
    reader = train_reader(train, **options)
    seconds = time.perf_counter() - start
    scores = reader.evaluate(scored)
    unseen = None if nouns is None else percent(reader.evaluate(rename(scored, nouns))["accuracy"])
    return Result(task, percent(scores["accuracy"]), unseen, scores.get("evidence_f1"), len(train), seconds)


def describe(result: Result) -> str:
    unseen = "" if result.unseen_accuracy is None else f", unseen words {result.unseen_accuracy:.1f}"
    return (
        f"task {result.task.number}: accuracy {result.accuracy:.1f}{unseen}, "
        f"evidence F1 {format_cell(result.evidence_f1, '.3f')}, "
        f"{result.questions:,} questions, {result.seconds:.0f} s"
    )


def markdown_table(results: list[Result]) -> str:
    results = sorted(results, key=lambda result: result.task.number)
    columns = {"Task": [*(f"{r.task.number} {r.task.name}" for r in results), "Mean", "Passed"]}

    def add(header: str, values: list[Any], spec: str, *, is_accuracy: bool = False) -> None:
        if known := [value for value in values if value is not None]:
            passed = sum(value > PASS_MARK for value in known) if is_accuracy else ""
            columns[header] = [*(format_cell(value, spec) for value in (*values, mean(known))), str(passed)]

    add("Accuracy", [r.accuracy for r in results], ".1f", is_accuracy=True)
    add("Unseen words", [r.unseen_accuracy for r in results], ".1f", is_accuracy=True)
    add("DMN paper (1k, evidence)", [PAPER[r.task.number - 1] for r in results], ".1f", is_accuracy=True)
    add("Evidence F1", [r.evidence_f1 for r in results], ".3f")
    add("Training questions", [r.questions for r in results], ",.0f")
    add("Training seconds", [r.seconds for r in results], ".0f")
    rows = [list(columns), ["---", *["--:"] * (len(columns) - 1)], *zip(*columns.values(), strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="a folder of bAbI files, such as en or en-10k")
    add("--tasks", type=int, nargs="+", metavar="N", help="task numbers (default: all in the folder)")
    add("--model", help="the network to train")
    add("--no-evidence", dest="evidence", action="store_false", default=None, help="ignore evidence labels")
    add("--seed", type=int, help="the seed of every task")
    add(
        "--set",
        type=parse_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other option",
    )
    add("--unseen", action="store_true", help="also score with made-up names, places and objects")
    add("--validation", action="store_true", help="hold out and score the last 10%% of each train file")
    add("--jobs", type=int, default=count_cores(), help="tasks to run at once (default: one for each core)")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    options = {name: getattr(arguments, name) for name in ("model", "evidence", "seed")}
    options = {name: value for name, value in options.items() if value is not None} | dict(arguments.set)
    Config.parse(options)
    tasks = find_tasks(arguments.folder)
    numbers = dict.fromkeys(arguments.tasks or tasks)
    if missing := [str(number) for number in numbers if number not in tasks]:
        raise DynmemError(f"{arguments.folder}: there is no task {', '.join(missing)}")

    nouns = None
    if arguments.unseen:
        # Tasks share their words, and one task's questions show nouns that another's never ask about.
        scored = (read_task(task, arguments.validation)[1] for task in tasks.values())
        nouns = set().union(*map(find_nouns, scored))
        print(f"replacing {', '.join(sorted(nouns))}", file=sys.stderr)

    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")  # each worker reads these as torch loads
    run = partial(run_task, options=options, validation=arguments.validation, nouns=nouns)
    results = []
    with multiprocessing.get_context("spawn").Pool(min(arguments.jobs, len(numbers))) as pool:
        for result in pool.imap_unordered(run, [tasks[number] for number in numbers]):
            print(describe(result), file=sys.stderr, flush=True)
            results.append(result)
    print(markdown_table(results))


if __name__ == "__main__":
    try:
        main()
    except DynmemError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
