"""Drafts the tables among a document's blocks: those of Word, PDF, HTML, slides and charts."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from unabridged.model import (
    SHOWN_BY_ALL,
    Block,
    Box,
    Cell,
    Container,
    Doubt,
    DoubtMark,
    Figure,
    Gap,
    Heading,
    Note,
    Role,
    Table,
    Text,
    descend,
)
from unabridged.model.headers import column_paths, header_height, shown_columns
from unabridged.query.draft import (
    LEFT_OUT,
    UNSEEN,
    Draft,
    guess_header_rows,
    is_figure,
    is_note,
    one_line,
    path,
    units_in,
    visible_text,
)
from unabridged.query.literals import parse_date
from unabridged.query.table import Value
from unabridged.tables.amounts import is_note_mark, is_only_period, is_units
from unabridged.titles import TABLE_CAPTION

_SET_ASIDE = (*SHOWN_BY_ALL, Role.DELETED)
_MARGINS = (Role.HEADER, Role.FOOTER, Role.NOTE, Role.COMMENT)
#: A title and a line of units are sought in so many blocks above a table.
_BLOCKS_ABOVE = 4
_LONGEST_TITLE_CHARS, _LONGEST_CAPTION_CHARS = 120, 400
#: In points: how far the sides of a table without a header may lie from those of the table that it carries on.
_SIDE_SHIFT = 40
_says_continued = re.compile(r"(?i)\b(?:continued|cont['’]?d|cont\.|fortsetzung|suite\)|continuación)|续表").search


@dataclass(slots=True)
class _Open:
    """The last table, which the next page may carry on."""

    draft: Draft
    table: Table
    page: int
    titles: Sequence[str]


class BlockTables:
    """Takes the blocks of a document's parts in order, and collects their tables in `drafts`."""

    def __init__(self) -> None:
        self._drafts: list[Draft] = []
        self._above: list[Text] = []  # since the last table
        self._heading = ""
        self._doubts: list[Doubt] = []
        self._open: _Open | None = None
        self._page: int | None = None
        self._units: tuple[str, str] | None = None  # the last that were stated, and where

    def start_part(self, page: int | None) -> None:
        """`page` is the part's index, if it is a page."""
        if self._open and any(not _is_remark(block.text) for block in self._above):
            self._open = None
        if page is None:
            self._open, self._heading, self._units = None, "", None
        if page is None or self._open:
            self._above = []
        self._page, self._drafts = page, []

    @property
    def drafts(self) -> list[Draft]:
        """The tables that start in this part. The last may still grow."""
        return self._drafts

    def add(self, block: Block, address: str = "") -> None:
        """`address` is that of the block which holds this one."""
        if block.role in _SET_ASIDE:
            return
        if isinstance(block, DoubtMark):
            doubt = replace(block.doubt, address=block.doubt.address or block.address)
            self._doubts += [] if doubt.whole_part else [doubt]
            return
        if isinstance(block, Table):
            self._add_table(block, address)
        elif isinstance(block, Container | Figure):
            if isinstance(block, Box) and any(isinstance(inner, Table) for inner in block.blocks):
                self._above, self._open = [], None
            above = self._above.copy()
            for inner in block.blocks:
                self.add(inner, address or block.address)
            self._above = above if isinstance(block, Note | Figure) or block.role in _MARGINS else self._above
        elif isinstance(block, Text) and block.role not in _MARGINS:
            self._add_text(block)
        self._doubts = []

    def _add_text(self, block: Text) -> None:
        text = one_line(visible_text(block.text, block.spans))
        if self._drafts and not self._above:
            last = self._drafts[-1]
            last.doubts += [doubt for doubt in self._doubts if doubt.code == "table"]
            if TABLE_CAPTION.match(text) and self._open and not any(map(TABLE_CAPTION.match, self._open.titles)):
                last.caption = last.caption if self._open.table.caption else text[:_LONGEST_CAPTION_CHARS]
            elif _is_remark(text) and not isinstance(block, Heading) and not is_units(text):
                last.notes.append(text[:_LONGEST_CAPTION_CHARS])
        if isinstance(block, Heading):
            self._heading = text
        elif self._heading.endswith(":") and text.endswith("."):  # it introduced only this paragraph
            self._heading = ""
        if text.startswith("(") and is_units(text):
            self._units = text, block.address
        if text:
            self._above = [*self._above[1 - _BLOCKS_ABOVE :], replace(block, text=text, spans=())]

    def _add_table(self, table: Table, holder: str) -> None:
        if not any(table.rows):
            return
        titles = [block.text for block in self._above]
        draft = _draft(table, holder)
        draft.doubts += self._doubts
        if (last := self._open) and self._page is not None and (rest := self._rest_of(last, table, draft, titles)):
            _extend(last.draft, rest)
            last.page, last.table = self._page, table
        elif draft.addresses or all(draft.headings):
            describe(draft, titles, self._heading, one_line(table.caption))
            self._carry_units(draft)
            self._drafts.append(draft)
            self._open = _Open(draft, table, self._page or 0, titles)
        self._above, self._doubts = [], []
        for cell in (cell for row in table.rows for cell in row):
            for inner in cell.blocks:
                if isinstance(inner, Table):
                    self.add(inner, holder or table.address)

    def _carry_units(self, draft: Draft) -> None:
        """A report often states its units once, for several tables."""
        first_cells = [str(cell) for cell in draft.cells[0][:2]]
        if own := next(filter(None, map(units_in, [*draft.notes, *draft.headings, *first_cells])), ""):
            draft.notes += [] if own in draft.notes else [own]
            self._units = own, draft.address
        elif self._units and any(map(_has_figures, draft.cells[1:])):
            draft.notes.append("it states no units; the last before it, at {1}, are: {0}".format(*self._units))

    def _rest_of(self, last: _Open, table: Table, draft: Draft, titles: Sequence[str]) -> Draft | None:
        """The table's rows, if it carries on the one that ends the page before."""
        if last.page + 1 != self._page or len(draft.cells) != len(last.draft.cells):
            return None
        is_said = any(map(_says_continued, [*titles, table.caption]))
        is_titled = any(title not in last.titles for title in titles) or table.caption not in ("", last.table.caption)
        if is_titled and not is_said:
            return None
        if any(draft.headings) and draft.headings == last.draft.headings:
            return draft
        here, before = table.locator, last.table.locator
        if not (isinstance(here, tuple) and isinstance(before, tuple)):
            return None
        if min(abs(here[0] - before[0]), abs(here[2] - before[2])) > _SIDE_SHIFT:
            return None
        rest = _draft(table, "", height=0)
        rest.doubts = draft.doubts
        kinds = [_has_figures(column) for column in last.draft.cells]
        if kinds != [_has_figures(column) for column in rest.cells]:
            return None
        is_headed = any(draft.headings) and (table.header_rows > 1 or any(kinds))
        return None if is_headed and guess_header_rows(_texts(table)) else rest


