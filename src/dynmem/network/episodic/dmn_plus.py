"""The episodic memory of DMN+ (Xiong et al. 2016): an attention GRU, and a ReLU update for each pass."""

import torch
from torch import Tensor, nn

from dynmem.network.episodic.gated_passes import GatedPasses
from dynmem.network.recurrence import Gru


class DmnPlusMemory(GatedPasses):
    def __init__(self, width: int, passes: int, dropout: float, *, supervised: bool) -> None:
        super().__init__(width, passes, dropout, gate_features=4, supervised=supervised)
        self.episode_gru = Gru(width, width, update_gate=False)
        self.updates = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(passes))

    def update(self, index: int, memory: Tensor, episode: Tensor, question: Tensor) -> Tensor:
        return self.updates[index](torch.cat([memory, episode, question], 1)).relu()
