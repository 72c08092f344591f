"""The members of a zip that has lost its directory, from the header that precedes each (APPNOTE 4.3.7)."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.source import Source

_SIGNATURE = b"PK\x03\x04"
_DESCRIPTOR = b"PK\x07\x08"
_HEADER = struct.Struct("<4s2xHH8xIIHH")
_SIZES_FOLLOW, _UTF8_NAME = 1 << 3, 1 << 11
_ZIP64 = 0xFFFFFFFF
_STEP = 1 << 16


def scan(source: Source) -> Iterator[zipfile.ZipInfo]:
    """A member's `header_offset` is that of its data."""
    limits = source.options.limits
    at = count = 0
    while (at := _find(source, _SIGNATURE, at)) + _HEADER.size <= source.size:
        _, flags, method, packed, size, name_length, extra_length = _HEADER.unpack(source.read(at, _HEADER.size))
        name = source.read(at + _HEADER.size, name_length)
        info = zipfile.ZipInfo(name.decode("utf-8" if flags & _UTF8_NAME else "cp437", "replace"))
        info.flag_bits, info.compress_type, info.compress_size, info.file_size = flags, method, packed, size
        info.header_offset = at = at + _HEADER.size + name_length + extra_length
        if at >= source.size:
            return
        if flags & _SIZES_FOLLOW or _ZIP64 in (packed, size):
            _measure(source, info)
        limits.check("members", count := count + 1, "the number of members in the zip")
        yield info
        at += info.compress_size


def chunks(source: Source, info: zipfile.ZipInfo, size: int) -> Iterator[bytes]:
    """As much as there is of a member, and never more than its declared size."""
    end = info.header_offset + info.compress_size
    if info.compress_type == zipfile.ZIP_STORED:
        yield from (
            source.read(at, min(size, end - at)) for at in range(info.header_offset, min(end, source.size), size)
        )
    elif info.compress_type == zipfile.ZIP_DEFLATED:
        left = info.file_size
        for chunk, _ in _inflated(source, info, size):
            if chunk := chunk[:left]:
                yield chunk
            if (left := left - len(chunk)) <= 0:
                break
    else:
        raise DamagedError(f"{info.filename} can't be unpacked without the zip's directory")
    if end > source.size:
        raise _cut(info)


def _measure(source: Source, info: zipfile.ZipInfo) -> None:
    """A member that the file's end cuts gets sizes that reach past it."""
    start, limits = info.header_offset, source.options.limits
    if info.compress_type != zipfile.ZIP_DEFLATED:
        end = _find(source, _DESCRIPTOR, start)
        info.compress_size = info.file_size = end - start + (end == source.size)
        return
    info.file_size = info.compress_size = 0
    with suppress(DamagedError):
        for chunk, end in _inflated(source, info, _STEP):
            info.file_size += len(chunk)
            info.compress_size = end - start
            source.unpacked_bytes += len(chunk)
            limits.check_unpacking(source.unpacked_bytes, end, "the zip")
        return
    info.file_size += 1


def _inflated(source: Source, info: zipfile.ZipInfo, size: int) -> Iterator[tuple[bytes, int]]:
    """Each piece, with the offset up to which the file has been used."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    at = info.header_offset
    while not inflater.eof:
        packed = source.read(at, _STEP)
        try:
            chunk = inflater.decompress(packed, size)
        except zlib.error as error:
            raise DamagedError(f"{info.filename} can't be unpacked ({error})") from error
        if not (packed or chunk or inflater.eof):
            raise _cut(info)
        at += len(packed) - len(inflater.unused_data or inflater.unconsumed_tail)
        yield chunk, at


def _cut(info: zipfile.ZipInfo) -> DamagedError:
    return DamagedError(f"the file ends inside {info.filename}")


def _find(source: Source, marker: bytes, start: int) -> int:
    """The file's size when the marker is not there."""
    for at in range(start, source.size, _STEP):
        if (found := source.read(at, _STEP + len(marker)).find(marker)) >= 0:
            return at + found
    return source.size
