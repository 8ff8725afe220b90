"""The episodic memory of `fast`: a vector, and a table with a row for each distinct word."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.episodic.linked_pass import ROLES, ROW_WIDTH, LinkedPass, PassState
from dynmem.network.episodic.links import Links
from dynmem.network.network import EpisodicMemory
from dynmem.network.outputs import Facts, Memory
from dynmem.network.ragged import sum_by, take

_DISTANCES = 12
_EVIDENCE_RAMP = 2000  # steps
_PRICE = 0.1


class FastMemory(EpisodicMemory):
    def __init__(self, width: int, passes: int) -> None:
        super().__init__()
        self.ask = nn.Linear(width, ROLES * ROW_WIDTH)
        self.distance = nn.Parameter(torch.zeros(2 * _DISTANCES + 1, width))
        self.passes = nn.ModuleList(LinkedPass(width) for _ in range(passes))

    def loss_weights(self, step: int) -> tuple[float, float]:
        # At full weight from the start, the evidence starves the answer.
        return 1.0, min(1.0, 0.05 + step / _EVIDENCE_RAMP)

    def forward(self, batch: Batch, facts: Facts, question: Tensor) -> Memory:
        assert facts.roles is not None
        units, real = facts.units, batch.is_unit
        weights = units.new_zeros(len(units), 2, real.size(1))
        if batch.has_focus:
            weights[:, 0], distance = _locate_focus(batch)
            units = units + take(self.distance, distance)
        if not self.passes:
            total = (F.silu(units) * real[..., None]).sum(1) / real.sum(1, keepdim=True).clamp(min=1).sqrt()
            return Memory(
                question + total, weights[:, :0], torch.zeros_like(real), units, units.new_zeros(())
            )

        links = Links(batch.mentions, facts.roles, real.numel(), batch.rows)
        table = self._write_question(batch, facts.roles, question)
        state, gates = PassState(question, table, weights, torch.zeros_like(weights[:, 0]), units), []
        for one_pass in self.passes:
            state = one_pass(batch, units, links, question, state)
            gates.append(state.weights.detach())
        either_gate = 1 - (1 - torch.stack(gates, 1)).prod(2)  # B P T
        used = -torch.expm1(state.log_unused)
        loss, cost = _evidence_loss(batch, state.log_unused, used), _reading_cost(batch, used)
        return Memory(state.memory, either_gate, used > 0.5, state.own, loss, state.table, used, cost)

    def _write_question(self, batch: Batch, roles: Tensor, question: Tensor) -> Tensor:
        mentions = batch.question_mentions
        values = take(self.ask(question).view(-1, ROLES, ROW_WIDTH), mentions.unit)
        return sum_by(mentions.row, (take(roles, mentions.word)[..., None] * values).sum(1), batch.rows)


def _locate_focus(batch: Batch) -> tuple[Tensor, Tensor]:
    """Mark the first unit in focus, and bucket each unit's distance from it on a log scale."""
    marked = torch.zeros_like(batch.is_unit)
    marked.view(-1)[batch.mentions.unit[batch.in_focus]] = True
    found, first = marked.max(1, keepdim=True)
    offset = torch.arange(marked.size(1), device=first.device) - first
    bucket = offset.sign() * (2 * offset.abs().log1p()).round().clamp(max=_DISTANCES).long()
    return (offset == 0) & found, _DISTANCES + bucket * found


def _evidence_loss(batch: Batch, log_unused: Tensor, used: Tensor) -> Tensor:
    """Labels are a set: some pass should read each labelled fact, and none any other."""
    log_right = torch.where(batch.evidence > 0, (used + 1e-6).log(), log_unused)
    return -(log_right.sum(1) * batch.has_evidence).mean()


def _reading_cost(batch: Batch, used: Tensor) -> Tensor | float:
    """Without labels, each fact after the first has a price, so gates open only where the answer gains."""
    if batch.reads_words:
        return 0.0
    return _PRICE * ((used.sum(1) - 1).relu().log1p() * ~batch.has_evidence).mean()
