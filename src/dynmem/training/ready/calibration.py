"""Fitting the confidence on questions that the adapter was not trained on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from dynmem.answering.ready.answerer import ReadyAnswerer
from dynmem.answering.ready.reading import read
from dynmem.answering.ready.retrieval import Searchable
from dynmem.answering.ready.spans import overlap, word_bag
from dynmem.answering.ready.weights import Arrays
from dynmem.training.ready.collection import Question

_TRUST = 20  # in a confidence that has been fitted before


class Outcome(NamedTuple):
    signs: np.ndarray
    rightness: float  # of the best guess: its F1


def outcomes(answerer: ReadyAnswerer, questions: Iterable[tuple[Searchable, Question]]) -> list[Outcome]:
    found = []
    for text, asked in questions:
        reading = read(text, asked.text, answerer.weights)
        if reading and (guesses := answerer.guesses(reading)).ranked:
            said = word_bag(guesses.ranked[0].text)
            rightness = max((overlap(said, word_bag(answer)) for answer in asked.answers), default=0.0)
            found.append(Outcome(reading.signs(guesses), rightness))
    return found


def fit_confidence(seen: Sequence[Outcome], start: Arrays | None = None) -> Arrays:
    """Logistic regression, held near `start` so that a few questions move it little."""
    signs, rightness = (torch.tensor(np.array(part)) for part in zip(*seen, strict=True))
    prior = torch.tensor(start["signs"]).double() if start else torch.zeros_like(signs[0])
    weights = prior.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(
            signs @ weights, rightness, reduction="sum"
        )
        (total := misfit + (_TRUST if start else 1) * (weights - prior).square().sum()).backward()
        return total

    optimiser.step(loss)
    return {"signs": weights.detach().float().numpy()}
