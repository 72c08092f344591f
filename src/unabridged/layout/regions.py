"""Cuts a page into labelled regions, in reading order. `page_regions` runs the layout's steps up to that."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from unabridged.layout import rows
from unabridged.layout.body import BodyStyle
from unabridged.layout.context import DocumentContext, Flow, goes_on, segmented
from unabridged.layout.footnotes import Footnote
from unabridged.layout.geometry import Line, TextLayer
from unabridged.layout.passages import Passage
from unabridged.layout.tables import TableCandidate
from unabridged.layout.text import Dehyphenator
from unabridged.model import Figure, Rectangle, Role
from unabridged.model.rectangles import union
from unabridged.titles import CAPTION

#: So little text that runs another way is a stamp, a watermark or the label of an axis.
_MOST_STAMP_LINES = 12


class RegionLabel(StrEnum):
    """What a region of a page is."""

    HEADER = "header"
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list item"
    CODE = "code"
    FORMULA = "formula"
    TABLE = "table"
    FIGURE = "figure"
    CAPTION = "caption"
    FOOTNOTE = "footnote"
    FOOTER = "footer"


_FLOATS = frozenset({RegionLabel.TABLE, RegionLabel.CAPTION})


class RunningLines(NamedTuple):
    """The lines of a running header or footer."""

    lines: Sequence[Line]
    role: Role


class Origin(NamedTuple):
    """The text layer that a region lies in, as far as its block depends on that."""

    name: str  # "p3", or "p3-2" for the page's second layer
    dehyphenator: Dehyphenator
    ocr: float | None
    shown: Callable[[Rectangle], Rectangle]


@dataclass(slots=True)
class Region:
    """A part of a page that becomes one block."""

    label: RegionLabel
    box: Rectangle  # on the page as it is shown
    content: Passage | TableCandidate | Footnote | RunningLines | Figure
    origin: Origin | None = None  # a figure has none
    level: int = 0  # of a heading
    order: int = 0  # its place in the page's reading order
    continues: bool = False  # whether it carries on a paragraph of the page before
    breaks_off: bool = False  # whether the next page may carry it on


def page_regions(
    layers: Sequence[TextLayer], figures: Sequence[Figure], context: DocumentContext, index: int
) -> list[Region]:
    """A page's regions in reading order. The main layer comes first, and figures are located on the page as shown."""
    insets = [[Region(RegionLabel.FIGURE, _box_of(figure), figure)] for figure in figures]
    regions = _text_regions(layers, insets, context, index) if layers else [figure for [figure] in insets]
    for order, region in enumerate(regions):
        region.order = order
    return regions


def _text_regions(
    layers: Sequence[TextLayer], insets: list[list[Region]], context: DocumentContext, index: int
) -> list[Region]:
    """The regions of all layers, with the insets at their places. Text that OCR read in a picture is one too."""
    main = layers[0]
    segments = context.segment(index, main)
    origin = Origin(f"p{index + 1}", segments.dehyphenator, main.ocr, main.shown)
    style = context.body_on(main, segments)
    flow = context.main_flow(index, main, segments, style)
    body, notes = _layer_regions(main, flow, style, origin, context, index)
    if main.ocr is None:
        _mark_page_breaks(body, flow, context, index)
    for number, layer in enumerate(layers[1:], 2):
        own = segmented(layer)
        other = Origin(f"{origin.name}-{number}", own.dehyphenator, layer.ocr, layer.shown)
        has_headings = len(layer.lines) > _MOST_STAMP_LINES
        style = context.body_on(layer, own)
        flow = context.flow(index, own, style)
        more, more_notes = _layer_regions(layer, flow, style, other, context, index, has_headings=has_headings)
        if more and layer.ocr is not None and main.ocr is None:
            insets = [*insets, more]
        else:
            body += more
        notes += more_notes
    lines, feet_from, _ = segments.margins
    head = _running(RegionLabel.HEADER, lines[:feet_from], main, origin)
    foot = _running(RegionLabel.FOOTER, lines[feet_from:], main, origin)
    regions = [*head, *(_with_insets(body, insets) if insets else body), *notes, *foot]
    # Nothing stands between the two halves of a paragraph.
    return sorted(regions, key=lambda region: -1 if region.continues else region.breaks_off)


