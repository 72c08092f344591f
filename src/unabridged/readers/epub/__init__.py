"""EPUB 2 and 3 books."""

from functools import partial

from unabridged.errors import DamagedError
from unabridged.model import Contents, PartKind, PartPlan
from unabridged.parsers.epub import Book
from unabridged.parsers.xml import local_name
from unabridged.readers.epub.chapters import Chapters
from unabridged.readers.epub.navigation import read_bookmarks
from unabridged.readers.epub.spine import chapters_of
from unabridged.source import Source

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_EVENT = "{http://www.idpf.org/2007/opf}event"
_KEYS = {
    "title": "title", "creator": "author", "description": "subject", "subject": "keywords", "language": "language",
    "date": "created", "publisher": "publisher", "identifier": "identifier", "rights": "rights",
}  # fmt: skip
#: Of the other keys, the first value is the main one.
_LISTS = ("author", "keywords")


def read(source: Source) -> Contents:
    book = source.shared(Book)
    order = chapters_of(book)
    if not order:
        raise DamagedError(f"{book.fault or 'its spine is empty'}, and it has no pages. Get an intact copy.")
    chapters = Chapters(book, order)
    plans = [PartPlan(one.name, PartKind.CHAPTER, partial(chapters.read, one), (one.item.path,)) for one in order]
    return Contents(plans, partial(_metadata, book), partial(read_bookmarks, book, chapters), chapters.attachments)


def _metadata(book: Book) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for element in () if book.package is None else book.package.iter(_DUBLIN_CORE + "*", "{*}meta"):
        is_modified = element.get("property") == "dcterms:modified" or element.get(_EVENT) == "modification"
        key = "modified" if is_modified else _KEYS.get(local_name(element).lower())
        if key and (value := " ".join((element.text or "").split())):
            found.setdefault(key, []).append(value)
    return {key: "; ".join(values) if key in _LISTS else values[0] for key, values in found.items()}
