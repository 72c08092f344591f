"""Shared formulas (18.3.1.40): one cell has the text, and the others mean it with its relative references moved."""

import re

from unabridged.addresses import column_letters, column_number
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW, Position, decoded

_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[1-9][0-9]{0,6}"
_TOKEN = rf"""(?x)
    "[^"]*" | '[^']*' | \[(?:'.|[^][']|\[(?:'.|[^]['])*+\])*+\]       # a string, a sheet's name, a table's column
  | (?P<reference>{_COLUMN}{_ROW} | {_COLUMN}:{_COLUMN} | {_ROW}:{_ROW}) (?![\w.(\[!])
  | [\w.\\]+                                                          # a name, a function or a number
"""
_COORDINATE = r"(\$?)([A-Z]+|[0-9]+)"


class Formulas:
    """The formulas of one sheet, met in the file's order."""

    def __init__(self) -> None:
        self._shared: dict[str, tuple[Position, str]] = {}

    def read(self, at: Position, text: str, group: str | None) -> str:
        """The formula with its equals sign, or "" when it is not known. `group` is the number of a shared one."""
        if text := decoded(text).strip().removeprefix("="):
            if group is not None:
                self._shared.setdefault(group, (at, text))
            return "=" + text
        if group is None or group not in self._shared:
            return ""
        origin, text = self._shared[group]
        return "=" + re.sub(_TOKEN, lambda token: _moved(token, at[0] - origin[0], at[1] - origin[1]), text)


def _moved(token: re.Match[str], down: int, right: int) -> str:
    # Excel wraps a reference round the sheet's edge.
    def one(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[2].isdecimal():
            return str((int(match[2]) + down - 1) % LAST_ROW + 1)
        return column_letters((column_number(match[2]) + right - 1) % LAST_COLUMN + 1)

    if not token["reference"] or any(column_number(c) > LAST_COLUMN for c in re.findall("[A-Z]+", token[0])):
        return token[0]
    return re.sub(_COORDINATE, one, token[0])
