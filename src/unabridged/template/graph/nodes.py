"""Gives each element of a report its role, class and confidence."""

from collections.abc import Sequence
from typing import NamedTuple, cast, get_args

from unabridged.template.anchors import anchored
from unabridged.template.graph.schema import Anchor, Class, Method, Node, Provenance, Role
from unabridged.template.model import Element, Kind, Passage, Report, Shape
from unabridged.template.surveying import Slot, Survey
from unabridged.template.surveying.words import Ids

THRESHOLD = 0.6

#: How sure we are of what the author marked, of what its place implies, and of prose.
_MARKED, _PLACED, _PROSE = 0.95, 0.9, 0.8
#: A report names its period in a heading, a running header, or its first few paragraphs.
_OPENING_PASSAGES = 5

_ROLES = frozenset(get_args(Role))
_DRAWINGS: dict[Kind, Role] = {Kind.CHART: "chart", Kind.PICTURE: "image", Kind.OBJECT: "unknown"}
_GRID = frozenset({Kind.TABLE, Kind.ROW, Kind.CELL})
_STORIES: dict[str, Role] = {"header": "static-chrome", "footer": "static-chrome", "title": "metadata"}
_VALUES: dict[Shape, Role] = {Shape.PERIOD: "period-label", Shape.DATE: "period-label", Shape.NAME: "metadata"}


class _Reading(NamedTuple):
    role: Role
    confidence: float
    method: Method


class _Held(NamedTuple):
    """The values within an element."""

    all_bound: bool
    confidence: float


_CHROME = _Reading("static-chrome", _PLACED, "rule-based")


def root_of(report: Report, survey: Survey, source: str = "", threshold: float = THRESHOLD) -> Node:
    held, values = _held(survey), _value_readings(survey)
    passages = {passage.element: passage for passage in report.passages}
    period = _period(report, survey.slots)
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


def _class(element: Element, role: Role, within: _Held | None, is_sure: bool) -> Class:
    if element.kind in _DRAWINGS or role in ("chart", "image"):
        return "regenerate"
    if not is_sure:
        return "needs-review"
    if within:
        return "surgical" if within.all_bound else "needs-review"
    return "needs-review" if element.role in ("kpi-value", "period-label") else "frozen"


def _context(element: Element, around: _Reading, passage: Passage | None) -> _Reading:
    """What an element is, leaving aside the values in it. Its children are the same, unless they say otherwise."""
    if element.role in _ROLES:
        return _Reading(cast(Role, element.role), _MARKED, "native-parse")
    if element.kind in _DRAWINGS:
        return _Reading(_DRAWINGS[element.kind], _MARKED, "native-parse")
    if element.kind in _GRID:
        return _Reading("table-cell", _PLACED, "native-parse")
    if around is not _CHROME or passage is None or not passage.text.strip():
        return around
    if passage.story in _STORIES:
        return _Reading(_STORIES[passage.story], _PLACED, "rule-based")
    return _Reading("narrative", _PROSE, "rule-based")


def _held(survey: Survey) -> dict[Element, _Held]:
    """Each run of a value holds it, and so does everything around that run."""
    held: dict[Element, _Held] = {}
    for slot in survey.slots:
        own = _Held(bool(slot.bound), _MARKED if slot.bound else slot.confidence)
        element: Element | None
        for element in (*survey.runs_of(slot), slot.passage.element):
            while element is not None:
                before = held.get(element)
                after = _Held(own.all_bound and before.all_bound, min(own[1], before[1])) if before else own
                if after == before:
                    break
                held[element], element = after, element.parent
    return held


def _value_readings(survey: Survey) -> dict[Element, _Reading]:
    """A run takes the role of its first value. A paragraph does so only if it has nothing else."""
    readings: dict[Element, _Reading] = {}
    for slot in survey.slots:
        reading = _Reading(_VALUES.get(slot.shape, "kpi-value"), slot.confidence, "rule-based")
        paragraph = slot.passage.element
        for run in survey.runs_of(slot):
            if run is not paragraph:
                readings.setdefault(run, reading)
        if slot.value == slot.passage.text.strip():
            readings[paragraph] = reading
    return readings


def _period(report: Report, slots: Sequence[Slot]) -> str | None:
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
