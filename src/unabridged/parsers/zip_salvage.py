"""Recovers the members of a zip that has lost its directory, from the header before each (APPNOTE 4.3.7)."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.zip_plain import DEFLATED, STORED, UTF8_NAME, Member
from unabridged.source import Source

_SIGNATURE = b"PK\x03\x04"
_DESCRIPTOR = b"PK\x07\x08"
_HEADER = struct.Struct("<4s2xHH8xIIHH")
_SIZES_FOLLOW = 1 << 3
_ZIP64 = 0xFFFFFFFF
_STEP = 1 << 16


def scan(source: Source) -> Iterator[Member]:
    """Find the members. The `offset` of each is that of its data, not of its header."""
    limits = source.options.limits
    at = count = 0
    while (at := _find(source, _SIGNATURE, at)) + _HEADER.size <= source.size:
        _, flags, method, packed, size, name_length, extra_length = _HEADER.unpack(source.read(at, _HEADER.size))
        name = source.read(at + _HEADER.size, name_length)
        at += _HEADER.size + name_length + extra_length
        decoded = name.decode("utf-8" if flags & UTF8_NAME else "cp437", "replace").partition("\0")[0]
        member = Member(decoded, size, packed, flags, method, at)
        if at >= source.size:
            return
        if flags & _SIZES_FOLLOW or _ZIP64 in (packed, size):
            size, packed = _measured(source, member)
            member = member._replace(size=size, packed_size=packed)
        limits.check("members", count := count + 1, "the number of members in the zip")
        yield member
        at += member.packed_size


def chunks(source: Source, member: Member, size: int) -> Iterator[bytes]:
    """Unpack as much as there is of a member, and never more than its declared size."""
    end = member.offset + member.packed_size
    if member.method == STORED:
        yield from (source.read(at, min(size, end - at)) for at in range(member.offset, min(end, source.size), size))
    elif member.method == DEFLATED:
        left = member.size
        for chunk, _ in _inflated(source, member, size):
            if chunk := chunk[:left]:
                yield chunk
            if (left := left - len(chunk)) <= 0:
                break
    else:
        raise DamagedError(f"{member.name} can't be unpacked without the zip's directory")
    if end > source.size:
        raise _cut(member)


def _measured(source: Source, member: Member) -> tuple[int, int]:
    """A member's size, unpacked and packed. One that the file's end cuts gets sizes that reach past the end."""
    start, limits = member.offset, source.options.limits
    if member.method != DEFLATED:
        end = _find(source, _DESCRIPTOR, start)
        size = end - start + (end == source.size)
        return size, size
    size = packed = 0
    with suppress(DamagedError):
        for chunk, end in _inflated(source, member, _STEP):
            size, packed = size + len(chunk), end - start
            source.unpacked_bytes += len(chunk)
            limits.check_unpacking(source.unpacked_bytes, end, "the zip")
        return size, packed
    return size + 1, packed


def _inflated(source: Source, member: Member, size: int) -> Iterator[tuple[bytes, int]]:
    """Inflate a member, and yield each piece with the offset up to which the file has been read."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    at = member.offset
    while not inflater.eof:
        packed = source.read(at, _STEP)
        try:
            chunk = inflater.decompress(packed, size)
        except zlib.error as error:
            raise DamagedError(f"{member.name} can't be unpacked ({error})") from error
        if not (packed or chunk or inflater.eof):
            raise _cut(member)
        at += len(packed) - len(inflater.unused_data or inflater.unconsumed_tail)
        yield chunk, at


def _cut(member: Member) -> DamagedError:
    return DamagedError(f"the file ends inside {member.name}")


def _find(source: Source, marker: bytes, start: int) -> int:
    """The offset of the next marker, or the file's size if there is none."""
    for at in range(start, source.size, _STEP):
        if (found := source.read(at, _STEP + len(marker)).find(marker)) >= 0:
            return at + found
    return source.size
