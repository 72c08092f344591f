"""A chart's series as tables, whatever format they were stored in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.limits import Limits
from unabridged.model import Cell, Mark, Paragraph, Span, Table


class Point(NamedTuple):
    """One value of a series: as it is stored, and as the chart shows it."""

    stored: str
    shown: str


Points = dict[int, Point]


class Series(NamedTuple):
    """One series of a chart."""

    name: str
    #: The outermost level first.
    categories: list[Points]
    #: Each with what its heading adds to the name.
    values: list[tuple[str, Points]]
    #: The references of data that the chart keeps no copy of.
    uncached: list[str]
    hidden: bool


class _Column(NamedTuple):
    heading: Cell
    cells: dict[int, Cell]  # by the index of a point


def chart_name(kinds: Iterable[str]) -> str:
    """A name from the kinds of a chart's plots, such as "Bar and line chart"."""
    return f"{' and '.join(dict.fromkeys(kinds))} chart".strip().capitalize()


def with_label(label: str, paragraph: Paragraph) -> Paragraph:
    shift = len(label) + 2
    spans = [span._replace(start=span.start + shift, end=span.end + shift) for span in paragraph.spans]
    return Paragraph(f"{label}: {paragraph.text}", [Span(0, shift, Mark.GENERATED), *spans])


def data_tables(limits: Limits, series: Sequence[Series], labels: Sequence[dict[int, Cell]]) -> Iterator[Table]:
    """A table for each set of categories. A series joins the first when it names only some of its, or none."""
    tables: dict[frozenset[tuple[int, str]], list[_Column]] = {}
    for number, (one, own_labels) in enumerate(zip(series, labels, strict=True), 1):
        key = frozenset((index, point.stored) for level in one.categories for index, point in level.items())
        if key <= (first := next(iter(tables), key)):
            key = first
        if key not in tables:
            tables[key] = [_Column(Cell([]), _cells(level)) for level in one.categories]
        tables[key] += _columns(one, number, own_labels)
    yield from (_table(limits, columns) for columns in tables.values() if columns)


def _columns(series: Series, number: int, labels: dict[int, Cell]) -> Iterator[_Column]:
    found = [(suffix, _cells(points)) for suffix, points in series.values] + ([("label", labels)] if labels else [])
    if series.name and not found:
        found = [("", {})]
    for position, (suffix, cells) in enumerate(found):
        text = " ".join(filter(None, [series.name or f"Series {number}", suffix, "(hidden)" if series.hidden else ""]))
        if series.name and position == 0:
            yield _Column(Cell([Paragraph(text)], value=series.name), cells)
        else:
            yield _Column(Cell([Paragraph(text, [Span(0, len(text), Mark.GENERATED)])]), cells)


def _cells(points: Points) -> dict[int, Cell]:
    return {index: Cell([Paragraph(point.shown)], value=point.stored) for index, point in points.items()}


def _table(limits: Limits, columns: Sequence[_Column]) -> Table:
    rows: dict[int, list[Cell]] = {}
    for position, column in enumerate(columns):
        column.heading.column = position
        for index, cell in column.cells.items():
            cell.column = position
            rows.setdefault(index, []).append(cell)
    limits.check("table_slots", len(rows) * len(columns), "a chart's points times its series")
    return Table([[column.heading for column in columns], *(rows[index] for index in sorted(rows))], header_rows=1)
