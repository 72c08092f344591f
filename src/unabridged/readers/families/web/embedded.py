"""Pictures, media, frames and the controls of forms."""

import binascii
import re
from dataclasses import replace
from urllib.parse import unquote_to_bytes

from unabridged.model import Figure, Gap, Omission, Reason, Unit, spans
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.prose import resolved, set_apart
from unabridged.readers.families.web.styles import ComputedStyle
from unabridged.readers.families.web.tree import Node, is_tick
from unabridged.readers.families.web.walk import Walk

# An image that is no wider or no higher than this, in pixels, is a spacer or a tracker.
_SPACER_PIXELS = 2
# Programs fill in a missing description with the name of the file.
_FILE_NAME = re.compile(r"\S+\.(?:jpe?g|png|gif|webp|svg)|(?:[^\s_-]+[_-]+){3,}[^\s_-]+", re.IGNORECASE)
_NO_PAGE = ("about:", "javascript:", "data:")
_TICKS = {"checkbox": "☐☒", "radio": "○◉"}
_PARTLY_TICKED = "⊟"
_APART = ComputedStyle({}, has_own_box=True)
_VALUE_NOT_SHOWN = ("hidden", "password", "image", "file", "submit", "reset", "button")


def image(walk: Walk, node: Node, context: Context) -> None:
    if min(node.number("width", 100), node.number("height", 100)) <= _SPACER_PIXELS:
        return
    alt, address = " ".join(node.get("alt").split()), node.get("src").strip()
    if alt and not alt.isascii() and not any(map(str.isalnum, alt)):  # an emoji
        walk.flow.write(alt, context)
        return
    is_decoration = not alt and ("alt" in node.attributes or not address)  # HTML 4.8.4.4
    alt = "" if _FILE_NAME.fullmatch(alt) else alt
    if stored := _stored(walk, address):
        walk.flow.beside(replace(stored, alt=alt or stored.alt), context)
    elif not is_decoration:
        walk.flow.beside(Figure(alt, name="" if address.startswith("data:") else address), context)


def _stored(walk: Walk, address: str) -> Figure | None:
    return _inline_data(address) or (walk.picture(address) if walk.picture and address else None)


def _inline_data(address: str) -> Figure | None:
    """RFC 2397."""
    if address[:5].lower() != "data:":
        return None
    head, _, body = address[5:].partition(",")
    data = unquote_to_bytes(body)
    try:
        data = binascii.a2b_base64(data + b"==") if head.lower().endswith(";base64") else data
    except binascii.Error:
        return None
    return Figure("", head.partition(";")[0].lower(), len(data), read=lambda: data)


def media(walk: Walk, node: Node, context: Context) -> None:
    """The element's content is only for browsers that can't play it (HTML 4.8.8)."""
    file = next((inner for inner in (node, *node.elements) if inner.get("src")), node)
    media_type = file.get("type") if file.get("type").startswith(node.tag) else f"{node.tag}/*"
    figure = _stored(walk, file.get("src")) or Figure("", media_type, name=file.get("src"))
    walk.flow.beside(replace(figure, alt=node.get("title") or node.get("aria-label")), context)


def drawing(walk: Walk, node: Node, context: Context) -> None:
    """SVG: its text is read, and each `text` element is set apart."""
    if node.get("role") == "img" and node.get("aria-label"):
        walk.flow.beside(Figure(node.get("aria-label"), "image/svg+xml"), context)
    walk.children(node, context)


def drawn_image(walk: Walk, node: Node, context: Context) -> None:
    """SVG's `image`, in which books wrap their covers."""
    address = node.get("href") or node.get("xlink:href")
    if stored := _stored(walk, address):
        walk.flow.beside(replace(stored), context)


def inline_frame(walk: Walk, node: Node, context: Context) -> None:
    """Another page, which this one only links to, unless it holds it in `srcdoc`."""
    address = node.get("src").strip()
    is_seen = min(node.number("width", 100), node.number("height", 100)) > _SPACER_PIXELS
    if node.children:
        walk.children(node, context)
    elif address and is_seen and spans.HIDDEN not in context.styles and not address.startswith(_NO_PAGE):
        styles = (spans.GENERATED, spans.link(resolved(walk, address)))
        walk.flow.end()
        walk.flow.write("embedded page", Context(context.role, styles))
        walk.flow.end()


def frame(walk: Walk, node: Node, context: Context) -> None:
    cause = f"its content is in another file, {node.get('src')}"
    walk.flow.add(Gap(Omission("frame", Reason.UNSUPPORTED, 1, Unit.PARTS, cause, "read that file")), context.role)


def field(walk: Walk, node: Node, context: Context) -> None:
    kind = node.get("type").lower()
    if kind in _TICKS:
        _value(walk, _TICKS[kind]["checked" in node.attributes or node.get("aria-checked") == "true"], context)
    elif kind not in _VALUE_NOT_SHOWN:
        _value(walk, node.get("value"), context)


def drawn_tick(walk: Walk, node: Node, context: Context) -> None:
    """A check box, switch or radio button that is made of other elements (WAI-ARIA 1.2, `aria-checked`)."""
    state = node.get("aria-checked").lower()
    if not any(inner.tag == "input" and is_tick(inner) for inner in node.descendants()):
        signs = _TICKS["radio" if node.get("role").endswith("radio") else "checkbox"]
        _value(walk, _PARTLY_TICKED if state == "mixed" else signs[state == "true"], context)
        if not node.text().strip():
            _value(walk, node.get("aria-label"), context)
    walk.children(node, context)


def xbrl_header(walk: Walk, node: Node, context: Context) -> None:
    """Inline XBRL 1.1, 8: a filing's contexts, units and undisplayed facts, which are for programs."""
    for inner in node.descendants():
        inner.style = _APART
    walk.set_aside(walk.blocks(node, Context()), "XBRL header")


def choice(walk: Walk, node: Node, context: Context) -> None:
    """The chosen options. With none, a drop-down list shows its first (HTML 4.10.7)."""
    options = [option for option in node.descendants() if option.tag == "option"]
    chosen = [option for option in options if "selected" in option.attributes]
    shown = chosen or ([] if "multiple" in node.attributes else options[:1])
    _value(walk, ", ".join(option.text().strip() for option in shown), context)


def text_area(walk: Walk, node: Node, context: Context) -> None:
    set_apart(walk, node, context._replace(white_space="pre-wrap"))


def _value(walk: Walk, text: str, context: Context) -> None:
    walk.flow.write(f" {text} ", context.styled(spans.GENERATED))
