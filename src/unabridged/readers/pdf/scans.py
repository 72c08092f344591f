"""Completes a page with what only OCR can read: a scan, outlines, unmapped glyphs, or pictures of text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError, LimitError, Option, Remedy, cause_of
from unabridged.layout.recognised import OCR_IS_OFF, TURN_OCR_ON, pane_of, remarks_on, unread
from unabridged.model import Block, Gap, Notice, Omission, OmissionCode, Reason, Rectangle, Unit
from unabridged.model.gaps import damaged
from unabridged.ocr import WORKERS, Outcome, Reading, scale_for
from unabridged.ocr.engine import Engine
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import ink
from unabridged.readers.pdf.glyphs import UNKNOWN
from unabridged.readers.pdf.panes import Seen, panes
from unabridged.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

    from unabridged.ocr.writing import Writing

_REPLACED = "on some pages, what OCR read stands in place of the file's own text"
_LOOK = "look at the page"


class _Sheet(NamedTuple):
    """A page, or a piece of one, for OCR."""

    box: Rectangle
    subject: str
    unit: Unit
    #: Whether it is drawn with the page's own text, which then gives way to OCR's.
    replaces: bool = False


class Scans:
    def __init__(self, source: Source, pdf: Pdf) -> None:
        self._source = source
        self._pdf = pdf
        self._mode = source.options.ocr
        self._planned: dict[int, Sequence[_Sheet]] = {}
        #: The pages that can't be drawn within the limits.
        self._refused: dict[int, LimitError] = {}
        self._looks: dict[bytes, Writing] = {}

    def start(self, page: Page, seen: Seen) -> None:
        """Set OCR going on the page, if it needs any, and then on those that follow."""
        if self._mode != "off" and self._start(self._pdf, page, seen):
            for ahead in range(page.index + 1, min(page.index + WORKERS + 1, self._pdf.page_count)):
                self._look_ahead(ahead)

    def readings(self, index: int) -> list[Reading]:
        """Waits for what was started. Call it without pdfium's lock, which every other PDF in the process needs."""
        sheets = self._planned.get(index, ())
        return [self._source.shared(Engine).result((index, sheet.box)) for sheet in sheets]

    def complete(self, page: Page, seen: Seen, readings: Sequence[Reading]) -> Seen:
        if self._mode == "off":
            return Seen(seen.panes, _advised(seen.remarks, OCR_IS_OFF, TURN_OCR_ON) + _unread(page, seen))
        if refusal := self._refused.get(page.index):
            return Seen(seen.panes, [*_advised(seen.remarks, _LOOK), _undrawn(refusal, seen)])
        if self._mode == "auto":
            seen = Seen(seen.panes, _advised(seen.remarks, "read it with --ocr force", Remedy(Option.OCR, "force")))
        else:
            seen = Seen(seen.panes, _advised(seen.remarks, _LOOK))
        for sheet, reading in zip(self._planned[page.index], readings, strict=True):
            seen = (_replaced if sheet.replaces else _added)(seen, sheet, reading, page)
        return seen

    def _start(self, pdf: Pdf, page: Page, seen: Seen) -> bool:
        """Whether the page needs OCR."""
        try:
            if page.index not in self._planned:
                self._planned[page.index] = self._sheets(pdf, page, seen)
            for sheet in self._planned[page.index]:
                self._source.shared(Engine).start((page.index, sheet.box), partial(_draw, page, sheet))
        except LimitError as error:
            self._planned[page.index], self._refused[page.index] = (), error.with_traceback(None)
        return bool(self._planned[page.index])

    def _sheets(self, pdf: Pdf, page: Page, seen: Seen) -> Sequence[_Sheet]:
        whole = (0, 0, page.width, page.height)
        if self._mode == "force" or any(_is_gap(remark, Unit.PAGES) for remark in seen.remarks):
            return [_Sheet(whole, "page", Unit.PAGES, replaces=True)]
        if lost := ink.unread_writing(page, seen.panes):
            return [_Sheet(whole, lost[0], Unit.PAGES)]
        boxes = ink.pictures_of_text(pdf, page, seen.panes, self._looks)
        return tuple(_Sheet(box, "picture of text", Unit.ITEMS) for box in boxes)

    def _look_ahead(self, index: int) -> None:
        """A page that is damaged says so in its turn."""
        if index not in self._planned:
            pdf = self._source.shared(_second_session)
            with suppress(DamagedError), pdf.page(index) as page:
                self._start(pdf, page, panes(pdf, page))


def _second_session(source: Source) -> Pdf:
    """A `Pdf` frees pdfium's memory only while no page is in use, and one of the reader's always is."""
    return Pdf(source)


