"""Passes over the passages of a text, and then over the sentences of the best of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dynmem.answering.ready.passes import BEAM, PASSES, Episodes, Rescore, run_passes
from dynmem.answering.ready.question import Question, Rarity
from dynmem.answering.ready.weights import Weights
from dynmem.memory.openings import speaker_label
from dynmem.memory.word_index import WordIndex

PASSAGES_READ = 10
_FAINT_PASSAGE = 0.002


class Searchable(Protocol):
    index: WordIndex

    def sentences(self, passage: int) -> Sequence[str]: ...

    def title(self, passage: int) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Sentence:
    passage: int
    place: int
    text: str
    title: str | None
    opening: str  # the first sentence of its passage

    @property
    def spoken(self) -> str:
        """With its speaker, whom only the first sentence of a turn names."""
        return speaker_label(self.opening)[0] + self.text if self.place else self.text


@dataclass(frozen=True)
class Shortlist:
    """The sentences of some passages, in the order of the text, as an index of their own."""

    sentences: list[Sentence]
    question: Question
    priors: np.ndarray

    def run(self, weights: Weights, passes: int = PASSES, width: int = BEAM) -> Episodes:
        return run_passes(
            weights.sentence_gate, self.question, passes=passes, width=width, priors=self.priors
        )


def find_passages(
    text: Searchable,
    asked: str,
    weights: Weights,
    passes: int = PASSES,
    least: int = 0,
    rescore: Rescore | None = None,
) -> Episodes:
    question = Question(asked, text.index, Rarity(text.index, weights.lexicon))
    if not len(question.units):
        return Episodes()
    return run_passes(weights.passage_gate, question, passes=passes, least=least, rescore=rescore)


def worth_reading(found: Episodes) -> list[int]:
    return [
        passage
        for passage, chance in list(found.chances().items())[:PASSAGES_READ]
        if chance > _FAINT_PASSAGE
    ]


def shortlist(
    text: Searchable, asked: str, weights: Weights, found: Episodes, passages: Sequence[int]
) -> Shortlist:
    chances, sentences, priors = found.chances(), [], []
    for passage in sorted(passages):
        texts, title, chance = text.sentences(passage), text.title(passage), chances.get(passage, 0.0)
        first = found.passes[0].get(passage, 0.0)
        for place, sentence in enumerate(texts):
            sentences.append(Sentence(passage, place, sentence, title, texts[0]))
            odds = np.log(chance + 1e-4) / 3
            priors.append([chance, odds, first, place == 0, 1 / (1 + place), np.log(len(texts))])
    index = WordIndex(text.index.terms)
    index.add(
        [sentence.spoken for sentence in sentences],
        [sentence.title for sentence in sentences],
        openings=[sentence.opening for sentence in sentences],
    )
    index.section.values[:] = [sentence.passage for sentence in sentences]  # only these are true neighbours
    question = Question(asked, index, Rarity(text.index, weights.lexicon))
    return Shortlist(sentences, question, np.array(priors))
