"""Measure the ready reader and its peers, and print the tables of all results so far.

Each result is added to a file as it comes, so a run can be stopped, and can go on in parts.
"""

import argparse
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

from benchmarks.common import append_record
from benchmarks.ready import accuracy, speed
from benchmarks.ready.results import Result, read_results
from benchmarks.ready.sets import SETS, SPLITS
from benchmarks.ready.systems import SYSTEMS
from benchmarks.ready.tables import report


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.ready", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of public sets")
    add("--results", type=Path, default=Path("ready-results.jsonl"), help="default: %(default)s")
    add("--split", choices=SPLITS, default="test", help="default: %(default)s")
    for name, choices in (
        ("sets", SETS),
        ("systems", SYSTEMS),
        ("measures", accuracy.MEASURES + speed.MEASURES),
    ):
        listed = f"default: all of {', '.join(choices)}"
        add(f"--{name}", nargs="+", choices=choices, default=list(choices), metavar="NAME", help=listed)
    add("--questions", type=int, metavar="N", help="at most this many of each set, in a seeded order")
    add("--whole", action="store_true", help="take the slow rows on all questions, and not on a sample")
    add("--model", default="ready", help="a ready reader's folder (default: the one in the package)")
    add("--again", action="store_true", help="also ask the questions that already have results")
    add("--tables", action="store_true", help="only print the tables")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    given = parse(arguments)
    if not given.tables:
        _measure_accuracy(given)
        if timed := [measure for measure in given.measures if measure in speed.MEASURES]:
            timer = speed.Speed(given.data, given.model)
            for measure in timed:
                _record(given.results, measure, timer.run(measure, given.systems))
    print(report(read_results(given.results, given.split)))


def _measure_accuracy(given: argparse.Namespace) -> None:
    earlier = [] if given.again else read_results(given.results, given.split)
    vectors = given.results.with_suffix(".sqlite")
    scorer = accuracy.Accuracy(given.data, given.split, given.model, vectors, given.questions, given.whole)
    for measure, key, name in product(given.measures, given.systems, given.sets):
        if measure in accuracy.MEASURES and accuracy.applies(measure, SYSTEMS[key], name):
            done = {r.question for r in earlier if (r.measure, r.system, r.subject) == (measure, key, name)}
            _record(given.results, f"{measure}, {key}, {name}", scorer.run(measure, key, name, done))


def _record(path: Path, label: str, results: Iterable[Result]) -> None:
    count, start = 0, time.perf_counter()
    for result in results:
        append_record(path, result)
        count += 1
    print(f"{label}: {count:,} new in {time.perf_counter() - start:.0f} s", file=sys.stderr)
