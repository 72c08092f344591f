"""A binary Word file ([MS-DOC], and Word 6 and 95): its streams, its tables and its text by character position."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, pairwise

from unabridged.errors import DamagedError, locked
from unabridged.parsers.doc import fonts, pieces, runs
from unabridged.parsers.doc.pieces import Piece
from unabridged.parsers.doc.records import Plc, number, plc
from unabridged.parsers.ole import Compound
from unabridged.source import Source

#: The stories, in the order in which their text is stored (2.5.4).
STORIES = ("body", "footnotes", "headers", "macros", "comments", "endnotes", "boxes", "header boxes")

_WORD_6, _WORD_95 = 101, 105  # the range of their version numbers
_COMPLEX, _ENCRYPTED, _SECOND_TABLE, _WIDE = 0x0004, 0x0100, 0x0200, 0x1000
_HEADER_BYTES = 0x200
_MACINTOSH = 256


class Entry(IntEnum):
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
        self.compound = compound = source.shared(Compound)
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

    def place(self, entry: Entry) -> tuple[int, int]:
        """The offset and size of a structure in the table stream."""
        if self.old:  # five words interrupt its directory
            at = 0x58 + 8 * entry + (10 if entry > Entry.COMMENT_AUTHORS + 1 else 0)
            known = entry <= Entry.HEADER_BOXES and entry not in (Entry.ANCHORS, Entry.HEADER_ANCHORS, Entry.DRAWINGS)
        else:
            at, known = 0x9A + 8 * entry, entry < number(self.main, 0x98)
        return (number(self.main, at, 4), number(self.main, at + 4, 4)) if known else (0, 0)

    def structure(self, entry: Entry) -> bytes:
        start, size = self.place(entry)
        return self.table[start : start + size]

    def is_cut(self, entry: Entry) -> bool:
        start, size = self.place(entry)
        return size > 0 and start + size > len(self.table)

    def plc(self, entry: Entry, item_bytes: int) -> Plc:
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
    def fonts(self) -> Sequence[fonts.Font]:
        return fonts.read_fonts(self.structure(Entry.FONTS), self.old)

    @cached_property
    def codec(self) -> str:
        """The codec of Word 6 and 95 text whose font names none."""
        return "mac-roman" if number(self.main, 0x14) == _MACINTOSH else fonts.language_codec(number(self.main, 6))

    @cached_property
    def pieces(self) -> Sequence[Piece]:
        return pieces.within(self._listed_pieces, self._length, len(self.main))

    @property
    def stray(self) -> int:
        """How many characters the pieces have after the last story and its closing mark."""
        return max(self._listed_pieces[-1].end - self._length - 1, 0) if self._listed_pieces else 0

    @cached_property
    def _listed_pieces(self) -> Sequence[Piece]:
        start, size = number(self.main, 0x18, 4), number(self.main, 0x1C, 4) - number(self.main, 0x18, 4)
        if self.old and not self._flags & _COMPLEX:
            return [Piece(0, self._length, start, self._old_width, b"")]
        found = pieces.read_pieces(self.structure(Entry.PIECES), self._old_width)
        if found or self._flags & _COMPLEX:
            return found
        # Without its table, text that was saved in one go can still be found, if its size shows that it has one width.
        widths = [width for width in (1, 2) if size / width - self._length in (0, 1)]
        return [Piece(0, self._length, start, widths[0], b"")] if widths else []

    @cached_property
    def text(self) -> str:
        """A character for each position, as far as the file holds them."""
        return "".join(pieces.text_of(piece, self.main, self.old) for piece in self.pieces)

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
    def character_runs(self) -> runs.Runs:
        return runs.read_runs(self.main, self._pages(Entry.CHARACTER_PAGES, 0x18E), self.pieces, runs.CHARACTER_BYTES)

    @cached_property
    def paragraph_runs(self) -> runs.Runs:
        entry_bytes = runs.OLD_PARAGRAPH_BYTES if self.old else runs.PARAGRAPH_BYTES
        return runs.read_runs(self.main, self._pages(Entry.PARAGRAPH_PAGES, 0x190), self.pieces, entry_bytes)

    def _pages(self, entry: Entry, count_at: int) -> list[int]:
        pages = [number(item, 0, 4) & 0x3FFFFF for item in self.plc(entry, 2 if self.old else 4).items]
        if self.old and pages:  # it may list only the first pages, and the rest then follow the last
            pages += range(pages[-1] + 1, pages[-1] + 1 + number(self.main, count_at) - len(pages))
        return pages
