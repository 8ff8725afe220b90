"""A gate that needs no question: it tells sentences that may be facts from irrelevant text."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Batch, Sentences
from dynmem.network.layers import Mlp
from dynmem.network.ragged import sum_by

_PLAIN = 8.0  # the logit of a sentence with nothing strange in it
_LOST_FACT = 20  # costs this many distractors let in, so that text which could be either gets in


class Sieve(nn.Module):
    """Each word can only add to a sentence's strangeness, so a long one cannot hide its strange part."""

    def __init__(self, word_width: int) -> None:
        super().__init__()
        self.strangeness = Mlp(word_width, word_width // 2, 1)

    def forward(self, sentences: Sentences, words: Tensor) -> Tensor:  # U; above 0, a sentence gets in
        strange = F.softplus(4 * self.strangeness(words)[:, 0])
        return _PLAIN - sum_by(sentences.sentence, strange, len(sentences.lengths))

    def loss(self, batch: Batch, words: Tensor) -> Tensor:
        logits = self(batch.sentences, words)
        is_distractor = torch.zeros_like(logits, dtype=torch.bool).index_fill_(0, batch.distractors, True)
        is_fact = torch.zeros_like(is_distractor).index_fill_(0, batch.units.flatten(), True) & ~is_distractor
        lost = (F.softplus(-logits) * is_fact).sum() / is_fact.sum().clamp(min=1)
        return _LOST_FACT * lost + (F.softplus(logits) * is_distractor).sum() / is_distractor.sum().clamp(
            min=1
        )
