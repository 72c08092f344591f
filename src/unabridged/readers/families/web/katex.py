"""LaTeX from the HTML in which KaTeX draws a formula, for pages that keep neither its source nor its MathML.

KaTeX stacks things in a `vlist`, whose rows come from the bottom up, but in a table from the top down.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from unabridged.latex import (
    ACCENTS,
    FUNCTIONS,
    TEXT_ESCAPES,
    environment,
    in_alphabet,
    joined,
    root,
    scripts,
    symbol,
)
from unabridged.readers.families.web.tree import WRAPPER_DEPTH, Node, names

#: These classes are named after their commands.
_ALPHABETS = names("boldsymbol mathbb mathbf mathcal mathfrak mathrm mathscr mathsf mathtt")
#: The slash of \not, in KaTeX's own font.
_NOT = "\ue020"
_COMPOSED = {r"\not=": r"\neq", r"\in/": r"\notin"}
#: A tall bracket is made of pieces, of which this is the top one, or else is a drawing of this width.
_TOP_PIECES = dict(zip("⎛⎞⎡⎤⎧⎫∣∥", "()[]{}|‖", strict=True))
_DRAWN_BRACKETS = {"875": "()", "667": "[]", "333": "||", "556": "‖‖"}
_RIGHT_ARROW = "M0 241v40h399891"
_EMS = r"(?<![\w-]){}:\s*(-?[\d.]{{1,12}})em"


class Unreadable(Exception):
    """A part of the formula is a drawing or a layout whose meaning is not known."""


class _Row(NamedTuple):
    """A row of a stack."""

    node: Node
    rise: float  # of its baseline, in ems

    @property
    def has_text(self) -> bool:
        return self.node.size > 0


def latex(formula: Node) -> str:
    """The LaTeX of an element of the class `katex`."""
    if any(len(list(node.ancestors())) >= WRAPPER_DEPTH for node in formula.descendants() if not node.elements):
        raise Unreadable  # the tree has dissolved the spans in it
    found = _content(formula)
    for pieces, command in _COMPOSED.items():
        found = found.replace(pieces, command + " ")
    return found.strip()


def _classes(node: Node) -> list[str]:
    """Its classes, without the prefix that newer versions give some."""
    return [name.removeprefix("katex-") for name in node.get("class").split()]


def _latex(node: Node) -> str:
    if node.tag == "svg":
        raise Unreadable
    if "color:transparent" in node.get("style"):  # \phantom
        return ""
    return next((_CONSTRUCTS[name] for name in _classes(node) if name in _CONSTRUCTS), _content)(node)


def _content(node: Node) -> str:
    if node.elements:
        return joined(_latex(child) if isinstance(child, Node) else symbol(child.strip()) for child in node.children)
    text, classes = node.text().strip(), _classes(node)
    if text == _NOT:
        return r"\not"
    if "mop" in classes and len(text) > 1:
        return "\\" + text if text in FUNCTIONS else rf"\operatorname{{{symbol(text)}}}"
    alphabet = next(("\\" + name for name in classes if name in _ALPHABETS), "")
    return in_alphabet(alphabet, text) if alphabet and "&" not in text else symbol(text)


def _rows(node: Node) -> list[_Row]:
    """The rows of the stack that an element holds."""
    stack = next((child for child in node.elements if "vlist-t" in _classes(child)), None)
    if not (stack and stack.elements and stack.elements[0].elements):
        raise Unreadable
    rows = [row for row in stack.elements[0].elements[0].elements if row.elements]
    return [_Row(row, round(-_ems(row, "top") - _ems(row.elements[0], "height"), 3)) for row in rows]


def _ems(node: Node, name: str) -> float:
    found = re.search(_EMS.format(name), node.get("style"))
    try:
        return float(found[1]) if found else 0
    except ValueError:
        raise Unreadable from None


def _texts(node: Node, count: int) -> list[str]:
    """The LaTeX of the rows that have text, of which there must be so many."""
    found = [_content(row.node) for row in _rows(node) if row.has_text]
    if len(found) != count:
        raise Unreadable
    return found


def _holds(node: Node, name: str) -> bool:
    return any(name in _classes(child) for child in node.elements)


def _fraction(node: Node) -> str:
    below, above = _texts(node, 2)
    has_bar = any(_holds(row.node, "frac-line") for row in _rows(node))
    return rf"\frac{{{above}}}{{{below}}}" if has_bar else rf"{{{above} \atop {below}}}"


def _scripts(node: Node) -> str:
    rows = _rows(node)
    below, above = (joined(_content(row.node) for row in rows if (row.rise > 0) == is_up) for is_up in (False, True))
    return "'" * above.count("'") + scripts(below, "") if set(above) == {"'"} else scripts(below, above)


def _limits(node: Node) -> str:
    """An operator or a brace, with what stands under and over it."""
    rows = _rows(node)
    if any(_holds(row.node, "stretchy") for row in rows):
        return (r"\underbrace" if "munder" in _classes(node) else r"\overbrace") + f"{{{_texts(node, 1)[0]}}}"
    if not (bases := [at for at, row in enumerate(rows) if not _holds(row.node, "sizing")]):
        raise Unreadable
    at = bases[0]
    texts = [_content(row.node) for row in rows]
    below, base, above = joined(texts[:at]), texts[at], joined(texts[at + 1 :])
    if base.startswith("\\") or not (below or above):
        return base + scripts(below, above)
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def _root(node: Node) -> str:
    degrees = [_texts(child, 1)[0] for child in node.elements if "root" in _classes(child)]
    return root(_texts(node, 1)[0], "".join(degrees))


def _accent(node: Node) -> str:
    if len(rows := _rows(node)) != 2:
        raise Unreadable
    base, mark = (row.node for row in rows)
    if mark.size:
        command = ACCENTS.get(mark.text().strip().replace("ˉ", "¯"))
    elif _holds(mark, "accent-body"):
        command = r"\vec"
    else:  # a hat has straight sides, and an arrow is cut from a very wide drawing
        paths = [inner.get("d") for inner in mark.descendants() if inner.tag == "path"]
        is_cut = any(inner.get("width") == "400em" for inner in mark.descendants())
        wide = r"\widehat" if any(re.match(r"M\d+ 0h\d+l", path) for path in paths) else r"\widetilde"
        command = r"\overrightarrow" if _is_right_arrow(mark) else None if is_cut else wide
    if not command:
        raise Unreadable
    return f"{command}{{{_content(base)}}}"


def _is_right_arrow(node: Node) -> bool:
    paths = [inner.get("d") for inner in node.descendants() if inner.tag == "path"]
    return len(paths) == 1 and paths[0].startswith(_RIGHT_ARROW)


def _arrow(node: Node) -> str:
    rows = _rows(node)
    if len(rows) != 2 or not _is_right_arrow(rows[1].node):
        raise Unreadable
    return rf"\xrightarrow{{{_content(rows[0].node)}}}"


def _bracket(node: Node) -> str:
    """A tall bracket that is built of pieces or drawn. A floor and a ceiling are as wide as a square one, but open."""
    text = node.text()
    if sign := next((sign for piece, sign in _TOP_PIECES.items() if piece in text), ""):
        if sign in "[]" and not {"⎣", "⎦"}.intersection(text):
            raise Unreadable
        return symbol(sign)
    drawing = next((inner for inner in node.descendants() if inner.tag == "svg" and inner.elements), None)
    pair = drawing and _DRAWN_BRACKETS.get("".join(drawing.get("viewBox").split()[2:3]))
    if not (drawing and pair and node.parent) or (pair == "[]" and "v1759" not in drawing.elements[0].get("d")):
        raise Unreadable
    return symbol(pair["mclose" in _classes(node.parent)])


def _table(node: Node) -> str:
    columns = [child for child in node.elements if child.get("class").startswith("col-align")]
    cells: dict[float, list[str]] = defaultdict(lambda: [""] * len(columns))
    for at, column in enumerate(columns):
        for row in _rows(column):
            cells[row.rise][at] = _content(row.node)
    is_aligned = [column.get("class")[-1] for column in columns[:2]] == ["r", "l"]
    return environment("aligned" if is_aligned else "matrix", (" & ".join(cells[at]) for at in sorted(cells)[::-1]))


def _frame(stack: Node) -> str:
    """A stack that no known construct holds, which is readable only as a box around one row."""
    if not (stack.parent and any(_holds(row.node, "fbox") for row in _rows(stack.parent))):
        raise Unreadable
    return rf"\boxed{{{_texts(stack.parent, 1)[0]}}}"


def _words(node: Node) -> str:
    return node.text().replace("\xa0", " ").translate(TEXT_ESCAPES)


_CONSTRUCTS: dict[str, Callable[[Node], str]] = {
    **dict.fromkeys(("op-limits", "munder", "mover"), _limits),
    "accent": _accent,
    "mfrac": _fraction,
    "msupsub": _scripts,
    "mtable": _table,
    "mult": _bracket,
    "overline": lambda node: rf"\overline{{{_texts(node, 1)[0]}}}",
    "sqrt": _root,
    "tag": lambda node: rf"\tag{{{_words(node).strip('()')}}}" if node.size else "",
    "text": lambda node: rf"\text{{{_words(node)}}}",
    "underline": lambda node: rf"\underline{{{_texts(node, 1)[0]}}}",
    "vlist-t": _frame,
    "x-arrow": _arrow,
}
