"""How far a lattice's table goes. Upright rules may stop short of its header or its body."""

from collections.abc import Iterable, Sequence

from unabridged.readers.shared.pages.geometry import Rule
from unabridged.readers.shared.pages.tables import signs
from unabridged.readers.shared.pages.tables.phrases import Phrase, rows_of, welded, within
from unabridged.readers.shared.pages.tables.rules import SHORTEST, SNAP, Lattice, spans

#: In ems: the most blank space between a rule and the next line of its table.
REACH = 2.5


def extended(lattice: Lattice, loose: Sequence[Rule], phrases: Sequence[Phrase]) -> Lattice:
    """With the loose rules and edges of shading that are as wide as it is, and the rows that they close."""
    left, top, right, bottom = lattice.box
    matching = [rule for rule in loose if spans(rule, left, right)]
    if not matching or len(lattice.upright) < 1:
        return lattice
    top = _furthest(top, (rule.at for rule in reversed(matching) if rule.at < top), left, right, phrases)
    bottom = _furthest(bottom, (rule.at for rule in matching if rule.at > bottom), left, right, phrases)
    level = list(lattice.level)
    drawn = {round(rule.at / SNAP) + step for rule in level for step in (-1, 0, 1)}
    level += [rule for rule in matching if top <= rule.at <= bottom and round(rule.at / SNAP) not in drawn]
    return Lattice(sorted(level), lattice.upright, (left, top, right, bottom))


def _furthest(edge: float, heights: Iterable[float], left: float, right: float, phrases: Sequence[Phrase]) -> float:
    for height in heights:
        if abs(height - edge) < SHORTEST:
            continue
        rows = [welded(row) for row in rows_of(within(phrases, (left, min(edge, height), right, max(edge, height))))]
        if not rows or 2 * sum(len(row) > 1 for row in rows) < len(rows):
            break
        nearest = min(rows[0][0], rows[-1][0], key=lambda phrase: abs(phrase.middle - edge))
        labelled = any(signs.opens_caption(row[0].text) or signs.opens_note(row[0].text) for row in rows)
        if labelled or abs(nearest.middle - edge) > REACH * nearest.size:
            break
        edge = height
    return edge
