"""The episodic memory: gated passes over an index, along the few likeliest chains."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from dynmem.answering.ready.episode import Episode
from dynmem.answering.ready.features import view
from dynmem.answering.ready.gate import gate_logits
from dynmem.answering.ready.question import Question

PASSES, BEAM = 4, 3
_FAINT_CHAIN = 0.06

Chain = tuple[int, ...]
Rescore = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from units and their logits to better logits


@dataclass
class Episodes:
    """For each pass, the chance that it reads each unit; and each chain that was tried, with its chance."""

    passes: list[dict[int, float]] = field(default_factory=list)
    chains: dict[Chain, float] = field(default_factory=dict)
    endings: dict[Chain, float] = field(default_factory=dict)  # the chance that a chain is all the evidence

    def chances(self) -> dict[int, float]:
        """That some pass reads each unit, the likeliest first."""
        total: defaultdict[int, float] = defaultdict(float)
        for found in self.passes:
            for unit, chance in found.items():
                total[unit] += chance
        return dict(sorted(total.items(), key=lambda item: (-item[1], -item[0])))

    def first_pass(self, unit: int) -> int:
        """The pass, from 0, that is likeliest to read a unit."""
        return int(np.argmax([found.get(unit, 0.0) for found in self.passes]))


def run_passes(
    gate: Mapping[str, np.ndarray],
    question: Question,
    *,
    passes: int = PASSES,
    width: int = BEAM,
    least: int = 0,
    priors: np.ndarray | None = None,
    rescore: Rescore | None = None,
) -> Episodes:
    """The first pass judges at `least` so many units, where there are that many, and may `rescore` them."""
    result, beam = Episodes(), {(): 1.0} if len(question.terms) else dict[Chain, float]()
    for _ in range(passes):
        found: defaultdict[int, float] = defaultdict(float)
        grown: dict[frozenset[int], tuple[Chain, float]] = {}
        for chain, so_far in beam.items():
            episode = Episode(question, chain)
            if not len(units := episode.candidates(least)):
                result.endings[chain] = so_far
                continue
            logits = gate_logits(gate, view(episode, units, priors)).astype(float)
            if rescore and not chain:
                logits[:-1] = rescore(units, logits[:-1])
            shares = np.exp(logits - logits.max())
            *chances, result.endings[chain] = (so_far * shares / shares.sum()).tolist()
            for unit, chance in zip(units.tolist(), chances, strict=True):
                found[unit] += chance
                result.chains[longer := (*chain, unit)] = chance
                if chance > _FAINT_CHAIN / 4:  # the same units in another order are the same chain
                    order, before = grown.get(frozenset(longer), (longer, 0.0))
                    grown[frozenset(longer)] = (longer if chance > before else order, before + chance)
        if found:
            result.passes.append(dict(found))
        ranked = sorted(grown.values(), key=lambda item: -item[1])[:width]
        beam = {chain: chance for chain, chance in ranked if chance > _FAINT_CHAIN}
    return result
