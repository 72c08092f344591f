"""Finds a table's columns and rows where no rules mark them, from the gaps between its phrases."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from unabridged.layout.geometry import HYPHEN
from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot
from unabridged.layout.tables.phrases import FIGURE_GAP, Phrase, PhraseRow

#: The most phrases that may cross a gutter, as a share of those in the thinner column beside it.
CROSSING = 0.34
#: In ems: how much wider a space is in type of fixed width.
FIXED_WIDTH_EXTRA = 0.3


class Columns:
    """A table's columns, given by the gutters between them from left to right."""

    def __init__(self, gutters: Sequence[tuple[float, float]]) -> None:
        self.gutters = gutters
        self.starts = [start for start, _ in gutters]
        self.ends = [end for _, end in gutters]
        self.count = len(gutters) + 1

    def reach(self, left: float, right: float) -> tuple[int, int]:
        """The first and last column that a stretch touches. One that lies in a gutter stands over both sides."""
        first, last = bisect_right(self.starts, left), bisect_left(self.ends, right)
        return (first, last) if first <= last else (last, first)

    def of(self, phrase: Phrase) -> int:
        """The first column that the phrase touches."""
        first, last = bisect_right(self.starts, phrase.left), bisect_left(self.ends, phrase.right)
        return first if first <= last else last

    def parted(self, row: PhraseRow) -> PhraseRow:
        """Cuts its phrases where a space that is wider than usual lies over a gutter."""
        found = []
        for phrase in row:
            if len(phrase.words) == 1 or bisect_right(self.starts, phrase.left) == bisect_left(self.ends, phrase.right):
                found.append(phrase)
            else:
                found += phrase.parted(self._cuts(phrase))
        return found

    def _cuts(self, phrase: Phrase) -> list[int]:
        if phrase.is_figure and phrase.words[0] in patterns.OPENERS:
            return []
        starts, ends = phrase.source.starts, phrase.source.ends
        least = FIGURE_GAP * phrase.size + (FIXED_WIDTH_EXTRA * phrase.size if phrase.style.fixed_width else 0)
        if phrase.words[-2] in patterns.CURRENCIES and len(phrase.words) > 2:  # a label right up to its amount's sign
            last = phrase.stop - 1
            if self.of(phrase) < self.reach(starts[last], ends[last])[0] and patterns.is_figure(phrase.words[-1]):
                return [len(phrase.words) - 2]
        return [
            word - phrase.first
            for word in range(phrase.first + 1, phrase.stop)
            if starts[word] - ends[word - 1] > least
            and self.reach(starts[word - 1], ends[word - 1])[1] < self.reach(starts[word], ends[word])[0]
        ]


def find_columns(rows: Sequence[PhraseRow], headings: Sequence[PhraseRow] = ()) -> Columns:
    """The columns that the gaps between phrases show.

    A gutter has to part two phrases of some row, or of `headings`: a left-set heading and its right-set figures are
    one column.
    """
    rows = [row for row in rows if len(row) > 1]
    columns = Columns(_valleys(rows))
    while columns.gutters:
        idle = _idle_gutters([*rows, *headings], columns)
        if not idle:
            break
        # Of a run of idle gutters, closing the narrowest may put the next to work.
        width = {index: columns.ends[index] - columns.starts[index] for index in idle}
        closed = {i for i in idle if all(width[i] <= width.get(other, width[i]) for other in (i - 1, i + 1))}
        columns = Columns([gutter for index, gutter in enumerate(columns.gutters) if index not in closed])
    return columns


def _idle_gutters(rows: Sequence[PhraseRow], columns: Columns) -> set[int]:
    idle = set(range(len(columns.gutters)))
    for row in rows:
        reaches = [columns.reach(phrase.left, phrase.right) for phrase in row]
        idle -= {last for (_, last), (first, _) in pairwise(reaches) if last + 1 == first}
        if not idle:
            break
    return idle


def _valleys(rows: Sequence[PhraseRow]) -> list[tuple[float, float]]:
    """The stretches that few phrases cover, between two that many do."""
    lefts = sorted([phrase.left for row in rows for phrase in row])
    rights = sorted([phrase.right for row in rows for phrase in row])
    valleys = []
    opened = closed = peak = 0
    floor: int | None = None
    stretch = (0.0, 0.0)
    while opened < len(lefts) and closed < len(rights):
        left, right = lefts[opened], rights[closed]
        if left == right:
            opened, closed = opened + 1, closed + 1
        elif left < right:  # up to a crest
            opened = bisect_left(lefts, right, opened + 1)
            cover = opened - closed
            if floor is not None and cover > floor and floor <= CROSSING * cover:
                valleys.append(stretch)
                floor, peak = None, 0
            peak = max(peak, cover)
        else:  # down to a trough
            closed = bisect_left(rights, left, closed + 1)
            cover, start = opened - closed, rights[closed - 1]
            is_lowest = floor is None or cover < floor or (cover == floor and left - start > stretch[1] - stretch[0])
            if is_lowest and cover <= CROSSING * peak:
                floor, stretch = cover, (start, left)
    return valleys


# Rows.


