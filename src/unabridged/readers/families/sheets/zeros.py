"""Tells a formula's true zero from the 0 that a library stores when it does not calculate.

Only a workbook whose writer is known not to calculate, or that asks to be calculated when it is opened, is looked into.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from unabridged.addresses import cell_address
from unabridged.errors import DamagedError
from unabridged.model import Block, Doubt, DoubtMark, SheetCell, Table, descend
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.regions import Row

#: How many cells are held to judge by: of one sheet, and of the workbook.
_SHEET_CELLS, _BOOK_CELLS = 20_000, 100_000
#: A smaller result is zero but for the noise of binary fractions.
_NOISE = 1e-9
_ADVICE = "open the file in a spreadsheet program, and save it again"


class _Evidence(NamedTuple):
    #: Whether the zero is wrong, for each formula that could be worked out.
    verdicts: dict[tuple[str, Position], bool]
    #: Whether the writer left formulas without their results: it gave none at all, or one of its zeros is wrong.
    leaves_zeros: bool
    has_zeros: bool


class Zeros:
    """For one workbook. `sheets` gives each sheet's rows as they are stored, and is read when a zero is first met."""

    def __init__(self, sheets: Mapping[str, Callable[[], Iterable[Row]]], asks_for_calculation: bool = False) -> None:
        self._sheets = sheets
        self._asks = asks_for_calculation

    def is_placeholder(self, sheet: str, at: Position) -> bool | None:
        """For a formula whose stored result is 0. None when that can't be told."""
        verdicts, leaves_zeros, _ = self._evidence
        return verdicts.get((sheet, at), True if leaves_zeros else None if self._asks else False)

    @property
    def has_placeholders(self) -> bool:
        return self._evidence.leaves_zeros and self._evidence.has_zeros

    @cached_property
    def _evidence(self) -> _Evidence:
        from unabridged.readers.families.sheets.arithmetic import Calculator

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
        calculator, verdicts = Calculator(values), {}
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
    """For one pass over one sheet. Without the workbook's `zeros`, all are true."""

    def __init__(self, zeros: Zeros | None = None, sheet: str = "") -> None:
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
        """A chart's copy of its data has the placeholders too."""
        for block in blocks:
            tables = (one for one in descend([block]) if isinstance(one, Table))
            values = (cell.value for table in tables for row in table.rows for cell in row)
            if self._zeros and "0" in values and self._zeros.has_placeholders:
                yield DoubtMark(
                    Doubt("uncalculated", "the chart's zeros may be formulas that were never calculated", _ADVICE)
                )
            yield block

    def doubts(self) -> Iterator[Block]:
        """The sheet's one doubt, once a zero is met that can't be judged. Ask before each table, and at the end."""
        if self._doubtful and not self._has_told:
            self._has_told = True
            address = cell_address(self._sheet, *self._doubtful)
            cause = "the workbook asks to be calculated, so a formula's 0 may not be its result"
            yield DoubtMark(Doubt("uncalculated", cause, _ADVICE, address, whole_part=True))