def _mark_page_breaks(body: Sequence[Region], flow: Flow, context: DocumentContext, index: int) -> None:
    """Marks the paragraphs that go on from the page before and to the next. Tables may float above the first."""
    if flow.open_passage and index + 1 < context.page_count:
        body[-1].breaks_off = True
    first = next((region for region in body if region.label not in _FLOATS), None)
    if not (first and first.label is RegionLabel.PARAGRAPH and isinstance(passage := first.content, Passage)):
        return
    if passage.flows and (first is body[0] or passage.rows[0].text[0].islower()):
        before = context.passage_before(index)
        first.continues = bool(before and goes_on(before, passage))


def _layer_regions(
    layer: TextLayer,
    flow: Flow,
    style: BodyStyle,
    origin: Origin,
    context: DocumentContext,
    index: int,
    *,
    has_headings: bool = True,
) -> tuple[list[Region], list[Region]]:
    """The regions of a layer's body, and those of its footnotes."""
    content, notes = flow
    outline = context.outline(index, layer, flow, style) if has_headings else [(each, 0) for each in content]
    body = [
        Region(RegionLabel.TABLE, layer.shown(each.box), each, origin)
        if isinstance(each, TableCandidate)
        else Region(_label(each, level), layer.shown(_box_of_rows(each.rows)), each, origin, level)
        for each, level in outline
    ]
    return body, [Region(RegionLabel.FOOTNOTE, layer.shown(_box_of_rows(note.rows)), note, origin) for note in notes]


def _label(passage: Passage, level: int) -> RegionLabel:
    first = passage.rows[0]
    if first.display and first.display.latex:
        return RegionLabel.FORMULA
    if passage.code:
        return RegionLabel.CODE
    if level:
        return RegionLabel.HEADING
    if passage.flows and first.marker and first.marker.lastgroup:
        return RegionLabel.LIST_ITEM
    return RegionLabel.CAPTION if starts_caption(first.text) else RegionLabel.PARAGRAPH


def starts_caption(text: str) -> bool:
    """Whether a line starts as "Table 2: Dues" does. "Table 2 shows" starts a sentence."""
    label = CAPTION.match(text)
    return bool(label and not text[label.end() :].lstrip("0123456789 ")[:1].islower())


def _running(
    label: RegionLabel, lines: Sequence[tuple[Line, Role]], layer: TextLayer, origin: Origin
) -> Iterator[Region]:
    for role, group in groupby(lines, lambda pair: pair[1]):
        joined = rows.joined(line for line, _ in group)
        yield Region(label, layer.shown(union([line.box for line in joined])), RunningLines(joined, role), origin)


def _box_of_rows(found: Sequence[rows.Row]) -> Rectangle:
    return found[0].line.box if len(found) == 1 else union([row.line.box for row in found])


def _box_of(figure: Figure) -> Rectangle:
    return figure.locator if isinstance(figure.locator, tuple) else (0, 0, 0, 0)


def _with_insets(body: Sequence[Region], insets: Sequence[Sequence[Region]]) -> list[Region]:
    before: dict[int, list[Region]] = defaultdict(list)
    boxes = [(at, region.box) for at, region in enumerate(body)]
    for inset in insets:
        before[_place(union([region.box for region in inset]), boxes)] += inset
    return [*(item for at, region in enumerate(body) for item in (*before[at], region)), *before[len(body)]]


def _place(inset: Rectangle, boxes: Sequence[tuple[int, Rectangle]]) -> int:
    """The index for an inset: before the first region below its top in its column, or else after the last above it."""
    left, top, right, bottom = inset
    in_column = [(at, box) for at, box in boxes if box[0] < right and left < box[2]]
    below = next((at for at, box in in_column if box[1] >= top), None)
    if below is not None:
        # A short title under the inset may not reach into its column.
        return below - (below > 0 and bottom < boxes[below - 1][1][3] <= boxes[below][1][1])
    after = in_column[-1][0] + 1 if in_column else 0
    return next((at for at, box in boxes[after:] if in_column or box[1] >= top), len(boxes))
