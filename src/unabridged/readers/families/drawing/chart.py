"""Reads a chart as its titles, a table of its data, and whatever other text it shows.

The data is the copy that the chart caches in `c:chartSpace` (ECMA-376 Part 1, 21.2) or `cx:chartSpace` (MS-ODRAWXML).
Points are held by index, so a declared count costs nothing.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lxml import etree

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Cell, Label, Paragraph, gaps
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.chart_data import Point, Points, Series, chart_name, data_tables, with_label
from unabridged.readers.families.drawing.files import embedded_object
from unabridged.readers.families.drawing.markup import MC, TRUE, Origin, R, child, integer, typed_text
from unabridged.readers.families.drawing.text import read_text
from unabridged.readers.families.sheets.number_formats import formatter, parse_number
from unabridged.readers.families.slides.text import join_text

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

_ShapeReader = Callable[[Origin, Element], list[Block]]

_CATEGORIES = ("cat", "xVal")
# What a column's heading adds to the name of its series.
_VALUES = {
    "val": "",
    "yVal": "",
    "bubbleSize": "size",
    "plus": "error +",
    "minus": "error -",
    "datalabelsRange": "label",
    "colorVal": "",
    "colorStr": "",
    "size": "",
}
_UNITS = {
    "hundreds": 2, "thousands": 3, "tenThousands": 4, "hundredThousands": 5, "millions": 6, "tenMillions": 7,
    "hundredMillions": 8, "billions": 9, "trillions": 12,
}  # fmt: skip


def read_chart(package: Package, part: str, read_shapes: _ShapeReader) -> Box:
    """The box for the chart in `part`. `read_shapes` reads the shapes that are drawn over it."""
    origin, space = Origin(package, part, fields_are_codes=True), package.xml(part)
    etree.strip_elements(space, MC + "Fallback")
    found = _read_series(space, package.source.options.numbers == "shown")
    series, labels = [one for _, one in found], [_point_labels(origin, element) for element, _ in found]
    blocks = [*_captions(origin, space), *_units(space), *data_tables(package.limits, series, labels)]
    blocks += [*_uncached(origin, space, series), *_user_shapes(origin, read_shapes)]
    return Box(blocks, label=_name(space), locator=part)


def _name(space: Element) -> str:
    plots = [local_name(plot).removesuffix("Chart").removesuffix("3D") for plot in space.iterfind("*/{*}plotArea/*")]
    plots += [series.get("layoutId", "") for series in space.iter("{*}series")]
    return chart_name(_KINDS[plot] for plot in plots if plot in _KINDS)


def _text(origin: Origin, holder: Element) -> Paragraph | None:
    """What a `tx` says. Nothing when it is only fields, which repeat the data."""
    rich = child(holder, "{*}rich")
    if rich is None:
        return Paragraph(text) if (text := _cached_text(holder)) else None
    return Paragraph(*join_text(read_text(origin, rich))) if any(map(str.isalnum, typed_text(rich))) else None


def _captions(origin: Origin, space: Element) -> Iterator[Block]:
    """The title, and then the titles of axes, the names of trend lines, and the labels of units and trend lines."""
    for holder in space.iter("{*}tx", "{*}trendline"):
        owners = [local_name(ancestor) for ancestor in holder.iterancestors()]
        if local_name(holder) == "trendline":
            if name := holder.findtext("{*}name"):
                yield with_label("Trend line", Paragraph(name))
        elif _is_caption(owners) and (text := _text(origin, holder)):
            axis = next((_AXES[owner] for owner in owners if owner in _AXES), "")
            yield text if owners[:2] == ["title", "chart"] else with_label(axis or "Label", text)


def _units(space: Element) -> Iterator[Block]:
    """A label for each display unit of a value axis, since the table has the values in those units."""
    powers = dict.fromkeys(_display_unit(axis) for axis in space.iter("{*}valAx"))
    return (Label(f"value axis in units of {10**power}") for power in powers if power)


def _is_caption(owners: list[str]) -> bool:
    """Whether a `tx` with these ancestors is neither the name of a series nor the label of one of its points."""
    return owners[0] not in ("ser", "series", "filteredSeriesTitle") and owners[:3] != ["dLbl", "dLbls", "ser"]


def _point_labels(origin: Origin, series: Element) -> dict[int, Cell]:
    cells: dict[int, Cell] = {}
    for label in series.iterfind("{*}dLbls/{*}dLbl"):
        holder, index = child(label, "{*}tx"), child(label, "{*}idx")
        if holder is not None and (text := _text(origin, holder)):
            cells[0 if index is None else integer(index.get("val"))] = Cell([text])
    return cells


def _uncached(origin: Origin, space: Element, series: Sequence[Series]) -> list[Block]:
    """Names the data of series that cache none. It lies in the sheets around the chart, or in a workbook inside it."""
    references = dict.fromkeys(reference for one in series if not one.values for reference in one.uncached)
    if not references:
        return []
    blocks: list[Block] = [Label(f"data in {', '.join(references)}")]
    for workbook in space.iter("{*}externalData"):
        blocks += embedded_object(origin.package, origin.part, workbook.get(R + "id", ""))
    return blocks


def _user_shapes(origin: Origin, read_shapes: _ShapeReader) -> list[Block]:
    """The text boxes and pictures that are drawn over the chart."""
    package = origin.package
    blocks: list[Block] = []
    try:
        for part in package.related(origin.part, "chartUserShapes"):
            shapes = package.xml(part)
            etree.strip_elements(shapes, "{*}chart")  # no chart lies inside a chart, and one could name itself
            blocks += read_shapes(Origin(package, part), shapes)
    except DamagedError as error:
        blocks.append(gaps.damaged("text on a chart", error))
    return blocks


class _NumberDisplay(NamedTuple):
    """How a chart shows the numbers of one dimension of a series."""

    date1904: bool
    rounds: bool
    #: The format of its labels, which outranks that of the cells, and that of its axis, which does so for General
    #: and for numbers in the axis's `unit`.
    labels: str = ""
    axis: str = ""
    unit: int = 0
    #: Whether its axis is one of dates, whose serial numbers LibreOffice stores as text.
    is_dated: bool = False

    def show(self, stored: str, code: str) -> str:
        """Formats a stored number. A format that hides it in its cell does not hide it in the chart."""
        if self.unit and (number := parse_number(stored)) is not None:
            stored = repr(number / 10**self.unit)
        code = self.labels or (self.axis if self.axis and (self.unit or code == "General") else code)
        return str(formatter(code, self.date1904, self.rounds)(stored))


def _read_series(space: Element, rounds: bool) -> list[tuple[Element, Series]]:
    if (data := child(space, "{*}chartData")) is not None:
        return list(_extended_series(space, data, _NumberDisplay(False, rounds)))
    system = child(space, "{*}date1904")
    view = _NumberDisplay(system is not None and system.get("val", "1") in TRUE, rounds)
    axes = {id.get("val"): next(id.iterancestors()) for id in space.iterfind("*/{*}plotArea/*[{*}scaling]/{*}axId")}
    found = []
    for plot in space.iterfind("*/{*}plotArea/*"):
        views = _axis_views(plot, axes, view)
        labels = _labels_code(plot)
        found += [(element, _series(element, view, views, labels)) for element in plot.iter("{*}ser")]
    return found


def _axis_views(plot: Element, axes: Mapping[str | None, Element], view: _NumberDisplay) -> dict[str, _NumberDisplay]:
    """How a plot shows each dimension, by that one's name. A plot names the axis of its categories first."""
    across, along = [*(axes.get(id.get("val")) for id in plot.iterchildren("{*}axId")), None, None][:2]
    is_dated = across is not None and local_name(across) == "dateAx"
    first = view._replace(axis=_own_code(across), unit=_display_unit(across), is_dated=is_dated)
    is_share = plot.find("{*}grouping[@val='percentStacked']") is not None
    second = view if is_share else view._replace(axis=_own_code(along), unit=_display_unit(along))
    return {**dict.fromkeys(_CATEGORIES, first), **dict.fromkeys(("val", "yVal", "plus", "minus"), second)}


