"""One pass of `fast` over all the facts at once."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.episodic.links import Links
from dynmem.network.episodic.overlap import OVERLAP_FEATURES, Overlap
from dynmem.network.layers import IMPOSSIBLE, Mlp
from dynmem.network.ragged import on_some

ROLES, ROW_WIDTH = 4, 16
_ORDER_FEATURES = 6
OVERRIDDEN = 1e-7  # a fact that later ones leave less weight than this has none


@dataclass(frozen=True)
class Scene:
    """What every pass looks at."""

    question: Tensor  # B H
    units: Tensor  # B T H
    links: Links
    overlap: Overlap | None  # for open text
    shut: Tensor | float  # the logit below which a gate is shut, so that leaks cannot add up over a long text
    jitter: Tensor | None = None  # the scale of the noise on `shut`, in training
    is_sparse: bool = False  # whether so few of so many units are allowed that it pays to pick them out


class PassState(NamedTuple):
    memory: Tensor  # B H
    table: Tensor  # rows D
    weights: Tensor  # B 2 T, from the last pass's two gates: the latest match, and every match
    log_unused: Tensor  # B T, log P(no pass so far read the unit)
    log_unwanted: Tensor  # B T, in training: the same, were no gate shut
    own: Tensor  # B T H, what the last pass made of each unit


class LinkedPass(nn.Module):
    """Each fact reads the table rows of its words, and writes back to them as far as its gates open."""

    def __init__(self, width: int, hidden: int, *, sees_overlap: bool = False) -> None:
        super().__init__()
        slots = ROLES * ROW_WIDTH
        self.gain, self.fact = nn.Linear(width, slots), nn.Linear(width + slots + _ORDER_FEATURES, width)
        self.overlap = Mlp(OVERLAP_FEATURES, width, width) if sees_overlap else None
        self.steer, self.deepen = nn.Linear(2 * width, 2 * width), nn.Linear(width, width)
        self.gates, self.values = nn.Linear(width, 2), nn.Linear(width, slots, bias=False)
        self.update, self.norm = Mlp(4 * width, hidden, width), nn.LayerNorm(width)
        self.settle = Mlp(ROW_WIDTH, 2 * ROW_WIDTH, ROW_WIDTH, bias=False)  # an empty row stays empty
        nn.init.constant_(self.gates.bias, -2)
        nn.init.constant_(self.gain.bias, 1)

    def forward(self, scene: Scene, last: PassState, allowed: Tensor | None) -> PassState:
        """Only the `allowed` units (B T) can open a gate."""
        if allowed is None:
            return self._absorb(scene, last._replace(weights=torch.zeros_like(last.weights)))
        h, logits = self.judge(scene, last, allowed)
        shut, log_unwanted = scene.shut, last.log_unwanted
        if scene.jitter is not None:
            shut = shut + scene.jitter * torch.rand_like(logits).logit(1e-6)
        is_open = logits > shut
        if not (self.training or is_open.any()):  # most questions need fewer passes than there are
            return self._absorb(scene, last._replace(weights=torch.zeros_like(logits), own=h))
        weights = gate_weights(logits, is_open)
        if self.training:
            log_unwanted = log_unwanted + torch.log1p(-0.9999 * weights[:, 0]) + F.logsigmoid(-logits[:, 1])
            weights = weights - weights.detach() * ~is_open  # a shut gate still learns whether to open
        else:
            weights = F.threshold(weights * is_open, OVERRIDDEN, 0)
        both = weights.sum(1)
        written = on_some(both if scene.is_sparse else None, self._write, h, both[..., None])
        links = scene.links.of(both) if scene.is_sparse else scene.links
        table = last.table + links.write(written.view(-1, ROW_WIDTH))
        log_unused = last.log_unused + torch.log1p(-0.9999 * weights).sum(1)
        return self._absorb(scene, PassState(last.memory, table, weights, log_unused, log_unwanted, h))

    def judge(self, scene: Scene, last: PassState, allowed: Tensor) -> tuple[Tensor, Tensor]:
        """What the pass makes of each unit (B T H), and the logits of its two gates (B 2 T)."""
        units, used = scene.units, -torch.expm1(last.log_unused)
        seen = [
            self.steer(torch.cat([last.memory, scene.question], -1))[:, None],
            units,
            scene.links.read(last.table).view(*units.shape[:2], -1),  # B T R*D
            _order(last.weights, used),
            *([scene.overlap.features(used)] if scene.overlap else []),
        ]
        h = on_some(allowed if scene.is_sparse else None, self._think, *seen)
        return h, self.gates(h).mT.masked_fill(~allowed[:, None], IMPOSSIBLE)

    def _think(
        self, steering: Tensor, units: Tensor, read: Tensor, order: Tensor, overlap: Tensor | None = None
    ) -> Tensor:
        # The fact scales what it reads, so that "left of" and "right of" can mean opposite things.
        h = self.fact(torch.cat([units, read * self.gain(units), order], -1))
        if overlap is not None and self.overlap:
            # What a fact says is soon learned by heart, so half of the time its overlap alone must do.
            h = F.dropout1d(h, 0.5, self.training) + 3 * self.overlap(overlap)
        scale, shift = steering.chunk(2, -1)
        h = F.silu(torch.addcmul(shift, F.layer_norm(h, h.shape[-1:]), 1 + scale))
        return h + F.silu(self.deepen(h))

    def _write(self, h: Tensor, weight: Tensor) -> Tensor:
        return weight * self.values(h)

    def _absorb(self, scene: Scene, state: PassState) -> PassState:
        gathered = torch.cat([state.memory, scene.question, state.weights.bmm(state.own).flatten(1)], -1)
        memory = self.norm(state.memory + self.update(gathered))
        return state._replace(memory=memory, table=_bound(state.table + self.settle(state.table)))


def gate_weights(logits: Tensor, is_open: Tensor) -> Tensor:
    """The gated episode in closed form, g_t * prod_{s>t} (1 - g_s), and a plain gate beside it."""
    latest, every = logits.unbind(1)
    log_kept = F.logsigmoid(-latest) * is_open[:, 0]
    survives = F.pad(log_kept[:, 1:], (0, 1)).flip(1).cumsum(1).flip(1).exp()
    return torch.stack([latest.sigmoid() * survives, every.sigmoid()], 1)


def _order(weights: Tensor, used: Tensor) -> Tensor:
    """Where each unit lies beside what the last pass read. With no absolute place, any length will do."""
    so_far = weights.cumsum(2)
    picked_before, matches_before = (so_far - weights).unbind(1)
    picked_after, around = so_far[:, 0, -1:] - so_far[:, 0], F.pad(weights[:, 0], (1, 1))
    neighbours = around[:, :-2], around[:, 2:]
    return 3 * torch.stack([picked_before, picked_after, *neighbours, used, (matches_before / 3).tanh()], -1)


def _bound(table: Tensor) -> Tensor:
    """Keep rows near unit size, however many facts write to them."""
    # As x / sqrt(1 + mean(x²) / 4), in a third of the operators.
    size = torch.linalg.vector_norm(table, dim=1, keepdim=True)
    return table * torch.ones_like(size).addcmul(size, size, value=1 / (4 * ROW_WIDTH)).rsqrt()
