"""Compressed records, each with a checksum, so that damage is found in just the bytes that are used."""

import os
import struct
import zlib
from typing import IO

_HEAD = struct.Struct("<Q?I")  # the length of what follows, whether it is compressed, and its CRC-32
_FASTEST = 1


class Unusable(Exception):
    """A file of the cache is damaged, or what was to be kept must not be."""


def record(data: bytes, *, compress: bool = True) -> bytes:
    body = zlib.compress(data, _FASTEST) if compress else data
    return _HEAD.pack(len(body), compress, zlib.crc32(body, compress)) + body


def read_record(file: IO[bytes], offset: int = 0) -> bytes:
    try:
        size = file.seek(0, os.SEEK_END)
        file.seek(offset)
        length, compressed, checksum = _HEAD.unpack(file.read(_HEAD.size))
        if not 0 < length <= size or zlib.crc32(body := file.read(length), compressed) != checksum:
            raise Unusable
        return zlib.decompress(body) if compressed else body
    except (OSError, ValueError, OverflowError, struct.error, zlib.error) as error:
        raise Unusable from error