def describe(draft: Draft, above: Sequence[str], heading: str, own: str = "") -> None:
    """Gives a table its caption and its units, from its `own` caption and the texts above, the nearest last."""
    above = [text for text in above if any(map(str.isalpha, text))]
    draft.notes[:0] = filter(None, map(units_in, [*above, own]))
    named = [own] if own and not own.startswith("(") and not is_only_period(own) else []
    named += [text for text in reversed(above) if TABLE_CAPTION.match(text) and not text.endswith(".")]
    for text in reversed(above):
        if not (text.startswith("(") or is_only_period(text) or _is_remark(text)):
            is_title = len(text) <= _LONGEST_TITLE_CHARS and not text.endswith(".")
            named += [text] if is_title or text.endswith(":") or TABLE_CAPTION.match(text) else []
            break
    draft.caption = [*named, heading or own][0][:_LONGEST_CAPTION_CHARS]
    if own and own != draft.caption:
        draft.notes.append(own)


def _is_remark(text: str) -> bool:
    """Whether a text under a table belongs to it: a note, or a word that the table goes on."""
    return is_note(text[:12]) or (len(text) <= _LONGEST_TITLE_CHARS and _says_continued(text) is not None)


def _has_figures(column: Sequence[Value]) -> bool:
    return 2 * sum(is_figure(str(cell)) for cell in column if cell) > len(column) - column.count(None)


def _extend(draft: Draft, rest: Draft) -> None:
    for column, more in zip(draft.cells, rest.cells, strict=True):
        column += more
    draft.addresses += rest.addresses
    draft.notes += rest.notes
    draft.doubts += rest.doubts
    draft.omissions += rest.omissions


