"""Choosing which examples share a batch."""

from collections.abc import Sequence

import numpy as np

from dynmem.data.corpus import Encoded

# A batch with padding holds at most this many words, unless one example alone has more.
_MOST_WORDS = 32_768


def group_by_length(
    examples: Sequence[Encoded], batch_size: int, random: np.random.Generator | None = None
) -> list[list[int]]:
    """Indices of examples of like length. With `random`, the groups differ each time."""
    sizes = np.array([max(e.words, e.units) + len(e.target) + 1 for e in examples], float)
    order = (sizes if random is None else sizes * random.uniform(0.85, 1.18, len(sizes))).argsort(
        kind="stable"
    )
    groups: list[list[int]] = []
    longest = 0.0
    for index, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        longest = max(longest, size)
        if not groups or len(groups[-1]) == batch_size or longest * (len(groups[-1]) + 1) > _MOST_WORDS:
            groups.append([])
            longest = size
        groups[-1].append(index)
    return groups
