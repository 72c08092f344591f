"""Converts formulas to A1 notation from R1C1, in which a number in brackets counts from the formula's own cell."""

import re

from unabridged.addresses import column_letters
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW

_PLACE = r"(?:\[[-+]?[0-9]{1,7}\]|[0-9]{1,7})?"
_ROW, _COLUMN = f"R{_PLACE}", f"C{_PLACE}"
_TOKEN = re.compile(
    rf"""
    "[^"]*" | '[^']*' | \[[^\]\[]*\]                  # a string, a sheet's name, a workbook's name
  | (?: (?P<row>{_ROW})(?P<column>{_COLUMN})
      | (?P<lines>{_ROW}(?::{_ROW})? | {_COLUMN}(?::{_COLUMN})?) ) (?![\w.(\[!])
  | [\w.\\]+                                          # a name, a function or a number
    """,
    re.VERBOSE,
)


def in_a1(formula: str, row: int, column: int) -> str:
    """The formula of a cell in A1 notation. One in another notation, such as LibreOffice's "of:=", is left as it is."""

    def coordinate(stored: str) -> str:
        own, last = (row, LAST_ROW) if stored[0] == "R" else (column, LAST_COLUMN)
        is_fixed = stored[1:].isdecimal()
        # Excel wraps a reference round the sheet's edge.
        number = ((int(stored[1:]) if is_fixed else own + int(stored[2:-1] or 0)) - 1) % last + 1
        return "$" * is_fixed + (str(number) if stored[0] == "R" else column_letters(number))

    def reference(token: re.Match[str]) -> str:
        if token["row"]:
            return coordinate(token["column"]) + coordinate(token["row"])
        if token["lines"]:
            first, _, last = token["lines"].partition(":")
            return f"{coordinate(first)}:{coordinate(last or first)}"
        return token[0]

    return _TOKEN.sub(reference, formula) if formula.startswith("=") else formula
