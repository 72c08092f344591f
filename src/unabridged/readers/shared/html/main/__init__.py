"""Chooses a page's main content, by giving all else the boilerplate role. In doubt, content is kept."""

from selectolax.lexbor import LexborHTMLParser

from unabridged.readers.shared.html import metadata
from unabridged.readers.shared.html.main.furniture import set_aside_furniture
from unabridged.readers.shared.html.main.kinds import PageKind, kind_of
from unabridged.readers.shared.html.main.plain import choose_plain
from unabridged.readers.shared.html.main.story import choose_story
from unabridged.readers.shared.html.tree import Node


def choose(root: Node, document: LexborHTMLParser) -> None:
    metas = metadata.declared(document)
    title = metas.get("og:title") or metadata.title(document)
    kind = kind_of(document, metas)
    set_aside_furniture(root)
    if not (kind is PageKind.STORY and choose_story(root, title)):
        choose_plain(root, kind is PageKind.THREAD)


def keep_all(root: Node) -> None:
    for node in (root, *root.descendants()):
        node.role = None
