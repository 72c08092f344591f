"""Reads a Word chart's data (ECMA-376 21.2) from its cache, and replaces it in both the cache and the workbook."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from unabridged.errors import UsageError
from unabridged.template.model import ChartData, Edit, Element, Patch, Report, Series
from unabridged.template.word.charts import caches
from unabridged.template.word.charts.caches import PlottedSeries, Value
from unabridged.template.word.charts.workbook import RangeValues, cell_range, refilled, sheet_key
from unabridged.template.word.markup import Node, escaped, parse
from unabridged.template.word.package import relationships_in, relationships_of


def read(report: Report, drawing: Element) -> ChartData:
    return caches.chart_data(_root(report.parts(), drawing))


def referred_cells(report: Report, drawing: Element) -> Iterator[tuple[str, int, int]]:
    """The sheet, row and column of each cell that a chart's formulas name for its values. Sheets are in lower case."""
    root = _root(report.parts(), drawing)
    count = len(caches.chart_data(root).categories)
    for one in caches.plotted_series(root):
        with suppress(UsageError):
            if formula := one.values.find("f"):
                cells = RangeValues(cell_range(formula.text), [None] * count, is_across=False, is_name=False)
                # A linked chart may name its file before the sheet: '[Model.xlsx]Sales'.
                title = sheet_key(cells.old.sheet).rpartition("]")[2]
                yield from ((title, row, column) for row, column in cells.cells)


def replace(report: Report, drawing: Element, data: ChartData) -> Edit:
    parts = report.parts()
    root = _root(parts, drawing)
    old, plotted = caches.chart_data(root), caches.plotted_series(root)
    if data == old:
        return Edit((), {})
    count = len(data.categories)
    wanted: list[tuple[Node, Sequence[Value]]] = []
    for one, before, series in zip(plotted, old.series, _matched(old, data), strict=True):
        if one.name and series.name not in ("", before.name):
            wanted.append((one.name, [series.name]))
        if one.categories:
            wanted.append((one.categories, caches.fitted(one.categories, data.categories, root)))
        wanted.append((one.values, series.values))

    patches = [patch for source, values in wanted for patch in caches.refilled(source, values, root)]
    patches += [patch for one in plotted for patch in _past_the_end(one, count)]
    warnings = list(_warnings(root, plotted, old, data))
    book, fault = _workbook(parts, root)
    if fault:
        return Edit(patches, {}, [*warnings, f"{fault}, so only the values that the chart shows were changed"])

    fills = []
    is_across = _runs_across(plotted[0])
    for source, values in wanted:
        if formula := source.find("f"):
            is_name = any(source is one.name for one in plotted)
            fills.append(fill := RangeValues(cell_range(formula.text), values, is_across, is_name))
            if len(fill.old_cells) != len(values):
                patches += [formula.filled(escaped(fill.formula).encode())]
    content, notes = refilled(book, parts[book], fills)
    return Edit(patches, {book: content}, [*warnings, *notes])


def _root(parts: Mapping[str, bytes], drawing: Element) -> Node:
    frame = next(parse(drawing.part, parts[drawing.part], drawing.start, drawing.end).iter("chart"), None)
    link = relationships_of(parts, drawing.part).get(frame.get("id")) if frame else None
    if link is None or link.target not in parts:
        raise UsageError("the report lacks this chart's part. Insert the chart again in Word.")
    if link.type == "chartEx":
        raise UsageError(
            f"{link.target} is a chartex chart (waterfall, treemap, sunburst, histogram, box, funnel or map), "
            "whose data can't be refreshed. Edit it in Word."
        )
    return parse(link.target, parts[link.target])


