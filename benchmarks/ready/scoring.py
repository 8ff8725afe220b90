"""Scores from 0 to 1. An answer of None declines, which is right only where there are no labels."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from dynmem.training.ready.collection import Question

_ARTICLE = re.compile(r"\b(a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_BINS = 10
SURE = 0.9


def normalise(text: str) -> list[str]:
    """The words that SQuAD's official script compares."""
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def f1(answer: str | None, labels: Sequence[str]) -> float:
    if answer is None or not labels:
        return float(answer is None and not labels)
    return max(_overlap(normalise(answer), normalise(label)) for label in labels)


def exact_match(answer: str | None, labels: Sequence[str]) -> float:
    if answer is None or not labels:
        return float(answer is None and not labels)
    return float(normalise(answer) in map(normalise, labels))


def holds_label(answer: str | None, labels: Sequence[str]) -> float:
    """FactConsolidation's score."""
    found = " ".join(normalise(answer or ""))
    return float(bool(found) and any(" ".join(normalise(label)) in found for label in labels))


def recall(ranked: Sequence[int], question: Question, k: int) -> float:
    """The share of the evidence's paragraphs that are among the first k."""
    wanted = {place.paragraph for place in question.evidence}
    return len(wanted.intersection(ranked[:k])) / len(wanted)


def calibration_error(given: Iterable[tuple[float, float]]) -> float | None:
    """`given` has the confidence and the rightness of each answer that was not declined."""
    gaps: defaultdict[int, list[float]] = defaultdict(list)
    for confidence, rightness in given:
        gaps[min(int(confidence * _BINS), _BINS - 1)].append(confidence - rightness)
    return sum(abs(sum(part)) for part in gaps.values()) / sum(map(len, gaps.values())) if gaps else None


def sure_and_wrong(given: Iterable[tuple[float, float]]) -> float | None:
    """Of the answers with a confidence above 0.9, the share with an F1 of 0."""
    wrong = [score == 0 for confidence, score in given if confidence > SURE]
    return sum(wrong) / len(wrong) if wrong else None


def _overlap(found: list[str], wanted: list[str]) -> float:
    if not found or not wanted:
        return float(found == wanted)
    return 2 * (Counter(found) & Counter(wanted)).total() / (len(found) + len(wanted))
