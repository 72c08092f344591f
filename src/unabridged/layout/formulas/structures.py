"""Writes what stands over, under or inside something else: accents, limits, fractions, roots and brackets.

Each becomes one box, from the narrowest to the widest, so that what it holds is a plain line by then.
"""

from collections.abc import Callable, Iterator, Sequence

from unabridged.latex import ACCENTS, joined, optional, root, scripts
from unabridged.layout.formulas import arrays
from unabridged.layout.formulas.boxes import (
    LEFT,
    OVERLAP,
    SMALLER,
    Box,
    Plane,
    Role,
    centred,
    merged,
)
from unabridged.layout.formulas.neighbours import (
    ABOVE,
    ACCENT_GAP,
    BAR_GAP,
    BELOW,
    LIMIT_GAP,
    MEETING,
    OFF_AXIS,
    OVERHANG,
    beside,
    between,
    bracket_spans,
    carries_on,
    covered,
    gap_to,
    grown,
    is_bar,
    is_covered,
    is_on_axis,
    limit_of,
    nearest_covered,
    small_array_end,
)
from unabridged.layout.formulas.rows import MOST_DEPTH, row
from unabridged.layout.formulas.symbols import BARS, INTEGRALS, OPENING, join_words

#: In ems: the line between the rows of a matrix reaches further than this past their ends.
_CELL_MARGIN = 0.4
#: In ems: an accent that is wider than this is a wide one; and how far one is shifted over a letter that leans.
_WIDE, _SKEW = 0.52, 0.05
#: The widest degree of a root in ems, and the share of the sign's height at which its hook lies.
_WIDEST_DEGREE, _HOOK = 2, 0.7
#: In ems: the baselines of a binomial coefficient lie further apart than this, and those of a matrix less far.
_BINOMIAL_PITCH = 1.29

_WIDE_ACCENTS = {"ˆ": r"\widehat", "˜": r"\widetilde", "¯": r"\overline", "\u20d7": r"\overrightarrow"}
_ARROW_ACCENTS = dict(zip("→←↔⟶⟵⟷", 2 * ["rightarrow", "leftarrow", "leftrightarrow"], strict=True))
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
            near = [(side, nearest_covered(plane, box, side, BAR_GAP)) for side in (ABOVE, BELOW)]
            gaps = [gap_to(box, other, side) for side, other in near if other]
            yield box.width + OVERLAP * (gaps[0] if len(gaps) == 1 else plane.em), box, None
        elif box.role in (Role.ACCENT, Role.BRACE):
            yield box.width + OVERHANG * plane.em * (box.role is Role.BRACE), box, None
        elif box.role is Role.RELATION:
            yield box.width, box, None
        elif box.role is Role.BRACKET and box.text in OPENING and (closing := small_array_end(plane, box)):
            yield closing.right - box.left, box, closing
    yield from bracket_spans(plane)


# Accents and braces.


def _accent(plane: Plane, accent: Box, depth: int) -> None:
    """Makes one box of an accent and what lies under it."""

    def distance(box: Box) -> float:
        return abs(box.ink_middle + _SKEW * box.size - accent.middle) + max(gap_to(accent, box, BELOW), 0)

    def is_under(box: Box) -> bool:
        return box.ink_top > accent.ink_top

    is_wide = accent.width >= _WIDE * accent.size
    least = 0 if is_wide else SMALLER * min(accent.size, plane.em)
    near = filter(is_under, plane.around(accent, OVERHANG, ACCENT_GAP))
    under = [box for box in near if box.role not in (Role.RULE, Role.ACCENT) and box.size > least]
    if not under:
        return
    parts = [min(under, key=distance)]
    if is_wide:
        slack = OVERHANG * accent.size
        parts = grown(plane, parts, accent.left - slack, accent.right + slack / 2, is_under)
    base = _group(parts, plane.em, depth) if len(parts) > 1 else parts[0]
    command = ACCENTS[accent.text]
    command = _WIDE_ACCENTS.get(accent.text, command) if len(parts) > 1 else command
    box = merged([base, accent], f"{command}{{{base.latex}}}", base)
    box.left, box.right, box.ink = base.left, base.right, (box.ink_top, box.ink_bottom, accent.middle)
    plane.replace([*parts, accent], box)


def _brace(plane: Plane, brace: Box, depth: int) -> None:
    """Makes one box of a horizontal brace, what it covers and its label."""
    side = BELOW if brace.text == "⏞" else ABOVE
    if not (parts := covered(plane, brace, side, BAR_GAP)):
        return
    base = _group(parts, plane.em, depth)
    command = r"\overbrace" if side == BELOW else r"\underbrace"
    box = plane.replace([*parts, brace], merged([base, brace], f"{command}{{{base.latex}}}", base))
    if label := limit_of(plane, box, -side, plane.em):
        written = _stack(label, plane.em, depth)
        latex = box.latex + (scripts("", written.latex) if side == BELOW else scripts(written.latex, ""))
        plane.replace([box, *label], merged([box, written], latex, box)).has_limits = True


# Limits, and the labels of relations.


def _stack(boxes: Sequence[Box], em: float, depth: int) -> Box:
    return arrays.stack(_lines(Plane(boxes, em), depth + 1), em, depth + 1)


