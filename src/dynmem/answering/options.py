"""What a caller may set when asking."""

from typing import Self, TypedDict

from pydantic import Field

from dynmem.config import Record
from dynmem.example import Example
from dynmem.limits import check_question

MOST_RUNNERS_UP = 20
HITS = 10  # that a search gives, unless told
MOST_HITS = 1000  # the gate compares each candidate with every other


class Asking(TypedDict, total=False):
    """The keywords of `Options`, for type checkers."""

    batch_size: int | None
    min_confidence: float | None
    runners_up: int


class Options(Record):
    batch_size: int | None = Field(default=None, ge=1)
    min_confidence: float | None = Field(default=None, ge=0, le=1)  # None leaves declining to the model
    runners_up: int = Field(default=0, ge=0, le=MOST_RUNNERS_UP)


class SearchOptions(Record):
    question: str
    k: int = Field(ge=1, le=MOST_HITS)
    passes: int | None = Field(ge=1)  # None leaves ending the passes to the gate

    @classmethod
    def check(cls, question: str, k: int, passes: int | None = None) -> Self:
        question = Example([], question).question
        check_question(question)
        return cls.parse({"question": question, "k": k, "passes": passes})
