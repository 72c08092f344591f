"""The other ways in which programs write a cell's value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)?[T ]?(?:(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)?")
# ECMA-376 Part 1, 18.17.4. The 1900 system has a 29 February, so its first days count from a day later.
_EPOCHS = (datetime(1899, 12, 30), datetime(1904, 1, 1), datetime(1899, 12, 31))
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_SIGNIFICANT_DIGITS = (17, 16, 15, 11, 10, 6)
_DECIMALS = (10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
_ROUNDING = Context(prec=60, rounding=ROUND_HALF_UP)  # as spreadsheets round
_DENOMINATORS = (2, 4, 8, 16)
_LARGEST_PLAIN = 1e21


def spellings(shown: str, value: str | float | bool | None) -> Iterator[str]:
    """The most exact come first."""
    if isinstance(value, bool):
        yield from (str(value), str(int(value)))
        return
    for text in dict.fromkeys([shown, value] if isinstance(value, str) else [shown]):
        if (moment := _MOMENT.fullmatch(text)) and (moment[1] or moment[2]):
            with suppress(ValueError, OverflowError):
                yield from _of_moment(moment)
    if value is not None:
        yield str(value).removesuffix(".0")
        with suppress(ValueError, OverflowError):
            yield from _of_number(float(value))


def _of_number(number: float) -> Iterator[str]:
    yield repr(number)
    if not abs(number) < _LARGEST_PLAIN:
        return
    if number.is_integer():
        yield from (f"{number:.0f}", f"{number:.2f}", f"{number:.3f}", f"{number:.4f}", f"{number:.6f}")
    else:
        yield f"{Decimal(repr(number)):f}"
        yield from (f"{number:.{digits}g}" for digits in _SIGNIFICANT_DIGITS)
        yield from _rounded(Decimal(repr(number)), _DECIMALS)
    if 0 < abs(number) <= 1 or not number.is_integer():
        yield from (f"{text}%" for text in _rounded(Decimal(repr(number)) * 100, (2, 1, 0)))
    yield f"{number:.2E}"
    if (fraction := number.as_integer_ratio())[1] in _DENOMINATORS:
        whole, rest = divmod(abs(fraction[0]), fraction[1])
        yield f"{whole or ''} {rest}/{fraction[1]}"


def _rounded(number: Decimal, decimals: tuple[int, ...]) -> Iterator[str]:
    return (f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-places)):f}" for places in decimals)


def _of_moment(found: re.Match[str]) -> Iterator[str]:
    day, hours, minutes, seconds = found.groups()
    time = timedelta(hours=int(hours or 0), minutes=int(minutes or 0), seconds=float(seconds or 0))
    moment = (datetime.fromisoformat(day) if day else _EPOCHS[0]) + time
    times = _times(moment)
    if day:
        dates = _dates(moment)
        yield from (f"{date} {clock}" for date in dates for clock in (times if hours else times[:3]))
        yield from dates
    else:
        yield from (f"{epoch:%Y-%m-%d} {times[0]}" for epoch in _EPOCHS)
        yield from times
    for epoch in _EPOCHS if day else _EPOCHS[:1]:
        serial = (moment - epoch) / timedelta(days=1)
        yield from (repr(serial).removesuffix(".0"), repr(serial), f"{serial:.15g}", f"{serial:.17g}", f"{serial:.5f}")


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
