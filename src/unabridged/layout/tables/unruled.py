"""Finds the cells of a table that has no vertical rules."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from unabridged.layout.geometry import Rule
from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import TableCandidate, compacted
from unabridged.layout.tables.grid import Columns, cells_of, find_columns, holds_records, records
from unabridged.layout.tables.header import header_slots
from unabridged.layout.tables.phrases import Phrase, PhraseRow
from unabridged.layout.tables.rules import between

MOST_HEADER_LINES = 8
#: A rule that is this share of the table's width parts rows. A shorter one underlines a heading or a sum.
FULL_RULE = 0.85
#: From this many bands in the body, rules part every row.
MANY_BANDS = 3


def unruled_candidate(rows: Sequence[PhraseRow], horizontal: Sequence[Rule]) -> TableCandidate | None:
    """The table that a run of lines makes; None if it has fewer than two rows or columns."""
    dashes = list(filter(_is_dashes, rows))
    typed = [Rule(row[0].middle, row[0].left, row[-1].right) for row in dashes]
    rows = [row for row in rows if not _is_dashes(row)] if dashes else rows
    if len(rows) < 2:
        return None
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    inside = sorted([*between(horizontal, rows[0][0].middle, rows[-1][0].middle), *typed])
    inside = [rule for rule in inside if rule.start < right and rule.end > left]
    full = [rule.at for rule in inside if min(rule.end, right) - max(rule.start, left) >= FULL_RULE * (right - left)]
    columns = find_columns(rows)
    if columns.count < 2:
        return None
    heads = _header_lines(rows, columns, full)
    if heads > 1 and (finer := find_columns(rows[heads - 1 :])).count > columns.count:
        columns = finer
    rows = list(map(columns.parted, rows))
    slots = header_slots(rows[:heads], columns, right, [rule for rule in inside if not rule.shading])
    header_rows = max((slot.row + 1 for slot in slots), default=0)
    for number, record in enumerate(_body(rows[heads:], columns, full), header_rows):
        slots += cells_of(record, number, columns)
    return TableCandidate(compacted(slots), header_rows, [phrase for row in dashes for phrase in row])


def _is_dashes(row: PhraseRow) -> bool:
    return not row[0].text[0].isalnum() and bool(patterns.is_dashes(" ".join([phrase.text for phrase in row])))


def _header_lines(rows: Sequence[PhraseRow], columns: Columns, full: Sequence[float]) -> int:
    """How many lines are the header: those above the last full rule before the figures, or else above the data."""

    def has_data(row: PhraseRow) -> bool:
        figures = [phrase for phrase in row[1:] if _starts_with_figure(phrase)]
        return columns.of(row[0]) == 0 and 2 * len(figures) >= len(row) - 1 > 0

    early = rows[: MOST_HEADER_LINES + 1]
    data = next((index for index, row in enumerate(early) if has_data(row)), None)
    bands = [bisect_left(full, row[0].middle) for row in early]
    ruled = [index for index in range(1, len(early)) if bands[index] > bands[index - 1]]
    for index in ruled:
        complete = 2 * len({columns.of(phrase) for row in rows[:index] for phrase in row}) > columns.count
        opens_body = columns.of(rows[index][0]) == 0 or (len(rows[index]) == 1 and len(rows[index - 1]) > 2)
        if complete and opens_body and sum(map(has_data, rows[:index])) < 2:
            return index
    if data is None:
        return next((index for index, row in enumerate(early) if index and columns.of(row[0]) == 0), 1)
    while data > 1 and len(rows[data - 1]) == 1 and columns.of(rows[data - 1][0]) == 0:
        data -= 1
    labelled = [index for index in range(data) if columns.of(rows[index][0]) == 0 and len(rows[index]) > 1]
    return labelled[1] if len(labelled) > 2 else data


def _starts_with_figure(phrase: Phrase) -> bool:
    first = phrase.words[0]
    is_sum = first[0] in patterns.CURRENCIES and first[-1].isdigit() and first[1:] != "000"
    return is_sum or (phrase.is_figure and not patterns.is_year(phrase.text))


def _body(rows: Sequence[PhraseRow], columns: Columns, full: Sequence[float]) -> list[list[PhraseRow]]:
    bands = [list(band) for _, band in groupby(rows, lambda row: bisect_left(full, row[0].middle))]
    found = []
    for band in bands:
        if len(band) == 1 or (len(bands) >= MANY_BANDS and not _has_rows(band, columns)):
            found.append(band)
        else:
            found += records(band, columns)
    return found


def _has_rows(band: Sequence[PhraseRow], columns: Columns) -> bool:
    with_figures = sum(any(phrase.is_figure for phrase in row[1:]) for row in band)
    complete = sum(len(row) == columns.count and not any(p.text[0].islower() for p in row) for row in band)
    return with_figures > 1 or complete == len(band) or holds_records(band, columns)
