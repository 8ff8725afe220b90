"""DMN+ (Xiong et al. 2016) in plain PyTorch: padded batches, and a loop over the facts."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from benchmarks.peers.padded_stories import PAD, Story, last_state, pick


class AttentionGru(nn.Module):
    """A GRU whose update gate is the attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.input, self.recurrent = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width, bias=False)

    def forward(self, facts: Tensor, gates: Tensor) -> Tensor:  # B T H, B T -> B H
        h = torch.zeros_like(facts[:, 0])
        # Padding has a gate of zero, so the state passes over it unchanged.
        for fact, gate in zip(facts.unbind(1), gates[..., None].unbind(1), strict=True):
            (wx, reset_x), (uh, reset_h) = self.input(fact).chunk(2, 1), self.recurrent(h).chunk(2, 1)
            candidate = torch.tanh(wx + torch.sigmoid(reset_x + reset_h) * uh)
            h = gate * candidate + (1 - gate) * h
        return h


class PlainDmnPlus(nn.Module):
    def __init__(self, words: int, answers: int, *, width: int, passes: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        # One bidirectional GRU would need packing to skip the padding, which is slower on a CPU.
        self.forwards, self.backwards, self.ask = (nn.GRU(width, width, batch_first=True) for _ in range(3))
        self.gate = nn.Sequential(nn.Linear(4 * width, width), nn.Tanh(), nn.Linear(width, 1))
        self.episode = AttentionGru(width)
        self.updates = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(passes))
        self.answer = nn.Linear(2 * width, answers)
        self.dropout = nn.Dropout(dropout)
        for parameter in self.parameters():
            (nn.init.xavier_uniform_ if parameter.dim() > 1 else nn.init.zeros_)(parameter)
        nn.init.uniform_(self.embedding.weight, -math.sqrt(3), math.sqrt(3))

    def forward(self, batch: Story) -> Tensor:  # B answers
        return self.answer(self.dropout(torch.cat(self.remember(batch), 1)))

    def loss(self, batch: Story, answers: Tensor) -> Tensor:
        return F.cross_entropy(self(batch), answers, reduction="sum")

    def remember(self, batch: Story) -> tuple[Tensor, Tensor]:
        """The last memory and the question, both B H."""
        is_fact = batch.lengths > 0
        c = self._fuse(self.dropout(self._encode_positions(batch)), is_fact)  # B T H
        memory = question = last_state(self.ask(self.embedding(batch.question))[0], batch.question)
        for update in self.updates:
            q, m = question[:, None], memory[:, None]
            z = torch.cat([c * q, (c - q).abs(), c * m, (c - m).abs()], 2)
            gates = self.gate(z)[..., 0].masked_fill(~is_fact, -math.inf).softmax(1)
            memory = update(torch.cat([memory, self.episode(c, gates), question], 1)).relu()
        return memory, question

    def _encode_positions(self, batch: Story) -> Tensor:  # B T H
        lengths, width = batch.lengths[..., None], self.embedding.embedding_dim
        j = torch.arange(1, int(lengths.max()) + 1)
        is_word = j <= lengths  # B T L
        grid = torch.full(is_word.shape, PAD).masked_scatter(is_word, batch.words[batch.words != PAD])
        along, across = (j / lengths.clamp(min=1))[..., None], torch.arange(1, width + 1) / width
        weights = ((1 - along) - across * (1 - 2 * along)) * is_word[..., None]
        return (weights * self.embedding(grid)).sum(2)

    def _fuse(self, sentences: Tensor, is_fact: Tensor) -> Tensor:  # B T H
        size = is_fact.size(1)
        mirror = (is_fact.sum(1, keepdim=True) - 1 - torch.arange(size)) % size  # padding stays at the end
        return self.forwards(sentences)[0] + pick(self.backwards(pick(sentences, mirror))[0], mirror)
