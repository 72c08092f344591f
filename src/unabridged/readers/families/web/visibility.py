"""Gives each element its computed style, and finds the text that a person can't see."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from unabridged.model import spans
from unabridged.readers.families.web import styles
from unabridged.readers.families.web.css import Stylesheets, values
from unabridged.readers.families.web.css.values import BLACK, MEDIUM, STRIKE_LINE, TRANSPARENT, WHITE, Color
from unabridged.readers.families.web.styles import PLAIN, ComputedStyle, Concealment
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node, Page, Visibility, is_checkable, names

# Text of this size in pixels is a speck, and colours that differ by this much of 255 are one.
_UNREADABLE_SIZE, _SAME_COLOR = 1.4, 10
# HTML 15: these have colours of their own. SVG's text is painted by other properties.
_OWN_COLORS = names("a button input select textarea mark dialog svg iframe")
_PRESENTATIONAL = names("body font table thead tbody tr td th")
_COLORING = names("color text bgcolor background size")
_PICTURES = names("img picture video svg canvas")
_SCREEN_READER = re.compile(r"\bsr\b|screen-?_?reader|visually-?_?hidden|assistive|a11y|off-?screen|accessib", re.I)
# Text for a screen reader is a label. More characters than this are text that was hidden.
_LONGEST_LABEL = 150
# What has this share of the text, on a page with scripts, is the page itself before they have run.
_WHOLE_PAGE = 0.75
# The classes by which frameworks strike text, and those by which shops name a former price.
_STRUCK = re.compile(r"(?<!\S)[\w-]*?(?:line-?through|strike-?through|text-strike|crossed-out)(?!\S)", re.I)
_FORMER = re.compile(r"(?<![a-z])(?:old|was|former|Old|Was)(?![a-z])|(?<=[a-z])(?:Old|Was)(?![a-z])|(?i:oldprice)")
_PRICE = re.compile(r"\D{0,8}\d[\d.,\s]*\D{0,5}")
_LONGEST_PRICE = 24

_PANEL = re.compile(
    r"(?<![a-z])(?:tab(?:bed)?[-_]*(?:pane|content|item|block|body)|collaps|accordion|answer|spoiler|slide|carousel)",
    re.IGNORECASE,
)
_GROUP = re.compile(r"(?<![a-z])(?:accordion|faq|tabs|tabbed|toggle|slider|carousel|swiper)", re.IGNORECASE)
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab")
_ID = re.compile(r"[\w-]+")


class _Paint(NamedTuple):
    """The inherited colours and size that decide whether text shows. A colour is None when it is not known."""

    color: Color | None = BLACK
    background: Color | None = WHITE
    size: float = MEDIUM
    is_invisible: bool = False


_UNKNOWN, _UNKNOWN_INVISIBLE = _Paint(None, None), _Paint(None, None, is_invisible=True)


class _Collapsibles:
    """Tells the panels that a person can open, such as tabs and accordions, from text that is hidden."""

    def __init__(self, page: Page, revealed: set[Node]) -> None:
        self._page, self._revealed = page, revealed

    def can_open(self, node: Node) -> bool:
        """Whether a concealed element is such a panel. Words in a sentence, as a tooltip's are, would break into it."""
        parent = node.parent or node
        if node.tag not in BLOCKS and any(isinstance(child, str) and child.strip() for child in _ends(parent)):
            return False
        if node in self._revealed or node.get("role") == "tabpanel" or _PANEL.search(node.get("class")):
            return True
        if node.get("id") in self._controlled:
            return True
        at = parent.index_after(node) - 1
        before = parent.elements[at - 1] if at else None
        if _GROUP.search(parent.get("class")):
            return bool(before) or len(parent.elements) > 1
        return bool(before and _is_control(before))

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that a tab, a button or a handler of clicks names."""
        found: set[str] = set()
        for node in self._page.all_elements:
            for name in node.attributes.keys() & _POINTERS:
                found.update(_ID.findall(node.get(name)))
            if "onclick" in node.attributes:
                found.update(re.findall(r"""['"]#?([\w-]+)['"]""", node.get("onclick")))
            if node.tag == "a" and node.get("href").startswith("#") and self._page.has_scripts:
                found.add(node.get("href")[1:])
        return found - {""}


