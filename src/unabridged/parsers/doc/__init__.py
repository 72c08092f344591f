"""Parses a binary Word file ([MS-DOC], and Word 6 and 95): its streams, its tables, and its text.

Text is addressed by character position. The piece table (2.9.38) says where each stretch of it is stored, and the pages
of formatting (2.4.6.1 and 2.4.6.2) say which properties hold there.
"""

import codecs
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from unabridged.errors import DamagedError, locked
from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import Plc, number, plc, wide_text
from unabridged.parsers.ole import CompoundFile
from unabridged.source import Source

# By a language's whole identifier, or else by its low ten bits ([MS-LCID] 2.2).
_LANGUAGES = {
    874: (0x1E,), 932: (0x11,), 936: (0x0804, 0x1004), 949: (0x12,), 950: (0x04,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24), 1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x0C1A),
    1253: (0x08,), 1254: (0x1F,), 1255: (0x0D,), 1256: (0x01, 0x20, 0x29), 1257: (0x25, 0x26, 0x27), 1258: (0x2A,),
}  # fmt: skip
_CODE_PAGES = {language: page for page, languages in _LANGUAGES.items() for language in languages}

#: Holds a position that has no character: the second half of a surrogate pair, or text that the file lacks.
FILLER = "\0"

_PROPERTIES, _TABLE = b"\x01", b"\x02"
_COMPRESSED = 1 << 30
_ASTRAL = "[\U00010000-\U0010ffff]"
_DESCRIPTOR = struct.Struct("<2xIH")  # 2.9.177
_WESTERN = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))

_PAGE_BYTES = 512
#: The size of a run's entry in a page.
_CHARACTER_BYTES, _PARAGRAPH_BYTES, _OLD_PARAGRAPH_BYTES = 1, 13, 7

#: The properties in a formatting page, and those that the piece adds.
Formatting = tuple[bytes, bytes]

#: The stories, in the order in which their text is stored (2.5.4).
STORIES = ("body", "footnotes", "headers", "macros", "comments", "endnotes", "boxes", "header boxes")

_WORD_6, _WORD_95 = 101, 105  # the range of their version numbers
_COMPLEX, _ENCRYPTED, _SECOND_TABLE, _WIDE = 0x0004, 0x0100, 0x0200, 0x1000
_HEADER_BYTES = 0x200
_MACINTOSH = 256


class Font(NamedTuple):
    """One entry of the font table (2.9.286)."""

    name: str = ""
    #: Empty for the Western character set, which Word 6 also records for the national versions of a font.
    codec: str = ""


def _read_fonts(data: bytes, old: bool) -> list[Font]:
    fonts, at = [], 2 if old else 4
    while at < len(data):
        start, at = at, at + 1 + data[at]
        fonts.append(_old_font(data[start:at]) if old else Font(wide_text(data[start + 40 : at]).partition("\0")[0]))
    return fonts


def _old_font(entry: bytes) -> Font:
    charset = number(entry, 4, 1)
    codec = codec_of(CHARSET_PAGES[charset]) if charset and charset in CHARSET_PAGES else ""
    return Font(entry[6:].decode("latin-1").partition("\0")[0], codec or "")


def _language_codec(language: int) -> str:
    return f"cp{_CODE_PAGES.get(language) or _CODE_PAGES.get(language & 0x3FF, 1252)}"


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


def _read_pieces(data: bytes, old_width: int) -> list[Piece]:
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


def _pieces_within(pieces: Iterable[Piece], length: int, stream_bytes: int) -> list[Piece]:
    """The pieces that follow each other from the start, up to `length`. No text is longer than its stream."""
    sound, reached = [], 0
    for piece in pieces:
        end = min(piece.end, length, stream_bytes)
        if piece.start != reached or end < reached:
            break
        sound.append(piece if end == piece.end else piece._replace(end=end))
        reached = end
    return sound


