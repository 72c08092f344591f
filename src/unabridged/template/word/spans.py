"""A small piece of XML as a tree whose nodes know their bytes, and make patches to them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape

from unabridged.errors import DamagedError, UsageError
from unabridged.parsers import xml
from unabridged.template.model import Patch
from unabridged.template.word.markup import NOT_XML

_TAG = re.compile(rb"""<(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass(slots=True, eq=False)
class Node:
    part: str
    data: bytes = field(repr=False)
    name: str  # with its prefix
    attributes: dict[str, str]
    parent: "Node | None"
    start: int
    inside: int  # where its start tag ends
    close: int = 0  # where its end tag starts
    end: int = 0
    text: str = ""
    children: "list[Node]" = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        """With its colon."""
        return self.name.removesuffix(self.tag)

    @property
    def source(self) -> bytes:
        return self.data[self.start : self.end]

    def get(self, local_name: str) -> str:
        return next((value for key, value in self.attributes.items() if key.rpartition(":")[2] == local_name), "")

    def all(self, *tags: str) -> "list[Node]":
        return [child for child in self.children if child.tag in tags]

    def find(self, *path: str) -> "Node | None":
        node: Node | None = self
        for tag in path:
            node = next(iter(node.all(tag)), None) if node else None
        return node

    def walk(self, *tags: str) -> "Iterator[Node]":
        """Itself and all below it, in order; or those with one of these tags."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if not tags or node.tag in tags:
                yield node
            waiting += reversed(node.children)

    def replaced(self, data: bytes = b"") -> Patch:
        return Patch(self.part, self.start, self.end, data)

    def preceded(self, data: bytes) -> Patch:
        return Patch(self.part, self.start, self.start, data)

    def followed(self, data: bytes) -> Patch:
        return Patch(self.part, self.end, self.end, data)

    def appended(self, data: bytes) -> Patch:
        if self.inside == self.end:
            return Patch(self.part, self.end - len("/>"), self.end, b">%s</%s>" % (data, self.name.encode()))
        return Patch(self.part, self.close, self.close, data)

    def filled(self, data: bytes) -> Patch:
        return self.appended(data) if self.inside == self.end else Patch(self.part, self.inside, self.close, data)

    def unwrapped(self) -> list[Patch]:
        return [Patch(self.part, self.start, self.inside, b""), Patch(self.part, self.close, self.end, b"")]

    def with_attribute(self, name: str, value: object) -> Patch:
        """None removes it."""
        data = b"" if value is None else f' {name}="{escaped(str(value))}"'.encode()
        at = self.start + len(f"<{self.name}".encode())
        while found := _ATTRIBUTE.match(self.data, at, self.inside):
            if found[1].decode() == name:
                return Patch(self.part, *found.span(), data)
            at = found.end()
        return Patch(self.part, at, at, data)


def parse(part: str, data: bytes, start: int = 0, end: int | None = None) -> Node:
    """The element at `data[start:end]`. Prefixes are not resolved, so it need not declare them."""
    piece = data[start:end]
    if b"\0" in piece[:4]:
        raise UsageError(f"{part} is stored as UTF-16, which can't be patched. Save the report in Word, and use that.")
    next(xml.checked([piece], part))
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    stack = [Node(part, data, "", {}, None, start, start)]

    def tag_end(at: int) -> int:
        return found.end() if (found := _TAG.match(data, at)) else at

    def opened(name: str, attributes: dict[str, str]) -> None:
        at = start + parser.CurrentByteIndex
        stack.append(Node(part, data, name, attributes, stack[-1], at, tag_end(at)))
        stack[-2].children.append(stack[-1])

    def closed(_: str) -> None:
        node = stack.pop()
        is_empty = data.endswith(b"/>", 0, node.inside)
        node.close = node.inside if is_empty else start + parser.CurrentByteIndex
        node.end = node.inside if is_empty else tag_end(node.close)

    def read(text: str) -> None:
        if not stack[-1].children:
            stack[-1].text += text

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = opened, closed, read
    try:
        parser.Parse(piece, True)
    except expat.ExpatError as error:
        raise DamagedError(f"{part} is not well-formed XML ({error})") from error
    return stack[0].children[0]


def escaped(text: str) -> str:
    """For content, or an attribute in double quotes."""
    if found := NOT_XML.search(text):
        raise UsageError(f"{text!r} has the character U+{ord(found[0]):04X}, which XML can't hold. Remove it.")
    return escape(text, {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


def spliced(data: bytes, patches: Iterable[Patch], start: int = 0, end: int | None = None) -> bytes:
    """`data[start:end]`, patched. A patch inside what another replaces is dropped."""
    pieces = []
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end > patch.start, -patch.end)):
        if patch.start >= start:
            pieces += [data[start : patch.start], patch.data]
            start = patch.end
    return b"".join([*pieces, data[start:end]])
