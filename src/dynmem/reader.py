"""The public face of a model."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from dynmem.answering.predictor import Predictor
from dynmem.blueprint import Blueprint, open_device
from dynmem.config import Config
from dynmem.example import Example, as_examples
from dynmem.folder import PathLike
from dynmem.metrics import Scores
from dynmem.network.network import Network
from dynmem.result import Answer
from dynmem.storage import load_model, save_model
from dynmem.training.report import Summary
from dynmem.training.trainer import OnProgress, train

Examples = Iterable[Example | Mapping[str, Any]]


class Reader:
    """A trained model. Make one with `train` or `load`."""

    def __init__(self, blueprint: Blueprint, network: Network, summary: Summary) -> None:
        self.blueprint, self.network, self.summary = blueprint, network, summary
        self._predictor = Predictor(blueprint, network)

    @property
    def config(self) -> Config:
        return self.blueprint.config

    @classmethod
    def train(
        cls,
        examples: Examples,
        *,
        valid: Examples | None = None,
        on_progress: OnProgress | None = None,
        **options: Any,
    ) -> Self:
        """Train a reader. `options` are the fields of `Config`. Without `valid`, some data is held out."""
        config = Config.parse(options)
        return cls(
            *train(as_examples(examples), None if valid is None else as_examples(valid), config, on_progress)
        )

    @classmethod
    def load(cls, folder: PathLike, *, device: str = "cpu") -> Self:
        blueprint, network, summary = load_model(folder)
        return cls(blueprint, network.to(open_device(device)), summary)

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        save_model(folder, self.blueprint, self.network, self.summary, overwrite)

    def ask(
        self,
        context: str | list[str],
        question: str,
        *,
        focus: tuple[int, int] | None = None,
        choices: list[str] | None = None,
    ) -> Answer:
        """Answer one question. `focus` is the span that it is about, and `choices` the answers allowed."""
        ((_, answer),) = self._predictor.stream([Example(context, question, focus=focus, choices=choices)])
        return answer

    def predict(self, examples: Examples, *, batch_size: int | None = None) -> list[Answer]:
        """An answer for each example, in order."""
        return list(self.stream(examples, batch_size=batch_size))

    def stream(self, examples: Examples, *, batch_size: int | None = None) -> Iterator[Answer]:
        """As `predict`, in flat memory."""
        return (answer for _, answer in self._predictor.stream(as_examples(examples), batch_size))

    def evaluate(self, examples: Examples, *, batch_size: int | None = None) -> dict[str, Any]:
        """The number of examples and each metric that applies to them."""
        scores = Scores()
        for example, answer in self._predictor.stream(as_examples(examples), batch_size):
            scores.add(example, answer)
        return scores.to_dict()
