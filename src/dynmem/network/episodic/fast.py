"""The episodic memory of `fast`: a vector, and a table with a row for each distinct word."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.episodic.linked_pass import ROLES, ROW_WIDTH, LinkedPass, PassState, Scene
from dynmem.network.episodic.links import Links
from dynmem.network.episodic.overlap import Overlap
from dynmem.network.episodic.reach import Reach, hear, within_reach
from dynmem.network.layers import IMPOSSIBLE
from dynmem.network.network import EpisodicMemory
from dynmem.network.outputs import Facts, Memory
from dynmem.network.ragged import sum_by, take

_DISTANCES, _MANY_UNITS = 12, 200
_EVIDENCE_RAMP = 2000  # steps
_PRICE = 0.1
_EVIDENT, _POSSIBLE = 0.25, 0.1
_EVIDENT_WHEN_FIRM = 0.05  # a firm gate opens on purpose, even if a later fact takes most of its weight
_AJAR, _FIRM = -6.0, -1.0  # the logit below which a gate is shut, at first and after firming up


class FastMemory(EpisodicMemory):
    """Once training is over, `reach` says which facts each pass looks at."""

    shut: Tensor

    def __init__(self, width: int, hidden: int, passes: int, *, sees_overlap: bool = False) -> None:
        super().__init__()
        self.sees_overlap, self.reach = sees_overlap, Reach()
        self.register_buffer("shut", torch.tensor(_AJAR))
        self.ask = nn.Linear(width, ROLES * ROW_WIDTH)
        self.distance = nn.Parameter(torch.zeros(2 * _DISTANCES + 1, width))
        self.passes = nn.ModuleList(
            LinkedPass(width, hidden, sees_overlap=sees_overlap) for _ in range(passes)
        )

    def loss_weights(self, step: int) -> tuple[float, float]:
        # At full weight from the start, the evidence starves the answer.
        return 1.0, 1.0 if self.sees_overlap else min(1.0, 0.05 + step / _EVIDENCE_RAMP)

    def firm_up(self, share: float) -> None:
        # At a price, gates learn to whisper. So faint ones are shut, at random near the edge for a margin.
        self.shut.fill_(_AJAR + share * (_FIRM - _AJAR))

    @property
    def _firmness(self) -> Tensor:
        return (self.shut - _AJAR) / (_FIRM - _AJAR)

    def forward(self, batch: Batch, facts: Facts, question: Tensor) -> Memory:
        assert facts.roles is not None
        units, real, mentions = facts.units, batch.is_unit, batch.mentions
        weights = units.new_zeros(len(units), 2, real.size(1))
        if batch.has_focus:
            weights[:, 0], distance = _locate_focus(batch)
            units = units + take(self.distance, distance)
        if not self.passes:
            total = (F.silu(units) * real[..., None]).sum(1) / real.sum(1, keepdim=True).clamp(min=1).sqrt()
            return Memory(
                question + total, weights[:, :0], torch.zeros_like(real), units, units.new_zeros(())
            )

        links = Links(
            mentions.unit, mentions.row, take(facts.roles, mentions.word), real.numel(), len(batch.rows.asked)
        )
        overlap = None
        if self.sees_overlap and not batch.reads_words:
            overlap = Overlap(links, batch.rows, batch.question_weight, batch.titles)
        reach = Reach() if self.training or batch.reads_words else self.reach
        shut = IMPOSSIBLE if batch.reads_words else self.shut
        jitter = self._jitter(len(units)) if self.training and not batch.reads_words else None
        is_sparse = reach.follows_links and real.numel() > _MANY_UNITS
        scene = Scene(question, units, links, overlap, shut, jitter, is_sparse)
        table = self.write_question(batch, facts.roles, question)
        unread = torch.zeros_like(weights[:, 0])
        state = PassState(question, table, weights, unread, unread, units)
        gates: list[Tensor] = []
        heard, allowed = batch.rows.asked & batch.rows.is_entity, real
        for number, one_pass in enumerate(self.passes):
            if number in reach.idle_passes:
                state = one_pass(scene, state, None)
            else:
                if reach.follows_links:
                    if gates:
                        heard = hear(heard, batch.rows.is_entity, links, -torch.expm1(state.log_unused))
                    allowed = real & within_reach(heard, links, state.weights)
                state = one_pass(scene, state, allowed)
            gates.append(state.weights.detach())
        either_gate = 1 - (1 - torch.stack(gates, 1)).prod(2)  # B P T
        used = -torch.expm1(state.log_unused)
        log_unwanted = state.log_unwanted if self.training else state.log_unused
        wanted = -torch.expm1(log_unwanted)
        loss = _evidence_loss(batch, log_unwanted, wanted) if batch.is_labelled else used.new_zeros(())
        least = _EVIDENT if batch.reads_words else _EVIDENT + (_EVIDENT_WHEN_FIRM - _EVIDENT) * self._firmness
        is_evidence = _likeliest_set(used) if overlap else used > least
        cost = _reading_cost(batch, wanted) if self.training else 0.0
        return Memory(
            state.memory, either_gate, is_evidence, state.own, loss, state.table, used, wanted, cost
        )

    def _jitter(self, examples: int) -> Tensor:  # B 1 1
        """Every other example has none, or the passes would come to lean on gates that only noise opens."""
        is_noisy = torch.arange(examples, device=self.shut.device)[:, None, None] % 2
        return is_noisy * self._firmness

    def write_question(self, batch: Batch, roles: Tensor, question: Tensor) -> Tensor:
        """The word table before the first pass."""
        mentions = batch.question_mentions
        values = take(self.ask(question).view(-1, ROLES, ROW_WIDTH), mentions.unit)
        shared = (take(roles, mentions.word)[..., None] * values).sum(1)
        return sum_by(mentions.row, shared, len(batch.rows.asked))


def _locate_focus(batch: Batch) -> tuple[Tensor, Tensor]:
    """Mark the first unit in focus, and bucket each unit's distance from it on a log scale."""
    marked = torch.zeros_like(batch.is_unit)
    marked.view(-1)[batch.mentions.unit[batch.in_focus]] = True
    found, first = marked.max(1, keepdim=True)
    offset = torch.arange(marked.size(1), device=first.device) - first
    bucket = offset.sign() * (2 * offset.abs().log1p()).round().clamp(max=_DISTANCES).long()
    return (offset == 0) & found, _DISTANCES + bucket * found


def _likeliest_set(used: Tensor) -> Tensor:
    """The facts with the highest expected F1. In prose, gates are too unsure for one threshold to serve."""
    ranked = used.detach().sort(descending=True).values
    sizes = torch.arange(1, used.size(1) + 1, device=used.device)
    last = (ranked.cumsum(1) / (sizes + ranked.sum(1, keepdim=True))).argmax(1, keepdim=True)
    return used >= ranked.gather(1, last).clamp(min=_POSSIBLE)


def _evidence_loss(batch: Batch, log_unused: Tensor, used: Tensor) -> Tensor:
    """Labels are a set: some pass should read each labelled fact, and none any other."""
    log_right = torch.where(batch.evidence > 0, (used + 1e-6).log(), log_unused)
    return -(log_right.sum(1) * batch.has_evidence).mean()


def _reading_cost(batch: Batch, used: Tensor) -> Tensor | float:
    """Without labels, each fact after the first has a price, so gates open only where the answer gains."""
    if batch.reads_words:
        return 0.0
    return _PRICE * ((used.sum(1) - 1).relu().log1p() * ~batch.has_evidence).mean()
