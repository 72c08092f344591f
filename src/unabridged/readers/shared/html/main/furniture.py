"""Finds what surrounds the content on any kind of page: navigation, banners, footers and dialogs."""

from unabridged.model import Role
from unabridged.readers.shared.html.main import names
from unabridged.readers.shared.html.main.weights import in_sentence, kept, link_share, weigh
from unabridged.readers.shared.html.tree import HEADINGS, Node

_LANDMARKS = ("navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "toolbar")
_SECTIONS = ("article", "main", "section", "blockquote", "figure", "aside", "details", "li", "td")
# Whatever its name, an element with more than this share of the page's running text is a wrapper of the content.
_WRAPPER_SHARE = 0.6
_NAMES = names.FURNITURE | names.LINK_FURNITURE
_LITTLE_TEXT = 200
_MOSTLY_LINKS = 0.5


def is_main(node: Node) -> bool:
    return node.tag == "main" or node.attributes.get("role") == "main"


def set_aside_furniture(root: Node) -> None:
    weights = weigh(root)
    holders = {above for node in root.descendants() if is_main(node) for above in (node, *node.ancestors())}
    for node in kept(root):
        if node not in holders and node.tag not in ("html", "body") and _is_furniture(node):
            weight = weights.get(node, 0)
            if weight <= max(_WRAPPER_SHARE * weights[root], _LITTLE_TEXT):
                node.role = Role.BOILERPLATE


def _is_furniture(node: Node) -> bool:
    if node.tag in ("nav", "dialog", "search") or node.attributes.get("role") in _LANDMARKS:
        return True
    if node.tag == "footer":
        return not _in_section(node)
    if node.tag == "header" and not _in_section(node):  # HTML-AAM: only then is it the page's banner
        return link_share(node) > _MOSTLY_LINKS or not any(inner.tag == "h1" for inner in node.descendants())
    if not names.says(node, _NAMES) or in_sentence(node) or node.tag in ("tr", "tfoot"):
        return False
    if names.says(node, names.FURNITURE):
        return link_share(node) > _MOSTLY_LINKS or not _in_content(node)
    is_box = node.tag not in ("a", "table") and link_share(node) > _MOSTLY_LINKS
    return is_box and not _is_title(node)


def _in_section(node: Node) -> bool:
    return any(above.tag in _SECTIONS or is_main(above) for above in node.ancestors())


def _in_content(node: Node) -> bool:
    return any(above.tag in ("article", "blockquote", "figure") or is_main(above) for above in node.ancestors())


def _is_title(node: Node) -> bool:
    """A manual's headings often link to themselves."""
    return any(near.tag in HEADINGS and near.size * 2 > node.size for near in (node, *node.elements))
