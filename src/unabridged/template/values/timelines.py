"""Finds the latest period of a table, and says how far another lies from it: "previous", "year-earlier"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from unabridged.addresses import column_letters
from unabridged.errors import UsageError
from unabridged.model import SheetCell
from unabridged.tables.sheet_cells import Bounds
from unabridged.template.values.label_text import PER_YEAR, Period, read_label
from unabridged.template.values.labels import WHOLE_SHEET, Labels, SheetLabels

_STEPS = re.compile(r"(?:latest|last|period)(?:[-+][1-9]\d{0,4})?")
#: A year of weeks ends up to this many days from where the year before ended.
_DRIFT_DAYS = 7
#: Other errors, such as #DIV/0!, are usual in a period that has not come.
_BROKEN = ("#REF!", "#NAME?")
#: A period has come when it has this share of the figures of the one before.
_SHARE, _SHARE_IF_LEVEL = Fraction(1, 2), Fraction(2, 3)
#: So many of a table's rows or columns tell which of its periods have figures. Its first figure is in the first few.
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _FIRST_ROWS = 200, 12, 4


@dataclass(slots=True)
class Line:
    """The column, row or sheet of one period, with a count of its figures as evidence that the period has come."""

    period: Period
    label: str
    figures: int = 0  # but for zeros
    typed: int = 0  # those of them that are no formulas
    typed_zeros: int = 0
    #: Whether it has figures under a word that we don't know, such as "pro forma".
    has_others: bool = False
    #: The cells that hold an error, by address.
    errors: list[str] = field(default_factory=list)

    def count(self, cell: SheetCell) -> None:
        if cell.value is None or cell.shown in _BROKEN:  # the link that reaches it names the fault
            self.figures += 1
            self.typed += cell.value is not None
            return
        if is_error := cell.shown.startswith("#"):
            self.errors.append(f"{column_letters(cell.column)}{cell.row} holds {cell.shown}")
        is_zero = is_error or not re.search("[1-9]", str(cell.value))
        self.figures += not is_zero
        self.typed += not (is_zero or cell.formula)
        self.typed_zeros += is_zero and not cell.formula


class Timeline:
    """The periods of one unit along a table's edge, and the latest that has figures. Periods are given as numbers."""

    def __init__(self, lines: dict[int, Line]) -> None:
        """`lines` are keyed by their row, column or sheet's number."""
        ordered = dict(sorted(lines.items()))
        self._numbers = dict(zip(ordered, _numbers([line.period for line in ordered.values()]), strict=True))
        self._unit = next(iter(lines.values())).period.unit
        self._order = {number: at for at, number in enumerate(sorted(set(self._numbers.values())))}
        self._has_years = any(line.period.year for line in lines.values())
        self.last = max(self._order)
        self.latest: int | None = None
        typed = {self._numbers[at] for at, line in lines.items() if line.typed}
        counts: Counter[int] = Counter()
        for at, line in lines.items():
            counts[self._numbers[at]] += line.figures + line.typed_zeros * (self._numbers[at] in typed)
        ending = [counts[number] for number in sorted(+counts)[-2:]]
        for number in sorted(+counts):
            # Formulas and standing inputs run on into the future, with as many figures in each period.
            share = _SHARE_IF_LEVEL if ending == [counts[number]] * 2 else _SHARE
            least = 0 if self.latest is None else share * counts[self.latest]
            if counts[number] > least or (counts[number] == least and number in typed):
                self.latest = number
        now = self.last if self.latest is None else self.latest
        later = [line for at, line in lines.items() if self._numbers[at] > now]
        self.errors = later[0].errors if later else []
        #: The labels of later periods that have too few typed figures to count, or figures of an unknown kind.
        self.passed_over = [line.label for line in later if line.typed or line.has_others]

    def number_of(self, period: Period) -> int | None:
        """The number of the timeline's period in which another ends, if its years allow that to be told."""
        count = PER_YEAR[self._unit]
        if self._unit in ("day", "week") or period.unit == "week":
            return None
        nth = ((period.nth + 1) * count - 1) // PER_YEAR[period.unit]
        if self._has_years:
            return period.year * count + nth if period.year else None
        return nth if min(self._order) >= 0 and self.last < count else None

    def follows(self, line: int, latest: int) -> Iterator[str]:
        """The values of "follow" that name a line's period, the plainest first."""
        if (number := self._numbers.get(line)) is None:
            return
        year_earlier = latest - PER_YEAR[self._unit]
        is_near = abs(number - year_earlier) <= (_DRIFT_DAYS if self._unit == "day" else 0)
        if is_near and number == min(self._order, key=lambda other: abs(other - year_earlier)):
            yield "year-earlier"
        if self._unit not in ("day", "week"):
            steps = number - latest
        elif latest in self._order:  # dates are not evenly spaced
            steps = self._order[number] - self._order[latest]
        else:
            return
        if steps == -1:
            yield "previous"
        yield f"latest{steps:+}" if steps else "latest"


