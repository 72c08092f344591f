"""Knows share bars, polls, cookie notices, footers and cards by how they are built, whatever their language."""

import re
from collections.abc import Callable, Iterator

from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.notices import FIGURE, RIGHTS
from unabridged.readers.families.web.main_content.weights import in_sentence
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node

# A link that hands this page's address to another site or to a program.
_SHARES = re.compile(
    r"^(?:whatsapp|viber|fb-messenger|tg):.{0,200}?\b(?:text|url|link)=|^mailto:\?|[?&]share=[a-z]"
    r"|/(?:sharer?(?:\.php)?|shareArticle|intent/\w+"
    r"|pin/create/\w+|submit(?:link)?|send|share/url)/?\?.{0,200}?\b(?:u|url|text|status|link)=",
    re.IGNORECASE,
)
# A link that names whom to write to is an address.
_RECIPIENT = re.compile(r"[?&](?:phone|number)=[^&]")
_COOKIES = re.compile(r"cookie|クッキー|쿠키|куки|çerez|ciasteczk|eväste|sütike", re.IGNORECASE)
_POLICY = re.compile(r"privac|cookie|datenschutz|confidentialit|polic[yi]|politi[ck]", re.IGNORECASE)
_FRAMES = ("div", "section", "aside", "ul", "p", "form", "fieldset", "span", "center", "li", "label")

# In characters.
_LONGEST_LABEL, _LONGEST_QUESTION, _LONGEST_POLL, _LONGEST_CONSENT = 40, 200, 600, 900
_SHORTEST_TITLE, _LONGEST_CARD = 15, 500
_PARAGRAPH, _LONGEST_FOOTER = 80, 1500
# Of one box: the frames that add text around its control, and all its elements.
_MOST_FRAMES, _MOST_ELEMENTS = 4, 200
# A site's footer has this many links, and its copyright among this many last elements of the page.
_LINKS_OF_FOOTER, _LAST_ELEMENTS = 3, 100


def share_bars(root: Node) -> Iterator[Node]:
    """The boxes that hold a link that shares the page and nothing else, or several of them and a label."""
    end = 0
    for link in root.descendants():
        if link.start > end and _shares(link) and not in_sentence(link):
            bar = _outermost(link, _is_share_bar)
            end = bar.end
            yield bar


def _shares(node: Node) -> bool:
    if node.tag != "a" or node.size > _LONGEST_LABEL:
        return False
    return bool(_SHARES.search(node.get("href"))) and not _RECIPIENT.search(node.get("href"))


def _is_share_bar(node: Node) -> bool:
    if node.size - node.linked > _LONGEST_LABEL or node.size > _LONGEST_QUESTION:
        return False
    inside = node.descendants()
    links = [inner for inner in inside if _shares(inner)]
    if len(links) == 1:
        return links[0].size == node.size
    has_title = any(inner.tag in ("h1", "h2") or (inner.tag == "a" and inner.size > _LONGEST_LABEL) for inner in inside)
    return not (has_title or FIGURE.search(node.text()))


def polls(root: Node) -> Iterator[Node]:
    """The boxes around a question with radio buttons of which none is chosen, and a button to send the choice."""
    end = 0
    for radio in root.descendants():
        if radio.tag == "input" and radio.start > end and radio.get("type").lower() == "radio":
            box = _outermost(radio, _may_be_poll)
            inside, end = box.descendants(), box.end
            sends = any(node.tag == "form" or _is_button(node) for node in (box, *inside))
            if sends and not any("checked" in node.attributes for node in inside):
                yield box


def _may_be_poll(node: Node) -> bool:
    if node.size > _LONGEST_POLL:
        return False
    inside = node.descendants()
    texts = [inner for inner in inside if inner.tag == "p" and inner.size > _LONGEST_LABEL]
    return all(inner.tag != "h1" for inner in inside) and all(inner.text().rstrip()[-1:] in "?？" for inner in texts)


