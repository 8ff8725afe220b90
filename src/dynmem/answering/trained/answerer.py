"""A trained network behind the protocol."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from dynmem.answering.options import Options
from dynmem.answering.predictor import Predictor
from dynmem.answering.protocol import Answerer
from dynmem.answering.trained.encoding import TrainedEncoding
from dynmem.blueprint import Blueprint
from dynmem.data.transcript import Transcript
from dynmem.example import Example
from dynmem.network.network import Network
from dynmem.result import Answer, Hit


class TrainedAnswerer:
    def __init__(self, blueprint: Blueprint, network: Network) -> None:
        self._predictor = Predictor(blueprint, network)

    def encode(self, text: Transcript, sharing: TrainedEncoding | None = None) -> TrainedEncoding:
        shelf = sharing.shelf if sharing else self._predictor.new_shelf()
        return TrainedEncoding(self._predictor, text, shelf)

    def stream(self, examples: Iterable[Example], options: Options) -> Iterator[tuple[Example, Answer]]:
        return self._predictor.stream(examples, options)

    def search(
        self, encoding: TrainedEncoding, question: str, k: int, *, passes: int | None = None
    ) -> list[Hit]:
        """A trained gate knows only its own kind of question, so the ready reader's gate searches."""
        if encoding.index is None:
            encoding.index = self._ready.encode(encoding.text)
        return self._ready.search(encoding.index, question, k, passes=passes)

    def describe(self) -> list[dict[str, Any]]:
        return [skill.describe() for skill in self._predictor.blueprint.skills]

    def prepare(self) -> None:
        """All that it needs came with its folder."""

    @cached_property
    def _ready(self) -> Answerer:
        from dynmem.answering.ready.answerer import ReadyAnswerer

        return ReadyAnswerer.load()
