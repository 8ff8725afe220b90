"""A skill is one thing that a model can answer: some questions, what the passes read, and a kind of answer."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from dynmem.answers.items import Items
from dynmem.answers.tags import Tags
from dynmem.answers.text import Text
from dynmem.config import Record
from dynmem.data.corpus import Corpus, Encoded
from dynmem.data.passage import Passage


class Skill(Record):
    questions: list[str] = Field(min_length=1)  # the commonest first
    question_words: dict[str, float]  # the share of its questions that hold each
    open_wording: bool  # its questions often hold a word that no other does
    standing: bool  # an instruction such as "What is the sentiment?", the same for every context
    reads_words: bool
    has_focus: bool
    answer: Annotated[Items | Tags | Text, Field(discriminator="kind")]

    def encode(self, corpus: Corpus, passage: Passage, *, labels: bool, evidence: bool = False) -> Encoded:
        example = passage.example
        target: Sequence[int] = self.answer.encode(example) if labels else ()
        return corpus.add(
            passage,
            self.questions[0] if self.standing else example.question,
            reads_words=self.reads_words,
            target=target,
            encode_choice=self.answer.encode_choice,
            evidence=evidence,
        )
