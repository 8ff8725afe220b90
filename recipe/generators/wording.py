"""The small grammar in which the wordings of notes, stories and chains are written.

Alternatives are parted by ";" or "|", and brackets nest them: "S ~live in V; P home is [now|] V".
"<city>" draws from a pool and "<1-9>" is a number. A lone capital is a slot; "~" marks a verb to inflect.
"""

import random
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

Choice = tuple[tuple["str | Choice", ...], ...]

_TOKEN = re.compile(r"[\[\];|]|<[^>]+>|[^\[\];|<]+")
_SLOT = re.compile(r"(?<![\w-])[NOPSTV-Z](?![\w-]|'[A-Z])")
_VERB = re.compile(r"~(\w+)")
_ARTICLE = re.compile(r"\ba (?=(?i:[aio]|e(?!u)|u[mpr]))")
_LOOSE_MARK = re.compile(r" (?=[,.:?!)](?: |$))")


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def expand(rng: random.Random, wordings: str, draw: Callable[[str], str] = str) -> str:
    """One of the wordings, with its slots still open."""

    def walk(choice: Choice) -> str:
        return "".join(
            walk(part) if isinstance(part, tuple) else draw(part[1:-1]) if part[0] == "<" else part
            for part in (choice[0] if len(choice) == 1 else rng.choice(choice))
        )

    return tidy(walk(_parse(wordings)))


def fill(wording: str, slots: Mapping[str, str]) -> str:
    return tidy(_SLOT.sub(lambda slot: slots.get(slot[0], slot[0]), wording))


def has_slot(wording: str, slot: str) -> bool:
    return slot in _SLOT.findall(wording)


def tidy(text: str) -> str:
    return _ARTICLE.sub("an ", _LOOSE_MARK.sub("", " ".join(text.split())))


def inflect(wording: str, pronoun: str = "it", *, past: bool = False) -> str:
    """Makes the marked verbs agree with a subject."""
    singular = pronoun not in ("I", "we")

    def form(marked: re.Match[str]) -> str:
        verb = marked[1]
        if verb == "be" and past:
            return "were" if pronoun == "we" else "was"
        if verb == "be":
            return "is" if singular else "am" if pronoun == "I" else "are"
        if past:
            return _past_forms(verb)[0]
        if not singular:
            return verb
        if verb.endswith(("s", "sh", "ch", "x", "o")):
            return f"{verb}es"
        return "has" if verb == "have" else re.sub(r"(?<=[^aeou])y$", "ie", verb) + "s"

    return _VERB.sub(form, wording)


def participle(phrase: str) -> str:
    verb, _, rest = phrase.partition(" ")
    return f"{_past_forms(verb)[-1]} {rest}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(wording: str) -> str:
    """For a wording that goes on a sentence. Slots, "I" and acronyms keep their capitals."""
    return wording[0].lower() + wording[1:] if wording[1].islower() else wording


def sentence(text: str) -> str:
    return capital(text if text[-1] in ".?!" else f"{text}.")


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


def _past_forms(verb: str) -> list[str]:
    regular = re.sub(r"(?<=[^aeou])y$", "i", verb).removesuffix("e") + "ed"
    return load("things")["irregular"].get(verb, regular).split()


@cache
def _parse(wordings: str) -> Choice:
    def read(tokens: Iterator[str]) -> Choice:
        options: list[list[str | Choice]] = [[]]
        for token in tokens:
            if token == "]":
                break
            if token in ";|":
                options.append([])
            else:
                options[-1].append(read(tokens) if token == "[" else token)
        return tuple(map(tuple, options))

    return read(iter(_TOKEN.findall(wordings)))
