"""Windows: bounded slices of a document's Markdown, for an agent, and the cursors that lead from one to the next."""

import hashlib
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from unabridged.addresses import cell_address
from unabridged.coverage.doubts import DoubtScope
from unabridged.coverage.output import Omissions, OutputCounter
from unabridged.errors import AddressError, CursorError, CursorViewError, UsageError
from unabridged.model import Block, Doubt, DoubtMark, Gap, Lines, Note, Omission, PartKind
from unabridged.render import escape, phrases
from unabridged.render.markdown import ListIndent, Piece, Renderer, part_opening, peeked, with_indents
from unabridged.render.phrases import COMMAND_LINE, Wording
from unabridged.render.selection import (
    PartLike,
    Range,
    Seekable,
    Target,
    WithFigureSteps,
    as_one_cell,
    blocks_in_view,
    resolve,
)
from unabridged.render.titles import TitleScope, paragraphs_among
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.render.workbook import References

_CHECKSUM_DIGITS = 8
_TOKEN = r"([0-9a-f]{8})(\.\d{1,13}(?:-\d{1,13})*(?:\.\d{1,13}){4,10})"
_FRAME_LINES = 2
_FEWEST_LINES = 4
_FEWEST_CHARS = 100
_MOST_FIRST_LINE_CHARS = 300
#: Where to cut, best first. A window that starts with a letter can't start a heading or a list by accident.
_BOUNDARIES = [f"(?s).*{boundary}" for boundary in ("\n", r" \| ", r" (?=[^\W\d_])", " ")]


class _Position(NamedTuple):
    """A place in the Markdown, down to the character."""

    path: tuple[int, ...]  # the index of a part, after those of the attachments that hold it
    block: int = 0  # 0 is the part's opening, and its blocks count from 1
    piece: int = 0
    character: int = 0


class _Cursor(NamedTuple):
    """Where the next window starts, with the view and the range of the one before."""

    position: _Position
    view: View
    range: Range | None

    def token(self, identity: str) -> str:
        """The cursor as a short string, which is valid only for `identity`: the bytes, the options and the version."""
        bounds = list(self.range or ())
        while len(bounds) > 1 and Range(*bounds[:-1]) == self.range:  # defaults go without saying
            bounds.pop()
        path, *inside = self.position
        flags = sum(chosen << bit for bit, chosen in enumerate(self.view))
        numbers = ("-".join(map(str, path)), *inside, flags, *bounds)
        body = "".join(f".{number}" for number in numbers)
        return _checksum(identity, body) + body


def _parse_cursor(token: str, identity: str) -> _Cursor:
    found = re.fullmatch(_TOKEN, str(token).strip())
    if not found:
        raise CursorError(f"{token!r} is no cursor. Copy it whole from the last line of a window.")
    if found[1] != _checksum(identity, found[2]):
        raise CursorError(
            "the cursor is stale: it was made for another file, before this one changed, or with other options. "
            "Start again without it, or at an address."
        )
    _, path, *numbers = found[2].split(".")
    block, piece, character, flags, *bounds = map(int, numbers)
    position = _Position(tuple(map(int, path.split("-"))), block, piece, character)
    return _Cursor(position, _view_of(flags), Range(*bounds) if bounds else None)


def _view_of(flags: int) -> View:
    return View(*(bool(flags >> bit & 1) for bit in range(len(View._fields))))


def shows_formulas(token: str) -> bool:
    """Whether a cursor goes on with formulas. Its checksum is left to the pager that takes it."""
    found = re.fullmatch(_TOKEN, str(token).strip())
    return found is not None and _view_of(int(found[2].split(".")[5])).formulas


def _checksum(identity: str, body: str) -> str:
    return hashlib.sha256(f"{identity}{body}".encode()).hexdigest()[:_CHECKSUM_DIGITS]


class _Slice(NamedTuple):
    """A piece of Markdown with its position, its address, and the omissions and doubts that concern it."""

    position: _Position  # its `character` says how much of the piece has been shown already
    piece: Piece  # without text when a block has only omissions to report
    address: str
    omissions: Sequence[Omission] = ()
    #: Whether its address lies further up, as that of a sheet's note does, which follows all the cells.
    looks_back: bool = False
    doubts: Sequence[Doubt] = ()


