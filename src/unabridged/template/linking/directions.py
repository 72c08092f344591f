"""Binds the words of direction whose linked values leave no doubt of what they follow."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.directions import Movement, movements, named_words, slots_by_passage
from unabridged.template.literals.opposites import PAIR_OF
from unabridged.template.model import Report

_Entry = dict[str, Any]


def direction_entries(
    report: Report, inventory: Inventory, entries: Mapping[str, _Entry], conventions: literals.Conventions
) -> dict[str, _Entry]:
    """The entries of the words that are sure, and those of their sizes, which now take their cells' own signs."""
    words = {(word.passage, word.start): word for word in named_words(report, inventory).values()}
    cells = {id: entry for id, entry in entries.items() if "cell" in entry and "unlinked" not in entry}
    found: dict[str, _Entry] = {}
    for passage, slots in slots_by_passage(inventory).items():
        for movement in movements(passage, slots):
            if (word := words.get((passage, movement.word.start))) is None:
                continue
            signed = [size for size in movement.sizes if _is_signed(size, movement, cells, conventions)]
            if entry := ({"sign_of": signed[0].id} if signed else _between(movement, cells, conventions)):
                pair = PAIR_OF[word.value.lower()]
                # The pair is named where the opposite's own opposite is another word, so that this one comes back.
                found[word.id] = entry if PAIR_OF[pair[0]] == PAIR_OF[pair[1]] else {**entry, "words": list(pair)}
                found |= {size.id: {k: v for k, v in cells[size.id].items() if k != "sign"} for size in signed}
    return found


def _is_signed(size: Slot, movement: Movement, cells: Mapping[str, _Entry], conventions: literals.Conventions) -> bool:
    """Whether a size is linked to a cell that has the word's sign. One under a name is shared, and keeps its entry."""
    if size.id not in cells or cells[size.id].get("sign", 1) != movement.word.sign:
        return False
    return (_quantity(size, conventions) or 0) > 0 and not (size.bound and movement.word.sign < 0)


def _between(movement: Movement, cells: Mapping[str, _Entry], conventions: literals.Conventions) -> _Entry | None:
    """The entry for "rose from X to Y" or "Y, up from X", if both are linked and bear the word out."""
    if len(movement.bases) != 1:
        return None
    base = movement.bases[0]
    levels = [level for level in movement.levels if level.shape is base.shape]
    if len(levels) != 1 or base.id not in cells or levels[0].id not in cells:
        return None
    old, new = _quantity(base, conventions), _quantity(levels[0], conventions)
    if old is None or new is None or (new - old) * movement.word.sign <= 0:
        return None
    return {"from": base.id, "to": levels[0].id}


def _quantity(slot: Slot, conventions: literals.Conventions) -> Decimal | None:
    number = literals.quantity(slot.value, slot.shape, conventions)
    return number if isinstance(number, Decimal) else None
