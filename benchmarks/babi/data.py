"""The tasks in a folder of bAbI files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dynmem import DynmemError, Example, read_examples

TASK_NUMBERS = range(1, 21)


@dataclass(frozen=True)
class Task:
    number: int
    name: str
    train: Path
    test: Path


def find_tasks(folder: Path, numbers: Iterable[int] | None = None) -> dict[int, Task]:
    """The tasks with these numbers, or else all that the folder has."""
    tasks = {}
    for train in folder.glob("qa*_train.txt"):
        match = re.fullmatch(r"qa(\d+)_(.+)_train\.txt", train.name)
        if match and (number := int(match[1])) in TASK_NUMBERS:
            test = train.with_name(train.name.replace("_train.txt", "_test.txt"))
            tasks[number] = Task(number, match[2].replace("-", " "), train, test)
    if not tasks:
        raise DynmemError(f"{folder}: no file is named like qa1_single-supporting-fact_train.txt")
    wanted = sorted(set(numbers or tasks))
    if missing := [str(number) for number in wanted if number not in tasks]:
        raise DynmemError(f"{folder}: there is no task {', '.join(missing)}")
    return {number: tasks[number] for number in wanted}


def read_task(task: Task, validation: bool) -> tuple[list[Example], list[Example]]:
    """The examples to train on and those to score."""
    examples = read_examples(task.train)
    if not validation:
        return examples, read_examples(task.test)
    cut = len(examples) * 9 // 10
    return examples[:cut], examples[cut:]
