"""The tensors that every network reads.

Axes, throughout the package: B examples, T units of an example (its facts, or its words), P passes,
U distinct sentences of the batch, N their words, V their distinct spellings, M mentions (the words of
every context, repeats included), W mentions of one example, S steps of an answer, C choices,
E word width, H memory width, R roles, D width of a row of the word table.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import torch
from torch import Tensor

NO_TARGET = -1


@dataclass(frozen=True)
class Tensors:
    def to(self, device: torch.device) -> Self:
        if device.type == "cpu":  # where batches are made
            return self
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved = {name: v.to(device) for name, v in values.items() if isinstance(v, Tensor | Tensors)}
        return replace(self, **moved)


@dataclass(frozen=True)
class Spellings(Tensors):
    """A bag of features for each of V spellings: the word itself, then its shape and its parts."""

    features: Tensor
    weights: Tensor  # one for each feature
    starts: Tensor  # V
    vector: Tensor  # V, among the pretrained vectors from 1, or 0


@dataclass(frozen=True)
class Sentences(Tensors):
    """The distinct sentences, shortest first, laid end to end. Sentence 0 is empty and stands for padding."""

    spellings: Spellings
    spelling: Tensor  # N, of each word
    sentence: Tensor  # N, of each word
    position: Tensor  # N, in its sentence
    room: Tensor  # N, the words from this one to its sentence's end
    # N 3: a constant, whether the word is an entity, and its place among its sentence's entities from -1 to 1
    standing: Tensor
    lengths: Tensor  # U
    starts: Tensor  # U


@dataclass(frozen=True)
class Mentions(Tensors):
    """Words as they occur in the examples, in reading order."""

    word: Tensor  # M, among the N words
    unit: Tensor  # M, among the B*T units; for a question's words, among the B questions
    row: Tensor  # M, of the word table, which has a row for each distinct word of each example


@dataclass(frozen=True)
class Rows(Tensors):
    """What is known of the word in each row of the word table."""

    asked: Tensor  # whether the question holds it
    is_entity: Tensor  # whether it is unknown, or known to stand for someone or something
    rarity: Tensor  # from 0 for the commonest word in training to 1 for an unknown one


@dataclass(frozen=True)
class Titles(Tensors):
    """The words of each fact's title, and each fact's paragraph."""

    unit: Tensor
    row: Tensor
    paragraph: Tensor  # B*T, rising through the batch


@dataclass(frozen=True)
class Batch(Tensors):
    sentences: Sentences
    question: Tensor  # B, sentences
    reads_words: bool
    units: Tensor  # B T, sentences; or words where `reads_words`, all from one sentence an example
    is_unit: Tensor  # B T, false on padding, which comes last; T is at least 1
    evidence: Tensor  # B T, the place of a unit in the labelled evidence from 1, or 0
    has_evidence: Tensor  # B, whether the example is labelled with evidence
    is_labelled: bool  # whether any is
    distractors: Tensor  # sentences that no question is about

    mentions: Mentions
    question_mentions: Mentions
    rows: Rows
    question_weight: Tensor  # B, the rarity of its rows, summed
    titles: Titles | None
    mention_grid: Tensor  # B W, mentions; M on padding
    names: Tensor  # M, equal for equal words (see `network.names`)
    in_focus: Tensor  # M
    has_focus: bool

    target: Tensor  # B S, as the kind of answer encodes it; NO_TARGET on padding
    choices: Tensor  # B C S, encoded as targets are
    choice_sentences: Tensor  # B C, 0 on padding
