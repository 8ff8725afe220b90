"""The sparse matrix that ties each role of each unit to the rows of its words in the word table."""

from functools import cached_property
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from dynmem.network.ragged import sum_by, take


class _Side(NamedTuple):
    """The matrix's entries, grouped by what they are summed into."""

    sources: Tensor
    shares: Tensor
    starts: Tensor

    def gather(self, vectors: Tensor) -> Tensor:
        return F.embedding_bag(self.sources, vectors, self.starts, mode="sum", per_sample_weights=self.shares)


class Links:
    """From each mention's `unit`, `row` and `shares` in the roles (M R), in reading order.

    Time and memory follow the number of mentions, however many distinct words there are.
    """

    def __init__(self, unit: Tensor, row: Tensor, shares: Tensor, units: int, rows: int) -> None:
        self.unit, self.row, self.shares, self.units, self.rows = unit, row, shares, units, rows
        self._role = torch.arange(shares.size(1), device=unit.device)

    def of(self, marks: Tensor) -> "Links":
        """With only the mentions in the units whose mark is not 0."""
        kept = take(marks.flatten(), self.unit).nonzero()[:, 0]
        return Links(
            take(self.unit, kept), take(self.row, kept), take(self.shares, kept), self.units, self.rows
        )

    def read(self, table: Tensor) -> Tensor:
        """From rows D to units*R D: for each role, its words' rows summed by share."""
        if not table.requires_grad:
            return self._into_slots.gather(table)
        return _Transposed.apply(self._into_slots.gather(table.detach()), table, self._into_rows)

    def write(self, slots: Tensor) -> Tensor:
        """The transpose of `read`."""
        if not slots.requires_grad:
            return self._into_rows.gather(slots)
        return _Transposed.apply(self._into_rows.gather(slots.detach()), slots, self._into_slots)

    @cached_property
    def _into_slots(self) -> _Side:
        lengths = sum_by(self.unit, torch.ones_like(self.unit), self.units)
        starts = lengths.cumsum(0) - lengths
        slot_starts = len(self._role) * starts[:, None] + self._role * lengths[:, None]  # units R
        within = torch.arange(len(self.unit), device=starts.device) - take(starts, self.unit)
        places = take(slot_starts, self.unit) + within[:, None]  # M R
        sources = _place(self.row[:, None].expand_as(places), places)
        return _Side(sources, _place(self.shares, places), slot_starts.flatten())

    @cached_property
    def _into_rows(self) -> _Side:
        order, uses = self.row.argsort(stable=True), sum_by(self.row, torch.ones_like(self.row), self.rows)
        slots = len(self._role) * take(self.unit, order)[:, None] + self._role
        starts = len(self._role) * (uses.cumsum(0) - uses)
        return _Side(slots.flatten(), take(self.shares, order).flatten(), starts)


def _place(values: Tensor, places: Tensor) -> Tensor:
    return values.new_empty(places.numel()).scatter(0, places.flatten(), values.flatten())


class _Transposed(torch.autograd.Function):
    """Gives a product's gradient to its vectors through the other side, which spares autograd a sort."""

    @staticmethod
    def forward(ctx: Any, product: Tensor, vectors: Tensor, other: _Side) -> Tensor:
        ctx.other = other._replace(shares=other.shares.detach())
        return product.view_as(product)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        return grad, ctx.other.gather(grad.contiguous()), None
