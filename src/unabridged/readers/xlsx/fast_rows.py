"""The fast path for a sheet's rows: matches them with regular expressions, and formats many values at a time.

It takes a piece of the XML only when a pattern accounts for every character of it, and leaves any other to `rows`.
`match_cells` matches a cell at a time. Most columns of a long table keep to one form, so `ColumnPattern` learns those
forms and matches a whole row at once, in about a third of the time. It takes nothing that `match_cells` would not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, repeat, zip_longest
from operator import add, itemgetter
from typing import NamedTuple

from unabridged.addresses import column_letters, column_number
from unabridged.errors import DamagedError
from unabridged.model import SheetCell
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Position, without_entities
from unabridged.readers.families.sheets.number_formats import Formatter, general, general_column
from unabridged.readers.families.sheets.regions import Row, new_row
from unabridged.readers.xlsx.rows import RowReader
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, ZEROS, stored_value

#: Its groups are the row's number and its other attributes.
_ROW_START = r'<row r="([1-9][0-9]{0,8}+)"([^<>/]*+)'
#: The end of a cell that has only a style.
_NO_CONTENT = r"[^<>/]*+(?:/>|></c>)"
#: Its group starts with the formula's own attributes.
_FORMULA = r"<f([ />][^<]*+)(?:</f>|)"
#: What follows a cell's address. Its groups are those of `CellFields`. No cell may match in two ways, or a row that
#: does not fit a pattern of many cells would be tried in every combination of them.
_CONTENT = (
    r"([^>]*+>(?:(?=<[vf])|<is><t[^>]*+>))"
    rf'(?:(?:{_FORMULA}|)<v(?:>| xml:space="preserve">|/>(?=</c>))|)'
    r"([^<]*+)(?:</v>|</t></is>|(?<=<v/>))</c>"
)

_ROW = re.compile(_ROW_START + "(/?)>")
# Some writers put a cell's style and type before its address.
_FILLED_CELL = r'<c(|(?: [st]="\w++")++) r="([A-Z]{1,3}+)([0-9]++)"' + _CONTENT
# The last group takes the row's end tag, or all from a cell that does not fit.
_CELL = re.compile(rf"(?:<c {_NO_CONTENT})*+(?:{_FILLED_CELL}|(.+))", re.DOTALL)

#: To compile a pattern takes about as long as to read this many rows without one.
_ROWS_BEFORE_COMPILING = 800
#: The pattern has a place for each column, filled or not, so a wide or sparse sheet would pay for its blanks.
_WIDEST = 256
_SLOTS_PER_CELL = 4

#: Shown values are cached up to this many, which bounds the memory of a long sheet.
_CACHED_VALUES = 100_000
#: A grid's rows lie in no more than a few pieces.
_KEPT_PIECES = 8

_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_is_usual_cell = re.compile(r'(?: [st]="\w+"| cm="1")*>(<is><t(?: xml:space="preserve")?>)?').fullmatch
_is_usual_row = re.compile(r'(?: [\w:]+="[\w:. ]*")* ?').fullmatch

#: These match a column's fields, each followed by a separator.
_are_plain_formulas = re.compile(r"(?:>[^\s<>&_=]++<)*+").fullmatch
_are_numerals = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]{0,17}+)(?:\.[0-9]++)?)?<)*+").fullmatch
#: `SheetCell._make`, without a Python frame for each cell.
_new_cell: Callable[[Iterable[object]], SheetCell] = partial(tuple.__new__, SheetCell)
_shown_text = itemgetter(SheetCell._fields.index("shown"))

#: The filled columns of each row, and what they show.
_Filled = tuple[Iterable[tuple[int, ...]], Sequence[Sequence[str]]]


class CellFields(NamedTuple):
    """The attributes, formula and stored value of some cells, as parallel lists. One that no cell has may be empty."""

    attributes: Sequence[str]  # which for an inline string run on into its tags
    formulas: Sequence[str]
    stored: Sequence[str]


class MatchedCells(NamedTuple):
    """Some rows, matched a cell at a time."""

    numbers: Sequence[str]  # of the rows
    settings: Sequence[str]  # each row's attributes
    spans: Sequence[slice]  # where each row's cells are among the fields
    letters: tuple[str, ...]  # each cell's column
    fields: CellFields


def match_cells(text: str) -> MatchedCells | None:
    """Matches rows a cell at a time, without cells that have only a style. None unless every character matches."""
    before, *rows = _ROW.split(text)
    found: list[tuple[str, ...]] = []
    spans = []
    for is_closed, inside in zip(rows[2::4], rows[3::4], strict=True):
        start = len(found)
        if is_closed:
            if inside.strip():
                return None
        elif not (cells := _CELL.findall(inside)) or cells.pop()[-1].rstrip() != "</row>":
            return None
        else:
            found += cells
        spans.append(slice(start, len(found)))
    if before or not rows:
        return None
    early, letters, homes, attributes, formulas, stored, _ = zip(*found, strict=True) if found else [()] * 7
    numbers = rows[::4]
    if any(homes[span].count(number) < span.stop - span.start for number, span in zip(numbers, spans, strict=True)):
        return None
    if any(early):
        attributes = tuple(map(add, early, attributes))
    return MatchedCells(numbers, rows[1::4], spans, letters, CellFields(attributes, formulas, stored))


class MatchedColumns(NamedTuple):
    """Some rows, matched whole, with their fields by column."""

    numbers: Sequence[str]  # of the rows
    settings: Sequence[str]  # each row's attributes
    fields: dict[int, CellFields]  # by column, with a string for each row


class _ColumnPiece(NamedTuple):
    """Rows that were matched whole, with what their filled columns show, and their cells once those are made."""

    found: MatchedColumns
    shown: dict[int, Sequence[str]]
    cells: dict[int, Sequence[SheetCell]]


class _Form(NamedTuple):
    """What all the cells of a column have in common. Without attributes, the column has no filled cells."""

    attributes: str = ""
    has_formula: bool = False


class ColumnPattern:
    """A pattern for whole rows, learned from the earlier rows of one pass over one sheet."""

    def __init__(self) -> None:
        self._forms: list[_Form | None] = []  # None for a column whose cells differ
        self._pattern: re.Pattern[str] | None = None
        self._missed_rows = 0

    def match(self, text: str) -> MatchedColumns | None:
        """Matches whole rows. None unless they account for every character."""
        if not (self._pattern and (rows := self._pattern.findall(text))) or rows[-1][-1]:
            return None
        groups = zip(*rows, strict=True)
        found = MatchedColumns(next(groups), next(groups), {})
        for column, form in enumerate(self._forms, 1):
            if form is None:
                found.fields[column] = CellFields(next(groups), next(groups), next(groups))
            elif form.attributes:
                formulas = next(groups) if form.has_formula else ()
                found.fields[column] = CellFields((form.attributes,) * len(rows), formulas, next(groups))
        return found

    def learn(self, cells: MatchedCells) -> None:
        """Take note of rows that had to be read without the pattern."""
        self._missed_rows += len(cells.numbers)
        if self._missed_rows < _ROWS_BEFORE_COMPILING:
            return
        self._missed_rows = 0
        width = max(map(column_number, set(cells.letters)), default=0)
        if 0 < width <= _WIDEST and width * len(cells.numbers) <= _SLOTS_PER_CELL * len(cells.letters):
            forms = _forms(cells, width)
            pairs = zip_longest(forms, self._forms or forms, fillvalue=_Form())
            self._forms = [form if form == earlier else None for form, earlier in pairs]
            row = "".join([_cell(column_letters(column), form) for column, form in enumerate(self._forms, 1)])
            # The last group takes all from a row that does not fit.
            self._pattern = re.compile(
                rf"{_ROW_START}(?:/>|>{row}(?:|(?:<c {_NO_CONTENT})++)</row>)\s*+|(.+)", re.DOTALL
            )


def _forms(cells: MatchedCells, width: int) -> list[_Form | None]:
    attributes, formulas, stored = cells.fields
    forms: list[_Form | None] = [_Form()] * width
    seen = Counter(zip(cells.letters, attributes, map(bool, formulas), map(bool, stored), strict=True))
    for (letters, found, has_formula, has_value), count in seen.items():
        is_uniform = has_value and count == len(cells.numbers) and not (has_formula and "<is>" in found)
        forms[column_number(letters) - 1] = _Form(found, has_formula) if is_uniform else None
    return forms


def _cell(letters: str, form: _Form | None) -> str:
    start = rf'<c r="{letters}\1"'
    if form is None:
        return f"(?:{start}(?:{_CONTENT}|{_NO_CONTENT})|)"
    if not form.attributes:
        return f"(?:{start}{_NO_CONTENT}|)"
    value = "([^<]++)</t></is>" if "<is>" in form.attributes else _FORMULA * form.has_formula + "<v>([^<]++)</v>"
    return f"{start}{re.escape(form.attributes)}{value}</c>"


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
        self._cells_by_row = lru_cache(maxsize=_KEPT_PIECES)(_cells_by_row)
        #: The last pieces that were matched by column. They are kept only once a caller has asked for full cells.
        self._recent: dict[str, _ColumnPiece] | None = None
        self._has_ranges = False  # whether a cell may have its formula from an array or a data table

    def read(self, text: str) -> list[Row] | None:
        """The rows in a piece as `XmlSplitter.text` gives it, or None if it needs the XML parser."""
        reader = self._reader
        self._has_ranges |= "ref=" in text and ("array" in text or "dataTable" in text)
        if reader.struck_columns or any(bottom > reader.number for bottom, _ in reader.arrays.values()):
            return None
        if reader.zeros.are_suspect and 't="array"' in text:
            return None
        if reader.blanks is not None and f't="{CACHED_TEXT}"' in text:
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
        layouts, rows = self._by_cell(found) if isinstance(found, MatchedCells) else self._by_column(found, text)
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

    def _by_column(self, found: MatchedColumns, text: str) -> _Filled:
        filled = {column: shown for column, fields in found.fields.items() if any(shown := self._values(fields))}
        for column, fields in found.fields.items():
            if _has_shared(fields.formulas):
                self._learn_shared(found.numbers, repeat(column), fields.formulas)
        for column, shown in filled.items():
            filled[column] = self._with_formulas(shown, found.fields[column], zip(found.numbers, repeat(column)))
        if self._recent is not None:
            self._recent[text] = _ColumnPiece(found, filled, {})
            if len(self._recent) > _KEPT_PIECES:
                del self._recent[next(iter(self._recent))]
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
            if ' si="' in formula:
                if formula[-1] != ">":
                    self._formula((int(number), column), formula)
            elif ' ref="' in formula:
                attributes = dict(_ATTRIBUTE.findall(formula.partition(">")[0]))
                at = int(number), column
                self._reader.learn_range(at, self._formula(at, formula), attributes)

    def _formula(self, at: Position, markup: str) -> str:
        attributes, _, text = markup.partition(">")
        group = dict(_ATTRIBUTE.findall(attributes)).get("si") if attributes else None
        return self._reader.formulas.read(at, without_entities(text), group)

    def _cells(self, text: str, number: int) -> Iterable[SheetCell]:
        """The full cells of a row. A caller that keeps up with the reading gets them a column at a time."""
        if self._recent is None:
            self._recent = {}
        if not (piece := self._recent.get(text)) or self._has_ranges:
            return self._matched_cells(text, number)
        if not piece.cells:
            numbers = list(map(int, piece.found.numbers))
            columns = [
                self._column_cells(numbers, at, piece.found.fields[at], shown) for at, shown in piece.shown.items()
            ]
            piece.cells.update(zip(numbers, zip(*columns, strict=True), strict=True))
        return filter(_shown_text, piece.cells[number])

    def _column_cells(
        self, numbers: Sequence[int], column: int, fields: CellFields, shown: Sequence[str]
    ) -> Iterable[SheetCell]:
        """A cell for each row, in which a blank one shows nothing."""
        attributes, markups, stored = fields
        has_formulas = any(markups)
        if has_formulas and not ZEROS.isdisjoint(compress(stored, markups)):
            cells = zip(numbers, attributes, markups, stored, strict=True)
            return [self._cell((row, column), *rest) or SheetCell(row, column, "", None) for row, *rest in cells]
        formulas: Iterable[str] = repeat("")
        if has_formulas and _are_plain_formulas(joined := "<".join([*markups, ""])):
            formulas = joined.replace(">", "=").split("<")
        elif has_formulas:
            formulas = [self._cell_formula((row, column), markup) for row, markup in zip(numbers, markups, strict=True)]
        values = _stored_values(attributes, stored, shown)
        return map(_new_cell, zip(numbers, repeat(column), shown, values, formulas, repeat(1), repeat(1), strict=False))

    def _matched_cells(self, text: str, number: int) -> Iterator[SheetCell]:
        """The full cells of a row. The piece is matched again, since its text takes far less memory than its fields."""
        for letters, *fields in self._cells_by_row(text)[number]:
            if cell := self._cell((number, column_number(letters)), *fields):
                yield cell

    def _cell(self, at: Position, attributes: str, markup: str, stored: str) -> SheetCell | None:
        if not (stored and (shown := self._shown(attributes)[stored])):
            return None
        value = stored_value(_type_and_style(attributes)[0], without_entities(stored), shown)
        unknown = markup and self._uncalculated(at, attributes, markup, stored)
        return unknown or SheetCell(*at, shown, value, self._cell_formula(at, markup))

    def _cell_formula(self, at: Position, markup: str) -> str:
        return self._reader.formula_at(at, markup and self._formula(at, markup), bool(markup))


def _stored_values(attributes: Sequence[str], stored: Sequence[str], shown: Sequence[str]) -> Sequence[object]:
    """`stored_value` of a column's cells. That of a blank cell is of no use."""
    types = {_type_and_style(found)[0] for found in set(compress(attributes, shown))}
    if types.isdisjoint((NUMBER, "b", "d")) and set(map(type, shown)) == {str}:
        return shown
    if types == {NUMBER} and _are_numerals("<".join([*stored, ""])):
        return [text and (float(text) if "." in text or text == "0" else int(text)) for text in stored]
    cells = zip(attributes, stored, shown, strict=True)
    return [text and stored_value(_type_and_style(found)[0], without_entities(own), text) for found, own, text in cells]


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
    """Whether any of the formulas may hold for other cells too."""
    return ' si="' in (markup := "".join(formulas)) or ' ref="' in markup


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
