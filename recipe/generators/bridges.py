"""Chains of real paragraphs that share a name. The gate sees only overlap, so grammar is not needed."""

import re
from collections import defaultdict
from random import Random

from dynmem.training.ready.collection import Collection, Place, Question

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w-]+(?: (?:of |de )?[A-Z][\w-]+){0,3}")
_WORD = re.compile(r"\w+")
_OPENINGS = (
    "What is the",
    "Who is the",
    "When did the",
    "Where was the",
    "In which",
    "How many",
    "When was the",
)
_JOINTS = ("of the", "in the", "where the", "that", "of the", "by the", "who")
_KINDS = (
    "country",
    "city",
    "person",
    "state",
    "place",
    "company",
    "group",
    "region",
    "birthplace",
    "creator",
)


def bridges(pool: Collection, rng: Random, count: int) -> list[Question]:
    names = [
        [
            (Place(number, place), found)
            for place, text in enumerate(part.sentences)
            for found in _NAME.finditer(text)
        ]
        for number, part in enumerate(pool.paragraphs)
    ]
    mentions = defaultdict(dict)
    for place, found in (mention for each in names for mention in each):
        mentions[found[0]].setdefault(place.paragraph, (place, found))
    questions = []
    while len(questions) < count:
        start = rng.randrange(len(names))
        subject = (pool.paragraphs[start].title or "").split(" (")[0]
        evidence, clauses, hidden = [], [subject], set(_WORD.findall(subject))
        options = [mention for mention in names[start] if mention[0].sentence < 2]
        for step in range(steps := rng.choice((2, 2, 2, 3, 3))):
            last = step == steps - 1
            options = [
                (p, m) for p, m in options if m[0] not in subject and (last or 1 < len(mentions[m[0]]) < 300)
            ]
            if not options:
                break
            place, found = rng.choice(options)
            hidden.update(_WORD.findall(found[0]))
            evidence.append(place)
            clauses.append(_clause(found, hidden, rng, rng.randint(2, 6) if last else rng.randint(0, 3)))
            seen = {each.paragraph for each in evidence}
            onward = [each for number, (each, _) in mentions[found[0]].items() if number not in seen]
            if last:
                text = " ".join([rng.choice(_OPENINGS), *reversed(clauses)])
                questions.append(Question(f"{text}?", (found[0],), tuple(evidence), kind="made-up bridge"))
            elif onward:
                target = rng.choice(onward)
                options = [
                    (p, m)
                    for p, m in names[target.paragraph]
                    if m[0] != found[0] and (p == target or rng.random() < 0.15)
                ]
            else:
                break
    return questions


def _clause(name: re.Match[str], hidden: set[str], rng: Random, size: int) -> str:
    """Some of the words around a name, and some that the text does not use."""
    words = _WORD.findall(name.string[: name.start()])[-8:] + _WORD.findall(name.string[name.end() :])[:4]
    words = [word for word in words if word not in hidden and (word.islower() or rng.random() < 0.3)]
    kept = [words[place] for place in sorted(rng.sample(range(len(words)), min(size, len(words))))]
    return " ".join([*rng.sample(_KINDS, rng.random() < 0.6), *kept, rng.choice(_JOINTS)])
