"""A document as callers see it: its parts, read on demand, and the outputs made from them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from unabridged.coverage.census import survey
from unabridged.coverage.ledger import Coverage, Ledger, Status
from unabridged.document.collector import collector_paused
from unabridged.document.guard import Guard, as_refusal
from unabridged.document.live import LiveReader, join_reader
from unabridged.document.nesting import Budget, Nest
from unabridged.document.opening import Opened
from unabridged.document.part import Part
from unabridged.errors import AddressError
from unabridged.kinds import media_type_of
from unabridged.model import Block, Contents, Figure, PartKind, descend
from unabridged.readers.registry import open_contents
from unabridged.render.markdown import Piece, Renderer, joined
from unabridged.render.selection import PartLike, choices
from unabridged.render.view import View
from unabridged.render.window import MAX_CHARS, MAX_LINES, Pager, Window
from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.chunks import Chunk, Tokenizer
    from unabridged.document.serving import Serving
    from unabridged.render.outline import Outline
    from unabridged.render.workbook.references import References
    from unabridged.search import Index, Matches


T = TypeVar("T")


class Document:
    """Made by `unabridged.open` or `unabridged.extract`."""

    def __init__(
        self, opened: Opened, label: str, nest: Nest | None = None, finished: Callable[[Ledger], None] | None = None
    ) -> None:
        stored, source, kind, _, plugged = self._opened = opened
        self.name = stored.name
        self.kind = kind.name
        self.description = kind.description
        self.media_type = plugged.media_type if plugged else media_type_of(kind.name)
        self.size = stored.size
        self._stored = stored
        self._guard = Guard(stored, label)
        self._extracted = False
        self._nest = nest or Nest(Budget(source.options.limits, source.size))
        self._finished = finished
        self._reader: LiveReader | None = None
        self._serving: Serving | None = None
        if stored.options.cache and nest is None:
            from unabridged.document import serving

            self._serving = serving.Serving.of(self, opened)
        if not (self._serving and self._serving.is_known()):
            self._live()

    def __repr__(self) -> str:
        parts = f", {len(self._reader.parts)} parts" if self._reader else ""
        return f"<Document {self.name or self.sha256[:12]}: {self.kind}{parts}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. An extracted document holds none, and stays usable."""
        if not self._extracted:
            if self._serving and not self._stored.closed:
                self._serving.close()
            self._stored.close()

    @property
    def parts(self) -> Sequence[Part]:
        return self._live().parts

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
        live = self._reader.ledger.coverage() if self._reader else None
        if live and live.status is not Status.PENDING:
            return live
        return (self._serving and self._serving.coverage()) or live or self._ledger.coverage()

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

        def make(pager: Pager) -> Window:
            return pager.window(at, cursor, View(all, changes), max_chars, max_lines)

        with self._guard.reading():
            return self._serving.window(make, is_first=not (at or cursor)) if self._serving else make(self._pager)

    def find(
        self,
        query: str,
        *,
        regex: bool = False,
        case_sensitive: bool = False,
        whole_words: bool = False,
        limit: int | None = None,
        all: bool = False,
        changes: bool = False,
    ) -> "Matches":
        """The places that hold `query`, whatever its case, accents and line breaks. `total` counts past `limit`."""
        view = View(all, changes)
        with self._guard.reading():
            return self._index.find(
                query, regex=regex, limit=limit, view=view, case_sensitive=case_sensitive, whole_words=whole_words
            )

    def chunks(
        self, max_tokens: int = 512, *, tokenizer: "Tokenizer | None" = None, all: bool = False, changes: bool = False
    ) -> "list[Chunk]":
        """Passages for retrieval, cut by structure. `tokenizer` gives a text's tokens, or their number."""
        from unabridged.chunks import chunks_of

        with self._guard.reading():
            return chunks_of(self, max_tokens, tokenizer, View(all, changes))

    def iter_chunks(
        self, max_tokens: int = 512, *, tokenizer: "Tokenizer | None" = None, all: bool = False, changes: bool = False
    ) -> "Iterator[Chunk]":
        """`chunks()` one by one, without holding the document in memory."""
        from unabridged.chunks import stream_chunks

        with self._guard.reading():
            yield from stream_chunks(self, max_tokens, tokenizer, View(all, changes))

    def outline(self) -> "Outline":
        """The parts and headings, with their addresses and sizes. An attachment is followed by its own parts."""
        from unabridged.document.outlining import outline_fields
        from unabridged.render.outline import Outline

        with self._guard.reading():
            survey = partial(outline_fields, self)
            surveyed = self._serving.outline(survey) if self._serving else survey()
            return Outline(self.name, self.kind, self.description, self.size, self.sha256, *surveyed)

    def finish(self) -> Coverage:
        """Read whatever is still unread, so that the coverage is no longer pending."""
        self._live().finish()
        return self.coverage

    def figures(self) -> Iterator[Figure]:
        """The pictures and media in reading order. `figure.read()` gives the bytes."""
        for part in self.parts:
            yield from (block for block in descend(part.blocks()) if isinstance(block, Figure))

    def _live(self) -> LiveReader:
        """The reader of a file that the cache knows is opened only when the cache can't answer."""
        if self._reader is None:
            with self._guard.reading():
                _, source, kind, _, plugged = self._opened
                contents = plugged.contents if plugged else open_contents(source, kind)
                census = plugged.survey if plugged else lambda: survey(source, kind)
                self._reader = join_reader(
                    self._opened, contents, census, self._guard, self._nest, self._finished, _child
                )
        return self._reader

    @property
    def _contents(self) -> Contents:
        return self._live().contents

    @property
    def _ledger(self) -> Ledger:
        return self._live().ledger

    @cached_property
    def _pager(self) -> Pager:
        return self._pager_over(self.parts, self._closing)

    def _pager_over(self, parts: Sequence[PartLike], closing: Callable[[], list[Block]]) -> Pager:
        options = self._stored.options
        chosen = f"{options.encoding} {options.ocr} {options.ocr_lang} {options.docs_only}"
        identity = f"{self.sha256} {self.kind} {chosen} {__version__}"
        return Pager(self.name, identity, parts, closing)

    @cached_property
    def _index(self) -> "Index":
        from unabridged.search import Index

        return self._serving.index() if self._serving else Index.of(self.parts, self._closing)

    @cached_property
    def _references(self) -> "References":
        from unabridged.render.workbook.references import References

        return References([part.name for part in self.parts if part.kind is PartKind.SHEET], self._contents.names())

    def _check_password(self) -> None:
        """A zip opens without its password, which only its members need."""
        if self.kind == "zip":
            from unabridged.containers.archive import Archive

            self._stored.container(Archive).check_password()

    def _from_all_blocks(self, use: Callable[[Sequence[PartLike], Callable[[], list[Block]]], T]) -> T:
        """`use(parts, closing)`, through the cache. It is called again if the entry proves to be damaged."""
        with self._guard.reading():
            return self._serving.from_all_blocks(use) if self._serving else use(self.parts, self._closing)

    def _pieces(self, renderer: Renderer) -> Iterator[Piece]:
        for part in self.parts:
            yield from part._pieces(renderer)
        yield from renderer.all_pieces(self._closing())

    def _closing(self) -> list[Block]:
        """What is said after the last part: gaps that belong to no part, or that there is nothing."""
        with self._guard.reading():
            return self._live().closing()

    def _keep(self) -> None:
        self._extracted = True
        with collector_paused():
            for part in self.parts:
                part._keep()


def _child(opened: Opened, nest: Nest, finished: Callable[[Ledger], None]) -> Document:
    return Document(opened, "", nest, finished)
