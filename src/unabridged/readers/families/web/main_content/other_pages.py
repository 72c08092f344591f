"""Chooses the main content of a page that is no article: a manual, a thread, an index, a form. Little is set aside."""

from itertools import takewhile

from unabridged.model import Role
from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.asides import is_teaser
from unabridged.readers.families.web.main_content.furniture import is_main, trim
from unabridged.readers.families.web.main_content.notices import AMOUNT, is_data
from unabridged.readers.families.web.main_content.weights import (
    Weights,
    content_nodes,
    link_share,
    main_container,
    weigh,
)
from unabridged.readers.families.web.tree import BLOCKS, Node

# A `main` element with less than this share of the running text is misplaced.
_MAIN_SHARE = 0.5
# Links are taken for a menu only beside a text of this length, which has this share of all running text.
_LONG_TEXT, _DOMINANT = 800, 0.85
_MOSTLY_LINKS = 0.7
_FEWEST_LINKS = 4


def trim_page(root: Node, is_thread: bool) -> None:
    weights = weigh(root)
    for node in content_nodes(root):
        if node.tag in BLOCKS and _is_appeal(node) and weights.get(node, 0) < _MAIN_SHARE * weights[root]:
            node.role = Role.BOILERPLATE
    if not is_thread and _set_aside_comments(root, weights):
        weights = weigh(root)
    mains = [node for node in content_nodes(root) if is_main(node) and node.size and not node.is_hidden]
    if mains and weights.get(mains[0], 0) >= _MAIN_SHARE * weights[root]:
        for node in _beside(mains):
            _trim_beside_main(node)
    else:
        _set_aside_menus(root, weights)


def _is_appeal(node: Node) -> bool:
    """Whether it asks for a subscription to a newsletter. In a larger form, that is a field like any other."""
    if not names.is_named(node, names.NEWSLETTERS):
        return False
    is_field = any(above.tag == "form" for above in node.ancestors())
    asks = any(inner.tag in ("input", "button") for inner in node.descendants())
    return asks and not is_field and not AMOUNT.search(node.text())


def _beside(nodes: list[Node]) -> list[Node]:
    """The outermost elements that neither hold these nor lie in them."""
    above = {outer for node in nodes for outer in node.ancestors()}.difference(nodes)
    path = above.union(nodes)
    return [child for outer in above for child in outer.elements if child not in path]


def _trim_beside_main(margin: Node) -> None:
    for node in (margin, *content_nodes(margin)):
        if node.tag in BLOCKS and (
            names.is_named(node, names.ADVERTISEMENTS) or (is_teaser(node) and not _has_title(node))
        ):
            node.role = Role.BOILERPLATE
    trim(margin)


def _has_title(node: Node) -> bool:
    return any(inner.tag == "h1" for inner in node.descendants())


def _set_aside_comments(root: Node, weights: Weights) -> bool:
    """Sets aside a thread of comments under a text, and returns whether there was one.

    Without such a text the thread is the content, as it is under a ticket or a report, which have fields above it.
    """
    found = False
    for node in takewhile(lambda node: not is_data(node), content_nodes(root)):
        if node.tag in ("div", "section", "ol", "ul") and names.is_named(node, names.THREADS):
            has_text = weights[root] - weights.get(node, 0) > _LONG_TEXT
            if has_text and any(
                inner.tag in ("div", "li", "article") and names.is_named(inner, names.COMMENTS)
                for inner in content_nodes(node)
            ):
                node.role, found = Role.BOILERPLATE, True
    return found


def _set_aside_menus(root: Node, weights: Weights) -> None:
    """Sets aside boxes of links to other pages, outside the element that holds the text."""
    text = main_container(root, weights, _DOMINANT)
    if weights[text] < _LONG_TEXT:
        return
    path = {text, *text.ancestors()}
    for above in text.ancestors():
        for node in above.elements:
            if node not in path and node.linked < weights[text] and _is_menu(node):
                trim(node)


def _is_menu(node: Node) -> bool:
    if node.tag not in ("div", "td", "tr", "aside", "header") or link_share(node) < _MOSTLY_LINKS:
        return False
    inside = node.descendants()
    leave = [inner.get("href")[0] != "#" for inner in inside if inner.tag == "a" and inner.get("href")]
    return sum(leave) >= max(_FEWEST_LINKS, len(leave) / 2) and not any(inner.tag in ("h1", "dl") for inner in inside)
