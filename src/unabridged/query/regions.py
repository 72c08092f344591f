"""Collects a sheet's grids into regions of stored values, which are held by column."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from operator import itemgetter

from unabridged.addresses import column_letters
from unabridged.model import Grid, Mark, SheetCell
from unabridged.query.draft import UNSEEN, visible_text
from unabridged.query.table import Value
from unabridged.query.values import Clock, as_text

#: Headers and titles are sought in so many rows at a region's top, whose shown texts are kept.
SHOWN_ROWS = 2048
NOT_CALCULATED = "[not calculated]"
#: A stored number that shows as a date, a time, or an identifier that is padded with zeros.
_is_no_amount = re.compile(r"\d(?:-\d\d-|:)\d\d|(?<![\d.,+-])0\d|[A-Za-z]{2}-0\d").search
_are_plain = re.compile(r"(?:-?(?:[1-9]\d*+|0)?(?:\.\d++)? )*+").fullmatch
_CELL = r"\$?([A-Z]{1,3})\$?(\d+)"
_AGGREGATE = re.compile(rf"(?i)\b(?:SUM\(|(?:SUBTOTAL|AGGREGATE)\([\d, ]+){_CELL}[:,]{_CELL}")
_is_table_total = re.compile(r"(?i)=?SUBTOTAL\(\d+, ?[\w.]*\[").match
_is_addition = re.compile(rf"=?\+?{_CELL}(?: ?\+ ?{_CELL})+").fullmatch


class Region:
    """Neighbouring cells of a sheet. Rows and columns are counted from 1 as in the sheet, and indexes from 0."""

    def __init__(self, titles: Sequence[str], *, is_typed: bool) -> None:
        self.titles = list(titles)
        self.numbers: list[int] = []
        #: By column, a value for each of `numbers`.
        self.cells: dict[int, list[Value]] = {}
        #: The rows and columns that each merged cell spans, by its first row and column.
        self.merges: dict[tuple[int, int], tuple[int, int]] = {}
        #: The cells whose formula adds up cells above them.
        self.sums: set[tuple[int, int]] = set()
        #: The cells that have struck or hidden text.
        self.unseen: set[tuple[int, int]] = set()
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        #: Whether all its text is hidden. It is then read as a hidden sheet is.
        self.is_hidden = False
        #: Whether some formula has no stored result.
        self.lacks_results = False
        self._is_typed = is_typed
        self._shown: list[dict[int, str]] = []

    def texts(self, index: int, columns: Sequence[int]) -> list[str]:
        """What a row shows."""
        if index < len(self._shown):
            return [self._shown[index].get(column, "") for column in columns]
        return [as_text(self.cells[column][index]) for column in columns]

    def add(self, grid: Grid) -> None:
        shown: list[Sequence[str]] = list(zip(*grid.rows, strict=True))
        values: list[list[Value]]
        values = self._stored(grid, shown) if self._is_typed else [[text or None for text in texts] for texts in shown]
        if _is_hidden(grid):
            self.is_hidden = True
        elif grid.spans:
            shown = self._without_unseen(grid, shown, values)
        if len(self._shown) == len(self.numbers) < SHOWN_ROWS:
            self._shown += (dict(zip(grid.columns, row, strict=True)) for row in zip(*shown, strict=True))
        for column, more in zip(grid.columns, values, strict=True):
            if column not in self.cells:
                self.cells[column] = [None] * len(self.numbers)
            self.cells[column] += more
        self.numbers += grid.numbers
        for column in self.cells.keys() - grid.columns:
            self.cells[column] += [None] * len(grid.numbers)
        self.hidden_rows |= grid.hidden_rows
        self.hidden_columns |= grid.hidden_columns

    def _stored(self, grid: Grid, shown: Sequence[Sequence[str]]) -> list[list[Value]]:
        cells, width = list(grid.cells()), len(grid.columns)
        stored: list[Value] = list(map(itemgetter(3), cells))
        if len(cells) != width * len(grid.numbers):
            starts = {number: index * width for index, number in enumerate(grid.numbers)}
            slots = {column: slot for slot, column in enumerate(grid.columns)}
            stored = [None] * (width * len(grid.numbers))
            for cell in cells:
                stored[starts[cell[0]] + slots[cell[1]]] = cell[3]
        if set(map(itemgetter(5), cells)) | set(map(itemgetter(6), cells)) != {1}:
            self.merges.update((cell[:2], cell[5:]) for cell in cells if cell[5:] != (1, 1))
        formulas = list(map(itemgetter(4), cells))
        self.lacks_results |= None in map(itemgetter(3), compress(cells, formulas))
        if re.search(r"[-+(]", "".join(formulas)):
            self.sums.update(cell[:2] for cell in compress(cells, formulas) if _sums_rows_above(cell))
        return [_values(stored[slot::width], texts) for slot, texts in enumerate(shown)]

    def _without_unseen(
        self, grid: Grid, shown: Sequence[Sequence[str]], values: list[list[Value]]
    ) -> list[Sequence[str]]:
        """The shown texts without what is struck or hidden, which `values` loses too."""
        texts = list(map(list, shown))
        for (number, column), spans in grid.spans.items():
            index, slot = bisect_left(grid.numbers, number), bisect_left(grid.columns, column)
            if number not in grid.numbers[index : index + 1] or column not in grid.columns[slot : slot + 1]:
                continue  # a header row of an earlier grid
            if (text := visible_text(texts[slot][index], spans)) != texts[slot][index].strip():
                texts[slot][index] = text
                if not text or isinstance(values[slot][index], str):
                    values[slot][index] = text or None
                if any(span.mark in UNSEEN for span in spans):
                    self.unseen.add((number, column))
        return list(texts)


def _is_hidden(grid: Grid) -> bool:
    """Whether it is a table of which no cell can be seen."""
    return (bool(grid.spans) and len(grid.rows) > 1) and all(
        any(span[:3] == (0, len(text), Mark.HIDDEN) for span in grid.spans.get((number, column), ()))
        for number, row in zip(grid.numbers, grid.rows, strict=True)
        for column, text in zip(grid.columns, row, strict=True)
        if text
    )


def _values(stored: list[Value], shown: Sequence[str]) -> list[Value]:
    """One column's values. A sheet stores a date as a number, so only its shown text tells that it is one."""
    kinds = set(map(type, stored)) - {type(None)}
    if kinds == {str} and stored == list(shown):
        return list(map(str.strip, map(str, shown)))
    if kinds <= {int, float}:
        if _are_plain(joined := " ".join([*shown, ""])) or not _is_no_amount(joined):
            return stored
        if all(days := list(map(_moment, shown))):
            return list(days)
    return list(map(_value, stored, shown))


