"""Finds the literals in a text, and passes over digits that are no data, as in "section 4" or a phone number.

The scan hops from digit to digit, and looks a bounded distance to each side.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from unabridged.template.literals import calendar, context
from unabridged.template.literals import vocabulary as v
from unabridged.template.literals.amounts import Amount, amount_at
from unabridged.template.literals.vocabulary import LETTER, SPACE, WORD_END, WORD_START, one_of
from unabridged.template.model import LiteralSpan, Shape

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

_ = SPACE
_ENDING = r"(?:com|org|net|html?|pdf|docx?|xlsx?|png|jpe?g)\b"
_ADDRESS = re.compile(rf"(?<!\S)(?=\S*?(?:://|www\.|\w@\w|\w\\\w|\w\.{_ENDING}))\S+")
#: A pattern that starts with a fixed character is sought many times faster than `_ADDRESS`.
_ADDRESS_DOT = re.compile(rf"\.(?:(?<=www\.)|{_ENDING})")
_ADDRESS_HINT = re.compile(r"[@\\]|://|\.[a-z0-9]{2}(?<![0-9]{2})")
_STREET = "Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Blvd|Way|Square|Place"
#: Each is tried at a number's first digit.
_CONTACT = re.compile(
    rf"""(?<=\+)[0-9]{{1,3}}(?!(?:[ .][0-9]{{3}})+(?![0-9]|[ .-][0-9]))(?:[ .-]?\(?[0-9]{{1,5}}\)?){{2,6}}
        (?<=[0-9]{{2}})(?<![0-9]\.[0-9]{{2}})(?<![0-9]\.[0-9]{{3}})(?<=[0-9 .)-]{{9}})(?<!\+[0-9]{{8}})
    | (?<=\()[0-9]{{2,5}}\){_}?[0-9]{{3,4}}[ -][0-9]{{3,4}}
    | (?:1[-.])?[0-9]{{3}}[-. ][0-9]{{3}}[-. ][0-9]{{4}}
    | 0[0-9]{{1,4}}(?:[ /-][0-9]{{2,8}}){{1,4}}(?<=[0-9 /-]{{9}})
    | [0-9]{{3}}-[0-9]{{4}}(?<!00)(?![0-9])
    | (?<=,{_}[A-Z]{{2}}{_})[0-9]{{5}}(?:-[0-9]{{4}})?(?![0-9])
    | (?:(?<=,{_})|(?<![^\n]))[0-9]{{5}}(?={_}[A-ZÄÖÜ][a-zäöüß]{{2,20}}(?:,|$))
    | [0-9]{{1,5}}(?=(?:{_}[A-Z][a-z]{{0,20}}\.?){{1,3}}{_}(?:{_STREET})\b)
    | [0-9]{{1,2}}(?::[0-9]{{2}}){{1,2}}(?:[-–][0-9]{{1,2}}(?![0-9:]))?
    | [0-9]{{1,2}}(?={_}(?:U\.?S\.?C|C\.?F\.?R)\b) | (?<=\)\()[0-9]{{1,2}}\)
    | [0-9]{{1,2}}(?:\.[0-9]{{2}})?(?={_}?(?:[ap]\.m\.|pm\b|[AP]M\b))""",
    re.VERBOSE,
)
_CONTACT_LABEL = re.compile(
    r"\b(?:tel|phone|telephone|telefon|fax|mobile(?= ?no)|zip|zip code|postcode|postal code|isbn|issn|iban|id|ref|no|nr"
    r"|version)\.?:\s{0,3}[+(]{0,2}\Z",
    re.IGNORECASE,
)
_DIAL = re.compile(r"[0-9]+(?:[ ()./-]{1,2}[0-9]+)*")
#: The rest of an identifier, with the brackets of a clause such as 4(2)(a).
_IDENTIFIER = re.compile(rf"(?:[0-9]|{LETTER}|[-‑.,/:](?=[0-9])|[-‑](?={LETTER})|\(\w{{1,4}}\))*")
_GLUED_BEFORE = re.compile(
    rf"(?<={LETTER})|(?<={LETTER}[-‑./])|(?<=[#§¶№^])|(?<=[§¶№°º]{_})|(?<=\.{{4}})|(?<=\.{{4}}\s)"
)
_GLUED_AFTER = re.compile(rf"{LETTER}|[-‑][A-Z](?![a-z])|(?:[-‑/][0-9]{{1,9}}){{2}}|\(\w{{1,3}}\)|:[0-9]")
_LIST_MARK = re.compile(
    rf"""\s{{0,12}}(?: \(?[0-9]{{1,3}}\)\s+(?=[^\s(0-9]) | [0-9]{{1,3}}(?:\.[0-9]{{1,2}})?[.)](?:\s|$|(?=[A-Z]))
    | [0-9]{{1,2}}(?:\.[0-9]{{1,2}})?\t\s*{LETTER} | [0-9]{{1,2}}\.[0-9]{{1,2}}\s+[A-ZÀ-ÞА-Я“"]
    | [0-9]{{1,2}}\s+[-–]\s+[A-ZÀ-ÞА-Я]
    | [0-9]{{1,2}}\s+(?:(?:The|This|Each|An?)\s|[A-ZÀ-ÞА-Я][^.\n]{{0,60}}$) )""",
    re.VERBOSE,
)
_CITATION = re.compile(rf"(?<=\[)[0-9]{{1,3}}(?:[,–-] ?[0-9]{{1,3}}){{0,20}}\]|(?<=\()[0-9]\){_}{LETTER}")
_LINK = re.compile(rf"{_}?[-–&/]{_}?|,?{_}(?:and|or|to|of|through|und|bis|von|et|sur|de|y){_}")
_OTHER_DIGITS = re.compile(r"[^\D0-9]+(?:[.,٫٬][^\D0-9]+)*|[¼-¾⅐-⅞]")
_IDENTIFIER_START = re.compile(rf"{LETTER}+[-‑./]?\Z")
_LONG_NUMBER = re.compile("[0-9]{4}|[0-9][.,][0-9]|(?:FY|Q[1-4]_?)[0-9]{2}")
_TIME = re.compile("[0-9]{1,2}(?::[0-9]{2}){1,2}")
_VERSION = re.compile(r"[vV]\.?[0-9.]+|[A-Z][-.]?[0-9]{1,2}(?:\.[0-9]{1,2})+|[0-9]{1,3}(?:\.[0-9]{1,3}){2,}")
_CLAUSE_OR_FORM = re.compile(r"[0-9]\(\w{1,3}\)|^[0-9]{1,2}[-‑][A-Z]$")  # 4(b), 10-K
_DECADE = re.compile("(?:[12][0-9])?[0-9]0s")
_COUNT_OR_HEADING = re.compile(rf"[0-9]+{_}+[A-ZÀ-ÞА-Я]")
#: These words refer to a part of a document, but also name what is counted: "sales volume 1,200".
_MEASURES_TOO = frozenset(v.words("volume level line issue option room listing rev item box floor question release"))
_QUALIFIERS = frozenset(v.words("mid end early late pre post top"))


def find(text: str, names: Sequence[str] = ()) -> list[LiteralSpan]:
    """The data-shaped literals in `text`, in order and without overlaps."""
    return list(context.revised(text, scan(text, names)))


def scan(text: str, names: Sequence[str] = ()) -> list[LiteralSpan]:
    """The literals by their own form and the word before them. `find` revises them by their phrases."""
    if not names and _PLAIN.fullmatch(text):  # most cells
        return [LiteralSpan(0, len(text), Shape.NUMBER, LIKELY)]
    found = list(_with_digits(text)) if _DIGIT.search(text) else []
    in_words = [*_names(text, tuple(names)), *_periods_in_words(text)] if names else _periods_in_words(text)
    if not (found or in_words):
        return found
    addresses = _addresses(text)
    return _leftmost_longest(in_words + found, addresses) if in_words or addresses else found


def is_one(text: str, names: Sequence[str] = ()) -> bool:
    """Whether the whole of `text` is one literal."""
    return [literal[:2] for literal in find(text, names)] == [(0, len(text))]


def loose_digits(text: str) -> list[tuple[int, int]]:
    """Where the digits are that the scan passes over without knowing them to be no data: `40pc`, `10:30`, `3:1`."""
    found = [LiteralSpan(*token.span(), Shape.NAME, DOUBTFUL) for token in _OTHER_DIGITS.finditer(text)]

    def passed(at: int, end: int, reference: str) -> None:
        lead = _IDENTIFIER_START.search(text, max(0, at - LONGEST_LEAD), at)
        start = lead.start() if lead else at
        if _may_be_data(text, start, end, reference.lower()):
            found.append(LiteralSpan(start, end, Shape.NAME, DOUBTFUL))

    for _literal in _with_digits(text, passed):
        pass
    return [token[:2] for token in _leftmost_longest(found, _addresses(text))]


def _may_be_data(text: str, start: int, end: int, reference: str) -> bool:
    """Whether a token with digits that is no literal may still change from one report to the next."""
    token = text[start:end]
    if _CLAUSE_OR_FORM.search(token):
        return False
    if reference:
        is_measure = reference.removesuffix("s") in _MEASURES_TOO and not _DIGIT.match(text, end + 2)
        return is_measure and bool(_PLAIN.fullmatch(token)) and (len(token) > 2 or reference.endswith("s"))
    if not token[0].isdigit():  # a name such as CO2 or COVID-19, unless it has a year or a long number
        return bool(_LONG_NUMBER.search(token)) and not _VERSION.fullmatch(token)
    if _is_list_mark(text, start):
        return bool(_COUNT_OR_HEADING.match(text, start))
    return not (_GLUED_BEFORE.match(text, start) or _VERSION.fullmatch(token) or _DECADE.fullmatch(token))


def _leftmost_longest(found: list[LiteralSpan], addresses: list[tuple[int, int]]) -> list[LiteralSpan]:
    """Settle overlaps in favour of the first and longest. A URL or the like competes too, and is then dropped."""
    spans: list[tuple[int, int, LiteralSpan | None]] = [(start, end, None) for start, end in addresses]
    spans += [(literal.start, literal.end, literal) for literal in found]
    kept, reached = [], 0
    for start, end, literal in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reached:
            reached = end
            if literal:
                kept.append(literal)
    return kept


@lru_cache(maxsize=8)
def _pattern_of(names: tuple[str, ...]) -> re.Pattern[str] | None:
    listed = [" ".join(name.split()) for name in names if name.strip()]
    listed += [name.replace("'", "’") for name in listed]
    return re.compile(WORD_START + one_of([*listed, *map(str.upper, listed)]) + WORD_END) if listed else None


def _names(text: str, names: tuple[str, ...]) -> list[LiteralSpan]:
    pattern = _pattern_of(names)
    return [LiteralSpan(*name.span(), Shape.NAME, CERTAIN) for name in pattern.finditer(text)] if pattern else []


def _periods_in_words(text: str) -> list[LiteralSpan]:
    lower = text.lower()
    if lower.strip() in calendar.MONTHS_ALONE:
        return [LiteralSpan(len(text) - len(text.lstrip()), len(text.rstrip()), Shape.PERIOD, PLAUSIBLE)]
    found = [
        LiteralSpan(*month.span(), Shape.PERIOD, PLAUSIBLE)
        for month in calendar.ENGLISH_MONTH.finditer(text)
        if _BEFORE_A_MONTH.search(text, max(0, month.start() - LONGEST_LEAD), month.start())
    ]
    if any(map(lower.__contains__, calendar.PERIOD_WORD_HINTS)):
        found += [
            LiteralSpan(*period.span(), Shape.PERIOD, LIKELY) for period in calendar.period_in_words().finditer(text)
        ]
    return found


def _with_digits(text: str, passed: Callable[[int, int, str], None] | None = None) -> Iterator[LiteralSpan]:
    """The literals that have digits. `passed` is told of the other digits, and of the word that refers to them."""
    floor = 0  # all before it is settled
    reference_end, word = None, ""
    while digit := _DIGIT.search(text, floor):
        at = digit.start()
        before = _LEAD.match(text[max(floor, at - LONGEST_LEAD) : at][::-1])
        gap, lead = (before[1][::-1], before[2][::-1]) if before else ("", "")
        literal = _date_or_period(text, at, floor, lead, gap)
        if literal is None and (contact_end := _end_of_contact(text, at)):
            if passed and _TIME.fullmatch(text, at, contact_end):
                passed(at, contact_end, "")
            floor = contact_end
            continue
        is_reference = False
        if literal is None and (amount := _amount(text, at, floor, lead)):
            is_plain = amount.shape is Shape.NUMBER and not amount.power
            if is_plain and len(gap) <= 2 and "," not in gap and _is_reference_word(lead, gap):
                is_reference, word = True, lead
            elif is_plain and reference_end is not None:
                is_reference = _continues_references(text, reference_end, at, plural=word.endswith("s"))
            if not is_reference:
                literal = _plain(text, amount, lead) if is_plain else _measured(amount)
        elif literal is None and _is_reference_word(lead, gap):
            is_reference, word = True, lead
        if literal:
            yield literal
        token = None if literal else _IDENTIFIER.match(text, at)
        floor = literal.end if literal else token.end() if token else at + 1
        if passed and not literal:
            passed(at, floor, word if is_reference else "")
        reference_end = floor if is_reference else None


def _date_or_period(text: str, at: int, floor: int, lead: str, gap: str) -> LiteralSpan | None:
    """The date or period that starts with the word before this digit, or else with the digit."""
    if at and text[at - 1] in "$£€":
        return None
    found = calendar.DATE_OR_PERIOD.match(text, at - len(gap) - len(lead)) if lead.lower() in calendar.LEADS else None
    if found is None or found.end() <= at:
        found = calendar.DATE_OR_PERIOD.match(text, at)
        if found is None or _is_inside_identifier(text, at, lead) or lead.lower() in ("version", "v"):
            return None
    start, end = found.span()
    if start and text[start - 1] in "$£€0123456789":
        return None
    if not found["date"]:
        return LiteralSpan(start, end, Shape.PERIOD, CERTAIN)
    weekday = calendar.WEEKDAY_BEFORE.search(text, max(floor, start - LONGEST_LEAD), start)
    if weekday and (longer := calendar.DATE_OR_PERIOD.match(text, weekday.start())) and longer.end() == end:
        start = weekday.start()
    return LiteralSpan(start, end, Shape.DATE, CERTAIN)


def _amount(text: str, at: int, floor: int, lead: str) -> Amount | None:
    if at > floor and _BARE_FRACTION.match(text, at - 1):
        at -= 1
    amount = amount_at(text, at, floor)
    if amount is None or (amount.shape is Shape.CURRENCY and amount.start < at):
        return amount
    if amount.shape is Shape.NUMBER and (space := text.find(" ", *amount.numeral)) > 0 and _is_in_row(text, amount):
        return amount._replace(end=space, numeral=(at, space), power=0)
    if _is_inside_identifier(text, at, lead):
        return None
    return None if amount.shape is Shape.NUMBER and _GLUED_AFTER.match(text, amount.end) else amount


def _is_in_row(text: str, amount: Amount) -> bool:
    """Whether a number stands among others, as in "0.19 99 148 0.62", where a space doesn't group digits."""
    return bool(_AFTER_A_FIGURE.match(text, amount.start) or _BEFORE_A_FIGURE.match(text, amount.end))


def _measured(amount: Amount) -> LiteralSpan:
    return LiteralSpan(amount.start, amount.end, amount.shape, LIKELY if amount.shape is Shape.NUMBER else CERTAIN)


def _plain(text: str, amount: Amount, lead: str) -> LiteralSpan | None:
    """Classify a number without a unit or a currency by what stands around it."""
    start, end = amount.start, amount.end
    numeral = text[slice(*amount.numeral)]
    if calendar.YEAR.fullmatch(numeral) and not amount.ordinal and amount.sign in ("", "("):
        return LiteralSpan(*amount.numeral, Shape.PERIOD, PLAUSIBLE)
    if _is_list_mark(text, start):
        return None
    is_padded = numeral.isdigit() and len(numeral) > 2 and numeral[0] == "0"
    if is_padded and end - start < len(text):
        return None
    is_label = numeral.isdigit() and lead[:1].isupper() and start > len(lead) + 1  # "runs on Windows 11"
    return LiteralSpan(start, end, Shape.NUMBER, DOUBTFUL if is_padded or is_label or amount.ordinal else LIKELY)


def _addresses(text: str) -> list[tuple[int, int]]:
    """Where the URLs, mail addresses and file names are."""
    if not ("@" in text or "\\" in text or "://" in text or _ADDRESS_DOT.search(text)):
        return []
    return [found.span() for found in _ADDRESS.finditer(text)] if _ADDRESS_HINT.search(text) else []


def _end_of_contact(text: str, at: int) -> int | None:
    """Where the phone number, postcode, house number, time of day or citation that starts here ends."""
    found = _CONTACT.match(text, at) or _CITATION.match(text, at)
    if not found and ":" in text[max(0, at - 6) : at] and _CONTACT_LABEL.search(text, max(0, at - 20), at):
        found = _DIAL.match(text, at)
    return found.end() if found else None


def _is_inside_identifier(text: str, start: int, lead: str) -> bool:
    return bool(_GLUED_BEFORE.match(text, start)) and lead.lower() not in _QUALIFIERS


def _is_list_mark(text: str, start: int) -> bool:
    window = text[max(0, start - 12) : start]
    line = window.rpartition("\n")[2]
    return not line.strip(" \t\u00a0(") and bool(_LIST_MARK.match(text, start - len(line)))


def _is_reference_word(lead: str, gap: str) -> bool:
    word = lead.lower()
    if "." in gap:  # a full stop after a long word ends the sentence
        return word in v.SHORT_REFERENCES or (len(word) <= 3 and word in v.REFERENCES) or word in ("figs", "para")
    return word in v.REFERENCES


def _continues_references(text: str, end: int, start: int, *, plural: bool) -> bool:
    """Whether a number continues a reference, as in "sections 3, 4 and 5" or "page 1 of 12"."""
    return bool(_LINK.fullmatch(text, end, start)) or (plural and start - end == 2 and text[end] == ",")
