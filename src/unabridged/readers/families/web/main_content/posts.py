"""Tells a post from other pages that don't say what they are, by what stands around its headline."""

import re

from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.boxes import share_bars
from unabridged.readers.families.web.main_content.weights import content_nodes
from unabridged.readers.families.web.tree import HEADINGS, Node

# The share of words that a headline has in common with the title. An `h1` has that much from the start.
_LIKENESS = 0.3
_BYLINE = re.compile(r"\s*(?:(?:Written|Posted) by|By)\s+[A-Z]")
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"(?<!\d)(?:{_YEAR} ?[-./年년] ?\d\d? ?[-./月월] ?\d\d?|\d\d?[-./]\d\d?[-./]{_YEAR}"
    rf"|\d\d?\w{{0,2}}\.? (?:de )?[^\W\d]{{3,}}\.?,? (?:de )?{_YEAR}|[^\W\d]{{3,}}\.? \d\d?\w{{0,2}}, {_YEAR})(?!\d)"
)
_LONGEST_LINE = 80  # characters
# A post's byline stands within this many elements of its headline.
_NEAR = 60
# A site has this many links around a post, and a thread this many posts.
_LINKS_OF_SITE, _POSTS_OF_THREAD = 30, 2
_OF_STORIES = names.SHARING | names.CONTENT


def find_headline(root: Node, title: str) -> Node | None:
    """The heading that is most like the page's title."""
    wanted = set(re.findall(r"\w+", title.casefold()))

    def likeness(heading: Node) -> float:
        words = set(re.findall(r"\w+", heading.text().casefold()))
        return len(words & wanted) / max(len(words | wanted), 1) + (_LIKENESS if heading.tag == "h1" else 0)

    headings = (node for node in root.descendants() if node.tag in HEADINGS and node.size and not node.is_hidden)
    best = max(headings, key=likeness, default=None)
    return best if best and likeness(best) >= _LIKENESS else None


def has_byline(root: Node) -> bool:
    return any(map(_is_byline, content_nodes(root)))


def _is_byline(node: Node) -> bool:
    if not 0 < node.size <= _LONGEST_LINE:
        return False
    return node.get("rel") == "author" or names.is_named(node, names.BYLINES) or bool(_BYLINE.match(node.text()))


def _is_date_line(node: Node) -> bool:
    """Whether it is a few words with a date among them."""
    return 0 < node.size <= _LONGEST_LINE and (node.tag == "time" or bool(_DATE.search(node.text())))


def looks_like_post(root: Node, title: str) -> bool:
    """Whether the page is a signed text on a site, to be shared or marked as a story, and no thread.

    A date is not enough, since a policy, an event and a vacancy have one too.
    """
    nodes = root.all_elements
    if not root.linked or not (headline := find_headline(root, title)):
        return False
    if sum(node.tag == "a" for node in nodes) < _LINKS_OF_SITE or any(node.tag in ("pre", "math") for node in nodes):
        return False
    if not any(map(_is_byline, nodes[max(headline.start - _NEAR, 0) : headline.end + _NEAR])):
        return False
    is_story = any(share_bars(root)) or any(names.is_named(node, _OF_STORIES) for node in nodes)
    return is_story and not _is_thread(root)


def _is_signed(nodes: list[Node]) -> bool:
    return any(_is_byline(node) or _is_date_line(node) for node in nodes)


def _is_thread(root: Node) -> bool:
    """Whether the first paragraph lies in one of several like boxes, each with its own date or byline."""
    first = next((node for node in root.all_elements if node.tag == "p" and node.size > _LONGEST_LINE), None)
    for post in first.ancestors() if first else ():
        if (kind := post.get("class").split()[:1]) and post.parent:
            like = (node for node in post.parent.elements if node.get("class").split()[:1] == kind)
            if sum(_is_signed(node.descendants()[:_NEAR]) for node in like) >= _POSTS_OF_THREAD:
                return True
    return False
