"""Finds what stands over, under or inside something else: accents, limits, fractions, roots and brackets.

Each becomes one box, from the narrowest to the widest, so that what it holds is a plain line by then.
"""

from collections.abc import Callable, Iterator, Sequence

from unabridged.latex import ACCENTS, joined, optional, root, scripts
from unabridged.layout.formulas import arrays
from unabridged.layout.formulas.boxes import (
    LEFT,
    OPERATORS,
    OVERLAP,
    SMALLER,
    Box,
    Plane,
    Role,
    centred,
    columns,
    merged,
    overlap,
)
from unabridged.layout.formulas.rows import MOST_DEPTH, row
from unabridged.layout.formulas.symbols import BARS, CLOSING, INTEGRALS, OPENING, join_words

#: The two sides of something, as the direction in which heights grow there.
ABOVE, BELOW = -1, 1

#: In ems: how far an accent lies from its letter, a limit from its operator, and a numerator from its bar.
_ACCENT_GAP, _LIMIT_GAP, _BAR_GAP = 0.4, 0.55, 0.8
#: In ems: how far what a bar covers may reach past its ends, and how far off centre a limit may lie.
_OVERHANG, _OFF_CENTRE = 0.2, 0.13
#: In ems: the widest limit, the widest gap within one, and the least between two.
_WIDEST_LIMIT, _WITHIN_LIMIT, _BETWEEN_LIMITS = 24, 0.45, 0.08
_MOST_LIMIT_LINES = 4
#: In ems: how far apart axes lie that are the same, and how far from a box its neighbour in a line lies.
_OFF_AXIS, _NEIGHBOUR_GAP = 0.1, 0.7
#: In ems: how far the ends of things lie apart that meet or match: a root and its rule, or two brackets.
_MEETING = 0.25
#: In ems: an accent that is wider than this is a wide one; and how far one is shifted over a letter that leans.
_WIDE, _SKEW = 0.52, 0.05
#: The widest degree of a root in ems, and the share of the sign's height at which its hook lies.
_WIDEST_DEGREE, _HOOK = 2, 0.7
#: In ems: the baselines of a binomial coefficient lie further apart than this, and those of a matrix less far.
_BINOMIAL_PITCH = 1.29

_WIDE_ACCENTS = {"ˆ": r"\widehat", "˜": r"\widetilde", "¯": r"\overline", "\u20d7": r"\overrightarrow"}
_ARROW_ACCENTS = (
    dict.fromkeys("→⟶", "rightarrow") | dict.fromkeys("←⟵", "leftarrow") | dict.fromkeys("↔⟷", "leftrightarrow")
)
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix"}


def formula(plane: Plane) -> Box:
    """One box for all the symbols and rules of a formula."""
    for accent in plane.each(sorted(plane, key=lambda box: -box.bottom)):
        if accent.role is Role.ACCENT and accent.width < _WIDE * accent.size:
            _accent(plane, accent, 0)
    join_words(plane)
    return arrays.block(_lines(plane, 0), plane.em, 0)


def _lines(plane: Plane, depth: int) -> list[list[Box]]:
    """The lines of a plane, once every structure in it is one box."""
    if depth <= MOST_DEPTH:
        for box in plane.each(sorted(plane, key=LEFT)):
            if box.role in (Role.LARGE, Role.FUNCTION, Role.WORD) and not box.has_limits:
                _limits(plane, box, depth)
        for _, box, partner in sorted(_spans(plane), key=lambda span: span[0]):
            if box in plane and (not partner or partner in plane):
                if partner:
                    _bracketed(plane, box, partner, depth)
                else:
                    _BUILDERS[box.role](plane, box, depth)
    # A rule that belongs to nothing has no LaTeX, and would only upset the lines.
    boxes = [box for box in plane if box.role is not Role.RULE] or list(plane)
    boxes[0].is_sound &= all(box.role is not Role.RULE for box in plane)
    return arrays.lines(boxes, plane.em)


def _group(boxes: Sequence[Box], em: float, depth: int) -> Box:
    """One box for what a structure holds."""
    return arrays.block(_lines(Plane(boxes, em), depth + 1), em, depth + 1)


