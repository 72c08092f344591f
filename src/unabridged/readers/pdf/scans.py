"""Completes a page with what only OCR can read: a scan, outlines, unmapped glyphs, or pictures of text."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError, LimitError, Option, Remedy, cause_of
from unabridged.layout.from_ocr import OCR_IS_OFF, TURN_OCR_ON, layer_of, remarks_on, unread, without_noise
from unabridged.layout.geometry import Line, TextLayer
from unabridged.model import Block, Gap, Notice, Omission, OmissionCode, Reason, Rectangle, Unit
from unabridged.model.gaps import damaged
from unabridged.ocr import WORKERS, OcrResult, Outcome, scale_for
from unabridged.ocr.progress import Progress
from unabridged.ocr.scheduler import Scheduler
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import drawn_text
from unabridged.readers.pdf.glyphs import UNKNOWN, Told
from unabridged.readers.pdf.text_layers import PageContent, read_layers
from unabridged.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

    from unabridged.readers.pdf.glyph_ocr import GlyphOcr
    from unabridged.readers.pdf.text_pictures import TextPicture, TextPictures

_REPLACED = "on some pages, what OCR read stands in place of the file's own text"
_LOOK = "look at the page"


class _OcrArea(NamedTuple):
    box: Rectangle
    subject: str
    unit: Unit
    #: Whether it is drawn with the page's own text, which then gives way to OCR's.
    replaces: bool = False
    picture: "TextPicture | None" = None

    def key(self, index: int) -> Hashable:
        """What names its OCR, on the page of this index. A picture that comes again is read once."""
        return self.picture.identity if self.picture else (index, self.box)


class Scans:
    """Decides which pages and pictures of one PDF need OCR, starts it, and merges the results into each page."""

    def __init__(self, source: Source, pdf: Pdf) -> None:
        self._source = source
        self._pdf = pdf
        self._mode = source.options.ocr
        self._planned: dict[int, Sequence[_OcrArea]] = {}
        #: The pages that can't be drawn within the limits.
        self._refused: dict[int, LimitError] = {}

    def tell(self, page: Page, decoded: str) -> Told:
        """What OCR makes of the unknown glyphs in a page's text. With `force` it reads the whole page instead."""
        return self._glyphs.told(page, decoded) if self._mode == "auto" else {}

    def start(self, page: Page, content: PageContent) -> None:
        """Set OCR going on the page, if it needs any, and then on those that follow."""
        if self._mode != "off" and self._start(page, content):
            for ahead in range(page.index + 1, min(page.index + WORKERS + 1, self._pdf.page_count)):
                self._look_ahead(ahead)

    def readings(self, index: int) -> list[OcrResult]:
        """Waits for a page's OCR results. Call it without pdfium's lock, which every other PDF in the process needs."""
        areas = self._planned.get(index, ())
        progress = Progress(index, self._pdf.page_count)
        return [self._source.shared(Scheduler).result(area.key(index), progress) for area in areas]

    def of_pictures(self, index: int, readings: Sequence[OcrResult]) -> list[OcrResult]:
        """Those of a page's `readings` that are of pictures."""
        return [reading for area, reading in zip(self._planned.get(index, ()), readings, strict=True) if area.picture]

    def complete(self, page: Page, content: PageContent, readings: Sequence[OcrResult]) -> PageContent:
        """The page's content with what OCR read, or with the gaps for what it did not."""
        if self._mode == "off":
            return content._replace(remarks=_advised(content.remarks, OCR_IS_OFF, TURN_OCR_ON) + _unread(page, content))
        if refusal := self._refused.get(page.index):
            return content._replace(remarks=[*_advised(content.remarks, _LOOK), _undrawn(refusal, content)])
        if self._mode == "auto":
            content = content._replace(
                remarks=_advised(content.remarks, "read it with --ocr force", Remedy(Option.OCR, "force"))
            )
        else:
            content = content._replace(remarks=_advised(content.remarks, _LOOK))
        for area, reading in zip(self._planned[page.index], readings, strict=True):
            content = (_replaced if area.replaces else _added)(content, area, reading, page)
        return content

    def _start(self, page: Page, content: PageContent) -> bool:
        """Starts OCR on what the page needs it for, and tells whether there is any such thing."""
        try:
            if page.index not in self._planned:
                self._planned[page.index] = self._areas(page, content)
            for area in self._planned[page.index]:
                self._source.shared(Scheduler).start(area.key(page.index), partial(_draw, page, area))
        except LimitError as error:
            self._planned[page.index], self._refused[page.index] = (), error.with_traceback(None)
        return bool(self._planned[page.index])

    def _areas(self, page: Page, content: PageContent) -> Sequence[_OcrArea]:
        whole = (0, 0, page.width, page.height)
        if self._mode == "force" or any(_is_gap(remark, Unit.PAGES) for remark in content.remarks):
            return [_OcrArea(whole, "page", Unit.PAGES, replaces=True)]
        if lost := drawn_text.unread_text(page, content.layers):
            return [_OcrArea(whole, lost[0], Unit.PAGES)]
        found = self._pictures.on(page, content.layers) if page.objects[raw.FPDF_PAGEOBJ_IMAGE] else ()
        return tuple(_OcrArea(picture.box, "picture of text", Unit.ITEMS, picture=picture) for picture in found)

    @cached_property
    def _glyphs(self) -> "GlyphOcr":
        from unabridged.readers.pdf.glyph_ocr import GlyphOcr

        return GlyphOcr(self._source.shared(Scheduler), partial(self._source.shared, _second_opening))

    @cached_property
    def _pictures(self) -> "TextPictures":
        from unabridged.readers.pdf.text_pictures import TextPictures

        return TextPictures()

    def _look_ahead(self, index: int) -> None:
        """Starts OCR on a later page. If that is damaged, it says so in its own turn."""
        if index not in self._planned:
            pdf = self._source.shared(_second_opening)
            with suppress(DamagedError), pdf.page(index) as page:
                self._start(page, read_layers(pdf, page))


