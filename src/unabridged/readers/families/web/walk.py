"""Walks the tree, hands each element to its handler, and spaces out neighbours that touch only in the markup."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from unabridged.limits import Limits
from unabridged.model import BODY, Block, Box, Doubt, Figure, Role, spans
from unabridged.readers.families.web import styles
from unabridged.readers.families.web.css.values import pixels
from unabridged.readers.families.web.flow import Context, Flow
from unabridged.readers.families.web.styles import PLAIN, SCRIPTS
from unabridged.readers.families.web.tree import BLOCKS, Node, Visibility

#: Finds a stored image by the address that the page gives it.
Pictures = Callable[[str], Figure | None]
Handler = Callable[["Walker", Node, Context], None]

_UNSEEN = (Visibility.HIDDEN, Visibility.BLANK)

_UNKNOWN_STYLE = Doubt(
    "style",
    "two amounts stand side by side, and the style sheet that may strike one out is not in the file",
    "save the page with its styles, as MHTML, and read that",
)
_CURRENCY = "[$¢-¥\u20a0-\u20bf]"
_NUMBER_END = re.compile(rf"\d(?: ?(?:{_CURRENCY}|%|kr|zł|Kč|[A-Z]{{3}}))?\Z")
_NUMBER_START = re.compile(rf"(?:[A-Z]{{0,3}}{_CURRENCY} ?|[A-Z]{{3}} )?\d")
_AMOUNT = re.compile(r"\D{0,5}\d[\d.,\s]+\D{0,4}")
_TWO_FRACTIONS = re.compile(r"\d([.,])\d\d\|\d+\1\d\d(?!\d)")
_EDGE = 16  # characters
_GAP = 2  # pixels
# Editors cut a number into runs wherever it was typed in two goes, and give each run a class with a serial number.
_SERIAL = re.compile(r"(?i)_?[a-z]{1,2}\d+[a-f]?|(?:font|calibre|style|span|\w*char\w*)[-_]*\d+|\w*span|\w*run")
_SCRIPT_TAGS = ("sup", "sub")


@dataclass(slots=True)
class Walker:
    """One walk over a page: its handlers, and the flow that they write to."""

    handlers: Mapping[str, Handler]
    #: Elements that are read by what their attributes say, whatever their tag.
    special: Mapping[Node, Handler]
    limits: Limits
    picture: Pictures | None
    base: str
    #: Whether the page links to a style sheet that is not at hand.
    lacks_sheet: bool
    flow: Flow
    #: How many flows wait for the one that is being written.
    _waiting: int = 0

    def element(self, node: Node, context: Context) -> None:
        inner = self.enter(node, context)
        if inner is context and node.style is PLAIN and not node.visibility:
            self._read(node, inner, node.tag in BLOCKS)
        elif node.style.css.get("mso-list") == "ignore":  # the label of an item, which Word writes out for browsers
            return
        elif node.visibility is Visibility.OUT_OF_VIEW and node.size and inner.role is BODY:
            self.set_aside(self._apart(node, Context()), "Clipped or off the page")
        elif node.visibility in _UNSEEN and self._interrupts(node):
            for block in self._apart(node, Context(inner.role, inner.styles, inner.white_space)):
                self.flow.beside(block, Context(block.role))
        else:
            if stands_apart := node.style.has_own_box or node.visibility is Visibility.SPOKEN:
                self.flow.space(context)
            self._read(node, inner, node.tag in BLOCKS or inner.role is not context.role or node.style.has_own_line)
            if stands_apart:
                self.flow.space(context)

    def _read(self, node: Node, context: Context, breaks: bool) -> None:
        if breaks:
            self.flow.end()
        if handler := self.special.get(node) or self.handlers.get(node.tag):
            handler(self, node, context)
        else:
            self.children(node, context)
        if breaks:
            self.flow.end()

    def _interrupts(self, node: Node) -> bool:
        """Whether unseen text stands among words that are seen, whose sentence must stay whole."""
        if not node.size or any(inner.visibility is Visibility.SHOWN for inner in node.descendants()):
            return False
        return self.flow.in_line or (node.tag not in BLOCKS and bool(node.parent and node.parent.size > node.size))

    def _apart(self, node: Node, context: Context) -> list[Block]:
        outer = self._open_flow()
        self._read(node, context, False)
        return self._close_flow(outer)

    def _open_flow(self) -> Flow:
        """Starts a new flow, and returns the one to go back to."""
        outer, self.flow = self.flow, Flow()
        self._waiting += 1
        return outer

    def _close_flow(self, outer: Flow) -> list[Block]:
        inner, self.flow = self.flow, outer
        self._waiting -= 1
        return inner.finish()

    def release(self, node: Node, blocks: Iterable[Block]) -> None:
        """Frees an element that has been read as these blocks. A page that gives no body text is walked again."""
        if not self._waiting and any(block.role is BODY for block in blocks):
            node.discard()

    def set_aside(self, blocks: list[Block], label: str) -> None:
        """Adds content that its author removed from view, in a box of its own."""
        if blocks:
            self.flow.beside(Box(blocks, label=label), Context(Role.OUT_OF_VIEW))

    def enter(self, node: Node, context: Context) -> Context:
        """The context inside an element. For most, it is the very one around it."""
        style = node.style
        if not (style is not PLAIN or node.role or node.visibility or node.tag in styles.MARKING_TAGS):
            return context
        marks = context.styles
        if style.marks or node.tag in styles.MARKING_TAGS or (marks and style.unmarks):
            marks = styles.marks_in(node.tag, style, marks, is_inline=node.tag not in BLOCKS and not style.has_own_box)
        if node.visibility and node.visibility is not Visibility.SPOKEN:
            marks = tuple(mark for mark in marks if mark != spans.HIDDEN)
            marks += () if node.visibility is Visibility.SHOWN else (spans.HIDDEN,)
        white_space = style.css.get("white-space", context.white_space)
        if marks is context.styles and white_space == context.white_space and not node.role:
            return context
        return Context(node.role or context.role, marks, white_space, *context[3:])

    def children(self, node: Node, context: Context) -> None:
        flow = self.flow
        before: Node | str = ""
        for child in node.children:
            if isinstance(child, str):
                if flow.in_line or not child.isspace():
                    if flow.tail and isinstance(before, Node):
                        self._keep_apart(node, before, child, context)
                    flow.write(child, context, node)
                before = child
            else:
                if flow.tail and before and child.size:
                    self._keep_apart(node, before, child, context)
                self.element(child, context)
                before = child if child.size else before

    def _keep_apart(self, parent: Node, left: Node | str, right: Node | str, context: Context) -> None:
        """Parts neighbours that touch in the markup, and not on the screen."""
        if parent.style.lays_out or _are_links(left, right):
            self.flow.space(context)
        elif _are_two_numbers(self.flow.tail, left, right, lacks_sheet=self.lacks_sheet):
            self.flow.space(context)
            if self.lacks_sheet and _may_be_old_and_new(left, right):
                self.flow.doubt(_UNKNOWN_STYLE)

    def blocks(self, node: Node, context: Context) -> list[Block]:
        """An element's content on its own, for a cell, quotation or note."""
        outer = self._open_flow()
        self.children(node, context._replace(item=None) if context.item else context)
        return self._close_flow(outer)


