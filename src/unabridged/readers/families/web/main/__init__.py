"""Chooses a page's main content, by giving all else the boilerplate role. In doubt, content is kept."""

from selectolax.lexbor import LexborHTMLParser

from unabridged.readers.families.web import metadata
from unabridged.readers.families.web.main.furniture import set_aside_furniture, set_aside_site
from unabridged.readers.families.web.main.kinds import PageKind, kind_of
from unabridged.readers.families.web.main.plain import choose_plain
from unabridged.readers.families.web.main.story import choose_story, is_post, tidy_text
from unabridged.readers.families.web.tree import Node


def choose(root: Node, document: LexborHTMLParser) -> None:
    metas = metadata.declared(document)
    title = metas.get("og:title") or metadata.title(document)
    kind = kind_of(document, metas)
    if kind is PageKind.STORY or (kind is PageKind.POSSIBLE_STORY and is_post(root)):
        set_aside_site(root)
        if choose_story(root, title):
            return
        keep_all(root)
    set_aside_furniture(root)
    choose_plain(root, kind is PageKind.THREAD)
    if kind is PageKind.POSSIBLE_STORY:
        tidy_text(root)


def keep_all(root: Node) -> None:
    for node in (root, *root.descendants()):
        node.role = None
