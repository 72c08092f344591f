"""Which formatting holds at each character position ([MS-DOC] 2.4.6.1 and 2.4.6.2)."""

import struct
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

from unabridged.parsers.doc.pieces import Piece
from unabridged.parsers.doc.records import number

_PAGE_BYTES = 512
#: The size of a run's entry in a page.
CHARACTER_BYTES, PARAGRAPH_BYTES, OLD_PARAGRAPH_BYTES = 1, 13, 7

#: The properties in a formatting page, and those that the piece adds.
Formatting = tuple[bytes, bytes]


class Runs(NamedTuple):
    """The formatting of a file's characters or paragraphs, as runs in order of position."""

    ends: list[int]
    formats: list[Formatting]
    damaged: bool

    def at(self, position: int) -> Formatting:
        return self.formats[bisect_right(self.ends, position)]


def read_runs(stream: bytes, pages: Sequence[int], pieces: Sequence[Piece], entry_bytes: int) -> Runs:
    limits, groups, damaged = _stored_runs(stream, pages, entry_bytes)
    if pages and pieces:  # the pages cover all of the text
        damaged |= min(piece.offset for piece in pieces) < number(stream, pages[0] * _PAGE_BYTES, 4)
    ends: list[int] = []
    formats: list[Formatting] = []
    for start, end, offset, width, changes in pieces:
        first = bisect_right(limits, offset)
        last = bisect_right(limits, offset + (end - start) * width - 1, first)
        ends += [start + (limit - offset) // width for limit in limits[first:last]]
        ends.append(end)
        formats += zip(groups[first : last + 1], repeat(changes))
    return Runs(ends, [*formats, (b"", b"")], damaged or not pages)


def _stored_runs(stream: bytes, pages: Sequence[int], entry_bytes: int) -> tuple[list[int], list[bytes], bool]:
    """The offset at which each run ends, and its properties. One more run stands for all that follows."""
    limits, groups, damaged = [0], [b""], False
    for page_number in dict.fromkeys(pages):
        page = stream[page_number * _PAGE_BYTES : (page_number + 1) * _PAGE_BYTES]
        if len(page) < _PAGE_BYTES or 4 + page[-1] * (4 + entry_bytes) >= _PAGE_BYTES:
            damaged = True
            continue
        count = page[-1]
        first, *offsets = struct.unpack_from(f"<{count + 1}I", page)
        if limits[-1] < first <= len(stream):
            limits.append(first)
            groups.append(b"")
        places = page[4 * count + 4 :: entry_bytes][:count]
        found = _groups(page, set(places), entry_bytes)
        for limit, place in zip(offsets, places, strict=True):
            if limit > limits[-1]:
                limits.append(limit)
                groups.append(found[place])
    return limits, [*groups, b""], damaged


def _groups(page: bytes, places: Iterable[int], entry_bytes: int) -> dict[int, bytes]:
    """The properties at these places, which are counted in words. Each follows its size (2.9.32 and 2.9.175)."""
    found = {}
    for place in places:
        start, size = 2 * place + 1, page[2 * place]
        if entry_bytes == OLD_PARAGRAPH_BYTES:
            size *= 2
        elif entry_bytes == PARAGRAPH_BYTES:
            start, size = (start, 2 * size - 1) if size else (start + 1, 2 * page[start])
        found[place] = page[start : start + size] if place else b""
    return found
