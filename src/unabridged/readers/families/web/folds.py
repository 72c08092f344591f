"""Tells the panels that a person can open, such as tabs and accordions, from text that is hidden."""

import re
from bisect import bisect_left
from functools import cached_property

from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node, Page

_PANEL = re.compile(
    r"(?<![a-z])(?:tab(?:bed)?[-_]*(?:pane|content|item|block|body)|collaps|accordion|answer|spoiler|slide|carousel)",
    re.IGNORECASE,
)
_GROUP = re.compile(r"(?<![a-z])(?:accordion|faq|tabs|tabbed|toggle|slider|carousel|swiper)", re.IGNORECASE)
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab")
_ID = re.compile(r"[\w-]+")


class Folds:
    def __init__(self, page: Page, revealed: set[Node]) -> None:
        self._page, self._revealed = page, revealed

    def opens(self, node: Node) -> bool:
        """Words within a sentence, such as a tooltip's, are no panel: they would break into what is seen."""
        parent = node.parent or node
        if node.tag not in BLOCKS and any(isinstance(child, str) and child.strip() for child in _ends(parent)):
            return False
        if node in self._revealed or node.get("role") == "tabpanel" or _PANEL.search(node.get("class")):
            return True
        if node.get("id") in self._controlled:
            return True
        at = bisect_left(parent.elements, node.start, key=lambda sibling: sibling.start)
        before = parent.elements[at - 1] if at else None
        if _GROUP.search(parent.get("class")):
            return bool(before) or len(parent.elements) > 1
        return bool(before and _is_control(before))

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that a tab, a button or a handler of clicks names."""
        found: set[str] = set()
        for node in self._page.page:
            for name in node.attributes.keys() & _POINTERS:
                found.update(_ID.findall(node.get(name)))
            if "onclick" in node.attributes:
                found.update(re.findall(r"""['"]#?([\w-]+)['"]""", node.get("onclick")))
            if node.tag == "a" and node.get("href").startswith("#") and self._page.has_scripts:
                found.add(node.get("href")[1:])
        return found - {""}


def _ends(parent: Node) -> list[Node | str]:
    """The start and the end of its content, which are enough to tell a sentence."""
    return parent.children[:3] + parent.children[-3:]


def _is_control(node: Node) -> bool:
    """Whether it is a heading or a button that opens what follows it."""
    inside = node.elements[:2] if node.tag in HEADINGS else ()
    if any("aria-expanded" in near.attributes for near in (node, *inside)):
        return True
    return node.tag in ("button", "dt", *HEADINGS) and bool(
        _GROUP.search(node.get("class")) or _PANEL.search(node.get("class"))
    )
