"""Measures the running text in each element, and finds the element that holds most of it."""

from collections.abc import Iterator

from unabridged.model import Role
from unabridged.readers.families.web.tables import is_layout, is_made_table
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node

Weights = dict[Node, float]

# A run of text shorter than this, in characters, is more often a label than a sentence.
_SENTENCE = 50
_LABEL_WEIGHT = 0.2
_WIDE_FROM = "\u2e80"  # ideographs and syllables, each of which says as much as a few letters
_WIDE_WEIGHT = 2.5
_BOILERPLATE = Role.BOILERPLATE
_OPAQUE = frozenset({"pre", "code", "svg", "math"})
_TEXT_BLOCKS = ("p", "pre", "blockquote", "ul", "ol", "dl", "table")


def weigh(root: Node) -> Weights:
    """The weight of each element outside boilerplate: the length of its unlinked text, with labels counting little.

    A short cell of plain text adds to its row, and has no entry of its own.
    """
    weights: Weights = {}
    _weigh(root, weights)
    return weights


def _weigh(node: Node, weights: Weights) -> tuple[float, float]:
    """The weight of the blocks in the element, and the length of the text that is in none of them."""
    settled = loose = 0.0
    for child in node.children:
        if isinstance(child, str):
            if text := child.strip():
                loose += len(text) * (_WIDE_WEIGHT if text[len(text) // 2] >= _WIDE_FROM else 1)
        elif child.size > child.linked and child.role is not _BOILERPLATE and child.tag != "select":
            if child.tag == "td" and child.size < _SENTENCE and not child.elements:  # a page may have a million
                settled += child.size
                continue
            inner = _weigh(child, weights)
            settled, loose = settled + inner[0], loose + inner[1]
    is_label = node.tag in HEADINGS or (loose < _SENTENCE and node.tag not in ("td", "pre"))
    weights[node] = settled + loose * (_LABEL_WEIGHT if is_label else 1)
    return (weights[node], 0) if node.tag in BLOCKS else (settled, loose)


def content_nodes(node: Node) -> Iterator[Node]:
    """The descendants outside boilerplate. One that is set aside during the loop is not entered."""
    page, at = node.all_elements, node.start
    while at < node.end:
        if (inner := page[at]).role is not _BOILERPLATE:
            yield inner
        at = inner.end if inner.role is _BOILERPLATE or inner.tag in _OPAQUE else at + 1


def link_share(node: Node) -> float:
    return node.linked / node.size if node.size else 0


def keep_only(root: Node, content: Node) -> None:
    if content is not root:
        root.role, content.role = Role.BOILERPLATE, Role.BODY


def in_sentence(node: Node) -> bool:
    """Whether the element is some words within a run of text."""
    if node.tag in BLOCKS or not node.parent:
        return False
    if node.parent.size == node.size:
        return in_sentence(node.parent)
    return node.parent.tag in ("p", "li", "td", "dt", "dd", "span", "a", "em", "strong", "b", "i", *HEADINGS)


def main_container(node: Node, weights: Weights, share: float) -> Node:
    """The innermost element that has `share` of its parent's running text, and cuts no text in two."""
    while True:
        children = node.elements
        best = max(children, key=lambda child: weights.get(child, 0), default=None)
        if not best or weights.get(best, 0) <= share * weights[node] or _is_text(best):
            return node
        if not is_whole_text(best, node, weights):
            return node
        node = best


def is_whole_text(inner: Node, outer: Node, weights: Weights) -> bool:
    """Whether no more of an element's text stands beside it, or beside what holds it within `outer`."""
    while inner is not outer and (parent := inner.parent):
        if any(_carries_on(other, inner, weights) for other in parent.elements if other is not inner):
            return False
        inner = parent
    return True


def _is_text(node: Node) -> bool:
    """Whether the element is a piece of a text, and no frame around one."""
    if node.tag == "table":
        return not is_layout(node)
    if node.tag in _TEXT_BLOCKS or is_made_table(node):
        return True
    return not any(inner.tag in BLOCKS or inner.tag == "br" for inner in node.descendants())


def _carries_on(other: Node, best: Node, weights: Weights) -> bool:
    """Whether a sibling of the heaviest element is more of the same text."""
    if weights.get(other, 0) < _SENTENCE:
        return False
    if other.tag == "pre" or any(inner.tag == "pre" for inner in other.elements):
        return True
    if other.tag in _TEXT_BLOCKS:
        return not other.get("class")
    kind = best.get("class").split()[:2]
    return other.tag == best.tag and other.get("class").split()[:2] == kind and bool(kind or best.tag == "section")
