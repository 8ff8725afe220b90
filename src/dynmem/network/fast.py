"""The default model, `fast`, as a choice of the input, question and memory modules."""

from dynmem.config import Config
from dynmem.network.episodic.fast import ROLES, FastMemory
from dynmem.network.input.fast import FastInput
from dynmem.network.input.words import LstmEncoder, WindowEncoder
from dynmem.network.question.fast import FastQuestion


def fast_modules(config: Config, features: int) -> tuple[FastInput, FastQuestion, FastMemory]:
    word_width, width, layers, dropout = map(config.chosen, ("word_width", "width", "layers", "dropout"))
    encoder = (
        LstmEncoder(features, word_width, layers, dropout)
        if layers
        else WindowEncoder(features, word_width, dropout)
    )
    return (
        FastInput(encoder, word_width, width, ROLES),
        FastQuestion(word_width, width),
        FastMemory(width, config.chosen("passes")),
    )
