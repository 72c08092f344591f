"""Splits a web page into tags and text, with the position of each (HTML 13.2.5)."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from unabridged.parsers.html import ATTRIBUTES

SPACE = " \t\n\f\r"
#: Elements that hold only text, up to their end tag.
RAW = frozenset({"script", "style", "title", "textarea", "xmp", "iframe", "noembed", "noframes"})

_MARKUP = re.compile(
    rf"<(?P<slash>/?)(?P<name>[A-Za-z][^{SPACE}/>]*+){ATTRIBUTES}(?P<shut>>?)"
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))|<[!?/][^>]*+>?",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(
    rf"""[{SPACE}/]*+([^{SPACE}/>][^{SPACE}/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^{SPACE}>]*+)))?""", re.ASCII
)
_RAW_ENDS = {name: re.compile(rf"</{name}[{SPACE}/>]", re.IGNORECASE | re.ASCII) for name in RAW}
_IN_SCRIPT = re.compile(rf"<!(?=--)|-->|</?script[{SPACE}/>]", re.IGNORECASE | re.ASCII)
_FOREIGN = ("svg", "math")


class TokenType(Enum):
    """What a token is."""

    START = auto()
    END = auto()
    TEXT = auto()
    OTHER = auto()  # a comment or a doctype


class Token(NamedTuple):
    """A tag, a comment or a run of text."""

    type: TokenType
    name: str  # of a tag, or of the element whose raw text this is
    start: int  # in characters
    end: int


def tokenize(text: str) -> Iterator[Token]:
    at = int(text.startswith("\ufeff"))
    foreign = 0
    while found := _MARKUP.search(text, at):
        if found.start() > at:
            yield Token(TokenType.TEXT, "", at, found.start())
        at = found.end()
        name = (found["name"] or "").lower()
        if not name or not found["shut"]:
            if foreign and found[0].startswith("<![CDATA["):
                at = close + len("]]>") if (close := text.find("]]>", found.start())) >= 0 else len(text)
            yield Token(TokenType.OTHER, "", found.start(), at)
        elif found["slash"]:
            foreign -= bool(foreign and name in _FOREIGN)
            yield Token(TokenType.END, name, found.start(), at)
        else:
            yield Token(TokenType.START, name, found.start(), at)
            if found[0].endswith("/>") and (foreign or name in _FOREIGN):
                continue
            foreign += name in _FOREIGN
            if name in RAW or name == "plaintext":
                end = _raw_end(text, name, at)
                yield Token(TokenType.TEXT, name, at, end)
                at = end
    if at < len(text):
        yield Token(TokenType.TEXT, "", at, len(text))


def attributes(text: str, tag: Token) -> Iterator[tuple[str, str, int, int]]:
    """Each name, its value as written, and where the two lie with the space before them."""
    at = tag.start + 1 + len(tag.name)
    while found := _ATTRIBUTE.match(text, at, tag.end):
        yield found[1].lower(), found[2] or found[3] or found[4] or "", at, found.end()
        at = found.end()


def _raw_end(text: str, name: str, at: int) -> int:
    """Where the text ends in which this element's start tag makes "<" an ordinary character."""
    if name == "script":
        return _script_end(text, at)
    found = _RAW_ENDS[name].search(text, at) if name in RAW else None
    return found.start() if found else len(text)


def _script_end(text: str, at: int) -> int:
    """Where a script ends. After "<!--<script", the next "</script" ends only the inner one (HTML 13.2.5.18 to 31)."""
    escaped = doubly = False
    for found in _IN_SCRIPT.finditer(text, at):
        if found[0] == "<!":
            escaped = True
        elif found[0] == "-->":
            escaped = doubly = False
        elif found[0][1] != "/":
            doubly = escaped
        elif doubly:
            doubly = False
        else:
            return found.start()
    return len(text)
