"""The little of CSS that changes what a page says: what is hidden, emphasised, or set line for line."""

import re
from collections.abc import Mapping
from functools import lru_cache

from unabridged.readers.shared import spans
from unabridged.readers.shared.html.tree import Node
from unabridged.readers.shared.spans import Style

Declarations = Mapping[str, str]

_NONE: Declarations = {}
_DECLARATION = re.compile(r"(?:^|;)\s*+([\w-]++)\s*+:\s*+([^;!]*)")
OF_TAG = {
    **dict.fromkeys(("b", "strong", "dt", "summary", "legend"), spans.BOLD),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var"), spans.ITALIC),
    **dict.fromkeys(("s", "strike", "del"), spans.STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), spans.CODE),
    "sup": spans.SUPERSCRIPT,
    "sub": spans.SUBSCRIPT,
}
# A property, the values that turn a style on, and those that turn it off.
_OF_PROPERTY = (
    ("font-weight", ("bold", "600", "700", "800", "900"), ("normal", "400"), spans.BOLD),
    ("font-style", ("italic", "oblique"), ("normal",), spans.ITALIC),
    ("text-decoration", ("line-through",), (), spans.STRIKE),
    ("vertical-align", ("super",), (), spans.SUPERSCRIPT),
    ("vertical-align", ("sub",), (), spans.SUBSCRIPT),
)


def declared(node: Node) -> Declarations:
    style = node.attributes.get("style")
    return _declarations(style) if style else _NONE


@lru_cache(maxsize=1024)
def _declarations(style: str) -> Declarations:
    return {name: value.strip() for name, value in _DECLARATION.findall(style.lower())}


def is_hidden(node: Node) -> bool:
    """What is hidden "until-found" is only folded away (HTML 6.1)."""
    if "hidden" in node.attributes:
        return node.get("hidden") != "until-found"
    css = declared(node)
    return bool(css) and (css.get("display") == "none" or css.get("visibility") == "hidden")


def styles_in(node: Node, css: Declarations, outer: tuple[Style, ...]) -> tuple[Style, ...]:
    """The styles of the text in an element, given those around it."""
    found = (*outer, style) if (style := OF_TAG.get(node.tag)) and style not in outer else outer
    for name, on, off, style in _OF_PROPERTY if css else ():
        value = css.get(name, "")
        if value.startswith(on) and style not in found:
            found = (*found, style)
        elif value in off:
            found = tuple(other for other in found if other != style)
    if (css or "hidden" in node.attributes) and spans.HIDDEN not in found and is_hidden(node):
        return (*found, spans.HIDDEN)
    return found
