"""Parses CSS declarations, and the lengths and colours in them."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

#: Values in lower case, by property. Shorthands are given as their longhands.
Declarations = Mapping[str, str]
#: Red, green and blue; or else the colour as it is written, which equals only itself.
Color = tuple[float, ...] | str

WHITE, BLACK, TRANSPARENT = (255, 255, 255), (0, 0, 0), "transparent"
#: The usual size of text, in pixels.
MEDIUM = 16.0
#: The window in which a page is taken to be seen, in pixels.
WIDTH, HEIGHT = 1280, 800

#: Properties of our own, for an element whose `::before` or `::after` draws a line through it, or a ground behind it.
STRIKE_LINE, BACKDROP = "::line", "::backdrop"
#: Likewise for the font that a style sheet gives, as opposed to a `style` attribute.
SHEET_WEIGHT, SHEET_STYLE, SHEET_FAMILY = "::weight", "::style", "::family"

STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_COMMENT = re.compile(rf"({STRING}|url\([^)]*+|\\.)|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DECLARATION = re.compile(rf"(?:^|;)\s*+([\w-]++)\s*+:((?:[^;!\"'(]++|{STRING}|\([^)]*+\)?)*+)(!\s*important)?")
_COMPONENT = re.compile(r"(?:[^\s(,]++|\([^)]*+\)?)++")
_LENGTH = re.compile(r"([-+]?(?:\d++\.?\d*+|\.\d++))([a-z%]*)")
_PIXELS = {
    "": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "rem": MEDIUM,
    "vw": WIDTH / 100, "vh": HEIGHT / 100,
}  # fmt: skip
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5, "%": 0.01}
_HEX = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_NAMED: dict[str, Color] = {"white": WHITE, "window": WHITE, "black": BLACK, "windowtext": BLACK}
_NO_COLOR = re.compile(r"[-+.\d/].*|none|top|left|right|bottom|center|scroll|fixed|.*repeat.*|initial|unset|inherit")
_ALIASES = {
    "text-decoration": "text-decoration-line",
    "-webkit-text-decoration": "text-decoration-line",
    "-webkit-text-decoration-line": "text-decoration-line",
    "page-break-before": "break-before",
    "page-break-after": "break-after",
    "list-style": "list-style-type",
    "overflow-y": "overflow",
    "animation-name": "animation",
    "transition-property": "transition",
}
_READ = """
    display visibility content-visibility opacity position float top right bottom left inset z-index transform
    width height max-width max-height overflow clip clip-path animation transition filter mix-blend-mode
    margin margin-top margin-right margin-left padding padding-top padding-right padding-bottom padding-left
    color color-scheme background background-color background-image -webkit-text-fill-color -webkit-text-stroke
    font font-family font-size font-style font-weight font-variant font-variant-position font-feature-settings
    text-decoration-line text-indent text-shadow box-shadow vertical-align white-space list-style-type mso-list
    text-align text-transform break-before break-after
"""
_PROPERTIES = frozenset(_READ.split())
_LONGEST_VALUE = 200  # only the address of a picture is longer


class DeclarationBlock(NamedTuple):
    """The declarations of a rule or of a `style` attribute."""

    normal: Declarations
    important: Declarations
    #: The custom properties.
    variables: Declarations = MappingProxyType({})


def without_comments(css: str) -> str:
    return _COMMENT.sub(r"\1", css) if "/*" in css else css


def declarations(css: str) -> DeclarationBlock:
    """Parses the body of a rule or a `style` attribute, keeping only the properties that are read."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    variables: dict[str, str] = {}
    for given, written, priority in _DECLARATION.findall(without_comments(css).lower()):
        name, value = _ALIASES.get(given, given), written.strip()[:_LONGEST_VALUE]
        if name in _PROPERTIES and value:
            (important if priority else normal).update(_longhands(name, value))
        elif name.startswith("--"):
            variables[name] = value
    return DeclarationBlock(normal, important, variables)


def _longhands(name: str, value: str) -> dict[str, str]:
    if name == "background":
        if "url(" in value or "gradient(" in value:
            return {"background-image": value, "background-color": TRANSPARENT}
        colors = (part for part in _COMPONENT.findall(value) if not _NO_COLOR.fullmatch(part))
        return {"background-image": "none", "background-color": next(colors, TRANSPARENT)}
    if name == "font":  # CSS Fonts 4, 2.7: a bare number before the size is a weight
        sizes = (part.partition("/")[0] for part in _COMPONENT.findall(value))
        size = next((size for size in sizes if size == "0" or (_LENGTH.fullmatch(size) and not size.isdigit())), "")
        before, _, after = value.partition(size) if size else ("", "", "")
        found = {"font-size": size or ("inherit" if value == "inherit" else "medium")}
        if size:
            found["font-weight"] = next((word for word in before.split() if word == "bold" or word.isdigit()), "normal")
            found["font-style"] = "italic" if "italic" in before else "normal"
            found["font-family"] = after.partition(" ")[2]
        return found
    if name in ("margin", "padding", "inset") and (sides := _COMPONENT.findall(value)):
        prefix = "" if name == "inset" else f"{name}-"
        top, right, bottom, left = [*sides, sides[1]] if len(sides) == 3 else (sides * 4)[:4]
        return {f"{prefix}top": top, f"{prefix}right": right, f"{prefix}bottom": bottom, f"{prefix}left": left}
    return {name: value}


def pixels(value: str, em: float = MEDIUM) -> float | None:
    """A length in pixels, with a percentage taken of `em`. None for a keyword or a calculation."""
    if not (found := _LENGTH.fullmatch(value)):
        return None
    unit = _EMS[found[2]] * em if found[2] in _EMS else _PIXELS.get(found[2])
    return None if unit is None else float(found[1]) * unit


def color(value: str) -> Color | None:
    """Parses a colour. None for one that is not known, or that lets its background show through."""
    if _HEX.fullmatch(value):
        pairs = [digit * 2 for digit in value[1:]] if len(value) < 6 else re.findall("..", value[1:])
        channels = [float(int(pair, 16)) for pair in pairs]
        alpha = channels[3] / 255 if channels[3:] else 1
    elif value.startswith(("rgb", "hsl")) and "(" not in value[5:] and len(parts := _LENGTH.findall(value)) >= 3:
        channels = [float(number) * (2.55 if unit == "%" else 1) for number, unit in parts[:3]]
        alpha = float(parts[3][0]) / (100 if parts[3][1] else 1) if parts[3:] else 1
        if value[0] == "h":
            from colorsys import hls_to_rgb

            hue, saturation, lightness = (float(number) for number, _ in parts[:3])
            channels = [255 * channel for channel in hls_to_rgb(hue / 360, lightness / 100, saturation / 100)]
    else:
        return _NAMED.get(value, value if value.isalpha() and value not in ("initial", "revert") else None)
    return TRANSPARENT if alpha <= 0 else tuple(channels[:3]) if alpha >= 1 else None
