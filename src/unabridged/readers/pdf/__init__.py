"""PDF: a part for each page. A page is seen as `panes`, completed by `scans`, and read by the shared `layout`."""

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
    return Contents(parts, partial(_metadata, pdf), partial(catalog.bookmarks, pdf), partial(attachments, pdf))


def _metadata(pdf: Pdf) -> dict[str, str]:
    from unabridged.readers.pdf import metadata

    return metadata.read(pdf)


def _read_part(source: Source, pdf: Pdf, pages: Pages, index: int) -> Iterator[Block]:
    """What concerns the whole file stands on the first page."""
    if index == 0:
        yield from integrity.warnings(source, pdf)
    if blocks := pages.blocks(index):
        yield from blocks + integrity.broken_streams(pdf, index)
    else:
        yield integrity.lost_content(source, pdf, index) or Label("blank page", blank=True)
