"""PDF: a part for each page, read in steps that each take plain values and return plain values.

    glyphs.decode       the page's characters, with those of no known meaning marked
    lines.find          lines with their boxes
    paragraphs.gather   the lines that belong together
    prose.blocks        paragraphs and list items
    ink.judge           whether the rest of the ink is writing, artwork or nothing

A step that few pages need is imported by the first page that does.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from unabridged.containers.pdf import Pdf
from unabridged.containers.pdf.files import attachments
from unabridged.containers.pdf.library import raw
from unabridged.containers.pdf.page import Page
from unabridged.model import Block, Bookmark, Contents, Label, PartKind, PartPlan
from unabridged.readers.pdf import glyphs, ink, integrity, lines, paragraphs, prose
from unabridged.source import Source


def read(source: Source) -> Contents:
    pdf = source.container(Pdf)
    parts = []
    for index in range(pdf.page_count):
        name = f"p{index + 1}"
        parts.append(PartPlan(name, PartKind.PAGE, partial(_read_part, source, pdf, index), (name,)))
    return Contents(parts, partial(_metadata, pdf), partial(_bookmarks, pdf), partial(attachments, pdf))


def _read_part(source: Source, pdf: Pdf, index: int) -> Iterator[Block]:
    """What concerns the whole file stands on the first page."""
    if index == 0:
        yield from integrity.warnings(source, pdf)
    with pdf.page(index) as page:
        blocks = _read_page(pdf, page)  # in full, so that the lock is not held across a yield
    if blocks:
        yield from blocks + integrity.broken_streams(pdf, index)
    else:
        yield integrity.lost_content(source, pdf, index) or Label("blank page", blank=True)


def _read_page(pdf: Pdf, page: Page) -> list[Block]:
    decoded = glyphs.decode(page)
    found = lines.find(page, decoded)
    blocks = prose.blocks(paragraphs.gather(found))
    verdict = ink.judge(page, found)
    if page.objects[raw.FPDF_PAGEOBJ_IMAGE] or verdict is ink.Verdict.ARTWORK:
        from unabridged.readers.pdf import pictures

        blocks = pictures.placed(pictures.figures(pdf, page), blocks)
    blocks += [*decoded.remarks, *ink.gaps(verdict)]
    if raw.FPDFPage_GetAnnotCount(page.handle):
        from unabridged.readers.pdf import extras

        blocks += extras.annotation_blocks(pdf, page)
    for block in blocks:
        if isinstance(block.locator, tuple):
            left, top, right, bottom = block.locator
            block.locator = round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)
    return blocks


def _metadata(pdf: Pdf) -> Mapping[str, str]:
    from unabridged.readers.pdf import catalog

    return catalog.metadata(pdf)


def _bookmarks(pdf: Pdf) -> Sequence[Bookmark]:
    from unabridged.readers.pdf import catalog

    return catalog.bookmarks(pdf)
