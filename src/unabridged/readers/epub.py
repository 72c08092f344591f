"""Reads EPUB 2 and 3 books: a part for each chapter in reading order, and bookmarks from the table of contents."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.addresses import assign
from unabridged.errors import DamagedError, LimitError, UnsafeError
from unabridged.model import (
    Attachment,
    Block,
    Bookmark,
    Contents,
    Figure,
    Heading,
    Label,
    Mark,
    PartKind,
    PartPlan,
    Span,
    Text,
    Unit,
    descend,
)
from unabridged.model.gaps import attached, damaged
from unabridged.parsers.epub import PAGE_SUFFIXES, Book, Item
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.headings import with_headings
from unabridged.readers.families.web import read_fragment
from unabridged.source import Source

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_EVENT = "{http://www.idpf.org/2007/opf}event"
_KEYS = {
    "title": "title", "creator": "author", "description": "subject", "subject": "keywords", "language": "language",
    "date": "created", "publisher": "publisher", "identifier": "identifier", "rights": "rights",
}  # fmt: skip
#: Of the other keys, the first value is the main one.
_LISTS = ("author", "keywords")

_TYPE = "{http://www.idpf.org/2007/ops}type"
_NCX = "application/x-dtbncx+xml"


class _Chapter(NamedTuple):
    name: str
    item: Item
    #: What sets it apart from the reading order, if anything does.
    remark: str = ""


def read(source: Source) -> Contents:
    book = source.shared(Book)
    order = _chapters_of(book)
    if not order:
        raise DamagedError(f"{book.fault or 'its spine is empty'}, and it has no pages. Get an intact copy.")
    chapters = _ChapterReader(book, order)
    plans = [PartPlan(one.name, PartKind.CHAPTER, partial(chapters.read, one), (one.item.path,)) for one in order]
    return Contents(plans, partial(_metadata, book), partial(_bookmarks, book, chapters), chapters.attachments)


def _metadata(book: Book) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for element in () if book.package is None else book.package.iter(_DUBLIN_CORE + "*", "{*}meta"):
        is_modified = element.get("property") == "dcterms:modified" or element.get(_EVENT) == "modification"
        key = "modified" if is_modified else _KEYS.get(local_name(element).lower())
        if key and (value := " ".join((element.text or "").split())):
            found.setdefault(key, []).append(value)
    return {key: "; ".join(values) if key in _LISTS else values[0] for key, values in found.items()}


def _chapters_of(book: Book) -> list[_Chapter]:
    """The chapters: the spine's, then every other page. A file that is named twice is read once."""
    found: dict[str, _Chapter] = {}
    for item, remark in (*_spine(book), *_others(book)):
        found.setdefault(item.path, _Chapter(f"ch{len(found) + 1}", item, remark))
    return list(found.values())


def _spine(book: Book) -> Iterator[tuple[Item, str]]:
    for reference in () if book.package is None else book.package.iter("{*}itemref"):
        key = reference.get("idref", "")
        item = _readable(book, book.manifest.get(key, Item(key)))
        yield item, "supplement, outside the reading order" if reference.get("linear") == "no" else ""


def _readable(book: Book, item: Item) -> Item:
    """The item, or the page that its chain of fallbacks names in its place (EPUB 3.3, 3.5.1)."""
    chain = {item.path: item}
    while not item.is_page and (following := book.manifest.get(item.fallback)) and following.path not in chain:
        item = chain[following.path] = following
    return item if item.is_page else next(iter(chain.values()))


def _others(book: Book) -> Iterator[tuple[Item, str]]:
    for item in book.manifest.values():
        is_text = item.is_page and not item.media_type.startswith("image/")
        if is_text and "nav" not in item.properties.split() and item.path in book.archive:
            yield item, "not in the spine"
    listed = {item.path for item in book.manifest.values()}
    for path in book.archive.names():
        if path.lower().endswith(PAGE_SUFFIXES) and path not in listed:
            yield Item(path), "" if book.fault else "not in the manifest"


