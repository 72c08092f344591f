"""The census of an .xls file. It goes through the stream from end to end, and counts each record by its type."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial

from unabridged.containers.biff import types
from unabridged.containers.biff.fields import BIFF8, Fields
from unabridged.containers.biff.stream import Record, Stream
from unabridged.coverage.census import Census
from unabridged.coverage.census.margins import count_margins
from unabridged.coverage.census.objects import count_files
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares with the reader the OLE library, the cutting of the stream into records, and the decoding of "
    "strings and shapes' properties, but none of its code for sheets, cells, drawings or charts."
)
_ALWAYS_FILLED = frozenset({types.NUMBER, types.RK, types.BOOL_ERR, types.INTEGER_2, types.NUMBER_2, types.BOOL_ERR_2})
_CODE_MODULE = b"\x06\x00"
_WORD_ART = b"\xc0\xc0"
_CATEGORIES = 2
_OLD_TEXT_OBJECTS = (6, 7, 14)


def survey(source: Source) -> Census:
    stream = source.container(Stream)
    counters = {f"the sheet at byte {start}": partial(_count, stream, start, end) for start, end in _sheets(stream)}
    return Census(counters, _INDEPENDENCE, partial(_count_embedded, stream))


def _count_embedded(stream: Stream) -> int:
    """An object's storage is named "MBD" and its id ([MS-XLS] 2.1.7.5)."""
    compound = stream.compound
    return count_files(compound, [name for name in compound.names() if name.startswith("MBD")]) if compound else 0


def _sheets(stream: Stream) -> Iterator[tuple[int, int]]:
    """Every substream, listed or not."""
    if not stream.is_workbook:
        starts = [0]
    elif stream.version == 4:
        starts = [end for type, _, end in stream.records(0) if type == types.SHEET_HEADER_4]
    else:
        listed = {int.from_bytes(stream.body(r)[:4], "little") for r in stream.globals.get(types.BOUND_SHEET, ())}
        starts = sorted(filter(stream.begins_at, listed - {0}))
        if not listed.issuperset(stream.likely_substreams()):
            stretches = zip([0, *starts], [*starts, len(stream.data)], strict=True)
            starts = [start for stretch in stretches for start in stream.substreams(*stretch) if start]
    return zip(starts, [*starts[1:], len(stream.data)], strict=False)


def _count(stream: Stream, start: int, end: int) -> Tally:
    if stream.data[start + 6 : start + 8] == _CODE_MODULE:
        return Tally(sheets=1)
    count = _Count(stream)
    count.walk(start, end)
    cells = count.cells + (0 if count.calculated else count.empty_results)
    return of_text(*count.texts, cells=cells, sheets=1, images=count.images) + count_margins(count.margins)


