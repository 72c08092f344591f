"""Handlers for headings, paragraphs, links, quotations, code, footnotes and lists, also those that Word saves."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import unquote, urljoin

from unabridged.model import Code, Mark, Note, Quotation, spans
from unabridged.readers.families.web.flow import Context, OpenItem
from unabridged.readers.families.web.tree import BLOCKS, Node, Visibility
from unabridged.readers.families.web.walk import Handler, Walker, role_of
from unabridged.readers.families.word.numbering import format_number

# HTML 4.5.15 suggests "language-"; the others are those of Sphinx, GitHub, SyntaxHighlighter and pandoc.
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode\s+(?!sourceCode))([\w+#]+)"
)
_NO_LANGUAGE = ("default", "none", "text", "plaintext")
_ANCHOR = re.compile(r"[^\W_][\w.-]{1,59}")
_SERIAL = re.compile(r"\d{4}|^(?:id[mp]?|h\.|calibre)[\d_]|^[0-9a-f-]{8,}$")
_UNSEEN = (Visibility.HIDDEN, Visibility.BLANK, Visibility.OUT_OF_VIEW)
_PERMALINK_SIGNS = frozenset("¶#§🔗⚓\uf0c1\u200b")

_NOTE = re.compile(r"(?:^|\s|doc-|mso-element:\s*)(?:foot|end|rear)note(?![\w-])")
_REFERENCE = re.compile(r"noteref|mso-(?:foot|end)note-id")
_WAY_BACK = re.compile(r"backlink|mso-(?:foot|end)note-id")

LIST_TAGS = ("ul", "ol", "menu", "dir")
# By the `type` attribute, and by the CSS property `list-style-type`.
_LIST_FORMATS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    **dict.fromkeys(("1", "decimal"), "decimal"),
    **dict.fromkeys(("none", "disc", "circle", "square"), "bullet"),
    "decimal-leading-zero": "decimalZero",
}
_WORD_LEVEL = re.compile(r"level(\d)")


def heading(walker: Walker, node: Node, context: Context) -> None:
    level = node.number("aria-level", int(node.tag[1]) if node.tag[1:].isdigit() else 2)
    walker.flow.end()
    walker.children(node, context._replace(heading=max(level, 1), label=_word_label(node), anchor=_anchor(node)))
    walker.flow.end()


def _anchor(heading: Node) -> str:
    """The name that links to the heading use, if a person could type it. A program's serial numbers are passed over."""
    parent = heading.parent
    opens_section = parent and (parent.tag == "section" or parent.get("class").startswith("sect"))
    section = [parent] if parent and opens_section and parent.size and _first_text(parent) is heading else []
    names = (node.get("id") or node.get("name") for node in (heading, *section, *heading.elements))
    return next((name for name in names if _ANCHOR.fullmatch(name) and not _SERIAL.search(name)), "")


def _first_text(node: Node) -> Node | None:
    return next((child for child in node.children if isinstance(child, Node) and child.size), None)


def paragraph(walker: Walker, node: Node, context: Context) -> None:
    if item := _word_item(node):
        context = context._replace(item=item)
    walker.children(node, context)


def line_break(walker: Walker, node: Node, context: Context) -> None:
    walker.flow.break_line(context)


def link(walker: Walker, node: Node, context: Context) -> None:
    href = node.get("href").strip()
    if node.size == 1 and href.startswith("#") and node.text().strip() in _PERMALINK_SIGNS:
        return
    if href not in ("", "#") and not href.lower().startswith(("javascript:", "data:")):
        context = context.styled(spans.link(resolved(walker, href)))
    walker.children(node, context)


def resolved(walker: Walker, href: str) -> str:
    href = href if href.isprintable() else re.sub(r"[\t\n\r]", "", href)  # URL Standard, 4.4
    if walker.base and not href.startswith(("#", "http:", "https:")):
        with suppress(ValueError):
            return urljoin(walker.base, href)
    return href


def quoted(walker: Walker, node: Node, context: Context) -> None:
    walker.flow.write("“", context)
    walker.children(node, context)
    walker.flow.write("”", context)


def change(walker: Walker, node: Node, context: Context) -> None:
    """Reads `ins` and `del`. Word's are pending tracked changes, and others are shown as a browser shows them."""
    author = unquote(node.get("cite").removeprefix("mailto:"))
    if not node.parent or node.parent.get("class") not in ("msoIns", "msoDel"):
        walker.children(node, context)
    elif node.tag == "ins":
        walker.children(node, context.styled((Mark.INSERTED, "", author)))
    else:
        walker.flow.point(Mark.DELETED, re.sub(r"\s+", " ", node.text()), context, author)


def set_apart(walker: Walker, node: Node, context: Context) -> None:
    """Reads an element in the line that has a box of its own, such as a button, with a space on each side."""
    walker.flow.space(context)
    walker.children(node, context)
    walker.flow.space(context)


def quotation(walker: Walker, node: Node, context: Context) -> None:
    if blocks := walker.blocks(node, context):
        walker.flow.add(Quotation(blocks), role_of(blocks, context))


