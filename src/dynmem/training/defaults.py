"""The options that the user left open, chosen from the size and kind of the data."""

import math
from collections.abc import Sequence
from typing import Any

from dynmem.config import Config
from dynmem.data.corpus import Encoded
from dynmem.errors import DynmemError
from dynmem.skills.skill import Skill
from dynmem.training.classic_defaults import DMN, DMN_PLUS

# Few words in regular sentences: a small network, with many passes.
_REGULAR: dict[str, float] = {
    "width": 64,
    "word_width": 64,
    "layers": 0,
    "passes": 4,
    "dropout": 0.0,
    "batch_size": 32,
    "learning_rate": 2e-3,
    "weight_decay": 0.05,
    "patience": 8,
    "hide": 0.5,
}
# Open text: the work is in reading the words.
_OPEN: dict[str, float] = {
    "width": 64,
    "word_width": 192,
    "layers": 2,
    "passes": 2,
    "dropout": 0.3,
    "batch_size": 32,
    "learning_rate": 2e-3,
    "weight_decay": 0.05,
    "patience": 4,
    "hide": 0.5,
}
_WRITING: dict[str, float] = {"word_width": 256, "dropout": 0.2, "batch_size": 64, "epochs": 12}
_FINE_TUNED: dict[str, float] = {"layers": 0, "dropout": 0.1, "batch_size": 16, "learning_rate": 1e-3}
_FROZEN: dict[str, float] = {"layers": 1, "dropout": 0.2, "learning_rate": 1e-3}
_ENCODER_STEPS, _ENCODER_EPOCHS = 400, 2
_STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 2000, 6, 400
_MOST_CLASSIC_PASSES = 6


def choose_defaults(
    config: Config, skills: Sequence[Skill], examples: Sequence[Encoded], encoder_width: int | None
) -> Config:
    chosen: dict[str, Any]
    if config.model == "fast":
        chosen = {"optimiser": "soap"} | (_OPEN if any(skill.reads_words for skill in skills) else _REGULAR)
        if any(skill.answer.kind == "text" for skill in skills):
            chosen |= _WRITING
        if not all(skill.reads_words for skill in skills):
            chosen["passes"] = _REGULAR["passes"]
        steps, least_epochs = _STEPS, _LEAST_EPOCHS
        if encoder_width:
            if config.word_width not in (None, encoder_width):
                raise DynmemError(f"word_width: the encoder's is {encoder_width}, and cannot be set")
            chosen |= (_FROZEN if config.freeze_encoder else _FINE_TUNED) | {"word_width": encoder_width}
            steps, least_epochs = _ENCODER_STEPS, _ENCODER_EPOCHS
        epochs = math.ceil(steps * (config.batch_size or chosen["batch_size"]) / len(examples))
        chosen.setdefault("epochs", min(max(epochs, least_epochs), _MOST_EPOCHS))
    else:
        chosen = {"layers": 0, "optimiser": "adamw"} | (DMN if config.model == "dmn" else DMN_PLUS)
        if longest := max(len(example.evidence or ()) for example in examples):
            chosen["passes"] = min(longest + 1, _MOST_CLASSIC_PASSES)  # one more picks end-of-passes
    return Config.parse(chosen | config.model_dump(exclude_none=True))
