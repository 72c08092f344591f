"""Tells a formula's true zero from the 0 that a library stores when it does not calculate.

Only a workbook whose writer is known not to calculate, or that asks to be calculated when it is opened, is looked into.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from unabridged.addresses import cell_address
from unabridged.errors import DamagedError
from unabridged.model import Block, Doubt, DoubtMark, SheetCell, Table, descend
from unabridged.readers.families.sheets.markup import Position, area
from unabridged.readers.families.sheets.regions import Row
from unabridged.readers.families.sheets.workbook import SAVE_AGAIN

#: How many cells are held to judge by: of one sheet, and of the workbook.
_SHEET_CELLS, _BOOK_CELLS = 20_000, 100_000
#: A smaller result is zero but for the noise of binary fractions.
_NOISE = 1e-9

#: A sheet's filled cells. None is the value of a formula whose result is not known.
_SheetValues = Mapping[Position, str | float | bool | None]
_TOKEN = r"""(?xis)
    \s*+(?: (?:(?:'(?P<quoted>[^']++)'|(?P<sheet>[\w.]++))!)?(?P<cells>(?:\$?[A-Z]{1,3}\$?\d++:?){1,2})(?![\w(])
  | (?P<number>\d++\.?\d*+) | (?P<sign>SUM\(|.) )
"""
#: This also bounds how deep parentheses nest.
_LONGEST_FORMULA = 200
#: The cells that all the ranges of one workbook may cover.
_MOST_SUMMED = 500_000


class _Evidence(NamedTuple):
    """What a sample of a workbook's formulas shows about its zeros."""

    #: Whether the zero is wrong, for each formula that could be worked out.
    verdicts: dict[tuple[str, Position], bool]
    #: Whether the writer left formulas without their results: it gave none at all, or one of its zeros is wrong.
    leaves_zeros: bool
    has_zeros: bool


class WorkbookZeros:
    """Judges one workbook's zeros. `sheets` gives each sheet's stored rows, and is read when a zero is first met."""

    def __init__(self, sheets: Mapping[str, Callable[[], Iterable[Row]]], asks_for_calculation: bool = False) -> None:
        self._sheets = sheets
        self._asks = asks_for_calculation

    def is_placeholder(self, sheet: str, at: Position) -> bool | None:
        """Whether a formula's stored 0 stands in for a result that was never calculated. None if unknown."""
        verdicts, leaves_zeros, _ = self._evidence
        return verdicts.get((sheet, at), True if leaves_zeros else None if self._asks else False)

    @property
    def has_placeholders(self) -> bool:
        return self._evidence.leaves_zeros and self._evidence.has_zeros

    @cached_property
    def _evidence(self) -> _Evidence:
        values: dict[str, dict[Position, str | float | bool | None]] = {}
        zeros: list[tuple[str, SheetCell]] = []
        has_result = has_zeros = False
        for sheet, cells, is_whole in self._samples():
            formulas = [cell for cell in cells if cell.formula]
            has_result |= any(cell.value for cell in formulas)
            has_zeros |= any(cell.value == 0 for cell in formulas)
            if is_whole:
                values[sheet] = {cell[:2]: None if cell.formula and cell.value == 0 else cell.value for cell in cells}
                zeros += [(sheet, cell) for cell in formulas if cell.value == 0]
        calculator, verdicts = _Calculator(values), {}
        for sheet, cell in zeros + zeros[::-1]:  # a formula may need one that follows it
            if values[sheet][cell[:2]] is None and (result := calculator.result(sheet, cell.formula)) is not None:
                values[sheet][cell[:2]] = result
                verdicts[sheet, cell[:2]] = abs(result) > _NOISE
        return _Evidence(verdicts, not has_result or any(verdicts.values()), has_zeros)

    def _samples(self) -> Iterator[tuple[str, list[SheetCell], bool]]:
        left = _BOOK_CELLS
        for sheet, rows in self._sheets.items():
            most, found = min(left, _SHEET_CELLS), []
            with suppress(DamagedError):  # the sheet's own blocks name it
                found = list(islice((cell for row in rows() for cell in row.cells(row.number)), most))
                yield sheet, found, len(found) < most
            if (left := left - len(found)) <= 0:
                return


class SheetZeros:
    """Judges the zeros of one pass over one sheet, and reports doubts. Without `zeros`, all are true results."""

    def __init__(self, zeros: WorkbookZeros | None = None, sheet: str = "") -> None:
        self.are_suspect = zeros is not None
        self._zeros = zeros
        self._sheet = sheet
        self._doubtful: Position | None = None
        self._has_told = False

    def is_placeholder(self, at: Position) -> bool:
        verdict = self._zeros is not None and self._zeros.is_placeholder(self._sheet, at)
        if verdict is None:
            self._doubtful = self._doubtful or at
        return bool(verdict)

    def with_chart_doubts(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The blocks, with a doubt before each chart whose copy of its data may hold placeholders."""
        for block in blocks:
            tables = (one for one in descend([block]) if isinstance(one, Table))
            values = (cell.value for table in tables for row in table.rows for cell in row)
            if self._zeros and "0" in values and self._zeros.has_placeholders:
                yield DoubtMark(
                    Doubt("uncalculated", "the chart's zeros may be formulas that were never calculated", SAVE_AGAIN)
                )
            yield block

    def doubts(self) -> Iterator[Block]:
        """The sheet's one doubt, once a zero is met that can't be judged. Ask before each table, and at the end."""
        if self._doubtful and not self._has_told:
            self._has_told = True
            address = cell_address(self._sheet, *self._doubtful)
            cause = "the workbook asks to be calculated, so a formula's 0 may not be its result"
            yield DoubtMark(Doubt("uncalculated", cause, SAVE_AGAIN, address, whole_part=True))


class _Unknown(Exception):
    """The formula has more than arithmetic, or needs a value that is not known."""


class _Calculator:
    """Evaluates formulas of SUM and the four operations, over the `sheets` that are known in full."""

    def __init__(self, sheets: Mapping[str, _SheetValues]) -> None:
        self._sheets = sheets
        self._budget = _MOST_SUMMED
        self._sheet = ""
        self._tokens: list[re.Match[str]] = []  # the next is last

    def result(self, sheet: str, formula: str) -> float | None:
        if len(formula) > _LONGEST_FORMULA:
            return None
        self._sheet, self._tokens = sheet, list(re.compile(_TOKEN).finditer(formula.strip(), 1))[::-1]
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
        """An argument of SUM, which skips the words in a range. A range with no number may await a spill."""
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
