"""Reads the filled sheet of slots, as CSV or a workbook, and undoes the reformatting that a spreadsheet does to it."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import groupby
from pathlib import Path

from unabridged.addresses import cell_address
from unabridged.document.document import open_document
from unabridged.errors import UsageError
from unabridged.model import PartKind
from unabridged.options import Options
from unabridged.template import literals
from unabridged.template.model import AMOUNTS, DATE_SHAPES, Shape
from unabridged.template.values.model import Constant, Scalar, SlotRow, Values
from unabridged.template.values.workbooks import ValueCell, cells_of, scalar_of

_Row = dict[int, ValueCell]
_SHAPES = frozenset(Shape)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_DAY = re.compile(rf"(?:(\d\d?)-)?({'|'.join(_MONTHS)})-(\d\d|\d{{4}})", re.IGNORECASE)
_DAY_WITHOUT_YEAR = re.compile(rf"(\d\d?)-({'|'.join(_MONTHS)})", re.IGNORECASE)
_NUMERIC_DAY = re.compile(r"(\d{1,4})([-/.])(\d\d?)\2(\d{4}|\d\d?)(?: 0?0:00(?::00)?)?")
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d+)?E\+\d\d")
#: All that a spreadsheet takes for a number. It leaves `$4.2m` and `12 km` alone.
_AMOUNT = re.compile(r"[-+(]?([$€£¥₹]?)\s?-?(\d[\d.,'\s]*|[.,]\d+)\s?([%$€£¥₹]?)\)?")
_PADDED_PERCENT = re.compile(r"([-+]?\d+)([.,])(\d0)%")
_DECIMALS = re.compile(r"[.,](\d+)\s?%")
#: Excel reads a year of two digits as one from 1930 to 2029.
_FIRST_YEAR = 1930


def read(path: Path, type: str | None) -> Values:
    values, has_header = Values(), False
    with open_document(path, Options(ocr="off"), type=type) as book:
        for part in book.parts:
            if part.kind is PartKind.SHEET:
                by_row = groupby(cells_of(part), lambda cell: cell.row)
                rows = ({cell.column: cell for cell in cells} for _, cells in by_row)
                if header := _header(rows):
                    has_header = True
                    for row in rows:
                        _add(row, header, part.name, values)
    if not has_header:
        raise UsageError(
            f"{path.name} is neither JSON nor a sheet with the columns id and value. "
            "Fill in the sheet that `unabridged template slots` writes."
        )
    return values


def _header(rows: Iterator[_Row]) -> dict[str, int]:
    for row in rows:
        names = [cell.shown.strip().casefold() for cell in row.values()]
        if "id" in names and "value" in names:
            if names.count("id") + names.count("value") > 2:
                raise UsageError("the sheet has two columns named id or value. Rename the one that is not meant.")
            return dict(zip(names, row, strict=True))
    return {}


def _add(row: _Row, header: dict[str, int], sheet: str, values: Values) -> None:
    named, cell = row.get(header["id"]), row.get(header["value"])
    if cell is None:
        return
    if named is None:
        values.faults[f"row {cell.row}"] = f"{cell.shown!r} has no id beside it. Add its id, or delete the row."
        return
    id = named.shown.strip().removeprefix("'")
    if (id.casefold(), cell.shown.casefold()) == ("id", "value"):
        return
    try:
        _check_columns(row, header, cell)
        value = scalar_of(cell, cell_address(sheet, cell.row, cell.column))
    except UsageError as error:
        values.faults[id] = str(error)
        return
    if not isinstance(cell.value, str):
        values.add(id, SlotRow(value))
    elif cell.value.strip().casefold() == "constant":
        values.add(id, Constant())
    else:  # an apostrophe keeps a spreadsheet from reading a field as a formula or a number
        is_loose = not cell.value.startswith("'")
        values.add(id, SlotRow(cell.value.removeprefix("'"), is_loose, "encoding" in cell.doubts))


def _check_columns(row: _Row, header: dict[str, int], cell: ValueCell) -> None:
    """Refuse a row whose fields were pushed to the right by a separator typed in a value without quotes."""
    last = max(header.values())
    if max(row) <= last or not isinstance(cell.value, str):
        return
    if header.get("shape", 0) > cell.column:
        is_pushed = (shape := row.get(header["shape"])) is None or shape.shown not in _SHAPES
    else:
        is_pushed = cell.column + 1 in row and row[cell.column + 1].shown[0].isdecimal()
    if is_pushed:
        raise UsageError(f"row {cell.row} has more fields than the header. Put its value in double quotes.")


def new_value(entry: SlotRow, old: str, shape: Shape, conventions: literals.Conventions) -> tuple[Scalar | None, str]:
    """The value that a row supplies, or None if it is unchanged; and a note, where the sheet was open to doubt."""
    value = entry.value
    if not isinstance(value, str):
        return (None if value == literals.quantity(old, shape, conventions) else value), ""
    if value == old or (entry.loose and value.split() == old.split()):
        return None, ""
    if entry.is_guessed and (strange := {sign for sign in value if not sign.isascii()} - set(old)):
        _check_guess(value, old, shape, strange)
        new, note = new_value(entry._replace(is_guessed=False), old, shape, conventions)
        return new, note if new is None else f"the sheet's encoding was guessed, so check {value!r}."
    if not entry.loose:
        return value, ""
    if "?" in value and len(value) == len(old) and all(map(_is_kept_or_question_mark, old, value)):
        return None, ""
    if "\ufffd" in value or (len(value) > 2 and not value.strip("#")):
        raise UsageError(f"{value!r} was spoilt when the sheet was saved. Type it again, and save as CSV UTF-8.")
    if shape is Shape.NAME:
        return value, ""
    known = literals.quantity(old, shape, conventions)
    if shape in DATE_SHAPES and (dated := _dated(value, old, known)):
        return dated
    if _DAY_WITHOUT_YEAR.fullmatch(value) and not _DAY_WITHOUT_YEAR.fullmatch(old):
        return _without_year(value, old), ""
    if _SCIENTIFIC.fullmatch(value):
        return _scientific(value, known), ""
    if _is_same_amount(value, old, known):
        return None, ""
    return literals.typed(_unpadded(value, old)), ""


def _check_guess(text: str, old: str, shape: Shape, strange: set[str]) -> None:
    """Refuse an amount whose currency sign became a letter, as a pound sign does in the wrong code page."""
    has_lost = any(not sign.isascii() and sign not in text for sign in old)
    if has_lost and shape in AMOUNTS and any(map(str.isalpha, strange)):
        raise UsageError(f"{text!r} may be garbled, as the sheet's encoding had to be guessed. Save it as CSV UTF-8.")


def _is_kept_or_question_mark(old: str, new: str) -> bool:
    """Whether a character is unchanged, or was saved as "?" because the sheet's code page lacks it."""
    return old == new or (new == "?" and not old.isascii())


