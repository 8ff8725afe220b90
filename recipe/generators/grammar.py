"""The small grammar in which all wordings are written.

a; b   a|b    alternatives, of which one is chosen; brackets nest them: "home is [now|] here"
<city>        a draw from a pool, which is made of wordings too
S, V          a slot for text that is settled later: a lone N, O, P, S, T or V to Z
~live         a verb that agrees with its subject
*Oslo*        the answer that a sentence gives
"""

import random
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from recipe.generators.english import capital, conjugate, with_articles

Choice = tuple[tuple["str | Choice", ...], ...]

_TOKEN = re.compile(r"[\[\];|]|<[^>]+>|[^\[\];|<]+")
_SLOT = re.compile(r"(?<![\w-])[NOPSTV-Z](?![\w-]|'[A-Z])")
_VERB = re.compile(r"~(\w+)")
_ANSWER = re.compile(r"\*[^*]*\*")
_LOOSE_MARK = re.compile(r" (?=[,.:?!)](?: |$))")


def choose(rng: random.Random, wordings: str, draw: Callable[[str], str] = "<{}>".format) -> str:
    """One of the wordings, with its slots still open. So are its pools, unless `draw` is given."""

    def walk(choice: Choice) -> str:
        return "".join(
            walk(part) if isinstance(part, tuple) else draw(part[1:-1]) if part[0] == "<" else part
            for part in (choice[0] if len(choice) == 1 else rng.choice(choice))
        )

    return _tidy(walk(_parse(wordings)))


def expand(rng: random.Random, wordings: str, pools: Mapping[str, str]) -> str:
    """One of the wordings, with a draw from each pool that it names."""
    return choose(rng, wordings, lambda pool: expand(rng, pools[pool], pools))


def fill(wording: str, slots: Mapping[str, str]) -> str:
    return _tidy(_SLOT.sub(lambda slot: slots.get(slot[0], slot[0]), wording))


def has_slot(wording: str, slot: str) -> bool:
    return slot in _SLOT.findall(wording)


def inflect(wording: str, pronoun: str = "it", *, past: bool = False) -> str:
    """Makes the marked verbs agree with a subject."""
    return _VERB.sub(lambda verb: conjugate(verb[1], pronoun, in_past=past), wording)


def unmark(wording: str) -> str:
    return wording.replace("*", "")


def statement(wording: str) -> tuple[str, str | None]:
    """The plain sentence, and the answer that was marked in it, as the sentence spells it."""
    text, marked = capital(unmark(wording)), _ANSWER.search(wording)
    return text, text[marked.start() : marked.end() - len("**")] if marked else None


def uncapital(wording: str) -> str:
    """For a wording that goes on a sentence. Slots, "I" and acronyms keep their capitals."""
    return wording[0].lower() + wording[1:] if wording[1].islower() else wording


def _tidy(text: str) -> str:
    return with_articles(_LOOSE_MARK.sub("", " ".join(text.split())))


@lru_cache(maxsize=16384)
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