def _matched(old: ChartData, new: ChartData) -> Sequence[Series]:
    """The new series in the chart's order. Raises `UsageError` if they do not fit."""
    names = [series.name for series in old.series]
    if len(new.series) != len(names):
        raise UsageError(
            f"the chart has {len(names)} series ({', '.join(map(repr, names))}), and the new data has "
            f"{len(new.series)}. Give as many, or add or remove a series in Word first."
        )
    if not new.categories:
        raise UsageError("the chart's new data has no categories. Give at least one.")
    for series in new.series:
        if len(series.values) != len(new.categories):
            raise UsageError(
                f"the series {series.name!r} has {len(series.values)} values for {len(new.categories)} categories. "
                "Give one for each, with null for a gap."
            )
    return new.in_order_of(old)


def _past_the_end(one: PlottedSeries, count: int) -> Iterator[Patch]:
    """Patches that remove the formatting and labels of points that are gone."""
    labels = one.node.find("dLbls")
    for node in [*one.node.findall("dPt"), *(labels.findall("dLbl") if labels else ())]:
        if (index := node.find("idx")) and index.get("val").isdecimal() and int(index.get("val")) >= count:
            yield node.replaced()


def _warnings(root: Node, plotted: Sequence[PlottedSeries], old: ChartData, new: ChartData) -> Iterator[str]:
    if not any(one.categories for one in plotted) and list(new.categories) != list(range(1, len(new.categories) + 1)):
        yield "the chart numbers its points and has no categories, so those given are not shown"
    for one, before, series in zip(plotted, old.series, _matched(old, new), strict=True):
        if not one.name and series.name:
            yield f"a series of the chart has no place for a name, so {series.name!r} is not shown"
        if any(one.node.iter("datalabelsRange", "plus", "minus")) or any(
            label.find("tx") for label in one.node.iter("dLbl")
        ):
            yield f"the series {before.name!r} has labels or error bars of its own, which were not changed"
    for plot in root.iter("plotArea"):
        for axis in plot.findall("valAx"):
            yield from _clipped(axis, plotted, _matched(old, new))


def _clipped(axis: Node, plotted: Sequence[PlottedSeries], series: Sequence[Series]) -> Iterator[str]:
    """Warnings for values beyond an axis's fixed ends. A plot names its axis of values second."""
    own = axis.find("axId")
    values = [
        value
        for one, new in zip(plotted, series, strict=True)
        if own and [id.get("val") for id in one.plot.findall("axId")[1:2]] == [own.get("val")]
        for value in new.values
        if value is not None
    ]
    for tag, sign in (("max", 1), ("min", -1)):
        end = caches.number(node.get("val")) if (node := axis.find("scaling", tag)) else None
        if end is not None and any(sign * value > sign * end for value in values):
            yield f"the chart's axis is fixed to end at {end}, and a new value lies beyond that"


def _workbook(parts: Mapping[str, bytes], root: Node) -> tuple[str, str]:
    """The name of the chart's embedded workbook, or else the reason why there is none to change."""
    node = root.find("externalData")
    link = relationships_of(parts, root.part).get(node.get("id")) if node else None
    if link is None:
        return "", f"the chart {root.part} has no workbook"
    if link.external:
        return "", f"the chart's workbook is linked, not embedded ({link.target})"
    if link.target not in parts:
        return "", f"the chart's workbook {link.target} is missing"
    if not parts[link.target].startswith(b"PK") or link.target.lower().endswith(".xlsb"):
        return "", f"the chart's workbook {link.target} is not an xlsx file"
    name = posixpath.basename(link.node.get("Target")).encode()
    others = (part for part in parts if part.endswith(".rels") and name in parts[part])
    if sum(other.target == link.target for part in others for other in relationships_in(parts, part).values()) > 1:
        raise UsageError(f"the chart shares its workbook {link.target} with another. Copy the chart afresh in Word.")
    return link.target, ""


def _runs_across(one: PlottedSeries) -> bool:
    """Whether a series lies in a row. With one point, only the place of its category or name can tell."""
    values, categories, name = (
        cell_range(formula.text).area if source and (formula := source.find("f")) else None
        for source in (one.values, one.categories, one.name)
    )
    if values is None or values.height > 1:
        return False
    if values.width > 1:
        return True
    return categories.left == values.left if categories else name is not None and name.top == values.top
