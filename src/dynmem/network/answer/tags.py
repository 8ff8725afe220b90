"""An answer of one tag for each word."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import NO_TARGET, Batch
from dynmem.network.layers import IMPOSSIBLE
from dynmem.network.outputs import Fit, Reading
from dynmem.network.ragged import take


class TagAnswer(nn.Module):
    """`may_follow[a][b]` says whether tag b may follow tag a; its last row is for a sentence's start.

    With `word_width`, a word's own state is read beside its memory.
    """

    barred: Tensor

    def __init__(self, may_follow: list[list[bool]], width: int, word_width: int = 0) -> None:
        super().__init__()
        self.register_buffer("barred", IMPOSSIBLE * ~torch.tensor(may_follow), persistent=False)
        self.word_width, self.constrained = word_width, not all(map(all, may_follow))
        self.tag = nn.Linear(width + word_width, len(may_follow) - 1)

    def forward(self, batch: Batch, reading: Reading) -> Fit:
        logits = self._logits(batch, reading)
        loss = F.cross_entropy(
            logits.flatten(0, 1), batch.target.flatten(), ignore_index=NO_TARGET, reduction="sum"
        )
        return Fit(loss / len(logits), logits.argmax(2) == batch.target)

    def predict(self, batch: Batch, reading: Reading) -> tuple[Tensor, Tensor]:
        """The likeliest valid tags and the probability of each, both B T."""
        scores = self._logits(batch, reading).log_softmax(2)
        tags = self.best_path(scores, batch.is_unit) if self.constrained else scores.argmax(2)
        return tags, scores.gather(2, tags[..., None])[..., 0].exp()

    def _logits(self, batch: Batch, reading: Reading) -> Tensor:
        own = [take(reading.facts.words, batch.units)] if self.word_width else []
        return self.tag(torch.cat([reading.memory.units, *own], -1))

    def best_path(self, scores: Tensor, real: Tensor) -> Tensor:
        # Padding scores every tag alike, and a tag may always follow the best one, so it changes nothing.
        first, *rest = (scores * real[..., None]).unbind(1)
        best, came_from = first + self.barred[-1], []
        for word in rest:
            best, previous = (best[:, :, None] + self.barred[:-1]).max(1)
            best = best + word
            came_from.append(previous)
        path = [best.argmax(1, keepdim=True)]
        for previous in reversed(came_from):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], 1)
