"""Converts between a literal and a typed value: reads its quantity, and writes a number or date in its form."""

import datetime
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.literals import calendar, dates, numbers, scales
from unabridged.template.literals.amounts import only_amount
from unabridged.template.literals.conventions import Conventions
from unabridged.template.model import AMOUNTS, DATE_SHAPES, Shape

_UNKNOWN = Conventions()
# A plus, a leading zero or a comma is a choice of form, so such a cell is a string.
_BARE_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_ISO_DATE = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ]00:00(?::00)?)?")


class Formatted(NamedTuple):
    """A value as text in an old literal's form."""

    text: str
    note: str = ""  # for the user, where the text may not be what was meant


def in_form_of(
    old: str, shape: Shape, value: object, conventions: Conventions = _UNKNOWN, *, alone: bool = False
) -> Formatted:
    """`value` written as `old` is. `alone` says that it fills its paragraph, where a negative may take brackets.

    Raises `UsageError` if the value doesn't fit the shape, or if the form is ambiguous.
    """
    if isinstance(value, str):
        return Formatted(value)
    if isinstance(value, datetime.date) and shape in DATE_SHAPES:
        found = calendar.fields_of(old)
        if found is None:
            raise _no_form(old, "date")
        return Formatted(dates.write(found, value, conventions))
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise _wrong_shape(old, shape, "a date" if isinstance(value, datetime.date) else f"a {type(value).__name__}")
    # A workbook keeps 15 significant digits, and what a float has beyond them is noise that would tip a half.
    number = Decimal(f"{value:.15g}") if isinstance(value, float) else value
    number = Decimal(number) if isinstance(number, int) else number
    if not number.is_finite() or (number and abs(number.adjusted()) >= numbers.MOST_DIGITS):
        raise UsageError(f"{number:.3g} can't be written in the form of {old!r}. Give an ordinary number, or a string.")
    if shape is Shape.PERIOD and calendar.YEAR.fullmatch(old):
        return _in_place_of_year(old, number)
    if shape not in AMOUNTS:
        raise _wrong_shape(old, shape, "a number")
    amount = only_amount(old)
    if amount is None:
        raise _no_form(old, "number")
    return Formatted(*numbers.write(old, amount, number, conventions, alone=alone))


def unscaled(old: str, shape: Shape, value: Decimal, conventions: Conventions) -> Decimal | None:
    """The quantity that `value` is taken for in the form of `old`, or None if its scale is given."""
    amount = only_amount(old) if shape in AMOUNTS else None
    if amount is None or scales.is_given(value, amount):
        return None
    return numbers.meant(old, amount, value, conventions)


def check_move(old: str, shape: Shape, value: Decimal, conventions: Conventions) -> None:
    """Raises `UsageError` if `value` is so far from the old one that it may be in another scale."""
    new, before = unscaled(old, shape, value, conventions), quantity(old, shape, conventions)
    if new and isinstance(before, Decimal):
        scales.check(before, new, f"{value:f} is {{}} than {old}")


def has_scale(text: str) -> bool:
    """Whether an amount is written in per cent, thousands, millions or the like."""
    amount = only_amount(text)
    return bool(amount and amount.power)


def as_shown(stored: Decimal, shown: str) -> Decimal:
    """A cell's number, with the scale that its format shows: a per cent sign, "k", "bn"."""
    amount = only_amount(shown)
    if not (amount and amount.power and stored):
        return stored
    size = numbers.read(shown, amount, Conventions(decimal=".")).scaleb(-amount.power)
    if not size:
        return stored
    face = stored.scaleb(round(abs(size / stored).log10()))
    return scales.Scaled(stored, face.scaleb(amount.power), face)


def quantity(text: str, shape: Shape, conventions: Conventions = _UNKNOWN) -> Decimal | datetime.date | None:
    """An amount's true quantity, a date, or a period's first day. None where the text doesn't settle it."""
    with suppress(UsageError):
        if shape in DATE_SHAPES and (found := calendar.fields_of(text)):
            return dates.read(found, conventions)
        if shape in AMOUNTS and (amount := only_amount(text)):
            return numbers.read(text, amount, conventions)
    return None


def typed(cell: str) -> Decimal | datetime.date | str:
    """A sheet's cell as a value. A bare number or an ISO date is typed, and all else is a string."""
    if _BARE_NUMBER.fullmatch(cell.strip()):
        return Decimal(cell.strip())
    if date := _ISO_DATE.fullmatch(cell.strip()):
        with suppress(ValueError):
            return datetime.date.fromisoformat(date[1])
    return cell


def _in_place_of_year(old: str, number: Decimal) -> Formatted:
    """A number in the place of four digits that look like a year. They may be a count, so any whole number fits."""
    if number != number.to_integral_value():
        raise _wrong_shape(old, Shape.PERIOD, "a fraction")
    text = str(int(number))
    return Formatted(text, "" if calendar.YEAR.fullmatch(text) else f"{old} looks like a year, and {text} doesn't")


def _wrong_shape(old: str, shape: Shape, given: str) -> UsageError:
    fits = (
        "a string" if shape is Shape.NAME else "a date or a string" if shape in DATE_SHAPES else "a number or a string"
    )
    return UsageError(f"{old!r} has the shape {shape.value}, and {given} is the wrong shape for it. Give {fits}.")


def _no_form(old: str, kind: str) -> UsageError:
    return UsageError(f"{old!r} shows no form for a {kind} to take. {dates.FIX}")
