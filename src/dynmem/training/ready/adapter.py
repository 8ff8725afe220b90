"""Training the answer model's low-rank adapter (LoRA) on windows that the gates have chosen."""

import random
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from dynmem.answering.ready.answer_model import fingerprint, span_logits
from dynmem.answering.ready.gate import SHUT
from dynmem.answering.ready.hub import placement
from dynmem.answering.ready.reading import Reading
from dynmem.answering.ready.retrieval import Searchable, find_passages, shortlist, worth_reading
from dynmem.answering.ready.weights import Arrays, Weights
from dynmem.answering.ready.window import HINTS, Window, let_through
from dynmem.training.ready.collection import Question

_RANK, _PIECES_A_STEP, _WARM_UP = 16, 2200, 0.04
RATE, _ANCHOR, _UNHINTED = 5e-4, 0.5, 0.3


class Taught(NamedTuple):
    pieces: torch.Tensor
    hints: torch.Tensor
    allowed: torch.Tensor  # the pieces that an answer may start or end on; the first means "no answer"
    right: torch.Tensor  # piece, start or end
    earlier: torch.Tensor  # likewise: the base model's own chances, where it should keep them, or else 0


def teach(
    text: Searchable, asked: Question, weights: Weights, tokenizer: Any, rng: random.Random
) -> Taught | None:
    """Where the passes miss evidence, it is sometimes put in; otherwise the text no longer says."""
    found = find_passages(text, asked.text, weights)
    if not found.passes:
        return None
    helped = rng.random() < 0.6
    passages = {*worth_reading(found), *(place.paragraph for place in asked.evidence if helped)}
    listed = shortlist(text, asked.text, weights, found, list(passages))
    episodes, places = listed.run(weights), [(each.passage, each.place) for each in listed.sentences]
    evidence = [number for number, place in enumerate(places) if place in asked.evidence]
    rivals = [number for number, place in enumerate(places) if place in asked.rivals]
    kept = let_through(listed, episodes)
    reading = Reading(
        asked.text, listed, episodes, list(dict.fromkeys([*(evidence + rivals) * helped, *kept]))
    )
    window, is_whole = (
        reading.window(tokenizer),
        len(set(evidence) & set(reading.kept)) == len(set(asked.evidence)),
    )
    if rng.random() < _UNHINTED:  # the gates know no synonyms, so the model must not just follow them
        window = window.without_chances()
    spans = _answer_spans(window, asked.answers, evidence)
    if asked.answers and not spans and is_whole:
        return None  # the answer is worded as the text is not
    if not is_whole and (asked.rivals or (spans and asked.answers[0].lower() in ("yes", "no"))):
        return None  # what is left may well say otherwise
    right = np.zeros((len(window.pieces), 2), bool)
    for start, end in spans:
        inside = np.flatnonzero(
            (window.segment_of >= 0) & (window.offsets[:, 1] > start) & (window.offsets[:, 0] < end)
        )
        right[inside[:1], 0] = right[inside[-1:], 1] = True
    right[0], allowed = not right.any(), window.segment_of >= 0
    allowed[0] = True
    parts = window.pieces, window.hints, allowed, right, np.zeros(right.shape, np.float32)
    return Taught(*map(torch.from_numpy, parts))


@torch.no_grad()
def anchored(network: Any, window: Taught) -> Taught:
    """Distilling the base model on what it was made for keeps the adapter from undoing that."""
    no_hints = torch.zeros(HINTS, network.config.hidden_size)
    logits = span_logits(network, no_hints, window.pieces[None], window.hints[None])[0]
    return window._replace(earlier=_ANCHOR * (logits + SHUT * ~window.allowed).softmax(1).T)


def _answer_spans(window: Window, answers: Sequence[str], evidence: Sequence[int]) -> list[tuple[int, int]]:
    """Of the first answer that stands in the window: within the evidence, if it stands there."""
    for answer in answers:
        pattern = re.compile(rf"(?<!\w){re.escape(answer)}(?!\w)", re.IGNORECASE)
        segments = window.segments[:2] if answer.lower() in ("yes", "no") else window.segments[2:]
        for part in ([each for each in segments if each.sentence in evidence], segments):
            if spans := [
                m.span() for each in part for m in pattern.finditer(window.text, each.start, each.end)
            ]:
                return spans
    return []


