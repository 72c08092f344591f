"""XML in UTF-8 as a tree whose nodes know their bytes. Expat checks a part, and patterns then find its tags."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.parsers import expat

from unabridged.errors import DamagedError, LimitError
from unabridged.limits import XML_DEPTH
from unabridged.parsers import xml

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
_ATTRIBUTE = re.compile(rb"""\s(?:[^\s=:]++:)?([^\s=]++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
#: XML 1.0, 2.4 to 2.11 and 4.1: what does not stand for itself in text.
SPELLED = re.compile(r"&([^;]+);|<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<\?.*?\?>|<[^>]*>|(\r\n?)", re.DOTALL)
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # XML 1.0, 2.2
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_SLASH = ord("/")


class Markup(dict[bytes, str]):
    """A part's bytes, and the tag for each name that it spells."""

    def __init__(self, data: bytes, name: str, prefixes: list[bytes]) -> None:
        self.data, self.name, self._prefixes = data, name, prefixes
        self.tokens = _tokens(prefixes[0] if prefixes else b"w")

    def __missing__(self, name: bytes) -> str:
        prefix, _, local = name.rpartition(b":")
        self[name] = tag = ("" if prefix in self._prefixes else ":") + local.decode()
        return tag


class Node:
    """`tag` is the local name, after a colon unless it is WordprocessingML's. Its content is `inner:inner_end`."""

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
    def content(self) -> bytes:
        return self.markup.data[self.inner : self.inner_end]

    @property
    def text(self) -> str:
        return unescaped(self.markup.data[self.inner : self.inner_end].decode())

    def get(self, name: str, default: str = "") -> str:
        """An attribute, by its local name."""
        for found in _ATTRIBUTE.finditer(self.markup.data, self.start, self.inner):
            if found[1].decode() == name:
                return unescaped((found[2] or found[3] or b"").decode())
        return default

    def find(self, local: str) -> "Node | None":
        return next((child for child in self.children if child.local == local), None)

    def value(self, local: str) -> str:
        """The `val` of a child."""
        return found.get("val") if (found := self.find(local)) else ""

    def iter(self, *locals: str) -> "Iterator[Node]":
        """The descendants with these local names, in document order."""
        pending = self.children[::-1]
        while pending:
            node = pending.pop()
            if node.local in locals:
                yield node
            pending += node.children[::-1]


def parse(data: bytes, name: str) -> Node:
    """The root. A fault is raised here, or never."""
    next(xml.checked([data], name))
    prefixes: list[bytes] = []

    def declared(prefix: str | None, namespace: str | None) -> None:
        if namespace in _WORD and (spelled := (prefix or "").encode()) not in prefixes:
            prefixes.append(spelled)

    parser = expat.ParserCreate("utf-8", " ")
    parser.StartNamespaceDeclHandler = declared
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise DamagedError(f"{name} is not well-formed XML ({error})") from error
    return _nodes(Markup(data, name, prefixes), 0, len(data))[0]


def unescaped(spelled: str) -> str:
    return SPELLED.sub(meaning, spelled) if "&" in spelled or "<" in spelled or "\r" in spelled else spelled


def meaning(found: re.Match[str]) -> str:
    """The text that a match of `SPELLED` stands for."""
    if name := found[1]:
        return _ENTITIES.get(name) or chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
    return "\n" if found[3] else found[2] or ""


@lru_cache(maxsize=8)
def _tokens(prefix: bytes) -> re.Pattern[bytes]:
    return re.compile(_TOKEN.replace(b"W:", re.escape(prefix) + b":" if prefix else b""), re.VERBOSE | re.DOTALL)


def _nodes(markup: Markup, start: int, end: int) -> list[Node]:
    """Most tags are properties or plain runs, which take one step each. Properties are opened on demand."""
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
                        f"{markup.name} nests its elements more than {XML_DEPTH} deep. Flatten its tables, and save it."
                    )
        elif kind == _CLOSE:
            siblings = above.pop()
            node = siblings[-1]
            node.inner_end, node.end = start, end
        elif kind == _PROPERTIES:
            inner, inner_end = token.span(_PROPERTIES)
            siblings.append(Node(markup, markup[token[2]], start, inner, inner_end, end))
    return siblings
