"""Cuts a long body into its children, and parses only those that `plain` can't read."""

import itertools
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial

from unabridged.errors import DamagedError
from unabridged.model import Block
from unabridged.parsers import xml
from unabridged.parsers.xml import Element
from unabridged.readers.docx.blocks import Unparsed
from unabridged.readers.docx.markup import W, has_other_markup
from unabridged.readers.docx.plain import BLANK, PlainReader
from unabridged.readers.docx.story import Story

# The opening as Word writes it. Any other goes to the parser, with all that follows.
_OPENING = re.compile(rb'\s*<w:document\s[^>]*?xmlns:w="%b"[^>]*>\s*<w:body>' % W.strip("{}").encode())
_CLOSING = b"</w:body></w:document>"
_START = re.compile(rb"\s*<([\w:.-]++)")
#: Gives a group for an empty element.
_PARAGRAPH_START, _PARAGRAPH_END = re.compile(rb"<w:p(?: [^>]*+|/)?+(?:(?<=/)()|)>"), b"</w:p>"
#: How many paragraphs are read ahead.
_BATCH = 64
#: How far the end of a plain paragraph is sought.
_LONGEST_PARAGRAPH_BYTES = 1 << 14
#: The scanner is left once the bytes that it had to have parsed pass the others by this many.
_PATIENCE_BYTES = 1 << 19


def scan(story: Story, head: bytes, chunks: Iterator[bytes]) -> Generator[Element | Unparsed, None, bytes]:
    """Returns the start of a document that has the children not yet given. The rest of `chunks` completes it."""
    if opening := _OPENING.match(head):
        scanner = _Scanner(story, opening[0])
        with closing(scanner.plain):
            rest = yield from scanner.scan(itertools.chain([head[opening.end() :]], chunks))
        return opening[0] + rest
    return head


class _Scanner:
    def __init__(self, story: Story, opening: bytes) -> None:
        self._part = story.part
        self._limits = story.package.limits
        self._opening = opening
        self.plain = PlainReader(story, self._parse_one)
        self._parsed_bytes = 0

    def scan(self, chunks: Iterator[bytes]) -> Generator[Element | Unparsed, None, bytes]:
        """Returns the bytes that it took and did not use: the end of the body, or all from where it gave up."""
        held: list[bytes] = []
        size = wanted = scanned = 0
        for chunk in chunks:
            held.append(chunk)
            size += len(chunk)
            if size >= wanted:  # a child that is larger than a chunk is searched only as often as its size doubles
                data = b"".join(held)
                if _has_surprise(data) or 2 * self._parsed_bytes - scanned > _PATIENCE_BYTES:
                    return data
                used = yield from self._children(data)
                held, size = [data[used:]], len(data) - used
                wanted, scanned = 2 * size, scanned + used
        return b"".join(held)

    def _children(self, data: bytes) -> Generator[Element | Unparsed, None, int]:
        """Gives the children that are whole and sound, and returns where they end."""
        used = at = 0
        while True:
            found, end = self._paragraphs(data, at)
            if not found and (end := _end_of_element(data, at)) and data.startswith(b"<w:tbl>", at):
                source = data[at:end]
                found = Unparsed("tbl", 1, partial(self._table, source), partial(self._parse, source))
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

    def _paragraphs(self, data: bytes, at: int) -> tuple[Unparsed | None, int]:
        """The plain ones that start here, and where they end."""
        read = self.plain.paragraph
        blocks: list[Block] = []
        first = at
        for _ in range(_BATCH):
            if not (start := _PARAGRAPH_START.match(data, at)):
                break
            if start.lastindex:
                content, end = b"", start.end()
            elif (stop := data.find(_PARAGRAPH_END, at, at + _LONGEST_PARAGRAPH_BYTES)) >= 0:
                content, end = data[start.end() : stop], stop + len(_PARAGRAPH_END)
            else:
                break
            if not (block := read(_decoded(content))):
                break
            blocks.append(block)
            at = end
        if not blocks:
            return None, at
        return Unparsed("p", len(blocks), partial(_numbered, blocks), partial(self._parse, data[first:at])), at

    def _table(self, source: bytes, number: int) -> Sequence[Block] | None:
        table = self.plain.table(_decoded(source), f"body/tbl[{number}]")
        return [table] if table else None

    def _parse(self, children: bytes) -> Element:
        self._parsed_bytes += len(children)
        return xml.parse([self._opening, children, _CLOSING], self._part, self._limits)[0]

    def _parse_one(self, source: bytes) -> Element:
        return self._parse(source)[0]


def _numbered(paragraphs: Sequence[Block], first: int) -> Sequence[Block]:
    blocks = []
    for number, paragraph in enumerate(paragraphs, first):
        if paragraph is not BLANK:
            paragraph.locator = f"body/p[{number}]"
            blocks.append(paragraph)
    return blocks


def _has_surprise(data: bytes) -> bool:
    return has_other_markup(data) or b"xmlns:w=" in data


def _decoded(source: bytes) -> str:
    """With each tab as a text. What is not UTF-8 gives a tag that leaves it to the parser."""
    try:
        return source.decode().replace("<w:tab/>", "<w:t>\t</w:t>")
    except UnicodeDecodeError:
        return "<undecodable/>"


def _end_of_element(data: bytes, at: int) -> int:
    """Where the element that starts here ends, or 0 if none starts or `data` ends first."""
    depth = 0
    if start := _START.match(data, at):
        for tag in _tags(start[1]).finditer(data, at):
            depth += -1 if tag.lastindex else not tag[0].endswith(b"/>")
            if not depth:
                return tag.end()
    return 0


@lru_cache
def _tags(name: bytes) -> re.Pattern[bytes]:
    """Gives a group for an end tag. The name leads, since it is rarer than the bracket."""
    pattern = rb"""NAME(?=[\s/>])(?:(?<=<NAME)|(?<=</NAME)())(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
    return re.compile(pattern.replace(b"NAME", re.escape(name)))
