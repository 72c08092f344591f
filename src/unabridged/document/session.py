"""What stands behind a `Document`: its source, its reader and ledger, and its cache."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from unabridged.coverage.census import survey
from unabridged.coverage.ledger import Coverage, Ledger, Status
from unabridged.document.guard import Guard
from unabridged.document.live import Adopt, LiveReader, join_reader
from unabridged.document.nesting import Budget, Nest
from unabridged.document.opening import Opened
from unabridged.document.part import Part
from unabridged.model import Block, Contents, PartKind
from unabridged.readers.registry import open_contents
from unabridged.render.markdown import Piece, Renderer
from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.cache.pack import Closing
    from unabridged.document.serving import Serving
    from unabridged.render.selection import PartLike
    from unabridged.render.window import Pager
    from unabridged.render.workbook.references import References
    from unabridged.search import Index

T = TypeVar("T")


class Session:
    """The package's other layers reach it as `document.session`. It is no part of the public interface."""

    def __init__(
        self, opened: Opened, label: str, nest: Nest | None, finished: Callable[[Ledger], None] | None, adopt: Adopt
    ) -> None:
        self.opened = opened
        self.stored = opened.stored
        self.guard = Guard(opened.stored, label)
        self.reader: LiveReader | None = None
        self.serving: Serving | None = None
        self._nest = nest or Nest(Budget(opened.plain.options.limits, opened.plain.size))
        self._finished = finished
        self._adopt = adopt
        self._is_kept = False
        if self.stored.options.cache and nest is None:
            from unabridged.document import serving

            self.serving = serving.Serving.of(self)
        if not (self.serving and self.serving.is_known()):
            self.live()

    def live(self) -> LiveReader:
        """The reader of a file that the cache knows is opened only when the cache can't answer."""
        if self.reader is None:
            with self.guard.reading():
                _, source, kind, _, plugged = self.opened
                contents = plugged.contents if plugged else open_contents(source, kind)
                census = plugged.survey if plugged else lambda: survey(source, kind)
                self.reader = join_reader(
                    self.opened, contents, census, self.guard, self._nest, self._finished, self._adopt
                )
        return self.reader

    @property
    def parts(self) -> Sequence[Part]:
        return self.live().parts

    @property
    def contents(self) -> Contents:
        return self.live().contents

    @property
    def ledger(self) -> Ledger:
        return self.live().ledger

    def coverage(self) -> Coverage:
        live = self.reader.ledger.coverage() if self.reader else None
        if live and live.status is not Status.PENDING:
            return live
        return (self.serving and self.serving.coverage()) or live or self.ledger.coverage()

    def keep(self) -> None:
        """Read all parts into memory."""
        self._is_kept = True
        for part in self.parts:
            part._keep()
        if self.stored.is_in_memory:
            self.opened.plain.let_go()
            self.stored.let_go()

    def check_unchanged(self) -> None:
        """Fail if the file has changed, unless all of it was read before."""
        if not self._is_kept:
            self.stored.check_unchanged()

    def close(self) -> None:
        if not (self._is_kept and self.stored.is_in_memory):
            if self.serving and not self.stored.closed:
                self.serving.close()
            self.stored.close()

    def pieces(self, renderer: Renderer) -> Iterator[Piece]:
        for part in self.parts:
            yield from part._pieces(renderer)
        yield from renderer.all_pieces(self.closing())

    def closing(self) -> list[Block]:
        """What is said after the last part: gaps that belong to no part, or that there is nothing."""
        with self.guard.reading():
            return self.live().closing()

    def from_all_blocks(self, use: "Callable[[Sequence[PartLike], Closing], T]") -> T:
        """`use(parts, closing)`, through the cache. It is called again if the entry proves to be damaged."""
        with self.guard.reading():
            return self.serving.from_all_blocks(use) if self.serving else use(self.parts, self.closing)

    def check_password(self) -> None:
        """A zip opens without its password, which only its members need."""
        if self.opened.kind.name == "zip":
            from unabridged.parsers.archive import Archive

            self.stored.shared(Archive).check_password()

    @cached_property
    def pager(self) -> "Pager":
        return self.pager_over(self.parts, self.closing)

    def pager_over(self, parts: "Sequence[PartLike]", closing: "Closing") -> "Pager":
        from unabridged.render.window import Pager

        options = self.stored.options
        chosen = f"{options.encoding} {options.ocr} {options.ocr_lang} {options.docs_only} {options.numbers}"
        identity = f"{self.stored.sha256} {self.opened.kind.name} {chosen} {__version__}"
        return Pager(self.stored.name, identity, parts, closing)

    @cached_property
    def index(self) -> "Index":
        from unabridged.search import Index

        return self.serving.index() if self.serving else Index.of(self.parts, self.closing)

    @cached_property
    def references(self) -> "References":
        from unabridged.render.workbook.references import References

        return References([part.name for part in self.parts if part.kind is PartKind.SHEET], self.contents.names())
