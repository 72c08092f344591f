"""Makes tables of the cells that rules or tags give: without title and notes, with a header, and each by itself."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot, TableCandidate, compacted
from unabridged.layout.tables.phrases import as_one
from unabridged.tables import amounts

#: A first or last row that is one cell of this many words is a title or a note inside the frame.
TITLE_WORDS = 12
MOST_HEADER_ROWS = 6
#: This many rows under a header show which of its columns hold amounts.
SAMPLE_ROWS = 4
_NOTE_MARKS = "*†‡§※"
_SIGNS = patterns.CURRENCIES | patterns.CLOSERS

_Row = list[Slot]


def finished(slots: list[Slot], marked: Collection[Slot] = ()) -> TableCandidate:
    """The table that some cells make, which are in order. `marked` are those that the file tags as header cells."""
    slots = compacted(_with_signs_joined(slots))
    rows = _rows(slots)
    if len(kept := _without_titles(rows, _width(slots))) < len(rows):
        slots = compacted([slot for row in kept for slot in row])
    return TableCandidate(slots, _header_rows(kept, marked))


def parted(table: TableCandidate) -> list[TableCandidate]:
    """The tables that share one grid: side by side under the same headings, or each under a title and a header."""
    parts = _side_by_side(table) or _stacked(_rows(table.slots), table.header_rows)
    return list(map(finished, parts)) if len(parts) > 1 else [table]


def _rows(slots: Sequence[Slot]) -> list[_Row]:
    return [list(row) for _, row in groupby(slots, attrgetter("row"))]


def _width(slots: Sequence[Slot]) -> int:
    return max([slot.column + slot.column_span for slot in slots])


def _with_signs_joined(slots: list[Slot]) -> list[Slot]:
    """The slots, with each column that holds only "$", ")" or "%" made one with the column of its figures."""
    signs = {slot.column: slot.phrases[0].text for slot in slots if slot.phrases[0].text in _SIGNS}
    if signs:
        others = {slot.column for slot in slots if slot.column_span == 1 and slot.text not in _SIGNS}
        signs = {column: sign for column, sign in signs.items() if column not in others}
    if not signs:
        return slots
    gone = sorted({column + (sign in patterns.CURRENCIES) for column, sign in signs.items()} - {0})
    joined: list[Slot] = []
    for slot in slots:
        first, last = (at - bisect_right(gone, at) for at in (slot.column, slot.column + slot.column_span - 1))
        if joined and (before := joined[-1]).row == slot.row and first < before.column + before.column_span:
            before.phrases = [*before.phrases[:-1], as_one([before.phrases[-1], slot.phrases[0]]), *slot.phrases[1:]]
            before.column_span = last + 1 - before.column
        else:
            slot.column, slot.column_span = first, last + 1 - first
            joined.append(slot)
    return joined


def _without_titles(rows: list[_Row], width: int) -> list[_Row]:
    """The rows, without a title or notes that the frame holds as well."""
    first, stop = 0, len(rows)
    while first + 1 < stop and _is_across(rows[first], width):
        [title] = rows[first]
        is_over_header = not title.column and first + 2 < stop and _may_head(rows[first + 1])
        if not (is_over_header or _is_sentence(title)):
            break
        first += 1
    while first + 1 < stop and _is_across(rows[stop - 1], width):
        [note] = rows[stop - 1]
        if not (_is_sentence(note) or note.text[0] in _NOTE_MARKS or note.phrases[0].style.raised):
            break
        stop -= 1
    return rows[first:stop]


def _is_across(row: _Row, width: int) -> bool:
    return len(row) == 1 and row[0].column_span >= max(width - 1, 2) and row[0].row_span == 1


def _is_sentence(slot: Slot) -> bool:
    return bool(patterns.opens_label(slot.text)) or slot.text.count(" ") >= TITLE_WORDS


def _may_head(row: _Row) -> bool:
    """Whether a row reads as headings: it is bold, or has no digits but those of periods."""
    values = [slot.text for slot in row if slot.column]
    return _is_bold(row) or all(amounts.is_period(text) or not any(map(str.isdigit, text)) for text in values)


def _is_bold(row: _Row) -> bool:
    return all(slot.phrases[0].is_bold for slot in row)


def _is_amount(slot: Slot) -> bool:
    phrase = slot.phrases[0]
    return phrase.is_figure and not patterns.is_year(phrase.text) and any(map(str.isdigit, phrase.text))


def _is_data(row: _Row) -> bool:
    """Whether most of what stands beside a row's label is amounts."""
    values = [slot for slot in row if slot.column]
    return 2 * sum(map(_is_amount, values)) >= len(values) > 0


