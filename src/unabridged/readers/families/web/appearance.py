"""Works out how a page's paragraphs are set, from the styles that their elements inherit."""

from bisect import bisect_right
from collections.abc import Iterable

from unabridged.model import BODY, Appearance, Text
from unabridged.readers.families.web.css.values import (
    BLACK,
    MEDIUM,
    SHEET_FAMILY,
    SHEET_STYLE,
    SHEET_WEIGHT,
    color,
    pixels,
)
from unabridged.readers.families.web.styles import BOLD_WEIGHTS, PLAIN
from unabridged.readers.families.web.tree import BLOCKS, Node, Page, names

_POINTS_IN_PIXEL = 0.75
_USUAL = Appearance(MEDIUM * _POINTS_IN_PIXEL)
#: CSS Fonts 4, 2.5, in points. From the second on they are also the sizes 1 to 7 of the `font` element.
_NAMED_SIZES = {
    "xx-small": 7, "x-small": 7.5, "small": 10, "medium": 12, "large": 13.5, "x-large": 18, "xx-large": 24,
    "xxx-large": 36,
}  # fmt: skip
_FONT_SIZES = [*_NAMED_SIZES.values()]
#: As shares of the size around them, by tag (HTML 15.3) or by the value of `font-size`.
_SCALES = {"h1": 2, "h2": 1.5, "h3": 1.17, "big": 1.2, "larger": 1.2, "small": 0.83, "smaller": 0.83}
_SETTING_TAGS = frozenset({*_SCALES, "u", "center", "font", "table"})
_LABELS = names("address button caption cite dt figcaption label legend summary time")
_PAGE_BREAKS = ("always", "page", "left", "right")


def set_appearances(holders: Iterable[tuple[Text, Node]], root: Page) -> None:
    """Gives each block the appearance of the element that holds its main run, or of its last word in a table.

    A label gets none, as it is no heading however it is set.
    """
    known: dict[Node, Appearance | None] = {}
    words: dict[Node, dict[str, Node]] = {}
    breaks, page = _page_breaks(root), 0
    for block, element in holders:
        if block.role is BODY:
            holder = element
            if element.tag == "table":
                holder = (words.get(element) or words.setdefault(element, _last_words(element))).get(
                    _last_word(block.text), element
                )
            block.appearance = _appearance(holder, known)
            if block.appearance and breaks and (own_page := bisect_right(breaks, element.start)) > page:
                block.appearance, page = block.appearance._replace(starts_page=True), own_page


def _last_words(table: Node) -> dict[str, Node]:
    """The elements of a table, by the last word of each text in them."""
    return {_last_word(text): node for node in table.descendants() for text in node.children if isinstance(text, str)}


def _last_word(text: str) -> str:
    return "".join(text.rsplit(None, 1)[-1:])


def _page_breaks(root: Page) -> list[int]:
    """The `start` of the first element of each printed page."""
    breaks = []
    for node in root.all_elements:
        if css := node.style.css:
            if "break-before" in css and css["break-before"] in _PAGE_BREAKS:
                breaks.append(node.start)
            if "break-after" in css and css["break-after"] in _PAGE_BREAKS:
                breaks.append(node.end + 1)
    return sorted(breaks)


def _appearance(node: Node, known: dict[Node, Appearance | None]) -> Appearance | None:
    if node not in known:
        found = _appearance(node.parent, known) if node.parent else _USUAL
        if node.tag in _LABELS:
            found = None
        elif found and (node.style is not PLAIN or node.tag in _SETTING_TAGS or "align" in node.attributes):
            found = _within(node, found)
        known[node] = found
    return known[node]


def _within(node: Node, outer: Appearance) -> Appearance:
    css, tag = node.style.css, node.tag
    face = css.get("font-family") or css.get(SHEET_FAMILY) or (node.get("face").lower() if tag == "font" else "")
    paint = css.get("color") or (node.get("color").lower() if tag == "font" else "")
    alignment = css.get("text-align") or node.get("align").lower() or ("center" if tag == "center" else "")
    centred = outer.centred
    if tag == "table":  # its alignment places the table, and that of the text around it does not reach its cells
        centred = False
    elif alignment and tag in BLOCKS:
        centred = alignment == "center"
    return Appearance(
        _size(node, outer.size),
        face.partition(",")[0].strip("'\" ") if face and face != "inherit" else outer.face,
        outer.color if paint in ("", "inherit") else "" if (parsed := color(paint)) == BLACK else str(parsed),
        outer.underlined or tag == "u" or "underline" in css.get("text-decoration-line", ""),
        outer.capitals or css.get("text-transform") == "uppercase" or css.get("font-variant") == "small-caps",
        centred,
        css[SHEET_WEIGHT].startswith(BOLD_WEIGHTS) if SHEET_WEIGHT in css else outer.bold and "font-weight" not in css,
        css[SHEET_STYLE] == "italic" if SHEET_STYLE in css else outer.italic and "font-style" not in css,
    )


def _size(node: Node, outer: float) -> float:
    """An element's size of type, to half a point."""
    if written := node.style.css.get("font-size"):
        length = pixels(written, outer / _POINTS_IN_PIXEL)
        size = length * _POINTS_IN_PIXEL if length else _NAMED_SIZES.get(written, outer * _SCALES.get(written, 1))
    elif node.tag == "font" and (given := node.get("size").strip()):
        number = node.number("size", 3) + (3 if given[0] in "+-" else 0)
        size = _FONT_SIZES[min(max(number, 1), len(_FONT_SIZES) - 1)]
    else:
        size = outer * _SCALES.get(node.tag, 1)
    return round(min(size, _FONT_SIZES[-1] * 10) * 2) / 2
