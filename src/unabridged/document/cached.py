"""The session that answers windows, outlines and searches from the cache, and chooses when to fill it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar, cast
from zlib import crc32

from unabridged.cache import codec
from unabridged.cache.codec import Unusable, read_record, record
from unabridged.cache.entry import CacheEntry
from unabridged.cache.folder import CacheFolder
from unabridged.cache.pack import Closing, Pack, PackWriter, weight_of
from unabridged.coverage.ledger import Coverage, Status
from unabridged.coverage.tally import Tally
from unabridged.document.figures import FigureStep
from unabridged.document.nesting import ParentContext
from unabridged.document.opening import Opened
from unabridged.document.session import Session
from unabridged.errors import UnabridgedError
from unabridged.model import SYSTEM_FAULTS, Block, PartKind
from unabridged.ocr.scheduler import Scheduler
from unabridged.render.selection import PartLike, bare_blocks
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.find import Index
    from unabridged.query.catalogue import Database
    from unabridged.render.window import Pager, Window
    from unabridged.retrieval.index import ChunkIndex

T = TypeVar("T")

#: A smaller file is read about as fast as its entry would be. Only its OCR is kept.
SMALL_BYTES = 32 * 1024
#: A window is deep once it has passed over so many characters, and half as many as the file has bytes.
DEEP_WEIGHT = 250_000
_NOTICES, _VERDICT = range(2)


class _DeepWindow(Exception):
    """The window has so far to go that the cache is worth filling."""


class CachedSession(Session):
    """Wraps a session's reading in the cache. Whatever goes wrong with the entry, the source answers.

    The reader of a file that the cache knows is opened only when the cache can't answer.
    """

    def __init__(self, opened: Opened, label: str, context: ParentContext, folder: CacheFolder) -> None:
        self._entry = CacheEntry(folder, opened.stored, opened.kind, context.readers.key)
        self._keeps_only_ocr = opened.stored.size < SMALL_BYTES
        self._may_fill = not self._keeps_only_ocr
        self._tables_item = f"{crc32(ascii(opened.stored.name).encode())}.tables"  # a CSV's table has the file's name
        self._pack: Pack | None = None
        self._current_pager: Pager | None = None
        self._passed: int | None = None  # by the window in hand, if that may fill the cache
        self._has_read_all = False
        self._coverage_at_close: Coverage | None = None
        super().__init__(opened, label, context)
        self.cache_folder = folder

    def add_figure_step(self, step: FigureStep) -> None:
        self._keeps_only_ocr, self._may_fill = True, False  # cached blocks have no pictures, and are for any reader
        super().add_figure_step(step)

    def close(self) -> None:
        if not self.source.closed:
            self._coverage_at_close, self._pack = self._cached_coverage(), None
        super().close()

    @property
    def coverage(self) -> Coverage:
        own = super().coverage if self._open_reader else None
        if own and own.status is not Status.PENDING:
            return own
        return self._cached_coverage() or own or super().coverage

    def from_all_blocks(self, use: Callable[[Sequence[PartLike], Closing], T]) -> T:
        self._has_read_all = True
        with self.reading():
            return self._from_blocks(use, fill=True)

    def with_cached_ocr(self, work: Callable[[], T]) -> T:
        with self.source.shared(Scheduler).using(self._entry):
            return work()

    def _start(self) -> None:
        self.is_cached = not self._keeps_only_ocr and self._entry.exists(
            "blocks", "outline", "index", self._tables_item
        )
        if not self.is_cached:
            super()._start()

    def _with_pager(self, make: "Callable[[Pager], Window]", *, is_first: bool) -> "Window":
        def made(parts: Sequence[PartLike], closing: Closing) -> "Window":
            if self._current_pager is None:
                watched = parts if self._pack else [cast(PartLike, _WatchedPart(part, self._pass)) for part in parts]
                self._current_pager = self._pager_over(watched, closing)
            return make(self._current_pager)

        self._passed = None if is_first else 0
        try:
            window = self._from_blocks(made)
        except _DeepWindow:
            self._current_pager = None
            with suppress(UnabridgedError):  # a refusal of some later part is not this window's concern
                self._fill()
            window = self._from_blocks(made)
        self._has_read_all |= window.ends_document
        return window

    def _make_index(self) -> "Index":
        from unabridged.find import Index

        if not self._keeps_only_ocr and (data := self._entry.get("index")):
            with suppress(ValueError):
                index, self._has_read_all = Index.from_bytes(data), True
                self._open_pack()  # for the coverage
                return index
        index = self.from_all_blocks(Index.of)
        if self._pack:
            self._entry.write("index", [record(index.to_bytes(), compress=False)])
        return index

    def _make_chunk_index(self, view: View) -> "ChunkIndex":
        from unabridged.retrieval.index import ChunkIndex

        item = f"search{view.all:d}{view.changes:d}"
        if not self._keeps_only_ocr and (data := self._entry.get(item)):
            self._has_read_all = True
            self._open_pack()  # for the coverage
            return ChunkIndex(data)
        index = self.from_all_blocks(lambda *blocks: ChunkIndex.of(cast(Session, _WithBlocks(self, *blocks)), view))
        if self._pack:
            self._entry.write(item, [record(index.database, compress=False)])
        return index

    def _make_database(self) -> "Database":
        from unabridged.query.catalogue import Database

        if not self._keeps_only_ocr and (file := self._entry.open(self._tables_item)):
            with file, suppress(Unusable):
                return Database(codec.loads(read_record(file)), read_record(file, file.tell()))
        if self.kind == "pdf":  # pages are slow to read, and a search may have kept their blocks
            database = self.from_all_blocks(self._database_of)
        else:
            database = self.with_cached_ocr(super()._make_database)
        if not (self._keeps_only_ocr or self._is_spoiled()):
            self._entry.write(
                self._tables_item, [record(codec.dumps(database.catalogue)), record(database.image, compress=False)]
            )
        return database

    def _database_of(self, parts: Sequence[PartLike], closing: Closing) -> "Database":
        from unabridged.query.database import database_of

        may_have_sheets = any(part.kind is PartKind.ATTACHMENT for part in parts)  # whose stored values are not kept
        document = self if may_have_sheets else cast(Session, _WithBlocks(self, parts, closing))
        return database_of(document, lambda: self.coverage)

    def _outline_fields(self) -> list[Any]:
        if not self._keeps_only_ocr and (data := self._entry.get("outline")):
            with suppress(Unusable):
                return list(codec.loads(data))
        facts = self.with_cached_ocr(super()._outline_fields)
        if not (self._keeps_only_ocr or self._is_spoiled()):
            self._entry.write("outline", map(record, map(codec.dumps, [facts])))
        return facts

    def _cached_coverage(self) -> Coverage | None:
        """The verdict on the kept blocks, once a search or the last window has come from them. Till then, pending."""
        if self._pack is None:
            return self._coverage_at_close
        try:
            if self._has_read_all:
                verdict: Mapping[str, Any] = self._pack.fact(_VERDICT)
                return Coverage(**verdict)
            notices, census = self._pack.fact(_NOTICES)
        except Unusable:
            self._discard()
            return None
        return Coverage(Status.PENDING, Tally(), [], [], Tally(), 1, False, False, notices, [], census)

    def _from_blocks(self, use: Callable[[Sequence[PartLike], Closing], T], *, fill: bool = False) -> T:
        """`use` the cached blocks, or else the reader's. With `fill`, the cache is filled first if it lacks them."""
        if pack := self._open_pack():
            try:
                return use(pack.document.parts, pack.document.closing)
            except Unusable:
                self._discard()
        if fill:
            self._fill()
            return self._from_blocks(use)
        return self.with_cached_ocr(lambda: use(self.parts, self.closing))

    def _open_pack(self) -> Pack | None:
        if self._pack is None and not self._keeps_only_ocr and (file := self._entry.open("blocks")):
            self._pack, self._current_pager = self.source.shared(lambda _: Pack(file)), None
        return self._pack

    def _discard(self) -> None:
        self._pack = self._current_pager = None
        self._entry.remove("blocks")

    def _fill(self) -> None:
        if self._may_fill:
            self._may_fill = False
            chunks = PackWriter().chunks(self.parts, self.closing, self._facts)
            self.with_cached_ocr(lambda: self._entry.write("blocks", chunks))

    def _facts(self) -> list[Any]:
        """What is stored beside the blocks, at `_NOTICES` and `_VERDICT`."""
        if self._is_spoiled():
            raise Unusable
        coverage = self._reader().ledger.coverage()
        census = (coverage.estimate, coverage.independence)
        verdict = {field.name: getattr(coverage, field.name) for field in fields(Coverage)}
        return [[coverage.notices, census], verdict]

    def _is_spoiled(self) -> bool:
        """Whether this reading met a fault that the next may not, so that it must not be cached."""
        has_fault = any(omission.code in SYSTEM_FAULTS for omission in self._reader().ledger.coverage().omissions)
        return has_fault or self.source.shared(Scheduler).is_spoiled

    def _pass(self, block: Block) -> None:
        """Count a block that the window has gone past, and stop the window once it proves to be deep."""
        if self._passed is not None and self._may_fill:
            self._passed += weight_of(block)
            if self._passed > max(DEEP_WEIGHT, self.source.size // 2):
                self._passed = None
                # Pages and attachments may need OCR, which no window should have to wait for unless it shows them.
                if not any(part.kind in (PartKind.PAGE, PartKind.ATTACHMENT) for part in self.parts):
                    raise _DeepWindow


class _WithBlocks:
    """A session whose parts may be the cached ones."""

    def __init__(self, session: Session, parts: Sequence[PartLike], closing: Closing) -> None:
        self._session, self.parts, self.closing = session, parts, closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def finish(self) -> Coverage:
        coverage = self._session.coverage
        return self._session.finish() if coverage.status is Status.PENDING else coverage


class _WatchedPart:
    """A part that tells of each block that its user has gone past."""

    def __init__(self, part: PartLike, passed: Callable[[Block], None]) -> None:
        self._part = part
        self._passed = passed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._part, name)

    def bare_blocks(self) -> Iterator[Block]:
        for block in bare_blocks(self._part):
            yield block
            self._passed(block)
