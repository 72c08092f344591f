"""Faults in single cells. A gap at each would break its table, so they are counted, and told after the tables."""

from collections.abc import Iterator
from dataclasses import replace

from unabridged.addresses import cell_address
from unabridged.model import Gap, Omission, Reason, Unit
from unabridged.model.gaps import damaged
from unabridged.readers.families.sheets.markup import Position

_ADVICE = "open the file in a spreadsheet program, and save it again"


class CellFaults:
    """For one pass over one sheet."""

    def __init__(self, sheet: str) -> None:
        self._sheet = sheet
        self._found: dict[Omission, tuple[Position, int]] = {}  # the first place, and how often

    def lost(self, cause: str, at: Position) -> None:
        self._add(damaged("cell value", cause, Unit.CELLS).omission, at)

    def degraded(self, subject: str, cause: str, at: Position) -> None:
        self._add(Omission(subject, Reason.DEGRADED, cause=cause, advice=_ADVICE), at)

    def lacks_style(self, at: Position) -> None:
        self.degraded("number format", "the workbook lacks the cell's style, so a date would show as a number", at)

    def gaps(self) -> Iterator[Gap]:
        for fault, (first, count) in self._found.items():
            yield Gap(replace(fault, count=count), address=cell_address(self._sheet, *first))

    def _add(self, fault: Omission, at: Position) -> None:
        first, count = self._found.get(fault, (at, 0))
        self._found[fault] = first, count + 1
