"""The page as a tree of plain objects, of bounded depth and without what is not content."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from unabridged.errors import LimitError
from unabridged.model import Role


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
#: HTML 15.3: the elements that start a line of their own.
BLOCKS = HEADINGS | names(
    """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form frameset header hgroup hr html legend li listing main menu nav noframes ol p plaintext pre search
    section summary table tbody td tfoot th thead tr ul xmp
    """
)
_NOT_CONTENT = names(
    "script style title meta link base noembed xml desc metadata datalist rt rp template colgroup param -comment"
)
_WRAPPERS = names("div span font center b i u small big blockquote")

# Past the first depth, wrappers give way to their content, and past the second, all elements do.
_WRAPPER_DEPTH, _DEPTH = 70, 110
# The parser searches its open elements at each tag, so its time grows with the square of their number.
_MOST_OPEN = 10_000
_TAG = re.compile(r"<(/?[a-zA-Z][\w:-]*)")
_CLOSE_THEMSELVES = names(
    """
    a area base br col dd dt embed frame hr img input li link meta option p param rp rt source tbody td th tr track wbr
    path circle rect line polygon polyline ellipse use stop
    """
)


class Node:
    __slots__ = ("attributes", "children", "linked", "parent", "role", "size", "tag")

    def __init__(self, tag: str, attributes: dict[str, str | None], parent: "Node | None") -> None:
        self.tag = tag
        self.attributes = attributes
        self.parent = parent
        self.children: list[Node | str] = []
        #: The length of its text, and of the part of that which is in links.
        self.size = self.linked = 0
        #: Set where the role differs from the parent's.
        self.role: Role | None = None

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def number(self, name: str, default: int) -> int:
        """HTML 2.3.4.1: the digits at the start of the value."""
        found = re.match(r"\s*([-+]?[0-9]{1,9})", value) if (value := self.get(name)) else None
        return int(found[1]) if found else default

    def elements(self) -> "list[Node]":
        return [child for child in self.children if isinstance(child, Node)]

    def descendants(self) -> "Iterator[Node]":
        """In document order."""
        waiting = self.children[::-1]
        while waiting:
            if isinstance(node := waiting.pop(), Node):
                yield node
                waiting += node.children[::-1]

    def ancestors(self) -> "Iterator[Node]":
        node = self.parent
        while node:
            yield node
            node = node.parent

    def text(self) -> str:
        return "".join([child if isinstance(child, str) else child.text() for child in self.children])


def parse(markup: str) -> LexborHTMLParser:
    if markup.count("<") > _MOST_OPEN:
        tags = Counter(map(str.lower, _TAG.findall(markup)))
        opened = (tag for tag in tags if tag[0] != "/" and tag not in _CLOSE_THEMSELVES)
        if sum(max(tags[tag] - tags["/" + tag], 0) for tag in opened) > _MOST_OPEN or _runs_deep(markup):
            raise LimitError(f"the page nests its elements more than {_MOST_OPEN:,} deep. Close its tags, and save it.")
    return LexborHTMLParser(markup)


def _runs_deep(markup: str) -> bool:
    depth = 0
    for tag in _TAG.findall(markup.lower()):
        if tag.lstrip("/") not in _CLOSE_THEMSELVES:
            depth = max(depth - 1, 0) if tag[0] == "/" else depth + 1
            if depth > _MOST_OPEN:
                return True
    return False


def build(document: LexborHTMLParser) -> Node:
    root = Node("html", {}, None)
    # The next node to copy, where it goes, how deep that is, and whether it ends a block that was dissolved.
    waiting: list[tuple[LexborNode | None, Node, int, bool]] = [(document.root, root, 0, False)]
    made = []
    while waiting:
        found, parent, depth, ends_block = waiting.pop()
        if ends_block:
            parent.children.append(Node("hr", {}, parent))
        while found is not None:
            tag = found.tag or "-comment"
            if tag == "-text":
                text = found.text_content or ""
                parent.children.append(text)
                parent.size += len(text.strip())
            elif tag not in _NOT_CONTENT or _is_shown(found):
                dissolves = depth >= _WRAPPER_DEPTH and (depth >= _DEPTH or tag in _WRAPPERS) and tag != "br"
                waiting.append((found.next, parent, depth, dissolves and tag in BLOCKS))
                if not dissolves:
                    made.append(node := Node(tag, found.attributes, parent))
                    parent.children.append(node)
                    parent, depth = node, depth + 1
                elif tag in BLOCKS:
                    parent.children.append(Node("hr", {}, parent))
                found = _first_inside(found) if tag in ("template", "iframe") else found.first_child
                continue
            found = found.next
    _add_up(made)
    return root


def _is_shown(element: LexborNode) -> bool:
    """A template that declares a shadow root is shown (HTML 4.12.3), and MathJax keeps its TeX in scripts."""
    if element.tag == "template":
        return "shadowrootmode" in element.attributes
    return element.tag == "script" and (element.attributes.get("type") or "").startswith("math/tex")


def _first_inside(element: LexborNode) -> LexborNode | None:
    if element.tag == "template":
        return element.template_fragments()[0].first_child
    inline_page = element.attributes.get("srcdoc")
    return parse(inline_page).root if inline_page else None


def _add_up(nodes: list[Node]) -> None:
    for node in reversed(nodes):
        if node.tag == "a" and "href" in node.attributes:
            node.linked = node.size
        if node.parent and node.tag != "select":
            node.parent.size += node.size
            node.parent.linked += node.linked