def _draw(page: Page, sheet: _Sheet) -> tuple["Image", Rectangle]:
    from unabridged.parsers.pdf import pixels

    left, top, right, bottom = sheet.box
    return pixels.grey(page, sheet.box, scale_for(right - left, bottom - top), with_text=sheet.replaces), sheet.box


def _unread(page: Page, seen: Seen) -> list[Block]:
    """What is lost for want of OCR. Without it, pictures are not checked as the page is loaded."""
    try:
        lost = ink.unread_writing(page, seen.panes, checks_streams=True)
    except DamagedError as error:
        return [damaged("part of the page", error)]
    except LimitError as error:
        return [_undrawn(error, seen)]
    return [unread(*lost)] if lost else []


def _undrawn(error: LimitError, seen: Seen) -> Gap:
    unit = Unit.ITEMS if any(pane.lines for pane in seen.panes) else Unit.PAGES
    advice = "raise it: --limit pixels=N"
    return Gap(Omission("drawn text", Reason.LIMIT, 1, unit, cause_of(error), advice, remedy=error.remedy))


def _added(seen: Seen, sheet: _Sheet, reading: Reading, page: Page) -> Seen:
    from unabridged.readers.pdf.layers import without_doubles

    remarks = seen.remarks + remarks_on(reading, sheet.subject, sheet.unit)
    if reading.outcome is Outcome.READ and (pane := without_doubles(pane_of(reading), seen.panes)).lines:
        native = [own for own in seen.panes if own.lines]
        return Seen([pane, *native] if sheet.unit is Unit.PAGES else [*native, pane], remarks)
    if reading.outcome is not Outcome.UNREAD and any(own.lines for own in seen.panes):
        return seen  # with a stamp on it, a page is not blank
    return Seen(seen.panes, remarks)


def _replaced(seen: Seen, sheet: _Sheet, reading: Reading, page: Page) -> Seen:
    """What OCR passed over stays as the file has it, so nothing is lost by the exchange."""
    from unabridged.readers.pdf.layers import uncovered, words_of

    if reading.outcome is not Outcome.READ:
        return _kept(seen, reading, page)
    pane = pane_of(reading)
    rest = [own for own in uncovered(seen.panes, pane) if own.lines]
    before, after = ("".join(word for word, _ in words_of(found)) for found in (seen.panes, rest))
    remarks = [remark for remark in seen.remarks if not _is_gap(remark, Unit.PAGES, Unit.GLYPHS)]
    if unknown := after.count(UNKNOWN):
        gaps = [remark for remark in seen.remarks if isinstance(remark, Gap) and _is_gap(remark, Unit.GLYPHS)]
        remarks += [Gap(replace(gap.omission, count=unknown, advice=_LOOK, remedy=None)) for gap in gaps[:1]]
    if before != after:
        remarks.append(Notice(_REPLACED, _counted(before) - _counted(after)))
    return Seen([pane, *rest], remarks + remarks_on(reading, sheet.subject, sheet.unit))


def _kept(seen: Seen, reading: Reading, page: Page) -> Seen:
    """OCR gave nothing to put in place of the page's own text."""
    loss = reading.loss
    if any(_is_gap(remark, Unit.PAGES) for remark in seen.remarks):
        advice, remedy = (f"{loss.cause}: {loss.advice}", loss.remedy) if loss else (_LOOK, None)
        return Seen(seen.panes, _advised(seen.remarks, advice, remedy))
    if ink.unread_writing(page, seen.panes) or not any(pane.lines for pane in seen.panes):
        return Seen(seen.panes, seen.remarks + remarks_on(reading, "scanned page", Unit.PAGES))
    notices = [Notice(f"p{page.index + 1} keeps the file's own text: {loss.cause}")] if loss else []
    return Seen(seen.panes, [*seen.remarks, *notices])


def _counted(text: str) -> int:
    """The census may have taken any unmapped glyph for a letter."""
    return sum(map(str.isalnum, text)) + text.count(UNKNOWN)


def _is_gap(block: Block, *units: Unit) -> bool:
    """Whether it is a gap for unmapped glyphs, in one of these units."""
    return (
        isinstance(block, Gap) and block.omission.unit in units and block.omission.code is OmissionCode.UNMAPPED_GLYPHS
    )


def _advised(remarks: Sequence[Block], advice: str, remedy: Remedy | None = None) -> list[Block]:
    return [
        replace(remark, omission=replace(remark.omission, advice=advice, remedy=remedy))
        if isinstance(remark, Gap) and _is_gap(remark, Unit.PAGES, Unit.GLYPHS)
        else remark
        for remark in remarks
    ]
