"""Reads OLE compound files ([MS-CFB]), the container of .doc, .xls, .ppt and .msg: streams in a tree of storages."""

import struct
import sys
from array import array
from codecs import utf_16_le_decode
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from unabridged.errors import DamagedError
from unabridged.source import Source

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# The header and the sectors: 2.2 to 2.5.
_HEADER = struct.Struct("<8s22xH16xI8xIIII436s")
_SECTOR_SHIFTS = range(9, 17)
_MINI_SECTOR = 64
_END_OF_CHAIN = 0xFFFFFFFE  # the only higher number marks a free sector

# The directory: 2.6.
_ENTRY = struct.Struct("<64sHBx3I36xIII")
_STREAM = 2
_DEEPEST_STORAGE = 256

_SUMMARY = "\x05SummaryInformation"
_MINI_STREAM_CUTOFF = 4096
_SMALL_SECTOR = 512


class _Sectors:
    """An allocation table, and the sectors that it chains. `fetch` takes an offset from the first one, and a size."""

    def __init__(self, table: "array[int]", width: int, fetch: Callable[[int, int], bytes]) -> None:
        self._table = table
        self._width = width
        self._fetch = fetch

    def read(self, sector: int, size: int) -> bytes:
        """Read the chain that starts at `sector`. One that breaks or loops gives less than `size`."""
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


class _Layout:
    """The sectors and directory that the header leads to. Unused fields go unchecked: many writers get them wrong."""

    def __init__(self, source: Source) -> None:
        if len(source.head) < _HEADER.size or not source.head.startswith(OLE_SIGNATURE):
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
        self.sectors = _Sectors(table, width, lambda at, size: source.read(width + at, size))
        self.directory = self.sectors.read(directory, source.size)

    def mini_sectors(self, start: int, size: int) -> _Sectors:
        """The 64-byte sectors of the small streams, which lie inside the root entry's stream."""
        data = self.sectors.read(start, min(size, self._source.size))
        table = self.sectors.read(self._mini_table, min(self._mini_table_sectors * self.width, self._source.size))
        return _Sectors(
            _numbers(table)[: -(-size // _MINI_SECTOR)], _MINI_SECTOR, lambda at, size: data[at : at + size]
        )

    def _table_sectors(self, places: "array[int]", following: int, more_sectors: int) -> Iterator[int]:
        """The sectors of the allocation table (2.5). The header lists 109, and each further list links the next."""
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


class _DirectoryEntry:
    """A stream or a storage. A storage's `children` go by their names in lower case, and a stream's are None."""

    __slots__ = ("children", "name", "size", "start")

    def __init__(self, name: str, start: int, size: int, children: dict[str, "_DirectoryEntry"] | None) -> None:
        self.name = name
        self.start = start
        self.size = size
        self.children = children


def _parse_directory(directory: bytes, long_sizes: bool) -> _DirectoryEntry:
    """Parse the directory into a tree. A link that leads nowhere, or to an entry already in the tree, is ignored.

    With sectors of 512 bytes, the high half of a size may be rubbish (2.6.3), and `long_sizes` is false.
    """
    count = len(directory) // _ENTRY.size
    if not count:
        raise DamagedError("it has no root entry")
    *_, child, start, size, _ = _ENTRY.unpack_from(directory)
    top: dict[str, _DirectoryEntry] = {}
    root = _DirectoryEntry("", start, size, top)
    placed = {0}
    storages = [(top, [child], 0)]
    for siblings, waiting, depth in storages:
        if depth > _DEEPEST_STORAGE:
            raise DamagedError(f"its storages are nested more than {_DEEPEST_STORAGE} deep")
        for id in waiting:
            if id >= count or id in placed:
                continue
            placed.add(id)
            raw, length, type, left, right, child, start, size, high = _ENTRY.unpack_from(directory, id * _ENTRY.size)
            name = utf_16_le_decode(raw[: length - 2], "replace", True)[0].partition("\0")[0]
            waiting += (left, right)
            if not name:  # no path leads to it
                continue
            children: dict[str, _DirectoryEntry] | None = None if type == _STREAM else {}
            size |= high << 32 if long_sizes else 0
            siblings.setdefault(name.lower(), _DirectoryEntry(name, start, size, children))
            if children is not None:
                storages.append((children, [child], depth + 1))
    return root


class CompoundFile:
    """An open compound file. Get one with `source.shared(CompoundFile)`.

    Paths are joined by "/", and match without regard to case.
    """

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._size = source.size
        try:
            self._layout = _Layout(source)
            self._root = _parse_directory(self._layout.directory, self._layout.width > _SMALL_SECTOR)
        except DamagedError as error:
            raise DamagedError(f"its OLE directory can't be read ({error})") from error

    def __contains__(self, path: str) -> bool:
        return self._find(path) is not None

    def names(self, storage: str = "") -> list[str]:
        """The sorted names of the streams and storages directly in a storage. Empty if there is no such storage."""
        entry = self._find(storage)
        return sorted([child.name for child in entry.children.values()]) if entry and entry.children else []

    def is_storage(self, path: str) -> bool:
        entry = self._find(path)
        return entry is not None and entry.children is not None

    def size(self, path: str) -> int:
        """A stream's size as the directory declares it. `read` gives less of a stream that was cut short."""
        return self._stream(path).size

    def read(self, path: str, most: int | None = None) -> bytes:
        entry = self._stream(path)
        size = min(entry.size, self._size)
        self._limits.check("parsed_bytes", size, f"the size of the stream {path!r} in bytes")
        sectors = self._layout.sectors if entry.size >= _MINI_STREAM_CUTOFF else self._mini_sectors
        return sectors.read(entry.start, min(size, most or size))

    def export(self, storage: str) -> bytes:
        """A storage as a compound file of its own, which is how an embedded object would be saved."""
        from unabridged.parsers.ole.writer import compound_file

        return compound_file({path: self.read(f"{storage}/{path}") for path in self._walk(storage)})

    def metadata(self) -> dict[str, str]:
        from unabridged.parsers.ole.properties import summary

        try:
            return summary(self.read(_SUMMARY))
        except DamagedError:
            return {}  # properties are not content

    def _walk(self, storage: str) -> Iterator[str]:
        for name in self.names(storage):
            if self.is_storage(inner := f"{storage}/{name}"):
                yield from (f"{name}/{path}" for path in self._walk(inner))
            else:
                yield name

    @cached_property
    def _mini_sectors(self) -> _Sectors:
        return self._layout.mini_sectors(self._root.start, self._root.size)

    def _find(self, path: str) -> _DirectoryEntry | None:
        entry: _DirectoryEntry | None = self._root
        for step in path.lower().split("/"):
            if step:
                entry = entry.children.get(step) if entry and entry.children else None
        return entry

    def _stream(self, path: str) -> _DirectoryEntry:
        entry = self._find(path)
        if entry is None or entry.children is not None:
            raise DamagedError(f"the file lacks its stream {path!r}")
        return entry