def _dated(text: str, old: str, known: object) -> tuple[Scalar | None, str] | None:
    """`new_value` for a text that looks like a date, or None for any other."""
    days = _days(text)
    if not days:
        return None
    if known in days or days.intersection(_days(old)):
        is_swap = len(days) > 1 and _NUMERIC_DAY.fullmatch(old)
        return None, f"{text!r} is taken as {old!r} respelt. If it is a new date, put ' before it." if is_swap else ""
    if _digit_pattern(text) == _digit_pattern(old):
        return text, ""
    if len(days) > 1:
        choices = " or ".join(map(str, sorted(days)))
        raise UsageError(f"{text!r} may be {choices}. Write it as the report should show it, with ' before it.")
    day = days.pop()
    return day, f"{text!r} is read as {day:%B %Y}." if text[0].isalpha() else ""


def _digit_pattern(text: str) -> str:
    return re.sub(r"\d\d?(?!\d)", "0", text)


def _days(text: str) -> set[datetime.date]:
    """Every day that the text may stand for."""
    readings: list[tuple[str, int | str, int | str]] = []
    if found := _NAMED_DAY.fullmatch(text):
        readings = [(found[3], _MONTHS.index(found[2].lower()) + 1, found[1] or 1)]
    elif found := _NUMERIC_DAY.fullmatch(text):
        first, mark, second, last = found.groups()
        readings = [(first, second, last)] if len(first) == 4 else [(last, second, first)]
        if len(first) < 4 and mark != ".":  # with full stops, the day always comes first
            readings.append((last, first, second))
    days = set()
    for year, month, day in readings:
        full = int(year) if len(year) == 4 else _FIRST_YEAR + (int(year) - _FIRST_YEAR) % 100
        with suppress(ValueError):
            days.add(datetime.date(full, int(month), int(day)))
    return days


def _without_year(text: str, old: str) -> Scalar | None:
    """None if `30-Jun` is what a spreadsheet made of the old `30 June` or `6/30`. Otherwise it is refused."""
    day, name = text.lower().split("-")
    numbers = sorted(map(int, re.findall(r"\d+", old)))
    if numbers == sorted([int(day), _MONTHS.index(name) + 1]) or (numbers == [int(day)] and name in old.lower()):
        return None
    raise UsageError(f"{text!r} is what a spreadsheet made of a value. Type it again, with ' before it.")


def _scientific(text: str, known: object) -> Scalar | None:
    rounded = Decimal(text.replace(",", "."))
    if isinstance(known, Decimal) and abs(known - rounded) * 2 <= Decimal(1).scaleb(int(rounded.as_tuple().exponent)):
        return None
    raise UsageError(f"{text!r} may have lost digits when the sheet was saved. Type it again, with ' before it.")


def _is_same_amount(text: str, old: str, known: object) -> bool:
    new, before = _AMOUNT.fullmatch(text), _AMOUNT.fullmatch(old)
    if not (new and before and isinstance(known, Decimal)) or new[1] + new[3] not in ("", before[1] + before[3]):
        return False
    sign = -1 if "-" in text or "(" in text else 1
    scale = 100 if new[3] == "%" else 1
    for point in ".,":
        whole, _, fraction = new[2].strip().partition(point)
        groups = re.split(r"\D", whole)
        is_grouped = all(len(group) == 3 for group in groups[1:][-1:])
        is_number = is_grouped and (not fraction or fraction.isdecimal())
        if is_number and sign * Decimal(f"0{''.join(groups)}.{fraction}") / scale == known:
            return True
    return False


def _unpadded(text: str, old: str) -> str:
    """A percentage without the zero that Excel adds, when it saves 13.1% as 13.10%."""
    if not (found := _PADDED_PERCENT.fullmatch(text)):
        return text
    places = len(decimals[1]) if (decimals := _DECIMALS.search(old)) else 0
    fraction = found[3].rstrip("0").ljust(min(places, 2), "0")
    return f"{found[1]}{found[2] if fraction else ''}{fraction}%"
