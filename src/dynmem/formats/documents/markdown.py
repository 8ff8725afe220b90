"""The text of a Markdown file. markdown-it gives only the lines of a block, so offsets are found here."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from dynmem.errors import DataError
from dynmem.formats.documents.document import Document, from_markup
from dynmem.formats.documents.html import BLOCKS, add_html
from dynmem.formats.documents.outline import Outline
from dynmem.formats.documents.sizes import read_markup
from dynmem.formats.files import FilePath, file_name

_DEPTH = 100  # a quote takes one level, and a list two
_LAZY_LINES = 20  # of one quote, with no ">" of their own
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n *[\w-]+ *[:=].*?\n(?:\1|\.\.\.) *(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^ ?title *[:=](.*)", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*_~\[<&]|==")
# Inline rules take quadratic time, so a very long paragraph goes in parts that end with a line or a word.
_PART = re.compile(r".{1,4000}\Z|.{1,4000}\n|.{1,4000} |.{4000}", re.DOTALL)
# What note-taking programs add: a link to a page, and the marks of a picture, a highlight,
# a footnote, a callout or a task.
_NOTE_MARKUP = re.compile(
    r"\[\[(?:[^\[\]|\n]+\|)?(?P<page>[^\[\]|\n]+)\]\]"
    r"|!\[\[[^\[\]\n]+\]\]|(?<![\w=])==(?=\w)|(?<=[\w.!?])==(?![\w=])"
    r"|\[\^[^\s\[\]]+\]:?|\[![A-Za-z]+\](?![(\[])|(?P<task>\[[ xX]\] )"
)
_TAG = re.compile(r"</?([\w-]*)")
_INLINE_TAGS = "a abbr b big cite code del em font i img ins kbd mark q s small span strong sub sup tt u"
_KNOWN_TAGS = BLOCKS | {"", *_INLINE_TAGS.split()}  # others are placeholders, as in "run <name>"

_Rule = Callable[[StateInline, bool], bool]


def _spanned(rule: _Rule) -> _Rule:
    """The rule, which now notes on its last token what it consumed."""

    def run(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if len(state.tokens) > count:
            state.tokens[-1].meta["span"] = (start, state.pos)
        return matched

    return run


def _note_markup(state: StateInline, silent: bool) -> bool:
    match = _NOTE_MARKUP.match(state.src, state.pos, state.posMax)
    # A link's text is scanned silently, and must not seem to hold another link.
    if silent or not match or (match["task"] and state.src[: state.pos].strip()):
        return False
    state.push("note_markup", "", 0).meta.update(span=match.span(), page=match.span("page"))
    state.pos = match.end()
    return True


def _quote(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """The library's rule scans to the next blank line, which many quotes in a row make quadratic."""
    if not rules_block.blockquote(state, start, end, True):
        return False
    stop, lazy = start, 0
    while not silent and stop < end and lazy < _LAZY_LINES:
        lazy += not state.src.startswith(">", state.bMarks[stop] + state.tShift[stop])
        stop += 1
    return silent or rules_block.blockquote(state, start, stop, False)


_BLOCK_PARSER = MarkdownIt("commonmark", {"maxNesting": _DEPTH}).enable("table")
_BLOCK_PARSER.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_INLINE_PARSER.inline.ruler.before("link", "note_markup", _note_markup)
for _name, _rule in {
    "link": rules_inline.link,
    "image": rules_inline.image,
    "autolink": rules_inline.autolink,
    "backticks": rules_inline.backtick,
    "escape": rules_inline.escape,
    "entity": rules_inline.entity,
    "html_inline": rules_inline.html_inline,
}.items():
    _INLINE_PARSER.inline.ruler.at(_name, _spanned(_rule))


