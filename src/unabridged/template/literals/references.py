"""Digits that point at something or name it, and so are not data."""

import re

from unabridged.template.literals import vocabulary as v
from unabridged.template.literals.vocabulary import LETTER, SPACE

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
TOKEN = re.compile(rf"(?:[0-9]|{LETTER}|[-‑.,/:](?=[0-9])|[-‑](?={LETTER})|\(\w{{1,4}}\))*")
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
_QUALIFIERS = frozenset(v.words("mid end early late pre post top"))


def addresses(text: str) -> list[tuple[int, int]]:
    """Where the URLs, mail addresses and file names are."""
    if not ("@" in text or "\\" in text or "://" in text or _ADDRESS_DOT.search(text)):
        return []
    return [found.span() for found in _ADDRESS.finditer(text)] if _ADDRESS_HINT.search(text) else []


def end_of_contact(text: str, at: int) -> int | None:
    """Where the phone number, postcode, house number, time of day or citation that starts here ends."""
    found = _CONTACT.match(text, at) or _CITATION.match(text, at)
    if not found and ":" in text[max(0, at - 6) : at] and _CONTACT_LABEL.search(text, max(0, at - 20), at):
        found = _DIAL.match(text, at)
    return found.end() if found else None


def is_inside_identifier(text: str, start: int, lead: str) -> bool:
    return bool(_GLUED_BEFORE.match(text, start)) and lead.lower() not in _QUALIFIERS


def runs_into_identifier(text: str, end: int) -> bool:
    return bool(_GLUED_AFTER.match(text, end))


def is_list_mark(text: str, start: int) -> bool:
    window = text[max(0, start - 12) : start]
    line = window.rpartition("\n")[2]
    return not line.strip(" \t\u00a0(") and bool(_LIST_MARK.match(text, start - len(line)))


def is_reference_word(lead: str, gap: str) -> bool:
    word = lead.lower()
    if "." in gap:  # a full stop after a long word ends the sentence
        return word in v.SHORT_REFERENCES or (len(word) <= 3 and word in v.REFERENCES) or word in ("figs", "para")
    return word in v.REFERENCES


def continues_references(text: str, end: int, start: int, *, plural: bool) -> bool:
    """Is this the next of "sections 3, 4 and 5" or "page 1 of 12"?"""
    return bool(_LINK.fullmatch(text, end, start)) or (plural and start - end == 2 and text[end] == ",")
