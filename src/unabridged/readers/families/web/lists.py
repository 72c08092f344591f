"""Lists, both HTML's own and those that Word saves as paragraphs."""

import re

from unabridged.readers.families.web.flow import Context, OpenItem
from unabridged.readers.families.web.tree import Node
from unabridged.readers.families.web.walk import Walker
from unabridged.readers.families.word.numbering import format_number

TAGS = ("ul", "ol", "menu", "dir")
# By the `type` attribute, and by the CSS property `list-style-type`.
_FORMATS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    **dict.fromkeys(("1", "decimal"), "decimal"),
    **dict.fromkeys(("none", "disc", "circle", "square"), "bullet"),
    "decimal-leading-zero": "decimalZero",
}
_WORD_LEVEL = re.compile(r"level(\d)")


def html_list(walker: Walker, node: Node, context: Context) -> None:
    """Reads a list and numbers its items (HTML 4.4.5 and 4.4.8). One directly in another is nested, as in browsers."""
    depth = sum(above.tag in TAGS for above in node.ancestors())
    style = _format(node, "decimal" if node.tag == "ol" else "bullet")
    step = -1 if "reversed" in node.attributes else 1
    number = node.number("start", 1 if step > 0 else sum(child.tag == "li" for child in node.elements))
    for child in node.children:
        if isinstance(child, str):
            walker.flow.write(child, context)
        elif child.tag == "li":
            number = child.number("value", number)
            walker.element(child, context._replace(item=OpenItem(depth, _label(number, _format(child, style)))))
            number += step
        else:
            walker.element(child, context)


def list_item(walker: Walker, node: Node, context: Context) -> None:
    if node.parent and node.parent.tag not in TAGS:
        depth = sum(above.tag in TAGS for above in node.ancestors())
        context = context._replace(item=OpenItem(max(depth - 1, 0), ""))
    walker.children(node, context)


def _format(node: Node, default: str) -> str:
    """The format of a list's numbers. A sheet's `none` is ignored, since the sheet mostly draws its own instead."""
    named = node.style.css.get("list-style-type", "").split()
    is_own = "list-style" in node.get("style").lower()
    formats = (_FORMATS[name] for name in (*named, node.get("type")) if name in _FORMATS and (is_own or name != "none"))
    return next(formats, default)


def _label(number: int, style: str) -> str:
    if style == "bullet":
        return ""
    if number < 1 or not style.endswith("Letter"):
        return f"{format_number(number, style) if number > 0 else number}."
    letters = ""
    while number:  # CSS Counter Styles 3, 3.1.4: after z come aa and ab
        number, last = divmod(number - 1, 26)
        letters = format_number(last + 1, style) + letters
    return letters + "."


def word_item(node: Node) -> OpenItem | None:
    level = _WORD_LEVEL.search(node.style.css.get("mso-list", ""))
    return OpenItem(max(int(level[1]) - 1, 0), word_label(node)) if level else None


def word_label(node: Node) -> str:
    """The label that Word writes out for browsers. A bullet is one character of a symbol font."""
    for inner in node.descendants():
        if inner.style.css.get("mso-list") == "ignore":
            label = inner.text().strip()
            return label if len(label) > 1 or label.isdigit() else ""
    return ""
