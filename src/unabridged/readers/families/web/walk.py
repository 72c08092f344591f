"""Walks the tree, and hands each element to the function that reads its kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from unabridged.limits import Limits
from unabridged.model import BODY, Block, Box, Figure, Role, spans
from unabridged.readers.families.web import neighbours, styles
from unabridged.readers.families.web.flow import Context, Flow
from unabridged.readers.families.web.styles import PLAIN
from unabridged.readers.families.web.tree import BLOCKS, Node, Visibility

#: Finds a stored image by the address that the page gives it.
Pictures = Callable[[str], Figure | None]
Handler = Callable[["Walk", Node, Context], None]

_UNSEEN = (Visibility.HIDDEN, Visibility.BLANK)


@dataclass(slots=True)
class Walk:
    handlers: Mapping[str, Handler]
    #: Elements that are read by what their attributes say, whatever their tag.
    special: Mapping[Node, Handler]
    limits: Limits
    picture: Pictures | None
    base: str
    #: Whether the page links to a style sheet that is not at hand.
    lacks_sheet: bool
    flow: Flow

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
        outer, self.flow = self.flow, Flow()
        self._read(node, context, False)
        inner, self.flow = self.flow, outer
        return inner.finish()

    def set_aside(self, blocks: list[Block], label: str) -> None:
        """Content that its author removed from view."""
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
                    flow.write(child, context)
                before = child
            else:
                if flow.tail and before and child.size:
                    self._keep_apart(node, before, child, context)
                self.element(child, context)
                before = child if child.size else before

    def _keep_apart(self, parent: Node, left: Node | str, right: Node | str, context: Context) -> None:
        """Parts neighbours that touch in the markup, and not on the screen."""
        if parent.style.lays_out or neighbours.are_links(left, right):
            self.flow.space(context)
        elif neighbours.are_two_numbers(self.flow.tail, left, right, lacks_sheet=self.lacks_sheet):
            self.flow.space(context)
            if self.lacks_sheet and neighbours.may_be_old_and_new(left, right):
                self.flow.doubt(neighbours.UNKNOWN_STYLE)

    def blocks(self, node: Node, context: Context) -> list[Block]:
        """An element's content on its own, for a cell, quotation or note."""
        outer, self.flow = self.flow, Flow()
        self.children(node, context._replace(item=None) if context.item else context)
        inner, self.flow = self.flow, outer
        return inner.finish()


def role_of(blocks: list[Block], context: Context) -> Role:
    """What holds any of the main content is shown."""
    return BODY if any(block.role is BODY for block in blocks) else blocks[0].role if blocks else context.role
