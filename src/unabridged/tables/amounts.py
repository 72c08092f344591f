"""What a cell's text may be: an amount, a currency sign, a nil, a period or a line of units.

Each function takes the whole text of a cell, without white space around it.
"""

import re

_SYMBOL = r"[$¢£¤¥฿\u20a0-\u20bf￥＄￡]"
_CODE = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|RUB|TRY|TWD"
CURRENCY = rf"(?:[A-Z]{{0,3}}{_SYMBOL}|{_CODE}|Rs\.?|kr\.?|zł|Kč)"
MINUS = "-−–‒△▲"  # Japanese accounts write a loss with a triangle
_SIGN = rf"[{MINUS}+±]"
_DIGITS = r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|[.,]\d+"
_SCALE = r"(?:[%‰x×kKmMB]|bn|mn|MM|bps?|pts?\.?|pp)"
NOTE_MARK = r"(?:(?:[*†‡§¹²³⁴⁵⁶⁷⁸⁹]\s?){1,3}|(?:[(\[](?:\d{1,2}|[a-zA-Z])[)\]],?\s?){1,4})"
_YEAR = r"(?:19|20)\d\d"
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_MAGNITUDE = (
    r"(?:thousands?|millions?|billions?|trillions?|lakhs?|crores?|['’]?000['’]?s?|mn|bn|mio|mrd|tsd|tausend|millionen"
    r"|milliers|milliards|miles|millones)"
)
#: In characters. Longer text is not looked at.
_LONGEST_AMOUNT, _LONGEST_PERIOD, _LONGEST_UNITS = 40, 80, 200

_amount = re.compile(
    rf"(?!\d\d?\.\d\d?\.\d)[~≈<>≤≥]?\s?(?P<before>(?:(?:{_SIGN}|\(|{CURRENCY})\s*){{0,3}})(?P<digits>{_DIGITS})"
    rf"(?P<after>(?:\s*(?:\)|{_SCALE}|{CURRENCY})){{0,3}}-?)\s*{NOTE_MARK}?"
).fullmatch
#: The usual amount, which is much quicker to match.
_plain = re.compile(r"[1-9]\d{0,2}(?:,\d{3}){0,4}(?:\.\d{1,9})?").fullmatch
_NIL = rf"(?:{CURRENCY}\s*)?(?:[-–—―−‒]{{1,3}}|\.{{2,3}}|…|(?i:n[./]?[am]\.?|nil))\s*%?"
_currency = re.compile(CURRENCY).fullmatch
_prefix = re.compile(rf"[({MINUS}+]?\s?[A-Z]{{0,3}}{_SYMBOL}\s?\(?|\(").fullmatch
_suffix = re.compile(r"\)?\s?(?:[%‰]|bps?|pts?\.?)\s?\)?|\)").fullmatch
_note_mark = re.compile(NOTE_MARK).fullmatch
_year = re.compile(rf"{_YEAR}(?:\s?[-–/]\s?(?:{_YEAR}|\d\d))?[AEFP]?\s*{NOTE_MARK}?").fullmatch
# These are slow to compile, which `re` does on their first use.
_PERIOD = (
    rf"(?i)(?<![\d$]){_YEAR}(?![\d%]|[.,]\d)|\b(?:FY|CY|[QH][1-4]|[1-4]Q)(?:\s?['’]?\d\d)?\b|\b\d\d?/\d\d?/\d\d\b"
    rf"|\b{_MONTH}[\s-]*['’]?\d|\d\s{_MONTH}|\b(?:weeks?|months?|quarters?|years?|period)\s+end(?:ed|ing)\b"
)
_ONLY_PERIOD = (
    rf"(?i)(?:[\W\d]|{_MONTH}|(?:as|of|at|for|the|and|three|six|nine|twelve|first|second|third|fourth|fiscal|half|weeks?"
    r"|months?|quarters?|years?|period|end(?:ed|ing)|unaudited|restated|fy|[qh])(?![a-z]))++"
)
_UNITS = (
    rf"(?i)\b(?:in|en)\s+(?:\S+\s+){{0,2}}?{_SYMBOL}?{_MAGNITUDE}(?!\w)|\bin\s+(?:percent(?:ages?)?\b|%)"
    rf"|(?:^|\()\s*(?:(?:{CURRENCY}|dollars|euros)\s*)?{_MAGNITUDE}(?:\s+of\s|\s*(?:[),]|$))"
    rf"|(?:^|\(){CURRENCY}\s?[mk](?:\)|$)|单位\s*[:：]|単位\s*[:：]"
)


