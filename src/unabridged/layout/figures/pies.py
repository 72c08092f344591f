"""Pairs the values of a pie or a ring with the names of its slices."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import atan2, cos, dist, sin, tau

from unabridged.layout.figures.labels import Label
from unabridged.layout.figures.shapes import Kind, Point, Shape, distance, is_round
from unabridged.layout.figures.values import Value, wrapped
from unabridged.layout.geometry import median, middle_of, side_of
from unabridged.model.rectangles import union

#: In ems: the least length of a slice, which a legend's swatch does not have.
_LEAST_SLICE = 2
_MOST_SLICES, _MOST_POINTS = 24, 4000
#: In radii: the circle along which the slices are looked for, and how far from the centre their labels lie.
_RING, _REACH = 0.88, 1.6
#: That circle is looked at in this many places.
_SAMPLES = 120
#: A slice's share of the circle is within this of its value's share of the sum.
_SAME_SHARE = 0.03


def of_slices(labels: Sequence[Label], shapes: Sequence[Shape], keys: Mapping[int, Label]) -> list[Value]:
    """The values of a figure's pie, if each slice that has one is as large as that says."""
    least = _LEAST_SLICE * median([label.size for label in labels])
    slices = [shape for shape in shapes if shape.kind is Kind.AREA and shape.points and side_of(shape.box) > least]
    if not 1 < len(slices) <= _MOST_SLICES or sum([len(shape.points) for shape in slices]) > _MOST_POINTS:
        return []
    if not is_round(slices):
        return []
    corners = Counter(corner for shape in slices for corner in {(round(x), round(y)) for x, y in shape.points})
    box = union([shape.box for shape in slices])
    centre: Point = min(
        [corner for corner, count in corners.items() if count == len(slices)] + [middle_of(box)],
        key=lambda point: dist(point, middle_of(box)) if point in corners else side_of(box) / 8,
    )
    radius = min(centre[0] - box[0], centre[1] - box[1], box[2] - centre[0], box[3] - centre[1])

    def slice_at(angle: float) -> int | None:
        point = centre[0] + _RING * radius * cos(angle), centre[1] + _RING * radius * sin(angle)
        return next((at for at, shape in [*enumerate(slices)][::-1] if _encloses(shape.points, point)), None)

    def slice_of(label: Label) -> int | None:
        if not 0 < distance(label.box, centre * 2) < _REACH * radius:
            return None
        x = min(max(centre[0], label.box[0]), label.box[2]) if not label.is_value else label.middle[0]
        return slice_at(atan2(label.middle[1] - centre[1], x - centre[0]))

    free = [label for label in labels if label not in keys.values()]
    values, names = defaultdict(list), defaultdict(list)
    for label in free:
        if label.is_value:
            values[slice_of(label)].append(label)
    for name in wrapped([label for label in free if not label.is_value]):
        names[slice_of(name[0])].append(name)
    shares = Counter(slice_at(tau * step / _SAMPLES) for step in range(_SAMPLES))
    own = {at: values[at][0] for at in range(len(slices)) if len(values[at]) == 1}
    numbers = {at: abs(label.number) for at, label in own.items()}
    whole = 100 if all("%" in label.text for label in own.values()) else sum(numbers.values()) or 1
    if len(own) < 2 or any(abs(number / whole - shares[at] / _SAMPLES) > _SAME_SHARE for at, number in numbers.items()):
        return []
    colours = [shape.colour or 0 for shape in slices]
    if len(set(colours)) == len(colours) and all(colours[at] in keys for at in own):
        return [Value(label, (keys[colours[at]],)) for at, label in own.items()]
    if all(len(names[at]) == 1 for at in range(len(slices))):
        return [Value(label, names[at][0]) for at, label in own.items()]
    return []


def _encloses(outline: Sequence[Point], point: Point) -> bool:
    x, y = point
    edges = zip(outline, [*outline[1:], outline[0]], strict=True)
    return sum([(b > y) != (d > y) and x < a + (c - a) * (y - b) / (d - b) for (a, b), (c, d) in edges]) % 2 == 1
