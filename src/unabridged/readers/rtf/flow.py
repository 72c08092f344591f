"""Gathers text into paragraphs, and paragraphs into tables, for the body, a note, a header or a text box.

RTF has only rows, not tables, and a row gives the right edge of each of its cells.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from unabridged.limits import Limits
from unabridged.model import Appearance, Block, Cell, Mark, Role, Table, spans
from unabridged.model.gaps import unmapped_symbols
from unabridged.model.tables import TableGrid
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.lists import ListNesting
from unabridged.readers.families.word.paragraphs import ParagraphKind, is_covered, join_paragraph_list, paragraph_blocks
from unabridged.readers.families.word.stories import as_anchored
from unabridged.readers.families.word.styles import outline_level
from unabridged.readers.families.word.tables import simplify_table
from unabridged.readers.rtf.controls import CELL_COLORS, CELL_PATTERNS, START, State
from unabridged.readers.rtf.definitions import Definitions
from unabridged.readers.rtf.lists import Lists

#: Edges that are closer than this, in twips, are one: half a millimetre.
_SAME_EDGE = 30

#: A table that is nested deeper is read as part of the one around it.
_DEEPEST_TABLE = 16


class _CellFormat(NamedTuple):
    right: int
    joins_left: bool = False
    joins_above: bool = False


@dataclass(slots=True)
class RowFormat:
    """A row's definition, which follows a \\trowd. It holds for the next rows too, until there is another."""

    left: int = 0
    header: bool = False
    slots: list[_CellFormat] = field(default_factory=list)
    #: The numbers of the colours that shade any of its cells. A pattern is None.
    shadings: set[int | None] = field(default_factory=set)
    _merges: set[str] = field(default_factory=set)

    def take(self, word: str, number: int) -> None:
        if word == "cellx":
            self.slots.append(_CellFormat(number, "clmrg" in self._merges, "clvmrg" in self._merges))
            self._merges.clear()
        elif word == "trleft":
            self.left = number
        elif word == "trhdr":
            self.header = True
        elif word in CELL_COLORS or word in CELL_PATTERNS:
            self.shadings.add(None if number and word in CELL_PATTERNS else number)
        else:
            self._merges.add(word)


class _Row(NamedTuple):
    cells: list[list[Block]]
    left: int
    header: bool
    slots: Sequence[_CellFormat]


class _OpenTable:
    def __init__(self, locator: str) -> None:
        self.locator = locator
        #: The blocks of the open cell, how many paragraphs it has had, and the finished cells of the open row.
        self.blocks: list[Block] = []
        self.paragraphs = 0
        self.cells: list[list[Block]] = []
        self._rows: list[_Row] = []

    @property
    def path(self) -> str:
        return f"{self.locator}/tr[{len(self._rows) + 1}]/tc[{len(self.cells) + 1}]"

    def end_cell(self) -> None:
        self.cells.append(join_paragraph_list(self.blocks))
        self.blocks, self.paragraphs = [], 0

    def end_row(self, format: RowFormat) -> None:
        if self.blocks:
            self.end_cell()
        # LibreOffice follows a nested table with empty cells that the row does not define.
        while len(self.cells) > len(format.slots) > 0 and not self.cells[-1]:
            self.cells.pop()
        if self.cells:
            self._rows.append(_Row(self.cells, format.left, format.header, format.slots[: len(self.cells)]))
        self.cells = []

    def finish(self, format: RowFormat, role: Role, limits: Limits) -> Sequence[Block]:
        """The table, then any paragraphs that claimed to be in it and got no cell."""
        if self.cells:
            self.end_row(format)
        if not self._rows:
            return self.blocks
        edges = _edges(self._rows)
        grid = TableGrid(limits)
        for row in self._rows:
            _lay_out(row, edges, grid)
        header_rows = next((at for at, row in enumerate(self._rows) if not row.header), len(self._rows))
        return [*simplify_table(Table(grid.finish(), header_rows, role=role, locator=self.locator)), *self.blocks]


