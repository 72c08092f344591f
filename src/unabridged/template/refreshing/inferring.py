"""Works out the texts that nobody gave: the repeats of given values, and the periods and dates of a new period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from unabridged.template.inventory import Inventory, Slot
from unabridged.template.literals import Conventions
from unabridged.template.refreshing.mentions import mentions
from unabridged.template.refreshing.periods import Step
from unabridged.template.refreshing.repeats import Repeats


@dataclass(slots=True)
class Inferred:
    """The slots that a refresh settled without an entry of their own, and why."""

    step: Step | None = None
    #: By id, the text of each, whether or not it differs.
    texts: dict[str, str] = field(default_factory=dict)
    #: Each repeat, with the slot that it repeats.
    repeats: dict[Slot, Slot] = field(default_factory=dict)
    moved: list[Slot] = field(default_factory=list)
    #: The dates and periods that the step leaves, each with the reason.
    stayed: dict[Slot, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        def change(slot: Slot) -> dict[str, str]:
            return {"id": slot.id, "old": slot.value, "new": self.texts[slot.id]}

        period = self.step and {
            "old": self.step.old,
            "new": self.step.new,
            "moved": [change(slot) for slot in self.moved],
            "stayed": [{"id": slot.id, "value": slot.value, "reason": why} for slot, why in self.stayed.items()],
        }
        return {"period": period, "repeats": [{**change(slot), "of": of.id} for slot, of in self.repeats.items()]}


def infer_texts(
    inventory: Inventory,
    conventions: Conventions,
    texts: Mapping[str, str],
    exact: Mapping[str, Decimal],
    left: Sequence[Slot],
    period: str | None,
) -> Inferred:
    """Settle what can be settled of the slots `left`. A repeat of a value in `texts` goes before the period's step."""
    found = mentions(inventory, conventions)
    result = Inferred(None if period is None else Step(period, found, inventory, conventions))
    for slot, text, source in Repeats(inventory, conventions, found).of(texts, exact, left):
        result.texts[slot.id], result.repeats[slot] = text, source
    is_open = set(left).difference(result.repeats)
    for slot, new, reason in result.step.outcomes() if result.step else ():
        if slot not in is_open:
            continue
        if new is not None:
            result.texts[slot.id] = new
        if reason:
            result.stayed[slot] = reason
        elif new != slot.value:
            result.moved.append(slot)
    # Slots under one name take one value, whatever words stand around each.
    named = {
        (slot.bound, slot.value): slot
        for slot in left
        if slot.bound and result.texts.get(slot.id, slot.value) != slot.value
    }
    for slot in left if named else ():
        if (twin := named.get((slot.bound, slot.value))) and result.texts.get(slot.id, slot.value) == slot.value:
            result.texts[slot.id], result.repeats[slot] = result.texts[twin.id], twin
            result.stayed.pop(slot, None)
    return result
