"""Helpers that finish a question: its text, its answer and its evidence."""

import random
import re
from typing import Any

from recipe.generators.english import capital
from recipe.generators.grammar import uncapital


def typed(rng: random.Random, question: str) -> str:
    """A question as people type it, which is often carelessly."""
    question = capital(question)
    mark = "." if question.startswith(("Name ", "Tell ")) else "?"
    if rng.random() < 0.15:
        question = re.sub(r"^(What|Who|Where|When) is ", r"\1's ", question)
    if mark == "?" and rng.random() < 0.04:
        opening = rng.choice(["Remind me, ", "Quick question: ", "According to the notes, ", "So ", "And "])
        question = opening + uncapital(question)
    if rng.random() < 0.15:
        return rng.choice([question, question.lower(), question.lower()]) + rng.choice(["", "", mark])
    return question + mark


def quote(text: str, value: str) -> str:
    """The value as the text spells it: it has a capital where it opens a sentence."""
    return value if value in text else capital(value)


def in_order(*steps: Any) -> tuple[Any, ...]:
    """Drops repeats, and keeps the last step last."""
    return (*(step for step in dict.fromkeys(steps) if step != steps[-1]), steps[-1])
