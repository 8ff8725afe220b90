"""The options that the user left open, chosen from the size and kind of the data."""

import math
from collections.abc import Sequence
from typing import Any

from dynmem.config import Config
from dynmem.data.corpus import Encoded
from dynmem.data.vocabulary import Vocabulary
from dynmem.errors import DynmemError
from dynmem.skills.skill import Skill
from dynmem.training.classic_defaults import DMN, DMN_PLUS

# Few words in regular sentences need only a small network. Each later table changes the ones before it.
_REGULAR = {
    "width": 64,
    "word_width": 64,
    "layers": 0,
    "dropout": 0.0,
    "optimiser": "soap",
    "batch_size": 32,
    "learning_rate": 2e-3,
    "weight_decay": 0.05,
    "patience": 8,
    "hide": 0.5,
}
_OPEN_TEXT = {"word_width": 192, "layers": 1, "dropout": 0.3, "patience": 4}
_PROSE = {"word_width": 64, "layers": 0, "dropout": 0.4, "batch_size": 16}
_WRITING = {"word_width": 256, "layers": 2, "dropout": 0.2, "batch_size": 64}
_FINE_TUNED = {"layers": 0, "dropout": 0.1, "batch_size": 16, "learning_rate": 1e-3}
_FROZEN = {"layers": 1, "dropout": 0.2, "learning_rate": 1e-3}

REGULAR_WORDS = 1000  # at most, entities aside
_FACT_PASSES, _WORD_PASSES, _MOST_CLASSIC_PASSES = 4, 2, 6
_MANY_EXAMPLES, _MANY_REGULAR_EXAMPLES, _LARGE_BATCH = 50_000, 5000, 128
_STEPS, _PROSE_STEPS, _FINE_TUNING_STEPS = 2000, 400, 400
# Regular text can sit on a long plateau, and stops early once it is solved or overfits.
_REGULAR_STEPS, _REGULAR_EPOCHS = 6000, 12
_LEAST_EPOCHS, _FINE_TUNING_EPOCHS, _WRITING_EPOCHS, _JOINT_EPOCHS, _MOST_EPOCHS = 3, 2, 5, 2, 400


def choose_defaults(
    config: Config,
    skills: Sequence[Skill],
    examples: Sequence[Encoded],
    vocabulary: Vocabulary,
    encoder_width: int | None,
    reads_prose: bool,
) -> Config:
    if encoder_width and config.word_width not in (None, encoder_width):
        raise DynmemError(f"word_width: the encoder's is {encoder_width}, and cannot be set")
    given = config.model_dump(exclude_none=True) | ({"word_width": encoder_width} if encoder_width else {})
    if config.model == "fast":
        return Config.parse(_fast(config, skills, len(examples), vocabulary, reads_prose) | given)
    return Config.parse(_classic(config, examples) | given)


def _fast(
    config: Config, skills: Sequence[Skill], examples: int, vocabulary: Vocabulary, reads_prose: bool
) -> dict[str, Any]:
    reads_words = [skill.reads_words for skill in skills]
    chosen: dict[str, Any] = _REGULAR | {"passes": _WORD_PASSES if all(reads_words) else _FACT_PASSES}
    steps, least_epochs = _REGULAR_STEPS, _REGULAR_EPOCHS
    if any(reads_words) or len(vocabulary.words) - len(vocabulary.entities) > REGULAR_WORDS:
        chosen, steps, least_epochs = chosen | _OPEN_TEXT, _STEPS, _LEAST_EPOCHS
    if reads_prose and len(skills) == 1:
        chosen, steps = chosen | _PROSE, _PROSE_STEPS
    if any(skill.answer.kind == "text" for skill in skills):
        chosen, least_epochs = chosen | _WRITING, _WRITING_EPOCHS
    # A small network's step is mostly overhead, so it takes large batches as soon as there are enough.
    if examples > (_MANY_EXAMPLES if chosen["layers"] or reads_prose else _MANY_REGULAR_EXAMPLES):
        chosen["batch_size"] = _LARGE_BATCH
    if len(skills) > 1 and examples > _MANY_EXAMPLES and chosen["layers"]:
        least_epochs = _JOINT_EPOCHS  # as an epoch goes through most skills several times
    if config.freeze_encoder:
        chosen, steps, least_epochs = chosen | _FROZEN, min(steps, _STEPS), _LEAST_EPOCHS
    elif config.encoder:
        chosen, steps, least_epochs = chosen | _FINE_TUNED, _FINE_TUNING_STEPS, _FINE_TUNING_EPOCHS
    epochs = math.ceil(steps * (config.batch_size or chosen["batch_size"]) / examples)
    return chosen | {"epochs": min(max(epochs, least_epochs), _MOST_EPOCHS)}


def practice_needed(skill: Skill, reads_prose: bool) -> int:
    """The least epochs of a model with this skill alone."""
    if skill.answer.kind == "text":
        return _WRITING_EPOCHS
    return _LEAST_EPOCHS if skill.reads_words or reads_prose else _REGULAR_EPOCHS


def _classic(config: Config, examples: Sequence[Encoded]) -> dict[str, Any]:
    chosen: dict[str, Any] = {"layers": 0, "optimiser": "adamw"} | (
        DMN if config.model == "dmn" else DMN_PLUS
    )
    if longest := max(len(example.evidence or ()) for example in examples):
        chosen["passes"] = min(longest + 1, _MOST_CLASSIC_PASSES)  # one more picks end-of-passes
    return chosen
