"""Split text into words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import regex

from dynmem.text.characters import INVISIBLE, UNSPACED


def _word_pattern(*, first: str, inner: str, letter: str, joiner: str, symbol: str) -> str:
    run = f"{first}{inner}*"
    word = rf"{run}(?:(?:{joiner}|[.,:](?<=\d.)(?=\d)){run})*"
    clitic = f"['’](?<={inner}.){letter}{{1,2}}(?!{inner})"
    return f"{word}|{clitic}|{symbol}"


_SPACED = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}{INVISIBLE}]]"
_ANY_WORD = regex.compile(
    _word_pattern(
        first=_SPACED,
        inner=rf"[{_SPACED}\p{{M}}]",
        letter=rf"[{_SPACED}&&\p{{L}}]",
        joiner=r"[\-_\u2010\u2011\u00ad\u200c\u200d\u2060]",
        # Flags come first because \X counts back through a run of them, in quadratic time.
        symbol=rf"\p{{Regional_Indicator}}{{1,2}}|(?![{INVISIBLE}])\X",
    ),
    regex.V1,
)
# The same rule for ASCII, where the standard library is several times faster.
_ASCII_WORD = re.compile(
    _word_pattern(first="[A-Za-z0-9]", inner="[A-Za-z0-9]", letter="[A-Za-z]", joiner="[-_]", symbol="[!-~]"),
    re.ASCII,
)
_GAP = regex.compile(f"[{INVISIBLE}]+")


def _pattern_for(text: str) -> "re.Pattern[str] | regex.Pattern[str]":
    return _ASCII_WORD if text.isascii() else _ANY_WORD


def split_words(text: str) -> list[str]:
    """The words, numbers, punctuation marks and emoji of a text."""
    return _pattern_for(text).findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end in `text` of each token of `split_words`."""
    return [match.span() for match in _pattern_for(text).finditer(text)]


def word_key(word: str) -> str:
    """The identity of a word: the same whatever its case or Unicode composition."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


@lru_cache(maxsize=2**15)
def word_keys(text: str) -> tuple[str, ...]:
    """The words of a short text, in the form in which they are compared."""
    return tuple(map(word_key, split_words(text)))


def locate_tokens(text: str, tokens: Iterable[str]) -> list[tuple[int, int]] | None:
    """The offsets of given tokens, or None unless they spell out `text` with only gaps between them."""
    spans = []
    position = 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or not token or not _is_gap(text[position:start]):
            return None
        position = start + len(token)
        spans.append((start, position))
    return spans if _is_gap(text[position:]) else None


def _is_gap(text: str) -> bool:
    return text in ("", " ") or _GAP.fullmatch(text) is not None
