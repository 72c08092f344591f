"""What names a sheet's cell wherever it moves: its row's and column's labels, its section and its period."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from unabridged.model import SheetCell
from unabridged.readers.families.sheets.markup import Position
from unabridged.tables.cell_labels import Kind, kind_of, labels_of, row_labels
from unabridged.tables.sheet_cells import Bounds, SheetCells
from unabridged.template.values.label_text import Period, joined, read_label

#: How far up a row's group or parent is sought, and how many rows of headings may stand over a column's own.
_REACH_ROWS, _OUTER_ROWS = 300, 2
#: How many of the headings above a row may name its section.
_MOST_HEADINGS = 12
#: Longer text that speaks of a budget is a remark.
_LONGEST_PLAN_CHARS = 40
WHOLE_SHEET = Bounds(1, 1, 1 << 30, 1 << 30)


class Name(NamedTuple):
    """The words of a row's and a column's labels, and the period that they give."""

    row: tuple[str, ...]
    column: tuple[str, ...]
    period: Period | None
    #: Which way the periods run: "across", "down", "both", or "" without any.
    way: str


def name_of(row: Sequence[str], column: Sequence[str]) -> Name:
    left, top = [*map(read_label, row)], [*map(read_label, column)]
    across = joined(label.period for label in reversed(top))
    # In "Route 2010" the year is part of the name.
    down = joined(
        one.period for one in left if one.period and (one.period.unit != "year" or not one.words or one.tells_kind)
    )
    period, way = (across, "across") if across else (down, "down" if down else "")
    if across and down and "year" in (across.unit, down.unit) and not (across.year and down.year):
        period, way = joined([across, down]), "both"
    rows = (label.words if way in ("down", "both") else label.whole for label in left)
    columns = (label.words if across else label.whole for label in top)
    return Name(tuple(filter(None, rows)), tuple(filter(None, columns)), period, way)


def period_text(row: Sequence[str], column: Sequence[str]) -> str:
    labels = {"across": column, "down": row, "both": [*row, *column], "": []}[name_of(row, column).way]
    return " ".join(text for text in labels if read_label(text).period)


class Labels(NamedTuple):
    """A cell's labels: those of its row from the left, and those of its column from the top."""

    row: Sequence[SheetCell]
    column: Sequence[SheetCell]
    #: The labels that span several rows or columns, and the headings of its sections. The nearest are first.
    groups: Sequence[SheetCell]
    headings: Sequence[SheetCell]
    name: Name
    #: The heading that gives the period, if the row and the column give none.
    dated_by: SheetCell | None

    @property
    def period(self) -> Period | None:
        return read_label(self.dated_by.shown).period if self.dated_by else self.name.period

    @property
    def period_text(self) -> str:
        """The labels that give the period, as the sheet has them."""
        return self.dated_by.shown if self.dated_by else period_text(shown(self.row), shown(self.column))

    @property
    def is_plan(self) -> bool:
        """Whether the cell is a budget's, a forecast's or the like."""
        return any(read_label(text).is_plan for text in self.texts if len(text) <= _LONGEST_PLAN_CHARS)

    @property
    def texts(self) -> list[str]:
        return [cell.shown for cell in (*self.row, *self.column, *self.groups, *self.headings[:1])]