class _ChapterReader:
    """Reads a chapter's blocks, with its pictures and its links to other chapters."""

    def __init__(self, book: Book, chapters: Sequence[_Chapter]) -> None:
        self._book = book
        self.by_path = {chapter.item.path: chapter for chapter in chapters}
        self._types = {item.path: item.media_type for item in book.manifest.values()}

    def read(self, chapter: _Chapter) -> list[Block]:
        opening: list[Block] = [Label(chapter.remark, blank=True)] if chapter.remark else []
        if self._book.fault and chapter is next(iter(self.by_path.values())):
            opening.append(damaged("reading order", f"{self._book.fault}, so the chapters are in the zip's order"))
        try:
            return [*opening, *self._content(chapter)]
        except DamagedError as error:
            return [*opening, damaged("chapter", error, Unit.PARTS)]

    def attachments(self) -> list[Attachment]:
        """What the spine names that is neither a page nor a picture."""
        archive = self._book.archive
        return [
            Attachment(posixpath.basename(path), partial(archive.chunks, path), item.media_type)
            for path, (_, item, _) in self.by_path.items()
            if not (item.is_page or item.media_type.startswith("image/")) and path in archive
        ]

    def _content(self, chapter: _Chapter) -> list[Block]:
        path = chapter.item.path
        if path not in self._book.archive:
            raise DamagedError(f"the book lacks {path or 'it'}")
        if not chapter.item.is_page:
            figure = self._figure(path) if chapter.item.media_type.startswith("image/") else None
            return [figure or attached(posixpath.basename(path))]
        blocks = read_fragment(
            self._book.page(path),
            partial(self._picture, path),
            f"{chapter.name}-",
            partial(self._book.stylesheet, path),
        )
        for block in descend(blocks):
            if isinstance(block, Text) and block.spans:
                block.spans = list(self._relinked(block.spans, path))
        return with_headings(blocks)

    def _picture(self, base: str, address: str) -> Figure | None:
        return self._figure(self._book.resolve(base, address))

    def _figure(self, path: str) -> Figure | None:
        archive = self._book.archive
        if path not in archive:
            return None
        read = partial(archive.read, path)
        return Figure("", self._types.get(path, ""), archive.size(path), posixpath.basename(path), read, stored_at=path)

    def _relinked(self, spans: Sequence[Span], base: str) -> Iterator[Span]:
        """The spans, with each link to another chapter leading to its address. One within the chapter is dropped."""
        for span in spans:
            target = self.by_path.get(self._book.resolve(base, span.value)) if span.mark is Mark.LINK else None
            if target is None:
                yield span
            elif target.item.path != base:
                yield span._replace(value=target.name)


class _TocEntry(NamedTuple):
    level: int
    title: str
    link: str


def _bookmarks(book: Book, chapters: _ChapterReader) -> list[Bookmark]:
    """Bookmarks from EPUB 3's navigation document, or else EPUB 2's NCX. Without any, the outline shows headings."""
    items = book.manifest.values()
    sources = [(item.path, _nav_entries) for item in items if "nav" in item.properties.split()]
    sources += [(item.path, _ncx_entries) for item in items if item.media_type == _NCX]
    for path, entries in sources:
        with suppress(DamagedError, LimitError, UnsafeError):
            if bookmarks := list(_resolved(list(entries(book.xml(path))), path, book, chapters)):
                return bookmarks
    return []


def _nav_entries(root: Element) -> Iterator[_TocEntry]:
    """The entries of a navigation document (EPUB 3.3, 7.3). One with no link starts where the first under it does."""
    lists = list(root.iter("{*}nav"))
    for nav in ([nav for nav in lists if "toc" in nav.get(_TYPE, "").split()] or lists)[:1]:
        for entry in nav.iter("{*}li"):
            link = entry.find(".//{*}a[@href]")
            if link is not None:
                yield _TocEntry(_depth(entry), _text(entry[0]) or link.get("title", ""), link.get("href", ""))


def _ncx_entries(root: Element) -> Iterator[_TocEntry]:
    for point in root.iter("{*}navPoint"):
        label, content = point.find("{*}navLabel"), point.find("{*}content")
        if label is not None and content is not None:
            yield _TocEntry(_depth(point), _text(label), content.get("src", ""))


def _depth(entry: Element) -> int:
    return 1 + sum(outer.tag == entry.tag for outer in entry.iterancestors())


def _text(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def _resolved(entries: list[_TocEntry], base: str, book: Book, chapters: _ChapterReader) -> Iterator[Bookmark]:
    """A bookmark for each entry, at the heading with its id, else a block with its title, else its chapter."""

    @cache
    def places(path: str) -> dict[str, str]:
        chapter = chapters.by_path[path]
        found: dict[str, str] = {}
        blocks = assign(chapters.read(chapter), PartPlan(chapter.name, PartKind.CHAPTER, list))
        for block in sorted(blocks, key=lambda block: not isinstance(block, Heading)):
            if isinstance(block, Heading) and block.anchor:
                found.setdefault(f"#{block.anchor}", block.address)
            if isinstance(block, Text):
                found.setdefault(_folded(block.text), block.address)
        return found

    for level, title, link in entries:
        path, fragment = book.resolve(base, link), unquote(link.partition("#")[2])
        if title and path in chapters.by_path:
            address = fragment and (places(path).get(f"#{fragment}") or places(path).get(_folded(title)))
            yield Bookmark(level, title, address or chapters.by_path[path].name)


def _folded(title: str) -> str:
    return "".join(title.casefold().split())
