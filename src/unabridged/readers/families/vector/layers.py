"""Turns a drawing into text layers, and has the page layout make blocks of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from unabridged.layout.blocks import page_blocks
from unabridged.layout.context import DocumentContext
from unabridged.layout.figures import drawings, search
from unabridged.layout.figures.blocks import of_drawing
from unabridged.layout.figures.labels import labels_of
from unabridged.layout.figures.shapes import Kind, Shape, area_of
from unabridged.layout.geometry import Line, Rule, TextLayer, median, side_of
from unabridged.layout.text import written
from unabridged.model import Block, Figure, Heading, Mark, Paragraph, Rectangle, Role, Span, Table, descend, gaps
from unabridged.model.rectangles import intersection, union
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.vector import drawing as vector
from unabridged.parsers.vector.drawing import Drawing, Ink, Matrix, Run, is_real, rotation
from unabridged.readers.families.vector.lines import WORD, lines_of
from unabridged.readers.families.vector.visibility import box_of, with_roles

#: A picture has no true scale, so it is laid out with its usual type at this size, in points.
_USUAL_SIZE = 10
#: In points at that scale: the thickest rule, and the smallest artwork that is more than a mark in a cell.
_THICKEST, _LEAST_ARTWORK = 3, 7
#: A shape over this share of the picture is its background.
_BACKGROUND = 0.8
_KINDS = {Ink.LINE: Kind.RULE, Ink.BOX: Kind.BOX, Ink.AREA: Kind.AREA, Ink.CURVE: Kind.CURVE, Ink.BITMAP: Kind.BITMAP}
_WHITE = 0xFFFFFF


def laid_out(drawing: Drawing, view: Rectangle, figures: Sequence[tuple[Figure, Rectangle]]) -> list[Block]:
    """The blocks of a drawing, with the figures at their boxes. Text that is not seen comes last."""
    groups: dict[Role, dict[int, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run, role in with_roles(drawing, view):
        groups[role][round(run.angle) % 360].append(run)
    seen = {angle: runs for angle, runs in groups.pop(Role.BODY, {}).items() if _characters(runs)}
    blocks: list[Block] = _seen(drawing, view, seen, figures) if seen else [figure for figure, _ in figures]
    for block in descend(blocks):
        block.locator = None
    for role, unseen in groups.items():
        blocks += [_paragraph(line, role) for at, runs in unseen.items() for line in lines_of(runs, rotation(-at), 1)]
    if count := sum(unmapped(run.text) for runs in seen.values() for run in runs):
        blocks.append(gaps.unmapped_symbols(count))
    return blocks


def _characters(runs: Iterable[Run]) -> int:
    return sum(len(word) for run in runs for word in WORD.findall(run.text))


def _paragraph(line: Line, role: Role = Role.BODY) -> Paragraph:
    text, spans = written([line])
    return Paragraph(text, [*spans, Span(0, len(text), Mark.HIDDEN)] if role is Role.HIDDEN else spans, role=role)


def _seen(
    drawing: Drawing,
    view: Rectangle,
    by_angle: Mapping[int, Sequence[Run]],
    figures: Sequence[tuple[Figure, Rectangle]],
) -> list[Block]:
    """The blocks of the text that is seen. It lies in the middle of a page, where none is a running header."""
    # The names under a chart's bars may be turned, and outweigh its other text.
    angles = sorted(by_angle, key=lambda angle: (angle % 90 > 0, -_characters(by_angle[angle]) * (1 if angle else 20)))
    scale = _USUAL_SIZE / median(run.font.size for run in by_angle[angles[0]] if WORD.search(run.text))
    turn = rotation(-angles[0]).then(Matrix(scale, 0, 0, scale))
    inside = [(shape, box) for shape in _inked(drawing) if is_real(box := intersection(shape.box, view))]
    texts = [box_of(run) for runs in by_angle.values() for run in runs]
    left, top, right, bottom = turn.box(*union([*texts, *(box for _, box in inside)]))
    width, height = right - left, bottom - top
    margin = max(width, height) / 2 + 10 * _USUAL_SIZE
    turn = turn.then(Matrix(e=margin - left, f=margin - top))
    placed = (
        Shape(_KINDS[shape.ink], turn.box(*box), shape.colour, [turn.point(*point) for point in shape.points])
        for shape, box in inside
    )
    shapes = [
        shape._replace(kind=Kind.RULE) if _is_thin(shape) else shape
        for shape in placed
        if area_of(shape.box) < _BACKGROUND * width * height
    ]
    layers = []
    for angle in angles:
        lines = list(lines_of(by_angle[angle], turn.then(rotation(angles[0] - angle)), scale))
        shown = partial(_turned, rotation(angle - angles[0]))
        layers.append(TextLayer(width + 2 * margin, height + 2 * margin, lines, (), (), (), shown))
    layers[0] = _with_shapes(layers[0], shapes)
    return _blocks(layers, shapes, [replace(figure, locator=turn.box(*box)) for figure, box in figures])


def _inked(drawing: Drawing) -> Iterator[vector.Shape]:
    """The shapes without the white boxes, unless those have a border, as a chart's bar has."""
    for shape, after in zip_longest(drawing.shapes, drawing.shapes[1:]):
        has_border = after and after.ink is Ink.LINE and intersection(after.box, shape.box) == after.box
        if has_border or (shape.ink, shape.colour) != (Ink.BOX, _WHITE):
            yield shape