class SheetLabels:
    """The labels of one sheet's cells, each worked out when it is first asked for."""

    def __init__(self, cells: SheetCells) -> None:
        self.cells = cells
        self._known: dict[Position, Labels] = {}
        self._named: dict[object, list[Position]] = {}
        self._headings: dict[Position, SheetCell | None] = {}
        self._sections: dict[int, list[SheetCell]] = {}  # by column

    def of(self, row: int, column: int) -> Labels:
        if (row, column) not in self._known:
            self._known[row, column] = self._labels(row, column)
        return self._known[row, column]

    def named(self, row: Sequence[str], column: Sequence[str]) -> list[Position]:
        """The places whose labels have these words, in whatever period."""
        name = name_of(row, column)
        key = name.row, name.column, name.way, bool(row), bool(column)
        if key not in self._named:
            places = self._places(row[-1] if row else None, column[-1] if column else None)
            self._named[key] = [at for at in places if _key(self.of(*at)) == key]
        return self._named[key]

    def named_loosely(self, row: Sequence[str], column: Sequence[str]) -> list[Position]:
        """The places whose rows have the same name, but other words beside it, such as a unit or a status."""
        name = name_of(row, column)
        places = self._places(row[0], column[-1]) if name.row and column else ()
        like = (at for at in places if (self.of(*at).name.column, self.of(*at).name.way) == (name.column, name.way))
        return [at for at in like if self._is_same_row(name.row, self.of(*at), at[0])]

    def _is_same_row(self, words: Sequence[str], own: Labels, row: int) -> bool:
        others = [cell for cell in own.row if read_label(cell.shown).whole not in words]
        if not own.name.row or any(read_label(cell.shown).tells_kind for cell in others if cell.shown != "%"):
            return False
        if set(words) < set(own.name.row):  # the table has gained a column of words
            return all(cell.row == row and self.cells.at(own.column[-1].row, cell.column) for cell in others)
        key = own.row[0].column  # it names the row alone, if it does so in each row of the table
        near = [self.cells.at(at, key) for at in (row - 1, row, row + 1) if self.cells.at(at, key + 1)]
        is_key = all(near) and not any(count > 1 for (at, _), count in self._counts.items() if at == key)
        return own.name.row[0] == words[0] and is_key

    def _places(self, row: str | None, column: str | None) -> Iterator[Position]:
        """The places that may have these nearest labels. With both labels, empty places are among them."""
        lefts, tops = (self._index.get(read_label(text).words, []) if text else [] for text in (row, column))
        rows = sorted({at for cell in lefts for at in range(cell.row, cell.row + min(cell.row_span, _REACH_ROWS))})
        columns = sorted({at for cell in tops for at in range(cell.column, cell.column + cell.column_span)})
        if row and column:
            yield from ((number, at) for number in rows for at in columns)
            return
        for at in rows:
            yield from self.cells.filled(WHOLE_SHEET._replace(top=at, bottom=at))
        for at in columns:
            yield from self.cells.filled(WHOLE_SHEET._replace(left=at, right=at))

    def periods(self) -> list[SheetCell]:
        """The cells that hold a period and no more."""
        return [cell for cell in self._index.get("", []) if read_label(cell.shown).period]

    def has(self, label: str) -> bool:
        return read_label(label).words in self._index

    def is_repeated(self, label: SheetCell) -> bool:
        return self._counts[label.column, read_label(label.shown).whole] > 1

    def is_figure(self, row: int, column: int) -> bool:
        return kind_of(self.cells.at(row, column)) is Kind.FIGURE

    @cached_property
    def _index(self) -> dict[str, list[SheetCell]]:
        """The cells that may be labels, by their words."""
        index = defaultdict(list)
        for place in self.cells.filled(WHOLE_SHEET):
            if (cell := self.cells.at(*place)) and _may_be_label(cell):
                index[read_label(cell.shown).words].append(cell)
        return index

    @cached_property
    def _counts(self) -> Counter[tuple[int, str]]:
        return Counter((cell.column, read_label(cell.shown).whole) for cells in self._index.values() for cell in cells)

    def _labels(self, row: int, column: int) -> Labels:
        left = self._row(row, column)
        heading = self._heading(row, column)
        edge = left[-1].column if left else 0
        outer = [*self._over(heading, column, edge)] if heading else []
        beside = [*self._beside(left[0])] if left else []
        top = [*reversed([*filter(_qualifies, outer)]), heading] if heading else []
        left = [*reversed([*filter(_qualifies, beside)]), *left]
        name = name_of([cell.shown for cell in left], [cell.shown for cell in top])
        first = next((cell for cell in left if cell.row == row), None)
        headings = self._headings_over(
            heading.row if heading and not left else row, first.column if first else edge or column
        )
        dated = None if name.period else next((cell for cell in headings if read_label(cell.shown).period), None)
        groups = [cell for cell in (*beside, *outer) if not _qualifies(cell)]
        return Labels(left, top, groups, headings, name, dated)

    def _row(self, row: int, column: int) -> list[SheetCell]:
        """A row's labels, with those before a remark among its figures, and the period of a record."""
        left = row_labels(self.cells, row, column)
        if not left:
            return [] if kind_of(self.cells.at(row, column)) is Kind.PERIOD else self._keys(row, column)
        if self.is_figure(row, left[0].column - 1):
            left = [*row_labels(self.cells, row, left[0].column - 1), *left]
        after, before = (self.cells.at(row, at) for at in (left[-1].column + 1, left[0].column - 1))
        if before and kind_of(before) is Kind.PERIOD:
            return [before, *left]
        return [*left, after] if after and after.column < column and self._dates_record(left[-1], after) else left

    def _keys(self, row: int, column: int) -> list[SheetCell]:
        """What names a row that has no words: a year and a quarter, or a whole number in a column of such keys."""
        start = column
        while self.cells.at(row, start - 1):
            start -= 1
        run = [cell for at in range(start, min(start + 2, column)) if (cell := self.cells.at(row, at))]
        if periods := [cell for cell in run if kind_of(cell) is Kind.PERIOD]:
            return periods
        near = (at for at in (row - 1, row + 1) if self.is_figure(at, start))
        is_key = run and run[0].shown.isdecimal() and any(not row_labels(self.cells, at, column) for at in near)
        return run[:1] if is_key else []

    def _dates_record(self, name: SheetCell, cell: SheetCell) -> bool:
        """Whether a cell after a row's name is the period of a record, and no figure or fact about the name."""
        near = [self.cells.at(cell.row + step, cell.column) for step in (-1, 1)]
        if kind_of(cell) is not Kind.PERIOD or Kind.FIGURE in map(kind_of, near):
            return False
        period = read_label(cell.shown).period
        is_plain = bool(period and period.unit not in ("day", "year"))
        return is_plain or self.is_repeated(name) or any(one and one.shown == cell.shown for one in near)

    def _heading(self, row: int, column: int) -> SheetCell | None:
        """A column's nearest heading. A run of figures shares one, so that a long column is walked once."""
        run = [row]
        while (run[-1], column) not in self._headings and all(self.is_figure(run[-1] - up, column) for up in (1, 2)):
            run.append(run[-1] - 1)
        if (run[-1], column) not in self._headings:
            found = labels_of(self.cells, run[-1], column).column
            self._headings[run[-1], column] = found[-1] if found else None
        self._headings.update(dict.fromkeys(((at, column) for at in run), self._headings[run[-1], column]))
        return self._headings[row, column]

    def _over(self, heading: SheetCell, column: int, edge: int) -> Iterator[SheetCell]:
        """The headings over a column's own. One that is not merged reaches right as far as the next."""
        for row in range(heading.row - 1, heading.row - 1 - _OUTER_ROWS, -1):
            at = column
            while (
                not (cell := self.cells.covering(row, at))
                and at - 1 > edge
                and self.cells.covering(heading.row, at - 1)
            ):
                at -= 1
            if not cell or cell.column <= edge or kind_of(cell) not in (Kind.WORDS, Kind.PERIOD):
                return
            if at == column or cell.column_span == 1:
                yield cell

    def _beside(self, label: SheetCell) -> Iterator[SheetCell]:
        """The label to the left that is written once for several rows."""
        for row in range(label.row, max(label.row - _REACH_ROWS, 0), -1) if label.column > 1 else ():
            if cell := self.cells.at(row, label.column - 1):
                if kind_of(cell) in (Kind.WORDS, Kind.PERIOD):
                    yield cell
                return
            if not self.cells.at(row, label.column):
                return

    def parents(self, row: int, column: int) -> Iterator[SheetCell]:
        """The labels between a row's and its heading, as far as a repeat. Any may be its parent in an outline."""
        own = next((cell for cell in self.of(row, column).row if cell.row == row), None)
        seen = {own.shown} if own else set()
        for at in range(row - 1, max(row - _REACH_ROWS, 0), -1):
            if own and (cell := self._label_at(at, own.column)):
                if cell.shown in seen or not self._has_figures(cell):
                    return
                seen.add(cell.shown)
                yield cell

    def _headings_over(self, row: int, column: int) -> Sequence[SheetCell]:
        """The labels above a row that have no figures beside them, as far as a repeat of the nearest."""
        if column not in self._sections:
            labels = (self._label_at(at, column) for at in self._rows)
            self._sections[column] = [cell for cell in labels if cell and not self._has_figures(cell)]
        end = bisect_left(self._sections[column], row, key=lambda cell: cell.row)
        above = self._sections[column][max(end - _MOST_HEADINGS, 0) : end][::-1]
        return [*above[:1], *takewhile(lambda cell: cell.shown != above[0].shown, above[1:])]

    @cached_property
    def _rows(self) -> list[int]:
        return sorted({cell.row for cells in self._index.values() for cell in cells})

    def _label_at(self, row: int, column: int) -> SheetCell | None:
        """The label in a column of labels, or just left of it, where a section's heading may stand out."""
        cell = self.cells.at(row, column) or self.cells.at(row, column - 1)
        return cell if kind_of(cell) in (Kind.WORDS, Kind.PERIOD) else None

    def _has_figures(self, label: SheetCell) -> bool:
        return any(at > label.column and self.is_figure(label.row, at) for at in self.cells.row(label.row))


def _key(labels: Labels) -> object:
    return labels.name.row, labels.name.column, labels.name.way, bool(labels.row), bool(labels.column)


def _may_be_label(cell: SheetCell) -> bool:
    return kind_of(cell) is not Kind.FIGURE or cell.shown.isdecimal()


def _qualifies(label: SheetCell) -> bool:
    """Whether a label over several rows or columns is part of each one's name, as "2026" and "Budget" are."""
    text = read_label(label.shown)
    return bool(text.period and not (text.words and text.period.year)) or (
        text.tells_kind and len(text.words.split()) < 4
    )


def shown(cells: Iterable[SheetCell]) -> list[str]:
    return [cell.shown for cell in cells]
