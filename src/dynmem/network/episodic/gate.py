"""The attention gate of the published models: W2 tanh(W1 z + b1) + b2, before its sigmoid or softmax."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from dynmem.network.ragged import take


class Gate(nn.Module):
    """z is [c*q, |c-q|, c*m, |c-m|]; with nine features also c, q, m, c'Wq and c'Wm.

    W1 is kept in blocks, so that only the part which depends on the memory is redone in each pass.
    """

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.nine = features == 9
        likeness = 2 * width + self.nine
        self.like_question = nn.Linear(likeness, width)
        self.like_memory = nn.Linear(likeness, width, bias=False)
        self.score = nn.Linear(width, 1)
        if self.nine:
            self.fact, self.question, self.memory, self.bilinear = (
                nn.Linear(width, width, bias=False) for _ in range(4)
            )

    def forward(self, facts: Tensor, row: Tensor, question: Tensor) -> Callable[[Tensor], Tensor]:
        """For K facts, each of the example in `row`, a function from B memories to K scores."""
        turned = self.bilinear(facts) if self.nine else None  # c'W

        def likeness(vectors: Tensor) -> Tensor:
            other = take(vectors, row)
            features = [facts * other, (facts - other).abs()]
            if turned is not None:
                features.append((turned * other).sum(1, keepdim=True))
            return torch.cat(features, 1)

        fixed = self.like_question(likeness(question))  # K H
        if self.nine:
            fixed = fixed + self.fact(facts) + take(self.question(question), row)

        def scores(memory: Tensor) -> Tensor:
            hidden = fixed.addmm(likeness(memory), self.like_memory.weight.T)
            if self.nine:
                hidden = hidden + take(self.memory(memory), row)
            return self.score(hidden.tanh())[:, 0]

        return scores
