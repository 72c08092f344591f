"""Hyperlinks on cells. One that can't stand on its cell is listed after the cells."""

from collections.abc import Iterator
from itertools import islice, product

from unabridged.model import Block, Box, Grid, ListItem, Mark, Span
from unabridged.readers.families.sheets.marks import ByCell, add_spans
from unabridged.readers.families.sheets.markup import area

#: A link on a range, which may be a whole column, is put on at most this many of its cells.
_CELLS_PER_LINK = 64


class CellLinks:
    def __init__(self, locator: str | None = None) -> None:
        self._locator = locator
        self._by_cell: ByCell[tuple[str, str]] = ByCell()
        self._unplaced: dict[tuple[str, str], None] = {}  # each a reference and a target, in the file's order

    def mark(self, grid: Grid) -> None:
        spans = {}
        for at, text, link in self._by_cell.within(grid):
            if at not in spans:
                spans[at] = Span(0, len(text), Mark.LINK, link[1])
                self._unplaced.pop(link, None)
        add_spans(grid, list(spans.items()))

    def blocks(self) -> Iterator[Block]:
        if self._unplaced:
            yield Box([_listed(*link) for link in self._unplaced], label="Links", locator=self._locator)

    def add(self, reference: str, target: str, location: str = "") -> None:
        """`location` is a place in the target, or with no target in this workbook."""
        if location := _unquoted(location):
            target += f"#{location}"
        if not target:
            return
        self._unplaced[reference, target] = None
        if found := area(reference):
            rows = range(found.top, found.top + found.height)[:_CELLS_PER_LINK]
            columns = range(found.left, found.left + found.width)[:_CELLS_PER_LINK]
            for at in islice(product(rows, columns), _CELLS_PER_LINK):
                self._by_cell.add(at, (reference, target))


def _listed(reference: str, target: str) -> ListItem:
    text = f"{reference}: {target}"
    spans = [Span(0, len(text), Mark.GENERATED), Span(len(text) - len(target), len(text), Mark.LINK, target)]
    return ListItem(text, spans, locator=reference)


def _unquoted(location: str) -> str:
    """A formula's 'Q1 costs'!A1 as the address Q1 costs!A1."""
    sheet, mark, cell = location.rpartition("'!")
    return sheet[1:].replace("''", "'") + "!" + cell if mark and sheet.startswith("'") else location
