"""An element's computed style: the little of CSS that changes what a page says."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from unabridged.model import spans
from unabridged.model.spans import Style
from unabridged.readers.families.web.css.values import (
    BACKDROP,
    MEDIUM,
    STRIKE_LINE,
    DeclarationBlock,
    Declarations,
    declarations,
    pixels,
)

_OF_TAG = {
    **dict.fromkeys(("b", "strong", "dt", "summary", "legend"), spans.BOLD),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var"), spans.ITALIC),
    **dict.fromkeys(("s", "strike", "del"), spans.STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), spans.CODE),
    "sup": spans.SUPERSCRIPT,
    "sub": spans.SUBSCRIPT,
}
MARKING_TAGS = frozenset(_OF_TAG)
SCRIPTS = (spans.SUPERSCRIPT, spans.SUBSCRIPT)
BOLD_WEIGHTS = ("bold", "600", "700", "800", "900")
# A property, the values that turn a style on, and those that turn it off.
_OF_PROPERTY = (
    ("font-weight", BOLD_WEIGHTS, ("normal", "400"), spans.BOLD),
    ("font-style", ("italic", "oblique"), ("normal",), spans.ITALIC),
)
_OWN_LINE = ("block", "flex", "grid", "list-item")
_OWN_BOX = (*_OWN_LINE, "table", "table-row", "table-cell")
_LAYS_OUT = ("flex", "grid", "inline-flex", "inline-grid")
_BEHIND_TEXT = ("background-image", "text-shadow", "-webkit-text-stroke", "filter", "mix-blend-mode")
_POSITIONED = ("absolute", "fixed")
# In pixels. A shift of less than this only lines text up; small text needs less to be a superscript.
_RAISED, _RAISED_IF_SMALL, _MOST_RAISED, _SMALL_TEXT = 4, 1.5, 24, 13.4
# In pixels. Layouts and carousels move boxes in the flow by a few screens, so those must go further.
_OFF_PAGE, _OFF_PAGE_IN_FLOW = 500, 4999
_FAINTEST = 0.02
_NO_SCALE = re.compile(r"scale[xy]?\(\s*0(?:\.0+)?\s*[,)]")
_TRANSLATION = re.compile(r"translate(?:[xy]|3d)?\(\s*([^\s,)]++)")
_NO_AREA = re.compile(r"inset\((?:[5-9]\d|100)%\)|circle\(0[a-z%]*\)")
_RECTANGLE = re.compile(r"rect\(\s*([^\s,]++)[\s,]++([^\s,]++)[\s,]++([^\s,]++)[\s,]++([^\s,)]++)")


class Concealment(Enum):
    """How an element keeps all that it holds from being seen."""

    UNDRAWN = auto()  # not displayed, or see-through
    PINHOLE = auto()  # in a box of one pixel, as text for screen readers is
    REMOVED = auto()  # clipped away, or moved off the page


class ComputedStyle(NamedTuple):
    """An element's declarations, and what they do to its text."""

    css: Declarations
    #: The marks that it gives its text, and those of the text around it that it undoes.
    marks: tuple[Style, ...] = ()
    unmarks: tuple[Style, ...] = ()
    #: Whether it breaks the line, and whether it only stands apart from the words beside it.
    has_own_line: bool = False
    has_own_box: bool = False
    #: Whether each of its children has a box of its own.
    lays_out: bool = False
    is_positioned: bool = False
    #: Whether there is something behind its text that is no plain colour.
    has_backdrop: bool = False
    concealment: Concealment | None = None


PLAIN = ComputedStyle({})
_NO_RULES = DeclarationBlock({}, {})


@lru_cache(maxsize=1024)
def of_attribute(style: str) -> ComputedStyle:
    return computed(_NO_RULES, style)


def computed(rules: DeclarationBlock, attribute: str) -> ComputedStyle:
    """The style that the style sheets' rules and a `style` attribute give together (CSS Cascade 5, 6.1)."""
    own = declarations(attribute) if attribute else _NO_RULES
    css = {**rules.normal, **own.normal, **rules.important, **own.important}
    display = css.get("display", "")
    marks = [style for name, on, _, style in _OF_PROPERTY if css.get(name, "").startswith(on)]
    unmarks = [style for name, _, off, style in _OF_PROPERTY if css.get(name) in off]
    if "line-through" in css.get("text-decoration-line", ""):
        marks.append(spans.STRIKE)
    elif display.startswith("inline-") and css.get("text-decoration-line") == "none":
        unmarks.append(spans.STRIKE)  # CSS Text Decoration 3, 2.1: only a box of its own escapes the line
    is_floated = css.get("float", "none") != "none"  # as a drop cap is
    return ComputedStyle(
        css,
        (*marks, *_script(css)),
        tuple(unmarks),
        # A sheet's blocks often stand side by side, in a layout that is not followed here.
        has_own_line=display in _OWN_LINE and display == own.normal.get("display", own.important.get("display")),
        has_own_box=display in _OWN_BOX and not is_floated,
        lays_out=display in _LAYS_OUT,
        is_positioned=css.get("position") in _POSITIONED,
        has_backdrop=BACKDROP in css
        or "inset" in css.get("box-shadow", "")
        or any(css.get(name, "none") != "none" for name in _BEHIND_TEXT),
        concealment=_concealment(css),
    )


