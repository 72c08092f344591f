"""A table whose cells are still phrases, and the block that is made of it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from unabridged.layout.geometry import Line
from unabridged.layout.tables import signs
from unabridged.layout.tables.phrases import Phrase, as_one, by_middle, rows_of
from unabridged.layout.text import Speller, in_one_look, written
from unabridged.model import Block, Cell, Paragraph, Rectangle, Table

#: In ems: lines of one cell that are further apart than this are two paragraphs.
PARAGRAPH_STEP = 1.9
_DOTS = ("..", "….", "……")  # how a leader may end
_LEADER = re.compile(r"(?<=[^.…])(?:\.{4,}|…{2,}\.*)$")


class Slot:
    __slots__ = ("column", "column_span", "phrases", "row", "row_span")

    def __init__(self, row: int, column: int, phrases: list[Phrase], column_span: int = 1) -> None:
        self.row, self.column, self.phrases = row, column, phrases
        self.row_span, self.column_span = 1, column_span

    @property
    def text(self) -> str:
        return " ".join([phrase.text for phrase in self.phrases])


class Draft:
    """It never changes. A block does as its page is read, so each reading makes its own with `table_of`."""

    def __init__(self, slots: list[Slot], header_rows: int, dropped: Sequence[Phrase] = ()) -> None:
        self.slots = slots  # by row and then column; none is empty
        self.header_rows = header_rows
        #: What it takes from the page and has no use for: lines typed as dashes.
        self.dropped = dropped
        self.phrases = phrases = [phrase for slot in slots for phrase in slot.phrases]
        lines = {phrase.source for phrase in phrases}
        left, right = min([phrase.left for phrase in phrases]), max([phrase.right for phrase in phrases])
        self.box: Rectangle = left, min([line.top for line in lines]), right, max([line.bottom for line in lines])


def compacted(slots: list[Slot]) -> list[Slot]:
    """Without the rows and columns in which no text starts."""
    rows, columns = sorted({slot.row for slot in slots}), sorted({slot.column for slot in slots})
    row_of, column_of = ({old: new for new, old in enumerate(kept)} for kept in (rows, columns))
    for slot in slots:
        if slot.row_span > 1:
            slot.row_span = bisect_left(rows, slot.row + slot.row_span) - row_of[slot.row]
        if slot.column_span > 1:
            slot.column_span = bisect_left(columns, slot.column + slot.column_span) - column_of[slot.column]
        slot.row, slot.column = row_of[slot.row], column_of[slot.column]
    return slots


def table_of(draft: Draft, speller: Speller | None = None) -> Table:
    rows: list[list[Cell]] = [[] for _ in range(draft.slots[-1].row + 1)]
    for slot in draft.slots:
        rows[slot.row].append(Cell(_blocks(slot.phrases, speller), slot.column, slot.row_span, slot.column_span))
    return Table(rows, draft.header_rows, locator=draft.box)


def _blocks(phrases: list[Phrase], speller: Speller | None) -> list[Block]:
    text, look = phrases[0].text, phrases[0].source.look
    if len(phrases) == 1 and look and not text.endswith(_DOTS):
        text, spans = in_one_look(text, look)
        return [Paragraph(text, spans)]
    blocks: list[Block] = []
    for lines in ([phrases[0].line],) if len(phrases) == 1 else _paragraphs(phrases):
        last = lines[-1]
        if last.text.endswith(_DOTS):
            lines[-1] = last.changed(words=[*last.words[:-1], _LEADER.sub("", last.words[-1])])
        blocks.append(Paragraph(*written(lines, speller=speller)))
    return blocks


def _paragraphs(phrases: list[Phrase]) -> Iterator[list[Line]]:
    lines: list[Line] = []
    for row in rows_of(sorted(phrases, key=by_middle)):
        line = as_one(row).line
        if lines and (
            line.words[0] in signs.BULLETS or line.baseline - lines[-1].baseline > PARAGRAPH_STEP * line.size
        ):
            yield lines
            lines = []
        lines.append(line)
    yield lines
