"""Records: the lines of text that make one row of a table, where no rule says so."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from unabridged.layout.geometry import HYPHEN
from unabridged.layout.tables import signs
from unabridged.layout.tables.columns import Columns
from unabridged.layout.tables.phrases import Phrase, Row

# Distances between the middles of two lines, in ems.
INTERLEAVED = 0.8  # closer lines overlap, as when a cell is centred beside a taller one
LEADING = 1.55  # the widest inside a cell
#: Lines are of one cell when their distance is under this share of the usual one between rows.
TIGHTER = 0.86
#: In ems.
INDENT, SPACE = 0.3, 0.3

Entries = dict[int, Phrase]


class _Widths(dict[int, float]):
    """Of the widest phrase that lies within each column. Rows of figures never ask."""

    def __init__(self, entries: Sequence[Entries], columns: Columns) -> None:
        self._entries, self._columns = entries, columns

    def __missing__(self, column: int) -> float:
        phrases = [line[column] for line in self._entries if column in line]
        widths = [p.right - p.left for p in phrases if self._columns.reach(p.left, p.right)[1] == column]
        return self.setdefault(column, max([0, *widths]))


def holds_records(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether a band between two rules is several rows: lines that each have their own label and figures."""
    stub = min(columns.of(row[0]) for row in rows)
    figures: list[int] = []
    for row in rows:
        label = columns.of(row[0])
        if len(row) > 1 and (label == stub or not row[0].is_figure) and not row[0].words[0].startswith("("):
            figures += {columns.of(phrase) for phrase in row[1:] if phrase.is_figure} - {label}
    most = max(Counter(figures).values(), default=0)
    return most > 2 or (most == 2 and not any(row[0].words[0][0].islower() for row in rows))


def records(rows: Sequence[Row], columns: Columns) -> list[list[Row]]:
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


def _opens(line: Entries) -> bool:
    return 0 in line and not line[0].words[0][0].islower()


def _goes_on(record: Entries, line: Entries, widths: _Widths, interleaved: bool, tight: bool) -> bool:
    shared = []
    for column, phrase in line.items():
        if column in record:
            if phrase.is_figure and record[column].is_figure:
                return False
            shared.append(column)
    if interleaved:
        return True
    if not shared or _is_bold(record[shared[-1]]) != _is_bold(line[shared[-1]]):
        return False
    filled = all(_is_full(record[column], line[column], widths[column]) for column in shared)
    mid_sentence = all(_runs_on(record[column], line[column]) for column in shared)
    if len(shared) < len(line):  # a label of two lines, with the figures beside the second
        colon = record[shared[0]].text.endswith(":")
        return len(record) == 1 and not colon and (mid_sentence or (filled and tight))
    if 0 not in line:
        wordy = all(len(record[column].words) > 1 and not line[column].is_figure for column in shared)
        hinted = filled or any(_runs_on(record[column], line[column]) for column in shared)
        return tight or (wordy and hinted) or (len(line) == 1 and mid_sentence)
    if len(line) < len(record):
        hangs = line[0].left - record[0].left > INDENT * line[0].size
        return (filled and (tight or hangs or mid_sentence)) or (mid_sentence and _opens(record))
    return (tight and filled) or (mid_sentence and (_opens(record) or (filled and len(record[0].words) > 2)))


def _is_bold(phrase: Phrase) -> bool:
    return phrase.look.bold and phrase.source.looks[phrase.stop - 1].bold


def _is_full(above: Phrase, below: Phrase, width: float) -> bool:
    """Whether the first word below would not have fitted above."""
    needed = below.source.ends[below.first] - below.left + SPACE * below.size
    return not above.has_leader and not above.is_figure and above.right - above.left + needed > width


def _runs_on(above: Phrase, below: Phrase) -> bool:
    first, last = below.words[0], above.words[-1]
    if above.has_leader:
        return False
    broken = last.endswith((HYPHEN, ",", "/", "&")) or last in ("and", "of", "or", "for", "the", "in", "to", "with")
    aside = first[0] == "(" and not signs.is_marker(first)
    return broken or aside or (first[0].islower() and not signs.is_marker(first)) or first in signs.BULLETS
