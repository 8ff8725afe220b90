"""The terms of an index: words in any script, without their case, accents or English endings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, takewhile
from operator import eq

import numpy as np
import regex
from Stemmer import Stemmer

from dynmem.data.column import Column
from dynmem.text import word_key
from dynmem.text.characters import UNSPACED

# Scripts whose words have no spaces, or carry their particles: each character and each pair is a term.
_BY_CHARACTER = rf"[[{UNSPACED}\p{{Hangul}}]&&[\p{{L}}\p{{M}}\p{{N}}]]"
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_SPACED_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_MAYBE_UNSPACED = re.compile("[\u0e00-\u1fff\u2e80-\U0003ffff]")
_RUN = regex.compile(rf"({_BY_CHARACTER}+)|([[\p{{L}}\p{{N}}\p{{M}}]--{_BY_CHARACTER}]+)", regex.V1)
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_PREFIX, _LARGEST_FAMILY = 4, 64


def index_words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    if not _MAYBE_UNSPACED.search(text):
        return _SPACED_WORD.findall(text)
    words = []
    for run, word in _RUN.findall(text):
        words += [run[n // 2 : (n + 1) // 2 + 1] for n in range(2 * len(run) - 1)] if run else [word]
    return words


class Terms(dict[str, int]):
    """From a spelling to its token: twice its term's number, plus one if it could be part of a name."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.stems: list[str] = []
        self._families: defaultdict[str, list[int]] = defaultdict(list)
        self._stemmer = Stemmer("english", 0)
        self._tables: dict[int, tuple[Mapping[str, float], Column]] = {}  # by the mapping's identity

    def __missing__(self, spelling: str) -> int:
        stem = self.stem(spelling)
        number = self.numbers.setdefault(stem, len(self.stems))
        if number == len(self.stems):
            self.stems.append(stem)
            if len(stem) >= _PREFIX and stem.isalpha():
                self._families[stem[:_PREFIX]].append(number)
        token = self[spelling] = 2 * number + (not spelling.islower())
        return token

    def stem(self, spelling: str) -> str:
        key = word_key(spelling)
        if not key.isascii():
            key = _ACCENT.sub("", unicodedata.normalize("NFD", key))
        return self._stemmer.stemWord(key)

    def tokens(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The tokens of the texts end to end, and how many each has."""
        words = list(map(index_words, texts))
        sizes = np.fromiter(map(len, words), np.int64, len(words))
        return np.fromiter(map(self.__getitem__, chain.from_iterable(words)), np.int32, sizes.sum()), sizes

    def by_number(self, table: Mapping[str, float]) -> np.ndarray:
        """The values of a table of stems, which must not change, for each term. Those it lacks are 0."""
        _, values = self._tables.setdefault(id(table), (table, Column(np.float64)))
        if len(values) < len(self.stems):
            values.extend([table.get(stem, 0.0) for stem in self.stems[len(values) :]])
        return values.values

    def alike(self, stem: str) -> dict[int, float]:
        """Terms that start as this one does, with the share in common. It stands in for other stemmers."""
        family = self._families.get(stem[:_PREFIX], [])[:_LARGEST_FAMILY]
        others = {number: self.stems[number] for number in family if self.stems[number] != stem}
        return {n: _likeness(stem, other) for n, other in others.items()}


def _likeness(first: str, second: str) -> float:
    shared = sum(takewhile(bool, map(eq, first, second)))
    return shared / max(len(first), len(second))