def _second_opening(source: Source) -> Pdf:
    """A second `Pdf` for looking ahead. One frees memory only while no page is in use, and the reader's always is."""
    return Pdf(source)


def _draw(page: Page, area: _OcrArea) -> tuple["Image", Rectangle]:
    from unabridged.parsers.pdf import pixels

    if area.picture:
        return area.picture.drawn(page)
    return pixels.grey(page, area.box, scale_for(page.width, page.height), with_text=area.replaces), area.box


def _layer_in(box: Rectangle, reading: OcrResult) -> TextLayer:
    """The layer of a page image that was drawn from this box of the page, at whatever size."""
    layer, zoom = layer_of(reading), (box[2] - box[0]) / reading.box[2]

    def shown(inner: Rectangle) -> Rectangle:
        left, top, right, bottom = (side * zoom for side in layer.shown(inner))
        return box[0] + left, box[1] + top, box[0] + right, box[1] + bottom

    return layer._replace(shown=shown)


def _unread(page: Page, content: PageContent) -> list[Block]:
    """The gaps for what is lost for want of OCR. Without it, pictures are not checked as the page is loaded."""
    try:
        lost = drawn_text.unread_text(page, content.layers, checks_streams=True)
    except DamagedError as error:
        return [damaged("part of the page", error)]
    except LimitError as error:
        return [_undrawn(error, content)]
    return [unread(*lost)] if lost else []


def _undrawn(error: LimitError, content: PageContent) -> Gap:
    unit = Unit.ITEMS if content.has_text else Unit.PAGES
    advice = "raise it: --limit pixels=N"
    return Gap(Omission("drawn text", Reason.LIMIT, 1, unit, cause_of(error), advice, remedy=error.remedy))


def _added(content: PageContent, area: _OcrArea, reading: OcrResult, page: Page) -> PageContent:
    reading = without_noise(reading) if area.picture else reading
    remarks = content.remarks + remarks_on(reading, area.subject, area.unit)
    if (
        reading.outcome is Outcome.READ
        and (layer := _without_doubles(_layer_in(area.box, reading), content.layers)).lines
    ):
        native = [own for own in content.layers if own.lines]
        return PageContent([layer, *native] if area.unit is Unit.PAGES else [*native, layer], remarks)
    if reading.outcome is not Outcome.UNREAD and content.has_text:
        return content  # with a stamp on it, a page is not blank
    return content._replace(remarks=remarks)


