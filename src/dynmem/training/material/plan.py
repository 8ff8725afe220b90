"""What one skill will be taught from, worked out from its training examples."""

from collections.abc import Sequence
from dataclasses import dataclass

from dynmem.config import Config
from dynmem.data.passage import Passage
from dynmem.data.vocabulary import Vocabulary
from dynmem.kinds.items import Items
from dynmem.skills.skill import Skill
from dynmem.skills.slots import required_slots
from dynmem.training.defaults import REGULAR_WORDS
from dynmem.training.material.absence import derive_examples
from dynmem.training.material.entities import copied_words, find_entities

_SAMPLE, _SLOT_SAMPLE = 4000, 20_000  # the second is to hold enough of each rare kind of question


@dataclass(frozen=True)
class Plan:
    skill: Skill
    train: Sequence[Passage]
    valid: Sequence[Passage]
    entities: set[str]
    derived: Sequence[Passage] = ()
    reads_prose: bool = False


def plan_skill(
    skill: Skill, train: Sequence[Passage], valid: Sequence[Passage], config: Config, known: Vocabulary | None
) -> Plan:
    """`known` is the vocabulary of a model that has this skill already. Its words keep their parts."""
    entities, sample = find_entities(skill, train), train[:: 1 + len(train) // _SAMPLE]
    if known:
        entities = entities.difference(known.words).union(known.entities)
    if skill.reads_words:
        return Plan(skill, train, valid, entities)
    is_titled = 2 * sum(bool(passage.example.titles) for passage in sample) > len(sample)
    if (
        is_titled
        or len(set().union(*(passage.vocabulary() for passage in sample)) - entities) > REGULAR_WORDS
    ):
        # In prose, answers copy all sorts of words, and hiding those would hide what a sentence says.
        return Plan(skill, train, valid, set(), reads_prose=True)
    slots = required_slots(train[:: 1 + len(train) // _SLOT_SAMPLE], entities, skill.required_slots)
    skill = skill.model_copy(update={"required_slots": slots})
    if config.model != "fast" or not isinstance(skill.answer, Items):
        return Plan(skill, train, valid, entities)
    if derived := derive_examples(sample, entities, copied_words(skill, sample), config.seed):
        skill = skill.model_copy(update={"answer": skill.answer.model_copy(update={"may_be_silent": True})})
    return Plan(skill, train, valid, entities, derived)
