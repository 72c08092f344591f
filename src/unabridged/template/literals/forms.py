"""Converts between a literal and a typed value: reads its quantity or day, and writes another in its form."""

import datetime
import re
from contextlib import suppress
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.literals import calendar, durations, scales
from unabridged.template.literals.amounts import Amount, only_amount
from unabridged.template.literals.calendar import WEEKDAYS
from unabridged.template.literals.conventions import Conventions, is_indian, languages_of, separators
from unabridged.template.literals.vocabulary import MONTH_NUMBERS, MONTHS, ORDINALS, in_case_of, ordinal_suffix
from unabridged.template.model import AMOUNTS, DATE_SHAPES, Shape

_UNKNOWN = Conventions()
# A plus, a leading zero or a comma is a choice of form, so such a cell is a string.
_BARE_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_ISO_DATE = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ]00:00(?::00)?)?")

MOST_DIGITS = 30
ARITHMETIC = Context(prec=100, rounding=ROUND_HALF_UP)

#: POSIX strptime: a two-digit year from 69 on is in the twentieth century.
CENTURY_PIVOT = 69
FIX = "Give the new value as a string."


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
        clock = None if durations.seconds(old) is None else durations.of_clock(value)
        return Formatted(value) if clock is None else Formatted(*durations.written(old, clock))
    if isinstance(value, datetime.date) and shape in DATE_SHAPES:
        found = calendar.fields_of(old)
        if found is None:
            raise _no_form(old, "date")
        return Formatted(write_date(found, value, conventions, _roles(found, conventions), old))
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise _wrong_shape(old, shape, "a date" if isinstance(value, datetime.date) else f"a {type(value).__name__}")
    # A workbook keeps 15 significant digits, and what a float has beyond them is noise that would tip a half.
    number = Decimal(f"{value:.15g}") if isinstance(value, float) else value
    number = Decimal(number) if isinstance(number, int) else number
    if not number.is_finite() or (number and abs(number.adjusted()) >= MOST_DIGITS):
        raise UsageError(f"{number:.3g} can't be written in the form of {old!r}. Give an ordinary number, or a string.")
    if shape is Shape.PERIOD and calendar.YEAR.fullmatch(old):
        return _in_place_of_year(old, number)
    if shape not in AMOUNTS:
        raise _wrong_shape(old, shape, "a number")
    if durations.seconds(old) is not None:
        return Formatted(*durations.written(old, number))
    amount = only_amount(old)
    if amount is None:
        raise _no_form(old, "number")
    return Formatted(*_write_amount(old, amount, number, conventions, alone=alone))


def unscaled(old: str, shape: Shape, value: Decimal, conventions: Conventions) -> Decimal | None:
    """The quantity that `value` is taken for in the form of `old`, or None if its scale is given."""
    amount = only_amount(old) if shape in AMOUNTS else None
    if amount is None or scales.is_given(value, amount):
        return None
    return _meant(old, amount, value, conventions)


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
    size = _read_amount(shown, amount, Conventions(decimal=".")).scaleb(-amount.power)
    if not size:
        return stored
    face = stored.scaleb(round(abs(size / stored).log10()))
    return scales.Scaled(stored, face.scaleb(amount.power), face)


def quantity(text: str, shape: Shape, conventions: Conventions = _UNKNOWN) -> Decimal | datetime.date | None:
    """An amount's true quantity, a date, or a period's first day. None where the text doesn't settle it."""
    with suppress(UsageError):
        if shape in DATE_SHAPES and (found := calendar.fields_of(text)):
            return _read_date(found, conventions)
        if shape in AMOUNTS and (seconds := durations.seconds(text)) is not None:
            return seconds
        if shape in AMOUNTS and (amount := only_amount(text)):
            return _read_amount(text, amount, conventions)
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
    return UsageError(f"{old!r} shows no form for a {kind} to take. {FIX}")


def _read_amount(old: str, amount: Amount, conventions: Conventions) -> Decimal:
    whole, fraction, _group, _decimal = _split(old, amount, conventions)
    sign = "" if amount.sign in ("", "+") else "-"
    return Decimal(f"{sign}{whole or 0}.{fraction}E{amount.power}")


def _meant(old: str, amount: Amount, value: Decimal, conventions: Conventions) -> Decimal:
    """The quantity that `value` stands for in the place of `old`."""
    whole, fraction, _group, _decimal = _split(old, amount, conventions)
    with localcontext(ARITHMETIC):
        return scales.meant(value, old, amount, Decimal(f"{whole or 0}.{fraction}"), Decimal(f"1E-{len(fraction)}"))


