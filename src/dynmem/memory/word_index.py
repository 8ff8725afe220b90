"""The ready reader's input module: the terms of each passage, and the passages of each term."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynmem.data.column import Column
from dynmem.data.runs import expand, runs
from dynmem.formats.documents.document import TRAIL
from dynmem.memory.openings import subject
from dynmem.memory.terms import Terms

_UNIT_BITS = 32
_BRACKETS = re.compile(r"(?<=\S) \([^()]*\)$")


class Tokens(NamedTuple):
    """Of some units, end to end."""

    owner: np.ndarray  # the unit's place among those asked for
    position: np.ndarray
    term: np.ndarray
    is_name: np.ndarray


class Field:
    """One run of tokens for each unit."""

    def __init__(self) -> None:
        self._tokens, self._bounds = Column(np.int32), Column(np.int64)
        self._bounds.extend([0])

    def extend(self, tokens: np.ndarray, sizes: np.ndarray) -> None:
        self._bounds.extend(len(self._tokens) + sizes.cumsum())
        self._tokens.extend(tokens)

    def truncate(self, units: int) -> None:
        self._bounds.truncate(units + 1)
        self._tokens.truncate(self._bounds.values[-1])

    def sizes(self, units: np.ndarray) -> np.ndarray:
        return self._bounds.values[units + 1] - self._bounds.values[units]

    def of(self, units: np.ndarray) -> Tokens:
        owner, position = expand(self.sizes(units))
        tokens = self._tokens.values[self._bounds.values[units][owner] + position]
        return Tokens(owner, position, tokens >> 1, tokens & 1)

    def __len__(self) -> int:
        return len(self._tokens)


class WordIndex:
    """A unit is a passage or a sentence. Its head is its title and its subject."""

    def __init__(self, terms: Terms | None = None) -> None:
        self.terms = Terms() if terms is None else terms
        self.body, self.title, self.subject = Field(), Field(), Field()
        self.is_turn, self.asks, self.section = Column(bool), Column(bool), Column(np.int64)
        # Sorted keys of term, head or not, and unit. Runs of like size are merged, so adding stays cheap.
        self._runs: list[np.ndarray] = []
        self._settled = 0
        self._last_title: str | None = None

    def __len__(self) -> int:
        return len(self.is_turn)

    def add(
        self,
        texts: Sequence[str],
        titles: Sequence[str | None],
        *,
        openings: Sequence[str] | None = None,
        provisional: bool = False,
    ) -> None:
        """`openings` hold the subjects, if the texts do not. `provisional` units go at the next call."""
        self._drop_provisional()
        if not texts:
            return
        first = len(self)
        subjects, turns = zip(*map(subject, openings or texts), strict=True)
        parts = {title: _split_title(title or "") for title in set(titles)}
        names, parents, rests = zip(*map(parts.__getitem__, titles), strict=True)
        body = self.terms.tokens(
            [f"{text} {rest}" if rest else text for text, rest in zip(texts, rests, strict=True)]
        )
        title = self.terms.tokens(names)
        about = self.terms.tokens(
            [
                own if is_turn else parent or own
                for own, is_turn, parent in zip(subjects, turns, parents, strict=True)
            ]
        )
        for field, tokens in ((self.body, body), (self.title, title), (self.subject, about)):
            field.extend(*tokens)
        changes = np.cumsum([a != b for a, b in zip([self._last_title, *titles], titles, strict=False)])
        self.section.extend(changes + (self.section.values[-1] if first else 0))
        self.is_turn.extend(turns)
        self.asks.extend(["?" in text or "？" in text for text in texts])
        anywhere = [_keys(*tokens, first, 0) for tokens in (body, title)]
        in_head = [_keys(*tokens, first, 1) for tokens in (title, about)]
        keys = np.sort(np.concatenate([[-1], *anywhere, *in_head]))
        self._runs.append(keys[1:][keys[1:] != keys[:-1]])
        if not provisional:
            self._settled, self._last_title = len(self), titles[-1]
            while len(self._runs) > 1 and 4 * len(self._runs[-1]) >= len(self._runs[-2]):
                self._runs[-2:] = [np.sort(np.concatenate(self._runs[-2:]), kind="stable")]

    def spread(self, terms: np.ndarray) -> np.ndarray:
        """How many units hold each term. None holds -1."""
        return sum((stop - start for _, start, stop in self._find(terms, 0)), np.zeros(len(terms), np.int64))

    def holding(
        self, terms: np.ndarray, most: int, *, in_head: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a term's place and a unit with that term: for each term, the latest `most`."""
        places, units, room = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], np.full(len(terms), most)
        for run, start, stop in reversed(self._find(terms, in_head)):
            sizes = np.minimum(stop - start, room)
            owner, found = runs(stop - sizes, sizes)
            places.append(owner)
            units.append(run[found] & (2**_UNIT_BITS - 1))
            room = room - sizes
        return np.concatenate(places), np.concatenate(units)

    def _find(self, terms: np.ndarray, in_head: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        low = (2 * terms.astype(np.int64) + in_head) << _UNIT_BITS
        return [(run, run.searchsorted(low), run.searchsorted(low + 2**_UNIT_BITS)) for run in self._runs]

    def _drop_provisional(self) -> None:
        if len(self) > self._settled:
            self._runs.pop()
            for part in (self.body, self.title, self.subject, self.is_turn, self.asks, self.section):
                part.truncate(self._settled)


def _split_title(title: str) -> tuple[str, str, str]:
    """The nearest heading, the one above it, and the words that only count as part of the text."""
    *above, nearest = title.split(TRAIL)
    name = _BRACKETS.sub("", nearest)
    return name, above[-1] if above else "", " ".join([*above, nearest[len(name) :]]).strip()


def _keys(tokens: np.ndarray, sizes: np.ndarray, first: int, in_head: int) -> np.ndarray:
    units = np.arange(first, first + len(sizes)).repeat(sizes)
    return ((tokens.astype(np.int64) & ~1) + in_head) << _UNIT_BITS | units
