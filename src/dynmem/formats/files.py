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

from dynmem.errors import DataError

FilePath = str | os.PathLike[str]

_HEAD_LINES = 400
_GZIP_MAGIC = b"\x1f\x8b"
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


def read_text(path: FilePath) -> str:
    """The whole text of a file, or of standard input for "-", with its line endings as they are."""
    return "".join(line.text for line in read_lines(path))


def read_lines(path: FilePath) -> Iterator[Line]:
    """The lines of a file, one at a time."""
    name = file_name(path)
    try:
        with _open_text(path) as stream:
            for number, text in enumerate(stream, 1):
                line = Line(text, name, number)
                if "\0" in text or (not text.isascii() and _UNDECODED.search(text)):
                    found = "a NUL byte" if "\0" in text else "bytes of another encoding"
                    raise DataError(f"this is not UTF-8 text ({found}); save the file as UTF-8", line.source)
                yield line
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
    head = list(islice(lines, _HEAD_LINES))
    return head, chain(head, lines)


@contextmanager
def _open_text(path: FilePath) -> Iterator[TextIO]:
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        if stream.peek(2).startswith(_GZIP_MAGIC):
            stream = stack.enter_context(gzip.open(stream))
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline="")
        stack.callback(text.detach)  # closing the wrapper would close standard input
        yield text
