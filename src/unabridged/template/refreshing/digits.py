"""Finds what may be stale outside the slots: digits that are in none, and periods in text that is never changed."""

from collections.abc import Iterator, Sequence

from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.model import DATE_SHAPES, Element, Passage, Report
from unabridged.template.refreshing.mentions import mention_of
from unabridged.template.refreshing.planning import Plan
from unabridged.template.refreshing.stale import Finding


def with_digits(found: Sequence[Finding], report: Report, plan: Plan) -> list[Finding]:
    """The findings with this module's, less those about what is constant, no data, or a replaced category."""
    inventory = plan.inventory
    replaced = "\n".join(str(category) for chart in plan.charts for category in report.chart(chart).categories)
    kept = [
        finding
        for finding in found
        if not (finding.id in plan.constants and finding.kind == "not-replaced")
        and not (finding.place == "chart label" and _quoted(finding) in replaced)
        and not (finding.id in inventory.admitted and finding.kind in ("not-supplied", "lost-slot"))
    ]
    olds = [finding for finding in kept if finding.kind == "old-value"]
    told = {(finding.place, finding.at, _quoted(finding)) for finding in olds}
    periods = [one for text, one in _unmoved(report, plan) if (one.place, one.at, text) not in told]
    return [*olds, *periods, *(finding for finding in kept if finding.kind != "old-value"), *_loose_digits(plan)]


def _quoted(finding: Finding) -> str:
    """The old value that a finding's message opens with."""
    return finding.message.partition(" still stands")[0][1:-1]


def _loose_digits(plan: Plan) -> Iterator[Finding]:
    loose = plan.inventory.loose_digits
    constant = {slot.value for slot in loose if slot.id in plan.constants}
    for slot in loose:
        if not (slot.id in plan.texts or slot.value in constant or plan.dropped_by(slot.passage.element)):
            message = f"{slot.value!r} is in no slot; give this id a value, or mark it constant"
            yield Finding("digits", slot.id, slot.passage.story, message, slot)


def _unmoved(report: Report, plan: Plan) -> Iterator[tuple[str, Finding]]:
    """The periods and dates in charts' titles, alt texts and properties that the step would have moved."""
    if (step := plan.inferred.step) is None:
        return
    ids: dict[Element | None, str] = {one: id for id, one in (plan.inventory.charts | plan.inventory.pictures).items()}
    for place, _, text, element in report.auxiliary_texts():
        # A chart's labels are its data, which is either replaced or listed as not replaced.
        if place == "chart label" or plan.dropped_by(element) or ids.get(element) in plan.constants:
            continue
        passage = Passage(report.root, place, text, ())
        for start, end, shape, confidence in literals.find(text):
            if shape in DATE_SHAPES:
                old = Slot("", text[start:end], shape, passage, start, end, "", confidence, plan.inventory)
                new = step.outcome(mention_of(old, plan.inventory, plan.conventions)).text
                if new not in (None, old.value):
                    message = f"{old.value!r} still stands, and would be {new!r} in {step.new}"
                    yield old.value, Finding("old-value", ids.get(element, "period"), place, message, element)
