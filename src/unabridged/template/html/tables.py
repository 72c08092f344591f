"""Lays a web page's tables on their grid (HTML 4.9.12), and replaces their rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.limits import Limits
from unabridged.template.html.passages import Passages
from unabridged.template.html.tokens import SPACE, TokenType, attributes, tokenize
from unabridged.template.html.tree import Tree
from unabridged.template.model import Cell, Element, Kind, Passage, Patch, Table, spliced

_SECTIONS = {"thead": 0, "tbody": 1, "tfoot": 2}  # as they are shown, wherever they are written
_MOST_COLUMNS, _MOST_ROWS = 1000, 65534  # that one cell may span
_DIGITS = re.compile(r"\+?0*([0-9]{1,9})")

_UNIQUE = ("id", "data-bind")
_STYLE = ("class", "style", "bgcolor")


class TableRow(NamedTuple):
    """A `tr` with its cells."""

    element: Element
    cells: list[Cell]
    joined: bool  # to the row above, by a cell that spans both


def read_tables(tree: Tree, passages: list[Passage], limits: Limits) -> dict[Table, list[TableRow]]:
    holders: dict[Element | None, Element | None] = {}
    for element in tree.elements:
        holds = element.kind in (Kind.CELL, Kind.TABLE) or element.tag == "caption"
        holders[element] = element if holds else holders.get(element.parent)
    held: defaultdict[Element | None, list[Passage]] = defaultdict(list)
    for passage in passages:
        held[holders.get(passage.element)].append(passage)
    return dict(_table(tree, element, held, limits) for element in tree.elements if element.kind is Kind.TABLE)


def _table(
    tree: Tree, element: Element, held: dict[Element | None, list[Passage]], limits: Limits
) -> tuple[Table, list[TableRow]]:
    sections = sorted((child for child in element.children if child.tag in _SECTIONS), key=lambda s: _SECTIONS[s.tag])
    rows = [row for section in sections for row in _rows(tree, section, held, limits)]
    groups = [row.element.parent.tag for row in rows if row.element.parent]
    headings = takewhile(lambda row: all(cell.element.tag == "th" for cell in row.cells), rows)
    footer = groups.count("tfoot")
    header = groups.count("thead") or min(len(list(headings)), len(rows) - footer)
    caption = " ".join(passage.text for child in element.children if child.tag == "caption" for passage in held[child])
    name = tree.get(element, "data-bind") or element.name or caption
    return Table(element, [row.cells for row in rows], header, footer, name), rows


def _rows(tree: Tree, section: Element, held: dict[Element | None, list[Passage]], limits: Limits) -> list[TableRow]:
    rows: list[TableRow] = []
    taken: dict[int, int] = {}  # for a column, the first row in which it is free again
    reach = 0
    elements = [child for child in section.children if child.kind is Kind.ROW]
    for number, element in enumerate(elements):
        row, column = TableRow(element, [], reach > number), 0
        for cell in (child for child in element.children if child.kind is Kind.CELL):
            while taken.get(column, 0) > number:
                column += 1
            width = min(_span(tree.get(cell, "colspan")) or 1, _MOST_COLUMNS)
            height = min(_span(tree.get(cell, "rowspan")) or _MOST_ROWS, _MOST_ROWS)  # 0 is to the section's end
            if height > 1:
                limits.check("table_slots", (column + width) * len(elements), "a table's rows times its columns")
                taken.update(dict.fromkeys(range(column, column + width), number + height))
                reach = max(reach, number + height)
            row.cells.append(Cell(cell, column, width, held[cell]))
            column += width
        rows.append(row)
    return rows


def _span(value: str) -> int:
    return int(found[1]) if (found := _DIGITS.match(value)) else 1


class RowEditor:
    """Makes the patches that give one table other rows, in the style of those that it has."""

    def __init__(self, tree: Tree, passages: Passages, rows: Sequence[TableRow]) -> None:
        self._tree, self._page, self._passages, self._rows = tree, tree.page, passages, rows

    def replaced(self, first: int, last: int, values: Sequence[Sequence[str]]) -> list[Patch]:
        old = self._rows[first:last]
        kept = min(len(old), len(values))
        if len(old) != len(values):
            self._check_cut(first + kept)
            self._check_cut(last)
        patches = [patch for row, texts in zip(old, values, strict=False) for patch in self._filled(row, texts)]
        patches += [Patch("", row.element.start - len(self._indent(row)), row.element.end, b"") for row in old[kept:]]
        if len(values) > kept:
            patches.append(self._added(first, last, values[kept:]))
        return patches

    def _added(self, first: int, last: int, values: Sequence[Sequence[str]]) -> Patch:
        if first == last:
            raise UsageError("the table has no row of data whose style new rows could take. Add one to the page.")
        models = self._models(range(first, last), len(values[0]))
        indent, end = self._indent(self._rows[last - 1]), self._rows[last - 1].element.end
        copies = [indent + self._copy(models[number % len(models)], texts) for number, texts in enumerate(values)]
        return Patch("", end, end, b"".join(copies))

    def _models(self, old: range, width: int) -> list[TableRow]:
        """The rows to copy in turn: the last, or the last two where the styles alternate."""
        fitting = [at for at in old if len(self._rows[at].cells) == width][-3:] or [old[-1]]
        styles = [self._style(self._rows[at]) for at in fitting]
        banded = len(styles) > 1 and styles[-1] != styles[-2] and styles[-3:-2] in ([], styles[-1:])
        chosen = fitting[-2:] if banded else fitting[-1:]
        for at in chosen:
            self._check_cut(at)
            self._check_cut(at + 1)
        return [self._rows[at] for at in chosen]

    def _style(self, row: TableRow) -> list[str]:
        elements = [row.element, *(cell.element for cell in row.cells[:1])]
        return [self._tree.get(element, name) for element in elements for name in _STYLE]

    def _check_cut(self, above: int) -> None:
        if above < len(self._rows) and self._rows[above].joined:
            raise self._refusal(
                self._rows[above],
                "a cell with a rowspan reaches into this row, so rows can't be added or removed here. "
                "Split the cell, or give as many rows as the table has.",
            )

    def _indent(self, row: TableRow) -> bytes:
        spaces = {self._page.encode(space) for space in SPACE}
        step, data, at = len(self._page.encode(" ")), self._page.data, row.element.start
        while at >= step and data[at - step : at] in spaces:
            at -= step
        return data[at : row.element.start]

    def _copy(self, row: TableRow, texts: Sequence[str]) -> bytes:
        page = self._page
        copy = page.decode(spliced(page.data, self._filled(row, texts), row.element.start, row.element.end))
        opening = "" if row.element in self._tree.tags else "<tr>"
        return page.encode(opening + "".join(_without_names(copy)))

    def _filled(self, row: TableRow, texts: Sequence[str]) -> Iterator[Patch]:
        for cell, text in zip(row.cells, self._by_cell(row, texts), strict=True):
            if text == "\n".join(passage.text for passage in cell.passages):
                continue
            if not cell.passages:
                raise self._refusal(row, f"column {cell.column + 1} has no text that {text!r} could replace. Give ''.")
            for passage, line in zip(cell.passages, _lines(cell, text), strict=True):
                yield from self._passages.replaced(passage, 0, len(passage.text), line)

    def _by_cell(self, row: TableRow, texts: Sequence[str]) -> Sequence[str]:
        """One text for each cell. They may also be given one for each column, with an empty one where a cell spans."""
        if len(texts) == len(row.cells):
            return texts
        columns = {cell.column for cell in row.cells}
        if len(texts) <= max(columns, default=0) or any(text for at, text in enumerate(texts) if at not in columns):
            raise self._refusal(
                row, f"the row has {len(row.cells)} cells, and {list(texts)} has {len(texts)}. Give a value for each."
            )
        return [texts[cell.column] for cell in row.cells]

    def _refusal(self, row: TableRow, message: str) -> UsageError:
        return UsageError(f"line {self._page.line(row.element.start)}: {message}")


def _lines(cell: Cell, text: str) -> list[str]:
    """A line for each of the cell's paragraphs. The last takes all that are left."""
    lines = text.split("\n", len(cell.passages) - 1)
    return lines + [""] * (len(cell.passages) - len(lines))


def _without_names(markup: str) -> Iterator[str]:
    at = 0
    for tag in (token for token in tokenize(markup) if token.type is TokenType.START):
        for name, _, start, end in attributes(markup, tag):
            if name in _UNIQUE:
                yield markup[at:start]
                at = end
    yield markup[at:]
