"""HTML and XHTML as blocks: whole for mail bodies and chapters, and with the main content chosen for pages."""

import re

from selectolax.lexbor import LexborHTMLParser

from unabridged.model import BODY, Block, Container, Contents, Doubt, DoubtMark, PartKind, PartPlan, Table, Text
from unabridged.parsers.html import markup
from unabridged.readers.families.text.lines import whole_text
from unabridged.readers.families.web import main, tree, visibility
from unabridged.readers.families.web.blocks import blocks_of
from unabridged.readers.families.web.css import Stylesheets
from unabridged.readers.families.web.metadata import attribute, metadata
from unabridged.readers.families.web.scripted import script_gaps
from unabridged.readers.families.web.walk import Pictures
from unabridged.source import Source

_BASE = re.compile("<(?i:base)")
_UNAPPLIED_RULES = Doubt(
    "style",
    "some rules of the style sheets are too costly to apply, so text may be struck or hidden that is not marked so",
    "look at the page in a browser",
    whole_part=True,
)


def read_fragment(
    source: Source, picture: Pictures | None = None, note_prefix: str = "", sheets: Stylesheets | None = None
) -> list[Block]:
    """All the content, none of it boilerplate. `note_prefix` keeps the refs of several files' notes apart."""
    with tree.built(source.shared(_parsed)) as root:
        visibility.resolve(root, sheets)
        return _blocks(source, root, picture, note_prefix)


def read_page(source: Source, picture: Pictures | None = None, sheets: Stylesheets | None = None) -> Contents:
    """One part, which answers for the census's key "body"."""
    document = source.shared(_parsed)

    def read() -> list[Block]:
        with tree.built(document) as root:
            visibility.resolve(root, sheets)
            main.choose(root, document)
            blocks = _blocks(source, root, picture)
            gaps = script_gaps(document, blocks)
            if gaps or any(block.role is BODY and isinstance(block, Text | Table | Container) for block in blocks):
                return [*blocks, *gaps]
            main.keep_all(root)  # a page that is all navigation, such as a site map, has that as its content
            return _blocks(source, root, picture)

    return Contents([PartPlan("body", PartKind.BODY, read, ("body",))], lambda: metadata(document))


def _parsed(source: Source) -> LexborHTMLParser:
    return tree.parse(source.shared(markup), source.options.limits)


def _blocks(source: Source, root: tree.Page, picture: Pictures | None, note_prefix: str = "") -> list[Block]:
    # A first selector costs twice what a short page's parse does.
    may_have_base = _BASE.search(source.shared(markup))
    base = attribute(source.shared(_parsed), "base[href]", "href") if may_have_base else ""
    doubts = [DoubtMark(_UNAPPLIED_RULES)] if root.has_unapplied_rules else []
    return [*whole_text(source)[1], *doubts, *blocks_of(root, source.options.limits, picture, base, note_prefix)]
