"""Finds the totals and percentages of a table that added up before a refresh, and no longer do."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from unabridged.template.literals import Conventions
from unabridged.template.model import Cell, Passage, Table, label_key
from unabridged.template.refreshing import figures
from unabridged.template.refreshing.figures import Figure, Formula, agrees, evidence
from unabridged.template.refreshing.planning import Plan

_TOTAL = re.compile(r"total|\bsum(?:me|ma|a)?\b|totaal|totaux|gesamt|zwischensumme|overall|итого|всего|合計|合计|总计")
_PERCENT = re.compile(r"%|per ?cent")
#: The digits that must agree (`figures.evidence`) where no label says that a line is a total, and for a percentage.
_SURE_DIGITS, _SURE_DIGITS_OF_RATIO = 3.0, 2.0
#: A formula is sought among this many lines on either side, and tried on this many of their cells.
_REACH, _TRIED = 6, 8
#: Only this many totals at a table's end are tried as the sum of all that is above them.
_GRAND_TOTALS = 8


class Mismatch(NamedTuple):
    """A cell of the new table that no longer follows from others."""

    cell: Cell | None  # the old cell in its place, unless its row was replaced
    message: str


class _Row(NamedTuple):
    texts: dict[int, str]  # by column
    cells: Sequence[Cell]


class _Grid:
    """A table's texts below its header. A cell is read as a number only when it is asked for."""

    def __init__(self, rows: Sequence[_Row], headers: dict[int, str], conventions: Conventions) -> None:
        self.rows, self._headers, self._conventions = (
            [line for row in rows for line in _lines(row)],
            headers,
            conventions,
        )
        self.columns = sorted({column for row in self.rows for column in row.texts})
        self.labels = [next((t for t in row.texts.values() if any(map(str.isalpha, t))), "") for row in self.rows]
        self._figures: dict[tuple[int, int], Figure | None] = {}

    @cached_property
    def keys(self) -> dict[tuple[str, int], int]:
        """Each row by its label, and by how many rows after it have that label too."""
        seen, keys = Counter[str](), {}
        for row in reversed(range(len(self.rows))):
            label = label_key(self.labels[row])
            seen[label] += 1
            keys[label, seen[label]] = row
        return keys

    def text(self, row: int, column: int) -> str:
        return self.rows[row].texts.get(column, "")

    def at(self, row: int, column: int) -> Figure | None:
        if (row, column) not in self._figures:
            found = figures.figure(self.text(row, column), self._conventions)
            if found and not found.is_percent and self._is_in_percent(row, column):
                found = Figure(found.value / 100, found.error / 100, True)
            self._figures[row, column] = found
        return self._figures[row, column]

    def parts(self, rows: Sequence[int], column: int) -> list[Figure]:
        return [found for row in rows if (found := self.at(row, column))]

    def mismatch(self, row: int, column: int, worked: Figure, what: str) -> Mismatch:
        text = self.text(row, column)
        if "%" not in text and self._is_in_percent(row, column):
            worked = worked._replace(value=worked.value * 100)
        place = ", ".join(filter(None, (self.labels[row], self._headers.get(column))))
        right = figures.written(worked, text, self._conventions)
        cell = next((cell for cell in self.rows[row].cells if cell.column == column), None)
        return Mismatch(cell, f"{text}{f' ({place})' * bool(place)} is no longer {what}, which is {right}")

    def _is_in_percent(self, row: int, column: int) -> bool:
        return bool(_PERCENT.search(self._headers.get(column, "")) or self.labels[row].endswith(("%", "%)")))


def _lines(row: _Row) -> list[_Row]:
    """A row, or the rows that it stacks as lines in each of its cells."""
    if not any("\n" in text for text in row.texts.values()):
        return [row]
    lines = {column: text.split("\n") for column, text in row.texts.items() if text}
    if len(counts := set(map(len, lines.values()))) > 1:
        return [row]
    return [_Row({c: texts[at].strip() for c, texts in lines.items()}, row.cells) for at in range(counts.pop())]


#: Gives the rows that a total is made of, from its own row and the rows of all totals.
_Parts = Callable[[int, set[int]], list[int]]


def _section(row: int, totals: set[int]) -> list[int]:
    start = next((above for above in range(row - 1, -1, -1) if above in totals), -1)
    return list(range(start + 1, row))


def _carried(row: int, totals: set[int]) -> list[int]:
    """The total before, and the rows since: a subtotal and its tax."""
    start = row - len(_section(row, totals)) - 1
    return list(range(max(start, 0), row))


def _all_above(row: int, totals: set[int]) -> list[int]:
    return [above for above in range(row) if above not in totals]


def _subtotals(row: int, totals: set[int]) -> list[int]:
    return sorted(above for above in totals if above < row) + _section(row, totals)


def _last_two(row: int, totals: set[int]) -> list[int]:
    """The two totals before: income and costs."""
    return sorted(above for above in totals if above < row)[-2:]


