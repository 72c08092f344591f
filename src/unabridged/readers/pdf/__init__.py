"""Reads a PDF, with a part for each page.

`text_layers` finds the words and rules of a page, `scans` adds what only OCR can read, and `pages` passes both to
`layout`, which makes the blocks. `catalog` and `integrity` concern the file as a whole.
"""

from collections.abc import Iterator
from functools import partial

from unabridged.model import Block, Contents, Label, PartKind, PartPlan
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.files import attachments
from unabridged.readers.pdf import catalog, integrity
from unabridged.readers.pdf.pages import Pages
from unabridged.source import Source


def read(source: Source) -> Contents:
    pdf = source.shared(Pdf)
    pages = Pages(source, pdf)
    parts = []
    for index in range(pdf.page_count):
        name, blocks = f"p{index + 1}", partial(_read_part, source, pdf, pages, index)
        parts.append(PartPlan(name, PartKind.PAGE, blocks, (name,), pages.label(index)))
    return Contents(parts, partial(catalog.metadata, pdf), partial(catalog.bookmarks, pdf), partial(attachments, pdf))


def _read_part(source: Source, pdf: Pdf, pages: Pages, index: int) -> Iterator[Block]:
    """The blocks of one page. What concerns the whole file stands on the first."""
    if index == 0:
        yield from integrity.warnings(source, pdf)
    if blocks := pages.blocks(index):
        yield from blocks + integrity.broken_streams(pdf, index)
    else:
        yield integrity.lost_content(source, pdf, index) or Label("blank page", blank=True)
