"""Sets aside what interrupts an article: advertisements, teasers, bylines, forms, comments and stock photographs."""

import re
from collections.abc import Iterator

from unabridged.model import Role
from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.notices import RIGHTS, is_of_site
from unabridged.readers.families.web.main_content.weights import Weights, content_nodes, in_sentence, link_share, weigh
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node, is_checkable

# An element with more than this share of the article is no interruption of it.
_INTERRUPTION = 0.4
# Unless its name is against it, it has no more than the first of these in characters, and the second is left.
_LARGEST_BOX, _SHORTEST_TEXT = 800, 200
_MOSTLY_LINKS = 0.7
_LONGEST_TEASER = 600
_LONGEST_LABEL, _PARAGRAPH = 40, 100
_LONGEST_COMMAND = 15
_SOME_LINKS = 0.3
_SHORTEST_ASIDE, _SHORTEST_BOX = 20, 60
_FORM_TAGS = ("form", "button", "select", "label", "input", "textarea", "noscript")
_ASIDE_TAGS = ("aside", "footer", *_FORM_TAGS)
_ADVERTISEMENT = re.compile(
    r"\W*(?:ads?|advert(?:isement|ising)?|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|реклама|广告|広告|광고"
    r"|(?:story|article) continues(?: below)?(?: advertisement)?|share(?: this)?(?: article| story| post)?)\W*",
    re.IGNORECASE,
)
# A line that sends the reader elsewhere: to another article, a newsletter or an account.
_APPEAL = re.compile(
    r"^\W*(?:related|read (?:more|also|next)|also read|see also|more|watch|don.t miss)\b[\w ]{0,12}:"
    r"|\b(?:subscribe (?:to|now|here|today)|sign up (?:for|to|here)|click here|follow (?:us|him|her|me) on)\b",
    re.IGNORECASE,
)
_EMPTY_SECTION = re.compile(r"[\W\d]*(?:comments?|you (?:may|might) also like|related|loading)\W*$", re.IGNORECASE)
_LONGEST_APPEAL = 250
_NAMES = names.ASIDES | names.GALLERIES
_AGAINST = names.PROMOTIONS | names.GALLERIES | names.COMMENTS
_FEWEST_ANCHORS = 3

_LONGEST_CAPTION = 500
_MOST_PARTS = 20
_LARGER_COPY = re.compile(r"^#|\.(?:jpe?g|png|gif|webp|svg|avif)\b", re.IGNORECASE)
_CREDIT = re.compile(
    r"©|\b(?:(?i:(?:photo|foto|image|picture|credit|bild)s?(?: by\b| credit|\s*:)|getty|reuters|shutterstock|unsplash"
    r"|istock|alamy|file photo)|AP|AFP|EPA|dpa)"
    r"(?![a-z])"
)


def is_aside(node: Node) -> bool:
    return node.tag in _ASIDE_TAGS or names.is_named(node, _NAMES) or is_teaser(node)


def is_teaser(node: Node) -> bool:
    """Whether it is a card that leads to another page: a linked heading, and a few lines at most."""
    if node.tag not in ("div", "li", "article") or not node.linked or node.size > _LONGEST_TEASER:
        return False
    links = (inner for inner in node.descendants() if inner.tag == "a" and inner.size and inner.get("href")[:1] != "#")
    return any(
        near.tag in HEADINGS and near.size and link.size >= near.size - 2
        for link in links
        for near in (link.parent or link, *link.elements)
    )


def set_aside_interruptions(body: Node) -> None:
    """Gives the boilerplate role to what interrupts the text.

    In a guide, lists of links, notes in the margin, folded text and all pictures are part of the content.
    """
    weights = weigh(body)
    is_guide = _is_guide(body)
    largest = max(_INTERRUPTION * weights[body], min(weights[body] - _SHORTEST_TEXT, _LARGEST_BOX))
    found = []
    for node in content_nodes(body):
        weight = weights.get(node, 0)
        if in_sentence(node) or weight > (largest if names.is_named(node, _AGAINST) else _INTERRUPTION * weights[body]):
            continue
        if node.linked > weights[body] and not is_aside(node):  # the links are what the page is for
            continue
        if names.is_named(node, names.THREADS):
            node.role = Role.BOILERPLATE
        elif not is_guide and _interrupts(node):
            node.role = Role.BOILERPLATE
            found.append(node)
            _set_aside_label(node)
    _restore_text(found, weights, weights[body])
    if not is_guide:
        _set_aside_photos(body)
        _set_aside_emptied_boxes(body)
        _set_aside_bare_headings(body)


def _restore_text(found: list[Node], weights: Weights, whole: float) -> None:
    """Restores the text if much of the article was set aside, since page builders call each paragraph a widget."""
    texts = [node for node in found if node in weights and _holds_text(node)]
    if sum(weights[node] for node in texts if weights[node] > _PARAGRAPH) > whole / 2:
        for node in texts:
            node.role = None


