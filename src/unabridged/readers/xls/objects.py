"""The Obj record ([MS-XLS] 2.4.181), which says what a shape is, and its forerunner in Excel 3 to 95."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field

from unabridged.errors import DamagedError
from unabridged.model import Block, Figure, Gap, Omission, Reason
from unabridged.parsers.biff.fields import Fields
from unabridged.readers.families.sheets import activex
from unabridged.readers.families.sheets.binary import reference
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.xls.workbook import Workbook

_TEXT, _BUTTON, _PICTURE, _LABEL, _NOTE = 6, 7, 8, 14, 25
_CONTROLS = {_BUTTON: "Button", 13: "Edit box", _LABEL: "Label", 15: "Dialog", 19: "Group box"}
_SWITCHES = (11, 12)  # a check box and an option button
# The types of the fields in an Obj record.
_PICTURE_FLAGS, _SOURCE, _LIST = 0x08, 0x09, 0x13
#: FtCblsData, and the FtCbls before it, which is all that LibreOffice writes.
_SWITCH_STATES = (0x0A, 0x12)
_IN_CONTROLS_STREAM = 0x20
#: The bytes that are read of one ActiveX control. Its caption precedes any picture.
_LONGEST_CONTROL = 4096
_NOTE_GOES_ON = b"\xff\xff"
_METAFILE, _BITMAP, _WINDOWS = 2, 9, 1
_OLD_CONTROL = Omission(
    "caption of a form control",
    Reason.UNSUPPORTED,
    cause="it is kept in the form of Excel 5",
    advice="save the file as .xlsx, and read that",
)


@dataclass
class Drawn:
    kind: int = 0
    id: int = 0
    corner: Position = (1, 1)
    #: Of a check box or an option button: off, on or mixed.
    state: int | None = None
    hidden: bool = False
    text: str = ""
    pictures: list[Block] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @property
    def is_note(self) -> bool:
        return self.kind == _NOTE

    @property
    def is_control(self) -> bool:
        return self.kind in _CONTROLS or self.kind in _SWITCHES

    @property
    def label(self) -> str:
        return "Note" if self.is_note else _CONTROLS.get(self.kind, "Text box")


def read_object(fields: Fields, book: Workbook) -> Drawn:
    drawn = Drawn(*fields.unpack("<4xHH14x"))
    drawn.state = 0 if drawn.kind in _SWITCHES else None
    in_stream = False
    while fields.left >= 4:
        type, size = fields.unpack("<HH")
        if type == _LIST or size > fields.left:  # a list misstates its size, and nothing of use follows it
            break
        body = fields.take(size)
        if type in _SWITCH_STATES and drawn.kind in _SWITCHES:
            drawn.state = min(int.from_bytes(body[:1]), 2)
        elif type == _PICTURE_FLAGS:
            in_stream = bool(int.from_bytes(body[:1]) & _IN_CONTROLS_STREAM)
        elif type == _SOURCE:
            place = body[2 + int.from_bytes(body[:2], "little") :]
            if not in_stream:
                drawn.blocks += _embedded(place[:4], book)
            elif found := _activex(place, book):
                drawn.state, drawn.text = found
    return drawn


def _activex(place: bytes, book: Workbook) -> tuple[int, str] | None:
    """2.5.150: where its properties lie in the stream of controls."""
    start, size = struct.unpack_from("<II", place.ljust(8, b"\0"))
    with suppress(DamagedError):
        return activex.from_stream(book.controls[start : start + min(size, _LONGEST_CONTROL)])
    return None


def _embedded(number: bytes, book: Workbook) -> list[Block]:
    found = book.objects.get("MBD" + number[::-1].hex().upper())
    return [copy(block) for block in found.blocks] if found else []


def read_old_object(fields: Fields, book: Workbook) -> Drawn:
    """After its fixed fields come a name, a macro's formula and the text, each padded to an even length."""
    kind, id, column, row, macro_bytes = fields.unpack("<4xHH2xH2xH10xH")
    drawn = Drawn(kind, id, (row + 1, column + 1))
    if kind in (_TEXT, _BUTTON, _LABEL):
        has_name, count = fields.unpack("<2xH12xH24x") if fields.version == 5 else (0, *fields.unpack("<12xH20x"))
        if has_name:
            fields.string(1)
        fields.skip(fields.at % 2 + macro_bytes + macro_bytes % 2)
        drawn.text = fields.characters(count)
    elif kind == _PICTURE:
        drawn.blocks += _embedded(fields.data[-4:], book)
    elif drawn.is_control:
        drawn.blocks.append(Gap(_OLD_CONTROL))
    return drawn


def old_notes(records: Iterable[Fields]) -> Iterator[tuple[str, str]]:
    """Each one's cell and text. A long one goes on in further records, and may be cut inside a character."""
    notes: list[tuple[Fields, list[bytes]]] = []
    for fields in records:
        if not (notes and fields.data.startswith(_NOTE_GOES_ON)):
            notes.append((fields, []))
        notes[-1][1].append(fields.data[6:])
    for first, pieces in notes:
        row, column = struct.unpack_from("<HH", first.data.ljust(4, b"\0"))
        text = Fields(b"".join(pieces), first.version, first.codec)
        yield reference(row, row, column, column), text.characters(text.left)


def image(fields: Fields) -> Figure:
    """A picture outside OfficeArt: a sheet's background (2.4.19), or any picture before BIFF8."""
    format, system = fields.unpack("<HH4x")
    data, media_type = fields.data[fields.at :], ""
    if format == _BITMAP:  # of 24 bits, after a header that starts with its own size
        pixels = 14 + int.from_bytes(data[:2], "little")
        data, media_type = struct.pack("<2sI4xI", b"BM", 14 + len(data), pixels) + data, "image/bmp"
    elif format == _METAFILE:  # after a METAFILEPICT, or for a file after room for its program
        data, media_type = (data[8:], "image/x-wmf") if system == _WINDOWS else (bytes(512) + data, "image/x-pict")
    return Figure("", media_type, len(data), read=lambda: data)
