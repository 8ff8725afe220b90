"""Adapting the ready reader's gates, adapter and confidence to a user's examples."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import fmean

import numpy as np
import torch

from dynmem.answering.options import Options
from dynmem.answering.ready.answer_model import load_base
from dynmem.answering.ready.answerer import ReadyAnswerer, passages_of
from dynmem.answering.ready.passages import Passages
from dynmem.answering.ready.spans import overlap, word_bag
from dynmem.answering.ready.weights import Weights
from dynmem.config import Config
from dynmem.data.passage import Passage
from dynmem.errors import DataError, DynmemError
from dynmem.example import Example
from dynmem.metrics import rightness
from dynmem.training.material.split import hold_out
from dynmem.training.ready.adapter import RATE, fit_adapter, teach
from dynmem.training.ready.calibration import fit_confidence, outcomes
from dynmem.training.ready.collection import Place, Question
from dynmem.training.ready.gates import fit_gate, passage_steps, sentence_steps
from dynmem.training.report import OnProgress, Progress, Summary

_EPOCHS, _GATE_RATE = 2, 5e-4
_MOST_SCORED, _MOST_FOR_GATES = 200, 2000  # examples
_FITTING_SHARE = 0.7  # of the time allowed; scoring takes the rest

logger = logging.getLogger("dynmem.training")


def adapt(
    start: ReadyAnswerer,
    examples: Sequence[Example],
    valid: Sequence[Example] | None,
    config: Config,
    on_progress: OnProgress | None = None,
) -> ReadyAnswerer:
    """If the validation examples get worse, the weights stay as they were."""
    began, rng = time.monotonic(), Random(config.seed)
    if not examples:
        raise DynmemError("there are no examples to train on")
    if valid is None:
        parts = hold_out(list(map(Passage, examples)), config.valid_share, np.random.default_rng(config.seed))
        examples, valid = ([passage.example for passage in part] for part in parts)
    asked, checks = _questions(examples), rng.sample(valid, min(len(valid), _MOST_SCORED))
    start = replace(start, device=config.device)
    before, seen, steps = _accuracy(start, checks), 0, 0

    def on_step(done: float, count: int, _: float) -> None:
        nonlocal seen, steps
        seen, steps, seconds = seen + count, steps + 1, time.monotonic() - began
        left = seconds * (1 - done) / max(done, 0.01)
        if on_progress:
            on_progress(
                Progress(
                    done=done,
                    seconds=seconds,
                    seconds_left=left,
                    step=steps,
                    examples=seen,
                    valid_accuracy=None,
                )
            )

    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(config.seed)
        weights = _adapt_gates(start.weights, rng.sample(asked, min(len(asked), _MOST_FOR_GATES)), rng)
        network, tokenizer = load_base(start.answer_model or weights.answer_model)
        windows = [window for pair in asked if (window := teach(*pair, weights, tokenizer, rng))]
        adapter = fit_adapter(
            network,
            windows,
            start=weights.adapter,
            epochs=config.epochs or _EPOCHS,
            rate=config.learning_rate or RATE / 2,
            seconds=config.minutes
            and max(1, 60 * config.minutes * _FITTING_SHARE - (time.monotonic() - began)),
            device=config.device,
            on_step=on_step,
        )
    if not all(np.isfinite(array).all() for array in adapter.values()):
        raise DynmemError("the loss stopped being a number (NaN); try a lower learning_rate")
    adapted = replace(start, weights=replace(weights, adapter=adapter))
    if results := outcomes(adapted, _questions(checks)):
        adapted.weights = replace(adapted.weights, confidence=fit_confidence(results, weights.confidence))
    after = _accuracy(adapted, checks)
    if checks:
        logger.info("Validation accuracy: %.1f%% before adapting, %.1f%% after.", 100 * before, 100 * after)
    if after < before:
        logger.info("Adapting did not help, so the weights are kept as they were.")
        adapted, after = start, before
    usual = Counter(example.answer for example in examples).most_common(1)[0][0]
    most_common = fmean(example.answer == usual for example in checks or examples)
    summary = Summary(
        train_examples=len(examples),
        valid_examples=len(checks),
        train_accuracy=_accuracy(adapted, rng.sample(examples, min(len(examples), _MOST_SCORED // 2))),
        valid_accuracy=after if checks else None,
        most_common_accuracy=most_common,
        learned=after > most_common,
        steps=steps,
        seconds=time.monotonic() - began,
        parameters=sum(
            a.size for part in (adapter, weights.passage_gate, weights.sentence_gate) for a in part.values()
        ),
        history=[],
    )
    adapted.weights = replace(adapted.weights, summary=summary.model_dump(mode="json"))
    return adapted


def _adapt_gates(weights: Weights, asked: Sequence[tuple[Passages, Question]], rng: Random) -> Weights:
    if steps := [step for pair in asked for step in passage_steps(*pair, weights.lexicon, rng)]:
        gate = fit_gate(steps, start=weights.passage_gate, epochs=_EPOCHS, rate=_GATE_RATE)
        weights = replace(weights, passage_gate=gate)
    if steps := [step for pair in asked for step in sentence_steps(*pair, weights, rng)]:
        gate = fit_gate(steps, start=weights.sentence_gate, epochs=_EPOCHS, rate=_GATE_RATE)
        weights = replace(weights, sentence_gate=gate)
    return weights


def _accuracy(answerer: ReadyAnswerer, examples: Sequence[Example]) -> float:
    return fmean(rightness(*pair) for pair in answerer.stream(examples, Options())) if examples else 0.0


def _questions(examples: Sequence[Example]) -> list[tuple[Passages, Question]]:
    found, texts, pointless = [], dict[tuple[object, ...], Passages](), []
    for example in examples:
        if not example.labelled or example.tags or example.focus:
            raise DataError(
                "the ready reader learns from questions with answers, and no tags or focus", example.source
            )
        key = (example.text, len(example.context), *(example.titles or ()))
        text = texts[key] = texts.get(key) or passages_of(example)
        text.catch_up()
        answers = () if example.answer is None else (example.answer,)
        found.append((text, Question(example.question, answers, _evidence(text, example))))
        said = " ".join(["yes no", example.text, *(example.titles or ())]).lower()
        if answers and answers[0].lower() not in said:
            pointless.append(example)
    if 2 * len(pointless) > len(found) > 10 or len(pointless) == len(found) > 0:
        raise DataError(
            f"the ready reader answers with words of the context, yes or no, "
            f"and {len(pointless):,} of {len(found):,} answers are none of these, "
            f"such as {pointless[0].answer!r}; train without --init",
            pointless[0].source,
        )
    return found


def _evidence(text: Passages, example: Example) -> tuple[Place, ...]:
    """Without labels, the sentence that holds the answer and is most like the question."""
    sentences = {
        Place(passage, number): (fact, text.facts[fact][start:end])
        for passage in range(len(text.index))
        for number, (fact, (start, end)) in enumerate(text.parts(passage))
    }
    if example.evidence:
        return tuple(
            place for wanted in example.evidence for place, (fact, _) in sentences.items() if fact == wanted
        )
    answer, question = (example.answer or "").lower(), word_bag(example.question)
    if answer in ("", "yes", "no"):
        return ()
    fits = [
        (overlap(question, word_bag(said)), place)
        for place, (_, said) in sentences.items()
        if answer in said.lower()
    ]
    return (max(fits)[1],) if fits else ()
