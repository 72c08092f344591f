"""The table of contents: EPUB 3's navigation document, or else EPUB 2's NCX."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.addresses import assign
from unabridged.errors import DamagedError, LimitError, UnsafeError
from unabridged.model import Bookmark, Heading, PartKind, PartPlan, Text
from unabridged.parsers.epub import Book
from unabridged.parsers.xml import Element
from unabridged.readers.epub.chapters import Chapters

_TYPE = "{http://www.idpf.org/2007/ops}type"
_NCX = "application/x-dtbncx+xml"


class _Entry(NamedTuple):
    level: int
    title: str
    link: str


def read_bookmarks(book: Book, chapters: Chapters) -> list[Bookmark]:
    """Without a table of contents that can be read there are none, and the outline shows the headings."""
    items = book.manifest.values()
    sources = [(item.path, _nav_entries) for item in items if "nav" in item.properties.split()]
    sources += [(item.path, _ncx_entries) for item in items if item.media_type == _NCX]
    for path, entries in sources:
        with suppress(DamagedError, LimitError, UnsafeError):
            if bookmarks := list(_placed(list(entries(book.xml(path))), path, book, chapters)):
                return bookmarks
    return []


def _nav_entries(root: Element) -> Iterator[_Entry]:
    """EPUB 3.3, 7.3: an entry with no link heads the entries under it, and starts where the first of them does."""
    lists = list(root.iter("{*}nav"))
    for nav in ([nav for nav in lists if "toc" in nav.get(_TYPE, "").split()] or lists)[:1]:
        for entry in nav.iter("{*}li"):
            link = entry.find(".//{*}a[@href]")
            if link is not None:
                yield _Entry(_depth(entry), _text(entry[0]) or link.get("title", ""), link.get("href", ""))


def _ncx_entries(root: Element) -> Iterator[_Entry]:
    for point in root.iter("{*}navPoint"):
        label, content = point.find("{*}navLabel"), point.find("{*}content")
        if label is not None and content is not None:
            yield _Entry(_depth(point), _text(label), content.get("src", ""))


def _depth(entry: Element) -> int:
    return 1 + sum(outer.tag == entry.tag for outer in entry.iterancestors())


def _text(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def _placed(entries: list[_Entry], base: str, book: Book, chapters: Chapters) -> Iterator[Bookmark]:
    """An entry that leads into a chapter gets the address of the heading with its id, or of a block with its title."""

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
