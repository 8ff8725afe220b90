"""What the answer model reads: the question, and the sentences that the gates let through."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from dynmem.answering.ready.passes import PASSES, Episodes
from dynmem.answering.ready.retrieval import Shortlist
from dynmem.memory.openings import speaker_label
from dynmem.memory.terms import Terms

_FAINT, _OPEN = 0.004, 0.25
_MOST_CHARACTERS, _MOST_SENTENCES = 1000, 14
_MOST_PIECES, _MOST_ASKED = 512, 128
_WORD, _NUMBER = re.compile(r"[^\W_]+"), re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_SPACE = re.compile(r"\s")
HINTS = PASSES + 6  # for each piece: the passes' chances, then the columns below
_ODDS, _IS_TITLE, _ECHOED, _UNMET, _RANK, _IS_EVIDENCE = range(PASSES, HINTS)


class Segment(NamedTuple):
    """A stretch of the window that an answer may come from."""

    kind: Literal["verdict", "title", "label", "sentence"]
    sentence: int  # in the shortlist
    start: int
    end: int


@dataclass(frozen=True)
class Window:
    text: str
    segments: list[Segment]
    pieces: np.ndarray
    hints: np.ndarray  # piece, hint
    offsets: np.ndarray  # piece, start or end in `text`
    segment_of: np.ndarray  # for each piece, or -1

    def without_chances(self) -> "Window":
        """As if the passes had liked every sentence a little."""
        hints = self.hints.copy()
        hints[:, : _ODDS + 1] = hints[:, [_IS_EVIDENCE]] * np.array([0.2, *[0] * (PASSES - 1), 0.6])
        return replace(self, hints=hints)


def let_through(listed: Shortlist, read: Episodes) -> list[int]:
    """The likeliest sentences that fit. The one before a likely one may say who "she" is."""
    chances = read.chances()
    wanted = {number: chance for number, chance in chances.items() if chance > _FAINT}
    for number, chance in chances.items():
        if chance > _OPEN and listed.sentences[number].place:
            wanted[number - 1] = max(wanted.get(number - 1, 0), 4 * _FAINT)
    kept, room = list[int](), _MOST_CHARACTERS
    for number in sorted(wanted, key=lambda number: -wanted[number])[:_MOST_SENTENCES]:
        size = len(listed.sentences[number].text)
        if size <= room or (wanted[number] > _OPEN and room > -_MOST_CHARACTERS // 2):
            kept.append(number)
            room -= size
    return kept or list(chances)[:1]


def make_window(
    tokenizer: Tokenizer, question: str, listed: Shortlist, read: Episodes, kept: list[int]
) -> Window:
    """`kept` starts with the likeliest. The rest are dropped if they make too many pieces."""
    question = " ".join(question.split())
    text, segments = _write(listed, sorted(kept))
    asked, told = (tokenizer.encode(part, add_special_tokens=False) for part in (question, text))
    asked.truncate(_MOST_ASKED, direction="left")
    room = _MOST_PIECES - 4 - len(asked)
    if len(told) > room and len(kept) > 1:
        return make_window(tokenizer, question, listed, read, kept[:-1])
    told.truncate(room)
    whole = tokenizer.post_process(asked, told)
    side = np.array([-1 if number is None else number for number in whole.sequence_ids])
    # Those of `whole` have had a leading space trimmed off twice.
    offsets = np.zeros((len(side), 2), np.int64)
    offsets[side == 0], offsets[side == 1] = asked.offsets, told.offsets

    by_character = np.zeros((len(text) + 1, HINTS), np.float32)
    segment_at, chances = np.full(len(text) + 1, -1), read.chances()
    for place, (kind, number, start, end) in enumerate(segments):
        segment_at[start:end] = place
        if kind != "verdict":
            by_character[start:end, : len(read.passes)] = [found.get(number, 0.0) for found in read.passes]
            by_character[start:end, _ODDS] = 1 + np.log(chances.get(number, 0.0) + 1e-3) / 4
            by_character[start:end, [_IS_TITLE, _IS_EVIDENCE]] = kind == "title", 1
    of_question = np.zeros((len(question) + 1, HINTS), np.float32)
    terms = listed.question.index.terms
    words, asked_words = _stems(text, terms, segments[1].end), _stems(question, terms, 0)
    _mark(by_character[:, _ECHOED], (span for stem in asked_words for span in words.get(stem, ())))
    _mark(of_question[:, _UNMET], (span for stem in asked_words.keys() - words for span in asked_words[stem]))
    _rank_numbers(text, by_character[:, _RANK])

    hints, segment_of, last = (
        np.zeros((len(side), HINTS), np.float32),
        np.full(len(side), -1),
        offsets[:, 1] - 1,
    )
    hints[side == 0], hints[side == 1] = of_question[last[side == 0]], by_character[last[side == 1]]
    segment_of[side == 1] = segment_at[last[side == 1]]
    return Window(text, segments, np.array(whole.ids), hints, offsets, segment_of)


def _write(listed: Shortlist, numbers: list[int]) -> tuple[str, list[Segment]]:
    """It opens with "yes no", so that these answers are spans too."""
    text, segments, before = "yes no", [Segment("verdict", -1, 0, 3), Segment("verdict", -1, 4, 6)], -1
    for number in numbers:
        sentence = listed.sentences[number]
        parts: list[tuple[Literal["title", "label", "sentence"], str, str]] = [
            ("sentence", sentence.text, "")
        ]
        if sentence.passage != before:
            label = speaker_label(sentence.opening)[0].rstrip() if sentence.place else ""
            parts = [("title", (sentence.title or "")[:200], ":"), ("label", label, ""), *parts]
            text, before = f"{text}\n", sentence.passage
        for kind, part, closing in parts:
            if part:
                segments.append(Segment(kind, number, len(text) + 1, len(text) + 1 + len(part)))
                text += f" {_SPACE.sub(' ', part)}{closing}"
    return text, segments


def _stems(text: str, terms: Terms, start: int) -> dict[str, list[tuple[int, int]]]:
    found = defaultdict(list)
    for word in _WORD.finditer(text, start):
        found[terms.stem(word[0])].append(word.span())
    return dict(found)


def _mark(column: np.ndarray, spans: Iterable[tuple[int, int]]) -> None:
    for start, end in spans:
        column[start:end] = 1


def _rank_numbers(text: str, column: np.ndarray) -> None:
    """From -1 for the least to 1 for the greatest, since a model of word pieces compares numbers badly."""
    numbers = [(match.span(), float(match[0].replace(",", ""))) for match in _NUMBER.finditer(text)]
    years = {span for span, value in numbers if span[1] - span[0] == 4 and 1000 <= value < 2200}
    for is_year in (True, False):
        group = [(span, value) for span, value in numbers if (span in years) == is_year]
        ranks = {value: rank for rank, value in enumerate(sorted({value for _, value in group}))}
        for (start, end), value in group if len(ranks) > 1 else ():
            column[start:end] = 2 * ranks[value] / (len(ranks) - 1) - 1