def _spans(plane: Plane) -> Iterator[tuple[float, Box, Box | None]]:
    """Each box that may span others, after the width that it spans, and with the bracket that closes it."""
    for box in plane:
        if box.role is Role.RULE:
            # A line over a numerator or a denominator may be as wide as the fraction's bar, but lies closer.
            near = [(side, _nearest(plane, box, side, _BAR_GAP)) for side in (ABOVE, BELOW)]
            gaps = [_gap(box, other, side) for side, other in near if other]
            yield box.width + OVERLAP * (gaps[0] if len(gaps) == 1 else plane.em), box, None
        elif box.role in (Role.ACCENT, Role.BRACE):
            yield box.width + _OVERHANG * plane.em * (box.role is Role.BRACE), box, None
        elif box.role is Role.RELATION:
            yield box.width, box, None
        elif box.role is Role.BRACKET and box.text in OPENING and (closing := _small_array_end(plane, box)):
            yield closing.right - box.left, box, closing
    yield from _bracket_spans(plane)


# What lies over or under something.


def _gap(box: Box, other: Box, side: int) -> float:
    """How far the ink of `other` lies from that of `box`, on one side of it."""
    return other.ink_top - box.ink_bottom if side == BELOW else box.ink_top - other.ink_bottom


def _beside(plane: Plane, box: Box, side: int, reach: float) -> list[Box]:
    """The boxes that lie on one side of a box, within some ems."""
    return [other for other in plane.around(box, 0, reach) if _gap(box, other, side) > -2 * OVERLAP * plane.em]


def _is_covered(box: Box, left: float, right: float) -> bool:
    slack = _OVERHANG * box.size
    return left - slack < box.left and box.right < right + slack and left < box.ink_middle < right


def _nearest(plane: Plane, box: Box, side: int, reach: float) -> Box | None:
    """The nearest of what a box covers on one side, unless a rule is nearer."""
    found = [
        other
        for other in _beside(plane, box, side, reach)
        if _is_covered(other, box.left, box.right)
        or (other.role is Role.RULE and other.left < box.middle < other.right)
    ]
    nearest = min(found, key=lambda other: _gap(box, other, side), default=None)
    return nearest if nearest and nearest.role is not Role.RULE else None


def _grown(plane: Plane, seeds: Sequence[Box], left: float, right: float, fits: Callable[[Box], bool]) -> list[Box]:
    """Some boxes of a line, with all else of that line that lies between two places and fits."""
    found = dict.fromkeys(seeds)
    slack = OVERLAP * plane.em
    for _ in range(MOST_DEPTH):  # each round reaches one more level of scripts
        top, bottom = min(box.top for box in found), max(box.bottom for box in found)
        near = plane.touching(left, top + slack, right, bottom - slack)
        if not (more := [box for box in near if box not in found and _is_covered(box, left, right) and fits(box)]):
            break
        found |= dict.fromkeys(more)
    return list(found)


def _covered(plane: Plane, box: Box, side: int, reach: float) -> list[Box]:
    """The line that a bar, a brace or an arrow covers on one side."""

    def fits(other: Box) -> bool:
        return side * (other.ink_top + other.ink_bottom - box.ink_top - box.ink_bottom) > 0

    if not (nearest := _nearest(plane, box, side, reach)) or not fits(nearest):
        return []
    # A font has only some widths of a brace.
    slack = 2 * _OVERHANG * plane.em if box.role is Role.BRACE else 0
    found = _grown(plane, [nearest], box.left - slack, box.right + slack, fits)
    return [other for other in found if other.role not in OPERATORS or _is_covered(other, box.left, box.right)]


def _accent(plane: Plane, accent: Box, depth: int) -> None:
    def distance(box: Box) -> float:
        return abs(box.ink_middle + _SKEW * box.size - accent.middle) + max(_gap(accent, box, BELOW), 0)

    def is_under(box: Box) -> bool:
        return box.ink_top > accent.ink_top

    is_wide = accent.width >= _WIDE * accent.size
    least = 0 if is_wide else SMALLER * min(accent.size, plane.em)
    near = filter(is_under, plane.around(accent, _OVERHANG, _ACCENT_GAP))
    under = [box for box in near if box.role not in (Role.RULE, Role.ACCENT) and box.size > least]
    if not under:
        return
    parts = [min(under, key=distance)]
    if is_wide:
        slack = _OVERHANG * accent.size
        parts = _grown(plane, parts, accent.left - slack, accent.right + slack / 2, is_under)
    base = _group(parts, plane.em, depth) if len(parts) > 1 else parts[0]
    command = ACCENTS[accent.text]
    command = _WIDE_ACCENTS.get(accent.text, command) if len(parts) > 1 else command
    box = merged([base, accent], f"{command}{{{base.latex}}}", base)
    box.left, box.right, box.ink = base.left, base.right, (box.ink_top, box.ink_bottom, accent.middle)
    plane.replace([*parts, accent], box)


