"""Reads rows of the usual form with one pattern, and shows their values a column at a time.

It takes a piece only when the pattern accounts for every character of it, and leaves any other to `rows`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, repeat
from operator import getitem

from unabridged.addresses import column_letters, column_number
from unabridged.errors import DamagedError
from unabridged.model import SheetCell
from unabridged.readers.shared.number_formats import Formatter, general, general_column
from unabridged.readers.shared.regions import Row
from unabridged.readers.shared.sheets.marks import RichText
from unabridged.readers.shared.sheets.markup import Position, decoded, without_entities
from unabridged.readers.xlsx.rows import RowReader
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, stored_value

#: The pattern has a place for each column, filled or not, so a wider sheet would pay for its blanks.
_WIDEST = 256
#: A pattern is dear to compile, so sheets share a few.
_WIDTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 26, 32, 40, 52, 64, 80, 100, 128, 160, 200, _WIDEST)
#: Shown values are remembered up to this many, which bounds the memory of a long sheet.
_REMEMBERED = 100_000

# A row's fields are its number and attributes, three for each column, and the rest of a piece that does not fit.
_ROW = r'<row r="([1-9][0-9]{0,8}+)"([^<>/]*+)(?:/>|>%s</row>)\s*+|(.+)'
_CELL = r"""(?x:<c\ r="%s\1"(?:
    ([^>]*+> (?:(?=<[vf]) | <is><t[^>]*+>))       # the attributes, which for an inline string run on into its tags
    (?:<v> | <f([ />][^<]*+)(?:</f>|)<v> | )      # the formula, which starts with its own attributes
    ([^<]*+) (?:</v> | </t></is>) </c>            # the stored text
  | [^<>/]*+ (?:/> | ></c>)                       # or a cell that has only a style
)|)"""
_LETTERS = re.compile(r'<c r="([A-Z]{1,3})[0-9]')
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_is_usual_cell = re.compile(r'(?: [st]="\w+"| cm="1")*>(<is><t(?: xml:space="preserve")?>)?').fullmatch
_is_usual_row = re.compile(r'(?: [\w:]+="[\w:. ]*")* ?').fullmatch
# As `Row._make`, without a Python frame for each row.
_new_row = partial(tuple.__new__, Row)


class _Irregular(Exception):
    """The piece needs the parser."""


class _Shown(dict[str, str]):
    """What each stored text shows as, under one formatter."""

    def __init__(self, show: Formatter) -> None:
        self.show = show
        self.has_rich_text = False

    def __missing__(self, stored: str) -> str:
        shown = self.show(without_entities(stored)) if stored.strip() else ""
        self.has_rich_text |= isinstance(shown, RichText)
        self[stored] = shown = shown if shown.strip() else ""
        return shown


class FastRows:
    def __init__(self, reader: RowReader) -> None:
        self._reader = reader
        self._width = 0
        self._remembered: dict[Formatter, _Shown] = {}
        self._fields_by_number = lru_cache(maxsize=8)(_fields_by_number)

    def read(self, text: str) -> list[Row] | None:
        """`text` is a piece as `Pieces.text` gives it."""
        if sum(map(len, self._remembered.values())) > _REMEMBERED:
            self._remembered.clear()
        try:
            return self._rows(text)
        except (_Irregular, DamagedError):
            return None

    def _rows(self, text: str) -> list[Row]:
        digits, settings, *fields, _ = zip(*self._match(text), strict=True)
        numbers = list(map(int, digits))
        hidden = {found: _is_hidden(found) for found in set(settings)}
        if numbers != sorted(set(numbers)):
            raise _Irregular
        by_column = map(self._column, fields[::3], fields[1::3], fields[2::3])
        filled = {column: shown for column, shown in enumerate(by_column, 1) if any(shown)}
        columns, rows = tuple(filled), list(zip(*filled.values(), strict=True))
        layouts: Iterator[tuple[int, ...]] = repeat(columns)
        if not all(map(all, filled.values())):
            layouts = map(tuple, map(compress, repeat(columns), rows))
            rows = list(map(tuple, map(filter, repeat(None), rows)))
        if any(' si="' in "".join(formulas) for formulas in fields[1::3]):
            self._learn_shared(numbers, fields[1::3])
        self._reader.number = numbers[-1]
        self._reader.met_rich_text |= any(kind.has_rich_text for kind in self._remembered.values())
        cells = repeat(partial(self._cells, text, self._width))
        found = zip(numbers, layouts, rows, cells, map(hidden.__getitem__, settings), strict=False)
        return list(map(_new_row, compress(found, rows)))

    def _match(self, text: str) -> list[tuple[str, ...]]:
        """The fields of each row. When a row does not fit, the pattern is widened to the piece's last column."""
        if not self._width or not (found := _pattern(self._width).findall(text)) or found[-1][-1]:
            width = max(map(column_number, set(_LETTERS.findall(text))), default=0)
            if not self._width < width <= _WIDEST:
                raise _Irregular
            self._width = next(step for step in _WIDTHS if step >= width)
            return self._match(text)
        return found

    def _column(self, attributes: Sequence[str], formulas: Sequence[str], stored: Sequence[str]) -> Sequence[str]:
        uniform = stored[0] and attributes.count(attributes[0]) == len(attributes)
        used = attributes[:1] if uniform else set(compress(attributes, stored))
        kinds = {found: self._shown(found) for found in used}
        shown: Sequence[str]
        if len(distinct := {kind.show: kind for kind in kinds.values()}) > 1:
            blank = _Shown(str)
            shown = list(map(getitem, map(kinds.get, attributes, repeat(blank)), stored))
        elif general in distinct and (numbers := general_column(stored)):
            shown = numbers
        else:
            shown = list(map(next(iter(distinct.values()), _Shown(str)).__getitem__, stored))
        if any(formulas) and not all(compress(shown, formulas)):
            for found, formula, text in zip(attributes, formulas, shown, strict=True):
                if formula and not text and _type_and_style(found)[0] != CACHED_TEXT:
                    raise _Irregular  # a formula that was never calculated
        return shown

    def _shown(self, attributes: str) -> _Shown:
        type, style = _type_and_style(attributes)
        show = decoded if type == INLINE else self._reader.values.formatter(type, style)
        if show is None:
            raise _Irregular
        if show not in self._remembered:
            self._remembered[show] = _Shown(show)
        return self._remembered[show]

    def _learn_shared(self, numbers: Sequence[int], columns: Sequence[Sequence[str]]) -> None:
        for column, formulas in enumerate(columns, 1):
            for number, formula in compress(zip(numbers, formulas, strict=True), formulas):
                if formula[-1] != ">":
                    self._formula((number, column), formula)

    def _formula(self, at: Position, markup: str) -> str:
        attributes, _, text = markup.partition(">")
        return self._reader.formulas.read(at, without_entities(text), dict(_ATTRIBUTE.findall(attributes)).get("si"))

    def _cells(self, text: str, width: int, number: int) -> Iterator[SheetCell]:
        """A row in full. The piece is matched again, since its text takes far less memory than its fields."""
        fields = self._fields_by_number(text, width)[number]
        for column, (attributes, formula, stored) in enumerate(zip(*[iter(fields[2:-1])] * 3, strict=True), 1):
            if stored and (shown := self._shown(attributes)[stored]):
                value = stored_value(_type_and_style(attributes)[0], without_entities(stored), shown)
                yield SheetCell(number, column, shown, value, formula and self._formula((number, column), formula))


@lru_cache(maxsize=32)
def _pattern(width: int) -> re.Pattern[str]:
    cells = "".join([_CELL % column_letters(column) for column in range(1, width + 1)])
    return re.compile(_ROW % cells, re.DOTALL)


def _fields_by_number(text: str, width: int) -> dict[int, tuple[str, ...]]:
    return {int(fields[0]): fields for fields in _pattern(width).findall(text)}


def _is_hidden(attributes: str) -> bool:
    if not _is_usual_row(attributes):
        raise _Irregular
    return ' hidden="1"' in attributes or ' hidden="true"' in attributes


@lru_cache(maxsize=1024)
def _type_and_style(attributes: str) -> tuple[str, str]:
    found = dict(_ATTRIBUTE.findall(attributes))
    type = found.get("t", NUMBER)
    if not (usual := _is_usual_cell(attributes)) or bool(usual[1]) != (type == INLINE):
        raise _Irregular
    return type, found.get("s", "")
