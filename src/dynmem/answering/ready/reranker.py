"""An optional cross-encoder, whose judgement is added to the gate's in the first pass."""

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from dynmem.answering.ready.hub import load_pretrained, placement
from dynmem.answering.ready.retrieval import Searchable
from dynmem.errors import DynmemError

_JUDGED, _MOST_PIECES, _AT_ONCE = 30, 256, 6
_GATE_SHARE, _OWN_SHARE = 0.8, 0.28


class Reranker:
    def __init__(self, name: str, device: str = "cpu") -> None:
        self._device, dtype = placement(device)
        network, self._tokenizer = load_pretrained(name, "AutoModelForSequenceClassification")
        if network.config.num_labels != 1:
            raise DynmemError(f"{name!r} is not a cross-encoder that gives one score")
        self._network = network.to(self._device, dtype)
        self._tokenizer.enable_truncation(_MOST_PIECES)

    def rescore(self, text: Searchable, asked: str, units: np.ndarray, logits: np.ndarray) -> np.ndarray:
        places = np.argsort(-logits)[:_JUDGED]
        scores = self.scores(asked, [_in_context(text, unit) for unit in units[places].tolist()])
        judged = np.full(len(units), scores.min())
        judged[places] = scores
        return _GATE_SHARE * logits + _OWN_SHARE * judged

    @torch.inference_mode()
    def scores(self, asked: str, passages: list[str]) -> np.ndarray:
        pairs, scores = (
            [self._tokenizer.encode(asked, passage) for passage in passages],
            np.zeros(len(passages)),
        )
        order = np.argsort([len(pair) for pair in pairs])
        for group in np.split(
            order, range(_AT_ONCE, len(order), _AT_ONCE)
        ):  # of like length, to spare padding
            pieces, real, sides = (
                pad_sequence([torch.tensor(getattr(pairs[n], part)) for n in group], True).to(self._device)
                for part in ("ids", "attention_mask", "type_ids")
            )
            scores[group] = (
                self._network(pieces, real, token_type_ids=sides).logits[:, 0].float().cpu().numpy()
            )
        return scores


def _in_context(text: Searchable, unit: int) -> str:
    """A paragraph after its title, or a turn after the question that it answers."""
    if text.index.is_turn.values[unit]:
        before = [last for last in text.sentences(unit - 1)[-1:] if "?" in last] if unit else []
    else:
        before = [f"{title}:"] if (title := text.title(unit)) else []
    return " ".join([*before, *text.sentences(unit)])
