"""Makes blocks of a figure's labels: a chart's values with their names, and then the rest, with each axis on a line."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from unabridged.layout.figures import pies, values
from unabridged.layout.figures.drawings import Drawing
from unabridged.layout.figures.labels import Label, axes, in_line, labels_of, whole
from unabridged.layout.figures.shapes import Shape, distance
from unabridged.layout.figures.values import Name, Value
from unabridged.layout.geometry import TextLayer
from unabridged.layout.text import written
from unabridged.model import Block, Mark, Paragraph, Span
from unabridged.model.rectangles import union

#: With more labels than this, a figure is a map or a plan, and they are only put in rows.
_MOST_LABELS = 600
#: In ems: how far a number is from its name.
_NAME_REACH = 3
#: No more than this share of a chart's values stand in rows across most of it, unlike a table's.
_IN_ROWS = 0.8


def of_drawing(drawing: Drawing) -> list[Block]:
    """The blocks of a drawing's labels, panel by panel."""
    panels = drawing.panels or [drawing]
    own = {label for panel in panels for label in panel.labels}
    keys = values.legend(drawing.labels, drawing.shapes)
    used: set[Label] = set()
    ordered = sorted(panels, key=lambda panel: (min(p.box[1] for p in panels if p.box[3] > panel.box[1]), panel.box[0]))
    found = [block for panel in ordered for block in _of_panel(panel.labels, panel.shapes, keys, used)]
    return found + _loose([label for label in drawing.labels if label not in own and label not in used])


def of_recognised(layer: TextLayer, *, is_figure: bool = False) -> list[Block]:
    """The blocks of the words that OCR read in a picture, if that is a chart or `is_figure`; else none."""
    labels = labels_of([layer])
    found = []
    if len(labels) <= _MOST_LABELS:
        found = values.of_points(labels, {label for ticks in axes(labels) for label in ticks}, None)
    rows = in_line([value.label for value in found], lambda label: label.middle[1])
    full = [row for row in rows if len(row) > len({value.name for value in found}) / 2]
    is_table = len(full) > 1 and sum(map(len, full)) > _IN_ROWS * len(found)
    if not is_figure and (not found or is_table or any(label.is_prose for label in labels)):
        return []
    blocks = _arranged(labels, [found] if found else [], {}, set())
    for block in blocks:
        block.ocr = layer.ocr
    return blocks


def _of_panel(
    labels: Sequence[Label], shapes: Sequence[Shape], shared: Mapping[int, Label], used: set[Label]
) -> list[Block]:
    if not 0 < len(labels) <= _MOST_LABELS:
        return _arranged(labels, [], {}, used)
    keys = values.legend(labels, shapes) or shared
    if not any(label.is_value for label in labels):
        return _arranged(labels, [], keys, used)
    pie = pies.of_slices(labels, shapes, keys)
    return _arranged(labels, [pie] if pie else list(values.charts(labels, shapes, keys)), keys, used)


def _arranged(
    labels: Sequence[Label], charts: Sequence[Sequence[Value]], keys: Mapping[int, Label], used: set[Label]
) -> list[Block]:
    """The words over the charts, such as their title, then their values, then the other labels. Those join `used`."""
    made = [_of_values(chart, keys, used) for chart in charts]
    rest = [label for label in labels if label not in used]
    used.update(rest)
    top = min([value.label.box[1] for chart in charts for value in chart], default=0)
    over = [label for label in rest if label.middle[1] < top and not label.is_value and label not in keys.values()]
    return [*_loose(over), *made, *_loose([label for label in rest if label not in over], keys.values())]


def _of_values(chart: Sequence[Value], keys: Mapping[int, Label], used: set[Label]) -> Paragraph:
    """A line for each category, with the series that the legend names: "North: 12 (Oats); 22 (Rye)"."""
    rows: dict[Name, list[Value]] = defaultdict(list)
    for value in chart:
        rows[value.name].append(value)
    order: dict[int | None, int] = {colour: at for at, colour in enumerate(keys)}
    pieces: list[Name | str] = []
    for name, own in rows.items():
        pieces += ["\n", name]
        for at, value in enumerate(sorted(own, key=lambda value: order.get(value.colour, len(order)))):
            pieces += ["; " if at else ": ", (value.label,)]
            if value.colour is not None and value.colour in keys:
                pieces += [" (", (keys[value.colour],), ")"]
    paragraph = _paragraph(pieces[1:], used)
    paragraph.locator = union([label.box for value in chart for label in (value.label, *value.name)])
    return paragraph


def _loose(labels: Sequence[Label], keys: Collection[Label] = ()) -> list[Block]:
    """One paragraph of labels: a line for each row of them from the top, one for the legend, and one for each axis."""
    if not labels:
        return []
    ticks = [axis for axis in axes(labels) if not _have_names(axis, labels)]
    taken = {label for axis in ticks for label in axis}
    legend = [label for label in labels if label in keys and label not in taken]
    rest = [label for label in labels if label not in taken and label not in legend]
    names = values.wrapped(whole(rest)) if len(rest) <= _MOST_LABELS else [(label,) for label in rest]
    heads = {name[0]: name for name in names}
    rows = [sorted(row, key=lambda label: label.box[0]) for row in in_line(heads, lambda label: label.middle[1])]
    lines = [[heads[label] for label in row] for row in rows]
    lines += [[(label,) for label in legend]] if legend else []
    lines += [[(label,) for label in sorted(axis, key=lambda label: label.number)] for axis in ticks]
    paragraph = _paragraph([piece for line in lines for piece in ("\n", *_listed(line, " · "))][1:], set())
    paragraph.locator = union([label.box for label in labels])
    return [paragraph]


def _have_names(numbers: Sequence[Label], labels: Sequence[Label]) -> bool:
    """Whether each number has a word of its own beside it, as the pins of a chip have, and ticks don't."""
    words = [label for label in labels[:_MOST_LABELS] if not label.is_value and label.is_upright]
    return all(any(_is_beside(word, each) for word in words) for each in numbers)


def _is_beside(word: Label, number: Label) -> bool:
    is_level = abs(word.middle[1] - number.middle[1]) < number.size / 2
    return is_level and distance(word.box, number.box) < _NAME_REACH * number.size


def _listed(names: Sequence[Name], separator: str) -> list[Name | str]:
    pieces: list[Name | str] = []
    for name in names:
        pieces += [separator, name]
    return pieces[1:]


def _paragraph(pieces: Sequence[Name | str], used: set[Label]) -> Paragraph:
    """Names and what parts them. A name that was `used` before, as that of a series, is not counted again."""
    texts: list[str] = []
    spans: list[Span] = []
    length = 0
    for piece in pieces:
        if isinstance(piece, str):
            text = piece
        else:
            text, own = written([label.line for label in piece])
            if piece[0] in used:
                own = [Span(0, len(text), Mark.GENERATED)]
            kept = [span for span in own if span.mark not in (Mark.BOLD, Mark.ITALIC)]
            spans += [span._replace(start=span.start + length, end=span.end + length) for span in kept]
            used.update(piece)
        texts.append(text)
        length += len(text)
    return Paragraph("".join(texts), spans)
