"""Free text from a decoder that attends to the words of the context."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.answer.decoder import Decoder, State
from dynmem.network.batch import Batch
from dynmem.network.layers import IMPOSSIBLE, Dropout
from dynmem.network.outputs import Reading
from dynmem.network.ragged import take

_HEADS = 4


class AttentionDecoder(Decoder):
    """An LSTM asks, attention answers and a second LSTM writes. No step waits for the last one's attention,
    so training runs each LSTM as one fused call."""

    smoothing = 0.1

    def __init__(self, symbols: int, width: int, word_width: int, dropout: float) -> None:
        super().__init__()
        self.size = size = min(256, max(64, word_width // _HEADS * _HEADS))
        self.embedding, self.bias = nn.Embedding(symbols, size), nn.Parameter(torch.zeros(symbols))
        nn.init.normal_(self.embedding.weight, std=size**-0.5)
        self.begin, self.offer = nn.Linear(width, size), nn.Linear(word_width, 2 * size)
        self.asker, self.query = nn.LSTM(size, size, batch_first=True), nn.Linear(size, size)
        self.writer, self.mix = nn.LSTM(size, size, batch_first=True), nn.Linear(2 * size, size)
        self.query_norm, self.norm, self.drop = nn.LayerNorm(size), nn.LayerNorm(size), Dropout(dropout)

    def start(self, batch: Batch, reading: Reading) -> State:
        offered = F.pad(take(self.offer(reading.facts.words), batch.mentions.word), (0, 0, 0, 1))
        keys, values = take(offered, batch.mention_grid).unflatten(2, (2, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        closed = IMPOSSIBLE * (batch.mention_grid == len(batch.names))[:, None, None]
        cell = self.begin(reading.memory.vector)
        blank = torch.zeros_like(cell)
        return keys, values, closed, cell.tanh(), cell, blank, blank

    def advance(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        keys, values, closed = state[:3]
        asker_state, asker_cell, writer_state, writer_cell = (part[None].contiguous() for part in state[3:])
        symbols = self.drop(self.embedding(previous) * self.size**0.5)
        asked, asker = self.asker(symbols, (asker_state, asker_cell))
        asked = self.query_norm(asked)
        queries = self.query(asked).unflatten(2, (_HEADS, -1)).transpose(1, 2)
        seen = F.scaled_dot_product_attention(queries, keys, values, closed).transpose(1, 2).flatten(2)
        both = self.drop(self.mix(torch.cat([asked, seen], -1)))
        written, writer = self.writer(both, (writer_state, writer_cell))
        features = self.drop(self.norm(both + 2 * written))
        return features, (keys, values, closed, *(part[0] for part in (*asker, *writer)))

    def logits(self, features: Tensor) -> Tensor:
        return F.linear(features, self.embedding.weight, self.bias)
