"""The facts of a growing text, and where each came from."""

import logging
import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dynmem import limits
from dynmem.data.column import Column
from dynmem.data.listing import listing
from dynmem.errors import DataError
from dynmem.formats.documents import Document, is_plain_text, read_document
from dynmem.formats.files import FilePath, file_name, read_blocks
from dynmem.formats.folders import files_of, is_folder
from dynmem.text.lines import Span
from dynmem.text.offsets import Offsets
from dynmem.text.stream import BLOCK, Sentences, Stream, line_breaks

_log = logging.getLogger("dynmem.reading")


class Origin(NamedTuple):
    start: int
    source: str | None = None
    line: int | None = None
    title: str | None = None


class Transcript:
    """`facts` are final. The last few sentences are held back, as the next text may go on with them."""

    def __init__(self) -> None:
        self.facts: list[str] = []
        self.starts, self.lines = Column(np.int64), Column(np.int64)
        self.opens = Column(np.bool_)
        self.fact_titles: list[str | None] = []
        self.title: str | None = None  # of the text that is held back
        self.sources: list[tuple[int, str | None]] = [(0, None)]  # each run's first fact
        self.streams: dict[str | None, Stream] = {None: Stream()}
        self.offsets: dict[int, Offsets] = {}  # by run, for the starts in a file that had markup
        self.characters = 0
        self._held: Sentences | None = None

    @property
    def _stream(self) -> Stream:
        return self.streams[self.sources[-1][1]]

    def open_source(self, source: str) -> None:
        """Count a source's offsets and lines from the beginning, even if it has been read before."""
        self._switch(source)
        self.settle(ending=True)
        self.streams[source] = Stream()

    def add_text(
        self, text: str, source: str | None, *, title: str | None = None, runs_on: bool = False
    ) -> None:
        """A line break goes between two texts that would run together, unless the text `runs_on`."""
        self._make_room(len(text), 0, source)
        self._switch(source, title)
        for start in range(0, len(text), BLOCK):
            block, stream = text[start : start + BLOCK], self._stream
            if not (start or runs_on) and stream.ends_in_text and not text[0].isspace():
                block = f"\n{block}"
            self._feed(block)

    def add_facts(
        self,
        facts: list[str],
        source: str | None,
        *,
        titles: Sequence[str | None] | None = None,
        grouped: bool = False,
    ) -> None:
        """Each has its own line, and its own passage unless `grouped` joins neighbours with one title."""
        titles = [None] * len(facts) if titles is None else titles
        if len(titles) != len(facts):
            raise DataError(f"there are {len(titles)} titles for {len(facts)} facts", source)
        sizes = np.fromiter(map(len, facts), np.int64, len(facts)) + 1
        check_lengths(facts, source)
        self._make_room(int(sizes.sum()), len(facts), source)
        self._switch(source)
        if self._stream.ends_in_text:
            self._feed("\n")
        self.settle(ending=True)
        stream = self._stream
        starts, opens = stream.start + sizes.cumsum() - sizes, np.ones(len(facts), np.bool_)
        if grouped:
            opens[1:] = [title != following for title, following in pairwise(titles)]
        self._append(Sentences(facts, starts, stream.line + np.arange(len(facts)), opens), titles)
        stream.start, stream.line = stream.start + int(sizes.sum()), stream.line + len(facts)

    def add_file(self, path: FilePath, on_progress: Callable[[int], None] | None = None) -> None:
        """Read a file, a folder, or standard input for "-". `on_progress` gets the characters read so far.

        A file in a folder that cannot be read is left out whole, with a warning on the log.
        """
        if is_folder(path):
            self._add_folder(path, on_progress)
        elif is_plain_text(path):
            self._stream_file(path, on_progress)
        else:
            self._add_document(document := _read_checked(path), file_name(path))
            if on_progress:
                on_progress(len(document.text))

    def settle(self, *, ending: bool = False) -> Sentences:
        """Make final what can be, and return the sentences that are still held."""
        if self._held is None or ending:
            final, held = self._stream.take(ending=ending)
            check_lengths([*final.texts, *held.texts], self.sources[-1][1])
            self._make_room(0, len(final.texts) + len(held.texts), self.sources[-1][1])
            self._append(final, [self.title] * len(final.texts))
            self._held = held
        return self._held

    def facts_so_far(self) -> Sequence[str]:
        """A sequence that later text does not change."""
        held = self.settle().texts
        return listing(len(self.facts) + len(held), partial(_fact, self.facts, len(self.facts), held))

    def origin(self, index: int) -> Origin:
        """Of one of the `facts_so_far`."""
        source = self.sources[self._run(index)][1]
        if index < len(self.facts):
            line, title = self.lines.values[index], self.fact_titles[index]
        else:
            line, title = self.settle().lines[index - len(self.facts)], self.title
        return Origin(self.locate(index, (0, 0))[0], source, None if source is None else int(line), title)

    def passage_opens(self, start: int = 0) -> np.ndarray:
        """Whether each of `facts_so_far()[start:]` begins a passage."""
        held = self.settle().opens
        return np.concatenate([self.opens.values[start:], held[max(0, start - len(self.facts)) :]])

    def titles(self, start: int, stop: int) -> list[str | None]:
        """Of `facts_so_far()[start:stop]`."""
        held = len(self.settle().texts) if stop > len(self.facts) else 0
        count = min(stop, len(self.facts) + held) - max(start, len(self.facts))
        return self.fact_titles[start:stop] + [self.title] * count

    def locate(self, index: int, span: Span) -> Span:
        """A span of one of the `facts_so_far`, as offsets into its source."""
        held = index - len(self.facts)
        start = int(self.starts.values[index] if held < 0 else self.settle().starts[held])
        offsets, moved = self.offsets.get(self._run(index)), (start + span[0], start + span[1])
        return offsets.locate(moved) if offsets else moved

    def _run(self, index: int) -> int:
        return bisect_right(self.sources, index, key=lambda run: run[0]) - 1

    def _add_folder(self, path: FilePath, on_progress: Callable[[int], None] | None) -> None:
        files, read, facts, faults = files_of(path), 0, 0, []
        for file in files:
            try:
                if not os.path.isfile(file):  # opening a pipe would wait for a writer
                    raise DataError("this is not a regular file", file)
                document = _read_checked(file)
            except DataError as error:
                faults.append(str(error))
                _log.warning("Skipped %s", error)
                continue
            self._add_document(document, file)
            read, facts = read + len(document.text), facts + len(document.titles)
            if on_progress:
                on_progress(read)
        if not facts:
            cause = "the folder has no text that can be read" if files else "the folder has no files"
            raise DataError(f"{cause} ({faults[0]})" if faults else cause, file_name(path))

    def _stream_file(self, path: FilePath, on_progress: Callable[[int], None] | None) -> None:
        source, read = file_name(path), 0
        self.open_source(source)
        for text in read_blocks(path):
            self.add_text(text, source, runs_on=True)
            if on_progress:
                on_progress(read := read + len(text))
        self.settle()

    def _add_document(self, document: Document, source: str) -> None:
        """It is a run of its own, so that text added under its name does not go through its offsets."""
        text, sentences = document.text, document.sentences
        self.open_source(source)
        self._make_room(max(len(text), sum(map(len, sentences.texts))), len(sentences.texts), source)
        if document.offsets:
            self.offsets[len(self.sources)] = document.offsets
        self.sources.append((len(self.facts), source))
        self._append(sentences, document.titles)
        self.sources.append((len(self.facts), source))
        self.streams[source] = Stream(
            len(text), 1 + len(line_breaks(text)), ends_in_text=bool(text[-1:].strip())
        )

    def _feed(self, text: str) -> None:
        """Splitting waits for a full block, unless this text may be the one that passes a limit."""
        stream, self._held = self._stream, None
        if stream.size + len(text) < min(BLOCK, limits.FACT_CHARACTERS, limits.FACTS - len(self.facts)):
            stream.feed(text)
            return
        before = replace(stream, pieces=stream.pieces.copy())
        stream.feed(text)
        try:
            self.settle()
        except DataError:
            self.streams[self.sources[-1][1]] = before  # what came before the refusal stays
            raise

    def _switch(self, source: str | None, title: str | None = None) -> None:
        if title != self.title:
            self.settle(ending=True)
            self.title = title
        if source != self.sources[-1][1]:
            self.settle(ending=True)
            self.sources.append((len(self.facts), source))
            self.streams.setdefault(source, Stream())

    def _make_room(self, characters: int, facts: int, source: str | None) -> None:
        if self.characters + characters > limits.CONTEXT_CHARACTERS:
            raise limits.too_large("the memory", limits.CONTEXT_CHARACTERS, "characters", source)
        if len(self.facts) + facts > limits.FACTS:
            raise limits.too_large("the memory", limits.FACTS, "facts", source)
        self.characters += characters

    def _append(self, sentences: Sentences, titles: Sequence[str | None]) -> None:
        self.fact_titles += titles
        self.opens.extend(sentences.opens)
        self.facts += sentences.texts
        self.starts.extend(sentences.starts)
        self.lines.extend(sentences.lines)


def _read_checked(path: FilePath) -> Document:
    document = read_document(path)
    check_lengths(document.sentences.texts, file_name(path))
    return document


def check_lengths(facts: Sequence[str], source: str | None) -> None:
    if len(facts) > limits.FACTS:
        raise limits.too_large("the context", limits.FACTS, "facts", source)
    if max(map(len, facts), default=0) > limits.FACT_CHARACTERS:
        opening = max(facts, key=len)[:40]
        raise limits.too_large(
            f"the sentence that starts {opening!r}", limits.FACT_CHARACTERS, "characters", source
        )


def _fact(final: list[str], count: int, held: list[str], index: int) -> str:
    return final[index] if index < count else held[index - count]
