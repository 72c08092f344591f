"""Groups the lines of a table of amounts into rows.

Two lines with amounts in one column are always two rows. The doubt is over a line that has only a label: it may
name a section, start the label below or end the one above.
"""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from unabridged.layout.geometry import Rule
from unabridged.layout.tables import patterns
from unabridged.layout.tables.bodies import LARGER, SET_APART, has_amounts
from unabridged.layout.tables.grid import INTERLEAVED, LEADING, TIGHTER, Columns, is_full, runs_on
from unabridged.layout.tables.phrases import Phrase, PhraseRow, distance, is_aside
from unabridged.layout.tables.rules import between
from unabridged.tables import amounts

#: With a rule or a band's edge between more than this share of its rows, a table has one between all.
BANDED = 0.8
#: A label that wraps for lack of room has at least this many words on its upper line.
WRAPPED_WORDS = 3


def are_ruled_apart(above: Phrase, below: Phrase, edges: Sequence[Rule]) -> bool:
    """Whether a rule or the edge of a shaded band runs between two phrases, and does more than underline one."""
    rules = between(edges, above.middle, below.middle)
    return any(rule.start < above.centre and (rule.shading or rule.end > above.right + above.size) for rule in rules)


class RowFinder:
    """Tells where a table's rows start, by how its lines of amounts are spaced and ruled."""

    def __init__(self, body: Sequence[PhraseRow], columns: Columns, labels_end: float, edges: Sequence[Rule]) -> None:
        self._columns, self._labels_end, self._edges = columns, labels_end, edges
        lines = [(line, has_amounts(line)) for line in body]
        steps = sorted(distance(above, below) for (above, upper), (below, lower) in pairwise(lines) if upper and lower)
        self._tight = TIGHTER * steps[len(steps) // 2] if steps else 0
        data = [line[0] for line, is_data in lines if is_data]
        ruled = [are_ruled_apart(above, below, edges) for above, below in pairwise(data)]
        self.is_banded = sum(ruled) > BANDED * len(ruled)

    def records(self, lines: Sequence[PhraseRow]) -> list[list[PhraseRow]]:
        found: list[list[PhraseRow]] = []
        for line, following in zip_longest(lines, lines[1:]):
            if found and self._joins(found[-1], line, following):
                found[-1].append(line)
            else:
                found.append([line])
        return found

    def _joins(self, record: Sequence[PhraseRow], line: PhraseRow, following: PhraseRow | None) -> bool:
        last, of = record[-1], self._columns.of
        if last[-1].is_figure and line[-1].is_figure and last[-1].overlaps(line[-1]) and of(line[-1]):
            return False
        filled = {of(phrase) for row in record for phrase in row if phrase.is_figure} - {0}
        cells = [phrase for phrase in line if of(phrase)]
        has_figures = any(phrase.is_figure for phrase in cells)
        step = distance(last, line)
        # Only an aside shares a cell with an amount.
        if step > SET_APART or any(of(p) in filled and (p.is_figure or not is_aside(p)) for p in cells):
            return False
        if step < INTERLEAVED:
            return True
        if not of(line[0]) and any(of(phrase) in filled for phrase in cells):
            return False
        if of(line[0]):
            is_rest = not filled or (not has_figures and len(line) < max(map(len, record)))
            return is_rest and step <= LEADING and not are_ruled_apart(last[0], line[0], self._edges)
        labelled = next((row for row in reversed(record) if not of(row[0])), None)
        if labelled is None or (filled and has_figures) or not self.wraps(labelled, line):
            return False
        if not filled or runs_on(labelled[0], line[0]):
            return True
        # The label has its amounts already, so this line is the start of the next unless it is nearer to this one.
        if following is None or are_ruled_apart(line[0], following[0], self._edges):
            return self.is_banded and (step < self._tight or line[0].left > labelled[0].left)
        return step < min(self._tight, TIGHTER * distance(line, following))

    def wraps(self, above: PhraseRow, below: PhraseRow) -> bool:
        """Whether a label goes on in the line below."""
        upper, lower = above[0], below[0]
        step = distance(above, below)
        if step < INTERLEAVED:
            return True
        if lower.text[0] == "(" and amounts.is_units(lower.text) and len(below) == 1 and step < LEADING:
            return not are_ruled_apart(upper, lower, self._edges)
        if upper.has_leader or upper.text.endswith((":", *patterns.LEADER_END)) or not _are_alike(upper, lower):
            return False
        if step > LEADING or are_ruled_apart(upper, lower, self._edges):  # some authors give each line a row
            return len(above) == 1 and len(upper.words) > 1 and step < SET_APART and _breaks_off(upper, lower)
        if runs_on(upper, lower):
            return (
                not upper.text[0].islower() or len(upper.words) >= WRAPPED_WORDS or len(above) == 1 < len(upper.words)
            )
        is_tight = step < self._tight
        if self.is_banded and is_tight:
            return True
        end = self._columns.starts[0] if self.is_banded or is_tight else self._labels_end
        return len(upper.words) >= WRAPPED_WORDS and is_full(upper, lower, end - upper.left)


def _are_alike(upper: Phrase, lower: Phrase) -> bool:
    """Whether one line ends in the type that the next starts in."""
    is_as_bold = lower.style.bold in (upper.is_bold, upper.source.styles[upper.stop - 1].bold)
    return is_as_bold and not lower.style.raised and max(upper.size, lower.size) <= LARGER * min(upper.size, lower.size)


def _breaks_off(upper: Phrase, lower: Phrase) -> bool:
    is_bracketed = lower.text[0] == "(" and not patterns.is_marker(lower.words[0])
    return (
        is_bracketed
        or (lower.text[0].isalpha() and lower.text[:2].islower())
        or upper.words[-1] in patterns.JOINING_WORDS
    )
