"""Opens the files that values point at, and reads typed cells from those that are workbooks."""

import datetime
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from unabridged.addresses import cell_address
from unabridged.document.document import Document, Part, open_document
from unabridged.errors import UnabridgedError, UsageError
from unabridged.model import (
    Doubt,
    DoubtMark,
    Gap,
    Grid,
    Mark,
    Omission,
    OmissionCode,
    PartKind,
    Reason,
    SheetCell,
    Span,
    Unit,
)
from unabridged.options import Options
from unabridged.readers.families.sheets.markup import Area, Position, area
from unabridged.template import literals
from unabridged.template.values.model import Range, Scalar

WORKBOOKS = frozenset({"xlsx", "xlsb", "xls", "ods", "spreadsheetml"})

_ERROR = re.compile(r"#(?:N/A|DIV/0!|[A-Z_]+[!?]|GETTING_DATA)|Err:\d{3}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?![^T ])")
#: A range with more faulty cells than this is the wrong range.
_FAULTS_NAMED = 10


class ValueCell(NamedTuple):
    """A sheet's cell, with what the reader doubts of it."""

    row: int
    column: int
    shown: str
    value: str | float | bool | None
    #: Why it can't be used, as the rest of a sentence that starts with its address.
    fault: str
    #: The doubts about its sheet, by their codes.
    doubts: Mapping[str, Doubt]


def cells_of(part: Part) -> Iterator[ValueCell]:
    blocks = list(part.blocks())  # a doubt about the sheet may follow its first table
    doubts = {block.doubt.code: block.doubt for block in blocks if isinstance(block, DoubtMark)}
    for block in blocks:
        if isinstance(block, Grid):
            for cell in block.cells():
                fault = _fault(cell, block.spans.get((cell.row, cell.column), ()), "uncalculated" in doubts)
                yield ValueCell(cell.row, cell.column, cell.shown, cell.value, fault, doubts)
        elif isinstance(block, Gap) and _spoils_cells(block.omission):
            raise UsageError(f"sheet {part.name!r} can't be read whole: {block.omission.cause}. Save it again.")


def _fault(cell: SheetCell, spans: Sequence[Span], are_zeros_in_doubt: bool) -> str:
    if any(span.mark is Mark.STRIKE for span in spans):
        return "is struck through. Remove the line if the value holds, or else the value."
    if are_zeros_in_doubt and cell.formula and cell.value == 0:
        return "has a formula whose 0 may never have been calculated. Open the workbook, and save it."
    return ""


def _spoils_cells(omission: Omission) -> bool:
    is_cut_short = omission.reason is Reason.FAILED and omission.unit is Unit.SHEETS
    return is_cut_short or omission.code in (OmissionCode.NUMBER_FORMATS, OmissionCode.DAMAGED_ROWS)


def scalar_of(cell: ValueCell, address: str) -> Scalar:
    """A cell's value. Raises `UsageError` for one that can't go into a report."""
    value = cell.value
    if value is None:
        raise UsageError(f"{address} has a formula that was never calculated. Open the workbook, and save it.")
    if cell.fault:
        raise UsageError(f"{address} {cell.fault}")
    if isinstance(value, bool):
        raise UsageError(f"{address} holds {cell.shown}, which is no number, date or text. Put one of those there.")
    if _ERROR.fullmatch(cell.shown):
        raise UsageError(f"{address} holds the error {cell.shown}. Mend it in the workbook.")
    # Our readers show every date in ISO 8601, whatever its format.
    if day := _DAY.match(cell.shown):
        with suppress(ValueError):
            return datetime.date.fromisoformat(day[0])
    if isinstance(value, str):
        return value
    # A spreadsheet keeps 15 digits; any after them are the noise of binary fractions.
    return literals.as_shown(Decimal(value if isinstance(value, int) else f"{value:.15g}"), cell.shown)


