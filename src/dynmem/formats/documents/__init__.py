"""Read text, Markdown, HTML, PDF and Word files as facts with titles."""

from importlib import import_module
from pathlib import PurePath

from dynmem.errors import DataError
from dynmem.formats.documents.document import Document, from_plain_text
from dynmem.formats.files import FilePath, file_name, read_text

__all__ = ["Document", "is_plain_text", "read_document"]

_MODULES = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "word",
}


def is_plain_text(path: FilePath) -> bool:
    return _suffix(path) not in _MODULES


def read_document(path: FilePath) -> Document:
    """A whole file, in the format that its suffix names."""
    if is_plain_text(path):
        return from_plain_text(read_text(path))
    try:
        module = import_module(f"{__name__}.{_MODULES[_suffix(path)]}")
    except ImportError:
        advice = 'in the folder of dynmem, run: pip install ".[documents]"'
        raise DataError(f'PDF and Word files need the "documents" extra; {advice}', file_name(path)) from None
    return module.read(path)


def _suffix(path: FilePath) -> str:
    return PurePath(file_name(path).lower().removesuffix(".gz")).suffix
