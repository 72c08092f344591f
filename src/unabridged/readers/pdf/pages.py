"""A PDF's pages as blocks, with what their layout needs to know of the whole file."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property

from unabridged.errors import DamagedError, LimitError
from unabridged.layout.blocks import Context, Volume, page_blocks
from unabridged.layout.geometry import Pane
from unabridged.layout.markers import title_key
from unabridged.layout.recognised import marked
from unabridged.model import Block, Figure, Gap, Unit
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import catalog, glyphs, ink
from unabridged.readers.pdf.panes import Seen, panes
from unabridged.readers.pdf.scans import Scans
from unabridged.source import Source

#: Enough for the sample, a page, and those before it.
_KEPT_PAGES = 8
_LONGEST_LABEL = 40


class Pages:
    def __init__(self, source: Source, pdf: Pdf) -> None:
        self._pdf = pdf
        self._scans = Scans(source, pdf)
        self._known = known = _Known(pdf)
        self._volume = Volume(pdf.page_count, known.main_pane, known.titles_on, known.label)
        self.label = known.label

    def blocks(self, index: int) -> list[Block]:
        with self._pdf.page(index) as page:
            own = self._known.seen(page)
            self._scans.start(page, own)
        readings = self._scans.readings(index)
        with self._pdf.page(index) as page:
            seen = self._scans.complete(page, Seen(list(own.panes), deepcopy(own.remarks)), readings)
            figures = self._figures(page, seen)
        with self._pdf.document():  # for its lock, as the layout may turn to other pages
            blocks = marked(page_blocks(seen.panes, figures, Context(self._volume, index))) + seen.remarks
        blocks = glyphs.apportioned(blocks)
        for block in blocks:
            if isinstance(block.locator, tuple):
                left, top, right, bottom = block.locator
                block.locator = round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)
        return blocks

    def _figures(self, page: Page, seen: Seen) -> list[Figure]:
        has_text = any(pane.lines for pane in seen.panes)
        is_unread = any(isinstance(remark, Gap) and remark.omission.unit is Unit.PAGES for remark in seen.remarks)
        if page.objects[raw.FPDF_PAGEOBJ_IMAGE] or (not has_text and not is_unread and ink.is_artwork(page)):
            from unabridged.readers.pdf import pictures

            return pictures.figures(self._pdf, page)
        return []


class _Known:
    """What the layout may ask of any page. The panes of the last few are kept."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._labels = catalog.page_labels(pdf)
        self._kept: dict[int, Seen] = {}

    def label(self, index: int) -> str:
        """Nothing, where it is only the page's place in the file."""
        label = self._labels.get(index, "")[:_LONGEST_LABEL]
        return "" if label == str(index + 1) else label

    def seen(self, page: Page) -> Seen:
        if page.index not in self._kept:
            self._kept[page.index] = panes(self._pdf, page)
            if len(self._kept) > _KEPT_PAGES:
                del self._kept[next(iter(self._kept))]
        return self._kept[page.index]

    def main_pane(self, index: int) -> Pane | None:
        """A page that can't be read says so in its own turn."""
        if not (seen := self._kept.get(index)):
            try:
                with self._pdf.page(index) as page:
                    seen = self.seen(page)
            except (DamagedError, LimitError):
                return None
        return seen.panes[0] if seen.panes[0].lines else None

    def titles_on(self, index: int) -> Mapping[str, int]:
        return self._titles.get(f"p{index + 1}", {})

    @cached_property
    def _titles(self) -> dict[str, dict[str, int]]:
        titles: dict[str, dict[str, int]] = {}
        for level, title, address in catalog.bookmarks(self._pdf):
            if key := title_key(title):
                titles.setdefault(address, {}).setdefault(key, level)
        return titles
