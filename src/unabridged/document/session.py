"""The state of one open document, and the work that joins its reader to the ledger and the renderers.

`Document` is a facade over a `Session`. The package's other layers reach it as `document.session`, and use only its
members without an underscore. It is no part of the public interface.
"""

import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from unabridged import addresses
from unabridged.coverage.census import survey
from unabridged.coverage.counts import Counts
from unabridged.coverage.ledger import UNIT_OF_PART, Coverage, Ledger
from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally
from unabridged.document.captions import with_captions
from unabridged.document.figures import FigureStep
from unabridged.document.guard import Guard, refusal_gap
from unabridged.document.nesting import ParentContext
from unabridged.document.opening import Opened, identify
from unabridged.document.picture_text import PictureText
from unabridged.errors import DamagedError, costs_only_its_part
from unabridged.kinds import KINDS, NO_DOCUMENTS, media_type_of
from unabridged.model import Attachment, Block, Contents, Gap, Grid, Label, PartKind, PartPlan, Unit
from unabridged.readers.registry import open_contents
from unabridged.render.markdown import Piece, Renderer, part_opening, peeked
from unabridged.render.view import View
from unabridged.tables.doubts import with_doubts
from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.cache.folder import CacheFolder
    from unabridged.cache.pack import Closing
    from unabridged.find import Index
    from unabridged.query.catalogue import Database
    from unabridged.render.outline import Outline, OutlineHeading, OutlinePart
    from unabridged.render.selection import PartLike
    from unabridged.render.window import Pager, Window
    from unabridged.render.workbook import References
    from unabridged.retrieval.index import ChunkIndex
    from unabridged.retrieval.merge import Candidates

T = TypeVar("T")

_WHOLE_PARTS = (PartKind.BODY, PartKind.CHAPTER)
#: A page's reader looks at its pictures itself, and an attached picture of text is a document of its own.
_WITH_PICTURES_READ = (PartKind.PAGE, PartKind.ATTACHMENT)


class SuppliedPage(NamedTuple):
    """A page that was read and counted elsewhere, such as in another process."""

    blocks: Sequence[Block]
    #: The census of each of the `sources` in the page's plan.
    counts: Sequence[Tally]


class _Shared(NamedTuple):
    """What the parts of one document share. They never hold their session, so that it forms no cycle."""

    opened: Opened
    context: ParentContext
    guard: Guard
    ledger: Ledger
    pictures: PictureText
    #: The attachment that was opened last. Others live only while a caller holds them, so memory stays flat.
    last_child: "list[Session]"


class _OpenReader(NamedTuple):
    contents: Contents
    ledger: Ledger
    parts: "Sequence[SessionPart]"


