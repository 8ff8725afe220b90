"""Turn a file, gzipped or not, into text."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple, TextIO

from dynmem import limits
from dynmem.errors import DataError

FilePath = str | os.PathLike[str]

_HEAD_LINES, _HEAD_CHARACTERS = 400, 2**21
_PIECE = 2**18  # characters
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_RATIO = 1032  # the most that its method can compress
PARQUET_MAGIC = b"PAR1\x15"  # with the byte that starts a page or the footer, which no text has
_NOT_TEXT = {
    PARQUET_MAGIC: "this is Parquet, which is read only as examples, and not through gzip or a pipe",
    b"\x89PNG": "this is a picture",
    b"\xff\xd8\xff": "this is a picture",
    b"PK\x03\x04": "this is a zip archive or an Office file; unpack it, or save it as CSV or text in UTF-8",
}
# Bytes that are not UTF-8 are decoded to these surrogates, so that the error can name their line.
_UNDECODED = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    text: str  # with its line ending
    file: str
    number: int

    @property
    def blank(self) -> bool:
        return not self.text.strip()

    @property
    def source(self) -> str:
        return f"{self.file}, line {self.number}"


def file_name(path: FilePath) -> str:
    """What messages call the file."""
    return "standard input" if path == "-" else os.fspath(path)


def read_text(path: FilePath, most_bytes: int | None = None) -> str:
    """The whole text of a file, or of standard input for "-", with its line endings as they are."""
    return "".join(read_blocks(path, most_bytes))


def read_bytes(path: FilePath) -> bytes:
    with _naming_faults(name := file_name(path)), open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > limits.TEXT_BYTES:
            raise limits.too_large("the file", limits.TEXT_BYTES, "bytes", name)
        return file.read(limits.TEXT_BYTES)


def read_blocks(path: FilePath, most_bytes: int | None = None) -> Iterator[str]:
    """The text in parts, as millions of short lines take several times the memory of their text."""
    texts = (piece.text for piece in read_pieces(path, most_bytes or limits.TEXT_BYTES))
    return iter(lambda: "".join(islice(texts, 64)), "")


def read_lines(path: FilePath) -> Iterator[Line]:
    """The lines of a file, one at a time."""
    return whole_lines(read_pieces(path, limits.FILE_BYTES))


def whole_lines(pieces: Iterator[Line]) -> Iterator[Line]:
    parts: list[Line] = []
    for piece in pieces:
        if parts and piece.number != parts[0].number:
            yield _joined(parts)
        if len(piece.text) < _PIECE and not parts:
            yield piece
            continue
        if len(parts) * _PIECE + len(piece.text) > limits.LINE_CHARACTERS:
            raise limits.too_large("the line", limits.LINE_CHARACTERS, "characters", piece.source)
        parts.append(piece)
        if len(piece.text) < _PIECE:
            yield _joined(parts)
    if parts:
        yield _joined(parts)


def _joined(parts: list[Line]) -> Line:
    """The line that the parts make, which are then let go."""
    line = parts[0]._replace(text="".join(part.text for part in parts))
    parts.clear()
    return line


def read_pieces(path: FilePath, most_bytes: int) -> Iterator[Line]:
    """The lines of a file, where a very long one comes in several pieces with the same number."""
    name = file_name(path)
    with _naming_faults(name), _open_text(path, most_bytes) as stream:
        number, size, ending = 0, 0, "\n"
        while text := stream.readline(_PIECE):
            number += ending == "\n" or (ending == "\r" and text != "\n")
            ending, size = text[-1], size + len(text)
            line = Line(text, name, number)
            if "\0" in text or (not text.isascii() and _UNDECODED.search(text)):
                found = "a NUL byte" if "\0" in text else "bytes of another encoding"
                raise DataError(f"this is not UTF-8 text ({found}); save the file as UTF-8", line.source)
            if size > most_bytes:  # a pipe has no size to check beforehand
                raise limits.too_large("the file", most_bytes, "bytes", name)
            yield line


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise DataError("there is no such file", name) from None
    except IsADirectoryError:
        raise DataError("this is a folder; name the files in it", name) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"the gzip file is damaged ({error})", name) from None
    except OSError as error:
        raise DataError(f"the file cannot be read ({error.strerror or error})", name) from None


def peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines from the first one with text, and all the lines from there: a pipe opens only once."""
    lines = dropwhile(lambda line: line.blank, lines)
    head: list[Line] = []
    size = 0
    for line in lines:
        head.append(line)
        size += len(line.text)
        if len(head) == _HEAD_LINES or size > _HEAD_CHARACTERS:
            break
    return head, chain(head, lines)


@contextmanager
def _open_text(path: FilePath, most_bytes: int) -> Iterator[TextIO]:
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        size = 0 if path == "-" else os.fstat(stream.fileno()).st_size
        if size > most_bytes:
            raise limits.too_large("the file", most_bytes, "bytes", file_name(path))
        if stream.peek(2).startswith(_GZIP_MAGIC):
            stream = stack.enter_context(gzip.open(stream))
            if size * _GZIP_RATIO > most_bytes and _expands_past(stream, most_bytes):
                raise limits.too_large("what the file expands to", most_bytes, "bytes", file_name(path))
        for magic, cause in _NOT_TEXT.items():
            if stream.peek(len(magic)).startswith(magic):
                raise DataError(cause, file_name(path))
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline="")
        stack.callback(text.detach)  # closing the wrapper would close standard input
        yield text


def _expands_past(stream: gzip.GzipFile, most_bytes: int) -> bool:
    """Expanding and dropping the bytes is far quicker than finding out line by line."""
    while stream.read(2**20):
        if stream.tell() > most_bytes:
            return True
    stream.rewind()
    return False
