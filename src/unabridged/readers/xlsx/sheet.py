"""One sheet of any kind: its cells, then its notes, drawings, and print headers and footers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, Grid, Omission, Reason, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.links import CellLinks
from unabridged.readers.families.sheets.margins import KINDS, margin_boxes
from unabridged.readers.families.sheets.marks import WHOLE_SHEET, Recoloured, rich_spans
from unabridged.readers.families.sheets.markup import (
    RELATIONSHIP_ID,
    TRUTH,
    Area,
    area,
    columns_in,
    decoded,
    index,
    is_set,
    listed,
)
from unabridged.readers.families.sheets.number_formats import parse_number
from unabridged.readers.families.sheets.package import drawings_of, related, store_notices, switches_of
from unabridged.readers.families.sheets.regions import Merges, Row, grids, with_merges
from unabridged.readers.families.sheets.tabs import Tab
from unabridged.readers.families.sheets.workbook import labelled, until_fault
from unabridged.readers.families.sheets.zeros import SheetZeros, Zeros
from unabridged.readers.xlsx.fast_rows import FastRows
from unabridged.readers.xlsx.notes import Notes
from unabridged.readers.xlsx.pieces import Pieces
from unabridged.readers.xlsx.rows import RowReader, Run
from unabridged.readers.xlsx.workbook import Workbook

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.conditions import Strikes
    from unabridged.readers.families.sheets.switches import Layout, Switches

#: Merges and links follow the cells. A sheet of up to this size is held whole, so that they are known first.
_LOOK_AHEAD_BYTES = 4 << 20


class Sheet:
    def __init__(self, book: Workbook, tab: Tab, zeros: Zeros | None) -> None:
        self._zeros = zeros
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
        notes, links = Notes(self._book, tab), CellLinks(tab.part)
        reader = RowReader(self._book, tab.name, SheetZeros(self._zeros, tab.name))
        faults: list[DamagedError] = []
        frame = None
        try:
            pieces = _pieces(package, tab)
            unread: Iterable[bytes] = until_fault(pieces, faults)
            if package.archive.size(tab.part) <= _LOOK_AHEAD_BYTES:
                unread = list(unread)
                with suppress(DamagedError):  # it is met again, and named, in its place
                    frame = None if faults else self._frame(pieces, links)
            head = pieces.before() if frame is None else frame
            reader.struck_columns = _struck_columns(head, reader)
            runs = _runs(pieces, unread, reader)
            if switches := switches_of(package, tab.part, partial(_layout, package, tab)):
                runs, reader.met_rich_text = _with_switches(runs, switches), True
            if strikes := self._strikes(frame):
                yield from strikes.doubts()
                runs, reader.met_rich_text = ((list(strikes.over(rows)), gap) for rows, gap in runs), True
            merges = {} if frame is None else self._merges or {}
            recoloured = Recoloured(partial(self._recoloured, frame))
            for block in self._cells(runs, reader, merges, _hidden_columns(head)):
                if isinstance(block, Grid):
                    if reader.met_rich_text or reader.values.may_have_spans:
                        block.spans = rich_spans(block, recoloured)
                    links.mark(block)
                    notes.mark(block)
                yield block
            if faults:
                raise faults[0]
            if frame is None:
                frame = self._frame(pieces, links)
        except DamagedError as error:
            yield damaged("the rest of the sheet" if reader.number else "sheet", error, Unit.SHEETS)
        self._merges = self._merges or {}
        yield from reader.zeros.doubts()
        yield from reader.afterwards()
        yield from links.blocks()
        yield from notes.blocks()
        yield from reader.zeros.with_chart_doubts(drawings_of(package, tab.part))
        if frame is not None:
            yield from _margins(frame, tab.name)

    def _cells(
        self, all_runs: Iterable[Run], reader: RowReader, merges: Merges, hidden: frozenset[int]
    ) -> Iterator[Block]:
        fault = self._book.values.styles_fault
        for gap, runs in groupby(all_runs, itemgetter(1)):
            if gap:
                yield gap
                continue
            if fault:
                cause = f"{fault}, so dates show as numbers"
                yield Gap(Omission("number formats", Reason.DEGRADED, cause=cause, advice="get an intact copy"))
                fault = None
            for grid in grids(self._tab.name, chain.from_iterable(rows for rows, _ in runs), merges):
                grid.hidden_columns = hidden.intersection(grid.columns)
                grid.cells = partial(with_merges, grid.cells, self._all_merges)
                grid.locator = self._tab.part
                yield from () if grid.header else reader.zeros.doubts()
                yield grid

    def _frame(self, pieces: Pieces, links: CellLinks) -> Element:
        """All but the cells. Its merges are kept, for cells that are asked for later."""
        frame = pieces.around()
        if self._merges is None:
            self._merges = _merges(frame)
        self._add_links(frame, links)
        return frame

    def _all_merges(self) -> Merges:
        if self._merges is None:
            frame = self._frame_ahead(None)
            self._merges = {} if frame is None else _merges(frame)
        return self._merges

    def _frame_ahead(self, known: Element | None) -> Element | None:
        """The frame, for which a long sheet is unpacked once more."""
        if known is not None:
            return known
        with suppress(DamagedError):  # the sheet's own blocks name the damage
            for _ in (pieces := _pieces(self._package, self._tab)):
                pass
            return pieces.around()
        return None

    def _strikes(self, known: Element | None) -> "Strikes | None":
        styles = self._book.values.styles
        has_own = known is not None and known.find("{*}extLst//{*}strike") is not None
        if not (styles.striking or has_own) or (frame := self._frame_ahead(known)) is None:
            return None
        from unabridged.readers.families.sheets.conditions import Strikes
        from unabridged.readers.xlsx.conditions import striking_rules

        return Strikes(self._tab.name, striking_rules(frame, styles))

    def _recoloured(self, known: Element | None) -> Iterable[Area]:
        if (frame := self._frame_ahead(known)) is None or frame.find("{*}picture") is not None:
            return [WHOLE_SHEET]
        references = [one.get("sqref") or one.findtext("{*}sqref") for one in frame.iter("{*}conditionalFormatting")]
        package, part = self._package, self._tab.part
        try:
            for root in map(package.xml, related(package, part, "table") + related(package, part, "pivotTable")):
                references.append(next(root.iter("{*}location"), root).get("ref"))
        except DamagedError:
            return [WHOLE_SHEET]
        return [area(one) or WHOLE_SHEET for found in references for one in (found or "").split()]

    def _add_links(self, frame: Element, links: CellLinks) -> None:
        """18.3.1.47"""
        related: Mapping[str, Relationship] = {}
        with suppress(DamagedError):  # the drawings name it
            related = self._package.relationships(self._tab.part)
        for element in listed(frame, "hyperlinks"):
            outside = related.get(element.get(RELATIONSHIP_ID, ""))
            links.add(element.get("ref", ""), outside.target if outside else "", decoded(element.get("location", "")))


def stored_rows(book: Workbook, tab: Tab) -> Iterator[Row]:
    """With each formula's stored result, whatever it is."""
    pieces = _pieces(book.package, tab)
    return (row for rows, _ in _runs(pieces, pieces, RowReader(book, tab.name, SheetZeros())) for row in rows)