def fit_adapter(
    network: Any,
    windows: Sequence[Taught],
    *,
    start: Arrays | None = None,
    epochs: int = 1,
    rate: float = RATE,
    seconds: float | None = None,
    device: str = "cpu",
    on_step: Callable[[float, int, float], None] | None = None,
) -> Arrays:
    """`network` is used up. `on_step` gets the share that is done, the step's windows and its loss."""
    place, dtype = placement(device)
    adapter = dict(start or _new_adapter(network))
    learned = {
        name: torch.tensor(array, dtype=torch.float32, device=place, requires_grad=True)
        for name, array in adapter.items()
        if name != "fingerprint"
    }
    for name, layer in network.to(place, dtype).named_modules():
        if f"{name}.up" in learned:
            layer.register_forward_hook(
                partial(_add_low_rank, learned[f"{name}.up"], learned[f"{name}.down"])
            )
    optimiser = torch.optim.AdamW(learned.values(), betas=(0.9, 0.98), fused=True)
    batches, began = [batch for _ in range(epochs) for batch in _batches(windows)], time.monotonic()
    mean_size = sum(map(len, batches)) / max(len(batches), 1)
    for step, batch in enumerate(batches):
        if (done := max(step / len(batches), (time.monotonic() - began) / seconds if seconds else 0)) >= 1:
            break
        optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP + 0.1, 1, 1.5 * (1 - done))
        pieces, hints, allowed, right, earlier = (
            pad_sequence(list(part), True).to(place) for part in zip(*batch, strict=True)
        )
        real = pad_sequence([torch.ones_like(each.pieces) for each in batch], True).to(place)
        logs = (
            span_logits(network, learned["hints"], pieces, hints, real) + SHUT * ~allowed[:, None]
        ).log_softmax(2)
        labelled = (logs.transpose(1, 2) + SHUT * ~right).logsumexp(1) * (1 - earlier.sum(1))
        losses = -(labelled + (logs.transpose(1, 2) * earlier).sum(1)).mean(1)
        optimiser.zero_grad()
        (losses.sum() / mean_size).backward()
        nn.utils.clip_grad_norm_(learned.values(), 1.0)
        optimiser.step()
        if on_step:
            on_step(done, len(batch), losses.mean().item())
    return adapter | {
        name: tensor.detach().cpu().numpy().astype(np.float16) for name, tensor in learned.items()
    }


def _add_low_rank(
    up: torch.Tensor, down: torch.Tensor, _: Any, inputs: Any, output: torch.Tensor
) -> torch.Tensor:
    narrow = (inputs[0] @ down.to(output.dtype).T).flatten(0, 1)
    return output.flatten(0, 1).addmm(narrow, up.to(output.dtype).T).view_as(output)


def _new_adapter(network: Any) -> Arrays:
    adapter = {"fingerprint": fingerprint(network), "hints": np.zeros((HINTS, network.config.hidden_size))}
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear) and layer.out_features > _RANK:
            adapter[f"{name}.up"] = np.zeros((layer.out_features, _RANK))
            adapter[f"{name}.down"] = (torch.randn(_RANK, layer.in_features) / layer.in_features**0.5).numpy()
    return adapter


def _batches(windows: Sequence[Taught]) -> list[list[Taught]]:
    """Of like length, to spare padding."""
    sizes = torch.tensor([float(len(each.pieces)) for each in windows])
    batches: list[list[Taught]] = []
    for number in (sizes + 3 * torch.randn(len(windows))).argsort().tolist():
        if not batches or (len(batches[-1]) + 1) * sizes[number] > _PIECES_A_STEP:
            batches.append([])
        batches[-1].append(windows[number])
    return [batches[place] for place in torch.randperm(len(batches)).tolist()]