def _edges(rows: Sequence[_Row]) -> list[int]:
    """The right edges of the columns."""
    edges: list[int] = []
    for right in sorted({slot.right for row in rows for slot in row.slots}):
        if not edges or right - edges[-1] > _SAME_EDGE:
            edges.append(right)
    return edges


def _lay_out(row: _Row, edges: Sequence[int], grid: TableGrid) -> None:
    grid.start_row()
    column = bisect_right(edges, row.left)
    grid.skip(column)
    previous: Cell | None = None
    for at, blocks in enumerate(row.cells):
        slot = row.slots[at] if at < len(row.slots) else _CellFormat(row.left)
        span = max(bisect_right(edges, slot.right) - column, 1)
        column += span
        if slot.joins_left and previous and not blocks:
            previous.column_span += span
            grid.skip(span)
        elif slot.joins_above:
            grid.extend_above(blocks, span)
            previous = None
        else:
            previous = grid.add(blocks, 1, span)


def is_deleted(state: State) -> bool:
    return bool(state["deleted"] or state["mvf"])


class Flow:
    """Builds the blocks of one story from its text and its paragraph, cell and row breaks."""

    def __init__(
        self,
        definitions: Definitions,
        lists: Lists,
        numbers: FieldNumbers,
        limits: Limits,
        role: Role,
        path: str,
        depth: int,
    ) -> None:
        """`depth` is how many fields, notes and shapes lie around it."""
        self.role = role
        self.line = spans.TextBuilder()
        #: The label that the writer stored for the open paragraph.
        self.label: str | None = None
        self.row = RowFormat()
        #: Whether there has been a page break since the last paragraph with text.
        self.has_page_break = False
        self.numbers = numbers
        #: How many pieces of text, and how many anchored blocks, it has been given.
        self.writes = 0
        self._definitions = definitions
        self._lists = lists
        self._limits = limits
        self._path = path
        self._deepest_table = max(_DEEPEST_TABLE - 2 * depth, 1)
        self._ended_row: RowFormat | None = None
        self._state = START  # of the latest text
        self._appearance: Appearance | None = None  # of the open paragraph
        self.anchored: list[Block] = []
        self._nesting = ListNesting()
        self._tables: list[_OpenTable] = []
        self._blocks: list[Block] = []
        self._paragraph_count = self._table_count = 0

    @property
    def locator(self) -> str:
        if self._tables:
            return f"{self._tables[-1].path}/p[{self._tables[-1].paragraphs + 1}]"
        return f"{self._path}/p[{self._paragraph_count + 1}]"

    def write(self, text: str, state: State, *extra: spans.Style) -> None:
        self.writes += 1
        self._state = state
        if not (state["deleted"] or state["mvf"]):
            marks = self._definitions.marks(state) + extra
            if state["cf"] in self._definitions.colors.whites and self._is_white_on_white(state):
                marks += () if spans.HIDDEN in marks else (spans.HIDDEN,)
            self.line.add(text, marks)
            if self.line.is_main_run(len(text)):
                self._appearance = self._definitions.appearance(state)
        elif text and spans.GENERATED not in extra:
            self.line.point(Mark.DELETED, text, self._definitions.author(state["revauthdel"] or state["mvauth"]))

    def anchor(self, blocks: Sequence[Block], state: State) -> None:
        """Adds blocks that will follow the open paragraph."""
        self.writes += len(blocks)
        for block in blocks:
            block.role = self.role
            block.locator = block.locator or self.locator
        self.anchored += as_anchored(blocks, self.locator, deleted=is_deleted(state), hidden=bool(state["v"]))

    def take_break(self, word: str, state: State) -> None:
        depth = min(max(state["itap"] or state["intbl"], 0), self._deepest_table)
        nested = min(max(depth, 2), self._deepest_table)
        if word in ("cell", "nestcell"):
            self._end_paragraph(state, 1 if word == "cell" else nested)
            self._tables[-1].end_cell()
        elif word in ("row", "nestrow"):
            self._end_row(state, 1 if word == "row" else nested)
        elif is_deleted(state) and self.line.length:
            self.write("¶", state)
        elif word == "sect" and not self._is_open():
            self._set_table_depth(0)
        elif not state["dropcapli"]:
            # Some writers leave out \intbl, though a row has begun.
            self._end_paragraph(state, max(depth, bool(self._tables and self._tables[0].cells)))

    def finish(self) -> list[Block]:
        if self._is_open():
            self._end_paragraph(self._state, len(self._tables) if self._state["intbl"] else 0)
        self._set_table_depth(0)
        return join_paragraph_list(self._blocks)

    def _is_white_on_white(self, state: State) -> bool:
        """Whether white text is sure to be on white. It is not when its row is defined only after its cells."""
        in_table = state["intbl"] or state["itap"] or (self.row.slots and self.row is not self._ended_row)
        if state["itap"] > 1 or (in_table and not self.row.slots):
            return False
        return self._definitions.colors.is_white_on_white(state, self.row.shadings if in_table else ())

    def _is_open(self) -> bool:
        return bool(self.line.length or self.line.spans or self.anchored)

    def _end_row(self, state: State, depth: int) -> None:
        if self.line.text.strip():
            self._end_paragraph(state, depth)
        if self._tables:
            self._set_table_depth(min(depth, len(self._tables)))
            self._tables[-1].end_row(self.row)
        self._ended_row = self.row

    def _set_table_depth(self, depth: int) -> None:
        while len(self._tables) > depth:
            blocks = self._tables.pop().finish(self.row, self.role, self._limits)
            (self._tables[-1].blocks if self._tables else self._blocks).extend(blocks)
        while len(self._tables) < depth:
            self._table_count += 1
            path = self._tables[-1].path if self._tables else self._path
            self._tables.append(_OpenTable(f"{path}/tbl[{self._table_count}]"))
        self._nesting.clear()

    def _end_paragraph(self, state: State, depth: int) -> None:
        if depth != len(self._tables):
            self._set_table_depth(depth)
        blocks = [*self._paragraph(state), *self.anchored]
        if self._tables:
            self._tables[-1].blocks += blocks
            self._tables[-1].paragraphs += 1
        else:
            self._blocks += blocks
            self._paragraph_count += 1
        self.line, self.label, self.anchored = spans.TextBuilder(), None, []

    def _paragraph(self, state: State) -> Sequence[Block]:
        text, marks = self.line.text, self.line.spans
        blank = not text or text.isspace()
        hidden = not blank and bool(marks) and is_covered(text, marks, Mark.HIDDEN)
        # Word gives no number to a paragraph that is deleted or wholly hidden.
        unseen = is_deleted(state) or (state["v"] and (blank or hidden))
        item = None if unseen else self._lists.next_item(state, self.label)
        style = self._definitions.style(state["s"])
        level = style.level if state["outlinelevel"] is None else outline_level(state["outlinelevel"])
        if self.has_page_break and self._appearance and not blank:
            self._appearance, self.has_page_break = self._appearance._replace(starts_page=True), False
        setting = ParagraphKind(style.purpose, level, item, style.list_depth, self._appearance)
        gaps: Sequence[Block] = ()
        if level or self.numbers.open:
            language = partial(self._definitions.language, state)
            text, marks, gaps = self.numbers.close(self.line, text, marks, level, item, language)
        blocks = paragraph_blocks(
            text, marks, setting, self._nesting, Role.HIDDEN if hidden else self.role, self.locator
        )
        blocks = [*blocks, *gaps] if gaps else blocks
        return [*blocks, unmapped_symbols(count)] if (count := unmapped(text)) else blocks
