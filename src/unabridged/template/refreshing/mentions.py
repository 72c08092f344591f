"""Reads what the words around a date or period say of it: that it is history, or the end of so many months."""

import re
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.tables import text_of
from unabridged.template.literals import Conventions, When
from unabridged.template.model import DATE_SHAPES

_REACH = 80  # characters

_HISTORY = re.compile(
    r"""\b(?: (?: founded|established|est\.|incorporated|formed|born|built|signed|dated|enacted|amended|adopted
                 |gegründet|fondée?|fundad[ao]|opgericht )
              (?:\ (?!(?:and|for|ended|ending|quarter|year)\b)[^\W\d]+,?){0,4}:?
            | (?-i:Act|Regulations?|Directive|Law|Ordinance|Code|Rules|Treaty|Convention),?(?:\ of)?
            | since(?:\ its\ \w+\ in)? )\s\(?\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME_OF_HISTORY = re.compile(r"(?:\s[A-Z]\w+){0,4}\s(?:Act|Regulations?|Directive|Treaty|Convention|Plan|Notes)\b")
_COUNTS = {"one": 1, "three": 3, "six": 6, "nine": 9, "twelve": 12}
_SPANS = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_ENDED = re.compile(
    rf"""\b(?: (?P<count>{"|".join(_COUNTS)}|1?[0-9])[\s-]months?(?:\speriods?)?
            | (?P<span>half)[\s-]years? | (?P<span_>{"|".join(_SPANS)})s? )
        (?:\s(?:then\s)?end(?:ed|ing)(?:\son)?|\sto|[\s-]end(?:\s(?:of|on|at))?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
#: What may stand between "ended" and a later date or year that it also governs: "ended June 30, 2026 and 2025".
_MORE_DATES = re.compile(r"(?:[\s\d,.:/-]|\b(?:and|st|nd|rd|th)\b|(?<=\d)(?:st|th)|[A-Z][a-zA-Z]{2,8}\b(?=\.?,?\s\d))*")


class Mention(NamedTuple):
    """A slot that holds a date or period, with what its words say of it."""

    slot: Slot
    when: When | None
    is_history: bool
    #: The months that it ends: 6 in "six months ended June 30". 0 where no words say.
    ends: int


def mentions(inventory: Inventory, conventions: Conventions) -> list[Mention]:
    """The report's dates and periods, in order."""
    return [mention_of(slot, inventory, conventions) for slot in inventory.slots if slot.shape in DATE_SHAPES]


def mention_of(slot: Slot, inventory: Inventory, conventions: Conventions) -> Mention:
    return Mention(slot, literals.when(slot.value, conventions), _is_history(slot), _ends(slot, inventory))


def words_before(slot: Slot) -> str:
    return slot.passage.text[max(0, slot.start - _REACH) : slot.start]


def words_after(slot: Slot) -> str:
    return slot.passage.text[slot.end : slot.end + _REACH]


def _is_history(slot: Slot) -> bool:
    if found := _HISTORY.search(words_before(slot)):
        return not found[0].lower().startswith("since") or slot.value.isdecimal()  # "since Q1" is a comparison
    return slot.value.isdecimal() and bool(_NAME_OF_HISTORY.match(words_after(slot)))


def _ends(slot: Slot, inventory: Inventory) -> int:
    before = words_before(slot)
    found = [*_ENDED.finditer(before)][-1:]
    if found and not _MORE_DATES.fullmatch(slot.passage.text, slot.start - len(before) + found[0].end(), slot.start):
        found = []
    if not found and (context := inventory.context_of(slot)) and not inventory.body_of(slot):
        found = [*_ENDED.finditer(" ".join(map(text_of, (context.cell, *context.above))))][:1]
    if not found:
        return 0
    count, span = (found[0]["count"] or "").lower(), found[0]["span"] or found[0]["span_"]
    return _SPANS[span.lower()] if span else _COUNTS.get(count) or int(count)
