"""A part that is a file of its own: an attachment, an embedded document, or a member of an archive."""

import io
import posixpath
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from unabridged.addresses import UniqueNames
from unabridged.coverage.ledger import Ledger
from unabridged.document.guard import Guard, refusal_gap
from unabridged.document.nesting import Nest
from unabridged.document.opening import Opened, identify
from unabridged.document.part import Part
from unabridged.errors import DamagedError, cause_of, costs_only_its_part
from unabridged.kinds import KINDS, NO_DOCUMENTS
from unabridged.limits import MIB
from unabridged.model import Attachment, Block, Figure, Gap, Label, PartKind, PartPlan, Unit
from unabridged.render import escape
from unabridged.render.markdown import Piece, Renderer, part_opening
from unabridged.source import Source

if TYPE_CHECKING:
    from unabridged.document.document import Document
    from unabridged.document.live import Adopt

#: A larger attachment goes to a temporary file without a name, unless the document is extracted.
_MEMORY_BYTES = 64 * MIB
# Unicode's embeddings, overrides and isolates of direction (UAX #9, 2) can disguise a suffix.
_IN_NAMES = {ord("\\"): "/"} | dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)], "")


class Family(NamedTuple):
    """What the attachments of one document share."""

    source: Source
    guard: Guard
    ledger: Ledger
    nest: Nest
    adopt: "Adopt"
    #: Whether `--encoding` holds for the children, as it does for the members of an archive.
    passes_encoding: bool
    #: The child that was opened last. Others live only while a caller holds them, so memory stays flat.
    latest: "list[Document]"


def attached_parts(attachments: Sequence[Attachment], before: Sequence[Part], family: Family) -> Iterator[Part]:
    names = UniqueNames()
    for part in before:
        names.claim(part.name)
    for index, attachment in enumerate(attachments, len(before)):
        name = escape.one_line(attachment.name.translate(_IN_NAMES)).strip("/ ") or "attachment"
        yield AttachedPart(index, names.claim(name), attachment, family)


class AttachedPart(Part):
    def __init__(self, index: int, name: str, attachment: Attachment, family: Family) -> None:
        self._instead: list[Block] = []  # what stands for a file that is no document, or can't be read
        plan = PartPlan(name, PartKind.ATTACHMENT, self._instead.copy)
        super().__init__(index, plan, family.ledger, family.guard, family.nest)
        self._attachment = attachment
        self._family = family
        self._child: Callable[[], Document | None] = lambda: None
        self._pinned: Document | None = None
        self._extracted = False

    @property
    def document(self) -> "Document | None":
        """The child. It is None for a mere picture, or a file that can't be read; `blocks()` then says which."""
        if not self._instead and self._child() is None:
            with self._guard.reading():
                self._open()
        return self._child()

    def read(self) -> bytes:
        """The file's bytes."""
        return _bytes_of(self._attachment, self._guard)

    def blocks(self) -> Iterator[Block]:
        if (document := self.document) is None:
            yield from super().blocks()
        else:
            for part in document.parts:
                yield from part.blocks()

    def _pieces(self, renderer: Renderer) -> Iterator[Piece]:
        if (document := self.document) is None:
            yield from super()._pieces(renderer)
        else:
            yield from part_opening(self.address, self.name, self.kind)
            yield from document.session.pieces(renderer)

    def _keep(self) -> None:
        self._extracted = True
        if (document := self.document) is None:
            super()._keep()
        else:
            self._pinned = document
            document.session.keep()

    def _open(self) -> None:
        family, attachment = self._family, self._attachment
        nest = family.nest.inside(self.address, self.index)
        unit = Unit.ATTACHMENTS
        try:
            nest.budget.admit(self.address, nest.depth)
            source = self._unpacked(nest)
            self._guard.check_intact()
            if not source.options.credentials and (gap := _as_credentials(self._attachment.name, source)):
                self._instead.append(gap)
                return
            opened = identify(source, KINDS.get(attachment.kind))
            if standing := self._no_document(opened):
                self._instead.append(standing)
                return
            unit = Unit.ITEMS if opened.kind.name in NO_DOCUMENTS else unit
            child = family.adopt(nest.assign(opened), nest, partial(family.ledger.adopt, self._plan))
            nest.budget.spend(self.address, source.size + opened.plain.unpacked_bytes)
        except Exception as error:
            if not costs_only_its_part(error, attached=True):
                raise
            self._guard.check_intact()
            gap = refusal_gap("attached file", error, unit)
            types = (attachment.media_type,) if attachment.media_type else ()
            self._instead.append(Gap(replace(gap.omission, media_types=types)))
            return
        family.latest[:] = [child]
        self._child = weakref.ref(child)
        if not source.is_in_memory:
            self._pinned = child
        if not child.parts:
            family.ledger.adopt(self._plan, child.session.ledger)

    def _no_document(self, opened: Opened) -> Block | None:
        kind = opened.kind
        if kind.name == "empty":
            return Label("empty file")
        if kind.figure_type and not (opened.stored.cut_short or _is_picture_of_text(opened)):
            name = posixpath.basename(self.name)
            read = partial(_bytes_of, self._attachment, self._guard)
            return Figure(name, self._attachment.media_type or kind.figure_type, opened.stored.size, name, read)
        return None

    def _unpacked(self, nest: Nest) -> Source:
        parent = self._family.source
        file: IO[bytes] = io.BytesIO()
        cut_short = ""
        try:
            for chunk in self._attachment.chunks():
                size = file.tell() + len(chunk)
                nest.budget.spend(self.address, size)
                parent.options.limits.check("file_bytes", size, "the file's size in bytes")
                if size > _MEMORY_BYTES and isinstance(file, io.BytesIO) and not self._extracted:
                    file = parent.temporary_file(file.getvalue())
                file.write(chunk)
        except DamagedError as error:
            if not file.tell():
                raise
            cut_short = cause_of(error)
        else:
            self._family.ledger.unpacked(self._plan, file.tell())
        options = parent.options
        if options.encoding and not self._family.passes_encoding:
            options = options._replace(encoding=None)
        source = Source(file, posixpath.basename(self._attachment.name), options, self._attachment.encoding)
        source.cut_short = cut_short
        if options.ocr != "off":
            from unabridged.ocr.engine import Engine

            source.shared(Engine).join(parent.shared(Engine), self.address)
        return source


def _bytes_of(attachment: Attachment, guard: Guard) -> bytes:
    with guard.reading():
        return b"".join(attachment.chunks())


def _as_credentials(name: str, source: Source) -> Gap | None:
    from unabridged.detect import credentials

    found = credentials.by_name(name) or credentials.by_content(name, source.file)
    return Gap(credentials.OMISSION) if found else None


def _is_picture_of_text(opened: Opened) -> bool:
    if not opened.kind.reader or opened.plain.options.ocr == "off":
        return False

    from unabridged.readers import image

    return image.is_text(opened.plain)
