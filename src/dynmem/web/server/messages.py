"""The bodies of requests and responses. They describe `Example` and `Answer` to clients."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dynmem.answering.abstain import Code
from dynmem.answering.options import HITS, MOST_HITS, MOST_RUNNERS_UP, Options
from dynmem.example import FIELDS, Example
from dynmem.result import Entity, Span, Word

_MOST_CHOICES = 1000


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Query(_Request):
    """A question about a context."""

    context: str | list[str] = Field(description="A text, or a list of facts.")
    question: str
    choices: list[str] | None = Field(None, max_length=_MOST_CHOICES, description="The answers allowed.")
    focus: Span | None = Field(None, description="The code points of the context that are asked about.")

    def example(self, source: str | None = None) -> Example:
        fields = {name: value for name, value in vars(self).items() if name in FIELDS}
        return Example(**fields, source=source, labelled=False)


class Record(Query):
    """A question about a context. A record of a data file will do: its labels are ignored."""

    tokens: list[str] | None = Field(None, description="The words to tag, where they are already split.")
    titles: list[str] | None = Field(None, description="For each fact, the title of its paragraph.")

    @model_validator(mode="before")
    @classmethod
    def _drop_labels(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if name in _ASKED or name not in FIELDS}


_ASKED = set(Record.model_fields)


class _ForModel(_Request):
    model: str | None = Field(None, description="A name from /v1/models. The first is the default.")


class Search(_ForModel):
    """A question whose passages are wanted."""

    context: str | list[str] = Field(description="A text, or a list of passages.")
    question: str
    titles: list[str] | None = Field(None, description="For each passage of a list, its title.")
    k: int = Field(HITS, ge=1, le=MOST_HITS, description="The most passages to give.")


class Manner(_ForModel):
    min_confidence: float | None = Field(None, ge=0, le=1, description="Decline below this confidence.")
    runners_up: int = Field(0, ge=0, le=MOST_RUNNERS_UP, description="How many next best answers to list.")

    def options(self) -> Options:
        return Options.parse({"min_confidence": self.min_confidence, "runners_up": self.runners_up})


class Ask(Manner, Record):
    """One question."""


class Batch(Manner):
    examples: list[Record]


class Draw(Manner, Query):
    off: set[int] = Field(set(), description="The facts to leave out, counted from 0.")


class Fact(BaseModel):
    index: int
    text: str
    pass_number: int = Field(alias="pass")
    weight: float
    span: Span | None
    title: str | None = None


class Guess(BaseModel):
    answer: str
    confidence: float


class Result(BaseModel):
    answer: str | None = Field(description="Null when the reader declines; then `reason` says why.")
    confidence: float
    span: Span | None
    evidence: list[Fact]
    reason: str | None = None
    reason_code: Code | None = Field(None, description="The reason, for programs.")
    runners_up: list[Guess] | None = None
    words: list[Word] | None = None
    tokens: list[str] | None = None
    tags: list[str] | None = None
    entities: list[Entity] | None = None


class Results(BaseModel):
    results: list[Result]


class Hit(BaseModel):
    text: str
    score: float
    index: int
    source: str | None
    line: int | None
    title: str | None
    span: Span | None
    sentences: list[Fact] = Field(description="Those that matter.")


class Hits(BaseModel):
    hits: list[Hit] = Field(description="Best first.")


class Skill(BaseModel):
    model_config = ConfigDict(extra="allow")

    questions: list[str]
    kinds: list[str]
    labels: list[str]
    example: dict[str, Any] | None = Field(description="A body for /v1/ask that this skill answers.")


class Model(BaseModel):
    name: str
    network: str
    skills: list[Skill]


class Models(BaseModel):
    models: list[Model]


class Problem(BaseModel):
    detail: str
