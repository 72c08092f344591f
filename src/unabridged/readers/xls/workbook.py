"""The workbook's own records ([MS-XLS] 2.1.7.20.3): the sheets in order, and what they share."""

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
from unabridged.readers.xls.styles import Styles
from unabridged.source import Source

if TYPE_CHECKING:
    from unabridged.parsers.officeart import BlipStore
    from unabridged.readers.families.drawing.objects import Embedded
    from unabridged.readers.families.sheets.formula_tokens import Scope

_MODULE = 6
_OBJECT_STORAGE = "MBD"  # 2.1.7.5
_STORES = {types.CACHED_CELLS: "externalLink", types.PIVOT_CACHE: "pivotCacheDefinition"}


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
    """A sheet as the workbook lists it."""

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
