"""The main content of a page that is no story: a manual, a thread, an index, a form. Little is set aside."""

from itertools import takewhile

from unabridged.model import Role
from unabridged.readers.families.web.main import names
from unabridged.readers.families.web.main.asides import is_teaser
from unabridged.readers.families.web.main.furniture import is_main, trim
from unabridged.readers.families.web.main.notices import AMOUNT, is_data
from unabridged.readers.families.web.main.weights import Weights, heart, kept, link_share, weigh
from unabridged.readers.families.web.tree import BLOCKS, Node

# A `main` element with less than this share of the running text is misplaced.
_MAIN_SHARE = 0.5
# Links are taken for a menu only beside a text of this length, which has this share of all running text.
_LONG_TEXT, _DOMINANT = 800, 0.85
_MOSTLY_LINKS = 0.7
_FEWEST_LINKS = 4


def choose_plain(root: Node, is_thread: bool) -> None:
    weights = weigh(root)
    for node in kept(root):
        if node.tag in BLOCKS and _is_appeal(node) and weights.get(node, 0) < _MAIN_SHARE * weights[root]:
            node.role = Role.BOILERPLATE
    if not is_thread and _set_aside_comments(root, weights):
        weights = weigh(root)
    mains = [node for node in kept(root) if is_main(node) and node.size and not node.is_hidden]
    if mains and weights.get(mains[0], 0) >= _MAIN_SHARE * weights[root]:
        for node in _beside(mains):
            _trim_beside_main(node)
    else:
        _set_aside_menus(root, weights)


def _is_appeal(node: Node) -> bool:
    """A box that asks for a subscription to a newsletter. In a larger form, that is a field like any other."""
    if not names.says(node, names.NEWSLETTERS):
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
    for node in (margin, *kept(margin)):
        if node.tag in BLOCKS and (
            names.says(node, names.ADVERTISEMENTS) or (is_teaser(node) and not _has_title(node))
        ):
            node.role = Role.BOILERPLATE
    trim(margin)


def _has_title(node: Node) -> bool:
    return any(inner.tag == "h1" for inner in node.descendants())


def _set_aside_comments(root: Node, weights: Weights) -> bool:
    """Whether there was a thread under a text. Where there is no such text, the thread is the content.

    So it is under a ticket or a report, which have fields above it.
    """
    found = False
    for node in takewhile(lambda node: not is_data(node), kept(root)):
        if node.tag in ("div", "section", "ol", "ul") and names.says(node, names.THREADS):
            has_text = weights[root] - weights.get(node, 0) > _LONG_TEXT
            if has_text and any(
                inner.tag in ("div", "li", "article") and names.says(inner, names.COMMENTS) for inner in kept(node)
            ):
                node.role, found = Role.BOILERPLATE, True
    return found


def _set_aside_menus(root: Node, weights: Weights) -> None:
    """Boxes of links to other pages, outside the element that holds the text."""
    text = heart(root, weights, _DOMINANT)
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
