"""A document as callers see it: its parts, read on demand, and the outputs made from them."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from unabridged.coverage.ledger import Coverage
from unabridged.detect import detect
from unabridged.document.figures import DocumentFigure, document_figure
from unabridged.document.guard import as_refusal
from unabridged.document.nesting import Budget, ParentContext
from unabridged.document.opening import BUILT_IN_READERS, Opened, ReaderChoice, check_ocr, identify, open_source
from unabridged.document.session import Session, SessionAttachment, SessionPart
from unabridged.errors import AddressError, DamagedError, Option, Remedy, UsageError
from unabridged.kinds import KINDS, Kind, by_suffix
from unabridged.model import Block, Figure, descend
from unabridged.options import MAX_CHARS, MAX_LINES, Options
from unabridged.render.markdown import Renderer, joined
from unabridged.render.view import View
from unabridged.source import Input, label_of

if TYPE_CHECKING:
    from unabridged.chunks import Chunk, Tokenizer
    from unabridged.find import Matches
    from unabridged.query.results import QueryResult
    from unabridged.query.table import DataTable
    from unabridged.render.outline import Outline
    from unabridged.render.window import Window
    from unabridged.retrieval.hits import Hits


class Document:
    """One file's parts, text and coverage. It is made by `unabridged.open` or `unabridged.extract`."""

    def __init__(self, session: Session) -> None:
        self.name = session.name
        self.kind = session.kind
        self.description = session.description
        self.media_type = session.media_type
        self.size = session.size
        self.session = session

    def __repr__(self) -> str:
        return f"<Document {self.session!r}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. An extracted document holds none and stays usable, unless it is past `parsed_bytes`."""
        self.session.close()

    @cached_property
    def parts(self) -> "Sequence[Part]":
        return [
            AttachedPart(part) if isinstance(part, SessionAttachment) else Part(part) for part in self.session.parts
        ]

    @property
    def sha256(self) -> str:
        return self.session.sha256

    @property
    def metadata(self) -> Mapping[str, str]:
        return self.session.metadata

    @property
    def coverage(self) -> Coverage:
        return self.session.coverage

    def part(self, key: str | int) -> "Part":
        """The part with this name, or else at this index, counted from 0."""
        for part in self.parts:
            if part.name == str(key):
                return part
        if (isinstance(key, int) or str(key).isdecimal()) and -len(self.parts) <= int(key) < len(self.parts):
            return self.parts[int(key)]

        from unabridged.render.selection import choices

        with as_refusal(self.session.label):
            raise AddressError(f"there is no part {key!r}. {choices(self.session.parts)}")

    def markdown(self, *, all: bool = False, changes: bool = False, formulas: bool = False) -> str:
        """The whole document. `all` adds boilerplate, `changes` both sides of tracked changes, `formulas` a sheet's."""
        return "".join(self.iter_markdown(all=all, changes=changes, formulas=formulas))

    def iter_markdown(self, *, all: bool = False, changes: bool = False, formulas: bool = False) -> Iterator[str]:
        """`markdown()` in pieces, without holding the document in memory."""
        return joined(self.session.pieces(Renderer(View(all, changes, formulas))))

    def to_dict(self) -> dict[str, Any]:
        """The blocks and the ledger, in the form that `unabridged schema` describes."""
        from unabridged.render import json

        with self.session.reading():
            return json.to_dict(json.document_record(self.session))

    def iter_json(self) -> Iterator[str]:
        """`to_dict()` as JSON text in pieces, without holding the document in memory."""
        from unabridged.render import json

        with self.session.reading():
            yield from json.document_stream(self.session)

    def window(
        self,
        *,
        at: str | None = None,
        cursor: str | None = None,
        max_chars: int = MAX_CHARS,
        max_lines: int = MAX_LINES,
        all: bool = False,
        changes: bool = False,
        formulas: bool = False,
    ) -> "Window":
        """A bounded slice: from the start, from the address `at`, or from an earlier window's `next`.

        `formulas` shows each cell's formula beside its value. With `at` one cell, it shows what that cell draws on.
        """
        return self.session.window(at, cursor, View(all, changes, formulas), max_chars, max_lines)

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
        with self.session.reading():
            return self.session.index.find(
                query, regex=regex, limit=limit, view=view, case_sensitive=case_sensitive, whole_words=whole_words
            )

    def search(self, question: str, *, limit: int = 5, all: bool = False, changes: bool = False) -> "Hits":
        """The chunks that best answer a question, best first. The first call reads the whole document."""
        from unabridged.retrieval.merge import Merge

        merge = Merge(limit)
        merge.add(self.session.candidates(question, limit, View(all, changes)), self.name)
        return merge.hits()

    def tables(self) -> "list[DataTable]":
        """Every table, with named columns and typed values. `coverage` then says what could not be read."""
        from unabridged.query.tables import iter_tables

        with self.session.reading():
            return list(iter_tables(self.session))

    def query(self, sql: str) -> "QueryResult":
        """The answer to one SELECT on the tables, in SQLite's SQL. The first call reads the whole document."""
        from unabridged.query.results import run

        return run(sql, lambda: self.session.database, self.session.source.options.limits)

    def chunks(
        self, max_tokens: int = 512, *, tokenizer: "Tokenizer | None" = None, all: bool = False, changes: bool = False
    ) -> "list[Chunk]":
        """Passages for retrieval, cut by structure. `tokenizer` gives a text's tokens, or their number."""
        from unabridged.chunks import chunks_of

        with self.session.reading():
            return chunks_of(self.session, max_tokens, tokenizer, View(all, changes))

    def iter_chunks(
        self, max_tokens: int = 512, *, tokenizer: "Tokenizer | None" = None, all: bool = False, changes: bool = False
    ) -> "Iterator[Chunk]":
        """`chunks()` one by one, without holding the document in memory."""
        from unabridged.chunks import stream_chunks

        with self.session.reading():
            yield from stream_chunks(self.session, max_tokens, tokenizer, View(all, changes))

    def outline(self) -> "Outline":
        """The parts and headings, with their addresses and sizes. An attachment is followed by its own parts."""
        return self.session.outline()

    def finish(self) -> Coverage:
        """Read whatever is still unread, so that the coverage is no longer pending."""
        return self.session.finish()

    def figures(self) -> Iterator[DocumentFigure]:
        """The pictures, charts and media in reading order. `read()` gives one's bytes, and `image()` an image of it."""
        limits = self.session.source.options.limits
        for block in (block for part in self.parts for block in part.blocks()):
            for inner in descend([block]):
                if isinstance(inner, Figure):
                    yield document_figure(inner, block.address, limits, self.session.reading)


