"""Finding the few facts of a long text whose gates open.

A shut fact changes nothing, so those few, with their neighbours, give the answer that the whole text would.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from dynmem import limits
from dynmem.answering.shelf import Shelf
from dynmem.data.corpus import Ints
from dynmem.errors import DataError
from dynmem.network.batch import Batch, Rows
from dynmem.network.episodic.fast import FastMemory
from dynmem.network.episodic.linked_pass import (
    OVERRIDDEN,
    ROW_WIDTH,
    LinkedPass,
    PassState,
    Scene,
    gate_weights,
)
from dynmem.network.episodic.links import Links
from dynmem.network.episodic.overlap import Overlap
from dynmem.network.episodic.reach import hear, within_reach

_FACTS_A_CALL = 4096
_MARGIN = 0.01  # for rounding: a fact this close to opening is kept too


class Search:
    """One question's passes over the facts in some `slots` of a shelf.

    `batch` holds the question alone, and `names` the names of its words.
    """

    def __init__(self, shelf: Shelf, slots: np.ndarray, batch: Batch, names: Sequence[int]) -> None:
        network = shelf.network
        assert isinstance(network.memory, FastMemory)
        self.shelf, self.slots, self.batch, self.module = shelf, slots, batch, network.memory
        facts = network.input(batch)
        self.question = self.memory = network.question(batch, facts)
        rows = zip(names, batch.question_mentions.row.tolist(), strict=True)
        asked = {shelf.keys[name]: row for name, row in rows if name in shelf.keys}
        self.asked = np.fromiter(asked, np.int64)

        # The word table and `heard` have a row for each key; the weights, a place for each kept fact.
        self.table = self.question.new_zeros(len(shelf.keys), ROW_WIDTH)
        written = self.module.write_question(batch, facts.roles, self.question)
        self.table[self._tensor(self.asked)] = written[list(asked.values())]
        self.heard = np.zeros(len(shelf.keys), bool)
        self.heard[self.asked] = shelf.is_entity.values[self.asked]
        self.kept = np.zeros(0, np.int64)
        self.weights, self.log_unused = self.question.new_zeros(1, 2, 0), self.question.new_zeros(1, 0)

    def run(self, phrases: Sequence[Sequence[int]]) -> Ints:
        """The places of the facts that matter. One fact must hold all the names of each of the `phrases`."""
        # The latest fact on each thing asked about shows whether the text mentions it.
        holding = {key: self._holding(np.array([key])) for key in np.flatnonzero(self.heard).tolist()}
        keys, nowhere = self.shelf.keys, self.kept[:0]
        wholes = ([holding.get(keys.get(name, -1), nowhere) for name in names] for names in phrases)
        mentions = [*holding.values(), *(reduce(np.intersect1d, parts) for parts in wholes)]
        self._keep(np.concatenate([[0], *(places[-1:] for places in mentions)]))
        linked, searched = self.kept[:0], np.zeros_like(self.heard)
        for number, one_pass in enumerate(self.module.passes):
            assert isinstance(one_pass, LinkedPass)
            if number in self.module.reach.idle_passes:
                self._advance(one_pass, idle=True)
                continue
            if not self.module.reach.follows_links:
                linked = np.arange(len(self.slots))
            elif len(new := np.flatnonzero(self.heard & ~searched)):
                linked, searched = np.union1d(linked, self._holding(new)), self.heard.copy()
            found = self._opening(one_pass, np.union1d(linked, self.kept))
            self._keep(np.concatenate([found - 1, found, found + 1]).clip(0, len(self.slots) - 1))
            self._advance(one_pass)
        return self.kept

    def _holding(self, keys: Ints) -> Ints:
        return np.flatnonzero(self.shelf.holding(keys)[self.slots])

    def _opening(self, one_pass: LinkedPass, places: Ints) -> Ints:
        """Those of the places that the pass gives weight to."""
        parts, size = [], max(_FACTS_A_CALL, len(self.kept))
        for part in np.split(places, range(size, len(places), size)):
            both = np.union1d(part, self.kept)  # a fact is told where it lies among the kept ones
            scene, state, keys = self._set_out(both)
            _, logits = one_pass.judge(scene, state, self._allowed(scene, state, keys))
            parts.append(logits[..., self._tensor(both.searchsorted(part))])
        logits, shut = torch.cat(parts, 2), self.module.shut
        has_weight = gate_weights(logits, logits > shut + _MARGIN) > OVERRIDDEN / 2
        return places[(has_weight & (logits > shut - _MARGIN)).any(1)[0].cpu().numpy()]

    def _keep(self, places: Ints) -> None:
        kept = np.union1d(self.kept, places)
        if self.shelf.lengths.values[self.slots[kept]].sum() > limits.WORDS_AT_ONCE:
            raise DataError(
                f"this question opens the gates on more than the limit of {limits.WORDS_AT_ONCE:,} words; "
                "train with distractors, or with evidence labels"
            )
        self.weights, self.log_unused = self._spread(self.weights, kept), self._spread(self.log_unused, kept)
        self.kept = kept

    def _advance(self, one_pass: LinkedPass, *, idle: bool = False) -> None:
        scene, state, keys = self._set_out(self.kept)
        state = one_pass(scene, state, None if idle else self._allowed(scene, state, keys))
        self.memory, self.weights, self.log_unused = state.memory, state.weights, state.log_unused
        self.table[self._tensor(keys)] = state.table
        heard, is_entity = self._tensor(self.heard[keys]), self._tensor(self.shelf.is_entity.values[keys])
        self.heard[keys] = hear(heard, is_entity, scene.links, -torch.expm1(state.log_unused)).cpu().numpy()

    def _set_out(self, places: Ints) -> tuple[Scene, PassState, Ints]:
        """What a pass over these facts sees, and the key of each row of its table."""
        shelf, slots, tensor = self.shelf, self.slots[places], self._tensor
        unit, words = shelf.mentions(slots)
        keys, row = np.unique(np.concatenate([shelf.words.values[words], self.asked]), return_inverse=True)
        links = Links(
            tensor(unit), tensor(row[: len(unit)]), tensor(shelf.roles.values[words]), len(slots), len(keys)
        )
        overlap = None
        if self.module.sees_overlap:
            known = np.isin(keys, self.asked), shelf.is_entity.values[keys], shelf.rarity.values[keys]
            overlap = Overlap(links, Rows(*map(tensor, known)), self.batch.question_weight, None)
        units = tensor(shelf.vectors.values[slots])[None]
        weights, log_unused = self._spread(self.weights, places), self._spread(self.log_unused, places)
        state = PassState(self.memory, self.table[tensor(keys)], weights, log_unused, log_unused, units)
        return Scene(self.question, units, links, overlap, self.module.shut), state, keys

    def _allowed(self, scene: Scene, state: PassState, keys: Ints) -> Tensor:
        if not self.module.reach.follows_links:
            return torch.ones_like(state.log_unused, dtype=torch.bool)
        return within_reach(self._tensor(self.heard[keys]), scene.links, state.weights)

    def _spread(self, values: Tensor, places: Ints) -> Tensor:
        """From the kept facts to `places`, which include them."""
        spread = values.new_zeros(*values.shape[:-1], len(places))
        return spread.index_copy_(-1, self._tensor(places.searchsorted(self.kept)), values)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.question.device)
