"""The grammar of an amount: a numeral, with the sign, currency, scale and unit around it."""

import re
from functools import lru_cache
from typing import NamedTuple

from unabridged.template.literals import vocabulary as v
from unabridged.template.literals.vocabulary import LETTER, SPACE, SPACES, WORD_END, WORD_START, one_of
from unabridged.template.model import Shape

MINUSES = "-−–‐‑‒－﹣"
LONGEST_PREFIX = 12  # characters, as in "-USD (" or "(US$ "

# Every repeat is bounded, so that an attempt takes constant time.
_NUMERAL = rf"""
    [1-9][0-9]{{0,2}} (?: (?:,[0-9]{{3}}){{1,9}} (?:\.[0-9]{{1,20}})?
                        | (?:,[0-9]{{2}}){{1,9}} ,[0-9]{{3}} (?:\.[0-9]{{1,20}})?
                        | (?:\.[0-9]{{3}}){{1,9}} (?:,[0-9]{{1,20}})?
                        | (?:[{SPACES}'’][0-9]{{3}}){{1,9}} (?:[.,][0-9]{{1,20}})? )
    | [0-9]{{1,30}} (?:[.,][0-9]{{1,20}})? | \.[0-9]{{1,20}}"""
_SIGN = f"[{re.escape(MINUSES)}+]"
#: They take no room: zero-width spaces and joiners, direction marks and the soft hyphen.
_JOINERS = "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_NO_BREAK = "\u00a0\u2007\u202f"
_SIGN_GAP = f"[{_JOINERS}{_NO_BREAK} \u2000-\u200a]{{0,3}}"
#: What a dash joins to the next number, as in a range or a name. In Chinese and Japanese, any word touches a sign.
_ENDS_WORD = re.compile(rf"(?:{LETTER}|{_SIGN}|[\d%‰°.)\]/’”²³$£¥\u20a0-\u20c0]|\d\w\w?)\Z")
_ENDS_AMOUNT = re.compile(r"\d\s?[^\W\d]{0,2}[%‰°)$£¥\u20a0-\u20c0]?\s*\Z")
_PREFIX = re.compile(
    rf"""(?=[^a-jl-z{SPACES}]|z|\Z) (?P<open>\()?
    (?: (?P<sign>{_SIGN}) (?P<gap>{_SIGN_GAP}) )?
    (?: (?P<currency> {v.SYMBOL} | {WORD_START}{one_of(v.CURRENCY_BEFORE)} ) [{SPACES}{_JOINERS}]{{0,3}}
        (?: (?P<inner_sign>{_SIGN}) [{_JOINERS}]? | (?P<inner_open>\() )? )? \Z""",
    re.VERBOSE,
)
_MONEY = rf"(?: {v.SYMBOL}(?![0-9]) | {one_of(v.CURRENCY_AFTER)}{WORD_END} )"
_MEASURE = rf"""{SPACE}? (?: (?P<percent> [%％‰] | (?i:{one_of(v.PERCENTS)}){WORD_END} )
    | (?P<currency> (?:de{SPACE}|d['’]|di{SPACE})? {_MONEY} ) | (?P<unit>{one_of(v.UNITS)}){WORD_END} )"""
_BEFORE_A_NEGATIVE = re.compile(rf"(?:\A\s*|[\t\n:=]{SPACE}*|\b(?:of|was|were|is|to|from|at|by|versus|vs\.?){SPACE})\Z")


