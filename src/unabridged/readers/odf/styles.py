"""Styles with all that they inherit (16.2), and the lengths that they are written in."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import islice

from unabridged.model import Appearance, spans
from unabridged.parsers.odf import DRAW, FO, HREF, OFFICE, STYLE, TEXT, integer
from unabridged.parsers.symbol_fonts import is_symbol_font
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.colors import CLEAR, WHITE, blends, from_hex, topmost
from unabridged.readers.families.word.styles import Purpose, heading_level, is_prose_font, plain_name, purpose_of

_LENGTH = re.compile(r"\s*(-?\d{0,9}\.?\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_NUMBER = re.compile(r"-?\d*\.?\d+")
_ESCAPE = re.compile(r"_([0-9a-f]{2})_")
_FAMILY, _NAME = STYLE + "family", STYLE + "name"
_BOLD = ("bold", "600", "700", "800", "900")
_EMPHASIS = (FO + "font-weight", FO + "font-style")
_STRIKE_STYLE, _STRIKE_TYPE = STYLE + "text-line-through-style", STYLE + "text-line-through-type"
_COLOR, _AUTOMATIC_COLOR, _BACKGROUND = FO + "color", STYLE + "use-window-font-color", FO + "background-color"
#: Each of these, at any other value, may make text visible whatever its colour.
_EFFECTS = {FO + "text-shadow": "none", STYLE + "text-outline": "false", STYLE + "font-relief": "none"}
#: Keys of our own among a style's values. The background of its text has the same attribute as that of its box.
_HIGHLIGHT, _PICTURE = "highlight", "background picture"
#: Built-in styles of LibreOffice that Word lacks.
_PURPOSES = {"teletype": Purpose.CODE, "citation": Purpose.TEXT}
_USUAL_SIZE = "12pt"
LEVELS = 10
#: No page is a millionth as large. Beyond it, sums of lengths may be infinite.
_MOST_POINTS = 1e12


def points(length: str | None) -> float | None:
    found = _LENGTH.match(length or "")
    size = float(found[1]) * _POINTS[found[2]] if found else None
    return size if size is None or abs(size) < _MOST_POINTS else None


class Style:
    """A style of any family, with all that it inherits."""

    def __init__(self, values: Mapping[str, str], purpose: Purpose = Purpose.TEXT, level: int = 0) -> None:
        #: The attributes of the style and of all its sets of properties.
        self.values = values
        self.purpose = purpose
        self.level = level  # in the outline, counted from 1
        self.font = _font(values)

    @cached_property
    def marks(self) -> tuple[spans.Style, ...]:
        get = self.values.get
        position = get(STYLE + "text-position", "")
        rise = float(found[0]) if position and (found := _NUMBER.match(position)) else 0
        tests = {
            spans.BOLD: get(FO + "font-weight") in _BOLD,
            spans.ITALIC: get(FO + "font-style") in ("italic", "oblique"),
            spans.STRIKE: (get(_STRIKE_STYLE) or get(_STRIKE_TYPE, "none")) != "none",
            spans.HIDDEN: get(TEXT + "display") == "none",
            spans.SUPERSCRIPT: position.startswith("super") or rise > 0,
            spans.SUBSCRIPT: position.startswith("sub") or rise < 0,
            spans.CODE: self.purpose is Purpose.CODE and not is_prose_font(self.font),
        }
        return tuple(mark for mark, holds in tests.items() if holds)

    @cached_property
    def appearance(self) -> Appearance:
        get = self.values.get
        return Appearance(
            points(get(FO + "font-size")) or 0,
            self.font.rstrip("0123456789"),
            "" if get(_AUTOMATIC_COLOR) == "true" or get(_COLOR) == "#000000" else get(_COLOR, ""),
            get(STYLE + "text-underline-style", "none") != "none",
            get(FO + "text-transform") == "uppercase" or get(FO + "font-variant") == "small-caps",
            get(FO + "text-align") == "center",
            starts_page=get(FO + "break-before") == "page",
        )

    @cached_property
    def paint(self) -> int | None:
        """The background of its paragraph, cell, shape or page."""
        get = self.values.get
        fill, color = get(DRAW + "fill", "none"), get(_BACKGROUND, "transparent")
        if get(_PICTURE) or fill not in ("none", "solid"):
            return None
        if fill == "none" and color == "transparent":
            return CLEAR
        is_opaque = get(DRAW + "opacity", "100%") == "100%" and get(STYLE + "background-transparency", "0%") == "0%"
        return from_hex(get(DRAW + "fill-color") if fill == "solid" else color) if is_opaque else None

    @cached_property
    def is_invisible(self) -> bool | None:
        """Whether its text has the colour of its own background. None for white text that has none."""
        get = self.values.get
        if _COLOR not in self.values or get(_AUTOMATIC_COLOR) == "true":
            return False
        if any(get(name, usual) != usual for name, usual in _EFFECTS.items()):
            return False
        color, highlight = from_hex(get(_COLOR)), get(_HIGHLIGHT, "transparent")
        backdrop = topmost(CLEAR if highlight == "transparent" else from_hex(highlight), self.paint)
        return None if backdrop == CLEAR and blends(color, WHITE) else blends(color, backdrop)

    @cached_property
    def inheritable(self) -> "Style":
        """The part of a shape's or cell's style that strikes or colours the text in it."""
        names = (_STRIKE_STYLE, _STRIKE_TYPE, _COLOR, _AUTOMATIC_COLOR, _HIGHLIGHT, *_EFFECTS)
        values = {name: self.values[name] for name in names if name in self.values}
        return Style(values) if values else PLAIN

    @cached_property
    def symbol_font(self) -> str:
        # LibreOffice numbers the declarations of one font: Symbol, Symbol1.
        return self.font and next(filter(is_symbol_font, (self.font, self.font[:-1])), "")

    @cached_property
    def without_emphasis(self) -> "Style":
        """This style without bold and italics, since a bold heading stresses none of its words."""
        return Style({key: value for key, value in self.values.items() if key not in _EMPHASIS}, self.purpose)


def _font(values: Mapping[str, str]) -> str:
    return (values.get(STYLE + "font-name") or values.get(FO + "font-family", "")).strip("'\"")


PLAIN = Style({})


class Styles:
    """The common styles, and the automatic ones of one XML document: 3.15.3 gives each document its own."""

    def __init__(self, common: Element, own: Element) -> None:
        holders = [*common.iterchildren(OFFICE + "styles"), *own.iterchildren(OFFICE + "automatic-styles")]
        self.definitions: dict[tuple[str, str], Element] = {
            (element.get(_FAMILY) or _kind(element), element.get(_NAME, "")): element
            for holder in holders
            for element in holder
        }
        self.outline = common.find(f"{OFFICE}styles/{TEXT}outline-style")
        self._styles: dict[tuple[str, str], Style] = {}
        self._mixed: dict[tuple[Style, Style], Style] = {}

    def get(self, family: str, name: str | None) -> Style:
        return (self._styles.get((family, name)) or self._resolve(family, name)) if name else PLAIN

    def appearance(self, main_run: Style) -> Appearance:
        """The appearance of a paragraph whose main run has this style."""
        return self.within(self._default, main_run).appearance

    @cached_property
    def _default(self) -> Style:
        return _derived(Style({FO + "font-size": _USUAL_SIZE}), "", self.definitions.get(("paragraph", "")))

    def language(self, paragraph: Element) -> str:
        """The language at the start of a paragraph."""
        first = () if paragraph.text else islice(paragraph.iterchildren(TEXT + "span"), 1)
        styles = [self.get("text", span.get(TEXT + "style-name")) for span in first]
        styles.append(self.get("paragraph", paragraph.get(TEXT + "style-name")))
        styles.append(self._default)
        for values in (style.values for style in styles):
            if (language := values.get(FO + "language", "none")) not in ("none", "zxx"):
                return f"{language}-{values.get(FO + 'country', '')}"
        return ""

    def within(self, outer: Style, inner: Style) -> Style:
        """The style of a span, over that of the paragraph or span around it."""
        if (outer, inner) not in self._mixed:
            purpose = Purpose.CODE if inner.purpose is Purpose.CODE else outer.purpose
            inherited = {key: value for key, value in outer.values.items() if not (inner.font and "}font-name" in key)}
            if inner.purpose is Purpose.CODE:
                inherited = {key: value for key, value in inherited.items() if value.strip("'\"") != outer.font}
            self._mixed[outer, inner] = Style({**inherited, **inner.values}, purpose)
        return self._mixed[outer, inner]

    def _resolve(self, family: str, name: str) -> Style:
        chain: dict[str, Element | None] = {}
        at: str | None = name
        while at and at not in chain and (family, at) not in self._styles:
            chain[at] = element = self.definitions.get((family, at))
            at = None if element is None else element.get(STYLE + "parent-style-name")
        style = self._styles.get((family, at or ""), PLAIN)
        for key, element in reversed(chain.items()):
            style = self._styles[family, key] = _derived(style, key, element)
        return style


def _kind(element: Element) -> str:
    """What stands for the family of a style that has none."""
    return "data" if ":datastyle:" in (tag := tag_of(element)) else tag.rpartition("}")[2]


def _derived(base: Style, key: str, element: Element | None) -> Style:
    """A style, from its base and its own element. An undefined built-in style is known by its name."""
    name = plain_name(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), key))
    own: dict[str, str] = {}
    for holder in () if element is None else (element, *element):
        values = dict(holder.items())
        if holder.tag == STYLE + "text-properties":
            if _BACKGROUND in values:
                values[_HIGHLIGHT] = values.pop(_BACKGROUND)
            if _COLOR in values:
                values.setdefault(_AUTOMATIC_COLOR, "false")
        elif holder is not element and len(holder):
            for picture in holder.iterchildren(STYLE + "background-image"):
                values[_PICTURE] = "true" if len(picture) or picture.get(HREF) else ""
        own |= values
    purpose = _PURPOSES.get(name) or purpose_of(name, base.purpose)
    if base.purpose is Purpose.TITLE and element is not None and _is_automatic(element):
        purpose = base.purpose
    if purpose is Purpose.CODE and base.purpose is not purpose and is_prose_font(_font({**base.values, **own})):
        own[STYLE + "font-name"] = "monospace"  # only a font that is set over a code style makes prose of it
    outline = own.get(STYLE + "default-outline-level")
    level = heading_level(name) or (base.level if outline is None else min(integer(outline, 0), LEVELS))
    return Style({**base.values, **own}, purpose, level)


def _is_automatic(style: Element) -> bool:
    return next(style.iterancestors(OFFICE + "automatic-styles"), None) is not None
