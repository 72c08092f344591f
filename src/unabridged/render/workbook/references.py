"""Finds the cells that a formula refers to (ECMA-376 Part 1, 18.17.2.3)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_CELL = r"\$?[A-Z]{1,3}\$?\d{1,7}"
_AREA = rf"{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d{{1,7}}:\$?\d{{1,7}}"
_TOKEN = re.compile(
    rf"""
    "[^"]*"? | \#[A-Z/0]+[!?]?
    | (?: '(?P<quoted>(?:[^']|'')++)'! | (?P<sheet>(?:\[[^\]]*\])?[\w.]*+(?::[\w.]++)?)! )?
      (?: (?P<area>{_AREA})(?![\w.(\[]) | (?P<name>[\w.\\]++)(?P<call>\()?(?:\[(?:[^\[\]]|\[[^\]]*\])*+\])? )
    | \[(?:[^\[\]]|\[[^\]]*\])*+\] | [\w.]++
    """,
    re.VERBOSE | re.IGNORECASE,
)
#: Names may stand for formulas that use other names.
_NAME_DEPTH = 8


class Reference(NamedTuple):
    sheet: str  # one in another workbook starts with that workbook in brackets
    area: str


class References:
    """Resolves the references of one workbook's formulas.

    `names` has what each defined name and table stands for. A name that one sheet has is "Sheet!name".
    """

    def __init__(self, sheets: Sequence[str], names: Mapping[str, str]) -> None:
        self._sheets = sheets
        self._order = {sheet.casefold(): index for index, sheet in enumerate(sheets)}
        self._names = {name.casefold(): formula for name, formula in names.items()}
        self._named: dict[tuple[str, str], list[Reference]] = {}

    def of(self, formula: str, sheet: str) -> list[Reference]:
        return list(dict.fromkeys(self._found(formula, sheet, 0)))

    def may_leave_sheet(self, formula: str) -> bool:
        return "!" in formula or bool(self._names)

    def _found(self, formula: str, home: str, depth: int) -> Iterator[Reference]:
        for token in _TOKEN.finditer(formula):
            quoted, plain, area, name, call = token.groups()
            sheet = quoted.replace("''", "'") if quoted else plain
            if area:
                area = area.replace("$", "").upper()
                yield from (Reference(found, area) for found in (self._spanned(sheet) if sheet else [home]))
            elif name and sheet and "[" in sheet:
                yield Reference(sheet, name)
            elif name and not call and depth < _NAME_DEPTH:
                yield from self._of_name(name.casefold(), sheet or home, depth)

    def _of_name(self, name: str, sheet: str, depth: int) -> list[Reference]:
        if (name, sheet) not in self._named:
            self._named[name, sheet] = []  # for a name that refers to itself
            formula = self._names.get(f"{sheet.casefold()}!{name}") or self._names.get(name, "")
            self._named[name, sheet] = list(dict.fromkeys(self._found(formula, sheet, depth + 1)))
        return self._named[name, sheet]

    def _spanned(self, sheets: str) -> Sequence[str]:
        """The sheets that a reference names. `Jan:Mar` is those two and all between them."""
        first, _, last = sheets.casefold().partition(":")
        start, end = self._order.get(first), self._order.get(last or first)
        if start is None or end is None:
            return [sheets]
        return self._sheets[min(start, end) : max(start, end) + 1]
