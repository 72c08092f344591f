"""Reads a workbook's label as words and a period: "Budget Q2 2026" is "budget" in the second quarter of 2026."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.literals import calendar
from unabridged.template.literals import vocabulary as v
from unabridged.template.model import Shape

#: How many of each unit a year has. Days are counted as if each month had 31.
PER_YEAR = {"year": 1, "half": 2, "quarter": 4, "month": 12, "week": 53, "day": 12 * 31}

#: These mark figures that are there before their period is over.
_PLANS = frozenset(
    v.words("""budget budgeted bud forecast forecasts fcst fc fcast plan planned target targets estimate estimated est
    projected projection projections outlook guidance variance var soll prognose prévision presupuesto budgets""")
)
#: These mark figures of another kind than a period's own.
_KINDS = _PLANS | frozenset(v.words("ytd qtd ltm ttm cumulative total change growth vs yoy qoq prior % date"))
#: These come and go as a period's figures are settled.
_STATES = frozenset(
    v.words("actual actuals act ist unaudited audited preliminary prelim provisional final restated revised")
)
#: After one of these, a date is part of a name: "Notes due 2030".
_NAMING = re.compile(r"(?i)\b(?:due|maturing|expiring|since|until|opened|issued)\b")
_BOTH = re.compile(r"(?i)\b(?:actuals?|ist)\b")
_FOOTNOTE = re.compile(r"(?<=\S)\s*(?:[*†‡¹²³⁴⁵]+|[(\[][1-9][)\]])$")
_STATE_LETTER = re.compile(r"(?<=\d\d)(?: ?\(([ABEFP])\)| ?([ABEFP])\b)")
_LETTERS = {"A": " actual", "B": " budget", "E": " estimate", "F": " forecast", "P": " plan"}
_SHORT_YEAR = re.compile(r"\b([QH][1-4]|[1-4]Q) (?=\d\d\b)")
_TO_DATE = re.compile(r"(?i)\b(?:(?:six|nine|[69]) months|[69]M)(?= (?:end|to\b|FY|\d{4}))")
#: A quarter that is named for its last month: "Jun Qtr 2026".
_QUARTER_TO = re.compile(rf"(?i)\b({v.one_of(v.MONTH_NUMBERS)})\.? (?:qtr|quarter)\b\.?")
#: A ledger's month. With one digit, "P1" is more often a priority.
_NUMBERED = re.compile(r"(?:p(?=\d\d)|period |month )(0?[1-9]|1[0-2])")
_MIDNIGHT = re.compile(r"(?<=\d{4}-\d\d-\d\d)[T ]00:00(?::00)?")
_BARE_YEAR = re.compile(r"(?<![\w.,])(?:19|20)\d\d(?![\w%]|[.,]\d)")
_WORD = re.compile(r"[^\W_]+|[%<>+]")


class Period(NamedTuple):
    """The `nth` quarter, month or other `unit` of a year, from 0. A label may leave the year out."""

    unit: str
    year: int | None
    nth: int

    @property
    def number(self) -> int:
        return (self.year or 0) * PER_YEAR[self.unit] + self.nth


class LabelText(NamedTuple):
    """A label's words in lower case, without its period and words such as "unaudited"; and `whole`, with them."""

    words: str
    period: Period | None
    whole: str
    #: Whether it names a budget, a forecast or the like. "Actual and budget" does not.
    is_plan: bool = False

    @property
    def tells_kind(self) -> bool:
        return not _KINDS.isdisjoint(self.words.split())


@lru_cache(maxsize=16384)
def read_label(text: str) -> LabelText:
    text = unicodedata.normalize("NFKC", _FOOTNOTE.sub("", _MIDNIGHT.sub("", text.strip())))
    label = _read(text)
    return label._replace(is_plan=not _PLANS.isdisjoint(label.words.split()) and not _BOTH.search(text))


def _read(text: str) -> LabelText:
    whole = " ".join(_WORD.findall(text.casefold().replace("&", " and ")))
    text = _QUARTER_TO.sub(r"qtr \1", _TO_DATE.sub("ytd", text))
    if _NAMING.search(text):
        return LabelText(whole, None, whole)
    text = _SHORT_YEAR.sub(r"\1 '", _STATE_LETTER.sub(lambda found: _LETTERS[found[1] or found[2]], text))
    periods: list[Period] = []

    def take(found: re.Match[str]) -> str:
        is_inside_word = found.string[found.start() - 1 : found.start()].isalnum()
        if is_inside_word or not (period := _period(found[0])):
            return found[0]
        periods.append(period)
        return " "

    words = _words(_BARE_YEAR.sub(take, calendar.DATE_OR_PERIOD.sub(take, text)))
    others = [word for word in words.split() if word not in _KINDS and word != "qtr"]
    if len(others) == 1 and others[0] in v.MONTH_NUMBERS:
        periods.append(Period("month", None, v.MONTH_NUMBERS[others[0]] - 1))
        words = " ".join(word for word in words.split() if word != others[0])
    elif numbered := _NUMBERED.fullmatch(words):
        periods.append(Period("month", None, int(numbered[1]) - 1))
        words = ""
    elif not periods and (found := calendar.period_in_words().search(text)):
        words = _words(text[: found.start()] + take(found) + text[found.end() :])
    if not (period := joined(periods)):
        return LabelText(words, None, whole)
    # "Q2 2026 vs Q1 2026" is another column than "Q2 2026 vs Q2 2025".
    steps = [str(one.number - period.number) for one in periods[1:] if one.unit == period.unit != "day"]
    return LabelText(" ".join([words, *steps]).strip(), period, whole)


def joined(periods: Iterable[Period | None]) -> Period | None:
    """The first of the shortest periods, with a year from another if it has none: "Q2" under "2026"."""
    known = [period for period in periods if period]
    if not known:
        return None
    period = max(known, key=lambda one: PER_YEAR[one.unit])
    return period._replace(year=period.year or next((one.year for one in known if one.unit == "year"), None))


def _words(text: str) -> str:
    return " ".join(word for word in _WORD.findall(text.casefold().replace("&", " and ")) if word not in _STATES)


def _period(text: str) -> Period | None:
    if not (found := calendar.fields_of(text)):
        return None
    fields = {name: value for name, value in found.groupdict().items() if value}
    year = int(fields["year"]) if "year" in fields else None
    year = year + 2000 if year is not None and year < 100 else year
    month = v.MONTH_NUMBERS.get(fields.get("name", "").lower()) or int(fields.get("month", 0))
    if "day" in fields:
        return Period("day", year, (month - 1) * 31 + int(fields["day"]) - 1)
    if "one" in fields:
        day = literals.quantity(text, Shape.DATE)
        return Period("day", year, (day.month - 1) * 31 + day.day - 1) if isinstance(day, datetime.date) else None
    if "part" in fields:
        nth = fields["nth"].lower()
        number = int(nth) - 1 if nth.isdigit() else next(row.index(nth) for row in v.ORDINALS if nth in row)
        return Period("half" if fields["part"][0] in "HhSs" else "quarter", year, number)
    if "week" in fields:
        return Period("week", year, int(fields["week"]) - 1)
    return Period("month", year, month - 1) if month else Period("year", year, 0)