def _script(css: Declarations) -> tuple[Style, ...]:
    align = css.get("vertical-align", "")
    variant = css.get("font-variant-position") or css.get("font-variant", "")
    features = css.get("font-feature-settings", "")
    if "super" in (align, variant) or "sups" in features:
        return (spans.SUPERSCRIPT,)
    if "sub" in (align, variant) or "subs" in features:
        return (spans.SUBSCRIPT,)
    size = css.get("font-size", "")
    is_small = size.endswith(("small", "smaller")) or (pixels(size) or MEDIUM) <= _SMALL_TEXT
    rise = pixels(align) or 0
    if css.get("position") == "relative":
        rise += -(pixels(css.get("top", "")) or 0) or pixels(css.get("bottom", "")) or 0
    if is_small and align in ("top", "text-top") and not css.get("display", "inline").startswith("inline-"):
        rise = _RAISED
    if not (_RAISED_IF_SMALL if is_small else _RAISED) <= abs(rise) <= _MOST_RAISED:
        return ()
    return (spans.SUPERSCRIPT if rise > 0 else spans.SUBSCRIPT,)


def _concealment(css: Declarations) -> Concealment | None:
    if css.get("display") == "none" or css.get("content-visibility") == "hidden":
        return Concealment.UNDRAWN
    if css.get("animation", "none") != "none":  # it is on its way in
        return None
    opacity, transform = pixels(css.get("opacity", "1"), 1), css.get("transform", "")
    if (opacity is not None and opacity <= _FAINTEST) or _NO_SCALE.search(transform):
        return Concealment.UNDRAWN
    sizes = [pixels(css[name]) for name in ("width", "height", "max-width", "max-height") if name in css]
    is_pinhole = sizes.count(1) > 1
    # A box that keeps its proportions has no height but its padding.
    is_padded = any(pixels(css.get(name, "0")) != 0 for name in ("padding-top", "padding-bottom"))
    is_shut = css.get("overflow") in ("hidden", "clip") and (is_pinhole or (0 in sizes and not is_padded))
    if is_shut or _is_clipped(css) or _is_off_page(css):
        return Concealment.PINHOLE if is_pinhole else Concealment.REMOVED
    return None


def _is_clipped(css: Declarations) -> bool:
    """Whether the box is clipped to nothing. CSS Masking 1: `clip` applies only to one that is positioned."""
    if css.get("position") in _POSITIONED and (found := _RECTANGLE.match(css.get("clip", ""))):
        top, right, bottom, left = map(pixels, found.groups())
        return (top is not None and top == bottom) or (left is not None and left == right)
    return bool(_NO_AREA.match(css.get("clip-path", "")))


def _is_off_page(css: Declarations) -> bool:
    def beyond(limit: float, *values: str) -> bool:
        return any(value[:1] == "-" and (pixels(value) or 0) <= -limit for value in values)

    position = css.get("position")
    offsets = [css[side] for side in ("left", "top", "right") if side in css]
    shifts = [css.get("margin-left", ""), css.get("margin-top", ""), *_TRANSLATION.findall(css.get("transform", ""))]
    if beyond(_OFF_PAGE_IN_FLOW, *shifts, *(offsets if position == "relative" else ())):
        return True
    # Words that are indented away from a background picture are the words in that picture.
    is_indented = beyond(_OFF_PAGE, css.get("text-indent", "")) and css.get("background-image", "none") == "none"
    return is_indented or (position in _POSITIONED and beyond(_OFF_PAGE, *offsets))


def marks_in(tag: str, style: ComputedStyle, outer: tuple[Style, ...], *, is_inline: bool) -> tuple[Style, ...]:
    """The marks of the text in an element, given those around it."""
    own = _OF_TAG.get(tag)
    if style is PLAIN:
        return (*outer, own) if own and own not in outer else outer
    if tag in ("s", "strike") and style.css.get("text-decoration-line") == "none" and STRIKE_LINE not in style.css:
        own = None
    found = (*outer, own) if own and own not in outer else outer
    for mark in style.marks:
        if mark not in found and (mark not in SCRIPTS or (is_inline and own not in SCRIPTS)):
            found = (*found, mark)
    return tuple([mark for mark in found if mark not in style.unmarks]) if style.unmarks else found
