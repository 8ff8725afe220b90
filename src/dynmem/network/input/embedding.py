"""Word vectors, summed from the features of each spelling."""

import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Sentences
from dynmem.network.ragged import take


class WordEmbedding(nn.Module):
    def __init__(self, features: int, width: int, scale: float = 1.0) -> None:
        super().__init__()
        self.table = nn.Embedding(features, width)
        nn.init.normal_(self.table.weight, std=scale)

    def forward(self, sentences: Sentences) -> Tensor:  # N E
        bags = sentences.spellings
        vectors = F.embedding_bag(
            bags.features, self.table.weight, bags.starts, mode="sum", per_sample_weights=bags.weights
        )
        return take(vectors, sentences.spelling)
