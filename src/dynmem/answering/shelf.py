"""The encodings of facts, kept for any number of questions. Each distinct sentence is encoded once."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse

import numpy as np
import torch

from dynmem.data.collate import Collator
from dynmem.data.column import Column
from dynmem.data.corpus import Corpus, Ints
from dynmem.data.runs import runs
from dynmem.data.spelling import Speller
from dynmem.network.episodic.linked_pass import ROLES
from dynmem.network.input.fast import FastInput
from dynmem.network.network import Network

SIEVED = -1  # the slot of a sentence that the sieve shut out
_SENTENCES_AT_ONCE, _WORDS_A_CALL = 20_000, 4096


class Shelf:
    def __init__(self, network: Network, speller: Speller, width: int) -> None:
        self.network, self.speller = network, speller
        self.slots: dict[str, int] = {}
        self.keys: dict[int, int] = {}  # from a word's name to its number
        # For each slot, then each of their words end to end, then each key.
        self.vectors, self.starts, self.lengths = (
            Column(np.float32, width),
            Column(np.int64),
            Column(np.int32),
        )
        self.words, self.roles = Column(np.int32), Column(np.float32, ROLES)
        self.is_entity, self.rarity = Column(bool), Column(np.float32)

    def add(self, facts: Sequence[str]) -> np.ndarray:
        """The slot of each fact."""
        new = list(dict.fromkeys(filterfalse(self.slots.__contains__, facts)))
        for start in range(0, len(new), _SENTENCES_AT_ONCE):
            self._encode(new[start : start + _SENTENCES_AT_ONCE])
        return np.fromiter(map(self.slots.__getitem__, facts), np.int32, len(facts))

    def holding(self, keys: Ints) -> np.ndarray:
        """For each slot, whether it has a word with one of the keys."""
        found = np.zeros(len(self.starts), bool)
        words = np.flatnonzero(np.isin(self.words.values, keys.astype(np.int32)))
        found[np.searchsorted(self.starts.values, words, "right") - 1] = True
        return found

    def mentions(self, slots: np.ndarray) -> tuple[Ints, Ints]:
        """For each word of some slots: its place among them, and among `words` and `roles`."""
        return runs(self.starts.values[slots], self.lengths.values[slots].astype(np.int64))

    def export(self, slots: np.ndarray) -> dict[str, np.ndarray]:
        """The encodings of some slots, and nothing of any other."""
        words = self.mentions(slots)[1]
        keys, numbers = np.unique(self.words.values[words], return_inverse=True)
        return {
            "vectors": self.vectors.values[slots],
            "lengths": self.lengths.values[slots],
            "words": numbers.astype(np.int32),
            "roles": self.roles.values[words],
            "names": np.fromiter(self.keys, np.int64)[keys],
            "is_entity": self.is_entity.values[keys],
            "rarity": self.rarity.values[keys],
        }

    def store(self, arrays: Mapping[str, np.ndarray]) -> int:
        """Take encodings in the form that `export` gives, and return the slot of the first."""
        first, lengths = len(self.starts), arrays["lengths"]
        words = self._keys(arrays["names"], arrays["is_entity"], arrays["rarity"])[arrays["words"]]
        self._append(arrays["vectors"], lengths, words, arrays["roles"])
        return first

    @torch.inference_mode()
    def _encode(self, facts: Sequence[str]) -> None:
        network, corpus = self.network, Corpus()
        assert isinstance(network.input, FastInput)
        numbers = np.fromiter(map(corpus.sentence, facts), np.int64, len(facts))
        filler = corpus.sentence(".")  # an encoder needs a word, and facts may have none
        collate, slots = Collator(corpus, self.speller), np.empty(len(facts), np.int64)
        keys = self._keys(collate.names, collate.is_entity, collate.rarity)
        order = collate.lengths[numbers].argsort(kind="stable")
        calls = collate.lengths[numbers[order]].cumsum() // _WORDS_A_CALL
        for part in np.split(order, np.flatnonzero(np.diff(calls)) + 1):
            sentences, places, spellings = collate.sentences(np.append(numbers[part], filler))
            lengths, kept = sentences.lengths.numpy(), np.ones(len(sentences.lengths), bool)
            sentences = sentences.to(network.device)
            encoded = network.input.encode(sentences)
            assert encoded.sentences is not None
            assert encoded.roles is not None
            if network.sieve:
                kept = (network.sieve(sentences, encoded.words) > 0).cpu().numpy()
            slots[part] = np.where(kept, len(self.starts) + kept.cumsum() - 1, SIEVED)[places[:-1]]
            of_kept = kept.repeat(lengths)
            vectors, roles = encoded.sentences.cpu().numpy(), encoded.roles.cpu().numpy()
            self._append(vectors[kept], lengths[kept], keys[spellings[of_kept]], roles[of_kept])
        self.slots.update(zip(facts, slots.tolist(), strict=True))

    def _keys(self, names: np.ndarray, is_entity: np.ndarray, rarity: np.ndarray) -> np.ndarray:
        keys = np.array([self.keys.setdefault(name, len(self.keys)) for name in names.tolist()], np.int32)
        distinct, first = np.unique(keys, return_index=True)
        new = first[distinct >= len(self.is_entity)]
        self.is_entity.extend(is_entity[new])
        self.rarity.extend(rarity[new])
        return keys

    def _append(self, vectors: np.ndarray, lengths: np.ndarray, words: np.ndarray, roles: np.ndarray) -> None:
        self.starts.extend(len(self.words) + lengths.cumsum() - lengths)
        self.lengths.extend(lengths)
        self.vectors.extend(vectors)
        self.words.extend(words)
        self.roles.extend(roles)