def _replaced(content: PageContent, area: _OcrArea, reading: OcrResult, page: Page) -> PageContent:
    """The content with OCR's words in place of the page's own. Those that OCR passed over stay, so none is lost."""

    if reading.outcome is not Outcome.READ:
        return _kept(content, reading, page)
    layer = layer_of(reading)
    rest = [own for own in _uncovered(content.layers, layer) if own.lines]
    before, after = ("".join(word for word, _ in _words_of(found)) for found in (content.layers, rest))
    remarks = [remark for remark in content.remarks if not _is_gap(remark, Unit.PAGES, Unit.GLYPHS)]
    if unknown := after.count(UNKNOWN):
        gaps = [remark for remark in content.remarks if isinstance(remark, Gap) and _is_gap(remark, Unit.GLYPHS)]
        remarks += [Gap(replace(gap.omission, count=unknown, advice=_LOOK, remedy=None)) for gap in gaps[:1]]
    if before != after:
        remarks.append(Notice(_REPLACED, _counted(before) - _counted(after)))
    return PageContent([layer, *rest], remarks + remarks_on(reading, area.subject, area.unit))


def _kept(content: PageContent, reading: OcrResult, page: Page) -> PageContent:
    """The content as it is, with the reason that OCR gave nothing to put in its place."""
    loss = reading.loss
    if any(_is_gap(remark, Unit.PAGES) for remark in content.remarks):
        advice, remedy = (f"{loss.cause}: {loss.advice}", loss.remedy) if loss else (_LOOK, None)
        return content._replace(remarks=_advised(content.remarks, advice, remedy))
    if drawn_text.unread_text(page, content.layers) or not content.has_text:
        return content._replace(remarks=content.remarks + remarks_on(reading, "scanned page", Unit.PAGES))
    notices = [Notice(f"p{page.index + 1} keeps the file's own text: {loss.cause}")] if loss else []
    return content._replace(remarks=[*content.remarks, *notices])


def _counted(text: str) -> int:
    """How many letters the census may have counted in the text, where any unmapped glyph may pass for one."""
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


# Words that both the page's own text and OCR have.

#: Words are filed under squares of this side, in points.
_SQUARE = 32
#: Two readings of one word have this share of their letters in common.
_ALIKE = 0.5


def _words_of(layers: Sequence[TextLayer]) -> Iterator[tuple[str, Rectangle]]:
    for layer in layers:
        for line in layer.lines:
            yield from _placed(layer, line)


def _without_doubles(layer: TextLayer, native: Sequence[TextLayer]) -> TextLayer:
    """OCR's layer, less the words that the page's own text has. A stamp that only lies over a word does not cost it."""
    near = _index(native)
    return _filtered(layer, lambda word, box: not any(_is_alike(word, other) for other in near(box)))


def _uncovered(native: Sequence[TextLayer], layer: TextLayer) -> list[TextLayer]:
    """The page's own text, less the words in whose place OCR read something."""
    near = _index([layer])
    return [_filtered(own, lambda _, box: not near(box)) for own in native]


def _is_alike(word: str, other: str) -> bool:
    from difflib import SequenceMatcher

    word, other = word.casefold(), other.casefold()
    return word in other or SequenceMatcher(None, word, other).ratio() >= _ALIKE


def _placed(layer: TextLayer, line: Line) -> Iterator[tuple[str, Rectangle]]:
    for word, start, end in zip(line.words, line.starts, line.ends, strict=True):
        yield word, layer.shown((start, line.top, end, line.bottom))


def _filtered(layer: TextLayer, keeps: Callable[[str, Rectangle], bool]) -> TextLayer:
    lines = []
    for line in layer.lines:
        first = 0
        for kept, run in groupby(keeps(*placed) for placed in _placed(layer, line)):
            stop = first + len(list(run))
            if kept:
                lines.append(line.cut(first, stop))
            first = stop
    return layer._replace(lines=lines)


def _index(layers: Sequence[TextLayer]) -> Callable[[Rectangle], list[str]]:
    """A function that gives the words that touch the middle half of a box."""
    squares = defaultdict(list)
    for word, box in _words_of(layers):
        for square in _squares(box):
            squares[square].append((word, box))

    def near(box: Rectangle) -> list[str]:
        x, y = (box[2] - box[0]) / 4, (box[3] - box[1]) / 4
        left, top, right, bottom = middle = box[0] + x, box[1] + y, box[2] - x, box[3] - y
        found = (item for square in _squares(middle) for item in squares.get(square, ()))
        return [word for word, at in found if at[0] <= right and left <= at[2] and at[1] <= bottom and top <= at[3]]

    return near


def _squares(box: Rectangle) -> Iterator[tuple[int, int]]:
    """The squares of the index that a box touches. One that is larger than any page is filed by its corner alone."""
    left, top, right, bottom = (int(side // _SQUARE) for side in box)
    return ((x, y) for x in range(left, right + 1)[:_SQUARE] for y in range(top, bottom + 1)[:_SQUARE])
