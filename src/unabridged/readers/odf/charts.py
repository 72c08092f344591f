"""A chart (11) as its titles, the table that it keeps of its data, and whatever other text it shows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from unabridged.limits import Limits
from unabridged.model import Block, Box, Cell, Label, Paragraph, Table
from unabridged.parsers.odf import CHART, OFFICE, STYLE, TABLE, TEXT, integer
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.chart_data import chart_name, with_label
from unabridged.readers.families.sheets.markup import area
from unabridged.readers.families.sheets.number_formats import formatter, general
from unabridged.readers.odf.cell_formats import LOCAL_CURRENCY, data_style, format_code
from unabridged.readers.odf.formulas import reference
from unabridged.readers.odf.styles import Styles

_KINDS = {
    **{kind: kind for kind in ("area", "bar", "bubble", "gantt", "line", "radar", "scatter", "stock", "surface")},
    "circle": "pie",
    "ring": "doughnut",
    "filled-radar": "radar",
}
_AXES = {"x": "Category axis", "y": "Value axis", "z": "Series axis"}
_DATA_STYLE = STYLE + "data-style-name"
_ROW, _REPEATS = TABLE + "table-row", TABLE + "number-columns-repeated"


def read_chart(chart: Element, limits: Limits, rounds: bool) -> Box:
    classes = (e.get(CHART + "class", "").rpartition(":")[2] for e in chart.iter(CHART + "chart", CHART + "series"))
    blocks: list[Block] = [*_captions(chart)]
    repeats = (integer(cell.get(_REPEATS)) for cell in chart.iter(TABLE + "table-cell"))
    limits.check("table_slots", sum(repeats), "the number of cells in a chart")
    rows = [cells for row in chart.iter(_ROW) if (cells := list(_cells(row)))]
    if rows:
        limits.check("table_slots", len(rows) * max(row[-1].column + 1 for row in rows), "a chart's rows times columns")
        rows = _transposed(rows) if _has_series_in_rows(chart) else rows
        _format(rows[1:], chart, rounds)
        blocks.append(Table(rows, header_rows=1))
    elif ranges := [reference(found) for e in chart.iter() if (found := e.get(CHART + "values-cell-range-address"))]:
        blocks.append(Label(f"data in {', '.join(ranges)}"))
    return Box(blocks, label=chart_name(_KINDS[name] for name in classes if name in _KINDS))


def _format(rows: list[list[Cell]], chart: Element, rounds: bool) -> None:
    """Show the categories as their axis does, and each series as its labels or its axis do."""
    root = next(chart.iterancestors(OFFICE + "document", OFFICE + "document-content"), chart)
    styles = Styles(root, root)

    def style_values(element: Element | None) -> Mapping[str, str]:
        return styles.get("chart", None if element is None else element.get(CHART + "style-name")).values

    axes = {axis.get(CHART + "name"): style_values(axis) for axis in chart.iter(CHART + "axis")}
    is_share = style_values(next(chart.iter(CHART + "plot-area"), None)).get(CHART + "percentage") == "true"
    names = [axes.get("primary-x", {}).get(_DATA_STYLE)]
    for series in chart.iter(CHART + "series"):
        own, axis = (
            style_values(series),
            {} if is_share else axes.get(series.get(CHART + "attached-axis", "primary-y"), {}),
        )
        labels = own.get(_DATA_STYLE) if own.get(CHART + "data-label-number", "").startswith("value") else None
        names.append(labels or axis.get(_DATA_STYLE))
    if len(names) != max((row[-1].column + 1 for row in rows), default=0):
        return  # some columns are x values or sizes
    codes = (format_code(styles, data_style(styles, name)).replace(LOCAL_CURRENCY, "") for name in names)
    shows = [formatter(code, False, rounds) for code in codes]
    for cell in (cell for row in rows for cell in row if cell.value and shows[cell.column] is not general):
        cell.blocks = [Paragraph(str(shows[cell.column](cell.value or "")))]


def _has_series_in_rows(chart: Element) -> bool:
    ranges = (series.get(CHART + "values-cell-range-address", "") for series in chart.iter(CHART + "series"))
    found = area(reference(next(ranges, "")).rpartition("!")[2])
    return found is not None and found.height == 1 < found.width


def _transposed(rows: list[list[Cell]]) -> list[list[Cell]]:
    columns: dict[int, list[Cell]] = {}
    for index, row in enumerate(rows):
        for cell in row:
            columns.setdefault(cell.column, []).append(replace(cell, column=index))
    return [columns[column] for column in sorted(columns)]


def _captions(chart: Element) -> Iterator[Paragraph]:
    for paragraph in chart.iter(TEXT + "p"):
        owners = {local_name(ancestor): ancestor for ancestor in reversed(list(paragraph.iterancestors()))}
        if _is_data(paragraph) or not (text := _text(paragraph)):
            continue
        if "axis" in owners:
            yield with_label(_AXES.get(owners["axis"].get(CHART + "dimension", ""), "Axis"), Paragraph(text))
        else:
            yield with_label("Label", Paragraph(text)) if "series" in owners else Paragraph(text)


def _is_data(paragraph: Element) -> bool:
    return next(paragraph.iterancestors(_ROW, CHART + "chart"), paragraph).tag == _ROW


def _cells(row: Element) -> Iterator[Cell]:
    column = 0
    for cell in row:
        repeats = max(integer(cell.get(_REPEATS)), 1)
        stored = cell.get(OFFICE + "value") or " ".join(filter(None, map(_text, cell.iter(TEXT + "p"))))
        if stored and stored.lower() not in ("nan", "1.#nan"):
            shown = general(stored) if cell.get(OFFICE + "value") else stored
            yield from (Cell([Paragraph(shown)], column + copy, value=stored) for copy in range(repeats))
        column += repeats


def _text(paragraph: Element) -> str:
    return " ".join("".join(_pieces(paragraph)).split())


def _pieces(element: Element) -> Iterator[str]:
    yield " " if local_name(element) in ("s", "tab", "line-break") else element.text or ""
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
