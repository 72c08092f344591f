"""A page's elements with their bytes, and the text that lies in each block."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from selectolax.lexbor import LexborNode

from unabridged.errors import UsageError
from unabridged.limits import XML_DEPTH
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, names
from unabridged.template.graph.schema import Role
from unabridged.template.html import skeleton
from unabridged.template.html.page import Page
from unabridged.template.html.pieces import pieces_of
from unabridged.template.html.tokens import RAW, SPACE, Token, Type, tokenize
from unabridged.template.model import Element, Kind, Piece, Shape

DRAWINGS = {"img": Kind.PICTURE} | dict.fromkeys(names("svg canvas object embed iframe"), Kind.OBJECT)
_KINDS = DRAWINGS | {"body": Kind.STORY, "table": Kind.TABLE, "tr": Kind.ROW, "td": Kind.CELL, "th": Kind.CELL}
_BLOCKS = BLOCKS | names("head title textarea select optgroup option button")
_NO_TEXT = names(
    "script style template noembed noframes xmp plaintext meta link base br wbr col colgroup source track area input"
)
_PREFORMATTED = names("pre listing textarea")
_STORIES = names("title header footer")
_DECLARED = {
    "data-shape": [shape.value for shape in Shape],
    "data-role": list(get_args(Role)),
}


class Context(NamedTuple):
    """What an element hands down to its content."""

    block: Element
    story: str = "body"
    preformatted: bool = False
    depth: int = 0


@dataclass(slots=True)
class Stretch:
    """The text between two block boundaries, before its white space collapses."""

    context: Context
    pieces: list[Piece] = field(default_factory=list)


class Tree:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.tokens = list(tokenize(page.text))
        self.root = Element(Kind.ROOT, "html", 1, None, "", 0, len(page.data))
        self.elements: list[Element] = []  # in document order
        #: Of the elements whose start tag is written out.
        self.tags: dict[Element, Token] = {}
        self.attributes: dict[Element, dict[str, str | None]] = {}
        #: The `source` tags in each `picture`.
        self.sources: dict[Element, list[Token]] = {}
        self.shown: set[int] = set()  # the numbers of the text tokens that lie in a stretch
        self.stretches = [Stretch(Context(self.root))]
        self._open: dict[str, Element | None] = {}
        self._content = 0  # how many words and drawings have been met
        document = skeleton.parsed(page.text, self.tokens)
        # In quirks mode, a selector matches an id in either case.
        self._ids = Counter((node.id or "").lower() for node in document.css("[id]"))
        if document.root is not None:
            self._read_tag(document.root, self.root)
            self._read_children(document.root, self.root, Context(self.root))
        self.root.start, self.root.end = 0, len(page.data)

    def get(self, element: Element, attribute: str) -> str:
        return (self.attributes.get(element, {}).get(attribute) or "").strip(SPACE)

    def is_marked(self, element: Element) -> bool:
        """Whether its author says that its text is a value."""
        declared = self.get(element, "data-bind") or self.get(element, "data-shape")
        return bool(declared) and element.kind in (Kind.RUN, Kind.GROUP, Kind.PARAGRAPH, Kind.CELL)

    def span(self, token: Token) -> tuple[int, int]:
        return self.page.offset(token.start), self.page.offset(token.end)

    def _read_children(self, parent: LexborNode, element: Element, context: Context) -> None:
        ordinals: dict[str, int] = {}
        node = parent.first_child
        while node is not None:
            if node.is_text_node:
                for number in skeleton.texts(node):
                    self._read_text(number, element, context)
            elif node.is_comment_node:
                self._read_end_tag(skeleton.end_tag(node))
            elif (tag := node.tag or "") in _NO_TEXT:
                self._pass_over(node, element)
            else:
                ordinals[tag] = 0 if element is self.root else ordinals.get(tag, 0) + 1
                kind = _KINDS.get(tag, Kind.GROUP if tag in _BLOCKS else Kind.RUN)
                # It starts out with no bytes, and grows to cover its tags and content.
                child = Element(kind, tag, ordinals[tag], element, "", len(self.page.data), 0)
                self._read_element(node, child, context)
                if child.start > child.end:
                    child.start = child.end = child.end or element.end
                element.children.append(child)
                _cover(element, child.start, child.end)
            node = node.next

    def _read_element(self, node: LexborNode, element: Element, outer: Context) -> None:
        if outer.depth >= XML_DEPTH:
            raise skeleton.too_deep()
        tag = element.tag
        self.elements.append(element)
        self._read_tag(node, element)
        if tag in DRAWINGS:
            _cover(element, element.start, self._end_of(node))
            self.stretches[-1].pieces.append(Piece(" ", element.start, element.start, element.parent or element))
            self._content += 1
            return
        story = tag if tag in _STORIES else outer.story
        block = element if tag in _BLOCKS else outer.block
        context = Context(block, story, outer.preformatted or tag in _PREFORMATTED, outer.depth + 1)
        if tag in _BLOCKS:
            self.stretches.append(Stretch(context))
        pieces, content, inside = self.stretches[-1].pieces, self._content, element.end
        index, shadowed = len(pieces), self._open.get(tag)
        self._open[tag] = element
        self._read_children(node, element, context)
        self._open[tag] = shadowed
        if content == self._content and tag != "hr" and (element.kind is Kind.CELL or self.is_marked(element)):
            pieces.insert(index, Piece("", inside, inside, element))  # the place for a value to come
            self._content += 1
        if tag in _BLOCKS:
            self.stretches.append(Stretch(outer))

    def _read_tag(self, node: LexborNode, element: Element) -> None:
        attributes = node.attributes
        if (name := attributes.get("id")) and self._ids[name.lower()] == 1:
            element.name = name
        if (number := skeleton.start_tag(node)) is None:
            return
        self.tags[element], self.attributes[element] = self.tokens[number], attributes
        _cover(element, self.page.offset(self.tokens[number].start), self._tag_end(number))
        self._declared(element, "data-shape")
        role = self.get(element, "data-role").lower()
        # Scripts have roles of their own, such as jQuery Mobile's "page". Only beside `data-bind` is one a slip.
        if role not in _DECLARED["data-role"]:
            role = self._declared(element, "data-role") if self.get(element, "data-bind") else ""
        element.role = role or ("heading" if element.tag in HEADINGS else "")

    def _declared(self, element: Element, attribute: str) -> str:
        value = self.get(element, attribute)
        if value and value.lower() not in _DECLARED[attribute]:
            line, choices = self.page.line(element.start), ", ".join(_DECLARED[attribute])
            raise UsageError(f"line {line}: {attribute}={value!r} is not known. Remove it, or use one of: {choices}.")
        return value.lower()

    def _read_text(self, number: int, element: Element, context: Context) -> None:
        self.shown.add(number)
        token, before = self.tokens[number], self.tokens[number - 1]
        opens = before.type is Type.START and before.name in _PREFORMATTED
        pieces = pieces_of(self.page, token, element, preformatted=context.preformatted, opens=opens)
        self.stretches[-1].pieces += pieces
        if words := [piece for piece in pieces if piece.text.strip(SPACE)]:
            self._content += 1
            _cover(element, words[0].start, words[-1].end)
        if token.name:
            _cover(element, element.start, self._raw_end(number))

    def _read_end_tag(self, number: int | None) -> None:
        if number is not None and (element := self._open.get(self.tokens[number].name)):
            _cover(element, *self.span(self.tokens[number]))

    def _pass_over(self, node: LexborNode, parent: Element) -> None:
        if (number := skeleton.start_tag(node)) is None:
            return
        token = self.tokens[number]
        start, end = self.page.offset(token.start), self._end_of(node)
        _cover(parent, start, end)
        if token.name in ("br", "input"):
            piece = Piece("\n", start, end, parent) if token.name == "br" else Piece(" ", start, start, parent)
            self.stretches[-1].pieces.append(piece)
        elif token.name == "source":
            self.sources.setdefault(parent, []).append(token)

    def _end_of(self, node: LexborNode | None) -> int:
        """Where an element ends whose content is not read: at the last token that lies in it."""
        end = 0
        while node is not None:
            if node.is_text_node:
                end = max([end, *map(self._raw_end, skeleton.texts(node))])
            elif (number := skeleton.end_tag(node) if node.is_comment_node else skeleton.start_tag(node)) is not None:
                end = max(end, self._tag_end(number))
            node = (node.template_fragments()[0] if node.tag == "template" else node).last_child
        return end

    def _tag_end(self, number: int) -> int:
        return self.page.offset(self.tokens[number].end)

    def _raw_end(self, number: int) -> int:
        """The end of a text, or of the end tag after it if it is raw."""
        return self._tag_end(number + (self.tokens[number].name in RAW and number + 1 < len(self.tokens)))


def _cover(element: Element, start: int, end: int) -> None:
    element.start, element.end = min(element.start, start), max(element.end, end)