class _Slicer:
    """Gives the slices of a document from some place on.

    `closing` gives the blocks that follow the last part. `path` leads to the attachment whose parts these are.
    """

    def __init__(
        self,
        parts: Sequence[PartLike],
        closing: Callable[[], list[Block]],
        view: View,
        range: Range | None,
        path: tuple[int, ...] = (),
    ) -> None:
        self._parts = parts
        self._closing = closing
        self._renderer = Renderer(view, fine=True)
        self._path = path
        self._whole_range = range
        self._range = range if range and range.depth == len(path) else None
        self._leads_to_range = range is not None and range.depth > len(path)
        self._doubts = DoubtScope()
        self._above = TitleScope(view)

    def from_position(self, start: _Position) -> Iterator[_Slice]:
        begin = start.path[len(self._path)]
        last = begin if self._leads_to_range else self._range.last_part if self._range else len(self._parts)
        for index in range(begin, last + 1):
            yield from self._part(index, start if index == begin else self._position(index))

    def from_target(self, target: Target, at: str) -> Iterator[_Slice]:
        if len(target.within) > len(self._path):
            index = target.within[len(self._path)]
            yield from inner.from_target(target, at) if (inner := self._inner(index)) else ()
            yield from () if self._leads_to_range else self.from_position(self._position(index + 1))
        elif target.address or target.row:
            yield from self._from_block(target, at)
        else:
            yield from self.from_position(self._position(target.part))

    def _part(self, index: int, start: _Position) -> Iterator[_Slice]:
        is_inside = len(start.path) > len(self._path) + 1
        blocks: Iterable[tuple[int, tuple[Block, ListIndent]]] | None = None
        if index < len(self._parts) and not (start.block or is_inside or (self._range and self._range.top)):
            part, first = self._parts[index], None
            if part.kind is PartKind.PAGE:
                first, blocks = peeked(part.kind, self._numbered(index, start.block))
            opening = part_opening(part.address, part.name, part.kind, part.label, first[1][0] if first else None)
            yield from _slices(opening, start, part.address)
        if inner := self._inner(index):
            yield from inner.from_position(start if is_inside else inner._position(0))
            return
        for number, (block, indent) in blocks or self._numbered(index, start.block):
            if number >= start.block:
                yield from self._block(block, indent, start if number == start.block else self._position(index, number))

    def _from_block(self, target: Target, at: str) -> Iterator[_Slice]:
        index = target.part
        blocks = iter(()) if self._inner(index) else self._numbered(index, target)
        before: Block | None = None
        for number, (block, indent) in blocks:
            wanted = target.piece_in(block)
            if wanted is not None and not (wanted and isinstance(block, DoubtMark)):  # it shares its table's address
                found = list(self._block(block, indent, self._position(index, number)))
                addresses = [slice.address for slice in found]
                if wanted and wanted not in addresses:
                    break
                if isinstance(before, Gap) and isinstance(block, Lines) and not wanted:  # the gap of its first line
                    yield from self._block(before, indent, self._position(index, number - 1))
                yield from found[addresses.index(wanted) if wanted else 0 :]
                for later, (block, indent) in blocks:
                    yield from self._block(block, indent, self._position(index, later))
                yield from self.from_position(self._position(index + 1))
                return
            before = block
        if target.column <= 1:
            raise _nothing_at(at)
        yield from self._from_block(target._replace(column=1), at)  # the rows exist, but end left of that column

    def _position(self, index: int, block: int = 0) -> _Position:
        return _Position((*self._path, index), block)

    def _inner(self, index: int) -> "_Slicer | None":
        if index >= len(self._parts) or (child := self._parts[index].document) is None:
            return None
        return _Slicer(child.parts, child.closing, self._renderer.view, self._whole_range, (*self._path, index))

    def _numbered(self, index: int, wanted: int | Target) -> Iterator[tuple[int, tuple[Block, ListIndent]]]:
        first, blocks = self._blocks(index, wanted)
        self._doubts = DoubtScope(cast(Seekable, self._parts[index]).doubts_before(first) if first > 1 else ())
        self._above = TitleScope(self._renderer.view)
        blocks = self._above.along(self._doubts.follow(blocks))
        return enumerate(with_indents(self._range.crop(blocks) if self._range else blocks, self._renderer.view), first)

    def _blocks(self, index: int, wanted: int | Target) -> tuple[int, Iterable[Block]]:
        """The number of a block that is no later than the one wanted, and the blocks from there on."""
        if index >= len(self._parts):
            return 1, self._closing()
        if not hasattr(self._parts[index], "blocks_near"):
            return 1, blocks_in_view(self._parts[index], self._renderer.view)
        part = cast(Seekable, self._parts[index])
        if self._range and self._range.top:  # its blocks are numbered after cropping
            return 1, part.blocks_for_rows(self._range.top)
        return part.blocks_near(wanted)

    def _block(self, block: Block, indent: ListIndent, start: _Position) -> Iterator[_Slice]:
        if (index := start.path[-1]) < len(self._parts) and hasattr(part := self._parts[index], "with_figure_steps"):
            [block] = cast(WithFigureSteps, part).with_figure_steps([block])
        counter = OutputCounter()
        counter.add(block)
        omissions = list(filter(self._renderer.view.omits, counter.omissions.records()))
        pieces = self._renderer.pieces(block, indent, self._above) or ([Piece("", apart=False)] if omissions else [])
        slices = _slices(pieces, start, block.address, omissions)
        if doubts := (*self._doubts.current, *counter.doubts):
            slices = (found._replace(doubts=doubts) for found in slices)
        if isinstance(block, Note) and "!" in block.address:
            return (found._replace(looks_back=True) for found in slices)
        return slices


