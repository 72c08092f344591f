"""Opens the files that values point at, and reads typed cells from those that are workbooks."""

import datetime
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from unabridged.addresses import cell_address
from unabridged.document.document import Document, Part, open_document
from unabridged.errors import UnabridgedError, UsageError
from unabridged.model import (
    Block,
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
from unabridged.template.values.label_text import Period, read_label
from unabridged.template.values.labels import SheetLabels
from unabridged.template.values.model import Range, Scalar
from unabridged.template.values.moves import Moves
from unabridged.template.values.timelines import Line, Timeline, Timelines
from unabridged.template.values.years import CellsWithYears

WORKBOOKS = frozenset({"xlsx", "xlsb", "xls", "ods", "spreadsheetml"})

_ERROR = re.compile(r"#(?:N/A|DIV/0!|[A-Z_]+[!?]|GETTING_DATA)|Err:\d{3}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?![^T ])")
#: A range with more faulty cells than this is the wrong range.
_FAULTS_NAMED = 10
#: So is one with more empty cells than this.
_MOST_EMPTY_CELLS = 100_000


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
    return _cells_in(list(part.blocks()), part.name)


def _cells_in(blocks: Sequence[Block], sheet: str) -> Iterator[ValueCell]:
    _check_whole(blocks, sheet)
    doubts = {block.doubt.code: block.doubt for block in blocks if isinstance(block, DoubtMark)}
    for block in blocks:
        if isinstance(block, Grid):
            for cell in block.cells():
                fault = _fault(cell, block.spans.get((cell.row, cell.column), ()), "uncalculated" in doubts)
                yield ValueCell(cell.row, cell.column, cell.shown, cell.value, fault, doubts)


def _check_whole(blocks: Sequence[Block], sheet: str) -> None:
    for block in blocks:
        if isinstance(block, Gap) and _spoils_cells(block.omission):
            raise UsageError(f"sheet {sheet!r} can't be read whole: {block.omission.cause}. Save it again.")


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


def split_reference(reference: str) -> tuple[str, Area]:
    """The sheet's name and the cells of a reference such as 'Q2 sales'!B2:C9."""
    title, _, cells = reference.removeprefix("=").rpartition("!")
    if (place := area(cells)) is None:
        raise UsageError(f"{reference!r} is no address. Write it as Sales!B2, or Sales!A2:C9.")
    return title[1:-1].replace("''", "'") if title.startswith("'") else title, place


class Sheet:
    """A workbook's sheet: its cells, their labels and their periods. It is read when it is first needed."""

    def __init__(self, book: Document, part: Part, notes: list[str]) -> None:
        self._book, self._part, self._notes = book, part, notes
        self.name = part.name
        self.words, self.period, _, self.is_plan = read_label(part.name)

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(self._part.blocks())

    @cached_property
    def cells(self) -> dict[Position, ValueCell]:
        """The filled cells. Raises `UsageError` if the sheet can't be read whole."""
        return {(cell.row, cell.column): cell for cell in _cells_in(self._blocks, self.name)}

    @cached_property
    def labels(self) -> SheetLabels:
        _check_whole(self._blocks, self.name)
        return SheetLabels(CellsWithYears(self._blocks))

    @cached_property
    def timelines(self) -> Timelines:
        return Timelines(self.labels)

    @cached_property
    def is_whole(self) -> bool:
        return not any(isinstance(block, Gap) and _spoils_cells(block.omission) for block in self._blocks)

    def as_line(self) -> Line:
        assert self.period
        line = Line(self.period, self.name)
        for at in self.cells:
            if self.labels.is_figure(*at) and (cell := self.labels.cells.at(*at)):
                line.count(cell)
        return line

    def value(self, row: int, column: int) -> Scalar:
        """A cell's value. Raises `UsageError` for one that is empty, or can't go into a report."""
        address = f"{cell_address(self.name, row, column)} of {Path(self._book.name).name}"
        if (cell := self.cells.get((row, column))) is None:
            raise UsageError(f"{address} is empty. Fill it, or name other cells.")
        value = scalar_of(cell, address)
        if not isinstance(cell.value, str):
            return value
        # A reference to a later column shows that the rows are meant to be split.
        for code, applies in (("encoding", not cell.shown.isascii()), ("separator", cell.column == 1)):
            if applies and (doubt := cell.doubts.get(code)):
                self._notes.append(f"{address}: {doubt.cause}, so check {cell.shown!r}.")
        if self._book.kind not in WORKBOOKS:
            return literals.typed(cell.shown)
        # OpenDocument and Strict store a date as ISO 8601; in Excel's other forms such a string is text.
        return cell.value if self._book.kind.startswith("xls") and cell.value == cell.shown else value


class Workbook:
    """An open workbook's sheets."""

    def __init__(self, document: Document, notes: list[str], report_period: Period | None) -> None:
        #: The period of the report that is linked, or that a refresh moves it to, if that is known.
        self.report_period = report_period
        self.name = Path(document.name).name
        self.close = document.close
        self._timelines: dict[Sheet, Timeline] = {}
        self.sheets = [Sheet(document, part, notes) for part in document.parts if part.kind is PartKind.SHEET]

    def sheet(self, title: str, reference: str) -> Sheet:
        """The sheet of this name, which a workbook of one sheet does not need."""
        found = [sheet for sheet in self.sheets if not title or sheet.name.casefold() == title.casefold()]
        if len(found) != 1:
            choices = ", ".join(repr(sheet.name) for sheet in self.sheets)
            raise UsageError(f"{reference} names no sheet of {self.name}. Put one of these before the !: {choices}.")
        return found[0]

    def readable(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.is_whole]

    def family(self, title: str) -> list[Sheet]:
        """The sheets whose names differ from this one only in their period, as "Q1 2026" does from "Q2 2026"."""
        words, period, *_ = read_label(title)
        like = (sheet for sheet in self.sheets if period and sheet.words == words)
        return [sheet for sheet in like if sheet.period and period and sheet.period.unit == period.unit]

    def timeline(self, sheet: Sheet) -> tuple[Timeline, int]:
        """The timeline of the family of a sheet that is named for a period, and the sheet's line in it."""
        family = self.family(sheet.name)
        if family[0] not in self._timelines:
            self._timelines[family[0]] = Timeline(dict(enumerate(one.as_line() for one in family)))
        return self._timelines[family[0]], family.index(sheet)


class ValuesFolder:
    """The values file's folder. Each workbook in it is opened once, and each sheet is read once.

    `stand_in` is a workbook, anywhere, that is read in place of the one that the values name.
    """

    def __init__(self, path: Path, stand_in: Path | None = None, report_period: Period | None = None) -> None:
        self._root = Path(os.path.realpath(path))
        self._books: dict[Path, Workbook | UnabridgedError] = {}
        self._stand_in, self._report_period = stand_in, report_period
        #: The names of the workbooks that were asked for; None is for an entry that names none.
        self.asked: set[str | None] = set()
        self.files: set[Path] = set()
        self.notes: list[str] = []
        self.moves = Moves()

    def close(self) -> None:
        for book in self._books.values():
            if isinstance(book, Workbook):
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

    def workbook(self, name: object) -> Workbook:
        """The workbook that an entry's "workbook" names, or the one that stands in for it."""
        if not isinstance(name, str | None):
            raise UsageError('"workbook" must be a string. Put it in quotes.')
        self.asked.add(name)
        if not (path := self._stand_in or (name is not None and self.file(name))):
            raise UsageError('it names no workbook. Give its "workbook", or pass --workbook.')
        if path not in self._books:
            self.files.add(path)
            try:
                self._books[path] = Workbook(open_document(path, Options(ocr="off")), self.notes, self._report_period)
            except UnabridgedError as error:
                self._books[path] = error
        if isinstance(book := self._books[path], UnabridgedError):
            raise UsageError(str(book))
        if not book.sheets:
            raise UsageError(f"{book.name} is no workbook. Name an xlsx, xls, xlsb, ods or CSV file.")
        return book

    def range(self, name: object, reference: str) -> Range:
        book = self.workbook(name)
        title, (top, left, height, width) = split_reference(reference)
        sheet = book.sheet(title, reference)
        filled = [row for row, column in sheet.cells if 0 <= row - top < height and 0 <= column - left < width]
        if not filled:
            raise UsageError(f"{reference} of {book.name} is empty. Fill it, or name other cells.")
        height = max(filled) - top + 1  # a range may leave room for rows to come
        if height * width - len(filled) > _MOST_EMPTY_CELLS:
            raise UsageError(f"{reference} has more than {_MOST_EMPTY_CELLS:,} empty cells. Name a smaller range.")
        rows: list[list[Scalar]] = []
        faults: list[str] = []
        for row in range(top, top + height):
            rows.append([])
            for column in range(left, left + width):
                try:
                    rows[-1].append(sheet.value(row, column) if (row, column) in sheet.cells else "")
                except UsageError as error:
                    faults.append(str(error))
                if len(faults) > _FAULTS_NAMED:
                    raise UsageError(" ".join([*faults[:-1], f"There are more such cells in {reference}."]))
        if faults:
            raise UsageError(" ".join(faults))
        return Range(rows)
