"""The sectors of a compound file, and the tables that chain them into streams ([MS-CFB] 2.2 to 2.5)."""

import struct
import sys
from array import array
from collections.abc import Callable, Iterator
from itertools import islice

from unabridged.errors import DamagedError
from unabridged.source import Source

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_HEADER = struct.Struct("<8s22xH16xI8xIIII436s")
_SECTOR_SHIFTS = range(9, 17)
_MINI_SECTOR = 64
_END_OF_CHAIN = 0xFFFFFFFE  # the only higher number marks a free sector


class Sectors:
    """A table, and the bytes that it describes. `fetch` takes an offset from the first sector, and a size."""

    def __init__(self, table: "array[int]", width: int, fetch: Callable[[int, int], bytes]) -> None:
        self._table = table
        self._width = width
        self._fetch = fetch

    def read(self, sector: int, size: int) -> bytes:
        """Sectors that follow one another are fetched at once. A chain that breaks or loops gives less than `size`."""
        table, width = self._table, self._width
        runs: dict[int, bytes] = {}
        while size > 0 and sector < len(table) and sector not in runs:
            first, last = sector, min(sector + (size - 1) // width, len(table) - 1)
            while sector < last and table[sector] == sector + 1:
                sector += 1
            length = (sector + 1 - first) * width
            runs[first] = self._fetch(first * width, min(length, size))
            size -= length
            sector = table[sector]
        return b"".join(runs.values())


class Layout:
    """What the header leads to. Fields that nothing depends on go unchecked, since many writers get them wrong."""

    def __init__(self, source: Source) -> None:
        if len(source.head) < _HEADER.size or not source.head.startswith(SIGNATURE):
            raise DamagedError("its header is missing or cut short")
        _, shift, directory, self._mini_table, self._mini_table_sectors, more, more_sectors, places = (
            _HEADER.unpack_from(source.head)
        )
        if shift not in _SECTOR_SHIFTS:
            raise DamagedError("its header gives no valid size of a sector")
        self._source = source
        self.width = width = 1 << shift
        count = (source.size - 1) // width  # the header takes the room of one sector
        needed = islice(self._table_sectors(_numbers(places), more, more_sectors), -(-4 * count // width))
        table = _numbers(b"".join(map(self._sector, needed)))[:count]
        self.sectors = Sectors(table, width, lambda at, size: source.read(width + at, size))
        self.directory = self.sectors.read(directory, source.size)

    def mini_sectors(self, start: int, size: int) -> Sectors:
        """Those of the small streams, which lie in the stream that the root entry gives."""
        data = self.sectors.read(start, min(size, self._source.size))
        table = self.sectors.read(self._mini_table, min(self._mini_table_sectors * self.width, self._source.size))
        return Sectors(_numbers(table)[: -(-size // _MINI_SECTOR)], _MINI_SECTOR, lambda at, size: data[at : at + size])

    def _table_sectors(self, places: "array[int]", following: int, more_sectors: int) -> Iterator[int]:
        """2.5: the header lists the first 109. Each further list ends with the place of the next."""
        while True:
            for place in places:
                if place >= _END_OF_CHAIN:
                    return
                yield place
            if not more_sectors:
                return
            places = _numbers(self._sector(following))
            following, more_sectors = places.pop(), more_sectors - 1

    def _sector(self, number: int) -> bytes:
        if (number + 2) * self.width > self._source.size:
            raise DamagedError("the file ends before its table of sectors does")
        return self._source.read((number + 1) * self.width, self.width)


def _numbers(data: bytes) -> "array[int]":
    numbers = array("I", data[: len(data) & ~3])
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
