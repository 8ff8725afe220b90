"""What is drawn on the words of a fact: the answer, the focus, shades of attention and tags."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from dynmem import bio
from dynmem.example import Example
from dynmem.result import Answer, Span
from dynmem.text import locate_tokens

_FAINT = 0.08  # of the heaviest word's weight


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of a fact's text. A fact's pieces spell it out exactly."""

    text: str
    is_answer: bool = False
    in_focus: bool = False
    shade: float = 0.0  # from 0 to 1, by its weight over all passes
    weights: tuple[float, ...] = ()
    tag: str | None = None
    colour: int = 0  # counts from 1, and 0 is grey
    expected: str | None = None  # the label's tag, where it differs


class Marker:
    """Cuts an answer's facts into pieces. `example` adds its focus, and its tags where they differ."""

    def __init__(self, answer: Answer, example: Example | None = None) -> None:
        self._answer, self._example = answer, example
        self.words = answer.tokens or [word.text for word in answer.words or ()]
        self._starts: list[int] = []
        self._spans: list[Span] = []
        if self.words:  # then the context is already in memory, word by word
            self._starts = list(accumulate((len(fact) + 1 for fact in answer.facts), initial=0))
            self._spans = locate_tokens(" ".join(answer.facts), self.words) or []
        self._peak = max((sum(word.weights) for word in answer.words or ()), default=0)
        self._tags = self._tag_runs()
        kinds = sorted({kind for kind, _ in self._tags.values()} - {bio.OUTSIDE})
        self._colours = {kind: number for number, kind in enumerate(kinds, 1)}

    def words_of(self, fact: int) -> range:
        if not self._spans:
            return range(0)
        return range(*(bisect_left(self._spans, (start,)) for start in self._starts[fact : fact + 2]))

    def pieces(self, fact: int) -> list[Piece]:
        text, pieces, done = self._answer.facts[fact], [], 0
        for (start, end), piece in self._on_words(fact) if self._spans else self._on_answer(fact):
            pieces += [Piece(text[done:start]), piece]
            done = end
        return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]

    def _on_answer(self, fact: int) -> Iterator[tuple[Span, Piece]]:
        for evidence in self._answer.evidence:
            if evidence.index == fact and (span := self._answer.span_in(evidence)):
                yield span, Piece(evidence.text[slice(*span)], is_answer=True)

    def _on_words(self, fact: int) -> Iterator[tuple[Span, Piece]]:
        text, offset = self._answer.facts[fact], self._starts[fact]
        for index in self.words_of(fact):
            if self._answer.tags and index not in self._tags:
                continue
            last = self._tags[index][1] - 1 if self._answer.tags else index
            start, end = self._spans[index][0] - offset, self._spans[last][1] - offset
            mark = self._tagged if self._answer.tags else self._shaded
            yield (start, end), mark(text[start:end], index)

    def _shaded(self, text: str, index: int) -> Piece:
        word = (self._answer.words or [])[index]
        shade = sum(word.weights) / self._peak if self._peak and not self._answer.generated else 0.0
        return Piece(
            text,
            is_answer=_overlap(word.span, self._answer.span),
            in_focus=_overlap(word.span, self._example.focus if self._example else None),
            shade=shade if shade >= _FAINT else 0.0,
            weights=tuple(word.weights),
            colour=word.weights.index(max(word.weights)) + 1 if word.weights else 0,
        )

    def _tagged(self, text: str, index: int) -> Piece:
        kind, _ = self._tags[index]
        labels = self._example.tags if self._example else None
        expected = labels[index] if labels and labels[index] != kind else None
        return Piece(text, tag=kind, colour=self._colours.get(kind, 0), expected=expected)

    def _tag_runs(self) -> dict[int, tuple[str, int]]:
        """By its first word, each stretch that gets a tag: the tag, and the word after its last."""
        tags = self._answer.tags or []
        labels = self._example.tags if self._example else None
        if labels or self._answer.entities is None:  # a mistake shows best word by word
            return {
                index: (tag, index + 1)
                for index, tag in enumerate(tags)
                if not (labels and tag == labels[index] == bio.OUTSIDE)
            }
        return {start: (kind, stop) for kind, start, stop in bio.entity_ranges(tags)}


def _overlap(first: Span | None, second: Span | None) -> bool:
    return bool(first and second and first[0] < second[1] and second[0] < first[1])
