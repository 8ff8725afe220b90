"""From examples to answers: route, narrow long contexts, batch, run the network, decide and explain."""

import gc
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from dynmem import limits
from dynmem.answering.abstain import EMPTY_CONTEXT, decline, unknown_question
from dynmem.answering.by_sentence import by_sentence
from dynmem.answering.deciding import answers_needed, decide, find_named
from dynmem.answering.excerpt import Excerpt
from dynmem.answering.explain import explain
from dynmem.answering.options import Options
from dynmem.answering.search import Search
from dynmem.answering.shelf import SIEVED, Shelf
from dynmem.blueprint import Blueprint
from dynmem.data.collate import Collator
from dynmem.data.corpus import Corpus, Encoded
from dynmem.data.grouping import group_by_length
from dynmem.data.passage import Passage
from dynmem.data.transcript import Origin, check_lengths
from dynmem.example import Example
from dynmem.kinds.kind import AnswerKind, Decoding
from dynmem.network.names import name_word
from dynmem.network.network import Network
from dynmem.result import Answer
from dynmem.skills.routing import Router
from dynmem.skills.skill import Skill
from dynmem.skills.slots import slots_to_mention
from dynmem.text import word_keys

_BATCH_SIZE, _WRITTEN_AT_ONCE = 512, 128  # a beam search waits for its longest answer
_PADDING = 1024  # units; past this, one more batch costs less than the padding
# Examples are sorted by length within a chunk, so memory follows the chunk and not the input.
_CHUNK_EXAMPLES, _CHUNK_CHARACTERS = 2048, 2**21
_LONG = 2**16  # characters; in a longer context, the facts that matter are found first
_LONGEST_WORD = 40  # characters, on average; past this, counting a text's words is not worth the time


