"""Reads a PDF, with a part for each page, and what it says about itself: page labels, bookmarks and metadata.

`text_layers` finds the words and rules of a page, `scans` adds what only OCR can read, `figures` takes out charts and
drawings, and `layout` makes blocks of the rest. `integrity` finds damage to the file as a whole.
"""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cached_property, partial
from typing import NamedTuple

from unabridged.errors import DamagedError, LimitError
from unabridged.layout.blocks import page_blocks
from unabridged.layout.context import DocumentContext
from unabridged.layout.from_ocr import marked, without_scraps
from unabridged.layout.geometry import TextLayer
from unabridged.layout.markers import title_key
from unabridged.model import Block, Bookmark, Contents, Label, PartKind, PartPlan
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.files import attachments
from unabridged.parsers.pdf.library import Handle, address_of, raw, wide_string
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import figures, glyphs, integrity, watermarks
from unabridged.readers.pdf.scans import Scans
from unabridged.readers.pdf.text_layers import PageContent, read_layers
from unabridged.source import Source

#: Enough for the sample, a page, and those before it.
_KEPT_PAGES = 8
_LONGEST_LABEL = 40

_TEXTS = {name.lower(): name.encode() for name in ("Title", "Author", "Subject", "Keywords", "Creator", "Producer")}
_DATES = {"created": b"CreationDate", "modified": b"ModDate"}
# ISO 32000-1, 7.9.4: all after the year may be left out. Many programs drop the "D:" or the apostrophes.
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)[0']*|([-+]\d\d)'?(\d\d)?'?)?", re.ASCII)


def read(source: Source) -> Contents:
    pdf = source.shared(Pdf)
    pages = _Pages(source, pdf)
    parts = []
    for index in range(pdf.page_count):
        name, blocks = f"p{index + 1}", partial(pages.read, index)
        parts.append(PartPlan(name, PartKind.PAGE, blocks, (name,), pages.label(index)))
    return Contents(parts, partial(metadata, pdf), partial(_bookmarks, pdf), partial(attachments, pdf))


class _Pages:
    def __init__(self, source: Source, pdf: Pdf) -> None:
        self._source, self._pdf = source, pdf
        self._scans = Scans(source, pdf)
        self._cache = cache = _PageCache(pdf, self._scans.tell)
        self._context = DocumentContext(pdf.page_count, cache.main_layer, cache.titles_on, cache.label)
        self.label = cache.label

    def read(self, index: int) -> Iterator[Block]:
        """The blocks of one page. What concerns the whole file stands on the first."""
        if index == 0:
            yield from integrity.warnings(self._source, self._pdf)
        if blocks := self._blocks(index):
            yield from blocks + integrity.broken_streams(self._pdf, index)
        else:
            yield integrity.lost_content(self._source, self._pdf, index) or Label("blank page", blank=True)

    def _blocks(self, index: int) -> list[Block]:
        while True:
            try:
                return self._laid_out(index)
            except glyphs.PendingError as pending:
                pending.wait()

    def _laid_out(self, index: int) -> list[Block]:
        with self._pdf.page(index) as page:
            own, drawings = self._cache.content(page)
            self._scans.start(page, own)
        readings = self._scans.readings(index)
        with self._pdf.page(index) as page:
            content = self._scans.complete(page, PageContent(list(own.layers), deepcopy(own.remarks)), readings)
            found = figures.of_page(self._pdf, page, content, drawings)
        with self._pdf.document():  # for its lock, as the layout may turn to other pages
            if index and watermarks.boxes_among(content.remarks):
                watermarks.set_aside_repeats(content.remarks, self._cache.remarks(index - 1))
            blocks = page_blocks(found.layers, found.figures, content.remarks, self._context, index)
            self._cache.forget_before(index)
        found.give_captions(blocks)
        blocks = glyphs.apportioned(marked(without_scraps(blocks, self._scans.of_pictures(index, readings))))
        for block in blocks:
            if isinstance(block.locator, tuple):
                left, top, right, bottom = block.locator
                block.locator = round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)
        return blocks


class _OwnContent(NamedTuple):
    """What a page shows without OCR."""

    content: PageContent
    drawings: figures.Drawings


