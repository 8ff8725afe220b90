"""Turning encoded examples into a batch of tensors, with no Python loop over words."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import torch

from dynmem.data.corpus import Corpus, Encoded, Ints
from dynmem.data.vocabulary import UNKNOWN, Vocabulary
from dynmem.network.batch import NO_TARGET, Batch, Mentions, Sentences, Spellings
from dynmem.network.names import name_word
from dynmem.text import word_key

# From a batch's spellings to those whose shape and parts stand in for them, and which are shown as unknown.
Disguise = Callable[[Ints], tuple[Ints, np.ndarray]]
tensor = torch.from_numpy


class Speller:
    """Remembers what the network needs of recent spellings."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.describe = lru_cache(maxsize=2**16)(self._describe)

    def _describe(self, spelling: str) -> tuple[int, list[int], list[float]]:
        key = word_key(spelling)
        return name_word(key), *self.vocabulary.features(spelling, key)


class Collator:
    """Makes batches from the examples of one finished corpus."""

    def __init__(self, corpus: Corpus, speller: Speller) -> None:
        self.words, self.lengths = np.array(corpus.words, np.int64), np.array(corpus.lengths, np.int64)
        self.starts = _starts(self.lengths)
        described = list(map(speller.describe, corpus.spellings))
        self.names = np.array([name for name, _, _ in described], np.int64)
        self.keys = np.unique(self.names, return_inverse=True)[1]
        self.features, self.feature_counts = _flatten([features for _, features, _ in described])
        self.feature_weights = np.fromiter(chain.from_iterable(w for _, _, w in described), np.float32)
        self.feature_starts = _starts(self.feature_counts)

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
        features[starts[unknown]] = UNKNOWN
        return Spellings(tensor(features), tensor(self.feature_weights[index]), tensor(starts))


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
