"""Table candidates, the blocks that are made of them, and the header of a table that goes on over a page."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter

from unabridged.layout.geometry import Line
from unabridged.layout.tables import patterns
from unabridged.layout.tables.phrases import Phrase, as_one, by_middle, rows_of
from unabridged.layout.text import Dehyphenator, in_one_style, written
from unabridged.model import Block, Cell, Mark, Paragraph, Rectangle, Span, Table, Text
from unabridged.tables import amounts

#: In ems: lines of one cell that are further apart than this are two paragraphs.
PARAGRAPH_STEP = 1.9
#: In ems: the room that a line must leave besides the next word, to have been ended on purpose.
ROOM_TO_SPARE = 1.0
_DOTS = ("..", "….", "……")  # how a leader may end
_SPACE_IN_AMOUNT = re.compile(rf"(?<=[{patterns.LEADING_SIGNS}(]) (?![{patterns.LEADING_SIGNS}])| (?=[%)])")
_LEADER = re.compile(r"(?<=[^.…])(?:\.{4,}|…{2,}\.*)$")


class Slot:
    """A cell of a candidate: its place in the grid, its spans and its phrases."""

    __slots__ = ("column", "column_span", "phrases", "room", "row", "row_span")

    def __init__(self, row: int, column: int, phrases: list[Phrase], column_span: int = 1) -> None:
        self.row, self.column, self.phrases = row, column, phrases
        self.row_span, self.column_span = 1, column_span
        self.room = 0.0  # in points: the width that its lines could fill, if that is known

    @property
    def text(self) -> str:
        return " ".join([phrase.text for phrase in self.phrases])


class TableCandidate:
    """A table whose cells are still phrases. It never changes, so each reading makes its own block with `table_of`."""

    def __init__(
        self, slots: list[Slot], header_rows: int, dropped: Sequence[Phrase] = (), *, is_form: bool = False
    ) -> None:
        self.slots = slots  # by row and then column; none is empty
        self.header_rows = header_rows
        #: Whether its cells are only boxes of text, which are read one after another and make no table.
        self.is_form = is_form
        #: What it takes from the page and has no use for: lines typed as dashes.
        self.dropped = dropped
        #: Rows of headings above its own, which are another table's.
        self.borrowed: Sequence[Slot] = ()
        self.phrases = phrases = [phrase for slot in slots for phrase in slot.phrases]
        lines = {phrase.source for phrase in phrases}
        left, right = min([phrase.left for phrase in phrases]), max([phrase.right for phrase in phrases])
        self.box: Rectangle = left, min([line.top for line in lines]), right, max([line.bottom for line in lines])

    def borrow_groups(self, before: "TableCandidate") -> None:
        """Takes over the upper headings of the table right above, where its own header repeats only the lowest."""
        depth = before.header_rows - self.header_rows
        groups = [slot for slot in before.slots if slot.row < depth]
        own, theirs = (
            [(slot.column, slot.text) for slot in each.slots if slot.row == each.header_rows - 1 and slot.column]
            for each in (self, before)
        )
        if own and own == theirs and not any(amounts.is_period(slot.text) for slot in groups):
            self.borrowed = groups

    def row_boxes(self) -> list[Rectangle]:
        """The box of each row, as wide as the table. One that only spans from above fill has the table's box."""
        boxes = [self.box] * (self.slots[-1].row + 1)
        for row, slots in groupby(self.slots, attrgetter("row")):
            lines = {phrase.source for slot in slots for phrase in slot.phrases}
            top, bottom = min([line.top for line in lines]), max([line.bottom for line in lines])
            boxes[row] = self.box[0], top, self.box[2], bottom
        return boxes

    @cached_property
    def numbers(self) -> set[int]:
        """The numbers of all the words that it takes from its layer."""
        return set[int]().union(*[phrase.numbers for phrase in (*self.phrases, *self.dropped)])


def compacted(slots: list[Slot]) -> list[Slot]:
    """The slots, renumbered without the rows and columns in which no text starts."""
    rows, columns = sorted({slot.row for slot in slots}), sorted({slot.column for slot in slots})
    row_of, column_of = ({old: new for new, old in enumerate(kept)} for kept in (rows, columns))
    for slot in slots:
        if slot.row_span > 1:
            slot.row_span = bisect_left(rows, slot.row + slot.row_span) - row_of[slot.row]
        if slot.column_span > 1:
            slot.column_span = bisect_left(columns, slot.column + slot.column_span) - column_of[slot.column]
        slot.row, slot.column = row_of[slot.row], column_of[slot.column]
    return slots


def table_of(candidate: TableCandidate, dehyphenator: Dehyphenator | None = None) -> Table:
    rows = _rows(candidate.slots, candidate.header_rows, dehyphenator)
    if not candidate.header_rows and _opens_with_sums(candidate.slots):
        return Table([[], *rows], 1, locator=candidate.box)
    if candidate.header_rows == len(rows) > 1:  # its body is on the next page
        rows.append([])
    groups = (
        [[*map(_repeated, row)] for row in _rows(candidate.borrowed, 0, dehyphenator)] if candidate.borrowed else []
    )
    return Table(groups + rows, len(groups) + candidate.header_rows, locator=candidate.box)


def _opens_with_sums(slots: Sequence[Slot]) -> bool:
    """Whether the first values are surely data. They then get a blank header, lest they be read as headings."""
    first = next((slot for slot in slots if slot.column), slots[0])
    return first.phrases[0].is_amount and not first.text.isdecimal()


