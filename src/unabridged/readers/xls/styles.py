"""The cell styles ([MS-XLS] 2.4.353), with the number format (2.4.126), font and fill of each."""

import struct
from contextlib import suppress
from functools import cached_property

from unabridged.errors import DamagedError
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8
from unabridged.parsers.biff.stream import Record, Stream, Substream
from unabridged.readers.families.drawing.colors import WHITE
from unabridged.readers.families.sheets.binary import font_styles
from unabridged.readers.families.sheets.cell_styles import FULL_TINT, PALETTE, CellStyle, Colour, Colours, tinted
from unabridged.readers.families.sheets.number_formats import BUILT_IN
from unabridged.readers.families.sheets.rich_text import Font

_SOLID = 1
# 2.5.108: the properties of a style that Excel 2007 adds, and the kinds of their colours.
_FILL_COLOUR, _TEXT_COLOUR = 4, 13
_STATED, _THEMED = 2, 3


class Styles:
    """The styles of a workbook, or of one sheet of Excel 4."""

    def __init__(self, stream: Stream, records: Substream) -> None:
        self._stream = stream
        self._records = records
        self._formats: dict[int, Record] = {}
        for place, record in enumerate(records.of(types.FORMAT_2, types.FORMAT)):
            is_numbered = record.type == types.FORMAT and stream.version >= 5  # before Excel 5, they go by place
            self._formats[int.from_bytes(stream.body(record)[:2], "little") if is_numbered else place] = record
        self._styles = records.starts(types.XF, types.XF_3, types.XF_4)
        system = records.of(types.DATE_1904) or stream.globals.of(types.DATE_1904)
        self.date1904 = any(stream.body(record).startswith(b"\1") for record in system)
        own = b"".join([stream.body(record)[2:] for record in records.of(types.PALETTE)[:1]])
        palette = [int.from_bytes(own[at : at + 3]) for at in range(0, len(own) - 3, 4)]
        self._colours = Colours([*PALETTE[:8], *palette] if palette else ())

    @cached_property
    def fonts(self) -> dict[int, Font]:
        """The fonts by number. No font has the number 4 (2.5.129)."""
        fonts = {}
        for at, start in enumerate(self._records.starts(types.FONT, types.FONT_3)):
            flags, colour, script = struct.unpack("<2xBxH2xB", self._stream.data[start : start + 9].ljust(9, b"\0"))
            is_new = self._stream.version >= 5
            fonts[at + (at >= 4)] = Font(font_styles(flags, script * is_new), self._colours.indexed(colour))
        return fonts

    def cell_style(self, style: int) -> CellStyle | None:
        """The style of this number, or None if the workbook lacks it. `~n` is the number format n alone."""
        if style < 0:
            return CellStyle(self._code(~style))
        if style >= len(self._styles):
            return None
        version = self._stream.version
        body = self._stream.data[self._styles[style] : self._styles[style] + 20].ljust(20, b"\0")
        if version < 5:
            return CellStyle(self._code(body[1]), self.fonts.get(body[0], Font()), None)
        number, code = struct.unpack_from("<HH", body)
        pattern, colour = (body[17] >> 2, body[18] & 0x7F) if version == BIFF8 else (body[10] & 0x3F, body[8] & 0x7F)
        font, exact = self.fonts.get(number, Font()), self._exact_colours(style)
        fill = exact.get(_FILL_COLOUR, self._colours.indexed(colour)) if pattern == _SOLID else None
        font = font._replace(colour=exact.get(_TEXT_COLOUR, font.colour))
        return CellStyle(self._code(code), font, fill if pattern else WHITE)

    def _code(self, number: int) -> str:
        if record := self._formats.get(number):
            with suppress(DamagedError):
                return self._stream.fields(record, 2 if record.type == types.FORMAT else 0).label()
        return BUILT_IN.get(number, "")

    def _exact_colours(self, style: int) -> dict[int, Colour]:
        """The colours that Excel 2007 adds to a style (2.4.355). The palette's nearest may be the same for two."""
        found: dict[int, Colour] = {}
        if (record := self._extensions.get(style)) is None:
            return found
        fields = self._stream.fields(record, 18)
        with suppress(DamagedError):
            for _ in range(fields.number()):
                type, size = fields.unpack("<HH")
                kind, tint, value = struct.unpack_from("<Hh3s", fields.take(max(size - 4, 0)).ljust(7, b"\0"))
                if kind in (_STATED, _THEMED):
                    colour = int.from_bytes(value) if kind == _STATED else self._colours.themed(value[0])
                    found[type] = tinted(colour, tint / FULL_TINT)
        return found

    @cached_property
    def _extensions(self) -> dict[int, Record]:
        data = self._stream.data
        found = self._records.of(types.XF_EXTENSION)
        return {int.from_bytes(data[one.start + 14 : one.start + 16], "little"): one for one in found}
