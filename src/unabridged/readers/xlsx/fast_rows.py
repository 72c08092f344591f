"""The fast path for a sheet's rows: matches them with regular expressions, and formats many values at a time.

It takes a piece of the XML only when a pattern accounts for every character of it, and leaves any other to `rows`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, repeat

from unabridged.addresses import column_number
from unabridged.errors import DamagedError
from unabridged.model import SheetCell
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Position, without_entities
from unabridged.readers.families.sheets.number_formats import Formatter, general, general_column
from unabridged.readers.families.sheets.regions import Row, new_row
from unabridged.readers.xlsx.row_patterns import CellFields, ColumnPattern, MatchedCells, MatchedColumns, match_cells
from unabridged.readers.xlsx.rows import RowReader
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, ZEROS, stored_value

#: Shown values are cached up to this many, which bounds the memory of a long sheet.
_CACHED_VALUES = 100_000

_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_is_usual_cell = re.compile(r'(?: [st]="\w+"| cm="1")*>(<is><t(?: xml:space="preserve")?>)?').fullmatch
_is_usual_row = re.compile(r'(?: [\w:]+="[\w:. ]*")* ?').fullmatch

#: The filled columns of each row, and what they show.
_Filled = tuple[Iterable[tuple[int, ...]], Sequence[Sequence[str]]]


class _Irregular(Exception):
    """The piece needs the parser."""


class _ShownCache(dict[str, str]):
    """What each stored text shows as, under one formatter."""

    def __init__(self, show: Formatter) -> None:
        self.show = show

    def __missing__(self, stored: str) -> str:
        shown = self.show(without_entities(stored) if "&" in stored else stored) if stored.strip() else ""
        self[stored] = shown = shown if shown.strip() else ""
        return shown


class FastRows:
    """Reads the pieces of one pass over one sheet, and keeps the general `RowReader` in step."""

    def __init__(self, reader: RowReader) -> None:
        self._reader = reader
        self._columns = ColumnPattern()
        self._cache: dict[Formatter, _ShownCache] = {}
        self._cells_by_row = lru_cache(maxsize=8)(_cells_by_row)

    def read(self, text: str) -> list[Row] | None:
        """The rows in a piece as `XmlSplitter.text` gives it, or None if it needs the XML parser."""
        reader = self._reader
        if reader.struck_columns or any(bottom > reader.number for bottom, _ in reader.arrays.values()):
            return None
        if reader.zeros.are_suspect and 't="array"' in text:
            return None
        if sum(map(len, self._cache.values())) > _CACHED_VALUES:
            self._cache.clear()
        try:
            return self._rows(text)
        except (_Irregular, DamagedError):
            return None

    def _rows(self, text: str) -> list[Row]:
        if not (found := self._columns.match(text) or match_cells(text)):
            raise _Irregular
        numbers = list(map(int, found.numbers))
        hidden = {settings: _is_hidden(settings) for settings in set(found.settings)}
        if numbers != sorted(set(numbers)) or any(map(self._is_struck, hidden)):
            raise _Irregular
        layouts, rows = self._by_cell(found) if isinstance(found, MatchedCells) else self._by_column(found)
        self._reader.number = numbers[-1]
        cells, flags = repeat(partial(self._cells, text)), map(hidden.__getitem__, found.settings)
        return list(map(new_row, compress(zip(numbers, layouts, rows, cells, flags, strict=False), rows)))

    def _by_cell(self, found: MatchedCells) -> _Filled:
        shown = self._values(found.fields)
        letters = [found.letters[span] for span in found.spans]
        rising = {layout: _rising_columns(layout) for layout in set(letters)}
        layouts = [rising[layout] for layout in letters]
        if _has_shared(formulas := found.fields.formulas):
            for number, columns, span in zip(found.numbers, layouts, found.spans, strict=True):
                self._learn_shared(repeat(number), columns, formulas[span])
        places = ((number, column) for number, row in zip(found.numbers, layouts, strict=True) for column in row)
        shown = self._with_formulas(shown, found.fields, places)
        rows = [shown[span] for span in found.spans]
        self._columns.learn(found)
        return (layouts, rows) if all(shown) else _without_blanks(layouts, rows)

    def _by_column(self, found: MatchedColumns) -> _Filled:
        filled = {column: shown for column, fields in found.fields.items() if any(shown := self._values(fields))}
        for column, fields in found.fields.items():
            if _has_shared(fields.formulas):
                self._learn_shared(found.numbers, repeat(column), fields.formulas)
        for column, shown in filled.items():
            filled[column] = self._with_formulas(shown, found.fields[column], zip(found.numbers, repeat(column)))
        layouts, rows = repeat(tuple(filled)), list(zip(*filled.values(), strict=True))
        return (layouts, rows) if all(map(all, filled.values())) else _without_blanks(layouts, rows)

    def _values(self, fields: CellFields) -> Sequence[str]:
        """What each of the cells shows, or "" for one that is blank."""
        attributes, formulas, stored = fields
        if not any(attributes):
            return [""] * len(stored)
        if stored[0] and attributes.count(attributes[0]) == len(attributes):
            shown = self._like_values(self._shown(attributes[0]), stored)
        else:
            shown = self._mixed_values(attributes, stored)
        if any(formulas) and not all(compress(shown, formulas)):
            for found, formula, text in zip(attributes, formulas, shown, strict=True):
                if formula and not text and _type_and_style(found)[0] != CACHED_TEXT:
                    raise _Irregular  # a formula that was never calculated
        return shown

    def _with_formulas(
        self, shown: Sequence[str], fields: CellFields, places: Iterable[tuple[str, int]]
    ) -> Sequence[str]:
        """The shown values, with the formula in place of each zero that was never calculated."""
        attributes, formulas, stored = fields
        if not self._reader.zeros.are_suspect or ZEROS.isdisjoint(compress(stored, formulas)):
            return shown
        shown = list(shown)
        for slot, (number, column) in compress(enumerate(places), formulas):
            if cell := self._uncalculated((int(number), column), attributes[slot], formulas[slot], stored[slot]):
                shown[slot] = cell.shown
        return shown

    def _uncalculated(self, at: Position, attributes: str, markup: str, stored: str) -> SheetCell | None:
        type, style = _type_and_style(attributes)
        if markup and stored in ZEROS and type == NUMBER and self._reader.zeros.is_placeholder(at):
            return self._reader.uncalculated(at, formula, style) if (formula := self._formula(at, markup)) else None
        return None

    def _is_struck(self, settings: str) -> bool:
        return ' s="' in settings and self._reader.strikes(dict(_ATTRIBUTE.findall(settings)).get("s"))

    def _like_values(self, kind: _ShownCache, stored: Sequence[str]) -> Sequence[str]:
        at_once = general_column if kind.show is general else getattr(kind.show, "column", None)
        return (at_once and at_once(stored)) or list(map(kind.__getitem__, stored))

    def _mixed_values(self, attributes: Sequence[str], stored: Sequence[str]) -> list[str]:
        """What cells of several styles show. They are formatted a formatter at a time, and put back in order."""
        show_of = {found: self._shown(found).show for found in set(compress(attributes, stored))}
        shows = list(map(show_of.get, attributes))
        groups: dict[Formatter | None, list[str]] = defaultdict(list)
        for show, text in zip(shows, stored, strict=True):
            groups[show].append(text)
        shown = {
            show: iter(self._like_values(self._cache[show], group) if show else group) for show, group in groups.items()
        }
        return list(map(next, map(shown.__getitem__, shows)))

    def _shown(self, attributes: str) -> _ShownCache:
        show = self._reader.values.formatter(*_type_and_style(attributes))
        if show is None:
            raise _Irregular
        if show not in self._cache:
            self._cache[show] = _ShownCache(show)
        return self._cache[show]

    def _learn_shared(self, numbers: Iterable[str], columns: Iterable[int], formulas: Sequence[str]) -> None:
        for number, column, formula in compress(zip(numbers, columns, formulas, strict=False), formulas):
            if formula[-1] != ">" and ' si="' in formula:
                self._formula((int(number), column), formula)

    def _formula(self, at: Position, markup: str) -> str:
        attributes, _, text = markup.partition(">")
        group = dict(_ATTRIBUTE.findall(attributes)).get("si") if attributes else None
        return self._reader.formulas.read(at, without_entities(text), group)

    def _cells(self, text: str, number: int) -> Iterator[SheetCell]:
        """The full cells of a row. The piece is matched again, since its text takes far less memory than its fields."""
        for letters, attributes, formula, stored in self._cells_by_row(text)[number]:
            if stored and (shown := self._shown(attributes)[stored]):
                at = number, column_number(letters)
                value = stored_value(_type_and_style(attributes)[0], without_entities(stored), shown)
                unknown = formula and self._uncalculated(at, attributes, formula, stored)
                yield unknown or SheetCell(*at, shown, value, formula and self._formula(at, formula))


def _cells_by_row(text: str) -> dict[int, list[tuple[str, str, str, str]]]:
    found = match_cells(text)
    assert found  # it was read once
    cells = list(zip(found.letters, *found.fields, strict=True))
    return {int(number): cells[span] for number, span in zip(found.numbers, found.spans, strict=True)}


def _rising_columns(letters: Sequence[str]) -> tuple[int, ...]:
    columns = list(map(column_number, letters))
    if columns != sorted(set(columns)) or (columns and columns[-1] > LAST_COLUMN):
        raise _Irregular
    return tuple(columns)


def _without_blanks(layouts: Iterable[tuple[int, ...]], rows: Sequence[Sequence[str]]) -> _Filled:
    return map(tuple, map(compress, layouts, rows)), list(map(tuple, map(filter, repeat(None), rows)))


def _has_shared(formulas: Sequence[str]) -> bool:
    return ' si="' in "".join(formulas)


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
