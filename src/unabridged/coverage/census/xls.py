"""The census of an .xls file. It finds every substream, and counts each record by its type."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from unabridged.coverage.census import Census
from unabridged.coverage.census.margins import without_codes
from unabridged.coverage.census.objects import count_files
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8, Fields
from unabridged.parsers.biff.stream import Stream, Substream
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares with the reader the OLE library, the cutting of the stream into substreams and records, and "
    "the decoding of strings and shapes' properties, but none of its code for cells, drawings or charts."
)
_ALWAYS_FILLED = frozenset({types.NUMBER, types.RK, types.BOOL_ERR, types.INTEGER_2, types.NUMBER_2, types.BOOL_ERR_2})
_POINTS = frozenset({types.NUMBER, types.LABEL, types.BOOL_ERR})
_CODE_MODULE = b"\x06\x00"
_WORD_ART = b"\xc0\xc0"
_CATEGORIES = 2
# 2.5.133: how a formula's result ends when it is no number, and what its first byte then says.
_NO_NUMBER = b"\xff\xff"
_BOOLEAN, _ERROR, _EMPTY = 1, 2, 3
_OLD_TEXT_OBJECTS = (6, 7, 14)
#: The caption of a check box or option button stands in a cell, whose letters are not counted.
_SWITCHES = (11, 12)


def survey(source: Source) -> Census:
    stream = source.shared(Stream)
    count = partial(_count, stream, cache(partial(_blank_strings, stream)))
    counters = {f"the sheet at byte {start}": partial(count, start, end) for start, end in _sheets(stream)}
    return Census(counters, _INDEPENDENCE, partial(_count_embedded, stream))


def _count_embedded(stream: Stream) -> int:
    """Count the embedded files. An object's storage is named "MBD" and its id ([MS-XLS] 2.1.7.5)."""
    compound = stream.compound
    return count_files(compound, [name for name in compound.names() if name.startswith("MBD")]) if compound else 0


def _sheets(stream: Stream) -> Iterator[tuple[int, int]]:
    """The start and end of every substream, whether or not the workbook lists it."""
    if not stream.is_workbook:
        starts = [0]
    elif stream.version == 4:
        starts = [end for type, _, end in stream.records(0) if type == types.SHEET_HEADER_4]
    else:
        listed = {int.from_bytes(stream.body(r)[:4], "little") for r in stream.globals.of(types.BOUND_SHEET)}
        starts = sorted(filter(stream.begins_at, listed - {0}))
        if not listed.issuperset(stream.likely_substreams()):
            stretches = zip([0, *starts], [*starts, len(stream.data)], strict=True)
            starts = [start for stretch in stretches for start in stream.substreams(*stretch) if start]
    return zip(starts, [*starts[1:], len(stream.data)], strict=False)


def _blank_strings(stream: Stream) -> set[bytes]:
    return {at.to_bytes(4, "little") for at, text in enumerate(stream.strings.texts) if not text.strip()}


def _count(stream: Stream, blank_strings: Callable[[], set[bytes]], start: int, end: int) -> Tally:
    if stream.data[start + 6 : start + 8] == _CODE_MODULE:
        return Tally(sheets=1)
    count = _Count(stream, blank_strings)
    substreams = [sheet := stream.substream(start, end)]
    for records in substreams:
        count.add(records)
        substreams += records.inner.values()
    return of_text(*count.texts, *_margins(stream, sheet), cells=count.cells, sheets=1, images=count.images)


def _margins(stream: Stream, sheet: Substream) -> list[str]:
    """The texts of a sheet's print headers and footers. A chart inside the sheet is printed with these too."""
    texts = set()
    for record in sheet.of(types.HEADER, types.FOOTER, types.HEADER_FOOTER):
        if not (fields := stream.fields(record, 38 if record.type == types.HEADER_FOOTER else 0)).left:
            continue
        with suppress(DamagedError):  # the reader meets the same fault, and names it
            if record.type == types.HEADER_FOOTER:
                while fields.left:
                    texts.add(fields.string(2))
            else:
                texts.add(fields.label())
    return without_codes(texts)


