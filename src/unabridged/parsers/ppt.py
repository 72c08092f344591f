"""The live records of a PowerPoint 97-2003 file ([MS-PPT] 2.1.2). A fast save leaves stale copies beside them."""

import struct
from codecs import utf_16_le_decode
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError, EncryptedError, Option, Remedy, UnsupportedError
from unabridged.parsers.officeart import Record, Shape, record_at, records
from unabridged.parsers.ole import CompoundFile
from unabridged.source import Source

# Types of record (2.13.24).
DOCUMENT, SLIDE, SLIDE_ATOM, NOTES, NOTES_ATOM, MAIN_MASTER = 1000, 1006, 1007, 1008, 1009, 1016
STRING, UTF16_TEXT, BYTE_TEXT, MARGINS, MARGINS_ATOM = 4026, 4000, 4008, 4057, 4058
OBJECT_REF, COMMENT = 3009, 12000
#: A placeholder, and two forms of one that PowerPoint 2007 writes on what older versions take for a plain shape.
PLACEHOLDER, MARGIN_PLACEHOLDER, NEW_PLACEHOLDER = 3011, 1056, 3037
#: The instances of the document's MARGINS.
SLIDE_MARGINS, NOTES_MARGINS = 3, 4
#: [MS-ODRAW] 2.3.4.41: the property that holds a shape as PowerPoint 2007 and later know it, in a zip.
NEWER_FORM = 0x3A9

_LIST, _LIST_ENTRY, _EDIT, _DIRECTORY = 4080, 1011, 4085, 6002
_STREAM, _USER, _PICTURES = "PowerPoint Document", "Current User", "Pictures"
_DUAL = "PP97_DUALSTORAGE/"  # where a file for both PowerPoint 95 and 97 keeps the newer copy
_STREAMS_OF_95 = ("PersistentStorage Directory", "Header")
_ENCRYPTED = 0xF3D1C4DF  # 2.3.2
_ID_BITS = 20
_KEPT_SHAPES = 4096
_BROKEN_LIST = "its list of slides is damaged"
# A TextBytesAtom holds the low bytes of UTF-16 (2.9.43). Some writers fill it with Windows-1252 instead.
_C1 = {code: bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(0x80, 0xA0)}


class Page(NamedTuple):
    """A slide, notes page or master."""

    id: int
    record: Record | None  # None when it is listed, but not where the directory says
    outline: list[Record]  # the text of its placeholders, which older versions keep in the list of slides