def _write_amount(
    old: str, amount: Amount, value: Decimal, conventions: Conventions, *, alone: bool
) -> tuple[str, str]:
    """The new text, and a note if it may not be what was meant."""
    whole, fraction, group, decimal = _split(old, amount, conventions)
    step = Decimal(f"1E-{len(fraction)}")
    quantity = _meant(old, amount, value, conventions)
    shown = quantity.scaleb(-amount.power, ARITHMETIC).quantize(step, context=ARITHMETIC)
    new_whole, _, new_fraction = f"{shown.copy_abs():f}".partition(".")
    numeral = _whole_part(
        old, amount, whole, new_whole, group or _group(old, whole, new_whole, decimal, conventions), conventions
    )
    numeral += decimal + new_fraction
    text = _signed(old, amount, numeral, shown, conventions, alone=alone)
    if amount.ordinal:
        text = re.sub("(?<=[0-9])(?:st|nd|rd|th)", ordinal_suffix(int(new_whole)), text)
    if quantity != value and not isinstance(value, scales.Scaled):
        return text, f"{value:f} was taken at face value, as {text}, because the old value is {old}"
    return text, f"{value:f} rounds to zero in the form of {old}" if value and not shown else ""


def _split(old: str, amount: Amount, conventions: Conventions) -> tuple[str, str, str, str]:
    """The digits before and after the point, and the group and decimal separators."""
    numeral = old[slice(*amount.numeral)]
    shown = separators(numeral)
    if shown is None:
        mark = numeral[-4]
        point = conventions.decimal or {",": ".", ".": ","}.get(conventions.group or "")
        if point is None and mark == "." and not re.search("[$£]", old[: amount.numeral[0]]):
            raise UsageError(
                f"The point in {old!r} may mark thousands or decimals, and the report doesn't show which. "
                "Give the new value as a string."
            )
        shown = ("", mark) if mark == (point or ".") else (mark, "")
    group, decimal = shown
    whole, _, fraction = numeral.partition(decimal) if decimal else (numeral, "", "")
    return re.sub("[^0-9]", "", whole), fraction, group, decimal


def _group(old: str, whole: str, new_whole: str, decimal: str, conventions: Conventions) -> str:
    """The group separator for an old value that has none."""
    if len(new_whole) <= 3 or len(whole) > 3 or re.match("0[0-9]", whole):
        return ""
    decimal = decimal or conventions.decimal or ("." if re.match(r"\W?[$£]", old) else "")
    if conventions.group is not None and (conventions.group != decimal or not decimal):
        return conventions.group
    return "," if decimal == "." else ""


def _whole_part(old: str, amount: Amount, whole: str, digits: str, group: str, conventions: Conventions) -> str:
    if not whole and digits == "0":  # .75
        return ""
    if whole.startswith("0"):
        digits = digits.zfill(len(whole))
    indian = is_indian(old[slice(*amount.numeral)]) or (len(whole) < 6 and conventions.grouping == "indian")
    return re.sub(f"(?<=[0-9])(?=(?:[0-9]{{{2 if indian else 3}}})*[0-9]{{3}}$)", group, digits)


def _signed(old: str, amount: Amount, numeral: str, value: Decimal, conventions: Conventions, *, alone: bool) -> str:
    """The old text around the new numeral, with the sign that the new value needs."""
    characters = list(old)
    first, last = amount.numeral
    characters[first:last] = [numeral] + [""] * (last - first - 1)
    minus = conventions.minus or "-"
    if value >= 0:
        for mark in amount.marks if amount.sign != "+" else ():
            characters[mark] = ""
    elif amount.sign == "+":
        characters[amount.marks[0]] = minus
    elif not amount.sign and alone and conventions.negative == "(":  # in a sentence, brackets would read as an aside
        characters[amount.start] = "(" + characters[amount.start]
        characters[amount.end - 1] += ")"
    elif not amount.sign:
        at = first if old[amount.start : first][-1:].isspace() else amount.start  # "EUR -5", but "-€5"
        characters[at] = minus + characters[at]
    return "".join(characters)


def _read_date(found: re.Match[str], conventions: Conventions) -> datetime.date | None:
    """The date, or a period's first day. None without a year, or for a day that doesn't exist."""
    fields = {role: found[group] for role, group in _roles(found, conventions).items()}
    if "year" not in fields:
        return None
    year = full_year(fields["year"])
    month = MONTH_NUMBERS.get(fields["name"].lower(), 0) if "name" in fields else int(fields.get("month", 1))
    if "nth" in fields:
        month = (nth(fields["nth"]) - 1) * months_in(fields["part"]) + 1
    try:
        if "week" in fields:
            return datetime.date.fromisocalendar(year, int(fields["week"]), 1)
        return datetime.date(year, month, int(fields.get("day", 1)))
    except ValueError:
        return None


def full_year(digits: str) -> int:
    year = int(digits)
    return year if year > 99 else year + (1900 if year >= CENTURY_PIVOT else 2000)


