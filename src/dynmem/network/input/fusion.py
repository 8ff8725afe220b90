"""The input module of DMN+: position-weighted sums of words, fused by a GRU in each direction."""

import torch
from torch import Tensor, nn

from dynmem.network.batch import Batch, Sentences
from dynmem.network.input.embedding import WordEmbedding
from dynmem.network.layers import Dropout
from dynmem.network.outputs import Facts
from dynmem.network.ragged import sum_by, take
from dynmem.network.recurrence import Gru, Packing


class FusionInput(nn.Module):
    def __init__(self, features: int, word_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = WordEmbedding(features, word_width)
        self.forwards = Gru(word_width, width)
        self.backwards = Gru(word_width, width)
        self.dropout = Dropout(dropout)

    def forward(self, batch: Batch) -> Facts:
        words = self.embedding(batch.sentences)  # N E
        encoded = words if batch.reads_words else _encode_positions(batch.sentences, words)
        packing = Packing(batch.is_unit.sum(1))
        read = self.dropout(take(encoded, packing.pack(batch.units)))  # K E

        places = batch.is_unit.cumsum(1) * batch.is_unit  # B T, from 1; 0 on padding
        from_end = (packing.lengths[:, None] + 1 - places) * batch.is_unit
        mirrored = take(read, packing.mirror())
        ahead = packing.after(self.forwards(self.forwards.project(read), packing), places)
        behind = packing.after(self.backwards(self.backwards.project(mirrored), packing), from_end)
        return Facts(ahead + behind, words)


def _encode_positions(sentences: Sentences, words: Tensor) -> Tensor:  # N E -> U E
    width = words.shape[1]
    along = ((sentences.position + 1).to(words.dtype) / sentences.lengths[sentences.sentence])[:, None]  # j/M
    across = torch.arange(1, width + 1, dtype=words.dtype, device=words.device) / width  # d/D
    return sum_by(sentences.sentence, words * (1 - along - across * (1 - 2 * along)), len(sentences.lengths))
