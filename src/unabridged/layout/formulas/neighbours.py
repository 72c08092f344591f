"""Finds what belongs to a box by where it lies: what a bar covers, an operator's limits, a bracket's partner."""

from collections.abc import Callable, Iterator, Sequence

from unabridged.layout.formulas.boxes import (
    LEFT,
    OPERATORS,
    OVERLAP,
    SMALLER,
    Box,
    Plane,
    Role,
    columns,
    merged,
    overlap,
)
from unabridged.layout.formulas.rows import MOST_DEPTH
from unabridged.layout.formulas.symbols import BARS, CLOSING, INTEGRALS, OPENING

#: The two sides of something, as the direction in which heights grow there.
ABOVE, BELOW = -1, 1

#: In ems: how far an accent lies from its letter, a limit from its operator, and a numerator from its bar.
ACCENT_GAP, LIMIT_GAP, BAR_GAP = 0.4, 0.55, 0.8
#: In ems: how far what a bar covers may reach past its ends, and how far off centre a limit may lie.
OVERHANG, _OFF_CENTRE = 0.2, 0.13
#: In ems: the widest limit, the widest gap within one, and the least between two.
_WIDEST_LIMIT, _WITHIN_LIMIT, _BETWEEN_LIMITS = 24, 0.45, 0.08
_MOST_LIMIT_LINES = 4
#: In ems: how far apart axes lie that are the same, and how far from a box its neighbour in a line lies.
OFF_AXIS, _NEIGHBOUR_GAP = 0.1, 0.7
#: In ems: how far the ends of things lie apart that meet or match: a root and its rule, or two brackets.
MEETING = 0.25


def gap_to(box: Box, other: Box, side: int) -> float:
    """How far the ink of `other` lies from that of `box`, on one side of it."""
    return other.ink_top - box.ink_bottom if side == BELOW else box.ink_top - other.ink_bottom


def beside(plane: Plane, box: Box, side: int, reach: float) -> list[Box]:
    """The boxes that lie on one side of a box, within some ems."""
    return [other for other in plane.around(box, 0, reach) if gap_to(box, other, side) > -2 * OVERLAP * plane.em]


def is_covered(box: Box, left: float, right: float) -> bool:
    slack = OVERHANG * box.size
    return left - slack < box.left and box.right < right + slack and left < box.ink_middle < right


def nearest_covered(plane: Plane, box: Box, side: int, reach: float) -> Box | None:
    """The nearest of what a box covers on one side, unless a rule is nearer."""
    found = [
        other
        for other in beside(plane, box, side, reach)
        if is_covered(other, box.left, box.right) or (other.role is Role.RULE and other.left < box.middle < other.right)
    ]
    nearest = min(found, key=lambda other: gap_to(box, other, side), default=None)
    return nearest if nearest and nearest.role is not Role.RULE else None


def grown(plane: Plane, seeds: Sequence[Box], left: float, right: float, fits: Callable[[Box], bool]) -> list[Box]:
    """Some boxes of a line, with all else of that line that lies between two places and fits."""
    found = dict.fromkeys(seeds)
    slack = OVERLAP * plane.em
    for _ in range(MOST_DEPTH):  # each round reaches one more level of scripts
        top, bottom = min(box.top for box in found), max(box.bottom for box in found)
        near = plane.touching(left, top + slack, right, bottom - slack)
        if not (more := [box for box in near if box not in found and is_covered(box, left, right) and fits(box)]):
            break
        found |= dict.fromkeys(more)
    return list(found)


def covered(plane: Plane, box: Box, side: int, reach: float) -> list[Box]:
    """The line that a bar, a brace or an arrow covers on one side."""

    def fits(other: Box) -> bool:
        return side * (other.ink_top + other.ink_bottom - box.ink_top - box.ink_bottom) > 0

    if not (nearest := nearest_covered(plane, box, side, reach)) or not fits(nearest):
        return []
    # A font has only some widths of a brace.
    slack = 2 * OVERHANG * plane.em if box.role is Role.BRACE else 0
    found = grown(plane, [nearest], box.left - slack, box.right + slack, fits)
    return [other for other in found if other.role not in OPERATORS or is_covered(other, box.left, box.right)]


