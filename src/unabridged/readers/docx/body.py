"""Streams the children of the body, and parses only those that `plain` is not likely to read."""

import itertools
import re
from collections.abc import Callable, Generator, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from unabridged.containers import xml
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.model import Block
from unabridged.readers.docx.markup import W
from unabridged.readers.docx.plain import PARAGRAPH, PlainReader
from unabridged.readers.docx.story import Story

# The opening as Word writes it. Any other goes to the parser, with all that follows.
_OPENING = re.compile(rb'\s*<w:document\s[^>]*?xmlns:w="%b"[^>]*>\s*<w:body>' % W.strip("{}").encode())
_CLOSING = b"</w:body></w:document>"
_START = re.compile(rb"\s*<([\w:.-]++)")
#: In a comment, CDATA or an instruction, angle brackets are no tags.
_SURPRISE = re.compile(rb"<[!?]")
_PARAGRAPH, _TABLE = W + "p", W + "tbl"


class Unparsed(NamedTuple):
    """A child of the body, still as bytes."""

    tag: str
    #: Gives its block, from its locator; or None, and then it needs `parse`.
    read: Callable[[str], Block | None]
    source: bytes
    parse: Callable[[bytes], Element]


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
        self._plain = PlainReader(story, self._parse_one)

    def scan(self, chunks: Iterator[bytes]) -> Generator[Element | Unparsed, None, bytes]:
        """Returns the bytes that it took and did not use: the end of the body, or all from the first surprise."""
        held: list[bytes] = []
        size = wanted = 0
        for chunk in chunks:
            held.append(chunk)
            size += len(chunk)
            if size >= wanted:  # a child that is larger than a chunk is searched only as often as its size doubles
                data = b"".join(held)
                if _SURPRISE.search(data) or b"xmlns:w=" in data:
                    return data
                used = yield from self._children(data)
                held, size = [data[used:]], len(data) - used
                wanted = 2 * size
        return b"".join(held)

    def _children(self, data: bytes) -> Generator[Element | Unparsed, None, int]:
        """Gives the children that are whole and sound, and returns where they end."""
        plain, used, at = self._plain, 0, 0
        while True:
            found, end = None, 0
            if (paragraph := PARAGRAPH.match(data, at)) and self._is_body_text(paragraph[1]):
                end = paragraph.end()
                found = Unparsed(_PARAGRAPH, partial(plain.paragraph, paragraph), paragraph[0], self._parse_one)
            elif (end := _end_of_element(data, at)) and data.startswith(b"<w:tbl>", at):
                found = Unparsed(_TABLE, partial(plain.table, data[at:end]), data[at:end], self._parse_one)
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

    def _is_body_text(self, properties: bytes) -> bool:
        try:
            return self._plain.style(properties) is not None
        except DamagedError:
            return False  # the parser meets the fault again, in its turn

    def _parse(self, children: bytes) -> Element:
        return xml.parse([self._opening, children, _CLOSING], self._part)[0]

    def _parse_one(self, source: bytes) -> Element:
        return self._parse(source)[0]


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
