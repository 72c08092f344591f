"""Puts spans on the cells of grids, for things that the file lists apart from the cells."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, TypeVar

from unabridged.model import Grid, Span
from unabridged.readers.xlsx.markup import Position

T = TypeVar("T")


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
