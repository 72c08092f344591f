"""What floats over a sheet: notes, text boxes, form controls, pictures, charts and embedded objects.

From BIFF8 on, the pieces of one OfficeArt drawing lie between the records of its objects ([MS-XLS] 2.4.170). An Obj
record follows the piece in which its shape's client data ends, and its text or chart follows it.
"""

import struct

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Label, Paragraph
from unabridged.model.gaps import damaged
from unabridged.parsers import officeart
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8, Fields
from unabridged.parsers.biff.substream import Record, Substream
from unabridged.readers.families.sheets.binary import reference, with_runs
from unabridged.readers.families.sheets.marks import RichText
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.notes import CellNotes, paragraphs
from unabridged.readers.families.sheets.switches import USUAL_HEIGHT, Switch, Switches, middle_row
from unabridged.readers.xls.cells import HIDDEN_ROW
from unabridged.readers.xls.objects import Drawn, image, old_notes, read_object, read_old_object
from unabridged.readers.xls.workbook import Tab, Workbook

#: A chart lies in a sheet, and one may lie in a chart sheet.
_DEEPEST = 8
#: In 1024ths. The box of a control that starts later than this lies in the next column.
_END_OF_COLUMN = 870


def read_drawings(
    book: Workbook, tab: Tab, sheet: Substream, notes: CellNotes, switches: Switches, depth: int = 1
) -> list[Block]:
    """The blocks from top to bottom, by the cells that they are anchored to. Notes and switches are set apart."""
    if depth > _DEEPEST:
        raise DamagedError("it lies inside more charts than any program writes")
    drawing = _Drawing(book, tab, notes, switches)
    drawing.read(sheet, depth)
    blocks = [*drawing.blocks(), *(_header_pictures(book, sheet) if types.HEADER_PICTURES in sheet else ())]
    if types.CHART not in sheet:
        return blocks
    from unabridged.readers.xls.charts import read_chart

    return [read_chart(book, tab, sheet, blocks)]


class _Drawing:
    def __init__(self, book: Workbook, tab: Tab, notes: CellNotes, switches: Switches) -> None:
        self._switches = switches
        self._book = book
        self._tab = tab
        self._notes = notes
        self._art = bytearray()
        self._objects: list[Drawn] = []
        self._by_offset: dict[int, Drawn] = {}

    def read(self, sheet: Substream, depth: int) -> None:
        for record in sheet.of(*_READERS, *types.BOFS):
            try:
                if inner := sheet.inner.get(record.start):
                    self._latest().blocks += read_drawings(
                        self._book, self._tab, inner, self._notes, self._switches, depth + 1
                    )
                else:
                    _READERS[record.type](self, record, self._book.stream.fields(record))
            except DamagedError as error:
                self._objects.append(Drawn(blocks=[damaged("drawing", error)]))
        self._read_notes([self._book.stream.fields(record) for record in sheet.of(types.NOTE)])
        self._read_shapes(sheet)
        for drawn in self._objects:
            if drawn.state is not None:
                self._switches.add(Switch(drawn.corner, drawn.state, drawn.text, drawn.hidden))
                drawn.text = ""

    def blocks(self) -> list[Block]:
        found = []
        for drawn in sorted(self._objects, key=lambda drawn: (drawn.is_control, drawn.corner)):
            for block in [*drawn.pictures, *drawn.blocks, *_text_box(drawn)]:
                block.locator = block.locator or f"{column_letters(drawn.corner[1])}{drawn.corner[0]}"
                found.append(block)
        return found

    def _latest(self) -> Drawn:
        if not self._objects:
            self._objects.append(Drawn())
        return self._objects[-1]

    def _piece(self, record: Record, fields: Fields) -> None:
        self._art += fields.data

    def _object(self, record: Record, fields: Fields) -> None:
        if fields.version < BIFF8:
            self._objects.append(read_old_object(fields, self._book))
            return
        offset, size = len(self._art), record.end - record.start
        self._art += fields.data[size:]  # Excel carries a long drawing on in Continue records, whatever they follow
        self._objects.append(drawn := read_object(Fields(fields.data[:size], BIFF8), self._book))
        self._by_offset[offset] = drawn

    def _text(self, record: Record, fields: Fields) -> None:
        """2.4.329: the characters start in the first Continue record, and their runs in another."""
        count, run_bytes = fields.unpack("<10xHH")
        fields.at = record.end - record.start
        if count:
            text, runs = fields.characters(count), fields.data[fields.at : fields.at + run_bytes]
            runs = b"".join([runs[at : at + 4] for at in range(0, len(runs), 8)])
            if self._latest().text:
                self._objects.append(Drawn())
            self._latest().text = with_runs(text, runs, self._book.styles.fonts)
            fields.skip(run_bytes)
        self._art += fields.data[fields.at :]

    def _image(self, record: Record, fields: Fields) -> None:
        self._objects.append(Drawn(corner=self._latest().corner, pictures=[image(fields)]))

    def _read_notes(self, records: list[Fields]) -> None:
        if self._book.stream.version < BIFF8:
            for cell, text in old_notes(records):
                self._notes.add_note(cell, "", paragraphs(text))
            return
        by_id: dict[int, list[Drawn]] = {}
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
        """A shape in a group has no anchor of its own, and takes that of the group."""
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
                self._objects.append(drawn := Drawn())
            drawn.corner, is_flat = (
                _under_box(anchor, heights) if anchor and drawn.state is not None else (corner, False)
            )
            drawn.hidden = shape.hidden or is_flat
            drawn.text = drawn.text or shape.word_art
            drawn.pictures += self._pictures(shape, drawn)

    def _pictures(self, shape: officeart.Shape, drawn: Drawn) -> list[Block]:
        if not (place := shape.picture or shape.fill_picture):
            return [Label(f"description: {shape.alt}")] if drawn.blocks and shape.alt.strip() else []
        return [_figure(self._book.pictures, place, shape.alt)]


def _row_heights(book: Workbook, sheet: Substream) -> dict[int, float]:
    """In points (2.4.221)."""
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


def _figure(store: officeart.BlipStore, place: int, alt: str) -> Block:
    try:
        return store.figure(place, alt)
    except DamagedError as error:
        return damaged("picture", error)


def _header_pictures(book: Workbook, sheet: Substream) -> list[Block]:
    """2.4.138: they are a drawing of their own, with its own store of pictures."""

    def joined(records: Substream) -> bytes:
        return b"".join([book.stream.fields(record).data[14:] for record in records.of(types.HEADER_PICTURES)])

    shapes = [officeart.Shape(found) for found in officeart.walk(joined(sheet)) if found.type == officeart.SHAPE]
    store = officeart.BlipStore(officeart.record_at(joined(book.stream.globals), 0) if shapes else None, book.limits)
    return [_figure(store, shape.picture, shape.alt) for shape in shapes if shape.picture]


def _text_box(drawn: Drawn) -> list[Block]:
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
