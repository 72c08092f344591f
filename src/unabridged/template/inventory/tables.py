"""Tells a table's header, body and totals apart, and names its rows and columns."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.template import stacks
from unabridged.template.inventory.naming import Ids, brief, digest, keywords
from unabridged.template.inventory.spans import ValueSpan, frozen_between
from unabridged.template.model import AMOUNTS, Cell, Passage, Shape, Table

Spans = Mapping[Passage, Sequence[ValueSpan]]

_HEADER_WORDS = 3
#: The rows of a header that name its columns.
_NAMING_ROWS = 3
#: A subtotal this near the total closes the body: tax and discounts stand between the two.
_CLOSING_ROWS = 4
_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|net)[- ]?)?(?:total\w{0,2}|totaal|totaux|sum|summe|summa|suma|gesamt\w*|insgesamt|razem"
    r"|overall|итого|всего|合計|合计|总计|합계)\b|.*\btotal\W*$",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"\W*(?:sub[- ]?total|zwischensumme|sous-total)", re.IGNORECASE)
_COUNTER_HEADER = re.compile(r"(?:s[lr]?\W*)?(?:no|nr|n°|nº|#|№|pos)\.?|序号", re.IGNORECASE)
_COUNT = re.compile(r"\(?(\d{1,4})[.)]?")
_YEAR = re.compile(r"(?:19|20)\d\d")


class TableLayout(NamedTuple):
    """The extent of a table's body, `table.rows[first:last]`. The header is above it, and the totals below."""

    first: int
    last: int


def text_of(cell: Cell) -> str:
    return " ".join([passage.text for passage in cell.passages]).strip()


def frozen_of(cell: Cell, spans: Spans) -> str:
    """A cell's text without its values."""
    return " ".join([" ".join(frozen_between(p.text, spans[p])) if p in spans else p.text for p in cell.passages])


def layout_of(table: Table, spans: Spans) -> TableLayout:
    rows = table.rows
    marked = table.header_rows if table.header_rows < len(rows) else 0  # some authors mark every row
    first = marked or int(bool(rows) and _is_header(rows[0], spans))
    if table.footer_rows:
        return TableLayout(first, max(first, len(rows) - table.footer_rows))
    if len(rows) <= max(first, 1) or not _TOTAL.match(_lead(rows[-1], spans)):
        return TableLayout(first, len(rows))
    if len(rows) == first + 1 and stacks.stack_of(rows[-1]):  # the whole body, with its total as the last line
        return TableLayout(first, len(rows))
    closing = range(max(first + 1, len(rows) - _CLOSING_ROWS), len(rows))
    return TableLayout(first, next((row for row in closing if _SUBTOTAL.match(_lead(rows[row], spans))), len(rows) - 1))


def is_total(label: str) -> bool:
    return _TOTAL.match(label[:100]) is not None


def _lead(row: Sequence[Cell], spans: Spans) -> str:
    return next((text for cell in row if (text := frozen_of(cell, spans).strip())), "")[:100]


def _is_header(row: Sequence[Cell], spans: Spans) -> bool:
    """Whether a first row is a header. It is, unless a cell holds just an amount, or it pairs a key with a value."""
    is_pair = len(row) == 2
    if is_pair and text_of(row[0]).endswith(":"):
        return False
    for cell in row:
        found = [span for passage in cell.passages for span in spans.get(passage, ())]
        if not found or keywords(frozen_of(cell, spans)):
            continue
        if is_pair and cell is row[1] and (found[0].bound or found[0].shape in (Shape.DATE, Shape.NAME)):
            return False
        text = text_of(cell)
        could_be_year = _YEAR.fullmatch(text) if is_pair else len(text) == 4 and text.isdecimal()
        if found[0].shape in AMOUNTS and not could_be_year:
            return False
    return True


def counting_cells(table: Table, layout: TableLayout) -> list[Cell]:
    """The cells of a first column that only numbers the rows."""
    cells = [row[0] for row in table.rows[layout.first : layout.last] if len(row) > 1]
    counts = {index: int(match[1]) for index, cell in enumerate(cells) if (match := _COUNT.fullmatch(text_of(cell)))}
    is_named = layout.first and table.rows[0] and _COUNTER_HEADER.fullmatch(text_of(table.rows[0][0]))
    in_order = list(counts.values()) == list(range(1, len(counts) + 1))
    return [cells[index] for index in counts] if in_order and (is_named or len(counts) > 1) else []


def _key_of(text: str) -> str:
    words = keywords(text)
    return "-".join(words if len(words) <= _HEADER_WORDS else (*words[:_HEADER_WORDS], digest(text)))


