"""A growing text as passages, with their index."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dynmem.data.column import Column
from dynmem.data.transcript import Transcript
from dynmem.memory.word_index import WordIndex
from dynmem.result import Span
from dynmem.text import split_sentences

_LONGEST_PASSAGE, _LONGEST_SENTENCE = 1500, 600  # characters; what is longer is taken in parts
_FACTS_AT_ONCE = 20_000


class Part(NamedTuple):
    """A sentence of a fact. Only an item of a list can hold several."""

    fact: int
    span: Span


class Passages:
    def __init__(self, text: Transcript) -> None:
        self.text, self.index = text, WordIndex()
        self.facts: Sequence[str] = []
        self._bounds = Column(np.int64)  # each passage's first fact, and then the end
        self._bounds.extend([0])
        self._settled, self._is_current = 0, False

    def update(self) -> None:
        """Small additions wait for the next question, as indexing is quicker in bulk."""
        self._is_current = False
        if len(self.text.facts) - self._bounds.values[self._settled] > _FACTS_AT_ONCE:
            self.catch_up()

    def catch_up(self) -> None:
        """Index what is new. The last passages may yet go on, and are indexed again next time."""
        if self._is_current:
            return
        self.facts = self.text.facts_so_far()
        first, final = int(self._bounds.values[self._settled]), len(self.text.facts)
        facts = self.text.facts[first:] + list(self.facts[final:])
        bounds = _bounds(facts, self.text.passage_opens(first).tolist())
        titles = self.text.titles(first, len(self.facts))
        texts, titles = [" ".join(facts[a:b]) for a, b in pairwise(bounds)], [titles[a] for a in bounds[:-1]]
        done = sum(first + end < final for end in bounds[1:])
        for start in range(0, done, _FACTS_AT_ONCE):
            part = slice(start, min(done, start + _FACTS_AT_ONCE))
            self.index.add(texts[part], titles[part])
        self.index.add(texts[done:], titles[done:], provisional=True)
        self._bounds.truncate(self._settled + 1)
        self._bounds.extend(first + np.array(bounds[1:], np.int64))
        self._settled, self._is_current = self._settled + done, True

    def facts_of(self, passage: int) -> range:
        return range(*self._bounds.values[passage : passage + 2].tolist())

    def parts(self, passage: int) -> list[Part]:
        numbers = self.facts_of(passage)
        parts = []
        for number in numbers:
            fact = self.facts[number]
            for start, end in (len(numbers) == 1 and split_sentences(fact)) or [(0, len(fact))]:
                parts += [Part(number, span) for span in _cut(fact, start, end)]
        return parts

    def sentences(self, passage: int) -> list[str]:
        return [self.facts[fact][start:end] for fact, (start, end) in self.parts(passage)]

    def title(self, passage: int) -> str | None:
        first = self.facts_of(passage).start
        return self.text.titles(first, first + 1)[0]


def _bounds(facts: Sequence[str], opens: Sequence[bool]) -> list[int]:
    bounds, size = [], 0
    for number, (length, is_first) in enumerate(zip(map(len, facts), opens, strict=True)):
        if is_first or not number or size + length > _LONGEST_PASSAGE:
            bounds.append(number)
            size = 0
        size += length
    return [*bounds, len(facts)]


def _cut(fact: str, start: int, end: int) -> list[Span]:
    """Between words, where there are any."""
    spans = []
    while end - start > _LONGEST_SENTENCE:
        stop = (
            fact.rfind(" ", start + 1, start + _LONGEST_SENTENCE // 2) + 1 or start + _LONGEST_SENTENCE // 2
        )
        spans.append((start, stop))
        start = stop
    return [*spans, (start, end)]
