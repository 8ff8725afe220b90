"""Finished cells: their JSON Lines file and their Markdown table."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from common import format_cell
from text_data import TASKS
from text_measure import Row
from text_systems import Cell

from dynmem.errors import DataError

_METRICS = {"accuracy": "accuracy", "entity_f1": "entity F1", "bleu": "BLEU", "choice_f1": "GAP F1"}
_HEADER = ("Task", "System", "Metric", "Score", "Training seconds", "Sentences/s", "Peak MB", "Settings")
_RULE = ("---", "---", "---", "--:", "--:", "--:", "--:", "---")


@dataclass(frozen=True)
class Result:
    cell: Cell
    rows: list[Row]


def read_results(path: Path) -> list[Result]:
    path.touch()  # so that a path that cannot be written fails before the training
    results = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            record = json.loads(line)
            results.append(Result(Cell(**record["cell"]), [Row(**row) for row in record["rows"]]))
        except (ValueError, KeyError, TypeError):
            raise DataError("this is not a result of this benchmark", f"{path}, line {number}") from None
    return results


def append_result(path: Path, result: Result) -> None:
    with path.open("a") as file:
        print(json.dumps(asdict(result)), file=file)


def markdown_row(cell: Cell, row: Row) -> str:
    settings = cell.options | {"threads": cell.threads, "limit": cell.limit}
    return _line(
        f"{row.task} {row.part}".strip(),
        cell.system,
        _METRICS[TASKS[row.task].metric] + (" (validation)" if cell.validation else ""),
        format_cell(row.score, ".1f"),
        *(f"{value:,.0f}" for value in (row.training_seconds, row.sentences_a_second, row.peak_megabytes)),
        " ".join(f"{name}={value}" for name, value in settings.items() if value is not None),
    )


def markdown_table(results: Sequence[Result]) -> str:
    rows = [(result.cell, row) for result in results for row in result.rows]
    rows.sort(key=lambda pair: (list(TASKS).index(pair[1].task), bool(pair[0].peer), pair[0].system))
    return "\n".join([_line(*_HEADER), _line(*_RULE), *(markdown_row(*pair) for pair in rows)])


def _line(*texts: str) -> str:
    return f"| {' | '.join(texts)} |"
