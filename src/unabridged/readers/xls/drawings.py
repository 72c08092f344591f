"""What floats over a sheet: notes, text boxes, form controls, pictures, charts and embedded objects.

From BIFF8 on, the pieces of one OfficeArt drawing lie between the records of its objects ([MS-XLS] 2.4.170). An Obj
record follows the piece in which its shape's client data ends, and its text or chart follows it.
"""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Figure, Gap, Label, Omission, Paragraph, Reason
from unabridged.model.gaps import damaged
from unabridged.parsers import officeart
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8, Fields
from unabridged.parsers.biff.stream import Record, Substream
from unabridged.readers.families.drawing import crops
from unabridged.readers.families.drawing.previews import with_previews
from unabridged.readers.families.sheets.annotations import CellNotes, paragraphs
from unabridged.readers.families.sheets.binary import reference, with_runs
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.rich_text import RichText
from unabridged.readers.families.sheets.toggles import USUAL_HEIGHT, Toggle, Toggles, activex_from_stream, middle_row
from unabridged.readers.xls.cells import HIDDEN_ROW
from unabridged.readers.xls.workbook import Tab, Workbook

_TEXT, _BUTTON, _PICTURE, _LABEL, _NOTE = 6, 7, 8, 14, 25
_CONTROLS = {_BUTTON: "Button", 13: "Edit box", _LABEL: "Label", 15: "Dialog", 19: "Group box"}
_TOGGLES = (11, 12)  # a check box and an option button
# The types of the fields in an Obj record.
_PICTURE_FLAGS, _SOURCE, _LIST = 0x08, 0x09, 0x13
#: FtCblsData, and the FtCbls before it, which is all that LibreOffice writes.
_TOGGLE_STATES = (0x0A, 0x12)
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

#: A chart lies in a sheet, and one may lie in a chart sheet.
_DEEPEST = 8
#: In 1024ths. The box of a control that starts later than this lies in the next column.
_END_OF_COLUMN = 870


@dataclass
class _DrawingObject:
    """One shape, with what its Obj record ([MS-XLS] 2.4.181) and the records after it say."""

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
        return self.kind in _CONTROLS or self.kind in _TOGGLES

    @property
    def label(self) -> str:
        return "Note" if self.is_note else _CONTROLS.get(self.kind, "Text box")


def _read_object(fields: Fields, book: Workbook) -> _DrawingObject:
    drawn = _DrawingObject(*fields.unpack("<4xHH14x"))
    drawn.state = 0 if drawn.kind in _TOGGLES else None
    in_stream = False
    while fields.left >= 4:
        type, size = fields.unpack("<HH")
        if type == _LIST or size > fields.left:  # a list misstates its size, and nothing of use follows it
            break
        body = fields.take(size)
        if type in _TOGGLE_STATES and drawn.kind in _TOGGLES:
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
    """The state and caption of an ActiveX control, from its place in the stream of controls (2.5.150)."""
    start, size = struct.unpack_from("<II", place.ljust(8, b"\0"))
    with suppress(DamagedError):
        return activex_from_stream(book.controls[start : start + min(size, _LONGEST_CONTROL)])
    return None


def _embedded(number: bytes, book: Workbook) -> list[Block]:
    found = book.objects.get("MBD" + number[::-1].hex().upper())
    return [copy(block) for block in found.blocks] if found else []


def _read_old_object(fields: Fields, book: Workbook) -> _DrawingObject:
    """Decodes an Obj record of Excel 3 to 95.

    After its fixed fields come a name, a macro's formula and the text, each padded to an even length.
    """
    kind, id, column, row, macro_bytes = fields.unpack("<4xHH2xH2xH10xH")
    drawn = _DrawingObject(kind, id, (row + 1, column + 1))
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


def _old_notes(records: Iterable[Fields]) -> Iterator[tuple[str, str]]:
    """The cell and text of each note before BIFF8. A long one takes several records, and may be cut in a character."""
    notes: list[tuple[Fields, list[bytes]]] = []
    for fields in records:
        if not (notes and fields.data.startswith(_NOTE_GOES_ON)):
            notes.append((fields, []))
        notes[-1][1].append(fields.data[6:])
    for first, pieces in notes:
        row, column = struct.unpack_from("<HH", first.data.ljust(4, b"\0"))
        text = Fields(b"".join(pieces), first.version, first.codec)
        yield reference(row, row, column, column), text.characters(text.left)


