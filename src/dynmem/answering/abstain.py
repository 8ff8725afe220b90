"""Every reason for which a reader declines: a code for programs, and a sentence for people."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from dynmem.result import Answer

Code = Literal["empty_context", "not_stated", "not_mentioned", "low_confidence", "unknown_question"]


class Reason(NamedTuple):
    code: Code
    sentence: str


EMPTY_CONTEXT = Reason("empty_context", "The context is empty.")
NOT_STATED = Reason("not_stated", "The context does not say.")
NO_TAGS = Reason(
    "unknown_question", "The ready reader takes no focus and tags no words: train a model for that."
)


def not_mentioned(name: str) -> Reason:
    return Reason("not_mentioned", f'The context does not mention "{name}".')


def low_confidence(confidence: float, threshold: float) -> Reason:
    return Reason(
        "low_confidence", f"The best answer's confidence, {confidence:.3g}, is below {threshold:g}."
    )


def unknown_question(known: Iterable[str]) -> Reason:
    return Reason(
        "unknown_question",
        f"This model was not trained on such a question. It answers questions like: {' | '.join(known)}",
    )


def decline(reason: Reason, question: str) -> Answer:
    """With nothing to show."""
    return withdraw(Answer(None, 0.0, question=question), reason)


def withdraw(answer: Answer, reason: Reason) -> Answer:
    """Decline, and keep the evidence and the runners-up that came with an answer."""
    return replace(
        answer, text=None, confidence=0.0, span=None, reason=reason.sentence, reason_code=reason.code
    )
