"""A chart as its titles, a table of its data, and whatever other text it shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element, local_name
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Cell, Label, Mark, Paragraph, Span, Table
from unabridged.readers.shared import gaps
from unabridged.readers.shared.drawing.files import embedded_object
from unabridged.readers.shared.drawing.graphics import read_graphic
from unabridged.readers.shared.drawing.markup import MC, A, Origin, R, child, integer
from unabridged.readers.shared.drawing.series import Points, Series, cached_text, read_series
from unabridged.readers.shared.drawing.text import read_text, run_together

# By the name of a plot without "Chart" and "3D", or by the `layoutId` of a series in an extended chart.
_KINDS = {
    **{kind: kind for kind in ("area", "bar", "bubble", "doughnut", "line", "pie", "radar", "scatter", "stock")},
    **{kind: kind for kind in ("surface", "funnel", "sunburst", "treemap", "waterfall")},
    "ofPie": "pie",
    "boxWhisker": "box and whisker",
    "clusteredColumn": "histogram",
    "regionMap": "map",
}
_AXES = {"catAx": "Category axis", "dateAx": "Date axis", "valAx": "Value axis", "serAx": "Series axis", "axis": "Axis"}


class _Column(NamedTuple):
    heading: Cell
    cells: dict[int, Cell]  # by the index of a point


def read_chart(package: Package, part: str) -> Box:
    origin, space = Origin(package, part, fields_are_codes=True), package.xml(part)
    etree.strip_elements(space, MC + "Fallback")
    series = read_series(space)
    labels = [_point_labels(origin, one) for one in series]
    blocks = [*_captions(origin, space), *_tables(origin, series, labels)]
    blocks += [*_uncached(origin, space, series), *_user_shapes(origin)]
    return Box(blocks, label=_name(space), locator=part)


def _name(space: Element) -> str:
    """Such as "Bar and line chart"."""
    plots = [local_name(plot).removesuffix("Chart").removesuffix("3D") for plot in space.iterfind("*/{*}plotArea/*")]
    plots += [series.get("layoutId", "") for series in space.iter("{*}series")]
    kinds = dict.fromkeys(_KINDS[plot] for plot in plots if plot in _KINDS)
    return f"{' and '.join(kinds)} chart".strip().capitalize()


def _text(origin: Origin, holder: Element) -> Paragraph | None:
    """What a `tx` says. Nothing when it is only fields, which repeat the data."""
    rich = child(holder, "{*}rich")
    if rich is None:
        return Paragraph(text) if (text := cached_text(holder)) else None
    typed = (text.text or "" for text in rich.iter("{*}t") if next(text.iterancestors(A + "fld"), None) is None)
    return Paragraph(*run_together(read_text(origin, rich))) if any(map(str.isalnum, "".join(typed))) else None


def _captions(origin: Origin, space: Element) -> Iterator[Block]:
    """The title, and then the titles of axes, the names of trend lines, and the labels of units and trend lines."""
    for holder in space.iter("{*}tx", "{*}trendline"):
        owners = [local_name(ancestor) for ancestor in holder.iterancestors()]
        if local_name(holder) == "trendline":
            if name := holder.findtext("{*}name"):
                yield _under("Trend line", Paragraph(name))
        elif _is_caption(owners) and (text := _text(origin, holder)):
            axis = next((_AXES[owner] for owner in owners if owner in _AXES), "")
            yield text if owners[:2] == ["title", "chart"] else _under(axis or "Label", text)


def _is_caption(owners: list[str]) -> bool:
    """Whether a `tx` with these ancestors is neither the name of a series nor the label of one of its points."""
    return owners[0] not in ("ser", "series", "filteredSeriesTitle") and owners[:3] != ["dLbl", "dLbls", "ser"]


def _under(label: str, paragraph: Paragraph) -> Paragraph:
    shift = len(label) + 2
    spans = [span._replace(start=span.start + shift, end=span.end + shift) for span in paragraph.spans]
    return Paragraph(f"{label}: {paragraph.text}", [Span(0, shift, Mark.GENERATED), *spans])


def _point_labels(origin: Origin, series: Series) -> dict[int, Cell]:
    cells: dict[int, Cell] = {}
    for label in series.element.iterfind("{*}dLbls/{*}dLbl"):
        holder, index = child(label, "{*}tx"), child(label, "{*}idx")
        if holder is not None and (text := _text(origin, holder)):
            cells[0 if index is None else integer(index.get("val"))] = Cell([text])
    return cells


def _tables(origin: Origin, series: Sequence[Series], labels: Sequence[dict[int, Cell]]) -> Iterator[Table]:
    """A table for each set of categories. A series joins the first when it names only some of its, or none."""
    tables: dict[frozenset[tuple[int, str]], list[_Column]] = {}
    for number, (one, own_labels) in enumerate(zip(series, labels, strict=True), 1):
        key = frozenset((index, point.stored) for level in one.categories for index, point in level.items())
        if key <= (first := next(iter(tables), key)):
            key = first
        if key not in tables:
            tables[key] = [_Column(Cell([]), _cells(level)) for level in one.categories]
        tables[key] += _columns(one, number, own_labels)
    yield from (_table(origin, columns) for columns in tables.values() if columns)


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


def _table(origin: Origin, columns: Sequence[_Column]) -> Table:
    rows: dict[int, list[Cell]] = {}
    for position, column in enumerate(columns):
        column.heading.column = position
        for index, cell in column.cells.items():
            cell.column = position
            rows.setdefault(index, []).append(cell)
    origin.package.limits.check("table_slots", len(rows) * len(columns), "a chart's points times its series")
    return Table([[column.heading for column in columns], *(rows[index] for index in sorted(rows))], header_rows=1)


def _uncached(origin: Origin, space: Element, series: Sequence[Series]) -> list[Block]:
    """Some libraries write only where the data lies: in the sheets around the chart, or in a workbook inside it."""
    references = dict.fromkeys(reference for one in series if not one.values for reference in one.uncached)
    if not references:
        return []
    blocks: list[Block] = [Label(f"data in {', '.join(references)}")]
    for workbook in space.iter("{*}externalData"):
        blocks += embedded_object(origin.package, origin.part, workbook.get(R + "id", ""))
    return blocks


def _user_shapes(origin: Origin) -> list[Block]:
    """The text boxes and pictures that are drawn over the chart."""
    package = origin.package
    blocks: list[Block] = []
    try:
        for part in package.related(origin.part, "chartUserShapes"):
            shapes = package.xml(part)
            etree.strip_elements(shapes, "{*}chart")  # no chart lies inside a chart, and one could name itself
            blocks += read_graphic(Origin(package, part), shapes)
    except DamagedError as error:
        blocks.append(gaps.damaged("text on a chart", error))
    return blocks