def _nothing_at(at: str) -> AddressError:
    return AddressError(f"there is nothing at {at!r}. The outline lists the addresses and sizes.")


def _slices(
    pieces: Sequence[Piece], start: _Position, address: str, omissions: Sequence[Omission] = ()
) -> Iterator[_Slice]:
    """The pieces of one block as slices, from `start` on. Its omissions go with the first piece."""
    path, block, first, character = start
    for number in range(first, len(pieces)):
        piece = pieces[number]
        found = _Slice(_Position(path, block, number), piece, piece.address or address, () if number else omissions)
        yield _rest_of(found, character) if character and number == first else found


def _rest_of(whole: _Slice, characters: int) -> _Slice:
    """What is left of a slice after so many of its characters."""
    position = whole.position._replace(character=whole.position.character + characters)
    return whole._replace(position=position, piece=whole.piece._replace(apart=False, leads=False), omissions=())


@dataclass(frozen=True, slots=True)
class Window:
    """One bounded slice of a document, which says where it is, what it omits, and how to go on."""

    #: A first line that says where this is and what is omitted, the content, and a last line on how to go on.
    text: str
    #: The Markdown between those two lines.
    content: str
    #: The addresses of the first and the last thing shown.
    start: str
    end: str
    #: The cursor for the next window; None at the end.
    next: str | None
    omissions: Sequence[Omission]
    #: Those that concern any of the content, even where their marks stand in an earlier window.
    doubts: Sequence[Doubt] = ()
    #: Whether it is the last window of the whole document, and not only of a range.
    ends_document: bool = field(default=False, repr=False)
    #: Whether it shows nothing of the document, so that `content` is a remark of ours.
    is_blank: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        return self.text

    def worded(self, wording: Wording) -> str:
        """`text`, with our own remarks in another front end's words."""
        first_line, _, _ = self.text.partition("\n")
        content = _blank_remark(self.omissions, wording)[: len(self.content)] if self.is_blank else self.content
        return f"{first_line}\n{_body(content, self.next, self.ends_document, wording)}"

    def to_dict(self) -> dict[str, Any]:
        from unabridged.render import json, schema

        return json.published(schema.Window, self)


class _Queue:
    """Slices that can be put back."""

    def __init__(self, slices: Iterator[_Slice]) -> None:
        self._slices = slices
        self._returned: deque[_Slice] = deque()

    def take(self) -> _Slice | None:
        return self._returned.popleft() if self._returned else next(self._slices, None)

    def put_back(self, *slices: _Slice) -> None:
        self._returned.extendleft(reversed(slices))

    def peek(self) -> _Slice | None:
        if found := self.take():
            self.put_back(found)
        return found


