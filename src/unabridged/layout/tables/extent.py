"""How far a lattice's table goes. Upright rules may stop short of its header or its body."""

from collections.abc import Iterable, Sequence
from math import inf

from unabridged.layout.geometry import Rule
from unabridged.layout.tables import signs
from unabridged.layout.tables.phrases import Phrase, rows_of, welded, within
from unabridged.layout.tables.rules import SHORTEST, SNAP, Lattice, between, spans
from unabridged.model import Rectangle

#: In ems: the most blank space between a rule and the next line of its table.
REACH = 2.5
#: With no more level rules than this, a lattice leaves it to shading to part its rows.
FEW_RULES = 2


def extended(lattice: Lattice, loose: Sequence[Rule], grids: Sequence[Rectangle], phrases: Sequence[Phrase]) -> Lattice:
    """With the loose rules and edges of shading that are as wide as it is, and the rows that they close."""
    left, top, right, bottom = lattice.box
    matching = [rule for rule in loose if spans(rule, left, right)]
    if not matching:
        return lattice
    others = [box for box in grids if box[0] < right and box[2] > left]
    ceiling = max((box[3] for box in others if box[3] < top), default=-inf)
    floor = min((box[1] for box in others if box[1] > bottom), default=inf)
    top = _furthest(top, (rule.at for rule in reversed(between(matching, ceiling, top))), left, right, phrases)
    bottom = _furthest(bottom, (rule.at for rule in between(matching, bottom, floor)), left, right, phrases)
    added = [
        rule
        for rule in matching
        if top <= rule.at <= bottom and not between(lattice.level, rule.at - SHORTEST, rule.at + SHORTEST)
    ]
    return Lattice(sorted(lattice.level + added), lattice.upright, (left, top, right, bottom))


def grid_boxes(lattices: Iterable[Lattice]) -> list[Rectangle]:
    """Of those with several rows and columns. No rule or shading inside one belongs to another table."""
    return [found.box for found in lattices if len(found.upright) > 2 and len(found.level) > FEW_RULES]


def outside(level: Sequence[Rule], boxes: Iterable[Rectangle]) -> list[Rule]:
    inside = {
        rule
        for left, top, right, bottom in boxes
        for rule in between(level, top - SNAP, bottom + SNAP)
        if rule.start < right and rule.end > left
    }
    return [rule for rule in level if rule not in inside]


def _furthest(edge: float, heights: Iterable[float], left: float, right: float, phrases: Sequence[Phrase]) -> float:
    for height in heights:
        if abs(height - edge) < SHORTEST:
            continue
        rows = [welded(row) for row in rows_of(within(phrases, (left, min(edge, height), right, max(edge, height))))]
        if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
            break
        nearest = min(rows[0][0], rows[-1][0], key=lambda phrase: abs(phrase.middle - edge))
        labelled = any(signs.opens_label(row[0].text) for row in rows)
        if labelled or abs(nearest.middle - edge) > REACH * nearest.size:
            break
        edge = height
    return edge
