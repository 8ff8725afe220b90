"""A trained reader's encodings of a growing text."""

import numpy as np

from dynmem.answering.excerpt import Excerpt
from dynmem.answering.options import Options
from dynmem.answering.predictor import Predictor
from dynmem.answering.protocol import Encoding
from dynmem.answering.shelf import SIEVED, Shelf
from dynmem.data.column import Column
from dynmem.data.passage import Passage
from dynmem.data.transcript import Transcript
from dynmem.digests import digest_weights
from dynmem.example import Example
from dynmem.memory.saved import Encodings
from dynmem.result import Answer


class TrainedEncoding:
    def __init__(self, predictor: Predictor, text: Transcript, shelf: Shelf) -> None:
        self.text, self.shelf, self._predictor = text, shelf, predictor
        self._encodes = any(map(predictor.can_skip, predictor.blueprint.skills))
        self._slots = Column(np.int32)  # of the facts that are final
        self.index: Encoding | None = None  # made by the first search

    def update(self) -> None:
        if self.index:
            self.index.update()
        if self._encodes and len(self.text.facts) > len(self._slots):
            self._slots.extend(self.shelf.add(self.text.facts[len(self._slots) :]))

    def answer(self, asked: Example, options: Options) -> Answer:
        predictor, facts = self._predictor, self.text.facts_so_far()
        self.update()
        number = predictor.router.route(asked, facts)
        if number is None:
            return predictor.refuse(asked.question)
        skill = predictor.blueprint.skills[number]
        if predictor.can_skip(skill):
            slots = np.concatenate([self._slots.values, self.shelf.add(facts[len(self._slots) :])])
            kept = predictor.narrow(skill, asked.question, self.shelf, slots)
        else:
            kept = list(range(len(facts)))
        excerpt = Excerpt(facts, kept, self.text.origin, self.text.locate)
        passage = Passage(Example(excerpt.facts, asked.question, choices=asked.choices))
        return excerpt.restore(predictor.answer_as(number, options, [passage])[0])

    def export(self) -> Encodings:
        used, numbers = np.unique(np.append(self._slots.values, SIEVED), return_inverse=True)
        return Encodings(self._digest(), self.shelf.export(used[1:]) | {"slots": numbers[:-1] - 1})

    def restore(self, saved: Encodings) -> None:
        if saved.reader == self._digest() and len(slots := saved.arrays["slots"]):
            _check_sizes(saved.arrays)
            slots = np.where(slots == SIEVED, SIEVED, slots + self.shelf.store(saved.arrays))
            self.shelf.slots.update(zip(self.text.facts, slots.tolist(), strict=True))

    def _digest(self) -> str:
        return digest_weights(self.shelf.speller.vocabulary, self.shelf.network)


def _check_sizes(arrays: dict[str, np.ndarray]) -> None:
    lengths, slots = arrays["lengths"], arrays["slots"]
    fits = len(arrays["vectors"]) == len(lengths) > slots.max() >= slots.min() >= SIEVED
    if not (
        fits and lengths.min(initial=0) >= 0 and lengths.sum() == len(arrays["words"]) == len(arrays["roles"])
    ):
        raise ValueError("its parts differ in size")
