"""Shows a cell's typed value (19.389) under its data style (16.29), by way of the matching Excel format code."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from unabridged.model.spans import STRIKE, SUBSCRIPT, SUPERSCRIPT
from unabridged.parsers.odf import FO, LOEXT, NUMBER, OFFICE, STYLE, integer
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.colors import WHITE, from_hex, topmost
from unabridged.readers.families.sheets.cell_styles import PALETTE, CellStyle, TextStyle, number_formatter, text_style
from unabridged.readers.families.sheets.number_formats import Formatter, formatter, general
from unabridged.readers.families.sheets.rich_text import Font
from unabridged.readers.odf.styles import Style, Styles

_CONDITION = re.compile(r"value\(\)\s*([<>=!]+)\s*(-?[\d.]+(?:[eE][-+]?\d+)?)")
#: The conditions that a code's sections have when they state none.
_BY_SIGN = (["[>=0]"], ["[>=0]", "[<0]"], ["[>0]", "[<0]"], ["[>0]", "[<0]", "[=0]"])
#: Stands in a code for a currency symbol that is left empty.
LOCAL_CURRENCY = "¤"
_MOST_DIGITS = 30
_CODES = {"hours": "h", "minutes": "m", "day": "d", "month": "mmm", "year": "y", "text-content": "@"}

_DURATION = re.compile(
    r"(-?)P(?:0+Y)?(?:0+M)?(?:(\d{1,9})D)?T?(?:(\d{1,12})H)?(?:(\d{1,12})M)?(?:(\d{1,15}(?:\.\d*)?)S)?"
)
_VALUE, _DATE, _TIME, _BOOLEAN = (f"{OFFICE}{kind}value" for kind in ("", "date-", "time-", "boolean-"))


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


class CellFormat(NamedTuple):
    """How the cells of one style show their values."""

    number: Formatter
    percentage: Formatter
    text: TextStyle
    #: For dates and the like, which the format's text section is not for.
    font: TextStyle
    code: str
    is_boolean: bool
    style: Style
    #: For a format whose currency is that of the machine, given the sign that the cell was saved with.
    in_currency: Callable[[str], Formatter]


class CellFormats(dict[str | None, CellFormat]):
    """The format of each cell style, by its name, made on demand."""

    def __init__(self, styles: Styles, rounds: bool) -> None:
        self._styles = styles
        self._rounds = rounds

    def striking(self) -> set[str]:
        """The common styles that strike, which a conditional format may apply, by the names that a person sees."""
        return {
            element.get(STYLE + "display-name", name)
            for (family, name), element in self._styles.definitions.items()
            if family == "table-cell"
            and next(element.iterancestors(OFFICE + "styles"), None) is not None
            and STRIKE in font_of(self._styles.get(family, name)).styles
        }

    def __missing__(self, name: str | None) -> CellFormat:
        style = self._styles.get("table-cell", name)
        data = data_style(self._styles, style.values.get(STYLE + "data-style-name"))
        code = format_code(self._styles, data)
        # A style that maps to others by a condition may get any colours from them.
        fill = topmost(style.paint, WHITE)
        look = CellStyle(code, font_of(style), None if STYLE + "apply-style-name" in style.values else fill)
        number = number_formatter(look, False, self._rounds)
        percentage = number if "%" in code else number_formatter(look._replace(code="0%"), False, False)
        is_boolean = data is not None and data.find(NUMBER + "boolean") is not None
        texts = text_style(look), text_style(look._replace(code=""))
        self[name] = found = CellFormat(
            number, percentage, *texts, code, is_boolean, style, partial(_in_currency, look, self._rounds)
        )
        return found


def _in_currency(look: CellStyle, rounds: bool, sign: str) -> Formatter:
    return number_formatter(look._replace(code=look.code.replace(LOCAL_CURRENCY, sign.replace('"', ""))), False, rounds)


def font_of(style: Style) -> Font:
    is_automatic = style.values.get(STYLE + "use-window-font-color") == "true"
    colour = None if is_automatic else from_hex(style.values.get(FO + "color"))
    # In a cell's spans, LibreOffice may state only the type of the line, and not its style.
    line = {style.values.get(f"{STYLE}text-line-through-{name}") for name in ("style", "type")}
    struck = (STRIKE,) * (any(line) and "none" not in line)
    return Font((*struck, *(mark for mark in style.marks if mark in (SUPERSCRIPT, SUBSCRIPT))), colour)


def typed_value(
    type: str, values: Mapping[str, str], text: str, format: CellFormat
) -> tuple[str, str | bool, bool] | None:
    """What a cell with these attributes and this text shows, what it stores, and whether that is a number."""
    if truth := values.get(_BOOLEAN):
        return _boolean(truth.lower() not in ("false", "0"), format)
    if stored := values.get(_VALUE):
        # LibreOffice stores the result of a test as a number.
        if stored in ("0", "1") and (format.is_boolean or type == "boolean" or text in ("TRUE", "FALSE")):
            return _boolean(stored == "1", format)
        if type == "currency" and not format.code:
            return format.font.show(f"{general(stored)} {values.get(OFFICE + 'currency', '')}".rstrip()), stored, True
        if LOCAL_CURRENCY in format.code:
            sign = next((one for one in text if unicodedata.category(one) == "Sc"), values.get(OFFICE + "currency", ""))
            return format.in_currency(sign)(stored), stored, True
        return (format.percentage if type == "percentage" else format.number)(stored), stored, True
    if stored := values.get(_DATE):
        return format.font.show(_date_text(stored, format.code)), stored, False
    if stored := values.get(_TIME):
        return _duration_text(stored, format), stored, False
    return None


def _boolean(truth: bool, format: CellFormat) -> tuple[str, bool, bool]:
    return format.font.show(str(truth).upper()), truth, False


def _date_text(stored: str, code: str) -> str:
    """ISO 8601, with a time of day only if it has one or its format shows one."""
    symbols = re.sub('"[^"]*"', "", code)
    try:
        moment = datetime.datetime.fromisoformat(stored)
        moment += datetime.timedelta(microseconds=500 if "s.0" in symbols else 500_000)
    except (ValueError, OverflowError):
        return stored
    fraction = moment.microsecond // 1000 if "s.0" in symbols else 0
    precision = "milliseconds" if fraction else "seconds" if moment.second or "s" in symbols else "minutes"
    text = moment.isoformat(timespec=precision)
    return text if "h" in symbols or "s" in symbols else text.removesuffix("T00:00")


def _duration_text(stored: str, format: CellFormat) -> str:
    if not (found := _DURATION.fullmatch(stored)):
        return stored
    sign, days, hours, minutes, seconds = found.groups("0")
    serial = int(days) + (int(hours) * 3600 + int(minutes) * 60 + float(seconds)) / 86_400
    is_clock = re.search("[hs]", re.sub('"[^"]*"', "", format.code))
    stored = f"{sign}{serial!r}"
    return format.number(stored) if is_clock else format.font.show(formatter("[h]:mm")(stored))
