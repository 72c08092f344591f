"""Pairs a linked range's lines with a report's rows or categories, moves their periods on, and fills a chart."""

import calendar
import datetime
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.literals.calendar import fields_of
from unabridged.template.model import DATE_SHAPES, ChartData, Series, Shape
from unabridged.template.refreshing.ranges import is_gap
from unabridged.template.refreshing.rows import COLUMN_JUMP
from unabridged.template.values.label_text import PER_YEAR, Period, read_label
from unabridged.template.values.model import Heading, LinkedRange, Scalar

_Category = str | float | datetime.date


class Line(NamedTuple):
    """A new row or category."""

    heading: Heading
    #: The old one that it goes on from, if any.
    old: int | None
    values: dict[int, Scalar]


def name_key(label: object) -> str:
    """A label without its case, punctuation and note marks."""
    return read_label(str(label)).whole


def paired_lines(linked: LinkedRange, names: Sequence[str], totals: int = 0) -> list[Line]:
    """The range's lines, each paired with an old one of these `names`. The last `totals` of those may go unpaired."""
    first, body = linked.pieces[0], len(names) - totals
    olds: list[int | None]
    if first.is_list:
        places = {name_key(name): at for at, name in enumerate(names)}
        olds = [places.pop(name_key(linked.names.get(text, text)), None) for text, _ in first.rows]
    elif first.grows:
        dated = sum(bool(heading.period) for heading in first.rows)
        olds = [at if at < body else None for at in range(dated)]
        olds += range(body, len(names))[: len(first.rows) - dated]
    else:
        olds = [*range(len(first.rows))] if len(first.rows) in (body, len(names)) else []
    if len(olds) != len(first.rows):
        raise UsageError(
            f"the range has {len(first.rows)} lines of figures, and the report {len(names)}. Link it again."
        )
    lines = [Line(heading, old, {}) for heading, old in zip(first.rows, olds, strict=True)]
    for piece in linked.pieces:
        keys, own = ([name_key(text) for text, _ in one.rows] for one in (first, piece))
        periods, others = ([period and period.nth for _, period in one.rows] for one in (first, piece))
        if (sorted(keys) != sorted(own) if first.is_list else len(keys) != len(own)) or (
            any(periods) and any(others) and periods != others
        ):
            raise UsageError("its pieces no longer have the same rows or periods. Bring them level in the workbook.")
        by_key = dict(zip(own, piece.cells, strict=True))
        for line, key, cells in zip(lines, keys, piece.cells, strict=True):
            line.values.update(zip(piece.columns, by_key[key] if first.is_list else cells, strict=True))
    if linked.keeps_order:
        lines.sort(key=lambda line: body - 0.5 if line.old is None else line.old)
    return lines


