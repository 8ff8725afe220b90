"""A name is a 64-bit hash of some words. It lets a network see that a label and a span say the same."""

from collections.abc import Iterable
from hashlib import blake2b

import torch
import torch.nn.functional as F
from torch import Tensor

_START, _MULTIPLIER = 7, 1_000_000_007


def name_word(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(), digest_size=8).digest(), "little", signed=True)


def name_phrase(words: Iterable[str]) -> int:
    name = _START
    for word in words:
        name = (name * _MULTIPLIER + name_word(word) + 2**63) % 2**64 - 2**63  # wraps as int64 does
    return name


def name_spans(words: Tensor, longest: int) -> Tensor:
    """From B W names of words to B W `longest` names of the spans that start at each."""
    names = [words + _START * _MULTIPLIER]
    for skipped in range(1, longest):
        names.append(F.pad(words, (0, skipped))[:, skipped:].add(names[-1], alpha=_MULTIPLIER))
    return torch.stack(names, -1)
