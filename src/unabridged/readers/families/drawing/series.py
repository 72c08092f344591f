"""The copy that a chart keeps of its data: `c:chartSpace` (ECMA-376 Part 1, 21.2) or `cx:chartSpace` (MS-ODRAWXML).

Points are held by index, so a declared count costs nothing.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.chart_data import Point, Points, Series
from unabridged.readers.families.drawing.markup import TRUE, child, integer
from unabridged.readers.families.sheets.number_formats import formatter, parse_number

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


class _View(NamedTuple):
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
        """A format that hides a number in its cell does not hide it in the chart."""
        if self.unit and (number := parse_number(stored)) is not None:
            stored = repr(number / 10**self.unit)
        code = self.labels or (self.axis if self.axis and (self.unit or code == "General") else code)
        return str(formatter(code, self.date1904, self.rounds)(stored))


def read_series(space: Element, rounds: bool) -> list[tuple[Element, Series]]:
    """Each with its element."""
    if (data := child(space, "{*}chartData")) is not None:
        return list(_extended_series(space, data, _View(False, rounds)))
    system = child(space, "{*}date1904")
    view = _View(system is not None and system.get("val", "1") in TRUE, rounds)
    axes = {id.get("val"): next(id.iterancestors()) for id in space.iterfind("*/{*}plotArea/*[{*}scaling]/{*}axId")}
    found = []
    for plot in space.iterfind("*/{*}plotArea/*"):
        views = _axis_views(plot, axes, view)
        labels = _labels_code(plot)
        found += [(element, _series(element, view, views, labels)) for element in plot.iter("{*}ser")]
    return found


def _axis_views(plot: Element, axes: Mapping[str | None, Element], view: _View) -> dict[str, _View]:
    """By the name of a dimension. A plot names the axis of its categories first."""
    across, along = [*(axes.get(id.get("val")) for id in plot.iterchildren("{*}axId")), None, None][:2]
    is_dated = across is not None and local_name(across) == "dateAx"
    first = view._replace(axis=_own_code(across), unit=display_unit(across), is_dated=is_dated)
    is_share = plot.find("{*}grouping[@val='percentStacked']") is not None
    second = view if is_share else view._replace(axis=_own_code(along), unit=display_unit(along))
    return {**dict.fromkeys(_CATEGORIES, first), **dict.fromkeys(("val", "yVal", "plus", "minus"), second)}


def cached_text(holder: Element | None) -> str:
    """The text that a `tx` takes from cells."""
    return "" if holder is None else " ".join(filter(None, (value.text for value in holder.iter("{*}v")))).strip()


def _series(element: Element, view: _View, views: Mapping[str, _View], plot_labels: str) -> Series:
    # A series, or its title or categories, that a filter leaves out is kept whole in an extension.
    name = cached_text(child(element, "{*}tx")) or cached_text(next(element.iter("{*}filteredSeriesTitle"), None))
    parent = element.getparent()
    series = Series(name, [], [], [], parent is not None and local_name(parent).startswith("filtered"))
    for source in element.iter(*(f"{{*}}{tag}" for tag in (*_CATEGORIES, *_VALUES) if tag != "size")):
        caches = dict.fromkeys(point.getparent() for point in source.iter("{*}pt"))
        own = views.get(local_name(source), view)
        if local_name(source) in ("val", "yVal"):
            own = own._replace(labels=plot_labels if child(element, "{*}dLbls") is None else _labels_code(element))
        levels = [_points(cache, own) for cache in caches if cache is not None]
        _enter(series, local_name(source), source, levels)
    return series


def _extended_series(space: Element, data: Element, view: _View) -> Iterator[tuple[Element, Series]]:
    sources = {source.get("id"): source for source in data.iterchildren("{*}data")}
    for element in space.iter("{*}series"):
        reference = child(element, "{*}dataId")
        source = None if reference is None else sources.pop(reference.get("val"), None)
        yield element, _dimensions(element, () if source is None else source, view)
    yield from ((source, _dimensions(source, source, view)) for source in sources.values())


def _dimensions(element: Element, dimensions: Iterable[Element], view: _View) -> Series:
    series = Series(cached_text(child(element, "{*}tx")), [], [], [], element.get("hidden") in TRUE)
    for dimension in dimensions:
        levels = [_points(level, view) for level in dimension.iterchildren("{*}lvl")]
        _enter(series, dimension.get("type", "val"), dimension, levels)
    return series


def _enter(series: Series, kind: str, source: Element, levels: list[Points]) -> None:
    levels = [level for level in reversed(levels) if level]
    if not levels:
        series.uncached.extend(filter(None, (formula.text for formula in source.iter("{*}f"))))
    elif kind in _CATEGORIES:
        series.categories.extend(levels)
    else:
        series.values.extend((_VALUES.get(kind, kind), level) for level in levels)


def display_unit(axis: Element | None) -> int:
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


def _points(cache: Element, view: _View) -> Points:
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
