"""Collect a document's text as paragraphs, headings and table rows, whatever format it came in."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dynmem.formats.documents.document import Block, Piece, label

_ROW_CHARACTERS = 1000  # a longer row is prose that was laid out in a table
_COLUMNS = 100  # that one cell may span, and that merged cells are followed in


class _Cell(NamedTuple):
    first: int  # of the outline's blocks
    column: int
    width: int
    height: int
    is_header: bool


@dataclass
class _Table:
    names: dict[int, str] = field(default_factory=dict)
    cells: list[_Cell] = field(default_factory=list)  # of the row that is open
    rows: int = 0
    merged: dict[int, tuple[int, str]] = field(default_factory=dict)  # by column: the last row, and the text

    def reaches_down(self, column: int) -> bool:
        return column in self.merged and self.merged[column][0] >= self.rows


class Outline:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.level = 0  # of the heading that is open
        self._pieces: list[Piece] = []
        self._tables: list[_Table] = []

    def add(self, text: str, start: int, end: int) -> None:
        """White space does not pile up where markup was taken out."""
        if text == " " and (not self._pieces or self._pieces[-1].text[-1].isspace()):
            return
        if text:
            self._pieces.append(Piece(text, start, end))

    def copy(self, text: str, start: int) -> None:
        """Add text that is just as the original has it."""
        if text.startswith(" "):
            self.add(" ", start, start + 1)
            text, start = text[1:], start + 1
        self.add(text, start, start + len(text))

    def end_block(self) -> None:
        if any(not piece.text.isspace() for piece in self._pieces):
            self.blocks.append(Block(self._pieces, self.level))
        self._pieces = []

    def set_level(self, level: int) -> None:
        self.end_block()
        self.level = level

    def open_table(self) -> None:
        self.end_block()
        if self._tables:
            self._tables[-1].cells.clear()  # a row that holds a table only lays out the page
        self._tables.append(_Table())

    def open_cell(self, *, is_header: bool, width: int = 1, height: int = 1) -> None:
        self.end_block()
        if self._tables:
            table = self._tables[-1]
            column = table.cells[-1].column + table.cells[-1].width if table.cells else 0
            while table.reaches_down(column):
                column += 1
            table.cells.append(_Cell(len(self.blocks), column, min(width, _COLUMNS), height, is_header))

    def end_row(self) -> None:
        self.end_block()
        if self._tables and (table := self._tables[-1]).cells:
            first = table.cells[0].first
            self.blocks[first:] = self._row(table)
            table.cells, table.rows = [], table.rows + 1

    def end_table(self) -> None:
        self.end_row()
        del self._tables[-1:]

    def finish(self) -> list[Block]:
        self.end_row()
        return self.blocks

    def _row(self, table: _Table) -> list[Block]:
        """What takes the place of the blocks in the row's cells."""
        blocks = self.blocks[table.cells[0].first :]
        is_long = sum(len(block.text) for block in blocks) > _ROW_CHARACTERS
        if len(table.cells) == 1 and table.cells[0].width > 1:
            return blocks  # a caption
        if any(block.level for block in blocks) or (is_long and not table.names):
            return blocks
        stops = [*(cell.first for cell in table.cells[1:]), len(self.blocks)]
        values = {
            c.column: _joined(self.blocks[c.first : stop]) for c, stop in zip(table.cells, stops, strict=True)
        }
        above = {column: text for column, (_, text) in table.merged.items() if table.reaches_down(column)}
        is_header = all(cell.is_header for cell in table.cells if values[cell.column]) and (
            len(table.cells) > 1 or not table.rows
        )
        for cell in table.cells:
            text = label(Block(values[cell.column]).text)
            for column in range(cell.column, cell.column + cell.width):
                if is_header and text:
                    table.names[column] = text
                if cell.height > 1 and column < _COLUMNS:
                    table.merged[column] = (table.rows + cell.height - 1, text * (column == cell.column))
        if is_header or not blocks:
            return []
        if len(values) == 1 and not table.names:
            return blocks
        return [Block(_named(values, above, table.names), whole=not is_long)]


def _joined(blocks: list[Block]) -> list[Piece]:
    """A cell's text on one line, with no space around it."""
    pieces: list[Piece] = []
    for block in blocks:
        if pieces and not pieces[-1].text[-1].isspace():
            pieces.append(Piece(" ", pieces[-1].end, pieces[-1].end))
        pieces += (piece._replace(text=piece.text.replace("\n", " ")) for piece in block.pieces)
    while pieces and pieces[-1].text.isspace():
        pieces.pop()
    if pieces:
        text, start, end = pieces[-1]
        pieces[-1] = Piece(text.rstrip(), start, max(start, end - len(text) + len(text.rstrip())))
    return pieces


def _named(values: dict[int, list[Piece]], above: dict[int, str], names: dict[int, str]) -> list[Piece]:
    """Such as "Limit: 2 GB; Refused: at once". What is not in the row's own cells has an empty span."""
    between = ": " if len(values) == 2 and not names and not above else "; "  # a key and its value
    place = next(cell[0].start for cell in values.values() if cell)
    pieces: list[Piece] = []
    for column in sorted(values | above):
        cell = values.get(column) or [Piece(above.get(column, ""), place, place)]
        if not cell[0].text:
            continue
        if pieces:
            pieces.append(Piece(" " if pieces[-1].text.endswith(":") else between, place, place))
        if column in names:
            pieces.append(Piece(f"{names[column].rstrip(':')}: ", cell[0].start, cell[0].start))
        pieces += cell
        place = cell[-1].end
    return pieces
