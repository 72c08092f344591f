"""Turns a tree into blocks, by a table of the handler for each tag. An element without one gives its content."""

from unabridged.limits import Limits
from unabridged.model import Block
from unabridged.readers.families.web import embedded, lists, prose, tables
from unabridged.readers.families.web.flow import Context, Flow
from unabridged.readers.families.web.tree import HEADINGS, Page
from unabridged.readers.families.web.walk import Handler, Pictures, Walker

_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(HEADINGS, prose.heading),
    **dict.fromkeys(lists.TAGS, lists.html_list),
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
    "li": lists.list_item,
    "p": prose.paragraph,
    "q": prose.quoted,
    "script": embedded.tex_script,
    "select": embedded.choice,
    "svg": embedded.drawing,
    "table": tables.table,
    "textarea": embedded.text_area,
}


def blocks_of(root: Page, limits: Limits, picture: Pictures | None, base: str, note_prefix: str = "") -> list[Block]:
    nodes = root.descendants()
    special = prose.note_handlers(nodes, note_prefix)
    for node in nodes:
        if node.tag.endswith("math") and embedded.is_math(node):
            special[embedded.math_wrapper(node)] = embedded.equation
        elif node.attributes.get("role") == "heading":
            special[node] = prose.heading
        elif "aria-checked" in node.attributes and node.tag != "input":
            special[node] = embedded.aria_checkbox
        elif (
            node.tag in ("span", "font") and 0 < node.size <= embedded.LONGEST_SYMBOL_RUN and embedded.symbol_font(node)
        ):
            special[node] = embedded.symbol_run
    walker = Walker(_HANDLERS, special, limits, picture, base, root.lacks_sheet, Flow())
    walker.element(root, Context())
    return walker.flow.finish()