def change_notes(linked: LinkedRange, lines: Sequence[Line], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Notes on the rows or categories that came, went or moved on."""
    if linked.pieces[0].is_list:
        kept = {line.old for line in lines}
        came = [name for name, line in zip(new, lines, strict=False) if line.old is None]
        for verb, names in (("added", came), ("dropped", [name for at, name in enumerate(old) if at not in kept])):
            if names:
                yield f"{verb} {', '.join(map(repr, names))}."
    elif old and new and list(old) != list(new):
        verb = "grew" if old[0] == new[0] else "rolled on"
        yield f"{verb}: it shows {new[0]} to {new[-1]}, and showed {old[0]} to {old[-1]}."


def _in_period(old: str, period: Period, conventions: literals.Conventions) -> str:
    """A date or period, in its own form, for another period. What that leaves unsaid stays, as a day in a year."""
    if not (found := fields_of(old)):
        return old
    fields = {name: text for name, text in found.groupdict().items() if text}
    if period.unit == "week" or "until" in fields:
        raise UsageError(f"{old!r} shows no form for another period to take.")
    new = {"year": f"{period.year:04}"[-len(fields["year"]) :]} if period.year and "year" in fields else {}
    if period.unit in ("quarter", "half") and fields.get("nth", "").isdecimal() and "suffix" not in fields:
        new["nth"] = str(period.nth + 1)
    elif period.unit != "year" and fields.keys() - {"year", "fiscal"}:
        before = literals.quantity(old, Shape.DATE, conventions)
        year = period.year or (before.year if isinstance(before, datetime.date) else 2001)
        day = _day(period, year, is_first=fields.get("day") in ("1", "01"))
        return literals.in_form_of(old, Shape.PERIOD, day, conventions).text
    for name in sorted(new, key=found.start, reverse=True):
        old = old[: found.start(name)] + new[name] + old[found.end(name) :]
    return old


def _day(period: Period, year: int, *, is_first: bool) -> datetime.date:
    """A period's last day, or its first."""
    months = 12 // PER_YEAR[period.unit]
    if period.unit == "day":
        month, day = period.nth // 31 + 1, period.nth % 31 + 1
    else:
        month, day = (period.nth * months + 1, 1) if is_first else ((period.nth + 1) * months, 31)
    return datetime.date(year, month, min(day, calendar.monthrange(year, month)[1]))


def label_for(old: str, heading: Heading, conventions: literals.Conventions) -> str:
    """An old label with its period changed for a heading's, or the heading itself if the label shows no form for it."""
    if heading.period is None:
        return old
    spans = [span[:2] for span in literals.find(old) if span.shape in DATE_SHAPES]
    if not (spans := [(0, len(old))] if fields_of(old) else spans):
        return heading.text if read_label(old).period else old
    with suppress(UsageError):
        for start, end in reversed(spans):
            old = old[:start] + _in_period(old[start:end], heading.period, conventions) + old[end:]
        return old
    return heading.text


def line_label(linked: LinkedRange, line: Line, names: Sequence[str], conventions: literals.Conventions) -> str:
    text, period = line.heading
    if period and linked.feeds_headers:
        old = names[-1 if line.old is None else line.old]
        if "may" in old.casefold():  # it is short and full at once, so a neighbour shows the form
            old = next((name for name in names if "may" not in name.casefold() and read_label(name).period), old)
        return linked.names.get(text) or label_for(old, line.heading, conventions)
    return linked.names.get(text, text) if line.old is None else names[line.old]


def check_columns(linked: LinkedRange, count: int, what: str) -> None:
    places = [place for piece in linked.pieces for place in piece.columns]
    if max(places) >= count or len(set(places)) < len(places):
        raise UsageError(f'the report has {count} {what}, which the range\'s "columns" do not fit. Link it again.')


def check_size(old: Sequence[object], new: Sequence[object], name: str) -> None:
    olds, news = ([Decimal(one) for one in sizes if isinstance(one, Decimal | float | int)] for sizes in (old, new))
    try:
        literals.check_median(olds, news, COLUMN_JUMP)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None


def linked_chart(linked: LinkedRange, old: ChartData, conventions: literals.Conventions) -> tuple[ChartData, list[str]]:
    """A chart's new data, and notes for the user."""
    names = [str(category) for category in old.categories]
    check_columns(linked, len(old.series), "series")
    lines = paired_lines(linked, names)
    categories = [_category(line_label(linked, line, names, conventions), line, old) for line in lines]
    notes = list(change_notes(linked, lines, names, [str(category) for category in categories]))
    headings = {place: heading for piece in linked.pieces for place, heading in piece.columns.items()}
    series = []
    for place, (name, before) in enumerate(old.series):
        if place not in headings:
            raise UsageError(f"the range has nothing for the series {name!r}. Add a piece for it.")
        points = [_point(line.values[place], name) for line in lines]
        check_size(before, points, f"series {name!r}")
        # A cache may hold 17 digits of a cell's 15.
        exact = {f"{point:.13g}": point for point in before if point is not None}
        points = [None if point is None else exact.get(f"{point:.13g}", point) for point in points]
        series.append(Series(label_for(name, headings[place], conventions) if linked.feeds_headers else name, points))
    return ChartData(categories, series), notes


def _point(value: Scalar, series: object) -> float | None:
    """A cell as a chart's point. An empty one, or a dash, is a gap."""
    if isinstance(value, Decimal) and math.isfinite(value):
        return float(value)
    if is_gap(value):
        return None
    raise UsageError(f"series '{series}' holds '{value}', which is no number. Give numbers.")


def _category(text: str, line: Line, old: ChartData) -> _Category:
    """A label as the type that the chart's categories have."""
    before = old.categories[-1 if line.old is None else line.old]
    if text == str(before):
        return before
    typed = text if isinstance(before, str) else literals.typed(text)
    return float(typed) if isinstance(typed, Decimal) else typed
