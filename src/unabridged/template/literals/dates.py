"""Reads the day that a date or period stands for, and writes another in its form."""

import datetime
import re

from unabridged.errors import UsageError
from unabridged.template.literals.calendar import WEEKDAYS
from unabridged.template.literals.conventions import Conventions, languages_of
from unabridged.template.literals.vocabulary import MONTH_NUMBERS, MONTHS, ORDINALS, in_case_of, ordinal_suffix

#: POSIX strptime: a two-digit year from 69 on is in the twentieth century.
CENTURY_PIVOT = 69
FIX = "Give the new value as a string."


def read(found: re.Match[str], conventions: Conventions) -> datetime.date | None:
    """The date, or a period's first day. None without a year, or for a day that doesn't exist."""
    fields = {role: found[group] for role, group in _roles(found, conventions).items()}
    if "year" not in fields:
        return None
    year = int(fields["year"])
    if year < 100:
        year += 1900 if year >= CENTURY_PIVOT else 2000
    month = MONTH_NUMBERS.get(fields["name"].lower(), 0) if "name" in fields else int(fields.get("month", 1))
    if "nth" in fields:
        month = (_nth(fields["nth"]) - 1) * _months_in(fields["part"]) + 1
    try:
        if "week" in fields:
            return datetime.date.fromisocalendar(year, int(fields["week"]), 1)
        return datetime.date(year, month, int(fields.get("day", 1)))
    except ValueError:
        return None


def write(found: re.Match[str], date: datetime.date, conventions: Conventions) -> str:
    """The old date or period with each of its fields rewritten for `date`."""
    roles = _roles(found, conventions)
    old = {role: found[group] for role, group in roles.items()}
    if "week" in old:
        raise UsageError(
            f"Weeks such as {found[0]!r} are counted in several ways, so a date can't stand for one. {FIX}"
        )
    new = {"year": f"{date.year:04}"[-len(old.get("year", "")) :], "weekday": WEEKDAYS[date.weekday()]}
    number = date.day
    if "nth" in old:
        number = (date.month - 1) // _months_in(old["part"]) + 1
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
    text = found.string
    for role in sorted(new.keys() & spans.keys(), key=spans.__getitem__, reverse=True):
        text = text[: spans[role][0]] + new[role] + text[spans[role][1] :]
    return text


def _roles(found: re.Match[str], conventions: Conventions) -> dict[str, str]:
    """For each field that the value has, the group that holds it."""
    roles = {group: group for group, text in found.groupdict().items() if text}
    could_span_years = roles.keys() == {"year", "month"} and found[0][-2:] == f"{(int(found['year']) + 1) % 100:02}"
    if "fiscal" in roles or "until" in roles or could_span_years:
        raise UsageError(f"{found[0]!r} may not follow the calendar year, so a date can't stand for it. {FIX}")
    if "one" in roles:
        one, other = int(found["one"]), int(found["other"])
        order = "day" if one > 12 else "month" if other > 12 else "day" if "." in found[0] else conventions.order
        if order is None:
            raise UsageError(
                f"{found[0]!r} may have its day or its month first, and the report doesn't show which. {FIX}"
            )
        roles["day"], roles["month"] = ("one", "other") if order == "day" else ("other", "one")
    return roles


def _nth(text: str) -> int:
    return (
        int(text)
        if text.isdigit()
        else next((row.index(text.lower()) + 1 for row in ORDINALS if text.lower() in row), 0)
    )


def _months_in(part: str) -> int:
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
            is_full = not re.search("[-‑/'’]|[0-9][A-Za-z]{3}", found[0])
        name = (full if is_full else short)[month - 1]
        names.add(in_case_of(old, name) + (dot if name != full[month - 1] else ""))
    if len(names) != 1:
        raise UsageError(f"{old!r} is a month in several languages, and the report doesn't show which is meant. {FIX}")
    return names.pop(), (start, end + len(dot))
