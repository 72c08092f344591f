"""Finds a report's own period, and moves each period, year and period-end date by the step to a new one."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.tables import text_of
from unabridged.template.literals import Conventions, When
from unabridged.template.literals.periods import YEAR
from unabridged.template.refreshing.mentions import Mention

_NAMES = {1: "month", 3: "quarter", 6: "half", 12: "year"}
_FROM_TO = re.compile(r"\s+to\s+|\s*(?:->|→)\s*")
_EXAMPLES = '"Q3 2026", "July 2026", "H2 2026", "2027" or "Q1 FY27"'
_NAMES_A_TIME = re.compile(r"year|period|date|fiscal|jahr|année|año", re.IGNORECASE)
#: A report speaks of the year before its own and of the next. What is further off is history or a target.
_NEAR_YEARS = 1
#: Outside a series, what is this many years back is history whatever the words.
_LONG_AGO = 10
_RANGE = re.compile(r"\s?[-–]\s?|\s(?:to|through|bis)\s")
#: The first paragraph is a title if it is no longer than this, in characters, and is no sentence.
_TITLE_LENGTH = 100
_SHORT_NEIGHBOUR, _DIGITS = re.compile(r"\b(?:feb|apr|jun|aug)\b"), re.compile("[0-9]")
_MOST_NAMED = 4


class Outcome(NamedTuple):
    """What a step does to a slot."""

    slot: Slot
    #: Its text in the new period, which may be the old one. None if a person has to decide.
    text: str | None
    #: Why it stays, if it does.
    reason: str = ""


class Step:
    """The step from a report's own period to the one that the user named."""

    def __init__(self, given: str, found: Sequence[Mention], inventory: Inventory, conventions: Conventions) -> None:
        self._mentions, self._inventory, self._conventions = found, inventory, conventions
        *first, self.new = _FROM_TO.split(given.strip(), maxsplit=1)
        new = _named(self.new, conventions)
        self.old, old = (first[0], _named(first[0], conventions)) if first else self._own(new)
        if old.months != new.months:
            raise UsageError(f"{self.old!r} is a {_NAMES[old.months]} and {self.new!r} is not. Name two of a kind.")
        self.months = new.position - old.position if old.year and new.year else (new.month - old.month) % YEAR
        #: How many years on the report is.
        self._carry = (old.month - 1 + self.months) // YEAR
        self._period = old._replace(year=old.year or (new.year and new.year - self._carry))

    def outcomes(self) -> Iterator[Outcome]:
        return map(self.outcome, self._mentions)

    def outcome(self, mention: Mention) -> Outcome:
        slot, when = mention.slot, mention.when
        if when is None:
            return Outcome(slot, None, "its form doesn't show how to move it")
        if self._may_be_amount(slot):
            return Outcome(slot, None, "it may be an amount")
        if mention.is_history:  # a recent signing date may be this report's own
            return Outcome(slot, slot.value if self._is_far(when) else None, "it reads as history")
        if self._is_far(when) and not self._is_in_series(slot, when):
            if self._is_long_ago(when):
                return Outcome(slot, slot.value, "it reads as history")
            return Outcome(slot, None, "it is far from the report's period")
        if slot in self._year_starts:
            return Outcome(slot, None, "it reads as the start of a year")
        if when.months == YEAR:
            return self._of_year(slot, when)
        if reason := self._obstacle(mention, when):
            return Outcome(slot, None, reason)
        return self._moved(slot, self.months)

    def _moved(self, slot: Slot, months: int) -> Outcome:
        try:
            year = self._end.year if self._end else self._period.year
            conventions = replace(self._conventions, short_months=slot in self._among_short_months)
            return Outcome(slot, literals.moved(slot.value, months, conventions, year) if months else slot.value)
        except UsageError:
            return Outcome(slot, None, "its form doesn't show how to move it")

    def _of_year(self, slot: Slot, when: When) -> Outcome:
        carry = self._carry
        if self._period.is_fiscal and not when.is_fiscal and self._end:
            carry = (self._end.month - 1 + self.months) // YEAR
        outcome = self._moved(slot, carry * YEAR)
        return outcome if carry else outcome._replace(reason="the report stays in its year")

    def _obstacle(self, mention: Mention, when: When) -> str:
        """Why a date, a month, a quarter or a half can't take the step, or nothing."""
        length = when.months or mention.ends
        if length and self.months % length and not self._is_trailing_year(mention, when):
            what = f"a {_NAMES[length]}" if length in _NAMES else f"a span of {length} months"
            return f"{'it ends ' + what + ', which' if when.day else what} can't move by {abs(self.months)} months"
        if when.months or not self.months or mention.slot in self._whole_months:
            return ""
        is_start = when.day == 1
        end = when.month - is_start
        # Within a longer period, the ends of its quarters count too.
        grid = min(self._period.months, 3)
        is_on_grid = mention.ends or (end - (self._end or self._period).month) % grid == 0
        if not (is_on_grid and (when.is_month_end or is_start)):
            return "it is no period's end"
        if self.months % YEAR and not mention.ends and self._marks_the_year(when, when.position - is_start):
            return f"it reads as the {'start' if is_start else 'end'} of a year"
        return ""

    def _is_trailing_year(self, mention: Mention, when: When) -> bool:
        """Whether it is "the twelve months ended" with the report's period, which is not the last of its year."""
        is_own_end = self._end is not None and when.month == self._end.month
        return mention.ends == YEAR and bool(when.day) and is_own_end and self._period.month != YEAR

    def _marks_the_year(self, when: When, index: int) -> bool:
        """Whether a date is the last year's end, as a balance sheet's second column is, and not one of a series."""
        end, length = self._end or self._period, self._period.months
        if (index - end.position + self._period.month) % YEAR or self._period.month == YEAR:
            return False
        if (when.month, when.is_month_end) in self._year_ends:
            return True
        months = {(one.when.month - (one.when.day == 1)) % YEAR for one in self._dates if one.when}
        return any((index + 1 + later) % YEAR not in months for later in range(length, self._period.month, length))

    @cached_property
    def _dates(self) -> list[Mention]:
        return [m for m in self._mentions if m.when and m.when.day and not m.is_history]

    @cached_property
    def _year_ends(self) -> set[tuple[int, bool]]:
        return {(m.when.month, m.when.is_month_end) for m in self._dates if m.when and m.ends == YEAR}

    @cached_property
    def _end(self) -> When | None:
        """The calendar's month in which the report's period ends. A fiscal period has to show it by a date."""
        period = self._period
        ends = [(m.ends, m.when) for m in self._dates if m.when and m.when.is_month_end and m.when.year]
        stated = [when for months, when in ends if months == period.months and not self._is_far(when)]
        if period.months > 1 and stated:
            return max(stated, key=lambda when: when.position)
        if period.is_fiscal:
            return next((when for when, _ in Counter(when for _, when in ends).most_common(1)), None)
        return period

    def _may_be_amount(self, slot: Slot) -> bool:
        """Whether four digits fill a cell among a table's figures, and not one in a row of years."""
        context = self._inventory.context_of(slot)
        if not (context and context.cell.column and self._inventory.body_of(slot)):
            return False
        if not slot.passage.text.strip().isdecimal() or _NAMES_A_TIME.search(slot.label):
            return False
        figures = [text for cell in context.row[1:] if _DIGITS.search(text := text_of(cell))]
        years = sorted({int(text) for text in figures if len(text) == 4 and text.isdecimal()})
        return len(years) < 2 or years[-1] - years[0] >= len(years) or any(len(text) != 4 for text in figures)

    def _is_in_series(self, slot: Slot, when: When) -> bool:
        """Whether its table or paragraph has its like for each year up to the report's, as a five-year summary has."""
        own, year = self._period.year or 0, when.year or 0
        between = range(year + 1, own) if year < own else range(own + 1, year)
        return when.years <= 2 and self._series.get(self._series_of(slot, when), set()).issuperset(between)

    def _series_of(self, slot: Slot, when: When) -> Hashable:
        context = self._inventory.context_of(slot)
        place = self._inventory.body_of(slot) or (context.row[0].element if context else slot.passage)
        return place, when.months, when.month if when.day else 0

    @cached_property
    def _series(self) -> dict[Hashable, set[int | None]]:
        years: dict[Hashable, set[int | None]] = {}
        for slot, when, is_history, _ in self._mentions:
            if when and not is_history:
                years.setdefault(self._series_of(slot, when), set()).add(when.year)
        return years

    def _is_far(self, when: When) -> bool:
        return bool(when.year and self._period.year and abs(when.year - self._period.year) > _NEAR_YEARS)

    @cached_property
    def _among_short_months(self) -> set[Slot]:
        """Each "May" that is the short name, as it stands between "Apr" and "Jun" in the same form."""
        pairs = [*pairwise(mention.slot for mention in self._mentions)]
        return {
            slot
            for slot, other in (*pairs, *(pair[::-1] for pair in pairs))
            if "may" in slot.value.lower()
            and _SHORT_NEIGHBOUR.sub("may", _DIGITS.sub("", other.value.lower())) == _DIGITS.sub("", slot.value.lower())
            and "may" not in other.value.lower()
        }

    def _is_long_ago(self, when: When) -> bool:
        return bool(when.year and self._period.year and self._period.year - when.year >= _LONG_AGO)

    @cached_property
    def _ranges(self) -> list[tuple[Slot, When, Slot, When]]:
        """The two ends of each range of dates or periods."""
        return [
            (slot, first, other, last)
            for (slot, first, *_), (other, last, *_) in pairwise(self._mentions)
            if first and last and first.months == last.months and slot.passage is other.passage
            if _RANGE.fullmatch(slot.passage.text, slot.end, other.start)
        ]

    @cached_property
    def _whole_months(self) -> set[Slot]:
        """The dates of each range that is one month, from its first day to its last."""
        ranges = (one for one in self._ranges if one[1].day == 1 and one[1].month == one[3].month)
        return {slot for first, _, last, end in ranges if end.is_month_end for slot in (first, last)}

    @cached_property
    def _year_starts(self) -> set[Slot]:
        """The first months or quarters of ranges that run from the year's start: January, in "January–June"."""
        starts, period = set(), self._period
        for slot, first, _, last in self._ranges if self.months % YEAR else ():
            length = (last.month - first.month) % YEAR + first.months
            end = self._end if self._end and first.months == 1 else period
            if 0 < first.months < YEAR and last.month == end.month and length == period.month > period.months:
                starts.add(slot)
        return starts

    def _own(self, new: When) -> tuple[str, When]:
        """The report's period: the first of the kind that it names, if its place or its frequency bears that out."""
        named = self._candidates(new)
        kind, how = _NAMES[new.months], f'Name both, as in --period "{{}} to {self.new}".'
        if not named:
            before = literals.moved(_spelled(self.new, self._conventions), -new.months, self._conventions)
            raise UsageError(f"the report names no {kind}, so its own period is not known. {how.format(before)}")
        counts = Counter(when.position for _, when in named)
        stated = self._opening.slot if self._opening and self._opening.ends == new.months else None
        titled = [(slot, when) for slot, when in named if slot is stated or self._is_title(slot)]
        slot, own = (titled or named)[0]
        running = {when.position for one, when in titled if one.passage.story != "body"}
        most = max((count for index, count in counts.items() if index != own.position), default=0)
        if titled:
            is_sure = not running or own.position in running
        else:
            is_latest = own.position == max(counts) and counts[own.position] == most
            is_sure = counts[own.position] > most or is_latest or own.position + new.months == new.position
        texts = {when.position: one.value for one, when in reversed(named)}
        if is_sure:
            return slot.value, own
        rivals = [texts[index] for index, _ in counts.most_common(_MOST_NAMED)]
        likeliest = texts[new.position - new.months] if new.position - new.months in texts else rivals[0]
        raise UsageError(f"the report's own {kind} may be {' or '.join(rivals)}. {how.format(likeliest)}")

    @cached_property
    def _opening(self) -> Mention | None:
        """The first mention with a year. "For the year ended June 30, 2026" there is as good as a title."""
        return next((m for m in self._mentions if m.when and m.when.year and not m.is_history), None)

    def _candidates(self, new: When) -> list[tuple[Slot, When]]:
        """The periods as long as the new one. Failing those with a year, the dates that end one, or those without."""
        known = [(m, m.when) for m in self._mentions if m.when and not m.is_history]
        periods = [(m.slot, when) for m, when in known if when.months == new.months and when.years <= 2]
        alike = [(slot, when) for slot, when in periods if when.year and when.is_fiscal == new.is_fiscal]
        dated = alike or [(slot, when) for slot, when in periods if when.year]
        if (first := self._opening) and first.when and first.ends == new.months == YEAR:
            return [(first.slot, When(YEAR, first.when.year, YEAR)), *dated]
        if dated:
            return dated
        dates = [(m, when) for m, when in known if when.year and when.is_month_end and not when.month % new.months]
        stated = [(m, when) for m, when in dates if m.ends == new.months]
        if new.months == YEAR:
            stated = [(m, when._replace(month=YEAR)) for m, when in known if when.year and m.ends == YEAR]
        ended = [] if new.is_fiscal and new.months < YEAR else stated or ([] if periods else dates)
        if not (ended or periods) and new.months == YEAR:
            ended = [(m, when._replace(month=YEAR)) for m, when in known if when.year]
        return [(m.slot, when._replace(months=new.months, day=0)) for m, when in ended] or periods

    def _is_title(self, slot: Slot) -> bool:
        passage = slot.passage
        if slot.bound.lower() == "period" or passage.story in ("title", "header", "footer"):
            return True
        is_short = len(passage.text) <= _TITLE_LENGTH and not passage.text.rstrip().endswith(".")
        return is_short and passage is self._inventory.slots[0].passage and not self._inventory.context_of(slot)


def _spelled(text: str, conventions: Conventions) -> str:
    """A period as a report would write it, where the user typed "q3 fy26"."""
    return text if literals.when(text, conventions) else text.upper()


def _named(text: str, conventions: Conventions) -> When:
    """The period that the user wrote."""
    found = literals.when(_spelled(text, conventions), conventions)
    if found is None or found.day or found.years > 2:
        raise UsageError(f"{text!r} is no quarter, month, half or year. Write the period as {_EXAMPLES}.")
    return found
