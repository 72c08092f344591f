"""Cuts the long list in an XML part, a sheet's rows or the shared strings, into pieces that can be read alone."""

import re
from collections.abc import Iterator

from unabridged.errors import DamagedError
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element

_PIECE_BYTES = 1 << 16
#: A comment or CDATA section that runs on for longer than any cell is taken to have lost its end.
_LONGEST_QUOTATION_BYTES = 1 << 18
_ATTRIBUTES = rb"""(?:\s(?:[^<>"'/]|"[^"]*"|'[^']*')*+)?"""
_ROOT = re.compile(rb"(?:\s|<!--.*?-->|<\?.*?\?>)*+(<([^\s<>/]+)" + _ATTRIBUTES + rb">)", re.DOTALL)
_PRINTABLE = bytes([9, 10, *range(32, 256)])
_OTHER_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#10);)")


class XmlSplitter:
    """Yields runs of whole `child` elements from inside `parent`, as bytes. It can be iterated once."""

    def __init__(self, package: Package, part: str, parent: str, child: str) -> None:
        self._part = part
        self._limits = package.limits
        self._chunks = package.chunks(part, _PIECE_BYTES)
        self._buffer = bytearray()
        self._head = self._prefix = self._opening = self._closing = b""
        self._open(parent.encode())
        self._end = b"</" + self._prefix + parent.encode()
        self._child = b"<" + self._prefix + child.encode()

    def __iter__(self) -> Iterator[bytes]:
        if not self._opening:
            return
        searched = 0
        while (end := self._find_end(searched)) < 0:
            if (cut := self._last_child(searched)) > 0:
                yield self._take(cut)
            searched = max(len(self._buffer) - len(self._end), 0)
            if not self._fill():
                yield self._take(len(self._buffer))
                raise DamagedError(f"{self._part} is cut short")
        yield self._take(end)

    def head(self) -> Element:
        """The root, with only what precedes the list."""
        return xml.parse([self._head, self._closing], self._part, self._limits)

    def skeleton(self) -> Element:
        """The root, with all that lies outside the list. Ask once the pieces have all been taken."""
        while self._fill():
            pass
        return xml.parse([self._head, bytes(self._buffer)], self._part, self._limits)

    def text(self, piece: bytes) -> str:
        """The piece without its namespace prefix, for patterns to match, or "" if its characters need the parser."""
        piece = piece.replace(b"\r\n", b"\n") if b"\r" in piece else piece  # XML 1.0, 2.11
        if piece.translate(None, _PRINTABLE) or (b"&" in piece and _OTHER_ENTITY.search(piece)):
            return ""
        if self._prefix:
            piece = piece.replace(b"<" + self._prefix, b"<").replace(b"</" + self._prefix, b"</")
        try:
            return piece.decode().lstrip()
        except UnicodeDecodeError:
            return ""

    def elements(self, piece: bytes) -> Iterator[Element | DamagedError]:
        """The children in a piece. One that is not well-formed costs only itself, and its fault stands for it."""
        try:
            yield from self._parsed(piece)
        except DamagedError:
            for one in filter(bytes.strip, re.split(b"(?=" + re.escape(self._child) + rb"[\s/>])", piece)):
                try:
                    yield from self._parsed(one)
                except DamagedError:
                    yield DamagedError(f"{self._part} is not well-formed XML there")

    def _parsed(self, piece: bytes) -> Element:
        root = xml.parse([self._opening, piece, self._closing], self._part, self._limits)
        return root[0] if self._closing.count(b"<") > 1 else root

    def _open(self, parent: bytes) -> None:
        """Read up to the start of the list. Without one, the head is the whole part."""
        start_tag = re.compile(rb"<([\w.-]+:|)" + parent + _ATTRIBUTES + b">")
        searched = 0
        while not (start := start_tag.search(self._buffer, searched)):
            searched = max(len(self._buffer) - _PIECE_BYTES, 0)
            if not self._fill():
                self._head = self._take(len(self._buffer))
                return
        self._prefix, self._opening = bytes(start[1]), bytes(start[0])
        self._closing = b"</" + self._prefix + parent + b">"
        self._head = self._take(start.end())
        if (root := _ROOT.match(self._head)) and root.end() < len(self._head):
            self._opening = root[1] + self._opening
            self._closing += b"</" + root[2] + b">"

    def _fill(self) -> bool:
        chunk = next(self._chunks, None)
        self._buffer += chunk or b""
        self._limits.check("xml_bytes", len(self._buffer), f"the size in bytes of one stretch of {self._part}")
        return chunk is not None

    def _take(self, size: int) -> bytes:
        taken = bytes(memoryview(self._buffer)[:size])
        del self._buffer[:size]
        return taken

    def _find_end(self, start: int) -> int:
        end = self._buffer.find(self._end, start)
        while end >= 0 and (quotation := self._quotation_around(end)):
            end = self._buffer.find(self._end, quotation.stop)
        return end

    def _last_child(self, start: int) -> int:
        at = len(self._buffer)
        while (at := self._buffer.rfind(self._child, start, at)) > 0:
            following = self._buffer[at + len(self._child) : at + len(self._child) + 1]
            if following.isspace() or following == b">" or following == b"/":
                if not (quotation := self._quotation_around(at)):
                    break
                at = quotation.start
        return at

    def _quotation_around(self, at: int) -> range | None:
        """The comment or CDATA section in which what looks like a tag is only text."""
        start = max(at - _LONGEST_QUOTATION_BYTES, 0)
        while ord("!") in self._buffer and (start := self._buffer.find(b"<!", start, at)) >= 0:
            end = self._buffer.find(b"-->" if self._buffer.startswith(b"<!-", start) else b"]]>", start)
            if not 0 <= end < at:
                return range(start, len(self._buffer) if end < 0 else end)
            start = end
        return None
