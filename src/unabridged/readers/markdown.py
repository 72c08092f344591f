"""Markdown, line for line, in sections by its headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyromark

from unabridged.addresses import UniqueNames, last_line, slug
from unabridged.model import Block, Contents, Lines, Notice, PartKind, PartPlan
from unabridged.readers.shared.lines import read_lines
from unabridged.source import Source

_SYNTAX = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_FRONT_MATTER = re.compile(r"(?:---[ \t]*\n(?!\s*\n).*?\n(?:---|\.\.\.)|\+\+\+[ \t]*\n.*?\n\+\+\+)[ \t]*\n", re.DOTALL)
_ATTRIBUTES = re.compile(r"\{\s*(?:\.[\w-]+\s+)*#([^\s{}]+)[^{}]*\}$")
_SEGMENT_CHARACTERS = 1 << 18


@dataclass(slots=True)
class _Heading:
    first: int
    last: int
    level: int
    title: str
    anchor: str  # as the file gives it, if it does


def read(source: Source) -> Contents:
    return Contents([PartPlan("body", PartKind.BODY, lambda: _sections(source), ("text",))])


def _sections(source: Source) -> Iterator[Block]:
    headings = list(_headings(source))
    repeats = _make_anchors_unique(headings)
    waiting = headings[::-1]
    for block in read_lines(source):
        if not isinstance(block, Lines):
            yield block
            continue
        lines, at, last = re.findall(r"[^\n]*\n|[^\n]+", block.text), 0, last_line(block)
        while waiting and waiting[-1].first <= last:
            heading = waiting.pop()
            start, end = heading.first - block.first, heading.last - block.first + 1
            if start > at:
                yield Lines("".join(lines[at:start]), block.first + at)
            address = "#" + heading.anchor
            if heading.first in repeats:
                yield Notice(f"the anchor #{repeats[heading.first]} is repeated; at L{heading.first} it is {address}")
            yield Lines("".join(lines[start:end]), heading.first, heading.level, heading.title, address=address)
            at = end
        if at < len(lines):
            yield Lines("".join(lines[at:]), block.first + at)


def _make_anchors_unique(headings: list[_Heading]) -> dict[int, str]:
    """Anchors that the file gives are served first. Returns, by line, those that were taken already."""
    names, repeats = UniqueNames(), {}
    for heading in sorted(headings, key=lambda heading: not heading.anchor):
        wanted = heading.anchor or slug(heading.title)
        heading.anchor = names.claim(wanted)
        if heading.anchor != wanted:
            repeats[heading.first] = wanted
    return repeats


def _headings(source: Source) -> Iterator[_Heading]:
    """Parses a segment at a time. Its last block may go on, so that block starts the next segment."""
    held: list[str] = []
    size, wanted, line = 0, _SEGMENT_CHARACTERS, 1
    for block in read_lines(source):
        if not isinstance(block, Lines):
            continue
        text = block.text
        if block.first == 1 and (front := _FRONT_MATTER.match(text)):
            text, line = text[front.end() :], 1 + front[0].count("\n")
        held.append(text)
        size += len(text)
        if size >= wanted:
            found, rest, line = _parse("".join(held), line)
            yield from (heading for heading in found if heading.first < line)
            held, size, wanted = [rest], len(rest), max(2 * len(rest), _SEGMENT_CHARACTERS)
    yield from _parse("".join(held), line)[0]


def _parse(text: str, line: int) -> tuple[list[_Heading], str, int]:
    """The headings outside quotations and lists; and the last block, with the number of its first line."""
    data = text.encode()
    headings: list[_Heading] = []
    words: list[str] = []
    depth = start = 0
    event: Any
    for event, place in pyromark.events_with_range(text, options=_SYNTAX):
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        if not depth:
            begins = data.rfind(b"\n", 0, place["start"]) + 1
            line += data.count(b"\n", start, begins)
            start, words = begins, []
        depth += (kind == "Start") - (kind == "End")
        if kind in ("Text", "Code", "SoftBreak", "HardBreak"):
            words.append(value or " ")
        elif kind == "End" and not depth and isinstance(value, dict) and "Heading" in value:
            title = "".join(words).strip()
            given = _ATTRIBUTES.search(title)
            title, anchor = (title[: given.start()].rstrip(), given[1]) if given else (title, "")
            last = line + data.count(b"\n", start, place["end"] - 1)
            headings.append(_Heading(line, last, int(value["Heading"][1]), title, anchor))
    return headings, data[start:].decode(), line
