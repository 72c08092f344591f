"""What xls and xlsb share: decoding the values of binary cell records, and building rows from them."""

import math
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import (
    UNDECODED_FORMULA,
    Block,
    Gap,
    Grid,
    Omission,
    OmissionCode,
    Reason,
    SheetCell,
    Text,
    Unit,
    descend,
)
from unabridged.model.spans import STRIKE, SUBSCRIPT, SUPERSCRIPT, Style
from unabridged.readers.families.sheets.cell_styles import CellStyle, number_formatter, text_style
from unabridged.readers.families.sheets.formula_cells import Blanks, RangeFormulas, blank_formula, data_table_formula
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Area, Position
from unabridged.readers.families.sheets.number_formats import Formatter, general, general_number
from unabridged.readers.families.sheets.regions import Row, new_row, rows_of
from unabridged.readers.families.sheets.rich_text import Font, rich_text
from unabridged.readers.families.sheets.workbook import CellFaults

#: [MS-XLS] 2.5.10
ERRORS = {
    0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A",
    0x2B: "#GETTING_DATA",
}  # fmt: skip

_SCRIPTS = {1: SUPERSCRIPT, 2: SUBSCRIPT}
_STRUCK = 0x08
_EXACT_INTEGERS = 1e15
_REPLACED = "\ufffd"
_as_double, _as_bits = struct.Struct("<d").unpack, struct.Struct("<4xi").pack

Value = str | float | bool | None
#: A filled cell: its column, its text, its value, and the bytes of its formula, which is decoded only when asked for.
FilledCell = tuple[int, str, Value, bytes]
FormulaText = Callable[[Position, bytes], str]


def rk_number(rk: int) -> float:
    """Decodes an RK number ([MS-XLS] 2.5.217): thirty bits of an integer or a double, perhaps divided by 100."""
    number = rk >> 2 if rk & 2 else _as_double(_as_bits(rk & ~3))[0]
    return number / 100 if rk & 1 else number


def error_text(code: int) -> str:
    if code not in ERRORS:
        raise DamagedError("it is an error of no known kind")
    return ERRORS[code]


def reference(top: int, bottom: int, left: int, right: int) -> str:
    """A range in A1 form, from rows and columns that count from 0."""
    first, last = f"{column_letters(left + 1)}{top + 1}", f"{column_letters(right + 1)}{bottom + 1}"
    return first if first == last else f"{first}:{last}"


def font_styles(flags: int, script: int) -> tuple[Style, ...]:
    return (STRIKE,) * bool(flags & _STRUCK) + ((_SCRIPTS[script],) if script in _SCRIPTS else ())


def with_runs(text: str, runs: bytes, fonts: Mapping[int, Font]) -> str:
    """The text with the fonts that its formatting runs give it.

    A run starts at a UTF-16 unit. The text before the first has the cell's font.
    """
    starts, units = sorted(struct.iter_unpack("<HH", runs[: len(runs) & ~3])), text.encode("utf-16-le")
    return rich_text(
        (units[2 * start : 2 * end].decode("utf-16-le", "replace"), fonts.get(font))
        for (start, font), (end, _) in zip([(0, -1), *starts], [*starts, (len(units), 0)], strict=True)
    )


class StyleFormatters:
    """How each cell style shows numbers and text, by its number. Each is worked out on first use."""

    def __init__(self, cell_style: Callable[[int], CellStyle | None], date1904: bool, rounds: bool) -> None:
        def numbers(style: int) -> Formatter | None:
            """None for a style that the workbook lacks."""
            return (
                number_formatter(found, date1904, rounds)
                if (found := cell_style(style))
                else None
                if style
                else general
            )

        self.numbers = cache(numbers)
        self.texts = cache(lambda style: text_style(cell_style(style) or CellStyle()))


