"""The page as a tree of plain objects, of bounded depth and without what is not content."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from sys import intern

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from unabridged.errors import LimitError, Option, Remedy
from unabridged.limits import DEFAULTS, Limits, deepest, too_deep
from unabridged.model import Role
from unabridged.parsers.html import VOID
from unabridged.readers.families.web.long_tables import BATCH, without_batches
from unabridged.readers.families.web.styles import PLAIN

# At the default of the limit `nesting`. The parser searches its open elements at each tag, and in each new block it
# makes a copy of every distinct formatting element that an earlier block left open (HTML 13.2.4.3).
MOST_OPEN, _MOST_COPIES = 10_000, 500_000
_NO_EVENTS = LexborDocumentOptions.WO_EVENTS  # events search a list at each option

_FORMATTING = frozenset({"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_VOID = frozenset(f"{VOID} path use circle rect line polygon polyline ellipse stop".split())  # with SVG's shapes
# HTML 13.2.6.4.7: the start of one of these ends the last of its name.
_ENDS_ITS_LIKE = frozenset({"a", "p", "td", "th", "tr"})
# The start of an item ends the item before it, through any loose elements that were left open in that.
_ITEMS = {tag: group for group in (("li",), ("dd", "dt"), ("option",), ("rt", "rp")) for tag in group}
_LOOSE = _FORMATTING | {"a", "address", "div", "label", "p", "span", "sub", "sup"}
_CELLS = frozenset({"td", "th", "caption"})

# A tag, or else a comment or a script, in which "<" starts none.
_TAG = r"<(?:!--.*?(?:-->|\Z)|(?P<raw>script|style)\b.*?(?:</(?P=raw)|\Z)|(?P<end>/?)(?P<tag>[a-z][\w:-]*+))"
_CLOSED_LEVELS = 5
_WITH_ATTRIBUTES = rf"(?i)<(?:{'|'.join(sorted(_FORMATTING))})[\s/][^<>]*"


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


#: The tag of the element that holds a listing's line numbers, which are boilerplate on any page.
GUTTER = "-gutter"
#: The tag of an element that holds the TeX of one formula.
TEX = "-tex"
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
    """
    script style title meta link base noembed xml desc metadata datalist rt rp template colgroup param -comment
    """
)
_TICKS = ("checkbox", "radio")
_WRAPPERS = names("div span font center b i u small big blockquote")

# Past the first depth, wrappers give way to their content, and past the second, all elements do.
WRAPPER_DEPTH, _DEPTH = 70, 110
# Elements with equal attributes share them, until this many sets are known.
_MOST_SHARED = 4096
#: What every element without elements has. Most of a page's elements are such.
_NO_ELEMENTS: "list[Node]" = []
_NUMBER = re.compile(r"\s*([-+]?[0-9]{1,9})")


class Visibility(Enum):
    """How an element's text fails to show, or shows again."""

    HIDDEN = auto()  # with all that it holds
    OUT_OF_VIEW = auto()  # likewise
    BLANK = auto()  # its own text does not show, but that of an element in it may
    SHOWN = auto()  # within what is blank
    SPOKEN = auto()  # a label for screen readers


