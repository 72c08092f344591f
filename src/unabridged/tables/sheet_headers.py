"""Finds the header rows of a table in a sheet, from the values that its cells show."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

from unabridged.model import Grid, NumberedRow

# The patterns are strings, since a sheet that is read whole needs none of them.
#: A number, amount, date or time, also as a CSV file has it.
_VALUE = r"[^\w]{0,3}\d[\d\s.,:/T+'-]*(?:[eE][+-]?\d+)?[^\w]{0,3}|TRUE|FALSE|#[A-Z/0]+[!?]?"
_YEAR_OR_DAY = r"(?:19|20)\d\d(?:-\d\d-\d\d)?"
_YEAR = r"(?:FY ?)?((?:19|20)\d\d) ?[AEFP]?"
_NO_VALUE = r"(?i)\W*|n[./]?a\.?|null|none|nan|tb[acd]"
#: A table is judged by this many rows at its top, of which so many may be its header.
SAMPLE_ROWS = 20
_MOST_HEADER_ROWS = 4


def is_value(text: str) -> bool:
    return re.fullmatch(_VALUE, text) is not None


def count_header_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many of the first rows are a header.

    A header has names, years or days where the rows below have values. Over text alone, it has distinct names.
    """
    rows = rows[:SAMPLE_ROWS]
    named = next((index for index, row in enumerate(rows) if not _is_names(row)), len(rows))
    if not named or len(rows) < 2:
        return 0
    most = min(named, _MOST_HEADER_ROWS, len(rows) - 1)
    # A header goes on until every column is named, as under a merged heading.
    whole = next((n for n in range(1, most + 1) if all(map(any, list(zip(*rows[:n], strict=True))[1:]))), 0)
    if named == len(rows):
        first = [text for text in rows[0] if text]
        return whole if len(set(first)) == len(first) else 0
    count = whole or 1
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1) and _carries_header_on(rows, count):
        count += 1
    return count


def header_of(grid: Grid) -> list[NumberedRow]:
    """The rows to repeat over a later row of the grid's region. The first row is always one."""
    if grid.header:
        return [grid.header, *grid.lower_header]
    count = count_header_rows(grid.rows) or 1
    return list(zip(grid.numbers[:count], grid.rows[:count], strict=True))


def later_headers(grid: Grid) -> list[int]:
    """The indexes of the rows that head further tables, in a region that is small enough to be one grid.

    Such a row has a run of years and no other value, or it is the first header again.
    """
    if grid.header or grid.open_ended:
        return []
    count = count_header_rows(grid.rows)
    again = grid.rows[0] if count == 1 and any(map(is_value, chain(*grid.rows[1:SAMPLE_ROWS]))) else None
    rows = enumerate(grid.rows[count or 1 :], count or 1)
    return [index for index, row in rows if row == again or _is_row_of_years(row)]


def header_above(grid: Grid, index: int) -> list[NumberedRow]:
    """The header that holds for the grid's row at this index."""
    later = [(grid.numbers[at], grid.rows[at]) for at in later_headers(grid) if at <= index]
    return later[-1:] or header_of(grid)


def _is_row_of_years(row: Sequence[str]) -> bool:
    return all(re.fullmatch(_YEAR, text) or not is_value(text) for text in row) and _years_in_step(row) > 1


def _years_in_step(row: Sequence[str]) -> int:
    """How many of its years follow on from the cell before, the first of them included."""
    years = [int(found[1]) if (found := re.fullmatch(_YEAR, text)) else 0 for text in row if text]
    return sum(abs(after - before) == 1 for before, after in pairwise(years)) + 1


def _is_names(row: Sequence[str]) -> bool:
    values = list(filter(is_value, row))
    return not values or (len(values) > 1 and all(re.fullmatch(_YEAR_OR_DAY, value) for value in values))


def _carries_header_on(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Whether this row has the header's years, or names columns of values, as a label or a sparse record does not."""
    row, body = rows[index], rows[index + 1 :]
    if _is_row_of_years(row) or (_years_in_step(row) > 2 and _years_in_step(rows[index - 1]) < 2):
        return True
    names = [not (is_value(text) or re.fullmatch(_NO_VALUE, text)) for text in row]
    if not any(names[1:]):
        return False
    over_values = [name for name, column in zip(names, zip(*body, strict=True), strict=True) if _is_of_values(column)]
    is_bare = not row[0] and not any(map(is_value, row))
    return any(over_values) if is_bare else 2 * sum(over_values) > len(over_values)


def _is_of_values(column: Sequence[str]) -> bool:
    texts = [text for text in column if not re.fullmatch(_NO_VALUE, text)]
    return 2 * sum(map(is_value, texts)) > len(texts)
