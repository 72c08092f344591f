"""The drawings of Word, Excel and PowerPoint 97-2003 ([MS-ODRAW]): records, shapes' properties and pictures.

PowerPoint's own records have the same header, so `records` and `walk` serve them too.
"""

import struct
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.limits import Limits
from unabridged.model import Figure

# Types of record (2.2).
DRAWING_GROUP, BLIP_STORE, DRAWING, GROUP, SHAPE = 0xF000, 0xF001, 0xF002, 0xF003, 0xF004
BLIP_ENTRY, SHAPE_HEADER = 0xF007, 0xF00A
CLIENT_TEXTBOX, CHILD_ANCHOR, CLIENT_ANCHOR, CLIENT_DATA = 0xF00D, 0xF00F, 0xF010, 0xF011
PROPERTY_TABLES = (0xF00B, 0xF121, 0xF122)

# Ids of properties (2.3).
WORD_ART, PICTURE, PICTURE_NAME = 0x0C0, 0x104, 0x105
FILL_TYPE, FILL_PICTURE, NAME, DESCRIPTION, HYPERLINK, GROUP_FLAGS = 0x180, 0x186, 0x380, 0x381, 0x382, 0x3BF

HEADER_BYTES = 8

_unpack_header = struct.Struct("<HHI").unpack_from
_new_tuple = tuple.__new__  # makes a Record in half the time that its own constructor takes
_CONTAINER = 0xF
_PROPERTY = struct.Struct("<HI")
_ID_BITS, _BLIP, _COMPLEX = 0x3FFF, 0x4000, 0x8000
_SHAPE_IDS = struct.Struct("<II")
_ARRAYS = frozenset({0x145, 0x146, 0x151, 0x152, 0x155, 0x156, 0x157, 0x197, 0x1CF, 0x383, 0x3A0, 0x504, 0x508})
_ARRAY_HEADER = struct.Struct("<HHH")
_HALF_POINTS = 0xFFF0  # 2.2.51: as an element's size, it means four bytes
_HIDDEN = 0x0002_0002  # 2.3.4.44: fHidden, and the bit that says it is in use
_IS_BACKGROUND = 0x400
_FILL_COLOR, _FILL_OPACITY, _FILL_FLAGS, _SHADOW_FLAGS = 0x181, 0x182, 0x1BF, 0x23F
_FILLED, _OPAQUE, _INDEXED, _SHADOW = 0x10, 0x1_0000, 0x19, 0x0002_0002
_PICTURE_FILLS = (2, 3)  # 2.4.11: a texture and a picture

# 2.2.24 to 2.2.31
_METAFILES = {0xF01A: "image/x-emf", 0xF01B: "image/x-wmf", 0xF01C: "image/x-pict"}
_BITMAPS = {0xF01D: "image/jpeg", 0xF02A: "image/jpeg", 0xF01E: "image/png", 0xF01F: "image/bmp", 0xF029: "image/tiff"}
_DIB, _PICT = 0xF01F, 0xF01C
_UID_BYTES = 16
_METAFILE_HEADER = struct.Struct("<I24xIBx")
_ENTRY = struct.Struct("<20xI4xIxB2x")
_BMP_HEADER = struct.Struct("<2sI4xI")
_PICT_HEADER = bytes(512)  # a file of this kind starts with room for its program


class Record(NamedTuple):
    """One record, whose body is `data[start:end]`."""

    type: int
    instance: int
    is_container: bool
    start: int
    end: int
    data: bytes
    cut: bool = False  # whether it claims to be longer than what holds it

    @property
    def body(self) -> bytes:
        return self.data[self.start : self.end]

    def children(self) -> Iterator["Record"]:
        return records(self.data, self.start, self.end)

    def child(self, type: int, instance: int | None = None) -> "Record | None":
        _, _, _, at, end, data, _ = self
        while at + HEADER_BYTES <= end:
            options, found, size = _unpack_header(data, at)
            if found == type and (instance is None or instance == options >> 4):
                return record_at(data, at, end)
            at += HEADER_BYTES + size
        return None

    def is_whole(self) -> bool:
        """Whether neither it nor any record inside it is cut."""
        data, bodies = self.data, [(self.start, self.end)]
        for at, end in bodies:
            while at + HEADER_BYTES <= end:
                options, _, size = _unpack_header(data, at)
                at += HEADER_BYTES + size
                if at > end:
                    return False
                if options & _CONTAINER == _CONTAINER:
                    bodies.append((at - size, at))
        return not self.cut

    def integer(self, offset: int = 0, size: int = 4) -> int:
        """An unsigned number in the body. Bytes past its end count as zeros."""
        at = self.start + offset
        return int.from_bytes(self.data[at : at + size if at + size < self.end else self.end], "little")

    def __repr__(self) -> str:
        return f"Record({self.type:#x}, instance={self.instance}, {self.start}:{self.end})"