def _piece_text(piece: Piece, stream: bytes, old: bool) -> str:
    length = piece.end - piece.start
    data = stream[piece.offset : piece.offset + piece.stored(len(stream)) * piece.width]
    if piece.width == 1:
        text = data.decode("latin-1") if old else codecs.charmap_decode(data, "strict", _WESTERN)[0]
    else:
        text = wide_text(data)
        if 2 * len(text) < len(data):
            text = re.sub(_ASTRAL, lambda found: found[0] + FILLER, text)
    return text.ljust(length, FILLER)


class FormatRuns(NamedTuple):
    """The formatting of a file's characters or paragraphs, as runs in order of position."""

    ends: list[int]
    formats: list[Formatting]
    damaged: bool

    def at(self, position: int) -> Formatting:
        return self.formats[bisect_right(self.ends, position)]


def _read_runs(stream: bytes, pages: Sequence[int], pieces: Sequence[Piece], entry_bytes: int) -> FormatRuns:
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
    return FormatRuns(ends, [*formats, (b"", b"")], damaged or not pages)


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
        if entry_bytes == _OLD_PARAGRAPH_BYTES:
            size *= 2
        elif entry_bytes == _PARAGRAPH_BYTES:
            start, size = (start, 2 * size - 1) if size else (start + 1, 2 * page[start])
        found[place] = page[start : start + size] if place else b""
    return found