def role_of(blocks: list[Block], context: Context) -> Role:
    """The role of a container of these blocks. It is main content if any of them is."""
    return BODY if any(block.role is BODY for block in blocks) else blocks[0].role if blocks else context.role


def _are_links(left: Node | str, right: Node | str) -> bool:
    return all(isinstance(side, Node) and side.tag == "a" and side.size > 1 for side in (left, right))


def _are_two_numbers(before: str, left: Node | str, right: Node | str, *, lacks_sheet: bool) -> bool:
    """Whether the digits that meet here are of two numbers, such as an old price and a new one."""
    if not _NUMBER_END.search(before[-_EDGE:]):
        return False
    (ending, _), (opening, after) = _edge(left, -1), _edge(right, 0)
    if not _NUMBER_START.match(after) or any(map(_is_script, (*ending, *opening))):
        return False
    if not (before[-1].isdigit() and after[0].isdigit()) or _TWO_FRACTIONS.search(f"{before[-_EDGE:]}|{after[:_EDGE]}"):
        return True
    if _classes(ending, lacks_sheet) != _classes(opening, lacks_sheet) or any(map(_has_gap, (*ending, *opening))):
        return True
    are_bare = bool(ending and opening) and not any("style" in node.attributes for node in (*ending, *opening))
    return lacks_sheet and are_bare and len(before) > 1 and len(after) > 1


def _may_be_old_and_new(left: Node | str, right: Node | str) -> bool:
    """Whether both are amounts, and nothing at hand strikes or hides either."""
    for side, at in ((left, -1), (right, 0)):
        nodes, _ = _edge(side, at)
        if any(
            node.visibility or node.tag in ("s", "del", "strike") or spans.STRIKE in node.style.marks for node in nodes
        ):
            return False
        if isinstance(side, Node) and not (side.size <= _EDGE and _AMOUNT.fullmatch(side.text().strip())):
            return False
    return True


def _edge(side: Node | str, at: int) -> tuple[list[Node], str]:
    """The elements around the first (0) or last (-1) text of a node, and that text."""
    nodes = []
    while isinstance(side, Node):
        nodes.append(side)
        children = reversed(side.children) if at else iter(side.children)
        side = next((child for child in children if (child.size if isinstance(child, Node) else child)), "")
    return nodes, side


def _is_script(node: Node) -> bool:
    return node.tag in _SCRIPT_TAGS or any(mark in SCRIPTS for mark in node.style.marks)


def _classes(nodes: list[Node], lacks_sheet: bool) -> set[str]:
    named = (name for node in nodes for name in f"{node.get('class')} {node.get('itemprop')}".split())
    return {name for name in named if lacks_sheet or not _SERIAL.fullmatch(name)}


def _has_gap(node: Node) -> bool:
    css = node.style.css
    sides = ("margin-left", "margin-right", "padding-left", "padding-right")
    return css.get("float", "none") != "none" or any((pixels(css.get(side, "")) or 0) >= _GAP for side in sides)
