"""Training a gate. From any part of the evidence, any of the rest is right; from all of it, the end is."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from dynmem.answering.ready import question as module
from dynmem.answering.ready.episode import Episode
from dynmem.answering.ready.features import View, view
from dynmem.answering.ready.gate import SHUT, gate_logits
from dynmem.answering.ready.lexicon import Lexicon
from dynmem.answering.ready.retrieval import Searchable, find_passages, shortlist, worth_reading
from dynmem.answering.ready.weights import Arrays, Weights
from dynmem.training.ready.collection import Question

_WIDTH, _TERM_WIDTH, _WEIGHTINGS = 96, 16, 5
_BATCH, _RIVAL = 32, 0.3
_NO_LEXICON = Lexicon()


class Step(NamedTuple):
    seen: View
    wanted: np.ndarray  # for each candidate, 1 for evidence and a little for its rivals


def passage_steps(text: Searchable, asked: Question, lexicon: Lexicon, rng: random.Random) -> Iterator[Step]:
    question = module.Question(asked.text, text.index, module.Rarity(text.index, _thinned(lexicon, rng)))
    evidence = list(dict.fromkeys(place.paragraph for place in asked.evidence))
    return _steps(question, evidence, [place.paragraph for place in asked.rivals], None, rng)


def sentence_steps(text: Searchable, asked: Question, weights: Weights, rng: random.Random) -> Iterator[Step]:
    weights = replace(weights, lexicon=_thinned(weights.lexicon, rng))
    found = find_passages(text, asked.text, weights)
    if found.passes:
        passages = {*worth_reading(found), *(place.paragraph for place in asked.evidence)}
        listed = shortlist(text, asked.text, weights, found, list(passages))
        numbers = {(each.passage, each.place): number for number, each in enumerate(listed.sentences)}
        evidence, rivals = (
            [numbers[p] for p in part if p in numbers] for part in (asked.evidence, asked.rivals)
        )
        yield from _steps(listed.question, evidence, rivals, listed.priors, rng)


def _thinned(lexicon: Lexicon, rng: random.Random) -> Lexicon:
    """The lexicon fits its own training questions better than new ones, and knows no other language."""
    draw = rng.random()
    return _NO_LEXICON if draw < 0.1 else replace(lexicon, associates={}) if draw < 0.35 else lexicon


def _steps(
    question: module.Question,
    evidence: list[int],
    rivals: list[int],
    priors: np.ndarray | None,
    rng: random.Random,
) -> Iterator[Step]:
    if not (evidence and len(question.units)):
        return
    order = sorted(evidence, key=lambda unit: -question.cover[question.rows(np.array(unit))])
    chains = {tuple(each[:size]) for each in (order, evidence) for size in range(len(evidence))}
    if rng.random() < 0.7:
        chains.add(tuple(rng.choice([order, evidence])))
    leaders = [
        unit for unit in question.units[np.argsort(-question.cover[:-1])[:3]].tolist() if unit not in evidence
    ]
    if leaders and rng.random() < 0.25:  # a chain that began badly must find its way back
        chains.add((rng.choice(leaders),))
    for chain in sorted(chains):
        episode, rest = Episode(question, chain), [unit for unit in evidence if unit not in chain]
        units = episode.candidates()
        if rest and not np.isin(rest, units).any():
            continue  # it could only learn to like what looks irrelevant
        if len(units):
            seen = View(*(part.astype(np.float16) for part in view(episode, units, priors)))
            yield Step(seen, np.maximum(np.isin(units, rest), _RIVAL * np.isin(units, rivals) * bool(rest)))


def fit_gate(
    steps: Sequence[Step], *, start: Arrays | None = None, epochs: int = 5, rate: float = 5e-3
) -> Arrays:
    """From scratch, or on from `start`."""
    weights = {
        name: torch.tensor(array, requires_grad=True)
        for name, array in (start or _new_gate(steps[0].seen)).items()
    }
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1, fused=True)
    batches = [batch for _ in range(epochs) for batch in _batches(steps)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=len(batches) + 10, pct_start=0.15
    )
    for batch in batches:
        seen = View(*(_padded(parts) for parts in zip(*(step.seen for step in batch), strict=True)))
        real, wanted = (
            _padded([np.ones(len(step.wanted)) for step in batch]) > 0,
            _padded([s.wanted for s in batch]),
        )
        wanted = torch.cat([wanted, wanted.amax(1, keepdim=True) < 1], 1)
        logs = gate_logits(weights, seen, real, torch).log_softmax(1)
        any_right, all_right = (
            (logs + SHUT * (wanted < 1)).logsumexp(1),
            (logs * wanted).sum(1) / wanted.sum(1),
        )
        optimiser.zero_grad()
        (-0.7 * any_right - 0.3 * all_right).mean().backward()
        nn.utils.clip_grad_norm_(weights.values(), 2.0)
        optimiser.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _batches(steps: Sequence[Step]) -> list[list[Step]]:
    """Of like size, to spare padding."""
    sizes = torch.tensor([np.log(len(step.wanted) + 20) for step in steps])
    batches = (sizes + 0.25 * torch.randn(len(steps))).argsort().split(_BATCH)
    return [[steps[n] for n in batches[place].tolist()] for place in torch.randperm(len(batches)).tolist()]


def _padded(arrays: Sequence[np.ndarray]) -> torch.Tensor:
    shape = np.max([array.shape for array in arrays], 0)
    result = np.zeros((len(arrays), *np.maximum(shape, 1)), np.float16)
    for row, array in zip(result, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(result).float()


def _new_gate(seen: View) -> Arrays:
    pooled = _WEIGHTINGS * (seen.asked_matches.shape[-1] + seen.link_matches.shape[-1])
    sizes = {
        "asked": (seen.asked.shape[-1], _TERM_WIDTH),
        "asked_out": (_TERM_WIDTH, _WEIGHTINGS),
        "links": (seen.links.shape[-1], _TERM_WIDTH),
        "links_out": (_TERM_WIDTH, _WEIGHTINGS),
        "state": (len(seen.state), _WIDTH),
        "first": (pooled + seen.candidates.shape[-1], _WIDTH),
        "second": (_WIDTH, _WIDTH // 2),
        "context": (_WIDTH, _WIDTH // 2),
        "score": (_WIDTH // 2, 1),
        "direct": (_WIDTH, 1),
        "end": (2 * _WIDTH, _TERM_WIDTH),
        "end_out": (_TERM_WIDTH, 1),
    }
    layers = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})
    gate = {name: tensor.numpy() for name, tensor in layers.state_dict().items()}
    gate["links_out.bias"] -= 2  # few links matter
    return gate
