"""Preparing examples for training: skills, a validation split, a vocabulary and the options."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap

import numpy as np
import torch

from dynmem.blueprint import Blueprint, HeadStart
from dynmem.config import Config
from dynmem.data.collate import Collator
from dynmem.data.corpus import Corpus, Encoded
from dynmem.data.grouping import group_by_length
from dynmem.data.passage import PackedPassage, Passage
from dynmem.data.vocabulary import Vocabulary
from dynmem.digests import digest
from dynmem.errors import DataError, DynmemError
from dynmem.example import Example
from dynmem.formats.vectors import read_vectors
from dynmem.kinds.items import Items
from dynmem.network.batch import Batch
from dynmem.pretrained import Pretrained
from dynmem.skills.discover import discover_skills
from dynmem.skills.routing import Router
from dynmem.skills.skill import Skill
from dynmem.training.continuing import Found, grow_skills
from dynmem.training.defaults import choose_defaults, practice_needed
from dynmem.training.material.distractors import Distractors, common_words, near_misses, read_distractors
from dynmem.training.material.focus import Focus
from dynmem.training.material.hiding import Hiding
from dynmem.training.material.plan import Plan, plan_skill
from dynmem.training.material.split import hold_out

_SCORING_BATCH = 128
_SMALL_BATCH, _STEPS_A_SKILL, _MOST_REPEATS = 32, 200, 8
_ASKED_AT_END, _WRITTEN_AT_END = 2500, 250
_DERIVED = 0.1  # for each example of an epoch
_UNTITLED = 0.15  # of the steps, so that a context need not have titles


@dataclass(frozen=True)
class Lesson:
    """The examples of one skill."""

    skill: Skill
    train: list[Encoded]
    valid: list[Encoded]
    derived: list[Encoded]  # from `train`, and numbered after it
    hiding: Hiding
    held_out: list[Example]  # some of `valid`, to calibrate on
    shown: list[Example]  # some of `train`, to make a sample from
    practice: int  # how much it needs, beside the other lessons

    @cached_property
    def words(self) -> int:
        return sum(1 + example.words for example in self.train)

    def __getitem__(self, index: int) -> Encoded:
        return self.train[index] if index < len(self.train) else self.derived[index - len(self.train)]


class Course:
    """With a `base` to continue from, its skills that no example teaches come last, and have no lesson."""

    def __init__(
        self,
        examples: Iterable[Example],
        valid: Iterable[Example] | None,
        config: Config,
        base: Blueprint | None = None,
    ) -> None:
        self.random, self.base = np.random.default_rng(config.seed), base
        pretrained, encoder = base.pretrained if base else None, None
        if config.encoder and not base:
            pretrained, encoder = Pretrained.fetch(config.encoder)
        (plans, origins), corpus = self._plan(examples, valid, config), Corpus()
        untaught = {n: skill for n, skill in enumerate(base.skills if base else ()) if n not in origins}
        taught_skills = [plan.skill for plan in plans]
        skills = [*taught_skills, *untaught.values()]
        self.origins = [*origins, *untaught]  # each skill's number in `base`, if it has one

        def encode(skill: Skill, passages: Iterable[Passage]) -> list[Encoded]:
            return [skill.encode(corpus, p, labels=True, evidence=config.evidence) for p in passages]

        # The vocabulary is learned before validation is encoded, whose new words are then as new as a user's.
        train = [encode(plan.skill, plan.train) for plan in plans]
        every = [example for examples in train for example in examples]
        told = len(corpus.lengths)
        derived = [encode(plan.skill, plan.derived) for plan in plans]
        distractors = _distractors(config, skills, corpus, self.random)
        counts = corpus.count_spellings(every)
        entities = set[str]().union(*(plan.entities for plan in plans))
        vocabulary = Vocabulary.learn(counts, entities, subwords=config.model == "fast")
        vocabulary, vectors = (
            (base.vocabulary.extended(vocabulary), None)
            if base
            else _with_vectors(vocabulary, config.vectors)
        )
        reads_prose, width = any(plan.reads_prose for plan in plans), pretrained.width if pretrained else None
        config = choose_defaults(config, taught_skills, every, vocabulary, width, reads_prose)
        common = common_words(distractors, every, corpus, vocabulary) if distractors else []
        vocabulary = Vocabulary.parse(vocabulary.model_dump() | {"words": vocabulary.words + common})
        distractors += near_misses(common, every, corpus, self.random) if common else []
        self.counts = counts = dict.fromkeys(corpus.spellings, 0) | counts
        self.head_start = HeadStart(encoder, vectors)
        self.blueprint = Blueprint(
            config=config,
            supervised=any(example.evidence for example in every) or bool(base and base.supervised),
            skills=skills,
            vocabulary=vocabulary,
            pretrained=pretrained,
            reads_prose=base.reads_prose if base else reads_prose,
        )
        self.lessons = [
            Lesson(
                plan.skill,
                taught,
                encode(plan.skill, plan.valid),
                made,
                Hiding(
                    counts,
                    plan.entities,
                    config.chosen("hide"),
                    self.random,
                    set(common) if distractors else None,
                ),
                _some(plan.valid, _WRITTEN_AT_END if plan.skill.answer.generated else _ASKED_AT_END),
                _some(plan.train, _ASKED_AT_END),
                practice_needed(plan.skill, plan.reads_prose),
            )
            for plan, taught, made in zip(plans, train, derived, strict=True)
        ]
        corpus.close()
        self.collate = Collator(corpus, self.blueprint.speller())
        first, *others = self.lessons
        self.focus = Focus(
            first.train, () if others or first.skill.reads_words else first.valid, self.collate
        )
        self.distractors = Distractors(distractors, told, self.collate, self.random) if distractors else None

    def _plan(
        self, examples: Iterable[Example], valid: Iterable[Example] | None, config: Config
    ) -> tuple[list[Plan], list[int | None]]:
        base, labelled = self.base, _labelled(examples, "training")
        found = (
            grow_skills(labelled, base)
            if base
            else list(starmap(Found, discover_skills(labelled, config.model)))
        )
        given = _by_skill([] if valid is None else _labelled(valid, "validation"), [f.skill for f in found])
        plans = []
        for (skill, passages, origin), held in zip(found, given, strict=True):
            if not held:
                passages, held = hold_out(passages, config.valid_share, self.random, _labels(skill))
            known = base.vocabulary if base and origin is not None else None
            plans.append(plan_skill(skill, passages, held, config, known))
        return plans, [each.origin for each in found]

    def digest(self) -> str:
        """Equal for courses of the same model, whose sentences are the same and in the same order."""
        blueprint = self.blueprint.model_dump_json(exclude={"config": {"device"}})
        return digest([blueprint.encode(), self.collate.words.data, self.collate.lengths.data])

    def epoch(self, errors: Sequence[float] = ()) -> list[tuple[int, list[int]]]:
        """The steps of one epoch, shuffled: each is a lesson's number and some of its training examples.

        `errors` are those of the groups of `focus`.
        """
        largest, steps = max(lesson.words for lesson in self.lessons), []
        least_practice = min(lesson.practice for lesson in self.lessons)
        for number, lesson in enumerate(self.lessons):
            size = self.blueprint.config.chosen("batch_size")
            if lesson.words < largest:  # a small skill takes more steps, so that it is not drowned
                size = min(size, max(_SMALL_BATCH, len(lesson.train) // _STEPS_A_SKILL))
            repeats = round((largest / lesson.words) ** 0.5 * lesson.practice / least_practice)
            for _ in range(min(_MOST_REPEATS, repeats)):
                steps += [(number, group) for group in self._groups(lesson, size, errors)]
        return [steps[index] for index in self.random.permutation(len(steps))]

    def _groups(self, lesson: Lesson, size: int, errors: Sequence[float]) -> list[list[int]]:
        taught, derived = len(lesson.train), len(lesson.derived)
        shown = self.focus.choose(errors, self.random) if errors else range(taught)
        extra = self.random.permutation(derived)[: round(_DERIVED * len(shown))]
        indices = [*shown, *(taught + extra).tolist()]
        groups = group_by_length([lesson[index] for index in indices], size, self.random)
        return [[indices[place] for place in group] for group in groups]

    def training_batch(self, number: int, group: Sequence[int]) -> Batch:
        lesson, (examples, distractors) = self.lessons[number], self.draw(number, group)
        return self.collate(examples, lesson.skill.reads_words, lesson.hiding, distractors)

    def draw(self, number: int, group: Sequence[int]) -> tuple[list[Encoded], list[int]]:
        """A step's examples as they are shown this time, and its distractors."""
        lesson = self.lessons[number]
        examples = [lesson[index] for index in group]
        if self.distractors and not lesson.skill.reads_words:
            mixed = list(map(self.distractors.mix_into, examples))
            added = {n for example in mixed for n in example.sentences if n >= self.distractors.first}
            return mixed, [*self.distractors.draw(), *added]
        if any(example.titles for example in examples) and self.random.random() < _UNTITLED:
            examples = [replace(example, titles=()) for example in examples]
        return examples, []

    def scoring_batches(self, lesson: Lesson, examples: Sequence[Encoded]) -> Iterator[Batch]:
        for group in group_by_length(examples, _SCORING_BATCH):
            yield self.collate([examples[index] for index in group], lesson.skill.reads_words)


