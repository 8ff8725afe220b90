"""Choosing between the best answer and declining."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynmem.answering.abstain import NOT_STATED, Reason, low_confidence, not_mentioned
from dynmem.answering.options import Options
from dynmem.data.spelling import Speller
from dynmem.kinds.kind import Decoded
from dynmem.network.batch import Batch
from dynmem.result import RunnerUp
from dynmem.skills.skill import Skill
from dynmem.skills.slots import slots_to_mention
from dynmem.text import word_keys, word_spans


class Named(NamedTuple):
    """Something that a question names, and that the context must mention for there to be an answer."""

    question: str
    words: range
    facts: set[int]  # that mention it

    @property
    def text(self) -> str:
        spans = word_spans(self.question)
        return self.question[spans[self.words[0]][0] : spans[self.words[-1]][1]]


class Decision(NamedTuple):
    answer: Decoded
    reason: Reason | None = None
    runners_up: list[RunnerUp] | None = None
    named: Sequence[Named] = ()


def answers_needed(options: Options) -> int:
    """One more than is shown, as one of them may be that the context does not say."""
    return 1 if options.min_confidence is None and not options.runners_up else 2 + options.runners_up


def decide(ranked: Sequence[Decoded], named: Sequence[Named], skill: Skill, options: Options) -> Decision:
    absent = [thing for thing in named if not thing.facts]
    said = [answer for answer in ranked if answer.text is not None]
    raw = min(said[0].confidence, 1 - 1e-9) if said else 0.0
    best = skill.calibration(raw) if said and not absent else 0.0

    reason, threshold = None, options.min_confidence
    if absent and (threshold is None or threshold > 0):
        reason = not_mentioned(absent[0].text)
    elif not said or (threshold is None and ranked[0].text is None):
        reason = NOT_STATED
    elif threshold is not None and best < threshold:
        reason = low_confidence(best, threshold)
    answer, others = Decoded(None, 0.0) if reason else said[0]._replace(confidence=best), None
    if options.runners_up:
        # The others share what calibration leaves.
        chances = [best, *(min(best, other.confidence * (1 - best) / (1 - raw)) for other in said[1:])]
        ranks = [RunnerUp(each.text or "", chance) for each, chance in zip(said, chances, strict=False)]
        others = (ranks if reason else ranks[1:])[: options.runners_up]
    return Decision(answer, reason, others, named)


def find_named(skill: Skill, speller: Speller, questions: Sequence[str], batch: Batch) -> list[list[Named]]:
    """For each question, what fills the slots that the skill requires."""
    if not skill.required_slots:
        return [[]] * len(questions)
    asked = np.flatnonzero(batch.rows.asked.numpy()[batch.mentions.row.numpy()])
    row, unit = batch.mentions.row.numpy()[asked], batch.mentions.unit.numpy()[asked]
    order, question_rows = row.argsort(), batch.question_mentions.row.numpy()
    # For each word of the questions, end to end, the part of `facts` that holds it.
    facts = (unit[order] % batch.units.size(1)).tolist()
    starts, stops = (row[order].searchsorted(question_rows + past).tolist() for past in (0, 1))
    slots = {
        question: slots_to_mention(word_keys(question), speller.is_entity, skill.required_slots)
        for question in set(questions)
    }
    found, first = [], 0
    for question in questions:
        named = []
        for slot, is_whole in slots[question]:
            holding = [set(facts[starts[first + n] : stops[first + n]]) for n in slot]
            named.append(
                Named(question, slot, set.intersection(*holding) if is_whole else set.union(*holding))
            )
        found.append(named)
        first += len(word_keys(question))
    return found