def is_amount(text: str) -> bool:
    """Whether it is one number, with any sign, brackets, currency, scale and note mark. A bare year is one too."""
    return text.isdecimal() or (len(text) <= _LONGEST_AMOUNT and (_plain(text) or _amount(text)) is not None)


def is_nil(text: str) -> bool:
    """Whether it stands where an amount is zero or lacking: "—", "$ –", "n/a"."""
    return re.fullmatch(_NIL, text) is not None


def is_currency(text: str) -> bool:
    """Whether it is a currency's sign or code, and no more: "$", "HK$", "EUR"."""
    return _currency(text) is not None


def is_prefix(text: str) -> bool:
    """Whether it is the start of an amount that is set apart from its digits: "$", "(", "$("."""
    return _prefix(text) is not None


def is_suffix(text: str) -> bool:
    """Whether it is the end of an amount that is set apart from its digits: ")", "%", ")%"."""
    return _suffix(text) is not None


def is_note_mark(text: str) -> bool:
    """Whether it could point at a note: "*", "(a)", "(1)(2)". "(1)" is an amount too."""
    return _note_mark(text) is not None


def is_year(text: str) -> bool:
    """Whether it is a year and no more: "2024", "2023/24", "2025E", "2024 (1)"."""
    return _year(text) is not None


def has_year(text: str) -> bool:
    return re.search(r"\d{4}", text) is not None


def is_period(text: str) -> bool:
    """Whether it is a short text that names a date or a period: "2024", "June 30,", "Q3 FY25", "Year ended"."""
    return len(text) <= _LONGEST_PERIOD and (is_year(text) or (not is_amount(text) and bool(re.search(_PERIOD, text))))


def is_only_period(text: str) -> bool:
    """Whether it is a period and says no more: "As of June 30, 2025", but not "Notes due 2030"."""
    return is_period(text) and re.fullmatch(_ONLY_PERIOD, text) is not None


def is_units(text: str) -> bool:
    """Whether it is a line that gives the scale of amounts: "(In millions, except per share data)", "£'000"."""
    return len(text) <= _LONGEST_UNITS and not text.isdecimal() and re.search(_UNITS, text) is not None


def value_of(text: str) -> float | None:
    """An amount's number as written, without its scale. Brackets make it negative, and a nil is zero.

    A lone comma before three digits groups thousands, and a lone point is a decimal point.
    """
    if _plain(text):
        return float(text.replace(",", ""))
    if len(text) > _LONGEST_AMOUNT or not (found := _amount(text)):
        return 0.0 if is_nil(text) else None
    digits = re.sub(r"[^\d.,]", "", found["digits"])
    *groups, last = re.split("[.,]", digits)
    if groups:
        mark = digits[-len(last) - 1]
        if digits.count(mark) > 1 and len(last) != 3:
            return None  # a date, or the number of a section
        is_grouping = digits.count(mark) > 1 or (
            mark == "," and len(last) == 3 and len(groups) == 1 and groups[0] not in ("", "0")
        )
        digits = "".join(groups) + ("" if is_grouping else ".") + last
    is_negative = any(sign in found["before"] for sign in "(" + MINUS) or found["after"].endswith("-")
    return -float(digits) if is_negative else float(digits)
