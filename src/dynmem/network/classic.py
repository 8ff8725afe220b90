"""The published models, `dmn` and `dmn+`, as choices of the input, question and memory modules."""

from copy import deepcopy

from dynmem.config import Config
from dynmem.network.episodic.dmn import DmnMemory
from dynmem.network.episodic.dmn_plus import DmnPlusMemory
from dynmem.network.input.fusion import FusionInput
from dynmem.network.input.gru import GruInput
from dynmem.network.question.gru import GruQuestion
from dynmem.network.recurrence import Gru


def dmn_modules(
    config: Config, features: int, *, supervised: bool
) -> tuple[GruInput, GruQuestion, DmnMemory]:
    word_width, width, passes, dropout = _sizes(config)
    softmax = config.episode == "softmax"
    reader = GruInput(features, word_width, width, dropout, whole_story=config.input_scope == "story")
    return (
        reader,
        GruQuestion(
            deepcopy(reader.gru)
        ),  # from the start, like words give a question and a fact like states
        DmnMemory(width, passes, dropout, config.gate_features, softmax=softmax, supervised=supervised),
    )


def dmn_plus_modules(
    config: Config, features: int, *, supervised: bool = False
) -> tuple[FusionInput, GruQuestion, DmnPlusMemory]:
    word_width, width, passes, dropout = _sizes(config)
    return (
        FusionInput(features, word_width, width, dropout),
        GruQuestion(Gru(word_width, width)),
        DmnPlusMemory(width, passes, dropout, supervised=supervised),
    )


def _sizes(config: Config) -> tuple[int, int, int, float]:
    if config.word_width is None or config.width is None or config.passes is None or config.dropout is None:
        raise ValueError("word_width, width, passes and dropout must be chosen before a network is built")
    return config.word_width, config.width, config.passes, config.dropout
