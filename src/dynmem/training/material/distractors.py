"""Irrelevant text in training: the sieve learns to shut it out, and the passes to ignore what gets in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import torch

from dynmem.data.collate import Collator
from dynmem.data.corpus import Corpus, Encoded
from dynmem.data.vocabulary import UNKNOWN, Vocabulary
from dynmem.errors import DataError
from dynmem.formats import read_text
from dynmem.formats.folders import files_of
from dynmem.network.input.fast import FastInput
from dynmem.network.network import Network
from dynmem.skills.frames import frame_of
from dynmem.text import split_sentences, word_key

_MOST_SENTENCES, _LONGEST = 200_000, 400  # characters
_RANDOM, _HARD = 16, 32  # in each step
_MINED, _KEPT, _MINING_BATCH = 4096, 256, 256
_COMMON_WORDS, _LEAST_USES, _ALIKE = 500, 10, 0.05
_SAMPLE = 2000  # examples
_MISSES_A_WORD = 20
_FOOLING = -2.0  # the sieve's logit
_MIXED_SHARE, _MOST_MIXED = 0.25, 8


def read_distractors(paths: Iterable[str], corpus: Corpus, random: np.random.Generator) -> list[int]:
    """Add the sentences of some files to the corpus. One that it has already is no distractor."""
    sentences: dict[str, None] = {}
    for text in (read_text(file) for path in paths for file in files_of(path)):
        sentences |= dict.fromkeys(
            text[start : min(end, start + _LONGEST)] for start, end in split_sentences(text)
        )
    texts, known = list(sentences), len(corpus.lengths)
    numbers = [corpus.sentence(texts[index]) for index in random.permutation(len(texts))[:_MOST_SENTENCES]]
    if not (new := [number for number in numbers if number >= known]):
        raise DataError("the distractors hold no sentence that the examples do not", ", ".join(paths))
    return new


def common_words(
    distractors: Sequence[int], examples: Sequence[Encoded], corpus: Corpus, vocabulary: Vocabulary
) -> list[str]:
    """The commonest words that only distractors have. Once known, they are not taken for new names.

    Distractors that have the patterns of facts give none, as their words may well be names.
    """
    keys = list(map(word_key, corpus.spellings))
    plain, starts = set(vocabulary.words) - set(vocabulary.entities), [0, *accumulate(corpus.lengths)]

    def words(sentence: int) -> list[str]:
        return [keys[spelling] for spelling in corpus.words[starts[sentence] : starts[sentence + 1]]]

    def pattern(sentence: int) -> tuple[str | None, ...]:
        return frame_of(words(sentence), lambda word: word not in plain)

    sample = examples[:: 1 + len(examples) // _SAMPLE]
    of_facts = set(map(pattern, {sentence for example in sample for sentence in example.sentences}))
    alike = (
        found
        for found in map(pattern, distractors)
        if found in of_facts and any(word.isalnum() for word in found if word)
    )
    if sum(1 for _ in alike) > _ALIKE * len(distractors):
        return []
    uses = Counter(
        word for sentence in distractors for word in words(sentence) if vocabulary.number(word) == UNKNOWN
    )
    return [word for word, count in uses.most_common(_COMMON_WORDS) if count >= _LEAST_USES]


def near_misses(
    common: Sequence[str], examples: Sequence[Encoded], corpus: Corpus, random: np.random.Generator
) -> list[int]:
    """Add facts in which a word or two have given way to a `common` word of the distractors."""
    facts = [
        sentence
        for example in examples[:_SAMPLE]
        for sentence in example.sentences
        if corpus.lengths[sentence]
    ]
    spellings, starts, added = list(corpus.spellings), [0, *accumulate(corpus.lengths)], []
    for sentence in random.choice(facts, _MISSES_A_WORD * len(common)) if facts else ():
        words = [spellings[word] for word in corpus.words[starts[sentence] : starts[sentence + 1]]]
        place = random.integers(len(words))
        words[place : place + random.integers(1, 3)] = [common[int(random.integers(len(common)))]]
        added.append(corpus.sentence(tuple(words)))
    return added


class Distractors:
    def __init__(
        self, sentences: Sequence[int], first: int, collate: Collator, random: np.random.Generator
    ) -> None:
        """No fact of a training example has the number `first`, or a higher one."""
        self.sentences, self.collate, self.random = np.array(sentences), collate, random
        self.first = first
        self.hard, self.fooling = self.sentences[:_KEPT], self.sentences[:0]

    def draw(self) -> list[int]:
        """Sentences for one step's sieve: some at random, and more of those that look most like facts."""
        return [*self.random.choice(self.sentences, _RANDOM), *self.random.choice(self.hard, _HARD)]

    def mix_into(self, example: Encoded) -> Encoded:
        """Sometimes put sentences that get through the sieve among an example's facts."""
        if not len(self.fooling) or example.titles or self.random.random() >= _MIXED_SHARE:
            return example
        added = self.random.choice(self.fooling, self.random.integers(1, _MOST_MIXED + 1))
        gaps = np.sort(self.random.integers(example.units + 1, size=len(added)))
        return replace(
            example,
            sentences=np.insert(np.array(example.sentences, np.int64), gaps, added).tolist(),
            units=example.units + len(added),
            words=example.words + int(self.collate.lengths[added].sum()),
            evidence=example.evidence and [index + int((gaps <= index).sum()) for index in example.evidence],
        )

    @torch.no_grad()
    def mine(self, network: Network) -> None:
        """Keep the sentences that the sieve likes best, of those kept so far and a fresh sample."""
        assert network.sieve
        assert isinstance(network.input, FastInput)
        tried = np.unique([*self.hard, *self.random.choice(self.sentences, _MINED)])
        logits = []
        for part in np.split(tried, range(_MINING_BATCH, len(tried), _MINING_BATCH)):
            sentences, places, _ = self.collate.sentences(part)
            sentences = sentences.to(network.device)
            logits.append(network.sieve(sentences, network.input.encoder(sentences)).cpu().numpy()[places])
        scores = np.concatenate(logits)
        best = np.argsort(-scores, kind="stable")[:_KEPT]
        self.hard, self.fooling = tried[best], tried[scores > _FOOLING]