def _plain_picture(fields: Fields) -> Figure:
    """A picture outside OfficeArt: a sheet's background (2.4.19), or any picture before BIFF8."""
    format, system = fields.unpack("<HH4x")
    data, media_type = fields.data[fields.at :], ""
    if format == _BITMAP:  # of 24 bits, after a header that starts with its own size
        pixels = 14 + int.from_bytes(data[:2], "little")
        data, media_type = struct.pack("<2sI4xI", b"BM", 14 + len(data), pixels) + data, "image/bmp"
    elif format == _METAFILE:  # after a METAFILEPICT, or for a file after room for its program
        data, media_type = (data[8:], "image/x-wmf") if system == _WINDOWS else (bytes(512) + data, "image/x-pict")
    return Figure("", media_type, len(data), read=lambda: data)


def read_drawings(
    book: Workbook, tab: Tab, sheet: Substream, notes: CellNotes, toggles: Toggles, depth: int = 1
) -> list[Block]:
    """The blocks from top to bottom, by the cells that they are anchored to. Notes and toggles are set apart."""
    if depth > _DEEPEST:
        raise DamagedError("it lies inside more charts than any program writes")
    drawing = _Drawing(book, tab, notes, toggles)
    drawing.read(sheet, depth)
    blocks = [*drawing.blocks(), *(_header_pictures(book, sheet) if types.HEADER_PICTURES in sheet else ())]
    if types.CHART not in sheet:
        return blocks
    from unabridged.readers.xls.charts import read_chart

    return [read_chart(book, tab, sheet, blocks)]


class _Drawing:
    """Collects the objects of one sheet or chart from its records."""

    def __init__(self, book: Workbook, tab: Tab, notes: CellNotes, toggles: Toggles) -> None:
        self._toggles = toggles
        self._book = book
        self._tab = tab
        self._notes = notes
        self._art = bytearray()
        self._objects: list[_DrawingObject] = []
        self._by_offset: dict[int, _DrawingObject] = {}

    def read(self, sheet: Substream, depth: int) -> None:
        for record in sheet.of(*_READERS, *types.BOFS):
            try:
                if inner := sheet.inner.get(record.start):
                    self._latest().blocks += read_drawings(
                        self._book, self._tab, inner, self._notes, self._toggles, depth + 1
                    )
                else:
                    _READERS[record.type](self, record, self._book.stream.fields(record))
            except DamagedError as error:
                self._objects.append(_DrawingObject(blocks=[damaged("drawing", error)]))
        self._read_notes([self._book.stream.fields(record) for record in sheet.of(types.NOTE)])
        self._read_shapes(sheet)
        for drawn in self._objects:
            if drawn.state is not None:
                self._toggles.add(Toggle(drawn.corner, drawn.state, drawn.text, drawn.hidden))
                drawn.text = ""

    def blocks(self) -> list[Block]:
        found = []
        for drawn in sorted(self._objects, key=lambda drawn: (drawn.is_control, drawn.corner)):
            for block in [*with_previews([*drawn.pictures, *drawn.blocks]), *_text_box(drawn)]:
                block.locator = block.locator or f"{column_letters(drawn.corner[1])}{drawn.corner[0]}"
                found.append(block)
        return found

    def _latest(self) -> _DrawingObject:
        if not self._objects:
            self._objects.append(_DrawingObject())
        return self._objects[-1]

    def _piece(self, record: Record, fields: Fields) -> None:
        self._art += fields.data

    def _object(self, record: Record, fields: Fields) -> None:
        if fields.version < BIFF8:
            self._objects.append(_read_old_object(fields, self._book))
            return
        offset, size = len(self._art), record.end - record.start
        self._art += fields.data[size:]  # Excel carries a long drawing on in Continue records, whatever they follow
        self._objects.append(drawn := _read_object(Fields(fields.data[:size], BIFF8), self._book))
        self._by_offset[offset] = drawn

    def _text(self, record: Record, fields: Fields) -> None:
        """Reads a shape's text (2.4.329). It starts in the first Continue record, and its runs in another."""
        count, run_bytes = fields.unpack("<10xHH")
        fields.at = record.end - record.start
        if count:
            text, runs = fields.characters(count), fields.data[fields.at : fields.at + run_bytes]
            runs = b"".join([runs[at : at + 4] for at in range(0, len(runs), 8)])
            if self._latest().text:
                self._objects.append(_DrawingObject())
            self._latest().text = with_runs(text, runs, self._book.styles.fonts)
            fields.skip(run_bytes)
        self._art += fields.data[fields.at :]

    def _image(self, record: Record, fields: Fields) -> None:
        self._objects.append(_DrawingObject(corner=self._latest().corner, pictures=[_plain_picture(fields)]))

    def _read_notes(self, records: list[Fields]) -> None:
        if self._book.stream.version < BIFF8:
            for cell, text in _old_notes(records):
                self._notes.add_note(cell, "", paragraphs(text))
            return
        by_id: dict[int, list[_DrawingObject]] = {}
        for drawn in reversed(self._objects):
            if drawn.is_note:
                by_id.setdefault(drawn.id, []).append(drawn)
        for fields in records:
            try:
                row, column, id = fields.unpack("<HH2xH")
                author = fields.string(2).strip() if fields.left else ""
                if not by_id.get(id):
                    raise DamagedError("the file lacks its text")
            except DamagedError as error:
                self._notes.gaps.append(damaged("note", error))
                continue
            drawn = by_id[id].pop()
            self._notes.add_note(reference(row, row, column, column), author, paragraphs(drawn.text))
            drawn.text = ""

    def _read_shapes(self, sheet: Substream) -> None:
        """Gives each object its anchor and pictures. A shape in a group takes the group's anchor."""
        corner, anchor = (1, 1), None
        heights = _row_heights(self._book, sheet) if any(drawn.state is not None for drawn in self._objects) else {}
        for record in officeart.walk(bytes(self._art)):
            if record.type != officeart.SHAPE:
                continue
            shape = officeart.Shape(record)
            if anchor := shape.children.get(officeart.CLIENT_ANCHOR, anchor):
                corner = anchor.integer(6, 2) + 1, anchor.integer(2, 2) + 1
            data = shape.children.get(officeart.CLIENT_DATA)
            if not (drawn := data and self._by_offset.get(data.end)):
                self._objects.append(drawn := _DrawingObject())
            drawn.corner, is_flat = (
                _under_box(anchor, heights) if anchor and drawn.state is not None else (corner, False)
            )
            drawn.hidden = shape.hidden or is_flat
            drawn.text = drawn.text or shape.word_art
            drawn.pictures += self._pictures(shape, drawn)

    def _pictures(self, shape: officeart.Shape, drawn: _DrawingObject) -> list[Block]:
        if not (place := shape.picture or shape.fill_picture):
            return [Label(f"description: {shape.alt}")] if drawn.blocks and shape.alt.strip() else []
        return [_figure(self._book.pictures, place, shape)]


