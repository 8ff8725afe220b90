"""Small layers that several modules use."""

import torch
from torch import Tensor, nn

# A logit that softmax gives no weight, and that stays finite when summed.
IMPOSSIBLE = -1e4


def mlp(inputs: int, hidden: int, outputs: int, *, bias: bool = True) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden, bias), nn.SiLU(), nn.Linear(hidden, outputs, bias))


class Dropout(nn.Module):
    """As `nn.Dropout`, whose Bernoulli sampler is several times slower on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        return x * torch.rand_like(x).ge_(self.rate).div_(1 - self.rate)
