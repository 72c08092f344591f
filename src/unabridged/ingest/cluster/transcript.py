"""A worker's messages about one file, in a file: each after its length."""

import struct
from collections.abc import Iterator
from typing import IO

from unabridged.ingest.protocol import MESSAGE_BYTES

_LENGTH = struct.Struct(">I")


def append(file: IO[bytes], message: bytes) -> None:
    file.write(_LENGTH.pack(len(message)))
    file.write(message)


def messages(file: IO[bytes]) -> Iterator[bytes]:
    """The messages in `file`. Of an oversized one, it gives just enough for a `Receiver` to refuse it."""
    file.seek(0)
    while len(length := file.read(_LENGTH.size)) == _LENGTH.size:
        yield file.read(min(_LENGTH.unpack(length)[0], MESSAGE_BYTES + 1))
