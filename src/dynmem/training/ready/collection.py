"""What the ready reader learns from: passages that are searched together, and questions about them."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Paragraph(NamedTuple):
    """A paragraph, a line or a turn. A turn's first sentence starts with its speaker, as in "Ana: Hi."."""

    sentences: tuple[str, ...]
    title: str | None = None


class Place(NamedTuple):
    paragraph: int
    sentence: int


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[str, ...]  # the first is taught, and any is right; none if the text does not say
    evidence: tuple[Place, ...]  # step by step; without an answer, the sentences that come nearest to one
    rivals: tuple[Place, ...] = ()  # facts that fill the same gap and lose: outdated, planned or denied
    kind: str = ""  # for reports only


@dataclass
class Collection:
    paragraphs: list[Paragraph]
    questions: list[Question] = field(default_factory=list)
