"""The `search` command."""

from typing import Annotated

import typer

import dynmem
from dynmem.answering.options import HITS, SearchOptions
from dynmem.cli import options as flags
from dynmem.cli.context import context_files, read_context
from dynmem.cli.passage_view import NO_HITS, show_hits
from dynmem.cli.terminal import note, show_json
from dynmem.folder import READY


def search(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="A question, or words to look for.")],
    context: flags.Context,
    k: Annotated[int, typer.Option("-k", metavar="N", help="The most passages to show.")] = HITS,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each passage.")] = False,
    model: Annotated[
        str, typer.Option("--model", metavar="MODEL", help="A folder made by train --init ready.")
    ] = READY,
    reranker: flags.Reranker = None,
    device: flags.Device = "cpu",
) -> None:
    """Find the passages that bear on a question, best first. It needs no training and no download."""
    # Mistakes show now, not after a long read.
    SearchOptions.check(question, k)
    context_files(context)
    reader = dynmem.Reader.load(model, device=device, reranker=reranker)
    hits = read_context(reader, context).search(question, k)
    if not as_json:
        show_hits(hits)
        return
    for hit in hits:
        show_json(hit.to_dict())
    if not hits:
        note(NO_HITS)
