"""One sheet of any kind: its cells, then its notes, drawings, and print headers and footers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.model import Block, Grid
from unabridged.model.spans import STRIKE
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.annotations import CellLinks, CellNotes, annotate, paragraphs
from unabridged.readers.families.sheets.conditional_formats import StrikeRule, StrikeRules, comparing_rule
from unabridged.readers.families.sheets.formula_cells import Blanks
from unabridged.readers.families.sheets.markup import (
    RELATIONSHIP_ID,
    TRUTH,
    Area,
    ControlLayout,
    area,
    columns_in,
    decoded,
    index,
    is_set,
    listed,
)
from unabridged.readers.families.sheets.number_formats import parse_number
from unabridged.readers.families.sheets.package import Tab, ThreadedNotes, drawings_of, related, toggles_of
from unabridged.readers.families.sheets.regions import Merges, Row, grids, with_merges
from unabridged.readers.families.sheets.rich_text import WHOLE_SHEET, RecolouredCells
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import (
    PRINT_HEADERS,
    damaged_sheet,
    lost_formats,
    print_header_boxes,
    until_fault,
)
from unabridged.readers.xlsx.fast_rows import FastRows
from unabridged.readers.xlsx.rows import RowBatch, RowReader
from unabridged.readers.xlsx.splitter import XmlSplitter
from unabridged.readers.xlsx.values import Styles, text_of
from unabridged.readers.xlsx.workbook import Workbook

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.toggles import Toggles

#: Merges and links follow the cells. A sheet of up to this size is held whole, so that they are known first.
_LOOK_AHEAD_BYTES = 4 << 20
_TESTS = {
    "equal": "=", "notEqual": "<>", "lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}  # fmt: skip


class SheetReader:
    """Reads one sheet's blocks. Its skeleton is its XML without the rows, which has the merges, links and settings."""

    def __init__(self, book: Workbook, tab: Tab, zeros: WorkbookZeros | None) -> None:
        self._zeros = zeros
        self._book = book
        self._tab = tab
        self._package = book.package
        self._merges: Merges | None = None

    def blocks(self) -> Iterator[Block]:
        package, tab = self._package, self._tab
        notes, links = ThreadedNotes(package, tab, self._read_notes), CellLinks(tab.part)
        reader = RowReader(self._book, tab.name, SheetZeros(self._zeros, tab.name))
        faults: list[DamagedError] = []
        skeleton = None
        try:
            splitter = _splitter(package, tab)
            unread: Iterable[bytes] = until_fault(splitter, faults)
            if package.archive.size(tab.part) <= _LOOK_AHEAD_BYTES:
                unread = list(unread)
                with suppress(DamagedError):  # it is met again, and named, in its place
                    skeleton = None if faults else self._skeleton(splitter, links)
            head = splitter.head() if skeleton is None else skeleton
            reader.struck_columns = _struck_columns(head, reader)
            runs = _runs(splitter, unread, reader)
            if toggles := toggles_of(package, tab.part, partial(_layout, package, tab)):
                runs = _with_toggles(runs, toggles)
            if strikes := self._strikes(skeleton):
                yield from strikes.doubts()
                runs = ((list(strikes.over(rows)), gap) for rows, gap in runs)
            merges = {} if skeleton is None else self._merges or {}
            recoloured = RecolouredCells(partial(self._recoloured, skeleton))
            for block in self._cells(runs, reader, merges, _hidden_columns(head)):
                if isinstance(block, Grid):
                    annotate(block, recoloured, links, notes)
                yield block
            if faults:
                raise faults[0]
            if skeleton is None:
                skeleton = self._skeleton(splitter, links)
        except DamagedError as error:
            yield damaged_sheet(error, reader.number > 0)
        self._merges = self._merges or {}
        yield from reader.zeros.doubts()
        yield from reader.trailing_blocks()
        yield from links.blocks()
        yield from notes.blocks()
        yield from reader.zeros.with_chart_doubts(drawings_of(package, tab.part))
        if skeleton is not None:
            yield from _margins(skeleton, tab.name)

    def _cells(
        self, all_runs: Iterable[RowBatch], reader: RowReader, merges: Merges, hidden: frozenset[int]
    ) -> Iterator[Block]:
        fault = self._book.values.styles_fault
        for gap, runs in groupby(all_runs, itemgetter(1)):
            if gap:
                yield gap
                continue
            if fault:
                yield lost_formats(f"{fault}, so dates show as numbers")
                fault = None
            for grid in grids(self._tab.name, chain.from_iterable(rows for rows, _ in runs), merges):
                grid.hidden_columns = hidden.intersection(grid.columns)
                grid.cells = partial(with_merges, grid.cells, self._all_merges)
                grid.locator = self._tab.part
                yield from () if grid.header else reader.zeros.doubts()
                yield grid

    def _skeleton(self, splitter: XmlSplitter, links: CellLinks) -> Element:
        """Parses the skeleton and records its links. Its merges are kept, for cells that are asked for later."""
        skeleton = splitter.skeleton()
        if self._merges is None:
            self._merges = _merges(skeleton)
        self._add_links(skeleton, links)
        return skeleton

    def _all_merges(self) -> Merges:
        if self._merges is None:
            skeleton = self._skeleton_ahead(None)
            self._merges = {} if skeleton is None else _merges(skeleton)
        return self._merges

    def _skeleton_ahead(self, known: Element | None) -> Element | None:
        """The skeleton before the rows have been read, for which a long sheet is unpacked once more."""
        if known is not None:
            return known
        with suppress(DamagedError):  # the sheet's own blocks name the damage
            for _ in (splitter := _splitter(self._package, self._tab)):
                pass
            return splitter.skeleton()
        return None

    def _strikes(self, known: Element | None) -> StrikeRules | None:
        styles = self._book.values.styles
        has_own = known is not None and known.find("{*}extLst//{*}strike") is not None
        if not (styles.striking or has_own) or (skeleton := self._skeleton_ahead(known)) is None:
            return None
        return StrikeRules(self._tab.name, _striking_rules(skeleton, styles))

    def _recoloured(self, known: Element | None) -> Iterable[Area]:
        if (skeleton := self._skeleton_ahead(known)) is None or skeleton.find("{*}picture") is not None:
            return [WHOLE_SHEET]
        references = [one.get("sqref") or one.findtext("{*}sqref") for one in skeleton.iter("{*}conditionalFormatting")]
        package, part = self._package, self._tab.part
        try:
            for root in map(package.xml, related(package, part, "table") + related(package, part, "pivotTable")):
                references.append(next(root.iter("{*}location"), root).get("ref"))
        except DamagedError:
            return [WHOLE_SHEET]
        return [area(one) or WHOLE_SHEET for found in references for one in (found or "").split()]

    def _add_links(self, skeleton: Element, links: CellLinks) -> None:
        """Records the sheet's hyperlinks (18.3.1.47)."""
        related: Mapping[str, Relationship] = {}
        with suppress(DamagedError):  # the drawings name it
            related = self._package.relationships(self._tab.part)
        for element in listed(skeleton, "hyperlinks"):
            outside = related.get(element.get(RELATIONSHIP_ID, ""))
            links.add(element.get("ref", ""), outside.target if outside else "", decoded(element.get("location", "")))

    def _read_notes(self, notes: CellNotes, part: str) -> None:
        """Records the notes in a comments part (18.7)."""
        root, font = self._package.xml(part), self._book.values.styles.font
        authors = {at: decoded(a.text or "") for at, a in enumerate(root.iterfind("{*}authors/{*}author"))}
        for comment in root.iterfind("{*}commentList/{*}comment"):
            blocks = [block for text in comment.iterfind("{*}text") for block in paragraphs(text_of(text, font))]
            notes.add_note(comment.get("ref", ""), authors.get(index(comment.get("authorId")) or 0, ""), blocks)


