"""The shape of XML, from its tags alone: no DTD is read, and no entity is expanded."""

import re

from unabridged.limits import XML_DEPTH
from unabridged.readers.data.shape import ELEMENT, LineCounter, Shape, UnreadableError

_QUOTED = r""""[^"]*+"|'[^']*+'"""
# XML 1.0, 2.5 to 2.8 and 3.1. A DOCTYPE is matched up to its subset, whose declarations are then matched one by one.
_MARKUP = re.compile(
    rf"""<(?:!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)|\?.*?(?:\?>|\Z)|!(?:[^"'>\[]++|{_QUOTED})*+"""
    rf"""|(?P<closes>/)?(?P<name>[^\s<>/]*+)(?P<attributes>(?:[^"'<>]++|{_QUOTED})*+)(?P<end>>)?)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s([^\s=]++)\s*+=\s*+(?:{_QUOTED})")
_INVALID = "this is not well-formed XML"


def gather(text: str, top: Shape) -> None:
    lines = LineCounter(text)
    stack = [("", top)]
    for tag in _MARKUP.finditer(text):
        closes, name, attributes, end = tag.groups()
        if name is None:
            continue
        line = lines.at(tag.start())
        if not (name and end) or (closes and name != stack.pop()[0]):
            raise UnreadableError(line, _INVALID)
        if closes:
            continue
        shape = stack[-1][1].key(name, line)
        shape.add(ELEMENT)
        for attribute in _ATTRIBUTE.findall(attributes):
            if not attribute.startswith("xmlns"):
                shape.key("@" + attribute, line).add("attribute")
        if not attributes.endswith("/"):
            stack.append((name, shape))
        if len(stack) > XML_DEPTH:
            raise UnreadableError(line, f"elements nest more than {XML_DEPTH} deep")
    if len(stack) > 1:
        raise UnreadableError(lines.at(len(text)), _INVALID)
