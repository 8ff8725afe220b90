"""The `ask` command."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import dynmem
from dynmem.cli import options as flags
from dynmem.cli.answer_view import show_answer
from dynmem.cli.context import context_files, read_context
from dynmem.cli.terminal import note, show_json
from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.folder import READY
from dynmem.formats import read_text
from dynmem.limits import check_question
from dynmem.result import Answer


def ask(
    model: flags.ModelFolder,
    context: flags.Context,
    question: Annotated[
        str | None,
        typer.Argument(metavar="[QUESTION]", help="What to ask. Without it, each line typed is asked."),
    ] = None,
    focus: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="START END", help="The characters of the context that the question is about."),
    ] = None,
    choices: Annotated[
        list[str] | None, typer.Option("--choice", metavar="TEXT", help="An allowed answer. May be repeated.")
    ] = None,
    min_confidence: flags.MinConfidence = None,
    runners_up: flags.RunnersUp = 0,
    as_json: flags.Json = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw the answer as a page.")] = None,
    answer_model: flags.AnswerModel = None,
    reranker: flags.Reranker = None,
    device: flags.Device = "cpu",
) -> None:
    """Answer questions about a text of any length, and show the evidence."""
    files = context_files(context)
    if question is None and "-" in files:
        raise DynmemError("the context comes from standard input, so the questions cannot; give a QUESTION")
    if focus and len(files) > 1:
        raise DynmemError("--focus counts the characters of one file, and there are several")
    if html:
        flags.check_page_path(html)
    reader = dynmem.Reader.load(model, device=device, answer_model=answer_model, reranker=reranker)
    if question is not None and reader.kind == READY:
        check_question(Example([], question).question)  # now, not after a long read
    text = read_text(files[0]) if focus else ""
    answer_to: Callable[..., Answer] = (
        partial(reader.ask, text, focus=focus) if focus else read_context(reader, context).ask
    )
    for asked in _typed_questions() if question is None else [question]:
        answer = answer_to(
            asked, choices=choices or None, min_confidence=min_confidence, runners_up=runners_up
        )
        if as_json:
            show_json(answer.to_dict())
        else:
            show_answer(answer, as_prose=reader.kind == READY)
        sys.stdout.flush()
        if html:
            from dynmem.web.picture import answer_page

            html.write_text(
                answer_page(answer, Example(text, asked, focus=focus, choices=choices)), encoding="utf-8"
            )


def _typed_questions() -> Iterator[str]:
    if typing := sys.stdin.isatty():
        note("Type a question, or Ctrl-D to end.")
    while True:
        if typing:
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line
