"""Reads rows of the usual form by one pattern, with no Python step for each cell.

It takes a piece only when the pattern accounts for every character of it, and leaves any other to `rows`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, compress, count, pairwise, repeat
from operator import getitem, sub
from typing import NamedTuple

from unabridged.addresses import column_number
from unabridged.errors import DamagedError
from unabridged.model import SheetCell
from unabridged.readers.shared.number_formats import Formatter
from unabridged.readers.shared.regions import Row
from unabridged.readers.xlsx.markup import LAST_COLUMN, decoded, without_entities
from unabridged.readers.xlsx.pieces import SIMPLE_TEXT
from unabridged.readers.xlsx.rows import RowReader
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, stored_value

#: Shown values are remembered up to this many, which bounds the memory of a long sheet.
_REMEMBERED = 100_000

_CELL = re.compile(
    r'<c r="([A-Z]{1,3}+)([0-9]++)"((?: s="[0-9]++"| t="(?:s|n|str|b|e|d|(inlineStr))"| cm="1")*+)>'
    rf'(?:<f((?: \w++="[\w:$]*+")*+(?: ?/>|>{SIMPLE_TEXT}(?=</f>)))(?:</f>)?+)?+'
    rf'(?(4)<is><t(?: xml:space="preserve")?>|<v>)({SIMPLE_TEXT})(?(4)</t></is>|</v>)</c>'
)
_BLANK_CELLS = r'(?:<c r="[A-Z]++[0-9]++"(?: [st]="\w++")*+ ?(?:/>|></c>))*+'
_ROW_NUMBER, _ROW_ATTRIBUTES = r"[1-9][0-9]{0,8}+", r'(?: [\w:]++="[\w:. ]*+")*+ ?'
_EMPTY_ROW = rf'<row r="{_ROW_NUMBER}"{_ROW_ATTRIBUTES}(?:/>|>{_BLANK_CELLS}</row>)'
_ROW_END = rf"{_BLANK_CELLS}</row>\s*+(?:{_EMPTY_ROW}\s*+)*+"
_ROW_CHANGE = re.compile(rf'{_ROW_END}<row r="({_ROW_NUMBER})"({_ROW_ATTRIBUTES})>{_BLANK_CELLS}')
_is_last_gap = re.compile(_ROW_END).fullmatch
_is_blank = re.compile(_BLANK_CELLS).fullmatch
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


class _Irregular(Exception):
    """The piece needs the parser."""


class _Cells(NamedTuple):
    """A piece's filled cells, a list for each of their fields."""

    gaps: list[str]  # what stands before each, and after the last
    letters: list[str]
    digits: list[str]
    attributes: list[str]
    formulas: list[str | None]  # from after "<f" to before "</f>"
    stored: list[str]


class _Shown(dict[str, str]):
    """What each stored text shows as, under one formatter."""

    def __init__(self, show: Formatter) -> None:
        self._show = show

    def __missing__(self, stored: str) -> str:
        shown = self._show(without_entities(stored) if "&" in stored else stored) if stored.strip() else ""
        self[stored] = shown = shown if shown.strip() else ""
        return shown


