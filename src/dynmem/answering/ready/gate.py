"""The gate. It is written once for NumPy, which runs it, and for PyTorch, which trains it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dynmem.answering.ready.features import View

SHUT = -1e4


def gate_logits(weights: Mapping[str, Any], seen: View, real: Any = None, xp: Any = np) -> Any:
    """A logit for each candidate, and a last one for the end of passes. `real` marks what is not padding."""

    def layer(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def hidden(name: str, values: Any) -> Any:
        return layer(name, values).clip(0)

    def importance(name: str, terms: Any) -> Any:
        """Several learned weightings of the terms. The last feature is 1, and 0 for padding."""
        return xp.exp(layer(f"{name}_out", hidden(name, terms)).clip(None, 4)) * terms[..., -1:]

    def pooled(matches: Any, shares: Any) -> Any:
        *batch, terms, count, kinds = matches.shape
        sums = matches.reshape(*batch, terms, count * kinds).swapaxes(-1, -2) @ shares
        return sums.reshape(*batch, count, kinds * shares.shape[-1])

    def highest(values: Any) -> Any:
        return xp.amax(values if real is None else values + SHUT * ~real[..., None], -2)[..., None, :]

    asked = importance("asked", seen.asked)
    overlap = 3 * pooled(seen.asked_matches, asked / (asked.sum(-2)[..., None, :] + 0.5))
    linked = xp.log1p(pooled(seen.link_matches, importance("links", seen.links)))
    state = layer("state", seen.state)[..., None, :]
    first = (layer("first", xp.concatenate([overlap, linked, seen.candidates], -1)) + state).clip(0)
    # Each candidate is judged beside the best of the others.
    context = highest(first)
    second = (layer("second", first) + layer("context", context)).clip(0)
    logits = (layer("score", second) + layer("direct", first))[..., 0]
    logits = logits if real is None else logits + SHUT * ~real
    end = layer("end_out", hidden("end", xp.concatenate([context, state], -1)))[..., 0]
    return xp.concatenate([logits, end + SHUT * seen.state[..., :1]], -1)  # the first pass cannot end
