"""The workbook part ([MS-XLSB] 2.1.7.61): the sheets in order, and the styles and strings that they share."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.binary import StyleFormatters, with_runs
from unabridged.readers.families.sheets.package import Tab

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.formula_tokens import Scope

import struct
from collections.abc import Iterable

from unabridged.readers.families.drawing.colors import WHITE
from unabridged.readers.families.sheets.binary import font_styles
from unabridged.readers.families.sheets.cell_styles import FULL_TINT, CellStyle, Colour, Colours, tinted
from unabridged.readers.families.sheets.number_formats import BUILT_IN
from unabridged.readers.families.sheets.rich_text import Font

_INDEXED, _STATED, _THEMED = 1, 2, 3
_NO_PATTERN, _SOLID = bytes(4), b"\1\0\0\0"
#: A BrtDXF's XFProp for a strike: its type, its size, and that it is on.
_STRUCK = struct.pack("<HHB", 0x1D, 5, 1)

_CALCULATION_FLAGS = 24


class Styles:
    """A workbook's styles (2.1.7.50), as far as they can be read. Each cell that lacks its style reports that."""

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


class Workbook:
    """An open xlsb workbook."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.tabs: list[Tab] = []
        #: Why some of the workbook part can't be read.
        self.fault = ""
        self.records: list[tuple[int, bytes]] = []
        package.limits.check("parsed_bytes", package.archive.size(package.main), "the workbook part's size in bytes")
        try:
            self.records.extend(parts.records(package, package.main))
        except DamagedError as error:
            self.fault = str(error)
        names = UniqueNames()
        for number, body in enumerate((body for type, body in self.records if type == parts.SHEET), 1):
            hidden, (id, name) = any(body[:4]), _id_and_name(body)
            name = names.claim(name if name.strip() else f"Sheet{number}")
            link = package.relationships(package.main).get(id)
            self.tabs.append(Tab(number, name, link.target if link else "", hidden, hidden and not id))
        if not self.tabs:
            raise DamagedError(f"{self.fault or 'the workbook lists no sheet'}. Get an intact copy of the file.")
        self._strings: list[str] = []
        self._unread = (body for type, body in self._linked("sharedStrings") if type == parts.STRING_ITEM)
        self._strings_fault = "the workbook has no shared string of that number"

    def string(self, number: int) -> str:
        """A shared string, or "" for white space. The table is read only as far as the highest entry asked for."""
        try:
            while number >= len(self._strings):
                self._strings.append(self.rich_text(next(self._unread)))
        except (StopIteration, DamagedError) as error:
            self._unread.close()  # the entries after a damaged one would have the wrong numbers
            self._strings_fault = str(error) or self._strings_fault
            raise DamagedError(self._strings_fault) from None
        return self._strings[number]

    def rich_text(self, body: bytes, at: int = 0) -> str:
        text, runs = parts.fields(body, at).rich_string()
        if text.isspace():
            return ""
        return with_runs(text, runs, self.styles.fonts) if runs else text

    @cached_property
    def scope(self) -> "Scope":
        from unabridged.readers.xlsb.names import read_scope

        return read_scope(self.package, self.records, {tab.name: tab.part for tab in self.tabs})

    def names(self) -> dict[str, str]:
        from unabridged.readers.xlsb.names import defined_names, table_ranges

        sheets = {tab.name: tab.part for tab in self.tabs}
        return dict([*defined_names(self.records, self.scope), *table_ranges(self.package, sheets, self.scope)])

    @cached_property
    def styles(self) -> Styles:
        return Styles(self._linked("styles"), self.package)

    @cached_property
    def formats(self) -> StyleFormatters:
        rounds = self.package.source.options.numbers == "shown"
        return StyleFormatters(self.styles.cell_style, self._is_set(parts.BOOK_PROPERTIES, 0), rounds)

    @property
    def asks_for_calculation(self) -> bool:
        """Whether it asks to be calculated when opened, and lacks Excel's chain of calculated cells."""
        has_chain = self.package.related(self.package.main, "calcChain")
        return self._is_set(parts.CALCULATION, _CALCULATION_FLAGS) and not has_chain

    def _is_set(self, wanted: int, at: int) -> bool:
        """Whether the lowest bit of the byte at this offset is set, in a record of this type."""
        return any(int.from_bytes(body[at : at + 1]) & 1 for type, body in self.records if type == wanted)

    def _linked(self, type: str) -> Iterator[tuple[int, bytes]]:
        return parts.records(self.package, next(iter(self.package.related(self.package.main, type)), f"xl/{type}.bin"))


def _id_and_name(body: bytes) -> tuple[str, str]:
    """The strings that end a BrtBundleSh (2.4.304). The beta of Excel 2007 wrote four more bytes before them."""
    for at in (8, 12):
        fields = parts.fields(body, at)
        with suppress(DamagedError):
            found = fields.string(), fields.string()
            if not fields.left:
                return found
    return "", ""
