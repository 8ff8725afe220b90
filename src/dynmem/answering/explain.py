"""Putting an answer together with its evidence, in terms of the user's own text."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from dynmem import bio
from dynmem.answering.deciding import Decision
from dynmem.data.passage import Passage
from dynmem.kinds.tags import Tags
from dynmem.network.outputs import Memory
from dynmem.result import Answer, Entity, Evidence, Word
from dynmem.skills.skill import Skill

_DIGITS, _START = 4, itemgetter(0)
_AJAR, _HALF_OPEN = 0.02, 0.5  # of a fact's highest weight: where a pass counts as having found it


def explain(
    skill: Skill, passages: Sequence[Passage], decisions: Sequence[Decision], memory: Memory
) -> list[Answer]:
    weights = memory.weights.cpu().numpy().astype(float).round(_DIGITS)
    # Gates that can shut let a fact in on purpose, however little; a softmax leaves some weight on all.
    opened = _AJAR if memory.used is not None and not skill.reads_words else _HALF_OPEN
    return list(
        map(partial(_explain, skill, opened), passages, decisions, weights, memory.is_evidence.cpu().numpy())
    )


def _explain(
    skill: Skill, opened: float, passage: Passage, decision: Decision, weights: np.ndarray, marked: np.ndarray
) -> Answer:
    answer, words = decision.answer, None
    if skill.reads_words:
        weights = weights[:, : len(passage.words)]
        words = list(map(Word, passage.words, passage.word_spans, weights.T.tolist()))
        weights, marked = _by_fact(passage, weights, marked)
    table, facts = weights[:, : len(passage.facts)].tolist(), set(marked.nonzero()[0].tolist())

    if span := answer.span:
        facts.add(bisect_right(passage.fact_spans, span[0], key=_START) - 1)
    if answer.text is not None:
        if not facts and any(map(any, table)):
            facts.add(int(weights.max(0).argmax()))
        for thing in decision.named:  # with no mention of it, the reader would decline
            if thing.facts and facts.isdisjoint(thing.facts):
                facts.add(max(thing.facts))

    has_entities = isinstance(skill.answer, Tags) and skill.answer.marks_entities
    return Answer(
        text=answer.text,
        confidence=answer.confidence,
        span=span,
        evidence=_evidence(passage, table, facts, opened),
        reason=decision.reason.sentence if decision.reason else None,
        reason_code=decision.reason.code if decision.reason else None,
        runners_up=decision.runners_up,
        alignment=answer.alignment,
        question=passage.example.question,
        generated=skill.answer.generated,
        words=words,
        tokens=None if answer.tags is None else passage.words,
        tags=answer.tags,
        entities=_entities(passage, answer.tags or []) if has_entities else None,
        facts=passage.facts,
        weights=table,
    )


def _by_fact(passage: Passage, weights: np.ndarray, marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A fact has the weight of its heaviest word."""
    if len(passage.facts) <= 1:
        return weights.max(1, keepdims=True, initial=0), np.array([marked.any()])
    parts = [slice(words.start, words.stop) for words in map(passage.words_in, passage.fact_spans)]
    heaviest = np.stack([weights[:, part].max(1, initial=0) for part in parts], 1)
    return heaviest, np.array([marked[part].any() for part in parts])


def _evidence(passage: Passage, weights: list[list[float]], facts: set[int], opened: float) -> list[Evidence]:
    if not (weights and passage.facts):
        return []
    found, titles = [], passage.example.titles
    for index in facts:
        column = [row[index] for row in weights]
        heaviest, first = max(column), 0
        while first + 1 < len(column) and not column[first] >= opened * heaviest > 0:
            first += 1
        found.append((first + 1, index, heaviest))
    return [
        Evidence(i, passage.facts[i], number, weight, passage.fact_spans[i], titles[i] if titles else None)
        for number, i, weight in sorted(found)
    ]


def _entities(passage: Passage, tags: Sequence[str]) -> list[Entity]:
    spans = [(kind, passage.locate(range(start, stop))) for kind, start, stop in bio.entity_ranges(tags)]
    return [Entity(passage.example.text[slice(*span)], kind, span) for kind, span in spans]
