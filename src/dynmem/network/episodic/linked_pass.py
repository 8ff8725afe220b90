"""One pass of `fast` over all the facts at once."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.episodic.links import Links
from dynmem.network.layers import IMPOSSIBLE, mlp

ROLES, ROW_WIDTH = 4, 16
_ORDER_FEATURES = 6
# A fact's gate below this logit (0.25%) is shut, so that leaks cannot add up over a long text.
_SHUT = -6.0


@dataclass(frozen=True)
class PassState:
    memory: Tensor  # B H
    table: Tensor  # rows D
    weights: Tensor  # B 2 T, from the last pass's two gates: the latest match, and every match
    log_unused: Tensor  # B T, log P(no pass so far read the unit)
    own: Tensor  # B T H, what the last pass made of each unit


class LinkedPass(nn.Module):
    """Each fact reads the table rows of its words, and writes back to them as far as its gates open."""

    def __init__(self, width: int) -> None:
        super().__init__()
        slots = ROLES * ROW_WIDTH
        self.gain, self.fact = nn.Linear(width, slots), nn.Linear(width + slots + _ORDER_FEATURES, width)
        self.steer, self.deepen = nn.Linear(2 * width, 2 * width), nn.Linear(width, width)
        self.gates, self.values = nn.Linear(width, 2), nn.Linear(width, slots, bias=False)
        self.update, self.norm = mlp(4 * width, 2 * width, width), nn.LayerNorm(width)
        self.settle = mlp(ROW_WIDTH, 2 * ROW_WIDTH, ROW_WIDTH, bias=False)  # an empty row stays empty
        nn.init.constant_(self.gates.bias, -2)
        nn.init.constant_(self.gain.bias, 1)

    def forward(
        self, batch: Batch, units: Tensor, links: Links, question: Tensor, last: PassState
    ) -> PassState:
        # The fact scales what it reads, so that "left of" and "right of" can mean opposite things.
        read = links.read(last.table).view(*units.shape[:2], -1) * self.gain(units)  # B T R*D
        h = F.layer_norm(self.fact(torch.cat([units, read, _order(last)], -1)), units.shape[2:])
        sought = torch.cat([last.memory, question], -1)
        scale, shift = self.steer(sought)[:, None].chunk(2, -1)
        h = F.silu(torch.addcmul(shift, h, 1 + scale))
        h = h + F.silu(self.deepen(h))  # B T H

        logits = self.gates(h).mT.masked_fill(~batch.is_unit[:, None], IMPOSSIBLE)  # B 2 T
        is_open = logits > (IMPOSSIBLE if batch.reads_words else _SHUT)
        weights = gate_weights(logits, is_open)
        log_skipped = torch.log1p(-0.9999 * weights[:, 0]) + F.logsigmoid(-logits[:, 1])
        if not self.training:
            log_skipped = log_skipped * is_open.any(1)
        weights = weights - weights.detach() * ~is_open  # a shut gate still learns whether to open

        memory = self.norm(last.memory + self.update(torch.cat([sought, (weights @ h).flatten(1)], -1)))
        table = last.table + links.write((weights.sum(1)[..., None] * self.values(h)).view(-1, ROW_WIDTH))
        return PassState(
            memory, _bound(table + self.settle(table)), weights, last.log_unused + log_skipped, h
        )


def gate_weights(logits: Tensor, is_open: Tensor) -> Tensor:
    """The gated episode in closed form, g_t * prod_{s>t} (1 - g_s), and a plain gate beside it."""
    latest, every = logits.unbind(1)
    log_kept = F.logsigmoid(-latest) * is_open[:, 0]
    survives = F.pad(log_kept[:, 1:], (0, 1)).flip(1).cumsum(1).flip(1).exp()
    return torch.stack([latest.sigmoid() * survives, every.sigmoid()], 1)


def _order(last: PassState) -> Tensor:
    """Where each unit lies beside what the last pass read. With no absolute place, any length will do."""
    picked = last.weights[:, 0]
    picked_before, matches_before = (last.weights.cumsum(2) - last.weights).unbind(1)
    picked_after = picked.sum(1, keepdim=True) - picked_before - picked
    around = F.pad(picked, (1, 1))
    neighbours, used = (around[:, :-2], around[:, 2:]), 1 - last.log_unused.exp()
    return 3 * torch.stack([picked_before, picked_after, *neighbours, used, (matches_before / 3).tanh()], -1)


def _bound(table: Tensor) -> Tensor:
    """Keep rows near unit size, however many facts write to them."""
    return table * (1 + table.square().mean(1, keepdim=True) / 4).rsqrt()