def limit_of(plane: Plane, base: Box, side: int, size: float) -> list[Box]:
    """The lines of type smaller than `size` that are centred on one side of a box."""
    found: list[Box] = []
    edge, reach = base, LIMIT_GAP
    for _ in range(_MOST_LIMIT_LINES):
        if not (line := _centred_line(plane, edge, base.middle, side, size, reach)):
            break
        found += line
        edge, reach = merged(found, "", line[0]), ACCENT_GAP
    return list(dict.fromkeys(found))


def _centred_line(plane: Plane, edge: Box, middle: float, side: int, size: float, reach: float) -> list[Box]:
    em = plane.em

    def fits(box: Box) -> bool:
        is_small = box.size < SMALLER * size or box.role in (Role.RULE, Role.TALL)
        return is_small and gap_to(edge, box, side) > -OVERLAP * em

    near = [
        box
        for box in beside(plane, edge, side, reach)
        if abs(box.middle - middle) < (box.width + _WITHIN_LIMIT * em) / 2
    ]
    seed = min(near, key=lambda box: gap_to(edge, box, side), default=None)
    if not seed or not fits(seed) or (seed.role is Role.RULE and seed.width > edge.width - OVERHANG * em):
        return []
    runs = columns(_linked(plane, seed, fits), _BETWEEN_LIMITS * em)
    # Another limit or a script may stand close by, so this one is the most that is centred.
    at = next(at for at, run in enumerate(runs) if seed in run)
    for first in range(at + 1):
        for last in reversed(range(at, len(runs))):
            right = max(box.right for box in runs[last])
            if abs((runs[first][0].left + right) / 2 - middle) < _OFF_CENTRE * em + _lean(edge):
                line = [box for run in runs[first : last + 1] for box in run]
                return [] if _is_taken(plane, line, edge, side) else line
    return []


def _linked(plane: Plane, seed: Box, fits: Callable[[Box], bool]) -> list[Box]:
    """The boxes that fit and make one line with a box, with any fractions in it."""
    found, reach = [seed], _WIDEST_LIMIT * plane.em / 2
    seen = {seed}
    for box in found:
        is_rule = box.role is Role.RULE
        for other in plane.around(box, 0, OVERHANG) if is_rule else plane.around(box, _WITHIN_LIMIT, 0):
            is_level = is_rule or other.role is Role.RULE or overlap(box, other) > OVERLAP * plane.em
            if other not in seen and is_level and fits(other) and abs(other.middle - seed.middle) < reach:
                seen.add(other)
                found.append(other)
    return found


def _lean(box: Box) -> float:
    """How far the limits of an integral are shifted, as it leans."""
    return box.width / 3 if box.text and box.text in INTEGRALS else 0


def _is_taken(plane: Plane, line: Sequence[Box], edge: Box, side: int) -> bool:
    """Whether some small type is a script, a limit or part of a fraction in the next line of the formula."""
    whole = merged(line, "", line[0])
    for other in plane.around(whole, _BETWEEN_LIMITS, LIMIT_GAP):
        if other in line or side * (other.top + other.bottom - edge.top - edge.bottom) <= 0:
            continue
        is_base = other.middle < whole.left and other.size * SMALLER > whole.size
        if is_base and overlap(other, whole) > 4 * OVERLAP * plane.em and gap_to(edge, other, side) > 0:
            return True
        is_centred = abs(other.middle - whole.middle) < _OFF_CENTRE * plane.em
        is_nearer = 0 < gap_to(whole, other, side) < gap_to(edge, whole, side)
        if other.role in (Role.LARGE, Role.RULE) and is_centred and is_nearer:
            return True
    return False


def _has_neighbour(plane: Plane, box: Box, fits: Callable[[Box], bool]) -> bool:
    """Whether something that fits stands close to the left or the right of a box."""
    return any(
        not box.left < other.middle < box.right and fits(other) for other in plane.around(box, _NEIGHBOUR_GAP, 0)
    )


