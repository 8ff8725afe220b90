"""Sentences that differ in one word only show which words can stand in for each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TypeVar

_Word = TypeVar("_Word")
_LONGEST_FRAME = 24  # longer sentences do not recur


def frame_of(words: Iterable[_Word], varies: Callable[[_Word], bool]) -> tuple[_Word | None, ...]:
    """A sentence with one None for each run of the words that vary."""
    return tuple(word for word, _ in groupby(None if varies(word) else word for word in words))


def taking_turns(sentences: Iterable[tuple[str, ...]], least: int) -> set[str]:
    """The words that fill the one place in which at least `least` of the sentences differ."""
    fillers = defaultdict(set)
    for words in sentences:
        for place, word in enumerate(words if len(words) <= _LONGEST_FRAME else ()):
            fillers[hash((words[:place], words[place + 1 :]))].add(word)
    return {word for words in fillers.values() if len(words) >= least for word in words}