class TableSums:
    """A table before and after a refresh. `totals` gets the old and the right figure of each column's total."""

    def __init__(self, table: Table, plan: Plan, new_text: Callable[[Passage], str]) -> None:
        def rows(text: Callable[[Passage], str], cells: Sequence[Sequence[Cell]]) -> list[_Row]:
            return [_Row({c.column: "\n".join(map(text, c.passages)).strip() for c in row}, row) for row in cells]

        first = plan.inventory.layouts[table].first
        old, new = rows(lambda passage: passage.text, table.rows), rows(new_text, table.rows)
        if body := plan.rows.get(table):
            columns = {len(row): [cell.column for cell in row] for row in table.rows}
            new[body.first : body.last] = [
                _Row(dict(zip(columns.get(len(row), range(len(row))), row, strict=True)), ()) for row in body.rows
            ]
        self._old, self._new = (
            _Grid(side[first:], side[first - 1].texts if first else {}, plan.conventions) for side in (old, new)
        )
        self._plan, self._is_replaced = plan, bool(body)
        self.totals: list[tuple[Figure, Figure]] = []
        #: The old rows that are totals.
        self._total_rows = _labelled(self._old)
        self._judged: set[tuple[int, int]] = set()

    @cached_property
    def _moved(self) -> dict[int, int]:
        """The new row of each old one that stays."""
        if not self._is_replaced and len(self._old.rows) == len(self._new.rows):
            return {row: row for row in range(len(self._old.rows))}
        return {row: self._new.keys[key] for key, row in self._old.keys.items() if key in self._new.keys}

    def mismatches(self) -> Iterator[Mismatch]:
        if self._old.rows and self._new.rows:
            yield from self._down()
            yield from self._across()
            yield from self._ratio_rows()
            yield from self._shares()

    def _check(self, row: int, column: int, worked: Figure | None, what: str) -> Iterator[Mismatch]:
        shown = self._new.at(row, column)
        if shown and worked and not agrees(shown, worked) and (row, column) not in self._judged:
            self._judged.add((row, column))
            yield self._new.mismatch(row, column, worked, what)

    def _down(self) -> Iterator[Mismatch]:
        """Totals of the rows above, or of those below."""
        old, new = self._old, self._new
        found = [(row, *rule) for row in range(len(old.rows)) for rule in self._rules(row)]
        totals = _labelled(new) | {self._moved[row] for row in self._total_rows if row in self._moved}
        for row, column, formula, parts in found:
            if (now := self._moved.get(row)) is None:
                continue
            rows = parts(now, totals) or _all_above(now, totals)
            if (addends := new.parts(rows, column)) and (worked := formula(addends)) and (shown := old.at(row, column)):
                self.totals.append((shown, worked))
                yield from self._check(now, column, worked, f"the {figures.NAMES[formula]} of its rows")

    def _rules(self, row: int) -> list[tuple[int, Formula, _Parts]]:
        """For each column in which an old row is a total, what it is the total of."""
        old, totals, count = self._old, self._total_rows, len(self._old.rows)
        is_labelled, is_near_end = row in totals, count - row <= _GRAND_TOTALS
        is_near_total = row <= _REACH or any(row - back in totals for back in range(1, _REACH + 1))
        if not (is_labelled or row == count - 1 or (row > 1 and is_near_total)):
            return []

        def below(at: int, others: set[int]) -> list[int]:
            end = len(self._old.rows if others is totals else self._new.rows)
            return list(range(at + 1, next((under for under in range(at + 1, end) if under in others), end)))

        ways: list[tuple[Formula, _Parts]] = [(figures.total, _section), (figures.total, _carried)]
        ways += [(figures.difference, _carried)]
        if is_near_end and totals:
            ways += [(figures.total, _subtotals), (figures.total, _all_above), (figures.difference, _last_two)]
        if is_labelled:
            ways += [(figures.total, below)]
        rules: dict[int, tuple[int, Formula, _Parts]] = {}
        for formula, parts in ways:
            rows, digits, fits = parts(row, totals), 0.0, []
            for column in old.columns if len(rows) > (not is_labelled) else ():
                if not (shown := old.at(row, column)) or not (addends := old.parts(rows, column)):
                    continue
                if shown.value and agrees(shown, worked := formula(addends)):
                    fits.append(column)
                    digits += evidence(shown, worked) * (sum(bool(one.value) for one in addends) > 1)
                elif not is_labelled and shown.value and not shown.is_percent:
                    digits = 0
                    break
            if is_labelled or digits >= _SURE_DIGITS:
                rules = {column: (column, formula, parts) for column in fits} | rules
        if rules:
            totals.add(row)
        return list(rules.values())

    def _across(self) -> Iterator[Mismatch]:
        """Columns that follow from others in each row."""
        old, new = self._old, self._new
        filled = (row for row in range(len(old.rows)) if sum(bool(old.at(row, c)) for c in old.columns) > 2)
        tried = [row for row, _ in zip(filled, range(_TRIED), strict=False)] if len(old.columns) > 2 else []
        columns = [column for column in old.columns if any(old.at(row, column) for row in tried)]
        was = {now: row for row, now in self._moved.items()}
        for column in columns:
            if found := _formula(column, columns, tried, lambda column, row: old.at(row, column)):
                formula, sources = found
                for row in range(len(new.rows)):
                    if row not in was or _holds(
                        formula, old.at(was[row], column), [old.at(was[row], c) for c in sources]
                    ):
                        worked = _worked(formula, [new.at(row, source) for source in sources])
                        yield from self._check(row, column, worked, f"the {figures.NAMES[formula]} in its row")

    def _ratio_rows(self) -> Iterator[Mismatch]:
        """Rows of percentages that follow from two rows of amounts, as a margin does."""
        old, new, tried = self._old, self._new, self._old.columns[-_TRIED:]
        rows = [row for row in range(len(old.rows)) if row in self._moved]
        for at, row in enumerate(rows):
            if "%" not in "".join(old.rows[row].texts.values()):
                continue
            if not all(one.is_percent for column in tried if (one := old.at(row, column))):
                continue
            near = sorted({*rows[:1], *rows[max(at - _REACH, 0) : at + _REACH]})
            if found := _formula(row, near, tried, old.at):
                formula, sources = found
                for column in old.columns:
                    if _holds(formula, old.at(row, column), [old.at(source, column) for source in sources]):
                        worked = _worked(formula, [new.at(self._moved[source], column) for source in sources])
                        what = f"the {figures.NAMES[formula]} in its column"
                        yield from self._check(self._moved[row], column, worked, what)

    def _shares(self) -> Iterator[Mismatch]:
        """Columns that made 100%, each row perhaps as its share of another column."""
        old, new, whole = self._old, self._new, Figure(1, 0)
        totals = _labelled(new) | {self._moved[row] for row in self._total_rows if row in self._moved}
        before, after = _all_above(len(old.rows), self._total_rows), _all_above(len(new.rows), totals)
        for column in old.columns:
            if not any(one.is_percent for one in old.parts(before[:_TRIED], column)):
                continue
            if len(parts := old.parts(before, column)) < 2 or not agrees(whole, figures.total(parts)):
                continue
            for source in (other for other in reversed(old.columns) if 0 < abs(column - other) <= _REACH):
                sums = [figures.total(grid.parts(rows, source)) for grid, rows in ((old, before), (new, after))]
                shown = [row for row in before if old.at(row, column)]
                if all(_holds(figures.share, old.at(row, column), [old.at(row, source), sums[0]]) for row in shown):
                    for row in after:
                        worked = _worked(figures.share, [new.at(row, source), sums[1]])
                        yield from self._check(row, column, worked, "its row's share of the total")
                    break
            parts = new.parts(after, column)
            if parts and not agrees(whole, made := figures.total(parts)) and all(c != column for _, c in self._judged):
                yield Mismatch(
                    None, f"the percentages of column {column + 1} made 100%, and now make {made.value * 100:.6g}%"
                )


