"""Turn the blocks of a document into facts, each with its title and its place in the original."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dynmem.text.offsets import Offsets
from dynmem.text.sentences import split_passages
from dynmem.text.stream import Sentences, Stream, line_breaks

TRAIL = " > "  # between a heading and the one below it, in a title
_LABEL_CHARACTERS = 200  # a heading or a column's name is repeated for many facts


class Piece(NamedTuple):
    """Clean text and the span that it came from. In PDF and Word, both ends are its page or paragraph."""

    text: str
    start: int
    end: int


class Block(NamedTuple):
    pieces: list[Piece]
    level: int = 0  # of a heading, from 1
    whole: bool = False  # one fact, however many sentences it has

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(frozen=True)
class Document:
    text: str  # what spans point into: the file, or the text extracted from PDF or Word
    sentences: Sentences
    titles: list[str | None]
    offsets: Offsets | None = None  # if so, the sentences' starts go through these


def from_plain_text(text: str) -> Document:
    sentences, _ = Stream(pieces=[text]).take(ending=True)
    return Document(text, sentences, [None] * len(sentences.texts))


def from_markup(blocks: list[Block], original: str, title: str = "") -> Document:
    """`title` is the page's own, which stands in where no heading has the top level."""
    if title.strip() and blocks and not any(block.level == 1 for block in blocks):
        blocks = [Block([Piece(title, 0, 0)], 1), *blocks]
    clean, places = _assemble(blocks)
    lines = 1 + line_breaks(original).searchsorted(places)
    return replace(clean, text=original, sentences=clean.sentences._replace(lines=lines))


def from_extracted(blocks: list[Block]) -> Document:
    clean, places = _assemble(blocks)
    return replace(clean, offsets=None, sentences=clean.sentences._replace(lines=places))


def label(text: str) -> str:
    return " ".join(text.split())[:_LABEL_CHARACTERS]


def _assemble(blocks: list[Block]) -> tuple[Document, np.ndarray]:
    """The document over its clean text, with no lines yet, and the place where each fact starts."""
    parts: list[str] = []
    facts: list[str] = []
    titles: list[str | None] = []
    starts, opens, pieces, size = array("q"), array("b"), array("q"), 0
    for block, title, is_fact in _titled(blocks):
        parts.append(text := block.text)
        if is_fact:
            spans, openings = split_passages(text)
            if block.whole and spans:
                spans = [(spans[0][0], spans[-1][1])]
            for start, end in spans:
                facts.append(text[start:end])
                starts.append(size + start)
                opens.append(start in openings)
            titles += [title] * len(spans)
        for piece in block.pieces:
            pieces.extend((size, size := size + len(piece.text), piece.start, piece.end))
        size += 2
    offsets, firsts = Offsets(np.array(pieces, np.int64).reshape(-1, 4)), np.array(starts, np.int64)
    sentences = Sentences(facts, firsts, np.zeros_like(firsts), np.array(opens, np.bool_))
    return Document("\n\n".join(parts), sentences, titles, offsets), offsets.starts(firsts)


def _titled(blocks: list[Block]) -> Iterator[tuple[Block, str | None, bool]]:
    """Each block, its title, and whether it gives facts. A heading over nothing does, or it would be lost."""
    trail: dict[int, str] = {}
    title = None
    for index, block in enumerate(blocks):
        if block.level:
            trail = {level: name for level, name in trail.items() if level < block.level}
            bare = index + 1 == len(blocks) or 0 < blocks[index + 1].level <= block.level
            yield block, TRAIL.join(trail.values()) or None, bare
            if name := label(block.text).strip("¶\u200b "):  # the mark of a link to the heading
                trail[block.level] = name
            title = TRAIL.join(trail.values()) or None
        else:
            yield block, title, True
