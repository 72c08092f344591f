"""A table with more rows or fewer, in the style of those that it has."""

from collections.abc import Iterator, Sequence

from unabridged.errors import UsageError
from unabridged.template.html.passages import Passages
from unabridged.template.html.tables import Row
from unabridged.template.html.tokens import SPACE, Type, attributes, tokenize
from unabridged.template.html.tree import Tree
from unabridged.template.model import Cell, Patch

_UNIQUE = ("id", "data-bind")
_STYLE = ("class", "style", "bgcolor")


class Rows:
    def __init__(self, tree: Tree, passages: Passages, rows: Sequence[Row]) -> None:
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

    def _models(self, old: range, width: int) -> list[Row]:
        """The rows to copy in turn: the last, or the last two where the styles alternate."""
        fitting = [at for at in old if len(self._rows[at].cells) == width][-3:] or [old[-1]]
        styles = [self._style(self._rows[at]) for at in fitting]
        banded = len(styles) > 1 and styles[-1] != styles[-2] and styles[-3:-2] in ([], styles[-1:])
        chosen = fitting[-2:] if banded else fitting[-1:]
        for at in chosen:
            self._check_cut(at)
            self._check_cut(at + 1)
        return [self._rows[at] for at in chosen]

    def _style(self, row: Row) -> list[str]:
        elements = [row.element, *(cell.element for cell in row.cells[:1])]
        return [self._tree.get(element, name) for element in elements for name in _STYLE]

    def _check_cut(self, above: int) -> None:
        if above < len(self._rows) and self._rows[above].joined:
            raise self._refusal(
                self._rows[above],
                "a cell with a rowspan reaches into this row, so rows can't be added or removed here. "
                "Split the cell, or give as many rows as the table has.",
            )

    def _indent(self, row: Row) -> bytes:
        """The white space before a row."""
        spaces = {self._page.encode(space) for space in SPACE}
        step, data, at = len(self._page.encode(" ")), self._page.data, row.element.start
        while at >= step and data[at - step : at] in spaces:
            at -= step
        return data[at : row.element.start]

    def _copy(self, row: Row, texts: Sequence[str]) -> bytes:
        page, at, copy = self._page, row.element.start, []
        for patch in sorted(self._filled(row, texts)):
            copy += [page.between(at, patch.start), page.decode(patch.data)]
            at = patch.end
        copy.append(page.between(at, row.element.end))
        opening = "" if row.element in self._tree.tags else "<tr>"
        return page.encode(opening + "".join(_without_names("".join(copy))))

    def _filled(self, row: Row, texts: Sequence[str]) -> Iterator[Patch]:
        for cell, text in zip(row.cells, self._by_cell(row, texts), strict=True):
            if text == "\n".join(passage.text for passage in cell.passages):
                continue
            if not cell.passages:
                raise self._refusal(row, f"column {cell.column + 1} has no text that {text!r} could replace. Give ''.")
            for passage, line in zip(cell.passages, _lines(cell, text), strict=True):
                yield from self._passages.replaced(passage, 0, len(passage.text), line)

    def _by_cell(self, row: Row, texts: Sequence[str]) -> Sequence[str]:
        """Texts come one for each cell, or one for each column, with none where a cell spans."""
        if len(texts) == len(row.cells):
            return texts
        columns = {cell.column for cell in row.cells}
        if len(texts) <= max(columns, default=0) or any(text for at, text in enumerate(texts) if at not in columns):
            raise self._refusal(
                row, f"the row has {len(row.cells)} cells, and {list(texts)} has {len(texts)}. Give a value for each."
            )
        return [texts[cell.column] for cell in row.cells]

    def _refusal(self, row: Row, message: str) -> UsageError:
        return UsageError(f"line {self._page.line(row.element.start)}: {message}")


def _lines(cell: Cell, text: str) -> list[str]:
    """A line for each of the cell's paragraphs. The last takes all that are left."""
    lines = text.split("\n", len(cell.passages) - 1)
    return lines + [""] * (len(cell.passages) - len(lines))


def _without_names(markup: str) -> Iterator[str]:
    at = 0
    for tag in (token for token in tokenize(markup) if token.type is Type.START):
        for name, _, start, end in attributes(markup, tag):
            if name in _UNIQUE:
                yield markup[at:start]
                at = end
    yield markup[at:]
