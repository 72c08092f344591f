"""The records of a workbook, a sheet or a chart, from its BOF to its EOF ([MS-XLS] 2.1.3), sorted by type."""

import struct
from collections import defaultdict
from typing import NamedTuple

from unabridged.parsers.biff import types

HEADER_BYTES = 4
#: The type and the size of the record that starts there.
header_at = struct.Struct("<HH").unpack_from

_BOUNDS = types.BOFS | {types.EOF}


class Record(NamedTuple):
    """A record's type, and where its body lies."""

    type: int
    start: int  # of its body
    end: int


class Substream:
    """An index of one substream's records by type. Most are never read, so only their offsets are kept."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        #: Where each record's body starts, by its type.
        self.places: dict[int, list[int]] = defaultdict(list)
        #: The substreams inside this one, by the place of their BOF.
        self.inner: dict[int, Substream] = {}

    def __contains__(self, type: int) -> bool:
        return type in self.places

    def starts(self, *wanted: int) -> list[int]:
        """The places of the records of these types, in the file's order."""
        found: list[int] = []
        for type in wanted:
            if type in self.places:
                found += self.places[type]
        found.sort()
        return found

    def of(self, *wanted: int) -> list[Record]:
        """The records of these types, in the file's order."""
        found = []
        for start in self.starts(*wanted):
            type, size = header_at(self._data, start - HEADER_BYTES)
            found.append(tuple.__new__(Record, (type, start, start + size)))
        return found


def cut(data: bytes, at: int, end: int) -> Substream:
    """The substream whose BOF is at `at`, as far as its records are whole before `end`."""
    unclosed = [outermost := Substream(data)]
    places = outermost.places
    if at + HEADER_BYTES <= end:
        at += HEADER_BYTES + header_at(data, at)[1]
    while (start := at + HEADER_BYTES) <= end:
        type, size = header_at(data, at)
        if (at := start + size) > end:
            break
        places[type].append(start)
        if type in _BOUNDS:
            if type != types.EOF:
                unclosed[-1].inner[start] = inner = Substream(data)
                unclosed.append(inner)
            elif unclosed.pop() is outermost:
                break
            places = unclosed[-1].places
    return outermost
