"""One walk over a document's blocks, which sorts their text into passages."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, zip_longest

from msgspec import msgpack

from unabridged.addresses import cell_address
from unabridged.coverage.doubts import DoubtScope
from unabridged.model import BODY, Block, Cell, Container, Doubt, Grid, Heading, Lines, Note, Paragraph, PartKind, Table
from unabridged.render import phrases
from unabridged.render.selection import PartLike
from unabridged.search.excerpts import clipped
from unabridged.search.folding import CELL, ROW, clean
from unabridged.search.lane import Lane
from unabridged.search.passages import Layer, Prose, Rows, Scope, Stretch
from unabridged.search.readings import Reading, Voice, readings, stretches_of, values, with_scripts
from unabridged.search.unsearched import Unsearched

# Placing a match costs time by the size of its passage.
_PASSAGE_ROWS = 64
_PASSAGE_CHARS = 2000
_PASSAGE = re.compile(r".{1,N}(?:\n|\Z)|.{1,N}\s|.{1,N}".replace("N", str(_PASSAGE_CHARS)), re.DOTALL)
_TITLE_CHARS = 80
_MOST_HEADINGS = 6
_ONE_CELL = re.compile(r".*!([A-Z]+\d+)", re.DOTALL)
_PLAIN = Voice()


class Builder:
    def __init__(self) -> None:
        self.scopes: list[Scope] = []
        self.unsearched = Unsearched()
        self._lanes: dict[Layer, tuple[list[str], list[bytes], list[int]]] = defaultdict(lambda: ([], [], []))
        self._places = count()
        self._encode = msgpack.Encoder().encode
        self._headings: list[tuple[int, str]] = []
        self._page_label = ""
        self._doubts: Sequence[Doubt] = ()
        self._flowing: Voice | None = None  # of the text that a phrase may run on from
        self._sheet_bottom = 0

    def lanes(self) -> list[Lane]:
        return [Lane.of(layer, *content) for layer, content in self._lanes.items()]

    def add_parts(self, parts: Sequence[PartLike], closing: Callable[[], list[Block]]) -> None:
        for part in parts:
            self._begin(part)
            if child := part.document:
                self.add_parts(child.parts, child.session.closing)
                continue
            doubts = DoubtScope()
            for block in doubts.follow(part.blocks()):
                if doubts.current != self._doubts:
                    self._enter_doubts(doubts.current)
                if type(block) is Paragraph and block.role is BODY and block.ocr is None and not block.spans:
                    self._prose(Reading(clean(block.text), _PLAIN), block.address)  # most blocks are
                else:
                    self._block(block, part)
        for block in closing():
            self.unsearched.add(block)

    def _begin(self, part: PartLike) -> None:
        if part.kind is not PartKind.PAGE:  # a section, and a sentence too, goes on over the end of a page
            self._headings, self._flowing = [], None
        self._page_label, self._sheet_bottom = clipped(part.label, _TITLE_CHARS), 0
        self._doubts = ()
        self._new_scope()
        if part.kind in (PartKind.SHEET, PartKind.ATTACHMENT):
            self._prose(Reading(clean(part.name), Voice(role=f"{part.kind} name")), part.address)

    def _new_scope(self) -> None:
        headings = tuple(title for _, title in self._headings[-_MOST_HEADINGS:])
        self.scopes.append(Scope(headings, self._page_label, phrases.doubt_codes(self._doubts)))

    def _enter_doubts(self, doubts: Sequence[Doubt]) -> None:
        self._doubts = doubts
        self._new_scope()

    def _enter(self, level: int, title: str) -> None:
        if title := clipped(title, _TITLE_CHARS):
            self._headings = [*(heading for heading in self._headings if heading[0] < level), (level, title)]
            self._new_scope()

    def _block(self, block: Block, part: PartLike) -> None:
        self.unsearched.add(block)
        voice = _PLAIN.within(block)
        if isinstance(block, Heading) and not any(voice.layer):
            self._enter(block.level, f"{block.label} {block.text}")
        if isinstance(block, Lines):
            self._enter(block.level, block.title if block.level else "")
            self._prose(Reading(clean(block.text), voice), block.within, block.first)
        elif isinstance(block, Grid):
            self._grid(block, voice)
        elif isinstance(block, Note) and part.kind is PartKind.SHEET and (cell := _ONE_CELL.fullmatch(block.address)):
            self._nested(block, _PLAIN, f"{block.address}:{cell[1]}")  # a range brings the notes on its cells
        else:
            self._nested(block, _PLAIN, block.address)

    def _nested(self, block: Block, voice: Voice, address: str) -> None:
        if isinstance(block, Table):
            self._table(block, voice.within(block), address)
        elif isinstance(block, Container):
            for child in block.blocks:
                self._nested(child, voice.within(block), address)
        else:
            for reading in readings(block, voice):
                self._prose(reading, address)

    def _prose(self, reading: Reading, address: str, line: int = 0) -> None:
        text, voice, stretches, first_reading = reading
        if not text:
            return
        if voice != self._flowing:
            text = ROW + text
            stretches = [(start + 1, end + 1, role) for start, end, role in stretches]
        if not any(voice.layer):
            self._flowing = voice
        if not (line and text.endswith("\n")):
            text += "\n"
        at, scope = 0, len(self.scopes) - 1
        whole = len(text) <= _PASSAGE_CHARS or voice.layer.second
        for piece in (text,) if whole else _PASSAGE.findall(text):
            inside = stretches and [(s - at, e - at, r) for s, e, r in stretches if s < at + len(piece) and e > at]
            self._put(voice.layer, piece, Prose(address, scope, voice.role, voice.ocr, line, inside, first_reading))
            at += len(piece)
            line += piece.count("\n") if line else 0

    def _table(self, table: Table, voice: Voice, address: str) -> None:
        self._prose(Reading(clean(table.caption), voice), address)
        cells = [cell for row in table.rows for cell in row]
        if len(cells) == 1:  # a frame, which the Markdown leaves out
            for block in cells[0].blocks:
                self._nested(block, voice, address)
            return
        slot = {column: index for index, column in enumerate(sorted({cell.column for cell in cells}))}
        header: list[str] = []
        for first in range(0, len(table.rows), _PASSAGE_ROWS):
            rows, numbers, stretches, others = [], [], [], []
            for index, row in enumerate(table.rows[first : first + _PASSAGE_ROWS]):
                number = first + index + 1 if table.address == address and first + index else 0
                texts = [""] * len(slot)
                for cell in row:
                    texts[slot[cell.column]], marked, apart = _cell(cell, voice)
                    stretches += [(index, slot[cell.column], stretch) for stretch in marked]
                    others += [(reading, f"{address}:{number}" if number else address) for reading in apart]
                rows.append(texts)
                numbers.append(number)
            header = header or [" ".join(filter(None, c)) for c in zip_longest(*rows[: table.repeated_rows])]
            found = Rows(address, len(self.scopes) - 1, voice.role, voice.ocr, numbers, _titles(header), (), stretches)
            self._rows(voice, rows, found)
            for reading, at in others:
                self._prose(reading, at)

    def _grid(self, grid: Grid, voice: Voice) -> None:
        header = _titles(grid.header[1] if grid.header else grid.rows[0])
        columns, hidden_columns = list(grid.columns), sorted(grid.hidden_columns)
        for first in range(0, len(grid.rows), _PASSAGE_ROWS):
            numbers = list(grid.numbers[first : first + _PASSAGE_ROWS])
            found = Rows(grid.sheet, len(self.scopes) - 1, voice.role, voice.ocr, numbers, header, columns)
            found.hidden_rows, found.hidden_columns = sorted(grid.hidden_rows.intersection(numbers)), hidden_columns
            found.shared_rows = self._sheet_bottom
            batch = grid.rows[first : first + _PASSAGE_ROWS]
            if grid.spans:
                batch, found.stretches = _marked_cells(grid, numbers, batch)
            self._rows(voice, batch, found)
        self._sheet_bottom = max(self._sheet_bottom, grid.numbers[-1])
        rows = dict(zip(grid.numbers, grid.rows, strict=True)) if grid.spans else {}
        slot = {column: index for index, column in enumerate(columns)}
        for (row, column), spans in grid.spans.items():
            if row in rows and column in slot:
                for reading in values(rows[row][slot[column]], spans, voice):
                    self._prose(reading, cell_address(grid.sheet, row, column))

    def _rows(self, voice: Voice, rows: Sequence[Sequence[str]], passage: Rows) -> None:
        if clean(content := "".join(map("".join, rows))) is not content:
            rows = [list(map(clean, row)) for row in rows]
        self._put(voice.layer, ROW + ROW.join(map(CELL.join, rows)), passage)
        self._flowing = None

    def _put(self, layer: Layer, text: str, passage: Prose | Rows) -> None:
        texts, details, places = self._lanes[layer]
        texts.append(text)
        details.append(self._encode(passage))
        places.append(next(self._places))


def _marked_cells(
    grid: Grid, numbers: Sequence[int], rows: Sequence[Sequence[str]]
) -> tuple[list[list[str]], list[tuple[int, int, Stretch]]]:
    """Some rows of a sheet with their scripts, and the stretches of their cells."""
    marked, stretches = list(map(list, rows)), []
    for index, number in enumerate(numbers):
        for slot, column in enumerate(grid.columns):
            if spans := grid.spans.get((number, column)):
                marked[index][slot] = with_scripts(marked[index][slot], spans)
                stretches += [(index, slot, stretch) for stretch in stretches_of(spans)]
    return marked, stretches


def _titles(header: Sequence[str]) -> list[str]:
    return [clipped(title, _TITLE_CHARS) for title in header]


def _cell(cell: Cell, voice: Voice) -> tuple[str, Sequence[Stretch], Sequence[Reading]]:
    """A cell's text, the stretches of it that have roles, and the readings that belong to other layers."""
    if len(cell.blocks) == 1 and type(only := cell.blocks[0]) is Paragraph and only.role is BODY and not only.spans:
        return only.text, (), ()  # most cells are
    lines: list[str] = []
    stretches: list[Stretch] = []
    apart: list[Reading] = []
    at = 0
    for reading in (reading for block in cell.blocks for reading in readings(block, voice) if reading.text):
        if reading.voice.layer != voice.layer:
            apart.append(reading)
            continue
        stretches += [(at + start, at + end, role) for start, end, role in reading.stretches]
        if reading.voice.role != voice.role:
            stretches.append((at, at + len(reading.text), reading.voice.role))
        lines.append(reading.text)
        at += len(reading.text) + 1
    return "\n".join(lines), stretches, apart
