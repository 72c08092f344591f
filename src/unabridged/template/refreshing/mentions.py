"""Reads what the words around a date or period say of it: that it is history, or the end of so many months."""

import re
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.tables import text_of
from unabridged.template.literals import Conventions, When
from unabridged.template.model import DATE_SHAPES, Shape

_REACH = 80  # characters

#: The words from a verb to its date: "on", "at Dover on".
_TO_THE_DATE = r"(?:\s(?:in|on|at|as|of|by|back|(?-i:[A-Z]\w*),?)){0,6}:?\s\(?\Z"
_HISTORY = re.compile(
    rf"""\b(?: (?:founded|established|est\.|incorporated|born|enacted|gegründet|fondée?|fundad[ao]){_TO_THE_DATE}
            | (?-i:Act|Regulations?|Directive|Law|Ordinance|Treaty|Convention),?(?:\sof)?\s\Z | act\sof\s\Z )""",
    re.IGNORECASE | re.VERBOSE,
)
#: These make history of a day, but not of a period: "contracts signed in Q2" is this quarter's figure.
_EVENT = re.compile(rf"\b(?:signed|dated|amended|adopted|formed|built|opened|acquired){_TO_THE_DATE}", re.IGNORECASE)
_SINCE = re.compile(r"\b(?:since|notes\sdue|bonds\sdue)\s\Z", re.IGNORECASE)
_NAME_OF_HISTORY = re.compile(r"(?:\s[A-Z]\w+){0,4}\s(?:Act|Regulations?|Directive|Treaty|Convention|Notes)\b")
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
    before = words_before(slot)
    if _HISTORY.search(before) or (slot.shape is Shape.DATE and _EVENT.search(before)):
        return True
    return slot.value.isdecimal() and bool(_SINCE.search(before) or _NAME_OF_HISTORY.match(words_after(slot)))


def _ends(slot: Slot, inventory: Inventory) -> int:
    before = words_before(slot)
    found = [*_ENDED.finditer(before)][-1:]
    if found and not _MORE_DATES.fullmatch(slot.passage.text, slot.start - len(before) + found[0].end(), slot.start):
        found = []
    context = inventory.context_of(slot)
    if not found and context and not inventory.body_of(slot):
        found = [*_ENDED.finditer(" ".join(map(text_of, (context.cell, *context.above))))][:1]
    elif not found and context and context.cell.column and (table := inventory.body_of(slot)):
        # The second row of a header is seldom marked as one.
        above = (cell for row in table.rows[max(0, context.number - 3) : context.number - 1] for cell in row)
        over = (cell for cell in above if cell.column <= context.cell.column < cell.column + cell.span)
        found = [*_ENDED.finditer(" ".join(map(text_of, over)))][:1]
    if not found:
        return 0
    count, span = (found[0]["count"] or "").lower(), found[0]["span"] or found[0]["span_"]
    return _SPANS[span.lower()] if span else _COUNTS.get(count) or int(count)
