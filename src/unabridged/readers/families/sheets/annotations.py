"""What a file lists apart from its cells and attaches to them: notes and hyperlinks."""

from collections.abc import Iterator
from itertools import islice, product

from unabridged.addresses import cell_address
from unabridged.model import Block, Box, Gap, Grid, ListItem, Mark, Note, Paragraph, Role, Span
from unabridged.readers.families.sheets.markup import Position, area, position
from unabridged.readers.families.sheets.rich_text import ItemsByCell, RecolouredCells, RichText, add_spans, rich_spans

_NOWHERE: Position = (0, 0)

#: A link on a range, which may be a whole column, is put on at most this many of its cells.
_CELLS_PER_LINK = 64


class CellNotes:
    """Collects the notes of one pass over one sheet, whose `number` counts from 1, and ties them to its cells."""

    def __init__(self, sheet: str, number: int) -> None:
        self.gaps: list[Gap] = []
        self._sheet = sheet
        self._number = number
        self._notes: list[tuple[Position, Note]] = []
        self._by_cell: ItemsByCell[Note] = ItemsByCell()
        self._referenced = 0

    def mark(self, grid: Grid) -> None:
        """Point at the notes from their cells. A note on an empty cell gets no `ref`; its label has the address."""
        spans = []
        for at, text, note in self._by_cell.within(grid):
            if not note.ref:
                self._referenced += 1
                note.ref = f"{self._number}-{self._referenced}"
                spans.append((at, Span(len(text), len(text), Mark.NOTE, note.ref)))
        add_spans(grid, spans)

    def blocks(self) -> Iterator[Block]:
        yield from (note for _, note in sorted(self._notes, key=lambda entry: entry[0]))
        yield from self.gaps

    def add_note(self, reference: str, author: str, blocks: list[Block]) -> None:
        if blocks:
            # Excel starts a new note with its author's name.
            signed = isinstance(first := blocks[0], Paragraph) and first.text.startswith(f"{author}:")
            self.add(reference, "Note", "" if signed else author, blocks)

    def add(self, reference: str, kind: str, author: str, blocks: list[Block]) -> None:
        label = f"{kind} on {reference}" if reference else kind
        note = Note(blocks, label=label, author=author, role=Role.COMMENT, locator=reference)
        if at := position(reference.partition(":")[0]):
            note.address = cell_address(self._sheet, *at)
            self._by_cell.add(at, note)
        self._notes.append((at or _NOWHERE, note))


def paragraphs(text: str) -> list[Block]:
    spans = text.spans if isinstance(text, RichText) else ()
    return [Paragraph(str(text), spans, role=Role.COMMENT)] if text.strip() else []


class CellLinks:
    """Collects a sheet's hyperlinks and puts them on its cells. One that finds no cell is listed after them."""

    def __init__(self, locator: str | None = None) -> None:
        self._locator = locator
        self._by_cell: ItemsByCell[tuple[str, str]] = ItemsByCell()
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
        """Records a link on a cell or range.

        `location` is a place in the target, or with no target in this workbook.
        """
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


def annotate(grid: Grid, recoloured: RecolouredCells, links: CellLinks, notes: CellNotes) -> None:
    """Gives a grid the spans of its rich text, links and notes."""
    grid.spans = rich_spans(grid, recoloured)
    links.mark(grid)
    notes.mark(grid)


def _listed(reference: str, target: str) -> ListItem:
    text = f"{reference}: {target}"
    spans = [Span(0, len(text), Mark.GENERATED), Span(len(text) - len(target), len(text), Mark.LINK, target)]
    return ListItem(text, spans, locator=reference)


def _unquoted(location: str) -> str:
    """A formula's 'Q1 costs'!A1 as the address Q1 costs!A1."""
    sheet, mark, cell = location.rpartition("'!")
    return sheet[1:].replace("''", "'") + "!" + cell if mark and sheet.startswith("'") else location