def _limits(plane: Plane, operator: Box, depth: int) -> None:
    """Gives a large operator, or a name such as lim, the limits that stand over and under it."""
    choices = [[operator]]
    if operator.role is not Role.LARGE:
        names = [box for box in plane.around(operator, MEETING, 0) if box.role in (Role.FUNCTION, Role.WORD)]
        names = [
            box for box in names if box.left > operator.left and abs(box.axis - operator.axis) < OVERLAP * box.size
        ]
        choices[:0] = [[operator, box] for box in names]
    for parts in choices:
        base = merged(parts, "", operator) if len(parts) > 1 else operator
        size = plane.em if operator.role is Role.LARGE else operator.size
        lower = limit_of(plane, base, BELOW, size)
        upper = limit_of(plane, base, ABOVE, size) if operator.role is Role.LARGE else []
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
    if arrow and not is_on_axis(plane, sign, sign.axis, sign.size):
        parts = covered(plane, sign, BELOW, ACCENT_GAP)
        if parts and max(part.size for part in parts) > SMALLER * sign.size:
            base = _group(parts, plane.em, depth)
            command = r"\vec" if len(parts) == 1 and sign.text == "→" else rf"\over{arrow}"
            plane.replace([*parts, sign], merged([base, sign], f"{command}{{{base.latex}}}", base))
            return
    sides = [limit_of(plane, sign, side, sign.size) for side in (BELOW, ABOVE)]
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


def _rule(plane: Plane, rule: Box, depth: int) -> None:
    """Makes a root, a fraction, an overline or an underline of a rule."""
    em = plane.em
    for sign in plane.around(rule, MEETING, MEETING):
        if sign.role is Role.ROOT and max(abs(sign.top - rule.top), abs(sign.right - rule.left)) < MEETING * em:
            _root(plane, sign, rule, depth)
            return
    sides = [covered(plane, rule, side, BAR_GAP) for side in (ABOVE, BELOW)]
    if all(sides) and _parts_rows(plane, rule, [*sides[0], *sides[1]]):
        first = min(sides[1], key=LEFT)
        plane.replace([rule, first], first).is_under_rule = True
        return
    if any(_frame(plane, rule, parts, side, depth) for parts, side in zip(sides, (ABOVE, BELOW), strict=True) if parts):
        return
    above, below = (_group(side, em, depth) if side else None for side in sides)
    if above and below and not is_bar(plane, rule, above, below):
        if carries_on(plane, below, rule):
            above = None
        elif carries_on(plane, above, rule):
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


def _parts_rows(plane: Plane, rule: Box, parts: Sequence[Box]) -> bool:
    """Whether a rule parts the rows of a matrix: it starts at a tall bracket, and overhangs more than a bar does."""
    overhang = min(min(map(LEFT, parts)) - rule.left, rule.right - max(part.right for part in parts))
    return overhang > _CELL_MARGIN * plane.em and any(box.role is Role.TALL for box in plane.around(rule, MEETING, 0))


def _frame(plane: Plane, rule: Box, parts: Sequence[Box], side: int, depth: int) -> bool:
    """Makes one box of a frame and what it holds, if a rule is the top or the bottom of one."""
    em, inside = plane.em, merged(parts, "", parts[0])
    if min(inside.left - rule.left, rule.right - inside.right) < OVERHANG * em:
        return False
    for other in beside(plane, inside, side, LIMIT_GAP):
        is_twin = other.role is Role.RULE and abs(other.left - rule.left) + abs(other.right - rule.right) < OVERLAP * em
        if (
            is_twin
            and other not in (rule, *parts)
            and abs(gap_to(rule, inside, side) - gap_to(inside, other, side)) < OVERHANG * em
        ):
            base = _group(parts, em, depth)
            plane.replace([rule, *parts, other], merged([rule, base, other], rf"\boxed{{{base.latex}}}", base))
            return True
    return False


def _root(plane: Plane, sign: Box, rule: Box, depth: int) -> None:
    """Makes one box of a root's sign and rule, what they hold, and its degree."""
    em = plane.em
    inside = plane.touching(rule.left, rule.top, rule.right, sign.bottom - 2 * OVERLAP * em)

    def fits(box: Box) -> bool:
        return box is not rule and box is not sign and box.ink_top + box.ink_bottom > 2 * rule.top

    if not (seeds := [box for box in inside if fits(box) and is_covered(box, rule.left, rule.right)]):
        return
    parts = grown(plane, seeds, rule.left, rule.right, fits)
    base = _group(parts, em, depth)
    size = SMALLER * (em if base.is_centred else base.size)
    near = [box for box in plane.around(sign, _WIDEST_DEGREE, 0) if box.middle < rule.left and box not in parts]
    small = [box for box in near if box.size < size and sign.top < box.baseline < sign.top + _HOOK * sign.height]
    # The degree ends over the sign's hook, and may start well before it.
    raised: list[Box] = []
    for box in sorted(small, key=lambda box: -box.right):
        is_level = bool(raised) and abs(box.baseline - raised[0].baseline) < OVERLAP * box.size
        if box.right > (raised[-1].left - OVERHANG * em * is_level if raised else sign.left + 3 * OVERLAP * sign.size):
            raised.append(box)
    degree = [_group(raised, em, depth)] if raised else []
    box = merged([sign, rule, base, *degree], root(base.latex, degree[0].latex if degree else ""), base)
    plane.replace([sign, rule, *parts, *raised], box)


# Brackets.


def _bracketed(plane: Plane, opening: Box, closing: Box, depth: int) -> None:
    """Makes one box of two brackets and what they hold."""
    em = plane.em
    if not (parts := between(plane, opening, opening.right, closing.left)):
        return
    first = min(parts, key=LEFT)
    found = _lines(Plane(parts, em), depth + 1)
    pair, size = opening.text + closing.text, max(part.size for part in parts)
    if opening.text in BARS and first.size < SMALLER * size and first.axis > opening.axis + 2 * OFF_AXIS * em:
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
    parts = between(plane, bracket, left, right)
    # What follows the cases, or comes before them, stands on the axis and may join their lines.
    parts.sort(key=lambda box: box.left if is_opening else -box.right)

    def is_outside(box: Box) -> bool:
        return abs(box.axis - bracket.axis) < OFF_AXIS * em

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
