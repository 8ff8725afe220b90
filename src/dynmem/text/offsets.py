"""Offsets into a text that had its markup taken out, as offsets into the original."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np

from dynmem.text.lines import Span


class Offsets(NamedTuple):
    """Each row of `pieces` is a span of the clean text and then the span of the original that gave it.

    Where the two differ in length, as with `&amp;`, any part of the first stands for all of the second.
    """

    pieces: np.ndarray

    def starts(self, starts: np.ndarray) -> np.ndarray:
        first, last, start, end = self.pieces[self.pieces[:, 0].searchsorted(starts, "right") - 1].T
        return start + (starts - first) * (last - first == end - start)

    def locate(self, span: Span) -> Span:
        firsts = self.pieces[:, 0]
        first, last, start, end = self.pieces[bisect_right(firsts, span[0]) - 1].tolist()
        opening = start + (span[0] - first) * (last - first == end - start)
        if span[1] <= span[0]:
            return opening, opening
        first, last, start, end = self.pieces[bisect_left(firsts, span[1]) - 1].tolist()
        return opening, max(opening, end - (last - span[1]) * (last - first == end - start))
