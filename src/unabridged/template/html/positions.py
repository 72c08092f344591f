"""The tree that a browser builds, with a way back from each node to its token.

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

from selectolax.lexbor import LexborHTMLParser, LexborNode

from unabridged.errors import LimitError
from unabridged.limits import XML_DEPTH
from unabridged.readers.families.web.tree import names, parse
from unabridged.template.html.tokens import RAW, SPACE, Token, TokenType

_NUMBER = "data-unabridged-token"
_FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
_TO_SPACE, _FROM_SPACE = str.maketrans("01", " \t"), str.maketrans(" \t", "01")
_TEXT = re.compile(r"\[([0-9]+)\]|\f([ \t]+)")


def parsed(text: str, tokens: Sequence[Token]) -> LexborHTMLParser:
    """The parser's tree for a copy of the page in which each token carries its number."""
    _check_unclosed(text, tokens)
    return parse("".join([_numbered(text[token.start : token.end], token, at) for at, token in enumerate(tokens)]))


def start_tag(node: LexborNode) -> int | None:
    """The number of an element's start tag, unless the parser implied the element."""
    if node.tag not in _FORMATTING:
        number = node.attributes.get(_NUMBER)
        return int(number) if number else None
    first = node.first_child
    comment = (first.comment_content or "") if first is not None and first.is_comment_node else ""
    return int(comment[1:]) if comment.startswith("s") else None


def end_tag(comment: LexborNode) -> int | None:
    """The number of the end tag that this comment stands for, if it stands for one."""
    content = comment.comment_content or ""
    return int(content[1:]) if content.startswith("e") else None


def texts(node: LexborNode) -> Iterator[int]:
    """The numbers of the text tokens in a text node."""
    for decimal, binary in _TEXT.findall(node.text_content or ""):
        yield int(decimal) if decimal else int(binary.translate(_FROM_SPACE), 2)


def too_deep() -> LimitError:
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
                raise too_deep()
        elif token.type is TokenType.END and unclosed.get(token.name):
            distinct[tag := unclosed[token.name].pop()] -= 1
            if not distinct[tag]:
                del distinct[tag]