class RowBuilder:
    """Formats the decoded cells of one pass over one sheet, and gathers them into rows."""

    def __init__(self, sheet: str, formats: StyleFormatters, formula_text: FormulaText, blanks: Blanks = None) -> None:
        self._blanks = blanks
        self._data_tables = RangeFormulas()
        self.number = 0  # of the row at hand, from 1
        self.faults = CellFaults(sheet)
        self._numbers = formats.numbers
        self._texts = formats.texts
        self._formula_text = formula_text
        self._rising: tuple[int, ...] = ()  # the columns of an earlier row, which most rows share

    def numeric(self, column: int, style: int, number: float, formula: bytes = b"") -> FilledCell:
        if -_EXACT_INTEGERS < number < _EXACT_INTEGERS and number == (whole := int(number)):
            if (show := self._numbers(style)) is general:
                return column, str(whole), whole, formula
            number = whole
        elif math.isfinite(number):
            if (show := self._numbers(style)) is general:
                return column, general_number(number), number, formula
        else:
            return column, "#NUM!", "#NUM!", formula  # as Excel shows an infinity that a library wrote
        if show is None:
            self.faults.lacks_style((self.number or 1, column))
        return column, (show or general)(repr(number)), number, formula

    def text(self, column: int, style: int, text: str, formula: bytes = b"") -> FilledCell:
        if (cell_style := self._texts(style)).is_plain and type(text) is str:
            return column, text, text, formula
        return column, cell_style.show(text), str(text), formula

    def flag(self, column: int, style: int, code: int, is_error: bool, formula: bytes = b"") -> FilledCell:
        if is_error:  # a format's text section is not for errors
            error = error_text(code)
            return column, self._texts(style)._replace(around=("", "")).show(error), error, formula
        return column, self._texts(style).show("TRUE" if code else "FALSE"), bool(code), formula

    def uncalculated(self, column: int, style: int, formula: bytes) -> FilledCell:
        if not (text := self._formula_text((self.number, column), formula)):
            raise DamagedError("it has no value, and its formula can't be decoded")
        return column, self._texts(style).show(text), None, formula

    def blank(self, column: int, formula: bytes) -> None:
        """Takes note of a cell that shows nothing, if it has a formula and those are asked for."""
        if formula and self._blanks is not None:
            self._blanks.append(blank_formula((self.number, column), self._formula((self.number, column), formula)))

    def data_table(self, cells: Area, inputs: Sequence[int], *, by_row: bool, by_both: bool) -> None:
        """Takes note of a data table. `inputs` are the row and column of each of two cells, from 0."""
        first, second = (
            reference(row, row, column, column) if row >= 0 and 0 <= column < LAST_COLUMN else "#REF!"
            for row, column in (inputs[:2], inputs[2:])
        )
        self._data_tables.add(cells, data_table_formula(first, second, by_row=by_row, by_both=by_both))

    def lost(self, column: int, cause: str) -> None:
        self.faults.lost(cause, (self.number or 1, column))

    def rows(self, filled: list[FilledCell], hidden: bool) -> list[Row]:
        """The current row, and one more for each further value that the file gives one cell."""
        if not filled:
            return []
        columns, shown, _, _ = zip(*filled, strict=True)
        if columns == self._rising or list(columns) == sorted(set(columns)):
            self._rising = columns
            return [new_row((self.number, columns, shown, partial(self._cells, filled), hidden))]
        return rows_of(self._cells(filled, self.number), [self.number] * hidden)

    def _cells(self, filled: list[FilledCell], number: int) -> Iterator[SheetCell]:
        for column, shown, value, formula in filled:
            yield SheetCell(number, column, shown, value, self._formula((number, column), formula))

    def _formula(self, at: Position, stored: bytes) -> str:
        text = self._formula_text(at, stored) if stored else ""
        return text or self._data_tables.at(*at) or UNDECODED_FORMULA * bool(stored)


def bounds(top: int, bottom: int, left: int, right: int) -> Area:
    """The area between two rows and two columns that count from 0."""
    return Area(top + 1, left + 1, bottom - top + 1, right - left + 1)


def with_decoding_gap(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, and then a gap for the characters in them that stand for bytes that could not be decoded."""
    count = 0
    for block in blocks:
        if isinstance(block, Grid):
            count += "".join(map("".join, block.rows)).count(_REPLACED)
        else:
            count += sum(inner.text.count(_REPLACED) for inner in descend([block]) if isinstance(inner, Text))
        yield block
    if count:
        cause = "its bytes are not valid in the workbook's encoding, so it stands as U+FFFD"
        advice = "open the file in a spreadsheet program, and save it as .xlsx"
        lost = Omission("character", Reason.DEGRADED, count, Unit.GLYPHS, cause, advice, code=OmissionCode.UNDECODABLE)
        yield Gap(lost, visible=False)