def code(walker: Walker, node: Node, context: Context) -> None:
    """Reads a code listing. It can't hold marks, so one that is hidden or has struck text is read as lines of text."""
    inside, lines = node.descendants(), context._replace(white_space="pre")
    is_struck = any(inner.tag in ("s", "strike", "del") or spans.STRIKE in inner.style.marks for inner in inside)
    if is_struck or spans.HIDDEN in context.styles or spans.STRIKE in context.styles:
        walker.children(node, lines)
        return
    left_out: list[Node] = []
    if text := "".join(_verbatim(node, left_out)).replace("\xa0", " ").strip("\n").rstrip():
        walker.flow.add(Code(text, language=_language(node)), context.role)
    for inner in left_out:
        walker.element(inner, lines)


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


def note_handlers(nodes: Sequence[Node], prefix: str) -> dict[Node, Handler]:
    """Handlers for the footnotes and endnotes that the same file refers to, and for the links to and from them.

    EPUB, DPUB-ARIA and Word each mark them in their own way. Other notes stay in the flow.
    """
    references = [node for node in nodes if node.tag == "a" and _REFERENCE.search(_semantics(node))]
    targets = {node.get("id"): node for node in nodes if "id" in node.attributes} if references else {}
    found: dict[Node, Handler] = {}
    refs: dict[Node, str] = {}
    for reference in references:
        name = reference.get("href").removeprefix("#")
        note = targets.get(name) or targets.get(name.removeprefix("_"))  # Word links "#_ftn1" to "ftn1"
        if note and _is_note(note):
            found[reference] = partial(_reference, refs.setdefault(note, f"{prefix}{len(refs) + 1}"))
    for note, ref in refs.items():
        found[note] = partial(_note, ref)
        for link in note.descendants():
            if link.tag == "a" and link not in found and _WAY_BACK.search(_semantics(link)):
                link.children = []
    return found


def _semantics(node: Node) -> str:
    return f"{node.get('epub:type')} {node.get('role')} {node.get('style')}"


def _is_note(node: Node) -> bool:
    return node.tag in ("li", "aside") or (node.tag in ("div", "p", "section") and bool(_NOTE.search(_semantics(node))))


def _reference(ref: str, walker: Walker, node: Node, context: Context) -> None:
    walker.flow.point(Mark.NOTE, ref, context)


def _note(ref: str, walker: Walker, node: Node, context: Context) -> None:
    blocks = walker.blocks(node, context)
    walker.flow.add(Note(blocks, ref=ref), role_of(blocks, context))


def html_list(walker: Walker, node: Node, context: Context) -> None:
    """Reads a list and numbers its items (HTML 4.4.5 and 4.4.8). One directly in another is nested, as in browsers."""
    depth = sum(above.tag in LIST_TAGS for above in node.ancestors())
    style = _list_format(node, "decimal" if node.tag == "ol" else "bullet")
    step = -1 if "reversed" in node.attributes else 1
    number = node.number("start", 1 if step > 0 else sum(child.tag == "li" for child in node.elements))
    for child in node.children:
        if isinstance(child, str):
            walker.flow.write(child, context)
        elif child.tag == "li":
            number = child.number("value", number)
            walker.element(
                child, context._replace(item=OpenItem(depth, _item_label(number, _list_format(child, style))))
            )
            number += step
        else:
            walker.element(child, context)


def list_item(walker: Walker, node: Node, context: Context) -> None:
    if node.parent and node.parent.tag not in LIST_TAGS:
        depth = sum(above.tag in LIST_TAGS for above in node.ancestors())
        context = context._replace(item=OpenItem(max(depth - 1, 0), ""))
    walker.children(node, context)


def _list_format(node: Node, default: str) -> str:
    """The format of a list's numbers. A sheet's `none` is ignored, since the sheet mostly draws its own instead."""
    named = node.style.css.get("list-style-type", "").split()
    is_own = "list-style" in node.get("style").lower()
    formats = (
        _LIST_FORMATS[name]
        for name in (*named, node.get("type"))
        if name in _LIST_FORMATS and (is_own or name != "none")
    )
    return next(formats, default)


def _item_label(number: int, style: str) -> str:
    if style == "bullet":
        return ""
    if number < 1 or not style.endswith("Letter"):
        return f"{format_number(number, style) if number > 0 else number}."
    letters = ""
    while number:  # CSS Counter Styles 3, 3.1.4: after z come aa and ab
        number, last = divmod(number - 1, 26)
        letters = format_number(last + 1, style) + letters
    return letters + "."


def _word_item(node: Node) -> OpenItem | None:
    level = _WORD_LEVEL.search(node.style.css.get("mso-list", ""))
    return OpenItem(max(int(level[1]) - 1, 0), _word_label(node)) if level else None


def _word_label(node: Node) -> str:
    """The label that Word writes out for browsers. A bullet is one character of a symbol font."""
    for inner in node.descendants():
        if inner.style.css.get("mso-list") == "ignore":
            label = inner.text().strip()
            return label if len(label) > 1 or label.isdigit() else ""
    return ""
