"""Finds invented numbers: those that a text has and its source lacks."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from unabridged.audit.report import Invented

NUMBER = re.compile(r"\d+(?:[.,'’]\d+)*")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}){2,5}(?:[.,]\d+)?")
_PARTED = re.compile(r"(?<![\d.,])(?=(\d[\d.,]{0,20}+)[\s*_~]{1,4}(\d[\d.,]{0,20}+))")
_NOT_CONTENT = re.compile(
    r"""^[ \t>#*+-]*+(?:\(?\d{1,3}(?:\.\d{1,3})*[.)]|\d{1,2}(?:\.\d{1,2})+(?=[* ]+[^\W\d]))(?=[*\s]) # a list's label
    | ^[^\w\n|]*+\d{1,3}[^\w\n|%$€£]*+$ # a page's number
    | \b(?:page|slide|sheet|table|image|figure|picture|footnote|endnote|note|comment|unnamed:|column|row)[ ]
      \d{1,4}(?:[ ](?:of|/)[ ]\d{1,4})?(?![.,]?\d)
    | \[\d{1,3}\] | \^\d{1,3} # a note's mark
    | !\[[^\[\]\n]*+\] # a picture's description
    | (?<=[a-z_])\d++ # part of a name""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_CONTEXT = 30
_ROUNDING = 0.5


class NumberIndex:
    """The numbers of a text, in every way that they can be read."""

    def __init__(self, text: str) -> None:
        numbers = {*NUMBER.findall(text), *map(_joined, _PARTED.finditer(text)), *_SPACED.findall(text)}
        values = set()
        for form in {form for number in numbers for form in _forms(number.replace(" ", ""))}:
            with suppress(ValueError):
                values.add(float(form))
        self._sorted = sorted(values)

    def is_near(self, value: float) -> bool:
        index = bisect_left(self._sorted, abs(value) - _ROUNDING)
        return index < len(self._sorted) and self._sorted[index] <= abs(value) + _ROUNDING


def invented(text: str, source: str, respellings: Iterable[str]) -> list[Invented]:
    """The numbers of `text` that `source` lacks, also among the `respellings` of its values, which are read lazily."""
    written = set(NUMBER.findall(source))
    suspects = set(NUMBER.findall(text)) - written
    content = _NOT_CONTENT.sub(lambda found: "\0" * len(found[0]), text) if suspects else ""
    if not (suspects := suspects.intersection(NUMBER.findall(content))):
        return []
    known = {form for number in written for form in _forms(number)}
    suspects = {number for number in suspects if not _is_known(number, known)}
    if suspects:
        others = {number for way in respellings for number in NUMBER.findall(way)}
        others.update(map(_joined, _PARTED.finditer(source)))
        known.update(form for number in others for form in _readings(number))
        suspects = {number for number in suspects if not _is_known(number, known)}
    return list(_located(text, content, suspects, known)) if suspects else []


def _located(text: str, content: str, suspects: set[str], known: set[str]) -> Iterator[Invented]:
    """The count and first place of each suspect. `content` is the text with its labels and marks blanked out."""
    content = _SPACED.sub(lambda found: _blanked(found[0], known), content)
    halves: set[int] = set()  # of numbers that a space or markup has cut
    for found in _PARTED.finditer(content):
        if not known.isdisjoint(_readings(_joined(found))):
            halves.update((found.start(1), found.start(2)))
    counts: Counter[str] = Counter()
    firsts: dict[str, re.Match[str]] = {}
    for found in NUMBER.finditer(content):
        if found[0] in suspects and found.start() not in halves:
            counts[found[0]] += 1
            firsts.setdefault(found[0], found)
    line, at = 1, 0
    for number, found in firsts.items():
        line, at = line + text.count("\n", at, found.start()), found.start()
        context = " ".join(text[max(at - _CONTEXT, 0) : found.end() + _CONTEXT].split())
        yield Invented(number, context, counts[number], line)


def _blanked(spaced: str, known: set[str]) -> str:
    return "\0" * len(spaced) if _is_known(spaced.replace(" ", ""), known) else spaced


def _joined(found: re.Match[str]) -> str:
    return (found[1] + found[2]).rstrip(".,")


def _is_known(number: str, known: set[str]) -> bool:
    pieces = _pieces(number)
    return not known.isdisjoint(_readings(number)) or bool(pieces and known.issuperset(pieces))


def _forms(number: str) -> list[str]:
    """All values that a numeral may stand for, also where its commas separate cells."""
    return [*_readings(number), *_pieces(number), *(map(_canonical, number.split(",")) if "," in number else ())]


def _readings(number: str) -> Iterator[str]:
    """A numeral's value with a decimal point, and with a decimal comma."""
    number = number.replace("'", "").replace("’", "")
    yield _canonical(number.replace(",", "") if _GROUPED.fullmatch(number) else number)
    if not number.isdigit():
        swapped = number.translate({ord(","): ".", ord("."): ","})
        yield _canonical(swapped.replace(",", "") if _GROUPED.fullmatch(swapped) else swapped)


def _pieces(number: str) -> list[str]:
    """The numbers in a list or a date: "3,4.5", "31.12.2020"."""
    if "," in number and not _GROUPED.fullmatch(number):
        return list(map(_canonical, number.split(",")))
    return list(map(_canonical, number.split("."))) if number.count(".") > 1 else []


def _canonical(number: str) -> str:
    return (number.rstrip("0").rstrip(".") if number.count(".") == 1 else number).lstrip("0") or "0"
