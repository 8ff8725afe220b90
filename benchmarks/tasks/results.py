"""Finished cells: their JSON Lines file and their Markdown table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import format_cell, markdown_line, markdown_table, read_records
from benchmarks.tasks.data import TASKS
from benchmarks.tasks.measure import Row
from benchmarks.tasks.systems import Cell

_METRICS = {"accuracy": "accuracy", "entity_f1": "entity F1", "bleu": "BLEU", "choice_f1": "GAP F1"}
_HEADER = ("Task", "System", "Metric", "Score", "Training seconds", "Sentences/s", "Peak MB", "Settings")


@dataclass(frozen=True)
class Result:
    cell: Cell
    rows: list[Row]


def read_results(path: Path | None) -> list[Result]:
    return read_records(path, lambda r: Result(Cell(**r["cell"]), [Row(**row) for row in r["rows"]]))


def describe(result: Result) -> str:
    return "\n".join(markdown_line(*_texts(result.cell, row)) for row in result.rows)


def _texts(cell: Cell, row: Row) -> tuple[str, ...]:
    settings = cell.options | {"threads": cell.threads, "limit": cell.limit}
    return (
        f"{row.task} {row.part}".strip(),
        cell.system,
        _METRICS[TASKS[row.task].metric] + (" (validation)" if cell.validation else ""),
        format_cell(row.score, ".1f"),
        *(f"{value:,.0f}" for value in (row.training_seconds, row.sentences_a_second, row.peak_megabytes)),
        " ".join(f"{name}={value}" for name, value in settings.items() if value is not None),
    )


def report(results: Sequence[Result]) -> str:
    rows = [(result.cell, row) for result in results for row in result.rows]
    rows.sort(key=lambda pair: (list(TASKS).index(pair[1].task), bool(pair[0].peer), pair[0].system))
    return markdown_table(_HEADER, (_texts(*pair) for pair in rows), text_columns=(0, 1, 2, 7))
