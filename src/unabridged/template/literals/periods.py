"""Reads the length and place of a period, and moves a period or a date on by whole months, in its own form."""

import datetime
import re
from calendar import monthrange
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.literals import calendar
from unabridged.template.literals.conventions import Conventions
from unabridged.template.literals.forms import date_fields, full_year, months_in, nth, write_date
from unabridged.template.literals.vocabulary import MONTH_NUMBERS

YEAR = 12  # months
#: Stands in for a year that is not written.
_SOME_YEAR = 2001


class When(NamedTuple):
    """A period or a date, as its text gives it."""

    months: int  # its length; 0 for a date
    year: int | None  # of a span such as 2025/26, the last
    month: int  # the last that it covers, counted from the start of its year
    day: int = 0
    years: int = 1  # how many it names: 2 in 2025/26, and 5 in 2022–2026
    is_fiscal: bool = False

    @property
    def position(self) -> int:
        """Its last month, counted from the year 0."""
        return (self.year or 0) * YEAR + self.month - 1

    @property
    def is_month_end(self) -> bool:
        if self.year is None and self.month == 2:
            return self.day >= 28
        return self.day == monthrange(self.year or _SOME_YEAR, self.month)[1]


def when(text: str, conventions: Conventions) -> When | None:
    """The period or date that a text is. None for a week, for a day that doesn't exist, and for any other text."""
    found = calendar.fields_of(text)
    if found is None or found.groupdict().get("week"):
        return None
    try:
        fields = {role: found[group] for role, group in date_fields(found, conventions).items()}
    except UsageError:
        return None
    year, years = full_year(fields["year"]) if "year" in fields else None, 1
    if year is not None and (until := _until(found)):
        last = int(found.string[slice(*until)])
        years = 1 + (last - year if last > 99 else (last - year) % 100)
        year += years - 1
        fields.pop("month", None)
    is_fiscal = "fiscal" in fields or years == 2
    if "nth" in fields:
        months = months_in(fields["part"])
        last_month = nth(fields["nth"]) * months
        return When(months, year, last_month, 0, years, is_fiscal) if 0 < last_month <= YEAR else None
    month = MONTH_NUMBERS.get(fields["name"].lower()) if "name" in fields else int(fields.get("month", 0))
    if not month:
        return When(YEAR, year, YEAR, 0, years, is_fiscal) if year else None
    day = int(fields.get("day", 0))
    is_real = month <= YEAR and day <= monthrange(year or 2000, month)[1]
    return When(0 if day else 1, year, month, day) if is_real else None


def moved(text: str, months: int, conventions: Conventions, year: int | None = None) -> str:
    """A period or date so many months later. A month's last day stays its last. `year` is for a text that has none.

    Raises `UsageError` if the text doesn't show how to write it.
    """
    found, old = calendar.fields_of(text), when(text, conventions)
    assert found is not None
    assert old is not None
    year = old.year or year or _SOME_YEAR
    new_year, month = divmod(year * YEAR + old.month - 1 + months, YEAR)
    if not 1900 <= new_year <= 2099:
        raise UsageError(f"{text!r} would leave the years from 1900 to 2099.")
    last_day = monthrange(new_year, month + 1)[1]
    day = last_day if old.is_month_end else min(old.day or 1, last_day)
    if until := _until(found):
        start, end = until
        text = text[:start] + str(new_year)[start - end :] + text[end:]
    roles = date_fields(found, conventions)
    if until:
        roles.pop("month", None)
    return write_date(found, datetime.date(new_year - old.years + 1, month + 1, day), conventions, roles, text)


def _until(found: re.Match[str]) -> tuple[int, int] | None:
    """Where the last year of a span stands. In "2011-12" that is taken to be no month."""
    fields = {role for role, text in found.groupdict().items() if text}
    if "until" in fields:
        return found.start("until") + 1, found.end("until")
    is_span = (
        fields == {"year", "month"}
        and found[0][-3:-2] in "-/"
        and int(found["month"]) == (int(found["year"]) + 1) % 100
    )
    return found.span("month") if is_span else None
