"""Writes boxes that stand side by side, with their subscripts and superscripts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from unabridged.latex import TEXT_ESCAPES, WEIGHTS, joined, scripts
from unabridged.layout.formulas.boxes import LEFT, SMALLER, Box, Role, merged, overlap
from unabridged.layout.formulas.symbols import CLOSING, OPENING, UPRIGHT

#: Scripts and limits that are nested deeper than this are written as they come, and are unsound.
MOST_DEPTH = 12

#: In ems: how far a box may lie off its line's baseline, or off its axis; and how far if it is in smaller type.
_OFF_BASELINE, _OFF_AXIS, _OFF_IF_SMALL = 0.09, 0.13, 0.015
#: In ems: the least gaps that are a thin space, a medium one, a space between words, a quad and two.
_THIN, _MEDIUM, _SPACE, _QUAD, _TWO_QUADS = 0.13, 0.19, 0.21, 0.85, 1.85
#: In ems: a script lies no further than this from its base.
_SCRIPT_GAP = 0.25
#: In ems: the heights from which a bracket that has no partner is written with each command.
_SIZES = {r"\Bigg": 2.7, r"\bigg": 2.1, r"\Big": 1.5, r"\big": 0}
#: What a sign is when it has space on both sides.
_SPACED = {"|": r"\mid", r"\Vert": r"\parallel", r"\backslash": r"\setminus", r"\mathrm{mod}": r"\bmod"}
_SPACED |= {":": ":", r"\perp": r"\perp"}
_PLACED_ALONE = frozenset(Role) - {Role.RULE, Role.ROOT, Role.ACCENT, Role.BRACE}
_OPERATORS = (Role.BINARY, Role.RELATION)
_NAMES = (Role.FUNCTION, Role.LARGE)
#: What may stand among words without being mathematics.
_IN_TEXT = re.compile(r"[,.:;!?′−&%#“”‘]")


def row(boxes: Sequence[Box], em: float, depth: int = 0) -> Box:
    """One box for those of one line."""
    return written(terms(boxes, em, depth), em)


def terms(boxes: Sequence[Box], em: float, depth: int = 0) -> list[Box]:
    """The boxes that stand on a line's baseline, from left to right, each with its scripts."""
    boxes = [_alone(box, em) for box in sorted(boxes, key=LEFT)]
    if depth > MOST_DEPTH:
        return [replace(box, is_sound=False) for box in boxes]
    line = _reference(boxes)
    bases: list[tuple[Box | None, list[Box]]] = [(None, [])]
    for box in boxes:
        # A subscript's superscript may lie on the baseline, as does the prime of an OpenType font.
        is_script = _is_prime(box) or any(_may_carry(host, box, line.size) for host in bases[-1][1][-2:])
        if box is line or (_is_on(line, box) and not is_script):
            bases.append((box, []))
        else:
            bases[-1][1].append(box)
    found = [term for base, others in bases for term in _with_scripts(base, others, line, em, depth)]
    for before, term in pairwise(found):
        # What covers its neighbour is some construction that we don't know.
        if before.right - term.left > max(0.6 * min(before.width, term.width), 0.35 * em):
            term.is_sound = False
    return found


def written(found: Sequence[Box], em: float) -> Box:
    """One box for some terms, with the spaces that a person would type between them."""
    found = _with_words(_with_spaced_signs(found))
    size = max(term.size for term in found)
    is_loose = size > SMALLER * em
    pieces = [found[0].latex]
    for at, (before, term) in enumerate(pairwise(found), 1):
        is_sign = at == 1 or found[at - 2].role in (*_OPERATORS, Role.PUNCTUATION) or _opens(found[at - 2])
        pieces += [_space(before, term, size, is_loose=is_loose, is_sign=is_sign), term.latex]
    return merged(found, joined(pieces), _reference(found))


def _alone(box: Box, em: float) -> Box:
    """A box as it is written when nothing belongs to it."""
    if box.role is Role.TALL:
        command = next(command for command, height in _SIZES.items() if box.height >= height * em)
        return replace(box, latex=command + box.latex, role=Role.BRACKET)
    if box.role is Role.ROOT:
        return replace(box, role=Role.ORDINARY, baseline=box.bottom, is_sound=False)
    return replace(box, is_sound=box.is_sound and box.role in _PLACED_ALONE)


