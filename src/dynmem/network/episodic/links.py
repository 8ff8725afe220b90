"""The sparse matrix that ties each role of each unit to the rows of its words in the word table."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from dynmem.network.batch import Mentions
from dynmem.network.ragged import take


class _Side(NamedTuple):
    """The matrix's entries, grouped by what they are summed into."""

    sources: Tensor
    shares: Tensor
    starts: Tensor

    def gather(self, vectors: Tensor) -> Tensor:
        return F.embedding_bag(self.sources, vectors, self.starts, mode="sum", per_sample_weights=self.shares)


class Links:
    """Time and memory follow the number of mentions, however many distinct words there are."""

    def __init__(self, mentions: Mentions, roles: Tensor, units: int, rows: int) -> None:
        self.mentions, self.shares = mentions, take(roles, mentions.word)  # M R
        shares, count = self.shares.detach(), roles.size(1)
        self.roles, role = count, torch.arange(count, device=roles.device)

        lengths = mentions.unit.bincount(minlength=units)
        starts = lengths.cumsum(0) - lengths
        slot_starts = count * starts[:, None] + role * lengths[:, None]  # units R
        within = torch.arange(len(shares), device=roles.device) - starts[mentions.unit]
        places = take(slot_starts, mentions.unit) + within[:, None]  # M R
        self._into_slots = _Side(
            _place(mentions.row[:, None].expand_as(places), places),
            _place(shares, places),
            slot_starts.flatten(),
        )

        order, uses = mentions.row.argsort(stable=True), mentions.row.bincount(minlength=rows)
        slots = count * mentions.unit[order, None] + role
        self._into_rows = _Side(
            slots.flatten(), take(shares, order).flatten(), count * (uses.cumsum(0) - uses)
        )

    def read(self, table: Tensor) -> Tensor:
        """From rows D to units*R D: for each role, its words' rows summed by share."""
        return _Product.apply(table, self.shares, self, True)

    def write(self, slots: Tensor) -> Tensor:
        """The transpose of `read`."""
        return _Product.apply(slots, self.shares, self, False)

    def multiply(self, vectors: Tensor, reading: bool) -> Tensor:
        return (self._into_slots if reading else self._into_rows).gather(vectors.contiguous())


def _place(values: Tensor, places: Tensor) -> Tensor:
    return values.new_empty(places.numel()).scatter_(0, places.flatten(), values.flatten())


class _Product(torch.autograd.Function):
    """Reading and writing are each other's gradient, which spares autograd a sort in every pass."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, shares: Tensor, links: Links, reading: bool) -> Tensor:
        ctx.save_for_backward(vectors)
        ctx.links, ctx.reading = links, reading
        return links.multiply(vectors, reading)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        (vectors,), links = ctx.saved_tensors, ctx.links
        table, slots = (vectors, grad) if ctx.reading else (grad, vectors)
        of_unit = take(slots.reshape(-1, links.roles, slots.size(1)), links.mentions.unit)  # M R D
        share_grad = (of_unit @ take(table, links.mentions.row)[..., None])[..., 0]
        return links.multiply(grad, not ctx.reading), share_grad, None, None