class Pager:
    """Makes a document's windows. It keeps its place, so that reading them in turn reads the document once."""

    def __init__(
        self,
        name: str,
        identity: str,
        parts: Sequence[PartLike],
        closing: Callable[[], list[Block]],
        references: Callable[[], "References"],
    ) -> None:
        self._references = references
        self._name = name
        self._identity = identity
        self._parts = parts
        self._closing = closing
        self._paused: dict[str, _Queue] = {}

    def window(self, at: str | None, cursor: str | None, view: View, max_chars: int, max_lines: int) -> Window:
        if not (isinstance(at, str | None) and isinstance(max_chars, int) and isinstance(max_lines, int)):
            raise UsageError("`at` is a string such as 'p3', and `max_chars` and `max_lines` are whole numbers.")
        if max_chars < _FEWEST_CHARS or max_lines < _FEWEST_LINES:
            raise UsageError(f"a window needs at least {_FEWEST_CHARS} characters and {_FEWEST_LINES} lines.")
        if at is not None and cursor is not None:
            raise UsageError("give an address or a cursor, not both.")
        queue, view, range = self._resume(cursor, view) if cursor is not None else self._begin(at, view)
        if at is not None and range and not queue.peek():
            raise _nothing_at(at)

        first_line_chars = min(max_chars // 4, _MOST_FIRST_LINE_CHARS)
        last_line_chars = len(_last_line(self._longest_token(queue, view, range, max_chars), False, COMMAND_LINE))
        room = max(max_chars - first_line_chars - last_line_chars - 1, 1)
        content, shown = _fill(queue, room, max_lines - _FRAME_LINES)

        following = queue.peek()
        token = _Cursor(following.position, view, range).token(self._identity) if following else None
        self._paused = {token: queue} if token else {}
        omissions = Omissions(omission for slice in shown for omission in slice.omissions).records()
        doubts = list(dict.fromkeys(doubt for slice in shown for doubt in slice.doubts))
        addresses = _addresses(shown) or [at or ""]
        is_blank, ends_document = not content, not (token or range)
        content = content or _blank_remark(omissions, COMMAND_LINE)[:room]
        text = _body(content, token, ends_document, COMMAND_LINE)
        # A cursor that leads deeper into attachments is longer than foreseen, and the first line gives way to it.
        first_line_chars = max(min(first_line_chars, max_chars - len(text)), len("<!-- … -->\n"))
        text = self._first_line(addresses[0], addresses[-1], _remarks(omissions, doubts), first_line_chars) + text
        return Window(text, content, addresses[0], addresses[-1], token, omissions, doubts, ends_document, is_blank)

    def _begin(self, at: str | None, view: View) -> tuple[_Queue, View, Range | None]:
        if at is None:
            return _Queue(self._slicer(view, None).from_position(_Position((0,)))), view, None
        target = resolve(at, self._parts)
        if view.formulas and (cell := as_one_cell(target, at).range) and cell.is_one_cell:
            return _Queue(self._traced(_Position((*target.within, target.part)), view, cell)), view, cell
        return _Queue(self._slicer(view, target.range).from_target(target, at)), view, target.range

    def _resume(self, token: str, asked: View) -> tuple[_Queue, View, Range | None]:
        position, view, range = _parse_cursor(token, self._identity)
        if asked._replace(formulas=False) not in (View(), view._replace(formulas=False)):
            raise CursorViewError("the cursor was made with other choices of --all and --changes. Leave them out.")
        if asked.formulas and not view.formulas:
            raise CursorViewError("the cursor was made without --formulas. Leave that out, or start at an address.")
        if queue := self._paused.pop(token, None):
            return queue, view, range
        if view.formulas and range and range.is_one_cell:
            return _Queue(self._traced(position, view, range)), view, range
        return _Queue(self._slicer(view, range).from_position(position)), view, range

    def _traced(self, start: _Position, view: View, cell: Range) -> Iterator[_Slice]:
        """The slices of one cell and what it draws on, as if they were one block."""
        from unabridged.render.trace import Trace

        parts, child = self._parts, None
        for index in start.path[:-1]:
            child = parts[index].document
            assert child  # the address or the cursor led through it
            parts = child.parts
        sheet = parts[start.path[-1]]
        trace = Trace(parts, child.references if child else self._references(), view)
        pieces = trace.pieces(sheet.name, cell.top, cell.left)
        for found in _slices(pieces, start, cell_address(sheet.address, cell.top, cell.left), trace.omissions):
            yield found._replace(doubts=trace.doubts)

    def _slicer(self, view: View, range: Range | None) -> _Slicer:
        return _Slicer(self._parts, self._closing, view, range)

    def _longest_token(self, queue: _Queue, view: View, range: Range | None, max_chars: int) -> str:
        """A cursor with as many digits as the next one can have, so that room is left for it."""
        start = queue.peek()
        path, block, piece, character = start.position if start else _Position((0,))
        path = (len(self._parts), *(10 * index for index in path[1:]))
        furthest = _Position(path, 10 * (block + max_chars), piece + max_chars, character + max_chars)
        return _Cursor(furthest, view, range).token("")

    def _first_line(self, start: str, end: str, remarks: str, limit: int) -> str:
        """As much as fits of: the file, the place, and the remarks. The file's name is the first to go."""
        corner = re.sub(r"(![A-Z]+\d+):[A-Z]+\d+$", r"\1", start) if "!" in start else start
        place = start if start == end or start.startswith(f"{end}:") else f"{corner} to {end}"
        for text in (f"{self._name or 'document'}, {place or 'start'}; {remarks}", f"{start}; {remarks}"):
            if len(line := escape.comment(text) + "\n") <= limit:
                return line
        return line[: limit - len("… -->\n")] + "… -->\n"


def _remarks(omissions: Sequence[Omission], doubts: Sequence[Doubt]) -> str:
    omitted = f"omitted: {phrases.listed(omissions)}" if omissions else "nothing omitted"
    return f"doubt: {phrases.doubt_codes(doubts)}; {omitted}" if doubts else omitted


def _addresses(shown: Sequence[_Slice]) -> list[str]:
    """The addresses of the slices in rising order, so that the first and the last make a range."""
    located = [slice for slice in shown if slice.address and slice.piece.text]
    return [slice.address for slice in located if located[0].looks_back or not slice.looks_back]


def _blank_remark(omissions: Sequence[Omission], wording: Wording) -> str:
    advice = next(filter(None, map(wording.advice, omissions)), "")
    return f"[nothing else is here{'; ' + advice if advice else ''}]\n"


def _body(content: str, token: str | None, ends_document: bool, wording: Wording) -> str:
    """All of a window's text but its first line."""
    return content + ("" if content.endswith("\n") else "\n") + _last_line(token, ends_document, wording)


def _last_line(token: str | None, ends_document: bool, wording: Wording) -> str:
    if token:
        return f"<!-- more: {wording.cursor(token)} -->\n"
    return "<!-- end of the document -->\n" if ends_document else "<!-- end of the range -->\n"


def _fill(queue: _Queue, chars: int, lines: int) -> tuple[str, list[_Slice]]:
    """Take slices while they fit. One that no window could hold is cut, and so is one that only a heading precedes."""
    shown: list[_Slice] = []
    texts: list[str] = []
    chars_left, lines_left, started = chars, lines, False
    while slice := queue.take():
        piece = slice.piece
        lead = ("\n" if piece.apart else "") if started else _opener(piece, chars, lines)
        start = slice.position.character
        rest = piece.text[start : start + chars + len("..\n")]  # no more than shows that it does not fit
        text = lead + rest if rest else ""
        if len(text) > chars_left or _lines(text) > lines_left:
            leaders = sum(1 for _ in itertools.takewhile(lambda s: s.piece.leads or not s.piece.text, reversed(shown)))
            cut = _cut(rest, chars_left - len(lead), lines_left - lead.count("\n"))
            if leaders == len(shown) and cut:
                queue.put_back(_rest_of(slice, cut))
                return "".join([*texts, lead, rest[:cut]]), [*shown, slice]
            keep = len(shown) - leaders or len(shown)
            keep = _before_titles([*shown, slice], keep) or keep
            queue.put_back(*shown[keep:], slice)
            return "".join(texts[:keep]), shown[:keep]
        shown.append(slice)
        texts.append(text)
        chars_left -= len(text)
        lines_left -= _lines(text)
        started = started or bool(text)
    return "".join(texts), shown


def _before_titles(slices: Sequence[_Slice], cut: int) -> int:
    """The cut, moved up past the titles of a table that starts just after it."""
    titles = next((slice.piece.titles for slice in slices[cut:] if slice.piece.titles and not slice.piece.header), ())
    left = paragraphs_among(titles)
    while cut and titles and (left or slices[cut - 1].piece.leads):
        cut -= 1
        left -= bool(left and slices[cut].piece.text and not slices[cut].piece.leads)
    return cut


def _lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def _opener(piece: Piece, chars: int, lines: int) -> str:
    """As much of a table's titles and header as takes at most half of a window that starts at one of its rows."""
    if not piece.header:
        return ""
    for opener in piece.openers():
        most_lines = lines - 1 if opener == piece.header else lines // 2
        if 2 * len(opener) <= chars and opener.count("\n") <= most_lines:
            return opener
    return ""


def _cut(text: str, chars: int, lines: int) -> int:
    """How much of `text` to show: up to a line's end, else a word's, else as far as there is room."""
    if chars <= 0 or lines <= 0:
        return 0
    head = text[: min(chars, len(text) - 2) or 1]  # never leave a line end alone for the next window
    kept = head.split("\n", lines)
    if len(kept) > lines:
        return len(head) - len(kept[-1])
    for boundary in _BOUNDARIES:
        if found := re.compile(boundary).match(head, len(head) // 4):
            return found.end()
    return len(head.rstrip("\\")) or len(head)  # an escape stays with its character
