"""Streams the children of the body, and parses only those that `plain` is not likely to read."""

import itertools
import re
from collections.abc import Generator, Iterator
from functools import lru_cache

from unabridged.containers import xml
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.model import Block
from unabridged.readers.docx.markup import W
from unabridged.readers.docx.plain import PlainReader
from unabridged.readers.docx.story import Story

# The opening as Word writes it. Any other goes to the parser, with all that follows.
_OPENING = re.compile(rb'\s*<w:document\s[^>]*?xmlns:w="%b"[^>]*>\s*<w:body>' % W.strip("{}").encode())
_CLOSING = b"</w:body></w:document>"
_START = re.compile(rb"\s*<([\w:.-]++)")
_PARAGRAPH_START, _PARAGRAPH_END = re.compile(rb"<w:p(?: [^>]*+(?<!/))?+>"), b"</w:p>"
_PARAGRAPH, _TABLE = W + "p", W + "tbl"


class Unparsed:
    """A child of the body, still as bytes. A paragraph comes with its `block`, which lacks only a locator."""

    __slots__ = ("block", "scanner", "source", "tag")

    def __init__(self, tag: str, source: bytes, scanner: "_Scanner", block: Block | None = None) -> None:
        self.tag = tag
        self.source = source
        self.scanner = scanner
        self.block = block

    def read(self, locator: str) -> Block | None:
        """None if it needs `parse`."""
        if self.block is None:
            return self.scanner.plain.table(_decoded(self.source), locator)
        self.block.locator = locator
        return self.block

    def parse(self) -> Element:
        return self.scanner.parse_one(self.source)


def body_children(story: Story) -> Iterator[Element | Unparsed]:
    chunks = story.package.chunks(story.part)
    head = next(chunks)
    if opening := _OPENING.match(head):
        rest = yield from _Scanner(story, opening[0]).scan(itertools.chain([head[opening.end() :]], chunks))
        head = opening[0] + rest
    yield from xml.stream(itertools.chain([head], chunks), story.part, W + "body")


class _Scanner:
    def __init__(self, story: Story, opening: bytes) -> None:
        self._part = story.part
        self._opening = opening
        self.plain = PlainReader(story, self.parse_one)

    def scan(self, chunks: Iterator[bytes]) -> Generator[Element | Unparsed, None, bytes]:
        """Returns the bytes that it took and did not use: the end of the body, or all from the first surprise."""
        held: list[bytes] = []
        size = wanted = 0
        for chunk in chunks:
            held.append(chunk)
            size += len(chunk)
            if size >= wanted:  # a child that is larger than a chunk is searched only as often as its size doubles
                data = b"".join(held)
                if _has_surprise(data):
                    return data
                used = yield from self._children(data)
                held, size = [data[used:]], len(data) - used
                wanted = 2 * size
        return b"".join(held)

    def _children(self, data: bytes) -> Generator[Element | Unparsed, None, int]:
        """Gives the children that are whole and sound, and returns where they end."""
        read_paragraph = self.plain.paragraph
        used = at = searched = 0
        while True:
            found = None
            if at >= searched and (start := _PARAGRAPH_START.match(data, at)):
                stop = data.find(_PARAGRAPH_END, at)
                searched = stop if stop > 0 else len(data)
                if stop > 0 and (block := read_paragraph(_decoded(data[start.end() : stop]))):
                    end = stop + len(_PARAGRAPH_END)
                    found = Unparsed(_PARAGRAPH, data[at:end], self, block)
            if not found and (end := _end_of_element(data, at)) and data.startswith(b"<w:tbl>", at):
                found = Unparsed(_TABLE, data[at:end], self)
            if used < at and (found or not end):
                try:
                    others = self._parse(data[used:at])
                except DamagedError:
                    return used
                yield from others
                used = at
            if not end:
                return used
            at = end
            if found:
                yield found
                used = end

    def _parse(self, children: bytes) -> Element:
        return xml.parse([self._opening, children, _CLOSING], self._part)[0]

    def parse_one(self, source: bytes) -> Element:
        return self._parse(source)[0]


def _has_surprise(data: bytes) -> bool:
    """In a comment, CDATA or an instruction, angle brackets are no tags. One byte is found much faster than two."""
    return (b"!" in data and b"<!" in data) or (b"?" in data and b"<?" in data) or b"xmlns:w=" in data


def _decoded(source: bytes) -> str:
    """Empty if it is not UTF-8, which leaves it to the parser."""
    try:
        return source.decode()
    except UnicodeDecodeError:
        return ""


def _end_of_element(data: bytes, at: int) -> int:
    """Where the element that starts here ends, or 0 if none starts or `data` ends first."""
    depth = 0
    if start := _START.match(data, at):
        for tag in _tags(start[1]).finditer(data, at):
            depth += -1 if tag[1] else not tag[0].endswith(b"/>")
            if not depth:
                return tag.end()
    return 0


@lru_cache
def _tags(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"""<(/?)%b(?=[\s/>])(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""" % re.escape(name))
