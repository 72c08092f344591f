"""Find the literals in a text. The scan hops from digit to digit, and looks a bounded distance to each side."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from unabridged.template.literals import calendar, references
from unabridged.template.literals.amounts import Amount, amount_at
from unabridged.template.literals.vocabulary import LETTER, SPACE, WORD_END, WORD_START, one_of
from unabridged.template.model import Datum, Shape

CERTAIN = 0.95  # the form says what it is
LIKELY = 0.8  # a plain number, or a period in words
PLAUSIBLE = 0.7  # a bare year or month
DOUBTFUL = 0.5  # as likely a label as a value
LONGEST_LEAD = 16  # characters of the word before a number

_DIGIT = re.compile("[0-9]")
_PLAIN = re.compile(r"(?!(?:19|20)[0-9]{2}$)(?:[1-9][0-9]{0,8}|0|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]{1,9})?")
#: Matched on the text backwards from a digit.
_LEAD = re.compile(rf"(['’]?(?:{SPACE}(?:ed{SPACE}|fo{SPACE})?|[-‑/])?,?\.?)({LETTER}+)")
_BARE_FRACTION = re.compile(r"(?<![^\s($£€=<>−–‑+-])\.")
_AFTER_A_FIGURE = re.compile("(?<=[0-9] )(?<![0-9]{4} )(?<![QH][1-4] )")
_BEFORE_A_FIGURE = re.compile(" [0-9]")
_BEFORE_A_MONTH = re.compile(
    r"\b(?:in|of|for|since|until|by|to|from|during|through|between|and|on|than|last|early|late|end|mid)[ -]\Z", re.I
)


def find(text: str, names: Sequence[str] = ()) -> list[Datum]:
    """The data-shaped literals in `text`, in order and without overlaps."""
    if not names and _PLAIN.fullmatch(text):  # most cells
        return [Datum(0, len(text), Shape.NUMBER, LIKELY)]
    found = list(_with_digits(text)) if _DIGIT.search(text) else []
    in_words = [*_names(text, tuple(names)), *_spelt_periods(text)] if names else _spelt_periods(text)
    if not (found or in_words):
        return found
    addresses = references.addresses(text)
    return _leftmost_longest(in_words + found, addresses) if in_words or addresses else found


def is_one(text: str, names: Sequence[str] = ()) -> bool:
    """Whether the whole of `text` is one literal."""
    return [datum[:2] for datum in find(text, names)] == [(0, len(text))]


def _leftmost_longest(found: list[Datum], addresses: list[tuple[int, int]]) -> list[Datum]:
    """Settle overlaps. An address takes part like a literal, and is then dropped."""
    spans: list[tuple[int, int, Datum | None]] = [(start, end, None) for start, end in addresses]
    spans += [(datum.start, datum.end, datum) for datum in found]
    kept, reached = [], 0
    for start, end, datum in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reached:
            reached = end
            if datum:
                kept.append(datum)
    return kept


@lru_cache(maxsize=8)
def _pattern_of(names: tuple[str, ...]) -> re.Pattern[str] | None:
    listed = [" ".join(name.split()) for name in names if name.strip()]
    listed += [name.replace("'", "’") for name in listed]
    return re.compile(WORD_START + one_of([*listed, *map(str.upper, listed)]) + WORD_END) if listed else None


def _names(text: str, names: tuple[str, ...]) -> list[Datum]:
    pattern = _pattern_of(names)
    return [Datum(*name.span(), Shape.NAME, CERTAIN) for name in pattern.finditer(text)] if pattern else []


def _spelt_periods(text: str) -> list[Datum]:
    lower = text.lower()
    if lower.strip() in calendar.MONTHS_ALONE:
        return [Datum(len(text) - len(text.lstrip()), len(text.rstrip()), Shape.PERIOD, PLAUSIBLE)]
    found = [
        Datum(*month.span(), Shape.PERIOD, PLAUSIBLE)
        for month in calendar.ENGLISH_MONTH.finditer(text)
        if _BEFORE_A_MONTH.search(text, max(0, month.start() - LONGEST_LEAD), month.start())
    ]
    if any(map(lower.__contains__, calendar.SPELT_PERIOD_HINTS)):
        found += [Datum(*period.span(), Shape.PERIOD, LIKELY) for period in calendar.spelt_period().finditer(text)]
    return found


def _with_digits(text: str) -> Iterator[Datum]:
    floor = 0  # all before it is settled
    reference_end, plural = None, False
    while digit := _DIGIT.search(text, floor):
        at = digit.start()
        before = _LEAD.match(text[max(floor, at - LONGEST_LEAD) : at][::-1])
        gap, lead = (before[1][::-1], before[2][::-1]) if before else ("", "")
        datum = _moment(text, at, floor, lead, gap)
        if datum is None and (contact_end := references.end_of_contact(text, at)):
            floor = contact_end
            continue
        is_reference = False
        if datum is None and (amount := _amount(text, at, floor, lead)):
            is_plain = amount.shape is Shape.NUMBER and not amount.power
            if is_plain and len(gap) <= 2 and "," not in gap and references.is_reference_word(lead, gap):
                is_reference, plural = True, lead.endswith("s")
            elif is_plain and reference_end is not None:
                is_reference = references.continues_references(text, reference_end, at, plural=plural)
            if not is_reference:
                datum = _plain(text, amount, lead) if is_plain else _measured(amount)
        elif datum is None and references.is_reference_word(lead, gap):
            is_reference, plural = True, lead.endswith("s")
        if datum:
            yield datum
        token = None if datum else references.TOKEN.match(text, at)
        floor = datum.end if datum else token.end() if token else at + 1
        reference_end = floor if is_reference else None


def _moment(text: str, at: int, floor: int, lead: str, gap: str) -> Datum | None:
    """The date or period that starts with the word before this digit, or else with the digit."""
    if at and text[at - 1] in "$£€":
        return None
    found = calendar.MOMENT.match(text, at - len(gap) - len(lead)) if lead.lower() in calendar.LEADS else None
    if found is None or found.end() <= at:
        found = calendar.MOMENT.match(text, at)
        if found is None or references.is_inside_identifier(text, at, lead) or lead.lower() in ("version", "v"):
            return None
    start, end = found.span()
    if start and text[start - 1] in "$£€0123456789":
        return None
    if not found["date"]:
        return Datum(start, end, Shape.PERIOD, CERTAIN)
    weekday = calendar.WEEKDAY_BEFORE.search(text, max(floor, start - LONGEST_LEAD), start)
    if weekday and (longer := calendar.MOMENT.match(text, weekday.start())) and longer.end() == end:
        start = weekday.start()
    return Datum(start, end, Shape.DATE, CERTAIN)


def _amount(text: str, at: int, floor: int, lead: str) -> Amount | None:
    if at > floor and _BARE_FRACTION.match(text, at - 1):
        at -= 1
    amount = amount_at(text, at, floor)
    if amount is None or (amount.shape is Shape.CURRENCY and amount.start < at):
        return amount
    if amount.shape is Shape.NUMBER and (space := text.find(" ", *amount.numeral)) > 0 and _is_in_row(text, amount):
        return amount._replace(end=space, numeral=(at, space), power=0)
    if references.is_inside_identifier(text, at, lead):
        return None
    return None if amount.shape is Shape.NUMBER and references.runs_into_identifier(text, amount.end) else amount


def _is_in_row(text: str, amount: Amount) -> bool:
    """Among figures such as "0.19 99 148 0.62", a plain space parts numbers and doesn't group digits."""
    return bool(_AFTER_A_FIGURE.match(text, amount.start) or _BEFORE_A_FIGURE.match(text, amount.end))


def _measured(amount: Amount) -> Datum:
    return Datum(amount.start, amount.end, amount.shape, LIKELY if amount.shape is Shape.NUMBER else CERTAIN)


def _plain(text: str, amount: Amount, lead: str) -> Datum | None:
    """A number with nothing but its place to say what it is."""
    start, end = amount.start, amount.end
    numeral = text[slice(*amount.numeral)]
    if calendar.YEAR.fullmatch(numeral) and not amount.ordinal and amount.sign in ("", "("):
        return Datum(*amount.numeral, Shape.PERIOD, PLAUSIBLE)
    if references.is_list_mark(text, start):
        return None
    is_padded = numeral.isdigit() and len(numeral) > 2 and numeral[0] == "0"
    if is_padded and end - start < len(text):
        return None
    is_label = numeral.isdigit() and lead[:1].isupper() and start > len(lead) + 1  # "runs on Windows 11"
    return Datum(start, end, Shape.NUMBER, DOUBTFUL if is_padded or is_label or amount.ordinal else LIKELY)
