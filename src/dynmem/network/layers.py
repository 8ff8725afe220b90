"""Small layers that several modules use."""

from collections.abc import Iterable
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# A logit that softmax gives no weight, and that stays finite when summed.
IMPOSSIBLE = -1e4


class Mlp(nn.Sequential):
    def __init__(self, inputs: int, hidden: int, outputs: int, *, bias: bool = True) -> None:
        super().__init__(nn.Linear(inputs, hidden, bias), nn.SiLU(), nn.Linear(hidden, outputs, bias))

    def forward(self, x: Tensor) -> Tensor:
        # On a single question, calling the three modules costs more than their work.
        first, _, second = cast("Iterable[nn.Linear]", self)
        return F.linear(F.silu(F.linear(x, first.weight, first.bias)), second.weight, second.bias)


class Dropout(nn.Module):
    """As `nn.Dropout`, whose Bernoulli sampler is several times slower on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        return x * torch.rand_like(x).ge_(self.rate).div_(1 - self.rate)
