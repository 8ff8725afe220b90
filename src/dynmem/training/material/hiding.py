"""Hiding words in training, so that the network learns to read words that it has never seen."""

import numpy as np

from dynmem.data.corpus import Ints
from dynmem.data.vocabulary import count_words
from dynmem.text import word_key

# A word seen n times in training is shown as unknown with chance _RARE / (_RARE + n).
_RARE = 0.5
_OTHER_SHARE, _OTHER_RATE = 0.25, 0.15
_RATES = (0.3, 1.0)  # of the entities, in a step that hides some
_POSING_RATES = (0.0, 0.1, 0.3)


class Hiding:
    """Rare words lose their own vector at times. In a `share` of the steps, entities lose all spelling.

    `counts` has every spelling of the corpus, with 0 for those that no training example holds. With
    distractors, `irrelevant` are those of their words that the vocabulary has.
    """

    def __init__(
        self,
        counts: dict[str, int],
        entities: set[str],
        share: float,
        random: np.random.Generator,
        irrelevant: set[str] | None,
    ) -> None:
        keys, totals = list(map(word_key, counts)), count_words(counts)
        uses = np.array([totals[key] for key in keys])
        self.rare_chance, self.is_foreign = _RARE / (_RARE + uses), uses == 0
        self.rare_chance[[key in (irrelevant or ()) for key in keys]] = 0
        self.is_entity = np.array([key in entities for key in keys], bool)
        self.entities = np.flatnonzero(self.is_entity)
        self.share, self.random, self.sieved = share * bool(entities), random, irrelevant is not None

    def __call__(self, spellings: Ints) -> tuple[Ints, np.ndarray]:
        random, size = self.random, len(spellings)
        rate = (random.random() < self.share) * random.choice(_RATES)
        # New words also turn up where no entity was seen, so now and then other words are hidden too.
        # But those other words are how a sieve tells a fact from a distractor.
        other_rate = _OTHER_RATE if rate and random.random() < _OTHER_SHARE and not self.sieved else 0
        hidden = random.random(size) < np.where(self.is_entity[spellings], rate, other_rate)
        # An unseen name may look like any word, so a hidden one borrows another's shape and parts.
        spelled_as = np.where(hidden, random.integers(len(self.is_entity), size=size), spellings)
        unknown = hidden | (random.random(size) < self.rare_chance[spellings])
        if self.sieved and len(self.entities):  # irrelevant text may be about the very same people and places
            posing = self.is_foreign[spellings] & (random.random(size) < random.choice(_POSING_RATES))
            return np.where(posing, random.choice(self.entities, size), spelled_as), unknown & ~posing
        return spelled_as, unknown
