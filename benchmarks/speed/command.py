"""Time dynmem beside its baselines on bAbI, with the same threads and each side in a fresh process.

The Markdown table goes to standard output, and each row to standard error as it ends. Only the cold starts
count the loading of libraries. Training rates leave out preparation, and use no evidence labels.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.common import Failures, add_settings, add_threads, collect, suite_parser
from benchmarks.speed.measures import MEASURES, Bench
from benchmarks.speed.results import Row, describe, report
from dynmem.config import Config


def parse_arguments() -> argparse.Namespace:
    parser = suite_parser(__package__, __doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the bAbI folder that holds en and en-10k")
    add("--measures", nargs="+", choices=MEASURES, default=list(MEASURES), help="default: all")
    add_threads(parser)
    add("--baseline-minutes", type=float, default=15.0, metavar="N", help="its cap in learning (%(default)s)")
    add_settings(parser, "for fast")
    arguments = parser.parse_args()
    if not (arguments.threads > 0 and arguments.baseline_minutes > 0):
        parser.error("--threads and --baseline-minutes must be more than 0")
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    return arguments


def measure_all(names: Iterable[str], bench: Bench, failures: Failures) -> Iterator[Row]:
    for name in dict.fromkeys(names):
        with failures.caught(name):
            yield from MEASURES[name](bench)


def main() -> int:
    arguments = parse_arguments()
    options, failures = dict(arguments.set), Failures()
    Config.parse(options)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.folder, Path(scratch), arguments.threads, arguments.baseline_minutes, options)
        print(report(collect(measure_all(arguments.measures, bench, failures), describe)))
    return failures.exit_status
