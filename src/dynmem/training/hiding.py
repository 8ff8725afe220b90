"""Hiding words in training, so that the network learns to read words that it has never seen."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dynmem.answers.items import Items, split_list
from dynmem.data.corpus import Ints
from dynmem.data.passage import Passage, word_keys
from dynmem.skills.skill import Skill
from dynmem.text import word_key

X = lambda k, d: float(os.environ.get(k, d))
_SAMPLE = 20_000
# A word seen n times in training is shown as unknown with chance _RARE / (_RARE + n).
_RARE = 0.5


class Hiding:
    """Rare words lose their own vector at times. In a `share` of the steps, entities lose their spelling too."""

    def __init__(
        self, counts: dict[str, int], entities: set[str], share: float, random: np.random.Generator
    ) -> None:
        keys = list(map(word_key, counts))
        totals: Counter[str] = Counter()
        for key, count in zip(keys, counts.values(), strict=True):
            totals[key] += count
        self.rare_chance = _RARE / (_RARE + np.array([totals[key] for key in keys]))
        self.is_entity = np.array([key in entities for key in keys], bool)
        self.share, self.random = share, random

    def __call__(self, spellings: Ints) -> tuple[Ints, np.ndarray]:
        random, size = self.random, len(spellings)
        rate = (random.random() < self.share) * random.choice([X("H1", 0.3), 1.0])
        hidden = self.is_entity[spellings] & (random.random(size) < rate)
        # An unseen name may look like any word, so a hidden one borrows another's shape and parts.
        spelled_as = np.where(hidden, random.integers(len(self.is_entity), size=size), spellings)
        return spelled_as, hidden | (random.random(size) < self.rare_chance[spellings])


def find_entities(skill: Skill, passages: Sequence[Passage]) -> set[str]:
    """Words that stand for someone or something, and whose spelling should not matter.

    They are copied as answers, or a question picks them out of the context, or they take turns in one
    place of a question.
    """
    if skill.reads_words:
        return set()
    sample = passages[:: 1 + len(passages) // _SAMPLE]
    asked, asked_and_told, told = Counter[str](), Counter[str](), Counter[str]()
    for passage in sample:
        question, context = set(word_keys(passage.example.question)), passage.vocabulary()
        asked.update(question)
        asked_and_told.update(question & context)
        told.update(context)
    picked = {
        w for w, n in asked.items() if asked_and_told[w] >= 0.99 * n and max(n, told[w]) < 0.98 * len(sample)
    }

    fillers = defaultdict(set)
    for words in {word_keys(passage.example.question) for passage in sample}:
        for place, word in enumerate(words[:64]):
            fillers[words[:place], words[place + 1 :]].add(word)
    taking_turns = {word for words in fillers.values() if len(words) > 2 for word in words if told[word]}

    copied: set[str] = set()
    if isinstance(skill.answer, Items) and skill.answer.longest_span:
        labels = set(map(word_keys, skill.answer.labels))
        answers = {passage.example.answer or "" for passage in sample}
        copied = copied.union(*({word_keys(item) for a in answers for item in split_list(a)} - labels))
    return picked | taking_turns | copied
