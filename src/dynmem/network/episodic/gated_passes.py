"""What the memories of the published models share: gated passes, end-of-passes and the gates' loss."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.episodic.gate import Gate
from dynmem.network.layers import Dropout
from dynmem.network.network import EpisodicMemory
from dynmem.network.outputs import Facts, Memory
from dynmem.network.recurrence import Gru, Packing


class GatedPasses(EpisodicMemory):
    """Each pass scores the facts, gathers an episode from them and updates the memory with it.

    A `supervised` memory has an end-of-passes vector after the facts, and the pass that picks it is
    an example's last. Evidence labels name facts, so passes over words always run to the limit.
    """

    episode_gru: Gru

    def __init__(
        self, width: int, passes: int, dropout: float, gate_features: int, *, supervised: bool
    ) -> None:
        super().__init__()
        self.passes = passes
        self.gate = Gate(width, gate_features)
        self.end = nn.Parameter(torch.randn(width) * width**-0.5) if supervised else None
        self.dropout = Dropout(dropout)

    def scans(self, batch: Batch) -> bool:
        """Whether an episode is the last state of `episode_gru`, or else a weighted sum of the facts."""
        return True

    def attend(self, batch: Batch, scores: Tensor) -> Tensor:  # B T -> B T
        return scores.softmax(1)

    def update(self, index: int, memory: Tensor, episode: Tensor, question: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, batch: Batch, facts: Facts, question: Tensor) -> Memory:
        if not self.passes:
            return self._without_passes(batch, facts, question)
        count, size = batch.is_unit.sum(1), batch.is_unit.shape[1]
        places = torch.arange(size + 1, device=count.device)  # one more than T, for end-of-passes
        units, is_end = F.pad(facts.units, (0, 0, 0, 1)), places == count[:, None]
        can_end = self.end is not None and not batch.reads_words
        if self.end is not None and can_end:
            units = torch.where(is_end[..., None], self.end, units)
        packing = Packing(count + can_end)
        is_real = places < packing.lengths[:, None]
        packed = packing.pack(units)  # K H
        score = self.gate(packed, packing.row, question)
        projected = self.episode_gru.project(packed) if self.scans(batch) else None
        lowest = units.new_full(is_real.shape, torch.finfo(units.dtype).min)  # not -inf: a row may be empty

        evidence, labelled = F.pad(batch.evidence, (0, 1)), batch.has_evidence & can_end
        memory = question
        own = asked = question.repeat_interleave(size, 0) if batch.reads_words else question  # B*T H
        reading, loss = torch.ones_like(labelled), question.new_zeros(())
        weights, is_evidence = [], torch.zeros_like(is_real)
        for index in range(self.passes):
            scores = lowest.index_put((packing.row, packing.step), score(memory))  # B T+1
            gates = self.attend(batch, scores) * is_real
            if projected is None:
                episode = (gates[:, None] @ units)[:, 0]
            else:
                states = self.episode_gru(projected, packing, packing.pack(gates))
                episode = packing.last(states)
                if batch.reads_words:  # word t takes h_t as its own episode
                    episodes = packing.after(states, places[1:] * batch.is_unit).flatten(0, 1)
                    own = self.update(index, own, episodes, asked)
            memory = torch.where(reading[:, None], self.update(index, memory, episode, question), memory)

            pick = scores.argmax(1)
            weights.append(gates * reading[:, None])
            is_evidence |= (places == pick[:, None]) & reading[:, None]
            if can_end:
                is_wanted = evidence == index + 1
                wanted = torch.where(is_wanted.any(1), is_wanted.long().argmax(1), count)
                loss = loss + (F.cross_entropy(scores, wanted, reduction="none") * labelled).mean()
                # Labels say when to stop in training only: validation must not see them.
                reading = reading & (torch.where(labelled & self.training, wanted, pick) != count)
                labelled = labelled & (wanted != count)
                if not (reading | labelled).any():
                    break

        made = torch.stack(weights, 1)[..., :size] * batch.is_unit[:, None]
        return Memory(
            vector=self.dropout(memory),
            weights=F.pad(made, (0, 0, 0, self.passes - len(weights))),
            is_evidence=is_evidence[:, :size] & batch.is_unit,
            units=self.dropout(own).view_as(facts.units) if batch.reads_words else facts.units,
            evidence_loss=loss,
        )

    def _without_passes(self, batch: Batch, facts: Facts, question: Tensor) -> Memory:
        real = batch.is_unit[..., None]
        mean = (facts.units * real).sum(1) / real.sum(1).clamp(min=1)
        return Memory(
            vector=self.dropout(question + mean),
            weights=question.new_zeros(len(real), 0, real.shape[1]),
            is_evidence=torch.zeros_like(batch.is_unit),
            units=question[:, None] + facts.units,
            evidence_loss=question.new_zeros(()),
        )
