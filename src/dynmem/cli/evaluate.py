"""The `eval` command."""

from pathlib import Path
from typing import Annotated

import typer

import dynmem
from dynmem.cli import options as flags
from dynmem.cli.reading_flags import Reading, with_reading_flags
from dynmem.cli.score_view import show_scores
from dynmem.cli.terminal import note, show_json
from dynmem.formats import iter_examples
from dynmem.metrics import Scores


@with_reading_flags
def evaluate(
    model: flags.ModelFolder,
    data: flags.DataFiles,
    as_json: flags.Json = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with charts and mistakes.")
    ] = None,
    check_evidence: Annotated[
        bool, typer.Option("--check-evidence", help="Ask again with only the evidence, and score that too.")
    ] = False,
    min_confidence: flags.MinConfidence = None,
    batch_size: flags.BatchSize = None,
    answer_model: flags.AnswerModel = None,
    reranker: flags.Reranker = None,
    device: flags.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Score a model on files of labelled examples."""
    from dynmem.web.report import Report  # slow to import, for `--help`

    if html:
        flags.check_page_path(html)
    report = Report()
    reader = dynmem.Reader.load(model, device=device, answer_model=answer_model, reranker=reranker)
    total, by_file = Scores(), {path: Scores() for path in data}
    for path, scores in by_file.items():
        for trial in reader.trials(
            iter_examples(path, default_question=reader.only_question, **reading),
            batch_size=batch_size,
            min_confidence=min_confidence,
            check_evidence=check_evidence,
        ):
            scores.add(*trial)
            total.add(*trial)
            if html:
                report.add(trial)
    files = {path: scores.to_dict() for path, scores in by_file.items()}
    if as_json:
        show_json({**total.to_dict(), "files": files})
    else:
        show_scores(total.to_dict(), files)
    if html:
        html.write_text(report.page(model, reader.summary, total, files), encoding="utf-8")
        note(f"Wrote the report to {html}")
