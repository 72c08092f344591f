"""A document as callers see it: its parts, read on demand, and the outputs made from them."""

import gc
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from unabridged.coverage.census import survey
from unabridged.coverage.ledger import Coverage, Ledger
from unabridged.document.guard import Guard, as_refusal
from unabridged.document.part import Part
from unabridged.errors import AddressError
from unabridged.kinds import Kind
from unabridged.model import Block, Figure, Gap, Label, PartKind, descend
from unabridged.readers.registry import open_contents
from unabridged.render.markdown import Piece, Renderer, joined
from unabridged.render.outline import Outline, OutlineHeading, OutlinePart, headings_of
from unabridged.render.selection import choices
from unabridged.render.view import View
from unabridged.render.window import MAX_CHARS, MAX_LINES, Pager, Window
from unabridged.source import Source
from unabridged.version import __version__


class Document:
    """Made by `unabridged.open` or `unabridged.extract`."""

    def __init__(self, source: Source, kind: Kind, label: str, notices: Sequence[str] = ()) -> None:
        self.name = source.name
        self.kind = kind.name
        self.description = kind.description
        self.size = source.size
        self._source = source
        self._guard = guard = Guard(source, label)
        self._extracted = False
        self._contents = open_contents(source, kind)
        self._ledger = Ledger(self._contents.parts, lambda: survey(source, kind), guard.reading, notices)
        self.parts: Sequence[Part] = [
            Part(index, plan, self._ledger, guard) for index, plan in enumerate(self._contents.parts)
        ]

    def __repr__(self) -> str:
        return f"<Document {self.name or self.sha256[:12]}: {self.kind}, {len(self.parts)} parts>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. An extracted document holds none, and stays usable."""
        if not self._extracted:
            self._source.close()

    @cached_property
    def sha256(self) -> str:
        with self._guard.reading():
            return self._source.sha256

    @cached_property
    def metadata(self) -> Mapping[str, str]:
        with self._guard.reading():
            return self._contents.metadata()

    @property
    def coverage(self) -> Coverage:
        return self._ledger.coverage()

    def part(self, key: str | int) -> Part:
        """The part with this name, or else at this index, counted from 0."""
        for part in self.parts:
            if part.name == str(key):
                return part
        if (isinstance(key, int) or str(key).isdecimal()) and -len(self.parts) <= int(key) < len(self.parts):
            return self.parts[int(key)]
        with as_refusal(self._guard.label):
            raise AddressError(f"there is no part {key!r}. {choices(self.parts)}")

    def markdown(self, *, all: bool = False, changes: bool = False) -> str:
        """The whole document. `all` adds the boilerplate, and `changes` shows both sides of tracked changes."""
        return "".join(self.iter_markdown(all=all, changes=changes))

    def iter_markdown(self, *, all: bool = False, changes: bool = False) -> Iterator[str]:
        """`markdown()` in pieces, without holding the document in memory."""
        return joined(self._pieces(Renderer(View(all, changes))))

    def to_dict(self) -> dict[str, Any]:
        """The blocks and the ledger, in the form that `unabridged schema` describes."""
        from unabridged.render import json

        with self._guard.reading():
            return json.to_dict(json.document_record(self))

    def iter_json(self) -> Iterator[str]:
        """`to_dict()` as JSON text in pieces, without holding the document in memory."""
        from unabridged.render import json

        with self._guard.reading():
            yield from json.document_stream(self)

    def window(
        self,
        *,
        at: str | None = None,
        cursor: str | None = None,
        max_chars: int = MAX_CHARS,
        max_lines: int = MAX_LINES,
        all: bool = False,
        changes: bool = False,
    ) -> Window:
        """A bounded slice: from the start, from the address `at`, or from an earlier window's `next`."""
        with self._guard.reading():
            return self._pager.window(at, cursor, View(all, changes), max_chars, max_lines)

    def outline(self) -> Outline:
        """The parts and headings, with their addresses and sizes. Sheets are counted, not read."""
        with self._guard.reading():
            bookmarks: dict[str, list[OutlineHeading]] = {}
            for bookmark in self._contents.bookmarks():
                bookmarks.setdefault(bookmark.address, []).append(OutlineHeading(*bookmark))
            parts = []
            for part in self.parts:
                unread = bookmarks or part.kind is PartKind.SHEET
                headings = bookmarks.get(part.address, []) if unread else headings_of(part.blocks())
                estimate = self._ledger.estimate(part._plan)
                parts.append(OutlinePart(part.name, part.kind, part.address, estimate, headings))
            facts = (self.name, self.kind, self.description, self.size, self.sha256, self.metadata)
            return Outline(*facts, self._ledger.estimate(), self.coverage.notices, parts)

    def finish(self) -> Coverage:
        """Read whatever is still unread, so that the coverage is no longer pending."""
        for part in self.parts:
            if not self._ledger.is_settled(part._plan):
                deque(part.blocks(), maxlen=0)
        return self.coverage

    def figures(self) -> Iterator[Figure]:
        """The pictures and media in reading order. `figure.read()` gives the bytes."""
        for part in self.parts:
            yield from (block for block in descend(part.blocks()) if isinstance(block, Figure))

    @cached_property
    def _pager(self) -> Pager:
        options = self._source.options
        identity = f"{self.sha256} {self.kind} {options.encoding} {options.ocr} {__version__}"
        return Pager(self.name, identity, self.parts, self._closing)

    def _pieces(self, renderer: Renderer) -> Iterator[Piece]:
        for part in self.parts:
            yield from part._pieces(renderer)
        yield from renderer.all_pieces(self._closing())

    def _closing(self) -> list[Block]:
        """What is said after the last part: gaps that belong to no part, or that there is nothing."""
        with self._guard.reading():
            blocks: list[Block] = [Gap(o) for line in self._ledger.unclaimed() for o in line.omissions]
            return [Label("the document is empty")] if self.coverage.empty else blocks

    def _keep(self) -> None:
        self._extracted = True
        # Blocks form no cycles, and the collector would go over the growing heap of them again and again.
        collecting = gc.isenabled()
        gc.disable()
        try:
            for part in self.parts:
                part._kept = list(part.blocks())
        finally:
            if collecting:
                gc.enable()