def _rows(slots: Sequence[Slot], header_rows: int, dehyphenator: Dehyphenator | None) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[] for _ in range(slots[-1].row + 1)]
    for slot in slots:
        blocks = _blocks(slot.phrases, slot.room if slot.row >= header_rows else 0, dehyphenator)
        rows[slot.row].append(Cell(blocks, slot.column, slot.row_span, slot.column_span))
    return rows


def _blocks(phrases: list[Phrase], room: float, dehyphenator: Dehyphenator | None) -> list[Block]:
    text, style = phrases[0].text, phrases[0].source.style
    is_amount = len(phrases) == 1 and phrases[0].is_figure and " " in text
    if len(phrases) == 1 and style and not text.endswith(_DOTS):
        text, spans = in_one_style(_SPACE_IN_AMOUNT.sub("", text) if is_amount else text, style)
        return [Paragraph(text, spans)]
    if is_amount:
        return [Paragraph(*written([_closed_up(phrases[0].line)]))]
    blocks: list[Block] = []
    for lines in ([phrases[0].line],) if len(phrases) == 1 else _paragraphs(phrases, room):
        last = lines[-1]
        if last.text.endswith(_DOTS):
            lines[-1] = last.changed(words=[*last.words[:-1], _LEADER.sub("", last.words[-1])])
        blocks.append(Paragraph(*written(lines, dehyphenator=dehyphenator)))
    return blocks


def _closed_up(line: Line) -> Line:
    """The line of an amount, with its signs and brackets glued to its digits."""
    glued = [False, *(_SPACE_IN_AMOUNT.search(f"{before[-1]} {word[0]}") for before, word in pairwise(line.words))]
    return line.changed(
        styles=[
            style._replace(glued=True) if is_glued else style
            for style, is_glued in zip(line.styles, glued, strict=True)
        ]
    )


def _paragraphs(phrases: list[Phrase], room: float) -> Iterator[list[Line]]:
    lines: list[Line] = []
    for row in rows_of(sorted(phrases, key=by_middle)):
        line = as_one(row).line
        if lines and (
            line.words[0] in patterns.BULLETS
            or line.baseline - lines[-1].baseline > PARAGRAPH_STEP * line.size
            or _ends_short(lines[-1], line, room)
        ):
            yield lines
            lines = []
        lines.append(line)
    yield lines


def _ends_short(above: Line, below: Line, room: float) -> bool:
    """Whether a line was ended on purpose: the next starts afresh, and its first word would have fitted."""
    spare = room - (above.right - above.left) - (below.ends[0] - below.left)
    return spare > ROOM_TO_SPARE * above.size and (below.text[0].isupper() or below.text[0].isdigit())


# A table that goes on over a page.


def carry_on(before: Table, table: Table) -> None:
    """Puts the header of `before` on top of `table`, if that has the same columns and no header of its own."""
    header = before.rows[: before.header_rows]
    if not any(header) or _width(before) != _width(table):
        return
    if len(header) == len(before.rows) and not amounts.is_period(_text(header[-1][-1])):
        return
    body = table.rows if table.rows[0] else table.rows[1:]
    if body is not table.rows or not _has_header(table, header, before.rows[-1]):
        table.rows = [*([_repeated(cell) for cell in row] for row in header), *body]
        table.header_rows = len(header)


def outline_of(candidate: TableCandidate, dehyphenator: Dehyphenator) -> Table:
    """The table with only the cells that `carry_on` needs: the header, the first and last rows, and the rightmost."""
    rows = {0, *range(candidate.header_rows), candidate.slots[-1].row}
    rightmost = max(candidate.slots, key=lambda slot: slot.column + slot.column_span)
    slots = [slot for slot in candidate.slots if slot.row in rows or slot is rightmost]
    outline = TableCandidate(slots, candidate.header_rows)
    outline.borrowed = candidate.borrowed
    return table_of(outline, dehyphenator)


def _width(table: Table) -> int:
    return max(cell.column + cell.column_span for row in table.rows for cell in row)


def _text(cell: Cell) -> str:
    return " ".join(block.text for block in cell.blocks if isinstance(block, Text))


def _has_header(table: Table, header: Sequence[Sequence[Cell]], last: Sequence[Cell]) -> bool:
    """Whether the first row repeats the header, or is set as no body row is: bold, or naming what is below."""
    first = table.rows[0]
    known = {_text(cell) for row in header for cell in row}
    if 2 * sum(_text(cell) in known for cell in first) > max(len(first), 2):
        return True
    if not table.header_rows:
        return False
    if not last or last is header[-1]:  # there is no body to compare it with
        return True
    if _is_bold(first) and not _is_bold(last):
        return True
    figures = {cell.column for cell in last[1:] if not any(map(str.isalpha, _text(cell)))}
    over = [_text(cell) for cell in first if figures.intersection(range(cell.column, cell.column + cell.column_span))]
    has_dates = any(amounts.is_period(_text(cell)) for cell in last[1:])
    return bool(over) and all(
        any(map(str.isalpha, text)) or (amounts.is_period(text) and not has_dates) for text in over
    )


def _is_bold(row: Sequence[Cell]) -> bool:
    texts = [block for cell in row for block in cell.blocks if isinstance(block, Text)]
    return all(any(span.mark is Mark.BOLD for span in text.spans) for text in texts)


def _repeated(cell: Cell) -> Cell:
    return replace(cell, blocks=[_generated(block) for block in cell.blocks if isinstance(block, Text)])


def _generated(block: Text) -> Paragraph:
    """A copy of the text under one generated span. The ledger counts each such span, so none may lie over another."""
    others = [span for span in block.spans if span.mark is not Mark.GENERATED]
    return Paragraph(block.text, [*others, Span(0, len(block.text), Mark.GENERATED)])
