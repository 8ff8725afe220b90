"""Encoders that give each word a state from the other words of its sentence."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Sentences
from dynmem.network.layers import Dropout
from dynmem.network.ragged import over_sentences, reverse_rows, take

_SIDE, _POSITIONS = 2, 16


class WindowEncoder(nn.Module):
    """Sees a word's place and its neighbours: enough for short, regular sentences, and very quick."""

    def __init__(self, embedding: nn.Module, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding, self.drop = embedding, Dropout(dropout)
        self.position = nn.Parameter(0.3 * torch.randn(_POSITIONS, width))
        self.look, self.mix = nn.Linear((2 * _SIDE + 1) * width, width), nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, sentences: Sentences) -> Tensor:  # N E
        x = self.drop(self.embedding(sentences))
        x = x + take(self.position, sentences.position.clamp(max=_POSITIONS - 1))
        # With blanks before each sentence and after the last, no window sees another sentence.
        places = torch.arange(len(x), device=x.device).add_(sentences.sentence, alpha=_SIDE)
        spaced = x.new_zeros(len(x) + _SIDE * len(sentences.lengths), x.size(1)).index_copy_(0, places, x)
        windows = take(spaced, places[:, None] + torch.arange(-_SIDE, _SIDE + 1, device=x.device)).flatten(1)
        return self.norm(x + self.mix(F.silu(self.look(windows))))


class LstmEncoder(nn.Module):
    """Reads each sentence in both directions, for open text."""

    def __init__(self, embedding: nn.Module, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.embedding, self.drop = embedding, Dropout(dropout)
        self.embedding_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        # Two one-way LSTMs on padded rows, as packed sequences miss the fused CPU kernel.
        self.forwards = nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(layers))
        self.backwards = nn.ModuleList(
            nn.LSTM(width, width - width // 2, batch_first=True) for _ in range(layers)
        )

    def forward(self, sentences: Sentences) -> Tensor:  # N E
        words = self.embedding_norm(self.embedding(sentences))
        return self.drop(self.norm(over_sentences(sentences, words, self._read)))

    def _read(self, x: Tensor, lengths: Tensor) -> Tensor:
        for depth, (forwards, backwards) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            shown = self.drop(x)
            behind = reverse_rows(backwards(reverse_rows(shown, lengths))[0], lengths)
            states = torch.cat([forwards(shown)[0], behind], -1)
            x = x + states if depth else states
        return x
