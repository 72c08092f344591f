"""A document as callers see it: its parts, read on demand, and the outputs made from them."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from unabridged.coverage.census import survey
from unabridged.coverage.counts import Counts
from unabridged.coverage.ledger import Coverage, Ledger
from unabridged.document.guard import Guard, as_refusal
from unabridged.document.nesting import Budget, Nest
from unabridged.document.opening import Opened
from unabridged.document.part import Part
from unabridged.errors import AddressError, DamagedError
from unabridged.model import Attachment, Block, Contents, Figure, Gap, Label, PartKind, descend
from unabridged.readers.registry import open_contents
from unabridged.render.markdown import Piece, Renderer, joined
from unabridged.render.outline import Outline, OutlinePart, bookmarks_by_part, headings_of, remark_on
from unabridged.render.selection import choices
from unabridged.render.view import View
from unabridged.render.window import MAX_CHARS, MAX_LINES, Pager, Window
from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.chunks import Chunk
    from unabridged.render.workbook.references import References
    from unabridged.search import Index, Matches


class Document:
    """Made by `unabridged.open` or `unabridged.extract`."""

    def __init__(
        self, opened: Opened, label: str, nest: Nest | None = None, finished: Callable[[Ledger], None] | None = None
    ) -> None:
        stored, source, kind, notices = opened
        self.name = stored.name
        self.kind = kind.name
        self.description = kind.description
        self.size = stored.size
        self._stored = stored
        self._guard = guard = Guard(stored, label)
        self._extracted = False
        self._nest = nest = nest or Nest(Budget(source.options.limits, source.size))
        self._contents = contents = open_contents(source, kind)
        counts = Counts(lambda: survey(source, kind), guard.reading, attached=nest.depth > 0)
        self._ledger = ledger = Ledger(counts, notices, nest.prefix, lambda: source.cut_short, finished)
        parts = [Part(index, plan, ledger, guard, nest) for index, plan in enumerate(contents.parts)]
        if attachments := _listed(contents):
            from unabridged.document.attachment import Family, attached_parts

            family = Family(source, guard, ledger, nest, _child, kind.reader in ("archive", "mbox"), [])
            parts += attached_parts(attachments, parts, family)
        self.parts: Sequence[Part] = parts
        ledger.expect([part._plan for part in parts], lambda index: _ledger_of(parts[index]))

    def __repr__(self) -> str:
        return f"<Document {self.name or self.sha256[:12]}: {self.kind}, {len(self.parts)} parts>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. An extracted document holds none, and stays usable."""
        if not self._extracted:
            self._stored.close()

    @cached_property
    def sha256(self) -> str:
        with self._guard.reading():
            return self._stored.sha256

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

    def find(
        self, query: str, *, regex: bool = False, limit: int | None = None, all: bool = False, changes: bool = False
    ) -> "Matches":
        """The places that hold `query`, whatever its case, accents and line breaks. `total` counts past `limit`."""
        with self._guard.reading():
            return self._index.find(query, regex=regex, limit=limit, view=View(all, changes))

    def chunks(
        self,
        max_tokens: int = 512,
        *,
        tokenizer: Callable[[str], int] | None = None,
        all: bool = False,
        changes: bool = False,
    ) -> "list[Chunk]":
        """Passages for retrieval, cut by structure. `tokenizer` counts a text's tokens."""
        from unabridged.chunks import chunks_of

        with self._guard.reading():
            return chunks_of(self, max_tokens, tokenizer, View(all, changes))

    def outline(self) -> Outline:
        """The parts and headings, with their addresses and sizes. An attachment is followed by its own parts."""
        with self._guard.reading():
            parts = list(self._outline_parts())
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
        options = self._stored.options
        chosen = f"{options.encoding} {options.ocr} {options.ocr_lang} {options.docs_only}"
        identity = f"{self.sha256} {self.kind} {chosen} {__version__}"
        return Pager(self.name, identity, self.parts, self._closing)

    @cached_property
    def _index(self) -> "Index":
        from unabridged.search import Index

        return Index.of(self.parts, self._closing)

    @cached_property
    def _references(self) -> "References":
        from unabridged.render.workbook.references import References

        return References([part.name for part in self.parts if part.kind is PartKind.SHEET], self._contents.names())

    def _check_password(self) -> None:
        """A zip opens without its password, which only its members need."""
        if self.kind == "zip":
            from unabridged.containers.archive import Archive

            self._stored.container(Archive).check_password()

    def _outline_parts(self) -> Iterator[OutlinePart]:
        bookmarks = bookmarks_by_part(self._contents.bookmarks(), self.parts)
        for part in self.parts:
            child, headings, remark, structure = part.document, bookmarks.get(part.name, []), "", None
            if part.kind is PartKind.ATTACHMENT:
                remark = child.description if child else remark_on(part.blocks())
            elif part.kind is PartKind.SHEET:
                from unabridged.render.workbook.structure import structure_of

                structure = structure_of(part.name, part.blocks(), self._references)
            elif not bookmarks:
                headings = headings_of(part.blocks())
            estimate = self._ledger.estimate(part._plan)
            yield OutlinePart(part.name, part.kind, part.address, estimate, headings, remark, structure, part.label)
            yield from child._outline_parts() if child else ()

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
                part._keep()
        finally:
            if collecting:
                gc.enable()


def _child(opened: Opened, nest: Nest, finished: Callable[[Ledger], None]) -> Document:
    return Document(opened, "", nest, finished)


def _ledger_of(attachment: Part) -> Ledger | None:
    return child._ledger if (child := attachment.document) else None


def _listed(contents: Contents) -> Sequence[Attachment]:
    """A list that can't be made is one attachment that can't be read, and costs the rest of the file nothing."""
    try:
        return contents.attachments()
    except DamagedError as error:
        fault = error

    def fail() -> Iterator[bytes]:
        raise fault

    return [Attachment("attachments", fail)]
