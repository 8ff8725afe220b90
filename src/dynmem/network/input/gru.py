"""The input module of the DMN: a fact is a GRU's state at the last word of its sentence."""

import torch
from torch import Tensor, nn

from dynmem.network.batch import Batch, Sentences
from dynmem.network.input.embedding import WordEmbedding
from dynmem.network.layers import Dropout
from dynmem.network.outputs import Facts
from dynmem.network.ragged import take
from dynmem.network.recurrence import Gru, Packing

# Slow units are all that tells the gate which of two like facts came later.
SLOWEST = 4.0


class GruInput(nn.Module):
    def __init__(
        self, features: int, word_width: int, width: int, dropout: float, *, whole_story: bool
    ) -> None:
        super().__init__()
        self.embedding = WordEmbedding(features, word_width)
        self.gru = Gru(word_width, width, slowest=SLOWEST)
        self.dropout = Dropout(dropout)
        self.whole_story = whole_story

    def forward(self, batch: Batch) -> Facts:
        words = self.embedding(batch.sentences)  # N E
        if batch.reads_words:
            units = self._read_through(batch, words, batch.is_unit.long())
        elif self.whole_story:
            units = self._read_through(batch, words, batch.sentences.lengths[batch.units])
        else:
            units = encode_sentences(self.gru, batch.sentences, words, batch.units)
        return Facts(self.dropout(units), words)

    def _read_through(self, batch: Batch, words: Tensor, unit_lengths: Tensor) -> Tensor:  # B T H
        ends = unit_lengths.cumsum(1)  # B T
        lengths = ends[:, -1]
        packing = Packing(lengths)
        order = packing.pack_runs(batch.mentions.word, lengths.cumsum(0) - lengths)
        return packing.after(self.gru(take(self.gru.project(words), order), packing), ends)


def encode_sentences(gru: Gru, sentences: Sentences, words: Tensor, wanted: Tensor) -> Tensor:
    """The GRU's last state on each wanted sentence. One that is wanted many times is read once."""
    distinct, places = torch.unique(wanted, return_inverse=True)
    packing = Packing(sentences.lengths[distinct])
    states = gru(gru.project(packing.pack_runs(words, sentences.starts[distinct])), packing)
    return take(packing.last(states), places)
