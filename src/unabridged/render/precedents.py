"""Resolves what a formula refers to, through names and tables, and says what can't be followed."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from unabridged.addresses import column_number
from unabridged.render.workbook import NAME_DEPTH, REFERENCE_TOKEN, References
from unabridged.tables.sheet_cells import Bounds

_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_COMPUTED = frozenset({"INDIRECT", "OFFSET"})
#: Of a parameter of LET or LAMBDA, which is no defined name.
_PARAMETER_PREFIX = "_xlpm."
_ITEM = re.compile(r"\[((?:'.|[^]['])*+)\]")
#: The start of `Data!A1:Data!B9`, which is `Data!A1:B9`.
_SHEET_TWICE = re.compile(r"(?<![\w.'])((?:'(?:[^']|''){1,255}+'|[\w.]++)!)(\$?[A-Z]{1,3}\$?\d++):\1")
_THIS_ROW = "#this row"


class Precedent(NamedTuple):
    """Cells that a formula refers to."""

    sheet: str
    bounds: Bounds
    area: str  # as it is written, without dollar signs; empty for a table's
    name: str = ""  # the defined name or table reference that leads to them


class Obstacle(Enum):
    """Why a part of a formula leads to no cells."""

    EXTERNAL = auto()
    COMPUTED = auto()  # INDIRECT or OFFSET
    DATA_TABLE = auto()
    JOINED = auto()  # a range whose end is a function or a name
    DELETED = auto()
    UNKNOWN = auto()
    RELATIVE = auto()  # a name whose cells depend on where it is used
    EXPRESSION = auto()  # a name that stands for a constant or a formula


class Untraced(NamedTuple):
    """A part of a formula that leads to no cells, or not to all of them."""

    obstacle: Obstacle
    text: str
    definition: str = ""


def bounds_of(area: str) -> Bounds:
    """The bounds of `B2`, `B2:C9`, `B:C` or `2:9`."""
    columns = [column_number(letters) for letters in re.findall("[A-Za-z]+", area)] or [1, _LAST_COLUMN]
    rows = [int(digits) for digits in re.findall(r"\d+", area)] or [1, _LAST_ROW]
    return Bounds(min(rows), min(columns), max(rows), max(columns))


class PrecedentFinder:
    """Follows the formula of the cell at one place."""

    def __init__(self, references: References, sheet: str, row: int, column: int) -> None:
        self._references = references
        self._sheet, self._row, self._column = sheet, row, column
        self._followed: set[tuple[str, str]] = set()

    def of(self, formula: str, name: str = "", depth: int = 0) -> Iterator[Precedent | Untraced]:
        """What the formula refers to, in its order. `name` is the defined name whose formula this is."""
        formula = _SHEET_TWICE.sub(r"\1\2:", formula) if "!" in formula else formula
        declares = re.search(r"(?i)\b(?:LET|LAMBDA)\(", formula) is not None
        if ":" in REFERENCE_TOKEN.sub("", formula):
            yield Untraced(Obstacle.JOINED, ":")
        for token in REFERENCE_TOKEN.finditer(formula):
            quoted, plain, area, word, call = token.groups()
            sheet, text = quoted.replace("''", "'") if quoted else plain or "", token[0]
            if text.endswith("#REF!") and not text.startswith('"'):
                yield Untraced(Obstacle.DELETED, "#REF!")
            elif "[" in sheet:
                yield Untraced(Obstacle.EXTERNAL, text.removesuffix("("))
            elif area and bounds_of(area).right <= _LAST_COLUMN:
                yield from self._cells(sheet, area, text, name)
            elif call and word.upper() in _COMPUTED:
                yield Untraced(Obstacle.COMPUTED, word.upper())
            elif call and word.upper() == "TABLE":
                yield Untraced(Obstacle.DATA_TABLE, "TABLE")
            elif not call and text.endswith("]") and not text.startswith('"'):
                yield self._table_cells(word or "", text)
            elif word := word or area:
                if definition := self._references.definition(word, sheet or self._sheet):
                    yield from self._named(word, sheet, definition, name, depth)
                elif not (call or declares or _is_constant(word)) and formula[token.end() :][:2] != "!#":
                    yield Untraced(Obstacle.UNKNOWN, text)

    def _cells(self, sheets: str, area: str, text: str, name: str) -> Iterator[Precedent | Untraced]:
        for sheet in self._references.spanned(sheets) if sheets else [self._sheet]:
            if self._references.has_sheet(sheet):
                yield Precedent(sheet, bounds_of(area), area.replace("$", "").upper(), name)
            else:
                yield Untraced(Obstacle.UNKNOWN, text)

    def _named(self, word: str, sheet: str, definition: str, outer: str, depth: int) -> Iterator[Precedent | Untraced]:
        if (key := (word.casefold(), sheet)) in self._followed:
            return
        self._followed.add(key)
        areas = (token["area"] or "" for token in REFERENCE_TOKEN.finditer(definition))
        if self._table_part(word, "#All"):
            yield self._table_cells(word, word)
        elif any(re.search(r"(?<![$A-Za-z])[A-Za-z]|(?<![$\d])\d", area) for area in areas):
            yield Untraced(Obstacle.RELATIVE, word, definition)
        else:
            is_reference = (whole := REFERENCE_TOKEN.fullmatch(definition)) and whole["area"]
            yield from () if is_reference and depth < NAME_DEPTH else [Untraced(Obstacle.EXPRESSION, word, definition)]
            yield from self.of(definition, outer or word, depth + 1) if depth < NAME_DEPTH else ()

    def _table_cells(self, table: str, text: str) -> Precedent | Untraced:
        """The cells of a structured reference ([MS-XLSX] 2.2.2), such as `Orders[[#This Row],[Qty]:[Price]]`."""
        table = table or next(filter(self._lies_in, self._references.tables()), "")
        inside = text.partition("[")[2][:-1].strip()
        items = [_THIS_ROW] * inside.startswith("@")
        inside = inside.removeprefix("@")
        items += _ITEM.findall(inside) if inside.startswith("[") else filter(None, [inside])
        in_this_row = _THIS_ROW in map(str.casefold, items)
        bands = [item for item in items if item.startswith("#") and not in_this_row] or ["#Data"]
        rows = list(filter(None, (self._table_part(table, band) for band in bands)))
        named = [self._table_part(table, re.sub("'(.)", r"\1", item)) for item in items if not item.startswith("#")]
        if not rows or None in named:
            return Untraced(Obstacle.UNKNOWN, text)
        columns = list(filter(None, named)) or rows
        top, bottom = min(one.bounds.top for one in rows), max(one.bounds.bottom for one in rows)
        left, right = min(one.bounds.left for one in columns), max(one.bounds.right for one in columns)
        if in_this_row and not top <= self._row <= bottom:
            return Untraced(Obstacle.UNKNOWN, text)
        top, bottom = (self._row, self._row) if in_this_row else (top, bottom)
        return Precedent(rows[0].sheet, Bounds(top, left, bottom, right), "", text)

    def _table_part(self, table: str, item: str) -> Precedent | None:
        found = self._references.of(self._references.definition(f"{table}[{item}]", ""), self._sheet)
        return Precedent(found[0].sheet, bounds_of(found[0].area), "") if found else None

    def _lies_in(self, table: str) -> bool:
        if (whole := self._table_part(table, "#All")) is None or whole.sheet != self._sheet:
            return False
        top, left, bottom, right = whole.bounds
        return top <= self._row <= bottom and left <= self._column <= right


def _is_constant(word: str) -> bool:
    return (
        word[0].isdigit() or word[0] == "." or word.upper() in ("TRUE", "FALSE") or word.startswith(_PARAMETER_PREFIX)
    )
