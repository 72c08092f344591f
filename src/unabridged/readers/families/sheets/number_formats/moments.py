"""Dates, times and durations, which are shown in ISO 8601 whatever their format's order and language."""

import datetime
from typing import NamedTuple

from unabridged.readers.families.sheets.number_formats.plain import general

_DAY_MS = 86_400_000
_EPOCH_1900 = datetime.date(1899, 12, 30).toordinal()
_EPOCH_1904 = datetime.date(1904, 1, 1).toordinal()
_LAST_DAY = datetime.date.max.toordinal()
#: 18.17.4.1: the 1900 system counts a 29 February 1900, which never was.
_FALSE_LEAP_DAY = 60
#: Under a clock format, a smaller number is a sum of times, and a larger one a date.
_LONGEST_SUM_DAYS = 366


class Moment(NamedTuple):
    """What a section shows of a serial date."""

    date1904: bool
    date: bool
    time: bool
    elapsed: bool
    seconds: bool
    fraction: bool

    def show(self, number: float, stored: str) -> str:
        if abs(number) > _LAST_DAY:
            return general(stored)
        if self.date and not self.time and number > 0 and number.is_integer():
            return self._day(int(number)) or general(stored)
        step = 1 if self.fraction else 1000
        milliseconds = round(abs(number) * _DAY_MS / step) * step
        days, rest = divmod(milliseconds, _DAY_MS)
        if self.elapsed or (not self.date and days < _LONGEST_SUM_DAYS):
            return ("-" if number < 0 and milliseconds else "") + self._clock(milliseconds)
        day = None if number < 0 else self._day(days)
        if day is None:
            return self._clock(rest) if 0 <= number < 1 and (rest or self.time) else general(stored)
        return f"{day}T{self._clock(rest)}" if rest or self.time else day

    def _day(self, days: int) -> str | None:
        if self.date1904:
            ordinal = _EPOCH_1904 + days
        elif days in (0, _FALSE_LEAP_DAY):
            return "1900-02-29" if days else None
        else:
            ordinal = _EPOCH_1900 + days + (days < _FALSE_LEAP_DAY)
        return datetime.date.fromordinal(ordinal).isoformat() if ordinal <= _LAST_DAY else None

    def _clock(self, milliseconds: int) -> str:
        minutes, rest = divmod(milliseconds, 60_000)
        text = f"{minutes // 60:02}:{minutes % 60:02}"
        if rest or self.seconds:
            text += f":{rest // 1000:02}" + f".{rest % 1000:03}".rstrip("0").rstrip(".")
        return text