class Node:
    """An element, with its children, the length of its text, and the style and role that later steps give it."""

    __slots__ = (
        "all_elements",
        "attributes",
        "children",
        "elements",
        "end",
        "key",
        "linked",
        "parent",
        "role",
        "size",
        "start",
        "style",
        "tag",
        "visibility",
    )

    def __init__(self, tag: str, attributes: dict[str, str | None], parent: "Node | None", key: int = 0) -> None:
        self.tag = tag
        #: Shared with other elements, so never changed in place.
        self.attributes = attributes
        #: What the parser knows the element by. It is 0 in a batch, and for the rows around one.
        self.key = key
        self.parent = parent
        #: A tuple where it is one text in a batch of rows, as that takes less room.
        self.children: list[Node | str] | tuple[str] = []
        self.elements = _NO_ELEMENTS
        #: All elements in document order. Those in this one lie from `start` to `end`.
        self.all_elements: list[Node] = parent.all_elements if parent else []
        if parent:
            assert isinstance(parent.children, list)
            parent.children.append(self)
            if parent.elements:
                parent.elements.append(self)
            else:
                parent.elements = [self]
            self.all_elements.append(self)
        self.start = self.end = len(self.all_elements)
        #: The length of its text, and of the part of that which is in links.
        self.size = self.linked = 0
        #: Set where the role differs from the parent's.
        self.role: Role | None = None
        self.style = PLAIN
        #: Likewise set where it differs from the parent's.
        self.visibility: Visibility | None = None

    @property
    def is_hidden(self) -> bool:
        return self.visibility is Visibility.HIDDEN

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def number(self, name: str, default: int) -> int:
        """An attribute as an integer: the digits at the start of its value (HTML 2.3.4.1)."""
        found = _NUMBER.match(value) if (value := self.attributes.get(name)) else None
        return int(found[1]) if found else default

    def descendants(self) -> "list[Node]":
        """The elements inside it, in document order."""
        return self.all_elements[self.start : self.end]

    def ancestors(self) -> "Iterator[Node]":
        node = self.parent
        while node:
            yield node
            node = node.parent

    def index_after(self, inner: "Node") -> int:
        """The index in `elements` of the first that starts after `inner` does."""
        return bisect_right(self.elements, inner.start, key=lambda child: child.start)

    def discard(self) -> None:
        """Lets go of it and all that it holds. Its parent, which can't be walked again, takes their places."""
        assert self.parent
        for node in self.descendants():
            node.parent = None
        self.all_elements[self.start - 1 : self.end] = [self.parent] * (self.end - self.start + 1)
        self.parent.children, self.parent.elements = [], _NO_ELEMENTS

    def text(self) -> str:
        return "".join([child if isinstance(child, str) else child.text() for child in self.children])


class Page(Node):
    """The root, which stands above the `html` element."""

    __slots__ = ("depth", "has_quirks", "has_scripts", "has_unapplied_rules", "lacks_sheet", "scopes", "sheets")

    def __init__(self) -> None:
        super().__init__("html", {}, None)
        #: The parser's root for the page, and for each frame and shadow root in it.
        self.scopes: dict[Node, LexborNode] = {}
        #: The `style` and `link` elements of each of those that has any.
        self.sheets: dict[Node, list[LexborNode]] = {}
        #: How deep the elements nest, or may nest where wrappers were dissolved.
        self.depth = 1
        self.has_scripts = self.has_quirks = self.lacks_sheet = self.has_unapplied_rules = False

    def reindex(self) -> None:
        """Derives the elements' order, parents and sizes anew, after `children` were changed."""
        self.all_elements.clear()
        self._index(self)
        _add_up(self.all_elements)

    def _index(self, node: Node) -> None:
        node.start = node.end = len(self.all_elements)
        node.size, node.linked = sum(len(child.strip()) for child in node.children if isinstance(child, str)), 0
        node.elements = [child for child in node.children if isinstance(child, Node)] or _NO_ELEMENTS
        for child in node.elements:
            child.parent, child.all_elements = node, self.all_elements
            self.all_elements.append(child)
            self._index(child)


def remove(nodes: Iterable[Node]) -> None:
    """Takes elements out of their parents' children. The page must be reindexed afterwards."""
    gone = set(nodes)
    for parent in {node.parent for node in gone if node.parent}:
        parent.children = [child for child in parent.children if child not in gone]


class _BatchedPage(LexborHTMLParser):
    """A parsed page in which a marked row stands for each batch of a long table's rows."""

    markup: str
    batches: list[slice]
    limits: Limits

    def batch(self, index: int) -> LexborNode | None:
        """The first row of a batch, newly parsed."""
        return parse_whole(f"<table>{self.markup[self.batches[index]]}</table>", self.limits).css_first("tr")


def parse(markup: str, limits: Limits = DEFAULTS) -> LexborHTMLParser:
    """Parses a page for `built`, which alone gives all the rows of its long tables."""
    rest, batches = without_batches(markup)
    if batches:
        _check_depth(rest, limits)
        page = _BatchedPage(rest, options=_NO_EVENTS)
        page.markup, page.batches, page.limits = markup, batches, limits
        if len(page.css(f"table > * > tr[{BATCH}]")) == len(batches):  # else some lay in a comment or a script
            return page
    return parse_whole(markup, limits)


