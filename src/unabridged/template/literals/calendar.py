"""The grammar of dates and periods. Each field is a named group, so that it can be read and rewritten in place."""

import re
from functools import cache, lru_cache
from itertools import islice

from unabridged.template.literals import vocabulary as v
from unabridged.template.literals.vocabulary import LETTER, WORD_START, one_of

MOST_WORDS_BEFORE = 6

_ = v.SPACE
_DASH = "[-‑–]"
_FULL_YEAR = "(?:19|20)[0-9]{2}"
_YEAR = f"(?P<year>{_FULL_YEAR})"
_ANY_YEAR = f"(?P<year>{_FULL_YEAR}|[0-9]{{2}})"
_ONE_TO_31 = "3[01]|[12][0-9]|0?[1-9]"
_DAY = f"(?P<day>{_ONE_TO_31})(?P<suffix>(?i:st|nd|rd|th|er))?"
_FULL_MONTHS = [name for full, _short in v.MONTHS.values() for name in full]
_MONTH = f"(?P<name>(?i:{one_of(v.MONTH_NUMBERS)}))"
# With no year beside it, "12 may" or "3 out" is no date.
_SURE_NAMES = [*_FULL_MONTHS, *v.MONTHS["en"][1], "Sept"]
_SURE_MONTH = f"(?P<name>{one_of([*_SURE_NAMES, *map(str.upper, _SURE_NAMES)])})"
_OF = f"(?:{_}(?:of|de|del))?"
_FISCAL = f"(?P<fiscal>(?:FY|GJ|[Ff]iscal(?:{_}[Yy]ear)?){_}?['’]?)"
_UNTIL = f"(?P<until>(?:/|{_DASH})(?:{_FULL_YEAR}|[0-9]{{2}}))"
# Two digits are a year only where more than a space ties them to the period: "Q2 '26", but not "Q2 26 stores".
_IN_YEAR = f"(?:(?:{_OF}{_}|[-/])?{_FISCAL}|{_}?['’]|[-/]|{_OF}{_}(?={_FULL_YEAR})|(?<=[0-9QH])){_ANY_YEAR}{_UNTIL}?"
_NTH = f"(?P<nth>(?i:{one_of(word for row in v.ORDINALS for word in row)})|[1-4])(?P<suffix>st|nd|rd|th|er|e|\\.)?"
_PART = (
    "(?P<part>(?i:quarter|quartal|trimestre|kwartaal|half(?![- ]of (?![0-9]|fiscal|FY|the year))|halbjahr|semestre))"
)
_CODE = "(?P<part>Q|H(?=[12]))(?P<nth>[1-4])"
_END = rf"(?!{LETTER}|[0-9%]|[.,/][0-9]|{_}%)"

WEEKDAYS = v.words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
_WEEKDAY = f"(?:(?P<weekday>{one_of(WEEKDAYS)}),?{_})?"

