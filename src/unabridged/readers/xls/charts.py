"""A chart ([MS-XLS] 2.2.3) as its titles, a table of the data that it keeps a copy of, and its other text."""

from collections.abc import Iterator
from dataclasses import dataclass

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Cell, Label, Paragraph
from unabridged.model.gaps import damaged
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import Fields
from unabridged.parsers.biff.stream import Record, Substream
from unabridged.readers.families.drawing.chart_data import Point, Points, Series, chart_name, data_tables, with_label
from unabridged.readers.families.sheets.uncalculated import SheetZeros
from unabridged.readers.xls.cells import CELLS, CellReader, fault_of, is_chart
from unabridged.readers.xls.workbook import Tab, Workbook

_KINDS = {
    types.BAR: "bar", types.LINE: "line", types.PIE: "pie", types.AREA: "area", types.SCATTER: "scatter",
    types.RADAR: "radar", types.RADAR_AREA: "radar", types.SURFACE: "surface",
}  # fmt: skip
# 2.4.182: what a text is attached to.
_TITLE, _POINT, _WHOLE_SERIES = 1, 4, 0xFFFF
_AXES = {3: "Category axis", 2: "Value axis", 7: "Series axis"}
# 2.4.29 and 2.4.262: the dimensions of a series.
_VALUES, _CATEGORIES, _SIZES = 1, 2, 3


@dataclass
class _TextOwner:
    """A series or a text: what a SeriesText record gives its words to."""

    text: str = ""
    link: tuple[int, ...] = (0, 0, 0)  # the kind of thing, a series and a point
    #: Of a trend line or error bars: the series that they belong to, from 1, and what their heading adds to its name.
    parent: int = 0
    suffix: str = "trend"


def read_chart(book: Workbook, tab: Tab, records: Substream, shapes: list[Block]) -> Box:
    chart = _Chart(book, tab, records)
    gaps = [damaged("the rest of the chart", fault)] if (fault := fault_of(records)) else []
    for record in records.of(*(_READERS if is_chart(records) else _READERS.keys() - CELLS)):
        try:
            _READERS[record.type](chart, record, book.stream.fields(record))
        except DamagedError as error:
            gaps.append(damaged("part of a chart", error))
    return Box([*chart.blocks(), *shapes, *gaps, *chart.cells.builder.faults.gaps()], label=chart_name(chart.kinds))


