"""Handlers for what is not prose: pictures, media, frames, form controls and symbol fonts."""

import binascii
import re
from dataclasses import replace
from urllib.parse import unquote_to_bytes

from unabridged.model import Figure, Gap, Omission, Reason, Role, Unit, spans
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.prose import resolved, set_apart
from unabridged.readers.families.web.styles import ComputedStyle
from unabridged.readers.families.web.tree import Node, Visibility, is_checkable
from unabridged.readers.families.web.walk import Walker

# An image that is no wider or no higher than this, in pixels, is a spacer or a tracker.
_SPACER_PIXELS = 2
_NO_ROOM = re.compile(r"0[a-z%]*|[12]px")
# Programs fill in a missing description with the name of the file.
_FILE_NAME = re.compile(r"\S+\.(?:jpe?g|png|gif|webp|svg)|(?:[^\s_-]+[_-]+){3,}[^\s_-]+", re.IGNORECASE)
_NO_PAGE = ("about:", "javascript:", "data:")
_CHECK_SIGNS = {"checkbox": "☐☒", "radio": "○◉"}
_PARTLY_CHECKED = "⊟"
_APART = ComputedStyle({}, has_own_box=True)
_VALUE_NOT_SHOWN = ("hidden", "password", "image", "file", "submit", "reset", "button")

#: A longer run is text with a wrong font, which browsers show in another.
LONGEST_SYMBOL_RUN = 3
_SYMBOL_FONT = re.compile(r"""[\s"']*(symbol|webdings|wingdings(?: [23])?)["']?\s*(?:,|$)""", re.IGNORECASE)


def image(walker: Walker, node: Node, context: Context) -> None:
    alt, address = " ".join(node.get("alt").split()), node.get("src").strip()
    if min(node.number("width", 100), node.number("height", 100)) <= _SPACER_PIXELS:
        # A mail shows at its end the stored pictures that its body does not place.
        if walker.picture and address and (stored := walker.picture(address)):
            walker.flow.beside(stored, Context(Role.BOILERPLATE))
        return
    if alt and not alt.isascii() and not any(map(str.isalnum, alt)):  # an emoji
        walker.flow.write(alt, context)
        return
    is_decoration = not alt and ("alt" in node.attributes or not address)  # HTML 4.8.4.4
    alt = "" if _FILE_NAME.fullmatch(alt) else alt
    if stored := _stored(walker, address):
        _show(walker, node, replace(stored, alt=alt or stored.alt), context)
    elif not is_decoration:
        walker.flow.beside(Figure(alt, name="" if address.startswith("data:") else address), context)


def _show(walker: Walker, node: Node, stored: Figure, context: Context) -> None:
    """Adds a stored picture. One that is not displayed is hidden, and so is any text in it."""
    may_be_hidden = context.role is Role.BODY and spans.HIDDEN in context.styles
    is_hidden = may_be_hidden and any(map(_hides_pictures, (node, *node.ancestors())))
    is_hidden |= context.role is Role.BODY and _is_shrunk(node)
    walker.flow.beside(stored, Context(Role.HIDDEN) if is_hidden else context)


def _is_shrunk(node: Node) -> bool:
    """Whether its style leaves a picture no room. Unlike text, it does not overflow."""
    css = node.style.css
    sizes = (css[name] for name in ("width", "height", "max-width", "max-height") if name in css)
    return any(_NO_ROOM.fullmatch(size) for size in sizes) and "min-width" not in css and "min-height" not in css


def _hides_pictures(node: Node) -> bool:
    """A colour or a size of type hides only text. Mails often set `font-size: 0` around a picture."""
    is_concealed = node.visibility in (Visibility.HIDDEN, Visibility.OUT_OF_VIEW)
    return is_concealed or node.style.css.get("visibility") in ("hidden", "collapse")


def _stored(walker: Walker, address: str) -> Figure | None:
    return _inline_data(address) or (walker.picture(address) if walker.picture and address else None)


def _inline_data(address: str) -> Figure | None:
    """The picture in a `data:` URL (RFC 2397)."""
    if address[:5].lower() != "data:":
        return None
    head, _, body = address[5:].partition(",")
    data = unquote_to_bytes(body)
    try:
        data = binascii.a2b_base64(data + b"==") if head.lower().endswith(";base64") else data
    except binascii.Error:
        return None
    return Figure("", head.partition(";")[0].lower(), len(data), read=lambda: data)


