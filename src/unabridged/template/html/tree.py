"""Builds a web page's elements with their byte offsets, and gathers the text in each block.

The parser gives no positions. So it parses a copy of the page in which each token carries its own number, in a way
that tree construction (HTML 13.2.6) takes no notice of:

- A start tag has it in an attribute. A formatting element has it in a comment that becomes its first child, because
  the parser compares and copies the attributes of those.
- An end tag has it in a comment just before it.
- Text is replaced by it. White space must stay white space, so there the number is binary, in spaces and tabs.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from selectolax.lexbor import LexborHTMLParser, LexborNode

from unabridged.errors import LimitError, UsageError
from unabridged.limits import XML_DEPTH
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, names, parse_whole
from unabridged.template.html.page import LINE_END, Page
from unabridged.template.html.tokens import RAW, SPACE, Token, TokenType, tokenize
from unabridged.template.model import Element, Kind, Piece, Role, Shape

#: The attribute of a row or a paragraph that a tracked change adds ("ins") or removes ("del").
TRACKED = "data-tracked"

_NUMBER = "data-unabridged-token"
_FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
_TO_SPACE, _FROM_SPACE = str.maketrans("01", " \t"), str.maketrans(" \t", "01")
_TEXT = re.compile(r"\[([0-9]+)\]|\f([ \t]+)")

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

# A piece either stands in the page as it reads, or is one reference, one run of white space or one `br`.
_REFERENCE = r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[A-Za-z0-9]{1,32};?)?"
_FLOWING_PIECE = re.compile(rf"{_REFERENCE}|[{SPACE}]+|[^&{SPACE}]++(?: [^&{SPACE}]++)*+")
_PREFORMATTED_PIECE = re.compile(rf"{_REFERENCE}|\r\n?|\n|[^&\r\n]+")


def _parsed(text: str, tokens: Sequence[Token]) -> LexborHTMLParser:
    """The parser's tree for a copy of the page in which each token carries its number."""
    _check_unclosed(text, tokens)
    return parse_whole(
        "".join([_numbered(text[token.start : token.end], token, at) for at, token in enumerate(tokens)])
    )


def _start_tag(node: LexborNode) -> int | None:
    """The number of an element's start tag, unless the parser implied the element."""
    if node.tag not in _FORMATTING:
        number = node.attributes.get(_NUMBER)
        return int(number) if number else None
    first = node.first_child
    comment = (first.comment_content or "") if first is not None and first.is_comment_node else ""
    return int(comment[1:]) if comment.startswith("s") else None


def _end_tag(comment: LexborNode) -> int | None:
    """The number of the end tag that this comment stands for, if it stands for one."""
    content = comment.comment_content or ""
    return int(content[1:]) if content.startswith("e") else None


def _text_tokens(node: LexborNode) -> Iterator[int]:
    """The numbers of the text tokens in a text node."""
    for decimal, binary in _TEXT.findall(node.text_content or ""):
        yield int(decimal) if decimal else int(binary.translate(_FROM_SPACE), 2)


def _is_deleted(node: LexborNode) -> bool:
    """Whether an element is the old side of a tracked change. A `del` alone, such as a former price, is shown text."""
    if node.tag == "del":
        return node.next is not None and node.next.tag == "ins"
    return node.attributes.get(TRACKED) == "del"


def _too_deep() -> LimitError:
    return LimitError(f"the page nests its elements more than {XML_DEPTH} deep. Close its tags, and save it.")


def _numbered(markup: str, token: Token, number: int) -> str:
    if token.type is TokenType.TEXT:
        return f"[{number}]" if html.unescape(markup).strip(SPACE) else f"\f{number:b}".translate(_TO_SPACE)
    if token.type is TokenType.END:
        return markup if token.name in RAW else f"<!--e{number}-->{markup}"
    if token.type is TokenType.OTHER:
        return markup if markup[:9].lower() == "<!doctype" else "<!---->"
    if token.name in _FORMATTING:
        return f"{markup}<!--s{number}-->"
    name_end = 1 + len(token.name)
    return f'{markup[:name_end]} {_NUMBER}="{number}"{markup[name_end:]}'


def _check_unclosed(text: str, tokens: Sequence[Token]) -> None:
    """Refuse too many distinct unclosed formatting tags, since each block reopens them all (HTML 13.2.4.3)."""
    unclosed: defaultdict[str, list[str]] = defaultdict(list)
    distinct: Counter[str] = Counter()
    for token in tokens:
        if token.name in ("td", "th"):
            unclosed.clear()
            distinct.clear()
        elif token.type is TokenType.START and token.name in _FORMATTING and token.name != "a":
            unclosed[token.name].append(tag := text[token.start : token.end])
            distinct[tag] += 1
            if len(distinct) > XML_DEPTH:
                raise _too_deep()
        elif token.type is TokenType.END and unclosed.get(token.name):
            distinct[tag := unclosed[token.name].pop()] -= 1
            if not distinct[tag]:
                del distinct[tag]


class _Context(NamedTuple):
    """What an element hands down to its content."""

    block: Element
    story: str = "body"
    preformatted: bool = False
    depth: int = 0


@dataclass(slots=True)
class InlineText:
    """The text between two block boundaries, before its white space collapses."""

    context: _Context
    pieces: list[Piece] = field(default_factory=list)


