"""Training a plain model and predicting with it, as the DMN+ paper does."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch

from benchmarks.peers.padded_stories import Story, Vocabulary, pad
from benchmarks.peers.plain_dmn import PlainDmn
from benchmarks.peers.plain_dmn_plus import PlainDmnPlus
from dynmem import Example

_NETWORKS = {"dmn": PlainDmn, "dmn+": PlainDmnPlus}
_LEARNING_RATE, _L2 = 1e-3, 1e-3  # beside a loss that is summed over the batch


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's, which reads the last 70 sentences of a story, and 130 on task 3."""

    model: str = "dmn+"
    width: int = 80
    passes: int = 3
    dropout: float = 0.1
    batch_size: int = 128
    most_facts: int | None = 70


def published(task: int) -> Recipe:
    return Recipe(most_facts=130) if task == 3 else Recipe()


class PlainReader:
    def __init__(self, examples: Sequence[Example], recipe: Recipe) -> None:
        torch.manual_seed(0)
        self.batch_size = recipe.batch_size
        self.vocabulary = vocabulary = Vocabulary(examples, recipe.most_facts)
        self.stories = self.encode(examples)
        self.answers = torch.tensor([vocabulary.answers.index(str(example.answer)) for example in examples])
        sizes = {"width": recipe.width, "passes": recipe.passes, "dropout": recipe.dropout}
        self.network = _NETWORKS[recipe.model](vocabulary.size, len(vocabulary.answers), **sizes)
        weights = [parameter for parameter in self.network.parameters() if parameter.dim() > 1]
        biases = [parameter for parameter in self.network.parameters() if parameter.dim() == 1]
        groups = [{"params": weights, "weight_decay": _L2}, {"params": biases}]
        self.optimiser = torch.optim.Adam(groups, _LEARNING_RATE)

    def encode(self, examples: Iterable[Example]) -> list[Story]:
        return [self.vocabulary.encode(example.context, example.question) for example in examples]

    def epoch(self) -> Iterator[float]:
        """Train on every example once, and give each step's mean loss."""
        self.network.train()
        for rows in torch.randperm(len(self.stories)).split(self.batch_size):
            loss = self.network.loss(pad(self.stories[row] for row in rows.tolist()), self.answers[rows])
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            yield loss.item() / len(rows)

    @torch.inference_mode()
    def answer(self, stories: Sequence[Story]) -> list[str]:
        """For DMN+ only: nothing measures the plain DMN's answers."""
        self.network.eval()
        batches = (pad(stories[i : i + self.batch_size]) for i in range(0, len(stories), self.batch_size))
        return [
            self.vocabulary.answers[n] for batch in batches for n in self.network(batch).argmax(1).tolist()
        ]

    def predict(self, records: Sequence[dict[str, str]]) -> list[str]:
        return self.answer([self.vocabulary.encode(**record) for record in records])
