"""A saved memory: one safetensors file with the text and, if a trained reader made it, its encodings."""

import json
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from dynmem.config import Record
from dynmem.data.transcript import Transcript
from dynmem.errors import DynmemError
from dynmem.folder import PathLike, replacing
from dynmem.text.offsets import Offsets
from dynmem.text.stream import Stream, line_breaks

_VERSION = 2


class Encodings(NamedTuple):
    """What a reader derived from the text, and would rather not derive again."""

    reader: str  # a digest of all that the arrays depend on
    arrays: dict[str, np.ndarray]


class _Header(Record):
    version: int
    reader: str  # that of the encodings; empty if there are none
    characters: int
    sources: list[tuple[int, str | None]]
    streams: list[tuple[str | None, Stream]]
    titles: list[str | None] = Field(default_factory=list)  # each once; the facts have their numbers
    title: str | None = None  # of the text that is held back
    offsets: list[tuple[int, int]] = Field(default_factory=list)  # a run, and its number of pieces


def save_memory(path: PathLike, text: Transcript, encodings: Encodings | None, overwrite: bool) -> None:
    if Path(path).exists():
        _read_header(path)
        if not overwrite:
            raise DynmemError(f"{path}: a memory is already here; choose a new file, or pass overwrite=True")
    reader, encoded = encodings or ("", {})
    numbers = {title: number for number, title in enumerate(dict.fromkeys(text.fact_titles))}
    pieces = [offsets.pieces for offsets in text.offsets.values()]
    header = _Header(
        version=_VERSION,
        reader=reader,
        characters=text.characters,
        sources=text.sources,
        streams=list(text.streams.items()),
        titles=list(numbers),
        title=text.title,
        offsets=list(zip(text.offsets, map(len, pieces), strict=True)),
    )
    arrays = encoded | {
        "header": _bytes(header.model_dump_json()),
        "text": _bytes("".join(text.facts)),
        "sizes": np.fromiter(map(len, text.facts), np.int64),
        "starts": text.starts.values,
        "lines": text.lines.values,
        "opens": text.opens.values,
        "titles": np.fromiter(map(numbers.__getitem__, text.fact_titles), np.int32),
        "pieces": np.concatenate([np.empty((0, 4), np.int64), *pieces]),
    }
    with replacing(path) as fresh:
        save_file(arrays, fresh)


def load_memory(path: PathLike) -> tuple[Transcript, Encodings | None]:
    header, text = _read_header(path), Transcript()
    try:
        arrays = load_file(path)
        if header.version == 1:
            header, arrays = _from_version_1(header, arrays)
        whole = arrays.pop("text").tobytes().decode()
        text.facts = [whole[a:b] for a, b in pairwise(accumulate(arrays["sizes"].tolist(), initial=0))]
        text.starts.extend(arrays["starts"].reshape(len(text.facts)))
        text.lines.extend(arrays["lines"].reshape(len(text.facts)))
        text.opens.extend(arrays["opens"].reshape(len(text.facts)))
        text.fact_titles = [header.titles[n] for n in arrays["titles"].reshape(len(text.facts)).tolist()]
        bounds = list(accumulate((count for _, count in header.offsets), initial=0))
        pieces = arrays["pieces"].reshape(bounds[-1], 4)
        for (run, _), (first, last) in zip(header.offsets, pairwise(bounds), strict=True):
            text.offsets[run] = Offsets(pieces[first:last])
        text.title = header.title
        text.sources, text.streams, text.characters = header.sources, dict(header.streams), header.characters
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise damaged(path, error) from None
    return text, Encodings(header.reader, arrays) if header.reader else None


def _from_version_1(header: _Header, arrays: dict[str, np.ndarray]) -> tuple[_Header, dict[str, np.ndarray]]:
    """It had no titles, markup or passages. The lines on which facts start and end give the passages."""
    text, sizes, lines = arrays["text"].tobytes().decode(), arrays["sizes"], arrays["lines"]
    wraps = np.diff(line_breaks(text).searchsorted(np.append(0, sizes.cumsum())))
    opens = np.ones(len(sizes), np.bool_)
    opens[1:] = lines[1:] != (lines + wraps)[:-1]
    opens[[first for first, _ in header.sources if first < len(opens)]] = True
    added = {"opens": opens, "titles": np.zeros(len(sizes), np.int32), "pieces": np.empty((0, 4), np.int64)}
    return header.model_copy(update={"titles": [None]}), arrays | added


def damaged(path: PathLike, cause: Exception) -> DynmemError:
    return DynmemError(f"{path}: the file is damaged ({cause})")


def _read_header(path: PathLike) -> _Header:
    if not Path(path).is_file():
        raise DynmemError(f"{path}: there is no such file")
    try:
        with safe_open(path, "numpy") as file:
            values = json.loads(file.get_tensor("header").tobytes())
        if values["version"] <= _VERSION:
            return _Header.parse(values)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise DynmemError(f"{path}: this is not a saved memory, or it is damaged ({error})") from None
    raise DynmemError(f"{path}: saved by a newer dynmem, so upgrade this one")


def _bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)
