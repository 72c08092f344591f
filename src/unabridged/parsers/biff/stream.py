"""The stream of an .xls file: the workbook's own records, and then a substream for each sheet ([MS-XLS] 2.1.7.20)."""

import math
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from unabridged.errors import DamagedError, EncryptedError
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8, Fields
from unabridged.parsers.code_pages import codec_of
from unabridged.parsers.ole import OLE_SIGNATURE, CompoundFile
from unabridged.source import Source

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


def read_substream(data: bytes, at: int, end: int) -> Substream:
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


_VERSION_BY_TYPE = {0x0009: 2, 0x0209: 3, 0x0409: 4}
_VERSION_BY_FIELD = {0: 2, 2: 2, 3: 3, 4: 4, 5: 5}
_BETWEEN_SUBSTREAMS = re.compile(rb"\x0a\x00\x00\x00(?=\x09\x08)")
_CONTINUE = types.CONTINUE.to_bytes(2, "little")
_GLOBALS, _WORKBOOK_4 = 0x0005, 0x0100


class Strings(NamedTuple):
    """The shared strings, and the formatting runs of those that have any."""

    texts: list[str]
    runs: dict[int, bytes]


class Stream:
    """An xls file's workbook stream, with its version and encoding. Get one with `source.shared(Stream)`."""

    def __init__(self, source: Source) -> None:
        self.compound = source.shared(CompoundFile) if source.head.startswith(OLE_SIGNATURE) else None
        if self.compound:
            self.data = self.compound.read("Workbook" if "Workbook" in self.compound else "Book")
        else:
            self.data = source.whole()
        if not self.begins_at(0):
            raise DamagedError("its workbook stream does not start as one. Get an intact copy of the file.")
        type, version, kind = struct.unpack_from("<H3xBH", self.data)
        self.version = _VERSION_BY_TYPE.get(type) or _VERSION_BY_FIELD.get(version, BIFF8)
        #: Otherwise the file is one sheet, which holds the styles and names too.
        self.is_workbook = kind in (_GLOBALS, _WORKBOOK_4)
        #: The substream between two places. The census asks for a sheet right after the reader.
        self.substream = lru_cache(maxsize=1)(partial(read_substream, self.data))
        #: The records of the first substream.
        self.globals = self.substream(0, len(self.data))
        if types.FILE_PASS in self.globals:
            raise EncryptedError("the workbook is encrypted. Open it in Excel, and save a copy with no password.")
        page = next(map(self.body, self.globals.of(types.CODE_PAGE)), b"")
        codec = codec_of(int.from_bytes(page, "little")) or ""
        #: The codec of strings before BIFF8, if the caller or the file names one that they can be in.
        self.stated_codec = "" if codec.startswith("utf-16") else codec
        if source.options.encoding and self.version < BIFF8:
            from unabridged.parsers.text import encoding_of

            self.stated_codec = encoding_of(source).codec.name
        self.codec = self.stated_codec or "cp1252"

    def begins_at(self, at: int) -> bool:
        if at + 8 > len(self.data):
            return False
        type, size = header_at(self.data, at)
        return type in types.BOFS and 4 <= size <= 20

    def records(self, at: int, end: int | None = None) -> Iterator[tuple[int, int, int]]:
        """The type, start and end of each whole record from this offset on."""
        end = len(self.data) if end is None else end
        while (start := at + HEADER_BYTES) <= end:
            type, size = header_at(self.data, at)
            if (at := start + size) > end:
                return
            yield type, start, at

    def substreams(self, at: int, end: int | None = None) -> Iterator[int]:
        """The offset of each substream, for as long as one follows another."""
        depth = 0
        for type, start, stop in self.records(at, end):
            if type in types.BOFS:
                if not depth:
                    yield start - HEADER_BYTES
                depth += 1
            elif type == types.EOF and not (depth := depth - 1) and not self.begins_at(stop):
                return

    def likely_substreams(self) -> list[int]:
        """Each place where the bytes look like the end of one and the start of the next. It needs no intact chain."""
        return [found.end() for found in _BETWEEN_SUBSTREAMS.finditer(self.data) if self.begins_at(found.end())]

    def is_nan(self, record: Record) -> bool:
        """Whether it is a Number record that holds no number, as a chart has for a blank point."""
        stored = self.body(record)[6:14]
        return record.type == types.NUMBER and len(stored) == 8 and math.isnan(struct.unpack("<d", stored)[0])

    def body(self, record: Record) -> bytes:
        return self.data[record.start : record.end]

    def fields(self, record: tuple[int, int, int], at: int = 0) -> Fields:
        """A `Record` with the Continue records that follow it."""
        _, start, end = record
        if not self.data.startswith(_CONTINUE, end):
            return Fields(self.data[start:end], self.version, self.codec, at)
        pieces = [self.data[start:end]]
        for type, start, end in self.records(record[2]):
            if type != types.CONTINUE:
                break
            pieces.append(self.data[start:end])
        return Fields(b"".join(pieces), self.version, self.codec, at, list(accumulate(map(len, pieces[:-1]))))

    @cached_property
    def strings(self) -> Strings:
        """The shared strings (2.4.265), as far as they can be read. Writers misstate their number."""
        found = Strings([], {})
        for record in self.globals.of(types.SST)[:1]:
            fields = self.fields(record, 8)
            with suppress(DamagedError):  # each cell that lacks its string says so
                while fields.left:
                    found.texts.extend(fields.plain_strings())
                    if fields.left:
                        text, runs = fields.rich_string()
                        if runs:
                            found.runs[len(found.texts)] = runs
                        found.texts.append(text)
        return found
