"""A document as callers see it: its parts, read on demand, and the outputs made from them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from unabridged.coverage.ledger import Coverage, Ledger
from unabridged.document.guard import as_refusal
from unabridged.document.nesting import Nest
from unabridged.document.opening import Opened
from unabridged.document.part import Part
from unabridged.document.session import Session
from unabridged.errors import AddressError
from unabridged.kinds import media_type_of
from unabridged.model import Figure, descend
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.render.markdown import Renderer, joined
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.chunks import Chunk, Tokenizer
    from unabridged.render.outline import Outline
    from unabridged.render.window import Pager, Window
    from unabridged.search import Matches


class Document:
    """Made by `unabridged.open` or `unabridged.extract`."""

    def __init__(
        self, opened: Opened, label: str, nest: Nest | None = None, finished: Callable[[Ledger], None] | None = None
    ) -> None:
        stored, _, kind, _, plugged = opened
        self.name = stored.name
        self.kind = kind.name
        self.description = kind.description
        self.media_type = plugged.media_type if plugged else media_type_of(kind.name)
        self.size = stored.size
        self.session = Session(opened, label, nest, finished, _child)
        self._guard = self.session.guard

    def __repr__(self) -> str:
        parts = f", {len(reader.parts)} parts" if (reader := self.session.reader) else ""
        return f"<Document {self.name or self.sha256[:12]}: {self.kind}{parts}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. An extracted document holds none and stays usable, unless it is past `parsed_bytes`."""
        self.session.close()

    @property
    def parts(self) -> Sequence[Part]:
        return self.session.parts

    @cached_property
    def sha256(self) -> str:
        with self._guard.reading():
            return self.session.stored.sha256

    @cached_property
    def metadata(self) -> Mapping[str, str]:
        with self._guard.reading():
            return self.session.contents.metadata()

    @property
    def coverage(self) -> Coverage:
        return self.session.coverage()

    def part(self, key: str | int) -> Part:
        """The part with this name, or else at this index, counted from 0."""
        for part in self.parts:
            if part.name == str(key):
                return part
        if (isinstance(key, int) or str(key).isdecimal()) and -len(self.parts) <= int(key) < len(self.parts):
            return self.parts[int(key)]

        from unabridged.render.selection import choices

        with as_refusal(self._guard.label):
            raise AddressError(f"there is no part {key!r}. {choices(self.parts)}")

    def markdown(self, *, all: bool = False, changes: bool = False) -> str:
        """The whole document. `all` adds the boilerplate, and `changes` shows both sides of tracked changes."""
        return "".join(self.iter_markdown(all=all, changes=changes))

    def iter_markdown(self, *, all: bool = False, changes: bool = False) -> Iterator[str]:
        """`markdown()` in pieces, without holding the document in memory."""
        return joined(self.session.pieces(Renderer(View(all, changes))))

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
    ) -> "Window":
        """A bounded slice: from the start, from the address `at`, or from an earlier window's `next`."""

        def make(pager: "Pager") -> "Window":
            window = pager.window(at, cursor, View(all, changes), max_chars, max_lines)
            self.session.check_unchanged()
            return window

        with self._guard.reading():
            serving = self.session.serving
            return serving.window(make, is_first=not (at or cursor)) if serving else make(self.session.pager)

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
            return self.session.index.find(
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
            survey, serving = partial(outline_fields, self), self.session.serving
            surveyed = serving.outline(survey) if serving else survey()
            return Outline(self.name, self.kind, self.description, self.size, self.sha256, *surveyed)

    def finish(self) -> Coverage:
        """Read whatever is still unread, so that the coverage is no longer pending."""
        self.session.live().finish()
        return self.coverage

    def figures(self) -> Iterator[Figure]:
        """The pictures and media in reading order. `figure.read()` gives the bytes."""
        for part in self.parts:
            yield from (block for block in descend(part.blocks()) if isinstance(block, Figure))


def _child(opened: Opened, nest: Nest, finished: Callable[[Ledger], None]) -> Document:
    return Document(opened, "", nest, finished)
