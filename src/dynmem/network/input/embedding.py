"""Word vectors, summed from the features of each spelling."""

import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.batch import Sentences
from dynmem.network.ragged import take


class WordEmbedding(nn.Module):
    def __init__(self, features: int, width: int, scale: float = 1.0) -> None:
        super().__init__()
        self.table, self.scale = nn.Embedding(features, width), scale
        nn.init.normal_(self.table.weight, std=scale)
        self.given: nn.Module | None = None

    def add_vectors(self, vectors: Tensor) -> None:
        """Add pretrained vectors. They stay fixed, so words that training never saw stay comparable."""
        rows = F.pad(F.normalize(vectors) * vectors.size(1) ** 0.5, (0, 0, 1, 0))  # row 0: no vector
        project = nn.Linear(vectors.size(1), self.table.embedding_dim, bias=False)
        nn.init.normal_(project.weight, std=2 * self.scale / vectors.size(1) ** 0.5)
        self.given = nn.Sequential(nn.Embedding.from_pretrained(rows), project)

    def forward(self, sentences: Sentences) -> Tensor:  # N E
        bags = sentences.spellings
        vectors = F.embedding_bag(
            bags.features, self.table.weight, bags.starts, mode="sum", per_sample_weights=bags.weights
        )
        if self.given is not None:
            vectors = vectors + self.given(bags.vector)
        return take(vectors, sentences.spelling)
