"""Running sequence layers over sentences that are stored without padding."""

from collections.abc import Callable

import torch
from torch import Tensor

from dynmem.network.batch import Sentences


def over_sentences(sentences: Sentences, words: Tensor, layer: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Apply `layer(padded, lengths)` to groups of sentences of like length. Maps N E to N E'.

    Padding comes last in each row and holds arbitrary finite values.
    """
    results = []
    for first, stop, longest in length_groups(sentences.lengths.tolist()):
        lengths = sentences.lengths[first:stop]
        places = torch.arange(longest, device=words.device)
        grid = (sentences.starts[first:stop, None] + places).clamp(max=len(words) - 1)
        states = layer(take(words, grid), lengths).flatten(0, 1)
        results.append(take(states, (places < lengths[:, None]).flatten().nonzero()[:, 0]))
    return torch.cat(results[::-1])


def length_groups(lengths: list[int], call_cost: int = 512) -> list[tuple[int, int, int]]:
    """Split rising lengths into runs whose padding is cheap: first, stop and longest, longest run first.

    Lengths of 0 are left out. One more run is taken to cost as much as `call_cost` padded places.
    """
    groups, stop, padding = [], len(lengths), 0
    for index in range(len(lengths) - 1, -1, -1):
        longest, shorter = lengths[stop - 1], lengths[index - 1] if index else 0
        padding += longest - shorter
        if not shorter or (padding > call_cost and 3 * shorter < 2 * longest):
            groups.append((index, stop, longest))
            stop, padding = index, 0
        if not shorter:
            break
    return groups


def take(vectors: Tensor, index: Tensor) -> Tensor:
    """`vectors[index]`, with a backward pass that is quick and repeats exactly."""
    if index.dim() == 1:
        return vectors.index_select(0, index)
    return vectors.index_select(0, index.flatten()).view(*index.shape, *vectors.shape[1:])


def on_some(marks: Tensor | None, layer: Callable[..., Tensor], *grids: Tensor) -> Tensor:
    """`layer(*grids)` where the B T `marks` are not 0, and 0 elsewhere. A grid is B T X, or B 1 X."""
    if marks is None:
        return layer(*grids)
    places = marks.flatten().nonzero()[:, 0]
    rows = places // marks.size(1)
    found = layer(*(take(grid.flatten(0, 1), places if grid.size(1) > 1 else rows) for grid in grids))
    return found.new_zeros(marks.numel(), found.size(1)).index_copy_(0, places, found).view(*marks.shape, -1)


def sum_by(index: Tensor, values: Tensor, size: int) -> Tensor:
    """The sum of the values at each index below `size`."""
    return values.new_zeros(size, *values.shape[1:]).index_add_(0, index, values)


def reverse_rows(padded: Tensor, lengths: Tensor) -> Tensor:
    """Reverse the real part of each row of a padded tensor, and leave its padding last."""
    rows, longest = padded.shape[:2]
    places = torch.arange(longest, device=padded.device)
    mirrored = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
    return take(padded.flatten(0, 1), mirrored + longest * torch.arange(rows, device=padded.device)[:, None])
