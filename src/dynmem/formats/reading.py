"""Recognise a file's format from its content, and read its examples."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from dynmem.errors import DataError, DynmemError
from dynmem.example import Example
from dynmem.formats import babi, json_records
from dynmem.formats.files import FilePath, Line, file_name, read_lines
from dynmem.formats.records import ReadOptions, Records


class Format(NamedTuple):
    recognises: Callable[[list[str]], bool]  # given the first lines that are not blank
    read: Callable[[Iterator[Line], ReadOptions], Records]


# Tried in this order: the strictest first.
FORMATS = {
    "jsonl": Format(json_records.is_json_lines, json_records.read_json_lines),
    "json": Format(json_records.is_json, json_records.read_json),
    "babi": Format(babi.is_babi, babi.read_babi),
}
_HEAD_LINES = 200


def read_examples(
    path: FilePath,
    *,
    format: str | None = None,
    question: str | None = None,
    phrases: bool = False,
    classes: int = 5,
) -> list[Example]:
    """All the examples of a file, or of standard input for "-".

    `format` overrides the format recognised from the content. `question` sets or replaces every question.
    Sentiment trees give their sentences or their distinct `phrases`, in 5 or 2 `classes`.
    """
    return list(iter_examples(path, format=format, question=question, phrases=phrases, classes=classes))


def iter_examples(
    path: FilePath,
    *,
    format: str | None = None,
    question: str | None = None,
    phrases: bool = False,
    classes: int = 5,
) -> Iterator[Example]:
    """The examples of `read_examples`, one at a time."""
    options = ReadOptions(question=question, phrases=phrases, classes=classes)
    format, records = _open(path, format, options)
    empty = True
    for record, source in records:
        if question is not None:
            record["question"] = question
        empty = False
        yield Example.from_dict(record, source)
    if empty:
        raise DataError(f"read as {format}, the file has no question or example", file_name(path))


def detect_format(path: FilePath) -> str:
    """The name of the format that a file would be read in."""
    return _open(path, None, ReadOptions())[0]


def _open(path: FilePath, format: str | None, options: ReadOptions) -> tuple[str, Records]:
    if format is not None and format not in FORMATS:
        raise DynmemError(f"format: expected one of {', '.join(FORMATS)}, got {format!r}")
    head, lines = _peek(read_lines(path))
    if not head:
        raise DataError("the file is empty", file_name(path))
    format = format or _recognise(head)
    return format, FORMATS[format].read(lines, options)


def _peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines that are not blank, and all the lines again; a pipe cannot be opened twice."""
    seen, head = [], []
    for line in lines:
        seen.append(line)
        if line.text.strip():
            head.append(line)
            if len(head) == _HEAD_LINES:
                break
    return head, chain(seen, lines)


def _recognise(head: list[Line]) -> str:
    texts = [line.text.rstrip("\r\n") for line in head]
    for name, format in FORMATS.items():
        if format.recognises(texts):
            return name
    raise DataError(f"the format is not recognised; the formats are {', '.join(FORMATS)}", head[0].source)
