"""The input module of `fast`. It never sees the question, so each distinct sentence is encoded once."""

import torch
import torch.nn.functional as F
from torch import nn

from dynmem.network.batch import Batch
from dynmem.network.outputs import Facts
from dynmem.network.ragged import sum_by, take


class FastInput(nn.Module):
    """`encoder` maps `Sentences` to N states of `word_width`."""

    def __init__(self, encoder: nn.Module, word_width: int, width: int, roles: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.project, self.norm = nn.Linear(word_width, width), nn.LayerNorm(width)
        self.role = nn.Linear(word_width, roles)
        self.sharpness = 5 * min(1, 64 / word_width)

    def forward(self, batch: Batch) -> Facts:
        sentences = batch.sentences
        words = self.encoder(sentences)
        projected = self.project(words)
        vectors = self.norm(sum_by(sentences.sentence, F.silu(projected), len(sentences.lengths)))
        # Roles start sharp: when every word plays every role a little, no link stands out to learn from.
        roles = torch.sigmoid(self.sharpness * self.role(words) - 2)
        return Facts(take(projected if batch.reads_words else vectors, batch.units), words, vectors, roles)
