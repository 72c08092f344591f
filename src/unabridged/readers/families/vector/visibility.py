"""Tells which of a drawing's text is seen, and which is hidden, clipped away, painted over or drawn twice."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from unabridged.model import Rectangle, Role
from unabridged.model.rectangles import intersection
from unabridged.parsers.vector.drawing import Drawing, Ink, Matrix, Run, Shape, is_real, rotation

#: In ems above the baseline: the part of a line that holds most of its ink.
_LOW, _HIGH = 0.1, 0.6
#: The same text within so many ems is a shadow, or makes it bold.
_SHADOW = 0.2
#: Past so many pairs of a shape and a run, the remaining shapes are taken to hide nothing.
_MOST_PAIRS = 2_000_000


def _place_of(run: Run) -> Matrix:
    """The transform from a run's baseline to the drawing."""
    return rotation(run.angle)._replace(e=run.origin[0], f=run.origin[1])


def with_roles(drawing: Drawing, view: Rectangle) -> Iterator[tuple[Run, Role]]:
    """The runs with their roles. One that a crop cuts is parted between its words."""
    runs = drawing.runs
    boxes = [box_of(run) for run in runs]
    painted = _painted(runs, boxes, drawing.shapes)
    shown = [at for at, run in enumerate(runs) if is_real(intersection(boxes[at], run.clip)) and not run.is_hidden]
    last = _without_shadows(runs, [at for at in shown if at not in painted])
    for at, run in enumerate(runs):
        if at not in last:
            yield run, Role.HIDDEN if run.is_hidden else painted.get(at, Role.OUT_OF_VIEW)
        elif view == drawing.view:  # widths may be estimates, so text that runs over the frame is kept
            yield last[at], Role.BODY if is_real(intersection(boxes[at], view)) else Role.OUT_OF_VIEW
        elif intersection(boxes[at], view) == boxes[at]:
            yield last[at], Role.BODY
        else:
            yield from _cut(last[at], view)


def box_of(run: Run, start: int = 0, end: int = -1) -> Rectangle:
    """The box of a run's ink, or of that between two of its edges."""
    return _place_of(run).box(run.edges[start], -_HIGH * run.font.size, run.edges[end], -_LOW * run.font.size)


def _painted(runs: Sequence[Run], boxes: Sequence[Rectangle], shapes: Sequence[Shape]) -> dict[int, Role]:
    """The roles of the runs that an opaque box covers, or that lie on one of their own colour."""
    order = sorted(range(len(runs)), key=lambda at: boxes[at][1] + boxes[at][3])
    middles = [(boxes[at][1] + boxes[at][3]) / 2 for at in order]
    found: dict[int, Role] = {}
    pairs = 0
    for shape in shapes:
        left, top, right, bottom = shape.box
        level = order[bisect_left(middles, top) : bisect_right(middles, bottom)] if shape.ink is not Ink.LINE else []
        if (pairs := pairs + len(level)) > _MOST_PAIRS:
            return {at: role for at, role in found.items() if role is Role.OUT_OF_VIEW}
        for at in level:
            box = boxes[at]
            if box[2] < left or right < box[0]:
                continue
            slack = _SHADOW * runs[at].font.size
            holds = shape.is_opaque and left - slack <= box[0] and box[2] <= right + slack
            holds = holds and top <= box[1] and box[3] <= bottom
            if at < shape.after:
                if holds:
                    found[at] = Role.OUT_OF_VIEW
            elif holds and shape.colour == runs[at].colour:
                found[at] = Role.HIDDEN
            else:
                found.pop(at, None)
    return found


def _without_shadows(runs: Sequence[Run], shown: Sequence[int]) -> dict[int, Run]:
    """The runs by their indexes, with only the last of those that have one text at one place."""
    kept: dict[int, Run] = {}
    latest: dict[tuple[str, int, int], int] = {}
    for at in shown:
        run = kept[at] = runs[at]
        # Two narrow letters that are drawn one by one lie closer than a shadow does.
        reach = min(_SHADOW * run.font.size, run.edges[-1] / 2) or run.font.size
        column, row = (round(place / reach / 2) for place in run.origin)
        for near in [(run.text, column + x, row + y) for x in (-1, 0, 1) for y in (-1, 0, 1)]:
            other = kept.get(before := latest.get(near, -1))
            if (
                other
                and other.angle == run.angle
                and all(abs(other.origin[i] - run.origin[i]) <= reach for i in (0, 1))
            ):
                # Text that runs over several cells is drawn once in each.
                wider = (*map(min, run.clip[:2], other.clip[:2]), *map(max, run.clip[2:], other.clip[2:]))
                kept[at] = run._replace(clip=(wider[0], wider[1], wider[2], wider[3]))
                del kept[before]
        latest[run.text, column, row] = at
    return kept


def _cut(run: Run, view: Rectangle) -> Iterator[tuple[Run, Role]]:
    words, start = [], 0
    for word in run.text.split(" "):
        words.append((start, end := start + len(word), is_real(intersection(box_of(run, start, end), view))))
        start = end + 1
    for is_seen, group in groupby(words, lambda word: word[2]):
        alike = list(group)
        start, end = alike[0][0], alike[-1][1]
        piece = run._replace(text=run.text[start:end], edges=run.edges[start : end + 1])
        yield piece, Role.BODY if is_seen else Role.OUT_OF_VIEW