def _row_keys(table: Table, layout: TableLayout, spans: Spans) -> list[str]:
    """Each row's share of an id. One with no words of its own, such as a month's, is named by its position."""
    ids, keys = Ids(), [""] * len(table.rows)
    sections = (("header", 0, layout.first), ("total", layout.last, len(keys)), ("row", layout.first, layout.last))
    for section, start, end in sections:
        for index in range(start, end):
            cells = () if section == "header" else table.rows[index][:2]
            key = next((key for cell in cells if (key := _key_of(frozen_of(cell, spans)))), "")
            keys[index] = ids.claim(key or (f"row{index - start + 1}" if section == "row" else section))
    return keys


def _column_headers(table: Table, layout: TableLayout) -> dict[int, list[Cell]]:
    """The header's cells above each column. A title across the whole table names no column."""
    above: dict[int, list[Cell]] = {}
    columns = {cell.column for row in table.rows for cell in row}
    for row in table.rows[: min(layout.first, _NAMING_ROWS)]:
        for cell in row if len(row) > 1 else ():
            for column in columns.intersection(range(cell.column, cell.column + cell.span)):
                above.setdefault(column, []).append(cell)
    return above


def _column_keys(above: Mapping[int, Sequence[Cell]], spans: Spans) -> dict[int, str]:
    ids = Ids()
    keys = {column: _key_of(" ".join(frozen_of(cell, spans) for cell in above[column])) for column in sorted(above)}
    return {column: ids.claim(key) for column, key in keys.items() if key}


class CellContext(NamedTuple):
    """The table, row and column in which a passage lies."""

    key: str  # of its table, row and column
    number: int  # of its row, counted from 1
    row: Sequence[Cell]
    cell: Cell
    above: Sequence[Cell]
    #: Where a row stacks lines in its cells: the start of each in the passage, and the first cell's line beside it.
    lines: Sequence[tuple[int, str]]

    def line_label(self, at: int) -> str:
        """The label of the stacked line that holds this place in the passage, or nothing."""
        index = bisect_right(self.lines, at, key=lambda line: line[0])
        return self.lines[index - 1][1] if index else ""

    def label(self, words: str, at: int) -> str:
        """The label of the slot that starts `at`, from its row, its header and the `words` around it in its cell."""
        texts = [text_of(other) for other in self.row[:2] if other.column < self.cell.column]
        beside = self.line_label(at) or next((text for text in texts if not text.isdecimal() and text), "")
        header = " ".join(text_of(other) for other in self.above if other is not self.cell)
        if words:
            return ": ".join(filter(None, (", ".join(filter(None, (brief(beside), brief(header)))), words)))
        if beside and not header and len(self.row) == 2:
            return brief(beside)
        return f"{brief(beside) or f'Row {self.number}'}, {brief(header) or f'column {self.cell.column + 1}'}"


def cell_contexts(table: Table, key: str, layout: TableLayout, spans: Spans) -> Iterator[tuple[Passage, CellContext]]:
    """The context of each passage that holds values. A table of one column is only a frame, and gives none."""
    if all(len(row) < 2 for row in table.rows):
        return
    above = _column_headers(table, layout)
    columns = _column_keys(above, spans)
    for number, (row, row_key) in enumerate(zip(table.rows, _row_keys(table, layout, spans), strict=True), 1):
        lines = filled_lines(row[0]) if row and len(row[0].passages) > 1 else []
        beside = _lines_beside(row)
        for cell in row:
            column = columns.get(cell.column) or f"col{cell.column + 1}"
            is_level = len(lines) > 1 and cell is not row[0] and len(own := filled_lines(cell)) == len(lines)
            level = dict(zip(own, lines, strict=True)) if is_level else {}
            for passage in cell.passages:
                if passage in spans:
                    line = level.get(passage)
                    name = (line and _key_of(" ".join(frozen_between(line.text, spans.get(line, ()))))) or row_key
                    labels = beside.get(passage) or ([(0, line.text)] if line else [])
                    headers = above.get(cell.column, ())
                    yield passage, CellContext(f"{key}.{name}.{column}", number, row, cell, headers, labels)


def _lines_beside(row: Sequence[Cell]) -> dict[Passage, list[tuple[int, str]]]:
    """For each passage in the later cells of a stacked row, where its lines start, and their labels."""
    beside: dict[Passage, list[tuple[int, str]]] = {}
    stack = stacks.stack_of(row)
    for lines in stack[1:]:
        for label, line in zip(stack[0], lines, strict=False):
            beside.setdefault(line.passage, []).append((line.start, label.text))
    return beside


def filled_lines(cell: Cell) -> list[Passage]:
    return [passage for passage in cell.passages if passage.text.strip()]
