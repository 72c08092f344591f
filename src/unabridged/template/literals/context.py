"""Revises the literals of a scan by the phrase that they stand in.

A caption's number, a version, a street number and the unit "$000" are dropped, the parts of a duration are joined,
and a month is added where its phrase shows it to be one. Ids are made from the scan, so none depends on these rules.
"""

import re
from collections.abc import Sequence

from unabridged.template.literals import vocabulary as v
from unabridged.template.literals.durations import DURATION
from unabridged.template.literals.vocabulary import SPACE, one_of
from unabridged.template.model import LiteralSpan, Shape

_CONFIDENCE = {Shape.UNIT: 0.95, Shape.PERIOD: 0.7}

_ = SPACE
_LABEL = "[0-9]{1,3}(?:[.-][0-9]{1,3}){0,2}(?![0-9]|,[0-9])"
_CAPTIONS = "Graph Map Photo Photograph Picture Image Diagram Illustration Plate Panel Attachment Grafik Diagramm Bild"
_CAPTIONS += " Graphique Gráfico Grafico Cuadro Figuur Grafiek Tabela"
_PROGRAMS = "Python Java Windows Android iOS macOS Ubuntu Debian PHP Excel Firefox Chrome PostgreSQL MySQL TLS HTTP"
_WAYS = "Street St Road Rd Avenue Ave Lane Drive Boulevard Blvd Way Square Place Court Close Crescent Terrace Quay"
_WAYS += " Parkway Plaza Highway Wharf Gardens Row"
#: In each, `label` is no data.
_LABELS = [
    re.compile(pattern)
    for pattern in (
        rf"\b{one_of(v.words(_CAPTIONS) + v.words(_CAPTIONS.upper()))}{_}(?P<label>{_LABEL})",
        rf"\b(?:{one_of(v.words(_PROGRAMS))}|Draft|(?i:firmware)|(?i:version|release|revision){_}?[:–-]){_}"
        rf"(?![0-9]{{3}})(?P<label>{_LABEL})",
        rf"(?:^|(?<=[\n,:|·]{_})|(?<=\n)|(?<=\bat{_}))(?P<label>(?:(?:Unit|Flat){_}[0-9]{{1,4}},{_})?[0-9]{{1,5}}[A-Z]?"
        rf"(?:[-–][0-9]{{1,5}})?(?:{_}(?:[A-Z][a-z]{{0,20}}\.?|[0-9]{{1,3}}(?:st|nd|rd|th))){{1,3}}){_}"
        rf"{one_of(v.words(_WAYS))}\b",
        rf"(?:[a-zß](?:straße|strasse|str\.|gasse|allee|straat|gracht)|\bStr(?:aße|asse|\.)|\b(?:Via|Calle|Rua)"
        rf"(?:{_}[A-Z]\w{{1,20}}){{1,3}},?){_}(?P<label>[0-9]{{1,4}})(?![0-9]|[.,][0-9])",
        rf"(?<![0-9])(?P<label>[0-9]{{1,4}}),?{_}(?:rue|avenue|boulevard|quai){_}(?:d[eu']|[A-Z])",
    )
]
#: Few texts have one of these words, and only those are searched for labels.
_LABEL_WORDS = frozenset(
    v.words(f"{_CAPTIONS} {_PROGRAMS} {_WAYS} draft firmware version release revision via calle rua rue quai".lower())
)
_STREET_ENDINGS = ("straße", "strasse", "str", "gasse", "allee", "straat", "gracht")
#: "$000", "£'000" or "000s". Its only digits are three zeros.
_THOUSANDS = re.compile(r"[^0-9]*(?<![.,])000[^0-9]*")
_DURATION_HINT = re.compile(rf"[0-9](?:s|{_}?[dhm][a-z]{{0,6}}{_}?[0-9])")