def media(walker: Walker, node: Node, context: Context) -> None:
    """Reads a video or sound as a figure.

    The element's content is only for browsers that can't play it (HTML 4.8.8).
    """
    file = next((inner for inner in (node, *node.elements) if inner.get("src")), node)
    media_type = file.get("type") if file.get("type").startswith(node.tag) else f"{node.tag}/*"
    figure = _stored(walker, file.get("src")) or Figure("", media_type, name=file.get("src"))
    walker.flow.beside(replace(figure, alt=node.get("title") or node.get("aria-label")), context)


def drawing(walker: Walker, node: Node, context: Context) -> None:
    """Reads the text of an SVG drawing, and its label as a figure."""
    if node.get("role") == "img" and node.get("aria-label"):
        walker.flow.beside(Figure(node.get("aria-label"), "image/svg+xml"), context)
    walker.children(node, context)


def drawn_image(walker: Walker, node: Node, context: Context) -> None:
    """Reads SVG's `image`, in which books wrap their covers."""
    address = node.get("href") or node.get("xlink:href")
    if stored := _stored(walker, address):
        _show(walker, node, replace(stored), context)


def inline_frame(walker: Walker, node: Node, context: Context) -> None:
    """Reads an `iframe`: its content if that is in `srcdoc`, and else a link to the other page."""
    address = node.get("src").strip()
    is_seen = min(node.number("width", 100), node.number("height", 100)) > _SPACER_PIXELS
    if node.children:
        walker.children(node, context)
    elif address and is_seen and spans.HIDDEN not in context.styles and not address.startswith(_NO_PAGE):
        styles = (spans.GENERATED, spans.link(resolved(walker, address)))
        walker.flow.end()
        walker.flow.write("embedded page", Context(context.role, styles))
        walker.flow.end()


def frame(walker: Walker, node: Node, context: Context) -> None:
    cause = f"its content is in another file, {node.get('src')}"
    walker.flow.add(Gap(Omission("frame", Reason.UNSUPPORTED, 1, Unit.PARTS, cause, "read that file")), context.role)


def field(walker: Walker, node: Node, context: Context) -> None:
    kind = node.get("type").lower()
    if kind in _CHECK_SIGNS:
        _value(walker, _CHECK_SIGNS[kind]["checked" in node.attributes or node.get("aria-checked") == "true"], context)
    elif kind not in _VALUE_NOT_SHOWN:
        _value(walker, node.get("value"), context)


def aria_checkbox(walker: Walker, node: Node, context: Context) -> None:
    """A check box, switch or radio button that is made of other elements (WAI-ARIA 1.2, `aria-checked`)."""
    state = node.get("aria-checked").lower()
    if not any(inner.tag == "input" and is_checkable(inner) for inner in node.descendants()):
        signs = _CHECK_SIGNS["radio" if node.get("role").endswith("radio") else "checkbox"]
        _value(walker, _PARTLY_CHECKED if state == "mixed" else signs[state == "true"], context)
        if not node.text().strip():
            _value(walker, node.get("aria-label"), context)
    walker.children(node, context)


def xbrl_header(walker: Walker, node: Node, context: Context) -> None:
    """Sets aside a filing's contexts, units and undisplayed facts, which are for programs (Inline XBRL 1.1, 8)."""
    for inner in node.descendants():
        inner.style = _APART
    walker.set_aside(walker.blocks(node, Context()), "XBRL header")


def choice(walker: Walker, node: Node, context: Context) -> None:
    """Reads a list's chosen options. With none, a drop-down list shows its first (HTML 4.10.7)."""
    options = [option for option in node.descendants() if option.tag == "option"]
    chosen = [option for option in options if "selected" in option.attributes]
    shown = chosen or ([] if "multiple" in node.attributes else options[:1])
    _value(walker, ", ".join(option.text().strip() for option in shown), context)


def text_area(walker: Walker, node: Node, context: Context) -> None:
    set_apart(walker, node, context._replace(white_space="pre-wrap"))


def _value(walker: Walker, text: str, context: Context) -> None:
    walker.flow.write(f" {text} ", context.styled(spans.GENERATED))


def symbol_font(node: Node) -> str:
    """The symbol font that the element itself names, if it does."""
    found = _SYMBOL_FONT.match(node.style.css.get("font-family") or node.get("face"))
    return found[1] if found else ""


def symbol_run(walker: Walker, node: Node, context: Context) -> None:
    """Reads signs in a symbol font, such as the check boxes that filings and Word's pages set in Wingdings."""
    from unabridged.parsers.symbol_fonts import symbol_text

    walker.flow.write(symbol_text(node.text(), symbol_font(node)), context.styled(spans.GENERATED))
