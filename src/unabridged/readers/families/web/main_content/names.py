"""The words in an element's class and id that tell its purpose, such as "navbar" or "byline"."""

import re
from functools import lru_cache
from itertools import pairwise

from unabridged.readers.families.web.tree import HEADINGS, Node

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Classes that give a state or a post's topics, not the element's purpose: "has-sidebar", "tag-social-media".
# A page builder calls every part of a page a widget.
_NO_PURPOSE = re.compile(
    r"(?<!\S)(?:tag|category|has|with|no|is|topic|language|lang|highlight|hljs)-\S*|(?<=elementor-)widget"
)


def _phrase_set(listed: str) -> frozenset[str]:
    """The listed phrases and their plurals. An underscore parts two words, which may also be written as one."""
    phrases = [phrase + ending for phrase in listed.split() for ending in ("", "s")]
    return frozenset(phrase.replace("_", joint) for phrase in phrases for joint in ("", " "))


NAVIGATION = _phrase_set(
    """
    nav navbar navigation navheader navfooter nav_link subnav topnav sidenav menubar breadcrumb pagination pager
    main_menu site_menu top_menu mobile_menu mega_menu sphinxsidebar
    """
)
#: What is never content.
NOISE = _phrase_set(
    """
    skip_link skip_to cookie_banner cookie_notice cookie_bar cookie_law cookie_consent consent_banner
    share_bar share_button share_link share_tool share_this share_box share_icon sharedaddy add_this
    social_share social_link social_icon social_button advert advertisement adsbygoogle
    related_post related_article related_link related_content related_storie disqus
    """
)
#: What surrounds the content on any kind of page.
FURNITURE = NAVIGATION | NOISE | _phrase_set("masthead site_header global_header footer")
#: The same, but only if it is mostly links: a book's sidebar is content, as is a restaurant's menu.
LINK_FURNITURE = _phrase_set("side_bar menu header banner tool_bar top_bar related share sharing social")
THREADS = _phrase_set("comments comment_list comment_thread comment_section")
COMMENTS = _phrase_set("comment comment_list respond")
#: What interrupts an article, whatever it holds.
PROMOTIONS = (
    NAVIGATION
    | NOISE
    | _phrase_set(
        """
    ad advertising dfp sponsor sponsored promo promotion outbrain taboola
    share sharing social follow related recommended recommendation recirc popular trending teaser
    more_storie more_from more_on more_link more_new read_more read_next read_also also_read
    newsletter subscribe subscription sign_up login cta donate popup modal overlay cookie consent
    poll survey
    byline author bio credit copyright sr_only screen_reader visually_hidden nocontent print_block print_only
    """
    )
)
#: The same, and names that a box of facts or a step of a timeline may have too.
ASIDES = (
    FURNITURE
    | PROMOTIONS
    | _phrase_set(
        """
    banner side_bar rail widget menu like next prev previous meta metadata timestamp dateline date tag tool_bar tool
    print rating disclaimer
    """
    )
)
WARNINGS = _phrase_set("warning caution danger editors_note correction erratum errata retraction clarification")
NOTICES = WARNINGS | _phrase_set(
    "alert admonition call_out notice note footnote sidenote endnote disclaimer disclosure fact_box info_box key_fact"
)
BYLINES = _phrase_set("byline author posted_on entry_date post_date entry_meta post_meta")
SITE_FORMS = _phrase_set("search newsletter subscribe sign_up login")
PULL_QUOTES = _phrase_set("pull_quote")
NEWSLETTERS = _phrase_set("newsletter subscribe")
ADVERTISEMENTS = _phrase_set("ad sponsored outbrain taboola")
CONSENTS = _phrase_set("cookie consent gdpr privacy")
SHARING = _phrase_set("share sharing share_this sharedaddy add_this")
CALENDARS = _phrase_set("calendar")
TABS = _phrase_set("nav_tab tab_list")
GALLERIES = _phrase_set("gallery slide_show carousel slider lightbox player")
CAPTIONS = _phrase_set("caption cutline")
CREDITS = _phrase_set("credit copyright attribution photographer source")
CONTENT = _phrase_set(
    "article_body article_content article_text story_body story_content entry_content post_content post_body"
)
FOLDED = _phrase_set("tab tabpanel pane panel accordion collapse collapsible answer faq spoiler toggle")


def is_named(node: Node, phrases: frozenset[str]) -> bool:
    """Whether the element's class or id holds one of the phrases."""
    get = node.attributes.get
    classes, name = get("class"), get("id")
    if classes and not phrases.isdisjoint(_phrases(classes)):
        return True
    # The id of a section or heading is made from its title, and so tells its subject, not its purpose.
    return bool(name and not phrases.isdisjoint(_phrases(name)) and not _is_titled(node))


def _is_titled(node: Node) -> bool:
    if node.tag in HEADINGS or node.tag in ("dt", "a") or node.get("class").startswith("sect"):
        return True
    first = next((child for child in node.children if isinstance(child, Node) and child.size), None)
    return bool(first and first.tag in HEADINGS and _words(node.get("id")) == _words(first.text()))


def is_named_for_its_text(heading: Node) -> bool:
    """Whether its id is made from its words, as in a manual, where people link to sections."""
    words = _words(heading.text())
    near = (heading, heading.parent or heading, *heading.elements)
    return bool(words) and any(_words(node.get("id")) == words for node in near)


@lru_cache(maxsize=4096)
def _phrases(names: str) -> frozenset[str]:
    words = _words(_NO_PURPOSE.sub("", names))
    return frozenset((*words, *map(" ".join, pairwise(words))))


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]