def _holds_text(node: Node) -> bool:
    has_blocks = any(inner.tag == "p" or inner.tag in HEADINGS for inner in (node, *node.descendants()))
    is_copy = node.is_hidden and any("itemprop" in inner.attributes for inner in node.descendants())
    return has_blocks and not is_copy and link_share(node) < _MOSTLY_LINKS and not names.is_named(node, names.GALLERIES)


def _set_aside_label(node: Node) -> None:
    """Sets aside the few words above a list of links, such as "More on this"."""
    if node.tag in ("ul", "ol") and node.parent:
        label = node.parent.elements[max(node.parent.index_after(node) - 2, 0)]
        if label.tag in BLOCKS and label.size <= _LONGEST_LABEL and not label.text().rstrip().endswith("."):
            label.role = Role.BOILERPLATE


def _is_guide(body: Node) -> bool:
    nodes = list(content_nodes(body))
    anchors = sum(node.tag in HEADINGS and names.is_named_for_its_text(node) for node in nodes)
    return anchors >= _FEWEST_ANCHORS or any(node.tag in ("pre", "math") for node in nodes)


def _interrupts(node: Node) -> bool:
    if node.tag == "button" or (node.is_hidden and not _is_plain_text(node)):
        return not _folds(node)
    if node.tag in ("tr", "td", "th", "tbody", "thead") or _is_quoted(node):
        return False
    if is_aside(node) or names.is_named(node, names.COMMENTS):
        if is_content(node):
            return False
        return not any(inner.tag in ("blockquote", "table") for inner in node.descendants()) or node.tag == "aside"
    if node.tag not in BLOCKS or node.tag in ("li", "table", "blockquote") or not node.size:
        return False
    if node.tag in ("h1", "h2", "h3"):  # in a list of products or places, each section's title is a link
        return _is_notice(node)
    return _is_notice(node) or (link_share(node) > _MOSTLY_LINKS and not _is_prose(node))


def _is_plain_text(node: Node) -> bool:
    """Whether a hidden element is plain text. Most are widgets, or copies for search engines."""
    inside = [node, *node.descendants()]
    is_marked_up = any("itemprop" in inner.attributes or inner.tag in _FORM_TAGS for inner in inside)
    return node.size > 0 and not (node.linked or is_marked_up) and sum(one.tag in BLOCKS for one in inside) <= 2


def is_content(node: Node) -> bool:
    """Whether an aside has ticks or sentences, and there is nothing against it but its place."""
    if names.is_named(node, _AGAINST) or is_teaser(node):
        return False
    inside = [node, *node.descendants()]
    if node.tag in ("input", "label") or (node.tag == "form" and any("checked" in one.attributes for one in inside)):
        return any(map(is_checkable, inside)) or (node.tag == "label" and "for" in node.attributes)
    is_picture = names.is_named(node, names.CAPTIONS) or (
        node.tag != "aside" and any(one.tag == "img" for one in inside)
    )
    if is_picture or link_share(node) > _SOME_LINKS or any(inner.tag in _FORM_TAGS for inner in inside):
        return False
    text = node.text().strip()
    if node.tag in ("dt", "dd", "li", *HEADINGS):
        return not node.linked and not names.is_named(node, names.BYLINES)
    if node.tag in ("aside", "footer"):
        has_substance = node.size >= _SHORTEST_ASIDE or text.endswith((".", "!", "。"))
    else:
        has_substance = node.size >= _SHORTEST_BOX and any(inner.tag in ("p", "li", *HEADINGS) for inner in inside)
    if not has_substance or is_of_site(text):
        return False
    is_own = not any(inner.size * 2 > node.size and names.is_named(inner, names.PROMOTIONS) for inner in inside)
    is_pull_quote = names.is_named(node, names.PULL_QUOTES) or (text[:1] in '“"' and text[-1:] in '”"')
    return is_own and not (is_pull_quote or _APPEAL.search(text) or RIGHTS.search(text))


def _folds(node: Node) -> bool:
    """Whether the element is the question or the answer of a fold-out section."""
    if node.tag == "button" and node.size <= _LONGEST_COMMAND:
        return node.text().rstrip().endswith("?")
    is_wired = "aria-expanded" in node.attributes or "aria-labelledby" in node.attributes
    return is_wired or any(names.is_named(near, names.FOLDED) for near in (node, node.parent or node))


def _is_notice(node: Node) -> bool:
    if node.size > _LONGEST_APPEAL or any(inner.tag in BLOCKS for inner in node.elements):
        return False
    text = node.text().strip()
    return bool(_ADVERTISEMENT.fullmatch(text) or RIGHTS.search(text) or (node.linked and _APPEAL.search(text)))