def _row_heights(book: Workbook, sheet: Substream) -> dict[int, float]:
    """The height of each row in points (2.4.221)."""
    rows = (struct.unpack_from("<H4xH4xB", book.stream.body(record).ljust(13, b"\0")) for record in sheet.of(types.ROW))
    return {row: 0 if flags & HIDDEN_ROW else (twips & 0x7FFF) / 20 for row, twips, flags in rows}


def _under_box(anchor: officeart.Record, heights: dict[int, float]) -> tuple[Position, bool]:
    """The cell under a control's box, and whether it has no height. It often starts at the end of the cell before.

    2.5.193: an offset is in 1024ths of a column, or in 256ths of a row.
    """
    left, into_left, top, into_top, right, _, bottom, into_bottom = (anchor.integer(at, 2) for at in range(2, 18, 2))
    start, end = (into / 256 * heights.get(row, USUAL_HEIGHT) for row, into in ((top, into_top), (bottom, into_bottom)))
    row, is_flat = middle_row(top, bottom, start, end, heights)
    return (row + 1, left + (right > left and into_left > _END_OF_COLUMN) + 1), is_flat


def _figure(store: officeart.BlipStore, place: int, shape: officeart.Shape) -> Block:
    try:
        return crops.as_shown_by(shape, store.figure(place, shape.alt))
    except DamagedError as error:
        return damaged("picture", error)


def _header_pictures(book: Workbook, sheet: Substream) -> list[Block]:
    """The pictures in print headers, which are a drawing with its own store of pictures (2.4.138)."""

    def joined(records: Substream) -> bytes:
        return b"".join([book.stream.fields(record).data[14:] for record in records.of(types.HEADER_PICTURES)])

    shapes = [officeart.Shape(found) for found in officeart.walk(joined(sheet)) if found.type == officeart.SHAPE]
    store = officeart.BlipStore(officeart.record_at(joined(book.stream.globals), 0) if shapes else None, book.limits)
    return [_figure(store, shape.picture, shape) for shape in shapes if shape.picture]


def _text_box(drawn: _DrawingObject) -> list[Block]:
    text = drawn.text
    if not text.strip():
        return []
    if isinstance(text, RichText) and text.spans:
        return [Box([Paragraph(str(text), text.spans)], label=drawn.label)]
    lines = [text] if drawn.is_control else text.split("\n")
    return [Box([Paragraph(line) for line in lines if line.strip()], label=drawn.label)]


_READERS = {
    types.DRAWING: _Drawing._piece,
    types.OBJECT: _Drawing._object,
    types.TEXT_OBJECT: _Drawing._text,
    types.IMAGE: _Drawing._image,
    types.BACKGROUND: _Drawing._image,
}
