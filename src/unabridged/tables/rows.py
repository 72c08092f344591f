"""The rows of a stored table that hold anything, with the text of their cells."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TypeVar

from unabridged.model import Block, Cell, Heading, Mark, Paragraph, Span, Text
from unabridged.tables import amounts

#: Stands in a cell's text for a picture, a table or the like.
_OBJECT = "\ufffc"
_RANGE = re.compile(r"\s?(?:[-–—]|to)\s?(?=[$€£\d])")
_LONGEST_FIGURE = 40  # characters

_Line = TypeVar("_Line", bound=Text)


@dataclass(slots=True, eq=False)
class Entry:
    """A filled cell. It covers the stored columns from `start` up to `end`, and the stored rows up to `bottom`."""

    blocks: Sequence[Block]
    text: str
    start: int
    end: int
    bottom: int
    #: Whether it is an amount other than a year, a range of amounts, or a nil.
    is_figure: bool

    @property
    def is_bold(self) -> bool:
        return self._has_mark(Mark.BOLD)

    @property
    def is_raised(self) -> bool:
        """Whether it is all a superscript, or only the reference to a note."""
        line = self.line
        return bool(line and line.spans) and (self.text == _OBJECT or self._has_mark(Mark.SUPERSCRIPT, share=0.99))

    def _has_mark(self, mark: Mark, share: float = 0.5) -> bool:
        marked = (span for block in self.blocks if isinstance(block, Text) for span in block.spans if span.mark is mark)
        length = sum(len(block.text.strip()) for block in self.blocks if isinstance(block, Text))
        return sum(span.end - span.start for span in marked) > share * length

    @property
    def line(self) -> Text | None:
        """Its one paragraph, if it has no more."""
        block = self.blocks[0]
        return block if len(self.blocks) == 1 and isinstance(block, Paragraph | Heading) else None


@dataclass(slots=True, eq=False)
class Row:
    """The filled cells that start in one row, from the left."""

    number: int  # among the stored rows, from 0
    entries: list[Entry]
    is_marked: bool = False  # as a header, by the source
    follows_blank: bool = False

    @property
    def is_bold(self) -> bool:
        return all(entry.is_bold for entry in self.entries)

    def at(self, column: int, last: int | None = None) -> Entry | None:
        """The cell that covers a column, or the rightmost that covers any from there to the last."""
        index = bisect_right(self.entries, column if last is None else last, key=attrgetter("start"))
        return self.entries[index - 1] if index and self.entries[index - 1].end > column else None


def filled_rows(stored: Iterable[Sequence[Cell]], marked: Container[int]) -> list[Row]:
    rows: list[Row] = []
    for number, cells in enumerate(stored):
        below = number + 1
        if entries := [entry for cell in cells if cell.blocks and (entry := _entry(cell, below))]:
            follows_blank = bool(rows) and rows[-1].number < number - 1
            rows.append(Row(number, entries, number in marked, follows_blank))
    return rows


def _entry(cell: Cell, below: int) -> Entry | None:
    first = cell.blocks[0]
    if len(cell.blocks) == 1 and type(first) is Paragraph and not first.spans:  # most cells are
        text = first.text.strip()
    else:
        text = " ".join(map(_text, cell.blocks)).strip()
    if not text:
        return None
    bottom = below if cell.row_span == 1 else below + cell.row_span - 1
    entry = Entry(cell.blocks, text, cell.column, cell.column + cell.column_span, bottom, is_figure(text))
    if entry.is_figure and isinstance(first, Text) and first.spans and entry.is_raised:
        entry.is_figure = False
    return entry


def _text(block: Block) -> str:
    """A block's text, without the raised mark of a note at its end."""
    if not isinstance(block, Text):
        return _OBJECT
    text = block.text.rstrip()
    raised = (span.start for span in block.spans if span.mark is Mark.SUPERSCRIPT and span.end >= len(text))
    is_void = type(block) is Paragraph and all(span.start < span.end for span in block.spans)
    return text[: min(raised, default=0) or None] or ("" if is_void else _OBJECT)


def is_figure(text: str) -> bool:
    if len(text) > _LONGEST_FIGURE or (text[:4].isalpha() and len(text) > 3):
        return False
    if text.replace(",", "").replace(".", "", 1).isdecimal():  # most figures are
        return len(text) != 4 or not amounts.is_year(text)
    if amounts.is_amount(text):
        return not (amounts.is_year(text) or amounts.is_units(text))
    if amounts.is_nil(text):
        return True
    return any(sign in text for sign in "%$€£") and all(map(amounts.is_amount, _RANGE.split(text)))


def joined(first: _Line, separator: str, second: Text) -> _Line:
    """Two lines as one, with their spans."""
    head, tail = first.text.rstrip(), second.text.lstrip()
    shift = len(head) + len(separator) - (len(second.text) - len(tail))
    text = head + separator + tail
    spans = list(_moved(first.spans, 0, 0, len(head)))
    ending = {span[2:]: at for at, span in enumerate(spans) if span.start < span.end == len(head)}
    for span in _moved(second.spans, shift, len(head) + len(separator), len(text)):
        at = ending.pop(span[2:], None) if span.start == len(text) - len(tail) and span.mark is not Mark.MATH else None
        if at is None:
            spans.append(span)
        else:
            spans[at] = spans[at]._replace(end=span.end)
    return replace(first, text=text, spans=spans)


def _moved(spans: Iterable[Span], shift: int, least: int, most: int) -> Iterable[Span]:
    for span in spans:
        start, end = (min(max(edge + shift, least), most) for edge in (span.start, span.end))
        if start < end or span.start == span.end:
            yield span._replace(start=start, end=end)


def repeated(entry: Entry) -> Entry:
    """A copy of a cell that counts for nothing in the ledger, since its text has come out already."""
    lines = [block for block in entry.blocks if isinstance(block, Text)]
    blocks = [
        Paragraph(
            line.text,
            [*(span for span in line.spans if span.start < span.end), Span(0, len(line.text), Mark.GENERATED)],
            role=line.role,
        )
        for line in lines
    ]
    return replace(entry, blocks=blocks)
