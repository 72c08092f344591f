"""A data style (16.29) as the Excel format code that means the same."""

import re

from unabridged.parsers.odf import FO, LOEXT, NUMBER, STYLE, integer
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.backdrops import from_hex
from unabridged.readers.families.sheets.colours import PALETTE
from unabridged.readers.odf.styles import Styles

_CONDITION = re.compile(r"value\(\)\s*([<>=!]+)\s*(-?[\d.]+(?:[eE][-+]?\d+)?)")
#: The conditions that a code's sections have when they state none.
_BY_SIGN = (["[>=0]"], ["[>=0]", "[<0]"], ["[>0]", "[<0]"], ["[>0]", "[<0]", "[=0]"])
#: Stands in a code for a currency symbol that is left empty.
LOCAL_CURRENCY = "¤"
_MOST_DIGITS = 30
_CODES = {"hours": "h", "minutes": "m", "day": "d", "month": "mmm", "year": "y", "text-content": "@"}


def data_style(styles: Styles, name: str | None) -> Element | None:
    return styles.definitions.get(("data", name or ""))


def format_code(styles: Styles, data: Element | None) -> str:
    """A data style as a format code. The styles that it maps to come first, and its own section last."""
    if data is None:
        return ""
    mapped = [
        (f"[{condition[1].replace('!=', '<>')}{condition[2]}]", _section(other))
        for rule in data.iterchildren(STYLE + "map")
        if (other := data_style(styles, rule.get(STYLE + "apply-style-name"))) is not None
        and (condition := _CONDITION.search(rule.get(STYLE + "condition", "")))
    ]
    by_sign = [condition for condition, _ in mapped] in _BY_SIGN
    return ";".join([*(section if by_sign else condition + section for condition, section in mapped), _section(data)])


def _section(data: Element) -> str:
    pieces = list(map(_piece, data))
    if local_name(data) == "percentage-style":
        return "".join(pieces).replace("%", '"%"', 1)
    if data.get(NUMBER + "truncate-on-overflow") == "false":
        pieces = [f"[{piece}]" if piece in ("h", "m", "s") else piece for piece in pieces]
    return "".join(pieces) or '""'


def _piece(element: Element) -> str:
    name, text = local_name(element), element.text or ""
    if name in ("text", "currency-symbol"):
        return _quoted(text or LOCAL_CURRENCY * (name != "text"))
    if name == "text-properties":
        return _colour(element)
    if name == "seconds":
        return "s.0" if _count(element, "decimal-places") else "s"
    if name == "number":
        return _number(element)
    if name == "scientific-number":
        whole = ("0" * _count(element, "min-integer-digits", 1)).rjust(_count(element, "exponent-interval", 1), "#")
        sign = "-" if _setting(element, "forced-exponent-sign") == "false" else "+"
        return f"{whole}{_decimals(element)}E{sign}{'0' * max(_count(element, 'min-exponent-digits', 2), 1)}"
    if name == "fraction":
        return _fraction(element)
    return {"fill-character": "* ", "boolean": "General"}.get(name) or _CODES.get(name, "")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', r'"\""') + '"'


def _colour(properties: Element) -> str:
    """A colour as a format's code. One that the palette lacks becomes its last, since only its visibility counts."""
    colour = from_hex(properties.get(FO + "color"))
    return "" if colour is None else f"[Color{PALETTE.index(colour, 8) - 7 if colour in PALETTE else 56}]"


def _setting(element: Element, name: str) -> str | None:
    """An attribute of a data style. LibreOffice wrote some in its own namespace before ODF 1.3 had them."""
    return element.get(NUMBER + name, element.get(LOEXT + name))


def _count(element: Element, name: str, default: int = 0) -> int:
    return min(integer(_setting(element, name), default), _MOST_DIGITS)


def _number(element: Element) -> str:
    zeros, is_grouped = _count(element, "min-integer-digits"), _setting(element, "grouping") == "true"
    factor = re.fullmatch(r"1((?:000)*)(?:\.0*)?", _setting(element, "display-factor") or "1")
    scale = "," * (len(factor[1]) // 3) if factor else ""
    if _setting(element, "decimal-places") is None and zeros <= 1 and not (is_grouped or len(element)):
        return "General" + scale
    # 19.353: an embedded text has this many digits after it.
    texts = {_count(inner, "position"): _quoted(inner.text or "") for inner in element}
    width = max(zeros, max(texts, default=0) + 1, 4 * is_grouped)
    places = [("0" if at < zeros else "#") + "," * (is_grouped and at == 3) + texts.get(at, "") for at in range(width)]
    return "".join(reversed(places)) + _decimals(element) + scale


def _decimals(element: Element) -> str:
    most = _count(element, "decimal-places")
    replacement = _setting(element, "decimal-replacement")
    least = _count(element, "min-decimal-places", 0 if replacement == "" else most)
    return "." + ("0" * least).ljust(most, "?" if replacement == " " else "#") if most else ""


def _fraction(element: Element) -> str:
    whole = (
        "" if _setting(element, "min-integer-digits") is None else "0" * _count(element, "min-integer-digits") or "#"
    )
    most = _setting(element, "max-denominator-value") or "9" * _count(element, "min-denominator-digits", 1)
    below = integer(_setting(element, "denominator-value"), 0) or "?" * max(len(most[:9]), 1)
    return f"{whole} ?/{below}".lstrip()