def write_date(
    found: re.Match[str], date: datetime.date, conventions: Conventions, roles: dict[str, str], text: str
) -> str:
    """`text`, in which an old date or period was found, with the fields in `roles` rewritten for `date`."""
    old = {role: found[group] for role, group in roles.items()}
    if "week" in old:
        raise UsageError(
            f"Weeks such as {found[0]!r} are counted in several ways, so a date can't stand for one. {FIX}"
        )
    new = {"year": f"{date.year:04}"[-len(old.get("year", "")) :], "weekday": WEEKDAYS[date.weekday()]}
    number = date.day
    if "nth" in old:
        number = (date.month - 1) // months_in(old["part"]) + 1
        row = next((row for row in ORDINALS if old["nth"].lower() in row), None)
        new["nth"] = in_case_of(old["nth"], row[number - 1]) if row else str(number)
    for role, other, value in (("day", "month", date.day), ("month", "day", date.month)):
        if role in old:
            new[role] = f"{value:02}" if _is_padded(old[role], old.get(other), role, found[0]) else str(value)
    if "suffix" in old:
        new["suffix"] = _suffix(old["suffix"], number, is_day="day" in old)
    spans = {role: found.span(group) for role, group in roles.items()}
    if "name" in old:
        new["name"], spans["name"] = _month_name(found, date.month, conventions)
    for role in sorted(new.keys() & spans.keys(), key=spans.__getitem__, reverse=True):
        text = text[: spans[role][0]] + new[role] + text[spans[role][1] :]
    return text


def _roles(found: re.Match[str], conventions: Conventions) -> dict[str, str]:
    """`date_fields`, of a value that follows the calendar year."""
    roles = date_fields(found, conventions)
    could_span_years = roles.keys() == {"year", "month"} and found[0][-2:] == f"{(int(found['year']) + 1) % 100:02}"
    if "fiscal" in roles or "until" in roles or could_span_years:
        raise UsageError(f"{found[0]!r} may not follow the calendar year, so a date can't stand for it. {FIX}")
    return roles


def date_fields(found: re.Match[str], conventions: Conventions) -> dict[str, str]:
    """For each field that the value has, the group that holds it."""
    roles = {group: group for group, text in found.groupdict().items() if text}
    if "one" in roles:
        one, other = int(found["one"]), int(found["other"])
        order = "day" if one > 12 else "month" if other > 12 else "day" if "." in found[0] else conventions.order
        if order is None:
            raise UsageError(
                f"{found[0]!r} may have its day or its month first, and the report doesn't show which. {FIX}"
            )
        roles["day"], roles["month"] = ("one", "other") if order == "day" else ("other", "one")
    return roles


def nth(text: str) -> int:
    return (
        int(text)
        if text.isdigit()
        else next((row.index(text.lower()) + 1 for row in ORDINALS if text.lower() in row), 0)
    )


def months_in(part: str) -> int:
    return 6 if part[0] in "HhSs" else 3


def _is_padded(field: str, other: str | None, role: str, text: str) -> bool:
    """Whether a day or month takes a leading zero. From 10 on, the other field shows that, or else the form."""
    for shown in (field, other):
        if shown and int(shown) < 10:
            return len(shown) == 2
    return "年" not in text and (other is not None or role == "month" or "-" in text)


def _suffix(old: str, number: int, *, is_day: bool) -> str:
    if old.lower() in ("er", "e"):  # French: "1er juin" but "2 juin"; "1er trimestre" and "2e trimestre"
        return "er" if number == 1 else "" if is_day else "e"
    return old if old == "." else in_case_of(old, ordinal_suffix(number))


def _month_name(found: re.Match[str], month: int, conventions: Conventions) -> tuple[str, tuple[int, int]]:
    """The new name, and what it replaces: the old one with the full stop that shortens it."""
    old, (start, end) = found["name"], found.span("name")
    languages = languages_of(old)
    if "de" in languages and re.match(r"[0-9]+\.", found[0]):
        languages = ["de"]
    elif conventions.language in languages:
        languages = [conventions.language]
    elif "en" in languages:
        languages = ["en"]
    dot = "." if found.string.startswith(".", end) else ""
    names = set()
    for full, short in (MONTHS[language] for language in languages):
        is_full = old.lower() in map(str.lower, full) and not dot
        if is_full and old.lower() in map(str.lower, short):  # "May" is short in "31-May-26"
            is_full = not (conventions.short_months or re.search("[-‑/'’]|[0-9][A-Za-z]{3}", found[0]))
        name = (full if is_full else short)[month - 1]
        names.add(in_case_of(old, name) + (dot if name != full[month - 1] else ""))
    if len(names) != 1:
        raise UsageError(f"{old!r} is a month in several languages, and the report doesn't show which is meant. {FIX}")
    return names.pop(), (start, end + len(dot))
