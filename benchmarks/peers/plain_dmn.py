"""The DMN (Kumar et al. 2016) in plain PyTorch, in the variant that is `dmn`'s default.

One GRU runs through the padded story, the gate has nine features, and an episode is a softmax over the facts.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from benchmarks.peers.padded_stories import Story, last_state, pick


class PlainDmn(nn.Module):
    def __init__(self, words: int, answers: int, *, width: int, passes: int, dropout: float) -> None:
        super().__init__()
        self.passes, self.end = passes, answers  # the symbol that begins and ends an answer
        self.embedding = nn.Embedding(words, width)
        self.read, self.ask = (nn.GRU(width, width, batch_first=True) for _ in range(2))
        self.bilinear = nn.Linear(width, width, bias=False)
        self.gate = nn.Sequential(nn.Linear(7 * width + 2, width), nn.Tanh(), nn.Linear(width, 1))
        self.update = nn.GRUCell(width, width)
        self.symbols = nn.Embedding(answers + 1, width)
        self.decoder = nn.GRUCell(2 * width, width)
        self.output = nn.Linear(width, answers + 1)
        self.dropout = nn.Dropout(dropout)

    def loss(self, batch: Story, answers: Tensor) -> Tensor:
        """Of writing each one-word answer, and then the end symbol."""
        memory, question = self.remember(batch)
        state, end, losses = self.dropout(memory), torch.full_like(answers, self.end), []
        for previous, wanted in ((end, answers), (answers, end)):
            state = self.decoder(torch.cat([self.symbols(previous), question], 1), state)
            losses.append(F.cross_entropy(self.output(state), wanted, reduction="sum"))
        return torch.stack(losses).sum()

    def remember(self, batch: Story) -> tuple[Tensor, Tensor]:
        """The last memory and the question, both B H."""
        c = self.dropout(pick(self.read(self.embedding(batch.words))[0], batch.lengths.cumsum(1) - 1))
        memory = question = last_state(self.ask(self.embedding(batch.question))[0], batch.question)
        turned = self.bilinear(c)  # c'W
        for _ in range(self.passes):
            q, m = question[:, None].expand_as(c), memory[:, None].expand_as(c)
            like_q, like_m = ([c * x, (c - x).abs(), (turned * x).sum(2, keepdim=True)] for x in (q, m))
            scores = self.gate(torch.cat([*like_q, *like_m, c, q, m], 2))[..., 0]
            gates = scores.masked_fill(batch.lengths == 0, -math.inf).softmax(1)
            memory = self.update((gates[:, None] @ c)[:, 0], memory)
        return memory, question
