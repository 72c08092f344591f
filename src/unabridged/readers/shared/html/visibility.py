"""Gives each element its computed style, and finds the text that a person can't see."""

import re
from typing import NamedTuple

from unabridged.readers.shared import spans
from unabridged.readers.shared.html import styles
from unabridged.readers.shared.html.css import Stylesheets, values
from unabridged.readers.shared.html.css.values import BLACK, MEDIUM, STRIKE_LINE, TRANSPARENT, WHITE, Color
from unabridged.readers.shared.html.folds import Folds
from unabridged.readers.shared.html.styles import PLAIN, ComputedStyle, Concealment
from unabridged.readers.shared.html.tree import Node, Page, Visibility, is_tick, names

# Text of this size in pixels is a speck, and colours that differ by this much of 255 are one.
_SPECK, _SAME_COLOR = 1.4, 10
# HTML 15: these have colours of their own. SVG's text is painted by other properties.
_OWN_COLORS = names("a button input select textarea mark dialog svg iframe")
_PRESENTATIONAL = names("body font table thead tbody tr td th")
_PICTURES = names("img picture video svg canvas")
_SCREEN_READER = re.compile(r"\bsr\b|screen-?_?reader|visually-?_?hidden|assistive|a11y|off-?screen|accessib", re.I)
# Text for a screen reader is a label. More characters than this are text that was hidden.
_LONGEST_LABEL = 150
# What has this share of the text, on a page with scripts, is the page itself before they have run.
_WHOLE_PAGE = 0.75
# The classes by which frameworks strike text, and those by which shops name a former price.
_STRUCK = re.compile(r"(?:^|\s)[\w-]*?(?:line-?through|strike-?through|text-strike|crossed-out)(?!\S)", re.I)
_FORMER = re.compile(r"(?<![a-z])(?:old|was|former|Old|Was)(?![a-z])|(?<=[a-z])(?:Old|Was)(?![a-z])|(?i:oldprice)")
_PRICE = re.compile(r"\D{0,8}\d[\d.,\s]*\D{0,5}")
_LONGEST_PRICE = 24


class _Ink(NamedTuple):
    """What text inherits that bears on whether it shows. A colour is None when it is not known."""

    color: Color | None = BLACK
    ground: Color | None = WHITE
    size: float = MEDIUM
    is_invisible: bool = False

    def shows(self) -> bool:
        color, ground = self.color, self.ground
        if self.is_invisible or self.size <= _SPECK:
            return False
        if isinstance(color, tuple) and isinstance(ground, tuple):
            return any(abs(one - other) > _SAME_COLOR for one, other in zip(color, ground, strict=True))
        return ground is None or color not in (ground, TRANSPARENT)


def resolve(page: Page, stored: Stylesheets | None) -> None:
    """Sets the `style` and the `visibility` of each element."""
    revealed = _apply_styles(page, stored)
    folds = Folds(page, revealed)
    first = _Ink(None, None) if page.lacks_sheet else _Ink()
    # For each element, by its `start`: its ink, and whether its text shows. None within what is wholly concealed.
    states: list[tuple[_Ink, bool] | None] = [(first, True)]
    inked: dict[tuple[int, _Ink], _Ink] = {}
    layered = _layered(page)
    for node in page.page:
        outer = states[node.parent.start if node.parent else 0]
        is_plain = not node.attributes and node.style is PLAIN and node.tag not in _OWN_COLORS
        if outer is None or (is_plain and node not in layered):
            states.append(outer)
            continue
        if (concealment := _concealment(node)) and (visibility := _visibility(node, concealment, page, folds)):
            node.visibility = visibility
            if visibility is not Visibility.SPOKEN:
                states.append(None)
                continue
        ink = _inherited(node, outer[0], page.lacks_sheet)
        if node.style is not PLAIN:
            key = id(node.style), ink
            ink = inked.get(key) or inked.setdefault(key, _inked(ink, node.style))
        ink = ink._replace(ground=None) if node in layered else ink
        shows = outer[1] if ink == outer[0] else ink.shows()
        if outer[1] and not shows and (_awaits_script(node, page) or (ink.is_invisible and folds.opens(node))):
            ink, shows = _Ink(None, None), True
        if shows != outer[1]:
            node.visibility = Visibility.SHOWN if shows else Visibility.BLANK
        states.append((ink, shows))


def _apply_styles(page: Page, stored: Stylesheets | None) -> set[Node]:
    """Gives the elements that a rule shows once a person acts."""
    for node in page.page:
        if attribute := node.attributes.get("style"):
            node.style = styles.of_attribute(attribute)
    revealed: set[Node] = set()
    if page.sheets:
        from unabridged.readers.shared.html.css.cascade import cascade

        found = cascade(page, stored)
        page.lacks_sheet, page.has_unapplied_rules, revealed = not found.is_whole, found.is_cut_short, found.revealed
        known: dict[tuple[int, str], ComputedStyle] = {}
        for node, block in found.blocks.items():
            key = id(block), node.get("style")
            node.style = known.get(key) or known.setdefault(key, styles.computed(block, key[1]))
    named: dict[str, tuple[bool, bool]] = {}
    for node in page.page:
        is_struck = is_former = False
        if (page.lacks_sheet or not page.sheets) and (classes := node.attributes.get("class")):
            if classes not in named:
                named[classes] = bool(_STRUCK.search(classes)), bool(_FORMER.search(classes))
            is_struck, is_former = named[classes] if "text-decoration-line" not in node.style.css else (False, False)
        if is_struck or ((is_former or STRIKE_LINE in node.style.css) and _is_price(node)):
            node.style = node.style._replace(marks=(*node.style.marks, spans.STRIKE))
    return revealed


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
    return (
        page.has_scripts
        and node.size > _WHOLE_PAGE * page.size
        and any(inner.tag in ("body", "main", "h1", "article") for inner in (node, *node.descendants()))
    )


def _inherited(node: Node, ink: _Ink, lacks_sheet: bool) -> _Ink:
    """The ink before the element's own style: what the browser, old attributes or a missing sheet make of it."""
    attributes = node.attributes
    if lacks_sheet and ("class" in attributes or "id" in attributes):
        ink = _Ink(None, None, MEDIUM, ink.is_invisible)
    if node.tag in _OWN_COLORS:
        return ink._replace(color=None, ground=ink.ground if node.tag == "a" else None)
    if node.tag in _PRESENTATIONAL:
        if color := attributes.get("color" if node.tag == "font" else "text"):
            ink = ink._replace(color=_legacy_color(color))
        if ground := attributes.get("bgcolor"):
            ink = ink._replace(ground=_legacy_color(ground))
        if "background" in attributes:
            ink = ink._replace(ground=None)
        if node.tag == "font" and "size" in attributes:
            ink = ink._replace(size=MEDIUM)
    return ink


def _legacy_color(value: str) -> Color | None:
    """HTML 2.3.6: the "#" may be left out."""
    value = value.strip().lower()
    return values.color(f"#{value}") or values.color(value)


def _inked(ink: _Ink, style: ComputedStyle) -> _Ink:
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
