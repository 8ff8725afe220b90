"""What a reader returns. A span is a pair of offsets into the context as the user gave it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Evidence:
    """A fact that the answer rests on, with the first pass that found it (from 1) and its highest weight."""

    index: int
    text: str
    pass_number: int
    weight: float
    span: Span | None
    title: str | None = None  # of its paragraph
    source: str | None = None  # the file that a memory read it from
    line: int | None = None  # where it starts in that file, from 1

    def to_dict(self) -> dict[str, Any]:
        origin = {"title": self.title, "source": self.source, "line": self.line}
        return {
            "index": self.index,
            "text": self.text,
            "pass": self.pass_number,
            "weight": self.weight,
            "span": _listed(self.span),
        } | {name: value for name, value in origin.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that a search found: a paragraph, a turn, a line, or an item of a list."""

    text: str
    score: float
    index: int  # its place among the passages; for a context given as a list, in that list
    source: str | None = None
    line: int | None = None
    title: str | None = None
    span: Span | None = None
    sentences: list[Evidence] = field(default_factory=list)  # those that matter

    def to_dict(self) -> dict[str, Any]:
        """The hit as the command line prints it in JSON."""
        return {
            "text": self.text,
            "score": self.score,
            "index": self.index,
            "source": self.source,
            "line": self.line,
            "title": self.title,
            "span": _listed(self.span),
            "sentences": [sentence.to_dict() for sentence in self.sentences],
        }


@dataclass(frozen=True, slots=True)
class Word:
    """A word of the context and the weight that each pass gave it."""

    text: str
    span: Span | None
    weights: list[float]


@dataclass(frozen=True, slots=True)
class Entity:
    text: str
    type: str
    span: Span | None


@dataclass(frozen=True, slots=True)
class RunnerUp:
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Written:
    """A word of a generated answer, and its share of attention on each of the answer's `words`."""

    text: str
    weights: list[float]


@dataclass(frozen=True, slots=True)
class Answer:
    """An answer and its evidence. `text` is None when the reader declines, and `reason` says why."""

    text: str | None
    confidence: float
    span: Span | None = None
    evidence: list[Evidence] = field(default_factory=list)
    reason: str | None = None
    reason_code: str | None = field(default=None, kw_only=True)  # see `answering.abstain`
    generated: bool = False  # free text, as opposed to a label or words of the context
    words: list[Word] | None = None
    tokens: list[str] | None = None
    tags: list[str] | None = None
    entities: list[Entity] | None = None
    runners_up: list[RunnerUp] | None = None
    alignment: list[Written] | None = field(default=None, repr=False)
    question: str = field(default="", repr=False, compare=False)
    # A long context has millions of these, so index them and do not walk through them.
    facts: Sequence[str] = field(default_factory=list, repr=False)
    weights: Sequence[Sequence[float]] = field(default_factory=list, repr=False)  # for each pass and fact

    def to_dict(self) -> dict[str, Any]:
        """The result as the command line prints it in JSON."""
        result: dict[str, Any] = {
            "answer": self.text,
            "confidence": self.confidence,
            "span": _listed(self.span),
            "evidence": [fact.to_dict() for fact in self.evidence],
        }
        for name, parts in (("words", self.words), ("entities", self.entities)):
            if parts is not None:
                result[name] = [asdict(part) | {"span": _listed(part.span)} for part in parts]
        if self.tags is not None:
            result |= {"tokens": self.tokens, "tags": self.tags}
        if self.runners_up is not None:
            result["runners_up"] = [{"answer": r.text, "confidence": r.confidence} for r in self.runners_up]
        if self.reason is not None:
            result |= {"reason": self.reason, "reason_code": self.reason_code}
        return result

    def span_in(self, fact: Evidence) -> Span | None:
        """Where the answer lies in the text of one of its facts, if it was copied from there."""
        if not (self.text and self.span and fact.span):
            return None
        start, end = (offset - fact.span[0] for offset in self.span)
        size = fact.span[1] - fact.span[0]
        if end <= 0 or start >= size:
            return None
        # Spans count the characters of the source, markup included, so they only come near the place.
        places = [at for at in range(len(fact.text)) if fact.text.startswith(self.text, at)]
        if places:
            nearest = min(places, key=lambda at: abs(at - start))
            return nearest, nearest + len(self.text)
        if any(self.text in other.text for other in self.evidence if other.source != fact.source):
            return None  # the same offsets, in another file
        return (max(0, start), min(end, size)) if size == len(fact.text) else None

    def _repr_html_(self) -> str:
        """The picture that a notebook shows."""
        from dynmem.web.picture import notebook_output  # which imports this module

        return notebook_output(self)


def _listed(span: Span | None) -> list[int] | None:
    return list(span) if span else None