def _reference(boxes: Sequence[Box]) -> Box:
    """A box that stands on the line's baseline: the first, unless that is a script before its base."""
    size = max(box.size for box in boxes)
    if not boxes[0].is_centred:
        glyph_size = max(box.size for box in boxes if not box.is_centred)
        return next(box for box in boxes if not box.is_centred and box.size > SMALLER * glyph_size)
    on_axis = (box for box in boxes if not box.is_centred and abs(box.axis - boxes[0].axis) < _OFF_AXIS * size)
    return max(on_axis, key=lambda box: box.size, default=boxes[0])


def _is_on(line: Box, box: Box) -> bool:
    size = max(line.size, box.size)
    if box.is_centred or line.is_centred:
        return abs(box.axis - line.axis) < (_OFF_AXIS if box.text not in ("⋮", "⋱", "⋰") else 0.4) * size
    return abs(box.baseline - line.baseline) < (_OFF_BASELINE if box.size > SMALLER * size else _OFF_IF_SMALL) * size


def _with_scripts(base: Box | None, others: Sequence[Box], line: Box, em: float, depth: int) -> Iterator[Box]:
    """A base with its scripts, and then any scripts that stand further on, each pair on an empty base."""
    for lower, upper in _script_pairs(base, others, line) if others else ():
        parts = [*lower, *upper]
        if base and min(map(LEFT, parts)) - base.right > _SCRIPT_GAP * line.size and base.role is not Role.LARGE:
            yield base
            base = None
        primes = list(takewhile(_is_prime, upper))
        below, above = (row(side, em, depth + 1) if side else None for side in (lower, upper[len(primes) :]))
        marks, raised = "".join(prime.latex for prime in primes), above.latex if above else ""
        if marks and raised:
            marks, raised = "", joined([r"\prime" * len(marks), raised])
        start = "{}" if not base else f"{{{base.latex}}}" if base.has_limits else base.latex
        latex = start + marks + scripts(below.latex if below else "", raised)
        term = merged([*filter(None, (base, below, above)), *primes], latex, base or line)
        # Only the smallest type has scripts of its own size.
        term.is_sound &= all(box.size < SMALLER * em or box.is_centred or _is_prime(box) for box in parts)
        if base:
            term.role, term.text = base.role, base.text if base.role is Role.BRACKET else ""
        yield term
        base = None
    if base:
        yield base


def _is_prime(box: Box) -> bool:
    return box.text in ("′", "″", "‴")


def _script_pairs(base: Box | None, others: Sequence[Box], line: Box) -> Iterator[tuple[list[Box], list[Box]]]:
    """The subscript and the superscript of a base, and of each step of a tensor's staggered indices."""
    size = max((box.size for box in others if not _is_prime(box)), default=line.size)
    may_stagger = not base or base.role is not Role.LARGE
    sides: tuple[list[Box], list[Box]] = [], []
    for box in others:
        is_upper = box.axis < line.axis or (_is_prime(box) and box.size > SMALLER * line.size)
        # A script's own script may lie on the other side of the axis.
        hosts = [side[-1] for side in sides if side and _may_carry(side[-1], box, size)]
        if hosts:
            is_upper = min(hosts, key=lambda host: abs(host.axis - box.axis)) in sides[1][-1:]
        own, other = sides[is_upper], sides[not is_upper]
        is_past = bool(other) and box.left > other[-1].right - _OFF_IF_SMALL * size
        if may_stagger and is_past and not hosts and (not own or box.left - own[-1].right > _SCRIPT_GAP * size):
            yield sides
            sides = [], []
        sides[is_upper].append(box)
    yield sides


def _may_carry(host: Box, box: Box, size: float) -> bool:
    """Whether a box may belong to the part of a script that ends in `host`. `size` is that of the script's type."""
    is_near = abs(box.left - host.right) < _SCRIPT_GAP * size and overlap(host, box) > 0
    return is_near and box.size < SMALLER * size and not box.is_centred


def _gaps(found: Sequence[Box]) -> list[float]:
    """In ems: the gap before each term, and a zero for after the last."""
    size = max(term.size for term in found)
    return [0, *((term.left - before.right) / size for before, term in pairwise(found)), 0]


def _with_spaced_signs(found: Sequence[Box]) -> list[Box]:
    """The terms, with each sign that is a relation only when it has space on both sides written as one."""
    return [
        replace(term, latex=_SPACED[term.latex], role=Role.RELATION)
        if term.latex in _SPACED and min(gaps) > _MEDIUM
        else term
        for term, gaps in zip(found, pairwise(_gaps(found)), strict=True)
    ]


