"""Headings, paragraphs, links, quotations and code."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urljoin

from unabridged.model import Code, Mark, Quotation, spans
from unabridged.readers.families.web import lists
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.tree import BLOCKS, Node, Visibility
from unabridged.readers.families.web.walk import Walk, role_of

# HTML 4.5.15 suggests "language-"; the others are those of Sphinx, GitHub, SyntaxHighlighter and pandoc.
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode\s+(?!sourceCode))([\w+#]+)"
)
_NO_LANGUAGE = ("default", "none", "text", "plaintext")
_ANCHOR = re.compile(r"[^\W_][\w.-]{1,59}")
_SERIAL = re.compile(r"\d{4}|^(?:id[mp]?|h\.|calibre)[\d_]|^[0-9a-f-]{8,}$")
_UNSEEN = (Visibility.HIDDEN, Visibility.BLANK, Visibility.OUT_OF_VIEW)
_PERMALINK_SIGNS = frozenset("¶#§🔗⚓\uf0c1\u200b")


def heading(walk: Walk, node: Node, context: Context) -> None:
    level = node.number("aria-level", int(node.tag[1]) if node.tag[1:].isdigit() else 2)
    walk.flow.end()
    walk.children(node, context._replace(heading=max(level, 1), label=lists.word_label(node), anchor=_anchor(node)))
    walk.flow.end()


def _anchor(heading: Node) -> str:
    """The name that links to the heading use, if a person could type it. A program's serial numbers are passed over."""
    parent = heading.parent
    opens_section = parent and (parent.tag == "section" or parent.get("class").startswith("sect"))
    section = [parent] if parent and opens_section and parent.size and _first_text(parent) is heading else []
    names = (node.get("id") or node.get("name") for node in (heading, *section, *heading.elements))
    return next((name for name in names if _ANCHOR.fullmatch(name) and not _SERIAL.search(name)), "")


def _first_text(node: Node) -> Node | None:
    return next((child for child in node.children if isinstance(child, Node) and child.size), None)


def paragraph(walk: Walk, node: Node, context: Context) -> None:
    if item := lists.word_item(node):
        context = context._replace(item=item)
    walk.children(node, context)


def line_break(walk: Walk, node: Node, context: Context) -> None:
    walk.flow.break_line(context)


def link(walk: Walk, node: Node, context: Context) -> None:
    href = node.get("href").strip()
    if node.size == 1 and href.startswith("#") and node.text().strip() in _PERMALINK_SIGNS:
        return
    if href not in ("", "#") and not href.lower().startswith(("javascript:", "data:")):
        context = context.styled(spans.link(resolved(walk, href)))
    walk.children(node, context)


def resolved(walk: Walk, href: str) -> str:
    href = href if href.isprintable() else re.sub(r"[\t\n\r]", "", href)  # URL Standard, 4.4
    if walk.base and not href.startswith(("#", "http:", "https:")):
        with suppress(ValueError):
            return urljoin(walk.base, href)
    return href


def quoted(walk: Walk, node: Node, context: Context) -> None:
    walk.flow.write("“", context)
    walk.children(node, context)
    walk.flow.write("”", context)


def change(walk: Walk, node: Node, context: Context) -> None:
    """Word's tracked changes are pending. Other edits are settled, and are shown as a browser shows them."""
    author = unquote(node.get("cite").removeprefix("mailto:"))
    if not node.parent or node.parent.get("class") not in ("msoIns", "msoDel"):
        walk.children(node, context)
    elif node.tag == "ins":
        walk.children(node, context.styled((Mark.INSERTED, "", author)))
    else:
        walk.flow.point(Mark.DELETED, re.sub(r"\s+", " ", node.text()), context, author)


def set_apart(walk: Walk, node: Node, context: Context) -> None:
    """An element in the line that has a box of its own, as a button has."""
    walk.flow.space(context)
    walk.children(node, context)
    walk.flow.space(context)


def quotation(walk: Walk, node: Node, context: Context) -> None:
    if blocks := walk.blocks(node, context):
        walk.flow.add(Quotation(blocks), role_of(blocks, context))


def code(walk: Walk, node: Node, context: Context) -> None:
    """A listing can't hold marks, so one that is hidden, or has struck text, is read as lines of text."""
    inside, lines = node.descendants(), context._replace(white_space="pre")
    is_struck = any(inner.tag in ("s", "strike", "del") or spans.STRIKE in inner.style.marks for inner in inside)
    if is_struck or spans.HIDDEN in context.styles or spans.STRIKE in context.styles:
        walk.children(node, lines)
        return
    left_out: list[Node] = []
    if text := "".join(_verbatim(node, left_out)).replace("\xa0", " ").strip("\n").rstrip():
        walk.flow.add(Code(text, language=_language(node)), context.role)
    for inner in left_out:
        walk.element(inner, lines)


def _verbatim(node: Node, left_out: list[Node]) -> Iterator[str]:
    """The text that is seen. Pictures and the rest are added to `left_out`."""
    last = "\n"
    for child in node.children:
        if isinstance(child, Node) and (child.tag == "img" or (child.size and child.visibility in _UNSEEN)):
            left_out.append(child)
            continue
        text = child if isinstance(child, str) else "\n" if child.tag == "br" else "".join(_verbatim(child, left_out))
        if isinstance(child, Node) and child.tag in BLOCKS:
            text = ("" if last.endswith("\n") else "\n") + text.removesuffix("\n") + "\n"
        last = text or last
        yield text


def _language(node: Node) -> str:
    for near in (*node.elements[:1], node, *list(node.ancestors())[:2]):
        found = _LANGUAGE.search(near.get("class"))
        if name := near.get("data-lang") or near.get("data-language") or (found[1] if found else ""):
            return "" if name in _NO_LANGUAGE else name
    return ""
