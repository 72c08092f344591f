"""Elements that touch in the markup, and that a style sheet sets apart on the screen."""

import re

from unabridged.model import Doubt, spans
from unabridged.readers.families.web.css.values import pixels
from unabridged.readers.families.web.styles import SCRIPTS
from unabridged.readers.families.web.tree import Node

UNKNOWN_STYLE = Doubt(
    "style",
    "two amounts stand side by side, and the style sheet that may strike one out is not in the file",
    "save the page with its styles, as MHTML, and read that",
)

_CURRENCY = "[$¢-¥\u20a0-\u20bf]"
_NUMBER_END = re.compile(rf"\d(?: ?(?:{_CURRENCY}|%|kr|zł|Kč|[A-Z]{{3}}))?\Z")
_NUMBER_START = re.compile(rf"(?:[A-Z]{{0,3}}{_CURRENCY} ?|[A-Z]{{3}} )?\d")
_AMOUNT = re.compile(r"\D{0,5}\d[\d.,\s]+\D{0,4}")
_TWO_FRACTIONS = re.compile(r"\d([.,])\d\d\|\d+\1\d\d(?!\d)")
_EDGE = 16  # characters
_GAP = 2  # pixels
# Editors cut a number into runs wherever it was typed in two goes, and give each run a class with a serial number.
_SERIAL = re.compile(r"(?i)_?[a-z]{1,2}\d+[a-f]?|(?:font|calibre|style|span|\w*char\w*)[-_]*\d+|\w*span|\w*run")
_SCRIPT_TAGS = ("sup", "sub")


def are_links(left: Node | str, right: Node | str) -> bool:
    return all(isinstance(side, Node) and side.tag == "a" and side.size > 1 for side in (left, right))


def are_two_numbers(before: str, left: Node | str, right: Node | str, *, lacks_sheet: bool) -> bool:
    """Whether the digits that meet here are of two numbers, such as an old price and a new one."""
    if not _NUMBER_END.search(before[-_EDGE:]):
        return False
    (ending, _), (opening, after) = _edge(left, -1), _edge(right, 0)
    if not _NUMBER_START.match(after) or any(map(_is_script, (*ending, *opening))):
        return False
    if not (before[-1].isdigit() and after[0].isdigit()) or _TWO_FRACTIONS.search(f"{before[-_EDGE:]}|{after[:_EDGE]}"):
        return True
    if _classes(ending, lacks_sheet) != _classes(opening, lacks_sheet) or any(map(_has_gap, (*ending, *opening))):
        return True
    are_bare = bool(ending and opening) and not any("style" in node.attributes for node in (*ending, *opening))
    return lacks_sheet and are_bare and len(before) > 1 and len(after) > 1


def may_be_old_and_new(left: Node | str, right: Node | str) -> bool:
    """Whether both are amounts, and nothing at hand strikes or hides either."""
    for side, at in ((left, -1), (right, 0)):
        nodes, _ = _edge(side, at)
        if any(
            node.visibility or node.tag in ("s", "del", "strike") or spans.STRIKE in node.style.marks for node in nodes
        ):
            return False
        if isinstance(side, Node) and not (side.size <= _EDGE and _AMOUNT.fullmatch(side.text().strip())):
            return False
    return True


def _edge(side: Node | str, at: int) -> tuple[list[Node], str]:
    """The elements around the first (0) or last (-1) text of a node, and that text."""
    nodes = []
    while isinstance(side, Node):
        nodes.append(side)
        children = reversed(side.children) if at else iter(side.children)
        side = next((child for child in children if (child.size if isinstance(child, Node) else child)), "")
    return nodes, side


def _is_script(node: Node) -> bool:
    return node.tag in _SCRIPT_TAGS or any(mark in SCRIPTS for mark in node.style.marks)


def _classes(nodes: list[Node], lacks_sheet: bool) -> set[str]:
    named = (name for node in nodes for name in f"{node.get('class')} {node.get('itemprop')}".split())
    return {name for name in named if lacks_sheet or not _SERIAL.fullmatch(name)}


def _has_gap(node: Node) -> bool:
    css = node.style.css
    sides = ("margin-left", "margin-right", "padding-left", "padding-right")
    return css.get("float", "none") != "none" or any((pixels(css.get(side, "")) or 0) >= _GAP for side in sides)