class Part:
    """What a person would turn to: a page, a slide, a sheet, the body, the notes, an attachment."""

    def __init__(self, part: SessionPart) -> None:
        self.name = part.name
        self.address = part.address
        self.kind = part.kind
        self.label = part.label
        self.index = part.index
        self._part = part
        self._child: Callable[[], Document | None] = lambda: None

    def __repr__(self) -> str:
        return f"<Part {self.address}>"

    @property
    def document(self) -> Document | None:
        """An attachment's own document. It is None for any other part, a mere picture, or a file that can't be read."""
        if (child := self._child()) is None and (session := self._part.document):
            child = Document(session)
            self._child = weakref.ref(child)  # the session decides how long a child's bytes stay in memory
        return child

    def blocks(self) -> Iterator[Block]:
        """The blocks in reading order, streamed unless the document was extracted."""
        return self._part.blocks()

    def markdown(self, *, all: bool = False, changes: bool = False, formulas: bool = False) -> str:
        return "".join(joined(self._part.pieces(Renderer(View(all, changes, formulas)))))

    def source_text(self) -> Iterable[str] | None:
        """The text that the census sees here, by its own walk. Words may run together, and come in another order.

        It is None where the census has only counts: for a sheet, a picture, or an attachment, whose own parts have
        the text. A chart's data is left out. The document must be open, so `extract` won't do.
        """
        return self._part.source_text()


class AttachedPart(Part):
    """A part that is a file of its own: an attachment, an embedded document, or a member of an archive."""

    _part: SessionAttachment

    def read(self) -> bytes:
        """The file's bytes."""
        return self._part.read()


def open_document(
    file: Input,
    options: Options,
    *,
    type: str | None = None,
    name: str | None = None,
    readers: ReaderChoice = BUILT_IN_READERS,
    snapshot: bool = False,
) -> Document:
    """Open a file, find its kind and its reader, and start a session. `snapshot` is that of `Source.open`."""
    check_ocr(options.ocr, options.ocr_lang, options.ocr_engine)
    forced = None if type is None else _readable_kind(type)
    with open_source(file, options, name, snapshot) as source:
        try:
            opened = readers.for_file(identify(source, forced))
            context = ParentContext(Budget(options.limits, opened.plain.size), readers, [])
            return Document(_new_session(opened, name or label_of(file), context))
        except DamagedError as error:
            if forced and (found := detect(source)) != forced:
                message = f"this is {found.description}, not {forced.description}. Leave out --type."
                raise UsageError(message, remedy=Remedy(Option.TYPE)) from error
            raise


def _new_session(opened: Opened, label: str, context: ParentContext) -> Session:
    """A cached session where that is allowed.

    Nothing is cached of what a plug-in reads or what is encrypted. With a password there is no cache at all, since
    any attachment might be the one that needs it.
    """
    options = opened.stored.options
    if options.cache and not (opened.plugin or options.password) and opened.plain is opened.stored:
        from unabridged.cache.folder import CacheFolder
        from unabridged.document.cached import CachedSession

        if (folder := CacheFolder()).bound:
            return CachedSession(opened, label, context, folder)
    return Session(opened, label, context)


def _readable_kind(name: str) -> Kind:
    name = name.lower().removeprefix(".")
    kind = KINDS.get(name) or by_suffix(name)
    if kind is None or not kind.reader:
        readable = ", ".join(kind.name for kind in KINDS.values() if kind.reader)
        raise UsageError(f"{name!r} is no type that can be read. Choose one of: {readable}.")
    return kind
