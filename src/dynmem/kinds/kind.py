"""A kind of answer turns answers into symbols for an answer module, and its symbols back into answers."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Self

from torch import nn

from dynmem.config import Config, Record
from dynmem.data.passage import Passage
from dynmem.example import Example
from dynmem.network.batch import Batch
from dynmem.network.outputs import Reading
from dynmem.result import Span, Written


class Decoded(NamedTuple):
    text: str | None
    confidence: float
    span: Span | None = None  # of the context, when the answer was copied from one place
    tags: list[str] | None = None
    alignment: list[Written] | None = None


class Decoding(NamedTuple):
    beam: int
    answers: int  # at most, for each example


class AnswerKind(Record):
    @property
    def gives(self) -> list[str]:
        """The kinds of answer, as users know them."""
        raise NotImplementedError

    @property
    def generated(self) -> bool:
        """Whether answers are free text."""
        return False

    @property
    def scored_by_symbol(self) -> bool:
        """Whether training counts accuracy for each symbol, as whole answers are seldom all right."""
        return self.generated

    @property
    def symbols(self) -> Sequence[Hashable]:
        """What each row of the answer module's tables stands for."""
        raise NotImplementedError

    def extended(self, passages: Sequence[Passage], *, copy: bool) -> Self:
        """With all its symbols, and those that some more examples need. `copy` allows spans."""
        raise NotImplementedError

    def encode(self, example: Example) -> Sequence[int]:
        raise NotImplementedError

    def encode_choice(self, choice: str) -> Sequence[int]:
        return ()

    def module(self, config: Config) -> nn.Module:
        """An answer module for this kind. Called, it gives the `Fit` of a batch's targets."""
        raise NotImplementedError

    def decode(
        self, module: Any, batch: Batch, reading: Reading, passages: Sequence[Passage], decoding: Decoding
    ) -> list[list[Decoded]]:
        """For each example, its best answer and any runners-up that this kind can give."""
        raise NotImplementedError