def _brace(plane: Plane, brace: Box, depth: int) -> None:
    side = BELOW if brace.text == "⏞" else ABOVE
    if not (parts := _covered(plane, brace, side, _BAR_GAP)):
        return
    base = _group(parts, plane.em, depth)
    command = r"\overbrace" if side == BELOW else r"\underbrace"
    box = plane.replace([*parts, brace], merged([base, brace], f"{command}{{{base.latex}}}", base))
    if label := _limit(plane, box, -side, plane.em):
        written = _stack(label, plane.em, depth)
        latex = box.latex + (scripts("", written.latex) if side == BELOW else scripts(written.latex, ""))
        plane.replace([box, *label], merged([box, written], latex, box)).has_limits = True


# Limits, and the labels of relations.


def _limit(plane: Plane, base: Box, side: int, size: float) -> list[Box]:
    """The lines of type smaller than `size` that are centred on one side of a box."""
    found: list[Box] = []
    edge, reach = base, _LIMIT_GAP
    for _ in range(_MOST_LIMIT_LINES):
        if not (line := _centred_line(plane, edge, base.middle, side, size, reach)):
            break
        found += line
        edge, reach = merged(found, "", line[0]), _ACCENT_GAP
    return list(dict.fromkeys(found))


def _centred_line(plane: Plane, edge: Box, middle: float, side: int, size: float, reach: float) -> list[Box]:
    em = plane.em

    def fits(box: Box) -> bool:
        return (box.size < SMALLER * size or box.role in (Role.RULE, Role.TALL)) and _gap(
            edge, box, side
        ) > -OVERLAP * em

    near = [
        box
        for box in _beside(plane, edge, side, reach)
        if abs(box.middle - middle) < (box.width + _WITHIN_LIMIT * em) / 2
    ]
    seed = min(near, key=lambda box: _gap(edge, box, side), default=None)
    if not seed or not fits(seed) or (seed.role is Role.RULE and seed.width > edge.width - _OVERHANG * em):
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
        for other in plane.around(box, 0, _OVERHANG) if is_rule else plane.around(box, _WITHIN_LIMIT, 0):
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
    for other in plane.around(whole, _BETWEEN_LIMITS, _LIMIT_GAP):
        if other in line or side * (other.top + other.bottom - edge.top - edge.bottom) <= 0:
            continue
        if (
            other.middle < whole.left
            and other.size * SMALLER > whole.size
            and overlap(other, whole) > 4 * OVERLAP * plane.em
            and _gap(edge, other, side) > 0
        ):
            return True
        is_centred = abs(other.middle - whole.middle) < _OFF_CENTRE * plane.em
        if (
            other.role in (Role.LARGE, Role.RULE)
            and is_centred
            and 0 < _gap(whole, other, side) < _gap(edge, whole, side)
        ):
            return True
    return False


def _stack(boxes: Sequence[Box], em: float, depth: int) -> Box:
    return arrays.stack(_lines(Plane(boxes, em), depth + 1), em, depth + 1)


def _limits(plane: Plane, operator: Box, depth: int) -> None:
    """Gives a large operator, or a name such as lim, the limits that stand over and under it."""
    choices = [[operator]]
    if operator.role is not Role.LARGE:
        names = [box for box in plane.around(operator, _MEETING, 0) if box.role in (Role.FUNCTION, Role.WORD)]
        names = [
            box for box in names if box.left > operator.left and abs(box.axis - operator.axis) < OVERLAP * box.size
        ]
        choices[:0] = [[operator, box] for box in names]
    for parts in choices:
        base = merged(parts, "", operator) if len(parts) > 1 else operator
        size = plane.em if operator.role is Role.LARGE else operator.size
        lower, upper = (
            _limit(plane, base, BELOW, size),
            _limit(plane, base, ABOVE, size) if operator.role is Role.LARGE else [],
        )
        if lower or upper:
            limits = [_stack(side, plane.em, depth) if side else None for side in (lower, upper)]
            latex = _operator_name(parts) + scripts(*(limit.latex if limit else "" for limit in limits))
            box = merged([*parts, *filter(None, limits)], latex, operator, Role.LARGE)
            plane.replace([*parts, *lower, *upper], box).has_limits = True
            return


