"""Every way that text leaves the command line. Users' text is never markup or a terminal command."""

import json
import re
import sys
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

# Control characters, overrides of the writing direction, and halves of surrogate pairs.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], re.sub(r"[\t\r\n]+", " ", text))


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def hanging(prefix: str, text: Text) -> Text:
    """The text after a prefix. A terminal gets it wrapped clear of the prefix, and a pipe on one line."""
    console = Console()
    lines = text.wrap(console, max(1, console.width - len(prefix))) if console.is_terminal else [text]
    return Text.assemble(prefix, Text("\n" + " " * len(prefix)).join(lines))


def new_table() -> Table:
    return Table(box=None, pad_edge=False, header_style="dim")


def show(*parts: RenderableType) -> None:
    """Print results. Only tables wrap, so that a command or an answer can be copied whole."""
    console = Console(markup=False, emoji=False, highlight=False)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str | Text))


def show_json(value: Any) -> None:
    is_utf8 = (sys.stdout.encoding or "").lower() in ("utf-8", "utf8")
    line = json.dumps(value, ensure_ascii=not is_utf8)
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line))


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
