"""The census of an image file: its pages. Pixels have no letters to count."""

from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally
from unabridged.parsers.image import ImageFile
from unabridged.source import Source

_INDEPENDENCE = (
    "The census counts only pages, with the reader's decoder: it can't see words that OCR misses or misreads."
)


def survey(source: Source) -> Census:
    pages = range(source.shared(ImageFile).page_count)
    return Census(
        {f"p{at + 1}": partial(Tally, pages=1, ink_pages=1, images=int(at == 0)) for at in pages}, _INDEPENDENCE
    )
