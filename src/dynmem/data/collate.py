"""Turning encoded examples into a batch of tensors, with no Python loop over words."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import torch

from dynmem.data.corpus import Corpus, Encoded, Ints
from dynmem.data.spelling import Speller
from dynmem.data.vocabulary import UNKNOWN
from dynmem.network.batch import NO_TARGET, Batch, Mentions, Sentences, Spellings

# From a batch's spellings to those whose shape and parts stand in for them, and which are shown as unknown.
Disguise = Callable[[Ints], tuple[Ints, np.ndarray]]
tensor = torch.from_numpy


class Collator:
    """Makes batches from the examples of one finished corpus."""

    def __init__(self, corpus: Corpus, speller: Speller) -> None:
        self.words, self.lengths = np.array(corpus.words, np.int64), np.array(corpus.lengths, np.int64)
        self.starts = _starts(self.lengths)
        described = list(map(speller.describe, corpus.spellings))
        self.names = np.array([word.name for word in described], np.int64)
        self.keys = np.unique(self.names, return_inverse=True)[1]
        self.features, self.feature_counts = _flatten([word.features for word in described])
        self.feature_weights = np.fromiter(
            chain.from_iterable(word.weights for word in described), np.float32
        )
        self.feature_starts = _starts(self.feature_counts)
        self.is_entity = np.array([word.is_entity for word in described], bool)
        self.vectors = np.array([word.vector for word in described], np.int64)
        self.has_word_feature = speller.pieces is None

    def __call__(
        self, examples: Sequence[Encoded], reads_words: bool, disguise: Disguise | None = None
    ) -> Batch:
        size = len(examples)
        told, _ = _flatten([example.sentences for example in examples])
        offered, choice_counts = _flatten([[number for number, _ in e.choices] for e in examples])
        asked = np.array([example.question for example in examples], np.int64)

        # Number the distinct sentences shortest first, so that those of like length are neighbours.
        wanted = np.concatenate([[0], asked, told, offered])
        ranks, local = np.unique(self.lengths[wanted] * len(self.lengths) + wanted, return_inverse=True)
        distinct = ranks % len(self.lengths)
        asked, told, offered = np.split(local[1:], [size, size + len(told)])
        lengths = self.lengths[distinct]
        starts = _starts(lengths)
        sentence, position = _expand(lengths)
        spellings = self.words[self.starts[distinct][sentence] + position]  # N
        used_spellings, spelling = np.unique(spellings, return_inverse=True)

        units = np.array([example.units for example in examples])
        is_unit = np.arange(max(1, units.max())) < units[:, None]
        mention_sentence, mention_position = _expand(lengths[told])
        word = starts[told][mention_sentence] + mention_position  # M
        unit_places = np.flatnonzero(is_unit)
        unit = unit_places if reads_words else unit_places[mention_sentence]
        question_example, question_position = _expand(lengths[asked])
        question_word = starts[asked][question_example] + question_position

        owners = np.concatenate([unit // is_unit.shape[1], question_example])
        keys = self.keys[spellings[np.concatenate([word, question_word])]]
        rows, row = np.unique(owners * len(self.keys) + keys, return_inverse=True)

        word_counts = np.array([example.words for example in examples])
        evidence, in_focus = np.zeros(is_unit.shape, np.int64), np.zeros(len(word), bool)
        for marks, example, first in zip(evidence, examples, _starts(word_counts).tolist(), strict=True):
            for place, index in enumerate(dict.fromkeys(example.evidence or ()), 1):
                marks[index] = place
            if example.focus:
                in_focus[first + example.focus.start : first + example.focus.stop] = True

        choices = _pad(*_flatten([symbols for e in examples for _, symbols in e.choices]), NO_TARGET, 1)
        return Batch(
            sentences=Sentences(
                self._spellings(used_spellings, disguise),
                *map(tensor, (spelling, sentence, position, lengths, starts)),
            ),
            question=tensor(asked),
            reads_words=reads_words,
            units=tensor(_pad(word if reads_words else told, units, 0, 1)),
            is_unit=tensor(is_unit),
            evidence=tensor(evidence),
            has_evidence=tensor(evidence.any(1)),
            mentions=Mentions(tensor(word), tensor(unit), tensor(row[: len(word)])),
            question_mentions=Mentions(
                tensor(question_word), tensor(question_example), tensor(row[len(word) :])
            ),
            rows=len(rows),
            mention_grid=tensor(_pad(np.arange(len(word)), word_counts, len(word), 1)),
            names=tensor(self.names[spellings[word]]),
            in_focus=tensor(in_focus),
            has_focus=bool(in_focus.any()),
            target=tensor(_pad(*_flatten([example.target for example in examples]), NO_TARGET, 1)),
            choices=tensor(_pad(choices, choice_counts, NO_TARGET, 0)),
            choice_sentences=tensor(_pad(offered, choice_counts, 0, 0)),
        )

    def _spellings(self, spellings: Ints, disguise: Disguise | None) -> Spellings:
        spelled_as, unknown = disguise(spellings) if disguise else (spellings, np.zeros(len(spellings), bool))
        counts = self.feature_counts[spelled_as]
        owner, place = _expand(counts)
        index, starts = self.feature_starts[spelled_as][owner] + place, _starts(counts)
        features = self.features[index]
        if self.has_word_feature:
            features[starts[unknown]] = UNKNOWN
        is_entity, weights = self.is_entity[spellings] | unknown, self.feature_weights[index]
        return Spellings(*map(tensor, (features, weights, starts, is_entity, self.vectors[spelled_as])))


def _starts(counts: Ints) -> Ints:
    return counts.cumsum() - counts


def _expand(counts: Ints) -> tuple[Ints, Ints]:
    """For each item of runs laid end to end: its run, and its place in the run."""
    run = np.arange(len(counts)).repeat(counts)
    return run, np.arange(len(run)) - _starts(counts)[run]


def _flatten(rows: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    return np.fromiter(chain.from_iterable(rows), np.int64), np.fromiter(map(len, rows), np.int64)


def _pad(flat: Ints, counts: Ints, padding: int, least: int) -> Ints:
    width = counts.max(initial=least)
    padded = np.full((len(counts), width, *flat.shape[1:]), padding, np.int64)
    padded[np.arange(width) < counts[:, None]] = flat
    return padded
