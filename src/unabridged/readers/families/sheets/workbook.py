"""What spreadsheet readers report beside the cells: hidden and empty sheets, data that no sheet shows, damage, and
print headers and footers (ECMA-376 Part 1, 18.3.1.39).
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from unabridged.addresses import cell_address
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Gap, Label, Notice, Omission, OmissionCode, Paragraph, Reason, Role, Unit
from unabridged.model.gaps import damaged
from unabridged.model.spans import GENERATED, TextBuilder
from unabridged.readers.families.sheets.markup import Position

T = TypeVar("T")

# Stores of data that no sheet shows, by the type of their link. They are not content, but their presence is told.
STORES = {
    "externalLink": "cached cells of other workbooks",
    "pivotCacheDefinition": "the source data of pivot tables",
    "powerPivotData": "a data model",
    "revisionHeaders": "a log of earlier revisions",
}

SAVE_AGAIN = "open the file in a spreadsheet program, and save it again"

PRINT_HEADERS = {
    "oddHeader": ("Header", Role.HEADER),
    "evenHeader": ("Even-page header", Role.HEADER),
    "firstHeader": ("First-page header", Role.HEADER),
    "oddFooter": ("Footer", Role.FOOTER),
    "evenFooter": ("Even-page footer", Role.FOOTER),
    "firstFooter": ("First-page footer", Role.FOOTER),
}
# A font, a colour, a size, a page number with an offset, or one letter.
_CODE = r'&("[^"]*"|K[0-9A-Fa-f]{2}[0-9A-Fa-f+-][0-9A-Fa-f]{3}|[0-9]{1,3}|P[+-][0-9]+|[A-Za-z&+-])'
_FIELDS = {"P": "[page]", "N": "[pages]", "D": "[date]", "T": "[time]", "F": "[file]", "Z": "[folder]"}
_SECTIONS = "LCR"


def store_notice(store: str) -> Notice:
    return Notice(f"the workbook also keeps {STORES[store]}, which no sheet shows and the count leaves out")


def with_sheet_labels(blocks: Iterable[Block], hidden: bool) -> Iterator[Block]:
    """A sheet's blocks, with a label if it is hidden or empty."""
    if hidden:
        yield Label("hidden sheet", blank=True)
    empty = True
    for block in blocks:
        if hidden and block.role is Role.BODY:
            block.role = Role.HIDDEN
        empty = False
        yield block
    if empty:
        yield Label("empty sheet", blank=True)


def until_fault(items: Iterable[T], faults: list[DamagedError]) -> Iterator[T]:
    """The items up to the first damage, which goes into `faults`, so that the rows before it are still laid out."""
    try:
        yield from items
    except DamagedError as error:
        faults.append(error)


def damaged_sheet(fault: DamagedError | str, has_rows: bool) -> Gap:
    return damaged("the rest of the sheet" if has_rows else "sheet", fault, Unit.SHEETS)


def lost_formats(cause: str) -> Gap:
    code = OmissionCode.NUMBER_FORMATS
    return Gap(Omission("number formats", Reason.DEGRADED, cause=cause, advice="get an intact copy", code=code))


class CellFaults:
    """Counts the damaged cells of one pass over one sheet. Their gaps follow the tables, so as not to break them."""

    def __init__(self, sheet: str) -> None:
        self._sheet = sheet
        self._found: dict[Omission, tuple[Position, int]] = {}  # the first place, and how often

    def lost(self, cause: str, at: Position) -> None:
        self._add(damaged("cell value", cause, Unit.CELLS).omission, at)

    def degraded(self, subject: str, cause: str, at: Position) -> None:
        self._add(Omission(subject, Reason.DEGRADED, cause=cause, advice=SAVE_AGAIN), at)

    def lacks_style(self, at: Position) -> None:
        self.degraded("number format", "the workbook lacks the cell's style, so a date would show as a number", at)

    def gaps(self) -> Iterator[Gap]:
        for fault, (first, count) in self._found.items():
            yield Gap(replace(fault, count=count), address=cell_address(self._sheet, *first))

    def _add(self, fault: Omission, at: Position) -> None:
        first, count = self._found.get(fault, (at, 0))
        self._found[fault] = first, count + 1


def print_header_boxes(texts: Iterable[tuple[str, str]], name: str) -> Iterator[Block]:
    """A box for each distinct header or footer with words, of the sheet `name`. `texts` have `PRINT_HEADERS` keys."""
    seen = set()
    for kind, text in texts:
        if text not in seen and re.sub(_CODE, "", text).strip():
            seen.add(text)
            label, role = PRINT_HEADERS[kind]
            yield Box(_sections(text, name, role), label=label, role=role, locator=kind)


def _sections(text: str, name: str, role: Role) -> list[Paragraph]:
    sections = {side: TextBuilder() for side in _SECTIONS}
    fields = {**_FIELDS, "A": name}
    first, *rest = re.split(_CODE, text)
    section = sections["C"]
    section.add(first)
    for code, literal in zip(rest[::2], rest[1::2], strict=True):
        section = sections.get(code, section)
        section.add(fields.get(code[0], ""), [GENERATED])
        section.add("&" + literal if code == "&" else literal)
    return [Paragraph(found.text, found.spans, role=role) for found in sections.values() if found.text.strip()]
