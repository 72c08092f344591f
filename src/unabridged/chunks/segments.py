"""Cuts a document's Markdown into segments, the pieces from which chunks are packed."""

import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from unabridged.coverage.doubts import DoubtScope
from unabridged.coverage.output import Omissions, OutputCounter
from unabridged.model import (
    BODY,
    Block,
    Continuation,
    Doubt,
    Grid,
    Heading,
    Lines,
    Mark,
    Note,
    Omission,
    Paragraph,
    PartKind,
    Rectangle,
    Role,
    Table,
    Text,
    children,
    descend,
)
from unabridged.model.headers import header_height
from unabridged.model.rectangles import union
from unabridged.render.markdown import ListIndent, Piece, Renderer, part_opening, peeked, with_indents
from unabridged.render.selection import DocumentLike, PartLike
from unabridged.render.titles import Title, TitleScope, is_passed_over, paragraphs_among, titles_among
from unabridged.render.view import View

_NUMBERED_PARTS = (PartKind.PAGE, PartKind.SLIDE)
#: Parts that carry on the one before, under its headings.
_FLOWING_PARTS = (PartKind.PAGE, PartKind.CELL)
#: A sheet's name stands above all headings, and is written as one of this level.
_SHEET_LEVEL = 2
#: How many segments before a table its titles may lie, with blank lines and the margins of pages between.
_TITLE_REACH = 12
#: How many characters at the end of a paragraph are kept, which is more than any title has.
_PARAGRAPH_REACH = 1000
_SET_APART = frozenset({Mark.HIDDEN, Mark.DELETED})
_SENTENCE_ENDS = (".", "!", "?", "。", "\uff01", "\uff1f")
_NO_PARAGRAPH = ("#", "- ", "* ", ">", "<", "![", "===", "---")
# CommonMark 4.5, also inside a quotation, a note or a list item. A backtick fence has no backtick after it.
_FENCE = re.compile(r"([> ]*(?:(?:[-+*]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)
# GFM 4.10: the delimiter row.
_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+\n")


class Boundary(IntEnum):
    """The kind of boundary that lies just before a segment. The lower, the better a place to cut."""

    PART = 0
    BLOCK = 1
    SENTENCE = 2
    LINE = 3
    WORD = 4


class Location(NamedTuple):
    """Where a segment lies. No chunk spans two values of `run`."""

    run: int
    headings: tuple[str, ...] = ()
    page: int | None = None


class Section(NamedTuple):
    """The section that a segment is in. `number` rises with each heading and run; `level` is the last heading's."""

    part: str = ""
    number: int = 0
    level: int = 0


class Annotations(NamedTuple):
    """What a chunk's metadata must say of a segment."""

    roles: frozenset[str] = frozenset()
    ocr: float | None = None
    omissions: Sequence[Omission] = ()
    doubts: Sequence[Doubt] = ()
    box: Rectangle | None = None  # on its page


@dataclass(slots=True)
class Segment:
    """A block, a row or a line of Markdown, with all that is needed to pack it into a chunk."""

    text: str
    address: str
    location: Location
    annotations: Annotations
    section: Section
    boundary: Boundary = Boundary.BLOCK
    apart: bool = False  # whether a blank line comes before it
    leads: bool = False  # whether it belongs with the next segment
    opener: str = ""  # for a chunk that starts here: a table's header, or a code fence
    closer: str = ""  # for a chunk that ends here
    is_row: bool = False
    in_sheet: bool = False
    cost: int = 0  # in tokens
    tight: bool = False  # whether only a chunk sets it apart, and the whole document does not
    skipped: str = ""  # Markdown before it that no chunk holds: the mark of a part, or blank lines
    shorter_openers: Sequence[str] = ()  # to try in turn where `opener` would take too much room
    titles: Sequence[Title] = ()  # where a table starts


_PLAIN = Annotations(frozenset({BODY.value}))
_NO_ROW = Piece("")


def segments_of(document: DocumentLike, view: View) -> Iterator[Segment]:
    """The document's segments, in order.

    An omission with no text of its own goes to a neighbour: the one before, unless that lies in another part.
    """
    held: Segment | None = None
    blanks: list[Segment] = []
    skipped: list[str] = []
    before: list[Omission] = []
    after: list[Omission] = []
    for segment in _with_leading_titles(_Segmenter(view).document(document)):
        if not segment.text.strip():
            is_near = held is not None and held.location == segment.location
            if segment.annotations.omissions:
                near = before if is_near else after
                near[:] = Omissions([*near, *segment.annotations.omissions]).records()
            if held and segment.text and is_near:
                blanks.append(replace(segment, annotations=Annotations(), leads=held.leads))
            else:
                skipped.append(
                    segment.skipped + "\n" * bool(segment.text and segment.apart and not segment.tight) + segment.text
                )
            continue
        if skipped:
            segment.skipped, skipped = "".join(skipped), []
        if held:
            yield _with_omissions(held, before)
            yield from blanks
        held, blanks = _with_omissions(segment, after), []
        before, after = [], []
    if held:
        last = _with_omissions(held, before + after)
        rest = "".join([*(blank.text for blank in blanks), *skipped])
        yield from (
            [last, replace(last, text="", annotations=Annotations(), apart=False, skipped=rest)] if rest else [last]
        )


def _with_leading_titles(segments: Iterable[Segment]) -> Iterator[Segment]:
    """The segments, with each title leading to its table. A few are held back, since the table comes last."""
    held: deque[Segment] = deque()
    for segment in segments:
        if segment.titles:
            _lead_to(segment, reversed(held))
        held.append(segment)
        if len(held) > _TITLE_REACH:
            yield held.popleft()
    yield from held


def _lead_to(table: Segment, above: Iterable[Segment]) -> None:
    """Tie a table's titles to it. A chunk that starts with them repeats any title that stands further up."""
    left = paragraphs_among(table.titles)
    further = "".join(title.markdown for title in table.titles if not title.stands_alone)
    for segment in above:
        if not (left or segment.leads) or segment.is_row or segment.location.run != table.location.run:
            break
        if segment.text.strip():
            left -= not segment.leads and BODY.value in segment.annotations.roles
            segment.leads = True
            if further and not segment.opener:
                segment.opener, segment.shorter_openers = further, [""]


def _with_omissions(segment: Segment, omissions: Sequence[Omission]) -> Segment:
    if omissions:
        segment.annotations = segment.annotations._replace(omissions=[*segment.annotations.omissions, *omissions])
    return segment


class _Openers:
    """Gives each row of a table its openers. Rows that have the same share one copy."""

    def __init__(self) -> None:
        self._made_from: object = None
        self._fullest, self._shorter = "", [""]

    def give(self, segment: Segment, piece: Piece, headings: Sequence[str] = ()) -> None:
        if (key := (piece.header, piece.scope, piece.titles, headings)) != self._made_from:
            self._made_from = key
            self._fullest, *self._shorter = piece.openers(headings)
        segment.opener, segment.shorter_openers = self._fullest, self._shorter


class _Segmenter:
    """Walks a document and its attachments, and keeps track of the headings above each segment."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._renderer = Renderer(view, fine=True)
        self._runs = itertools.count()
        self._location = Location(next(self._runs))
        self._levels: list[int] = []
        self._address = ""
        self._section = Section()
        self._started = False
        self._above = TitleScope(view)
        self._openers = _Openers()
        self._last_row = _NO_ROW  # of a table that the next page may carry on
        self._page_header: list[str] = []  # its lines, until the page's body starts

    def document(self, document: DocumentLike) -> Iterator[Segment]:
        before: PartKind | None = None
        for part in document.parts:
            if part.kind is not before or part.kind not in _FLOWING_PARTS:
                self._location, self._levels = Location(next(self._runs)), []
                self._above, self._last_row = TitleScope(self._view), _NO_ROW
                self._section = Section(number=self._section.number + 1)
            self._section = self._section._replace(part=part.address)
            before, self._address = part.kind, part.address
            first, blocks = peeked(part.kind, part.blocks())
            for mark in part_opening(part.address, part.name, part.kind, part.label, first)[:1]:
                text = "\n" * (self._started and mark.apart) + mark.text
                yield Segment("", part.address, self._location, Annotations(), self._section, skipped=text)
                self._started = True
            if (child := part.document) is not None:
                yield from self.document(child)
                continue
            for index, segment in enumerate(
                self._part(part, blocks, document.kind == "markdown" or part.kind is PartKind.CELL)
            ):
                if not index and isinstance(first, Continuation):
                    segment.boundary = Boundary.WORD
                elif not index:
                    segment.boundary, segment.apart, segment.tight = Boundary.PART, True, not segment.apart
                if segment.text and not self._started:
                    segment.tight = self._started = True
                yield segment
        for block in document.closing():
            yield from self._block(block, ListIndent())

    def _part(self, part: PartLike, blocks: Iterable[Block], is_markdown: bool) -> Iterator[Segment]:
        number = re.search(r"\d+$", part.name) if part.kind in _NUMBERED_PARTS else None
        self._location = self._location._replace(page=int(number[0]) if number else None)
        if part.kind is PartKind.SHEET:
            self._enter(0, part.name)
            title = part_opening(part.address, part.name, part.kind)[-1]
            yield Segment(title.text, part.address, self._location, Annotations(), self._section, leads=True)
        lines, self._page_header = _LineMarker(is_markdown), []
        doubts = DoubtScope()
        for block, indent in with_indents(self._above.along(doubts.follow(blocks)), self._view):
            segments = self._block(block, indent, doubts.current)
            yield from lines.marked(segments, block) if isinstance(block, Lines) else segments

    def _block(self, block: Block, indent: ListIndent, doubts: Sequence[Doubt] = ()) -> Iterator[Segment]:
        pieces = self._renderer.pieces(block, indent, self._above)
        if not is_passed_over(block):
            pieces = _with_titles_carried_on(pieces, self._last_row, self._location.headings)
            if self._page_header and isinstance(block, Table) and pieces and not pieces[-1].titles:
                titles = [title._replace(stands_alone=False) for title in titles_among(self._page_header)]
                pieces = [piece._replace(titles=titles) for piece in pieces]
            self._last_row = pieces[-1] if pieces and isinstance(block, Table) else _NO_ROW
            self._page_header = []
        elif block.role is Role.HEADER and isinstance(block, Paragraph):  # it may be the only title of a table below
            self._page_header += (piece.text for piece in pieces)
        if pieces and self._view.shows(block):
            if isinstance(block, Heading):
                self._enter(block.level, f"{block.label} {block.text}")
            elif isinstance(block, Lines) and block.level:
                self._enter(block.level, block.title)
        if in_sheet := isinstance(block, Grid):
            pieces = _sheet_pieces(block, pieces)
        pieces = pieces or [Piece("")]
        boxes = _boxes_by_piece(block, len(pieces))
        for piece, annotations, box in zip(pieces, self._annotations_by_piece(block, pieces), boxes, strict=False):
            if box:
                annotations = annotations._replace(box=box)
            self._address = piece.address or block.address or self._address
            if doubts:
                annotations = annotations._replace(doubts=[*doubts, *annotations.doubts])
            boundary = Boundary.LINE if piece.header else Boundary.BLOCK
            segment = Segment(
                piece.text,
                self._address,
                self._location,
                annotations,
                self._section,
                boundary,
                piece.apart,
                piece.leads,
            )
            segment.opener, segment.is_row, segment.in_sheet = piece.header, bool(piece.header), in_sheet
            if piece.titles or piece.scope:
                self._openers.give(segment, piece, self._location.headings)
                segment.titles = () if piece.header else piece.titles
            yield segment

    def _enter(self, level: int, title: str) -> None:
        kept = [above for above in self._levels if above < level]
        headings = (*self._location.headings[: len(kept)], " ".join(title.split()))
        self._levels, self._location = [*kept, level], self._location._replace(headings=headings)
        self._section = Section(self._section.part, self._section.number + 1, level or _SHEET_LEVEL)

    def _annotations_by_piece(self, block: Block, pieces: Sequence[Piece]) -> Iterable[Annotations]:
        """The annotations of each piece. A row has its own; another block's omissions go with its first piece."""
        whole = self._annotations(block)
        rest = whole._replace(omissions=()) if whole.omissions else whole
        if isinstance(block, Grid) and (block.hidden_rows or block.hidden_columns or block.spans):
            hidden = rest._replace(roles=rest.roles | {Role.HIDDEN.value})
            unseen = {row for (row, _), spans in block.spans.items() if any(s.mark is Mark.HIDDEN for s in spans)}
            unseen |= block.hidden_rows
            return [hidden if block.hidden_columns or n in unseen else rest for n in block.numbers]
        if isinstance(block, Table) and (whole.omissions or whole.doubts or len(whole.roles) > 1) and pieces[-1].header:
            height = header_height(block)
            lines = [block.rows[:height], *([row] for row in block.rows[height:])]
            rows = [self._annotations(replace(block, rows=line, caption="")) for line in lines]
            if len(pieces) >= len(rows) > 1:
                return [Annotations(ocr=whole.ocr)] * (len(pieces) - len(rows)) + rows
        return itertools.chain([whole], itertools.repeat(rest))

    def _annotations(self, block: Block) -> Annotations:
        if _is_plain(block):
            return _PLAIN
        counter = OutputCounter()
        counter.add(block)
        shown = list(filter(self._view.shows, descend([block]))) if self._view.shows(block) else []
        roles = {inner.role.value for inner in shown if inner is block or inner.role is not Role.BODY}
        if any(span.mark is Mark.HIDDEN for inner in shown if isinstance(inner, Text) for span in inner.spans):
            roles.add(Role.HIDDEN.value)
        ocr = min((inner.ocr for inner in shown if inner.ocr is not None), default=None)
        omissions = list(filter(self._view.omits, counter.omissions.records()))
        return Annotations(frozenset(roles), ocr, omissions, counter.doubts)


def _is_plain(block: Block) -> bool:
    """Whether it is native body text with nothing hidden or left out, as most blocks are."""
    if block.role is not BODY or block.ocr is not None:
        return False
    if isinstance(block, Text):
        return not block.spans or _SET_APART.isdisjoint([span.mark for span in block.spans])
    if isinstance(block, Table):
        return all(map(_is_plain, children(block)))
    return isinstance(block, Grid | Lines)


def _boxes_by_piece(block: Block, count: int) -> Iterable[Rectangle | None]:
    """Where each of a block's pieces lies on its page. A table's rows are its last pieces, after its header."""
    if isinstance(block, Table) and block.row_boxes:
        body = len(block.rows) - header_height(block)
        if 0 < body < count:
            head, rows = block.row_boxes[:-body], block.row_boxes[-body:]
            return [*[union(head) if head else None] * (count - len(rows)), *rows]
    place = block.blocks[0] if isinstance(block, Note) and block.blocks and not block.locator else block
    return itertools.repeat(place.locator if isinstance(place.locator, tuple) else None)


def _with_titles_carried_on(pieces: Sequence[Piece], last_row: Piece, headings: Sequence[str]) -> Sequence[Piece]:
    """A table with no title takes those of the table just before it.

    It takes all if it has the same header, as on a new page. If it only has as many columns, it takes the units.
    """
    if not (last_row.titles and pieces and pieces[-1].header) or pieces[-1].titles:
        return pieces
    titles = [title._replace(stands_alone=False) for title in last_row.titles if title.heading not in headings]
    if (header := pieces[-1].header) != last_row.header:
        is_as_wide = header.splitlines()[-1] == last_row.header.splitlines()[-1]
        titles = [Title(title.units, stands_alone=False) for title in titles if title.units and is_as_wide]
    return [piece._replace(titles=titles) for piece in pieces]


def _sheet_pieces(grid: Block, pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A piece for each row, without the comment that gives the region's address."""
    rows = [piece for piece in pieces if piece.address]
    if isinstance(grid, Grid) and grid.header is None and len(rows) > 1:
        rows[0] = rows[0]._replace(leads=True)
    return rows or pieces


class _LineMarker:
    """Marks where the lines of a text file may be cut: at paragraphs, and in Markdown around fences and tables."""

    def __init__(self, is_markdown: bool) -> None:
        self._is_markdown = is_markdown
        self._fences = FenceTracker()
        self._tables = _TableTracker()
        self._before = ""
        self._paragraphs: list[str] = []  # the last few, which may be a table's titles
        self._titles: Sequence[Title] = ()
        self._openers = _Openers()

    def _add_titles(self, segment: Segment) -> None:
        """Follow a line outside code, and give a table's lines the titles above it."""
        line = segment.text.strip()
        if not (segment.is_row or segment.leads):
            if line.startswith(_NO_PARAGRAPH):
                self._paragraphs = []
            elif line:
                start = self._paragraphs.pop()[-_PARAGRAPH_REACH:] + " " if self._before and self._paragraphs else ""
                self._paragraphs = [*self._paragraphs[-_TITLE_REACH:], start + line]
            return
        if not segment.is_row:
            segment.titles = self._titles = titles_among(self._paragraphs)
            self._paragraphs = []
        if self._titles:
            self._openers.give(segment, Piece("", header=segment.opener, titles=self._titles))

    def marked(self, segments: Iterable[Segment], block: Lines) -> Iterator[Segment]:
        for index, segment in enumerate(segments):
            if self._is_markdown:
                segment.opener, segment.closer, segment.leads = self._fences.around(segment.text)
                if not (segment.opener or segment.closer):
                    segment.opener, segment.leads = self._tables.around(segment.text)
                    segment.is_row = bool(segment.opener)
                    self._add_titles(segment)
                else:
                    self._paragraphs = []
            is_underline = index == 1 and not segment.text.strip("=- \n")  # CommonMark 4.3
            segment.leads = segment.leads or (block.level > 0 and (not index or is_underline))
            if self._before or segment.opener:
                segment.boundary = Boundary.SENTENCE if self._before.endswith(_SENTENCE_ENDS) else Boundary.LINE
            self._before = segment.text.strip()
            yield segment


class FenceTracker:
    """Follows Markdown line by line, to tell which code fence a cut would leave open."""

    def __init__(self) -> None:
        self._opener = self._closer = self._fence = ""

    def around(self, line: str) -> tuple[str, str, bool]:
        """The fence that is open before the line, what closes the one open after it, and whether the line opens it."""
        opener, found = self._opener, _FENCE.match(line)
        if found and not opener:
            indent = re.sub("[^>]", " ", found[1])
            self._opener, self._closer, self._fence = line, f"{indent}{found[2]}\n", found[2]
        elif found and found[2].startswith(self._fence) and not found[3].strip() and not found[1].strip("> "):
            self._opener = self._closer = ""
        return opener, self._closer, bool(self._opener and not opener)


class _TableTracker:
    """Follows Markdown line by line, to tell which table's header a row needs."""

    def __init__(self) -> None:
        self._header = self._before = ""

    def around(self, line: str) -> tuple[str, bool]:
        """The header of the table that the line is a row of, and whether the line is part of that header."""
        before, self._before = self._before, line
        if "|" not in line:
            self._header = ""
        elif not self._header and "|" in before and _RULE.fullmatch(line):
            self._header = before + line
            return before, True
        return self._header, not self._header and line.startswith("|")
