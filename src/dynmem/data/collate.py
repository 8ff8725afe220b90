"""Turning encoded examples into a batch of tensors, with no Python loop over words."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np
import torch

from dynmem.data.corpus import Corpus, Encoded, Ints
from dynmem.data.runs import expand, run_starts, runs
from dynmem.data.spelling import Speller
from dynmem.data.vocabulary import UNKNOWN
from dynmem.network.batch import NO_TARGET, Batch, Mentions, Rows, Sentences, Spellings, Titles

# From a batch's spellings to those whose shape and parts stand in for them, and which are shown as unknown.
Disguise = Callable[[Ints], tuple[Ints, np.ndarray]]
tensor = torch.from_numpy


class Collator:
    """Makes batches from the examples of one finished corpus."""

    def __init__(self, corpus: Corpus, speller: Speller) -> None:
        self.words, self.lengths = np.array(corpus.words, np.int64), np.array(corpus.lengths, np.int64)
        self.starts = run_starts(self.lengths)
        described = list(map(speller.describe, corpus.spellings))
        self.names = np.array([word.name for word in described], np.int64)
        self.keys = np.unique(self.names, return_inverse=True)[1]
        self.features, self.feature_counts = _flatten([word.features for word in described])
        self.feature_weights = np.fromiter(
            chain.from_iterable(word.weights for word in described), np.float32
        )
        self.feature_starts = run_starts(self.feature_counts)
        self.is_entity = np.array([word.is_entity for word in described], bool)
        self.vectors = np.array([word.vector for word in described], np.int64)
        self.rarity = np.array([word.rarity for word in described], np.float32)
        self.has_word_feature = speller.pieces is None

    def __call__(
        self,
        examples: Sequence[Encoded],
        reads_words: bool,
        disguise: Disguise | None = None,
        distractors: Sequence[int] = (),
    ) -> Batch:
        size = len(examples)
        told, _ = _flatten([example.sentences for example in examples])
        offered, choice_counts = _flatten([[number for number, _ in e.choices] for e in examples])
        asked = np.array([example.question for example in examples], np.int64)
        wanted = np.concatenate([asked, told, offered, np.array(distractors, np.int64)])
        sentences, local, spellings = self.sentences(wanted, disguise)
        asked, told, offered, ignored = _cut(local, size, len(told), len(offered))
        lengths, starts = sentences.lengths.numpy(), sentences.starts.numpy()

        units = np.array([example.units for example in examples])
        is_unit = np.arange(max(1, units.max())) < units[:, None]
        mention_sentence, word = runs(starts[told], lengths[told])  # M
        unit_places = np.flatnonzero(is_unit)
        unit = unit_places if reads_words else unit_places[mention_sentence]
        question_example, question_word = runs(starts[asked], lengths[asked])
        title_unit, title_spellings, paragraph = self._titles(examples, is_unit.shape[1])

        owners = np.concatenate([unit // is_unit.shape[1], question_example, title_unit // is_unit.shape[1]])
        mentioned = np.concatenate([spellings[word], spellings[question_word], title_spellings])
        names, row = np.unique(owners * len(self.keys) + self.keys[mentioned], return_inverse=True)
        sample = np.empty_like(names)  # a mention of each row; return_index would need a slower sort
        sample[row] = np.arange(len(row))
        row, question_row, title_row = _cut(row, len(word), len(question_word))
        is_asked, rarity = np.zeros(len(names), bool), self.rarity[mentioned[sample]]
        is_asked[question_row] = True

        word_counts = np.array([example.words for example in examples])
        evidence, in_focus = np.zeros(is_unit.shape, np.int64), np.zeros(len(word), bool)
        for marks, example, start in zip(evidence, examples, run_starts(word_counts).tolist(), strict=True):
            for place, index in enumerate(dict.fromkeys(example.evidence or ()), 1):
                marks[index] = place
            if example.focus:
                in_focus[start + example.focus.start : start + example.focus.stop] = True

        choices = _pad(*_flatten([symbols for e in examples for _, symbols in e.choices]), NO_TARGET, 1)
        return Batch(
            sentences=sentences,
            question=tensor(asked),
            reads_words=reads_words,
            units=tensor(_pad(word if reads_words else told, units, 0, 1)),
            is_unit=tensor(is_unit),
            evidence=tensor(evidence),
            has_evidence=tensor(evidence.any(1)),
            is_labelled=bool(evidence.any()),
            distractors=tensor(ignored),
            mentions=Mentions(tensor(word), tensor(unit), tensor(row)),
            question_mentions=Mentions(tensor(question_word), tensor(question_example), tensor(question_row)),
            rows=Rows(tensor(is_asked), tensor(self.is_entity[mentioned[sample]]), tensor(rarity)),
            question_weight=tensor(np.bincount(owners[sample], rarity * is_asked, size).astype(np.float32)),
            titles=Titles(*map(tensor, (title_unit, title_row, paragraph))) if len(title_unit) else None,
            mention_grid=tensor(_pad(np.arange(len(word)), word_counts, len(word), 1)),
            names=tensor(self.names[spellings[word]]),
            in_focus=tensor(in_focus),
            has_focus=bool(in_focus.any()),
            target=tensor(_pad(*_flatten([example.target for example in examples]), NO_TARGET, 1)),
            choices=tensor(_pad(choices, choice_counts, NO_TARGET, 0)),
            choice_sentences=tensor(_pad(offered, choice_counts, 0, 0)),
        )

    def sentences(self, wanted: Ints, disguise: Disguise | None = None) -> tuple[Sentences, Ints, Ints]:
        """The distinct sentences, where each wanted one is among them, and each word's spelling (N)."""
        # Shortest first, so that those of like length are neighbours.
        wanted = np.concatenate([[0], wanted])
        ranks, local = np.unique(self.lengths[wanted] * len(self.lengths) + wanted, return_inverse=True)
        distinct = ranks % len(self.lengths)
        lengths = self.lengths[distinct]
        sentence, position = expand(lengths)
        spellings = self.words[self.starts[distinct][sentence] + position]
        used_spellings, spelling = np.unique(spellings, return_inverse=True)
        bags, is_entity = self._spellings(used_spellings, disguise)
        room, standing = lengths[sentence] - position, _standing(is_entity[spelling], sentence)
        parts = map(tensor, (spelling, sentence, position, room, standing, lengths, run_starts(lengths)))
        return Sentences(bags, *parts), local[1:], spellings

    def _titles(self, examples: Sequence[Encoded], width: int) -> tuple[Ints, Ints, Ints]:
        """The unit and spelling of each word of each fact's title, and each unit's paragraph."""
        if not any(example.titles for example in examples):
            return (np.zeros(0, np.int64),) * 3
        grid = _pad(*_flatten([example.titles for example in examples]), 0, width)
        opens = np.diff(grid, axis=1, prepend=-1) != 0
        unit, word = runs(self.starts[grid.ravel()], self.lengths[grid.ravel()])
        return unit, self.words[word], opens.cumsum() - 1

    def _spellings(self, spellings: Ints, disguise: Disguise | None) -> tuple[Spellings, np.ndarray]:
        """Their features, and which are shown as entities."""
        spelled_as, unknown = disguise(spellings) if disguise else (spellings, np.zeros(len(spellings), bool))
        counts = self.feature_counts[spelled_as]
        (_, index), starts = runs(self.feature_starts[spelled_as], counts), run_starts(counts)
        features = self.features[index]
        if self.has_word_feature:
            features[starts[unknown]] = UNKNOWN
        parts = features, self.feature_weights[index], starts, self.vectors[spelled_as]
        return Spellings(*map(tensor, parts)), self.is_entity[spellings] | unknown


def _standing(is_entity: np.ndarray, sentence: Ints) -> np.ndarray:
    standing, named = np.zeros((len(sentence), 3), np.float32), sentence[is_entity]
    totals = np.bincount(named)
    standing[:, 0], standing[:, 1] = 1, is_entity
    standing[is_entity, 2] = (2 * expand(totals)[1] + 1) / totals[named] - 1
    return standing


def _cut(values: Ints, *sizes: int) -> list[Ints]:
    """Parts of the given sizes, then the rest."""
    return [values[start:stop] for start, stop in pairwise([0, *accumulate(sizes), None])]


def _flatten(rows: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    return np.fromiter(chain.from_iterable(rows), np.int64), np.fromiter(map(len, rows), np.int64)


def _pad(flat: Ints, counts: Ints, padding: int, least: int) -> Ints:
    width = counts.max(initial=least)
    padded = np.full((len(counts), width, *flat.shape[1:]), padding, np.int64)
    padded[np.arange(width) < counts[:, None]] = flat
    return padded