class Tree:
    """A page's elements as a browser nests them, with their tags, attributes and text."""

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
        self.deleted: set[int] = set()  # and of those on the old side of a tracked change
        self.inline_texts = [InlineText(_Context(self.root))]
        self._open: dict[str, Element | None] = {}
        self._content = 0  # how many words and drawings have been met
        document = _parsed(page.text, self.tokens)
        # In quirks mode, a selector matches an id in either case.
        self._ids = Counter((node.id or "").lower() for node in document.css("[id]"))
        if document.root is not None:
            self._read_tag(document.root, self.root)
            self._read_children(document.root, self.root, _Context(self.root))
        self.root.start, self.root.end = 0, len(page.data)

    def get(self, element: Element, attribute: str) -> str:
        return (self.attributes.get(element, {}).get(attribute) or "").strip(SPACE)

    def is_marked(self, element: Element) -> bool:
        """Whether its author says that its text is a value."""
        declared = self.get(element, "data-bind") or self.get(element, "data-shape")
        return bool(declared) and element.kind in (Kind.RUN, Kind.GROUP, Kind.PARAGRAPH, Kind.CELL)

    def span(self, token: Token) -> tuple[int, int]:
        return self.page.offset(token.start), self.page.offset(token.end)

    def _read_children(self, parent: LexborNode, element: Element, context: _Context) -> None:
        ordinals: dict[str, int] = {}
        node = parent.first_child
        while node is not None:
            if node.is_text_node:
                for number in _text_tokens(node):
                    self._read_text(number, element, context)
            elif node.is_comment_node:
                self._read_end_tag(_end_tag(node))
            elif (tag := node.tag or "") in _NO_TEXT:
                self._pass_over(node, element)
            elif _is_deleted(node):
                self._pass_over(node, element)
                texts = (inner for inner in node.traverse(include_text=True) if inner.is_text_node)
                self.deleted.update(number for text in texts for number in _text_tokens(text))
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

    def _read_element(self, node: LexborNode, element: Element, outer: _Context) -> None:
        if outer.depth >= XML_DEPTH:
            raise _too_deep()
        tag = element.tag
        self.elements.append(element)
        self._read_tag(node, element)
        if tag in DRAWINGS:
            _cover(element, element.start, self._end_of(node))
            self.inline_texts[-1].pieces.append(Piece(" ", element.start, element.start, element.parent or element))
            self._content += 1
            return
        story = tag if tag in _STORIES else outer.story
        block = element if tag in _BLOCKS else outer.block
        context = _Context(block, story, outer.preformatted or tag in _PREFORMATTED, outer.depth + 1)
        if tag in _BLOCKS:
            self.inline_texts.append(InlineText(context))
        pieces, content, inside = self.inline_texts[-1].pieces, self._content, element.end
        index, shadowed = len(pieces), self._open.get(tag)
        self._open[tag] = element
        self._read_children(node, element, context)
        self._open[tag] = shadowed
        if content == self._content and tag != "hr" and (element.kind is Kind.CELL or self.is_marked(element)):
            pieces.insert(index, Piece("", inside, inside, element))  # the place for a value to come
            self._content += 1
        if tag in _BLOCKS:
            self.inline_texts.append(InlineText(outer))

    def _read_tag(self, node: LexborNode, element: Element) -> None:
        attributes = node.attributes
        if (name := attributes.get("id")) and self._ids[name.lower()] == 1:
            element.name = name
        if (number := _start_tag(node)) is None:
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

    def _read_text(self, number: int, element: Element, context: _Context) -> None:
        self.shown.add(number)
        token, before = self.tokens[number], self.tokens[number - 1]
        opens = before.type is TokenType.START and before.name in _PREFORMATTED
        pieces = _pieces_of(self.page, token, element, preformatted=context.preformatted, opens=opens)
        self.inline_texts[-1].pieces += pieces
        if words := [piece for piece in pieces if piece.text.strip(SPACE)]:
            self._content += 1
            _cover(element, words[0].start, words[-1].end)
        if token.name:
            _cover(element, element.start, self._raw_end(number))

    def _read_end_tag(self, number: int | None) -> None:
        if number is not None and (element := self._open.get(self.tokens[number].name)):
            _cover(element, *self.span(self.tokens[number]))

    def _pass_over(self, node: LexborNode, parent: Element) -> None:
        if (number := _start_tag(node)) is None:
            return
        token = self.tokens[number]
        start, end = self.page.offset(token.start), self._end_of(node)
        _cover(parent, start, end)
        if token.name in ("br", "input"):
            piece = Piece("\n", start, end, parent) if token.name == "br" else Piece(" ", start, start, parent)
            self.inline_texts[-1].pieces.append(piece)
        elif token.name == "source":
            self.sources.setdefault(parent, []).append(token)

    def _end_of(self, node: LexborNode | None) -> int:
        """Where an element ends whose content is not read: at the last token that lies in it."""
        end = 0
        while node is not None:
            if node.is_text_node:
                end = max([end, *map(self._raw_end, _text_tokens(node))])
            elif (number := _end_tag(node) if node.is_comment_node else _start_tag(node)) is not None:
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


def _pieces_of(page: Page, token: Token, run: Element, *, preformatted: bool, opens: bool) -> list[Piece]:
    """Split a text token into pieces. With `opens`, a line end at its start is dropped (HTML 13.2.6.4.7)."""
    dropped = LINE_END.match(page.text, token.start, token.end) if opens else None
    first = dropped.end() if dropped else token.start
    pieces, start = [], page.offset(first)
    for found in (_PREFORMATTED_PIECE if preformatted else _FLOWING_PIECE).finditer(page.text, first, token.end):
        text, end = html.unescape(found[0]), page.offset(found.end())
        if text and not text.strip(SPACE):
            text = LINE_END.sub("\n", text) if preformatted else " "
        if text:
            pieces.append(Piece(text, start, end, run))
        start = end
    return pieces
