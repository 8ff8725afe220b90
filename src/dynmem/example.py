"""The one kind of example: a context, a question and an answer."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Example:
    context: str | list[str]
    question: str
    answer: str | None = None
    evidence: list[int] | None = None
    focus: tuple[int, int] | None = None
    choices: list[str] | None = None
    tokens: list[str] | None = None
    tags: list[str] | None = None
    group: str | None = field(default=None, compare=False)
    source: str | None = field(default=None, compare=False)
    labelled: bool = field(default=True, compare=False)