def _is_record(row: _Row) -> bool:
    """Whether a row is a label with values: it alone is bold, or they are written as sums, unlike column numbers."""
    if len(row) < 2 or row[0].column or row[-1].phrases[0].style.bold:
        return False
    if row[0].phrases[0].style.bold and len(row) == 2:
        return True
    return all(amounts.is_amount(slot.text) and not slot.text.isdecimal() and "%" not in slot.text for slot in row[1:])


def _header_rows(rows: Sequence[_Row], marked: Collection[Slot]) -> int:
    """How many rows are the header. The first is, unless it is plainly like the rest. At least one row is left."""
    if len(rows) > 1 and rows[0][-1] not in marked and _is_record(rows[0]) and _is_record(rows[1]):
        return 0
    count = 1
    while count < min(len(rows) - 1, MOST_HEADER_ROWS):
        row = rows[count]
        is_marked = (
            row[-1].column and all(slot in marked for slot in row) and not all(slot in marked for slot in rows[-1])
        )
        if not (is_marked or _carries_header_on(rows[:count], row, rows[count + 1 : count + 1 + SAMPLE_ROWS])):
            break
        count += 1
    return count


def _carries_header_on(header: Sequence[_Row], row: _Row, below: Sequence[_Row]) -> bool:
    """Whether a row is one more of the header: it divides a heading above it, or is set as no row of the body is."""
    if not row[-1].column:
        return False
    is_labelled, is_set_off = not row[0].column, _is_bold(row) and not _is_bold(below[-1])
    above = [slot for earlier in header for slot in earlier]
    groups = [slot for slot in above if slot.column_span > 1 and slot.row + slot.row_span == row[0].row]
    divides = any(sum(0 <= slot.column - group.column < group.column_span for slot in row) > 1 for group in groups)
    if _is_data(row):
        return divides and not is_labelled
    figures = {slot.column for later in below for slot in later if _is_amount(slot)}
    has_figures = any(slot.phrases[0].is_figure and not patterns.is_year(slot.text) for slot in row)
    heads_figures = not has_figures and any(slot.column in figures for slot in row if slot.column)
    if divides:
        return not is_labelled or is_set_off or heads_figures or bool(header[-1][0].column)
    if is_set_off and any(slot.row + slot.row_span > row[0].row for slot in above):
        return True
    return heads_figures and (is_set_off or (not is_labelled and any(not later[0].column for later in below)))


def _side_by_side(table: TableCandidate) -> list[list[Slot]]:
    """The cells of each table, where all the headings come again in the same order; else none."""
    top = [slot for slot in table.slots if slot.row < table.header_rows]
    starts = [slot.column for slot in top if not slot.row and slot.text == top[0].text]
    if len(starts) < 2 or top[0].column or starts[1] < 2 or top[0].phrases[0].is_figure:
        return []
    parts: list[list[Slot]] = [[] for _ in starts]
    for slot in table.slots:
        part = bisect_right(starts, slot.column)
        if part != bisect_right(starts, slot.column + slot.column_span - 1):
            return []
        parts[part - 1].append(slot)
    headings = {tuple(slot.text for slot in part if slot.row < table.header_rows) for part in parts}
    is_repeated = len(headings) == 1 and len(headings.pop()) > 1
    return parts if is_repeated and all(part[-1].row >= table.header_rows for part in parts) else []


def _stacked(rows: Sequence[_Row], header_rows: int) -> list[list[Slot]]:
    """The cells of each table. Another starts at a title, over headings of other columns, over amounts."""
    starts = [0, *_new_tables(rows, header_rows), len(rows)]
    return [[slot for row in rows[start:stop] for slot in row] for start, stop in pairwise(starts)]


def _new_tables(rows: Sequence[_Row], header_rows: int) -> Iterator[int]:
    for at in range(max(header_rows, 1), len(rows) - 2):
        above, title, header = rows[at - 1 : at + 2]
        if (
            len(title) > 1
            or len(header) < 2
            or len(above) < 2
            or title[0].column
            or not _is_across(title, _width(header))
        ):
            continue
        places = {(slot.column, slot.column_span) for slot in above}
        is_other = any(slot.column_span > 1 for slot in (*above, *header)) and not places.issuperset(
            (slot.column, slot.column_span) for slot in header
        )
        is_header = _may_head(header) and not any(slot.phrases[0].is_figure for slot in header)
        below = rows[at + 2 : at + 2 + SAMPLE_ROWS]
        if is_other and is_header and any(_is_amount(slot) for row in below for slot in row[1:]):
            yield at
