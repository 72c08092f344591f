"""One bounded slice of a document, for an agent."""

import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from unabridged.coverage.output import Omissions
from unabridged.errors import CursorViewError, UsageError
from unabridged.model import Block, Doubt, Omission
from unabridged.render import cursor as cursors
from unabridged.render import escape, phrases
from unabridged.render.cursor import Cursor, Position
from unabridged.render.paging import Slice, Walk, nothing_at, rest_of
from unabridged.render.phrases import COMMAND_LINE, Wording
from unabridged.render.selection import PartLike, Range, resolve
from unabridged.render.view import View

_FRAME_LINES = 2
_FEWEST_LINES = 4
_FEWEST_CHARS = 100
_MOST_FIRST_LINE_CHARS = 300
#: Where to cut, best first. A window that starts with a letter can't start a heading or a list by accident.
_BOUNDARIES = [f"(?s).*{boundary}" for boundary in ("\n", r" \| ", r" (?=[^\W\d_])", " ")]


@dataclass(frozen=True, slots=True)
class Window:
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
        from unabridged.render import json

        return json.to_dict(json.window_record(self))


class _Queue:
    """Slices that can be put back."""

    def __init__(self, slices: Iterator[Slice]) -> None:
        self._slices = slices
        self._returned: deque[Slice] = deque()

    def take(self) -> Slice | None:
        return self._returned.popleft() if self._returned else next(self._slices, None)

    def put_back(self, *slices: Slice) -> None:
        self._returned.extendleft(reversed(slices))

    def peek(self) -> Slice | None:
        if found := self.take():
            self.put_back(found)
        return found


class Pager:
    """Makes windows. It keeps its place after each, so that reading them in turn reads the document once."""

    def __init__(self, name: str, identity: str, parts: Sequence[PartLike], closing: Callable[[], list[Block]]) -> None:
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
            raise nothing_at(at)

        first_line_chars = min(max_chars // 4, _MOST_FIRST_LINE_CHARS)
        last_line_chars = len(_last_line(self._longest_token(queue, view, range, max_chars), False, COMMAND_LINE))
        room = max(max_chars - first_line_chars - last_line_chars - 1, 1)
        content, shown = _fill(queue, room, max_lines - _FRAME_LINES)

        following = queue.peek()
        token = Cursor(following.position, view, range).token(self._identity) if following else None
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
            return _Queue(self._walk(view, None).from_position(Position((0,)))), view, None
        target = resolve(at, self._parts)
        return _Queue(self._walk(view, target.range).from_target(target, at)), view, target.range

    def _resume(self, token: str, asked: View) -> tuple[_Queue, View, Range | None]:
        position, view, range = cursors.parse(token, self._identity)
        if asked not in (View(), view):
            raise CursorViewError("the cursor was made with other choices of --all and --changes. Leave them out.")
        queue = self._paused.pop(token, None) or _Queue(self._walk(view, range).from_position(position))
        return queue, view, range

    def _walk(self, view: View, range: Range | None) -> Walk:
        return Walk(self._parts, self._closing, view, range)

    def _longest_token(self, queue: _Queue, view: View, range: Range | None, max_chars: int) -> str:
        """A cursor with as many digits as the next one can have, so that room is left for it."""
        start = queue.peek()
        path, block, piece, character = start.position if start else Position((0,))
        path = (len(self._parts), *(10 * index for index in path[1:]))
        furthest = Position(path, 10 * (block + max_chars), piece + max_chars, character + max_chars)
        return Cursor(furthest, view, range).token("")

    def _first_line(self, start: str, end: str, remarks: str, limit: int) -> str:
        """As much as fits of: the file, the place, and the remarks. The file's name is the first to go."""
        corner = re.sub(r"(![A-Z]+\d+):[A-Z]+\d+$", r"\1", start) if "!" in start else start
        place = start if start == end or start.startswith(f"{end}:") else f"{corner} to {end}"
        for text in (f"{self._name or 'document'}, {place or 'start'}; {remarks}", f"{start}; {remarks}"):
            if len(line := escape.comment(text) + "\n") <= limit:
                return line
        return line[: limit - len("… -->\n")] + "… -->\n"


def _remarks(omissions: Sequence[Omission], doubts: Sequence[Doubt]) -> str:
    """What is in doubt, and what is omitted."""
    omitted = f"omitted: {phrases.listed(omissions)}" if omissions else "nothing omitted"
    return f"doubt: {phrases.doubt_codes(doubts)}; {omitted}" if doubts else omitted


def _addresses(shown: Sequence[Slice]) -> list[str]:
    """In rising order, so that the first and the last make a range."""
    placed = [slice for slice in shown if slice.address and slice.piece.text]
    return [slice.address for slice in placed if placed[0].looks_back or not slice.looks_back]


def _blank_remark(omissions: Sequence[Omission], wording: Wording) -> str:
    """Stands for the content where nothing is left to show."""
    advice = next(filter(None, map(wording.advice, omissions)), "")
    return f"[nothing else is here{'; ' + advice if advice else ''}]\n"


def _body(content: str, token: str | None, ends_document: bool, wording: Wording) -> str:
    """All of a window's text but its first line."""
    return content + ("" if content.endswith("\n") else "\n") + _last_line(token, ends_document, wording)


def _last_line(token: str | None, ends_document: bool, wording: Wording) -> str:
    if token:
        return f"<!-- more: {wording.cursor(token)} -->\n"
    return "<!-- end of the document -->\n" if ends_document else "<!-- end of the range -->\n"


def _fill(queue: _Queue, chars: int, lines: int) -> tuple[str, list[Slice]]:
    """Take slices while they fit. One that no window could hold is cut, and so is one that only a heading precedes."""
    shown: list[Slice] = []
    texts: list[str] = []
    chars_left, lines_left, started = chars, lines, False
    while slice := queue.take():
        piece = slice.piece
        lead = ("\n" if piece.apart else "") if started else _repeated_header(piece.header, chars, lines)
        start = slice.position.character
        rest = piece.text[start : start + chars + len("..\n")]  # no more than shows that it does not fit
        text = lead + rest if rest else ""
        if len(text) > chars_left or _lines(text) > lines_left:
            leaders = sum(1 for _ in itertools.takewhile(lambda s: s.piece.leads or not s.piece.text, reversed(shown)))
            cut = _cut(rest, chars_left - len(lead), lines_left - lead.count("\n"))
            if leaders == len(shown) and cut:
                queue.put_back(rest_of(slice, cut))
                return "".join([*texts, lead, rest[:cut]]), [*shown, slice]
            keep = len(shown) - leaders or len(shown)
            queue.put_back(*shown[keep:], slice)
            return "".join(texts[:keep]), shown[:keep]
        shown.append(slice)
        texts.append(text)
        chars_left -= len(text)
        lines_left -= _lines(text)
        started = started or bool(text)
    return "".join(texts), shown


def _lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def _repeated_header(header: str, chars: int, lines: int) -> str:
    """A header that would take more than half of the window's characters is not worth repeating."""
    return header if 2 * len(header) <= chars and header.count("\n") < lines else ""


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