def stored_rows(book: Workbook, tab: Tab, blanks: Blanks = None) -> Iterator[Row]:
    """The sheet's rows with each formula's stored result, even a placeholder."""
    splitter = _splitter(book.package, tab)
    reader = RowReader(book, tab.name, SheetZeros(), blanks)
    return (row for rows, _ in _runs(splitter, splitter, reader) for row in rows)


def _splitter(package: Package, tab: Tab) -> XmlSplitter:
    if not tab.part:
        raise DamagedError("the workbook does not say where the sheet is stored")
    return XmlSplitter(package, tab.part, "sheetData", "row")


def _layout(package: Package, tab: Tab) -> ControlLayout:
    """The links and row heights that place the controls. It takes one more pass, so only a sheet with controls asks."""
    links, heights, number = {}, {}, 0
    with suppress(DamagedError):  # the sheet's own blocks name the damage
        for piece in (splitter := _splitter(package, tab)):
            for tag in re.findall(rb"<(?:\w+:)?row\b([^<>]*)", piece):
                row = dict(re.findall(r"""\s(r|ht|hidden)=["']([^"']*)""", tag.decode("latin-1")))
                number = index(row.get("r")) or number + 1
                if (height := 0 if TRUTH.get(row.get("hidden", "")) else parse_number(row.get("ht", ""))) is not None:
                    heights[number - 1] = height
        controls = splitter.skeleton().iter("{*}control")
        links = {index(one.get("shapeId")) or 0: one.get(RELATIONSHIP_ID, "") for one in controls}
    return ControlLayout(links, heights)


