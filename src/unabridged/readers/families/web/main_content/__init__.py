"""Chooses a page's main content, by giving all else the boilerplate role. In doubt, content is kept.

`furniture` finds the site's navigation on any page. `article` then keeps only an article's text, less its `asides` and
with its `notices`, and `_trim_page` trims a page of any other kind. They judge by the `weights` of text and the
`names` of classes, and know `boxes` and `posts` by how those are built.
"""

import re
from enum import Enum, auto
from itertools import takewhile

from selectolax.lexbor import LexborHTMLParser

from unabridged.model import Role
from unabridged.readers.families.web import metadata
from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.article import choose_article, tidy_text
from unabridged.readers.families.web.main_content.asides import is_teaser
from unabridged.readers.families.web.main_content.furniture import is_main, set_aside_furniture, set_aside_site, trim
from unabridged.readers.families.web.main_content.notices import AMOUNT, is_data
from unabridged.readers.families.web.main_content.posts import has_byline, looks_like_post
from unabridged.readers.families.web.main_content.weights import (
    Weights,
    content_nodes,
    link_share,
    main_container,
    weigh,
)
from unabridged.readers.families.web.tree import BLOCKS, GUTTER, Node

_ARTICLE_TYPE = re.compile(r"(?:(?<!Tech)Article|BlogPosting)\b")
_THREAD_TYPE = re.compile(r"\b(?:DiscussionForumPosting|QAPage)\b")
_FORUM = re.compile(r"discourse|phpbb|vbulletin|xenforo|mybb|flarum|nodebb", re.IGNORECASE)
_MANUAL = re.compile(
    r"sphinx|docutils|mkdocs|docusaurus|mediawiki|docbook|doxygen|rustdoc|asciidoc|antora|gitbook|mintlify|starlight"
    r"|vitepress|vuepress|pandoc|makeinfo|texi2|javadoc|docfx",
    re.IGNORECASE,
)
_ARTICLE_METAS = ("article:published_time", "article:author", "article:section", "news_keywords", "pubdate")
_ARTICLE_MARKUP = "[itemprop=articleBody], .hentry:not(.type-page), .h-entry"
_DATED = "article time[datetime]"
_RECORD_TYPE = re.compile(r"\b(?:Invoice|Order|\w*Reservation|Ticket|ParcelDelivery|Product|JobPosting|TechArticle)\b")

# A `main` element with less than this share of the running text is misplaced.
_MAIN_SHARE = 0.5
# Links are taken for a menu only beside a text of this length, which has this share of all running text.
_LONG_TEXT, _DOMINANT = 800, 0.85
_MOSTLY_LINKS = 0.7
_FEWEST_LINKS = 4
_TRIMMED = names.NEWSLETTERS | names.THREADS


class _PageKind(Enum):
    """The kind of a page, which decides how much of it may be set aside."""

    ARTICLE = auto()  # one article or post
    POSSIBLE_ARTICLE = auto()  # by a sign that site builders put on every page
    THREAD = auto()  # its replies are its content
    OTHER = auto()  # a manual, or a record such as an invoice
    UNDECLARED = auto()


def choose(root: Node, document: LexborHTMLParser) -> None:
    """Gives the boilerplate role to the elements outside the main content."""
    metas = metadata.declared(document)
    title = metas.get("og:title") or metadata.title(document)
    kind = _kind_of(document, metas)
    is_article = kind is _PageKind.ARTICLE or (kind is _PageKind.POSSIBLE_ARTICLE and has_byline(root))
    if is_article or (kind is _PageKind.UNDECLARED and looks_like_post(root, title)):
        set_aside_site(root)
        if choose_article(root, title, is_declared=is_article):
            return
        keep_all(root)
    set_aside_furniture(root)
    _trim_page(root, kind is _PageKind.THREAD)
    if kind is _PageKind.POSSIBLE_ARTICLE:
        tidy_text(root)


def keep_all(root: Node) -> None:
    for node in (root, *root.descendants()):
        if node.tag != GUTTER:
            node.role = None


def _kind_of(document: LexborHTMLParser, metas: dict[str, str]) -> _PageKind:
    """The kind of a page, by what it declares (Open Graph, schema.org, microformats) and how it is built."""
    declared = [script.text() for script in document.css('script[type="application/ld+json"]')]
    types = " ".join(declared + [node.attributes["itemtype"] or "" for node in document.css("[itemtype]")])
    generator = metas.get("generator", "")
    if _THREAD_TYPE.search(types) or _FORUM.search(generator):
        return _PageKind.THREAD
    if _MANUAL.search(generator):
        return _PageKind.OTHER
    if _ARTICLE_TYPE.search(types) or metas.keys() & _ARTICLE_METAS or len(document.css(_ARTICLE_MARKUP)) == 1:
        return _PageKind.ARTICLE
    if _RECORD_TYPE.search(types):
        return _PageKind.OTHER
    is_possible = metas.get("og:type", "").lower() == "article" or len(document.css(_DATED)) == 1
    return _PageKind.POSSIBLE_ARTICLE if is_possible else _PageKind.UNDECLARED