class Structure(IntEnum):
    """A structure's place in the header's directory (2.5.6 to 2.5.8)."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    ANCHORS = 40
    HEADER_ANCHORS = 41
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    CHANGE_AUTHORS = 51
    SUBDOCUMENTS = 54
    BOXES = 56
    HEADER_BOXES = 58
    LISTS = 73
    LIST_INSTANCES = 74
    COMMENT_THREADS = 112


class WordBinary:
    """The streams, tables and text of one binary Word file. Get it with `source.shared(WordBinary)`."""

    def __init__(self, source: Source) -> None:
        self.compound = compound = source.shared(CompoundFile)
        self.limits = source.options.limits
        self.main = main = compound.read("WordDocument")
        if len(main) < _HEADER_BYTES:
            raise DamagedError("its Word header is cut short. Get an intact copy of the file.")
        self._flags = number(main, 0x0A)
        if self._flags & _ENCRYPTED:
            raise locked("the file")
        #: Whether it is of Word 6 or 95, which have one stream and shorter records.
        self.old = _WORD_6 <= number(main, 2) <= _WORD_95
        self._old_width = 0 if not self.old else 2 if self._flags & _WIDE else 1
        #: Whether `text` has bytes, which each run's font decodes. Only the East Asian Word 95 stores Unicode.
        self.undecoded = self._old_width == 1
        table = "1Table" if self._flags & _SECOND_TABLE else "0Table"
        self.table = main if self.old else compound.read(table) if table in compound else b""
        lengths = struct.unpack_from("<8i", main, 0x34 if self.old else 0x4C)
        edges = list(accumulate((max(length, 0) for length in lengths), initial=0))
        self.stories = {name: range(edges[at], edges[at + 1]) for at, name in enumerate(STORIES)}
        self._length = edges[-1]

    def place(self, entry: Structure) -> tuple[int, int]:
        """The offset and size of a structure in the table stream."""
        if self.old:  # five words interrupt its directory
            at = 0x58 + 8 * entry + (10 if entry > Structure.COMMENT_AUTHORS + 1 else 0)
            known = entry <= Structure.HEADER_BOXES and entry not in (
                Structure.ANCHORS,
                Structure.HEADER_ANCHORS,
                Structure.DRAWINGS,
            )
        else:
            at, known = 0x9A + 8 * entry, entry < number(self.main, 0x98)
        return (number(self.main, at, 4), number(self.main, at + 4, 4)) if known else (0, 0)

    def structure(self, entry: Structure) -> bytes:
        start, size = self.place(entry)
        return self.table[start : start + size]

    def is_cut(self, entry: Structure) -> bool:
        start, size = self.place(entry)
        return size > 0 and start + size > len(self.table)

    def plc(self, entry: Structure, item_bytes: int) -> Plc:
        start, size = self.place(entry)
        return plc(self.table[start : start + size] if start + size <= len(self.table) else b"", item_bytes)

    @cached_property
    def data(self) -> bytes:
        """The stream of pictures, form fields and oversized properties."""
        if self.old:
            return self.main
        try:
            return self.compound.read("Data")
        except DamagedError:
            return b""  # whatever points into it names the loss

    @cached_property
    def fonts(self) -> Sequence[Font]:
        return _read_fonts(self.structure(Structure.FONTS), self.old)

    @cached_property
    def codec(self) -> str:
        """The codec of Word 6 and 95 text whose font names none."""
        return "mac-roman" if number(self.main, 0x14) == _MACINTOSH else _language_codec(number(self.main, 6))

    @cached_property
    def pieces(self) -> Sequence[Piece]:
        return _pieces_within(self._listed_pieces, self._length, len(self.main))

    @property
    def stray(self) -> int:
        """How many characters the pieces have after the last story and its closing mark."""
        return max(self._listed_pieces[-1].end - self._length - 1, 0) if self._listed_pieces else 0

    @cached_property
    def _listed_pieces(self) -> Sequence[Piece]:
        start, size = number(self.main, 0x18, 4), number(self.main, 0x1C, 4) - number(self.main, 0x18, 4)
        if self.old and not self._flags & _COMPLEX:
            return [Piece(0, self._length, start, self._old_width, b"")]
        found = _read_pieces(self.structure(Structure.PIECES), self._old_width)
        if found or self._flags & _COMPLEX:
            return found
        # Without its table, text that was saved in one go can still be found, if its size shows that it has one width.
        widths = [width for width in (1, 2) if size / width - self._length in (0, 1)]
        return [Piece(0, self._length, start, widths[0], b"")] if widths else []

    @cached_property
    def text(self) -> str:
        """A character for each position, as far as the file holds them."""
        return "".join(_piece_text(piece, self.main, self.old) for piece in self.pieces)

    def lacking(self, story: str) -> int:
        """How many characters of a story lie outside the file, or in no piece."""
        if not self._holes:
            return 0
        whole = self.stories[story]
        return sum(max(min(hole.stop, whole.stop) - max(hole.start, whole.start), 0) for hole in self._holes)

    def divide(self, story: str, positions: Sequence[int]) -> list[range]:
        """A story cut at these positions. The pieces cover all of it and never overlap, whatever the positions are."""
        whole = self.stories[story]
        cuts = accumulate((min(whole.start + position, whole.stop) for position in positions[1:]), max)
        return [range(*pair) for pair in pairwise([whole.start, *cuts, whole.stop])]

    @cached_property
    def _holes(self) -> list[range]:
        known = self.pieces[-1].end if self.pieces else 0
        holes = [range(piece.start + piece.stored(len(self.main)), piece.end) for piece in self.pieces]
        return [hole for hole in (*holes, range(known, self._length)) if hole]

    @cached_property
    def character_runs(self) -> FormatRuns:
        return _read_runs(self.main, self._pages(Structure.CHARACTER_PAGES, 0x18E), self.pieces, _CHARACTER_BYTES)

    @cached_property
    def paragraph_runs(self) -> FormatRuns:
        entry_bytes = _OLD_PARAGRAPH_BYTES if self.old else _PARAGRAPH_BYTES
        return _read_runs(self.main, self._pages(Structure.PARAGRAPH_PAGES, 0x190), self.pieces, entry_bytes)

    def _pages(self, entry: Structure, count_at: int) -> list[int]:
        pages = [number(item, 0, 4) & 0x3FFFFF for item in self.plc(entry, 2 if self.old else 4).items]
        if self.old and pages:  # it may list only the first pages, and the rest then follow the last
            pages += range(pages[-1] + 1, pages[-1] + 1 + number(self.main, count_at) - len(pages))
        return pages
