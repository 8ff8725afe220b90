"""The answer module: a pretrained extractive model, with a low-rank adapter and hints from the passes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from dynmem.answering.ready.hub import load_pretrained, placement
from dynmem.answering.ready.weights import Weights
from dynmem.answering.ready.window import Window
from dynmem.errors import DynmemError


def load_base(name: str) -> tuple[Any, Any]:
    return load_pretrained(name, "AutoModelForQuestionAnswering")


def fingerprint(network: Any) -> np.ndarray:
    """A few weights, which tell the model that an adapter was trained on from any other."""
    return network.qa_outputs.weight[0, :32].detach().cpu().bfloat16().half().numpy()


def span_logits(
    network: Any, hint_vectors: torch.Tensor, pieces: torch.Tensor, hints: torch.Tensor, real: Any = None
) -> torch.Tensor:  # window, start or end, piece
    vectors = network.get_input_embeddings()(pieces)
    output = network(inputs_embeds=vectors + (hints @ hint_vectors).to(vectors.dtype), attention_mask=real)
    return torch.stack([output.start_logits, output.end_logits], 1).float()


def merge(network: Any, adapter: Mapping[str, np.ndarray]) -> None:
    """Adding the adapter into the weights makes it cost nothing."""
    for name, layer in network.named_modules():
        if f"{name}.up" in adapter:
            up, down = (
                torch.tensor(adapter[f"{name}.{part}"], dtype=torch.float32) for part in ("up", "down")
            )
            layer.weight.addmm_(up, down)


class AnswerModel:
    def __init__(self, weights: Weights, name: str | None = None, device: str = "cpu") -> None:
        self._device, dtype = placement(device)
        network, self.tokenizer = load_base(name or weights.answer_model)
        if not np.array_equal(fingerprint(network), weights.adapter["fingerprint"]):
            raise DynmemError(
                f"{name or weights.answer_model}: this is not the copy of {weights.answer_model} "
                "that the reader's adapter was trained on"
            )
        merge(network, weights.adapter)
        self._network = network.to(self._device, dtype)
        self._hint_vectors = torch.tensor(weights.adapter["hints"], dtype=torch.float32, device=self._device)

    @torch.inference_mode()
    def __call__(self, window: Window) -> np.ndarray:  # start or end, piece
        pieces, hints = (
            torch.from_numpy(part)[None].to(self._device) for part in (window.pieces, window.hints)
        )
        return span_logits(self._network, self._hint_vectors, pieces, hints)[0].cpu().numpy()