def resolve(page: Page, stored: Stylesheets | None) -> None:
    """Gives the elements their styles and visibility."""
    collapsibles = _Collapsibles(page, _apply_styles(page, stored))
    _strike_by_name(page)
    lacks_sheet, layered = page.lacks_sheet, _layered(page)
    # The paint of each element, by its `start`. None within what is wholly concealed.
    paints: list[_Paint | None] = [_Paint(None, None) if lacks_sheet else _Paint()]
    known: dict[tuple[int, _Paint], _Paint] = {}
    for node in page.all_elements:
        outer = paint = paints[node.parent.start if node.parent else 0]
        style, attributes = node.style, node.attributes
        if outer and (style.concealment or "hidden" in attributes) and (concealment := _concealment(node)):
            node.visibility = _visibility(node, concealment, page, collapsibles)
            paint = outer if node.visibility in (None, Visibility.SPOKEN) else None
        if outer is None or paint is None:
            paints.append(None)
            continue
        if lacks_sheet and ("class" in attributes or "id" in attributes):
            paint = _UNKNOWN_INVISIBLE if paint.is_invisible else _UNKNOWN
        if node.tag in _OWN_COLORS or (node.tag in _PRESENTATIONAL and not _COLORING.isdisjoint(attributes)):
            paint = _by_markup(node, paint)
        if style is not PLAIN:
            key = id(style), paint
            paint = known.get(key) or known.setdefault(key, _by_style(style, paint))
        if node in layered:
            paint = paint._replace(background=None)
        if paint is not outer and _shows(paint) != _shows(outer):
            if _shows(paint):
                node.visibility = Visibility.SHOWN
            elif _awaits_script(node, page) or (paint.is_invisible and collapsibles.can_open(node)):
                paint = _UNKNOWN
            else:
                node.visibility = Visibility.BLANK
        paints.append(paint)


@lru_cache(maxsize=256)
def _shows(paint: _Paint) -> bool:
    color, background = paint.color, paint.background
    if paint.is_invisible or paint.size <= _UNREADABLE_SIZE:
        return False
    if isinstance(color, tuple) and isinstance(background, tuple):
        return any(abs(one - other) > _SAME_COLOR for one, other in zip(color, background, strict=True))
    return background is None or color not in (background, TRANSPARENT)


def _apply_styles(page: Page, stored: Stylesheets | None) -> set[Node]:
    """Sets each element's style, and returns the elements that a rule shows once a person acts."""
    for node in page.all_elements:
        if attribute := node.attributes.get("style"):
            node.style = styles.of_attribute(attribute)
    if not page.sheets:
        return set()
    from unabridged.readers.families.web.css.cascade import cascade

    found = cascade(page, stored)
    page.lacks_sheet, page.has_unapplied_rules = not found.is_whole, found.is_cut_short
    known: dict[tuple[int, str], ComputedStyle] = {}
    for node, block in zip(found.nodes, found.blocks, strict=True):
        key = id(block), node.get("style")
        node.style = known.get(key) or known.setdefault(key, styles.computed(block, key[1]))
        if STRIKE_LINE in block.normal and _is_price(node):
            _strike(node)
    return found.revealed


def _strike_by_name(page: Page) -> None:
    """Strikes elements by the names of their classes, where the rules for those are not at hand."""
    for node in page.all_elements if page.lacks_sheet or not page.sheets else ():
        if node.size and (classes := node.attributes.get("class")) and "text-decoration-line" not in node.style.css:
            is_struck, is_former = _says_struck(classes)
            if is_struck or (is_former and _is_price(node)):
                _strike(node)


@lru_cache(maxsize=1024)
def _says_struck(classes: str) -> tuple[bool, bool]:
    """Whether they name the line, and whether they name something former."""
    lower = classes.lower()
    if not any(hint in lower for hint in ("through", "strike", "crossed", "old", "was", "former")):  # the quick way out
        return False, False
    return bool(_STRUCK.search(classes)), bool(_FORMER.search(classes))


def _strike(node: Node) -> None:
    node.style = node.style._replace(marks=(*node.style.marks, spans.STRIKE))


def _layered(page: Page) -> set[Node]:
    """The elements whose text may lie over a picture or a painted box that is positioned behind it."""
    return {
        node.parent
        for node in page.all_elements
        if node.style.is_positioned and node.parent and not node.size and _is_painted(node)
    }


def _is_painted(node: Node) -> bool:
    return any(
        inner.tag in _PICTURES or inner.style.has_backdrop or "background-color" in inner.style.css
        for inner in (node, *node.descendants())
    )


def _is_price(node: Node) -> bool:
    return node.size <= _LONGEST_PRICE and bool(_PRICE.fullmatch(node.text().strip()))


