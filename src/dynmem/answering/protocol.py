"""What `Reader` and `Memory` need of a model. The trained side and the ready side both provide it."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol, runtime_checkable

from dynmem.answering.options import Options
from dynmem.data.transcript import Transcript
from dynmem.example import Example
from dynmem.memory.saved import Encodings
from dynmem.result import Answer, Hit


class Encoding(Protocol):
    """What one reader derives from one growing text."""

    def update(self) -> None:
        """Called after each addition to the text. A new encoding can be asked without it."""

    def answer(self, asked: Example, options: Options) -> Answer:
        """From the text so far. `asked` has an empty context."""


@runtime_checkable
class Saveable(Protocol):
    """An encoding that is slow enough to derive that it is saved with its text."""

    def export(self) -> Encodings: ...

    def restore(self, saved: Encodings) -> None:
        """Before the first `update`. Those of another reader are ignored."""


@runtime_checkable
class Answerer(Protocol):
    # An answerer is handed back only encodings of its own, whose class is its own business.
    def encode(self, text: Transcript, sharing: Any = None) -> Encoding:
        """Work that the `sharing` encoding has done need not be done again."""

    def stream(self, examples: Iterable[Example], options: Options) -> Iterator[tuple[Example, Answer]]:
        """Each example with its answer, in order."""

    def search(self, encoding: Any, question: str, k: int, *, passes: int | None = None) -> list[Hit]:
        """The best `k` passages, best first, found in at most `passes` passes."""

    def describe(self) -> list[dict[str, Any]]:
        """For each skill: some `questions`, its `kinds` of answer, its `labels` and an `example`."""

    def prepare(self) -> None:
        """Fetch and load now whatever the first answer would wait for."""
