"""CSV and TSV: text and label, context, question and answer, sentence and translation, or GAP."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from dynmem.errors import DataError
from dynmem.formats import gap
from dynmem.formats.delimited import Row, read_rows
from dynmem.formats.files import Line, peek
from dynmem.formats.records import ReadOptions, Record, Records
from dynmem.formats.table_layout import Layout, column_names, find_layout, has_columns

_NUMBER_LISTS = ("evidence", "focus")
_LIST_ITEM = re.compile(r"[^\s,;()\[\]]+")


def is_table(head: list[Line]) -> bool:
    return has_columns(head) or find_layout(head) is not None


def read_table(lines: Iterator[Line], options: ReadOptions) -> Records:
    head, lines = peek(lines)
    layout = find_layout(head)
    if layout is None:
        raise DataError(
            "it is not clear which column holds what; add a header row with the names "
            '"text" and "label", "context", "question" and "answer", or two languages such as "en" and "fr"',
            head[0].source,
        )
    for row in islice(read_rows(lines, layout.separator, head), layout.first_row, None):
        if column_names(row) == layout.names:
            continue  # the header again, where files were joined
        cells = _full_row(row, layout)
        if layout.is_gap:
            yield gap.gap_record(dict(zip(layout.names, cells, strict=True)), row.source), row.source
        else:
            yield _record(cells, layout), row.source


def _full_row(row: Row, layout: Layout) -> list[str]:
    missing = len(layout.names) - len(row.cells)
    if missing < 0:
        raise DataError(
            f"expected {len(layout.names)} cells, got {len(row.cells)}; "
            f"put text that holds {layout.separator!r} in double quotes",
            row.source,
        )
    if row.width <= max(layout.columns.get(field, 0) for field in ("context", "question", "answer")):
        raise DataError(f"expected {len(layout.names)} cells, got {row.width}", row.source)
    return row.cells + [""] * missing


def _record(cells: list[str], layout: Layout) -> Record:
    record: Record = {} if "question" in layout.columns else {"question": layout.question}
    for field, column in layout.columns.items():
        cell = cells[column]
        if cell.strip() or field == "context":
            record[field] = _value(field, cell)
    return record


def _value(field: str, cell: str) -> Any:
    """Lists are written as JSON. Those of numbers or tokens may also be plain, with spaces between."""
    text = cell.strip()
    if field == "answer" and text == "null":
        return None
    if field in _NUMBER_LISTS:
        return _LIST_ITEM.findall(text)
    if text.startswith(('["', "['")) and text.endswith("]"):
        for parse in json.loads, ast.literal_eval:  # pandas writes lists as Python does
            with suppress(ValueError, SyntaxError, RecursionError, TypeError, MemoryError):
                return parse(text)
    if field in ("tokens", "tags"):
        return text.split()
    return text.split("|") if field == "choices" else text
