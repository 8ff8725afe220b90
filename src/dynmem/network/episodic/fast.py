"""The episodic memory of `fast`: passes with no loop over facts, that keep a vector and a word table."""

import os

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.episodic.links import Links
from dynmem.network.layers import IMPOSSIBLE, mlp
from dynmem.network.outputs import Facts, Memory
from dynmem.network.ragged import sum_by, take

X = lambda k, d: float(os.environ.get(k, d))
ROLES, ROW_WIDTH = int(X("R", 4)), int(X("D", 16))
_ORDER_FEATURES = 6
# At prediction a gate below this logit (1%) is shut, so that leaks cannot add up over a long text.
_SHUT = X("SHUT", -6)
_DISTANCES = 12


class Episode(nn.Module):
    """One pass over the facts."""

    def __init__(self, width: int) -> None:
        super().__init__()
        slots = ROLES * ROW_WIDTH
        self.gain = nn.Linear(width, slots)
        self.fact = nn.Linear(width + slots + _ORDER_FEATURES, width)
        self.fact_norm = nn.LayerNorm(width, elementwise_affine=False)
        self.steer, self.deepen = nn.Linear(2 * width, 2 * width), nn.Linear(width, width)
        self.gates, self.values = nn.Linear(width, 2), nn.Linear(width, slots, bias=False)
        self.update, self.norm = mlp(4 * width, 2 * width, width), nn.LayerNorm(width)
        self.settle = mlp(ROW_WIDTH, 2 * ROW_WIDTH, ROW_WIDTH, bias=False)  # an empty row stays empty
        nn.init.constant_(self.gates.bias, -2)
        nn.init.constant_(self.gain.bias, 1)
        with torch.no_grad():
            self.gain.weight *= X("G", 1)

    def forward(
        self,
        units: Tensor,
        order: Tensor,
        closed: Tensor,
        state: Tensor,
        table: Tensor,
        links: Links,
        shut: bool,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        read = links.read(table).view(*units.shape[:2], -1) * self.gain(units)  # B T R*D
        scale, shift = self.steer(state)[:, None].chunk(2, -1)
        h = self.fact_norm(self.fact(torch.cat([units, read, order], -1)))
        h = F.silu(torch.addcmul(shift, h, 1 + scale))
        h = h + F.silu(self.deepen(h))  # B T H

        logits = self.gates(h).mT + closed  # B 2 T
        latest, every = logits.unbind(1)
        # A gated episode in closed form: a fact counts as far as no later one replaces it.
        kept = F.logsigmoid(-latest) * ((latest > _SHUT) if shut else 1)
        later = F.pad(kept[:, 1:], (0, 1)).flip(1).cumsum(1).flip(1)
        weights = torch.stack([latest.sigmoid() * later.exp(), every.sigmoid()], 1)  # B 2 T

        log_skipped = torch.log1p(-0.9999 * weights[:, 0]) + F.logsigmoid(-every)
        if shut:
            is_shut = logits < _SHUT
            weights = weights - weights.detach() * is_shut
            if not self.training:
                log_skipped = log_skipped * ~is_shut.all(1)
        episode = (weights @ h).flatten(1)
        memory = self.norm(state[:, : h.size(2)] + self.update(torch.cat([state, episode], -1)))
        table = table + links.write((weights.sum(1)[..., None] * self.values(h)).view(-1, ROW_WIDTH))
        return (
            memory,
            _bound(table + self.settle(table)),
            weights,
            log_skipped,
            h,
        )


class FastMemory(nn.Module):
    def __init__(self, width: int, passes: int) -> None:
        super().__init__()
        self.ask = nn.Linear(width, ROLES * ROW_WIDTH)
        self.distance = nn.Parameter(torch.zeros(2 * _DISTANCES + 1, width))
        self.episodes = nn.ModuleList(Episode(width) for _ in range(passes))

    def loss_weights(self, step: int) -> tuple[float, float]:
        """For the answer and the evidence. At full weight from the start, the evidence starves the answer."""
        return 1.0, min(X("EW", 1.0), 0.05 + step / X("ER", 2000))

    def forward(self, batch: Batch, facts: Facts, question: Tensor) -> Memory:
        assert facts.roles is not None
        units, real = facts.units, batch.is_unit
        links = Links(batch.mentions, facts.roles, real.numel(), batch.rows)
        table = self._write_question(batch, facts.roles, question)
        weights = units.new_zeros(len(units), 2, real.size(1))
        if batch.has_focus:
            weights[:, 0], distance = _locate_focus(batch)
            units = units + take(self.distance, distance)

        closed = (IMPOSSIBLE * ~real)[:, None]
        memory, own, log_unused, passes = question, units, torch.zeros_like(weights[:, 0]), []
        for episode in self.episodes:
            order, state = _order(weights, log_unused), torch.cat([memory, question], -1)
            shut = not batch.reads_words
            memory, table, weights, log_skipped, h = episode(units, order, closed, state, table, links, shut)
            log_unused, own = log_unused + log_skipped, h
            passes.append(weights.detach())
        if not passes:
            memory = (
                question
                + (F.silu(units) * real[..., None]).sum(1) / real.sum(1, keepdim=True).clamp(min=1).sqrt()
            )
            return Memory(memory, weights[:, :0], torch.zeros_like(real), units, units.new_zeros(()))

        used = -torch.expm1(log_unused)
        shown = 1 - (1 - torch.stack(passes, 1)).prod(2)  # B P T
        return Memory(memory, shown, used > 0.5, own, _evidence_loss(batch, log_unused, used), table, used)

    def _write_question(self, batch: Batch, roles: Tensor, question: Tensor) -> Tensor:
        mentions = batch.question_mentions
        values = take(self.ask(question).view(-1, ROLES, ROW_WIDTH), mentions.unit)
        return sum_by(mentions.row, (take(roles, mentions.word)[..., None] * values).sum(1), batch.rows)


def _bound(table: Tensor) -> Tensor:
    """Keep rows near unit size, however many facts write to them."""
    return table * (1 + table.square().mean(1, keepdim=True) / 4).rsqrt()


def _order(weights: Tensor, log_unused: Tensor) -> Tensor:
    """Where each unit lies beside what the last pass read. No absolute place, so any length will do."""
    last = weights[:, 0]
    before, every_before = (weights.cumsum(2) - weights).unbind(1)
    after = last.sum(1, keepdim=True) - before - last
    around = F.pad(last, (1, 1))
    features = [before, after, around[:, :-2], around[:, 2:], 1 - log_unused.exp(), (every_before / 3).tanh()]
    return 3 * torch.stack(features, -1)


def _locate_focus(batch: Batch) -> tuple[Tensor, Tensor]:
    """Mark the first unit in focus, and bucket each unit's distance from it on a log scale."""
    marked = (
        torch.zeros_like(batch.is_unit).flatten().index_fill(0, batch.mentions.unit[batch.in_focus], True)
    )
    found, first = marked.view_as(batch.is_unit).max(1, keepdim=True)
    offset = torch.arange(batch.is_unit.size(1), device=first.device) - first
    bucket = offset.sign() * (2 * offset.abs().log1p()).round().clamp(max=_DISTANCES).long()
    return (offset == 0) & found, _DISTANCES + bucket * found


def _evidence_loss(batch: Batch, log_unused: Tensor, used: Tensor) -> Tensor:
    """Labels are a set: some pass should read each labelled unit, and none any other."""
    log_right = torch.where(batch.evidence > 0, (used + 1e-6).log(), log_unused)
    loss = -(log_right.sum(1) * batch.has_evidence).mean()
    if X("SP", 0):
        loss = loss + X("SP", 0) * (used.sum(1) * ~batch.has_evidence).log1p().mean()
    return loss