class Timelines:
    """The timelines of a sheet's tables, each made when it is first asked for."""

    def __init__(self, labels: SheetLabels) -> None:
        self._labels = labels
        self._made: dict[object, Timeline] = {}
        self._latest: dict[tuple[str, bool], int | None] = {}

    def of(self, row: int, column: int) -> tuple[Timeline, int] | None:
        """The timeline of the table that a cell is in, and the cell's line in it, if the cell has a period.

        Only figures of the cell's own kind count. For a budget's cell, the actual figures beside it do.
        """
        own = self._labels.of(row, column)
        if not own.period:
            return None
        kind = () if own.is_plan else _kind(own)
        if (key := (_edge(own), own.period.unit, kind)) not in self._made:
            lines = {_line(own, row, column): Line(own.period, own.period_text)}
            for at in self._labels.cells.filled(_bounds(own, column)):
                labels, cell = self._labels.of(*at), self._labels.cells.at(*at)
                if not (cell and labels.period and (_edge(labels), labels.period.unit) == key[:2]):
                    continue
                line = lines.setdefault(_line(labels, *at), Line(labels.period, labels.period_text))
                if self._labels.is_figure(*at) and not labels.is_plan:
                    if _kind(labels) == kind:
                        line.count(cell)
                    elif cell.value and not read_label(" ".join(_kind(labels))).tells_kind:
                        line.has_others = True
            self._made[key] = Timeline(lines)
        return self._made[key], _line(own, row, column)

    def latest(self, like: Period) -> int | None:
        """The latest period like this one that any table of the sheet has actual figures for."""
        if (key := (like.unit, bool(like.year))) not in self._latest:
            found = []
            for label in self._labels.periods():
                below = ((label.row + down, label.column) for down in range(1, _FIRST_ROWS))
                for at in (*below, (label.row, label.column + 1)):
                    period = self._labels.is_figure(*at) and self._labels.of(*at).period
                    if period and (period.unit, bool(period.year)) == key and (own := self.of(*at)):
                        found.append(own[0].latest)
            self._latest[key] = max((number for number in found if number is not None), default=None)
        return self._latest[key]


def _bounds(own: Labels, column: int) -> Bounds:
    """The cells that tell which periods of a cell's table have figures."""
    if own.name.way == "across":
        return WHOLE_SHEET._replace(top=own.column[-1].row + 1, bottom=own.column[-1].row + _SAMPLE_ROWS)
    if own.name.way == "both":
        return WHOLE_SHEET._replace(top=own.column[-1].row + 1)
    if own.name.way:
        return WHOLE_SHEET._replace(left=own.row[-1].column + 1, right=own.row[-1].column + _SAMPLE_COLUMNS)
    left = own.row[-1].column + 1 if own.row else column
    return WHOLE_SHEET._replace(left=left, right=left + _SAMPLE_COLUMNS)


def _edge(labels: Labels) -> object:
    """What the cells of one timeline share: their row of headings, or their column of labels."""
    if labels.name.way in ("across", "both"):
        return labels.name.way, labels.column[-1].row
    if labels.name.way:
        return labels.name.way, labels.row[-1].column, labels.column[-1].row if labels.column else 0
    return labels.dated_by and (labels.dated_by.column, read_label(labels.dated_by.shown).words)


def _line(labels: Labels, row: int, column: int) -> int:
    if labels.name.way == "both" and labels.period:
        return labels.period.number
    return labels.dated_by.row if labels.dated_by else column if labels.name.way == "across" else row


def _kind(labels: Labels) -> tuple[str, ...]:
    """The words that stand with a cell's period: "ytd" in "Q2 2026 YTD"."""
    cells = labels.column if labels.name.way == "across" else labels.row if labels.name.way == "down" else ()
    texts = (read_label(cell.shown) for cell in cells)
    return tuple(text.words for text in texts if text.words and (text.period or text.tells_kind))


def check_follow(follow: object) -> str:
    if not isinstance(follow, str) or not (follow in ("previous", "year-earlier") or _STEPS.fullmatch(follow)):
        raise UsageError(
            '"follow" must be "latest", "previous", "year-earlier", "last", "period", or steps such as "latest-2".'
        )
    return follow


def _numbers(periods: Sequence[Period]) -> list[int]:
    """Numbers in the order of time. Periods without a year run whichever way takes the shorter steps: Q4, Q1, Q2."""
    cycle = PER_YEAR[periods[0].unit]
    runs = []
    for sign in (1, -1):
        run, has_year = [periods[0].number], bool(periods[0].year)
        for before, after in pairwise(periods):
            number = run[-1] + sign * (sign * (after.nth - before.nth) % cycle)
            if after.year and not has_year:
                run, has_year = [one + after.number - number for one in run], True
            run.append(after.number if after.year else number)
        runs.append(run)
    return min(runs, key=lambda run: (sum(abs(b - a) for a, b in pairwise(run)), run[-1] // cycle != run[0] // cycle))
