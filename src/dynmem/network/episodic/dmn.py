"""The episodic memory of the DMN (Kumar et al. 2016)."""

import torch
from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.episodic.gated_passes import GatedPasses
from dynmem.network.recurrence import Gru

# The paper trains the gates alone at first, and does not say for how long.
GATES_FIRST_STEPS = 50


class DmnMemory(GatedPasses):
    def __init__(
        self, width: int, passes: int, dropout: float, gate_features: int, *, softmax: bool, supervised: bool
    ) -> None:
        super().__init__(width, passes, dropout, gate_features, supervised=supervised)
        self.softmax = softmax
        self.episode_gru = Gru(width, width)
        self.memory_gru = nn.GRUCell(width, width)
        # The memory begins as nearly a copy of the episode, so that c*m and |c-m| compare like with like.
        with torch.no_grad():
            self.memory_gru.weight_ih[2 * width :] = 1.5 * torch.eye(width)
            self.memory_gru.weight_hh[2 * width :] *= 0.3
            self.memory_gru.bias_ih[width : 2 * width] = -1

    def scans(self, batch: Batch) -> bool:
        # The softmax is the paper's variant for facts. It has no h_t to give each word.
        return batch.reads_words or not self.softmax

    def attend(self, batch: Batch, scores: Tensor) -> Tensor:
        return scores.sigmoid() if self.scans(batch) else scores.softmax(1)

    def update(self, index: int, memory: Tensor, episode: Tensor, question: Tensor) -> Tensor:
        return self.memory_gru(episode, memory)

    def loss_weights(self, step: int) -> tuple[float, float]:
        gates_only = self.end is not None and self.passes > 0 and step < GATES_FIRST_STEPS
        return float(not gates_only), 1.0
