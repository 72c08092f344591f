"""OpenFormula (ODF 1.3 Part 4, 5) in Excel's A1 notation."""

import re
from functools import lru_cache

_QUOTED = r"'(?:[^']|'')*+'"
_TOKEN = re.compile(rf""""(?:[^"]|"")*+"?|\[(?:{_QUOTED}|[^\]'\[])*+\]|\b(?:COM\.MICROSOFT|LEGACY)\.|[;|~!{{}}]""")
_PREFIX = re.compile(r"(\w+):(?==)")
_END = rf"(?:\$?({_QUOTED}|[^.:'\s]*+)\.)?([^.:'\s]++)"
_REFERENCE = re.compile(rf"(?:({_QUOTED})#)?{_END}(?::{_END})?")
_CELL = re.compile(r"\$?[A-Z]+\$?\d+")
_BARE_SHEET = re.compile(r"(?![A-Za-z]{1,3}\d+$)[^\W\d][\w:]*")
_OPERATORS = {";": ",", "|": ";", "~": ",", "!": " ", "{": "{", "}": "}"}


@lru_cache(maxsize=256)
def excel_formula(stored: str) -> str:
    prefix = _PREFIX.match(stored)
    formula = "=" + stored[prefix.end() if prefix else 0 :].removeprefix("=")
    return formula if prefix and prefix[1] == "msoxl" else _TOKEN.sub(_translated, formula)


def reference(address: str) -> str:
    """Converts a reference (5.8) to Excel's form: `$'Q1 costs'.A1:.B2` becomes `'Q1 costs'!A1:B2`."""
    if not (found := _REFERENCE.fullmatch(address)):
        return address
    file, sheet, first, last_sheet, last = found.groups("")
    cells = first if not last or (last == first and _CELL.fullmatch(first)) else f"{first}:{last}"
    sheets = ":".join(dict.fromkeys(_unquoted(name) for name in (sheet, last_sheet) if name))
    if file:
        sheets = f"[{_unquoted(file)}]{sheets}"
    if sheets and not _BARE_SHEET.fullmatch(sheets):
        sheets = f"'{sheets}'"
    return f"{sheets}!{cells}" if sheets else cells


def _translated(token: re.Match[str]) -> str:
    text = token[0]
    if text[0] == '"':
        return text
    return reference(text[1:-1]) if text[0] == "[" else _OPERATORS.get(text, "")


def _unquoted(name: str) -> str:
    return name[1:-1] if name.startswith("'") else name
