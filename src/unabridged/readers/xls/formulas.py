"""The text of one sheet's formulas. Nothing is loaded until one is asked for."""

import struct
from bisect import bisect
from functools import cached_property
from typing import TYPE_CHECKING

from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import Fields
from unabridged.parsers.biff.substream import Substream
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.xls.workbook import Workbook

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.formula_tokens import Groups
    from unabridged.readers.families.sheets.formula_tokens.scope import Scope

#: Where the tokens start in an Array record, by version, and in a ShrFmla record.
_ARRAY_AT = {2: 7, 3: 8, 4: 8}
_LATER_ARRAY_AT, _SHARED_AT = 12, 8


class Formulas:
    def __init__(self, book: Workbook, sheet: Substream) -> None:
        self._book = book
        self._records = sheet

    def text(self, at: Position, stored: bytes) -> str:
        from unabridged.readers.families.sheets.formula_tokens import formula_text

        stream = self._book.stream
        return formula_text(Fields(stored, stream.version, stream.codec), self._scope, at, self._groups)

    @cached_property
    def _scope(self) -> "Scope":
        from unabridged.readers.xls.scope import sheet_scope

        return sheet_scope(self._book.stream, self._book.scope, self._records)

    @cached_property
    def _groups(self) -> "Groups":
        """Each follows the formula of its leading cell, at which its other cells point."""
        stream, groups = self._book.stream, {}
        formulas = self._records.starts(*types.FORMULAS)
        for record in self._records.of(types.SHARED_FORMULA, types.ARRAY, types.ARRAY_2):
            if before := bisect(formulas, record.start):
                row, column = struct.unpack_from("<HH", stream.data, formulas[before - 1])
                shared = record.type == types.SHARED_FORMULA
                start = _SHARED_AT if shared else _ARRAY_AT.get(stream.version, _LATER_ARRAY_AT)
                groups[row + 1, column + 1] = stream.fields(record).data[start:], shared
        return groups
