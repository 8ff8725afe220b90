"""The speed benchmark's rows and their Markdown table. A ratio above 1 means that dynmem is faster."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.common import format_cell, markdown_line, markdown_table
from benchmarks.speed_timing import Figure

RATE = "examples/s"  # the one unit of which more is better
_HEADER = ("Measure", "dynmem", "Baseline", "Ratio", "Peak MB", "Baseline's peak MB", "Threads", "Notes")


@dataclass(frozen=True)
class Row:
    measure: str
    unit: str
    threads: int
    ours: Figure
    baseline: Figure | None = None
    notes: str = ""


def describe(row: Row) -> str:
    return markdown_line(*_cells(row))


def report(rows: Sequence[Row]) -> str:
    return markdown_table(_HEADER, map(_cells, rows), text_columns=(0, 7))


def _cells(row: Row) -> tuple[str, ...]:
    sides = row.ours, row.baseline
    return (
        row.measure,
        *(_figure(side, row.unit) for side in sides),
        _ratio(row),
        *(format_cell(side and side.megabytes, ",.0f") for side in sides),
        str(row.threads),
        row.notes,
    )


def _figure(figure: Figure | None, unit: str) -> str:
    if figure is None:
        return "-"
    accuracy = "" if figure.accuracy is None else f" ({figure.accuracy:.1%} right)"
    return f"{'over ' * figure.fell_short}{_number(figure.value)} {unit}{accuracy}"


def _ratio(row: Row) -> str:
    ours, baseline = row.ours, row.baseline
    if baseline is None or ours.fell_short:
        return "-"
    ratio = ours.value / baseline.value if row.unit == RATE else baseline.value / ours.value
    return f"{'over ' * baseline.fell_short}{_number(ratio)}x"


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"
