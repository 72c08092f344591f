"""A chart as its titles, a table of its data, and whatever other text it shows."""

from collections.abc import Callable, Iterator, Sequence

from lxml import etree

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Cell, Label, Paragraph, gaps
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.chart_data import Series, chart_name, data_tables, under
from unabridged.readers.families.drawing.files import embedded_object
from unabridged.readers.families.drawing.markup import MC, Origin, R, child, integer, typed_text
from unabridged.readers.families.drawing.series import cached_text, display_unit, read_series
from unabridged.readers.families.drawing.text import read_text
from unabridged.readers.families.slides.lists import run_together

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


def read_chart(package: Package, part: str, read_shapes: _ShapeReader) -> Box:
    origin, space = Origin(package, part, fields_are_codes=True), package.xml(part)
    etree.strip_elements(space, MC + "Fallback")
    found = read_series(space, package.source.options.numbers == "shown")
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
        return Paragraph(text) if (text := cached_text(holder)) else None
    return Paragraph(*run_together(read_text(origin, rich))) if any(map(str.isalnum, typed_text(rich))) else None


def _captions(origin: Origin, space: Element) -> Iterator[Block]:
    """The title, and then the titles of axes, the names of trend lines, and the labels of units and trend lines."""
    for holder in space.iter("{*}tx", "{*}trendline"):
        owners = [local_name(ancestor) for ancestor in holder.iterancestors()]
        if local_name(holder) == "trendline":
            if name := holder.findtext("{*}name"):
                yield under("Trend line", Paragraph(name))
        elif _is_caption(owners) and (text := _text(origin, holder)):
            axis = next((_AXES[owner] for owner in owners if owner in _AXES), "")
            yield text if owners[:2] == ["title", "chart"] else under(axis or "Label", text)


def _units(space: Element) -> Iterator[Block]:
    """The table has the values in the units of their axis."""
    powers = dict.fromkeys(display_unit(axis) for axis in space.iter("{*}valAx"))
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
    """Some libraries write only where the data lies: in the sheets around the chart, or in a workbook inside it."""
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
