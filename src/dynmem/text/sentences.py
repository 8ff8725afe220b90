"""Split text into sentences."""

import re
from bisect import bisect_right

import regex

from dynmem.text.characters import INVISIBLE
from dynmem.text.lines import Span, hard_breaks, is_log_line, paragraphs

_STOP = r"[\p{Sentence_Terminal}…]"
_CLOSER = r"\p{Pe}\p{Pf}"
_FOOTNOTES = r"(?:\[[0-9]{1,3}\])*+"
# Marks that open as well as close belong to the sentence only if a space follows them.
_BEFORE_SPACE = rf"""[{_CLOSER}\p{{Pi}}"'*_]*+{_FOOTNOTES}(?:[ \u00a0\u202f]»)?(?![^{INVISIBLE}])"""
_NEEDS_NO_SPACE = rf"(?<![.!?…])(?!(?<=\d．)\d)[{_CLOSER}]*+"
# The last letters of most words show at a glance that they are no abbreviation, initial or list number.
_PLAIN = r"(?<=[a-z0-9]{4}\.)(?<!prox\.|prof\.|ssrs\.|[0-9]{4}\.)"
_SURE, _UNSURE = 1, 2  # the groups of an ending, which hold the gap after it


def _ending_pattern(*, stop: str, tail: str, blank: str) -> str:
    return rf"{stop}(?:{_PLAIN}(?=\s)({blank}++)(?![.»])|(?<!{stop}.){stop}*+{tail}({blank}*+))"


_ANY_ENDING = regex.compile(
    _ending_pattern(
        stop=_STOP, tail=rf"\ufe0f?+(?:{_BEFORE_SPACE}|{_NEEDS_NO_SPACE})", blank=f"[{INVISIBLE}]"
    )
)
# The same rule for ASCII, where the standard library is several times faster.
_ASCII_ENDING = re.compile(
    _ending_pattern(stop="[.!?]", tail=rf"""[)\]}}"'*_]*+{_FOOTNOTES}(?![!-~])""", blank="[^!-~]")
)
_INITIAL = regex.compile(r"\p{Lu}\.")
_OPENERS = "\"'([“‘«_*"
_LOOK_BACK = 32  # characters; enough for an abbreviation and the word before it

_TITLES = "Mrs?|Ms|Mx|Dr|Prof|Rev|Hon|St|Mt|Messrs|Mme|Mlle|Sra|MRS?|DR|mrs?|dr|prof"
_RANKS = "Capt|Col|Gen|Lt|Sgt|Maj|Adm|Gov|Sen|Rep|Pres"
_ABBREVIATION = regex.compile(
    rf"(?P<never_last>{_TITLES}|{_RANKS}|vs|cf|viz|(?:\p{{L}}\p{{Ll}}?\.)+\p{{L}})"
    r"|(?P<often_last>etc|al|approx|Inc|Ltd|Co|Corp|Bros|Jr|Sr|Esq|Dept|Ave|Rd)"
    r"|(?P<before_number>Nos?|Nr|[Ff]ig|[Vv]ol|pp?|Ch|Sec|Eq|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)"
)


def split_sentences(text: str) -> list[Span]:
    """The start and end of each sentence, without the space around it."""
    return split_passages(text)[0]


def split_passages(text: str) -> tuple[list[Span], set[int]]:
    """The sentences, and the starts of those that open a passage: a paragraph, or a line that is no wrap."""
    sentences, openings = [], set()
    for lines in paragraphs(text):
        start, end = lines[0][0], lines[-1][1]
        gaps = _gaps_after_stops(text, start, end)
        if gaps and is_log_line(text, lines[0]):
            gaps = _outside_log_lines(text, lines, gaps)
        openings.add(start)
        if len(lines) > 1:
            stops = {stop for stop, _ in gaps}
            breaks = hard_breaks(text, lines, stops)
            gaps = sorted(gaps + [gap for gap in breaks if gap[0] not in stops])
            openings.update(following for _, following in breaks)
        for stop, following in gaps:
            if stop > start:
                sentences.append((start, stop))
            start = following
        if start < end:
            sentences.append((start, end))
    return sentences, openings


def _outside_log_lines(text: str, lines: list[Span], gaps: list[Span]) -> list[Span]:
    around = (lines[bisect_right(lines, (stop, 0)) - 1] for stop, _ in gaps)
    return [
        gap
        for gap, line in zip(gaps, around, strict=True)
        if gap[0] >= line[1] or not is_log_line(text, line)
    ]


def _gaps_after_stops(text: str, start: int, end: int) -> list[Span]:
    gaps = []
    for match in (_ASCII_ENDING if text.isascii() else _ANY_ENDING).finditer(text, start, end):
        if match.lastindex == _SURE:
            gap = match.span(_SURE)
        else:
            gap, stop = match.span(_UNSURE), match.start()
            if gap[1] < end and not _ends_sentence(
                text, start, stop, text[stop : gap[0]].partition("[")[0], gap[1]
            ):
                continue
        gaps.append(gap)
        start = gap[1]
    return gaps


def _ends_sentence(text: str, start: int, stop: int, ending: str, following: int) -> bool:
    next_character = text[following]
    if next_character == ".":
        return False  # an ellipsis with spaces
    if ending != ".":
        trails_off = ending.startswith(("..", "…"))
        quoted = ending[0] in "?!" and ending[-1] not in "?!"  # "Who?" he asked.
        return not ((trails_off or quoted) and next_character.islower())
    words = text[max(start, stop - _LOOK_BACK) : stop].rsplit(None, 2)
    if not words or text[stop - 1].isspace():
        return True
    word = words[-1].lstrip(_OPENERS)
    if abbreviation := _ABBREVIATION.fullmatch(word):
        cites = next_character in "[(" and text[following + 1 : following + 2].isdigit()
        runs_on = next_character.isdigit() or (
            abbreviation["often_last"] and (cites or next_character.islower())
        )
        return not (abbreviation["never_last"] or runs_on)
    opens_sentence = stop - len(words[-1]) == start
    if len(word) == 1 and word.isupper():
        after_name = opens_sentence or (len(words) > 1 and words[-2].lstrip(_OPENERS).istitle())
        return not (_INITIAL.match(text, following) or (after_name and next_character.isupper()))
    opens_line = stop == len(words[-1]) or text[stop - len(words[-1]) - 1] in "\r\n"
    # The number of a list item. A long one needs both signs, as a year may end a wrapped sentence.
    signs = opens_sentence + opens_line
    return not (word.isdigit() and signs >= (1 if len(word) <= 3 else 2))
