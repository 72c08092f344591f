"""Handlers for formulas: MathML, TeX, and what KaTeX and MathJax draw."""

import re
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from unabridged.model import Doubt, Formula, Gap, Mark, Omission, Reason
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.tree import Node
from unabridged.readers.families.web.walk import Walker

if TYPE_CHECKING:
    from unabridged.parsers.xml import Element

_WRAPPER_CLASSES = frozenset({"katex", "mwe-math-element", "MathJax"})
_WRAPPER_LEVELS = 3
_MATH_ATTRIBUTES = ("mathvariant", "encoding", "linethickness", "open", "close", "separators", "notation")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
#: Where editors, site generators and MathJax 4 keep a formula's TeX.
_SOURCES = ("data-latex", "data-tex", "data-math", "data-formula", "data-expr", "data-equation")

_LOOK = "look at the page in a browser"
_UNPARSED = Doubt("formula", "a formula did not parse, so its characters stand without their layout", _LOOK)
_DRAWN = Omission("formula", Reason.UNSUPPORTED, cause="the page keeps only a drawing of it", advice=_LOOK)


def is_math(node: Node) -> bool:
    return node.tag == "math" or node.tag.endswith(":math")


def math_wrapper(math: Node) -> Node:
    """The element in which KaTeX, MathJax or MediaWiki put this MathML beside a drawn copy, or else itself."""
    wrappers = list(math.ancestors())[:_WRAPPER_LEVELS]
    return next((node for node in wrappers if _WRAPPER_CLASSES.intersection(node.get("class").split())), math)


def mathml(walker: Walker, node: Node, context: Context) -> None:
    from unabridged.readers.families.equations.mathml import characters, latex

    math = node if is_math(node) else next(filter(is_math, node.descendants()))
    _write_equation(walker, characters(_as_xml(node)), latex(_as_xml(math)), math.get("display") == "block", context)


def tex_script(walker: Walker, node: Node, context: Context) -> None:
    _write_equation(walker, "", _without_comments(node.text()), "display" in node.get("type"), context)


def tex(walker: Walker, node: Node, context: Context) -> None:
    source = node.text()
    _write_equation(walker, " ".join(source.split()), _without_comments(source), "display" in node.attributes, context)


def drawn(walker: Walker, node: Node, context: Context) -> None:
    """Reads a formula that KaTeX or MathJax drew with no MathML beside it: from its source, if the page has that."""
    from unabridged.readers.families.web import katex

    text = node.text().replace("\u200b", "").strip()
    around = [above for above in islice(node.ancestors(), _WRAPPER_LEVELS) if _holds_only(above, node)]
    displayed = node.get("display") == "true" or any("katex-display" in above.get("class") for above in around)
    holders = (node, *around, *node.descendants()[:_WRAPPER_LEVELS])
    source = next((found for holder in holders for name in _SOURCES if (found := holder.get(name).strip())), "")
    with suppress(katex.Unreadable):
        source = source or (katex.latex(node) if node.tag == "span" else "")
    if source:
        _write_equation(walker, text, _without_comments(source), displayed, context)
    elif text:
        walker.flow.doubt(_UNPARSED)
        walker.flow.write(text, context)
    else:
        walker.flow.beside(Gap(_DRAWN), context)


def _holds_only(outer: Node, formula: Node) -> bool:
    return outer.size == formula.size and len(outer.elements) == 1


def _without_comments(source: str) -> str:
    """TeX without its comments, which would swallow the rest once it is on one line."""
    return re.sub(r"(\\.)|%.*\n", r"\1", source.strip()).strip()


def _write_equation(walker: Walker, text: str, latex: str, displayed: bool, context: Context) -> None:
    if displayed:
        walker.flow.add(Formula(text, latex=latex), context.role)
    elif text or latex:  # a span needs some text under it
        walker.flow.write(text or "…", context.styled((Mark.MATH, latex, "")))


def _as_xml(node: Node) -> "Element":
    from lxml import etree

    name = node.tag.rpartition(":")[2]
    element = etree.Element(name if re.fullmatch("[a-z][a-z-]*", name) else "mrow")
    for attribute in _MATH_ATTRIBUTES:
        if attribute in node.attributes:
            element.set(attribute, _NOT_IN_XML.sub("", node.get(attribute)))
    last = None
    for child in node.children:
        if isinstance(child, Node):
            element.append(last := _as_xml(child))
        elif last is None:
            element.text = (element.text or "") + _NOT_IN_XML.sub("", child)
        else:
            last.tail = (last.tail or "") + _NOT_IN_XML.sub("", child)
    return element