def records(data: bytes, start: int = 0, end: int | None = None) -> Iterator[Record]:
    """The records that follow one another, without those inside them."""
    if end is None or end > len(data):
        end = len(data)
    while (body := start + HEADER_BYTES) <= end:
        options, type, size = _unpack_header(data, start)
        start = body + size
        cut = start > end
        yield _new_tuple(
            Record, (type, options >> 4, options & _CONTAINER == _CONTAINER, body, end if cut else start, data, cut)
        )


def record_at(data: bytes, start: int, end: int | None = None) -> Record | None:
    if end is None or end > len(data):
        end = len(data)
    if (body := start + HEADER_BYTES) > end:
        return None
    options, type, size = _unpack_header(data, start)
    cut = body + size > end
    return _new_tuple(
        Record, (type, options >> 4, options & _CONTAINER == _CONTAINER, body, end if cut else body + size, data, cut)
    )


def walk(data: bytes, start: int = 0, end: int | None = None) -> Iterator[Record]:
    """Every record at any depth, each container before what it holds."""
    stack = [records(data, start, end)]
    while stack:
        for record in stack[-1]:
            yield record
            if record.is_container:
                stack.append(record.children())
                break
        else:
            stack.pop()


class Shape:
    """An OfficeArtSpContainer (2.2.14). Of a group, it is the first child that has the group's own properties."""

    __slots__ = ("_complex", "_tables", "_values", "children", "flags", "id")

    def __init__(self, container: Record) -> None:
        #: The first of each type, such as CLIENT_TEXTBOX.
        self.children: dict[int, Record] = {}
        self._tables: list[Record] = []
        self._values: dict[int, int] = {}  # by the property's id with its two flags
        self._complex: dict[int, bytes] | None = None
        self.id = self.flags = 0
        for record in records(container.data, container.start, container.end):
            type, _, _, start, end, data, _ = record
            if type in PROPERTY_TABLES:
                self._tables.append(record)
                self._values.update(_PROPERTY.iter_unpack(_entries(record)))
            elif type not in self.children:
                self.children[type] = record
                if type == SHAPE_HEADER and end - start >= _SHAPE_IDS.size:
                    self.id, self.flags = _SHAPE_IDS.unpack_from(data, start)

    def number(self, id: int) -> int:
        return self._values.get(id | _BLIP) or self._values.get(id, 0)

    def blob(self, id: int) -> bytes:
        if id | _COMPLEX not in self._values and id | _COMPLEX | _BLIP not in self._values:
            return b""
        if self._complex is None:
            self._complex = dict(found for table in self._tables for found in _complex_values(table))
        return self._complex[id]

    def string(self, id: int) -> str:
        if id | _COMPLEX not in self._values and id | _COMPLEX | _BLIP not in self._values:
            return ""
        return self.blob(id).decode("utf-16-le", "replace").partition("\0")[0]

    @property
    def alt(self) -> str:
        return self.string(DESCRIPTION)

    @property
    def word_art(self) -> str:
        text = self.string(WORD_ART)
        return text and text.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def picture(self) -> int:
        """The place in the blip store, from 1, of the picture that it shows; or 0."""
        return self.number(PICTURE)

    @property
    def fill_picture(self) -> int:
        """The place in the blip store of the picture or texture that fills it; or 0."""
        return self.number(FILL_PICTURE) if self.number(FILL_TYPE) in _PICTURE_FILLS else 0

    @property
    def is_filled(self) -> bool | None:
        """Whether it is filled. None when it leaves that to its kind of shape, or to its master."""
        flags = self.number(_FILL_FLAGS)
        return bool(flags & _FILLED) if flags & _FILLED << 16 else None

    @property
    def fill_color(self) -> int | None:
        """The colour of a plain, opaque fill, as 0xRRGGBB. Any higher bits make it an index, which is in RR (2.2.2)."""
        if self.number(FILL_TYPE) or self._values.get(_FILL_OPACITY, _OPAQUE) != _OPAQUE:
            return None
        red, green, blue, flags = self._values.get(_FILL_COLOR, 0xFFFFFF).to_bytes(4, "little")
        return (flags & _INDEXED) << 24 | red << 16 | green << 8 | blue

    @property
    def has_shadow(self) -> bool:
        return self.number(_SHADOW_FLAGS) & _SHADOW == _SHADOW

    @property
    def hidden(self) -> bool:
        return self.number(GROUP_FLAGS) & _HIDDEN == _HIDDEN

    @property
    def is_background(self) -> bool:
        return bool(self.flags & _IS_BACKGROUND)


def _entries(table: Record) -> bytes:
    _, count, _, start, end, data, _ = table
    size = count * _PROPERTY.size
    return data[start : start + size if start + size <= end else end - (end - start) % _PROPERTY.size]


def _complex_values(table: Record) -> Iterator[tuple[int, bytes]]:
    """2.2.9: the entries, and then the data of the complex ones, in the same order."""
    entries = _entries(table)
    at = table.start + len(entries)
    for code, value in _PROPERTY.iter_unpack(entries):
        if code & _COMPLEX:
            id = code & _ID_BITS
            size = _array_size(table.data, at, value) if id in _ARRAYS else value
            yield id, table.data[at : min(at + size, table.end)]
            at += size


