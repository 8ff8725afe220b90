"""The text layer of a PDF. Larger type makes a heading, and a wider gap ends a paragraph."""

import logging
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from math import hypot
from typing import Any

from pypdf import PageObject, PdfReader, mult

from dynmem.errors import DataError
from dynmem.formats.documents.document import Block, Document, from_extracted
from dynmem.formats.documents.outline import Outline
from dynmem.formats.documents.sizes import check_expansion, unreadable
from dynmem.formats.files import FilePath, file_name, read_bytes

_HEADING_SIZE = 1.15  # times the usual size of type
_HEADING_CHARACTERS = 200
_PARAGRAPH_GAP = 1.3  # times the usual step from line to line
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_BULLET = re.compile("[•◦▪‣\uf0b7\uf0a7] *")

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it warns of each fault that it mends


@dataclass
class _Line:
    text: str
    page: int
    size: float
    height: float  # above the foot of the page


def read(path: FilePath) -> Document:
    data, lines, expanded = read_bytes(path), [], 0
    try:
        pdf = PdfReader(BytesIO(data))
        if pdf.is_encrypted and not pdf.decrypt(""):
            raise DataError("the PDF is encrypted; save a copy with no password", file_name(path))
        for page in pdf.pages:
            contents = page.get_contents()
            expanded += 0 if contents is None else len(contents.get_data())
            check_expansion(expanded, len(data), path)
        for number, page in enumerate(pdf.pages, 1):
            lines += _lines(page, number)
    except Exception as error:
        raise unreadable("PDF", error, path) from None
    if not lines:
        raise DataError("the PDF has no text layer, as with a scan; run OCR on it first", file_name(path))
    return from_extracted(_blocks(_without_margins(lines)))


def _lines(page: PageObject, number: int) -> list[_Line]:
    lines = [_Line("", number, 0, 0)]

    def visit(text: str, page_matrix: Any, text_matrix: Any, _font: Any, size: float) -> None:
        matrix = mult(text_matrix, page_matrix)
        size = round(size * hypot(matrix[2], matrix[3]), 1)
        for index, part in enumerate(_UNPRINTABLE.sub(" ", text).split("\n")):
            if index:
                lines.append(_Line("", number, 0, 0))
            line = lines[-1]
            if part.strip() and not line.size:
                line.size, line.height = size, matrix[5]
            line.text += part

    page.extract_text(visitor_text=visit)
    for line in lines:
        line.text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), " ".join(line.text.split()))
    return [line for line in lines if line.text]


def _without_margins(lines: list[_Line]) -> list[_Line]:
    """Drop page numbers and running heads: the lines at a page's edge that most pages repeat."""
    pages: dict[int, list[int]] = {}
    for index, line in enumerate(lines):
        pages.setdefault(line.page, []).append(index)
    edges = {
        index: (lines[index].text.replace(str(page), ""), round(lines[index].height))
        for page, indices in pages.items()
        for index in (*indices[:2], *indices[-2:])
    }
    counts, least = Counter(edges.values()), max(2, (len(pages) + 1) // 2)
    seen, kept = set(), []
    for index, line in enumerate(lines):
        if index in edges and counts[edges[index]] >= least:
            if line.text in seen or len(edges[index][0].strip(" -–")) == 0 or _is_page_number(line):
                continue
            seen.add(line.text)
        kept.append(line)
    return kept or lines


def _is_page_number(line: _Line) -> bool:
    return str(line.page) in line.text and sum(map(str.isalpha, line.text)) <= len("page of")


def _blocks(lines: list[_Line]) -> list[Block]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    usual = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > _HEADING_SIZE * usual), reverse=True)
    levels = {size: min(level, 6) for level, size in enumerate(larger, 1)}
    steps = Counter(round(a.height - b.height) for a, b in pairwise(lines) if a.height > b.height + 1)
    widest_step = _PARAGRAPH_GAP * max(steps, key=steps.__getitem__, default=0)
    outline = Outline()
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if (level := levels.get(line.size, 0)) != outline.level:
            outline.set_level(level)
        text = line.text
        if bullet := _BULLET.match(text):
            outline.end_block()
            text = text[bullet.end() :]
        hyphenated = following and text[-1:] == "-" and text[-2:-1].islower() and following.text[0].islower()
        outline.add(text[:-1] if hyphenated else f"{text}\n", line.page, line.page)
        if following and line.height - following.height > max(widest_step, 1.5 * line.size):
            outline.end_block()
    return [b._replace(level=0) if len(b.text) > _HEADING_CHARACTERS else b for b in outline.finish()]
