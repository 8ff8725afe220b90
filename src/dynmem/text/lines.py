"""Find paragraphs, and tell the line breaks that end a fact from those that only wrap prose."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex

from dynmem.text.characters import INVISIBLE, UNSPACED

Span = tuple[int, int]

_NEWLINES = r"\n\r\v\f\x85\u2028\u2029"
_LINE = regex.compile(rf"[^{INVISIBLE}](?:[^{_NEWLINES}]*[^{INVISIBLE}])?[\p{{M}}\U000e0020-\U000e007f]*")
_NEWLINE = re.compile(rf"\r\n|[{_NEWLINES}]")
_RECORD_START = regex.compile(
    r"[-*•] |\d{1,3}[.)] |\[?\d+[-/:.]\d+[-/:.]\d|\[?\d\d:\d\d|\p{Lu}+[-_]\d|\[\w+\]|\p{Lu}\w\w +\d+ \d\d:"
)
_TURN = regex.compile(  # a speaker, perhaps after a time
    r"(?:[\[(]?\d[\d/:.,T -]{3,24}(?:[AaPp][Mm])?[\])]?[ -]{1,3})?"
    r"(?:@?\p{L}[\w.'’-]{0,30}+(?: [\p{Lu}\d][\w.'’-]{0,30}+){0,2}"
    r"(?: [\[(][^\])\n]{1,30}[\])])?(?:: |：)|<\w+> )"
)
# A time to the second, after at most a host, a date and the like.
_LOG_STAMP = re.compile(
    r"(?:(?:[^\s\d]*+\d\S*+|[A-Z]\w\w|[-A-Z\[\]]++) ++){0,5}?\S{0,24}?\d:\d\d:\d\d|\d{6} \d{6} "
)
_FIRST_WORD = regex.compile(rf"[^\s{UNSPACED}]{{0,20}}")
_WIDE = regex.compile(r"\p{East_Asian_Width=Wide}")
_CLOSING_MARKS = ",:;-—\"'’”)]"

_USUAL_WIDTHS = range(60, 121)  # columns at which editors wrap
_FULL_LINE = 0.7  # of the paragraph's width; typesetters leave a ragged edge
_LOG_LINE_CHARACTERS = 1000
_USUAL_SENTENCE_LINES = 5
_LONGEST_SENTENCE_LINES = 30


def paragraphs(text: str) -> Iterator[list[Span]]:
    """The trimmed lines of each block between blank lines."""
    lines: list[Span] = []
    for match in _LINE.finditer(text):
        start, end = match.span()
        if lines and start - lines[-1][1] > 1 and len(_NEWLINE.findall(text, lines[-1][1], start)) > 1:
            yield lines
            lines = []
        lines.append((start, end))
    if lines:
        yield lines


def hard_breaks(text: str, lines: list[Span], stops: set[int]) -> list[Span]:
    """The gaps between a paragraph's lines that the writer meant, as opposed to those that wrap prose."""
    pairs = list(pairwise(lines))
    breaks = [(line, following) for line, following in pairs if line[1] not in stops]
    width = _wrapping_width(text, lines, breaks, stops) if breaks else None
    wraps = set()
    if width is not None:
        turns = _turns(text, lines)
        wraps = {
            line[1]
            for line, following in pairs
            if following[0] not in turns and _is_wrap(text, line, following, width)
        }
        if 2 * len(wraps - stops) < len(wraps):  # in prose, most lines end inside a sentence
            wraps -= stops
    return [(line[1], following[0]) for line, following in pairs if line[1] not in wraps]


def is_log_line(text: str, line: Span) -> bool:
    """Whether a program wrote it as one event. A turn of a chat may have a time too."""
    if line[1] - line[0] > _LOG_LINE_CHARACTERS or not _LOG_STAMP.match(text, *line):
        return False
    turn = _TURN.match(text, *line)
    return not turn or turn[0].isupper()  # a level, such as "INFO:"


def _turns(text: str, lines: list[Span]) -> set[int]:
    """The starts of the lines that name a speaker, if there are too many for chance."""
    turns = {start for start, end in lines if _TURN.match(text, start, end)}
    return turns if len(turns) >= max(2, len(lines) / _USUAL_SENTENCE_LINES) else set()


def _wrapping_width(
    text: str, lines: list[Span], breaks: list[tuple[Span, Span]], stops: set[int]
) -> float | None:
    """The width that a wrapped line of this paragraph fills, or None if it is not wrapped prose."""
    start, end = lines[0][0], lines[-1][1]
    closed = end in stops or text[end - 1] in _CLOSING_MARKS
    if len(lines) > max(len(stops) * _USUAL_SENTENCE_LINES, closed * _LONGEST_SENTENCE_LINES):
        return None  # too little punctuation
    stops_inside_lines = len(stops) > len(lines) - 1 - len(breaks) + (end in stops)
    if text[start].islower() and not stops_inside_lines:
        return None  # typed in lower case, so small letters at the start of a line show nothing
    running_on = sum(_runs_on(text, line, following) for line, following in breaks)
    widest = max(_columns(text[first:last]) for first, last in lines)
    if 3 * running_on >= len(breaks):  # in prose, most lines start with a small letter
        return min(_FULL_LINE * widest, _USUAL_WIDTHS.start)
    # Letter case gives no sign. That is chance in a few lines, and the rule in a script without case.
    caseless = text[start].isalpha() and text[start].lower() == text[start].upper()
    few = len(breaks) <= 3 and (stops_inside_lines or len(lines) <= 3)
    if few or (caseless and stops_inside_lines):
        return _USUAL_WIDTHS.start if widest < _USUAL_WIDTHS.stop else None
    return None


def _runs_on(text: str, line: Span, following: Span) -> bool:
    return text[following[0]].islower() or text[line[1] - 1] in ",，、"


def _is_wrap(text: str, line: Span, following: Span, width: float) -> bool:
    if _runs_on(text, line, following):
        return True
    if _RECORD_START.match(text, following[0]):
        return False
    word = _FIRST_WORD.match(text, following[0])
    return _columns(text[line[0] : line[1]]) + 1 + len(word[0] if word else "") >= width


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))
