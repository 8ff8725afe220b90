"""Write answers beside the columns of their examples, as CSV, TSV or JSON Lines."""

import csv
import json
import math
import os
import re
import sys
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from dynmem.errors import DynmemError
from dynmem.folder import replacing
from dynmem.formats.files import FilePath
from dynmem.formats.folders import files_of
from dynmem.formats.parallel import file_pair
from dynmem.formats.reading import Entry
from dynmem.result import Answer

Results = Iterable[tuple[Entry, Answer]]

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None}
_FORMULA = re.compile(r"[\t\r\n\0]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")


def check_result_file(path: FilePath, data: FilePath, overwrite: bool) -> None:
    """Refuse a place where writing would fail, or would destroy something."""
    target = Path(path)
    if target.suffix.lower() not in _SEPARATORS:
        raise DynmemError(f"{path}: the name must end in one of {', '.join(_SEPARATORS)}")
    if not target.exists():
        if not target.resolve().parent.is_dir():
            raise DynmemError(f"{path}: there is no folder {target.parent}")
        return
    if not target.is_file():
        raise DynmemError(f"{path}: this is not a file")
    for name in file_pair(data) or files_of(data):
        with suppress(OSError):  # reading the data will say what is wrong with it
            if os.path.samestat(target.stat(), os.stat(sys.stdin.fileno() if name == "-" else name)):
                raise DynmemError(f"{path}: this is the input; choose another name for the results")
    if not overwrite:
        raise DynmemError(f"{path}: a file is already here; choose another name, or pass --overwrite")


def write_results(path: FilePath, results: Results, data: FilePath, overwrite: bool) -> int:
    """The file appears only once it is whole. Returns the number of results."""
    check_result_file(path, data, overwrite)
    separator = _SEPARATORS[Path(path).suffix.lower()]
    with replacing(path) as fresh, _open(fresh) as stream:
        if separator is None:
            count = _write_json_lines(stream, results)
        else:
            count = _write_table(stream, results, separator, fresh.with_name("rows"))
        check_result_file(path, data, overwrite)  # a long run gives a file time to appear
    return count


def _open(path: Path) -> TextIO:
    # A column that is only passed through may hold half a character, which is then written as its escape.
    return path.open("w+", encoding="utf-8", errors="backslashreplace", newline="")


def _columns(entry: Entry) -> Mapping[str, Any]:
    return entry.row.values if entry.row else entry.example.to_dict()


def _free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"new_{name}"
    return name


def _write_json_lines(stream: TextIO, results: Results) -> int:
    count = 0
    for entry, answer in results:
        columns = _columns(entry)
        print(_json({**columns, _free_name("prediction", columns): answer.to_dict()}), file=stream)
        count += 1
    return count


def _write_table(stream: TextIO, results: Results, separator: str, spare: Path) -> int:
    """The rows wait on disk, as the last of them may bring a column that the header needs."""
    given: dict[str, None] = {}
    added: dict[str, None] = {}
    count, is_ascii = 0, True
    with _open(spare) as waiting:
        for entry, answer in results:
            parts = [
                {name: _cell(value) for name, value in part.items()}
                for part in (_columns(entry), _answer_columns(answer))
            ]
            given |= dict.fromkeys(parts[0])
            added |= dict.fromkeys(parts[1])
            print(line := _json(parts), file=waiting)
            count, is_ascii = count + 1, is_ascii and line.isascii()
        if not is_ascii:
            stream.write("\ufeff")  # without it, Excel does not read the file as UTF-8
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(map(_cell, [*given, *(_free_name(name, given) for name in added)]))
        waiting.seek(0)
        for old, new in map(json.loads, waiting):
            writer.writerow([*map(old.get, given), *map(new.get, added)])
    return count


def _answer_columns(answer: Answer) -> dict[str, Any]:
    columns = {
        "prediction": answer.text,
        "confidence": round(answer.confidence, 4),
        "evidence_text": " | ".join(fact.text for fact in answer.evidence),
    }
    if answer.entities is not None:
        columns["entities"] = " | ".join(f"{entity.text} ({entity.type})" for entity in answer.entities)
    if answer.runners_up is not None:
        columns["runners_up"] = " | ".join(
            f"{each.text} ({each.confidence:.4f})" for each in answer.runners_up
        )
    if answer.reason is not None:
        columns |= {"reason": answer.reason, "reason_code": answer.reason_code}
    return columns


def _cell(value: Any) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text."""
    value = _finite(value)
    text = "" if value is None else _json(value) if isinstance(value, list | dict | bool) else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)
    except ValueError:
        return _json(_finite(value))


def _finite(value: Any) -> Any:
    """JSON has no NaN, though Python reads and writes one."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