def read(path: FilePath) -> Document:
    original = read_markup(path)
    text, title = original.replace("\r\n", " \n").replace("\r", "\n"), ""  # of the same length
    if front := _FRONT_MATTER.match(text):
        title = found[1].strip(" \"'") if (found := _TITLE.search(front[0])) else ""
        text = re.sub(".", " ", front[0]) + text[front.end() :]
    reader = _Reader(text)
    tokens: list[Token] = []
    _BLOCK_PARSER.block.parse(text, _BLOCK_PARSER, reader.links, tokens)
    if any(token.level >= _DEPTH - 1 and token.type.endswith("_open") for token in tokens):
        raise DataError("its lists or quotes are nested too deeply", file_name(path))
    for token in tokens:
        reader.add_block(token)
    return from_markup(reader.outline.finish(), original, title)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.outline = text, Outline()
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
        self.links: dict[str, Any] = {}  # the parser keeps the definitions of links here
        self.cursor: int | None = None  # in a table's row

    def add_block(self, token: Token) -> None:
        outline, line = self.outline, token.map[0] if token.map else 0
        match token.type:
            case "inline" if self.cursor is not None:
                self._add_cell(token.content, self.cursor, self.line_starts[line + 1] - 1)
            case "inline":
                self._add_inline(*self._in_place(token.content, line))
                outline.set_level(0)
            case "fence" | "code_block":
                self._add_lines(*self._in_place(token.content, line + (token.type == "fence")))
                outline.end_block()
            case "html_block":
                add_html(outline, *self._in_place(token.content, line))
            case "heading_open":
                outline.set_level(int(token.tag[1]))
            case "table_open":
                outline.open_table()
            case "tr_open":
                self.cursor = self.line_starts[line]
            case "th_open" | "td_open":
                outline.open_cell(is_header=token.tag == "th")
            case "tr_close":
                outline.end_row()
                self.cursor = None
            case "table_close":
                outline.end_table()

    def _in_place(self, content: str, first: int) -> tuple[str, int]:
        """A block's content with each line at its own offset, so with spaces for ">" and the like."""
        parts: list[str] = []
        start = end = self.line_starts[first]
        for number, line in enumerate(content.removesuffix("\n").split("\n"), first):
            if line := line.strip():
                found = self.text.rfind(line, self.line_starts[number], self.line_starts[number + 1])
                parts += [" " * (found - end), line]
                end = found + len(line)
            parts.append("\n")
            end += 1
        return "".join(parts).rstrip(), start

    def _add_cell(self, content: str, cursor: int, end: int) -> None:
        if content:
            start = self.text.find(content.replace("|", "\\|"), cursor, end)
            self.cursor = start + len(content) + content.count("|")
            self._add_inline(self.text[start : self.cursor], start)

    def _add_lines(self, text: str, start: int) -> None:
        """Copy text without the space around its line breaks."""
        lines = text.split("\n")
        for number, line in enumerate(lines):
            if number:
                self.outline.add("\n", start - 1, start)
            kept = line.lstrip(" ") if number else line
            first, start = start + len(line) - len(kept), start + len(line) + 1
            self.outline.copy(kept if number + 1 == len(lines) else kept.rstrip(" "), first)

    def _add_inline(self, text: str, start: int) -> None:
        for part in _PART.finditer(text):
            source, base = part[0], start + part.start()
            for first, last, clean in (
                self._clean(source) if _MARKUP.search(source) else [(0, len(source), None)]
            ):
                if clean is None:
                    self._add_lines(source[first:last], base + first)
                else:
                    self.outline.add(clean, base + first, base + last)

    def _clean(self, source: str) -> Iterator[tuple[int, int, str | None]]:
        """The spans that are text, each with what it stands for, or with None if it is to be copied."""
        cursor, struck, in_address = 0, 0, False
        for token in _INLINE_PARSER.inline.parse(source, _INLINE_PARSER, self.links, []):
            kind, first = token.type, cursor
            if "span" in token.meta:
                first, cursor = token.meta["span"]
            elif token.markup == "autolink":
                in_address = True
            elif not in_address:
                written = {"link_open": "[", "softbreak": "\n", "hardbreak": "\n"}.get(kind)
                written = written or token.content or token.markup
                first = source.index(written, cursor)
                cursor = first + len(written)
            struck += (kind == "s_open") - (kind == "s_close")  # what is struck out no longer holds
            in_address &= kind != "link_close"
            if not (struck or in_address) and (found := _text_of(token, source, first, cursor)):
                yield found


def _text_of(token: Token, source: str, start: int, end: int) -> tuple[int, int, str | None] | None:
    match token.type:
        case "text":
            return start, end, None
        case "softbreak" | "hardbreak":
            return start, end, "\n"
        case "text_special" if token.content == token.markup:
            return start, end, None
        case "text_special":
            return start + (token.info == "escape"), end, token.content
        case "code_inline":
            return start + len(token.markup), end - len(token.markup), None
        case "link_close" if token.markup == "autolink":
            return start + 1, end - 1, None
        case "note_markup" if token.meta["page"][0] >= 0:
            return token.meta["page"][0], token.meta["page"][1], None
        case "html_inline" if tag := _TAG.match(token.content):
            if tag[1].lower() == "br":
                return start, end, " " if source.startswith(("\n", " \n"), end) else "\n"
            return None if tag[1].lower() in _KNOWN_TAGS else (start, end, None)
    return None