def _concealment(node: Node) -> Concealment | None:
    """How the element is concealed, by its style or else by `hidden` (HTML 15.3.1). "until-found" only folds (6.1)."""
    if "hidden" in node.attributes and node.get("hidden") != "until-found" and "display" not in node.style.css:
        return Concealment.UNDRAWN
    return node.style.concealment


def _visibility(node: Node, concealment: Concealment, page: Page, collapsibles: _Collapsibles) -> Visibility | None:
    """The visibility of a concealed element, or None if a person sees it all the same."""
    css = node.style.css
    is_displayed = css.get("display") != "none" and "hidden" not in node.attributes
    is_animated = css.get("transition", "none") != "none" or "translate" in css.get("transform", "")
    if is_displayed and is_animated and concealment is Concealment.UNDRAWN and page.has_scripts:
        return None  # it fades in as the page is scrolled
    if _is_restyled_control(node) or _awaits_script(node, page) or collapsibles.can_open(node):
        return None
    if concealment is Concealment.UNDRAWN:
        return Visibility.HIDDEN
    if _SCREEN_READER.search(f"{node.tag} {node.get('class')}"):
        is_label = node.size <= _LONGEST_LABEL or any(inner.tag == "math" for inner in node.elements)
        return Visibility.SPOKEN if is_label else Visibility.HIDDEN
    return Visibility.HIDDEN if concealment is Concealment.PINHOLE else Visibility.OUT_OF_VIEW


def _is_restyled_control(node: Node) -> bool:
    """Whether it is a check box or list that the page conceals, to draw one of its own with the same state."""
    if node.tag == "select":
        return node.style.concealment is Concealment.PINHOLE
    return node.tag == "input" and is_checkable(node)


def _awaits_script(node: Node, page: Page) -> bool:
    """Whether the element is the whole page, concealed until its scripts run. Nobody publishes a blank page."""
    return node.tag in ("html", "body") or (
        page.has_scripts
        and node.size > _WHOLE_PAGE * page.size
        and any(inner.tag in ("body", "main", "h1", "article") for inner in (node, *node.descendants()))
    )


def _by_markup(node: Node, paint: _Paint) -> _Paint:
    """The paint as the browser's defaults and the presentational attributes leave it (HTML 15.3)."""
    if node.tag in _OWN_COLORS:
        return _Paint(None, paint.background if node.tag == "a" else None, paint.size, paint.is_invisible)
    color, background = node.get("color" if node.tag == "font" else "text"), node.get("bgcolor")
    return _Paint(
        _legacy_color(color) if color else paint.color,
        None if "background" in node.attributes else _legacy_color(background) if background else paint.background,
        MEDIUM if "size" in node.attributes else paint.size,
        paint.is_invisible,
    )


def _legacy_color(value: str) -> Color | None:
    """Parses the colour in an attribute, where the "#" may be left out (HTML 2.3.6)."""
    value = value.strip().lower()
    return values.color(f"#{value}") or values.color(value)


def _by_style(style: ComputedStyle, paint: _Paint) -> _Paint:
    css = style.css
    color, background, size, is_invisible = paint
    written = css.get("-webkit-text-fill-color") or css.get("color", "inherit")
    if written not in ("inherit", "currentcolor", "unset"):
        color = values.color(written)
    if style.is_positioned or "dark" in css.get("color-scheme", ""):
        background = None
    written = css.get("background-color", TRANSPARENT)
    if written not in ("inherit", "initial", "unset", "none") and (own := values.color(written)) != TRANSPARENT:
        background = own
    if "font-size" in css and css["font-size"] != "inherit":
        size = MEDIUM if (given := values.pixels(css["font-size"], size)) is None or given < 0 else given
    if css.get("visibility") in ("visible", "hidden", "collapse"):
        is_invisible = css["visibility"] != "visible"
    return _Paint(color, None if style.has_backdrop else background, size, is_invisible)


def _ends(parent: Node) -> list[Node | str]:
    """The start and the end of its content, which are enough to tell a sentence."""
    return [*parent.children[:3], *parent.children[-3:]]


def _is_control(node: Node) -> bool:
    """Whether it is a heading or a button that opens what follows it."""
    inside = node.elements[:2] if node.tag in HEADINGS else ()
    if any("aria-expanded" in near.attributes for near in (node, *inside)):
        return True
    return node.tag in ("button", "dt", *HEADINGS) and bool(
        _GROUP.search(node.get("class")) or _PANEL.search(node.get("class"))
    )
