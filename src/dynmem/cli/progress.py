"""Progress on standard error: a bar in a terminal, an occasional line in a log."""

import logging
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console

from dynmem.cli.terminal import note
from dynmem.training.report import Progress

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def training_progress() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield _line_printer()
        return
    with rich.progress.Progress(*_columns(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("preparing", total=None)
        yield lambda progress: bar.update(
            task, total=1, completed=progress.done, description=_status(progress)
        )


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def logged_notes(name: str) -> Iterator[None]:
    """Show what the library tells a logger, such as the step that training resumes from."""
    logger, handler = logging.getLogger(name), _Notes()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def reading_progress(files: list[str]) -> Iterator[Callable[[int], None]]:
    """In a terminal only. A pipe has no size, and a gzipped file outgrows its own."""
    size = sum(path.stat().st_size for path in map(Path, files) if path.is_file())
    console = Console(stderr=True)
    with rich.progress.Progress(
        *_columns(), console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("reading", total=size or None)
        yield lambda read: bar.update(task, completed=read, description=f"read {read:,} characters")


def _columns() -> list[rich.progress.ProgressColumn]:
    return [rich.progress.BarColumn(bar_width=20), rich.progress.TextColumn("{task.description}")]


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _line_printer() -> Callable[[Progress], None]:
    last_line = -math.inf

    def print_line(progress: Progress) -> None:
        nonlocal last_line
        if progress.seconds - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = progress.seconds
            note(_status(progress))

    return print_line


def _status(progress: Progress) -> str:
    status = f"{progress.done:.0%} done, at most {duration(progress.seconds_left)} left"
    if progress.valid_accuracy is not None:
        status += f", validation {progress.valid_accuracy:.1%}"
    return status