def _operator_name(parts: Sequence[Box]) -> str:
    name = r"\,".join(part.text for part in parts)
    if name in (r"lim\,inf", r"lim\,sup"):
        return "\\" + name.replace(r"\,", "")
    if len(parts) > 1 or parts[0].role is Role.WORD:
        return rf"\operatorname*{{{name}}}"
    return parts[0].latex + (r"\limits" if name in INTEGRALS else "")


def _relation(plane: Plane, sign: Box, depth: int) -> None:
    """Makes an accent of an arrow that lies over letters, and gives any other relation its labels."""
    arrow = _ARROW_ACCENTS.get(sign.text)
    if arrow and not _is_on_axis(plane, sign, sign.axis, sign.size):
        parts = _covered(plane, sign, BELOW, _ACCENT_GAP)
        if parts and max(part.size for part in parts) > SMALLER * sign.size:
            base = _group(parts, plane.em, depth)
            command = (
                r"\vec" if len(parts) == 1 and sign.text == "→" and sign.width < 0.8 * base.size else rf"\over{arrow}"
            )
            plane.replace([*parts, sign], merged([base, sign], f"{command}{{{base.latex}}}", base))
            return
    sides = [_limit(plane, sign, side, sign.size) for side in (BELOW, ABOVE)]
    if not any(sides):
        return
    below, above = labels = [_stack(side, plane.em, depth) if side else None for side in sides]
    if sign.text in ("⟶", "⟵"):
        latex = rf"\x{arrow}" + optional(below.latex if below else "") + f"{{{above.latex if above else ''}}}"
    else:
        latex = rf"\underset{{{below.latex}}}{{{sign.latex}}}" if below else sign.latex
        latex = rf"\overset{{{above.latex}}}{{{latex}}}" if above else latex
    plane.replace([sign, *sides[0], *sides[1]], merged([sign, *filter(None, labels)], latex, sign, Role.RELATION))


# Rules.


def _has_neighbour(plane: Plane, box: Box, fits: Callable[[Box], bool]) -> bool:
    """Whether something that fits stands close to the left or the right of a box."""
    return any(
        not box.left < other.middle < box.right and fits(other) for other in plane.around(box, _NEIGHBOUR_GAP, 0)
    )


def _is_on_axis(plane: Plane, box: Box, axis: float, size: float) -> bool:
    """Whether a box has a neighbour of at least some size, whose axis lies at some height."""

    def fits(other: Box) -> bool:
        return other.role is not Role.RULE and abs(other.axis - axis) < _OFF_AXIS * size and other.size > SMALLER * size

    return _has_neighbour(plane, box, fits)


def _rule(plane: Plane, rule: Box, depth: int) -> None:
    """Makes a root, a fraction, an overline or an underline of a rule."""
    em = plane.em
    for sign in plane.around(rule, _MEETING, _MEETING):
        if sign.role is Role.ROOT and max(abs(sign.top - rule.top), abs(sign.right - rule.left)) < _MEETING * em:
            _root(plane, sign, rule, depth)
            return
    sides = [_covered(plane, rule, side, _BAR_GAP) for side in (ABOVE, BELOW)]
    if any(_frame(plane, rule, parts, side, depth) for parts, side in zip(sides, (ABOVE, BELOW), strict=True) if parts):
        return
    above, below = (_group(side, em, depth) if side else None for side in sides)
    if above and below and not _is_bar(plane, rule, above, below):
        if _carries_on(plane, below, rule):
            above = None
        elif _carries_on(plane, above, rule):
            below = None
    if above and below:
        box = merged([above, below, rule], rf"\frac{{{above.latex}}}{{{below.latex}}}", rule)
        # The line between two rows of a table is no bar.
        box.is_sound &= max(abs(side.middle - rule.middle) for side in (above, below)) < em
        box.is_sound &= not all(arrays.is_row_vector(side, em) for side in sides)
        plane.replace([*sides[0], *sides[1], rule], centred(box, rule.top, max(above.size, below.size)))
    elif base := above or below:
        command = r"\underline" if above else r"\overline"
        box = merged([base, rule], f"{command}{{{base.latex}}}", base)
        box.is_sound &= rule.width - base.width < em
        plane.replace([*sides[not above], rule], box)


