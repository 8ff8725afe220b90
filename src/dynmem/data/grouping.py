"""Choosing which examples share a batch."""

import math
from collections.abc import Sequence

import numpy as np

from dynmem.data.corpus import Encoded

# A batch with padding holds at most this many words, unless one example alone has more.
_MOST_WORDS = 32_768


def group_by_length(
    examples: Sequence[Encoded],
    batch_size: int,
    random: np.random.Generator | None = None,
    most_padding: float = math.inf,
) -> list[list[int]]:
    """Indices of examples of like length. With `random`, the groups differ each time.

    `most_padding` is in units, for each group.
    """
    sizes = np.array([max(e.words, e.units) + len(e.target) + 1 for e in examples], float)
    order = (sizes if random is None else sizes * random.uniform(0.85, 1.18, len(sizes))).argsort(
        kind="stable"
    )
    groups: list[list[int]] = []
    group: list[int] = []
    longest, widest, units = 0.0, 0, 0
    for index, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        own, count = examples[index].units, len(group) + 1
        longest, widest, units = max(longest, size), max(widest, own), units + own
        padding = widest * count - units
        if not group or count > batch_size or longest * count > _MOST_WORDS or padding > most_padding:
            groups.append(group := [])
            longest, widest, units = size, own, own
        group.append(index)
    return groups
