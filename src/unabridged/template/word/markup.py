"""XML as a tree whose nodes know their byte offsets, and make patches to those bytes.

Expat checks that the XML is well formed. Regular expressions then find the tags, which is faster than its callbacks.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from xml.parsers import expat

from unabridged.errors import DamagedError, LimitError, UsageError
from unabridged.limits import XML_DEPTH
from unabridged.parsers import xml
from unabridged.template.model import Patch

#: The tag of a node that stands for a whole run with one `w:t` and no other content. Its inside is that of the `w:t`.
PLAIN_RUN = "r+t"

_WORD = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_PLAIN, _PROPERTIES, _OPEN, _CLOSE = 1, 3, 5, 6  # the last group of each kind of token
_TOKEN = rb"""<(?:
    W:r(?:\ [^<>/]*+)?>(?:<W:rPr>(?:<W:(?!rPr)[^<]*+)*+</W:rPr>)?(?:<W:lastRenderedPageBreak/>)?
        <W:t(?:\ xml:space="preserve")?>([^<]*+)</W:t></W:r>
    | (W:(?:p|tc|tr|r|tbl)Pr)>((?:<(?![!?]|/?\2[\s/>])[^<]*+)*+)</\2>
    | ([^\s/>!?]++)((?:[^>"']++|"[^"]*+"|'[^']*+')*+)>
    | (/)[^>]*+>
    | !--.*?--> | !\[CDATA\[.*?\]\]> | \?.*?\?>
)"""
_NAME = re.compile(rb"<([^\s/>]+)")
#: The whole name, the local name, and the value in either kind of quotes.
_ATTRIBUTE = re.compile(rb"""\s++((?:[^\s=:]++:)?([^\s=]++))\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_WHITE_SPACE = re.compile(rb"\r\n|[\t\n\r]")
#: XML 1.0, 2.4 to 2.11 and 4.1: what does not stand for itself in text.
ENCODED = re.compile(r"&([^;]+);|<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<\?.*?\?>|<[^>]*>|(\r\n?)", re.DOTALL)
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # XML 1.0, 2.2
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
_SLASH = ord("/")


class Markup(dict[bytes, str]):
    """What the nodes of one tree share: the part's name and bytes, and a cache from element names to tags."""

    def __init__(self, part: str, data: bytes, word_prefixes: Sequence[bytes] = ()) -> None:
        self.part, self.data, self._prefixes = part, data, word_prefixes
        self.tokens = _tokens(word_prefixes[0] if word_prefixes else None)

    def __missing__(self, name: bytes) -> str:
        prefix, _, local = name.rpartition(b":")
        self[name] = tag = ("" if prefix in self._prefixes else ":") + local.decode()
        return tag


class Node:
    """An XML element. Its bytes are `data[start:end]`, and those between its tags `data[inner:inner_end]`.

    `tag` is the local name, with a colon before it unless `parse_word` found it in WordprocessingML's namespace.
    """

    __slots__ = ("_children", "end", "inner", "inner_end", "markup", "start", "tag")

    def __init__(self, markup: Markup, tag: str, start: int, inner: int, inner_end: int, end: int) -> None:
        self.markup = markup
        self.tag = tag
        self.start = start
        self.inner = inner
        self.inner_end = inner_end
        self.end = end
        self._children: list[Node] | None = None

    @property
    def children(self) -> "list[Node]":
        if self._children is None:
            self._children = _nodes(self.markup, self.inner, self.inner_end) if self.inner < self.inner_end else []
        return self._children

    @property
    def local(self) -> str:
        return self.tag.lstrip(":")

    @property
    def name(self) -> str:
        """The name as it is written, with any prefix."""
        found = _NAME.match(self.data, self.start)
        assert found
        return found[1].decode()

    @property
    def prefix(self) -> str:
        """The namespace's prefix with its colon, or nothing."""
        return self.name.removesuffix(self.local)

    @property
    def part(self) -> str:
        return self.markup.part

    @property
    def data(self) -> bytes:
        """The bytes of the whole part."""
        return self.markup.data

    @property
    def raw(self) -> bytes:
        """The element's bytes, with its tags."""
        return self.markup.data[self.start : self.end]

    @property
    def content(self) -> bytes:
        return self.markup.data[self.inner : self.inner_end]

    @property
    def text(self) -> str:
        return unescaped(self.markup.data[self.inner : self.inner_end].decode())

    @property
    def attributes(self) -> dict[str, str]:
        """The attributes by their whole names, with white space normalized (XML 1.0, 3.3.3)."""
        return {
            name.decode(): unescaped(_WHITE_SPACE.sub(b" ", double or single).decode())
            for name, _, double, single in _ATTRIBUTE.findall(self.data, self.start, self.inner)
        }

    def get(self, name: str, default: str = "") -> str:
        """An attribute, by its local name."""
        for found in _ATTRIBUTE.finditer(self.markup.data, self.start, self.inner):
            if found[2].decode() == name:
                return unescaped((found[3] or found[4] or b"").decode())
        return default

    def value(self, local: str) -> str:
        """The `val` of a child."""
        return found.get("val") if (found := self.find(local)) else ""

    def find(self, local: str, *below: str) -> "Node | None":
        """The first child with this local name, or the element that the further names lead to from there."""
        found = next((child for child in self.children if child.local == local), None)
        return found.find(*below) if found and below else found

    def findall(self, *locals: str) -> "list[Node]":
        """The children with these local names."""
        return [child for child in self.children if child.local in locals]

    def iter(self, *locals: str) -> "Iterator[Node]":
        """This element and its descendants in document order: all of them, or those with these local names."""
        pending = [self]
        while pending:
            node = pending.pop()
            if not locals or node.local in locals:
                yield node
            pending += node.children[::-1]

    def replaced(self, data: bytes = b"") -> Patch:
        return Patch(self.part, self.start, self.end, data)

    def preceded(self, data: bytes) -> Patch:
        return Patch(self.part, self.start, self.start, data)

    def followed(self, data: bytes) -> Patch:
        return Patch(self.part, self.end, self.end, data)

    def appended(self, data: bytes) -> Patch:
        """A patch that adds `data` to the end of the content."""
        if self.inner == self.end:
            return Patch(self.part, self.end - len("/>"), self.end, b">%s</%s>" % (data, self.name.encode()))
        return Patch(self.part, self.inner_end, self.inner_end, data)

    def filled(self, data: bytes) -> Patch:
        """A patch that replaces the content."""
        return self.appended(data) if self.inner == self.end else Patch(self.part, self.inner, self.inner_end, data)

    def unwrapped(self) -> list[Patch]:
        """Patches that remove the two tags, and keep the content."""
        return [Patch(self.part, self.start, self.inner, b""), Patch(self.part, self.inner_end, self.end, b"")]

    def with_attribute(self, name: str, value: object) -> Patch:
        """A patch that sets the attribute with this whole name, or removes it if `value` is None."""
        data = b"" if value is None else f' {name}="{escaped(str(value))}"'.encode()
        at = self.start + len(f"<{self.name}".encode())
        while found := _ATTRIBUTE.match(self.data, at, self.inner):
            if found[1].decode() == name:
                return Patch(self.part, *found.span(), data)
            at = found.end()
        return Patch(self.part, at, at, data)


def parse(part: str, data: bytes, start: int = 0, end: int | None = None) -> Node:
    """The element at `data[start:end]`. Prefixes are not resolved, so it need not declare them."""
    piece = data[start:end]
    if b"\0" in piece[:4]:
        raise UsageError(f"{part} is stored as UTF-16, which can't be patched. Save the report in Word, and use that.")
    _check(expat.ParserCreate("utf-8"), part, piece)
    return _nodes(Markup(part, data), start, start + len(piece))[0]


def parse_word(part: str, data: bytes) -> Node:
    """The root of a whole part, with WordprocessingML's tags told from others, and each plain run as one node."""
    prefixes: list[bytes] = []

    def declared(prefix: str | None, namespace: str | None) -> None:
        if namespace in _WORD and (encoded := (prefix or "").encode()) not in prefixes:
            prefixes.append(encoded)

    parser = expat.ParserCreate("utf-8", " ")
    parser.StartNamespaceDeclHandler = declared
    _check(parser, part, data)
    return _nodes(Markup(part, data, prefixes), 0, len(data))[0]


def escaped(text: str) -> str:
    """Text as XML, for content or for an attribute in double quotes."""
    if found := NOT_XML.search(text):
        raise UsageError(f"{text!r} has the character U+{ord(found[0]):04X}, which XML can't hold. Remove it.")
    return text.translate(_ESCAPES)


def unescaped(encoded: str) -> str:
    return ENCODED.sub(decoded, encoded) if "&" in encoded or "<" in encoded or "\r" in encoded else encoded


def decoded(found: re.Match[str]) -> str:
    """The text that a match of `ENCODED` stands for."""
    if name := found[1]:
        return _ENTITIES.get(name) or chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
    return "\n" if found[3] else found[2] or ""


def _check(parser: expat.XMLParserType, part: str, data: bytes) -> None:
    """Refuse XML that is not well formed or has a DOCTYPE, so that reading its nodes later can't fail."""
    next(xml.checked([data], part))
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise DamagedError(f"{part} is not well-formed XML ({error})") from error


@lru_cache(maxsize=8)
def _tokens(word_prefix: bytes | None) -> re.Pattern[bytes]:
    """The pattern for a tag. Without a prefix, the two shortcuts for WordprocessingML never match."""
    prefix = b"(?!)" if word_prefix is None else word_prefix and re.escape(word_prefix) + b":"
    return re.compile(_TOKEN.replace(b"W:", prefix), re.VERBOSE | re.DOTALL)


def _nodes(markup: Markup, start: int, end: int) -> list[Node]:
    """Build the nodes in a byte range. A plain run takes one step, and properties are opened only on demand."""
    data = markup.data
    siblings: list[Node] = []
    above: list[list[Node]] = []
    for token in markup.tokens.finditer(data, start, end):
        kind = token.lastindex
        start, end = token.span()
        if kind == _PLAIN:
            inner, inner_end = token.span(_PLAIN)
            siblings.append(Node(markup, PLAIN_RUN, start, inner, inner_end, end))
        elif kind == _OPEN:
            siblings.append(node := Node(markup, markup[token[4]], start, end, end, end))
            if data[end - 2] != _SLASH:
                above.append(siblings)
                siblings = node._children = []
                if len(above) > XML_DEPTH:
                    raise LimitError(
                        f"{markup.part} nests its elements more than {XML_DEPTH} deep. Flatten its tables, and save it."
                    )
        elif kind == _CLOSE:
            siblings = above.pop()
            node = siblings[-1]
            node.inner_end, node.end = start, end
        elif kind == _PROPERTIES:
            inner, inner_end = token.span(_PROPERTIES)
            siblings.append(Node(markup, markup[token[2]], start, inner, inner_end, end))
    return siblings
