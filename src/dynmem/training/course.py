"""Preparing examples for training: skills, a validation split, a vocabulary and the options."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from dynmem.blueprint import Blueprint, HeadStart
from dynmem.config import Config
from dynmem.data.collate import Collator
from dynmem.data.corpus import Corpus, Encoded
from dynmem.data.grouping import group_by_length
from dynmem.data.passage import Passage
from dynmem.data.vocabulary import Vocabulary
from dynmem.errors import DataError
from dynmem.example import Example
from dynmem.formats.vectors import read_vectors
from dynmem.kinds.items import Items
from dynmem.network.batch import Batch
from dynmem.pretrained import Pretrained
from dynmem.skills.discover import discover_skills
from dynmem.skills.routing import Router
from dynmem.skills.skill import Skill
from dynmem.training.defaults import choose_defaults
from dynmem.training.entities import find_entities
from dynmem.training.hiding import Hiding
from dynmem.training.split import hold_out

_SCORING_BATCH = 128
_SMALL_BATCH, _STEPS_A_SKILL, _MOST_REPEATS = 32, 200, 8


@dataclass(frozen=True)
class Lesson:
    """The examples of one skill."""

    skill: Skill
    train: list[Encoded]
    valid: list[Encoded]
    hiding: Hiding

    @cached_property
    def words(self) -> int:
        return sum(1 + example.words for example in self.train)


class Course:
    def __init__(self, examples: Iterable[Example], valid: Iterable[Example] | None, config: Config) -> None:
        self.random = np.random.default_rng(config.seed)
        pretrained, encoder = Pretrained.fetch(config.encoder) if config.encoder else (None, None)
        found = discover_skills(_labelled(examples, "training"), config.model)
        skills = [skill for skill, _ in found]
        given = _by_skill([] if valid is None else _labelled(valid, "validation"), skills)
        parts = [
            (passages, held) if held else hold_out(passages, config.valid_share, self.random, _labels(skill))
            for (skill, passages), held in zip(found, given, strict=True)
        ]

        corpus = Corpus()

        def encode(side: int) -> list[list[Encoded]]:
            return [
                [
                    skill.encode(corpus, passage, labels=True, evidence=config.evidence)
                    for passage in part[side]
                ]
                for skill, part in zip(skills, parts, strict=True)
            ]

        # The vocabulary is learned before validation is encoded, whose new words are then as new as a user's.
        train = encode(0)
        counts = corpus.count_spellings(example for examples in train for example in examples)
        entities = [
            find_entities(skill, passages) for skill, (passages, _) in zip(skills, parts, strict=True)
        ]
        vocabulary = Vocabulary.learn(counts, set().union(*entities), subwords=config.model == "fast")
        vocabulary, vectors = _with_vectors(vocabulary, config.vectors)
        held = encode(1)
        every = [example for examples in train for example in examples]
        config = choose_defaults(config, skills, every, vocabulary, pretrained.width if pretrained else None)
        self.head_start = HeadStart(encoder, vectors)
        self.blueprint = Blueprint(
            config=config,
            supervised=any(example.evidence for example in every),
            skills=skills,
            vocabulary=vocabulary,
            pretrained=pretrained,
        )
        self.collate = Collator(corpus, self.blueprint.speller())
        self.lessons = [
            Lesson(skill, taught, tested, Hiding(counts, words, config.chosen("hide"), self.random))
            for skill, words, taught, tested in zip(skills, entities, train, held, strict=True)
        ]

    def epoch(self) -> list[tuple[int, list[int]]]:
        """The steps of one epoch, shuffled: each is a lesson's number and some of its training examples."""
        largest, steps = max(lesson.words for lesson in self.lessons), []
        for number, lesson in enumerate(self.lessons):
            size = self.blueprint.config.chosen("batch_size")
            if lesson.words < largest:  # a small skill takes more steps, so that it is not drowned
                size = min(size, max(_SMALL_BATCH, len(lesson.train) // _STEPS_A_SKILL))
            for _ in range(min(_MOST_REPEATS, round((largest / lesson.words) ** 0.5))):
                steps += [(number, group) for group in group_by_length(lesson.train, size, self.random)]
        return [steps[index] for index in self.random.permutation(len(steps))]

    def training_batch(self, number: int, group: Sequence[int]) -> Batch:
        lesson = self.lessons[number]
        return self.collate([lesson.train[index] for index in group], lesson.skill.reads_words, lesson.hiding)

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


def _labels(skill: Skill) -> list[str]:
    return skill.answer.labels if isinstance(skill.answer, Items) else []


def _labelled(examples: Iterable[Example], purpose: str) -> list[Passage]:
    passages = []
    for example in examples:
        if not example.labelled:
            raise DataError(f'a {purpose} example needs an "answer" or "tags"', example.source)
        passages.append(Passage(example))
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
