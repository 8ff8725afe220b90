"""Answering a text one sentence at a time, as a translator trained on single sentences must."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice
from statistics import fmean

from dynmem.data.passage import Passage
from dynmem.example import Example
from dynmem.result import Answer


def by_sentence(passages: Sequence[Passage], answer: Callable[[list[Passage]], list[Answer]]) -> list[Answer]:
    parts = list(map(_split, passages))
    answers = iter(answer(list(chain.from_iterable(parts))))
    return [
        _join(passage, list(islice(answers, len(own)))) for passage, own in zip(passages, parts, strict=True)
    ]


def _split(passage: Passage) -> list[Passage]:
    if len(passage.facts) <= 1 or passage.example.choices or passage.example.tokens:
        return [passage]
    return [Passage(Example([fact], passage.example.question)) for fact in passage.facts]


def _join(passage: Passage, answers: Sequence[Answer]) -> Answer:
    if len(answers) == 1:
        return answers[0]
    text = " ".join(answer.text for answer in answers if answer.text) or None
    words = chain.from_iterable(answer.words or () for answer in answers)
    passes = max(len(answer.weights) for answer in answers)
    return Answer(
        text=text,
        confidence=fmean(answer.confidence for answer in answers),
        evidence=[
            replace(fact, index=index, span=passage.fact_spans[index])
            for index, answer in enumerate(answers)
            for fact in answer.evidence
        ],
        reason=None if text else answers[0].reason,
        generated=True,
        words=[replace(word, span=span) for word, span in zip(words, passage.word_spans, strict=True)],
        facts=passage.facts,
        weights=[
            [answer.weights[n][0] if answer.weights else 0.0 for answer in answers] for n in range(passes)
        ],
    )