def _with_toggles(runs: Iterable[RowBatch], toggles: "Toggles") -> Iterator[RowBatch]:
    yield from ((list(toggles.among(rows)), gap) for rows, gap in runs)
    yield toggles.rest(), None


def _runs(splitter: XmlSplitter, unread: Iterable[bytes], reader: RowReader) -> Iterator[RowBatch]:
    fast_rows = FastRows(reader)
    for piece in unread:
        rows = fast_rows.read(splitter.text(piece))
        yield from reader.read(splitter.elements(piece)) if rows is None else [(rows, None)]


def _merges(skeleton: Element) -> Merges:
    areas = (area(merge.get("ref", "")) for merge in listed(skeleton, "mergeCells"))
    return {(found.top, found.left): (found.height, found.width) for found in areas if found}


def _margins(skeleton: Element, name: str) -> Iterator[Block]:
    """The print headers and footers (18.3.1.46), including those of custom views."""
    texts = [
        (local_name(text), decoded(text.text or "")) for found in skeleton.iter("{*}headerFooter") for text in found
    ]
    return print_header_boxes(((kind, text) for kind, text in texts if kind in PRINT_HEADERS), name)


def _struck_columns(skeleton: Element, reader: RowReader) -> frozenset[int]:
    return _columns(columns for columns in listed(skeleton, "cols") if reader.strikes(columns.get("style")))


def _hidden_columns(skeleton: Element) -> frozenset[int]:
    return _columns(columns for columns in listed(skeleton, "cols") if is_set(columns, "hidden"))


def _columns(ranges: Iterable[Element]) -> frozenset[int]:
    return columns_in((index(columns.get("min")) or 1, index(columns.get("max")) or 0) for columns in ranges)


def _striking_rules(sheet: Element, styles: Styles) -> Iterator[StrikeRule]:
    """The conditional formats (18.3.1.18) that strike, with those that Excel 2010 keeps in an extension."""
    for holder in sheet.iter("{*}conditionalFormatting"):
        areas = list(filter(None, map(area, (holder.get("sqref") or holder.findtext("{*}sqref") or "").split())))
        for rule in holder.iterchildren("{*}cfRule") if areas else ():
            own = rule.find("{*}dxf")
            if index(rule.get("dxfId")) in styles.striking or (own is not None and STRIKE in styles.font(own).styles):
                formula = rule.findtext("{*}formula") or rule.findtext("{*}f") or ""
                if rule.get("type") == "cellIs":
                    yield comparing_rule(areas, _TESTS.get(rule.get("operator", "")), formula)
                else:
                    yield StrikeRule(areas, formula, areas[0][:2])