def _cached_text(holder: Element | None) -> str:
    """The text that a `tx` takes from cells."""
    return "" if holder is None else " ".join(filter(None, (value.text for value in holder.iter("{*}v")))).strip()


def _series(element: Element, view: _NumberDisplay, views: Mapping[str, _NumberDisplay], plot_labels: str) -> Series:
    # A series, or its title or categories, that a filter leaves out is kept whole in an extension.
    name = _cached_text(child(element, "{*}tx")) or _cached_text(next(element.iter("{*}filteredSeriesTitle"), None))
    parent = element.getparent()
    series = Series(name, [], [], [], parent is not None and local_name(parent).startswith("filtered"))
    for source in element.iter(*(f"{{*}}{tag}" for tag in (*_CATEGORIES, *_VALUES) if tag != "size")):
        caches = dict.fromkeys(point.getparent() for point in source.iter("{*}pt"))
        own = views.get(local_name(source), view)
        if local_name(source) in ("val", "yVal"):
            own = own._replace(labels=plot_labels if child(element, "{*}dLbls") is None else _labels_code(element))
        levels = [_points(cache, own) for cache in caches if cache is not None]
        _add_dimension(series, local_name(source), source, levels)
    return series


def _extended_series(space: Element, data: Element, view: _NumberDisplay) -> Iterator[tuple[Element, Series]]:
    sources = {source.get("id"): source for source in data.iterchildren("{*}data")}
    for element in space.iter("{*}series"):
        reference = child(element, "{*}dataId")
        source = None if reference is None else sources.pop(reference.get("val"), None)
        yield element, _dimensions(element, () if source is None else source, view)
    yield from ((source, _dimensions(source, source, view)) for source in sources.values())


