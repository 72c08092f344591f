"""Reads a file once, and then stands in for its reader or its renderer with a faulty reading."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import unabridged
from injection.kinds import Reading
from injection.passages import Passage, passages
from unabridged.audit import Report
from unabridged.coverage.census import Census, survey
from unabridged.document import session
from unabridged.document.session import SessionAttachment, SessionPart
from unabridged.kinds import Kind
from unabridged.model import Block, Contents, Gap, PartKind, Reason, descend
from unabridged.readers.registry import open_contents
from unabridged.render.markdown import Piece, Renderer
from unabridged.source import Source


class Replay:
    """One file. Its census is the real one, and is taken once: it never sees what the reader made."""

    def __init__(self, name: str, data: bytes) -> None:
        self._data = data
        self._options: dict[str, Any] = {"name": name, "ocr": "off", "cache": False}
        self._contents: dict[tuple[str, str], Contents] = {}
        self._censuses: dict[tuple[str, str], Census] = {}
        self._faulty: Reading | None = None
        self._stack = ExitStack()

    def __enter__(self) -> "Replay":
        with ExitStack() as stack:
            stack.enter_context(patch.object(session, "open_contents", self._open_contents))
            stack.enter_context(patch.object(session, "survey", self._survey))
            document = stack.enter_context(self._open())
            self.kind = document.kind
            blocks = (block for part in document.parts for block in descend(part.blocks()))
            gaps = [block.omission for block in blocks if isinstance(block, Gap)]
            self.has_gaps = any(gap.reason is not Reason.POLICY for gap in gaps)
            self._key, contents = next(iter(self._contents.items()))
            attached = [part for part in document.session.parts if part.kind is PartKind.ATTACHMENT]
            parts = {part.name: list(part._salvaged()) for part in document.session.parts if part not in attached}
            self.reading = Reading(parts, contents.attachments() if attached else ())
            self._attached = {
                id(file): passages(part.blocks()) for file, part in zip(self.reading.attachments, attached, strict=True)
            }
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def passages(self, reading: Reading) -> Counter[Passage]:
        """All that comes out of a reading, with its attachments."""
        found = Counter(passage for blocks in reading.parts.values() for passage in passages(blocks))
        if all(id(file) in self._attached for file in reading.attachments):
            return found + Counter(passage for file in reading.attachments for passage in self._attached[id(file)])
        with self._reader(reading), self._open() as document:
            return Counter(passage for part in document.parts for passage in passages(part.blocks()))

    def status_with_reader(self, reading: Reading) -> str:
        with self._reader(reading), self._open() as document:
            return document.finish().status

    def report_with_renderer(self, reading: Reading) -> Report:
        """The deep check, when the reader is sound and the renderer shows `reading`."""
        with self._reader(reading), self._open() as faulty:
            shown = {part.name: list(part.blocks()) for part in faulty.parts}
        with _renderer(shown):
            return unabridged.check(self._data, **self._options)

    def _open(self) -> unabridged.Document:
        return unabridged.open(self._data, **self._options)

    @contextmanager
    def _reader(self, reading: Reading) -> Iterator[None]:
        with patch.object(self, "_faulty", reading):
            yield

    def _open_contents(self, source: Source, kind: Kind) -> Contents:
        key = source.sha256, kind.name
        if key not in self._contents:
            self._contents[key] = _recorded(open_contents(source, kind))
        contents = self._contents[key]
        if self._faulty is None or key != self._key:
            return contents
        parts, files = self._faulty
        plans = [p._replace(read=partial(map, copy, parts[p.name])) for p in contents.parts if p.name in parts]
        return contents._replace(parts=plans, attachments=lambda: files)

    def _survey(self, source: Source, kind: Kind) -> Census:
        key = source.sha256, kind.name
        if key not in self._censuses:
            census = survey(source, kind)
            counters = {name: cache(counter) for name, counter in census.counters.items()}
            self._censuses[key] = census._replace(counters=counters, attachments=cache(census.attachments))
        return self._censuses[key]


def _recorded(contents: Contents) -> Contents:
    plans = [plan._replace(read=_Tape(plan.read)) for plan in contents.parts]
    return contents._replace(parts=plans, attachments=cache(contents.attachments))


class _Tape:
    """A part's blocks, read once. A part that fails is not kept, so that it fails each time."""

    def __init__(self, read: Callable[[], Iterable[Block]]) -> None:
        self._read = read
        self._blocks: list[Block] | None = None

    def __call__(self) -> Iterator[Block]:
        if self._blocks is not None:
            yield from map(copy, self._blocks)
            return
        blocks = []
        for block in self._read():
            blocks.append(block)
            yield copy(block)
        self._blocks = blocks


@contextmanager
def _renderer(shown: dict[str, Sequence[Block]]) -> Iterator[None]:
    """Each part is read in full, so that the ledger is content, and then other blocks are rendered."""

    def pieces(part: SessionPart, renderer: Renderer) -> Iterable[Piece]:
        for _ in part.blocks():
            pass
        return renderer.all_pieces(shown.get(part.name, ()))

    with patch.object(SessionPart, "pieces", pieces), patch.object(SessionAttachment, "pieces", pieces):
        yield