def _is_bar(plane: Plane, rule: Box, above: Box, below: Box) -> bool:
    """Whether a rule is surely a fraction's: it has small type centred on both sides, or lies on a line's axis."""
    em, size = plane.em, max(above.size, below.size)
    if size < SMALLER * em and max(abs(side.middle - rule.middle) for side in (above, below)) < _OFF_CENTRE * em:
        return True
    return _is_on_axis(plane, rule, rule.top, size)


def _frame(plane: Plane, rule: Box, parts: Sequence[Box], side: int, depth: int) -> bool:
    """Makes one box of a frame and what it holds, if a rule is the top or the bottom of one."""
    em, inside = plane.em, merged(parts, "", parts[0])
    if min(inside.left - rule.left, rule.right - inside.right) < _OVERHANG * em:
        return False
    for other in _beside(plane, inside, side, _LIMIT_GAP):
        is_twin = other.role is Role.RULE and abs(other.left - rule.left) + abs(other.right - rule.right) < OVERLAP * em
        if (
            is_twin
            and other not in (rule, *parts)
            and abs(_gap(rule, inside, side) - _gap(inside, other, side)) < _OVERHANG * em
        ):
            base = _group(parts, em, depth)
            plane.replace([rule, *parts, other], merged([rule, base, other], rf"\boxed{{{base.latex}}}", base))
            return True
    return False


def _carries_on(plane: Plane, part: Box, rule: Box) -> bool:
    """Whether the line of what a rule covers goes on beside it, where no such rule is."""

    def fits(box: Box) -> bool:
        if (
            box.role is Role.RULE
            or abs(box.baseline - part.baseline) > OVERLAP / 2 * part.size
            or box.size < SMALLER * part.size
        ):
            return False
        level = plane.touching(
            box.middle, rule.top - _OFF_AXIS * part.size, box.middle, rule.top + _OFF_AXIS * part.size
        )
        return not any(other.role is Role.RULE for other in level)

    return _has_neighbour(plane, merged([part, rule], "", part), fits)


def _root(plane: Plane, sign: Box, rule: Box, depth: int) -> None:
    em = plane.em
    inside = plane.touching(rule.left, rule.top, rule.right, sign.bottom - 2 * OVERLAP * em)

    def fits(box: Box) -> bool:
        return box is not rule and box is not sign and box.ink_top + box.ink_bottom > 2 * rule.top

    if not (seeds := [box for box in inside if fits(box) and _is_covered(box, rule.left, rule.right)]):
        return
    parts = _grown(plane, seeds, rule.left, rule.right, fits)
    base = _group(parts, em, depth)
    size = SMALLER * (em if base.is_centred else base.size)
    beside = [box for box in plane.around(sign, _WIDEST_DEGREE, 0) if box.middle < rule.left and box not in parts]
    small = [box for box in beside if box.size < size and sign.top < box.baseline < sign.top + _HOOK * sign.height]
    # The degree ends over the sign's hook, and may start well before it.
    raised: list[Box] = []
    for box in sorted(small, key=lambda box: -box.right):
        is_level = bool(raised) and abs(box.baseline - raised[0].baseline) < OVERLAP * box.size
        if box.right > (raised[-1].left - _OVERHANG * em * is_level if raised else sign.left + 3 * OVERLAP * sign.size):
            raised.append(box)
    degree = [_group(raised, em, depth)] if raised else []
    box = merged([sign, rule, base, *degree], root(base.latex, degree[0].latex if degree else ""), base)
    plane.replace([sign, rule, *parts, *raised], box)


# Brackets.


def _bracket_spans(plane: Plane) -> Iterator[tuple[float, Box, Box | None]]:
    """The pairs of tall brackets, which have one height and one axis, and the brackets that have no partner."""
    em = plane.em
    levels: list[list[Box]] = []
    for box in sorted((box for box in plane if box.role is Role.TALL), key=lambda box: box.axis):
        if not levels or box.axis - levels[-1][-1].axis > _OFF_AXIS * em:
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
                    is_alike = abs(other.height - box.height) < _MEETING * em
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


