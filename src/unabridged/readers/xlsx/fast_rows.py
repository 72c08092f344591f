"""Reads rows of the usual form with one pattern, and shows their values a column at a time.

It takes a piece only when the pattern accounts for every character of it, and leaves any other to `rows`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, repeat
from operator import getitem

from unabridged.errors import DamagedError
from unabridged.model import SheetCell
from unabridged.readers.shared.number_formats import Formatter, general, general_column
from unabridged.readers.shared.regions import Row
from unabridged.readers.shared.sheets.marks import RichText
from unabridged.readers.shared.sheets.markup import Position, decoded, without_entities
from unabridged.readers.xlsx.row_patterns import Column, RowMatcher, fields_by_number
from unabridged.readers.xlsx.rows import RowReader
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, stored_value

#: Shown values are remembered up to this many, which bounds the memory of a long sheet.
_REMEMBERED = 100_000
#: A piece with no blank cell this near its start has too few to be worth a search.
_SAMPLE_BYTES = 8 << 10

_BLANKS = re.compile(
    rb'<c r="[A-Z0-9]++" s="[0-9]++"/>(?:<c r="[A-Z0-9]++" s="[0-9]++"/>)*+'
    rb'(?=(<c r="[A-Z]{1,3}[1-9][0-9]*+"|</row>)|)'
)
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
        self._matcher = RowMatcher()
        self._remembered: dict[Formatter, _Shown] = {}
        self._fields_by_number = lru_cache(maxsize=8)(fields_by_number)

    def read(self, text: str) -> list[Row] | None:
        """`text` is a piece as `Pieces.text` gives it."""
        if sum(map(len, self._remembered.values())) > _REMEMBERED:
            self._remembered.clear()
        try:
            return self._rows(text)
        except (_Irregular, DamagedError):
            return None

    def _rows(self, text: str) -> list[Row]:
        if not (fields := self._matcher.match(text)):
            raise _Irregular
        numbers, settings = list(map(int, fields.numbers)), fields.settings
        hidden = {found: _is_hidden(found) for found in set(settings)}
        if numbers != sorted(set(numbers)):
            raise _Irregular
        by_column = ((at, self._column(*found)) for at, found in enumerate(fields.columns, 1) if any(found.attributes))
        filled = {column: shown for column, shown in by_column if any(shown)}
        columns, rows = tuple(filled), list(zip(*filled.values(), strict=True))
        layouts: Iterator[tuple[int, ...]] = repeat(columns)
        if not all(map(all, filled.values())):
            layouts = map(tuple, map(compress, repeat(columns), rows))
            rows = list(map(tuple, map(filter, repeat(None), rows)))
        self._learn_shared(numbers, fields.columns)
        self._reader.number = numbers[-1]
        self._reader.met_rich_text |= any(kind.has_rich_text for kind in self._remembered.values())
        cells = repeat(partial(self._cells, text, self._matcher.width))
        found = zip(numbers, layouts, rows, cells, map(hidden.__getitem__, settings), strict=False)
        return list(map(_new_row, compress(found, rows)))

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

    def _learn_shared(self, numbers: Sequence[int], columns: Sequence[Column]) -> None:
        for column, (_, formulas, _) in enumerate(columns, 1):
            if not any(formulas) or ' si="' not in "".join(formulas):
                continue
            for number, formula in compress(zip(numbers, formulas, strict=True), formulas):
                if formula[-1] != ">":
                    self._formula((number, column), formula)

    def _formula(self, at: Position, markup: str) -> str:
        attributes, _, text = markup.partition(">")
        return self._reader.formulas.read(at, without_entities(text), dict(_ATTRIBUTE.findall(attributes)).get("si"))

    def _cells(self, text: str, width: int, number: int) -> Iterator[SheetCell]:
        """A row in full. The piece is matched again, since its text takes far less memory than its fields."""
        fields = self._fields_by_number(text, width)[number]
        for column, (attributes, formula, stored) in enumerate(zip(*[iter(fields)] * 3, strict=True), 1):
            if stored and (shown := self._shown(attributes)[stored]):
                value = stored_value(_type_and_style(attributes)[0], without_entities(stored), shown)
                yield SheetCell(number, column, shown, value, formula and self._formula((number, column), formula))


def without_blanks(piece: bytes) -> bytes:
    """The piece without its cells that have only a style, unless a cell or row may take its place from them."""
    if b'"/><' not in piece[:_SAMPLE_BYTES] or b"<!" in piece or piece.count(b"<row") != piece.count(b'<row r="'):
        return piece
    return _BLANKS.sub(lambda run: b"" if run[1] is not None else run[0], piece)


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
