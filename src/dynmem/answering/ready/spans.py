"""From the answer model's logits to answers, each with its chance."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynmem.answering.ready.window import Segment, Window
from dynmem.memory.terms import index_words
from dynmem.text import word_key

_ENDS, _MOST_SPANS, _LONGEST = 14, 24, 40
_TRIMMED = re.compile(r"[\s,;:]*(.*?)(?:[\s,;:!?]|(?<!\b[A-Z])(?<!\.[A-Za-z])\.)*", re.S)


class Guess(NamedTuple):
    text: str
    chance: float  # of this wording, wherever it stands
    agreement: float  # its expected overlap with the right answer
    segment: Segment
    span: tuple[int, int]  # within the segment


class Guesses(NamedTuple):
    ranked: list[Guess]
    unstated: float  # the chance that the text does not say


def guess(window: Window, logits: np.ndarray) -> Guesses:
    """The best is the span that agrees most with all the likely ones."""
    usable = np.flatnonzero(window.segment_of >= 0)
    starts, ends = (usable[np.argsort(-row[usable])[:_ENDS]] for row in logits)
    first, last = (grid.ravel() for grid in np.meshgrid(starts, ends))
    valid = (
        (window.segment_of[first] == window.segment_of[last]) & (first <= last) & (last < first + _LONGEST)
    )
    first, last = first[valid], last[valid]
    scores = np.append(logits[0, first] + logits[1, last], logits[:, 0].sum()).astype(float)
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    found: dict[str, Guess] = {}
    for place in np.argsort(-chances[:-1])[:_MOST_SPANS]:
        segment = window.segments[window.segment_of[first[place]]]
        start, end = _whole_words(
            window, segment, window.offsets[first[place], 0], window.offsets[last[place], 1]
        )
        if text := " ".join(window.text[start:end].split()):
            known = found.get(
                word_key(text), Guess(text, 0, 0, segment, (start - segment.start, end - segment.start))
            )
            found[word_key(text)] = known._replace(chance=known.chance + float(chances[place]))
    bags = [word_bag(each.text) for each in found.values()]
    ranked = [
        each._replace(
            agreement=sum(
                overlap(bag, other) * o.chance for other, o in zip(bags, found.values(), strict=True)
            )
        )
        for bag, each in zip(bags, found.values(), strict=True)
    ]
    return Guesses(sorted(ranked, key=lambda each: -each.agreement - 0.1 * each.chance), float(chances[-1]))


def among(guesses: Guesses, choices: Sequence[str]) -> Guesses:
    """Each guess counts for the choice that it overlaps most. What fits none counts as unstated."""
    bags, found, unstated = list(map(word_bag, choices)), dict[str, Guess](), guesses.unstated
    for each in guesses.ranked:
        said = word_bag(each.text)
        fits = [(bag <= said or said <= bag) * overlap(bag, said) for bag in bags]
        if max(fits) > 0 and fits.count(max(fits)) == 1:
            choice = choices[fits.index(max(fits))]
            known = found.get(choice, each._replace(text=choice, chance=0))
            found[choice] = known._replace(
                chance=known.chance + each.chance, agreement=known.chance + each.chance
            )
        else:
            unstated += each.chance
    return Guesses(sorted(found.values(), key=lambda each: -each.chance), unstated)


def word_bag(text: str) -> Counter[str]:
    return Counter(map(word_key, index_words(text)))


def overlap(first: Counter[str], second: Counter[str]) -> float:
    """F1."""
    return 2 * (first & second).total() / max(first.total() + second.total(), 1)


def _whole_words(window: Window, segment: Segment, start: int, end: int) -> tuple[int, int]:
    """Pieces may cut a word, and take in the punctuation after it."""
    text, start, end = window.text, max(int(start), segment.start), min(int(end), segment.end)
    while segment.start < start < end and _joined(text[start - 1 : start + 1]):
        start -= 1
    while start < end < segment.end and _joined(text[end - 1 : end + 1]):
        end += 1
    trimmed = _TRIMMED.fullmatch(text, start, max(start, end))
    return trimmed.span(1) if trimmed else (start, end)


def _joined(pair: str) -> bool:
    return pair.isdigit() or (pair.isalpha() and pair.lower() != pair.upper())
