"""Recognise a file's format from its content, and read its examples."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dynmem.errors import DataError, DynmemError
from dynmem.example import Example
from dynmem.formats import babi, conll, conllu, json_records, parallel, sst, table, winobias
from dynmem.formats.files import FilePath, Line, file_name, peek, read_lines
from dynmem.formats.records import ReadOptions, Records


class Format(NamedTuple):
    recognises: Callable[[list[Line]], bool]  # given the file's first lines
    read: Callable[[Iterator[Line], ReadOptions], Records]


# Tried in this order: the strictest first.
FORMATS = {
    "jsonl": Format(json_records.is_json_lines, json_records.read_json_lines),
    "json": Format(json_records.is_json, json_records.read_json),
    "sst": Format(sst.is_sst, sst.read_sst),
    "conllu": Format(conllu.is_conllu, conllu.read_conllu),
    "winobias": Format(winobias.is_winobias, winobias.read_winobias),
    "conll": Format(conll.is_conll, conll.read_conll),
    "babi": Format(babi.is_babi, babi.read_babi),
    "table": Format(table.is_table, table.read_table),
    "lines": Format(lambda head: False, parallel.read_sentences),  # any text would pass, so only when asked
}
_CODE_FENCE = re.compile(r"```\w*\s*")  # around data pasted from Markdown
_PARALLEL = "parallel"
_OTHER_NAMES = {"csv": "table", "tsv": "table", "gap": "table", "iob": "conll", _PARALLEL: "table"}


def read_examples(
    path: FilePath,
    *,
    format: str | None = None,
    question: str | None = None,
    phrases: bool = False,
    classes: int = 5,
) -> list[Example]:
    """All the examples of a file, of standard input for "-", or of parallel files named "SOURCE+TARGET".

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
    options = ReadOptions(phrases=phrases, classes=classes)
    format, records = _open(path, format, options)
    empty = True
    for record, source in records:
        empty = False
        yield Example.from_dict(record, source, question=question)
    if empty:
        raise DataError(f"read as {format}, the file has no question or example", file_name(path))


def _open(path: FilePath, format: str | None, options: ReadOptions) -> tuple[str, Records]:
    if format is not None:
        format = _OTHER_NAMES.get(format.lower(), format.lower())
        if format not in FORMATS:
            raise DynmemError(f"format: expected one of {', '.join(FORMATS)}, got {format!r}")
    if pair := parallel.file_pair(path):
        return _PARALLEL, parallel.read_parallel(*pair)
    head, lines = peek(line for line in read_lines(path) if not _CODE_FENCE.fullmatch(line.text))
    if not head:
        raise DataError("the file is empty", file_name(path))
    format = format or _recognise(head)
    return format, FORMATS[format].read(lines, options)


def _recognise(head: list[Line]) -> str:
    for name, format in FORMATS.items():
        if format.recognises(head):
            return name
    raise DataError(
        f"the format is not recognised. Name it with --format ({', '.join(FORMATS)}), "
        "give a table a header such as text,label, or name parallel files as SOURCE+TARGET",
        head[0].source,
    )
