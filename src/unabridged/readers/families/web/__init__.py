"""Reads HTML and XHTML as blocks: whole for mail bodies and chapters, and with the main content chosen for pages.

`tree` copies the parser's DOM, `widgets` rewrites tabs, listings and TeX, `visibility` gives each element its style
from `css`, `main_content` marks the boilerplate, and `walk` hands each element to its handler. An element without one
gives its content.
"""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from unabridged.model import (
    BODY,
    Block,
    Container,
    Contents,
    Doubt,
    DoubtMark,
    Gap,
    Omission,
    PartKind,
    PartPlan,
    Reason,
    Table,
    Text,
    Unit,
    descend,
)
from unabridged.parsers.html import markup
from unabridged.readers.families.headings import with_headings
from unabridged.readers.families.text.lines import whole_text
from unabridged.readers.families.web import embedded, formulas, main_content, prose, tables, tree, visibility, widgets
from unabridged.readers.families.web.appearance import set_appearances
from unabridged.readers.families.web.css import Stylesheets
from unabridged.readers.families.web.flow import Context, Flow
from unabridged.readers.families.web.metadata import attribute, metadata
from unabridged.readers.families.web.tree import HEADINGS
from unabridged.readers.families.web.walk import Handler, Pictures, Walker
from unabridged.source import Source

_BASE = re.compile("<(?i:base)")
_UNAPPLIED_RULES = Doubt(
    "style",
    "some rules of the style sheets are too costly to apply, so text may be struck or hidden that is not marked so",
    "look at the page in a browser",
    whole_part=True,
)

# A page that shows more characters than this has content of its own.
_SHELL_TEXT = 200
_PROGRAMS = "script[src], script[type=module], script:not([type]), script[type*=javascript]"
# Where the common frameworks put the page that they build.
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #swagger-ui, app-root, redoc, main, [ng-view]"
_WAITING = re.compile(
    r"(?:enable|requires?|needs?|turn on|without) javascript|javascript (?:is |must be )?(?:required|disabled|enabled)"
    r"|loading\W*$",
    re.IGNORECASE,
)

_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(HEADINGS, prose.heading),
    **dict.fromkeys(prose.LIST_TAGS, prose.html_list),
    **dict.fromkeys(("pre", "listing", "xmp", "plaintext"), prose.code),
    **dict.fromkeys(("button", "text"), prose.set_apart),
    **dict.fromkeys(("video", "audio"), embedded.media),
    **dict.fromkeys(("ins", "del"), prose.change),
    "a": prose.link,
    "blockquote": prose.quotation,
    "br": prose.line_break,
    "frame": embedded.frame,
    "iframe": embedded.inline_frame,
    "image": embedded.drawn_image,
    "img": embedded.image,
    "input": embedded.field,
    "ix:header": embedded.xbrl_header,
    "li": prose.list_item,
    "mjx-container": formulas.drawn,
    "p": prose.paragraph,
    "q": prose.quoted,
    "script": formulas.tex_script,
    "select": embedded.choice,
    "svg": embedded.drawing,
    "table": tables.table,
    "textarea": embedded.text_area,
    tree.TEX: formulas.tex,
}


def read_fragment(
    source: Source, picture: Pictures | None = None, note_prefix: str = "", sheets: Stylesheets | None = None
) -> list[Block]:
    """The blocks of all the content, none of it boilerplate. `note_prefix` keeps several files' notes apart."""
    with tree.built(source.shared(_parsed)) as root:
        widgets.simplify(root, source.shared(markup))
        visibility.resolve(root, sheets)
        return _blocks(source, root, picture, note_prefix)


def read_page(source: Source, picture: Pictures | None = None, sheets: Stylesheets | None = None) -> Contents:
    """A web page as one part, in which all but the main content is boilerplate."""
    document = source.shared(_parsed)

    def read() -> list[Block]:
        with tree.built(document) as root:
            widgets.simplify(root, source.shared(markup))
            visibility.resolve(root, sheets)
            main_content.choose(root, document)
            blocks = _blocks(source, root, picture)
            gaps = _script_gaps(document, blocks)
            if gaps or any(block.role is BODY and isinstance(block, Text | Table | Container) for block in blocks):
                return [*with_headings(blocks), *gaps]
            main_content.keep_all(root)  # a page that is all navigation, such as a site map, has that as its content
            return _blocks(source, root, picture)

    return Contents([PartPlan("body", PartKind.BODY, read, ("body",))], lambda: metadata(document))


def _parsed(source: Source) -> LexborHTMLParser:
    return tree.parse(source.shared(markup), source.options.limits)


def _blocks(source: Source, root: tree.Page, picture: Pictures | None, note_prefix: str = "") -> list[Block]:
    # A first selector costs twice what a short page's parse does.
    may_have_base = _BASE.search(source.shared(markup))
    base = attribute(source.shared(_parsed), "base[href]", "href") if may_have_base else ""
    doubts = [DoubtMark(_UNAPPLIED_RULES)] if root.has_unapplied_rules else []
    special = _special_handlers(root.descendants(), note_prefix)
    walker = Walker(_HANDLERS, special, source.options.limits, picture, base, root.lacks_sheet, Flow())
    walker.element(root, Context())
    blocks = walker.flow.finish()
    set_appearances(walker.flow.holders, root)
    return [*whole_text(source)[1], *doubts, *blocks]


def _special_handlers(nodes: Sequence[tree.Node], note_prefix: str) -> dict[tree.Node, Handler]:
    """The handlers of the elements that are read by what their attributes say, whatever their tag."""
    special = prose.note_handlers(nodes, note_prefix)
    for node in nodes:
        if node.tag.endswith("math") and formulas.is_math(node):
            special[formulas.math_wrapper(node)] = formulas.mathml
        elif node.attributes.get("class") == "katex":  # any MathML in it comes later, and takes its place
            special[node] = formulas.drawn
        elif node.attributes.get("role") == "heading":
            special[node] = prose.heading
        elif ("role" in node.attributes or "display" in node.style.css) and tables.is_made_table(node):
            special[node] = tables.table
        elif "aria-checked" in node.attributes and node.tag != "input":
            special[node] = embedded.aria_checkbox
        elif (
            node.tag in ("span", "font") and 0 < node.size <= embedded.LONGEST_SYMBOL_RUN and embedded.symbol_font(node)
        ):
            special[node] = embedded.symbol_run
    return special


def _script_gaps(document: LexborHTMLParser, blocks: Sequence[Block]) -> list[Gap]:
    """A gap if the page is an empty shell until a browser runs its scripts."""
    shown = ""
    for block in descend(block for block in blocks if block.role is BODY):
        shown += block.text if isinstance(block, Text) else ""
        if len(shown) > _SHELL_TEXT:
            return []
    if not document.css_first(_PROGRAMS):
        return []
    is_unfilled = any(
        not mount.text(strip=True) and not mount.css_first("img") for mount in document.css(_MOUNT_POINTS)
    )
    if not (is_unfilled or _WAITING.search(shown) or not blocks):
        return []
    cause = "the page shows next to nothing without its scripts, which are not run"
    advice = "open it in a browser, save it once it has loaded, and read that file"
    return [Gap(Omission("scripted content", Reason.UNSUPPORTED, 1, Unit.PARTS, cause, advice))]
