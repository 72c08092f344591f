"""Joins to its number a currency sign, a bracket, a per cent sign or a note's mark that has a cell of its own."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.tables import amounts
from unabridged.tables.rows import Entry, Row, is_figure, joined

_LONGEST_AFFIX = 9  # characters
#: So many rows tell whether a sign has a column of its own.
_SAMPLE_ROWS = 200
_UNITS = frozenset({"x", "×", "times", "years", "year", "months", "days", "ppt", "ppts", "million", "billion"})
#: Currency signs that are seldom written after their number.
_LEADING_SIGNS = "$£¥"
_RANGE_SIGNS = ("-", "–", "—", "to", "~")


class _Pair(NamedTuple):
    """An affix, and the cell beside it that it may belong to."""

    row: Row
    affix: Entry
    number: Entry


def join_affixes(rows: Sequence[Row]) -> None:
    """Joins them in place. A sign stays apart in a column that has its own heading, or that holds other things."""
    candidates = [row for row in rows if any(map(_may_be_affix, row.entries))]
    sample = rows[:_SAMPLE_ROWS]
    for find in (_prefixes, _suffixes, _note_marks):
        pairs = [pair for row in candidates for pair in find(row)]  # the nearest to each number first
        by_columns: dict[tuple[int, int], list[_Pair]] = defaultdict(list)
        for pair in pairs:
            by_columns[pair.affix.start, pair.number.end].append(pair)
        apart = {pair.affix for column in by_columns.values() if _is_column(column, sample) for pair in column}
        gone: set[Entry] = set()
        ended: set[Entry] = set()
        for _, affix, number in pairs:
            if number in ended or number in gone or (affix in apart and not _is_bracket(affix.text)):
                ended.add(number)
            else:
                _join(affix, number)
                gone.add(affix)
        for row in candidates if gone else ():
            row.entries = [entry for entry in row.entries if entry not in gone]


def _may_be_affix(entry: Entry) -> bool:
    text = entry.text
    return len(text) <= _LONGEST_AFFIX and (not entry.is_figure or text[0] == "(")


def _prefixes(row: Row) -> Iterator[_Pair]:
    if not _ends_in_currency(row):
        yield from _chained(row, row.entries[::-1], amounts.is_prefix)


def _suffixes(row: Row) -> Iterator[_Pair]:
    has_signs_after = _ends_in_currency(row)
    return _chained(row, row.entries, lambda text: _is_suffix(text) or (has_signs_after and amounts.is_currency(text)))


def _ends_in_currency(row: Row) -> bool:
    """Whether the row writes its currency after the number: "12 €"."""
    *others, last = row.entries
    return bool(others) and others[-1].is_figure and last.text != "$" and amounts.is_currency(last.text)


def _is_suffix(text: str) -> bool:
    return text in _UNITS or amounts.is_suffix(text)


def _chained(row: Row, entries: Sequence[Entry], is_affix: Callable[[str], bool]) -> Iterator[_Pair]:
    """The affixes that follow a number in this order, with nothing but affixes between."""
    number = None
    for entry in entries:
        if not (entry.line and _may_be_affix(entry) and is_affix(entry.text)):
            number = entry
        elif number and _is_number(number):
            yield _Pair(row, entry, number)


def _note_marks(row: Row) -> Iterator[_Pair]:
    for left, right in pairwise(row.entries):
        is_noted = (left.is_figure or right.is_raised) and _is_note_mark(right, surely=left.end < right.start)
        if is_noted and left.line and not _is_note_mark(left, surely=True):
            yield _Pair(row, right, left)


def join_ranges(header: Sequence[Row], body: Sequence[Row]) -> None:
    """Joins in place the ends of a range that have a dash in a column between them, all under one heading."""
    if not header or all(entry.end - entry.start < 3 for entry in header[-1].entries):
        return
    dashes = {entry.start for row in body for entry in row.entries if entry.text in _RANGE_SIGNS}
    dashes -= {entry.start for row in body for entry in row.entries if entry.text not in _RANGE_SIGNS}
    for row in body if dashes else ():
        for low, dash, high in list(zip(row.entries, row.entries[1:], row.entries[2:], strict=False)):
            heading = header[-1].at(dash.start)
            is_range = dash.start in dashes and heading and heading.start < low.end and high.start < heading.end
            if is_range and _is_number(low) and _is_number(high) and low.line and dash.line and high.line:
                high.blocks = [joined(joined(low.line, " ", dash.line), " ", high.line)]
                high.start = low.start
                row.entries = [entry for entry in row.entries if entry not in (low, dash)]


def _is_note_mark(entry: Entry, *, surely: bool = False) -> bool:
    """Whether it may point at a note. "(1)" may also be minus one, unless it is raised."""
    if len(entry.text) > _LONGEST_AFFIX or not entry.line:
        return False
    if entry.is_raised:
        return True
    return entry.text[-1] in ")]*†‡" and amounts.is_note_mark(entry.text) and not (surely and entry.is_figure)


def _is_number(entry: Entry) -> bool:
    return entry.line is not None and (entry.is_figure or entry.text.lstrip("($")[:1].isdigit())


def _is_bracket(text: str) -> bool:
    return text.count("(") != text.count(")")


def _is_column(pairs: Sequence[_Pair], rows: Sequence[Row]) -> bool:
    """Whether these affixes, which stand under each other, are the values of a column of their own."""
    first, affix, number = pairs[0]
    if affix.start < number.start and _may_end_amounts(pairs, rows):
        return True
    paired = {pair.row for pair in pairs}
    is_sign = amounts.is_prefix(affix.text) or amounts.is_suffix(affix.text)
    others = alone = 0
    for row in rows:
        if row in paired:
            continue
        own, beside = row.at(affix.start), row.at(number.start, number.end - 1)
        if not own:
            alone += bool(beside and beside.is_figure)
        elif own is beside or _is_affix(own) or (_is_affix(beside) if beside else is_sign):
            continue
        elif is_sign and _heads_a_figure(own, first):
            continue  # a neighbour's heading, which reaches too far
        elif row.number < first.number and not (beside and beside.is_figure):
            return True
        elif (is_sign or affix.text in _UNITS) and beside and beside.is_figure and not own.is_figure:
            return True  # "mmol/L" among "%"
        else:
            others += 1
    may_be_amounts = all(pair.affix.is_figure and not _is_note_mark(pair.affix, surely=True) for pair in pairs)
    return bool(others or not alone) if may_be_amounts else others >= max(len(paired.intersection(rows)), 1)


def _may_end_amounts(pairs: Sequence[_Pair], rows: Sequence[Row]) -> bool:
    """Whether currency signs before one column of numbers may be those of the column to their left: "3.50 € 12"."""
    first, affix, number = pairs[0]
    if not all(map(_follows_bare_figure, pairs[:_SAMPLE_ROWS])):
        return False
    above = (row.at(affix.start) for row in reversed(rows) if row.number < first.number)
    if heading := next((entry for entry in above if entry and entry.end - entry.start > 1), None):
        return heading.end <= number.start
    return any(pair.affix.text[-1] not in _LEADING_SIGNS for pair in pairs)


def _follows_bare_figure(pair: _Pair) -> bool:
    row, affix, _ = pair
    if not (amounts.is_currency(affix.text) and (left := row.at(affix.start - 1)) and left.is_figure):
        return False
    before = row.at(0, left.start - 1)
    return not (before and amounts.is_prefix(before.text))


def _heads_a_figure(heading: Entry, row: Row) -> bool:
    return any(entry.is_figure and heading.start < entry.end and entry.start < heading.end for entry in row.entries)


def _is_affix(entry: Entry) -> bool:
    return amounts.is_prefix(entry.text) or _is_suffix(entry.text) or _is_note_mark(entry, surely=True)


def _join(affix: Entry, number: Entry) -> None:
    assert affix.line
    assert number.line
    if affix.start < number.start:
        number.blocks = [joined(affix.line, "", number.line)]
        number.blocks[0].locator = number.line.locator
        number.text, number.start = affix.text + number.text, affix.start
    elif not _is_note_mark(affix):
        space = " " if amounts.is_currency(affix.text) or (affix.text[0].isalpha() and len(affix.text) > 1) else ""
        number.blocks = [joined(number.line, space, affix.line)]
        number.text, number.end = number.text + space + affix.text, affix.end
    else:
        is_close = affix.is_raised or affix.text[0] not in "(["
        number.blocks = [joined(number.line, "" if is_close else " ", affix.line)]
    number.is_figure = number.is_figure or is_figure(number.text)
