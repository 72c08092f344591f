"""Turns a part's blocks into the passages that a text should hold."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from unabridged.addresses import cell_address
from unabridged.audit.spellings import IsNear, as_written, spellings
from unabridged.model import (
    SHOWN_BY_ALL,
    Block,
    Box,
    Cell,
    Container,
    DoubtMark,
    Figure,
    Formula,
    Gap,
    Grid,
    Heading,
    Label,
    Lines,
    ListItem,
    Mark,
    Note,
    Role,
    SheetCell,
    Table,
    Text,
    descend,
)
from unabridged.model.headers import header_height

_SET_ASIDE = (Role.DELETED, *SHOWN_BY_ALL)
_KINDS = {Heading: "heading", ListItem: "list item", Formula: "formula"}
_RAISED = (Mark.SUPERSCRIPT, Mark.SUBSCRIPT)
_APART = (Mark.GENERATED, Mark.MATH)


class Passage(NamedTuple):
    """A piece of the source to look for in the text: a paragraph, a line, a row or a cell."""

    address: str
    role: str
    text: str
    #: The other ways of writing it that count as the same.
    spellings: Callable[[IsNear], Iterable[str]] | None = None
    #: For a row, its cells: most texts have it as one line, which spares the search for each.
    cells: "Callable[[], Iterable[Passage]] | None" = None
    is_formula: bool = False
    #: For a row, a number that the rows of its table share.
    table: int = 0
    #: For a row, whether it holds a table.
    is_layout: bool = False
    #: For a row, whether its table was inferred from a page, which another program may divide in another way.
    is_inferred: bool = False
    #: For a cell, the columns of its table that it lies in, counted from 0.
    columns: range = range(0)
    #: For a cell of a sheet or a chart, what it stores.
    value: Callable[[], str | float | bool | None] | None = None


class PassageCollector:
    """Collects the passages of blocks.

    `extras` gathers what a text may hold but need not: labels, link targets, and all that policy sets aside.
    """

    def __init__(self) -> None:
        self.extras: list[str] = []
        self._tables = 0

    def passages(self, blocks: Iterable[Block], address: str = "", role: str = "") -> Iterator[Passage]:
        for block in blocks:
            at = block.address or address
            if block.role in _SET_ASIDE:
                self.extras += [passage.text for passage in self._of(block, at, role)]
            else:
                yield from self._of(block, at, role or ("" if block.role is Role.BODY else block.role.value))

    def _of(self, block: Block, address: str, role: str) -> Iterator[Passage]:
        if isinstance(block, Text):
            kind = _KINDS.get(type(block), "text") if block.ocr is None else "scan"
            yield from self._text(block, address, role or kind)
        elif isinstance(block, Table):
            yield from self._table(block, address, role or "table")
        elif isinstance(block, Grid):
            yield from self._grid(block)
        elif isinstance(block, Lines):
            for number, line in enumerate(block.text.split("\n"), block.first):
                yield Passage(f"{block.within}L{number}", role or "text", line)
        elif isinstance(block, Container):
            name = _name_of(block)
            self.extras.append(f"{name} {block.author}" if isinstance(block, Note) else name)
            yield from self.passages(block.blocks, address, name or role)
        elif isinstance(block, Figure):
            self.extras += [block.alt, block.name]
            yield from self.passages(block.blocks, address, role or "figure")
        elif isinstance(block, Label):
            self.extras.append(block.text)
        elif isinstance(block, Gap):
            gap = block.omission
            self.extras.append(f"{gap.count}; {gap.offset}; {gap.subject} {gap.cause} {gap.advice}")
        elif isinstance(block, DoubtMark):
            self.extras.append(f"{block.doubt.cause} {block.doubt.advice}")

    def _text(self, block: Text, address: str, role: str) -> Iterator[Passage]:
        text, label = block.text, ""
        if isinstance(block, ListItem) and block.typed:
            label = block.label + " "
        elif isinstance(block, Heading | ListItem) and block.label:
            self.extras.append(block.label)
        if isinstance(block, Formula):
            self.extras.append(block.latex)
            yield Passage(address, role, text, partial(as_written, block.latex), is_formula=True)
            return
        at = 0
        edges = sorted(edge for span in block.spans if span.mark in _RAISED for edge in (span.start, span.end))
        self.extras += [span.value for span in block.spans if span.value]
        for span in sorted(span for span in block.spans if span.mark in _APART):
            yield Passage(address, role, label + _spaced(text, at, span.start, edges))
            if span.mark is Mark.MATH:
                formula = text[max(at, span.start) : span.end]
                yield Passage(address, role, formula, partial(as_written, span.value), is_formula=True)
            else:
                self.extras.append(text[span.start : span.end])
            at, label = max(at, span.end), ""
        yield Passage(address, role, label + _spaced(text, at, len(text), edges))

    def _table(self, table: Table, address: str, role: str) -> Iterator[Passage]:
        yield Passage(address, role, table.caption)
        self._tables = serial = self._tables + 1
        is_inferred, height = isinstance(table.locator, tuple), header_height(table)
        for number, row in enumerate(table.rows, 1):
            at = f"{address}:{number}" if table.address and number > height else address
            cells = [passage for cell in row for passage in self._cell(cell, at, role)]
            text, is_layout = " | ".join(cell.text for cell in cells), any(cell.cells for cell in cells)
            yield Passage(at, role, text, cells=cells.copy, table=serial, is_layout=is_layout, is_inferred=is_inferred)

    def _cell(self, cell: Cell, address: str, role: str) -> Iterator[Passage]:
        columns = range(cell.column, cell.column + cell.column_span)
        if cell.value is None:
            yield from (passage._replace(columns=columns) for passage in self.passages(cell.blocks, address, role))
        else:
            shown = " ".join(block.text for block in descend(cell.blocks) if isinstance(block, Text))
            ways = partial(spellings, shown, cell.value)
            yield Passage(address, role, shown, ways, columns=columns, value=lambda: cell.value)

    def _grid(self, grid: Grid) -> Iterator[Passage]:
        sheet, role = grid.address.rpartition("!")[0] or grid.sheet, f"sheet {grid.sheet}"
        self.extras += [span.value for spans in grid.spans.values() for span in spans if span.value]
        self._tables += grid.header is None

        @cache
        def stored() -> dict[tuple[int, int], SheetCell]:
            return {(cell.row, cell.column): cell for cell in grid.cells()}

        def value_at(row: int, column: int) -> str | float | bool | None:
            cell = stored().get((row, column))
            return cell.value if cell else None

        def other_ways(row: int, column: int, shown: str, is_near: IsNear) -> Iterator[str]:
            return spellings(shown, value_at(row, column), is_near)

        def cells(number: int, row: Sequence[str]) -> Iterator[Passage]:
            for place, (column, shown) in enumerate(zip(grid.columns, row, strict=True)):
                if shown:
                    ways, value = partial(other_ways, number, column, shown), partial(value_at, number, column)
                    at = cell_address(sheet, number, column)
                    yield Passage(at, role, shown, ways, columns=range(place, place + 1), value=value)

        for number, row in zip(grid.numbers, grid.rows, strict=True):
            yield Passage(sheet, role, " | ".join(row), cells=partial(cells, number, row), table=self._tables)


def _spaced(text: str, start: int, end: int, edges: list[int]) -> str:
    """`text[start:end]` with a space at each edge, so that a note's mark is no digit of the number before it."""
    cuts = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
    return " ".join(text[first:last] for first, last in pairwise(cuts))


def _name_of(block: Container) -> str:
    name = block.label if isinstance(block, Box) else ""
    if isinstance(block, Note):
        name = f"{block.label or 'footnote'} {block.ref}".strip()
    return name[:1].lower() + name[1:]
