"""A fast reader for zips as most programs write them. Anything else, and any fault, is left to `zip_general`."""

import struct
from collections.abc import Iterator
from typing import NamedTuple, cast

from isal import isal_zlib as zlib  # the same interface, and three times as fast

from unabridged.source import Source

STORED, DEFLATED = 0, 8
UTF8_NAME = 1 << 11

# APPNOTE 4.3.7, 4.3.12, 4.3.16 and 4.5.1.
_LOCAL = struct.Struct("<4s22xHH")
_CENTRAL = struct.Struct("<4s2xBxHH4xIIIHHH4xII")
_END = struct.Struct("<12xII2x")
_END_ON_ONE_DISK = b"PK\x05\x06\0\0\0\0"
_END_64 = struct.Struct("<4s28xQ16x20x22x")  # 4.3.14, with the locator and the end record that follow it
_EXTRA = struct.Struct("<HH")
_ZIP64_FIELD, _UNICODE_PATH_FIELD = 0x0001, 0x7075
_NEWEST_VERSION = 63
_ENCRYPTED_OR_PATCHED = 1 | 1 << 5 | 1 << 6
#: A larger directory has more members than the limit allows, or is no directory.
_DIRECTORY_BYTES = 1 << 25
_STEP_BYTES = 1 << 16
_FAULTS = (struct.error, cast("type[Exception]", zlib.error), OSError, OverflowError, ValueError)


class Unusual(Exception):
    """A member is encrypted, packed by a rare method, or not as its entry says."""


class Member(NamedTuple):
    """One file in a zip, as its directory describes it."""

    name: str
    size: int
    packed_size: int = 0
    flags: int = 0
    method: int = STORED
    offset: int = 0
    checksum: int = 0
    attributes: int = 0
    number: int = 0  # in the directory


def directory(source: Source) -> list[Member] | None:
    """The zip's members. None unless the directory ends the file, lies where it says, and needs no Zip64."""
    end = source.size - _END.size
    if end < 0 or not (record := source.read(end, _END.size)).startswith(_END_ON_ONE_DISK):
        return None
    try:
        size, start = _END.unpack(record)
        return _members(source.read(start, size)) if start + size == end and size <= _DIRECTORY_BYTES else None
    except (struct.error, UnicodeError):
        return None


def zip64_count(source: Source) -> int:
    """How many members the Zip64 end record declares, or 0 where there is none."""
    if source.size < _END_64.size:
        return 0
    signature, count = _END_64.unpack(source.read(source.size - _END_64.size, _END_64.size))
    return int(count) if signature == b"PK\x06\x06" else 0


def whole(source: Source, member: Member) -> bytes:
    """Unpack a small member in one step. Raises `Unusual`."""
    try:
        data = source.read(_start_of_data(source, member), min(member.packed_size, member.size + _STEP_BYTES))
        if member.method == DEFLATED:
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, member.size + 1)
    except _FAULTS as error:
        raise Unusual from error
    if len(data) != member.size or zlib.crc32(data) != member.checksum:
        raise Unusual
    return data


def chunks(source: Source, member: Member, size: int) -> Iterator[bytes]:
    """Unpack a member in pieces of `size` bytes. The last comes only if the checksum is right. Raises `Unusual`."""
    try:
        start = _start_of_data(source, member)
        packed = _Packed(source, start, start + member.packed_size)
        take = packed.inflate if member.method == DEFLATED else packed.copy
        left, checksum = member.size, 0
        while True:
            chunk = take(wanted := min(size, left))
            left, checksum = left - wanted, zlib.crc32(chunk, checksum)
            if len(chunk) < wanted or (not left and checksum != member.checksum):
                raise Unusual
            if chunk:
                yield chunk
            if not left:
                return
    except _FAULTS as error:
        raise Unusual from error


def _start_of_data(source: Source, member: Member) -> int:
    if member.flags & _ENCRYPTED_OR_PATCHED or member.method not in (STORED, DEFLATED):
        raise Unusual
    name = member.name.encode("utf-8" if member.flags & UTF8_NAME or member.name.isascii() else "cp437")
    header = source.read(member.offset, _LOCAL.size + len(name))
    signature, name_length, extra_length = _LOCAL.unpack_from(header)
    if signature != b"PK\x03\x04" or name_length != len(name) or header[_LOCAL.size :] != name:
        raise Unusual
    start: int = member.offset + _LOCAL.size + name_length + extra_length
    return start


class _Packed:
    """A cursor over a member's packed bytes. It gives fewer than are wanted only at their end."""

    def __init__(self, source: Source, start: int, end: int) -> None:
        self._source, self._at, self._end = source, start, end
        self._inflater = zlib.decompressobj(-zlib.MAX_WBITS)

    def copy(self, wanted: int) -> bytes:
        data = self._source.read(self._at, min(wanted, self._end - self._at))
        self._at += len(data)
        return data

    def inflate(self, wanted: int) -> bytes:
        inflater, pieces = self._inflater, []
        while wanted and not inflater.eof:
            packed = inflater.unconsumed_tail or self.copy(_STEP_BYTES)
            pieces.append(piece := inflater.decompress(packed, wanted))
            if not (packed or piece):
                break
            wanted -= len(piece)
        return b"".join(pieces)


def _members(data: bytes) -> list[Member] | None:
    members: list[Member] = []
    at = 0
    while at < len(data):
        signature, version, flags, method, checksum, packed, size, named, extra, comment, attributes, offset = (
            _CENTRAL.unpack_from(data, at)
        )
        at += _CENTRAL.size + named
        stored = data[at - named : at]
        name = stored.decode("utf-8" if flags & UTF8_NAME or stored.isascii() else "cp437")
        if signature != b"PK\x01\x02" or version > _NEWEST_VERSION or "\0" in name:
            return None
        if extra and not _changes_nothing(data[at : at + extra]):
            return None
        members.append(Member(name, size, packed, flags, method, offset, checksum, attributes, len(members)))
        at += extra + comment
    return members if at == len(data) else None


def _changes_nothing(extra: bytes) -> bool:
    """Whether the extra fields are intact, and give no other size or name."""
    at = 0
    while at + _EXTRA.size <= len(extra):
        field, length = _EXTRA.unpack_from(extra, at)
        if field in (_ZIP64_FIELD, _UNICODE_PATH_FIELD):
            return False
        at += _EXTRA.size + length
    return at <= len(extra)
