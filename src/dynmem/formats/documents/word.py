"""The body of a Word file, as it reads with its tracked changes accepted."""

import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.ns import qn

from dynmem.errors import DataError
from dynmem.formats.documents.document import Document, from_extracted
from dynmem.formats.documents.outline import Outline
from dynmem.formats.documents.sizes import check_expansion, unreadable
from dynmem.formats.files import FilePath, file_name, read_bytes

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HEADING = re.compile(r"title|heading (\d)", re.IGNORECASE)  # the file has these names in every language
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"pPr", "rPr", "del", "moveFrom", "Fallback"}


def read(path: FilePath) -> Document:
    data = read_bytes(path)
    if data.startswith(_COMPOUND_FILE):
        cause = "the Word file is encrypted, or in the old .doc format; save it as .docx with no password"
        raise DataError(cause, file_name(path))
    try:
        with ZipFile(BytesIO(data)) as archive:  # which never expands a part past its stated size
            check_expansion(sum(part.file_size for part in archive.infolist()), len(data), path)
        file = docx.Document(BytesIO(data))
        reader = _Reader({style.style_id: style.name or "" for style in file.styles})
        reader.add(file.element.body)
    except Exception as error:
        raise unreadable("Word", error, path) from None
    return from_extracted(reader.outline.finish())


class _Reader:
    def __init__(self, styles: dict[str, str]) -> None:
        self.styles, self.outline, self.paragraph = styles, Outline(), 0

    def add(self, parent: Any) -> None:
        outline = self.outline
        for element in parent.iterchildren("{*}*"):
            name = element.tag.rpartition("}")[2]
            if name == "t" or name in _CHARACTERS:
                outline.add(_CHARACTERS.get(name) or element.text or "", self.paragraph, self.paragraph)
            elif name == "p":
                self._add_paragraph(element)
            elif name == "tbl":
                outline.open_table()
                for number, row in enumerate(rows := element.findall(qn("w:tr"))):
                    self._add_row(row, is_header=number == 0 and len(rows) > 1 and _is_header(row))
                outline.end_table()
            elif name not in _UNREAD:
                self.add(element)

    def _add_paragraph(self, paragraph: Any) -> None:
        self.paragraph += 1
        style = self.styles.get(_setting(paragraph, "pPr", "pStyle") or "", "")
        if not style.lower().startswith("toc"):  # the table of contents
            heading = _HEADING.fullmatch(style)
            self.outline.set_level(1 + int(heading[1] or 0) if heading else 0)
            self.add(paragraph)
            self.outline.set_level(0)

    def _add_row(self, row: Any, *, is_header: bool) -> None:
        for cell in row.iterchildren(qn("w:tc")):
            self.outline.open_cell(is_header=is_header, width=int(_setting(cell, "tcPr", "gridSpan") or 1))
            self.add(cell)
        self.outline.end_row()


def _setting(element: Any, group: str, name: str) -> str | None:
    found = element.find(f"{qn(f'w:{group}')}/{qn(f'w:{name}')}")
    return None if found is None else found.get(qn("w:val"), "")


def _is_header(row: Any) -> bool:
    """Few writers mark the header. Only a table of two columns often has none: it lists keys and values."""
    cells = row.findall(qn("w:tc"))
    bold = all(cell.find(f".//{qn('w:b')}") is not None for cell in cells)
    return len(cells) > 2 or (len(cells) == 2 and bold) or _setting(row, "trPr", "tblHeader") is not None
