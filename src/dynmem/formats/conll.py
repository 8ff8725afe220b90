"""CoNLL or IOB columns: a token and its tag, perhaps among a running number and other columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dynmem.bio import entity_ranges, has_prefix, is_bio
from dynmem.errors import DataError
from dynmem.formats.columns import cells, sentences, tagged_record
from dynmem.formats.files import Line, peek
from dynmem.records import questions
from dynmem.records.options import ReadOptions, Records
from dynmem.records.rows import brief

_DOCUMENT_START = "-DOCSTART-"
_METADATA = re.compile(r"\s*# *(\w[\w. -]*=|new(doc|par)\b)")
_ENTITY_TAG = re.compile(r"O|[BIESLU]-.+", re.IGNORECASE)
_BILOU_PREFIXES = {"L-": "E-", "U-": "S-"}
_PART_OF_SPEECH = re.compile(
    r"ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|"  # universal
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|DT|IN|CC|CD|TO|MD"  # Penn Treebank
)
_HEADER = re.compile(r"(token|word|form)s?\s.*(tag|label|ner|pos)s?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class _Layout:
    width: int
    token: int
    tag: int | None
    question: str


def is_conll(head: list[Line]) -> bool:
    rows = _sample(head)
    width = _usual_width(rows)
    regular = [row for row in rows if len(row) == width and " " not in row[0] + row[min(1, width - 1)]]
    if width < 2 or 3 * len(regular) < 2 * len(rows):
        return False
    layout = _layout(head)
    if layout.question != questions.TAGS:
        return True
    # With tags of no known kind, only the blank lines tell sentences from the rows of a table.
    blocks = list(sentences(head))
    in_sentences = 1 < len(blocks) <= len(rows) / 2 and all(len(row) == width for row in rows[:3])
    has_header = rows[0][-1].lower() in ("label", "answer")
    return in_sentences and (width == 2 or "\t" in blocks[0][-1].text) and not has_header


def read_conll(lines: Iterator[Line], options: ReadOptions) -> Records:
    head, lines = peek(lines)
    layout = _layout(head)
    heading = _heading(head, layout)
    if heading and not _HEADER.fullmatch(heading.text.lstrip()):
        options.on_note(f"{heading.source}: {brief(heading.text.strip())} is taken for a title, and skipped")
    for block in sentences(lines):
        sentence = [line for line in block if line is not heading]
        rows = [_row(line, layout) for line in sentence if _holds_token(line, layout)]
        if not rows:
            continue
        tags = None if layout.tag is None else [row[layout.tag] for row in rows]
        if tags and layout.question == questions.ENTITIES:
            tags = _as_bio(tags)
        tokens = [row[layout.token] for row in rows]
        yield tagged_record(sentence, layout.question, tokens, tags), sentence[0].source


def _sample(head: list[Line]) -> list[list[str]]:
    rows = [cells(line) for line in head if not line.blank and not _HEADER.fullmatch(line.text)]
    return [row for row in rows if not row[0].startswith(("#", _DOCUMENT_START))]


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _layout(head: list[Line]) -> _Layout:
    rows = _sample(head)
    width = _usual_width(rows)
    if width == 1:
        return _Layout(width, token=0, tag=None, question=questions.TAGS)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    numbered = width > 2 and all(map(str.isdecimal, columns[0]))
    # The main tag follows the token in numbered files, and comes last in the others.
    candidates = range(2, width) if numbered else range(width - 1, 0, -1)
    for kind, question in (_ENTITY_TAG, questions.ENTITIES), (_PART_OF_SPEECH, questions.PARTS_OF_SPEECH):
        for index in candidates:
            if _mostly(kind, columns[index]):
                return _Layout(width, int(numbered), index, question)
    if width == 2 and is_bio(columns[0]) and _mostly(_ENTITY_TAG, columns[0]):
        return _Layout(width, token=1, tag=0, question=questions.ENTITIES)
    return _Layout(width, int(numbered), candidates[0], questions.TAGS)


def _mostly(kind: re.Pattern[str], tags: Sequence[str]) -> bool:
    named = [tag for tag in tags if tag[:1].isalnum()]  # punctuation may be its own tag
    return 2 * sum(kind.fullmatch(tag) is not None for tag in named) >= len(named) > 0


def _heading(head: list[Line], layout: _Layout) -> Line | None:
    """The first line, if it names the columns or is a title: what stands for its tag is like no other."""
    first, row = head[0], cells(head[0])
    if _HEADER.fullmatch(first.text.lstrip()):
        return first
    if layout.tag is None or layout.question == questions.TAGS or not _holds_token(first, layout):
        return None
    if len(row) != layout.width:
        return first if len(head) > 1 and head[1].blank and not _is_tag(row[-1]) else None
    is_used = any(other[layout.tag :][:1] == [row[layout.tag]] for other in _sample(head[1:]))
    return None if is_used or _is_tag(row[layout.tag]) else first


def _is_tag(text: str) -> bool:
    return text.isupper() or not text[:1].isalnum() or _ENTITY_TAG.fullmatch(text) is not None


def _holds_token(line: Line, layout: _Layout) -> bool:
    text = line.text.lstrip()
    if text.startswith("#"):  # a comment, or a hash sign or hashtag with its tag
        misshapen = text.startswith("# ") and len(cells(line)) != layout.width
        return not (layout.token > 0 or misshapen or _METADATA.match(text))
    return not text.startswith(_DOCUMENT_START)


def _row(line: Line, layout: _Layout) -> list[str]:
    row = cells(line)
    if len(row) != layout.width:
        raise DataError(
            f"expected a token and its tag in {layout.width} columns, got {len(row)}: {brief(row)}",
            line.source,
        )
    return row


def _as_bio(tags: list[str]) -> list[str]:
    """IOB1, BIOES and BILOU tags as BIO, where every entity starts with B. A tag with no prefix stays."""
    tags = [tag[0].upper() + tag[1:] if _ENTITY_TAG.fullmatch(tag) else tag for tag in tags]
    tags = [_BILOU_PREFIXES.get(tag[:2], tag[:2]) + tag[2:] for tag in tags]
    for kind, start, end in entity_ranges(tags):
        if has_prefix(tags[start]):
            tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags
