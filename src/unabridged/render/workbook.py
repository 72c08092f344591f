"""A workbook's structure: the cells that each formula refers to, and each sheet's purpose and tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from unabridged.addresses import cell_address, column_letters
from unabridged.model import Block, DoubtMark, Gap, Grid, Label, Notice
from unabridged.tables.sheet_headers import SAMPLE_ROWS, count_header_rows, is_value

# The grammar of references is in ECMA-376 Part 1, 18.17.2.3.
_CELL = r"\$?[A-Z]{1,3}\$?\d{1,7}"
_AREA = rf"{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d{{1,7}}:\$?\d{{1,7}}"
_BRACKETS = r"\[(?:'.|[^\[\]]|\[(?:'.|[^\]])*+\])*+\]"
REFERENCE_TOKEN = re.compile(
    rf"""
    "[^"]*"? | \#[A-Z/0]+[!?]?
    | (?: '(?P<quoted>(?:[^']|'')++)'! | (?P<sheet>(?:\[[^\]]*\])?[\w.]*+(?::[\w.]++)?)! )?
      (?: (?P<area>{_AREA})(?![\w.(\[]) | (?P<name>[\w.\\]++)(?:(?P<call>\()|{_BRACKETS})? )
    | {_BRACKETS} | [\w.]++
    """,
    re.VERBOSE | re.IGNORECASE,
)
#: Names may stand for formulas that use other names.
NAME_DEPTH = 8


class Reference(NamedTuple):
    sheet: str  # one in another workbook starts with that workbook in brackets
    area: str


class References:
    """Resolves the references of one workbook's formulas.

    `names` has what each defined name and table stands for. A name that one sheet has is "Sheet!name", and
    a table's rows and columns are "Table[#Data]" and "Table[Price]".
    """

    def __init__(self, sheets: Sequence[str], names: Mapping[str, str]) -> None:
        self._sheets = sheets
        self._order = {sheet.casefold(): index for index, sheet in enumerate(sheets)}
        self._names = {name.casefold(): formula for name, formula in names.items()}
        self.table_names = [name.removesuffix("[#All]") for name in names if name.endswith("[#All]")]
        self._named: dict[tuple[str, str], list[Reference]] = {}

    def of(self, formula: str, sheet: str) -> list[Reference]:
        return list(dict.fromkeys(self._found(formula, sheet, 0)))

    def may_leave_sheet(self, formula: str) -> bool:
        return "!" in formula or bool(self._names)

    def definition(self, name: str, sheet: str) -> str:
        """What a name stands for on this sheet, or ""."""
        return self._names.get(f"{sheet}!{name}".casefold()) or self._names.get(name.casefold(), "")

    def tables(self) -> list[str]:
        return [name.removesuffix("[#all]") for name in self._names if name.endswith("[#all]")]

    def has_sheet(self, sheet: str) -> bool:
        return sheet.casefold() in self._order

    def _found(self, formula: str, home: str, depth: int) -> Iterator[Reference]:
        for token in REFERENCE_TOKEN.finditer(formula):
            quoted, plain, area, name, call = token.groups()
            sheet = quoted.replace("''", "'") if quoted else plain
            if area:
                area = area.replace("$", "").upper()
                yield from (Reference(found, area) for found in (self.spanned(sheet) if sheet else [home]))
            elif name and sheet and "[" in sheet:
                yield Reference(sheet, name)
            elif name and not call and depth < NAME_DEPTH:
                yield from self._of_name(name.casefold(), sheet or home, depth)

    def _of_name(self, name: str, sheet: str, depth: int) -> list[Reference]:
        if (name, sheet) not in self._named:
            self._named[name, sheet] = []  # for a name that refers to itself
            formula = self.definition(name, sheet)
            self._named[name, sheet] = list(dict.fromkeys(self._found(formula, sheet, depth + 1)))
        return self._named[name, sheet]

    def spanned(self, sheets: str) -> Sequence[str]:
        """The sheets that a reference names. `Jan:Mar` is those two and all between them."""
        first, _, last = sheets.casefold().partition(":")
        start, end = self._order.get(first), self._order.get(last or first)
        if start is None or end is None:
            return [sheets]
        return self._sheets[min(start, end) : max(start, end) + 1]


#: A sheet is a calculation when this share of its cells are formulas.
_FORMULA_SHARE = 0.3
#: It is data when this share of its cells lie in tables, and notes when this share stand alone in their rows.
_TABLE_SHARE = 0.5
_PROSE_SHARE = 0.6
_SENTENCE_WORDS = 4
#: A table has this share of its slots filled; and in a form, this share of the rows start with "Label:".
_DENSITY = 0.4
_PROMPT_SHARE = 0.4
#: A form's fields go on for no more rows than this without a break. A longer run is a list of records.
_FORM_ROWS = 80
_MOST_AREAS = 20


class Purpose(StrEnum):
    """What a sheet is for."""

    DATA = "data"
    CALCULATION = "calculation"
    FORM = "form"
    NOTES = "notes"
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class SheetTable:
    """A table that was found in a sheet."""

    address: str
    rows: int  # filled rows, the header's too
    columns: int
    header_rows: Sequence[int]  # their numbers in the sheet
    header: Sequence[str]  # a name for each column


@dataclass(frozen=True, slots=True)
class Dependency:
    """Another sheet that a sheet's formulas refer to."""

    sheet: str
    formulas: int  # that refer to it
    areas: Sequence[str]  # the first few that they refer to


@dataclass(frozen=True, slots=True)
class Structure:
    """What a sheet is for, its tables, and the sheets that it draws on."""

    purpose: Purpose
    tables: Sequence[SheetTable]
    formulas: int
    draws_on: Sequence[Dependency]


class _Region:
    """A run of grids that carry on one another, with a sample of its first rows."""

    def __init__(self, first: Grid) -> None:
        self.sheet, self.columns = first.sheet, first.columns
        self.numbers, self.sample = first.numbers[:SAMPLE_ROWS], first.rows[:SAMPLE_ROWS]
        self.rows = self.cells = self.last = 0

    def extend(self, grid: Grid) -> None:
        self.rows += len(grid.rows)
        self.cells += sum(len(row) - row.count("") for row in grid.rows)
        self.last = grid.numbers[-1]

    def table(self) -> SheetTable | None:
        """The region as a table; None for a title, a paragraph, scattered fields, or labels with values."""
        heads = count_header_rows(self.sample)
        is_dense = self.cells >= _DENSITY * self.rows * len(self.columns) or (heads and all(self.sample[heads - 1][1:]))
        is_form = _is_fields(self.sample, heads) or not is_dense
        if self.rows < 2 or _is_prose(self.sample) or (is_form and self.rows <= _FORM_ROWS):
            return None
        start = cell_address(self.sheet, self.numbers[0], self.columns[0])
        names = [" ".join(" ".join(column).split()) for column in zip(*self.sample[:heads], strict=True)]
        end = f"{column_letters(self.columns[-1])}{self.last}"
        return SheetTable(f"{start}:{end}", self.rows, len(self.columns), list(self.numbers[:heads]), names)


class StructureBuilder:
    """Works out a sheet's structure from its blocks, as they stream by."""

    def __init__(self, sheet: str, references: References) -> None:
        self._sheet = sheet
        self._references = references
        self._region: _Region | None = None
        self._tables: list[SheetTable] = []
        self._cells: Counter[str] = Counter()
        self._has_content = False
        self._draws: Counter[str] = Counter()
        self._areas: dict[str, dict[str, None]] = {}

    def add(self, block: Block) -> None:
        self._has_content = self._has_content or not isinstance(block, Label | Notice | Gap | DoubtMark)
        if not isinstance(block, Grid):
            return
        if block.header is None or self._region is None:
            self._close()
            self._region = _Region(block)
        self._region.extend(block)
        formulas = [cell.formula for cell in block.cells() if cell.formula]
        self._cells["formulas"] += len(formulas)
        for formula in filter(self._references.may_leave_sheet, formulas):
            self._follow(formula)

    def structure(self) -> Structure:
        self._close()
        draws_on = [Dependency(sheet, count, list(self._areas[sheet])) for sheet, count in self._draws.items()]
        return Structure(self._purpose(), self._tables, self._cells["formulas"], draws_on)

    def _follow(self, formula: str) -> None:
        found = [found for found in self._references.of(formula, self._sheet) if found.sheet != self._sheet]
        self._draws.update(dict.fromkeys((sheet for sheet, _ in found), 1))
        for sheet, area in found:
            if len(areas := self._areas.setdefault(sheet, {})) < _MOST_AREAS:
                areas[area] = None

    def _close(self) -> None:
        region, self._region = self._region, None
        if region is None:
            return
        self._cells["all"] += region.cells
        if table := region.table():
            self._tables.append(table)
            self._cells["in tables"] += region.cells
        elif region.cells <= region.rows and not any(map(_is_prompt, region.sample)):
            self._cells["in prose"] += region.cells

    def _purpose(self) -> Purpose:
        cells = self._cells
        if not cells["all"]:
            return Purpose.NOTES if self._has_content else Purpose.EMPTY
        if cells["formulas"] >= _FORMULA_SHARE * cells["all"]:
            return Purpose.CALCULATION
        if cells["in tables"] >= _TABLE_SHARE * cells["all"]:
            return Purpose.DATA
        return Purpose.NOTES if cells["in prose"] >= _PROSE_SHARE * cells["all"] else Purpose.FORM


def structure_of(sheet: str, blocks: Iterable[Block], references: References) -> Structure:
    builder = StructureBuilder(sheet, references)
    for block in blocks:
        builder.add(block)
    return builder.structure()


def _is_prompt(row: Sequence[str]) -> bool:
    return next(filter(None, row), "").rstrip().endswith((":", "：", "?"))


def _is_prose(rows: Sequence[Sequence[str]]) -> bool:
    texts = [text for row in rows for text in row if text]
    return len(texts) <= len(rows) and sum(len(text.split()) for text in texts) >= _SENTENCE_WORDS * len(texts)


def _is_fields(rows: Sequence[Sequence[str]], heads: int) -> bool:
    """Whether the rows are a form's fields: prompts, or pairs of a label and a value, with values of mixed kinds."""
    if sum(map(_is_prompt, rows)) >= _PROMPT_SHARE * len(rows):
        return True
    pairs = [filled for row in rows if len(filled := [text for text in row if text]) > 1]
    if not pairs or any(len(pair) > 2 or is_value(pair[0]) for pair in pairs):
        return False
    return len({is_value(value) for _, value in pairs[heads:]}) > 1
