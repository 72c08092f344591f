"""The kind of a page, by what it declares (Open Graph, schema.org, microformats) and how it is built."""

import re
from enum import Enum, auto

from selectolax.lexbor import LexborHTMLParser

_STORY_TYPE = re.compile(r"(?:(?<!Tech)Article|BlogPosting)\b")
_THREAD_TYPE = re.compile(r"\b(?:DiscussionForumPosting|QAPage)\b")
_FORUM = re.compile(r"discourse|phpbb|vbulletin|xenforo|mybb|flarum|nodebb", re.IGNORECASE)
_MANUAL = re.compile(
    r"sphinx|docutils|mkdocs|docusaurus|mediawiki|docbook|doxygen|rustdoc|asciidoc|antora|gitbook|mintlify|starlight"
    r"|vitepress|vuepress|pandoc|makeinfo|texi2|javadoc|docfx",
    re.IGNORECASE,
)
_STORY_METAS = ("article:published_time", "article:author", "article:section", "news_keywords", "pubdate")
_STORY_MARKUP = "[itemprop=articleBody], .hentry:not(.type-page), .h-entry"
_DATED = "article time[datetime]"
_RECORD_TYPE = re.compile(r"\b(?:Invoice|Order|\w*Reservation|Ticket|ParcelDelivery|Product|JobPosting|TechArticle)\b")


class PageKind(Enum):
    STORY = auto()  # one article or post
    POSSIBLE_STORY = auto()  # by a sign that site builders put on every page
    THREAD = auto()  # its replies are its content
    OTHER = auto()


def kind_of(document: LexborHTMLParser, metas: dict[str, str]) -> PageKind:
    declared = [script.text() for script in document.css('script[type="application/ld+json"]')]
    types = " ".join(declared + [node.attributes["itemtype"] or "" for node in document.css("[itemtype]")])
    generator = metas.get("generator", "")
    if _THREAD_TYPE.search(types) or _FORUM.search(generator):
        return PageKind.THREAD
    if _MANUAL.search(generator):
        return PageKind.OTHER
    if _STORY_TYPE.search(types) or metas.keys() & _STORY_METAS or len(document.css(_STORY_MARKUP)) == 1:
        return PageKind.STORY
    is_possible = metas.get("og:type", "").lower() == "article" or len(document.css(_DATED)) == 1
    return PageKind.POSSIBLE_STORY if is_possible and not _RECORD_TYPE.search(types) else PageKind.OTHER
