"""Regular expressions that take rows of the usual form apart, for `fast_rows`.

`match_cells` matches a cell at a time. Most columns of a long table keep to one form, so `ColumnPattern` learns those
forms and matches a whole row at once, in about a third of the time. It takes nothing that `match_cells` would not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from operator import add
from typing import NamedTuple

from unabridged.addresses import column_letters, column_number

#: Its groups are the row's number and its other attributes.
_ROW_START = r'<row r="([1-9][0-9]{0,8}+)"([^<>/]*+)'
#: The end of a cell that has only a style.
_NO_CONTENT = r"[^<>/]*+(?:/>|></c>)"
#: Its group starts with the formula's own attributes.
_FORMULA = r"<f([ />][^<]*+)(?:</f>|)"
#: What follows a cell's address. Its groups are those of `CellFields`. No cell may match in two ways, or a row that
#: does not fit a pattern of many cells would be tried in every combination of them.
_CONTENT = (
    r"([^>]*+>(?:(?=<[vf])|<is><t[^>]*+>))"
    rf'(?:(?:{_FORMULA}|)<v(?:>| xml:space="preserve">|/>(?=</c>))|)'
    r"([^<]*+)(?:</v>|</t></is>|(?<=<v/>))</c>"
)

_ROW = re.compile(_ROW_START + "(/?)>")
# Some writers put a cell's style and type before its address.
_FILLED_CELL = r'<c(|(?: [st]="\w++")++) r="([A-Z]{1,3}+)([0-9]++)"' + _CONTENT
# The last group takes the row's end tag, or all from a cell that does not fit.
_CELL = re.compile(rf"(?:<c {_NO_CONTENT})*+(?:{_FILLED_CELL}|(.+))", re.DOTALL)

#: To compile a pattern takes about as long as to read this many rows without one.
_ROWS_BEFORE_COMPILING = 800
#: The pattern has a place for each column, filled or not, so a wide or sparse sheet would pay for its blanks.
_WIDEST = 256
_SLOTS_PER_CELL = 4


class CellFields(NamedTuple):
    """The attributes, formula and stored value of some cells, as parallel lists. One that no cell has may be empty."""

    attributes: Sequence[str]  # which for an inline string run on into its tags
    formulas: Sequence[str]
    stored: Sequence[str]


class MatchedCells(NamedTuple):
    """Some rows, matched a cell at a time."""

    numbers: Sequence[str]  # of the rows
    settings: Sequence[str]  # each row's attributes
    spans: Sequence[slice]  # where each row's cells are among the fields
    letters: tuple[str, ...]  # each cell's column
    fields: CellFields


def match_cells(text: str) -> MatchedCells | None:
    """Matches rows a cell at a time, without cells that have only a style. None unless every character matches."""
    before, *rows = _ROW.split(text)
    found: list[tuple[str, ...]] = []
    spans = []
    for is_closed, inside in zip(rows[2::4], rows[3::4], strict=True):
        start = len(found)
        if is_closed:
            if inside.strip():
                return None
        elif not (cells := _CELL.findall(inside)) or cells.pop()[-1].rstrip() != "</row>":
            return None
        else:
            found += cells
        spans.append(slice(start, len(found)))
    if before or not rows:
        return None
    early, letters, homes, attributes, formulas, stored, _ = zip(*found, strict=True) if found else [()] * 7
    numbers = rows[::4]
    if any(homes[span].count(number) < span.stop - span.start for number, span in zip(numbers, spans, strict=True)):
        return None
    if any(early):
        attributes = tuple(map(add, early, attributes))
    return MatchedCells(numbers, rows[1::4], spans, letters, CellFields(attributes, formulas, stored))


class MatchedColumns(NamedTuple):
    """Some rows, matched whole, with their fields by column."""

    numbers: Sequence[str]  # of the rows
    settings: Sequence[str]  # each row's attributes
    fields: dict[int, CellFields]  # by column, with a string for each row


class _Form(NamedTuple):
    """What all the cells of a column have in common. Without attributes, the column has no filled cells."""

    attributes: str = ""
    has_formula: bool = False


class ColumnPattern:
    """A pattern for whole rows, learned from the earlier rows of one pass over one sheet."""

    def __init__(self) -> None:
        self._forms: list[_Form | None] = []  # None for a column whose cells differ
        self._pattern: re.Pattern[str] | None = None
        self._missed_rows = 0

    def match(self, text: str) -> MatchedColumns | None:
        """Matches whole rows. None unless they account for every character."""
        if not (self._pattern and (rows := self._pattern.findall(text))) or rows[-1][-1]:
            return None
        groups = zip(*rows, strict=True)
        found = MatchedColumns(next(groups), next(groups), {})
        for column, form in enumerate(self._forms, 1):
            if form is None:
                found.fields[column] = CellFields(next(groups), next(groups), next(groups))
            elif form.attributes:
                formulas = next(groups) if form.has_formula else ()
                found.fields[column] = CellFields((form.attributes,) * len(rows), formulas, next(groups))
        return found

    def learn(self, cells: MatchedCells) -> None:
        """Take note of rows that had to be read without the pattern."""
        self._missed_rows += len(cells.numbers)
        if self._missed_rows < _ROWS_BEFORE_COMPILING:
            return
        self._missed_rows = 0
        width = max(map(column_number, set(cells.letters)), default=0)
        if 0 < width <= _WIDEST and width * len(cells.numbers) <= _SLOTS_PER_CELL * len(cells.letters):
            forms = _forms(cells, width)
            pairs = zip_longest(forms, self._forms or forms, fillvalue=_Form())
            self._forms = [form if form == earlier else None for form, earlier in pairs]
            row = "".join([_cell(column_letters(column), form) for column, form in enumerate(self._forms, 1)])
            # The last group takes all from a row that does not fit.
            self._pattern = re.compile(
                rf"{_ROW_START}(?:/>|>{row}(?:|(?:<c {_NO_CONTENT})++)</row>)\s*+|(.+)", re.DOTALL
            )


def _forms(cells: MatchedCells, width: int) -> list[_Form | None]:
    attributes, formulas, stored = cells.fields
    forms: list[_Form | None] = [_Form()] * width
    seen = Counter(zip(cells.letters, attributes, map(bool, formulas), map(bool, stored), strict=True))
    for (letters, found, has_formula, has_value), count in seen.items():
        is_uniform = has_value and count == len(cells.numbers) and not (has_formula and "<is>" in found)
        forms[column_number(letters) - 1] = _Form(found, has_formula) if is_uniform else None
    return forms


def _cell(letters: str, form: _Form | None) -> str:
    start = rf'<c r="{letters}\1"'
    if form is None:
        return f"(?:{start}(?:{_CONTENT}|{_NO_CONTENT})|)"
    if not form.attributes:
        return f"(?:{start}{_NO_CONTENT}|)"
    value = "([^<]++)</t></is>" if "<is>" in form.attributes else _FORMULA * form.has_formula + "<v>([^<]++)</v>"
    return f"{start}{re.escape(form.attributes)}{value}</c>"
