"""One sheet of any kind: its cells, then its notes, drawings, and print headers and footers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from operator import itemgetter

from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, Grid, Omission, Reason, SheetCell, Unit
from unabridged.readers.shared.gaps import damaged
from unabridged.readers.shared.regions import Merges, grids
from unabridged.readers.shared.sheets import labelled
from unabridged.readers.shared.sheets.marks import rich_spans
from unabridged.readers.shared.sheets.markup import LAST_COLUMN, area, index, is_set
from unabridged.readers.shared.sheets.package import drawings_of, store_notices
from unabridged.readers.shared.sheets.tabs import Tab
from unabridged.readers.xlsx.fast_rows import FastRows, without_blanks
from unabridged.readers.xlsx.links import Links
from unabridged.readers.xlsx.margins import margins
from unabridged.readers.xlsx.notes import Notes
from unabridged.readers.xlsx.pieces import Pieces
from unabridged.readers.xlsx.rows import RowReader, Run
from unabridged.readers.xlsx.workbook import Workbook

#: Merges and links follow the cells. A sheet of up to this size is unpacked twice, so that they are known first.
_LOOK_AHEAD_BYTES = 4 << 20
#: A smaller sheet has too few rows to gain from being read a column at a time.
_FAST_PATH_BYTES = 4 << 10


class Sheet:
    def __init__(self, book: Workbook, tab: Tab) -> None:
        self._book = book
        self._tab = tab
        self._package = book.package
        self._merges: Merges | None = None

    def blocks(self) -> Iterator[Block]:
        if self._tab.number == 1:
            yield from store_notices(self._package)
        yield from labelled(() if self._tab.is_module else self._content(), self._tab.hidden)

    def _content(self) -> Iterator[Block]:
        package, tab = self._package, self._tab
        notes, links = Notes(self._book, tab), Links(package, tab)
        reader = RowReader(self._book, tab.name)
        closing = None
        try:
            pieces = self._pieces()
            if ahead := package.archive.size(tab.part) <= _LOOK_AHEAD_BYTES:
                with suppress(DamagedError):  # it is met again, and named, in its place
                    links.load(self._look_ahead())
            for block in self._cells(pieces, reader, (self._merges or {}) if ahead else {}):
                if isinstance(block, Grid):
                    links.mark(block)
                    notes.mark(block)
                yield block
            closing = self._closing(pieces)
            links.load(closing)
        except DamagedError as error:
            yield damaged("the rest of the sheet" if reader.number else "sheet", error, Unit.SHEETS)
        self._merges = self._merges or {}
        yield from reader.afterwards()
        yield from links.blocks()
        yield from notes.blocks()
        yield from drawings_of(package, tab.part)
        if closing is not None:
            yield from margins(closing, tab.name)

    def _cells(self, pieces: Pieces, reader: RowReader, merges: Merges) -> Iterator[Block]:
        hidden_columns = _hidden_columns(pieces.before())
        fault = self._book.values.styles_fault
        faults: list[DamagedError] = []
        fast = self._package.archive.size(self._tab.part) >= _FAST_PATH_BYTES
        for gap, runs in groupby(_runs(pieces, reader, fast, faults), itemgetter(1)):
            if gap:
                yield gap
                continue
            if fault:
                cause = f"{fault}, so dates show as numbers"
                yield Gap(Omission("number formats", Reason.DEGRADED, cause=cause, advice="get an intact copy"))
                fault = None
            for grid in grids(self._tab.name, chain.from_iterable(rows for rows, _ in runs), merges):
                grid.hidden_columns = hidden_columns.intersection(grid.columns)
                grid.cells = partial(self._with_merges, grid.cells)
                grid.locator = self._tab.part
                if reader.met_rich_text:
                    grid.spans = rich_spans(grid)
                yield grid
        if faults:
            raise faults[0]

    def _pieces(self) -> Pieces:
        if not self._tab.part:
            raise DamagedError("the workbook does not say where the sheet is stored")
        return Pieces(self._package, self._tab.part, "sheetData", "row")

    def _look_ahead(self) -> Element:
        pieces = self._pieces()
        for _ in pieces:
            pass
        return self._closing(pieces)

    def _closing(self, pieces: Pieces) -> Element:
        """What follows the cells. Its merges are kept, for cells that are asked for later."""
        root = pieces.after()
        if self._merges is None:
            areas = (area(merge.get("ref", "")) for merge in root.iterfind("{*}mergeCells/{*}mergeCell"))
            self._merges = {(found.top, found.left): (found.height, found.width) for found in areas if found}
        return root

    def _with_merges(self, cells: Callable[[], Iterable[SheetCell]]) -> Iterable[SheetCell]:
        if self._merges is None:
            try:
                self._look_ahead()
            except DamagedError:
                self._merges = {}  # the sheet's own blocks name the damage
        if not (merges := self._merges):
            return cells()
        return (SheetCell(*cell[:5], *merges[cell[:2]]) if cell[:2] in merges else cell for cell in cells())


def _runs(pieces: Pieces, reader: RowReader, fast: bool, faults: list[DamagedError]) -> Iterator[Run]:
    """A fault that ends the rows goes into `faults`, so that the rows before it are still laid out."""
    fast_rows = FastRows(reader)
    try:
        for piece in map(without_blanks, pieces) if fast else pieces:
            rows = fast_rows.read(pieces.text(piece)) if fast else None
            yield from reader.read(pieces.elements(piece)) if rows is None else [(rows, None)]
    except DamagedError as error:
        faults.append(error)


def _hidden_columns(root: Element) -> frozenset[int]:
    flags = bytearray()
    for columns in root.iterfind("{*}cols/{*}col"):
        first, last = index(columns.get("min")) or 1, min(index(columns.get("max")) or 0, LAST_COLUMN)
        if is_set(columns, "hidden") and first <= last:
            flags = flags.ljust(last + 1, b"\0")
            flags[first : last + 1] = b"\1" * (last + 1 - first)
    return frozenset(column for column, flag in enumerate(flags) if flag)
