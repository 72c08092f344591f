"""The main content of a page that is no story: a manual, a thread, an index, a form. Little is set aside."""

from unabridged.model import Role
from unabridged.readers.shared.html.main import names
from unabridged.readers.shared.html.main.furniture import is_main
from unabridged.readers.shared.html.main.weights import Weights, heart, keep_only, kept, link_share, weigh
from unabridged.readers.shared.html.tree import Node

# A `main` element with less than this share of the running text is misplaced.
_MAIN_SHARE = 0.5
# Links are taken for a menu only beside a text of this length, which has this share of all running text.
_LONG_TEXT, _DOMINANT = 800, 0.85
_MOSTLY_LINKS = 0.7
_FEWEST_LINKS = 4


def choose_plain(root: Node, is_thread: bool) -> None:
    weights = weigh(root)
    if not is_thread and _set_aside_comments(root, weights):
        weights = weigh(root)
    mains = [node for node in kept(root) if is_main(node) and node.size and not node.is_hidden]
    if mains and weights.get(mains[0], 0) >= _MAIN_SHARE * weights[root]:
        for main in mains:
            keep_only(root, main)
        _keep_title(root, mains[0])
    else:
        _set_aside_menus(root, weights)


def _keep_title(root: Node, main: Node) -> None:
    """The heading may stand above the `main` element. One that is a link is the site's name."""
    if not any(node.tag == "h1" for node in main.descendants()):
        titles = [node for node in kept(root) if node.tag == "h1" and node.end <= main.start and not node.linked]
        for title in titles[-1:]:
            title.role = Role.BODY


def _set_aside_comments(root: Node, weights: Weights) -> bool:
    """Whether there was a thread under a text. Where there is no such text, the thread is the content."""
    found = False
    for node in kept(root):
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
                node.role = Role.BOILERPLATE


def _is_menu(node: Node) -> bool:
    if node.tag not in ("div", "td", "tr", "aside", "header") or link_share(node) < _MOSTLY_LINKS:
        return False
    inside = node.descendants()
    leave = [inner.get("href")[0] != "#" for inner in inside if inner.tag == "a" and inner.get("href")]
    return sum(leave) >= max(_FEWEST_LINKS, len(leave) / 2) and not any(inner.tag in ("h1", "dl") for inner in inside)