class _Count:
    def __init__(self, stream: Stream) -> None:
        self.cells = self.images = self.empty_results = 0
        self.calculated = False
        self.texts: list[str] = []
        self.margins: set[str] = set()
        self._stream = stream
        self._depth = 0
        self._names_series = self._name = False
        self._dimension = 0
        self._categories: dict[bytes, set[bytes]] = {}

    def walk(self, start: int, end: int) -> None:
        stream, data = self._stream, self._stream.data
        for record in stream.records(start, end):
            type = record[0]
            if self._dimension and stream.is_nan(Record(*record)):
                continue
            if self._dimension == _CATEGORIES and type in (types.NUMBER, types.LABEL, types.BOOL_ERR):
                self._category(stream.fields(Record(*record)), type)
            elif type in _ALWAYS_FILLED:
                self.cells += 1
            elif type == types.LABEL_SST:
                self.cells += data[record[1] + 6 : record[2]] not in self._blank_strings
            elif type == types.MUL_RK:
                self.cells += max(record[2] - record[1] - 4, 0) // 6
            elif type in _COUNTERS:
                with suppress(DamagedError):  # the reader meets the same fault, and names it
                    _COUNTERS[type](self, stream.fields(Record(*record)))
                if not self._depth:
                    break

    @cached_property
    def _blank_strings(self) -> set[bytes]:
        return {at.to_bytes(4, "little") for at, text in enumerate(self._stream.strings.texts) if not text.strip()}

    def _begin(self, fields: Fields) -> None:
        self._depth += 1

    def _end(self, fields: Fields) -> None:
        """Each series of a chart has its own copy of the categories, or of some of them."""
        copies = list(map(frozenset, self._categories.values()))
        self.cells += sum(len(copy) for copy in set(copies) if not copy < copies[0])
        self._categories, self._dimension = {}, 0
        self._depth -= 1

    def _category(self, fields: Fields, type: int) -> None:
        with suppress(DamagedError):
            if type != types.LABEL or fields.skip(6).string(2).strip():
                self._categories.setdefault(fields.data[2:4], set()).add(fields.data[:2] + fields.data[6:])

    def _label(self, fields: Fields, at: int, count_bytes: int) -> None:
        self.cells += 1
        self.cells -= not fields.skip(at).string(count_bytes).strip()

    def _formula(self, fields: Fields) -> None:
        """One whose result is text is counted by the record that holds the text."""
        result = fields.skip(7 if fields.version == 2 else 6).take(8)
        kind = result[0] if result.endswith(b"\xff\xff") else None
        self.cells += kind in (None, 1, 2)
        self.empty_results += kind == 3
        self.calculated |= kind != 3

    def _index(self, fields: Fields) -> None:
        """Excel writes one, and the libraries that leave formulas uncalculated do not."""
        self.calculated = True

    def _margin(self, fields: Fields) -> None:
        if self._depth == 1 and fields.left:  # a chart inside a sheet is printed with the sheet's
            self.margins.add(fields.label())

    def _other_margins(self, fields: Fields) -> None:
        fields.skip(38)
        while self._depth == 1 and fields.left:
            self.margins.add(fields.string(2))

    def _shape_text(self, fields: Fields) -> None:
        if (count := fields.skip(10).number()) and fields.breaks:
            fields.at = fields.breaks[0]
            self.texts.append(fields.characters(count))

    def _note(self, fields: Fields) -> None:
        if fields.version < BIFF8:
            self.texts.append(fields.data[6:].decode(fields.codec, "ignore"))

    def _object(self, fields: Fields) -> None:
        if fields.version == BIFF8:
            self.images += fields.skip(4).number() == 8
        elif fields.skip(4).number() in _OLD_TEXT_OBJECTS:
            # From the end: the text, padded to an even length, is followed by its runs and its formula.
            fields.at = 44 if fields.version == 5 else 40
            count, runs, formula = fields.unpack("<H2xH10xH")
            end = len(fields.data) - runs - (formula if fields.version == 5 else 0) - count % 2
            self.texts.append(fields.data[max(end - count, 0) : end].decode(fields.codec, "ignore"))

    def _word_art(self, fields: Fields) -> None:
        """Its text is a shape's property, so only a piece that has the property's id is looked into."""
        if _WORD_ART in fields.data:
            from unabridged.containers import officeart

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
        """Its name is no heading of a column."""
        self.cells -= self._name
        self._name = False

    def _cache(self, fields: Fields) -> None:
        self._dimension = fields.number()


_COUNTERS: dict[int, Callable[[_Count, Fields], None]] = {
    **dict.fromkeys(types.BOFS, _Count._begin),
    types.EOF: _Count._end,
    types.INDEX: _Count._index,
    **dict.fromkeys([types.LABEL, types.RICH_LABEL], partial(_Count._label, at=6, count_bytes=2)),
    types.LABEL_2: partial(_Count._label, at=7, count_bytes=1),
    types.STRING: partial(_Count._label, at=0, count_bytes=2),
    types.STRING_2: partial(_Count._label, at=0, count_bytes=1),
    **dict.fromkeys(types.FORMULAS, _Count._formula),
    **dict.fromkeys([types.HEADER, types.FOOTER], _Count._margin),
    types.HEADER_FOOTER: _Count._other_margins,
    types.TEXT_OBJECT: _Count._shape_text,
    types.DRAWING: _Count._word_art,
    types.NOTE: _Count._note,
    types.OBJECT: _Count._object,
    **dict.fromkeys([types.IMAGE, types.BACKGROUND], _Count._image),
    types.SERIES_TEXT: _Count._chart_text,
    types.SERIES: partial(_Count._owner, is_series=True),
    types.CHART_TEXT: partial(_Count._owner, is_series=False),
    types.SERIES_PARENT: _Count._trend_line,
    types.CACHE_INDEX: _Count._cache,
}
