"""Takes numbers and strings from a record, one after another."""

import struct
from bisect import bisect_left, bisect_right
from codecs import utf_16_le_decode
from collections.abc import Sequence
from typing import Any

from unabridged.errors import DamagedError

#: Versions of the format. 2 to 5 are those of Excel 2 to 95, whose strings are in a code page.
BIFF8, BIFF12 = 8, 12
SHORT_RECORD = "a record is shorter than what it should hold"

_WIDE, _PHONETIC, _RICH = 0x01, 0x04, 0x08
_NULL_STRING = 0xFFFFFFFF
_STRING_HEAD = struct.Struct("<HB")


class Fields:
    """A cursor over a record's bytes. Reading past the end is damage.

    `breaks` are the offsets in `data` at which its Continue records start.
    """

    __slots__ = ("at", "breaks", "codec", "data", "version")

    def __init__(self, data: bytes, version: int, codec: str = "", at: int = 0, breaks: Sequence[int] = ()) -> None:
        self.data = data
        self.version = version
        self.codec = codec
        self.at = at
        self.breaks = breaks

    @property
    def left(self) -> int:
        return max(len(self.data) - self.at, 0)

    def take(self, size: int) -> bytes:
        start = self.at
        self.at = end = start + size
        if end > len(self.data):
            raise DamagedError(SHORT_RECORD)
        return self.data[start:end]

    def skip(self, size: int) -> "Fields":
        self.at += size
        return self

    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size), "little")

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def string(self, count_bytes: int = 4) -> str:
        """A string after its length."""
        count = self.number(count_bytes)
        return "" if count == _NULL_STRING else self.characters(count)

    def label(self) -> str:
        """A string whose length has one byte before BIFF8, and two in it."""
        return self.string(2 if self.version == BIFF8 else 1)

    def characters(self, count: int) -> str:
        if self.version == BIFF8:
            return self._units(count, self.take(1)[0] & _WIDE) if count or self.left else ""
        if self.version == BIFF12:
            return _unix(_utf_16(self.take(2 * count)))
        return _unix(self.take(count).decode(self.codec, "replace"))

    def rich_string(self) -> tuple[str, bytes]:
        """The text, and its runs: each the offset of a character and the number of a font, in two bytes apiece."""
        if self.version == BIFF12:  # [MS-XLSB] 2.1.7.121, RichStr
            has_runs, text = self.number(1) & 1, self.string()
            return text, self.take(4 * self.number(4)) if has_runs else b""
        count, flags = self.unpack("<HB")  # [MS-XLS] 2.5.293
        runs = self.number() if flags & _RICH else 0
        phonetic = self.number(4) if flags & _PHONETIC else 0
        found = self._units(count, flags & _WIDE), self.data[self.at : self.at + 4 * runs]
        self.at += 4 * runs + phonetic
        return found

    def plain_strings(self) -> list[str]:
        """What `rich_string` would give in BIFF8, up to a string that has runs or hints, or that a Continue cuts."""
        data, at, found = self.data, self.at, []
        following = bisect_right(self.breaks, at)
        end = self.breaks[following] if following < len(self.breaks) else len(data)
        while (start := at + 3) <= end:
            count, flags = _STRING_HEAD.unpack_from(data, at)
            if flags > _WIDE or (stop := start + (count << flags)) > end:
                break
            found.append(_unix(_utf_16(data[start:stop]) if flags else data[start:stop].decode("latin-1")))
            at = stop
        self.at = at
        return found

    def _units(self, count: int, wide: int) -> str:
        """Reads characters of one byte or two. Where a Continue record cuts them, a byte says anew which they are."""
        if not self.breaks:
            return _unix(_utf_16(self.take(2 * count)) if wide else self.take(count).decode("latin-1"))
        pieces = []
        following = bisect_left(self.breaks, self.at)
        while following < len(self.breaks) and (room := self.breaks[following] - self.at) < count << wide:
            pieces.append(self._widened(room >> wide, wide))
            count -= room >> wide
            self.at = self.breaks[following]
            wide = self.number(1) & _WIDE
            following = bisect_left(self.breaks, self.at)
        return _unix(_utf_16(b"".join([*pieces, self._widened(count, wide)])))

    def _widened(self, count: int, wide: int) -> bytes:
        return self.take(2 * count) if wide else self.take(count).decode("latin-1").encode("utf-16-le")


def _utf_16(units: bytes) -> str:
    return utf_16_le_decode(units, "replace", True)[0]  # `bytes.decode` would look the codec up each time


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
