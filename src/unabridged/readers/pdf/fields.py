"""The values of a form as lines, where their widgets are and in the type of their labels."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from unabridged.layout.geometry import Line, Look
from unabridged.model import Rectangle
from unabridged.parsers.pdf.annotations import SWITCHES, Field
from unabridged.readers.pdf.places import Places

#: In points: how far a label lies to the left of its field, to the right of a button, and above or below.
_LEFT_REACH, _RIGHT_REACH, _UPRIGHT_REACH = 220, 24, 18
#: A widget may be thinner than its text, or lie a little off its line.
_SLACK = 3
_USUAL_SIZE = 10
#: In ems: the width of a character, the height of the type above and below its baseline, and the pitch of lines.
_ADVANCE, _ASCENT, _DESCENT, _PITCH = 0.5, 0.8, 0.2, 1.2
_LINE_END = re.compile("\r\n?|[\n\u2028\u2029]")


def placed(lines: list[Line], fields: Sequence[tuple[Field, Rectangle]]) -> tuple[list[Line], list[Field]]:
    """The lines with the values among them, and the fields that have no label near."""
    places = Places(lines)
    following: dict[int, list[Line]] = defaultdict(list)
    beside: dict[int, list[Line]] = defaultdict(list)
    unlabelled = []
    for field, box in fields:
        level = _beside(places, box, field.kind in SWITCHES)
        label = _above_or_below(places, box) if level is None else level
        if label is None:
            unlabelled.append(field)
            continue
        rows = list(_rows(field, box, lines[label], level is not None))
        if level is not None and len(rows) == 1:
            beside[label] += rows
        else:
            following[label] += rows
    return [row for at, line in enumerate(lines) for row in (_filled(line, beside[at]), *following[at])], unlabelled


def _beside(places: Places, box: Rectangle, is_button: bool) -> int | None:
    left, top, right, bottom = box
    near = []
    for at in places.between(top - _SLACK, min(bottom + _SLACK, top + 2 * _UPRIGHT_REACH)):
        line = places.lines[at]
        before = bisect_left(line.starts, left)
        if before and (gap := left - line.ends[before - 1]) < _LEFT_REACH:
            near.append((max(gap, 0), at))
        if is_button and before < len(line.starts) and (gap := line.starts[before] - right) < _RIGHT_REACH:
            near.append((gap - _RIGHT_REACH, at))
    return min(near)[1] if near else None


def _above_or_below(places: Places, box: Rectangle) -> int | None:
    left, top, right, bottom = box
    nearby = [*reversed(places.between(top - _UPRIGHT_REACH, bottom)), *places.between(bottom, bottom + _UPRIGHT_REACH)]
    return next((at for at in nearby if places.lines[at].starts[0] < right and left < places.lines[at].ends[-1]), None)


def _rows(field: Field, box: Rectangle, label: Line, level: bool) -> Iterator[Line]:
    left, top, right, bottom = box
    rows = [words for row in _LINE_END.split(field.text) if (words := row.split())]
    typed = len(rows)
    rows += [[sign] for sign in [_sign(field)] if sign]
    size = min(label.size, _USUAL_SIZE) if not level else label.size
    baseline = label.baseline if level else top + size
    pitch = min(_PITCH * size, max(bottom - top, size) / max(len(rows), 1))
    for number, words in enumerate(rows):
        look = Look(fixed_width=label.looks[0].fixed_width, generated=number >= typed)
        places = list(accumulate((len(word) + 1 for word in words), initial=0))
        step = min(_ADVANCE * size, max(right - left, 1) / places[-1])
        starts, ends = [left + step * at for at in places[:-1]], [left + step * (at - 0.6) for at in places[1:]]
        edges = baseline - _ASCENT * size, baseline + _DESCENT * size
        yield Line(words, starts, ends, [look] * len(words), *edges, baseline, size)
        baseline += pitch


def _sign(field: Field) -> str:
    if field.kind in SWITCHES:
        return "☑" if field.state else "☐"
    return "(signed)" if field.signed else ""


def _filled(line: Line, values: Sequence[Line]) -> Line:
    """Words are kept from overlapping, since a value is often typed over a row of dots."""
    if not values:
        return line
    ranked = sorted(
        (word for part in (line, *values) for word in zip(part.starts, part.ends, part.words, part.looks, strict=True)),
        key=lambda word: word[0],
    )
    starts, ends, words, looks = map(list, zip(*ranked, strict=True))
    ends = [*map(min, ends, starts[1:]), ends[-1]]
    return line.changed(words=words, starts=starts, ends=ends, looks=looks)
