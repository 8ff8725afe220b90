"""The GRU of the published models, run over sequences of unequal length with no padding.

K is the number of steps in all the sequences together.
"""

from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from dynmem.network.ragged import take


class Packing:
    """The steps of B sequences in the order of a scan: every first step, then every second, and so on.

    The longest sequence comes first, so those still running are always a prefix of those before.
    """

    def __init__(self, lengths: Tensor) -> None:
        order = lengths.argsort(descending=True, stable=True)
        sizes = lengths.bincount().flip(0).cumsum(0).flip(0)  # sequences with at least 0, 1, 2... steps
        self.lengths = lengths
        self.sizes: list[int] = sizes.tolist()
        self._starts = sizes.cumsum(0) - sizes
        self._rank = order.argsort()
        self.step = torch.repeat_interleave(sizes[1:])  # K
        places = torch.arange(len(self.step), device=lengths.device) + len(lengths)
        self.row = order[places - self._starts[self.step + 1]]  # K

    def pack(self, grid: Tensor) -> Tensor:  # B T ... -> K ...
        return take(grid.flatten(0, 1), self.row * grid.shape[1] + self.step)

    def pack_runs(self, flat: Tensor, starts: Tensor) -> Tensor:
        """Pack sequences that lie in one piece each, from their `starts`."""
        return take(flat, starts[self.row] + self.step)

    def mirror(self) -> Tensor:  # K
        """For each step, the one as far from the end of its sequence as it is from the start."""
        return self._starts[self.lengths[self.row] - self.step] + self._rank[self.row] - self.sizes[0]

    def after(self, states: Tensor, steps: Tensor) -> Tensor:  # B+K H, B T -> B T H
        """Each sequence's states after so many steps; zero after none."""
        return take(states, self._starts[steps] + self._rank[:, None])

    def last(self, states: Tensor) -> Tensor:  # B+K H -> B H
        return self.after(states, self.lengths[:, None])[:, 0]

    def before(self, states: Tensor) -> Tensor:  # B+K H -> K H
        """The state that each step started from."""
        return take(states, self._starts[self.step] + self._rank[self.row])


class Gru(nn.Module):
    """h' = h + g u (tanh(W x + r U h + b) - h), with reset gate r, update gate u and a given gate g.

    Without g this is the plain GRU, with g the DMN's gated GRU, and without u the attention GRU of DMN+.
    """

    offset: Tensor

    def __init__(self, inputs: int, width: int, *, update_gate: bool = True, slowest: float = 0.0) -> None:
        """Units begin with time scales that are spread from 2 steps to about exp(`slowest`)."""
        super().__init__()
        parts = 3 if update_gate else 2  # candidate, reset, update
        self.input = nn.Linear(inputs, parts * width)
        self.recurrent = nn.Parameter(torch.zeros(width, parts * width))
        # Kept apart from the learned bias, where weight decay would wear it away.
        offset = F.pad(-torch.linspace(0, slowest, width), (2 * width, 0))[: parts * width]
        self.register_buffer("offset", offset)

    def project(self, inputs: Tensor) -> Tensor:
        return F.linear(inputs, self.input.weight, self.input.bias + self.offset)

    def forward(self, projected: Tensor, packing: Packing, gate: Tensor | None = None) -> Tensor:
        """From K packed rows of `project(x)` and K gates to the B zero states, then the K that follow.

        The caller projects, because it can do so once for a word or a fact that is read many times.
        """
        return _Scan.apply(projected, self.recurrent, None if gate is None else gate[:, None], packing)


class _Scan(torch.autograd.Function):
    """A step is too small to pay for autograd's bookkeeping, so both directions work in place."""

    @staticmethod
    def forward(
        ctx: Any, projected: Tensor, recurrent: Tensor, gate: Tensor | None, packing: Packing
    ) -> Tensor:
        width, sizes = len(recurrent), packing.sizes[1:]
        candidate = projected[:, :width].clone(memory_format=torch.contiguous_format)  # K H
        mixed = F.pad(projected[:, width:], (width, 0))  # becomes U h, r and u
        recalled, reset, update = mixed[:, :width], mixed[:, width : 2 * width], mixed[:, 2 * width :]
        states = projected.new_zeros(sum(packing.sizes), width)
        has_update = bool(update.shape[1])
        share = update if has_update or gate is None else gate

        h, *following = states.split(packing.sizes)
        gates = gate.split(sizes) if has_update and gate is not None else [None] * len(sizes)
        parts = (part.split(sizes) for part in (mixed, mixed[:, width:], recalled, reset, candidate, share))
        for size, new, g, all_three, both_gates, uh, r, n, u in zip(
            sizes, following, gates, *parts, strict=True
        ):
            if size < h.shape[0]:
                h = h[:size]
            all_three.addmm_(h, recurrent)
            both_gates.sigmoid_()
            n.addcmul_(r, uh).tanh_()
            h = torch.lerp(h, n, u if g is None else g * u, out=new)

        ctx.packing = packing
        ctx.save_for_backward(
            recurrent, gate, states, candidate, recalled, reset, update if has_update else None
        )
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, Tensor | None, None]:
        recurrent, gate, states, candidate, recalled, reset, update = ctx.saved_tensors
        packing, width = ctx.packing, len(recurrent)
        sizes = packing.sizes[1:]
        previous = packing.before(states)
        change = candidate - previous
        share = update if gate is None else gate if update is None else gate * update

        # How the new state moves with each part of `mixed` is known beforehand, for all steps at once.
        by_candidate = torch.ops.aten.tanh_backward(share.expand_as(candidate), candidate)
        d_mixed = states.new_empty(len(candidate), recurrent.shape[1] // width, width)  # K parts H
        by_recalled = torch.mul(by_candidate, reset, out=d_mixed[:, 0])
        by_reset = torch.mul(by_recalled, recalled, out=d_mixed[:, 1])
        by_reset.addcmul_(by_reset, reset, value=-1)
        if update is not None:
            by_update = torch.mul(change, share, out=d_mixed[:, 2])
            by_update.addcmul_(by_update, update, value=-1)
        d_flat, d_states, transposed = d_mixed.flatten(1), d_states.clone(), recurrent.T.contiguous()

        d_new = d_states[packing.sizes[0] :]
        parts = (part.split(sizes) for part in (d_new[:, None], d_mixed, d_flat, 1 - share))
        steps = zip(pairwise(d_states.split(packing.sizes)), sizes, *parts, strict=True)
        for (d_old, d_h), size, d_h_wide, slope, flat, kept in reversed(list(steps)):
            slope.mul_(d_h_wide)
            (d_old[:size] if size < d_old.shape[0] else d_old).addcmul_(d_h, kept).addmm_(flat, transposed)

        d_recurrent = previous.T @ d_flat
        torch.mul(d_new, by_candidate, out=d_flat[:, :width])  # the input enters outside the reset gate
        d_gate = None
        if gate is not None:
            d_gate = (d_new * (change if update is None else change * update)).sum(1, keepdim=True)
        return d_flat, d_recurrent, d_gate, None
