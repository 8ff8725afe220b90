"""An array that grows."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Column:
    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._room, self._size = np.empty((0, *row_shape), dtype), 0

    def __len__(self) -> int:
        return self._size

    @property
    def values(self) -> np.ndarray:
        return self._room[: self._size]

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values)
        stop = self._size + len(added)
        if stop > len(self._room):
            room = np.empty((max(stop, 2 * self._size), *self._room.shape[1:]), self._room.dtype)
            room[: self._size] = self.values
            self._room = room
        self._room[self._size : stop], self._size = added, stop

    def truncate(self, size: int) -> None:
        self._size = int(size)
