"""The text of a web page, without its scripts and menus."""

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser

from dynmem.formats.documents.document import Document, from_markup
from dynmem.formats.documents.outline import Outline
from dynmem.formats.documents.sizes import read_markup
from dynmem.formats.files import FilePath


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption"
    " figure footer form header hr legend li main menu nav ol p pre section summary ul"
)
_VOID = _names("area base br col embed hr img input link meta source track wbr")
_ENDED_BY_NEXT = _names("dd dt li option p td th tr")
_UNREAD = _names("button del footer iframe nav noscript rp rt s script select strike style svg template")
_UNREAD_ROLES = _names("banner contentinfo menu menubar navigation search")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none")
_ENTITY = r"&#?\w{1,32};?"
_REWRITTEN = re.compile(rf"{_ENTITY}|\s{{2,}}|[^\S ]")
_REWRITTEN_IN_PRE = re.compile(_ENTITY)


def read(path: FilePath) -> Document:
    text, outline = read_markup(path), Outline()
    title = add_html(outline, text, 0)
    return from_markup(outline.finish(), text, title)


def add_html(outline: Outline, text: str, start: int) -> str:
    """Add HTML that begins at `start` in its file, and return its <title>."""
    parser = _Parser(outline, text, start)
    # With no "&" the parser decodes nothing, so its data keeps the length of the original.
    # It is never closed: that takes quadratic time over unfinished tags, which a browser drops too.
    parser.feed(text.replace("&", "_"))
    outline.set_level(0)
    return unescape("".join(parser.title))


class _Parser(HTMLParser):
    def __init__(self, outline: Outline, text: str, start: int) -> None:
        super().__init__()
        self.outline, self.text, self.start = outline, text, start
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.title: list[str] = []
        self.open: list[tuple[str, bool]] = []  # each element, and whether it or one around it is unread
        self.counts: Counter[str] = Counter()

    @property
    def unread(self) -> bool:
        return bool(self.open) and self.open[-1][1]

    @property
    def position(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ENDED_BY_NEXT and self.open and self.open[-1][0] == tag:
            self.handle_endtag(tag)
        attributes, outline = dict(attrs), self.outline
        unread = self.unread or _is_unread(tag, attributes)
        if tag not in _VOID:
            self.open.append((tag, unread))
            self.counts[tag] += 1
        if unread:
            return
        if tag in BLOCKS:
            outline.end_block()
        elif tag in _HEADINGS:
            outline.set_level(_HEADINGS[tag])
        elif tag == "br":
            outline.add("\n", place := self.start + self.position, place)
        elif tag == "table":
            outline.open_table()
        elif tag == "tr":
            outline.end_row()
        elif tag in ("td", "th"):
            width, height = _count(attributes.get("colspan")), _count(attributes.get("rowspan"))
            outline.open_cell(is_header=tag == "th" or self.counts["thead"] > 0, width=width, height=height)

    def handle_endtag(self, tag: str) -> None:
        if tag in _HEADINGS:  # any of them ends a heading, as in a browser
            tag = next((name for name in _HEADINGS if self.counts[name]), tag)
        while self.counts[tag]:
            name, unread = self.open.pop()
            self.counts[name] -= 1
            if not unread:
                self._end(name)
            if name == tag:
                break

    def _end(self, tag: str) -> None:
        if tag in BLOCKS:
            self.outline.end_block()
        elif tag in _HEADINGS:
            self.outline.set_level(0)
        elif tag == "table":
            self.outline.end_table()

    def handle_data(self, data: str) -> None:
        if self.unread:
            return
        start = self.position
        end = start + len(data)
        if self.open and self.open[-1][0] == "title":
            self.title.append(self.text[start:end])
            return
        for match in (_REWRITTEN_IN_PRE if self.counts["pre"] else _REWRITTEN).finditer(
            self.text, start, end
        ):
            self.outline.copy(self.text[start : match.start()], self.start + start)
            clean = unescape(match[0])
            self.outline.add(
                " " if clean.isspace() else clean, self.start + match.start(), self.start + match.end()
            )
            start = match.end()
        self.outline.copy(self.text[start:end], self.start + start)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """In HTML, "<![" opens a comment. The base class raises on those that it does not know."""
        return self.parse_bogus_comment(i)


def _is_unread(tag: str, attributes: dict[str, str | None]) -> bool:
    return tag in _UNREAD or (
        bool(attributes)
        and (
            "hidden" in attributes
            or attributes.get("aria-hidden") == "true"
            or attributes.get("role") in _UNREAD_ROLES
            or _NOT_DISPLAYED.search(attributes.get("style") or "") is not None
        )
    )


def _count(value: str | None) -> int:
    return max(1, int(value)) if value and value.isdecimal() and len(value) < 5 else 1