def _array_size(data: bytes, at: int, declared: int) -> int:
    """The true size of an array property. Office sometimes leaves the header out of the declared one."""
    if not declared or at + _ARRAY_HEADER.size > len(data):
        return declared
    count, _, size = _ARRAY_HEADER.unpack_from(data, at)
    return declared + _ARRAY_HEADER.size * bool(count * (4 if size == _HALF_POINTS else size) == declared)


class Blip(NamedTuple):
    """A stored picture."""

    media_type: str
    size: int
    read: Callable[[], bytes]  # gives a file of that type

    def figure(self, alt: str = "", name: str = "") -> Figure:
        return Figure(alt, self.media_type, self.size, name, self.read)


def blip_of(record: Record, limits: Limits, delayed: Callable[[], bytes] = bytes) -> Blip | None:
    """The picture in a blip, or in an entry of the blip store; None for an empty entry or another kind of record.

    An entry may point into another stream, which `delayed` gives: Word's WordDocument, or PowerPoint's Pictures.
    """
    if record.type == BLIP_ENTRY:
        if record.end - record.start < _ENTRY.size:
            raise DamagedError("its entry in the list of pictures is cut short")
        size, offset, name_bytes = _ENTRY.unpack_from(record.data, record.start)
        inside = record_at(record.data, record.start + _ENTRY.size + name_bytes, record.end)
        if inside is None and (not size or offset == 0xFFFFFFFF):
            return None
        found = inside or record_at(delayed(), offset)
        if found is None or not (found.type in _METAFILES or found.type in _BITMAPS):
            raise DamagedError("the file lacks the picture's data")
        record = found
    elif not (record.type in _METAFILES or record.type in _BITMAPS):
        return None
    start = record.start + _UID_BYTES * (1 + record.instance % 2)  # an odd instance has a second id
    if record.cut or start + (_METAFILE_HEADER.size if record.type in _METAFILES else 1) > record.end:
        raise DamagedError("the picture's data is cut short")
    return _metafile(record, start, limits) if record.type in _METAFILES else _bitmap(record, start + 1)


class BlipStore:
    """The pictures of an OfficeArtDggContainer (2.2.12), which shapes name by their place."""

    def __init__(self, drawing_group: Record | None, limits: Limits, delayed: Callable[[], bytes] = bytes) -> None:
        store = drawing_group and drawing_group.child(BLIP_STORE)
        self._entries = list(store.children()) if store else []
        self._limits = limits
        self._delayed = delayed

    def blip(self, place: int) -> Blip | None:
        if not 0 < place <= len(self._entries):
            return None
        return blip_of(self._entries[place - 1], self._limits, self._delayed)

    def figure(self, place: int, alt: str = "") -> Figure:
        """The figure for the picture at `place`.

        It has no bytes when the picture is only linked. Raises DamagedError when they should be there.
        """
        blip = self.blip(place)
        return blip.figure(alt) if blip else Figure(alt)


def _bitmap(record: Record, start: int) -> Blip:
    def read() -> bytes:
        data = record.data[start : record.end]
        return bmp_header(data) + data if record.type == _DIB else data

    return Blip(_BITMAPS[record.type], record.end - start + _BMP_HEADER.size * (record.type == _DIB), read)


def bmp_header(dib: bytes) -> bytes:
    """The header that makes a BMP file of a DIB, whose pixels follow any masks and palette ([MS-WMF] 2.2.2.9)."""
    header, bits, compression, colours = struct.unpack_from("<I10xHI12xI", dib.ljust(36, b"\0"))
    if header == 12:  # a BitmapCoreHeader, whose colours have three bytes
        bits = int.from_bytes(dib[10:12], "little")
        palette = 3 << bits if bits <= 8 else 0
    else:
        palette = 4 * (colours or (1 << bits if 0 < bits <= 8 else 0)) + 12 * (header == 40 and compression == 3)
    return _BMP_HEADER.pack(b"BM", _BMP_HEADER.size + len(dib), _BMP_HEADER.size + min(header + palette, len(dib)))


def _metafile(record: Record, start: int, limits: Limits) -> Blip:
    size, _, compression = _METAFILE_HEADER.unpack_from(record.data, start)
    start += _METAFILE_HEADER.size
    prefix = _PICT_HEADER if record.type == _PICT else b""

    def read() -> bytes:
        data = record.data[start : record.end]
        if compression:  # 0 is deflate, and 0xFE none
            return prefix + data
        limits.check("parsed_bytes", size, "the size of a picture in bytes")
        try:
            return prefix + zlib.decompressobj().decompress(data, max(size, 1))
        except zlib.error as error:
            raise DamagedError(f"a picture can't be unpacked ({error})") from error

    return Blip(_METAFILES[record.type], len(prefix) + (record.end - start if compression else size), read)