class _PageCache:
    """What the layout may ask of any page. The content of the last few is kept."""

    def __init__(self, pdf: Pdf, tell: glyphs.Tell) -> None:
        self._pdf, self._tell = pdf, tell
        self._labels = _page_labels(pdf)
        self._kept: dict[int, _OwnContent] = {}

    def label(self, index: int) -> str:
        """The page's printed number; empty where that is only its place in the file."""
        label = self._labels.get(index, "")[:_LONGEST_LABEL]
        return "" if label == str(index + 1) else label

    def content(self, page: Page) -> _OwnContent:
        if page.index not in self._kept:
            content = read_layers(self._pdf, page, self._tell)
            self._kept[page.index] = _OwnContent(content, figures.drawings_on(page, content))
            if len(self._kept) > _KEPT_PAGES:
                del self._kept[next(iter(self._kept))]
        return self._kept[page.index]

    def forget_before(self, index: int) -> None:
        """Drops the pages before one that is laid out. The layout remembers what the next page needs of them."""
        self._kept = {at: content for at, content in self._kept.items() if at >= index}

    def main_layer(self, index: int) -> TextLayer | None:
        """The page's main layer; None if it has no text, or can't be read."""
        own = self._content_of(index)
        return own.drawings.layers[0] if own and own.drawings.layers[0].lines else None

    def remarks(self, index: int) -> list[Block]:
        own = self._content_of(index)
        return own.content.remarks if own else []

    def _content_of(self, index: int) -> _OwnContent | None:
        """The content of another page; None if it can't be read, which it reports in its own turn."""
        if index in self._kept:
            return self._kept[index]
        try:
            with self._pdf.page(index) as page:
                return self.content(page)
        except (DamagedError, LimitError):
            return None

    def titles_on(self, index: int) -> Mapping[str, int]:
        return self._titles.get(f"p{index + 1}", {})

    @cached_property
    def _titles(self) -> dict[str, dict[str, int]]:
        titles: dict[str, dict[str, int]] = {}
        for level, title, address in _bookmarks(self._pdf):
            if key := title_key(title):
                titles.setdefault(address, {}).setdefault(key, level)
        return titles


class _OutlineEntry(NamedTuple):
    level: int
    title: str
    page: int  # counted from 0


def _page_labels(pdf: Pdf) -> dict[int, str]:
    """The printed numbers of the pages (12.4.2), such as "iv", by their indexes. Most files have none."""
    with pdf.document() as document:
        labelled = [index for index in range(pdf.page_count) if raw.FPDF_GetPageLabel(document, index, None, 0)]
        return {index: " ".join(wide_string(raw.FPDF_GetPageLabel, document, index).split()) for index in labelled}


def _bookmarks(pdf: Pdf) -> list[Bookmark]:
    """The bookmarks in order. One that leads to no page of this file takes the address of the next that does."""
    with pdf.document() as document:
        entries = _entries(document)
    found = []
    address = f"p{pdf.page_count}"
    for level, title, index in reversed(entries):
        address = f"p{index + 1}" if 0 <= index < pdf.page_count else address
        if title:
            found.append(Bookmark(level, title, address))
    return found[::-1]


def _entries(document: Handle) -> list[_OutlineEntry]:
    """The outline's entries, depth first. One that a damaged outline leads back to is skipped."""
    entries = []
    seen = set()
    pending = [(1, raw.FPDFBookmark_GetFirstChild(document, None))]
    while pending:
        level, entry = pending.pop()
        if not entry or (identity := address_of(entry)) in seen:
            continue
        seen.add(identity)
        title = " ".join(wide_string(raw.FPDFBookmark_GetTitle, entry).split())
        entries.append(_OutlineEntry(level, title, _page_of(document, entry)))
        pending.append((level, raw.FPDFBookmark_GetNextSibling(document, entry)))
        pending.append((level + 1, raw.FPDFBookmark_GetFirstChild(document, entry)))
    return entries


def _page_of(document: Handle, entry: Handle) -> int:
    """The index of the page that an entry leads to; -1 if it leads out of the file."""
    action = raw.FPDFBookmark_GetAction(entry)
    if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
        return -1
    return int(raw.FPDFDest_GetDestPageIndex(document, raw.FPDFBookmark_GetDest(document, entry)))


def metadata(pdf: Pdf) -> dict[str, str]:
    """The file's title, author, dates and language (ISO 32000-1, 14.3.3), where it has them."""
    with pdf.document() as document:
        found = {
            key: wide_string(raw.FPDF_GetMetaText, document, tag).strip() for key, tag in (_TEXTS | _DATES).items()
        }
        found["language"] = wide_string(raw.FPDFCatalog_GetLanguage, document)
    found |= {key: _iso_date(found[key]) for key in _DATES}
    return {key: value for key, value in found.items() if value}


def _iso_date(text: str) -> str:
    """A PDF date in ISO 8601; empty for what is no date."""
    if match := _DATE.fullmatch(text):
        year, month, day, hour, minute, second, utc, zone_hours, zone_minutes = match.groups()
        if not hour:
            return "-".join(filter(None, [year, month, day])) if _is_date(f"{year}{month or '01'}{day or '01'}") else ""
        zone = f"{zone_hours}:{zone_minutes or '00'}" if zone_hours else utc or ""
        text = f"{year}-{month}-{day}T{hour}:{minute or '00'}:{second or '00'}{zone}"
    return text if _is_date(text) else ""


def _is_date(text: str) -> bool:
    from datetime import datetime

    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
