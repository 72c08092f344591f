"""The other ways in which programs write a cell's value."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_DATETIME = re.compile(r"(\d{4}-\d\d-\d\d)?[T ]?(?:(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)?")
_DISPLAY = re.compile(r"(\D*?)(\d[\d,]*+(?:\.\d++)?|\.\d++)(\D*)")
# ECMA-376 Part 1, 18.17.4. The 1900 system has a 29 February, so its first days count from a day later.
_EPOCHS = (datetime(1899, 12, 30), datetime(1904, 1, 1), datetime(1899, 12, 31))
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_SIGNIFICANT_DIGITS = (17, 16, 15, 11, 10, 6)
_DECIMALS = (10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
_ROUNDING = Context(prec=60, rounding=ROUND_HALF_UP)  # as spreadsheets round
_DENOMINATORS = (2, 4, 8, 16)
_LARGEST_PLAIN = 1e21

#: Whether the text has a number that this one may round to. It spares the making of spellings that can't be there.
IsNear = Callable[[float], bool]


def spellings(shown: str, value: str | float | bool | None, is_near: IsNear) -> Iterator[str]:
    """The ways to write a cell's value, the most exact first."""
    if isinstance(value, bool):
        yield from (str(value), str(int(value)))
        return
    for text in dict.fromkeys([shown, value] if isinstance(value, str) else [shown]):
        if (moment := _DATETIME.fullmatch(text)) and (moment[1] or moment[2]):
            with suppress(ValueError, OverflowError):
                yield from _of_datetime(moment, is_near)
    if value is not None:
        yield str(value).removesuffix(".0")
        with suppress(ValueError, OverflowError):
            yield from _of_display(shown, float(value), is_near)
            yield from _of_number(float(value), is_near, is_share="%" in shown)


def _of_display(shown: str, value: float, is_near: IsNear) -> Iterator[str]:
    """What a format with a scale or a unit shows, rounded: "4,210k" for "4210.337k"."""
    found = _DISPLAY.fullmatch(shown)
    if found and (number := float(found[2].replace(",", ""))) < _LARGEST_PLAIN and is_near(number):
        if any(map(str.isalpha, shown)):
            yield from (f"{found[1]}{digits}{found[3]}" for digits in _plain(number))
        if number != abs(value) and "%" not in shown:
            yield from _plain(number)


def _of_number(number: float, is_near: IsNear, is_share: bool) -> Iterator[str]:
    if not abs(number) < _LARGEST_PLAIN:
        yield from (f"{number:.2E}", f"{Decimal(repr(number)):f}")
        return
    if is_near(number):
        yield from _plain(number)
    if is_share and is_near(number * 100):
        yield from (f"{text}%" for text in _rounded(Decimal(repr(number)) * 100, (2, 1, 0, 3, 4)))
    yield f"{number:.2E}"
    if (fraction := number.as_integer_ratio())[1] in _DENOMINATORS:
        whole, rest = divmod(abs(fraction[0]), fraction[1])
        yield f"{whole or ''} {rest}/{fraction[1]}"


def _plain(number: float) -> Iterator[str]:
    if number.is_integer():
        yield from (f"{number:.{places}f}" for places in reversed(_DECIMALS))
    else:
        yield f"{Decimal(repr(number)):f}"
        yield from (f"{number:.{digits}g}" for digits in _SIGNIFICANT_DIGITS)
        yield from _rounded(Decimal(repr(number)), _DECIMALS)


def as_written(latex: str, is_near: IsNear) -> list[str]:
    """A formula's one other spelling, which is its LaTeX."""
    return [latex]


def _rounded(number: Decimal, decimals: tuple[int, ...]) -> Iterator[str]:
    return (f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-places)):f}" for places in decimals)


def _of_datetime(found: re.Match[str], is_near: IsNear) -> Iterator[str]:
    day, hours, minutes, seconds = found.groups()
    time = timedelta(hours=int(hours or 0), minutes=int(minutes or 0), seconds=float(seconds or 0))
    moment = (datetime.fromisoformat(day) if day else _EPOCHS[0]) + time
    if not day:
        times = _times(moment)
        yield from (f"{epoch:%Y-%m-%d} {times[0]}" for epoch in _EPOCHS)
        yield from times
    elif is_near(moment.day) and (is_near(moment.year) or is_near(moment.year % 100)):
        dates, times = _dates(moment), _times(moment)
        yield from (f"{date} {clock}" for date in dates for clock in (times if hours else times[:3]))
        yield from dates
    for epoch in _EPOCHS if day else _EPOCHS[:1]:
        if is_near(serial := (moment - epoch) / timedelta(days=1)):
            yield from _plain(serial)


def _times(moment: datetime) -> list[str]:
    hour, half = moment.hour, f"{moment.hour % 12 or 12}:{moment:%M}"
    noon = "AM" if hour < 12 else "PM"
    exact = [f"{moment:%H:%M:%S}", f"{hour}:{moment:%M}", f"{moment:%H:%M}", f"{hour}:{moment:%M:%S}"]
    return [*exact, f"{half}:{moment:%S} {noon}", f"{half} {noon}"]


def _dates(moment: datetime) -> list[str]:
    year, month, day, name = moment.year, moment.month, moment.day, _MONTHS[moment.month - 1]
    dates = [f"{year}-{month:02}-{day:02}", f"{year}/{month}/{day}"]
    for y in (str(year), f"{year % 100:02}"):
        dates += [f"{month}/{day}/{y}", f"{day}/{month}/{y}", f"{month:02}/{day:02}/{y}", f"{day:02}/{month:02}/{y}"]
        dates += [f"{day} {name[:3]} {y}", f"{day:02} {name[:3]} {y}"]
    return [*dates, f"{day} {name} {year}", f"{name} {day} {year}", f"{name[:3]} {day} {year}"]
