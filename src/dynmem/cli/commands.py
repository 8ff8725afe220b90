"""train, ask, predict and eval: each calls `Reader` and shows what comes back."""

from collections.abc import Iterable
from itertools import tee
from typing import Annotated, Any

import typer

import dynmem
from dynmem.cli import options as flags
from dynmem.cli.answer_view import show_answer
from dynmem.cli.progress import training_progress
from dynmem.cli.score_view import show_scores, show_summary
from dynmem.cli.terminal import note, show_json
from dynmem.config import Config
from dynmem.example import Example
from dynmem.folder import check_destination
from dynmem.formats import iter_examples, read_examples, read_text
from dynmem.metrics import Scores


@flags.with_config_flags
def train(
    data: flags.DataFiles,
    out: Annotated[str, typer.Option(metavar="MODEL", help="The folder to save the model in.")],
    valid: Annotated[
        list[str] | None, typer.Option(metavar="DATA", help="A validation file. May be repeated.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model saved in --out.")] = False,
    file_format: flags.Format = None,
    question: flags.Question = None,
    classes: flags.Classes = None,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="Sentiment trees: train on every labelled phrase.")
    ] = False,
    **options: Any,
) -> None:
    """Train a model on files of examples.

    Only --out is needed: a setting that shows no default is chosen from the data.
    """
    options = flags.given(**options)
    Config.parse(options)  # mistakes show now, not after a long read or a whole run
    check_destination(out, overwrite)
    reading = flags.given(format=file_format, question=question, classes=classes)
    examples = _read_all(data, phrases=phrases, **reading)
    held_out = _read_all(valid, **reading) if valid else None
    train_and_save(examples, out, valid=held_out, overwrite=overwrite, **options)


def train_and_save(
    examples: list[Example], out: str, *, overwrite: bool = False, **options: Any
) -> "dynmem.Reader":
    note(f"Training on {len(examples):,} examples.")
    with training_progress() as on_progress:
        reader = dynmem.Reader.train(examples, on_progress=on_progress, **options)
    reader.save(out, overwrite=overwrite)
    show_summary(reader.summary)
    note(f"Saved the model in {out}")
    return reader


def ask(
    model: flags.ModelFolder,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="What to ask.")],
    context: Annotated[str, typer.Option(metavar="FILE", help="The text to read, or - for standard input.")],
    focus: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="START END", help="The characters of the context that the question is about."),
    ] = None,
    choices: Annotated[
        list[str] | None, typer.Option("--choice", metavar="TEXT", help="An allowed answer. May be repeated.")
    ] = None,
    as_json: flags.Json = False,
    device: flags.Device = "cpu",
) -> None:
    """Answer one question and show the evidence."""
    text = read_text(context)
    answer = dynmem.Reader.load(model, device=device).ask(
        text, question, focus=focus, choices=choices or None
    )
    if as_json:
        show_json(answer.to_dict())
    else:
        show_answer(answer)


def predict(
    model: flags.ModelFolder,
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file of examples; they need no answers.")],
    batch_size: flags.BatchSize = None,
    file_format: flags.Format = None,
    question: flags.Question = None,
    classes: flags.Classes = None,
    device: flags.Device = "cpu",
) -> None:
    """Print one JSON result a line, in input order."""
    examples = iter_examples(data, **flags.given(format=file_format, question=question, classes=classes))
    for answer in dynmem.Reader.load(model, device=device).stream(examples, batch_size=batch_size):
        show_json(answer.to_dict())


def evaluate(
    model: flags.ModelFolder,
    data: flags.DataFiles,
    as_json: flags.Json = False,
    batch_size: flags.BatchSize = None,
    file_format: flags.Format = None,
    question: flags.Question = None,
    classes: flags.Classes = None,
    device: flags.Device = "cpu",
) -> None:
    """Score a model on files of labelled examples."""
    reader = dynmem.Reader.load(model, device=device)
    reading = flags.given(format=file_format, question=question, classes=classes)
    total, by_file = Scores(), {path: Scores() for path in data}
    for path, scores in by_file.items():
        examples, asked = tee(iter_examples(path, **reading))
        for example, answer in zip(examples, reader.stream(asked, batch_size=batch_size), strict=True):
            scores.add(example, answer)
            total.add(example, answer)
    files = {path: scores.to_dict() for path, scores in by_file.items()}
    if as_json:
        show_json({**total.to_dict(), "files": files})
    else:
        show_scores(total.to_dict(), files)


def _read_all(paths: Iterable[str], **reading: Any) -> list[Example]:
    return [example for path in paths for example in read_examples(path, **reading)]
