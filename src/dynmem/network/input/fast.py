"""The input module of `fast`. It never sees the question, so each distinct sentence is encoded once."""

from dataclasses import replace

import torch
from torch import nn

from dynmem.network.batch import Batch, Sentences
from dynmem.network.outputs import Facts
from dynmem.network.ragged import sum_by, take


class FastInput(nn.Module):
    """`encoder` maps `Sentences` to N states of `word_width`."""

    def __init__(self, encoder: nn.Module, word_width: int, width: int, roles: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.project, self.norm = nn.Linear(word_width, width), nn.LayerNorm(width)
        self.role = nn.Linear(word_width, roles)
        self.role_scale = 2 * min(1, 64 / word_width)
        # When every word plays every role a little, no link stands out to learn from. So at first only
        # entities play roles: the first role goes to a sentence's first entity, and the second to its last.
        prior = torch.tensor([[-5.0], [5.0], [0.0]]).repeat(1, roles)
        prior[2, :2] = torch.tensor([-8.0, 8.0])
        self.role_prior = nn.Parameter(prior)

    def forward(self, batch: Batch) -> Facts:
        facts = self.encode(batch.sentences)
        assert facts.sentences is not None
        return replace(facts, units=take(facts.units if batch.reads_words else facts.sentences, batch.units))

    def encode(self, sentences: Sentences) -> Facts:
        """With each of the N words as a unit."""
        words = self.encoder(sentences)
        projected = self.project(words)
        vectors = self.norm(sum_by(sentences.sentence, projected.tanh(), len(sentences.lengths)))
        roles = self.role(words).addmm(sentences.standing, self.role_prior, beta=self.role_scale).sigmoid()
        return Facts(projected, words, vectors, roles)