# Distances between the middles of two lines, in ems.
INTERLEAVED = 0.8  # closer lines overlap, as when a cell is centred beside a taller one
LEADING = 1.55  # the widest inside a cell
#: Lines are of one cell when their distance is under this share of the usual one between rows.
TIGHTER = 0.86
#: In ems.
INDENT, SPACE = 0.3, 0.3

_ByColumn = dict[int, Phrase]


class _Widths(dict[int, float]):
    """For each column, the width of the widest phrase within it. It is measured on demand."""

    def __init__(self, entries: Sequence[_ByColumn], columns: Columns) -> None:
        self._entries, self._columns = entries, columns

    def __missing__(self, column: int) -> float:
        phrases = [line[column] for line in self._entries if column in line]
        widths = [p.right - p.left for p in phrases if self._columns.reach(p.left, p.right)[1] == column]
        return self.setdefault(column, max([0, *widths]))


def holds_records(rows: Sequence[PhraseRow], columns: Columns) -> bool:
    """Whether a band between two rules is several rows: lines that each have their own label and figures."""
    stub = min(columns.of(row[0]) for row in rows)
    figures: list[int] = []
    for row in rows:
        label = columns.of(row[0])
        if len(row) > 1 and (label == stub or not row[0].is_figure) and not row[0].words[0].startswith("("):
            figures += {columns.of(phrase) for phrase in row[1:] if phrase.is_figure} - {label}
    most = max(Counter(figures).values(), default=0)
    return most > 2 or (most == 2 and not any(row[0].words[0][0].islower() for row in rows))


def records(rows: Sequence[PhraseRow], columns: Columns) -> list[list[PhraseRow]]:
    """Groups lines of text into records: the lines that make one row of the table."""
    entries = [{columns.of(phrase): phrase for phrase in reversed(row)} for row in rows]
    widths = _Widths(entries, columns)
    steps = [(below[0].middle - above[0].middle) / below[0].size for above, below in pairwise(rows)]
    full = sorted(step for step, line in zip(steps, entries[1:], strict=True) if _opens(line))
    tight = TIGHTER * full[len(full) // 2] if full else 0
    found, record = [[rows[0]]], dict(entries[0])
    for row, line, step in zip(rows[1:], entries[1:], steps, strict=True):
        if step <= LEADING and _goes_on(record, line, widths, step < INTERLEAVED, step < tight):
            found[-1].append(row)
            record.update(line)
        else:
            found.append([row])
            record = dict(line)
    return found


def _opens(line: _ByColumn) -> bool:
    return 0 in line and not line[0].words[0][0].islower()


def _goes_on(record: _ByColumn, line: _ByColumn, widths: _Widths, interleaved: bool, tight: bool) -> bool:
    shared = []
    for column, phrase in line.items():
        if column in record:
            if phrase.is_figure and record[column].is_figure:
                return False
            shared.append(column)
    if interleaved:
        return True
    if not shared or record[shared[-1]].is_bold != line[shared[-1]].is_bold:
        return False
    filled = all(is_full(record[column], line[column], widths[column]) for column in shared)
    mid_sentence = all(runs_on(record[column], line[column]) for column in shared)
    if len(shared) < len(line):  # a label of two lines, with the figures beside the second
        colon = record[shared[0]].text.endswith(":")
        return len(record) == 1 and not colon and (mid_sentence or (filled and tight))
    if 0 not in line:
        wordy = all(len(record[column].words) > 1 and not line[column].is_figure for column in shared)
        hinted = filled or any(runs_on(record[column], line[column]) for column in shared)
        return tight or (wordy and hinted) or (len(line) == 1 and mid_sentence)
    if len(line) < len(record):
        hangs = line[0].left - record[0].left > INDENT * line[0].size
        return (filled and (tight or hangs or mid_sentence)) or (mid_sentence and _opens(record))
    return (tight and filled) or (mid_sentence and (_opens(record) or (filled and len(record[0].words) > 2)))


def is_full(above: Phrase, below: Phrase, width: float) -> bool:
    """Whether the first word below would not have fitted above."""
    needed = below.source.ends[below.first] - below.left + SPACE * below.size
    return not above.has_leader and not above.is_figure and above.right - above.left + needed > width


def runs_on(above: Phrase, below: Phrase) -> bool:
    first, last = below.words[0], above.words[-1]
    if above.has_leader:
        return False
    broken = last.endswith((HYPHEN, ",", "/", "&")) or last in patterns.JOINING_WORDS
    aside = first[0] == "(" and not patterns.is_marker(first)
    return broken or aside or (first[0].islower() and not patterns.is_marker(first)) or first in patterns.BULLETS


def cells_of(record: Sequence[PhraseRow], row: int, columns: Columns) -> list[Slot]:
    """The cells that the lines of one row make."""
    cells: dict[int, Slot] = {}
    spanning = []
    for line in record:
        for phrase in line:
            first, last = columns.reach(phrase.left, phrase.right)
            if first in cells:
                cells[first].phrases.append(phrase)
            else:
                cells[first] = Slot(row, first, [phrase])
            if first < last:
                spanning.append((first, last))
    starts = sorted(cells)
    for first, last in sorted(spanning):  # a span ends where the next cell starts
        following = next((column for column in starts if first < column <= last), last + 1)
        cells[first].column_span = following - first
    return [cells[column] for column in starts]
