"""Equations: MathML, and the wrappers in which KaTeX, MathJax and MediaWiki put it beside a drawn copy."""

import re
from typing import TYPE_CHECKING

from unabridged.model import Formula, Mark
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.tree import Node
from unabridged.readers.families.web.walk import Walk

if TYPE_CHECKING:
    from unabridged.parsers.xml import Element

_WRAPPER_CLASSES = frozenset({"katex", "mwe-math-element", "MathJax"})
_WRAPPER_LEVELS = 3
_ATTRIBUTES = ("mathvariant", "encoding", "linethickness", "open", "close", "separators", "notation")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_math(node: Node) -> bool:
    return node.tag == "math" or node.tag.endswith(":math")


def outermost(math: Node) -> Node:
    wrappers = list(math.ancestors())[:_WRAPPER_LEVELS]
    return next((node for node in wrappers if _WRAPPER_CLASSES.intersection(node.get("class").split())), math)


def equation(walk: Walk, node: Node, context: Context) -> None:
    from unabridged.readers.families.equations import mathml

    math = node if is_math(node) else next(filter(is_math, node.descendants()))
    text = mathml.characters(_as_xml(node))
    _write(walk, text, mathml.latex(_as_xml(math)), math.get("display") == "block", context)


def tex_script(walk: Walk, node: Node, context: Context) -> None:
    _write(walk, "", node.text().strip(), "display" in node.get("type"), context)


def _write(walk: Walk, text: str, latex: str, displayed: bool, context: Context) -> None:
    if displayed:
        walk.flow.add(Formula(text, latex=latex), context.role)
    elif text or latex:  # a span needs some text under it
        walk.flow.write(text or "…", context.styled((Mark.MATH, latex, "")))


def _as_xml(node: Node) -> "Element":
    from lxml import etree

    name = node.tag.rpartition(":")[2]
    element = etree.Element(name if re.fullmatch("[a-z][a-z-]*", name) else "mrow")
    for attribute in _ATTRIBUTES:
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
