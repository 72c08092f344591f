"""Parses one cell's text as a number or a date. What only its column can decide is left open."""

import datetime
import math
import re
from contextlib import suppress
from typing import NamedTuple

from unabridged.tables.amounts import CURRENCY, MINUS, NOTE_MARK, is_nil

#: A float holds no more digits, so a longer run of them is an identifier.
MOST_DIGITS = 15
_LONGEST_CHARS = 60
#: The power of ten of each scale. A single letter is one only beside a currency: "4.2m" may be metres.
_POWERS = {
    "%": -2, "‰": -3, "x": 0, "×": 0, "k": 3, "thousand": 3, "tsd": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6,
    "million": 6, "b": 9, "bn": 9, "mrd": 9, "billion": 9, "tn": 12, "trillion": 12,
}  # fmt: skip
#: From full-width digits and signs to the usual ones.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_MAY_BE_UNITS = ("k", "m", "mm", "b", "tn")
_NUMBER = re.compile(
    rf"(?P<before>(?:(?:[{MINUS}+(]|{CURRENCY})\s*){{0,3}})"
    r"(?P<digits>[0-9]+(?:[.,'’ \xa0\u202f\u2009][0-9]+)*|[.,][0-9]+)(?P<exponent>[eE][-+][0-9]{1,3})?"
    rf"(?P<after>(?:\s*(?:\)|{CURRENCY}|(?i:{'|'.join(sorted(_POWERS, key=len, reverse=True))})\.?)){{0,3}})"
    rf"(?P<minus>\s?[-−])?\s*(?:{NOTE_MARK}|(?P<raised>\^\w{{1,2}}(?:,\s?\w{{1,2}})*))?"
).fullmatch
#: By decimal mark. Groups have three digits, or in India two before the last.
_NUMERALS = {
    mark: re.compile(
        rf"(?P<whole>0?|[1-9]\d*|[1-9]\d{{0,2}}(?P<by>[^\d{mark}])(?:\d{{3}}(?P=by))*\d{{3}}{indian})"
        rf"(?:[{mark}](?P<fraction>\d+))?"
    ).fullmatch
    for mark, indian in ((".", r"|[1-9]\d?(?:,\d\d)+,\d{3}"), (",", ""))
}
_NO_VALUE = re.compile(r"(?i:null|nan|n\. ?[am]\.)|\\N|_+|\*").fullmatch

_MONTH_NAMES = (
    "january januar janvier enero|february februar février febrero|march märz mars marzo|april avril abril"
    "|may mai mayo|june juni juin junio|july juli juillet julio|august août agosto|september septembre septiembre sept"
    "|october oktober octobre octubre|november novembre noviembre|december dezember décembre diciembre"
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"
}
#: A year of two digits is from 1969 to 2068, as in POSIX's `strptime`.
_FIRST_SHORT_YEAR = 69
_TIME = r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[AaPp][Mm])?"
_TIME += r" ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_DAY, _WORD, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[^\W\d]{3,10})\.?", r"(?P<year>[12]\d{3}|\d\d)"
_DATES = [
    re.compile(form + _TIME).fullmatch
    for form in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"{_DAY}\.?[- ](?:de )?{_WORD},?[- ](?:de )?{_YEAR}",
        rf"{_WORD} {_DAY},? {_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]{_YEAR}",
    )
]


class Number(NamedTuple):
    """A number as it is written."""

    #: Its value by each decimal mark that the digits allow. "1,200" has two.
    readings: dict[str, int | float]
    digits: str
    currency: str
    power: int

    @property
    def is_percentage(self) -> bool:
        return self.power < 0


def is_blank(text: str) -> bool:
    """Whether it stands for no value among numbers or dates: a dash, "n/a", "NULL"."""
    return is_nil(text) or _NO_VALUE(text) is not None


def is_null(text: str) -> bool:
    """Whether it is a blank that tells a reader nothing more, as "n/a" or "NM" does: a dash, or a program's null."""
    return is_blank(text) and (text.lower() in ("null", "nan", "\\n") or not re.search(r"[a-zA-Z*]", text))


def parse_number(text: str) -> Number | None:
    """The number that is all of the text but for a note's mark. Digits with a leading zero are none."""
    if len(text) > _LONGEST_CHARS or not (found := _NUMBER(text.translate(_NARROW))):
        return None
    before, digits, exponent, after, minus, raised = found.group(
        "before", "digits", "exponent", "after", "minus", "raised"
    )
    currency, scale = "", ""
    if before or after:
        currency = "".join(dict.fromkeys(re.findall(CURRENCY, f"{before} {after}")))
        scale = re.sub(rf"{CURRENCY}|[\s).]", "", after).lower()
    if before.count("(") != after.count(")") or (raised and digits in ("2", "10") and not after):
        return None
    if scale and (scale not in _POWERS or (scale in _MAY_BE_UNITS and not currency)):
        return None
    if before == "+" and len(digits) > 9 and not re.search("[.,]", digits):
        return None  # a telephone number
    cents = raised[1:] if raised and currency and re.fullmatch(r"\^\d\d", raised) and not scale else ""
    sign = "-" if minus or any(mark in before for mark in "(" + MINUS) else ""
    power = _POWERS.get(scale, 0)
    shift = power + (int(exponent[1:]) if exponent else 0)
    readings: dict[str, int | float] = {}
    for mark, numeral in _NUMERALS.items():
        if parts := numeral(digits):
            whole, fraction = re.sub(r"\D", "", parts["whole"]), parts["fraction"] or cents
            if len(whole) <= MOST_DIGITS and math.isfinite(value := float(f"{sign}{whole}.{fraction}e{shift}")):
                is_whole = len(fraction) <= shift and abs(value) < 10**MOST_DIGITS
                readings[mark] = int(value) if is_whole else value
    return Number(readings, digits, currency, power) if readings else None


def parse_date(text: str) -> dict[str, datetime.date]:
    """The date by each order that the text allows: "dmy" and "mdy". It is empty for any other text."""
    if len(text) > _LONGEST_CHARS or not (found := next(filter(None, (form(text) for form in _DATES)), None)):
        return {}
    parts = found.groupdict()
    if "first" in parts:
        orders = {"dmy": (parts["next"], parts["first"]), "mdy": (parts["first"], parts["next"])}
    else:
        orders = dict.fromkeys(("dmy", "mdy"), (_MONTHS.get(parts["month"].lower(), parts["month"]), parts["day"]))
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= _FIRST_SHORT_YEAR else 2000
    readings: dict[str, datetime.date] = {}
    for order, (month, day) in orders.items():
        with suppress(ValueError, OverflowError):
            readings[order] = _with_time(datetime.date(year, int(month), int(day)), parts)
    return readings


def _with_time(day: datetime.date, parts: dict[str, str]) -> datetime.date:
    if not parts["hour"]:
        return day
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    moment = datetime.datetime.combine(day, datetime.time(hour, int(parts["minute"])))
    if offset := re.sub(r"\D", "", parts["zone"] or ""):
        ahead = datetime.timedelta(hours=int(offset[:2]), minutes=int(offset[2:] or 0))
        moment += ahead if parts["zone"][0] == "-" else -ahead
    return moment + datetime.timedelta(seconds=float(parts["second"] or 0))
