"""One thing that may be stale, and where it is."""

from typing import Any, Literal, NamedTuple

from unabridged.template.anchors import Anchor, anchor_of
from unabridged.template.model import Element
from unabridged.template.surveying import Slot

FindingKind = Literal["old-value", "direction", "lost-slot", "not-replaced", "not-supplied"]


class Finding(NamedTuple):
    kind: FindingKind
    #: Of the slot, chart or picture concerned; for an old value outside all slots, of the slot that had it.
    id: str
    #: For a person: "body", "header", "alt text".
    place: str
    message: str
    at: Slot | Element | None = None

    @property
    def anchor(self) -> Anchor | None:
        if isinstance(self.at, Element):
            return anchor_of(self.at)
        return self.at.anchor if self.at else None

    def to_dict(self) -> dict[str, Any]:
        anchor = self.anchor
        fields = {"kind": self.kind, "id": self.id, "place": self.place, "message": self.message}
        return {**fields, "anchor": anchor and anchor._asdict()}


def at_slot(kind: FindingKind, slot: Slot, message: str) -> Finding:
    return Finding(kind, slot.id, slot.passage.story, message, slot)
