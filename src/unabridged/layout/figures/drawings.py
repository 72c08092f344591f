"""A drawing on a page, and the text that is left without it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from unabridged.layout.figures.labels import Label, without
from unabridged.layout.figures.shapes import (
    Kind,
    Shape,
    area_of,
    holds,
)
from unabridged.layout.geometry import TextLayer
from unabridged.model import Rectangle
from unabridged.model.rectangles import union

#: A plan of straight lines is known by this many turned labels.
LEAST_PINS = 8
#: In points: the rim of a figure, which the text around it may overlap, and the least height of one that parts columns.
_RIM, _LEAST_ROOM = 10, 56


@dataclass(eq=False)
class Drawing:
    """Shapes that lie together, with their labels."""

    box: Rectangle
    shapes: list[Shape]
    labels: list[Label] = field(default_factory=list)
    is_sure: bool = False  # whether it is a figure even without a caption
    caption: Label | None = None  # the first words of that
    panels: list["Drawing"] = field(default_factory=list)  # those that it was joined from

    def add(self, other: "Drawing") -> None:
        self.box = union([self.box, other.box])
        self.shapes += other.shapes
        self.labels += other.labels
        self.is_sure |= other.is_sure

    @property
    def is_bitmap(self) -> bool:
        """Whether it is only bitmaps, with at most a frame or a backing."""
        bitmaps = sum([area_of(shape.box) for shape in self.shapes if shape.kind is Kind.BITMAP])
        if not bitmaps or self.is_sure or any(holds(shape.box, label.middle) for shape, label in self._overlays()):
            return False
        return bitmaps > area_of(union([shape.box for shape in self.shapes])) / 2

    def _overlays(self) -> Iterator[tuple[Shape, Label]]:
        return ((shape, label) for shape in self.shapes if shape.kind is Kind.BITMAP for label in self.labels)


def taken_out(layer: TextLayer, drawings: Sequence[Drawing]) -> TextLayer:
    """A layer without the labels and the rules of some drawings."""
    labels = [label for drawing in drawings for label in drawing.labels]
    horizontal, vertical = layer.horizontal_rules, layer.vertical_rules
    boxes = [in_layer(drawing.box, layer) for drawing in drawings]
    for left, top, right, bottom in boxes:
        horizontal = [r for r in horizontal if not (top <= r.at <= bottom and left <= r.start and r.end <= right)]
        vertical = [r for r in vertical if not (left <= r.at <= right and top <= r.start and r.end <= bottom)]
    rooms = [(x + _RIM, y + _RIM, u - _RIM, v - _RIM) for x, y, u, v in boxes if v - y > _LEAST_ROOM]
    lines = without(layer, labels)
    return layer._replace(lines=lines, horizontal_rules=horizontal, vertical_rules=vertical, figures=rooms)


def in_layer(box: Rectangle, layer: TextLayer) -> Rectangle:
    """A box on the page as it is shown, with a point around it, in a layer that may be turned."""
    x, y, _, _ = layer.shown((0, 0, 0, 0))
    u, v, _, _ = layer.shown((1, 0, 1, 0))
    cos, sin = u - x, v - y
    corners = [(box[0] - 1 - x, box[1] - 1 - y), (box[2] + 1 - x, box[3] + 1 - y)]
    return union([(a * cos + b * sin, b * cos - a * sin) * 2 for a, b in corners])