def is_on_axis(plane: Plane, box: Box, axis: float, size: float) -> bool:
    """Whether a box has a neighbour of at least some size, whose axis lies at some height."""

    def fits(other: Box) -> bool:
        return other.role is not Role.RULE and abs(other.axis - axis) < OFF_AXIS * size and other.size > SMALLER * size

    return _has_neighbour(plane, box, fits)


def is_bar(plane: Plane, rule: Box, above: Box, below: Box) -> bool:
    """Whether a rule is surely a fraction's: it has small type centred on both sides, or lies on a line's axis."""
    em, size = plane.em, max(above.size, below.size)
    if size < SMALLER * em and max(abs(side.middle - rule.middle) for side in (above, below)) < _OFF_CENTRE * em:
        return True
    return is_on_axis(plane, rule, rule.top, size)


def carries_on(plane: Plane, part: Box, rule: Box) -> bool:
    """Whether the line of what a rule covers goes on beside it, where no such rule is."""

    def fits(box: Box) -> bool:
        if (
            box.role is Role.RULE
            or abs(box.baseline - part.baseline) > OVERLAP / 2 * part.size
            or box.size < SMALLER * part.size
        ):
            return False
        level = plane.touching(box.middle, rule.top - OFF_AXIS * part.size, box.middle, rule.top + OFF_AXIS * part.size)
        return not any(other.role is Role.RULE for other in level)

    return _has_neighbour(plane, merged([part, rule], "", part), fits)


def bracket_spans(plane: Plane) -> Iterator[tuple[float, Box, Box | None]]:
    """The pairs of tall brackets, which have one height and one axis, and the brackets that have no partner."""
    em = plane.em
    levels: list[list[Box]] = []
    for box in sorted((box for box in plane if box.role is Role.TALL), key=lambda box: box.axis):
        if not levels or box.axis - levels[-1][-1].axis > OFF_AXIS * em:
            levels.append([])
        levels[-1].append(box)
    alone: list[Box] = []
    for level in levels:
        opened: list[Box] = []
        for box in sorted(level, key=LEFT):
            if box.text in CLOSING or box.text in BARS:
                # Bars that have no partner may stand between two brackets.
                for at in range(len(opened) - 1, max(len(opened) - MOST_DEPTH, 0) - 1, -1):
                    other = opened[at]
                    is_alike = abs(other.height - box.height) < MEETING * em
                    if is_alike and (other.text == box.text if box.text in BARS else other.text not in BARS or at == 0):
                        yield box.right - other.left, other, box
                        del opened[at:]
                        break
                    if box.text in BARS and other.text not in BARS:
                        opened.append(box)
                        break
                else:
                    (opened if box.text in BARS else alone).append(box)
            elif box.text in OPENING:
                opened.append(box)
        alone += opened
    left, right = min(map(LEFT, plane), default=0), max((box.right for box in plane), default=0)
    for box in alone:
        if box.text not in BARS:
            yield right - box.left if box.text in OPENING else box.right - left, box, None


def small_array_end(plane: Plane, opening: Box) -> Box | None:
    """The partner of an ordinary bracket, if they hold only small type on two lines, as an inline binomial does."""
    left, em = opening.right + OVERLAP * plane.em, plane.em
    sides: set[bool] = set()
    for box in sorted(plane.touching(left, opening.top, left + _WIDEST_LIMIT * em / 2, opening.bottom), key=LEFT):
        if box.size > SMALLER * opening.size:
            return box if box.role is Role.BRACKET and box.text in CLOSING and len(sides) > 1 else None
        if abs(box.axis - opening.axis) < OFF_AXIS * em:
            return None
        sides.add(box.axis < opening.axis)
    return None


def between(plane: Plane, bracket: Box, left: float, right: float) -> list[Box]:
    """What stands between two places, at the height of a bracket."""
    slack = 2 * OVERLAP * plane.em
    seeds = plane.touching(left, bracket.top + slack, right, bracket.bottom - slack)
    seeds = [box for box in seeds if is_covered(box, left, right)]
    return grown(plane, seeds, left, right, lambda _: True) if seeds else []
