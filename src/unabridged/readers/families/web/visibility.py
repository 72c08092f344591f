"""Gives each element its computed style, and finds the text that a person can't see."""

import re
from functools import lru_cache
from typing import NamedTuple

from unabridged.model import spans
from unabridged.readers.families.web import styles
from unabridged.readers.families.web.css import Stylesheets, values
from unabridged.readers.families.web.css.values import BLACK, MEDIUM, STRIKE_LINE, TRANSPARENT, WHITE, Color
from unabridged.readers.families.web.folds import Folds
from unabridged.readers.families.web.styles import PLAIN, ComputedStyle, Concealment
from unabridged.readers.families.web.tree import Node, Page, Visibility, is_tick, names

# Text of this size in pixels is a speck, and colours that differ by this much of 255 are one.
_SPECK, _SAME_COLOR = 1.4, 10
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


class _Ink(NamedTuple):
    """What text inherits that bears on whether it shows. A colour is None when it is not known."""

    color: Color | None = BLACK
    ground: Color | None = WHITE
    size: float = MEDIUM
    is_invisible: bool = False


_UNKNOWN, _UNKNOWN_INVISIBLE = _Ink(None, None), _Ink(None, None, is_invisible=True)


def resolve(page: Page, stored: Stylesheets | None) -> None:
    """Sets the `style` and the `visibility` of each element."""
    folds = Folds(page, _apply_styles(page, stored))
    _strike_by_name(page)
    lacks_sheet, layered = page.lacks_sheet, _layered(page)
    # The ink of each element, by its `start`. None within what is wholly concealed.
    inks: list[_Ink | None] = [_Ink(None, None) if lacks_sheet else _Ink()]
    known: dict[tuple[int, _Ink], _Ink] = {}
    for node in page.page:
        outer = ink = inks[node.parent.start if node.parent else 0]
        style, attributes = node.style, node.attributes
        if outer and (style.concealment or "hidden" in attributes) and (concealment := _concealment(node)):
            node.visibility = _visibility(node, concealment, page, folds)
            ink = outer if node.visibility in (None, Visibility.SPOKEN) else None
        if outer is None or ink is None:
            inks.append(None)
            continue
        if lacks_sheet and ("class" in attributes or "id" in attributes):
            ink = _UNKNOWN_INVISIBLE if ink.is_invisible else _UNKNOWN
        if node.tag in _OWN_COLORS or (node.tag in _PRESENTATIONAL and not _COLORING.isdisjoint(attributes)):
            ink = _by_markup(node, ink)
        if style is not PLAIN:
            key = id(style), ink
            ink = known.get(key) or known.setdefault(key, _by_style(style, ink))
        if node in layered:
            ink = ink._replace(ground=None)
        if ink is not outer and _shows(ink) != _shows(outer):
            if _shows(ink):
                node.visibility = Visibility.SHOWN
            elif _awaits_script(node, page) or (ink.is_invisible and folds.opens(node)):
                ink = _UNKNOWN
            else:
                node.visibility = Visibility.BLANK
        inks.append(ink)


@lru_cache(maxsize=256)
def _shows(ink: _Ink) -> bool:
    color, ground = ink.color, ink.ground
    if ink.is_invisible or ink.size <= _SPECK:
        return False
    if isinstance(color, tuple) and isinstance(ground, tuple):
        return any(abs(one - other) > _SAME_COLOR for one, other in zip(color, ground, strict=True))
    return ground is None or color not in (ground, TRANSPARENT)


def _apply_styles(page: Page, stored: Stylesheets | None) -> set[Node]:
    """Gives the elements that a rule shows once a person acts."""
    for node in page.page:
        if attribute := node.attributes.get("style"):
            node.style = styles.of_attribute(attribute)
    if not page.sheets:
        return set()
    from unabridged.readers.families.web.css.cascade import cascade

    found = cascade(page, stored)
    page.lacks_sheet, page.has_unapplied_rules = not found.is_whole, found.is_cut_short
    known: dict[tuple[int, str], ComputedStyle] = {}
    for node, block in found.blocks.items():
        key = id(block), node.get("style")
        node.style = known.get(key) or known.setdefault(key, styles.computed(block, key[1]))
        if STRIKE_LINE in block.normal and _is_price(node):
            _strike(node)
    return found.revealed


