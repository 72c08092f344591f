"""The Obj record ([MS-XLS] 2.4.181), which says what a shape is, and its forerunner in Excel 3 to 95."""

import struct
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field

from unabridged.containers.biff.fields import Fields
from unabridged.model import Block, Figure, Gap, Omission, Reason
from unabridged.readers.shared.sheets.binary import reference
from unabridged.readers.shared.sheets.markup import Position
from unabridged.readers.xls.workbook import Workbook

_TEXT, _BUTTON, _PICTURE, _LABEL, _NOTE = 6, 7, 8, 14, 25
_CONTROLS = {_BUTTON: "Button", 13: "Edit box", _LABEL: "Label", 15: "Dialog", 19: "Group box"}
_SWITCHES = {11: "Check box", 12: "Option button"}
# The types of the fields in an Obj record.
_SOURCE, _SWITCH_STATE, _LIST = 0x09, 0x12, 0x13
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
    checked: bool = False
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
        if self.kind in _SWITCHES:
            return f"{_SWITCHES[self.kind]}, {'on' if self.checked else 'off'}"
        return "Note" if self.is_note else _CONTROLS.get(self.kind, "Text box")


def read_object(fields: Fields, book: Workbook) -> Drawn:
    drawn = Drawn(*fields.unpack("<4xHH14x"))
    while fields.left >= 4:
        type, size = fields.unpack("<HH")
        if type == _LIST or size > fields.left:  # a list misstates its size, and nothing of use follows it
            break
        body = fields.take(size)
        if type == _SWITCH_STATE:
            drawn.checked = body.startswith(b"\1")
        elif type == _SOURCE:
            drawn.blocks += _embedded(body[2 + int.from_bytes(body[:2], "little") :][:4], book)
    return drawn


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
