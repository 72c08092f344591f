"""Markdown, line for line, in sections by its headings."""

import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyromark

from unabridged.addresses import UniqueNames, last_line, slug
from unabridged.model import Block, Contents, Lines, Notice, PartKind, PartPlan
from unabridged.readers.families.text.lines import decoded_lines, read_lines
from unabridged.source import Source

_SYNTAX = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_FRONT_MATTER = re.compile(r"(?:---[ \t]*\n(?!\s*\n).*?\n(?:---|\.\.\.)|\+\+\+[ \t]*\n.*?\n\+\+\+)[ \t]*\n", re.DOTALL)
_ANCHOR_OPENING = re.compile(r"\{\s*+(?:\.[\w-]++\s++)*+#")
_ATTRIBUTES = re.compile(_ANCHOR_OPENING.pattern + r"([^\s{}]++)[^{}]*+\}$")

# The parser's events take up to a kilobyte for each character, so it is never given much at once.
_SEGMENT_CHARACTERS = 1 << 15
#: Of a longer line it sees this much of each end, and of a block longer than a segment this much of the end.
_END_CHARACTERS = 1 << 11
_LONG_LINE = re.compile(rf"^.{{{2 * _END_CHARACTERS},}}", re.MULTILINE)
# CommonMark 4.6: only these end a block from the middle of a line.
_HTML_END = re.compile(r"-->|\?>|\]\]>|</(?:pre|script|style|textarea)>", re.IGNORECASE)


@dataclass(slots=True)
class _Heading:
    first: int
    last: int
    level: int
    title: str
    anchor: str  # as the file gives it, if it does


def read(source: Source) -> Contents:
    return Contents([PartPlan("body", PartKind.BODY, lambda: _sections(source), ("text",))])


class _Anchors:
    """Makes anchors unique. Those that the file gives are served first, which takes a pass of its own."""

    def __init__(self, source: Source) -> None:
        self._names = UniqueNames()
        self._given: dict[int, str] = {}
        self._first_repeat = ""
        self._repeats = 0
        if any(_ANCHOR_OPENING.search(lines.text) for lines, _, _ in decoded_lines(source)):
            headings = (heading for found, _ in _segments(source) for heading in found)
            self._given = {heading.first: self._names.claim(heading.anchor) for heading in headings if heading.anchor}

    def address(self, heading: _Heading) -> str:
        wanted = heading.anchor or slug(heading.title)
        anchor = self._given.get(heading.first) or self._names.claim(wanted)
        if anchor != wanted:
            self._repeats += 1
            if self._repeats == 1:
                self._first_repeat = f"the anchor #{wanted} is repeated; at L{heading.first} it is #{anchor}"
        return "#" + anchor

    def notices(self) -> Iterator[Notice]:
        if self._repeats:
            others = f"; {self._repeats:,} repeats in all are numbered so" if self._repeats > 1 else ""
            yield Notice(self._first_repeat + others)


def _sections(source: Source) -> Iterator[Block]:
    anchors, segments = _Anchors(source), _segments(source)
    waiting: deque[_Heading] = deque()
    unparsed = 1
    for block in read_lines(source):
        if not isinstance(block, Lines):
            yield block
            continue
        lines, at, last = re.findall(r"[^\n]*\n|[^\n]+", block.text), 0, last_line(block)
        while unparsed <= last:
            found, unparsed = next(segments)
            waiting += found
        while waiting and waiting[0].first <= last:
            heading = waiting.popleft()
            start, end = heading.first - block.first, heading.last - block.first + 1
            if start > at:
                yield Lines("".join(lines[at:start]), block.first + at)
            address = anchors.address(heading)
            yield Lines("".join(lines[start:end]), heading.first, heading.level, heading.title, address=address)
            at = end
        if at < len(lines):
            yield Lines("".join(lines[at:]), block.first + at)
    yield from anchors.notices()


def _segments(source: Source) -> Iterator[tuple[list[_Heading], int]]:
    """Each segment's headings, and the line at which the next starts: with this one's last block, which may go on."""
    held: list[str] = []
    size, wanted, line, opening = 0, _SEGMENT_CHARACTERS, 1, True
    for lines, _, _ in decoded_lines(source):
        held.append(_LONG_LINE.sub(_ends_of_line, lines.text))
        size += len(held[-1])
        if size >= wanted:
            found, rest, line = _parse(*_body(held, line, opening))
            yield [heading for heading in found if heading.first < line], line
            held, size, wanted, opening = [rest], len(rest), max(2 * len(rest), _SEGMENT_CHARACTERS), False
    yield _parse(*_body(held, line, opening))[0], sys.maxsize


def _body(held: list[str], line: int, opening: bool) -> tuple[str, int]:
    """A segment and its first line, less the front matter if it is the file's `opening`."""
    text = "".join(held)
    front = _FRONT_MATTER.match(text) if opening else None
    return (text[front.end() :], line + front[0].count("\n")) if front else (text, line)


def _ends_of_line(long: re.Match[str]) -> str:
    line = long[0]
    html_ends = sorted({found[0].lower() for found in _HTML_END.finditer(line)})
    return "".join([line[:_END_CHARACTERS], "…", *html_ends, line[-_END_CHARACTERS:]])


def _ends_of_block(data: bytes, start: int, end: int, line: int) -> tuple[str, int]:
    """The text from a block's start on. A long block loses its middle, and `line` moves so that its end keeps count."""
    if end - start <= _SEGMENT_CHARACTERS:
        return data[start:].decode(), line
    second = data.find(b"\n", start) + 1
    tail = max(data.rfind(b"\n", 0, end - _END_CHARACTERS) + 1, second)
    return (data[start:second] + data[tail:]).decode(), line + data.count(b"\n", second, tail)


def _parse(text: str, line: int) -> tuple[list[_Heading], str, int]:
    """The headings outside quotations and lists; and the last block, with the number of its first line."""
    data = text.encode()
    headings: list[_Heading] = []
    words: list[str] = []
    depth = start = end = 0
    event: Any
    for event, place in pyromark.events_with_range(text, options=_SYNTAX):
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        if not depth:
            begins = data.rfind(b"\n", 0, place["start"]) + 1
            line += data.count(b"\n", start, begins)
            start, end, words = begins, place["end"], []
        depth += (kind == "Start") - (kind == "End")
        if kind in ("Text", "Code", "SoftBreak", "HardBreak"):
            words.append(value or " ")
        elif kind == "End" and not depth and isinstance(value, dict) and "Heading" in value:
            title = "".join(words).strip()
            given = _ATTRIBUTES.search(title)
            title, anchor = (title[: given.start()].rstrip(), given[1]) if given else (title, "")
            last = line + data.count(b"\n", start, place["end"] - 1)
            headings.append(_Heading(line, last, int(value["Heading"][1]), title, anchor))
    return headings, *_ends_of_block(data, start, end, line)
