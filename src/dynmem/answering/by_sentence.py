"""Answering a text one sentence at a time, as a translator trained on single sentences must."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice
from statistics import fmean

from dynmem import limits
from dynmem.data.passage import Passage
from dynmem.example import Example
from dynmem.result import Answer, Written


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
    if declined := next((answer for answer in answers if answer.text is None and answer.words), None):
        text = None  # a translation with a sentence missing would pass for a whole one
    words = chain.from_iterable(answer.words or () for answer in answers)
    passes = max(len(answer.weights) for answer in answers)
    return Answer(
        text=text,
        confidence=fmean(answer.confidence for answer in answers) if text else 0.0,
        evidence=[
            replace(fact, index=index, span=passage.fact_spans[index])
            for index, answer in enumerate(answers)
            for fact in answer.evidence
        ],
        reason=None if text else (declined or answers[0]).reason,
        reason_code=None if text else (declined or answers[0]).reason_code,
        generated=True,
        words=[replace(word, span=span) for word, span in zip(words, passage.word_spans, strict=True)],
        alignment=_align(answers) if text else None,
        question=passage.example.question,
        facts=passage.facts,
        weights=[
            [answer.weights[n][0] if answer.weights else 0.0 for answer in answers] for n in range(passes)
        ],
    )


def _align(answers: Sequence[Answer]) -> list[Written] | None:
    sizes, written = [len(answer.words or ()) for answer in answers], []
    if sum(sizes) > limits.ALIGNED_WORDS:
        return None
    for place, answer in enumerate(answers):
        before, after = [0.0] * sum(sizes[:place]), [0.0] * sum(sizes[place + 1 :])
        written += [Written(word.text, before + word.weights + after) for word in answer.alignment or ()]
    return written or None
