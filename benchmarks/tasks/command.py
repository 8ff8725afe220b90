"""Train and score dynmem beside its peers on sentiment, tags, entities, translation and coreference.

The Markdown table goes to standard output, and each row to standard error as its cell ends. Scores use gold
tokens and speeds use raw text; a GAP passage or a bAbI story counts as one sentence. Peak memory covers
training and prediction. On SST, systems with an encoder and tfidf train on sentences, and the rest on
phrases; all are scored on sentences.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.common import Failures, add_settings, add_threads, collect, in_fresh_process, suite_parser
from benchmarks.tasks.data import TASKS, TEXT_TASKS
from benchmarks.tasks.measure import measure
from benchmarks.tasks.results import Result, describe, read_results, report
from benchmarks.tasks.systems import JOINT_TEXT_TASKS, SYSTEMS, Cell, plan_cells
from dynmem.errors import DynmemError

ENCODER = "distilbert/distilroberta-base"


def parse_arguments() -> argparse.Namespace:
    parser = suite_parser(__package__, __doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the folder that holds sst, ud-ewt and the other data sets")
    add("--tasks", nargs="+", choices=TASKS, default=list(TEXT_TASKS), help="default: all but bAbI")
    add("--systems", nargs="+", choices=SYSTEMS, help="default: all; joint always takes all of its own tasks")
    add("--encoder", default=ENCODER, metavar="NAME", help="for encoder and plain-head (%(default)s)")
    add("--minutes", type=float, default=40.0, help="the cap on each training run (%(default)s)")
    add_threads(parser)
    add_settings(parser)
    add("--validation", action="store_true", help="score on validation data, for tuning")
    add("--limit", type=int, metavar="N", help="read only the first N examples of each file")
    add("--results", type=Path, metavar="FILE", help="append cells here, skip those present, and show all")
    arguments = parser.parse_args()
    for name in ("minutes", "threads", "limit"):
        if (value := getattr(arguments, name)) is not None and not value > 0:
            parser.error(f"--{name} must be more than 0")
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    if arguments.systems is None:
        covers_joint = set(JOINT_TEXT_TASKS) <= set(arguments.tasks)
        arguments.systems = [name for name, system in SYSTEMS.items() if covers_joint or not system.joint]
    return arguments


def measure_all(
    cells: Iterable[Cell], done: list[Cell], folder: Path, failures: Failures
) -> Iterator[Result]:
    for cell in cells:
        if cell not in done:
            with failures.caught(f"{cell.system} on {' '.join(cell.tasks)}"):
                yield Result(cell, in_fresh_process(cell.threads, measure, cell, folder))
                done.append(cell)  # two systems may share a cell


def main() -> int:
    arguments = parse_arguments()
    given = {
        name: getattr(arguments, name) for name in ("minutes", "encoder", "validation", "limit", "threads")
    }
    cells = list(plan_cells(arguments.systems, arguments.tasks, settings=dict(arguments.set), **given))
    if not cells:
        raise DynmemError("none of these systems does any of these tasks")
    earlier, failures = read_results(arguments.results), Failures()
    new = measure_all(cells, [result.cell for result in earlier], arguments.folder, failures)
    print(report(earlier + collect(new, describe, arguments.results)))
    return failures.exit_status
