"""Recovering from a plateau on some questions: those that validation gets right are shown less often."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from dynmem.data.collate import Collator
from dynmem.data.corpus import Encoded
from dynmem.skills.frames import frame_of

_LEAST_EXAMPLES, _LEAST_VALID = 5000, 30
_WRONG, _LEAST_SHARE = 0.1, 0.08  # a pattern with this much error gets a full share
_MOST_REPEATS = 4


class Focus:
    """Examples are grouped by the pattern of their question. Those of rare patterns are always shown."""

    def __init__(self, train: Sequence[Encoded], valid: Sequence[Encoded], collate: Collator) -> None:
        entities = set(collate.keys[collate.is_entity].tolist())

        @cache
        def pattern(question: int) -> tuple[int | None, ...]:
            words = collate.words[collate.starts[question] :][: collate.lengths[question]]
            return frame_of(collate.keys[words].tolist(), entities.__contains__)

        by_pattern = defaultdict(list)
        for example in valid if len(train) > _LEAST_EXAMPLES else ():
            by_pattern[pattern(example.question)].append(example)
        common = {found: group for found, group in by_pattern.items() if len(group) >= _LEAST_VALID}
        self.valid = list(common.values()) if len(common) > 1 else []
        numbers = {found: number for number, found in enumerate(common)}
        self.groups = np.array(
            [numbers.get(pattern(e.question), -1) for e in (train if self.valid else ())], np.int32
        )

    def choose(self, errors: Sequence[float], random: np.random.Generator) -> list[int]:
        """The training examples of an epoch, given each group's share of wrong answers."""
        needs = np.clip(np.array(errors) / _WRONG, _LEAST_SHARE, 1)
        sizes = np.bincount(self.groups[self.groups >= 0], minlength=len(needs)).clip(min=1)
        # A group's steps follow its errors and not its size, so a small one that is stuck is repeated.
        repeats = np.append((needs / needs.max() * sizes.mean() / sizes).clip(max=_MOST_REPEATS), 1)
        times = (repeats[self.groups] + random.random(len(self.groups))).astype(int)
        return np.arange(len(times)).repeat(times).tolist()
