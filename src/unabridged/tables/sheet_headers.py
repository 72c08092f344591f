"""Finds the header rows of a table in a sheet, from the values that its cells show."""

import re
from collections.abc import Sequence
from itertools import pairwise

from unabridged.model import Grid, NumberedRow

# The patterns are strings, since a sheet that is read whole needs none of them.
#: A number, amount, date or time, also as a CSV file has it.
_VALUE = r"[^\w]{0,3}\d[\d\s.,:/T+'-]*(?:[eE][+-]?\d+)?[^\w]{0,3}|TRUE|FALSE|#[A-Z/0]+[!?]?"
_YEAR_OR_DAY = r"(?:19|20)\d\d(?:-\d\d-\d\d)?"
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
    while count < most == named and _heads_values(rows[count], rows[named:]):
        count += 1
    return count


def header_of(grid: Grid) -> list[NumberedRow]:
    """The rows to repeat over a later row of the grid's region. The first row is always one."""
    if grid.header:
        return [grid.header, *grid.lower_header]
    count = count_header_rows(grid.rows) or 1
    return list(zip(grid.numbers[:count], grid.rows[:count], strict=True))


def later_headers(grid: Grid) -> list[int]:
    """The indexes of the rows of years that head further tables, in a region that is small enough to be one grid."""
    if grid.header or grid.open_ended:
        return []
    found = [index for index, row in enumerate(grid.rows) if _is_row_of_years(row)]
    return [index for index in found if index >= len(header_of(grid))]


def header_above(grid: Grid, index: int) -> list[NumberedRow]:
    """The header that holds for the grid's row at this index."""
    later = [(grid.numbers[at], grid.rows[at]) for at in later_headers(grid) if at <= index]
    return later[-1:] or header_of(grid)


def _is_row_of_years(row: Sequence[str]) -> bool:
    """Whether it has a run of years and no other value."""
    texts = [text for text in row[1:] if text]
    if len(texts) < 2 or not all(len(text) == 4 and text.isdecimal() and "19" < text < "21" for text in texts):
        return False
    return not is_value(row[0]) and {int(b) - int(a) for a, b in pairwise(texts)} in ({1}, {-1})


def _is_names(row: Sequence[str]) -> bool:
    values = list(filter(is_value, row))
    return not values or (len(values) > 1 and all(re.fullmatch(_YEAR_OR_DAY, value) for value in values))


def _heads_values(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether the row names most of the columns that hold values, as a section's label or a sparse record does not."""
    columns = zip(row, zip(*body, strict=True), strict=True)
    names = [name for name, column in columns if any(column) and all(map(_is_value_or_none, column))]
    return 2 * sum(not re.fullmatch(_NO_VALUE, name) for name in names) > len(names)


def _is_value_or_none(text: str) -> bool:
    return is_value(text) or re.fullmatch(_NO_VALUE, text) is not None
