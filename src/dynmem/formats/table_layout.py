"""Work out a table's separator, its header and which column holds what."""

import re
from dataclasses import dataclass

from dynmem.errors import DataError
from dynmem.example import FIELDS
from dynmem.formats import gap, questions
from dynmem.formats.delimited import SEPARATORS, Row, sample_rows
from dynmem.formats.files import Line
from dynmem.text import split_words

# A field's own name wins over its usual name, and that over the others.
_USUAL_NAMES = {"context": "text", "answer": "label"}
_OTHER_NAMES = {
    "context": {
        "sentence",
        "story",
        "passage",
        "paragraph",
        "document",
        "review",
        "message",
        "input",
        "source",
    },
    "answer": {"answers", "labels", "class", "category", "sentiment", "intent", "topic", "output", "target"},
}
_VAGUE_ANSWER_NAMES = {"answer", "answers", "labels", "output", "target"}
_ROW_NUMBER = re.compile(r"|#|unnamed: 0|index|idx|row|no\.?|(.* )?id")
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # of the columns
    columns: dict[str, int]  # of the fields
    question: str
    first_row: int = 0

    @property
    def is_gap(self) -> bool:
        return gap.COLUMNS.issubset(self.names)


def column_names(row: Row) -> list[str]:
    return [" ".join(re.sub("[-_]", " ", cell).lower().split()) for cell in row.cells]


def find_layout(head: list[Line]) -> Layout | None:
    """The layout that a header names or, in two columns without one, that the cells make plain."""
    samples = {separator: sample_rows(head, separator) for separator in SEPARATORS}
    headed = [
        layout
        for separator, rows in samples.items()
        for index in range(min(len(rows), _TITLE_ROWS))
        if (layout := _from_header(separator, rows, index))
    ]
    if headed:
        return max(headed, key=lambda layout: (len(layout.columns), len(layout.names)))
    return next(filter(None, (_from_cells(separator, rows) for separator, rows in samples.items())), None)


def has_columns(head: list[Line]) -> bool:
    """Whether one separator splits nearly all the first rows into the same number of cells."""
    for separator in SEPARATORS:
        widths = [len(row.cells) for row in sample_rows(head, separator)]
        if len(widths) > 1 and widths[0] > 1 and widths.count(widths[0]) >= 0.9 * len(widths):
            return True
    return False


def _from_header(separator: str, rows: list[Row], index: int) -> Layout | None:
    header, body = rows[index], rows[index + 1 :]
    names = column_names(header)
    if any(len(name.split()) > 4 or name.endswith((".", "!")) for name in names if name != "no."):
        return None
    columns = {field: at for field in FIELDS if (at := _column(field, names, header.source)) is not None}
    others = [
        at for at, name in enumerate(names) if at not in columns.values() and not _ROW_NUMBER.fullmatch(name)
    ]
    if not columns and len(others) == 2 and all(questions.language(names[at]) for at in others):
        question = questions.translation(questions.language(names[others[1]]))
        return Layout(separator, names, {"context": others[0], "answer": others[1]}, question, index + 1)
    # One known name is also what a row of data could hold by chance.
    if len(columns) < 2 and any(len(row.cells) >= max(len(names), 2) for row in rows[:index]):
        return None
    if len(names) == 1 and (index > 0 or separator != "," or not body):
        return None
    if len(others) == 1 and len(columns) == 1:
        if "answer" in columns and not _repeats(names[columns["answer"]], body, columns["answer"]):
            columns["context"] = others[0]
        elif "context" in columns and _is_label_column(body, others[0]):
            columns["answer"] = others[0]
    if "context" not in columns and "tokens" not in columns:
        if len(columns) > 1:
            raise DataError('no column holds the context; name one "context" or "text"', header.source)
        return None
    return Layout(separator, names, columns, _question(names, columns), index + 1)


def _column(field: str, names: list[str], source: str) -> int | None:
    for wanted in {field}, {_USUAL_NAMES.get(field)}, _OTHER_NAMES.get(field, set()):
        found = [at for at, name in enumerate(names) if name in wanted]
        if len(found) > 1:
            rivals = " and ".join(f'"{names[at]}"' for at in found)
            raise DataError(
                f'the columns {rivals} could each be the {field}; name only one "{field}"', source
            )
        if found:
            return found[0]
    return None


def _question(names: list[str], columns: dict[str, int]) -> str:
    if "tokens" in columns:
        return questions.TAGS
    name = names[columns["answer"]] if "answer" in columns else "label"
    if names[columns["context"]] == "source" and name == "target":
        return questions.translation(None)
    return questions.label("label" if name in _VAGUE_ANSWER_NAMES else name)


def _from_cells(separator: str, rows: list[Row]) -> Layout | None:
    pairs = [row for row in rows if len(row.cells) == 2]
    if not pairs or pairs[0] is not rows[0] or len(pairs) < 0.9 * len(rows):
        return None
    # A first row unlike the others may be a header with unknown names, so it must fit too.
    first = pairs[0].cells
    labels = [at for at in (0, 1) if _is_label_column(pairs, at)]
    if len(labels) == 1 and _repeats(first[labels[0]], pairs[1:], labels[0]):
        columns = {"context": 1 - labels[0], "answer": labels[0]}
        return Layout(separator, ["", ""], columns, questions.label("label"))
    sentences = all(2 * sum(map(_is_sentence, _values(pairs, at))) >= len(pairs) for at in (0, 1))
    if separator == "\t" and sentences and not labels and any(map(_is_sentence, first)):
        return Layout(separator, ["", ""], {"context": 0, "answer": 1}, questions.translation(None))
    return None


def _values(rows: list[Row], column: int) -> list[str]:
    return [row.cells[column].strip().lower() for row in rows if column < len(row.cells)]


def _repeats(value: str, rows: list[Row], column: int) -> bool:
    return value.strip().lower() in _values(rows, column)


def _is_label_column(rows: list[Row], column: int) -> bool:
    values = _values(rows, column)
    return 0 < len(set(values)) <= 0.7 * len(values) and not any(value.endswith(".") for value in values)


def _is_sentence(cell: str) -> bool:
    words = split_words(cell)
    return len(words) > 2 or cell.endswith((".", "!", "?"))
