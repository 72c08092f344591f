"""One pass over a sheet's or a chart's records, which sorts them for the readers of cells, drawings and charts."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from unabridged.containers.biff import types
from unabridged.containers.biff.stream import Record, Stream

CELLS = frozenset({
    types.INTEGER_2, types.NUMBER_2, types.LABEL_2, types.BOOL_ERR_2, types.NUMBER, types.LABEL, types.BOOL_ERR,
    types.RK, types.MUL_RK, types.LABEL_SST, types.RICH_LABEL, *types.FORMULAS,
})  # fmt: skip
GROUPS = (types.SHARED_FORMULA, types.ARRAY, types.ARRAY_2)
_BLANKS = frozenset({types.BLANK, types.MUL_BLANK})
_ROW_FLAGS, _HIDDEN_ROW = 12, 0x20
#: A chart lies in a sheet, and one may lie in a chart sheet.
_DEEPEST = 8
_row_of = struct.Struct("<H").unpack_from


@dataclass
class Substream:
    #: Where the body of each cell's record starts, by its row from 0.
    cells: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    hidden_rows: set[int] = field(default_factory=set)
    #: The other records in order, with the substreams inside this one. A chart's cells are among them.
    others: "list[Record | Substream]" = field(default_factory=list)
    by_type: dict[int, list[Record]] = field(default_factory=lambda: defaultdict(list))
    #: For each of the `GROUPS`, the cell before it, at which its other cells point. Both go by their starts.
    leaders: dict[int, int] = field(default_factory=dict)
    #: Why some of it can't be read.
    fault: str = ""


def scan(stream: Stream, start: int, end: int) -> Substream:
    records = stream.records(start, end)
    next(records, None)
    return _scan(stream, records, 1)


def _scan(stream: Stream, records: Iterator[tuple[int, int, int]], depth: int) -> Substream:
    found, data = Substream(), stream.data
    cells, is_chart, latest = found.cells, False, 0
    for type, start, end in records:
        if type in CELLS and not is_chart and end - start >= 2:
            cells[_row_of(data, start)[0]].append(latest := start)
        elif type in _BLANKS:
            continue
        elif type == types.ROW:
            if end - start > _ROW_FLAGS and data[start + _ROW_FLAGS] & _HIDDEN_ROW:
                found.hidden_rows.add(_row_of(data, start)[0])
        elif type == types.EOF:
            return found
        elif type in types.BOFS and depth < _DEEPEST:
            found.others.append(_scan(stream, records, depth + 1))
        elif type > types.LAST or type in types.BOFS or (not type and start == end):
            found.fault = "it has bytes that are no record"
        else:
            is_chart = is_chart or (type == types.CHART and not cells)
            found.others.append(record := Record(type, start, end))
            found.by_type[type].append(record)
            if type in GROUPS:
                found.leaders[start] = latest
    found.fault = found.fault or "its records stop before its end"
    return found
