"""Reads a PDF, with a part for each page.

`text_layers` finds the words and rules of a page, `scans` adds what only OCR can read, and `layout` makes blocks of
both. `catalog` and `integrity` concern the file as a whole.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cached_property, partial

from unabridged.errors import DamagedError, LimitError
from unabridged.layout.blocks import page_blocks
from unabridged.layout.context import DocumentContext
from unabridged.layout.from_ocr import marked
from unabridged.layout.geometry import TextLayer
from unabridged.layout.markers import title_key
from unabridged.model import Block, Contents, Figure, Gap, Label, PartKind, PartPlan, Unit
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.files import attachments
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import catalog, drawn_text, glyphs, integrity
from unabridged.readers.pdf.scans import Scans
from unabridged.readers.pdf.text_layers import PageContent, read_layers
from unabridged.source import Source

#: Enough for the sample, a page, and those before it.
_KEPT_PAGES = 8
_LONGEST_LABEL = 40


def read(source: Source) -> Contents:
    pdf = source.shared(Pdf)
    pages = _Pages(source, pdf)
    parts = []
    for index in range(pdf.page_count):
        name, blocks = f"p{index + 1}", partial(pages.read, index)
        parts.append(PartPlan(name, PartKind.PAGE, blocks, (name,), pages.label(index)))
    return Contents(parts, partial(catalog.metadata, pdf), partial(catalog.bookmarks, pdf), partial(attachments, pdf))


class _Pages:
    def __init__(self, source: Source, pdf: Pdf) -> None:
        self._source, self._pdf = source, pdf
        self._scans = Scans(source, pdf)
        self._cache = cache = _PageCache(pdf)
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
        with self._pdf.page(index) as page:
            own = self._cache.content(page)
            self._scans.start(page, own)
        readings = self._scans.readings(index)
        with self._pdf.page(index) as page:
            content = self._scans.complete(page, PageContent(list(own.layers), deepcopy(own.remarks)), readings)
            figures = self._figures(page, content)
        with self._pdf.document():  # for its lock, as the layout may turn to other pages
            blocks = marked(page_blocks(content.layers, figures, self._context, index)) + content.remarks
        blocks = glyphs.apportioned(blocks)
        for block in blocks:
            if isinstance(block.locator, tuple):
                left, top, right, bottom = block.locator
                block.locator = round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)
        return blocks

    def _figures(self, page: Page, content: PageContent) -> list[Figure]:
        is_unread = any(isinstance(remark, Gap) and remark.omission.unit is Unit.PAGES for remark in content.remarks)
        is_bare = not content.has_text and not is_unread
        if page.objects[raw.FPDF_PAGEOBJ_IMAGE] or (is_bare and drawn_text.is_artwork(page)):
            from unabridged.readers.pdf import pictures

            return pictures.figures(self._pdf, page)
        return []


class _PageCache:
    """What the layout may ask of any page. The content of the last few is kept."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._labels = catalog.page_labels(pdf)
        self._kept: dict[int, PageContent] = {}

    def label(self, index: int) -> str:
        """The page's printed number; empty where that is only its place in the file."""
        label = self._labels.get(index, "")[:_LONGEST_LABEL]
        return "" if label == str(index + 1) else label

    def content(self, page: Page) -> PageContent:
        if page.index not in self._kept:
            self._kept[page.index] = read_layers(self._pdf, page)
            if len(self._kept) > _KEPT_PAGES:
                del self._kept[next(iter(self._kept))]
        return self._kept[page.index]

    def main_layer(self, index: int) -> TextLayer | None:
        """The page's main layer; None if it has no text, or can't be read, which it reports in its own turn."""
        if not (content := self._kept.get(index)):
            try:
                with self._pdf.page(index) as page:
                    content = self.content(page)
            except (DamagedError, LimitError):
                return None
        return content.layers[0] if content.layers[0].lines else None

    def titles_on(self, index: int) -> Mapping[str, int]:
        return self._titles.get(f"p{index + 1}", {})

    @cached_property
    def _titles(self) -> dict[str, dict[str, int]]:
        titles: dict[str, dict[str, int]] = {}
        for level, title, address in catalog.bookmarks(self._pdf):
            if key := title_key(title):
                titles.setdefault(address, {}).setdefault(key, level)
        return titles