_DATES = [
    rf"(?P<year>[12][0-9]{{3}})[-‑/.](?P<month>1[0-2]|0?[1-9])[-‑/.](?P<day>{_ONE_TO_31})",
    rf"(?P<one>{_ONE_TO_31})(?:[-‑/]|\.{_}?)(?P<other>{_ONE_TO_31})(?:[-‑/]|\.{_}?){_YEAR}",
    # With one digit between its dots, "1.2.10" is a version.
    rf"(?![0-9]\.|[0-9]{{2}}\.[0-9]\.)(?P<one>{_ONE_TO_31})[-‑/.](?P<other>{_ONE_TO_31})[-‑/.](?P<year>[0-9]{{2}})",
    rf"{_WEEKDAY}{_DAY}\.?{_OF}{_}{_MONTH}\.?,?{_OF}{_}(?P<year>[12][0-9]{{3}})",
    rf"{_DAY}[-‑/]?{_MONTH}(?:[-‑/]|{_}['’])?{_ANY_YEAR}",
    rf"{_WEEKDAY}{_MONTH}\.?{_}{_DAY}(?:,{_}?|{_})(?P<year>[12][0-9]{{3}})",
    rf"{_YEAR}年(?P<month>1[0-2]|0?[1-9])月(?P<day>{_ONE_TO_31})日",
    rf"{_DAY}(?:\.?{_OF}{_}|-){_SURE_MONTH}",
    rf"{_SURE_MONTH}\.?{_}{_DAY}",
]
_PERIOD_IN_WORDS = rf"{_NTH}(?:{_}|-){_PART}(?:{_IN_YEAR})?"
_PERIODS = [
    rf"{_CODE}(?:{_IN_YEAR})?",
    rf"(?P<nth>[1-4])(?P<part>Q|(?<=[12])H)(?:{_IN_YEAR})?",
    rf"(?P<part>T|S(?=[12]))(?P<nth>[1-4]){_}{_YEAR}",
    rf"(?P<part>(?i:quarter|quartal)){_}(?P<nth>[1-4])(?:{_IN_YEAR})?",
    _PERIOD_IN_WORDS,
    rf"{_FISCAL}{_ANY_YEAR}{_UNTIL}?(?:(?:{_}|-)?{_CODE})?",
    rf"CY{_}?{_ANY_YEAR}",
    rf"{_YEAR}(?:{_}|[-/])?{_CODE}",
    rf"{_MONTH}\.?,?{_OF}{_}{_YEAR}",
    rf"{_SURE_MONTH}(?:[-‑/]|{_}?['’]){_ANY_YEAR}",
    rf"(?:(?i:week|wk|woche|semaine|semana)|KW|CW){_}?(?P<week>5[0-3]|[0-4]?[0-9])(?:(?:,?{_OF}{_}|/){_YEAR})?",
    rf"{_YEAR}-W(?P<week>[0-5][0-9])",
    rf"{_YEAR}[-/](?P<month>1[0-2]|0[1-9])(?!-[0-9])",
    rf"(?P<month>1[0-2]|0?[1-9])/{_YEAR}",
    rf"{_YEAR}{_UNTIL}(?!-[0-9])",
]
_NAME_OF_GROUP = re.compile(r"\?P<\w+>")
#: The words with which a date or period may start, before its first digit.
LEADS = frozenset(
    [*v.MONTH_NUMBERS, *v.words("q h t s fy gj cy fiscal quarter quartal week wk woche semaine semana kw cw")]
)
PERIOD_WORD_HINTS = ("quart", "half", "mestre", "halbjahr", "kwartaal")
ENGLISH_MONTH = re.compile(rf"{one_of(v.MONTHS['en'][0])}(?!\w|['’]s|{_}[A-Z][a-z])")
MONTHS_ALONE = frozenset(name.lower() for name in _SURE_NAMES)
YEAR = re.compile(_YEAR)
WEEKDAY_BEFORE = re.compile(rf"{one_of(WEEKDAYS)},?{_}\Z")


def _any_of(forms: list[str]) -> str:
    return _NAME_OF_GROUP.sub("?:", "|".join(forms))


#: The time of day may follow an ISO date.
DATE_OR_PERIOD = re.compile(rf"(?P<date>{_any_of(_DATES)})(?:{_END}|(?=T[0-9]{{2}}:))|(?:{_any_of(_PERIODS)}){_END}")


@cache
def period_in_words() -> re.Pattern[str]:
    return re.compile(rf"{WORD_START}(?![0-9]){_PERIOD_IN_WORDS}{_END}")


@cache
def _forms() -> list[re.Pattern[str]]:
    return [re.compile(form) for form in (*_DATES, *_PERIODS, _YEAR, _MONTH)]


@lru_cache(maxsize=1024)
def fields_of(text: str) -> re.Match[str] | None:
    """The fields of a value that is one date or period, perhaps with words such as "as of" before it."""
    end = len(text.rstrip())
    for word in islice(re.finditer(r"\w+", text), MOST_WORDS_BEFORE):
        found = next(filter(None, (form.fullmatch(text, word.start(), end) for form in _forms())), None)
        if found or not word[0].isalpha():
            return found
    return None