class _Chart:
    """Collects a chart's series, texts and cached data from its records."""

    def __init__(self, book: Workbook, tab: Tab, records: Substream) -> None:
        self._book = book
        self.cells = CellReader(book, tab, records, SheetZeros())
        self.kinds: list[str] = []
        self._series: list[_TextOwner] = []
        self._texts: list[_TextOwner] = []
        self._open: list[_TextOwner | None] = []  # for each Begin record
        self._next: _TextOwner | None = None
        self._dimension = _VALUES
        #: Both by series and dimension.
        self._sources: dict[tuple[int, int], bytes] = {}
        self._cache: dict[tuple[int, int], Points] = {}

    def blocks(self) -> Iterator[Block]:
        count = max([len(self._series), *(at + 1 for at, _ in self._cache)])
        labels: list[dict[int, Cell]] = [{} for _ in range(count)]
        for owner in sorted(self._texts, key=lambda owner: owner.link[0] != _TITLE):
            kind, at, point = owner.link
            if not owner.text.strip():
                continue
            if kind == _POINT and at < count and point != _WHOLE_SERIES and point not in labels[at]:
                labels[at][point] = Cell([Paragraph(owner.text)])
            else:
                yield (
                    Paragraph(owner.text)
                    if kind == _TITLE
                    else with_label(_AXES.get(kind, "Label"), Paragraph(owner.text))
                )
        yield from (with_label("Trend line", Paragraph(one.text)) for one in self._series if one.parent and one.text)
        series = [self._one(at) for at in range(count)]
        for owner, one in zip(self._series, series, strict=False):
            if 0 < owner.parent <= count and (parent := series[owner.parent - 1]).values and parent is not one:
                parent.values.extend((owner.suffix, points) for _, points in one.values)
                one.values.clear()
        yield from data_tables(self._book.limits, series, labels)
        if references := dict.fromkeys(found for one in series for found in one.uncached):
            yield Label(f"data in {', '.join(references)}")

    def _one(self, at: int) -> Series:
        owner = self._series[at] if at < len(self._series) else _TextOwner()
        categories, values, sizes = (self._cache.get((at, kind)) for kind in (_CATEGORIES, _VALUES, _SIZES))
        named = ((owner.suffix if owner.parent else "", values), ("size", sizes))
        columns = [(suffix, points) for suffix, points in named if points]
        sources = [] if values else [self._sources.get((at, kind), b"") for kind in (_CATEGORIES, _VALUES, _SIZES)]
        uncached = [text[1:] for source in sources if any(source) and (text := self.cells.formula_text((1, 1), source))]
        name = "" if owner.parent else owner.text.strip()
        return Series(name, [categories] if categories else [], columns, uncached, hidden=False)

    @property
    def _owner(self) -> _TextOwner:
        """The series or text that is open. Text outside a series or a Text record is a label of its own."""
        if not (owner := self._open[-1] if self._open else None):
            self._texts.append(owner := _TextOwner())
        return owner

    def _start(self, record: Record, fields: Fields) -> None:
        self._next = _TextOwner()
        (self._series if record.type == types.SERIES else self._texts).append(self._next)

    def _begin(self, record: Record, fields: Fields) -> None:
        self._open.append(self._next)
        self._next = None

    def _end(self, record: Record, fields: Fields) -> None:
        del self._open[-1:]

    def _words(self, record: Record, fields: Fields) -> None:
        self._owner.text += fields.skip(2).string(1)

    def _link(self, record: Record, fields: Fields) -> None:
        self._owner.link = fields.unpack("<3H")

    def _parent(self, record: Record, fields: Fields) -> None:
        self._owner.parent = fields.number()

    def _error_bars(self, record: Record, fields: Fields) -> None:
        self._owner.suffix = "error +" if fields.number(1) % 2 else "error -"  # 2.4.249

    def _source(self, record: Record, fields: Fields) -> None:
        if self._series and self._owner is self._series[-1]:
            self._sources[len(self._series) - 1, fields.number(1)] = fields.data[6:]

    def _kind(self, record: Record, fields: Fields) -> None:
        if record.type == types.PIE and any(fields.data[2:4]):
            self.kinds.append("doughnut")
        elif record.type == types.SCATTER and int.from_bytes(fields.data[4:5]) & 1:
            self.kinds.append("bubble")
        else:
            self.kinds.append(_KINDS[record.type])

    def _cache_index(self, record: Record, fields: Fields) -> None:
        dimension = fields.number()
        if dimension not in (_VALUES, _CATEGORIES, _SIZES):
            raise DamagedError("it has data of no known kind")
        self._dimension = dimension

    def _point(self, record: Record, fields: Fields) -> None:
        """Records a cached cell, whose row is the point and whose column is the series."""
        point = fields.number()
        for column, shown, value, _ in () if self._book.stream.is_nan(record) else self.cells.filled([record.start]):
            self._cache.setdefault((column - 1, self._dimension), {})[point] = Point(str(value), str(shown))


_READERS = {
    types.SERIES: _Chart._start,
    types.CHART_TEXT: _Chart._start,
    types.BEGIN: _Chart._begin,
    types.END: _Chart._end,
    types.SERIES_TEXT: _Chart._words,
    types.OBJECT_LINK: _Chart._link,
    types.SERIES_PARENT: _Chart._parent,
    types.ERROR_BARS: _Chart._error_bars,
    types.DATA_SOURCE: _Chart._source,
    types.CACHE_INDEX: _Chart._cache_index,
    **dict.fromkeys(_KINDS, _Chart._kind),
    **dict.fromkeys(CELLS, _Chart._point),
}