class Presentation:
    """The live slides, notes and masters of one file. Get it with `source.shared(Presentation)`."""

    def __init__(self, source: Source) -> None:
        self._compound = source.shared(CompoundFile)
        self._storage = _DUAL if _DUAL + _STREAM in self._compound else ""
        if not self._storage and all(name in self._compound for name in _STREAMS_OF_95):
            raise UnsupportedError(
                "this is a PowerPoint 95 presentation, which has no reader. Save it as .pptx, and read that."
            )
        self.data = self._compound.read(self._storage + _STREAM)
        #: Why the pages may be stale or out of order; empty for a sound file.
        self.fault = ""
        self._offsets: dict[int, int] = {}
        self._shapes: dict[tuple[int, int], Shape] = {}
        self.document = self._last_saved() or self._salvaged()
        #: Those directly inside the document.
        self.records = list(self.document.children())
        if any(record.cut for record in self.records):
            self.fault = _BROKEN_LIST
        self.masters = self._pages(1, MAIN_MASTER, SLIDE)
        self.slides = self._pages(0, SLIDE) or self._unlisted_slides()
        self.notes = self._pages(2, NOTES)

    @cached_property
    def pictures(self) -> bytes:
        return self._compound.read(self._storage + _PICTURES)

    def persistent(self, id: int, *types: int) -> Record | None:
        record = record_at(self.data, self._offsets.get(id, len(self.data)))
        return record if record and record.type in types else None

    def shape(self, container: Record) -> Shape:
        """Parses a shape. The latest are cached, since the reader and the census ask for a page's in turn."""
        place = container.start, container.end
        if (shape := self._shapes.get(place)) is None:
            if len(self._shapes) == _KEPT_SHAPES:
                self._shapes.clear()
            shape = self._shapes[place] = Shape(container)
        return shape

    def _last_saved(self) -> Record | None:
        """The document, by the chain of edits that starts in the Current User stream."""
        path = self._storage + _USER
        user = record_at(self._compound.read(path), 0) if path in self._compound else None
        if user is None:
            return None
        if user.integer(4) == _ENCRYPTED:
            raise EncryptedError(
                "this presentation is encrypted. Give its password with --password.", remedy=Remedy(Option.PASSWORD)
            )
        edits: dict[int, Record] = {}
        at = user.integer(8)
        while at and at not in edits:
            edit = record_at(self.data, at)
            if edit is None or edit.type != _EDIT:
                return None
            edits[at] = edit
            at = edit.integer(8)
        for at in dict.fromkeys(edit.integer(12) for edit in reversed(edits.values())):
            directory = record_at(self.data, at)
            if directory is None or directory.type != _DIRECTORY:
                return None
            self._enter(directory)
        return self.persistent(next(iter(edits.values())).integer(16), DOCUMENT) if edits else None

    def _salvaged(self) -> Record:
        """Recovers a damaged file's document. Each save appends, so the last record of a kind is the newest."""
        self.fault = "the record of its last save is missing or damaged"
        self._offsets.clear()
        document = None
        for record in records(self.data):
            if record.type == _DIRECTORY:
                self._enter(record)
            elif record.type == DOCUMENT:
                document = record
        if document is None:
            raise DamagedError("this presentation is damaged: its list of slides is lost. Get an intact copy.")
        return document

    def _enter(self, directory: Record) -> None:
        """Reads a persist directory (2.3.5), whose entries are a first id, a count, and that many offsets."""
        words = struct.unpack_from(f"<{(directory.end - directory.start) // 4}I", self.data, directory.start)
        at = 0
        while at < len(words):
            count, first = divmod(words[at], 1 << _ID_BITS)
            self._offsets.update(enumerate(words[at + 1 : at + 1 + count], first))
            at += 1 + count

    def _pages(self, instance: int, *types: int) -> list[Page]:
        listed = self.document.child(_LIST, instance)
        stored = None if self._offsets else (record for record in records(self.data) if record.type == types[0])
        if stored and instance == 2:
            stored = (record for record in stored if _is_of_a_slide(record))
        pages: list[Page] = []
        seen: set[int] = set()
        for record in listed.children() if listed else ():
            if record.type == _LIST_ENTRY:
                page = next(stored, None) if stored else self.persistent(record.integer(), *types)
                pages.append(Page(record.integer(12), None if page and page.start in seen else page, []))
                seen.add(page.start if page else 0)
            elif pages:
                pages[-1].outline.append(record)
            if record.cut:
                self.fault = _BROKEN_LIST
        return pages

    def _unlisted_slides(self) -> list[Page]:
        found = [self.persistent(id, SLIDE) for id in sorted(self._offsets)] or list(records(self.data))
        masters = {page.record.start for page in self.masters if page.record}  # a title master is a SLIDE too
        slides = {one.start: one for one in found if one and one.type == SLIDE and one.start not in masters}
        if slides:
            self.fault = _BROKEN_LIST
        elif self.fault:
            raise DamagedError("this presentation is damaged: its slides are lost. Get an intact copy.")
        return [Page(0, record, []) for record in slides.values()]


def _is_of_a_slide(notes: Record) -> bool:
    """Whether a notes page belongs to a slide. The notes master names no slide, or a master (2.5.7)."""
    atom = notes.child(NOTES_ATOM)
    return atom is not None and 0 < atom.integer() < 1 << 31


def text_of(record: Record | None) -> str:
    """The text of a STRING, or of either kind of text atom."""
    if record is None:
        return ""
    if record.type != BYTE_TEXT:
        return utf_16_le_decode(record.body, "replace", True)[0]
    text = record.body.decode("latin-1")
    return text if text.isascii() else text.translate(_C1)


def margin_texts(margins: Record | None) -> dict[str, str]:
    """The typed date, header and footer that a HeadersFootersContainer (2.4.15) turns on."""
    atom = margins and margins.child(MARGINS_ATOM)
    if margins is None or atom is None:
        return {}
    flags = atom.integer(2, 2)
    shown = {"hdr": (1, flags & 0x10), "dt": (0, flags & 0x3 == 0x1), "ftr": (2, flags & 0x20)}
    texts = {kind: text_of(margins.child(STRING, instance)) for kind, (instance, on) in shown.items() if on}
    return {kind: text for kind, text in texts.items() if text.strip()}