def _strike_by_name(page: Page) -> None:
    """Where the rule for a class is not at hand, its name may tell."""
    for node in page.page if page.lacks_sheet or not page.sheets else ():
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
        for node in page.page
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
    """HTML 15.3.1: `hidden` is a default that a style overrides. "until-found" only folds away (HTML 6.1)."""
    if "hidden" in node.attributes and node.get("hidden") != "until-found" and "display" not in node.style.css:
        return Concealment.UNDRAWN
    return node.style.concealment


def _visibility(node: Node, concealment: Concealment, page: Page, folds: Folds) -> Visibility | None:
    """None for what a person sees all the same."""
    css = node.style.css
    is_displayed = css.get("display") != "none" and "hidden" not in node.attributes
    is_animated = css.get("transition", "none") != "none" or "translate" in css.get("transform", "")
    if is_displayed and is_animated and concealment is Concealment.UNDRAWN and page.has_scripts:
        return None  # it fades in as the page is scrolled
    if _is_restyled_control(node) or _awaits_script(node, page) or folds.opens(node):
        return None
    if concealment is Concealment.UNDRAWN:
        return Visibility.HIDDEN
    if _SCREEN_READER.search(f"{node.tag} {node.get('class')}"):
        is_label = node.size <= _LONGEST_LABEL or any(inner.tag == "math" for inner in node.elements)
        return Visibility.SPOKEN if is_label else Visibility.HIDDEN
    return Visibility.HIDDEN if concealment is Concealment.PINHOLE else Visibility.OUT_OF_VIEW


def _is_restyled_control(node: Node) -> bool:
    """Pages conceal a check box or a list, and draw one of their own design that has its state."""
    if node.tag == "select":
        return node.style.concealment is Concealment.PINHOLE
    return node.tag == "input" and is_tick(node)


def _awaits_script(node: Node, page: Page) -> bool:
    """Nobody publishes a blank page, so one that is concealed whole has only lost its scripts."""
    return node.tag in ("html", "body") or (
        page.has_scripts
        and node.size > _WHOLE_PAGE * page.size
        and any(inner.tag in ("body", "main", "h1", "article") for inner in (node, *node.descendants()))
    )


def _by_markup(node: Node, ink: _Ink) -> _Ink:
    """The ink as the browser's defaults and the presentational attributes leave it (HTML 15.3)."""
    if node.tag in _OWN_COLORS:
        return _Ink(None, ink.ground if node.tag == "a" else None, ink.size, ink.is_invisible)
    color, ground = node.get("color" if node.tag == "font" else "text"), node.get("bgcolor")
    return _Ink(
        _legacy_color(color) if color else ink.color,
        None if "background" in node.attributes else _legacy_color(ground) if ground else ink.ground,
        MEDIUM if "size" in node.attributes else ink.size,
        ink.is_invisible,
    )


def _legacy_color(value: str) -> Color | None:
    """HTML 2.3.6: the "#" may be left out."""
    value = value.strip().lower()
    return values.color(f"#{value}") or values.color(value)


def _by_style(style: ComputedStyle, ink: _Ink) -> _Ink:
    css = style.css
    color, ground, size, is_invisible = ink
    written = css.get("-webkit-text-fill-color") or css.get("color", "inherit")
    if written not in ("inherit", "currentcolor", "unset"):
        color = values.color(written)
    if style.is_positioned or "dark" in css.get("color-scheme", ""):
        ground = None
    written = css.get("background-color", TRANSPARENT)
    if written not in ("inherit", "initial", "unset", "none") and (own := values.color(written)) != TRANSPARENT:
        ground = own
    if "font-size" in css and css["font-size"] != "inherit":
        size = MEDIUM if (given := values.pixels(css["font-size"], size)) is None or given < 0 else given
    if css.get("visibility") in ("visible", "hidden", "collapse"):
        is_invisible = css["visibility"] != "visible"
    return _Ink(color, None if style.has_backdrop else ground, size, is_invisible)