class Session:
    """One open document: its source, its reader's parts and its ledger.

    `label` is what error messages call the file. In an attachment, `finished` is told when all parts have been read.
    """

    def __init__(
        self, opened: Opened, label: str, context: ParentContext, finished: Callable[[Ledger], None] | None = None
    ) -> None:
        #: The file as it is stored, which may be encrypted.
        self.source = opened.stored
        self.label = label
        self.name = self.source.name
        self.size = self.source.size
        self.kind = opened.kind.name
        self.description = opened.kind.description
        self.media_type = opened.plugin.media_type if opened.plugin else media_type_of(self.kind)
        #: The reader's name and version, where a roster chose it.
        self.reader = opened.reader
        self.has_plugin = opened.plugin is not None
        #: Whether the cache knew these bytes, with these options, when the document was opened.
        self.is_cached = False
        #: Where the cache is, if anything of this document may be kept.
        self.cache_folder: CacheFolder | None = None
        self._opened = opened
        self._context = context
        self._finished = finished
        self._guard = Guard(self.source, label)
        self._open_reader: _OpenReader | None = None
        self._is_kept = False
        self._chunk_indexes: dict[View, ChunkIndex] = {}
        #: Whether parts may have been read without the steps for their figures, as for a window or an outline.
        self._has_passed_figures = False
        self._start()

    def __repr__(self) -> str:
        parts = f", {len(self._open_reader.parts)} parts" if self._open_reader else ""
        return f"{self.name or self.sha256[:12]}: {self.kind}{parts}"

    # The file.

    def reading(self) -> AbstractContextManager[None]:
        """Goes around every use of the source. It refuses a closed document, and lets out only our own errors."""
        return self._guard.reading()

    @cached_property
    def sha256(self) -> str:
        with self.reading():
            return self.source.sha256

    @cached_property
    def metadata(self) -> Mapping[str, str]:
        with self.reading():
            return self._reader().contents.metadata()

    @property
    def unpacked_bytes(self) -> int:
        """The size that the file's container unpacks to, or 0 if it has none."""
        return self._opened.plain.unpacked_bytes

    def check_password(self) -> None:
        """Fail if a zip's password is wrong. It opens without one, since only its members need it."""
        if self.kind == "zip":
            from unabridged.parsers.zip_archive import Archive

            self.source.shared(Archive).check_password()

    def close(self) -> None:
        if not (self._is_kept and self.source.is_in_memory):
            self.source.close()

    # Its blocks.

    @property
    def parts(self) -> "Sequence[SessionPart]":
        return self._reader().parts

    def closing(self) -> list[Block]:
        """What is said after the last part: gaps that belong to no part, or that there is nothing."""
        with self.reading():
            if self._may_be_empty():  # so that a window which skipped some parts ends as the whole does
                self.finish()
            ledger = self._reader().ledger
            blocks: list[Block] = [Gap(o) for line in ledger.unclaimed() for o in line.omissions]
            return [Label("the document is empty")] if ledger.coverage().empty else blocks

    def from_all_blocks(self, use: "Callable[[Sequence[PartLike], Closing], T]") -> T:
        """`use(parts, closing)`, for a use that reads everything. It is called again if the cache proves damaged."""
        with self.reading():
            return use(self.parts, self.closing)

    def with_cached_ocr(self, work: Callable[[], T]) -> T:
        """`work()`, during which the OCR of each page comes from the cache and goes to it, if there is a cache."""
        return work()

    def take_pages_from(self, supplier: Callable[[int], SuppliedPage | None]) -> None:
        """Ask `supplier` for each page, by its index. Where it gives None, the document's own reader reads the page."""
        for part in self.parts:
            if part.kind is PartKind.PAGE:
                part.supplier = supplier

    def add_figure_step(self, step: FigureStep) -> None:
        """Have something done to each figure that comes out, also of attachments. Call it before any reading."""
        self._context.figure_steps.append(step)

    def keep(self) -> None:
        """Read all parts into memory."""
        self._is_kept = True
        for part in self.parts:
            part.keep()
        if self.source.is_in_memory:
            self._opened.plain.release_containers()
            self.source.release_containers()

    # Its ledger.

    def estimate(self) -> Tally:
        """The census of the whole file, with its attachments."""
        return self._reader().ledger.estimate()

    @property
    def coverage(self) -> Coverage:
        coverage = self._reader().ledger.coverage()
        for step in self._context.figure_steps:
            coverage = step.reported(coverage, self._context.prefix)
        return coverage

    def finish(self) -> Coverage:
        """Read the parts that are still unread."""
        again = self._has_passed_figures and self._context.figure_steps and not self._is_kept
        for part in self.parts:
            if again or not part.is_read:
                deque(part.blocks(), maxlen=0)
        self._has_passed_figures = False
        return self.coverage

    # Its outputs.

    def pieces(self, renderer: Renderer) -> Iterator[Piece]:
        """The whole document's Markdown."""
        for part in self.parts:
            yield from part.pieces(renderer)
        yield from renderer.all_pieces(self.closing())

    def window(self, at: str | None, cursor: str | None, view: View, max_chars: int, max_lines: int) -> "Window":
        def make(pager: "Pager") -> "Window":
            window = pager.window(at, cursor, view, max_chars, max_lines)
            if not self._is_kept:
                self.source.check_unchanged()
            return window

        from unabridged.render.window import shows_formulas

        self._has_passed_figures = True
        with self.reading():
            if view.formulas or (cursor and shows_formulas(cursor)):  # cached blocks have no formulas
                return self.with_cached_ocr(lambda: make(self._pager))
            return self._with_pager(make, is_first=not (at or cursor))

    @cached_property
    def index(self) -> "Index":
        """What `find` searches."""
        return self._make_index()

    def candidates(self, question: str, limit: int, view: View) -> "Candidates":
        """The passages that may answer a question, for a `Merge` to rank."""
        from unabridged.retrieval.question import check

        check(question, limit)
        with self.reading():
            if view not in self._chunk_indexes:
                self._chunk_indexes[view] = self._make_chunk_index(view)
        return self._chunk_indexes[view].candidates(question, limit)

    @cached_property
    def database(self) -> "Database":
        """What `query` reads."""
        with self.reading():
            return self._make_database()

    def outline(self) -> "Outline":
        from unabridged.render.outline import Outline

        self._has_passed_figures = True
        with self.reading():
            fields = self._outline_fields()
            return Outline(self.name, self.kind, self.description, self.size, self.sha256, *fields)

    def bookmarks(self) -> "dict[str, list[OutlineHeading]]":
        """The file's own table of contents, by the name of the part that each bookmark lies in."""
        from unabridged.render.outline import bookmarks_by_part

        return bookmarks_by_part(self._reader().contents.bookmarks(), self.parts)

    @cached_property
    def references(self) -> "References":
        """What resolves the references in a workbook's formulas."""
        from unabridged.render.workbook import References

        sheets = [part.name for part in self.parts if part.kind is PartKind.SHEET]
        return References(sheets, self._reader().contents.names())

    # What `CachedSession` wraps.

    def _start(self) -> None:
        """Open the reader at once, so that a file which can't be read is refused by `open`."""
        self._reader()

    def _with_pager(self, make: "Callable[[Pager], Window]", *, is_first: bool) -> "Window":
        return make(self._pager)

    def _make_index(self) -> "Index":
        from unabridged.find import Index

        return Index.of(self.parts, self.closing)

    def _make_chunk_index(self, view: View) -> "ChunkIndex":
        from unabridged.retrieval.index import ChunkIndex

        return ChunkIndex.of(self, view)

    def _make_database(self) -> "Database":
        from unabridged.query.database import database_of

        return database_of(self, lambda: self.coverage)

    def _outline_fields(self) -> list[Any]:
        """The fields of an outline that take reading."""
        parts, ledger = list(self._outline_parts()), self._reader().ledger
        return [self.metadata, ledger.estimate(), ledger.coverage().notices, parts]

    # The rest is its own.

    def _reader(self) -> _OpenReader:
        if self._open_reader is None:
            with self.reading():
                self._open_reader = _start_reader(self._opened, self._context, self._guard, self._finished)
        return self._open_reader

    def _may_be_empty(self) -> bool:
        if all(part.is_read for part in self.parts) or self._reader().ledger.coverage().extracted.weight:
            return False
        tallies = (part.estimate() for part in self.parts)
        return not any(tally.weight or tally.images or tally.ink_pages for tally in tallies)

    @cached_property
    def _pager(self) -> "Pager":
        return self._pager_over(self.parts, self.closing)

    def _pager_over(self, parts: "Sequence[PartLike]", closing: "Closing") -> "Pager":
        from unabridged.ocr.engines import engine_version
        from unabridged.render.window import Pager

        options = self.source.options
        chosen = f"{options.encoding} {options.ocr} {options.ocr_lang} {options.docs_only} {options.numbers}"
        chosen += f" {engine_version(options)}"
        readers = self._context.readers.key + ("@".join(self.reader) if self.has_plugin else "")
        steps = "".join(f" {step.key!a}" for step in self._context.figure_steps)
        identity = f"{self.source.sha256} {self.kind} {chosen} {__version__}{readers}{steps}"
        return Pager(self.name, identity, parts, closing, lambda: self.references)

    def _outline_parts(self) -> "Iterator[OutlinePart]":
        from unabridged.render.outline import OutlinePart, headings_of, remark_on

        bookmarks = self.bookmarks()
        for part in self.parts:
            child, headings, remark, structure = part.document, bookmarks.get(part.name, []), "", None
            if part.kind is PartKind.ATTACHMENT:
                remark = child.description if child else remark_on(part.bare_blocks())
            elif part.kind is PartKind.SHEET:
                from unabridged.render.workbook import structure_of

                structure = structure_of(part.name, part.bare_blocks(), self.references)
            elif not bookmarks:
                headings = headings_of(part.bare_blocks())
            estimate = part.estimate()
            yield OutlinePart(part.name, part.kind, part.address, estimate, headings, remark, structure, part.label)
            yield from child._outline_parts() if child else ()