def _body(letters: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<numeral>{_NUMERAL}) (?![0-9]|[.,][0-9]) (?P<close>\))?
        (?: (?P<ordinal>st|nd|rd|th){WORD_END}
          | (?: (?P<scale> {SPACE}?(?i:{one_of(v.SCALE_WORDS)}) | {letters} ) (?: {WORD_END} | (?={_MONEY}) ) )?
            (?:{_MEASURE})? )""",
        re.VERBOSE,
    )


# Beside a currency every letter is a scale. Without one, "5 m" and "5mm" are lengths, and "5m" is five million.
_BODY = _body(rf"[kKmMB] | {SPACE}?[kKmMT](?={SPACE}?{_MONEY})")
_BODY_OF_MONEY = _body(rf"{SPACE}?(?i:{one_of(v.SCALE_LETTERS)})(?!-{LETTER})")


class Amount(NamedTuple):
    """A parsed amount, with the positions of its parts in the text."""

    start: int
    end: int
    shape: Shape
    numeral: tuple[int, int]
    sign: str  # as written; "(" for accounting brackets
    marks: tuple[int, ...]  # where the two brackets stand, or the sign and any space after it
    power: int  # of ten, from the numeral to the true quantity
    ordinal: bool


def amount_at(text: str, at: int, floor: int = 0) -> Amount | None:
    """The amount whose numeral starts at `at`. It reaches back no further than `floor`."""
    prefix = _PREFIX.search(text, max(floor, at - LONGEST_PREFIX), at)
    if prefix and prefix["sign"] and not _is_sign(text, prefix):
        prefix = _PREFIX.search(text, prefix.end("gap"), at)
    assert prefix is not None  # it may be empty
    body = (_BODY_OF_MONEY if prefix["currency"] else _BODY).match(text, at)
    if body is None:
        return None
    start, end = prefix.start() + bool(prefix["open"]), body.end()
    marks = _brackets(text, prefix, body) if "(" in prefix[0] else ()
    if marks:
        start, end = min(start, marks[0]), max(end, marks[1] + 1)
    elif body["close"]:  # the bracket is the sentence's, and ends the amount
        end = body.end("numeral")
        body = body.re.match(text, at, end) or body
    if not marks and prefix["sign"]:
        marks = tuple(range(prefix.start("sign"), prefix.end("gap")))
    elif not marks and prefix["inner_sign"]:
        marks = tuple(range(prefix.start("inner_sign"), at))
    shape, power = _meaning(prefix["currency"], body)
    if prefix["currency"] and (body["unit"] or body["percent"]):  # "$5 days later"
        end = max(body.end("numeral"), body.end("close"), body.end("scale"))
    sign = text[marks[0]] if marks else ""
    return Amount(start, end, shape, body.span("numeral"), sign, marks, power, bool(body["ordinal"]))


@lru_cache(maxsize=4096)  # a value is read for its conventions, its form and its quantity
def only_amount(text: str) -> Amount | None:
    digit = re.search(rf"(?:(?<!{LETTER})\.)?[0-9]", text)
    amount = amount_at(text, digit.start()) if digit else None
    return None if amount is None or re.search("[0-9]", text[amount.end :]) else amount


def _is_sign(text: str, prefix: re.Match[str]) -> bool:
    """Whether the dash or plus before a number is its sign, and not a hyphen, a bullet or an operator."""
    at = prefix.start("sign")
    before, gap = text[max(0, at - LONGEST_PREFIX) : at], prefix["gap"].strip(_JOINERS)
    visible = before.rstrip(_JOINERS)
    if not gap:
        return not (_ENDS_WORD.search(before) or (visible != before and _ENDS_AMOUNT.search(visible)))
    if _ENDS_WORD.search(before) or _ENDS_AMOUNT.search(visible):
        return False
    if prefix["sign"] == "−":
        return True
    if not before.rpartition("\n")[2].strip():  # a bullet, unless the amount is all that follows
        body = (_BODY_OF_MONEY if prefix["currency"] else _BODY).match(text, prefix.end())
        return not before.strip() and body is not None and not text[body.end() : body.end() + 3].strip()
    # A dash between clauses may be tied to the word before it, but is not tied to the next one alone.
    return gap[0] != " " and (prefix["sign"] in "-‑+" or before[-1] not in _NO_BREAK)


def _brackets(text: str, prefix: re.Match[str], body: re.Match[str]) -> tuple[int, ...]:
    """The positions of brackets that mean a negative, as in "$(4.2)m" but not in "sales ($4.2m) rose"."""
    close = body.start("close") if body["close"] else body.end()
    if text[close : close + 1] != ")" or prefix["sign"] or prefix["inner_sign"]:
        return ()
    if prefix["inner_open"]:
        return prefix.start("inner_open"), close
    if not prefix["open"]:
        return ()
    start = prefix.start()
    inside = body["close"] and (body["percent"] or body["scale"] or body["currency"])
    return (start, close) if inside or _BEFORE_A_NEGATIVE.search(text[max(0, start - 12) : start]) else ()


def _meaning(currency: str | None, body: re.Match[str]) -> tuple[Shape, int]:
    """An amount's shape, and the power of ten that its scale stands for."""
    scale = " ".join(body["scale"].lower().split()) if body["scale"] else ""
    power = v.SCALE_WORDS.get(scale) or v.SCALE_LETTERS.get(scale, 0)
    if currency or body["currency"]:
        # German reports write thousands of euros as TEUR or T€.
        thousands = "TEUR" in (currency, body["currency"]) or (scale == "t" and not currency)
        return Shape.CURRENCY, 3 if thousands else power
    if body["percent"]:
        return Shape.PERCENT, v.PERCENTS.get(" ".join(body["percent"].lower().split()), -2)
    if body["unit"] in ("pts", "points") and re.search("[.,][0-9]{1,2}$", body["numeral"]):  # a score is whole
        return Shape.PERCENT, -2
    return Shape.UNIT if body["unit"] else Shape.NUMBER, power
