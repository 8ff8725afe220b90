"""Deriving examples in which the context does not say, as users seldom label any."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from dynmem.data.passage import Passage
from dynmem.example import Example
from dynmem.kinds.items import split_list
from dynmem.skills.frames import frame_of
from dynmem.text import word_keys
from dynmem.training.material.idle_facts import IdleFacts

_LEAST_USES, _SOUND = 20, 0.99
_MOST_LINKS = 4


def derive_examples(
    passages: Sequence[Passage], entities: set[str], copied: set[str], seed: int
) -> list[Passage]:
    """Examples that lack the needed fact, and some with an idle fact at the end, which changes nothing."""
    random, derived = Random(seed), []
    idle_facts = IdleFacts(entities, copied, random)
    for passage, needed in _needed_facts(passages, entities, copied):
        versions, idle = [_without(passage, needed)], idle_facts.like(passage.facts[max(needed)])
        if idle and not passage.example.titles:
            versions += [
                replace(e, context=[*Passage(e).facts, idle]) for e in (versions[0], passage.example)
            ]
        derived.append(Passage(random.choice(versions)))
    return [passage for passage in derived if passage.facts]


def _needed_facts(
    passages: Sequence[Passage], entities: set[str], copied: set[str]
) -> Iterator[tuple[Passage, set[int]]]:
    """Every fact that could give an answer, as far from the question as such answers ever lie.

    Questions are left alone unless their answers nearly always come from such a fact. So where the lack of
    one is itself an answer, such as "nowhere", nothing is derived.
    """
    by_frame = defaultdict(list)
    for passage in passages:
        if passage.example.answer is not None and not (passage.example.choices or passage.example.tokens):
            by_frame[frame_of(word_keys(passage.example.question), entities.__contains__)].append(passage)
    for group in by_frame.values():
        if len(group) < _LEAST_USES:
            continue
        rings = [list(islice(_carriers(passage, entities, copied), _MOST_LINKS)) for passage in group]
        depth = sorted(map(_depth, group, rings))[int(_SOUND * len(group))]
        for passage, own in zip(group, rings, strict=True):
            if _depth(passage, own) <= depth < _MOST_LINKS and passage.holds(_first_item(passage)):
                yield passage, own[depth]


def _carriers(passage: Passage, entities: set[str], copied: set[str]) -> Iterator[set[int]]:
    """The facts with a word that answers copy: those about what is asked, then each link further."""
    facts = [entities.intersection(word_keys(fact)) for fact in passage.facts]
    asked = entities.intersection(word_keys(passage.example.question))
    heard = asked - copied or asked
    while True:
        linked = [index for index, fact in enumerate(facts) if not heard.isdisjoint(fact)]
        yield {index for index in linked if not copied.isdisjoint(facts[index])}
        heard = heard.union(*(facts[index] - copied for index in linked))


def _depth(passage: Passage, rings: Sequence[set[int]]) -> int:
    """How many links away the answer lies; for one that is not copied, any fact that could give one."""
    item = _first_item(passage)
    wanted = set(word_keys(item) if passage.holds(item) else ())
    found = (any(wanted.issubset(word_keys(passage.facts[index])) for index in ring) for ring in rings)
    return next((depth for depth, is_there in enumerate(found) if is_there), _MOST_LINKS)


def _first_item(passage: Passage) -> str:
    return split_list(passage.example.answer or "")[0]


def _without(passage: Passage, removed: set[int]) -> Example:
    kept = [index for index in range(len(passage.facts)) if index not in removed]
    evidence = [kept.index(index) for index in passage.example.evidence or () if index not in removed]
    return replace(passage.only(kept), evidence=evidence)
