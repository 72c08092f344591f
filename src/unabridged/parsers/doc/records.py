"""Reads the small structures that recur in a Word file: numbers, strings and tables. None fails on short data."""

import codecs
import struct
from collections.abc import Sequence
from typing import NamedTuple

_EXTENDED = 0xFFFF


def number(data: bytes, at: int, size: int = 2) -> int:
    return int.from_bytes(data[at : at + size], "little")


def signed(data: bytes, at: int = 0, size: int = 2) -> int:
    return int.from_bytes(data[at : at + size], "little", signed=True)


class Plc(NamedTuple):
    """A PLC ([MS-DOC] 2.2.2): rising character positions, with an item between each two."""

    positions: Sequence[int]
    items: Sequence[bytes]


def plc(data: bytes, item_bytes: int) -> Plc:
    count = (len(data) - 4) // (4 + item_bytes)
    if count < 1:
        return Plc((), ())
    first = 4 * (count + 1)
    items = [data[first + at * item_bytes : first + (at + 1) * item_bytes] for at in range(count)]
    return Plc(struct.unpack_from(f"<{count + 1}I", data), items)


def wide_text(data: bytes) -> str:
    return codecs.utf_16_le_decode(data, "replace", True)[0]


def counted_text(data: bytes, at: int, codec: str = "") -> tuple[str, int]:
    """A string after its length, and where it ends. Without a codec, it is an Xst (2.9.353), in UTF-16."""
    unit = 1 if codec else 2
    end = at + unit + unit * number(data, at, unit)
    stored = data[at + unit : end]
    return stored.decode(codec, "replace") if codec else wide_text(stored), end


def counted_texts(data: bytes, at: int = 0, codec: str = "", extra_bytes: int = 0) -> list[str]:
    texts = []
    while at < len(data):
        text, end = counted_text(data, at, codec)
        texts.append(text)
        at = end + extra_bytes
    return texts


def string_table(data: bytes, codec: str) -> list[str]:
    """An STTB (2.2.4). In Word 6 and 95, its strings are in `codec`, and follow their size in all."""
    if number(data, 0) == _EXTENDED:
        return counted_texts(data, 6, extra_bytes=number(data, 4))[: number(data, 2)]
    return counted_texts(data, 2, codec)