class ValuesFolder:
    """The values file's folder. Each workbook in it is opened once, and each sheet is read once."""

    def __init__(self, path: Path) -> None:
        self._root = Path(os.path.realpath(path))
        self._books: dict[Path, Document | UnabridgedError] = {}
        self._sheets: dict[Part, dict[Position, ValueCell] | UsageError] = {}
        self.files: set[Path] = set()
        self.notes: list[str] = []

    def close(self) -> None:
        for book in self._books.values():
            if isinstance(book, Document):
                book.close()

    def file(self, name: str) -> Path:
        if not name.isprintable():
            raise UsageError(f"{name!r} is no file's name. Check the spelling.")
        path = Path(os.path.realpath(self._root / name.replace("\\", "/")))
        if PureWindowsPath(name).anchor or not path.is_relative_to(self._root):
            raise UsageError(
                f"{name} is an absolute path, or leads outside the values file's folder. "
                "Put the file in that folder, and name it from there."
            )
        if not os.path.isfile(path):
            raise UsageError(f"the values file's folder has no file {name}. Check the spelling.")
        self.files.add(path)
        return path

    def cell(self, name: str, reference: str) -> Scalar:
        book, sheet, place = self._locate(name, reference)
        if place.height * place.width > 1:
            raise UsageError(f'{reference} is more than one cell. Name one, or give a table or chart a "range".')
        return self._value(book, sheet, (place.top, place.left))

    def range(self, name: str, reference: str) -> Range:
        book, sheet, (top, left, height, width) = self._locate(name, reference)
        corner = "" if (top, left) in self._cells(sheet) else cell_address(sheet.name, top, left)
        rows: list[list[Scalar]] = []
        faults: list[str] = []
        for row in range(top, top + height):
            rows.append([])
            for column in range(left, left + width):
                try:
                    is_corner = corner and (row, column) == (top, left)
                    rows[-1].append("" if is_corner else self._value(book, sheet, (row, column)))
                except UsageError as error:
                    faults.append(str(error))
                if len(faults) > _FAULTS_NAMED:
                    raise UsageError(" ".join([*faults[:-1], f"There are more such cells in {reference}."]))
        if faults:
            raise UsageError(" ".join(faults))
        return Range(rows, corner)

    def _value(self, book: Document, sheet: Part, at: Position) -> Scalar:
        address = f"{cell_address(sheet.name, *at)} of {Path(book.name).name}"
        if (cell := self._cells(sheet).get(at)) is None:
            raise UsageError(f"{address} is empty. Fill it, or name other cells.")
        value = scalar_of(cell, address)
        if not isinstance(cell.value, str):
            return value
        # A reference to a later column shows that the rows are meant to be split.
        for code, applies in (("encoding", not cell.shown.isascii()), ("separator", cell.column == 1)):
            if applies and (doubt := cell.doubts.get(code)):
                self.notes.append(f"{address}: {doubt.cause}, so check {cell.shown!r}.")
        if book.kind not in WORKBOOKS:
            return literals.typed(cell.shown)
        # OpenDocument and Strict store a date as ISO 8601; in Excel's other forms such a string is text.
        return cell.value if book.kind.startswith("xls") and cell.value == cell.shown else value

    def _locate(self, name: str, reference: str) -> tuple[Document, Part, Area]:
        book = self._book(name)
        title, _, cells = reference.removeprefix("=").rpartition("!")
        if (place := area(cells)) is None:
            raise UsageError(f"{reference!r} is no address. Write it as Sales!B2, or Sales!A2:C9.")
        if title.startswith("'"):
            title = title[1:-1].replace("''", "'")
        sheets = [part for part in book.parts if part.kind is PartKind.SHEET]
        if not sheets:
            raise UsageError(f"{name} is no workbook. Name an xlsx, xls, xlsb, ods or CSV file.")
        found = [part for part in sheets if not title or part.name.casefold() == title.casefold()]
        if len(found) != 1:
            choices = ", ".join(repr(part.name) for part in sheets)
            raise UsageError(f"{reference} names no sheet of {name}. Put one of these before the !: {choices}.")
        return book, found[0], place

    def _book(self, name: str) -> Document:
        path = self.file(name)
        if path not in self._books:
            try:
                self._books[path] = open_document(path, Options(ocr="off"))
            except UnabridgedError as error:
                self._books[path] = error
        if isinstance(book := self._books[path], UnabridgedError):
            raise UsageError(str(book))
        return book

    def _cells(self, sheet: Part) -> dict[Position, ValueCell]:
        if sheet not in self._sheets:
            try:
                self._sheets[sheet] = {(cell.row, cell.column): cell for cell in cells_of(sheet)}
            except UsageError as error:
                self._sheets[sheet] = error
        if isinstance(cells := self._sheets[sheet], UsageError):
            raise UsageError(str(cells))
        return cells
