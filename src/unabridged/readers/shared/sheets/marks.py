"""Puts spans on the cells of grids: those of rich text, and of things that the file lists apart from the cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from unabridged.model import Grid, Span
from unabridged.readers.shared.sheets.markup import Position
from unabridged.readers.shared.spans import Style, TextBuilder

T = TypeVar("T")


class RichText(str):
    """A string with its spans, which travel with it into whichever cells show it."""

    spans: Sequence[Span] = ()


def rich_text(builder: TextBuilder) -> str:
    """The builder's text: a `RichText` if it has spans."""
    if not builder.spans:
        return builder.text
    rich = RichText(builder.text)
    rich.spans = builder.spans
    return rich


def marked(text: str, styles: Sequence[Style]) -> RichText:
    """The text with these styles over all of it, beside any spans that it has."""
    rich = RichText(text)
    rich.spans = [*getattr(text, "spans", ()), *(Span(0, len(text), *style) for style in styles)]
    return rich


def rich_spans(grid: Grid) -> dict[Position, Sequence[Span]]:
    return {
        (number, column): text.spans
        for number, row in zip(grid.numbers, grid.rows, strict=True)
        for column, text in zip(grid.columns, row, strict=True)
        if isinstance(text, RichText)
    }


class ByCell(Generic[T]):
    def __init__(self) -> None:
        self._rows: dict[int, dict[int, list[T]]] = defaultdict(dict)

    def add(self, at: Position, item: T) -> None:
        self._rows[at[0]].setdefault(at[1], []).append(item)

    def within(self, grid: Grid) -> Iterator[tuple[Position, str, T]]:
        """Each item on a filled cell of the grid, with the cell's text."""
        for number, row in zip(grid.numbers, grid.rows, strict=True) if self._rows else ():
            if items := self._rows.get(number):
                for column, text in zip(grid.columns, row, strict=True):
                    yield from (((number, column), text, item) for item in items.get(column, ()) if text)


def add_spans(grid: Grid, added: list[tuple[Position, Span]]) -> None:
    spans = dict(grid.spans)
    for at, span in added:
        spans[at] = [*spans.get(at, ()), span]
    grid.spans = spans
