"""The question module: the question's terms, how rare each is in this text, and the units that hold them."""

from collections.abc import Iterable
from heapq import nlargest
from itertools import pairwise

import numpy as np

from dynmem.answering.ready.lexicon import Lexicon
from dynmem.memory.terms import index_words
from dynmem.memory.word_index import WordIndex

_PRIOR_UNITS = 20  # the lexicon counts as this many passages, so that a short text has rare words too
_MOST_TERMS, _MOST_ALIKE, _LEAST_LIKENESS = 64, 4, 0.5
# These bound the work of a question, whatever the size of the text.
_MOST_POSTINGS, _WIDEST_TERM, _WIDEST_RELATIVE = 24_000, 6000, 300


class Rarity:
    """Of terms in a whole text, from 0 to 1."""

    def __init__(self, index: WordIndex, lexicon: Lexicon) -> None:
        self._index, self.lexicon = index, lexicon

    def __call__(self, terms: np.ndarray) -> np.ndarray:
        return self.given(terms, self.commonness(terms))

    def given(self, terms: np.ndarray, commonness: np.ndarray) -> np.ndarray:
        units = len(self._index) + _PRIOR_UNITS
        holding = np.maximum(self._index.spread(terms) + _PRIOR_UNITS * commonness, 1)
        return np.log((units + 1) / holding) / np.log(units + 1)

    def commonness(self, terms: np.ndarray) -> np.ndarray:
        return self._index.terms.by_number(self.lexicon.commonness)[terms]


def _look_up(table: dict[str, float], stems: Iterable[str], default: float = 0.0) -> np.ndarray:
    return np.array([table.get(stem, default) for stem in stems])


def term_features(
    rarity: np.ndarray, commonness: np.ndarray, spread: np.ndarray, units: int
) -> list[np.ndarray]:
    """What question terms and link terms have in common. `spread` counts the units that are searched."""
    share = spread / units
    return [rarity, rarity**3, np.log1p(1e3 * commonness) / 4, np.sqrt(share), 1 / np.maximum(spread, 1)]


class Question:
    """`index` is searched. It may hold only some sentences of the text that `rarity` is about."""

    def __init__(self, text: str, index: WordIndex, rarity: Rarity) -> None:
        self.index, self.rarity_of, lexicon = index, rarity, rarity.lexicon
        words = index_words(text)
        written = list(map(index.terms.stem, words))
        stems = list(dict.fromkeys(written))
        terms = np.array([index.terms.numbers.get(stem, -1) for stem in stems], np.int64)
        commonness = _look_up(lexicon.commonness, stems)
        rarities, spread = rarity.given(terms, commonness), index.spread(terms)
        kept = np.sort(np.argsort(-rarities * (spread > 0), kind="stable")[:_MOST_TERMS])
        self.stems = [stems[place] for place in kept]
        self.rarity, self.spread, commonness = rarities[kept], spread[kept], commonness[kept]
        self.terms = np.where(self.spread > 0, terms[kept], -1)

        places = {stem: place for place, stem in enumerate(self.stems)}
        named = {stem for stem, word in zip(written[1:], words[1:], strict=True) if not word.islower()}
        self.is_name = np.array([stem in named for stem in self.stems], bool)
        self.follows = np.zeros((len(kept), len(kept)), bool)
        for before, after in pairwise(written):
            if before in places and after in places:
                self.follows[places[before], places[after]] = True
        self.written = [index.terms.numbers.get(stem, -1) for stem in written]
        recurrence = _look_up(lexicon.recurrence, self.stems, np.nan)
        self.weight = self.rarity * np.nan_to_num(0.3 + recurrence, nan=1.0) + 1e-3
        self.features = np.stack(
            [
                *term_features(self.rarity, commonness, self.spread, max(len(index), 1)),
                np.nan_to_num(recurrence - 0.6) * 2,
                np.isnan(recurrence),
                self.is_name,
                self.is_name @ (self.follows | self.follows.T),
                np.array([stem.isdigit() for stem in self.stems]),
                self.spread == 0,
                kept / max(len(stems), 1),
            ],
            1,
        )
        self._find_relatives(lexicon)
        self._fetch()

    def _find_relatives(self, lexicon: Lexicon) -> None:
        """Terms that may stand for the question's: `likeness` is by kind, relative and question term."""
        terms, found = self.index.terms, []
        for place, stem in enumerate(self.stems):
            alike = nlargest(_MOST_ALIKE, terms.alike(stem).items(), key=lambda pair: pair[1])
            found += [(0, term, place, share) for term, share in alike if share >= _LEAST_LIKENESS]
            associates = lexicon.associates.get(stem, {}).items()
            found += [(1, terms.numbers[a], place, share) for a, share in associates if a in terms.numbers]
        kinds, numbers, places, shares = np.array(found).reshape(-1, 4).T
        usable = ~np.isin(numbers, self.terms) & (self.index.spread(numbers.astype(int)) > 0)
        self.relatives, rows = np.unique(numbers[usable].astype(int), return_inverse=True)
        self.likeness = np.zeros((2, len(self.relatives), len(self.terms)), np.float32)
        self.likeness[kinds[usable].astype(int), rows, places[usable].astype(int)] = shares[usable]

    def _fetch(self) -> None:
        """`holds` says how well each of the `units` holds each term. The commonest terms are left out."""
        index, order = self.index, self.spread.argsort(kind="stable")
        wanted = order[np.minimum(self.spread[order], _WIDEST_TERM).cumsum() <= _MOST_POSTINGS]
        wanted = wanted[self.spread[wanted] <= max(len(index) // 4, _WIDEST_TERM // 4)]
        if not self.spread[wanted].any():
            wanted = order[self.spread[order] > 0][:1]
        place, unit = index.holding(self.terms[wanted], _WIDEST_TERM)
        relative, related = index.holding(self.relatives, _WIDEST_RELATIVE)
        self.units, rows = np.unique(np.concatenate([unit, related]), return_inverse=True)
        self.holds = np.zeros(
            (len(self.units) + 1, len(self.terms)), np.float32
        )  # the last row is for others
        if len(relative):
            likeness = self.likeness.max(0)
            self.holds[rows[len(unit) :], likeness.argmax(1)[relative]] = 0.6 * likeness.max(1)[relative]
        self.holds[rows[: len(unit)], wanted[place]] = 1
        lengths = index.body.sizes(self.units) * len(index) / max(len(index.body), 1)
        self.brevity = 2.2 / (1.3 + 0.9 * lengths)  # as in BM25
        self.cover = self.holds @ (self.weight / self.weight.sum()).astype(np.float32)

    def rows(self, units: np.ndarray) -> np.ndarray:
        """Each unit's row of `holds` and `cover`."""
        return find(self.units, units)


def find(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The place of each value, or -1."""
    if not len(ordered):
        return np.full(values.shape, -1)
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)