def parse_whole(markup: str, limits: Limits = DEFAULTS) -> LexborHTMLParser:
    _check_depth(markup, limits)
    return LexborHTMLParser(markup, options=_NO_EVENTS)


@contextmanager
def built(document: LexborHTMLParser) -> Iterator[Page]:
    """Builds the tree and yields its root. Its cycles are cut afterwards, so that it is freed without the collector."""
    root = _build(document)
    yield root
    for node in root.all_elements:
        node.parent = None
    root.all_elements.clear()
    root.sheets.clear()
    root.scopes.clear()


def _build(document: LexborHTMLParser) -> Page:
    root = Page()
    if top := document.root:  # HTML 4.16.2: without a doctype, classes and ids match in any case
        root.scopes[root] = top
        first = top.parent.first_child if top.parent else None
        root.has_quirks = not (first and first.tag == "-doctype") and "xmlns" not in top.attributes
    # The next node to copy, where it goes, how deep that is, and whether it ends a block that was dissolved.
    waiting: list[tuple[LexborNode | None, Node, int, bool]] = [(document.root, root, 0, False)]
    batched = document if isinstance(document, _BatchedPage) else None
    shared: dict[tuple[str | None, ...], dict[str, str | None]] = {}
    in_batch = 0  # while one is being copied, how many were waiting at its start
    while waiting:
        if len(waiting) == in_batch:
            in_batch = 0
        found, parent, depth, ends_block = waiting.pop()
        if depth > root.depth:
            root.depth = depth if depth < WRAPPER_DEPTH else MOST_OPEN
        if ends_block:
            Node("hr", {}, parent)
        while found is not None:
            tag = found.tag or "-comment"
            if tag == "-text":
                text = found.text_content or ""
                parent.size += (size := len(text.strip()))
                if parent.children:
                    assert isinstance(parent.children, list)
                    parent.children.append(text if size else intern(text))
                elif in_batch and depth < WRAPPER_DEPTH and found.next is None:
                    parent.children = (text,)
                else:
                    parent.children = [text]  # `append` would leave room for three more
            elif batched and tag == "tr" and (index := found.attributes.get(BATCH)):
                waiting.append((found.next, parent, depth, False))
                in_batch = len(waiting)
                found = batched.batch(int(index))
                continue
            elif tag not in _NOT_CONTENT or _is_shown(found):
                dissolves = depth >= WRAPPER_DEPTH and (depth >= _DEPTH or tag in _WRAPPERS) and tag != "br"
                waiting.append((found.next, parent, depth, dissolves and tag in BLOCKS))
                if not dissolves:
                    attributes = _shared(found.attributes, shared)
                    key = 0 if in_batch or (batched and tag == "tr") else found.mem_id
                    parent, depth = Node(intern(tag), attributes, parent, key), depth + 1
                elif tag in BLOCKS:
                    Node("hr", {}, parent)
                if tag in ("template", "iframe") and (inside := _inside(found)):
                    root.scopes.setdefault(parent, inside)
                    found = inside.first_child if tag == "template" else inside
                else:
                    found = None if tag == "iframe" else found.first_child
                continue
            elif tag in ("style", "link", "script"):
                _note_resource(root, parent, found)
            found = found.next
    _add_up(root.all_elements)
    return root


def _shared(
    attributes: dict[str, str | None], known: dict[tuple[str | None, ...], dict[str, str | None]]
) -> dict[str, str | None]:
    """An earlier element's attributes if they equal these, and else these."""
    if "id" in attributes or "href" in attributes:
        return attributes
    key = (*attributes, *attributes.values())
    return known.setdefault(key, attributes) if len(known) < _MOST_SHARED else known.get(key, attributes)


def _note_resource(root: Page, parent: Node, element: LexborNode) -> None:
    """Records a script or style sheet. One inside `noscript` is skipped, as it hides what most people see."""
    attributes = element.attributes
    if element.tag == "script":
        root.has_scripts |= "json" not in (attributes.get("type") or "")
    elif (element.tag == "style" and parent.tag != "noscript") or "stylesheet" in (attributes.get("rel") or "").lower():
        scope = next((node for node in (parent, *parent.ancestors()) if node in root.scopes), root)
        root.sheets.setdefault(scope, []).append(element)


