"""Bookmarks and content controls, which mark a stretch of one paragraph as a value."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from unabridged.template.model import Binding, Element, Passage
from unabridged.template.word.markup import Node

# Programs make these for themselves. A bookmark whose name starts with an underscore is hidden: _GoBack, _Toc, _Ref.
_MADE_BY_PROGRAM = re.compile(r"_|OLE_LINK\d|goog_rdk_|docs-internal-guid-|$")
_NO_VALUE = frozenset({"docPartObj", "docPartList", "citation", "bibliography", "checkbox", "showingPlcHdr", "group"})
_LAST_STEP = re.compile(r"([\w.-]+)(?:\[\d+\])?$")


class Mark(NamedTuple):
    """`passage.pieces[first:last]` are marked."""

    name: str
    passage: Passage
    first: int
    last: int
    bookmark: bool
    #: What a content control is filled from. Controls with one source show one value.
    source: str = ""


def is_users(name: str) -> bool:
    return not _MADE_BY_PROGRAM.match(name)


def control_source(properties: Node) -> str:
    link = properties.find("dataBinding")
    return link.get("storeItemID") + link.get("xpath") if link else ""


def control_name(properties: Node) -> str:
    """Empty for a control that holds no value."""
    if any(child.local in _NO_VALUE for child in properties.children):
        return ""
    step = _LAST_STEP.search(control_source(properties))
    names = (properties.value("tag"), properties.value("alias"), step[1] if step else "")
    return next(filter(is_users, names), "")


def bind(marks: Iterable[Mark], drawings: Iterable[tuple[str, Element]]) -> None:
    """Bind passages, and name the first run under each bookmark. Of marks that overlap, the inner wins."""
    by_passage: dict[Passage, list[Mark]] = {}
    for mark in marks:
        by_passage.setdefault(mark.passage, []).append(mark)
    uses: Counter[str] = Counter()
    by_source: dict[str, str] = {}
    named: set[str] = set()

    def govern(name: str, element: Element) -> None:
        if name not in named and not element.name:
            named.add(name)
            element.name = name

    for passage, own in by_passage.items():
        offsets = [0, *accumulate(len(piece.text) for piece in passage.pieces)]
        bindings, reached = [], 0
        for mark in sorted(own, key=lambda mark: (mark.last, -mark.first, not mark.bookmark)):
            if mark.first < reached:
                continue
            reached = mark.last
            if mark.bookmark:
                govern(mark.name, passage.pieces[mark.first].run)
            if not (name := by_source.get(mark.source)):
                # A name that is used again, as in each row of a table, stands for another value.
                uses[mark.name] += 1
                name = mark.name if uses[mark.name] == 1 else f"{mark.name} {uses[mark.name]}"
                if mark.source:
                    by_source[mark.source] = name
            if offsets[mark.first] < offsets[mark.last]:
                bindings.append(Binding(offsets[mark.first], offsets[mark.last], name))
        passage.bindings = bindings
    for name, drawing in drawings:
        govern(name, drawing)