def _with_vectors(vocabulary: Vocabulary, path: str | None) -> tuple[Vocabulary, torch.Tensor | None]:
    if path is None:
        return vocabulary, None
    given = read_vectors(path, set(vocabulary.words))
    vectors = torch.from_numpy(np.stack(list(given.values())))
    added = {"vector_words": list(given), "vector_width": vectors.size(1)}
    return Vocabulary.parse(vocabulary.model_dump() | added), vectors


def _distractors(
    config: Config, skills: Sequence[Skill], corpus: Corpus, random: np.random.Generator
) -> list[int]:
    if not config.distractors:
        return []
    if all(skill.reads_words for skill in skills):
        raise DynmemError("distractors go among facts, but these questions are about each text as a whole")
    return read_distractors(config.distractors, corpus, random)


def _some(passages: Sequence[Passage], most: int) -> list[Example]:
    return [passage.example for passage in passages[:: 1 + len(passages) // (most + 1)]]


def _labels(skill: Skill) -> list[str]:
    return skill.answer.labels if isinstance(skill.answer, Items) else []


def _labelled(examples: Iterable[Example], purpose: str) -> list[Passage]:
    passages: list[Passage] = []
    for example in examples:
        if not example.labelled:
            raise DataError(f'a {purpose} example needs an "answer" or "tags"', example.source)
        passages.append(PackedPassage(example))
    if not any(passage.example.answer or passage.example.tags for passage in passages):
        raise DataError(f"there are no {purpose} examples with an answer")
    return passages


def _by_skill(passages: Sequence[Passage], skills: Sequence[Skill]) -> list[list[Passage]]:
    router, groups = Router(skills, words=()), [list[Passage]() for _ in skills]
    for passage in passages:
        example = passage.example
        alike = [
            n for n, skill in enumerate(skills) if (skill.answer.kind == "tags") == (example.tags is not None)
        ]
        if not alike:
            raise DataError("no training example has this kind of answer", example.source)
        routed = router.route(example)
        number = routed if routed is not None and routed in alike else alike[0]
        groups[number].append(passage)
    return groups