def _is_shown(element: LexborNode) -> bool:
    """Whether a template or script is content: a shadow root (HTML 4.12.3), or the TeX that MathJax keeps."""
    if element.tag == "template":
        return "shadowrootmode" in element.attributes or "shadowmode" in element.attributes  # as Chromium saves it
    return element.tag == "script" and (element.attributes.get("type") or "").startswith("math/tex")


def _inside(element: LexborNode) -> LexborNode | None:
    if element.tag == "template":
        return element.template_fragments()[0]
    inline_page = element.attributes.get("srcdoc")
    return parse_whole(inline_page).root if inline_page else None


def is_checkable(node: Node) -> bool:
    """Whether it is a check box or a radio button, which says as much as a letter does."""
    return "aria-checked" in node.attributes or (node.tag == "input" and node.get("type").lower() in _TICKS)


def _add_up(nodes: list[Node]) -> None:
    for node in reversed(nodes):
        if node.tag == "a" and "href" in node.attributes:
            node.linked = node.size
        elif not node.size and is_checkable(node):
            node.size = 1
        if parent := node.parent:
            if node.end > parent.end:
                parent.end = node.end
            if node.size and node.tag != "select":
                parent.size += node.size
                parent.linked += node.linked


def _check_depth(markup: str, limits: Limits) -> None:
    """Refuses a page that nests so deep that the parser's work would grow with the square of its size."""
    tags, most_open, most_copies = markup.count("<"), deepest(limits, MOST_OPEN), deepest(limits, _MOST_COPIES)
    may_copy = tags * tags > 4 * most_copies and tags * len(set(re.findall(_WITH_ATTRIBUTES, markup))) > most_copies
    if not may_copy and tags <= most_open:
        return
    opened = _OpenElements()
    for found in re.finditer(
        _TAG if may_copy else f"{_closed_element(_CLOSED_LEVELS)}|{_TAG}", markup.lower(), re.DOTALL
    ):
        if not (tag := found["tag"]):
            continue
        if found["end"]:
            opened.end(tag)
            continue
        opened.start(tag, found)
        if len(opened.stack) > most_open:
            raise too_deep("the page nests its elements", limits, MOST_OPEN)
        if opened.copies > most_copies:
            raise LimitError(
                f"the page leaves so many formatting tags open that it would need more than {most_copies:,} copies of "
                "them. If you trust the file, raise the limit: --limit nesting=N, or Limits(nesting=N).",
                remedy=Remedy(Option.LIMIT, "nesting"),
            )


def _closed_element(levels: int) -> str:
    """A pattern for an element that closes all that it opens, and so leaves the open elements as they were."""
    inner = f"|{_closed_element(levels - 1)}" if levels > 1 else ""
    return rf"<(?P<e{levels}>[a-z][\w:-]*+)(?>(?:[^<]++|<br\b{inner})*)</(?P=e{levels})>"


class _OpenElements:
    """A rough copy of the parser's stack."""

    def __init__(self) -> None:
        self.stack: list[re.Match[str]] = []
        self.copies = 0
        self._counts: Counter[str] = Counter()
        self._firm = [""]  # the names of those that are not loose
        self._left_open: dict[str, str] = {}  # their names, by their whole start tags

    def start(self, tag: str, found: re.Match[str]) -> None:
        if tag in _ENDS_ITS_LIKE:
            self.end(tag)
        elif self._firm[-1] in _ITEMS.get(tag, ()):
            self.end(self._firm[-1])
        if tag not in _VOID:
            self.stack.append(found)
            self._counts[tag] += 1
            if tag not in _LOOSE:
                self._firm.append(tag)

    def end(self, tag: str) -> None:
        if not self._counts[tag]:
            if self._left_open and next(reversed(self._left_open.values())) == tag:
                self._left_open.popitem()  # it comes late, as in <p><b>one<p>two</b>
            return
        closed = ""
        while closed != tag:
            found = self.stack.pop()
            self._counts[closed := found["tag"]] -= 1
            if closed not in _LOOSE:
                self._firm.pop()
            if closed in _CELLS:
                self._left_open.clear()
            elif closed in _FORMATTING and closed != tag:
                self._left_open[_start_tag(found)] = closed
        self.copies += len(self._left_open)


def _start_tag(found: re.Match[str]) -> str:
    whole = re.compile(_WITH_ATTRIBUTES).match(found.string, found.start())
    return (whole or found)[0]
