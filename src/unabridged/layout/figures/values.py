"""Pairs the values that a chart prints with the names of their categories and series, where the geometry is sure."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import dist, isclose
from typing import NamedTuple

from unabridged.layout.figures.labels import Label, axes, in_line
from unabridged.layout.figures.shapes import Kind, Shape, bar_sets, distance, gaps, holds, stood_up
from unabridged.layout.geometry import median, middle_of, side_of
from unabridged.model import Rectangle
from unabridged.model.rectangles import union

#: The lines of a category's or a series' name.
Name = tuple[Label, ...]

#: In ems: the largest swatch of a legend, and its distance from its name.
_SWATCH_WIDTH, _SWATCH_HEIGHT, _SWATCH_REACH = 4, 1.5, 1.5
#: In ems: how far a name lies from the base of its bar, and a value from the end of it or from its point.
_NAME_REACH, _VALUE_REACH = 3.5, 1.6
#: In ems: the most space between two lines of a name.
_LEADING = 0.55
#: As a share of the distance between categories: how far a name is off the middle of what it names.
_OFF_CENTRE = 0.2
#: As a share of a bar's thickness: the same for bars. A group that lacks one at its end is off by half.
_OFF_BAR = 0.55
#: In points: edges that are no further apart than this meet.
_MEETS = 1.1
_LEAST_POINTS = 3
#: A figure with more labels or bars than this is a map or a plan.
_MOST_PIECES = 600
_YEAR = re.compile(r"(?:19|20)\d\d")


class Value(NamedTuple):
    """A printed value, with the name of its category."""

    label: Label
    name: Name
    colour: int | None = None  # of its series, where that is sure


class _Bar(NamedTuple):
    box: Rectangle  # as if it stood upright
    colour: int | None


def legend(labels: Sequence[Label], shapes: Sequence[Shape]) -> dict[int, Label]:
    """The name that follows a swatch of each colour. A colour with two names has none."""
    found: dict[int, set[Label]] = defaultdict(set)
    largest = _SWATCH_WIDTH * max([label.size for label in labels], default=0)
    shown = {shape.colour for shape in shapes if shape.kind not in (Kind.RULE, Kind.FRAME)}
    small = [
        shape
        for shape in shapes
        if shape.colour in shown and shape.kind is not Kind.FRAME and side_of(shape.box) < largest
    ]
    for label in labels if max(len(labels), len(small)) <= _MOST_PIECES else ():
        em, (left, top, _, bottom) = label.size, label.box
        swatches = [
            shape
            for shape in small
            if -_MEETS < left - shape.box[2] < _SWATCH_REACH * em
            and abs(middle_of(shape.box)[1] - (top + bottom) / 2) < em / 2
            and em / 3 < shape.box[2] - shape.box[0] < _SWATCH_WIDTH * em
            and shape.box[3] - shape.box[1] < _SWATCH_HEIGHT * em
        ]
        if swatches and (not label.is_value or _YEAR.fullmatch(label.text)):
            colour = max(swatches, key=lambda shape: (shape.kind is not Kind.RULE, shape.box[2])).colour
            if colour is not None:
                found[colour].add(label)
    return {colour: names.pop() for colour, names in found.items() if len(names) == 1}


def charts(labels: Sequence[Label], shapes: Sequence[Shape], keys: Mapping[int, Label]) -> Iterator[list[Value]]:
    """The values of each chart of bars or lines in a figure, in the order of their categories."""
    if len(labels) > _MOST_PIECES:
        return
    ticks = {label for found in axes(labels) for label in found}
    if all(label in ticks for label in labels if label.is_value):
        return
    free = [label for label in labels if label not in keys.values()]
    boxes = {shape.box: shape.colour for shape in shapes if shape.kind is Kind.BOX}
    short = {each.box: each.colour for each in shapes if each.kind is Kind.RULE and each.colour in keys}
    lines = [shape for shape in shapes if shape.kind is Kind.CURVE and shape.points[:1] != shape.points[-1:]]
    for first in list(bar_sets(list(boxes))) if len(boxes) <= _MOST_PIECES else ():
        stands = len({round(box[0]) for box in first}) > 1
        turn: Callable[[Rectangle], Rectangle] = (lambda box: box) if stands else stood_up
        bars = [_Bar(turn(box), colour) for box, colour in (boxes | short).items()]
        placed = {label: turn(label.box) for label in free}
        if found := _of_bars(_stacks([turn(box) for box in first], bars), placed, ticks, lines if stands else ()):
            yield found
            used = {label for value in found for label in (value.label, *value.name)}
            free = [label for label in free if label not in used]
    if 0 < len(lines) <= _MOST_PIECES and (found := of_points(free, ticks, lines)):
        yield found


def _stacks(first: Sequence[Rectangle], boxes: Sequence[_Bar]) -> list[list[_Bar]]:
    """The bars that rise from a base or hang from it, each with those that are stacked on it, from the left."""
    base = first[0][3] if len({round(box[3]) for box in first}) == 1 else first[0][1]
    thickness = first[0][2] - first[0][0]
    places: dict[int, list[_Bar]] = defaultdict(list)
    for bar in boxes:
        if abs(bar.box[2] - bar.box[0] - thickness) < _MEETS:
            places[round(bar.box[0])].append(bar)
    stacks = []
    for _, bars in sorted(places.items()):
        stack, top, bottom = [], base, base
        for bar in sorted(bars, key=lambda bar: abs(middle_of(bar.box)[1] - base)):
            if abs(bar.box[3] - top) < 2 * _MEETS or abs(bar.box[1] - bottom) < 2 * _MEETS:
                stack.append(bar)
                top, bottom = min(top, bar.box[1]), max(bottom, bar.box[3])
        if stack:
            stacks.append(stack)
    return stacks


def _of_bars(
    stacks: Sequence[Sequence[_Bar]], placed: Mapping[Label, Rectangle], ticks: set[Label], lines: Sequence[Shape]
) -> list[Value]:
    extents = [union([bar.box for bar in stack]) for stack in stacks]
    if len(extents) < 2:
        return []
    names = _names_of([_Bar(box, stack[0].colour) for box, stack in zip(extents, stacks, strict=True)], placed, ticks)
    named = {label for name in names.values() for label in name}
    found: list[Value] = []
    values = [label for label in placed if label.is_value and label not in named]
    for at, name in names.items():
        left, top, right, bottom = extents[at]
        own = [label for label in values if left < middle_of(placed[label])[0] < right]
        own = [label for label in own if label not in ticks or top < middle_of(placed[label])[1] < bottom]
        found += _of_stack(stacks[at], {label: placed[label] for label in own}, name, lines)
    taken = {value.label for value in found}
    for name in dict.fromkeys(names.values()):  # a line's points stand over the middle of a group
        middle = middle_of(union([extents[at] for at in names if names[at] is name]))[0]
        for label in values if lines else ():
            is_free = label not in taken and label not in ticks and abs(label.middle[0] - middle) < label.size
            if is_free and (colours := _lines_at(label, lines)):
                found.append(Value(label, name, colours.pop() if len(colours) == 1 else None))
    if len({value.name for value in found}) < 2:
        return []
    found += _without_bars(found, {label: box for label, box in placed.items() if label not in ticks})
    return _settled(sorted(found, key=lambda value: middle_of(placed[value.name[0]])[0]))


def _without_bars(found: Sequence[Value], placed: Mapping[Label, Rectangle]) -> Iterator[Value]:
    """The lone values over the other names of a row, whose bars are too small to be seen, or float."""
    taken = {label for value in found for label in (value.label, *value.name)}
    heads = [placed[value.name[0]] for value in found if value.name[0] in placed]
    colours = {value.colour for value in found}
    for name in wrapped([label for label in placed if label not in taken and not label.is_value]) if heads else ():
        box, em = union([placed[label] for label in name]), name[0].size
        if abs(box[1] - heads[0][1]) < em / 3 and heads[0][0] < box[0] < heads[-1][0]:
            over = [
                label
                for label, at in placed.items()
                if label.is_value and at[3] < box[1] and abs(middle_of(at)[0] - middle_of(box)[0]) < em / 3
            ]
            if len(over) == 1 and over[0] not in taken:
                yield Value(over[0], name, next(iter(colours)) if len(colours) == 1 else None)


def _of_stack(
    stack: Sequence[_Bar], placed: Mapping[Label, Rectangle], name: Name, lines: Sequence[Shape]
) -> Iterator[Value]:
    """The values on a stack of bars, and at its end. One at the end of several is their sum, and has no colour."""
    extent = union([bar.box for bar in stack])
    for label, box in sorted(placed.items(), key=lambda pair: pair[1][1]):
        colours = _lines_at(label, lines)
        if on := [bar for bar in stack if holds(bar.box, middle_of(box))]:
            colours.add(on[0].colour)
        elif distance(extent, box) < _VALUE_REACH * label.size or (len(placed) == 1 and not lines):
            colours.add(stack[0].colour if len(stack) == 1 else None)
        if colours:
            yield Value(label, name, colours.pop() if len(colours) == 1 else None)


def _lines_at(label: Label, lines: Sequence[Shape]) -> set[int | None]:
    """The colours of the lines that have a point beside a label. One that is far nearer than the rest stands alone."""
    near = sorted(
        (min([dist(point, label.middle) for point in points]), at)
        for at, line in enumerate(lines)
        if (points := [each for each in line.points if distance(label.box, each * 2) < _VALUE_REACH * label.size])
    )
    colours = {lines[at].colour for gap, at in near if gap < 2 * near[0][0]}
    own = label.line.styles[0].colour
    return {own} if own and own in colours else colours


def _names_of(stacks: Sequence[_Bar], placed: Mapping[Label, Rectangle], ticks: set[Label]) -> dict[int, Name]:
    """The name under each stack, by its index. The stacks of a group share one."""
    extents = [stack.box for stack in stacks]
    left, _, right, floor = union(extents)
    slack = extents[0][2] - extents[0][0]
    base = median([edge for box in extents for edge in box[1::2] if sum(edge in other for other in extents) > 1] or [0])
    for level in dict.fromkeys([floor, base]):
        under = {
            label: box
            for label, box in placed.items()
            if box[1] > level - _MEETS and box[2] > left - slack and box[0] < right + slack
        }
        for row in _rows(under, level):
            is_numbers = all(name[0].is_value and not _YEAR.fullmatch(name[0].text) for name in row)
            if is_numbers and level != base and not ticks.issuperset(name[0] for name in row):
                continue  # the values of bars that hang
            if found := _centred(row, stacks, placed) or _slanted(row, extents, placed):
                return found
    return {}


def _rows(under: Mapping[Label, Rectangle], level: float) -> Iterator[list[Name]]:
    """The ways to read the labels under a base as a row of names: those nearest to it, and the next."""
    lying = any(box != label.box for label, box in under.items())
    names = wrapped([label for label in under if not label.is_value]) + [(label,) for label in under if label.is_value]
    boxes = {name: union([under[label] for label in name]) for name in names}
    if lying:  # names that are flush left end anywhere, so each is the first that its bar points away from
        names = [
            name
            for name, box in boxes.items()
            if not any(other[1] < box[1] and other[0] < middle_of(box)[0] < other[2] for other in boxes.values())
        ]
        yield sorted(names, key=lambda name: boxes[name][0])
        return
    heads = {name[0]: name for name in names if boxes[name][1] - level < _NAME_REACH * name[0].size}
    slanted = [label for label in heads if not label.is_upright and not label.is_value]
    for row in [slanted, *in_line(heads, lambda label: under[label][1])]:
        yield sorted((heads[label] for label in row), key=lambda name: boxes[name][0])


def wrapped(labels: Sequence[Label]) -> list[Name]:
    """The labels, with the lines of one name together. A line under several, as a legend is, belongs to none."""
    found: list[list[Label]] = []
    for label in sorted(labels, key=lambda label: label.box[1]):
        above = [name for name in found if _continues(name[-1], label)]
        if len(above) == 1 and not any(_is_over(name[-1], label) for name in found if name is not above[0]):
            above[0].append(label)
        else:
            found.append([label])
    return list(map(tuple, found))


def _is_over(other: Label, label: Label) -> bool:
    across, down = gaps(other.box, label.box)
    return across < 0 and down < label.size and other.middle[1] < label.box[1]


def _continues(above: Label, label: Label) -> bool:
    """Whether a label is the next line of another: close under it, and centred on it or flush with it."""
    em = max(above.size, label.size)
    is_alike = isclose(above.size, label.size, rel_tol=0.1) or above.is_value or label.is_value
    if not (above.is_upright and label.is_upright and is_alike) or (above.is_value and label.is_value):
        return False
    edges = (above.box[0] - label.box[0], above.box[2] - label.box[2], above.middle[0] - label.middle[0])
    step = label.middle[1] - above.middle[1]
    return em / 2 < step < (1 + _LEADING) * em and min(map(abs, edges)) < em / 2


def _centred(row: Sequence[Name], stacks: Sequence[_Bar], placed: Mapping[Label, Rectangle]) -> dict[int, Name]:
    """The names of the stacks, if most names are under the middle of one stack or of a group of them."""
    centres = {name: middle_of(union([placed[label] for label in name]))[0] for name in row}
    slack = _OFF_BAR * (stacks[0].box[2] - stacks[0].box[0]) + _MEETS
    found: dict[int, Name] = {}
    for whole in _groups(stacks):
        left, _, right, _ = union([stacks[at].box for at in whole])
        is_one = sum([left < centre < right for centre in centres.values()]) <= 1
        for group in [whole] if is_one else [[at] for at in whole]:
            middle = middle_of(union([stacks[at].box for at in group]))[0]
            if len(names := [name for name, centre in centres.items() if abs(centre - middle) < slack]) == 1:
                found |= dict.fromkeys(group, names[0])
    return found if len(set(found.values())) > max(1, len(row) / 3) else {}


def _groups(stacks: Sequence[_Bar]) -> list[list[int]]:
    """The indexes of the stacks of each category. Those differ in colour, and stand closer than others do."""
    spaces = [after.box[0] - before.box[2] for before, after in pairwise(stacks)]
    inner = min(min(spaces) + 2 * _MEETS, max(spaces) - 2 * _MEETS)
    groups = [[0]]
    for at, space in enumerate(spaces, 1):
        if space > inner or any(stacks[at].colour == stacks[other].colour for other in groups[-1]):
            groups.append([])
        groups[-1].append(at)
    return groups


def _slanted(row: Sequence[Name], extents: Sequence[Rectangle], placed: Mapping[Label, Rectangle]) -> dict[int, Name]:
    """The names of the stacks, if there is one for each, and all end or start at their bars."""
    if len(row) != len(extents) or any(name[0].is_upright for name in row):
        return {}
    for edge in (2, 0):
        ends = sorted(row, key=lambda name: placed[name[0]][edge])
        pairs = zip(ends, extents, strict=True)
        if all(box[0] - _MEETS < placed[name[0]][edge] < box[2] + _MEETS for name, box in pairs):
            return dict(enumerate(ends))
    return {}


def of_points(labels: Sequence[Label], ticks: set[Label], lines: Sequence[Shape] | None) -> list[Value]:
    """The values that stand over an evenly spaced row of names. `lines` is None for a bitmap."""
    values = [label for label in labels if label.is_value and label not in ticks]
    heads = {name[0]: name for name in wrapped([each for each in labels if not each.is_value])}
    heads |= {label: (label,) for label in labels if label in ticks}
    best: list[Value] = []
    for group in in_line(heads, lambda label: label.box[1]):
        row = sorted((label for label in group if not label.is_value or _YEAR.fullmatch(label.text)), key=_across)
        steps = [_across(b) - _across(a) for a, b in pairwise(row)]
        if len(row) < _LEAST_POINTS or not (pitch := min(steps)):
            continue
        if any(abs(step / pitch - round(step / pitch)) > _OFF_CENTRE for step in steps):
            continue
        found = []
        over = [each for each in values if each.box[3] < row[0].box[1] and row[0].box[0] < each.box[2]]
        for label in sorted(over, key=lambda label: label.box[1]):
            place = _across(label) if lines is None else _point_of(label, lines, pitch)
            head = min(row, key=lambda head: abs(_across(head) - place))
            if abs(_across(head) - place) < _OFF_CENTRE * pitch:
                colours = _lines_at(label, lines or ())
                found.append(Value(label, heads[head], colours.pop() if len(colours) == 1 else None))
        if len({value.name for value in found}) >= max(_LEAST_POINTS, len(row) / 2) and len(found) > len(best):
            best = sorted(found, key=lambda value: _across(value.name[0]))
    return _settled(best)


def _across(label: Label) -> float:
    return label.middle[0]


def _point_of(label: Label, lines: Sequence[Shape], pitch: float) -> float:
    """How far across the point is that a label belongs to; beyond the page if it has none, or may have two."""
    reach = _VALUE_REACH * label.size
    near = [point[0] for line in lines for point in line.points if distance(label.box, point * 2) < reach]
    if near and max(near) - min(near) < _OFF_CENTRE * pitch:
        return near[0]
    return _across(label) if near else -pitch


def _settled(values: Sequence[Value]) -> list[Value]:
    """The values, with a series for those whose unit tells it, and with none where a category would have it twice."""
    colours: dict[str, set[int]] = defaultdict(set)
    for value in values:
        if value.colour is not None:
            colours[unit_of(value.label)].add(value.colour)
    if len({unit_of(value.label) for value in values}) > 1:
        sure = {unit: min(own) for unit, own in colours.items() if len(own) == 1}
        sure = {unit: colour for unit, colour in sure.items() if list(sure.values()).count(colour) == 1}
        values = [value._replace(colour=sure.get(unit_of(value.label), value.colour)) for value in values]
    counts = Counter((value.name, value.colour) for value in values)
    return [value._replace(colour=None) if counts[value.name, value.colour] > 1 else value for value in values]


def unit_of(label: Label) -> str:
    return "".join(re.findall(r"[%$€£¥₹]", label.text))
