"""The files that a path stands for."""

import os
import re
from functools import partial

from dynmem.errors import DataError
from dynmem.formats.files import FilePath

_NUMBER = re.compile(r"\d+")
_ROTATED = re.compile(r"(?P<log>.+?)(?:\.(?P<age>\d{1,3})|[.-]\d{4}[\d_-]+)(?:\.gz)?")


def is_folder(path: FilePath) -> bool:
    return path != "-" and os.path.isdir(path)


def files_of(path: FilePath) -> list[str]:
    """The path itself, or all that a folder holds at any depth, without hidden files.

    Later facts override earlier ones, so day2 comes before day10, and app.log.1 before app.log.
    """
    if not is_folder(path):
        return [os.fspath(path)]
    found = []
    for folder, folders, names in os.walk(path, onerror=_refuse):
        folders[:] = sorted(filter(_is_shown, folders), key=_padded)
        order = partial(_oldest_first, set(names))
        found += [os.path.join(folder, name) for name in sorted(filter(_is_shown, names), key=order)]
    return found


def _padded(name: str) -> tuple[str, str]:
    return _NUMBER.sub(lambda number: number[0].zfill(20), name), name


def _oldest_first(names: set[str], name: str) -> tuple[tuple[str, str], int, str]:
    rotated = _ROTATED.fullmatch(name)
    if rotated and (rotated["log"] in names or rotated["log"].endswith(".log")):
        return _padded(rotated["log"]), -1 - int(rotated["age"] or 0), name
    return _padded(name), 0, name


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "~$"))  # the second marks the lock of a file that is open in Office


def _refuse(error: OSError) -> None:
    raise DataError(f"the folder cannot be read ({error.strerror})", error.filename)