def _labelled(grid: _Grid) -> set[int]:
    return {row for row, label in enumerate(grid.labels) if _TOTAL.search(label.lower())}


def _worked(formula: Formula, parts: Sequence[Figure | None]) -> Figure | None:
    known = [part for part in parts if part]
    return formula(known) if len(known) == len(parts) or (known and formula is figures.total) else None


def _holds(formula: Formula, shown: Figure | None, parts: Sequence[Figure | None]) -> bool:
    return shown is not None and agrees(shown, _worked(formula, parts))


def _formula(
    line: int, lines: Sequence[int], tried: Sequence[int], at: Callable[[int, int], Figure | None]
) -> tuple[Formula, Sequence[int]] | None:
    """How a row or a column follows from other `lines`, if it does so in all the places `tried`, beyond chance."""
    shown = {place: one for place in tried if (one := at(line, place)) and one.value}
    if not shown:
        return None
    place, first = next(iter(shown.items()))
    amounts = [other for other in lines if other != line and (one := at(other, place)) and not one.is_percent]
    before, after = [other for other in amounts if other < line], [other for other in amounts if other > line]
    ways: list[tuple[Formula, Sequence[int]]]
    if first.is_percent:
        pairs = permutations(before[::-1][:_REACH] + after[:2], 2)
        ways, needed = [(formula, pair) for pair in pairs for formula in figures.RATIOS], _SURE_DIGITS_OF_RATIO
    else:
        runs = [before, *(before[-count:] for count in range(2, min(len(before), _REACH + 1))), after]
        ways, needed = [(figures.total, run) for run in runs if len(run) > 1], _SURE_DIGITS
        ways += [(figures.difference, pair) for pair in permutations(before[-3:], 2)]
    for formula, sources in ways:
        digits = 0.0
        for place, one in shown.items():
            parts = [at(source, place) for source in sources]
            if (worked := _worked(formula, parts)) and not agrees(one, worked):
                break
            digits += evidence(one, worked) * (sum(bool(part and part.value) for part in parts) > 1)
        else:
            if digits >= needed:
                return formula, sources
    return None
