"""The copy that a chart keeps of its data: `c:chartSpace` (ECMA-376 Part 1, 21.2) or `cx:chartSpace` (MS-ODRAWXML).

Points are held by index, so a declared count costs nothing.
"""

from collections.abc import Callable, Iterable, Iterator

from unabridged.containers.xml import Element, local_name
from unabridged.readers.shared.chart_data import Point, Points, Series
from unabridged.readers.shared.drawing.markup import TRUE, child, integer
from unabridged.readers.shared.number_formats import formatter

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


def read_series(space: Element) -> list[tuple[Element, Series]]:
    """Each with its element."""
    if (data := child(space, "{*}chartData")) is not None:
        return list(_extended_series(space, data))
    system = child(space, "{*}date1904")
    date1904 = system is not None and system.get("val", "1") in TRUE
    return [(element, _series(element, date1904)) for element in space.iter("{*}ser")]


def cached_text(holder: Element | None) -> str:
    """The text that a `tx` takes from cells."""
    return "" if holder is None else " ".join(filter(None, (value.text for value in holder.iter("{*}v")))).strip()


def _series(element: Element, date1904: bool) -> Series:
    # A series, or its title or categories, that a filter leaves out is kept whole in an extension.
    name = cached_text(child(element, "{*}tx")) or cached_text(next(element.iter("{*}filteredSeriesTitle"), None))
    parent = element.getparent()
    series = Series(name, [], [], [], parent is not None and local_name(parent).startswith("filtered"))
    for source in element.iter(*(f"{{*}}{tag}" for tag in (*_CATEGORIES, *_VALUES) if tag != "size")):
        caches = dict.fromkeys(point.getparent() for point in source.iter("{*}pt"))
        levels = [_points(cache, date1904) for cache in caches if cache is not None]
        _enter(series, local_name(source), source, levels)
    return series


def _extended_series(space: Element, data: Element) -> Iterator[tuple[Element, Series]]:
    sources = {source.get("id"): source for source in data.iterchildren("{*}data")}
    for element in space.iter("{*}series"):
        reference = child(element, "{*}dataId")
        source = None if reference is None else sources.pop(reference.get("val"), None)
        yield element, _dimensions(element, () if source is None else source)
    yield from ((source, _dimensions(source, source)) for source in sources.values())


def _dimensions(element: Element, dimensions: Iterable[Element]) -> Series:
    series = Series(cached_text(child(element, "{*}tx")), [], [], [], element.get("hidden") in TRUE)
    for dimension in dimensions:
        levels = [_points(level, False) for level in dimension.iterchildren("{*}lvl")]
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


def _points(cache: Element, date1904: bool) -> Points:
    is_text = local_name(cache) not in ("numCache", "numLit") and cache.get("formatCode") is None
    code = cache.get("formatCode") or cache.findtext("{*}formatCode") or "General"
    show: Callable[[str], str] = str if is_text else formatter(code, date1904)
    points: Points = {}
    index = -1
    for point in cache.iterchildren("{*}pt"):
        index = integer(point.get("idx"), index + 1)
        stored = (point[0].text if len(point) else point.text) or ""
        if stored.strip():
            own = point.get("formatCode")
            points[index] = Point(stored, str(formatter(own, date1904)(stored) if own else show(stored)))
    return points