def _is_quoted(node: Node) -> bool:
    return any(
        above.tag in ("blockquote", "th") or (above.tag == "td" and above.size < _LONGEST_TEASER)
        for above in node.ancestors()
    )


def _is_prose(node: Node) -> bool:
    """Whether the links stand in sentences, or are an address that is written out."""
    text = node.text().strip()
    return (node.size > node.linked and text.endswith((".", "。"))) or text.startswith(("http", "www."))


def _set_aside_emptied_boxes(node: Node) -> tuple[int, bool]:
    """Sets aside each box that has only a label left, such as "Share" or "Top stories".

    Returns the length of the text that is left, and whether links or controls were set aside.
    """
    left, has_lost = node.size, False
    for child in node.elements:
        if child.role is Role.BOILERPLATE:
            left -= child.size
            has_lost = has_lost or child.linked > 0 or child.tag in _FORM_TAGS or is_aside(child)
        elif child.elements and child.tag not in ("p", "table", "blockquote", "figure", *HEADINGS):
            inner, lost = _set_aside_emptied_boxes(child)
            if lost and 0 < inner <= _LONGEST_LABEL and child.tag in ("div", "section") and _is_label(child):
                child.role, inner = Role.BOILERPLATE, 0
            left, has_lost = left - (child.size - inner), has_lost or lost
    return left, has_lost


def _is_label(box: Node) -> bool:
    """Whether what is left of a box is no sentence, figure or picture."""
    holders = list(dict.fromkeys(_holders(box)))
    text = "".join(child for holder in holders for child in holder.children if isinstance(child, str)).strip()
    return not (re.search(r"\d|[.。]$", text) or any(holder.tag in ("img", "iframe") for holder in holders))


def _set_aside_bare_headings(body: Node) -> None:
    """Sets aside headings at the article's end, whose sections were set aside or are left to a script."""
    for holder in reversed(list(_holders(body))):
        if holder.tag not in HEADINGS and not (holder.size <= _LONGEST_LABEL and _EMPTY_SECTION.match(holder.text())):
            return
        holder.role = Role.BOILERPLATE


def _holders(node: Node) -> Iterator[Node]:
    """For each heading, picture and run of text in turn, its element."""
    for child in node.children:
        if isinstance(child, str):
            if child.strip():
                yield node
        elif child.role is not Role.BOILERPLATE:
            yield from [child] if child.tag in HEADINGS or child.tag in ("img", "iframe") else _holders(child)


def drop_repeated_descriptions(body: Node, headline: str) -> None:
    """Removes a picture's description if it only repeats the headline or an earlier picture's."""
    seen = {headline.strip().casefold()}
    for node in content_nodes(body):
        if node.tag == "img" and (description := node.get("alt").strip().casefold()):
            if description in seen:
                node.attributes = {name: value for name, value in node.attributes.items() if name != "alt"}
            seen.add(description)


def _set_aside_photos(body: Node) -> None:
    """Sets aside the picture above the first words, thumbnails of other pages, and credited photographs."""
    has_begun = False
    for node in content_nodes(body):
        if node.tag in ("img", "video") or _is_caption(node):
            frame = _frame(node, body)
            if not has_begun or _is_credited(frame) or _leads_away(node, frame):
                frame.role = Role.BOILERPLATE
        elif not has_begun and node.tag in ("p", "li", "td", "br") and node.size + (node.tag == "br"):
            has_begun = not any(map(_is_caption, (*node.descendants(), *node.ancestors())))
            has_begun = has_begun and _frame(node, body).tag != "figure"


def _is_caption(node: Node) -> bool:
    return node.size <= _LONGEST_CAPTION and (node.tag == "figcaption" or names.is_named(node, names.CAPTIONS))


def _frame(node: Node, body: Node) -> Node:
    """The outermost element that holds the picture and its caption, and nothing else."""
    for above in node.ancestors():
        if above is body or above.tag in ("td", "th", "li") or len(above.elements) > _MOST_PARTS:
            break
        parts = [inner for inner in above.elements if inner.size and inner is not node]
        only_adds_caption = above.size - node.size <= sum(part.size for part in parts if _is_caption(part))
        if not (only_adds_caption or above.tag == "figure"):
            break
        if above.tag == "figure" and any(inner.tag in ("table", "pre", "blockquote") for inner in above.descendants()):
            break
        node = above
    return node


def _leads_away(picture: Node, frame: Node) -> bool:
    href = next((above.get("href") for above in picture.ancestors() if above.tag == "a"), "")
    return bool(href) and frame.size == frame.linked and not _LARGER_COPY.search(href)


def _is_credited(frame: Node) -> bool:
    parts = [frame, *frame.descendants()]
    text = " ".join([frame.text(), *(part.get("alt") for part in parts)])
    return bool(_CREDIT.search(text)) or any(part.size and names.is_named(part, names.CREDITS) for part in parts)