def _with_words(found: Sequence[Box]) -> list[Box]:
    """The terms, with each run of words as one \\text, and each run of bold letters as one \\mathbf."""
    gaps = _gaps(found)
    result: list[Box] = []
    at = 0
    while at < len(found):
        first, stop = found[at], at + 1
        if _is_word(first) and (stop := _end_of_text(found, gaps, at)) and _is_text(found, gaps, at, stop):
            text = "".join(" " * (gaps[i] > _THIN and i > at) + found[i].text for i in range(at, stop))
            before = " " * (_SPACE < gaps[at] < _QUAD and found[at - 1].role not in _OPERATORS)
            after = " " * (gaps[stop] > _SPACE and found[stop].role not in _OPERATORS and gaps[stop] < _QUAD)
            text = text.replace("−", "-").replace("′", "’").translate(TEXT_ESCAPES)
            first = merged(found[at:stop], rf"\text{{{before}{text}{after}}}", first, Role.WORD)
        elif first.alphabet == WEIGHTS["b"] and first.text.isalpha():
            while stop < len(found) and found[stop].alphabet == first.alphabet and gaps[stop] < _THIN:
                stop += 1
            letters = "".join(term.latex[len(first.alphabet) + 1 : -1] for term in found[at:stop])
            first = merged(found[at:stop], f"{first.alphabet}{{{letters}}}", first)
        else:
            stop = at + 1
            is_applied = stop < len(found) and (_opens(found[stop]) or _THIN < gaps[stop] < _SPACE)
            if _is_word(first) and len(first.text) > 1 and is_applied and first.latex.startswith(UPRIGHT):
                first = replace(first, latex=rf"\operatorname{{{first.text}}}", role=Role.FUNCTION)
        result.append(first)
        at = stop
    return result


def _is_word(term: Box) -> bool:
    return term.role is Role.WORD and term.alphabet == UPRIGHT and bool(term.text)


def _end_of_text(found: Sequence[Box], gaps: Sequence[float], start: int) -> int:
    """The index after the last of the words that follow one another from `start`."""
    stop = start + 1
    for at in range(start + 1, len(found)):
        term = found[at]
        if gaps[at] > _QUAD:
            break
        if _is_word(term) or (term.role is Role.FUNCTION and term.text and gaps[at] > _SPACE < gaps[at + 1]):
            stop = at + 1
        elif not (_IN_TEXT.fullmatch(term.text) and gaps[at] < _THIN and at == stop):
            break
    return stop


def _is_text(found: Sequence[Box], gaps: Sequence[float], start: int, stop: int) -> bool:
    """Whether some upright letters are words, and not the name of a function or a unit."""
    if all(len(term.text) == 1 for term in found[start:stop]):
        return False
    if stop - start > 1:
        return any(gap > _SPACE for gap in gaps[start + 1 : stop])
    sides = [(gaps[start], start - 1), (gaps[stop], stop)]
    return any(gap > _SPACE and found[at].role not in _OPERATORS for gap, at in sides) or (
        len(found[start].text) > 4 and not (stop < len(found) and _opens(found[stop]))
    )


def _opens(term: Box) -> bool:
    return (bool(term.text) and term.text in OPENING) or term.latex.startswith(r"\left")


def _space(before: Box, term: Box, size: float, *, is_loose: bool, is_sign: bool) -> str:
    """What is typed between two terms. `is_sign` tells that `before` follows no operand, as a minus sign may."""
    gap = (term.left - before.right) / size
    roles = {before.role, term.role}
    own = 0.28 if Role.RELATION in roles else 0.17 if roles & {Role.BINARY, Role.PUNCTUATION, *_NAMES} else 0
    if gap - own > _QUAD:
        return r" \qquad " if gap - own > _TWO_QUADS else r" \quad "
    if before.latex.endswith(" }") or term.latex.startswith(r"\text{ "):
        return ""
    if not own and _is_plain(before) and _is_plain(term):
        if gap > _SPACE + 0.04:
            return "\\ "
        if gap > _THIN and (term.text == "d" or Role.WORD in roles):
            return r"\,"
    if not is_loose or (_opens(before) and before.role is Role.BRACKET) or (term.text and term.text in CLOSING):
        return ""
    if before.role is Role.BINARY:
        return "" if is_sign else " "
    if before.latex == ":" and term.latex == "=":
        return ""
    is_spaced = Role.RELATION in roles or term.role is Role.BINARY or before.role is Role.LARGE
    return (
        " "
        if (is_spaced and term.role is not Role.PUNCTUATION) or (before.role is Role.PUNCTUATION and gap > 0.1)
        else ""
    )


def _is_plain(term: Box) -> bool:
    """Whether a term has no space of its own beside it, as a fraction and a pair of brackets have."""
    return not term.is_centred and term.text not in (":", "…", "⋯", "⊥", "!")
