"""Conditional formats that strike cells out (ECMA-376 Part 1, 18.3.1.10), as lists of tasks have them.

A rule is applied when it tests one cell of the same row against a constant. Any other gives a doubt.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from unabridged.addresses import cell_address, column_letters, column_number
from unabridged.model import Block, Doubt, DoubtMark
from unabridged.readers.shared.number_formats import parse_number
from unabridged.readers.shared.number_formats.sections import Condition
from unabridged.readers.shared.regions import Row, rows_of
from unabridged.readers.shared.sheets.marks import marked
from unabridged.readers.shared.sheets.markup import TRUTH, Area, Position
from unabridged.readers.shared.spans import STRIKE

_Value = str | float | bool | None

_CELL = r"(?P<fixed>\$?)(?P<column>[A-Z]{1,3})(?P<row>\d{1,7})"
_TEXT = r'"(?P<text>[^"]*)"'
_FORMS = {
    "": _CELL + rf"(?: *(?P<test><>|[<>]?=|[<>]) *(?:{_TEXT}|(?P<truth>TRUE|FALSE)(?:\(\))?|(?P<number>-?\d+\.?\d*)))?",
    "filled": rf"NOT\(ISBLANK\({_CELL}\)\)",
    "contains": rf"NOT\(ISERROR\(SEARCH\({_TEXT},{_CELL}\)\)\)",
}
#: Each is tried on every row, so more than these are left in doubt.
_MOST_AREAS = 256
# [MS-XLS] 2.4.42, and [MS-XLSB]'s CFType and CFOper: the kind of rule that compares a cell's own value, and its tests.
_COMPARES, _BINARY_TESTS = 1, {3: "=", 4: "<>", 5: ">", 6: "<", 7: ">=", 8: "<="}


class Rule(NamedTuple):
    areas: Sequence[Area]
    #: As it is for the cell at `origin`, without its equals sign.
    formula: str
    origin: Position


def comparing_rule(areas: Sequence[Area], test: str | None, operand: str) -> Rule:
    """A rule that compares each cell's own value. With no test, as for "between", it will be a doubt."""
    top, left = areas[0][:2]
    return Rule(areas, f"{column_letters(left)}{top}{test}{operand}" if test else "", (top, left))


def binary_rule(areas: Sequence[Area], kind: int, test: int, formula: str) -> Rule:
    """A rule from the fields of an xls or xlsb record."""
    formula = formula.removeprefix("=")
    if kind == _COMPARES:
        return comparing_rule(areas, _BINARY_TESTS.get(test), formula)
    return Rule(areas, formula, areas[0][:2])


class _Test(NamedTuple):
    area: Area
    #: The column that is tested, or how far it lies from the cell.
    column: int
    is_relative: bool
    test: str
    constant: _Value

    def holds(self, value: _Value) -> bool:
        if self.test in ("", "filled"):
            return value is not None if self.test else bool(value) and not isinstance(value, str)
        if self.test == "contains":
            return value is not None and str(self.constant).lower() in str(value).lower()
        # An empty cell is the "" or 0 that it is compared with.
        if value is None:
            value = "" if isinstance(self.constant, str) else 0
        one, other = _rank(value), _rank(self.constant)
        return Condition(self.test, 0).holds((one > other) - (one < other))


def _rank(value: _Value) -> tuple[str, float]:
    """Numbers come before texts, whose case is ignored. LibreOffice writes TRUE in a rule as 1."""
    return ("'" + value.lower(), 0) if isinstance(value, str) else ("", value or 0)


class Strikes:
    """The striking rules of one sheet."""

    def __init__(self, sheet: str, rules: Iterable[Rule]) -> None:
        self._sheet = sheet
        self._tests: list[_Test] = []
        self._unknown: Position | None = None
        for rule in rules:
            if tests := _tests(rule) if len(self._tests) + len(rule.areas) <= _MOST_AREAS else []:
                self._tests += tests
            elif rule.areas:
                self._unknown = self._unknown or rule.areas[0][:2]

    def doubts(self) -> Iterator[Block]:
        if self._unknown:
            address = cell_address(self._sheet, *self._unknown)
            cause = "a conditional format may strike cells out, by a rule that was not worked out"
            yield DoubtMark(Doubt("conditional-format", cause, "look at the sheet", address, whole_part=True))

    def over(self, rows: Iterable[Row]) -> Iterable[Row]:
        return (struck for row in rows for struck in self._struck(row)) if self._tests else rows

    def _struck(self, row: Row) -> list[Row]:
        if not (tests := [one for one in self._tests if 0 <= row.number - one.area.top < one.area.height]):
            return [row]
        cells = list(row.cells(row.number))
        strikes = partial(_strikes, tests, {cell.column: cell.value for cell in cells})
        cells = [cell._replace(shown=marked(cell.shown, STRIKE)) if strikes(cell.column) else cell for cell in cells]
        return rows_of(cells, [row.number] * row.hidden)


def _strikes(tests: Sequence[_Test], values: dict[int, _Value], column: int) -> bool:
    over = (one for one in tests if 0 <= column - one.area.left < one.area.width)
    return any(one.holds(values.get(one.column + column * one.is_relative)) for one in over)


def _tests(rule: Rule) -> list[_Test]:
    for name, form in _FORMS.items():
        if (match := re.fullmatch(form, rule.formula.strip())) and int(match["row"]) == rule.origin[0]:
            found, is_relative = match.groupdict(), not match["fixed"]
            constant: _Value = found.get("text")
            if constant is None:
                constant = TRUTH.get((found.get("truth") or "").lower(), parse_number(found.get("number") or ""))
            column = column_number(match["column"]) - rule.origin[1] * is_relative
            return [_Test(area, column, is_relative, name or match["test"] or "", constant) for area in rule.areas]
    return []
