"""The `train` command."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

import dynmem
from dynmem.checking import label_notes
from dynmem.cli import options as flags
from dynmem.cli.progress import logged_notes, training_progress
from dynmem.cli.reading_flags import Reading, with_reading_flags
from dynmem.cli.score_view import show_summary
from dynmem.cli.terminal import note
from dynmem.config import Config
from dynmem.errors import Diverged, Interrupted
from dynmem.example import Example
from dynmem.folder import check_destination, is_ready
from dynmem.formats import read_examples
from dynmem.training.processes.launch import is_first_process

_SIGNALLED = 128  # as in a shell, the exit status is this plus the number of the signal


@flags.with_config_flags
@with_reading_flags
def train(
    data: flags.DataFiles,
    out: Annotated[str, typer.Option(metavar="MODEL", help="The folder to save the model in.")],
    valid: Annotated[
        list[str] | None, typer.Option(metavar="DATA", help="A validation file. May be repeated.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model or an unfinished run in --out.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out. Give the same data and options.")
    ] = False,
    init: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help='Continue from this model on new data, or adapt "ready".'),
    ] = None,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="Sentiment trees: train on every labelled phrase.")
    ] = False,
    *,
    reading: Reading,
    **options: Any,
) -> None:
    """Train a model on files of examples.

    Only --out is needed: a setting that shows no default is chosen from the data.
    """
    options = flags.given(**options)
    # Mistakes show now, not after a long read.
    if init is None:
        Config.parse(options)
    elif is_ready(init):
        _check_adapting(options, resume)
    else:
        _check_continuing(init, options)
    if is_first_process():
        check_destination(out, overwrite, resume=resume)
    examples = _read_all(data, phrases=phrases, **reading)
    held_out = _read_all(valid, **reading) if valid else None
    try:
        reader = _train_in_view(
            examples, valid=held_out, out=out, overwrite=overwrite, resume=resume, init=init, **options
        )
    except Diverged as error:
        _report(error.reader, out)
        raise
    except Interrupted as stop:
        _report(stop.reader, out)
        raise typer.Exit(_SIGNALLED + stop.signal) from None
    _report(reader, out)


def train_and_save(examples: list[Example], out: str, **options: Any) -> "dynmem.Reader":
    """With no checkpoints, and no model unless the run ends."""
    reader = _train_in_view(examples, **options)
    reader.save(out)
    _report(reader, out)
    return reader


def _train_in_view(examples: list[Example], **options: Any) -> "dynmem.Reader":
    if not is_first_process():
        return dynmem.Reader.train(examples, **options)
    note(f"Training on {len(examples):,} examples.")
    for text in label_notes(examples):
        note(text)
    with logged_notes("dynmem.training"), training_progress() as on_progress:
        return dynmem.Reader.train(examples, on_progress=on_progress, **options)


def _report(reader: "dynmem.Reader", out: str) -> None:
    if not (is_first_process() and reader.summary):
        return
    show_summary(reader.summary)
    if reader.summary.stopped == "interrupted":
        note(f"Saved the best model so far in {out}. To go on, run the same command with --resume.")
    elif not reader.summary.stopped:
        note(f"Saved the model in {out}")


def _check_adapting(options: dict[str, Any], resume: bool) -> None:
    from dynmem.training.adapting import adapting_config

    adapting_config(options, resume=resume)


def _check_continuing(init: str, options: dict[str, Any]) -> None:
    from dynmem.storage import read_manifest
    from dynmem.training.continuing import inherit_options

    inherit_options(options, read_manifest(init).blueprint)


def _read_all(paths: Iterable[str], **reading: Any) -> list[Example]:
    return [example for path in paths for example in read_examples(path, **reading)]
