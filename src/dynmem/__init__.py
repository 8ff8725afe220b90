"""Train a Dynamic Memory Network on your own examples, ask it questions and see its evidence."""

from typing import TYPE_CHECKING, Any

from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.formats import read_examples
from dynmem.result import Answer

if TYPE_CHECKING:
    from dynmem.reader import Reader

__all__ = ["Answer", "DynmemError", "Example", "Reader", "read_examples"]


def __getattr__(name: str) -> Any:
    # Reader brings in PyTorch, which takes seconds that `--help` should not wait for.
    if name == "Reader":
        from dynmem.reader import Reader

        return Reader
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
