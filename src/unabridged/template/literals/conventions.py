"""Learns how a report writes numbers and dates, to settle literals such as `1.234` and `01/02/2026`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unabridged.template.literals import calendar
from unabridged.template.literals.amounts import only_amount
from unabridged.template.literals.vocabulary import MONTHS
from unabridged.template.model import DATE_SHAPES, Shape

#: How many literals of each shape are read. They are told apart by pattern, so that rare forms are among them.
MOST_SAMPLES = 500
_NOT_ZERO = str.maketrans("23456789", "11111111")


@dataclass(frozen=True, slots=True)
class Conventions:
    """A report's separators, signs, date order and language. Each is None where the report doesn't show it."""

    decimal: str | None = None
    group: str | None = None  # empty if long numbers are not grouped
    grouping: str | None = None  # "indian" or "thousands"
    minus: str | None = None
    negative: str | None = None  # "(" or "-"
    order: str | None = None  # "day" or "month" first
    language: str | None = None
    #: Whether "May" is the short name. It is not learnt, since one report has both.
    short_months: bool | None = None

    @classmethod
    def learn(cls, literals: Iterable[tuple[str, Shape]]) -> "Conventions":
        """Take a vote among the report's literals, in which each distinct form counts once."""
        samples: defaultdict[Shape, dict[str, str]] = defaultdict(dict)
        for text, shape in literals:
            if shape is not Shape.NAME and len(seen := samples[shape]) < MOST_SAMPLES:
                seen.setdefault(text if shape is Shape.DATE else text.translate(_NOT_ZERO), text)
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for shape, seen in samples.items():
            evidence = _of_date if shape in DATE_SHAPES else _of_amount
            for text in seen.values():
                for question, shown in evidence(text):
                    votes[question][shown] += 1
        if len(votes["group"]) > 1:  # a long number without groups may be a code
            del votes["group"][""]
        if len(votes["order"]) > 1:  # a wrong guess would be another day
            del votes["order"]
        answers = {question: answer for question, count in votes.items() if (answer := _winner(count)) is not None}
        return cls(**answers, short_months=None)


def _winner(votes: Counter[str]) -> str | None:
    best = votes.most_common(2)
    return best[0][0] if best and (len(best) == 1 or best[0][1] > best[1][1]) else None


def separators(numeral: str) -> tuple[str, str] | None:
    """The group and decimal separators that a numeral shows, or None if its one separator could be either."""
    marks = re.findall("[^0-9]", numeral)
    if not marks:
        return "", ""
    if marks[0] != marks[-1] and marks[-1] in ".,":
        return marks[0], marks[-1]
    if len(marks) > 1 or marks[0] not in ".,":
        return marks[0], ""
    return None if re.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}", numeral) else ("", marks[0])


def is_indian(numeral: str) -> bool:
    """Whether a numeral is grouped in lakhs and crores, as 12,34,567 is."""
    return bool(re.search(",[0-9]{2},", numeral))


def languages_of(month: str) -> list[str]:
    """The languages that have this name for a month. Those that have it in full and in this case come alone."""
    exact = [language for language, (full, _short) in MONTHS.items() if month in full]
    name = "sep" if month in ("Sept", "SEPT") else month.lower()
    return exact or [language for language, (full, short) in MONTHS.items() if name in map(str.lower, full + short)]


def _of_amount(text: str) -> Iterator[tuple[str, str]]:
    """An amount's votes: each is a field of `Conventions`, and the answer that this amount shows."""
    amount = only_amount(text)
    if amount is None:
        return
    if amount.sign not in ("", "+"):
        yield "negative", "(" if amount.sign == "(" else "-"
        if amount.sign != "(":
            yield "minus", amount.sign
    numeral = text[slice(*amount.numeral)]
    shown = separators(numeral)
    if shown is None:
        if "," in numeral:
            yield "group", ","
        return
    group, decimal = shown
    if decimal or group in (".", ","):
        yield "decimal", decimal or ("," if group == "." else ".")
    if group or re.match("[1-9][0-9]{4}", numeral):
        yield "group", group
    if re.search(",[0-9]{2,3},|[0-9]{3},[0-9]{3}", numeral):
        yield "grouping", "indian" if is_indian(numeral) else "thousands"


def _of_date(text: str) -> Iterator[tuple[str, str]]:
    found = calendar.fields_of(text)
    fields = found.groupdict() if found else {}
    if fields.get("one") and "." not in text and max(int(fields["one"]), int(fields["other"])) > 12:
        yield "order", "day" if int(fields["one"]) > 12 else "month"
    if fields.get("name") and len(languages := languages_of(fields["name"])) == 1:
        yield "language", languages[0]