_FULL, _SHORT = v.MONTHS["en"]
_MONTH = rf"\b{one_of([*_FULL, *_SHORT, 'Sept'])}\b"
#: Without a boundary at its start, a pattern is sought many times faster.
_ANY_MONTH = re.compile(_MONTH.removeprefix(r"\b"))
_LINK = rf"(?:{_}?[-–/&]{_}?|,{_}|,?{_}(?:and|or|to|through){_})"
_AFTER_A_MONTH, _BEFORE_A_MONTH = re.compile(rf"{_MONTH}{_LINK}\Z"), re.compile(_LINK + _MONTH)
#: These are also names or verbs.
_AMBIGUOUS = frozenset(v.words("March April May June August"))
_DETERMINER = re.compile(rf"\b(?:[Tt]he|[Oo]ur|[Tt]his){_}\Z")
_OF_A_MONTH = re.compile(
    rf"(?:['’]s)?{_}(?i:quarter|month|sales|revenue|results?|figures|report|update|total|saw|was{_}(?:a|the|our))\b"
)
_BEFORE_A_NAME = re.compile(rf"{_}[A-Z]")
_REACH, _LABEL_REACH = 24, 48  # characters
_NO_MARKS = str.maketrans(dict.fromkeys(".,:;()|–-\u00a0", " "))


def revised(text: str, found: Sequence[LiteralSpan]) -> Sequence[LiteralSpan]:
    """The literals of `text`, from those that the scan `found`."""
    if len(found) == 1 and found[0][:2] == (0, len(text)) and "000" not in text:  # most cells
        return found
    kept = [one for one in found if not is_unit_label(text[one.start : one.end])] if "000" in text else list(found)
    if any(literal.shape is Shape.NUMBER and _may_be_label(text, literal) for literal in found):
        labels = {at for pattern in _LABELS for one in pattern.finditer(text) for at in range(*one.span("label"))}
        kept = [one for one in kept if one.shape is not Shape.NUMBER or not labels.issuperset(range(*one[:2]))]
    added = [(month.span(), Shape.PERIOD) for month in _ANY_MONTH.finditer(text) if _is_month(text, month)]
    if _DURATION_HINT.search(text):
        added += [(one.span(), Shape.UNIT) for one in DURATION.finditer(text) if not is_unit_label(one[0])]
    if not added:
        return kept
    owners = {at: literal for literal in kept for at in range(*literal[:2])}
    spans = set(kept)
    for (start, end), shape in added:
        parts = {owners[at] for at in range(start, end) if at in owners}
        if not parts or (shape is Shape.UNIT and _should_join(text, start, end, parts)):
            spans -= parts
            spans.add(LiteralSpan(start, end, shape, _CONFIDENCE[shape]))
    return sorted(spans)


def is_unit_label(token: str) -> bool:
    """Whether a token only says that figures are in thousands, as "$000" does."""
    return _THOUSANDS.fullmatch(token) is not None


def _may_be_label(text: str, number: LiteralSpan) -> bool:
    near = text[max(0, number.start - _LABEL_REACH) : number.end + _LABEL_REACH].lower().translate(_NO_MARKS)
    return not _LABEL_WORDS.isdisjoint(near.split()) or any(f"{ending} " in near for ending in _STREET_ENDINGS)


def _should_join(text: str, start: int, end: int, parts: set[LiteralSpan]) -> bool:
    """Whether a duration's parts fail to say what it does. "2 hours 30 minutes" is two sound values as it is."""
    if any(part.start < start or part.end > end for part in parts):
        return False
    in_units = {at for part in parts if part.shape is Shape.UNIT for at in range(*part[:2])}
    return any(text[at].isdigit() and at not in in_units for at in range(start, end))


def _is_month(text: str, name: re.Match[str]) -> bool:
    start, end = name.span()
    before = text[max(0, start - _REACH) : start]
    if before[-1:].isalnum():
        return False
    if _AFTER_A_MONTH.search(before) or _BEFORE_A_MONTH.match(text, end):
        return True
    if name[0] not in _FULL:
        return False
    if _OF_A_MONTH.match(text, end):
        return name[0] != "May" or bool(_DETERMINER.search(before)) or not before.rstrip()[-1:].isalpha()
    return not _BEFORE_A_NAME.match(text, end) and (name[0] not in _AMBIGUOUS or bool(_DETERMINER.search(before)))
