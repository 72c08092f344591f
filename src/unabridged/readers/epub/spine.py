"""The order of a book's chapters."""

from collections.abc import Iterator
from typing import NamedTuple

from unabridged.parsers.epub import PAGE_SUFFIXES, Book, Item


class Chapter(NamedTuple):
    name: str
    item: Item
    #: What sets it apart from the reading order, if anything does.
    remark: str = ""


def chapters_of(book: Book) -> list[Chapter]:
    """The spine, then every other page. A file that is named twice is read once."""
    found: dict[str, Chapter] = {}
    for item, remark in (*_spine(book), *_others(book)):
        found.setdefault(item.path, Chapter(f"ch{len(found) + 1}", item, remark))
    return list(found.values())


def _spine(book: Book) -> Iterator[tuple[Item, str]]:
    for reference in () if book.package is None else book.package.iter("{*}itemref"):
        key = reference.get("idref", "")
        item = _readable(book, book.manifest.get(key, Item(key)))
        yield item, "supplement, outside the reading order" if reference.get("linear") == "no" else ""


def _readable(book: Book, item: Item) -> Item:
    """EPUB 3.3, 3.5.1: an item of a foreign type names another that stands in for it."""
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
