"""A chapter's blocks, with its pictures and its links to other chapters."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Figure, Label, Mark, Span, Text, Unit, descend
from unabridged.model.gaps import attached, damaged
from unabridged.parsers.epub import Book
from unabridged.readers.epub.spine import Chapter
from unabridged.readers.families.web import read_fragment


class Chapters:
    def __init__(self, book: Book, chapters: Sequence[Chapter]) -> None:
        self._book = book
        self.by_path = {chapter.item.path: chapter for chapter in chapters}
        self._types = {item.path: item.media_type for item in book.manifest.values()}

    def read(self, chapter: Chapter) -> list[Block]:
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

    def _content(self, chapter: Chapter) -> list[Block]:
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
        return blocks

    def _picture(self, base: str, address: str) -> Figure | None:
        return self._figure(self._book.resolve(base, address))

    def _figure(self, path: str) -> Figure | None:
        archive = self._book.archive
        if path not in archive:
            return None
        read = partial(archive.read, path)
        return Figure("", self._types.get(path, ""), archive.size(path), posixpath.basename(path), read)

    def _relinked(self, spans: Sequence[Span], base: str) -> Iterator[Span]:
        """A link to another chapter leads to its address. One within the chapter is plain text."""
        for span in spans:
            target = self.by_path.get(self._book.resolve(base, span.value)) if span.mark is Mark.LINK else None
            if target is None:
                yield span
            elif target.item.path != base:
                yield span._replace(value=target.name)
