"""The piece table ([MS-DOC] 2.9.38), which says where each stretch of the text is stored."""

import codecs
import re
import struct
from collections.abc import Iterable
from typing import NamedTuple

from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import number, plc, wide_text

#: Holds a position that has no character: the second half of a surrogate pair, or text that the file lacks.
FILLER = "\0"

_PROPERTIES, _TABLE = b"\x01", b"\x02"
_COMPRESSED = 1 << 30
_ASTRAL = "[\U00010000-\U0010ffff]"
_DESCRIPTOR = struct.Struct("<2xIH")  # 2.9.177
_WESTERN = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


class Piece(NamedTuple):
    """A stretch of text that is stored in one place."""

    start: int
    end: int
    offset: int
    width: int  # of a character, in bytes
    #: The formatting that a fast save laid over it.
    changes: bytes

    def stored(self, stream_bytes: int) -> int:
        """How many of its characters a stream of this size holds."""
        return max(min(self.end - self.start, (stream_bytes - self.offset) // self.width), 0)


def read_pieces(data: bytes, old_width: int) -> list[Piece]:
    """Parses the piece table. `old_width` is the bytes a character in Word 6 and 95, and 0 for later versions."""
    groups, at = [], 0
    while data.startswith(_PROPERTIES, at):
        start, at = at + 3, at + 3 + number(data, at + 1)
        groups.append(data[start:at])
    size = number(data, at + 1, 4)
    if not data.startswith(_TABLE, at) or at + 5 + size > len(data):
        return []
    positions, items = plc(data[at + 5 : at + 5 + size], 8)
    pieces = []
    for start, end, item in zip(positions, positions[1:], items, strict=False):
        (offset, modifier), width = _DESCRIPTOR.unpack(item), old_width or 2
        if not old_width and offset & _COMPRESSED:  # 2.9.73
            offset, width = (offset - _COMPRESSED) // 2, 1
        if modifier & 1:  # 2.9.214
            changes = b"".join(groups[modifier >> 1 : (modifier >> 1) + 1])
        else:
            changes = sprms.expanded(modifier, bool(old_width)) if modifier else b""
        pieces.append(Piece(start, end, offset, width, changes))
    return pieces


def within(pieces: Iterable[Piece], length: int, stream_bytes: int) -> list[Piece]:
    """The pieces that follow each other from the start, up to `length`. No text is longer than its stream."""
    sound, reached = [], 0
    for piece in pieces:
        end = min(piece.end, length, stream_bytes)
        if piece.start != reached or end < reached:
            break
        sound.append(piece if end == piece.end else piece._replace(end=end))
        reached = end
    return sound


def text_of(piece: Piece, stream: bytes, old: bool) -> str:
    length = piece.end - piece.start
    data = stream[piece.offset : piece.offset + piece.stored(len(stream)) * piece.width]
    if piece.width == 1:
        text = data.decode("latin-1") if old else codecs.charmap_decode(data, "strict", _WESTERN)[0]
    else:
        text = wide_text(data)
        if 2 * len(text) < len(data):
            text = re.sub(_ASTRAL, lambda found: found[0] + FILLER, text)
    return text.ljust(length, FILLER)
