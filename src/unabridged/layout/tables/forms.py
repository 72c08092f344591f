"""Finds the boxes of a lattice that is no table: a form, or a notice with its label. Each is read by itself."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot, TableCandidate
from unabridged.layout.tables.phrases import Phrase, joined_close, rows_of
from unabridged.layout.tables.ruled import InnerRules, cut_at
from unabridged.layout.tables.rules import SNAP, Lattice, spans

#: The most rows times columns that the rules of a form imply.
MOST_UNITS = 3000
#: A box with more lines, or with more lines in columns, is a part of the page that needs a layout of its own.
MOST_LINES, MOST_SPLIT_LINES = 16, 2
#: With more than this share of figures, the text is a table's or a chart's.
FIGURES = 0.25

#: A row and a column between neighbouring rules.
_Unit = tuple[int, int]


def form_candidate(lattice: Lattice, phrases: Sequence[Phrase]) -> TableCandidate | None:
    """The boxes of a closed frame that hold text, as one column in the order of reading. None unless several do."""
    left, top, right, bottom = lattice.box
    if not all(
        any(spans(rule, left, right) and abs(rule.at - at) <= SNAP for rule in lattice.horizontal)
        for at in (top, bottom)
    ):
        return None
    vertical, horizontal = InnerRules(lattice.vertical, left, right), InnerRules(lattice.horizontal, top, bottom)
    if not vertical.places or len(vertical.edges) * len(horizontal.edges) > MOST_UNITS:
        return None
    if sum(phrase.is_figure for phrase in phrases) > FIGURES * len(phrases):
        return None
    corners = _corners(vertical, horizontal)
    boxes: dict[_Unit, list[Phrase]] = defaultdict(list)
    for phrase in cut_at(phrases, vertical):
        unit = (
            bisect_left(horizontal.places, phrase.middle),
            bisect_left(vertical.places, (phrase.left + phrase.right) / 2),
        )
        boxes[corners[unit]].append(phrase)
    if len(boxes) < 2 or not all(map(_is_plain, boxes.values())):
        return None
    return TableCandidate([Slot(row, 0, boxes[corner]) for row, corner in enumerate(sorted(boxes))], 0, is_form=True)


def _corners(vertical: InnerRules, horizontal: InnerRules) -> dict[_Unit, _Unit]:
    """For each unit, the first of those that no rule parts from it."""
    xs, ys = ([(one + other) / 2 for one, other in pairwise(rules.edges)] for rules in (vertical, horizontal))
    corners: dict[_Unit, _Unit] = {}
    for corner in ((row, column) for row in range(len(ys)) for column in range(len(xs))):
        pending = [corner]
        while pending:
            row, column = unit = pending.pop()
            if unit in corners:
                continue
            corners[unit] = corner
            for other in (row - 1, row + 1):
                if 0 <= other < len(ys) and not horizontal.is_drawn(horizontal.places[min(row, other)], xs[column]):
                    pending.append((other, column))
            for other in (column - 1, column + 1):
                if 0 <= other < len(xs) and not vertical.is_drawn(vertical.places[min(column, other)], ys[row]):
                    pending.append((row, other))
    return corners


def _is_plain(phrases: Sequence[Phrase]) -> bool:
    """Whether a box holds a few lines in one column."""
    lines = list(map(joined_close, rows_of(phrases)))
    split = sum(len(line) - bool(patterns.is_marker(line[0].text)) > 1 for line in lines)
    return len(lines) <= MOST_LINES and split <= MOST_SPLIT_LINES
