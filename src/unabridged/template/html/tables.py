"""Lays a web page's tables on their grid (HTML 4.9.12), and replaces their rows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.limits import Limits
from unabridged.template import stacks
from unabridged.template.html.passages import Passages
from unabridged.template.html.tokens import SPACE, TokenType, attributes, tokenize
from unabridged.template.html.tree import TRACKED, Tree
from unabridged.template.model import Cell, Element, Kind, Passage, Patch, Table, spliced

_SECTIONS = {"thead": 0, "tbody": 1, "tfoot": 2}  # as they are shown, wherever they are written
_MOST_COLUMNS, _MOST_ROWS = 1000, 65534  # that one cell may span
_DIGITS = re.compile(r"\+?0*([0-9]{1,9})")

_UNIQUE = ("id", "data-bind", TRACKED)
_STYLE = ("class", "style", "bgcolor")


_Replace = Callable[[Passage, int, int, str], Sequence[Patch]]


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
    """Makes the patches that give one table other rows, in the style of those that it has.

    `track` replaces text as a tracked change. With it, rows are marked by their cells' text (HTML 4.7.6).
    """

    def __init__(self, tree: Tree, passages: Passages, rows: Sequence[TableRow], track: _Replace | None = None) -> None:
        self._tree, self._page, self._passages, self._rows = tree, tree.page, passages, rows
        self._track = track

    def replaced(self, first: int, last: int, values: Sequence[Sequence[str]]) -> list[Patch]:
        old = self._rows[first:last]
        kept = min(len(old), len(values))
        if len(old) != len(values):
            self._check_cut(first + kept)
            self._check_cut(last)
        patches = [patch for row, texts in zip(old, values, strict=False) for patch in self._filled(row, texts)]
        for row in old[kept:]:
            patches += self._removed(row.element, [passage for cell in row.cells for passage in cell.passages])
        if len(values) > kept:
            patches.append(self._added(first, last, values[kept:]))
        return patches

    def _added(self, first: int, last: int, values: Sequence[Sequence[str]]) -> Patch:
        if first == last:
            raise UsageError("the table has no row of data whose style new rows could take. Add one to the page.")
        models = self._models(range(first, last), len(values[0]))
        indent, end = self._indent(self._rows[last - 1].element), self._rows[last - 1].element.end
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

    def _indent(self, element: Element) -> bytes:
        spaces = {self._page.encode(space) for space in SPACE}
        step, data, at = len(self._page.encode(" ")), self._page.data, element.start
        while at >= step and data[at - step : at] in spaces:
            at -= step
        return data[at : element.start]

    def _removed(self, element: Element, passages: Sequence[Passage]) -> Iterator[Patch]:
        if not self._track:
            yield Patch("", element.start - len(self._indent(element)), element.end, b"")
            return
        if tag := self._tree.tags.get(element):
            at = self._page.offset(tag.start + len(f"<{tag.name}"))
            yield Patch("", at, at, self._page.encode(f' {TRACKED}="del"'))
        for passage in passages:
            yield from self._passages.marked(passage, 0, len(passage.text), passage.text, ("del",))

    def _copy(self, row: TableRow, texts: Sequence[str]) -> bytes:
        return self._copy_of(row.element, self._lines(row, self._by_cell(row, texts)))

    def _copy_of(self, element: Element, texts: Iterable[tuple[Passage, str]]) -> bytes:
        """A copy of a row or a paragraph, with these texts in its passages."""
        page, passages = self._page, self._passages
        patches: list[Patch] = []
        for passage, text in texts:
            change = passage, 0, len(passage.text), text
            patches += passages.marked(*change, ("ins",)) if self._track else passages.replaced(*change)
        copy = "".join(_without_names(page.decode(spliced(page.data, patches, element.start, element.end))))
        copy = copy if element in self._tree.tags else f"<{element.tag}>{copy}"
        at = len(f"<{element.tag}")
        return page.encode(f'{copy[:at]} {TRACKED}="ins"{copy[at:]}' if self._track else copy)

    def _filled(self, row: TableRow, texts: Sequence[str]) -> Iterator[Patch]:
        replace, texts = self._track or self._passages.replaced, self._by_cell(row, texts)
        if not (changes := stacks.restacking(row.cells, texts)):
            for passage, text in self._lines(row, texts):
                yield from replace(passage, 0, len(passage.text), text)
            return
        # Text that stands directly in a cell, or beside a block, has no element of its own to copy or remove.
        bare = {passage for cell in row.cells for passage in cell.passages if _is_bare(passage)}
        new = dict(changes.texts)
        copied = []
        for passage, added in changes.added.items():
            if passage in bare:
                line = next(
                    (line for line in new if line.passage is passage), stacks.Line(passage, 0, len(passage.text))
                )
                new[line] = "\n".join([new.get(line, line.text), *added])
            else:
                element = passage.element
                copies = (self._indent(element) + self._copy_of(element, [(passage, text)]) for text in added)
                copied.append(Patch("", element.end, element.end, b"".join(copies)))
        for passage in changes.removed:
            if passage in bare:
                new[stacks.Line(passage, 0, len(passage.text))] = ""
            else:
                yield from self._removed(passage.element, [passage])
        for (passage, start, end), text in new.items():
            yield from replace(passage, start, end, text)
        yield from copied

    def _lines(self, row: TableRow, texts: Sequence[str]) -> Iterator[tuple[Passage, str]]:
        """Each passage of a row, with its new text."""
        for cell, text in zip(row.cells, texts, strict=True):
            if text == "\n".join(passage.text for passage in cell.passages):
                yield from ((passage, passage.text) for passage in cell.passages)
                continue
            if not cell.passages:
                raise self._refusal(row, f"column {cell.column + 1} has no text that {text!r} could replace. Give ''.")
            yield from zip(cell.passages, _lines(cell, text), strict=True)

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


def _is_bare(passage: Passage) -> bool:
    return passage.element.kind is Kind.CELL or any(child.kind is not Kind.RUN for child in passage.element.children)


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
