"""Conditional formats that strike cells out (ECMA-376 Part 1, 18.3.1.10), as lists of tasks have them.

A rule is applied when it tests cells of the same row against constants. Any other gives a doubt.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from unabridged.addresses import cell_address, column_letters, column_number
from unabridged.model import Block, Doubt, DoubtMark
from unabridged.model.spans import STRIKE
from unabridged.readers.families.sheets.markup import TRUTH, Area, Position
from unabridged.readers.families.sheets.number_formats import parse_number
from unabridged.readers.families.sheets.regions import Row, rows_of
from unabridged.readers.families.sheets.rich_text import marked

_Value = str | float | bool | None

_CELL = r"(?P<fixed>\$?)(?P<column>[A-Z]{1,3})(?P<row>\d{1,7})"
_TEXT = r'"(?P<text>[^"]*)"'
_FORMS = {
    "": _CELL + rf"(?: *(?P<test><>|[<>]?=|[<>]) *(?:{_TEXT}|(?P<truth>TRUE|FALSE)(?:\(\))?|(?P<number>-?\d+\.?\d*)))?",
    "blank": rf"ISBLANK\({_CELL}\)",
    "lacks": rf"ISERROR\(SEARCH\({_TEXT}, *{_CELL}\)\)",
    "contains": rf"ISNUMBER\(SEARCH\({_TEXT}, *{_CELL}\)\)",
    "starts": rf'LEFT\({_CELL}, *(?:(?P<length>\d{{1,3}})|LEN\("(?P<measured>[^"]*)"\))\) *= *{_TEXT}',
}
_COMPARISONS = {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_JOINS: dict[str, Callable[[Iterable[bool]], bool]] = {"": all, "AND": all, "OR": any, "NOT": lambda one: not any(one)}
#: Each test is tried on every row of each of its areas, so more than these are left in doubt.
_MOST_TESTS = 256
#: This also bounds how deep a formula nests.
_LONGEST_FORMULA = 250
# [MS-XLS] 2.4.42, and [MS-XLSB]'s CFType and CFOper: the kind of rule that compares a cell's own value, and its tests.
_COMPARES, _BINARY_TESTS = 1, {3: "=", 4: "<>", 5: ">", 6: "<", 7: ">=", 8: "<="}


class StrikeRule(NamedTuple):
    """A conditional format that strikes the cells of its areas for which its formula is true."""

    areas: Sequence[Area]
    #: As it is for the cell at `origin`, without its equals sign.
    formula: str
    origin: Position


def comparing_rule(areas: Sequence[Area], test: str | None, operand: str) -> StrikeRule:
    """A rule that compares each cell's own value. With no test, as for "between", it will be a doubt."""
    top, left = areas[0][:2]
    return StrikeRule(areas, f"{column_letters(left)}{top}{test}{operand}" if test else "", (top, left))


def binary_rule(areas: Sequence[Area], kind: int, test: int, formula: str) -> StrikeRule:
    """A rule from the fields of an xls or xlsb record."""
    formula = formula.removeprefix("=")
    if kind == _COMPARES:
        return comparing_rule(areas, _BINARY_TESTS.get(test), formula)
    return StrikeRule(areas, formula, areas[0][:2])


class _Test(NamedTuple):
    """A test of one cell of the row against a constant."""

    #: The column that is tested, or how far it lies from the cell.
    column: int
    is_relative: bool
    test: str
    constant: _Value

    def holds(self, row: Mapping[int, _Value], column: int) -> bool:
        value = row.get(self.column + column * self.is_relative)
        if self.test in ("", "blank"):
            return value is None if self.test else bool(value) and not isinstance(value, str)
        if self.test in ("lacks", "contains", "starts"):
            at = -1 if value is None else str(value).lower().find(str(self.constant).lower())
            return {"lacks": at < 0, "contains": at >= 0, "starts": at == 0}[self.test]
        # An empty cell is the "" or 0 that it is compared with.
        if value is None:
            value = "" if isinstance(self.constant, str) else 0
        return bool(_COMPARISONS[self.test](_rank(value), _rank(self.constant)))


