"""All that the ready reader has learned, as one JSON file and one safetensors file."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from dynmem.answering.ready.lexicon import Lexicon
from dynmem.errors import DynmemError
from dynmem.folder import MANIFEST, WEIGHTS, PathLike, model_file, writing

PACKAGED = Path(__file__).parent / "packaged"
ANSWER_MODEL = "deepset/tinyroberta-squad2"
_FORMAT_VERSION = 2
_NETWORKS = ("passage_gate", "sentence_gate", "adapter", "confidence")

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Weights:
    lexicon: Lexicon = field(default_factory=Lexicon)
    passage_gate: Arrays = field(default_factory=dict)
    sentence_gate: Arrays = field(default_factory=dict)
    adapter: Arrays = field(default_factory=dict)
    confidence: Arrays = field(default_factory=dict)
    answer_model: str = ANSWER_MODEL  # that the adapter was trained on
    summary: dict[str, Any] | None = None  # of the run that adapted them to a user's examples

    def save(self, folder: PathLike) -> None:
        arrays = {
            f"{network}/{name}": np.ascontiguousarray(
                array, np.float16 if network == "adapter" else np.float32
            )
            for network in _NETWORKS
            for name, array in getattr(self, network).items()
        }
        ready = {"answer_model": self.answer_model, "summary": self.summary, "lexicon": vars(self.lexicon)}
        manifest = json.dumps({"format_version": _FORMAT_VERSION, "ready": ready}, ensure_ascii=False)
        with writing(folder) as path:
            (path / MANIFEST).write_text(manifest + "\n", encoding="utf-8")
            (path / WEIGHTS).write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        networks: defaultdict[str, Any] = defaultdict(dict)
        try:
            manifest = json.loads(model_file(folder, MANIFEST).read_bytes())
            if manifest["format_version"] <= _FORMAT_VERSION:
                for key, array in load_file(model_file(folder, WEIGHTS)).items():
                    network, name = key.split("/")
                    networks[network][name] = array
                return cls(
                    **manifest["ready"] | {"lexicon": Lexicon(**manifest["ready"]["lexicon"])}, **networks
                )
        except (OSError, ValueError, KeyError, TypeError, RecursionError, SafetensorError) as error:
            raise DynmemError(f"{folder}: the model is incomplete or damaged ({error})") from None
        raise DynmemError(f"{folder}: saved by a newer dynmem, so upgrade this one")


def load_adapted(folder: PathLike) -> Weights:
    """Adapting changes no shape, so any other shape is damage."""
    weights = Weights.load(folder)
    for network in _NETWORKS:
        found, expected = getattr(weights, network), getattr(packaged(), network)
        if _shapes(found) != _shapes(expected) or not all(np.isfinite(part).all() for part in found.values()):
            raise DynmemError(f"{folder}: the model is damaged (its {network} is not a ready reader's)")
    return weights


def _shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}


@cache
def packaged() -> Weights:
    return Weights.load(PACKAGED)