def _value(stored: Value, shown: str) -> Value:
    if stored is None and shown.startswith("="):
        return f"{NOT_CALCULATED} {shown}"
    if stored is None or isinstance(stored, bool):
        return shown.strip() or None if stored is None else stored
    if not _is_no_amount(shown):
        return stored.strip() or None if isinstance(stored, str) else stored
    if moment := _moment(shown):
        return moment
    if isinstance(stored, int | float) and ":" in shown:
        clock = Clock(shown)
        clock.days = stored
        return clock
    return stored if isinstance(stored, float) and not stored.is_integer() else str(shown).strip()


@lru_cache(maxsize=16_384)
def _moment(shown: str) -> datetime.date | None:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d(?:T[\d:.]+)?", shown):
        return None
    try:
        return datetime.datetime.fromisoformat(shown) if "T" in shown else datetime.date.fromisoformat(shown)
    except ValueError:
        return None


def _sums_rows_above(cell: SheetCell) -> bool:
    formula, own = cell.formula, column_letters(cell.column)
    if own not in formula or "!" in formula:
        return _is_table_total(formula) is not None
    if found := _AGGREGATE.search(formula):
        is_whole = re.fullmatch(r"(?i)=?\+?(?:ROUND\(|IFERROR\()?", formula[: found.start()])
        return (
            bool(is_whole)
            and found[1] == found[3] == own
            and int(found[4]) < cell.row
            and not re.search("[*/]", formula)
        )
    if _is_addition(formula):
        return all(letters == own and int(row) < cell.row for letters, row in re.findall(_CELL, formula))
    return _is_table_total(formula) is not None
