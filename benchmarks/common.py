"""The harness of every suite: its flags, processes, results file and tables."""

import argparse
import json
import multiprocessing
import os
import resource
import sys
import traceback
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from dynmem.errors import DataError, DynmemError

T = TypeVar("T")

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def percent(share: float) -> float:
    return round(100 * share, 6)  # so that 950 of 1,000 is never a hair above the pass mark


def format_cell(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)


def markdown_line(*texts: str) -> str:
    return f"| {' | '.join(texts)} |"


def markdown_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Container[int] = (0,)
) -> str:
    """The other columns hold numbers, and are aligned to the right."""
    rule = ["---" if column in text_columns else "--:" for column in range(len(header))]
    return "\n".join(markdown_line(*line) for line in (header, rule, *rows))


def note(text: object) -> None:
    """Progress goes to standard error, so that standard output holds only the tables."""
    print(text, file=sys.stderr, flush=True)


def suite_parser(package: str, description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        f"python -m {package}", description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_threads(parser: argparse.ArgumentParser, meaning: str = "default: one for each core") -> None:
    parser.add_argument("--threads", type=int, default=count_cores(), help=meaning)


def add_settings(parser: argparse.ArgumentParser, meaning: str = "a dynmem option") -> None:
    parser.add_argument(
        "--set", type=parse_setting, action="append", default=[], metavar="NAME=VALUE", help=meaning
    )


def parse_setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
    try:
        return name.replace("-", "_"), json.loads(value)
    except json.JSONDecodeError:
        return name.replace("-", "_"), value


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def limit_threads(threads: int) -> None:
    """For the processes that start from now on: each library reads these as it loads."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))


def read_records(path: Path | None, build: Callable[[dict[str, Any]], T]) -> list[T]:
    """The results that earlier parts of a run left in a JSON Lines file."""
    if path is None:
        return []
    path.touch()  # so that a path that cannot be written fails before the training
    results = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            results.append(build(json.loads(line)))
        except (ValueError, KeyError, TypeError):
            raise DataError("this is not a result of this benchmark", f"{path}, line {number}") from None
    return results


def append_record(path: Path, result: Any) -> None:
    with path.open("a") as file:
        print(json.dumps(asdict(result)), file=file)


def collect(results: Iterable[T], describe: Callable[[T], str], path: Path | None = None) -> list[T]:
    """Note each result and add it to the file as it comes, so that a run that is stopped loses none."""
    collected = []
    for result in results:
        collected.append(result)
        if path:
            append_record(path, result)
        note(describe(result))
    return collected


class Failures:
    """A part that fails is reported and counted, so that it does not cost a long run its other parts."""

    def __init__(self) -> None:
        self.exit_status = 0

    @contextmanager
    def caught(self, part: str) -> Iterator[None]:
        try:
            yield
        except ModuleNotFoundError as error:
            cause = f'{error}; in a clone of dynmem, run pip install ".[benchmark]"'
        except (DynmemError, OSError) as error:
            cause = str(error)
        except Exception:
            cause = traceback.format_exc()
        else:
            return
        note(f"Error: {part}: {cause}")
        self.exit_status = 1


def in_fresh_process(threads: int, work: Callable[..., Any], *arguments: Any) -> Any:
    limit_threads(threads)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    # On Linux, getrusage also counts what the parent held when it started this process.
    if who == resource.RUSAGE_SELF and (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def run_main(main: Callable[[], int | None]) -> None:
    try:
        sys.exit(main())
    except (DynmemError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
