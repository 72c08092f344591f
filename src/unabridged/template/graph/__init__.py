"""Builds the Report Structure Graph, which gives each element of a report a role, a class and a confidence."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple, cast, get_args

from unabridged.errors import UsageError
from unabridged.template.anchors import anchored
from unabridged.template.graph import schema
from unabridged.template.graph.schema import Anchor, Class, Method, Node, Provenance
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.naming import Ids
from unabridged.template.model import Element, Kind, Passage, Report, Role, Shape
from unabridged.template.opening import open_report

_THRESHOLD = 0.6

#: How sure we are of what the author marked, of what its place implies, and of prose.
_MARKED, _PLACED, _PROSE = 0.95, 0.9, 0.8
#: A report names its period in a heading, a running header, or its first few paragraphs.
_OPENING_PASSAGES = 5

_ROLES = frozenset(get_args(Role))
_DRAWINGS: dict[Kind, Role] = {Kind.CHART: "chart", Kind.PICTURE: "image", Kind.OBJECT: "unknown"}
_GRID = frozenset({Kind.TABLE, Kind.ROW, Kind.CELL})
_STORIES: dict[str, Role] = {"header": "static-chrome", "footer": "static-chrome", "title": "metadata"}
_VALUES: dict[Shape, Role] = {Shape.PERIOD: "period-label", Shape.DATE: "period-label", Shape.NAME: "metadata"}


class _Classification(NamedTuple):
    role: Role
    confidence: float
    method: Method


class _ValuesWithin(NamedTuple):
    all_bound: bool
    confidence: float


_CHROME = _Classification("static-chrome", _PLACED, "rule-based")


def infer(
    file: str | os.PathLike[str] | bytes,
    *,
    template_id: str | None = None,
    confidence_threshold: float = _THRESHOLD,
    names: Sequence[str] = (),
) -> dict[str, Any]:
    """The Report Structure Graph of a report, as the plain data that the command writes, checked against its schema."""
    if not 0 <= confidence_threshold <= 1:
        raise UsageError(f"a confidence threshold of {confidence_threshold} is impossible. Give one from 0 to 1.")
    report = open_report(file)
    source = "" if isinstance(file, bytes) else _readable(PurePath(file).name)
    template_id = (PurePath(source).stem or "report") if template_id is None else _readable(template_id)
    if not template_id:
        raise UsageError("the template's id is empty. Give one, or leave it out to use the file's name.")
    root = _root_node(report, Inventory(report, names), source, confidence_threshold)
    return schema.checked(schema.Graph(schema.VERSION, report.format, template_id, root))


def _root_node(report: Report, inventory: Inventory, source: str, threshold: float) -> Node:
    held, values = _values_within(inventory), _value_classifications(inventory)
    passages = {passage.element: passage for passage in report.passages}
    period = _period(report, inventory.slots)
    anchors = dict(anchored(report))
    ids, top = Ids(), list[Node]()
    waiting = [(report.root, _CHROME, top)]
    while waiting:
        element, around, siblings = waiting.pop()
        context = _context(element, around, passages.get(element))
        within = held.get(element)
        is_declared = element.role or (context.method == "native-parse" and context.role != "heading")
        role, confidence, method = context if is_declared else values.get(element, context)
        if within and element.kind not in _DRAWINGS:
            confidence, method = within.confidence, "native-parse" if within.all_bound else "rule-based"
        kind, value = anchors[element]
        node = Node(
            id=ids.claim(value),
            anchor=Anchor(kind, value),
            role=role,
            class_=_class(element, role, within, confidence >= threshold),
            confidence=confidence,
            provenance=Provenance(method, source, period),
            data_shaped_literal=within is not None,
            children=[],
        )
        siblings.append(node)
        inherited = _CHROME if element.kind in _DRAWINGS or role in ("chart", "image") else context
        waiting += [(child, inherited, node.children) for child in reversed(element.children)]
    return top[0]


def _class(element: Element, role: Role, within: _ValuesWithin | None, is_sure: bool) -> Class:
    if element.kind in _DRAWINGS or role in ("chart", "image"):
        return "regenerate"
    if not is_sure:
        return "needs-review"
    if within:
        return "surgical" if within.all_bound else "needs-review"
    return "needs-review" if element.role in ("kpi-value", "period-label") else "frozen"


def _context(element: Element, around: _Classification, passage: Passage | None) -> _Classification:
    """Classify an element without regard to the values in it. Its children inherit that, unless they say otherwise."""
    if element.role in _ROLES:
        return _Classification(cast(Role, element.role), _MARKED, "native-parse")
    if element.kind in _DRAWINGS:
        return _Classification(_DRAWINGS[element.kind], _MARKED, "native-parse")
    if element.kind in _GRID:
        return _Classification("table-cell", _PLACED, "native-parse")
    if around is not _CHROME or passage is None or not passage.text.strip():
        return around
    if passage.story in _STORIES:
        return _Classification(_STORIES[passage.story], _PLACED, "rule-based")
    return _Classification("narrative", _PROSE, "rule-based")


def _values_within(inventory: Inventory) -> dict[Element, _ValuesWithin]:
    """The elements that hold values: each run of a slot, and every ancestor of that run."""
    held: dict[Element, _ValuesWithin] = {}
    for slot in inventory.slots:
        own = _ValuesWithin(bool(slot.bound), _MARKED if slot.bound else slot.confidence)
        element: Element | None
        for element in (*inventory.runs_of(slot), slot.passage.element):
            while element is not None:
                before = held.get(element)
                after = _ValuesWithin(own.all_bound and before.all_bound, min(own[1], before[1])) if before else own
                if after == before:
                    break
                held[element], element = after, element.parent
    return held


def _value_classifications(inventory: Inventory) -> dict[Element, _Classification]:
    """Classify each run by its first value, and each paragraph that holds nothing but one value."""
    found: dict[Element, _Classification] = {}
    for slot in inventory.slots:
        classification = _Classification(_VALUES.get(slot.shape, "kpi-value"), slot.confidence, "rule-based")
        paragraph = slot.passage.element
        for run in inventory.runs_of(slot):
            if run is not paragraph:
                found.setdefault(run, classification)
        if slot.value == slot.passage.text.strip():
            found[paragraph] = classification
    return found


def _period(report: Report, slots: Sequence[Slot]) -> str | None:
    """The period that the report is about, as it is written there."""
    opening = [p for p in report.passages if p.story == "body" and p.text.strip()][:_OPENING_PASSAGES]
    periods = [
        slot
        for slot in slots
        if slot.shape is Shape.PERIOD
        and (slot.bound or slot.passage in opening or slot.passage.story in _STORIES or _is_heading(slot))
    ]
    # A bare year is the weakest sign, and counts only in a heading or a binding: elsewhere it may be a copyright's.
    periods = [slot for slot in periods if not slot.value.isdecimal() or slot.bound or _is_heading(slot)]
    best = min(periods, key=lambda slot: (slot.value.isdecimal(), _rank(slot, opening)), default=None)
    return best.value if best else None


def _rank(slot: Slot, opening: Sequence[Passage]) -> int:
    signs = (
        "period" in slot.bound.lower(),
        slot.passage in opening and _is_heading(slot),
        slot.passage.story in _STORIES,
        slot.passage in opening,
        True,
    )
    return signs.index(True)


def _is_heading(slot: Slot) -> bool:
    return slot.passage.element.role == "heading"


def _readable(name: str) -> str:
    """JSON can't hold the bytes of a file's name that are not UTF-8."""
    return os.fsencode(name).decode(errors="replace")
