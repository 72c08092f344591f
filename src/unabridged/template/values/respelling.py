"""Sees through what a spreadsheet does to a CSV file that it opens and saves."""

import datetime
import re
from contextlib import suppress
from decimal import Decimal

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.model import AMOUNTS, MOMENTS, Shape
from unabridged.template.values.model import Entry, Scalar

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


def supplied(entry: Entry, old: str, shape: Shape, conventions: literals.Conventions) -> tuple[Scalar | None, str]:
    """The new value, or None if the row is as it was; and a note, where the sheet was open to doubt."""
    value = entry.value
    if not isinstance(value, str):
        return (None if value == literals.quantity(old, shape, conventions) else value), ""
    if value == old or (entry.loose and value.split() == old.split()):
        return None, ""
    if entry.is_guessed and (strange := {sign for sign in value if not sign.isascii()} - set(old)):
        _check_guess(value, old, shape, strange)
        new, note = supplied(entry._replace(is_guessed=False), old, shape, conventions)
        return new, note if new is None else f"the sheet's encoding was guessed, so check {value!r}."
    if not entry.loose:
        return value, ""
    if "?" in value and len(value) == len(old) and all(map(_is_lost_or_kept, old, value)):
        return None, ""
    if "\ufffd" in value or (len(value) > 2 and not value.strip("#")):
        raise UsageError(f"{value!r} was spoilt when the sheet was saved. Type it again, and save as CSV UTF-8.")
    if shape is Shape.NAME:
        return value, ""
    known = literals.quantity(old, shape, conventions)
    if shape in MOMENTS and (dated := _dated(value, old, known)):
        return dated
    if _DAY_WITHOUT_YEAR.fullmatch(value) and not _DAY_WITHOUT_YEAR.fullmatch(old):
        return _without_year(value, old), ""
    if _SCIENTIFIC.fullmatch(value):
        return _scientific(value, known), ""
    if _is_same_amount(value, old, known):
        return None, ""
    return literals.typed(_unpadded(value, old)), ""


def _check_guess(text: str, old: str, shape: Shape, strange: set[str]) -> None:
    """In another code page, the byte of the old value's pound sign is a letter."""
    has_lost = any(not sign.isascii() and sign not in text for sign in old)
    if has_lost and shape in AMOUNTS and any(map(str.isalpha, strange)):
        raise UsageError(f"{text!r} may be garbled, as the sheet's encoding had to be guessed. Save it as CSV UTF-8.")


def _is_lost_or_kept(old: str, new: str) -> bool:
    """A character that the sheet's code page lacks is saved as a question mark."""
    return old == new or (new == "?" and not old.isascii())


def _dated(text: str, old: str, known: object) -> tuple[Scalar | None, str] | None:
    days = _days(text)
    if not days:
        return None
    if known in days or days.intersection(_days(old)):
        is_swap = len(days) > 1 and _NUMERIC_DAY.fullmatch(old)
        return None, f"{text!r} is taken as {old!r} respelt. If it is a new date, put ' before it." if is_swap else ""
    if _spelling(text) == _spelling(old):
        return text, ""
    if len(days) > 1:
        choices = " or ".join(map(str, sorted(days)))
        raise UsageError(f"{text!r} may be {choices}. Write it as the report should show it, with ' before it.")
    day = days.pop()
    return day, f"{text!r} is read as {day:%B %Y}." if text[0].isalpha() else ""


def _spelling(text: str) -> str:
    return re.sub(r"\d\d?(?!\d)", "0", text)


def _days(text: str) -> set[datetime.date]:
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
    """A spreadsheet makes `30-Jun` of `30 June`, and also of `6/30`."""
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
    """Excel saves 13.1% as 13.10%."""
    if not (found := _PADDED_PERCENT.fullmatch(text)):
        return text
    places = len(decimals[1]) if (decimals := _DECIMALS.search(old)) else 0
    fraction = found[3].rstrip("0").ljust(min(places, 2), "0")
    return f"{found[1]}{found[2] if fraction else ''}{fraction}%"
