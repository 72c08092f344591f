"""The cell styles ([MS-XLSB] 2.1.7.50), with the number format, font and fill of each."""

import struct
from collections.abc import Iterable
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.colors import WHITE
from unabridged.readers.families.sheets.binary import font_styles
from unabridged.readers.families.sheets.cell_styles import FULL_TINT, CellStyle, Colour, Colours, tinted
from unabridged.readers.families.sheets.number_formats import BUILT_IN
from unabridged.readers.families.sheets.rich_text import Font

_INDEXED, _STATED, _THEMED = 1, 2, 3
_NO_PATTERN, _SOLID = bytes(4), b"\1\0\0\0"
#: A BrtDXF's XFProp for a strike: its type, its size, and that it is on.
_STRUCK = struct.pack("<HHB", 0x1D, 5, 1)


class Styles:
    """A workbook's styles, as far as they can be read. Each cell that lacks its style reports that."""

    def __init__(self, records: Iterable[tuple[int, bytes]], package: Package) -> None:
        self._codes = dict(BUILT_IN)
        self._styles: list[bytes] = []
        kept: dict[int, list[bytes]] = {parts.FONT: [], parts.FILL: [], parts.PALETTE_COLOUR: []}
        kept[parts.DIFFERENTIAL_FORMAT] = []
        of_cells = False
        with suppress(DamagedError):
            for type, body in records:
                if type == parts.FORMAT:
                    self._codes[int.from_bytes(body[:2], "little")] = parts.fields(body, 2).string()
                elif type in kept:
                    kept[type].append(body.ljust(20, b"\0"))
                elif type == parts.XF and of_cells:
                    self._styles.append(body)
                of_cells = type == parts.BEGIN_CELL_XFS or (of_cells and type != parts.END_CELL_XFS)
        self._colours = Colours([int.from_bytes(body[:3]) for body in kept[parts.PALETTE_COLOUR]], package)
        self._fills = kept[parts.FILL]
        #: The numbers of the conditional formats that strike.
        self.striking = {number for number, body in enumerate(kept[parts.DIFFERENTIAL_FORMAT]) if _STRUCK in body[6:]}
        self.fonts = {
            number: Font(font_styles(body[2], body[6]), self._colour(body, 12))
            for number, body in enumerate(kept[parts.FONT])
        }

    def cell_style(self, style: int) -> CellStyle | None:
        if style >= len(self._styles):
            return None
        number, font, fill = struct.unpack_from("<2x3H", self._styles[style].ljust(8, b"\0"))
        return CellStyle(self._codes.get(number, ""), self.fonts.get(font, Font()), self._fill(fill))

    def _fill(self, number: int) -> Colour:
        if number >= len(self._fills) or (body := self._fills[number]).startswith(_NO_PATTERN):
            return WHITE
        return self._colour(body, 4) if body.startswith(_SOLID) else None

    def _colour(self, body: bytes, at: int) -> Colour:
        """Decodes a BrtColor."""
        flags, index, tint, stated = struct.unpack_from("<BBh3s", body, at)
        kind = flags >> 1
        named = {_INDEXED: self._colours.indexed, _THEMED: self._colours.themed}.get(kind)
        return tinted(named(index) if named else int.from_bytes(stated) if kind == _STATED else None, tint / FULL_TINT)