def _turned(turn: Matrix, box: Rectangle) -> Rectangle:
    return turn.box(*box)


def _is_thin(shape: Shape) -> bool:
    left, top, right, bottom = shape.box
    return min(right - left, bottom - top) <= _THICKEST < side_of(shape.box)


def _with_shapes(layer: TextLayer, shapes: Sequence[Shape]) -> TextLayer:
    """A layer with its rules, the edges of its shading, and its artwork."""
    horizontal: list[Rule] = []
    vertical: list[Rule] = []
    artwork: list[Rectangle] = []
    for kind, box, _, _ in shapes:
        left, top, right, bottom = box
        if kind is Kind.RULE and right - left > _THICKEST:
            horizontal.append(Rule((top + bottom) / 2, left, right))
        elif kind is Kind.RULE and bottom - top > _THICKEST:
            vertical.append(Rule((left + right) / 2, top, bottom))
        elif kind is Kind.BOX and side_of(box) > _THICKEST:
            horizontal += [Rule(at, left, right, True) for at in (top, bottom)]
            vertical += [Rule(at, top, bottom, True) for at in (left, right)]
        elif side_of(box) >= _LEAST_ARTWORK:
            artwork.append(box)
    horizontal, vertical = list(dict.fromkeys(horizontal)), list(dict.fromkeys(vertical))
    return layer._replace(horizontal_rules=horizontal, vertical_rules=vertical, artwork=artwork)


def _blocks(layers: Sequence[TextLayer], shapes: Sequence[Shape], figures: Sequence[Figure]) -> list[Block]:
    """The blocks of the layers: as a page's, or if they have artwork and no table or prose, as one figure's labels."""
    page = 0, 0, layers[0].width, layers[0].height
    found = [each for each in search.find(layers, shapes, page) if each.labels and not each.is_bitmap]
    main, *turned = [drawings.taken_out(layer, found) for layer in layers] if found else layers
    insets = [*figures, *(Figure(blocks=of_drawing(each), locator=each.box) for each in found)]
    blocks = page_blocks([main] if main.lines else [], insets, (), DocumentContext(1, lambda _: None), 0)
    has_artwork = found or any(shape.is_curved and side_of(shape.box) >= _LEAST_ARTWORK for shape in shapes)
    if has_artwork and len(found) < 2 and not any(isinstance(block, Table) for block in blocks):
        labels = labels_of(layers)
        if not any(label.is_prose and not label.is_lone for label in labels):
            return [*of_drawing(drawings.Drawing(page, list(shapes), labels)), *figures]
    return [*_plain(blocks), *(_paragraph(line) for layer in turned for line in layer.lines)]


def _plain(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks without headings, since a picture's title is no part of its document's outline."""
    for block in blocks:
        if isinstance(block, Figure) and not block.read:
            yield from block.blocks
        else:
            yield Paragraph(block.text, block.spans) if isinstance(block, Heading) else block
