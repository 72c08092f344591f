"""Chooses a page's main content, by giving all else the boilerplate role. In doubt, content is kept.

`furniture` finds the site's navigation on any page. `article` then keeps only an article's text, less its `asides` and
with its `notices`, and `other_pages` trims a page of any other kind. They judge by the `weights` of text and the
`names` of classes.
"""

import re
from enum import Enum, auto

from selectolax.lexbor import LexborHTMLParser

from unabridged.readers.families.web import metadata
from unabridged.readers.families.web.main_content.article import choose_article, is_post, tidy_text
from unabridged.readers.families.web.main_content.furniture import set_aside_furniture, set_aside_site
from unabridged.readers.families.web.main_content.other_pages import trim_page
from unabridged.readers.families.web.tree import Node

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


class _PageKind(Enum):
    """The kind of a page, which decides how much of it may be set aside."""

    ARTICLE = auto()  # one article or post
    POSSIBLE_ARTICLE = auto()  # by a sign that site builders put on every page
    THREAD = auto()  # its replies are its content
    OTHER = auto()


def choose(root: Node, document: LexborHTMLParser) -> None:
    """Gives the boilerplate role to the elements outside the main content."""
    metas = metadata.declared(document)
    title = metas.get("og:title") or metadata.title(document)
    kind = _kind_of(document, metas)
    if kind is _PageKind.ARTICLE or (kind is _PageKind.POSSIBLE_ARTICLE and is_post(root)):
        set_aside_site(root)
        if choose_article(root, title):
            return
        keep_all(root)
    set_aside_furniture(root)
    trim_page(root, kind is _PageKind.THREAD)
    if kind is _PageKind.POSSIBLE_ARTICLE:
        tidy_text(root)


def keep_all(root: Node) -> None:
    """Undoes the choice, so that all of the page is content."""
    for node in (root, *root.descendants()):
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
    is_possible = metas.get("og:type", "").lower() == "article" or len(document.css(_DATED)) == 1
    return _PageKind.POSSIBLE_ARTICLE if is_possible and not _RECORD_TYPE.search(types) else _PageKind.OTHER
