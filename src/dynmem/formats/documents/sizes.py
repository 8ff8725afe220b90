"""Open a document, which is held whole while it is parsed, and refuse one that is too large for that."""

from dynmem import limits
from dynmem.errors import DataError
from dynmem.formats.files import FilePath, file_name, read_text

MARKUP_BYTES = 25_000_000
_PACKING = 100  # real documents expand to some ten times their size
_ALWAYS_EXPANDED_BYTES = 10_000_000


def read_markup(path: FilePath) -> str:
    return read_text(path, MARKUP_BYTES)


def check_expansion(expanded: int, packed: int, path: FilePath) -> None:
    most = min(max(_PACKING * packed, _ALWAYS_EXPANDED_BYTES), limits.TEXT_BYTES)
    if expanded > most:
        raise limits.too_large("what the file expands to", most, "bytes", file_name(path))


def unreadable(kind: str, error: Exception, path: FilePath) -> DataError:
    """Parsers of binary formats raise errors of every class on a damaged file."""
    if isinstance(error, DataError):
        return error
    return DataError(f"this is not a {kind} file, or it is damaged ({str(error)[:200]})", file_name(path))