def _outermost(node: Node, fits: Callable[[Node], bool]) -> Node:
    """The outermost of the frames around the element that all fit, or else the element."""
    frames = 0
    for above in node.ancestors():
        frames += above.size > node.size
        is_small = frames <= _MOST_FRAMES and above.end - above.start <= _MOST_ELEMENTS
        if not (is_small and above.tag in _FRAMES and fits(above)):
            break
        node = above
    return node


def consents(root: Node) -> Iterator[Node]:
    """The boxes outside `main` and any article that speak of cookies, and have a button to accept them."""
    found = [node for node in root.descendants() if node.tag in ("a", "button", "input", "h1")]
    if any(node.tag == "h1" and _COOKIES.search(node.text()) for node in found):  # they are the page's subject
        return
    seen: set[Node] = set()
    for button in filter(_is_button, found):
        around = list(button.ancestors())
        boxes = [node for node in around if node.size <= _LONGEST_CONSENT and node not in seen]
        seen.update(boxes)
        if boxes and not any(node.tag in ("main", "article") for node in around):
            yield from filter(_is_consent, boxes)


def _is_consent(node: Node) -> bool:
    if node.tag not in ("div", "section", "aside") or node.size <= _LONGEST_LABEL or not _COOKIES.search(node.text()):
        return False
    inside = node.descendants()
    if any(inner.tag in ("h1", "article", "main", "table", "pre", "code") for inner in inside):
        return False
    if not all(_COOKIES.search(part.text()) for part in node.elements if part.size - part.linked > _LONGEST_LABEL):
        return False
    has_policy = any(inner.tag == "a" and _POLICY.search(inner.get("href")) for inner in inside)
    is_marked = node.style.css.get("position") == "fixed" or names.is_named(node, names.CONSENTS)
    return is_marked or has_policy


def _is_button(node: Node) -> bool:
    if node.tag == "a":
        return node.get("href") in ("", "#") or node.get("href").startswith("javascript:")
    return node.tag == "button" or node.get("type") in ("button", "submit")


def site_footer(root: Node, headline: Node) -> Node | None:
    """The box with links and a line of copyright that ends the page, after some paragraphs under the headline."""
    last = [node for node in root.all_elements[headline.end :] if node.size][-_LAST_ELEMENTS:]
    lines = (
        node for node in reversed(last) if any(isinstance(one, str) and RIGHTS.search(one) for one in node.children)
    )
    if not (line := next(lines, None)):
        return None
    for box in reversed([line, *line.ancestors()]):
        if box.start > headline.end and box.size - box.linked <= _LONGEST_FOOTER and box.tag in BLOCKS:
            before = [node for node in root.all_elements[headline.end : box.start - 1] if _is_paragraph(node)]
            inside = box.descendants()
            is_text = sum(map(_is_paragraph, inside)) > len(before) or names.is_named(box, names.CONTENT)
            has_links = sum(node.tag == "a" and not in_sentence(node) for node in inside) >= _LINKS_OF_FOOTER
            return box if len(before) > 1 and has_links and not is_text else None
    return None


def _is_paragraph(node: Node) -> bool:
    return node.tag == "p" and node.size - node.linked >= _PARAGRAPH


def is_card(node: Node) -> bool:
    """Whether it is one of several like boxes, each a link to another page on a line of its own and a few words."""
    if node.linked < _SHORTEST_TITLE or node.size > _LONGEST_CARD or node.tag not in ("div", "li") or not node.parent:
        return False
    at = node.parent.index_after(node) - 1
    beside = node.parent.elements[max(at - 2, 0) : at + 3]
    like = [one for one in beside if one.tag == node.tag and one.get("class") == node.get("class") and one.linked]
    return len(like) > 2 and any(map(_is_linked_title, node.descendants()))


def _is_linked_title(node: Node) -> bool:
    is_line = node.tag in BLOCKS or (node.tag == "a" and bool(node.parent and node.parent.tag == "div"))
    return is_line and node.tag not in HEADINGS and _SHORTEST_TITLE <= node.size == node.linked
