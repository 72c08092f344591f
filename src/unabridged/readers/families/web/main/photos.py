"""Tells a story's own figures from the photographs that only dress the page."""

import re

from unabridged.model import Role
from unabridged.readers.families.web.main import names
from unabridged.readers.families.web.main.weights import kept
from unabridged.readers.families.web.tree import Node

_LONGEST_CAPTION = 500
_MOST_PARTS = 20
_LARGER_COPY = re.compile(r"^#|\.(?:jpe?g|png|gif|webp|svg|avif)\b", re.IGNORECASE)
_CREDIT = re.compile(
    r"©|\b(?:(?i:(?:photo|foto|image|picture|credit|bild)s?(?: by\b| credit|\s*:)|getty|reuters|shutterstock|unsplash"
    r"|istock|alamy|file photo)|AP|AFP|EPA|dpa)"
    r"(?![a-z])"
)


def drop_repeated_descriptions(body: Node, headline: str) -> None:
    """Sites fill in a picture's description with the headline, or give all pictures the same one."""
    seen = {headline.strip().casefold()}
    for node in kept(body):
        if node.tag == "img" and (description := node.get("alt").strip().casefold()):
            if description in seen:
                del node.attributes["alt"]
            seen.add(description)


def set_aside_photos(body: Node) -> None:
    """The picture above the first words, thumbnails of other pages, and those with a photographer's credit."""
    has_begun = False
    for node in kept(body):
        if node.tag in ("img", "video") or _is_caption(node):
            frame = _frame(node, body)
            if not has_begun or _is_credited(frame) or _leads_away(node, frame):
                frame.role = Role.BOILERPLATE
        elif not has_begun and node.tag in ("p", "li", "td", "br") and node.size + (node.tag == "br"):
            has_begun = not any(map(_is_caption, (*node.descendants(), *node.ancestors())))
            has_begun = has_begun and _frame(node, body).tag != "figure"


def _is_caption(node: Node) -> bool:
    return node.size <= _LONGEST_CAPTION and (node.tag == "figcaption" or names.says(node, names.CAPTIONS))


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
    return bool(_CREDIT.search(text)) or any(part.size and names.says(part, names.CREDITS) for part in parts)