class SessionPart:
    """One part of a session. It streams the reader's blocks, and enters them in the ledger the first time."""

    def __init__(self, index: int, plan: PartPlan, shared: _Shared) -> None:
        self.name = plan.name
        self.address = shared.context.prefix + plan.name
        self.kind = plan.kind
        self.label = plan.label
        self.index = index
        self.plan = plan
        #: Whether its blocks may have addresses of any form, as a plug-in's may.
        self.has_own_addresses = shared.opened.plugin is not None and plan.kind is not PartKind.ATTACHMENT
        #: Set by `Session.take_pages_from`.
        self.supplier: Callable[[int], SuppliedPage | None] | None = None
        self._shared = shared
        self._kept: list[Block] | None = None

    @property
    def document(self) -> Session | None:
        """For an attachment, the child's session."""
        return None

    @property
    def is_read(self) -> bool:
        return self._shared.ledger.is_settled(self.plan)

    def estimate(self) -> Tally:
        return self._shared.ledger.estimate(self.plan)

    def blocks(self) -> Iterator[Block]:
        return self.with_figure_steps(self.bare_blocks())

    def bare_blocks(self) -> Iterator[Block]:
        """The blocks, without the cost of describing or writing their figures."""
        return self._read() if self._kept is None else iter(self._kept)

    def with_figure_steps(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for step in self._shared.context.figure_steps if self._kept is None else ():
            blocks = step.applied(blocks)
        return iter(blocks)

    def with_blank_formulas(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Its blocks, with the cells whose formula gives an empty text. The ledger does not count those."""
        if self.plan.with_blank_formulas is None:
            yield from blocks
            return
        with self._shared.guard.reading():
            for block in self.plan.with_blank_formulas(blocks):
                if isinstance(block, Grid) and not block.address:
                    block.sheet = self.address
                    block.address = addresses.grid_address(block)
                yield block

    def pieces(self, renderer: Renderer) -> Iterator[Piece]:
        """The part's Markdown."""
        first, blocks = peeked(self.kind, self.blocks())
        blocks = self.with_blank_formulas(blocks) if renderer.view.formulas else blocks
        yield from part_opening(self.address, self.name, self.kind, self.label, first)
        yield from renderer.long_pieces(blocks)

    def keep(self) -> None:
        """Read the blocks into memory."""
        self._kept = list(self.with_figure_steps(self._read()))

    def source_text(self) -> Iterable[str] | None:
        """The text that the census sees here, or None where it has only counts."""
        with self._shared.guard.reading():
            counts, keys = self._shared.ledger.counts, self.plan.sources
            seen, count = counts.fingerprint(keys), counts.of(keys)
            if not seen.letters or (count.sheets and count.cells):
                return None
        return self._guarded(seen.text())

    def _guarded(self, texts: Iterable[str]) -> Iterator[str]:
        with self._shared.guard.reading():
            yield from texts

    def _read(self) -> Iterator[Block]:
        _, context, guard, ledger, *_ = self._shared
        with guard.reading():
            blocks = addresses.assign(self._salvaged(), self.plan)
            if context.depth:
                blocks = context.moved(blocks)
            if self.is_read:
                yield from blocks
                return
            counter = OutputCounter()
            for block in blocks:
                counter.add(block)
                yield block
            ledger.settle(self.plan, counter)

    def _salvaged(self) -> Iterator[Block]:
        """The reader's blocks. A fault costs the rest of this part alone, and leaves a gap that names it."""
        unit = UNIT_OF_PART.get(self.kind, Unit.PARTS if self.kind in _WHOLE_PARTS else Unit.ITEMS)
        started = False
        try:
            for block in self._supplied_or_read():
                started = True
                yield block
            self._shared.guard.check_intact()
        except Exception as error:
            self._shared.guard.check_intact()
            if not costs_only_its_part(error, attached=self._shared.context.depth > 0):
                raise
            yield refusal_gap(f"the rest of the {self.kind}" if started else str(self.kind), error, unit)

    def _supplied_or_read(self) -> Iterable[Block]:
        if not (page := self.supplier and self.supplier(self.index)):
            blocks = with_doubts(self.plan.read() if self.kind is PartKind.PAGE else with_captions(self.plan.read()))
            is_settled = self.kind in _WITH_PICTURES_READ or self._shared.opened.plugin
            return blocks if is_settled else self._shared.pictures.added_to(blocks, self.index)
        for key, tally in zip(self.plan.sources, page.counts, strict=True):
            self._shared.ledger.counts.enter(key, tally)
        return page.blocks


class SessionAttachment(SessionPart):
    """A part that is a file of its own. It is opened as a child session when first asked for."""

    def __init__(self, index: int, name: str, attachment: Attachment, shared: _Shared) -> None:
        self._instead: list[Block] = []  # what stands for a file that is no document, or can't be read
        super().__init__(index, PartPlan(name, PartKind.ATTACHMENT, self._instead.copy), shared)
        #: Gives the file's bytes.
        self.read = partial(_bytes_of, attachment, shared.guard)
        self._attachment = attachment
        self._child: Callable[[], Session | None] = lambda: None
        self._pinned: Session | None = None
        self._is_kept = False

    @property
    def document(self) -> Session | None:
        """The child. It is None for a mere picture, or a file that can't be read; `blocks()` then says which."""
        if not self._instead and self._child() is None:
            with self._shared.guard.reading():
                self._open_child()
        return self._child()

    def bare_blocks(self) -> Iterator[Block]:
        if (child := self.document) is None:
            yield from super().bare_blocks()
        else:
            for part in child.parts:
                yield from part.bare_blocks()

    def blocks(self) -> Iterator[Block]:
        if (child := self.document) is None:
            yield from super().blocks()
        else:
            for part in child.parts:
                yield from part.blocks()

    def pieces(self, renderer: Renderer) -> Iterator[Piece]:
        if (child := self.document) is None:
            yield from super().pieces(renderer)
        else:
            yield from part_opening(self.address, self.name, self.kind)
            yield from child.pieces(renderer)

    def keep(self) -> None:
        self._is_kept = True
        if (child := self.document) is None:
            super().keep()
        else:
            self._pinned = child
            child.keep()

    def _open_child(self) -> None:
        from unabridged.document.attachment import credentials_gap, placeholder, unpack

        attachment, (holder, parent, guard, ledger, _, last_child) = self._attachment, self._shared
        context = parent.inside(self.address, self.index)
        charge = partial(context.budget.spend, self.address)
        unit = Unit.ATTACHMENTS
        try:
            context.budget.admit(self.address, context.depth)
            source = unpack(attachment, holder, self.address, charge, in_memory=self._is_kept)
            if not source.cut_short:
                ledger.unpacked(self.plan, source.size)
            guard.check_intact()
            if gap := credentials_gap(attachment.name, source):
                self._instead.append(gap)
                return
            opened = identify(source, KINDS.get(attachment.kind))
            if block := placeholder(opened, self.name, attachment.media_type, self.read):
                self._instead.append(block)
                return
            unit = Unit.ITEMS if opened.kind.name in NO_DOCUMENTS else unit
            child = Session(context.readers.for_attachment(opened), "", context, partial(ledger.adopt, self.plan))
            charge(source.size + child.unpacked_bytes)
        except Exception as error:
            if not costs_only_its_part(error, attached=True):
                raise
            guard.check_intact()
            gap = refusal_gap("attached file", error, unit)
            types = (attachment.media_type,) if attachment.media_type else ()
            self._instead.append(Gap(replace(gap.omission, media_types=types)))
            return
        last_child[:] = [child]
        self._child = weakref.ref(child)
        if not source.is_in_memory:
            self._pinned = child
        if not child.parts:
            ledger.adopt(self.plan, child._reader().ledger)


def _start_reader(
    opened: Opened, context: ParentContext, guard: Guard, finished: Callable[[Ledger], None] | None
) -> _OpenReader:
    """Have the reader plan the parts, and start a ledger that expects them."""
    source, kind, plugin = opened.plain, opened.kind, opened.plugin
    contents = plugin.contents if plugin else open_contents(source, kind)
    census = plugin.survey if plugin else lambda: survey(source, kind)
    new_ledger = Ledger
    if plugin:
        from unabridged.coverage.plugin_ledger import PluginLedger

        new_ledger = PluginLedger
    counts = Counts(census, guard.reading, attached=context.depth > 0)
    is_off = source.options.ocr == "off"
    ledger = new_ledger(counts, opened.notices, context.prefix, lambda: source.cut_short, finished, is_ocr_off=is_off)
    shared = _Shared(opened, context, guard, ledger, PictureText(source, contents.parts, context), [])
    parts = [SessionPart(index, plan, shared) for index, plan in enumerate(contents.parts)]
    if attachments := _attachments_of(contents):
        from unabridged.document.attachment import part_name

        names = addresses.UniqueNames()
        for part in parts:
            names.claim(part.name)
        for attachment in attachments:
            parts.append(SessionAttachment(len(parts), names.claim(part_name(attachment)), attachment, shared))
    ledger.expect([part.plan for part in parts], lambda index: _ledger_of(parts[index]))
    return _OpenReader(contents, ledger, parts)


def _ledger_of(attachment: SessionPart) -> Ledger | None:
    return child._reader().ledger if (child := attachment.document) else None


def _attachments_of(contents: Contents) -> Sequence[Attachment]:
    """The file's attachments. A damaged list counts as one that can't be read, and costs the rest nothing."""
    try:
        return contents.attachments()
    except DamagedError as error:
        fault = error

    def fail() -> Iterator[bytes]:
        raise fault

    return [Attachment("attachments", fail)]


def _bytes_of(attachment: Attachment, guard: Guard) -> bytes:
    with guard.reading():
        return b"".join(attachment.chunks())
