"""Rebuild the ready reader's weights from the public sets and the generators."""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import torch

from dynmem.answering.ready.answer_model import load_base
from dynmem.answering.ready.answerer import ReadyAnswerer
from dynmem.answering.ready.hub import placement
from dynmem.answering.ready.weights import PACKAGED, Arrays, Weights
from dynmem.training.ready.adapter import RATE, anchored, fit_adapter, teach
from dynmem.training.ready.calibration import fit_confidence, outcomes
from dynmem.training.ready.gates import fit_gate, passage_steps, sentence_steps
from recipe.counting import count_lexicon
from recipe.mix import POLISH, Asked, Source, draw, sources

Mix = dict[str, Source]


def questions(source: Source, part: str, share: float, rng: Random) -> Iterator[Asked]:
    collections = source.held_out if part == "confidence" else source.train
    return draw(source, collections, round(share * getattr(source, part)), rng)


def gates(weights: Weights, mix: Mix, share: float, rng: Random) -> Weights:
    lexicon = count_lexicon({name: source.train for name, source in mix.items() if source.in_lexicon})
    steps = [
        step
        for source in mix.values()
        for text, asked in questions(source, "gate", share, rng)
        if asked.answers
        for step in passage_steps(text, asked, lexicon, rng)
    ]
    weights = replace(weights, lexicon=lexicon, passage_gate=fit_gate(steps))
    steps = [
        step
        for source in mix.values()
        if source.adapter
        for pair in questions(source, "gate", 0.7 * share, rng)
        for step in sentence_steps(*pair, weights, rng)
    ]
    return replace(weights, sentence_gate=fit_gate(steps))


def adapter(weights: Weights, mix: Mix, share: float, rng: Random) -> Weights:
    counts = {name: source.adapter for name, source in mix.items()}
    return replace(
        weights, adapter=adapter_round(replace(weights, adapter={}), mix, counts, share, rng, RATE)
    )


def polish(weights: Weights, mix: Mix, share: float, rng: Random) -> Weights:
    """Two rounds from one start, averaged."""
    first, second = (adapter_round(weights, mix, POLISH, share, Random(seed), 0.7 * RATE) for seed in (1, 2))
    return replace(weights, adapter={name: (first[name] + second[name]) / 2 for name in first})


def adapter_round(
    weights: Weights, mix: Mix, counts: dict[str, int], share: float, rng: Random, rate: float
) -> Arrays:
    network, tokenizer = load_base(weights.answer_model)
    network.to(placement("cpu")[1])
    windows, losses = [], []
    for name, count in counts.items():
        asked = draw(mix[name], mix[name].train, round(share * count), rng)
        taught = (teach(*pair, weights, tokenizer, rng) for pair in asked)
        windows += [anchored(network, each) if name == "squad2" else each for each in taught if each]
    print(f"{len(windows):,} windows, {sum(len(window.pieces) for window in windows):,} pieces", flush=True)

    def report(done: float, _: int, loss: float) -> None:
        losses.append(loss)
        if len(losses) % 100 == 0:
            print(f"{done:.0%} done, loss {sum(losses[-100:]) / 100:.3f}", flush=True)

    return fit_adapter(network, windows, start=weights.adapter, rate=rate, on_step=report)


def confidence(weights: Weights, mix: Mix, share: float, rng: Random) -> Weights:
    asked = [pair for source in mix.values() for pair in questions(source, "confidence", share, rng)]
    return replace(weights, confidence=fit_confidence(outcomes(ReadyAnswerer(weights), asked)))


def main() -> None:
    parts = {part.__name__: part for part in (gates, adapter, polish, confidence)}
    parser = argparse.ArgumentParser(prog="python -m recipe", description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public sets.")
    parser.add_argument("--out", type=Path, default=PACKAGED, help="By default, the package's own folder.")
    parser.add_argument(
        "--parts", nargs="+", choices=parts, help="Rebuild only these, and keep the rest of --out."
    )
    parser.add_argument(
        "--share", type=float, default=1.0, help="Use this share of the questions, for a trial."
    )
    arguments = parser.parse_args()
    weights = Weights.load(arguments.out) if arguments.parts else Weights()
    mix = sources(arguments.data)
    for name in arguments.parts or parts:
        torch.manual_seed(0)
        began = time.monotonic()
        weights = parts[name](weights, mix, arguments.share, Random(0))
        weights.save(arguments.out)
        print(f"{name}: {(time.monotonic() - began) / 60:.1f} minutes", flush=True)


if __name__ == "__main__":
    main()