class FastRows:
    def __init__(self, reader: RowReader) -> None:
        self._reader = reader
        self._by_formatter: dict[Formatter, _Shown] = {}
        self._by_attributes: dict[str, _Shown] = {}
        self._split = lru_cache(maxsize=8)(_split)

    def read(self, text: str) -> list[Row] | None:
        try:
            return self._rows(text)
        except (_Irregular, DamagedError):
            return None

    def _rows(self, text: str) -> list[Row]:
        cells = _split(text)
        starts, digits, hidden = _row_starts(cells.gaps)
        ends = [*starts[1:], len(cells.stored)]
        numbers = list(map(int, digits))
        if cells.digits != list(chain.from_iterable(map(repeat, digits, map(sub, ends, starts)))):
            raise _Irregular
        if numbers != sorted(set(numbers)):
            raise _Irregular
        spans = list(map(slice, starts, ends))
        shown = tuple(self._shown(cells))
        layouts = map(_columns, map(tuple(cells.letters).__getitem__, spans))
        makers = map(partial, repeat(self._cells), repeat(text), spans)
        rows = list(map(Row, numbers, layouts, map(shown.__getitem__, spans), makers, hidden))
        if "" in shown:
            rows = _without_blanks(rows, cells, shown)
        if any(cells.formulas) and ' si="' in text:
            self._learn_shared(cells)
        self._reader.number = int(text[text.rindex("<row r=") :].split('"', 2)[1])
        return rows

    def _shown(self, cells: _Cells) -> Iterator[str]:
        if sum(map(len, self._by_formatter.values())) > _REMEMBERED:
            self._by_formatter.clear()
            self._by_attributes.clear()
        for attributes in set(cells.attributes).difference(self._by_attributes):
            show = self._formatter(attributes)
            self._by_attributes[attributes] = self._by_formatter.setdefault(show, _Shown(show))
        return map(getitem, map(self._by_attributes.__getitem__, cells.attributes), cells.stored)

    def _formatter(self, attributes: str) -> Formatter:
        type, style = _type_and_style(attributes)
        show = decoded if type == INLINE else self._reader.values.formatter(type, style)
        if show is None:
            raise _Irregular
        return show

    def _learn_shared(self, cells: _Cells) -> None:
        for at, formula in compress(enumerate(cells.formulas), cells.formulas):
            if formula and formula[-1] != ">":
                self._formula(cells, at)

    def _formula(self, cells: _Cells, at: int) -> str:
        attributes, _, text = (cells.formulas[at] or "").partition(">")
        group = dict(_ATTRIBUTE.findall(attributes)).get("si") if attributes else None
        place = int(cells.digits[at]), column_number(cells.letters[at])
        return self._reader.formulas.read(place, without_entities(text), group)

    def _cells(self, text: str, span: slice) -> Iterator[SheetCell]:
        """A row in full. The piece is split again, since its text takes far less memory than its fields."""
        cells = self._split(text)
        for at in range(span.start, span.stop):
            attributes, stored = cells.attributes[at], cells.stored[at]
            if shown := (self._by_attributes.get(attributes) or _Shown(self._formatter(attributes)))[stored]:
                value = stored_value(_type_and_style(attributes)[0], without_entities(stored), shown)
                formula = self._formula(cells, at) if cells.formulas[at] else ""
                yield SheetCell(int(cells.digits[at]), column_number(cells.letters[at]), shown, value, formula)


def _split(text: str) -> _Cells:
    found = _CELL.split(text)
    step = _CELL.groups + 1
    return _Cells(*(found[group::step] for group in (0, 1, 2, 3, 5, 6)))


def _row_starts(gaps: list[str]) -> tuple[list[int], list[str], list[bool]]:
    """For each row, the index of its first cell, its number, and whether it is hidden."""
    if len(gaps) < 2 or not _is_last_gap(gaps[-1]):
        raise _Irregular
    gaps = ["</row>" + gaps[0], *gaps[1:-1]]
    starts, digits, hidden = [], [], []
    for at in compress(count(), gaps):
        if change := _ROW_CHANGE.fullmatch(gaps[at]):
            starts.append(at)
            digits.append(change[1])
            hidden.append(' hidden="1"' in change[2] or ' hidden="true"' in change[2])
        elif not _is_blank(gaps[at]):
            raise _Irregular
    return starts, digits, hidden


@lru_cache(maxsize=64)
def _columns(letters: Sequence[str]) -> tuple[int, ...]:
    columns = tuple(map(column_number, letters))
    if columns[-1] > LAST_COLUMN or any(left >= right for left, right in pairwise(columns)):
        raise _Irregular
    return columns


@lru_cache(maxsize=1024)
def _type_and_style(attributes: str) -> tuple[str, str]:
    found = dict(_ATTRIBUTE.findall(attributes))
    return found.get("t", NUMBER), found.get("s", "")


def _without_blanks(rows: list[Row], cells: _Cells, shown: Sequence[str]) -> list[Row]:
    for text, formula, attributes in zip(shown, cells.formulas, cells.attributes, strict=True):
        if formula and not text and _type_and_style(attributes)[0] != CACHED_TEXT:
            raise _Irregular  # a formula that was never calculated
    return [
        Row(row.number, tuple(compress(row.columns, row.shown)), tuple(filter(None, row.shown)), row.cells, row.hidden)
        for row in rows
        if any(row.shown)
    ]
