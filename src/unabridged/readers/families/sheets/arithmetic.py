"""Works out a formula of sums and the four operations, to tell whether its stored zero can be its result."""

import re
from collections.abc import Mapping

from unabridged.readers.families.sheets.markup import Position, area

#: A sheet's filled cells. None is the value of a formula whose result is not known.
Values = Mapping[Position, str | float | bool | None]

_TOKEN = re.compile(
    r"""\s*+(?: (?:(?:'(?P<quoted>[^']++)'|(?P<sheet>[\w.]++))!)?(?P<cells>(?:\$?[A-Z]{1,3}\$?\d++:?){1,2})(?![\w(])
      | (?P<number>\d++\.?\d*+) | (?P<sign>SUM\(|.) )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
#: This also bounds how deep parentheses nest.
_LONGEST_FORMULA = 200
#: The cells that all the ranges of one workbook may cover.
_MOST_SUMMED = 500_000


class _Unknown(Exception):
    """The formula has more than arithmetic, or needs a value that is not known."""


class Calculator:
    """For one workbook, of which it has the `sheets` that are known in full."""

    def __init__(self, sheets: Mapping[str, Values]) -> None:
        self._sheets = sheets
        self._budget = _MOST_SUMMED
        self._sheet = ""
        self._tokens: list[re.Match[str]] = []  # the next is last

    def result(self, sheet: str, formula: str) -> float | None:
        if len(formula) > _LONGEST_FORMULA:
            return None
        self._sheet, self._tokens = sheet, list(_TOKEN.finditer(formula.strip(), 1))[::-1]
        try:
            value = self._sum()
        except (_Unknown, ArithmeticError):
            return None
        return None if self._tokens else value

    def _takes(self, *signs: str) -> str:
        found = (self._tokens[-1]["sign"] or "").upper() if self._tokens else ""
        return self._tokens.pop() and found if found in signs else ""

    def _sum(self) -> float:
        value = self._product()
        while sign := self._takes("+", "-"):
            value += self._product() * (1 if sign == "+" else -1)
        return value

    def _product(self) -> float:
        value = self._operand()
        while sign := self._takes("*", "/"):
            value = value * self._operand() if sign == "*" else value / self._operand()
        return value

    def _operand(self) -> float:
        if sign := self._takes("+", "-"):
            return self._operand() * (1 if sign == "+" else -1)
        if opening := self._takes("(", "SUM("):
            value = self._sum() if opening == "(" else self._summed()
            while opening != "(" and self._takes(","):
                value += self._summed()
            if not self._takes(")"):
                raise _Unknown
            return value
        if not self._tokens or (token := self._tokens.pop())["sign"]:
            raise _Unknown
        if token["number"]:
            return float(token["number"])
        values = self._values(token)
        if ":" in token["cells"] or not all(isinstance(found, float | int) for found in values):
            raise _Unknown
        return sum(found for found in values if isinstance(found, float | int))

    def _summed(self) -> float:
        """An argument of SUM, which passes over the words in a range. A range with no number may await a spill."""
        if not (self._tokens and ":" in (self._tokens[-1]["cells"] or "")):
            return self._sum()
        values = self._values(self._tokens.pop())
        numbers = [found for found in values if isinstance(found, float | int) and not isinstance(found, bool)]
        if not numbers or any(
            found is None or (isinstance(found, str) and not found[:1].isalpha()) for found in values
        ):
            raise _Unknown
        return sum(numbers)

    def _values(self, token: re.Match[str]) -> list[str | float | bool | None]:
        cells, found = self._sheets.get(token["quoted"] or token["sheet"] or self._sheet), area(token["cells"])
        if cells is None or found is None or found.height * found.width > self._budget:
            raise _Unknown
        self._budget -= found.height * found.width
        rows, columns = range(found.top, found.top + found.height), range(found.left, found.left + found.width)
        return [cells[row, column] for row in rows for column in columns if (row, column) in cells]