class _Count:
    """The running count of one sheet's cells, images and texts."""

    def __init__(self, stream: Stream, blank_strings: Callable[[], set[bytes]]) -> None:
        self.cells = self.images = 0
        self.texts: list[str] = []
        self._stream = stream
        self._blank_strings = blank_strings
        self._names_series = self._name = self._is_switch = False

    def add(self, records: Substream) -> None:
        kinds = set(records.places)
        if types.CACHE_INDEX in records:
            self._points(records)
            kinds -= _POINTS
        self.cells += sum([len(records.places[type]) for type in kinds & _ALWAYS_FILLED])
        self.cells += sum([max(end - start - 4, 0) // 6 for _, start, end in records.of(types.MUL_RK)])
        self._shared_strings(records.starts(types.LABEL_SST))
        self._formulas(records)
        for record in records.of(*kinds & _COUNTERS.keys()):
            with suppress(DamagedError):  # the reader meets the same fault, and names it
                _COUNTERS[record.type](self, self._stream.fields(record))

    def _shared_strings(self, starts: list[int]) -> None:
        self.cells += len(starts)
        if starts and (blank := self._blank_strings()):
            data = self._stream.data
            self.cells -= sum([data[start + 6 : start + 10] in blank for start in starts])

    def _formulas(self, records: Substream) -> None:
        """Count the formulas' cells. One whose result is text is counted by the record that holds the text."""
        data, at = self._stream.data, 7 if self._stream.version == 2 else 6
        starts = records.starts(*types.FORMULAS)
        kinds = [data[start + at] for start in starts if data[start + at + 6 : start + at + 8] == _NO_NUMBER]
        # Excel writes an Index, and the libraries that leave formulas uncalculated do not.
        if kinds.count(_EMPTY) == len(starts) and types.INDEX not in records:
            self.cells += len(starts)
        else:
            self.cells += len(starts) - len(kinds) + kinds.count(_BOOLEAN) + kinds.count(_ERROR)

    def _points(self, chart: Substream) -> None:
        """Count a chart's data points. Each series has its own copy of the categories, or of some of them."""
        categories: dict[bytes, set[bytes]] = {}
        dimension = 0
        for record in chart.of(types.CACHE_INDEX, *_POINTS):
            fields = self._stream.fields(record)
            with suppress(DamagedError):
                if record.type == types.CACHE_INDEX:
                    dimension = fields.number()
                elif (dimension and self._stream.is_nan(record)) or (
                    record.type == types.LABEL and not fields.skip(6).string(2).strip()
                ):
                    continue
                elif dimension == _CATEGORIES:
                    categories.setdefault(fields.data[2:4], set()).add(fields.data[:2] + fields.data[6:])
                else:
                    self.cells += 1
        copies = list(map(frozenset, categories.values()))
        self.cells += sum(len(copy) for copy in set(copies) if not copy < copies[0])

    def _label(self, fields: Fields, at: int, count_bytes: int) -> None:
        self.cells += 1
        self.cells -= not fields.skip(at).string(count_bytes).strip()

    def _shape_text(self, fields: Fields) -> None:
        if (count := fields.skip(10).number()) and fields.breaks and not self._is_switch:
            fields.at = fields.breaks[0]
            self.texts.append(fields.characters(count))

    def _note(self, fields: Fields) -> None:
        if fields.version < BIFF8:
            self.texts.append(fields.data[6:].decode(fields.codec, "ignore"))

    def _object(self, fields: Fields) -> None:
        if fields.version == BIFF8:
            kind = fields.skip(4).number()
            self.images += kind == 8
            self._is_switch = kind in _SWITCHES
        elif fields.skip(4).number() in _OLD_TEXT_OBJECTS:
            # From the end: the text, padded to an even length, is followed by its runs and its formula.
            fields.at = 44 if fields.version == 5 else 40
            count, runs, formula = fields.unpack("<H2xH10xH")
            end = len(fields.data) - runs - (formula if fields.version == 5 else 0) - count % 2
            self.texts.append(fields.data[max(end - count, 0) : end].decode(fields.codec, "ignore"))

    def _word_art(self, fields: Fields) -> None:
        """Count WordArt. Its text is a shape's property, so only a piece that has the property's id is looked into."""
        if _WORD_ART in fields.data:
            from unabridged.parsers import officeart

            shapes = (officeart.Shape(found) for found in officeart.walk(fields.data) if found.type == officeart.SHAPE)
            self.texts += [shape.word_art for shape in shapes]

    def _image(self, fields: Fields) -> None:
        self.images += 1

    def _chart_text(self, fields: Fields) -> None:
        text = fields.skip(2).string(1)
        self._name = self._names_series and bool(text.strip())
        self.cells += self._name
        self.texts.append("" if self._name else text)

    def _owner(self, fields: Fields, is_series: bool) -> None:
        self._names_series, self._name = is_series, False

    def _trend_line(self, fields: Fields) -> None:
        """Note that the last name was a trend line's, and so is no heading of a column."""
        self.cells -= self._name
        self._name = False


_COUNTERS: dict[int, Callable[[_Count, Fields], None]] = {
    **dict.fromkeys([types.LABEL, types.RICH_LABEL], partial(_Count._label, at=6, count_bytes=2)),
    types.LABEL_2: partial(_Count._label, at=7, count_bytes=1),
    types.STRING: partial(_Count._label, at=0, count_bytes=2),
    types.STRING_2: partial(_Count._label, at=0, count_bytes=1),
    types.TEXT_OBJECT: _Count._shape_text,
    types.DRAWING: _Count._word_art,
    types.NOTE: _Count._note,
    types.OBJECT: _Count._object,
    **dict.fromkeys([types.IMAGE, types.BACKGROUND], _Count._image),
    types.SERIES_TEXT: _Count._chart_text,
    types.SERIES: partial(_Count._owner, is_series=True),
    types.CHART_TEXT: partial(_Count._owner, is_series=False),
    types.SERIES_PARENT: _Count._trend_line,
}
