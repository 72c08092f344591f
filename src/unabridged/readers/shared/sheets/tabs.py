"""A sheet as the workbook of an xlsx or xlsb package lists it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from unabridged.model import Block, PartKind, PartPlan


class Tab(NamedTuple):
    number: int  # counted from 1
    name: str
    part: str
    hidden: bool
    #: Excel 5's code modules are listed as sheets, with no part.
    is_module: bool

    def plan(self, read: Callable[[], Iterable[Block]], workbook_part: str) -> PartPlan:
        """What hangs from the workbook itself, such as pictures in cells, is counted with the first sheet."""
        sources = (self.part, workbook_part) if self.number == 1 else (self.part,)
        return PartPlan(self.name, PartKind.SHEET, read, sources)
