"""What every format reader is given, and what it yields."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dynmem.errors import DynmemError

Record = dict[str, Any]  # the fields of an example, under their own names
Records = Iterator[tuple[Record, str]]  # each with the place that it was read from


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    phrases: bool = False
    classes: int = 5

    def __post_init__(self) -> None:
        if self.classes not in (2, 5):
            raise DynmemError(f"classes: expected 2 or 5, got {self.classes}")
