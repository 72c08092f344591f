"""Patterns that take rows of the usual form apart, into the fields of each column.

The loose pattern takes any usual cell in any column. In a long table most columns keep to one form, and a pattern
that spells those forms out matches in half the time. It takes nothing that the loose one would not.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from unabridged.addresses import column_letters, column_number

#: The pattern has a place for each column, filled or not, so a wider sheet would pay for its blanks.
_WIDEST = 256
#: A pattern is dear to compile, so sheets share a few.
_WIDTHS = (2, 4, 8, 12, 18, 26, 40, 64, 100, 160, _WIDEST)
#: Forms are learned after so many loose matches. So a short sheet compiles no pattern of its own, and one whose
#: forms keep changing stops trying.
_LESSONS = range(8, 13)

# A row's fields are its number and attributes, those of its cells, and the rest of a piece that does not fit.
_ROW = r'<row r="([1-9][0-9]{0,8}+)"([^<>/]*+)(?:/>|>%s</row>)\s*+|(.+)'
_CELL_START = r'<c\ r="%s\1"'
_FORMULA = r"<f([ />][^<]*+)(?:</f>|)"  # it starts with its own attributes
_VALUE_START = r'<v(?:>|\ xml:space="preserve">|/>(?=</c>))'
# No cell may match in two ways: a row that does not fit would be tried in every combination of them.
_ANY_CELL = rf"""(?x:{_CELL_START}(?:
    ([^>]*+> (?:(?=<[vf]) | <is><t[^>]*+>))       # the attributes, which for an inline string run on into its tags
    (?:(?:{_FORMULA}|){_VALUE_START} | )
    ([^<]*+) (?:</v> | </t></is> | (?<=<v/>)) </c>  # the stored text
  | [^<>/]*+ (?:/> | ></c>)                       # or a cell that has only a style
)|)"""
_LETTERS = re.compile(r'<c r="([A-Z]{1,3})[0-9]')


class Column(NamedTuple):
    """The fields of a column's cells, a string for each row. Those that no cell has may be left empty."""

    attributes: Sequence[str]
    formulas: Sequence[str]
    stored: Sequence[str]


class Fields(NamedTuple):
    numbers: Sequence[str]
    settings: Sequence[str]  # each row's attributes
    columns: list[Column]


class _Form(NamedTuple):
    """What all the cells of a column have in common. Without attributes, the column has no cells."""

    attributes: str = ""
    has_formula: bool = False


class RowMatcher:
    """For one pass over one sheet."""

    def __init__(self) -> None:
        self.width = 0
        self._loose_matches = 0
        self._forms: tuple[_Form | None, ...] = ()

    def match(self, text: str) -> Fields | None:
        """None unless the rows account for every character."""
        if self._forms and (found := _whole(_strict_pattern(self._forms), text)):
            return Fields(found[0], found[1], _strict_columns(self._forms, found))
        if not (found := self._loosely(text)):
            return None
        columns = list(map(Column, found[2:-1:3], found[3::3], found[4::3]))
        self._loose_matches += 1
        self._forms = self._learned(columns) if self._loose_matches in _LESSONS else ()
        return Fields(found[0], found[1], columns)

    def _loosely(self, text: str) -> list[tuple[str, ...]]:
        """When a row does not fit, the pattern is widened to the piece's last column."""
        if self.width and (found := _whole(_loose_pattern(self.width), text)):
            return found
        width = max(map(column_number, set(_LETTERS.findall(text))), default=1)
        if not self.width < width <= _WIDEST:
            return []
        self.width = next(step for step in _WIDTHS if step >= width)
        return _whole(_loose_pattern(self.width), text)

    def _learned(self, columns: Sequence[Column]) -> tuple[_Form | None, ...]:
        forms = list(map(_form, columns))
        pairs = zip_longest(forms, self._forms or forms, fillvalue=_Form())
        return tuple([form if form == earlier else None for form, earlier in pairs])


def fields_by_number(text: str, width: int) -> dict[int, tuple[str, ...]]:
    """For each row, the attributes, formula and stored text of one column after another."""
    return {int(fields[0]): fields[2:-1] for fields in _loose_pattern(width).findall(text)}


def _whole(pattern: re.Pattern[str], text: str) -> list[tuple[str, ...]]:
    """What each group took in each row, or nothing if some of the text is left over."""
    found = pattern.findall(text)
    return list(zip(*found, strict=True)) if found and not found[-1][-1] else []


@lru_cache(maxsize=len(_WIDTHS))
def _loose_pattern(width: int) -> re.Pattern[str]:
    return _compiled([None] * width)


@lru_cache(maxsize=16)
def _strict_pattern(forms: tuple[_Form | None, ...]) -> re.Pattern[str]:
    return _compiled(forms)


def _compiled(forms: Sequence[_Form | None]) -> re.Pattern[str]:
    cells = "".join([_cell_pattern(column_letters(column), form) for column, form in enumerate(forms, 1)])
    return re.compile(_ROW % cells, re.DOTALL)


def _cell_pattern(letters: str, form: _Form | None) -> str:
    if form is None:
        return _ANY_CELL % letters
    if not form.attributes:
        return ""
    value = "([^<]++)</t></is>" if "<is>" in form.attributes else _FORMULA * form.has_formula + "<v>([^<]++)</v>"
    return f"{_CELL_START % letters}{re.escape(form.attributes)}{value}</c>"


def _form(column: Column) -> _Form | None:
    attributes, formulas, stored = column
    if attributes.count(attributes[0]) < len(attributes) or any(formulas) != all(formulas):
        return None
    return _Form(attributes[0], any(formulas)) if all(stored) or not attributes[0] else None


def _strict_columns(forms: Sequence[_Form | None], found: Sequence[Sequence[str]]) -> list[Column]:
    groups = iter(found[2:])
    columns = []
    for form in forms:
        if form is None:
            columns.append(Column(next(groups), next(groups), next(groups)))
        elif form.attributes:
            formulas = next(groups) if form.has_formula and "<is>" not in form.attributes else ()
            columns.append(Column((form.attributes,) * len(found[0]), formulas, next(groups)))
        else:
            columns.append(Column((), (), ()))
    return columns
