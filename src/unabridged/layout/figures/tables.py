"""Finds the real tables among the words that a drawing has taken, as a chart's labels also make rows and columns."""

from collections.abc import Iterator, Sequence

from unabridged.layout.figures import values
from unabridged.layout.figures.drawings import LEAST_PINS, Drawing, in_layer
from unabridged.layout.figures.labels import Label, axes, in_line, without
from unabridged.layout.figures.shapes import (
    Kind,
    bar_sets,
    distance,
    gaps,
    holds,
)
from unabridged.layout.geometry import TextLayer
from unabridged.layout.tables import TableCandidate, find_tables
from unabridged.model import Rectangle

#: In ems: how far a title stands over its table.
_TITLE_REACH = 1.9
#: A real table has this many rows and cells, and this share of its slots filled. Its text lies within so many points.
_TABLE_ROWS, _TABLE_CELLS, _TABLE_FILLED, _TABLE_REACH = 3, 6, 0.7, 60
#: It has no more curves than this for each cell.
_MOST_ICONS = 3


def tables_in(drawing: Drawing, layer: TextLayer) -> Iterator[Rectangle]:
    """The boxes of the real tables that a drawing has taken words from."""
    ticks = [found for found in axes(drawing.labels) if len(found) > _TABLE_ROWS]
    rest = set(drawing.labels).difference(*ticks) if drawing.is_sure else drawing.labels
    rows = in_line(
        [label for label in drawing.labels if label in rest and label.is_upright], lambda label: label.middle[1]
    )
    cells = [len(row) for row in rows if len(row) > 1]
    has_rows = len(cells) >= _TABLE_ROWS - 1 and (not drawing.is_sure or sum(cells) >= _TABLE_CELLS)
    # Numbers that have neither names nor an axis may be a column of a table, beside bars that show them.
    numbers = [row[0] for row in rows if len(row) == 1 and row[0].is_value]
    is_column = not ticks and _TABLE_ROWS <= len(numbers) >= len(rows) - 1 and _is_one_column(numbers)
    if not (has_rows or is_column):
        return
    _, top, _, bottom = in_layer(drawing.box, layer)
    charts = values.charts(drawing.labels, drawing.shapes, {})
    others = without(layer, [label for chart in charts for value in chart for label in value.name])
    lines = [line for line in others if top - _TABLE_REACH < line.baseline < bottom + _TABLE_REACH]
    for table in find_tables(layer._replace(lines=lines))[0]:
        box = layer.shown(table.box)
        held = [sum([holds(box, label.middle) for label in axis]) for axis in ticks]
        cuts_axis = any(0 < count < len(axis) for count, axis in zip(held, ticks, strict=True))
        is_of_ticks = drawing.is_sure and (cuts_axis or sum(held) > len(table.phrases) / 2)
        if distance(box, drawing.box) < 0 and not is_of_ticks and (is_column or _is_real(table, box, drawing)):
            yield box


def _is_one_column(labels: Sequence[Label]) -> bool:
    return max([label.box[0] for label in labels]) < min([label.box[2] for label in labels])


def is_title(label: Label, table: Rectangle, labels: Sequence[Label]) -> bool:
    """Whether a label has the line over a table to itself."""
    across, down = gaps(table, label.box)
    if across > 0 or label.middle[1] > table[1] or down > _TITLE_REACH * label.size or label.is_value:
        return False
    row = table[0], label.box[1], table[2], label.box[3]
    return not any(each is not label and each.size == label.size and holds(row, each.middle) for each in labels)


def _is_real(table: TableCandidate, box: Rectangle, drawing: Drawing) -> bool:
    """Whether a table is well filled, and all that is drawn in it keeps to its rows, as icons and sparklines do."""
    slots = table.slots
    rows, columns = slots[-1].row + 1, max([slot.column for slot in slots]) + 1
    filled = sum([slot.row_span * slot.column_span for slot in slots])
    is_plain = not any(shape.is_curved for shape in drawing.shapes) and not axes(drawing.labels)
    if not drawing.is_sure or (is_plain and columns > 2 and rows > _TABLE_ROWS):
        return True
    if table.is_form or rows < _TABLE_ROWS - 1 or len(slots) < _TABLE_CELLS or filled < _TABLE_FILLED * rows * columns:
        return False
    pitch = (box[3] - box[1]) / (rows - 1)
    within = [shape for shape in drawing.shapes if distance(shape.box, box) < 0]
    curves = [shape.box for shape in within if shape.is_curved]
    if len(curves) > _MOST_ICONS * len(slots) or any(bottom - top > pitch for _, top, _, bottom in curves):
        return False
    turned = [label for label in drawing.labels if not label.is_upright and distance(box, label.box) < label.size]
    if len(turned) >= LEAST_PINS:
        return False
    bars = list(bar_sets([shape.box for shape in within if shape.kind is Kind.BOX]))
    return not bars or (columns > 2 and all(bar[3] - bar[1] < pitch for each in bars for bar in each))
