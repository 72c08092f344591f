"""Finds which boxes of a line stand on its baseline, and gives them their subscripts and superscripts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from operator import attrgetter

from unabridged.latex import joined, scripts
from unabridged.layout.formulas.boxes import LEFT, SMALLER, Box, Role, merged, overlap
from unabridged.layout.formulas.spacing import typed

#: Scripts and limits that are nested deeper than this are written as they come, and are unsound.
MOST_DEPTH = 12

#: In ems: how far a box may lie off its line's baseline, or off its axis; and how far if it is in smaller type.
_OFF_BASELINE, _OFF_AXIS, _OFF_IF_SMALL = 0.09, 0.13, 0.015
#: The same for the symbols that may be composed of several glyphs, none of them on the baseline.
_COMPOSED, _OFF_IF_COMPOSED = frozenset("⋮⋱⋰≅⇌"), 0.4
#: In ems: a script lies no further than this from its base.
_SCRIPT_GAP = 0.25
#: The base of a script within a script is among this many boxes before it.
_HOSTS = 3
#: A term may reach back over its neighbour by this many ems, or by this share of the narrower.
_KERN, _COVERED = 0.35, 0.6
#: In ems: the heights from which a bracket that has no partner is written with each command.
_SIZES = {r"\Bigg": 2.7, r"\bigg": 2.1, r"\Big": 1.5, r"\big": 0}
_PLACED_ALONE = frozenset(Role) - {Role.RULE, Role.ROOT, Role.ACCENT, Role.BRACE}
_SIZE: Callable[[Box], float] = attrgetter("size")
_ANY_SIZE = (Role.LARGE, Role.BRACKET)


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
        is_script = _is_prime(box) or any(_may_carry(host, box, line.size) for host in bases[-1][1][-_HOSTS:])
        if box is line or (_is_on(line, box) and not is_script):
            bases.append((box, []))
        else:
            bases[-1][1].append(box)
    found = [term for base, others in bases for term in _with_scripts(base, others, line, em, depth)]
    for before, term in pairwise(found):
        # What covers its neighbour is some construction that we don't know.
        if before.right - term.left > max(_COVERED * min(before.width, term.width), _KERN * em):
            term.is_sound = False
    return found


def written(found: Sequence[Box], em: float) -> Box:
    """One box for some terms."""
    return merged(found, typed(found, em), _reference(found))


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
    return max(on_axis, key=_SIZE, default=boxes[0])


def _is_on(line: Box, box: Box) -> bool:
    size = max(line.size, box.size)
    is_small = min(line.size, box.size) < SMALLER * size
    # A bracket in a script may be of larger type, and is then centred.
    if box.is_centred or line.is_centred or (is_small and max(line, box, key=_SIZE).role is Role.BRACKET):
        return abs(box.axis - line.axis) < (_OFF_IF_COMPOSED if box.text in _COMPOSED else _OFF_AXIS) * size
    return abs(box.baseline - line.baseline) < (_OFF_IF_SMALL if is_small else _OFF_BASELINE) * size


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
        start = "{}" if not base else f"{{{base.latex}}}" if base.has_limits or base.text == "°" else base.latex
        latex = start + marks + scripts(below.latex if below else "", raised)
        term = merged([*filter(None, (base, below, above)), *primes], latex, base or line)
        # Only the smallest type has scripts of its own size.
        term.is_sound &= all(box.size < SMALLER * em or box.role in _ANY_SIZE or _is_prime(box) for box in parts)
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
        hosts = [host for side in sides for host in side[-_HOSTS:] if _may_carry(host, box, size)]
        if hosts:
            is_upper = min(hosts, key=lambda host: abs(host.axis - box.axis)) in sides[1][-_HOSTS:]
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
    return is_near and box.size < min(SMALLER * size, host.size / SMALLER) and not box.is_centred
