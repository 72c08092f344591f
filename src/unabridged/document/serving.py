"""Windows, outlines and searches from the cache, and the choice of when to fill it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from unabridged.cache import codec
from unabridged.cache.entry import Entry
from unabridged.cache.folder import Folder
from unabridged.cache.pack import Closing, Pack, Writer, weight_of
from unabridged.cache.records import Unusable, record
from unabridged.coverage.ledger import Coverage, Status
from unabridged.coverage.tally import Tally
from unabridged.errors import UnabridgedError
from unabridged.model import Block, PartKind
from unabridged.ocr.engine import Engine
from unabridged.render.selection import PartLike
from unabridged.render.window import Pager, Window

if TYPE_CHECKING:
    from unabridged.document.session import Session
    from unabridged.search import Index

T = TypeVar("T")

#: A smaller file is read about as fast as its entry would be. Only its OCR is kept.
SMALL_BYTES = 32 * 1024
#: A window is deep once it has passed over so many characters, and half as many as the file has bytes.
DEEP_WEIGHT = 250_000
#: Faults of the machine, which a reader reports as damage and the next run may not meet.
_PASSING_FAULTS = ("(MemoryError", "(OSError", "(PermissionError", "(ImportError", "(ModuleNotFoundError")
_NOTICES, _VERDICT = range(2)


class _Deep(Exception):
    """The window has so far to go that the cache is worth filling."""


class Serving:
    """Stands between a document and its entry. Whatever goes wrong with the entry, the source answers."""

    def __init__(self, workings: "Session", folder: Folder) -> None:
        self.session = workings
        self._source = source = workings.stored
        self._entry = Entry(folder, source, workings.opened.kind)
        self._is_small = source.size < SMALL_BYTES
        self._may_fill = not self._is_small
        self._pack: Pack | None = None
        self._pager: Pager | None = None
        self._passed: int | None = None  # by the window in hand, if that may fill the cache
        self._has_read_all = False
        self._last_coverage: Coverage | None = None

    @classmethod
    def of(cls, workings: "Session") -> Self | None:
        """With a password there is no cache at all, since any attachment might be the one that needs it."""
        if workings.stored.options.password or workings.opened.plain is not workings.stored:
            return None
        return cls(workings, folder) if (folder := Folder()).bound else None

    def is_known(self) -> bool:
        """Whether these bytes have been opened before, with these options, and were not refused."""
        return not self._is_small and self._entry.exists("blocks", "outline", "index")

    def window(self, make: Callable[[Pager], Window], *, is_first: bool) -> Window:
        def made(parts: Sequence[PartLike], closing: Closing) -> Window:
            if self._pager is None:
                watched = parts if self._pack else [cast(PartLike, _Watched(part, self._pass)) for part in parts]
                self._pager = self.session.pager_over(watched, closing)
            return make(self._pager)

        self._passed = None if is_first else 0
        try:
            window = self._from_blocks(made)
        except _Deep:
            self._pager = None
            with suppress(UnabridgedError):  # a refusal of some later part is not this window's concern
                self._fill()
            window = self._from_blocks(made)
        self._has_read_all |= window.text.endswith("<!-- end of the document -->\n")
        return window

    def index(self) -> "Index":
        from unabridged.search import Index

        if not self._is_small and (data := self._entry.get("index")):
            with suppress(ValueError):
                index, self._has_read_all = Index.from_bytes(data), True
                self._open_pack()  # for the coverage
                return index
        index = self.from_all_blocks(Index.of)
        if self._pack:
            self._entry.write("index", [record(index.to_bytes(), compress=False)])
        return index

    def from_all_blocks(self, use: Callable[[Sequence[PartLike], Closing], T]) -> T:
        """For a use that reads everything, and so may as well fill the cache."""
        self._has_read_all = True
        if pack := self._open_pack():
            try:
                return use(pack.document.parts, pack.document.session.closing)
            except Unusable:
                self._discard()
        self._fill()
        return self._from_blocks(use)

    def outline(self, survey: Callable[[], list[Any]]) -> list[Any]:
        if not self._is_small and (data := self._entry.get("outline")):
            with suppress(Unusable):
                return list(codec.loads(data))
        facts = self.with_kept_ocr(survey)
        if not (self._is_small or self._is_spoiled()):
            self._entry.write("outline", map(record, map(codec.dumps, [facts])))
        return facts

    def close(self) -> None:
        """The coverage outlives the file."""
        self._last_coverage = self.coverage()
        self._pack = None

    def coverage(self) -> Coverage | None:
        """The verdict on the kept blocks, once a search or the last window has come from them. Till then, pending."""
        if self._pack is None:
            return self._last_coverage
        try:
            if self._has_read_all:
                verdict: Mapping[str, Any] = self._pack.fact(_VERDICT)
                return Coverage(**verdict)
            notices, census = self._pack.fact(_NOTICES)
        except Unusable:
            self._discard()
            return None
        return Coverage(Status.PENDING, Tally(), [], [], Tally(), 1, False, False, notices, [], census)

    def _from_blocks(self, use: Callable[[Sequence[PartLike], Closing], T]) -> T:
        if pack := self._open_pack():
            try:
                return use(pack.document.parts, pack.document.session.closing)
            except Unusable:
                self._discard()
        return self.with_kept_ocr(lambda: use(self.session.parts, self.session.closing))

    def _open_pack(self) -> Pack | None:
        if self._pack is None and not self._is_small and (file := self._entry.open("blocks")):
            self._pack, self._pager = self._source.shared(lambda _: Pack(file)), None
        return self._pack

    def _discard(self) -> None:
        self._pack = self._pager = None
        self._entry.remove("blocks")

    def _fill(self) -> None:
        if self._may_fill:
            self._may_fill = False
            chunks = Writer().chunks(self.session.parts, self.session.closing, self._facts)
            self.with_kept_ocr(lambda: self._entry.write("blocks", chunks))

    def _facts(self) -> list[Any]:
        if self._is_spoiled():
            raise Unusable
        coverage = self.session.ledger.coverage()
        census = (coverage.estimate, coverage.independence)
        verdict = {field.name: getattr(coverage, field.name) for field in fields(Coverage)}
        return [[coverage.notices, census], verdict]

    def _is_spoiled(self) -> bool:
        causes = (omission.cause for omission in self.session.ledger.coverage().omissions)
        has_fault = any(fault in cause for cause in causes for fault in _PASSING_FAULTS)
        return has_fault or self._source.shared(Engine).is_spoiled

    def with_kept_ocr(self, work: Callable[[], T]) -> T:
        with self._source.shared(Engine).using(self._entry):
            return work()

    def _pass(self, block: Block) -> None:
        if self._passed is not None and self._may_fill:
            self._passed += weight_of(block)
            if self._passed > max(DEEP_WEIGHT, self._source.size // 2):
                self._passed = None
                # Pages and attachments may need OCR, which no window should have to wait for unless it shows them.
                if not any(part.kind in (PartKind.PAGE, PartKind.ATTACHMENT) for part in self.session.parts):
                    raise _Deep


class _Watched:
    """A part that tells of each block that its user has gone past."""

    def __init__(self, part: PartLike, passed: Callable[[Block], None]) -> None:
        self._part = part
        self._passed = passed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._part, name)

    def blocks(self) -> Iterator[Block]:
        for block in self._part.blocks():
            yield block
            self._passed(block)
