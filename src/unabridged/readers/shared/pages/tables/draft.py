"""A table whose cells are still phrases, and the block that is made of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

from unabridged.model import Block, Cell, Paragraph, Rectangle, Table
from unabridged.readers.shared.pages.geometry import Line
from unabridged.readers.shared.pages.tables import signs
from unabridged.readers.shared.pages.tables.phrases import Phrase, as_one, by_middle, rows_of
from unabridged.readers.shared.pages.text import Speller, written

#: In ems: lines of one cell that are further apart than this are two paragraphs.
PARAGRAPH_STEP = 1.9
_LEADER = re.compile(r"(?<=[^.…])(?:\.{4,}|…{2,}\.*)$")


@dataclass(slots=True)
class Slot:
    row: int
    column: int
    phrases: list[Phrase]
    row_span: int = 1
    column_span: int = 1


class Draft(NamedTuple):
    slots: list[Slot]  # by row and then column; none is empty
    header_rows: int
    #: What it takes from the page and has no use for: lines typed as dashes.
    dropped: Sequence[Phrase] = ()

    def phrases(self) -> list[Phrase]:
        return [phrase for slot in self.slots for phrase in slot.phrases]

    def box(self) -> Rectangle:
        _, starts, ends, _, tops, bottoms, _, _ = zip(*[phrase.line for phrase in self.phrases()], strict=True)
        return min(map(itemgetter(0), starts)), min(tops), max(map(itemgetter(-1), ends)), max(bottoms)


def compacted(slots: list[Slot]) -> list[Slot]:
    """Without the rows and columns in which no text starts."""
    rows, columns = sorted({slot.row for slot in slots}), sorted({slot.column for slot in slots})
    row_of, column_of = ({old: new for new, old in enumerate(kept)} for kept in (rows, columns))
    for slot in slots:
        if slot.row_span > 1:
            slot.row_span = sum(row in row_of for row in range(slot.row, slot.row + slot.row_span))
        if slot.column_span > 1:
            slot.column_span = sum(c in column_of for c in range(slot.column, slot.column + slot.column_span))
        slot.row, slot.column = row_of[slot.row], column_of[slot.column]
    slots.sort(key=attrgetter("row", "column"))
    return slots


def table_of(draft: Draft, speller: Speller | None) -> Table:
    rows: list[list[Cell]] = [[] for _ in range(draft.slots[-1].row + 1)]
    for slot in draft.slots:
        rows[slot.row].append(Cell(_blocks(slot.phrases, speller), slot.column, slot.row_span, slot.column_span))
    return Table(rows, draft.header_rows, locator=draft.box())


def _blocks(phrases: list[Phrase], speller: Speller | None) -> list[Block]:
    blocks: list[Block] = []
    for lines in ([phrases[0].line],) if len(phrases) == 1 else _paragraphs(phrases):
        last = lines[-1]
        if last.words[-1][-1] in ".…":
            lines[-1] = last._replace(words=[*last.words[:-1], _LEADER.sub("", last.words[-1])])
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
