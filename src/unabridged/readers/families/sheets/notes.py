"""Notes and comments on cells."""

from collections.abc import Iterator

from unabridged.addresses import cell_address
from unabridged.model import Block, Gap, Grid, Mark, Note, Paragraph, Role, Span
from unabridged.readers.families.sheets.marks import ByCell, RichText, add_spans
from unabridged.readers.families.sheets.markup import Position, position

_NOWHERE: Position = (0, 0)


class CellNotes:
    """For one pass over one sheet, whose `number` counts from 1."""

    def __init__(self, sheet: str, number: int) -> None:
        self.gaps: list[Gap] = []
        self._sheet = sheet
        self._number = number
        self._notes: list[tuple[Position, Note]] = []
        self._by_cell: ByCell[Note] = ByCell()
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