def _dimensions(element: Element, dimensions: Iterable[Element], view: _NumberDisplay) -> Series:
    series = Series(_cached_text(child(element, "{*}tx")), [], [], [], element.get("hidden") in TRUE)
    for dimension in dimensions:
        levels = [_points(level, view) for level in dimension.iterchildren("{*}lvl")]
        _add_dimension(series, dimension.get("type", "val"), dimension, levels)
    return series


def _add_dimension(series: Series, kind: str, source: Element, levels: list[Points]) -> None:
    levels = [level for level in reversed(levels) if level]
    if not levels:
        series.uncached.extend(filter(None, (formula.text for formula in source.iter("{*}f"))))
    elif kind in _CATEGORIES:
        series.categories.extend(levels)
    else:
        series.values.extend((_VALUES.get(kind, kind), level) for level in levels)


def _display_unit(axis: Element | None) -> int:
    """21.2.2.45: the power of ten that a value axis counts in."""
    unit = None if axis is None else axis.find("{*}dispUnits/*[@val]")
    value = "" if unit is None else unit.get("val", "")
    return _UNITS.get(value) or (len(value) - 1 if re.fullmatch("10{1,15}", value) else 0)


def _own_code(holder: Element | None) -> str:
    """The format of an axis or of labels, unless it is linked to that of the cells."""
    found = None if holder is None else child(holder, "{*}numFmt")
    return "" if found is None or found.get("sourceLinked") in TRUE else found.get("formatCode", "")


def _labels_code(holder: Element) -> str:
    labels = child(holder, "{*}dLbls")
    shown = None if labels is None else child(labels, "{*}showVal")
    return _own_code(labels) if shown is not None and shown.get("val", "1") in TRUE else ""


def _points(cache: Element, view: _NumberDisplay) -> Points:
    is_text = local_name(cache) not in ("numCache", "numLit") and cache.get("formatCode") is None
    code = cache.get("formatCode") or cache.findtext("{*}formatCode") or "General"
    points: Points = {}
    index = -1
    for point in cache.iterchildren("{*}pt"):
        index = integer(point.get("idx"), index + 1)
        stored = (point[0].text if len(point) else point.text) or ""
        if stored.strip():
            own = point.get("formatCode")
            points[index] = Point(
                stored, stored if is_text and not (own or view.is_dated) else view.show(stored, own or code)
            )
    return points
