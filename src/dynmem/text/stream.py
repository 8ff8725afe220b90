"""Split a text that comes in pieces into the sentences that the whole would give."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dynmem.text.lines import Span
from dynmem.text.sentences import split_passages

BLOCK = 2**20  # characters that are split at a time
# A sentence is final once a blank line or this many characters follow it.
_HELD = 2**14
_NEWLINE = re.compile(r"\r\n?|\n")


class Sentences(NamedTuple):
    texts: list[str]
    starts: np.ndarray
    lines: np.ndarray
    opens: np.ndarray  # whether each begins a passage


@dataclass
class Stream:
    start: int = 0  # of the text that is held back
    line: int = 1
    pieces: list[str] = field(default_factory=list)
    size: int = 0
    ends_in_text: bool = False  # as opposed to white space
    opens: bool = True  # whether the text that is held back begins a passage

    def feed(self, text: str) -> None:
        self.pieces.append(text)
        self.size, self.ends_in_text = self.size + len(text), not text[-1].isspace()

    def take(self, *, ending: bool = False) -> tuple[Sentences, Sentences]:
        """The sentences that no more text can change, which are given up, and the rest, which are held."""
        text = "".join(self.pieces)
        spans, openings = split_passages(text)
        final = len(spans) if ending else _count_final(text, spans)
        starts = np.array([*(start for start, _ in spans), len(text)])
        breaks = line_breaks(text)
        lines, texts = self.line + breaks.searchsorted(starts), [text[start:end] for start, end in spans]
        opens = np.array([self.opens, *(start in openings for start, _ in spans[1:])])[: len(spans)]
        parts = [
            Sentences(texts[part], self.start + starts[part], lines[part], opens[part])
            for part in (slice(final), slice(final, len(spans)))
        ]
        if ending or final:
            text, self.start, self.line = (
                text[starts[final] :],
                self.start + int(starts[final]),
                int(lines[final]),
            )
            self.opens = ending or bool(opens[final])
        self.pieces, self.size = [text], len(text)
        return parts[0], parts[1]


def line_breaks(text: str) -> np.ndarray:
    return np.fromiter(map(re.Match.start, _NEWLINE.finditer(text)), np.int64)


def _count_final(text: str, spans: list[Span]) -> int:
    for index in range(len(spans) - 1, 0, -1):
        start = spans[index][0]
        if start <= len(text) - _HELD or len(_NEWLINE.findall(text, spans[index - 1][1], start)) > 1:
            return index
    return 0
