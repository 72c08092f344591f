"""What a typed value (19.389) shows. A data style (16.29) is read as the Excel format code that means the same."""

import datetime
import re
from collections.abc import Mapping
from typing import NamedTuple

from unabridged.containers.odf import NUMBER, OFFICE, STYLE, integer
from unabridged.containers.xml import Element, local_name
from unabridged.readers.odf.styles import Styles
from unabridged.readers.shared.number_formats import Formatter, formatter

_DURATION = re.compile(
    r"(-?)P(?:0+Y)?(?:0+M)?(?:(\d{1,9})D)?T?(?:(\d{1,12})H)?(?:(\d{1,12})M)?(?:(\d{1,15}(?:\.\d*)?)S)?"
)
_CONDITION = re.compile(r"value\(\)\s*([<>=!]+)\s*(-?[\d.]+)")
_VALUE, _DATE, _TIME, _BOOLEAN = (f"{OFFICE}{kind}value" for kind in ("", "date-", "time-", "boolean-"))
_MOST_ZEROS = 30
_CODES = {"hours": "h", "minutes": "m", "day": "d", "month": "mmm", "year": "y", "scientific-number": "0E+0"}


class Format(NamedTuple):
    number: Formatter
    percentage: Formatter
    code: str
    is_boolean: bool


class Formats(dict[str | None, Format]):
    """By the name of a cell's style."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles

    def __missing__(self, name: str | None) -> Format:
        data = self._data(self._styles.get("table-cell", name).values.get(STYLE + "data-style-name"))
        code = "" if data is None else ";".join([*self._conditional(data), _code(data)])
        is_boolean = data is not None and data.find(NUMBER + "boolean") is not None
        self[name] = found = Format(formatter(code), formatter(code if "%" in code else "0%"), code, is_boolean)
        return found

    def _data(self, name: str | None) -> Element | None:
        return self._styles.definitions.get(("data", name or ""))

    def _conditional(self, data: Element) -> list[str]:
        return [
            f"[{condition[1].replace('!=', '<>')}{condition[2]}]{_code(other)}"
            for rule in data.iterchildren(STYLE + "map")
            if (other := self._data(rule.get(STYLE + "apply-style-name"))) is not None
            and (condition := _CONDITION.search(rule.get(STYLE + "condition", "")))
        ]


def _code(data: Element) -> str:
    code = "".join(map(_piece, data))
    if local_name(data) == "percentage-style":
        return code.replace("%", '"%"')
    return code.replace("h", "[h]", 1) if data.get(NUMBER + "truncate-on-overflow") == "false" else code


def _piece(element: Element) -> str:
    name, text = local_name(element), element.text or ""
    if name == "text":
        return '"' + text.replace('"', "") + '"'
    if name == "currency-symbol":
        return f"[${text.replace(']', '')}]"
    if name == "seconds":
        return "s.0" if integer(element.get(NUMBER + "decimal-places"), 0) else "s"
    if name == "number":
        digits = list("0" * min(integer(element.get(NUMBER + "min-integer-digits")), _MOST_ZEROS) or "#")
        for inner in element:
            if 0 < (place := integer(inner.get(NUMBER + "position"), 0)) < len(digits):
                digits[-place - 1] += '"' + (inner.text or "").replace('"', "") + '"'
        return "".join(digits)
    return {"fraction": "#/#", "text-content": "@"}.get(name) or _CODES.get(name, "")


def typed_value(type: str, values: Mapping[str, str], text: str, format: Format) -> tuple[str, str | bool, bool] | None:
    """What a cell with these attributes and this text shows, what it stores, and whether that is a number."""
    if truth := values.get(_BOOLEAN):
        return _boolean(truth.lower() not in ("false", "0"))
    if stored := values.get(_VALUE):
        # LibreOffice stores the result of a test as a number.
        if stored in ("0", "1") and (format.is_boolean or type == "boolean" or text in ("TRUE", "FALSE")):
            return _boolean(stored == "1")
        shown = (format.percentage if type == "percentage" else format.number)(stored)
        if type == "currency" and not format.code:
            shown = f"{shown} {values.get(OFFICE + 'currency', '')}".rstrip()
        return shown, stored, True
    if stored := values.get(_DATE):
        return _date_text(stored, format.code), stored, False
    if stored := values.get(_TIME):
        return _duration_text(stored, format), stored, False
    return None


def _boolean(truth: bool) -> tuple[str, bool, bool]:
    return str(truth).upper(), truth, False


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


def _duration_text(stored: str, format: Format) -> str:
    if not (found := _DURATION.fullmatch(stored)):
        return stored
    sign, days, hours, minutes, seconds = found.groups("0")
    serial = int(days) + (int(hours) * 3600 + int(minutes) * 60 + float(seconds)) / 86_400
    is_clock = re.search("[hs]", re.sub('"[^"]*"', "", format.code))
    return (format.number if is_clock else formatter("[h]:mm"))(f"{sign}{serial!r}")
