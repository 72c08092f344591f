"""The census of an EPUB: every page in the zip, whether or not the spine names it."""

from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.census.html import count_fragment
from unabridged.coverage.tally import Tally
from unabridged.errors import DamagedError
from unabridged.parsers.epub import PAGE_SUFFIXES, Book
from unabridged.source import Source

_INDEPENDENCE = (
    "The census strikes out the tags of every page in the zip by a pattern, and uses no HTML parser. "
    "It shares the zip library, the manifest and the decoder with the reader, so it can't see a wrong encoding."
)


def survey(source: Source) -> Census:
    book = source.shared(Book)
    references = () if book.package is None else book.package.iter("{*}itemref")
    in_spine = {reference.get("idref") for reference in references}
    paths = dict.fromkeys(name for name in book.archive.names() if name.lower().endswith(PAGE_SUFFIXES))
    for key, item in book.manifest.items():
        if key in in_spine or not item.media_type.startswith("image/"):
            paths |= {item.path: None} if item.is_page else {}
    for key, item in book.manifest.items():
        if key not in in_spine and "nav" in item.properties.split():  # the outline, which no page shows
            paths.pop(item.path, None)
    return Census({path: partial(_count, book, path) for path in paths}, _INDEPENDENCE)


def _count(book: Book, path: str) -> Tally:
    try:
        return count_fragment(book.page(path))
    except DamagedError:
        return Tally()  # the reader names the fault
