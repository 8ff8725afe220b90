"""The `dynmem` command. Nothing here imports torch until a command needs a reader."""

import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from dynmem.cli import ask, check, demo, evaluate, predict, search, serve, stories, train
from dynmem.cli.progress import logged_notes
from dynmem.cli.terminal import note
from dynmem.errors import DynmemError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(demo.demo)
app.command()(stories.stories)
app.command()(train.train)
app.command()(ask.ask)
app.command()(search.search)
app.command()(predict.predict)
app.command("eval")(evaluate.evaluate)
app.command()(check.check)
app.command()(serve.serve)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dynmem {version('dynmem')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Ask a Dynamic Memory Network about your text and see its evidence, with or without training it."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. Typer itself handles usage errors, Ctrl-C and most closed pipes."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every script
    try:
        try:
            with logged_notes("dynmem.download"), logged_notes("dynmem.reading"):
                app(arguments, prog_name="dynmem")
        finally:
            sys.stdout.flush()  # a failure here can still be reported; one at exit cannot
    except DynmemError as error:
        _fail(str(error))
    except OSError as error:
        _abandon_unwritable_output()
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause)


def _fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(1)


def _abandon_unwritable_output() -> None:
    """Python flushes once more at exit, and would print a traceback if that failed too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
