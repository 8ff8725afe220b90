"""Train and test a reader for each task in a bAbI folder, or one for all, and compare with the DMN paper.

The Markdown table goes to standard output, and a line for each finished task to standard error. "Evidence
suffices" is the percentage of answers that stay the same given only their evidence, and "Evidence size" is
a multiple of the labelled facts. Every bAbI question has an answer, so a declined one counts as wrong.
With --joint, each task shows the time of the whole run.
"""

import argparse
import multiprocessing
from collections.abc import Iterator
from pathlib import Path

from benchmarks.babi.data import find_tasks, read_task
from benchmarks.babi.measure import Result, Run, measure
from benchmarks.babi.results import describe, report
from benchmarks.babi.unseen_words import find_nouns
from benchmarks.common import (
    add_settings,
    collect,
    count_cores,
    limit_threads,
    note,
    read_records,
    suite_parser,
)
from dynmem.config import Config


def parse_arguments() -> argparse.Namespace:
    parser = suite_parser(__package__, __doc__)
    add = parser.add_argument
    add("folder", type=Path, help="a folder of bAbI files, such as en or en-10k")
    add("--tasks", type=int, nargs="+", metavar="N", help="task numbers (default: all in the folder)")
    add("--model", help="the network to train")
    add("--no-evidence", dest="evidence", action="store_false", default=None, help="ignore evidence labels")
    add("--seeds", type=int, nargs="+", metavar="N", help="train once with each, and report the mean")
    add("--joint", action="store_true", help="train one model on all the tasks")
    add("--minutes", type=float, help="the cap on each training run")
    add_settings(parser, "another option")
    add("--unseen", action="store_true", help="also score with made-up names, places and objects")
    add("--absent", action="store_true", help="also ask about people and things that a story never mentions")
    add("--validation", action="store_true", help="hold out and score the last 10%% of each train file")
    add("--jobs", type=int, default=count_cores(), help="runs at once, or threads of --joint (%(default)s)")
    add("--results", type=Path, metavar="FILE", help="append runs here, and reuse those of the same settings")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    return arguments


def plan_runs(arguments: argparse.Namespace) -> list[Run]:
    options = {name: getattr(arguments, name) for name in ("model", "evidence", "minutes")}
    options = {name: value for name, value in options.items() if value is not None} | dict(arguments.set)
    configs = [Config.parse(options | {"seed": seed}) for seed in arguments.seeds or ()]
    seeds = dict.fromkeys(config.seed for config in configs or [Config.parse(options)])
    options.pop("seed", None)
    numbers = list(find_tasks(arguments.folder, arguments.tasks))

    nouns = None
    if arguments.unseen:
        # Tasks share their words, and one task's questions show nouns that another's never ask about.
        scored = (read_task(task, arguments.validation)[1] for task in find_tasks(arguments.folder).values())
        nouns = sorted(set().union(*map(find_nouns, scored)))
        note(f"replacing {', '.join(nouns)}")

    groups, threads = ([numbers], arguments.jobs) if arguments.joint else ([[n] for n in numbers], 1)
    folder = str(arguments.folder.resolve())
    return [
        Run(folder, group, seed, options, arguments.validation, nouns, arguments.absent, threads)
        for seed in seeds
        for group in groups
    ]


def measure_all(runs: list[Run], jobs: int) -> Iterator[Result]:
    if not runs:
        return
    limit_threads(runs[0].threads)
    with multiprocessing.get_context("spawn").Pool(min(jobs // runs[0].threads, len(runs))) as pool:
        yield from pool.imap_unordered(measure, runs)


def main() -> None:
    arguments = parse_arguments()
    runs = plan_runs(arguments)
    earlier = [result for result in read_records(arguments.results, Result.from_record) if result.run in runs]
    finished = [result.run for result in earlier]
    new = measure_all([run for run in runs if run not in finished], arguments.jobs)
    print(report(earlier + collect(new, describe, arguments.results)))
