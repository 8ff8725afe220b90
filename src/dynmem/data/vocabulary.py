"""The features that make up a word's vector: the word itself, its shape and its parts."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Self

from pydantic import Field

from dynmem.config import Record
from dynmem.text import word_key

UNKNOWN = 0
_MOST_WORDS, _MOST_PARTS, _MOST_ENTITIES = 50_000, 20_000, 1000
_LONGEST_SPELLED = 32
# A part that few words share only lets the network learn those words by heart.
_SHARED_BY = 4


class Vocabulary(Record):
    words: list[str]
    shapes: list[str]
    parts: list[str]
    entities: list[str]  # words that stand for someone or something
    vector_words: list[str] = Field(default_factory=list)  # words with a pretrained vector
    vector_width: int = Field(default=0, ge=0)

    @classmethod
    def learn(cls, counts: Mapping[str, int], entities: set[str], *, subwords: bool) -> Self:
        """From how often each spelling occurs."""
        counts = {spelling: count for spelling, count in counts.items() if count}
        words = count_words(counts)
        # Past the commonest, entities are identifiers: an unknown word serves as well, and is not saved.
        named = [word for word, _ in words.most_common() if word in entities]
        for word in named[_MOST_ENTITIES:]:
            del words[word]
        shapes = Counter(map(_shape, counts if subwords else ()))
        parts = Counter(part for word in (words if subwords else ()) for part in _parts(word))
        return cls(
            words=[word for word, _ in words.most_common(_MOST_WORDS)],
            shapes=[shape for shape, count in shapes.most_common() if count >= _SHARED_BY],
            parts=[part for part, count in parts.most_common(_MOST_PARTS) if count >= _SHARED_BY],
            entities=sorted(named[:_MOST_ENTITIES]),
        )

    def extended(self, new: Self) -> Self:
        """With another's features after its own, so that each word keeps its rank."""
        joined = {
            name: list(dict.fromkeys(getattr(self, name) + getattr(new, name)))
            for name in ("words", "shapes", "parts", "entities")
        }
        return self.parse(self.model_dump() | joined)

    def feature_names(self) -> list[tuple[int, str] | None]:
        """In the order of their numbers, from UNKNOWN."""
        return [None, *((sort, name) for sort, names in enumerate(self._numbers) for name in names)]

    @property
    def size(self) -> int:
        return 1 + len(self.words) + len(self.shapes) + len(self.parts)

    @cached_property
    def _numbers(self) -> list[dict[str, int]]:
        numbers = iter(range(1, self.size))
        return [dict(zip(names, numbers, strict=False)) for names in (self.words, self.shapes, self.parts)]

    def number(self, key: str) -> int:
        return self._numbers[0].get(key, UNKNOWN)

    def features(self, spelling: str, key: str) -> tuple[list[int], list[float]]:
        """A spelling's features, the word first, and their weights."""
        _, shapes, parts = self._numbers
        whole = [self.number(key)]
        if shapes and (shape := shapes.get(_shape(spelling))):
            whole.append(shape)
        found = list(filter(None, map(parts.get, _parts(key)))) if parts else []
        return whole + found, [1.0] * len(whole) + [(len(found) + 2) ** -0.5] * len(found)


def count_words(spellings: Mapping[str, int]) -> Counter[str]:
    """How often each word occurs, from how often each spelling does."""
    words = Counter[str]()
    for spelling, count in spellings.items():
        words[word_key(spelling)] += count
    return words


def _shape(spelling: str) -> str:
    """The Unicode categories of a word's characters, with runs of more than two cut short."""
    return _runs(tuple(map(unicodedata.category, spelling[:_LONGEST_SPELLED])))


@lru_cache(maxsize=2**12)
def _runs(categories: tuple[str, ...]) -> str:
    return "".join([category * min(2, len(list(run))) for category, run in groupby(categories)][:5])


def _parts(key: str) -> list[str]:
    marked = f"<{key}>" if len(key) <= _LONGEST_SPELLED else f"<{key[:8]} {key[-8:]}>"
    inner = [marked[i : i + size] for size in (3, 4) for i in range(len(marked) - size + 1)]
    return list(dict.fromkeys([marked[:2], marked[-2:], marked[:5], marked[-5:], *inner]))
