"""The lexicon, from counts of words in passages, questions and their evidence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from heapq import nlargest

from dynmem.answering.ready.lexicon import Lexicon
from dynmem.memory.openings import speaker_label
from dynmem.memory.terms import Terms, index_words
from dynmem.training.ready.collection import Collection

_LEAST_SHARE, _LEAST_QUESTIONS, _MOST_ASSOCIATES = 3e-4, 8, 40
_LEAST_PAIRS, _LEAST_LIFT, _LEAST_STRENGTH = 4, 6, 0.12
_TELLING_SHARE = 0.004
_stem = cache(Terms().stem)


def count_lexicon(sources: Mapping[str, Sequence[Collection]]) -> Lexicon:
    """Each source weighs the same, so that no one of them passes its habits off as the language's."""
    commonness = _commonness(sources.values())
    associates: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for collections in sources.values():
        for (asked, said), strength in _associations(collections).items():
            if max(commonness.get(asked, 0), commonness.get(said, 0)) < 0.05:
                associates[asked][said] = max(strength, associates[asked].get(said, 0))
    return Lexicon(
        commonness=commonness,
        recurrence=_recurrence(sources.values()),
        telling=_telling(sources.values()),
        associates={
            asked: dict(nlargest(_MOST_ASSOCIATES, sorted(said.items()), key=lambda pair: pair[1]))
            for asked, said in sorted(associates.items())
        },
    )


def _stems(text: str, *, names: bool = True) -> set[str]:
    words = index_words(text)
    return {
        _stem(word) for n, word in enumerate(words) if names or word.islower() or (n == 0 and word.isalpha())
    }


def _pairs(collections: Iterable[Collection]) -> Iterable[tuple[str, str]]:
    """Each question that has an answer, with its evidence."""
    for collection in collections:
        for asked in collection.questions:
            if asked.answers:
                parts = [(collection.paragraphs[number], place) for number, place in asked.evidence]
                yield (
                    asked.text,
                    " ".join(
                        f"{part.sentences[place]} {speaker_label(part.sentences[0])[0]} {part.title or ''}"
                        for part, place in parts
                    ),
                )


def _commonness(sources: Iterable[Sequence[Collection]]) -> dict[str, float]:
    shares = []
    for collections in sources:
        texts = {" ".join(part.sentences) for each in collections for part in each.paragraphs}
        counts = Counter(stem for text in texts for stem in _stems(text))
        shares.append({stem: count / len(texts) for stem, count in counts.items()})
    # Without its highest share, a word is common only if several sources use it.
    means = {
        stem: sum(sorted(share.get(stem, 0) for share in shares)[:-1]) / max(len(shares) - 1, 1)
        for stem in sorted(set().union(*shares))
    }
    return {stem: round(mean, 4) for stem, mean in means.items() if mean >= _LEAST_SHARE}


def _recurrence(sources: Iterable[Sequence[Collection]]) -> dict[str, float]:
    asked: Counter[str] = Counter()
    weight: defaultdict[str, float] = defaultdict(float)
    repeated: defaultdict[str, float] = defaultdict(float)
    for collections in sources:
        pairs = [
            (_stems(question, names=False), _stems(evidence)) for question, evidence in _pairs(collections)
        ]
        counts = Counter(stem for question, _ in pairs for stem in question)
        asked += counts
        for question, evidence in pairs:
            for stem in question:
                share = min(1, 20 / counts[stem])
                weight[stem] += share
                repeated[stem] += share * (stem in evidence)
    often = sorted(stem for stem, count in asked.items() if count >= _LEAST_QUESTIONS)
    return {stem: round((repeated[stem] + 0.6 * 6) / (weight[stem] + 6), 2) for stem in often}


def _associations(collections: Sequence[Collection]) -> dict[tuple[str, str], float]:
    """Words that the evidence tends to have where it lacks a word of the question."""
    asked: Counter[str] = Counter()
    said: Counter[str] = Counter()
    both: Counter[tuple[str, str]] = Counter()
    pairs = {evidence: question for question, evidence in _pairs(collections)}
    for evidence, question in pairs.items():
        missing, new = (
            _stems(question, names=False) - _stems(evidence),
            _stems(evidence, names=False) - _stems(question),
        )
        asked.update(missing)
        said.update(new)
        both.update((first, second) for first in missing for second in new)
    found = {}
    for (first, second), count in both.items():
        if count >= _LEAST_PAIRS and count * len(pairs) >= _LEAST_LIFT * asked[first] * said[second]:
            strength = (count / (said[second] + 4)) ** 0.6 * (count / (asked[first] + 4)) ** 0.2
            if strength >= _LEAST_STRENGTH:
                found[first, second] = round(strength, 2)
    return found


def _telling(sources: Iterable[Sequence[Collection]]) -> dict[str, float]:
    odds: defaultdict[str, list[float]] = defaultdict(list)
    for collections in sources:
        counts, sizes = (Counter[str](), Counter[str]()), [0, 0]
        for collection in collections:
            telling = {place.paragraph for asked in collection.questions for place in asked.evidence}
            for number, part in enumerate(collection.paragraphs):
                if label := speaker_label(text := " ".join(part.sentences))[0]:
                    counts[number in telling].update(stems := _stems(text[len(label) :]))
                    sizes[number in telling] += len(stems)
        turns = sum(len(collection.paragraphs) for collection in collections)
        for stem, count in (counts[0] + counts[1]).items():
            if count >= max(40, _TELLING_SHARE * turns):
                idle, told = (
                    (counts[side][stem] + 10 * sizes[side] / sum(sizes)) / max(sizes[side], 1)
                    for side in (0, 1)
                )
                odds[stem].append(max(-1, min(1, math.log((told + 1e-9) / (idle + 1e-9)))))
    return {stem: round(sum(each) / len(each), 2) for stem, each in sorted(odds.items()) if len(each) > 1}
