"""The `predict` command."""

from itertools import tee
from typing import Annotated

import typer

import dynmem
from dynmem.cli import options as flags
from dynmem.cli.reading_flags import Reading, with_reading_flags
from dynmem.cli.terminal import note, show_json
from dynmem.formats import iter_files
from dynmem.result_file import check_result_file, write_results


@with_reading_flags
def predict(
    model: flags.ModelFolder,
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="A file or folder of examples; they need no answers.")
    ],
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Write the input's columns and the answers to .csv, .tsv or .jsonl."
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file in --out.")] = False,
    min_confidence: flags.MinConfidence = None,
    runners_up: flags.RunnersUp = 0,
    batch_size: flags.BatchSize = None,
    answer_model: flags.AnswerModel = None,
    reranker: flags.Reranker = None,
    device: flags.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Print one JSON result a line, in input order, or write them to a file."""
    if out is not None:
        check_result_file(out, data, overwrite)  # before the seconds that loading takes
    reader = dynmem.Reader.load(model, device=device, answer_model=answer_model, reranker=reranker)
    files = iter_files(data, default_question=reader.only_question, **reading)
    entries, asked = tee(entry for file in files for entry in file.entries)
    answers = reader.stream(
        (entry.example for entry in asked),
        batch_size=batch_size,
        min_confidence=min_confidence,
        runners_up=runners_up,
    )
    results = zip(entries, answers, strict=True)
    if out is None:
        for _, answer in results:
            show_json(answer.to_dict())
    else:
        count = write_results(out, results, data, overwrite)
        note(f"Wrote {count:,} {'result' if count == 1 else 'results'} to {out}")