def _small_array_end(plane: Plane, opening: Box) -> Box | None:
    """The partner of an ordinary bracket, if they hold only small type on two lines, as an inline binomial does."""
    left, em = opening.right + OVERLAP * plane.em, plane.em
    sides: set[bool] = set()
    for box in sorted(plane.touching(left, opening.top, left + _WIDEST_LIMIT * em / 2, opening.bottom), key=LEFT):
        if box.size > SMALLER * opening.size:
            return box if box.role is Role.BRACKET and box.text in CLOSING and len(sides) > 1 else None
        if abs(box.axis - opening.axis) < _OFF_AXIS * em:
            return None
        sides.add(box.axis < opening.axis)
    return None


def _between(plane: Plane, bracket: Box, left: float, right: float) -> list[Box]:
    """What stands between two places, at the height of a bracket."""
    slack = 2 * OVERLAP * plane.em
    seeds = plane.touching(left, bracket.top + slack, right, bracket.bottom - slack)
    seeds = [box for box in seeds if _is_covered(box, left, right)]
    return _grown(plane, seeds, left, right, lambda _: True) if seeds else []


def _bracketed(plane: Plane, opening: Box, closing: Box, depth: int) -> None:
    em = plane.em
    if not (parts := _between(plane, opening, opening.right, closing.left)):
        return
    first = min(parts, key=LEFT)
    found = _lines(Plane(parts, em), depth + 1)
    pair, size = opening.text + closing.text, max(part.size for part in parts)
    if opening.text in BARS and first.size < SMALLER * size and first.axis > opening.axis + 2 * _OFF_AXIS * em:
        return  # a bar with a subscript, which tells where something is evaluated
    is_pair = len(found) == 2 and pair == "()" and arrays.is_one_column(found, em)
    rows = [row(line, em, depth + 1) for line in found] if is_pair else []
    if rows and _is_binomial(rows, em):
        latex, inner = rf"\binom{{{rows[0].latex}}}{{{rows[1].latex}}}", merged(rows, "", rows[0])
    elif pair in _MATRICES and (len(found) > 1 or arrays.is_row_vector(found[0], em)):
        inner = arrays.table(found, _MATRICES[pair], em, depth + 1)
        latex = inner.latex
    else:
        inner = arrays.table(found, "matrix", em, depth + 1) if len(found) > 1 else row(found[0], em, depth + 1)
        latex = joined([r"\left", opening.latex, inner.latex, r"\right", closing.latex])
    box = centred(merged([opening, inner, closing], latex, inner), opening.axis, size)
    plane.replace([opening, *parts, closing], box)


def _is_binomial(rows: Sequence[Box], em: float) -> bool:
    top, bottom = rows
    return max(top.size, bottom.size) < SMALLER * em or (
        bottom.baseline - top.baseline > _BINOMIAL_PITCH * em and not top.is_centred and not bottom.is_centred
    )


def _cases(plane: Plane, bracket: Box, depth: int) -> None:
    """Makes one box of a bracket that has no partner, and the lines that it gathers."""
    em, is_opening = plane.em, bracket.text in OPENING
    left, right = (
        (bracket.right, max(box.right for box in plane)) if is_opening else (min(map(LEFT, plane)), bracket.left)
    )
    parts = _between(plane, bracket, left, right)
    # What follows the cases, or comes before them, stands on the axis and may join their lines.
    parts.sort(key=lambda box: box.left if is_opening else -box.right)

    def is_outside(box: Box) -> bool:
        return abs(box.axis - bracket.axis) < _OFF_AXIS * em

    last = max(
        (at for at, box in enumerate(parts) if not is_outside(box) and box.size > SMALLER * em), default=len(parts) - 1
    )
    choices = [parts, parts[: last + 1]] if parts else []
    parts = max(choices, key=lambda choice: len(arrays.lines(choice, em)), default=[])
    if len(found := arrays.lines(parts, em)) < 2:
        return
    if bracket.text == "{":
        inner = arrays.table(found, "cases", em, depth + 1)
        latex = inner.latex
    else:
        inner = arrays.block(found, em, depth + 1)
        inner.is_sound &= bracket.text in "[]}"
        latex = (
            rf"\left{bracket.latex} {inner.latex} \right."
            if is_opening
            else rf"\left. {inner.latex} \right{bracket.latex}"
        )
    plane.replace([bracket, *parts], centred(merged([bracket, inner], latex, inner), bracket.axis, inner.size))


_BUILDERS: dict[Role, Callable[[Plane, Box, int], None]] = {
    Role.RULE: _rule,
    Role.ACCENT: _accent,
    Role.BRACE: _brace,
    Role.RELATION: _relation,
    Role.TALL: _cases,
}