def _draft(table: Table, holder: str, height: int | None = None) -> Draft:
    """`holder` is the address of the block that the table lies in, if any. Its rows then have none of their own."""
    texts, columns = _texts(table), shown_columns(table)
    if height is None:
        is_marked = table.header_rows == header_height(table)
        height = table.header_rows if is_marked else max(guess_header_rows(texts), min(table.header_rows, 1))
    paths = column_paths(replace(table, header_rows=height), columns) if height else [[] for _ in columns]
    draft = Draft(holder or table.address, [path(map(_text, cells)) for cells in paths], [[] for _ in columns], [])
    if height and not table.header_rows and not any(is_figure(text) for row in texts for text in row):
        draft.notes.append("no header is marked, so the first row is taken as one")
    slot_of = {column: slot for slot, column in enumerate(columns)}
    end = len(texts)
    while end - 1 > height and len(columns) > 1 and _is_note_row(texts[end - 1]):
        if is_note_mark(texts[end - 2][0]) and not _is_note_row(texts[end - 2]):
            break  # the marks number the rows
        end -= 1
    draft.notes += [one_line(" ".join(row)) for row in texts[end:]]
    labels: dict[int, tuple[int, str]] = {}  # by slot: a label that spans rows, after the row at which it ends
    for index in range(height, end):
        row: list[Value] = [text or None for text in texts[index]]
        if not any(row) or (height and texts[index] in texts[:height]):
            continue
        for slot, (bottom, label) in labels.items():
            row[slot] = label if index < bottom else row[slot]
        for cell in table.rows[index]:
            text = texts[index][slot := slot_of[cell.column]]
            if cell.row_span > 1 and text and fills_down(text, slot):
                labels[slot] = index + cell.row_span, text
            if cell.value is not None and not parse_date(text):
                row[slot] = _stored(cell.value, row[slot])
        for column, value in zip(draft.cells, row, strict=True):
            column.append(value)
        draft.addresses.append(holder or (f"{table.address}:{index + 1}" if index else table.address))
    inner = list(descend([table]))
    draft.omissions += [block.omission for block in inner if isinstance(block, Gap)]
    draft.doubts += [block.doubt for block in inner if isinstance(block, DoubtMark)]
    if table.role is Role.HIDDEN:
        draft.notes.append("the table is hidden")
    elif any(isinstance(block, Text) and any(span.mark in UNSEEN for span in block.spans) for block in inner):
        draft.notes.append(LEFT_OUT)
    if table.ocr is not None:
        draft.notes.append("the table was read by OCR")
    return draft


def _is_note_row(row: Sequence[str]) -> bool:
    """Whether a last row is a note: its text alone, or a mark such as "(1)" and a sentence."""
    rest = list(filter(None, row[1:]))
    return (
        is_note_mark(row[0]) and len(rest) == 1 and len(rest[0]) > _LONGEST_TITLE_CHARS // 2
        if rest
        else is_note(row[0])
    )


def fills_down(text: str, slot: int) -> bool:
    """Whether a cell that spans rows labels each of them. An amount stands once, so that no sum has it twice."""
    return not is_figure(text) or bool(parse_date(text)) or (not slot and bool(re.fullmatch(r"(?:19|20)\d\d", text)))


def _stored(stored: str, shown: Value) -> Value:
    """The number that a chart stores for a point, or else the text that it shows."""
    with suppress(ValueError):
        if math.isfinite(number := float(stored)) and not re.match(r"0\d|.*_", stored):
            return int(number) if number.is_integer() else number
    return shown


def _texts(table: Table) -> list[list[str]]:
    slot_of = {column: slot for slot, column in enumerate(shown_columns(table))}
    rows = [[""] * len(slot_of) for _ in table.rows]
    for texts, row in zip(rows, table.rows, strict=True):
        for cell in row:
            texts[slot_of[cell.column]] = _text(cell, is_hidden=table.role is Role.HIDDEN)
    return rows


def _text(cell: Cell, *, is_hidden: bool = False) -> str:
    return " ".join(filter(None, _lines(cell.blocks, is_hidden)))


def _lines(blocks: Iterable[Block], is_hidden: bool) -> Iterator[str]:
    for block in blocks:
        if block.role in _SET_ASIDE or isinstance(block, Note) or (block.role is Role.HIDDEN and not is_hidden):
            continue
        if isinstance(block, Text):
            text = one_line(visible_text(block.text, block.spans))
            yield text or one_line(getattr(block, "label", ""))  # a cell may hold only an automatic number
        elif isinstance(block, Container):
            yield from _lines(block.blocks, is_hidden)
        elif isinstance(block, Table):
            yield from (_text(cell, is_hidden=is_hidden) for row in block.rows for cell in row)
