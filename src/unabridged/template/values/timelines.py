"""Finds the latest period of a table, and says how far another lies from it: "previous", "year-earlier"."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.tables.sheet_cells import Bounds
from unabridged.template.values.label_text import PER_YEAR, Period, read_label
from unabridged.template.values.labels import WHOLE_SHEET, Labels, SheetLabels

_STEPS = re.compile(r"latest(?:[-+][1-9]\d{0,4})?")
#: A year of weeks ends up to this many days from where the year before ended.
_DRIFT_DAYS = 7
#: So many of a table's rows or columns tell which of its periods have figures. Its first figure is in the first few.
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _FIRST_ROWS = 200, 12, 4


class Figure(NamedTuple):
    """A figure of a table, as evidence that its period has come."""

    period: Period
    is_zero: bool
    is_typed: bool


class Timeline:
    """The periods of one unit along a table's edge, in the sheet's order, and the latest that has figures."""

    def __init__(self, periods: Mapping[Period, str], figures: Iterable[Figure], others: Mapping[Period, str]) -> None:
        """`periods` has each one's label, and `others` those with figures of a kind that we don't know."""
        self._numbers = dict(zip(periods, _numbers([*periods]), strict=True))
        self._unit = next(iter(periods)).unit
        self.last = max(periods, key=self._numbers.__getitem__)
        self._order = {number: at for at, number in enumerate(sorted(set(self._numbers.values())))}
        self.latest: Period | None = None
        begun: dict[Period, str] = {}
        figures = list(figures)
        typed = {figure.period for figure in figures if figure.is_typed and not figure.is_zero}
        counts = Counter(one.period for one in figures if not one.is_zero or (one.is_typed and one.period in typed))
        for period in sorted(counts, key=self._numbers.__getitem__):
            # Formulas run on into the future, so they need a majority; typed figures need only half.
            if self.latest is None or 2 * counts[period] + (period in typed) > counts[self.latest]:
                self.latest = period
            elif period in typed:
                begun[period] = periods[period]
        now = self._numbers[self.latest or self.last]
        #: The labels of later periods that have too few typed figures to count, or figures of another kind.
        self.passed_over = [text for period, text in {**others, **begun}.items() if self._numbers[period] > now]

    def places(self, period: Period, latest: Period) -> Iterator[str]:
        """The values of "follow" that name a period, the plainest first."""
        if (number := self._numbers.get(period)) is None:
            return
        now = self._numbers.get(latest, latest.number)
        is_irregular = self._unit in ("day", "week")
        drift = abs(now - number - PER_YEAR[self._unit])
        if self._unit != "year" and drift <= (_DRIFT_DAYS if self._unit == "day" else 0):
            near = min(self._order, key=lambda other: abs(now - other - PER_YEAR[self._unit]))
            yield from ["year-earlier"] * (near == number)
        if is_irregular and now not in self._order:
            return
        steps = self._order[number] - self._order[now] if is_irregular else number - now
        yield from ["previous"] * (steps == -1)
        yield from ["year-earlier"] * (steps == -1 and self._unit == "year")
        yield f"latest{steps:+}" if steps else "latest"


class Timelines:
    """The timelines of a sheet's tables, each made when it is first asked for."""

    def __init__(self, labels: SheetLabels) -> None:
        self._labels = labels
        self._made: dict[object, Timeline] = {}

    def of(self, row: int, column: int) -> Timeline | None:
        """The timeline of the table that a cell is in, if the cell has a period.

        Only figures of the cell's own kind count. For a budget's cell, the actual figures beside it do.
        """
        own = self._labels.of(row, column)
        if not (period := own.period):
            return None
        line, kind = _line(own, column), None if own.is_plan else _kind(own)
        if (key := (line, period.unit, kind)) not in self._made:
            places = [(at, self._labels.of(*at)) for at in self._labels.cells.filled(self._bounds(own, row, column))]
            places = sorted(
                [*places, ((row, column), own)], key=lambda pair: pair[0][:: -1 if own.name.way == "across" else 1]
            )
            periods: dict[Period, str] = {}
            figures, others = [], {}
            for at, labels in dict(places).items():
                if not labels.period or labels.period.unit != period.unit or _line(labels, at[1]) != line:
                    continue
                periods.setdefault(labels.period, labels.period_text)
                if (cell := self._labels.cells.at(*at)) and self._labels.is_figure(*at) and not labels.is_plan:
                    is_zero = not re.search("[1-9]", str(cell.value)) or cell.shown.startswith("#")
                    if _kind(labels) == (kind or ()):
                        figures.append(Figure(labels.period, is_zero, not cell.formula))
                    elif not is_zero and not read_label(" ".join(_kind(labels))).tells_kind:
                        others[labels.period] = labels.period_text
            self._made[key] = Timeline(periods, figures, others)
        return self._made[key]

    def latest(self, unit: str) -> Period | None:
        """The latest period that any table of the sheet has actual figures for, with periods running across."""
        found = []
        for heading in self._labels.periods():
            for row in range(heading.row + 1, heading.row + _FIRST_ROWS):
                labels = self._labels.of(row, heading.column)
                if (
                    labels.period
                    and labels.period.unit == unit
                    and not labels.is_plan
                    and self._labels.is_figure(row, heading.column)
                ):
                    timeline = self.of(row, heading.column)
                    found += [timeline.latest] if timeline and timeline.latest else []
                    break
        return max(found, key=lambda period: period.number, default=None)

    def _bounds(self, own: Labels, row: int, column: int) -> Bounds:
        if own.name.way == "across":
            return WHOLE_SHEET._replace(top=own.column[-1].row + 1, bottom=own.column[-1].row + _SAMPLE_ROWS)
        if own.name.way:
            return WHOLE_SHEET._replace(left=own.row[-1].column + 1, right=own.row[-1].column + _SAMPLE_COLUMNS)
        return WHOLE_SHEET._replace(left=column, right=column)


def _line(labels: Labels, column: int) -> object:
    """What the cells of one timeline share: their row of headings, or their column of labels."""
    if labels.name.way in ("across", "both"):
        return labels.name.way, labels.column[-1].row
    if labels.name.way:
        return labels.name.way, labels.row[-1].column, labels.column[-1].row if labels.column else 0
    return labels.dated_by and (labels.dated_by.column, read_label(labels.dated_by.shown).words)


def _kind(labels: Labels) -> tuple[str, ...]:
    """The words that stand with a cell's period: "ytd" in "Q2 2026 YTD"."""
    cells = labels.column if labels.name.way == "across" else labels.row if labels.name.way == "down" else ()
    texts = (read_label(cell.shown) for cell in cells)
    return tuple(text.words for text in texts if text.words and (text.period or text.tells_kind))


def check_follow(follow: object) -> str:
    if not isinstance(follow, str) or not (follow in ("previous", "year-earlier") or _STEPS.fullmatch(follow)):
        raise UsageError('"follow" must be "latest", "previous", "year-earlier", or steps such as "latest-2".')
    return follow


def _numbers(periods: Sequence[Period]) -> list[int]:
    """Numbers in the order of time. Periods without a year run whichever way takes the shorter steps: Q4, Q1, Q2."""
    if any(period.year for period in periods):
        return [period.number for period in periods]
    cycle = PER_YEAR[periods[0].unit]
    runs = []
    for sign in (1, -1):
        numbers = [periods[0].nth]
        for before, after in pairwise(periods):
            numbers.append(numbers[-1] + sign * (sign * (after.nth - before.nth) % cycle))
        runs.append(numbers)
    return min(runs, key=lambda run: (abs(run[-1] - run[0]), run[-1] // cycle != 0))