def _pieces(package: Package, tab: Tab) -> Pieces:
    if not tab.part:
        raise DamagedError("the workbook does not say where the sheet is stored")
    return Pieces(package, tab.part, "sheetData", "row")


def _layout(package: Package, tab: Tab) -> "Layout":
    """It takes one more pass, which only a sheet with controls needs."""
    from unabridged.readers.families.sheets.switches import Layout

    links, heights, number = {}, {}, 0
    with suppress(DamagedError):  # the sheet's own blocks name the damage
        for piece in (pieces := _pieces(package, tab)):
            for tag in re.findall(rb"<(?:\w+:)?row\b([^<>]*)", piece):
                row = dict(re.findall(r"""\s(r|ht|hidden)=["']([^"']*)""", tag.decode("latin-1")))
                number = index(row.get("r")) or number + 1
                if (height := 0 if TRUTH.get(row.get("hidden", "")) else parse_number(row.get("ht", ""))) is not None:
                    heights[number - 1] = height
        controls = pieces.around().iter("{*}control")
        links = {index(one.get("shapeId")) or 0: one.get(RELATIONSHIP_ID, "") for one in controls}
    return Layout(links, heights)


def _with_switches(runs: Iterable[Run], switches: "Switches") -> Iterator[Run]:
    yield from ((list(switches.among(rows)), gap) for rows, gap in runs)
    yield switches.rest(), None


def _runs(pieces: Pieces, unread: Iterable[bytes], reader: RowReader) -> Iterator[Run]:
    fast_rows = FastRows(reader)
    for piece in unread:
        rows = fast_rows.read(pieces.text(piece))
        yield from reader.read(pieces.elements(piece)) if rows is None else [(rows, None)]


def _merges(frame: Element) -> Merges:
    areas = (area(merge.get("ref", "")) for merge in listed(frame, "mergeCells"))
    return {(found.top, found.left): (found.height, found.width) for found in areas if found}


def _margins(frame: Element, name: str) -> Iterator[Block]:
    """18.3.1.46. A custom view has its own."""
    texts = [(local_name(text), decoded(text.text or "")) for found in frame.iter("{*}headerFooter") for text in found]
    return margin_boxes(((kind, text) for kind, text in texts if kind in KINDS), name)


def _struck_columns(frame: Element, reader: RowReader) -> frozenset[int]:
    return _columns(columns for columns in listed(frame, "cols") if reader.strikes(columns.get("style")))


def _hidden_columns(frame: Element) -> frozenset[int]:
    return _columns(columns for columns in listed(frame, "cols") if is_set(columns, "hidden"))


def _columns(ranges: Iterable[Element]) -> frozenset[int]:
    return columns_in((index(columns.get("min")) or 1, index(columns.get("max")) or 0) for columns in ranges)