class _Join(NamedTuple):
    """AND, OR or NOT, or bare parentheses."""

    name: str
    parts: Sequence["_Test | _Join"]

    def holds(self, row: Mapping[int, _Value], column: int) -> bool:
        return _JOINS[self.name](part.holds(row, column) for part in self.parts)


def _rank(value: _Value) -> tuple[str, float]:
    """A sort key that orders values as a spreadsheet compares them.

    Numbers come before texts, whose case is ignored. LibreOffice writes TRUE in a rule as 1.
    """
    return ("'" + value.lower(), 0) if isinstance(value, str) else ("", value or 0)


class StrikeRules:
    """Applies one sheet's striking rules to its rows, and gives a doubt for any that it can't evaluate."""

    def __init__(self, sheet: str, rules: Iterable[StrikeRule]) -> None:
        self._sheet = sheet
        self._tests: list[tuple[Area, _Test | _Join]] = []
        self._unknown: Position | None = None
        left = _MOST_TESTS
        for rule in rules:
            cost = len(rule.areas) * max(len(re.findall(_CELL, rule.formula)), 1)
            if cost <= left and len(rule.formula) <= _LONGEST_FORMULA and (test := _parsed(rule.formula, rule.origin)):
                self._tests += [(area, test) for area in rule.areas]
                left -= cost
            elif rule.areas:
                self._unknown = self._unknown or rule.areas[0][:2]

    def doubts(self) -> Iterator[Block]:
        if self._unknown:
            address = cell_address(self._sheet, *self._unknown)
            cause = "a conditional format may strike cells out, by a rule that was not worked out"
            yield DoubtMark(Doubt("conditional-format", cause, "look at the sheet", address, whole_part=True))

    def over(self, rows: Iterable[Row]) -> Iterable[Row]:
        """The rows, with the cells that a rule holds for struck out."""
        return (struck for row in rows for struck in self._struck(row)) if self._tests else rows

    def _struck(self, row: Row) -> list[Row]:
        if not (tests := [(area, test) for area, test in self._tests if 0 <= row.number - area.top < area.height]):
            return [row]
        cells = list(row.cells(row.number))
        values = {cell.column: cell.value for cell in cells}

        def strikes(column: int) -> bool:
            return any(0 <= column - area.left < area.width and test.holds(values, column) for area, test in tests)

        cells = [cell._replace(shown=marked(cell.shown, STRIKE)) if strikes(cell.column) else cell for cell in cells]
        return rows_of(cells, [row.number] * row.hidden)


def _parsed(formula: str, origin: Position) -> _Test | _Join | None:
    """The formula as a tree of tests, or None if it has a form that is not evaluated."""
    if joined := re.fullmatch(r"(AND|OR|NOT|)\((.*)\)", formula := formula.strip()):
        parts = [_parsed(argument, origin) for argument in _arguments(joined[2])]
        return _Join(joined[1], list(filter(None, parts))) if all(parts) else None
    for name, form in _FORMS.items():
        if (match := re.fullmatch(form, formula)) and int(match["row"]) == origin[0]:
            found, is_relative = match.groupdict(), not match["fixed"]
            constant: _Value = found.get("text")
            if name == "starts" and int(found["length"] or len(found["measured"])) != len(match["text"]):
                return None
            if name in ("lacks", "contains") and re.search("[*?~]", match["text"]):  # SEARCH's wildcards
                return None
            if constant is None:
                constant = TRUTH.get((found.get("truth") or "").lower(), parse_number(found.get("number") or ""))
            column = column_number(match["column"]) - origin[1] * is_relative
            return _Test(column, is_relative, name or match["test"] or "", constant)
    return None


def _arguments(listed: str) -> Iterator[str]:
    """A function's arguments, cut at the commas that are outside strings and parentheses."""
    start = depth = 0
    for found in re.finditer(r'"[^"]*"|[(),]', listed):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[0] == "," and not depth:
            yield listed[start : found.start()]
            start = found.end()
    yield listed[start:]
