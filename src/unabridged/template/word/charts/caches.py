"""Reads and rewrites a chart's caches: the copy of its data that it keeps and draws from."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.model import ChartData, Patch, Series
from unabridged.template.word.markup import Node, escaped

Value = str | float | datetime.date | None

#: A sheet's number of rows.
_MOST_POINTS = 1_048_576
_NUMERIC = ("numRef", "numLit")
_SOURCES = (*_NUMERIC, "strRef", "strLit", "multiLvlStrRef", "v")
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')


class PlottedSeries(NamedTuple):
    """A series, and the references or literals that hold its data."""

    plot: Node  # such as the `barChart` that holds it
    node: Node
    name: Node | None
    categories: Node | None
    values: Node


def plotted_series(root: Node) -> list[PlottedSeries]:
    """A chart's series. Raises `UsageError` for a chart whose data can't be refreshed."""

    def source(series: Node, *tags: str) -> Node | None:
        return next((node for holder in series.findall(*tags) for node in holder.findall(*_SOURCES)), None)

    area = root.find("chart", "plotArea")
    found = []
    in_plots = [(plot, series) for plot in (area.children if area else ()) for series in plot.findall("ser")]
    for plot, series in in_plots:
        if series.find("bubbleSize"):
            raise _refusal(root, "is a bubble chart")
        if len(list(series.iter("lvl"))) > 1:
            raise _refusal(root, "has several levels of categories")
        if values := source(series, "val", "yVal"):
            found.append(PlottedSeries(plot, series, source(series, "tx"), source(series, "cat", "xVal"), values))
    if not found:
        raise _refusal(root, "has no series")
    return found


def chart_data(root: Node) -> ChartData:
    found = plotted_series(root)
    sets = [_categories(one.categories, root) for one in found if one.categories]
    categories = max(sets, key=len, default=[])
    if any(own != categories[: len(own)] for own in sets):
        raise _refusal(root, "has other categories or x values for each series")
    columns = [[number(text) for text in _points(one.values)] for one in found]
    count = max(len(categories), *map(len, columns))
    names = [" ".join(_points(one.name)) if one.name else "" for one in found]
    return ChartData(
        categories + [""] * (count - len(categories)) if sets else list(range(1, count + 1)),
        [Series(name, column + [None] * (count - len(column))) for name, column in zip(names, columns, strict=True)],
    )


def fitted(source: Node, categories: Sequence[Value], root: Node) -> Sequence[Value]:
    """New categories as the type that the chart has now, dates or numbers, if they all are that. Otherwise as text."""
    if source.local in _NUMERIC:
        is_dated = _is_dated(source)
        typed = [_date(value) if is_dated else number(str(value)) for value in categories]
        odd = [value for value, found in zip(categories, typed, strict=True) if found is None and value != ""]
        if not odd:
            return typed
        if is_dated and any(root.iter("dateAx")):
            raise UsageError(f"the chart's axis shows dates, and {odd[0]!r} is not one. Write it as 2026-09-30.")
        if any(source in holder.children for holder in root.iter("xVal")):
            raise UsageError(f"a scatter chart's categories are its x values, and {odd[0]!r} is not one.")
    return [as_text(value) for value in categories]


def refilled(source: Node, values: Sequence[Value], root: Node) -> Iterator[Patch]:
    """Patches that put these values in the cache of a reference or a literal."""
    if source.local == "v":
        yield source.filled(escaped(as_text(values[0])).encode())
        return
    c, is_text = source.prefix, any(isinstance(value, str) for value in values)
    texts = [as_text(serial(value, _is_1904(root)) if isinstance(value, datetime.date) else value) for value in values]
    points = "".join(
        f'<{c}pt idx="{index}"><{c}v>{escaped(text)}</{c}v></{c}pt>' for index, text in enumerate(texts) if text
    )
    if source.local == "multiLvlStrRef":
        points = f"<{c}lvl>{points}</{c}lvl>"
    content = f'<{c}ptCount val="{len(values)}"/>{points}'.encode()
    formula, kind = source.find("f"), source.local[: -len("Ref")]
    if is_text and source.local in _NUMERIC:
        kind = "str"
        name = f"{c}str{source.local.removeprefix('num')}"
        opening, closing = source.unwrapped()
        yield from (opening._replace(data=f"<{name}>".encode()), closing._replace(data=f"</{name}>".encode()))
    cache = _cache(source)
    if cache and kind == "num" and (code := cache.find("formatCode")):
        content = code.raw + content
    if formula is None:
        yield source.filled(content)
    else:
        name = f"{c}{kind}Cache"
        whole = f"<{name}>".encode() + content + f"</{name}>".encode()
        yield cache.replaced(whole) if cache else formula.followed(whole)


def number(text: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return int(value) if value.is_integer() else value
    return None


def as_text(value: Value) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        raise UsageError(f"a chart can't show {value}. Give null for a gap.")
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def serial(day: datetime.date, is_1904: bool) -> float:
    moment = day if isinstance(day, datetime.datetime) else datetime.datetime.combine(day, datetime.time())
    return (moment.replace(tzinfo=None) - _epoch(is_1904)) / datetime.timedelta(days=1)


def _epoch(is_1904: bool) -> datetime.datetime:
    # ECMA-376 18.17.4.1.
    return datetime.datetime(1904, 1, 1) if is_1904 else datetime.datetime(1899, 12, 30)


def _is_1904(root: Node) -> bool:
    return (flag := root.find("date1904")) is not None and flag.get("val") not in ("0", "false")


def _is_dated(source: Node) -> bool:
    code = next(source.iter("formatCode"), None)
    return code is not None and re.search("[dmy]", _FORMAT_LITERALS.sub("", code.text).lower()) is not None


def _date(value: Value) -> datetime.date | None:
    if isinstance(value, datetime.date):
        return value
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(str(value))
    return None


def _cache(source: Node) -> Node | None:
    if source.local.endswith("Lit"):
        return source
    return next(iter(source.findall("numCache", "strCache", "multiLvlStrCache")), None)


def _points(source: Node) -> list[str]:
    if source.local == "v":
        return [source.text]
    points = {int(node.get("idx")): node.find("v") for node in source.iter("pt") if node.get("idx").isdecimal()}
    stated = [int(node.get("val")) for node in source.iter("ptCount") if node.get("val").isdecimal()]
    count = max([*stated, max(points, default=-1) + 1])
    if count > _MOST_POINTS:
        raise _refusal(source, f"claims {count:,} points")
    return [node.text if (node := points.get(index)) else "" for index in range(count)]


def _categories(source: Node, root: Node) -> list[str | float | datetime.date]:
    is_dated, epoch = _is_dated(source), _epoch(_is_1904(root))

    def typed(text: str) -> str | float | datetime.date:
        value = number(text) if source.local in _NUMERIC else None
        if value is not None and is_dated:
            with suppress(OverflowError):
                moment = epoch + datetime.timedelta(days=value)
                return moment if value % 1 else moment.date()
        return text if value is None else value

    return [typed(text) for text in _points(source)]


def _refusal(node: Node, reason: str) -> UsageError:
    return UsageError(f"{node.part} {reason}, so its data can't be refreshed. Edit the chart in Word.")
