"""A sequence whose items are worked out when they are asked for."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, overload

Item = TypeVar("Item")

_SHORT = 10_000


def listing(length: int, item: Callable[[int], Item]) -> Sequence[Item]:
    """A list, or where that would be long, a view that takes no room."""
    return list(map(item, range(length))) if length <= _SHORT else _View(length, item)


def sparse_listing(length: int, values: Mapping[int, float]) -> Sequence[float]:
    """With 0 at every other place."""
    return listing(length, partial(_value, values))


def _value(values: Mapping[int, float], index: int) -> float:
    return values.get(index, 0.0)


class _View(Sequence[Item]):
    def __init__(self, length: int, item: Callable[[int], Item]) -> None:
        self.indices, self.item = range(length), item

    def __len__(self) -> int:
        return len(self.indices)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: Any) -> Any:
        return (
            list(map(self.item, self.indices[index]))
            if isinstance(index, slice)
            else self.item(self.indices[index])
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
