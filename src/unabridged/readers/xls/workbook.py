"""The workbook's own records ([MS-XLS] 2.1.7.20.3): the sheets in order, and the styles and strings they share."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Notice
from unabridged.model.gaps import damaged
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8
from unabridged.parsers.biff.stream import Record, Stream
from unabridged.readers.families.sheets.binary import StyleFormatters, with_runs
from unabridged.readers.families.sheets.workbook import store_notice
from unabridged.source import Source

if TYPE_CHECKING:
    from unabridged.parsers.officeart import BlipStore
    from unabridged.readers.families.drawing.objects import Embedded
    from unabridged.readers.families.sheets.formula_tokens import Scope

import struct
from contextlib import suppress

from unabridged.parsers.biff.stream import Substream
from unabridged.readers.families.drawing.colors import WHITE
from unabridged.readers.families.sheets.binary import font_styles
from unabridged.readers.families.sheets.cell_styles import FULL_TINT, PALETTE, CellStyle, Colour, Colours, tinted
from unabridged.readers.families.sheets.number_formats import BUILT_IN
from unabridged.readers.families.sheets.rich_text import Font

_SOLID = 1
# 2.5.108: the properties of a style that Excel 2007 adds, and the kinds of their colours.
_FILL_COLOUR, _TEXT_COLOUR = 4, 13
_STATED, _THEMED = 2, 3

_MODULE = 6
_OBJECT_STORAGE = "MBD"  # 2.1.7.5
_STORES = {types.CACHED_CELLS: "externalLink", types.PIVOT_CACHE: "pivotCacheDefinition"}


class Styles:
    """The cell styles (2.4.353) and number formats (2.4.126) of a workbook, or of one sheet of Excel 4."""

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


class Tab(NamedTuple):
    """A sheet, and where its records lie in the stream."""

    number: int  # counted from 1
    name: str
    #: Its bytes lie between these. The start is None when the stream lacks the sheet.
    start: int | None
    end: int
    hidden: bool
    #: Excel 5's code modules are listed as sheets.
    is_module: bool


class _SheetRecord(NamedTuple):
    start: int
    name: str = ""
    hidden: bool = False
    is_module: bool = False


class Workbook:
    """An open xls workbook."""

    def __init__(self, source: Source) -> None:
        self.stream = source.shared(Stream)
        self.limits = source.options.limits
        self._rounds = source.options.numbers == "shown"
        listed = list(self._listed()) if self.stream.is_workbook else [_SheetRecord(0)]
        starts = [*self._starts(listed)]
        starts += [None] * (len(listed) - len(starts))
        if not starts:
            raise DamagedError("the workbook lists no sheet, and none can be found. Get an intact copy of the file.")
        ends = [*sorted(start for start in starts if start is not None), len(self.stream.data)]
        names = UniqueNames()
        self.tabs: list[Tab] = []
        for number, start in enumerate(starts, 1):
            entry = listed[number - 1] if number <= len(listed) else _SheetRecord(0)
            name = names.claim(entry.name if entry.name.strip() else f"Sheet{number}")
            end = ends[bisect_right(ends, start or 0)]
            self.tabs.append(Tab(number, name, start, end, entry.hidden, entry.is_module))

    def notices(self) -> Iterator[Block]:
        found = self.stream.globals
        yield from (store_notice(store) for type, store in _STORES.items() if type in found)
        if self.stream.version < BIFF8 and not self.stream.stated_codec:
            yield Notice("the workbook names no code page, so its text is read as windows-1252; --encoding overrides")
        is_broken = types.EOF not in found or max(found.places) > types.LAST
        if is_broken and self.stream.version > 4 and self.stream.is_workbook:
            yield damaged("the workbook's styles and list of sheets", "their records are broken")

    def formats(self, tab: Tab) -> StyleFormatters:
        if self.stream.version == 4 and tab.start:  # each sheet of an Excel 4 workbook has its own
            return self._formats_of(Styles(self.stream, self.stream.substream(tab.start, tab.end)))
        return self._formats

    @cached_property
    def strings(self) -> Sequence[str]:
        """The shared strings. One of white space is empty."""
        texts, runs = self.stream.strings
        found = ["" if text.isspace() else text for text in texts]
        for at in runs:
            found[at] = with_runs(found[at], runs[at], self.styles.fonts)
        return found

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.stream, self.stream.globals)

    @property
    def is_from_library(self) -> bool:
        """Whether a library wrote the file. Excel 2000 and later state their version, and LibreOffice signs "Calc"."""
        found = self.stream.globals
        is_calc = any(self.stream.body(record)[3:8] == b"Calc " for record in found.of(types.WRITER))
        return self.stream.version >= 5 and types.RECALC_ID not in found and not is_calc

    @cached_property
    def scope(self) -> "Scope":
        from unabridged.readers.xls.names import workbook_scope

        return workbook_scope(self.stream, [tab.name for tab in self.tabs])

    @cached_property
    def pictures(self) -> "BlipStore":
        from unabridged.parsers.officeart import BlipStore, record_at

        found = self.stream.globals.of(types.DRAWING_GROUP)
        return BlipStore(record_at(b"".join([self.stream.fields(record).data for record in found]), 0), self.limits)

    @cached_property
    def objects(self) -> "dict[str, Embedded]":
        """The embedded objects, by the name of their storage."""
        compound = self.stream.compound
        if not compound or not (names := [n for n in compound.names() if n.upper().startswith(_OBJECT_STORAGE)]):
            return {}
        from unabridged.readers.families.drawing.objects import stored_object

        return {name.upper(): stored_object(compound, name, f"object{at}") for at, name in enumerate(names, 1)}

    @cached_property
    def controls(self) -> bytes:
        """The properties of the ActiveX controls (2.1.7.3)."""
        compound = self.stream.compound
        return compound.read("Ctls") if compound and "Ctls" in compound else b""

    def names(self) -> Mapping[str, str]:
        from unabridged.readers.xls.names import defined_names

        return defined_names(self.stream, self.scope)

    def attachments(self) -> list[Attachment]:
        return [found.attachment for found in self.objects.values() if found.attachment]

    def _listed(self) -> Iterator[_SheetRecord]:
        stream = self.stream
        if stream.version == 4:
            for record in (Record(*found) for found in stream.records(0) if found[0] == types.SHEET_HEADER_4):
                yield _SheetRecord(record.end, self._name(record, 4))
            return
        for record in stream.globals.of(types.BOUND_SHEET):
            head = stream.body(record).ljust(6, b"\0")
            yield _SheetRecord(
                int.from_bytes(head[:4], "little"), self._name(record, 6), head[4] & 3 > 0, head[5] == _MODULE
            )

    def _name(self, record: Record, at: int) -> str:
        try:
            return self.stream.fields(record, at).string(1)
        except DamagedError:
            return ""  # the sheet goes by its number

    def _starts(self, listed: Sequence[_SheetRecord]) -> Sequence[int | None]:
        """Where each sheet starts. If that is misstated, they follow the workbook's records in the list's order."""
        stream = self.stream
        if not stream.is_workbook:
            return [0]
        first = {entry.start: at for at, entry in reversed(list(enumerate(listed)))}
        stated = [
            entry.start if entry.start and first[entry.start] == at and stream.begins_at(entry.start) else None
            for at, entry in enumerate(listed)
        ]
        if stated and None not in stated:
            return stated
        walked = list(stream.substreams(0))[1:]
        if len(walked) >= max(len(stated), 1):
            return walked
        return stated if any(stated) else stream.likely_substreams()

    @cached_property
    def _formats(self) -> StyleFormatters:
        return self._formats_of(self.styles)

    def _formats_of(self, styles: Styles) -> StyleFormatters:
        return StyleFormatters(styles.cell_style, styles.date1904, self._rounds)