class Predictor:
    def __init__(self, blueprint: Blueprint, network: Network) -> None:
        self.blueprint, self.network = blueprint, network
        self.speller = blueprint.speller()
        self.router = Router(blueprint.skills, blueprint.vocabulary.words)

    def stream(self, examples: Iterable[Example], options: Options) -> Iterator[tuple[Example, Answer]]:
        for chunk in _chunks(examples):
            with _collection_paused():
                answers = self._answer(chunk, options)
            yield from zip(chunk, answers, strict=True)

    def can_skip(self, skill: Skill) -> bool:
        """Whether a fact is encoded apart from all others, and changes nothing unless a gate opens on it."""
        config = self.blueprint.config
        return config.model == "fast" and bool(config.passes) and not skill.reads_words

    def new_shelf(self) -> Shelf:
        return Shelf(self.network, self.speller, self.blueprint.config.chosen("width"))

    def refuse(self, question: str) -> Answer:
        return decline(unknown_question(self.router.offer()), question)

    @torch.inference_mode()
    def narrow(
        self, skill: Skill, question: str, shelf: Shelf, slots: np.ndarray, *, search: bool = True
    ) -> list[int]:
        """Of the facts in some slots, those that get through the sieve and, with `search`, matter."""
        places = np.flatnonzero(slots != SIEVED)
        if not (search and len(places)):
            return places.tolist()
        corpus = Corpus()
        encoded = skill.encode(corpus, Passage(Example([], question)), labels=False)
        batch = Collator(corpus, self.speller)([encoded], False).to(self.network.device)
        names = list(map(name_word, words := word_keys(question)))
        required = slots_to_mention(words, self.speller.is_entity, skill.required_slots)
        phrases = [names[slot.start : slot.stop] for slot, is_whole in required if is_whole]
        return places[Search(shelf, slots[places], batch, names).run(phrases)].tolist()

    def answer_as(self, number: int, options: Options, passages: Sequence[Passage]) -> list[Answer]:
        """With one skill, and from every fact."""
        read = partial(self._read, number, options)
        return by_sentence(passages, read) if self.blueprint.skills[number].by_sentence else read(passages)

    def _answer(self, examples: Sequence[Example], options: Options) -> list[Answer]:
        answers: dict[int, Answer] = {}
        by_skill: dict[int, list[int]] = defaultdict(list)
        for index, example in enumerate(examples):
            number = self.router.route(example)
            if number is None:
                answers[index] = self.refuse(example.question)
            else:
                by_skill[number].append(index)
        for number, indices in by_skill.items():
            passages = [Passage(examples[index]) for index in indices]
            excerpts = self._excerpts(self.blueprint.skills[number], passages)
            for place, excerpt in excerpts.items():
                passages[place] = Passage(passages[place].only(excerpt.indices))
            for place, answer in enumerate(self.answer_as(number, options, passages)):
                answers[indices[place]] = excerpts[place].restore(answer) if place in excerpts else answer
        return [answers[index] for index in range(len(examples))]

    def _excerpts(self, skill: Skill, passages: Sequence[Passage]) -> dict[int, Excerpt]:
        """What to read in place of the passages that are long, or that go through a sieve."""
        if not self.can_skip(skill):
            return {}
        examples = {
            n: passage.example for n, passage in enumerate(passages) if passage.example.tokens is None
        }
        long = [n for n, example in examples.items() if len(example.text) > _LONG and not example.titles]
        if not (chosen := list(examples) if self.network.sieve else long):
            return {}
        for place in chosen:
            check_lengths(passages[place].facts, passages[place].example.source)
        shelf, excerpts = self.new_shelf(), {}
        shelf.add([fact for place in chosen for fact in passages[place].facts])
        for place in chosen:
            passage = passages[place]
            slots = shelf.add(passage.facts)
            kept = self.narrow(skill, passage.example.question, shelf, slots, search=place in long)
            excerpts[place] = Excerpt(passage.facts, kept, partial(_origin, passage))
        return excerpts

    @torch.inference_mode()
    def _read(self, number: int, options: Options, passages: Sequence[Passage]) -> list[Answer]:
        skill, corpus = self.blueprint.skills[number], Corpus()
        encoded = [_encode(skill, corpus, passage) for passage in passages]
        kind: AnswerKind = skill.answer
        collate, device = Collator(corpus, self.speller), self.network.device
        decoding = Decoding(self.blueprint.config.beam, answers_needed(options))
        answers: dict[int, Answer] = {}
        readable = [
            index for index, example in enumerate(encoded) if example.words or not skill.needs_context
        ]
        batch_size = options.batch_size or (_WRITTEN_AT_ONCE if kind.generated else _BATCH_SIZE)
        padding = math.inf if kind.generated else _PADDING
        for group in group_by_length([encoded[index] for index in readable], batch_size, None, padding):
            indices = [readable[place] for place in group]
            batch = collate([encoded[index] for index in indices], skill.reads_words)
            told = [passages[index] for index in indices]
            named = find_named(skill, self.speller, [passage.example.question for passage in told], batch)
            batch = batch.to(device)
            reading = self.network(batch)
            ranked = kind.decode(self.network.answers[number], batch, reading, told, decoding)
            decisions = [decide(*pair, skill, options) for pair in zip(ranked, named, strict=True)]
            answers.update(zip(indices, explain(skill, told, decisions, reading.memory), strict=True))
        return [
            answers.get(index)
            or replace(decline(EMPTY_CONTEXT, passage.example.question), generated=kind.generated)
            for index, passage in enumerate(passages)
        ]


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Answers are many small objects and no cycles, so searching them for garbage is wasted time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _encode(skill: Skill, corpus: Corpus, passage: Passage) -> Encoded:
    if len(passage.example.text) <= limits.WORDS_AT_ONCE * _LONGEST_WORD:
        encoded = skill.encode(corpus, passage, labels=False)
        if encoded.words <= limits.WORDS_AT_ONCE:
            return encoded
    what = "the context, which the model must read all at once for this question,"
    raise limits.too_large(what, limits.WORDS_AT_ONCE, "words", passage.example.source)


def _origin(passage: Passage, index: int) -> Origin:
    return Origin(passage.fact_spans[index][0])


def _chunks(examples: Iterable[Example]) -> Iterator[list[Example]]:
    chunk, characters = [], 0
    for example in examples:
        chunk.append(example)
        characters += len(example.text)
        if len(chunk) == _CHUNK_EXAMPLES or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