def _trim_page(root: Node, is_thread: bool) -> None:
    """Sets a little aside on a page that is no article: a manual, a thread, an index, a form."""
    if not any(map(_may_be_trimmed, root.all_elements)):  # spares the weighing of a long document
        return
    weights = weigh(root)
    for node in content_nodes(root):
        if node.tag in BLOCKS and _is_appeal(node) and weights.get(node, 0) < _MAIN_SHARE * weights[root]:
            node.role = Role.BOILERPLATE
    if not is_thread and _set_aside_comments(root, weights):
        weights = weigh(root)
    mains = [node for node in content_nodes(root) if is_main(node) and node.size and not node.is_hidden]
    if mains and weights.get(mains[0], 0) >= _MAIN_SHARE * weights[root]:
        for node in _beside(mains):
            _trim_beside_main(node)
    else:
        _set_aside_menus(root, weights)


def _may_be_trimmed(node: Node) -> bool:
    """Whether it is a `main`, a menu, an appeal or a thread, without which `_trim_page` finds nothing."""
    if node.tag not in BLOCKS:
        return "role" in node.attributes and is_main(node)
    is_named = ("class" in node.attributes or "id" in node.attributes) and names.is_named(node, _TRIMMED)
    return is_named or is_main(node) or (node.linked > 0 and _is_menu(node))


def _is_appeal(node: Node) -> bool:
    """Whether it asks for a subscription to a newsletter. In a larger form, that is a field like any other."""
    if not names.is_named(node, names.NEWSLETTERS):
        return False
    is_field = any(above.tag == "form" for above in node.ancestors())
    asks = any(inner.tag in ("input", "button") for inner in node.descendants())
    return asks and not is_field and not AMOUNT.search(node.text())


def _beside(nodes: list[Node]) -> list[Node]:
    """The outermost elements that neither hold these nor lie in them."""
    above = {outer for node in nodes for outer in node.ancestors()}.difference(nodes)
    path = above.union(nodes)
    return [child for outer in above for child in outer.elements if child not in path]


def _trim_beside_main(margin: Node) -> None:
    for node in (margin, *content_nodes(margin)):
        if node.tag in BLOCKS and (
            names.is_named(node, names.ADVERTISEMENTS) or (is_teaser(node) and not _has_title(node))
        ):
            node.role = Role.BOILERPLATE
    trim(margin)


def _has_title(node: Node) -> bool:
    return any(inner.tag == "h1" for inner in node.descendants())


def _set_aside_comments(root: Node, weights: Weights) -> bool:
    """Sets aside a thread of comments under a text, and returns whether there was one.

    Without such a text the thread is the content, as it is under a ticket or a report, which have fields above it.
    """
    found = False
    for node in takewhile(lambda node: not is_data(node), content_nodes(root)):
        if node.tag in ("div", "section", "ol", "ul") and names.is_named(node, names.THREADS):
            has_text = weights[root] - weights.get(node, 0) > _LONG_TEXT
            if has_text and any(
                inner.tag in ("div", "li", "article") and names.is_named(inner, names.COMMENTS)
                for inner in content_nodes(node)
            ):
                node.role, found = Role.BOILERPLATE, True
    return found


def _set_aside_menus(root: Node, weights: Weights) -> None:
    """Sets aside boxes of links to other pages, outside the element that holds the text."""
    text = main_container(root, weights, _DOMINANT)
    if weights[text] < _LONG_TEXT:
        return
    path = {text, *text.ancestors()}
    for above in text.ancestors():
        for node in above.elements:
            if node not in path and node.linked < weights[text] and _is_menu(node):
                trim(node)


def _is_menu(node: Node) -> bool:
    if node.tag not in ("div", "td", "tr", "aside", "header") or link_share(node) < _MOSTLY_LINKS:
        return False
    inside = node.descendants()
    leave = [inner.get("href")[0] != "#" for inner in inside if inner.tag == "a" and inner.get("href")]
    return sum(leave) >= max(_FEWEST_LINKS, len(leave) / 2) and not any(inner.tag in ("h1", "dl") for inner in inside)
