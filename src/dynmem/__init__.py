"""Ask questions of your own text, with or without training, and see the evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dynmem.errors import Diverged, DynmemError, Interrupted, ModelUnavailable
from dynmem.example import Example
from dynmem.formats import read_examples
from dynmem.result import Answer, Hit

if TYPE_CHECKING:
    from dynmem.answering.memory import Memory
    from dynmem.reader import Reader

__all__ = [
    "Answer",
    "Diverged",
    "DynmemError",
    "Example",
    "Hit",
    "Interrupted",
    "Memory",
    "ModelUnavailable",
    "Reader",
    "read_examples",
]


_LAZY = {"Memory": "dynmem.answering.memory", "Reader": "dynmem.reader"}


def __getattr__(name: str) -> Any:
    # These bring in NumPy and more, which `--help` should not wait for.
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
