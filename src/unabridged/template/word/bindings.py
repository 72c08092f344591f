"""Bookmarks and content controls, which name the values of a Word file, and the data sources of those controls."""

import html
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.template.model import Binding, Element, Passage, Patch, spliced
from unabridged.template.word.markup import Node, unescaped
from unabridged.template.word.package import Parts

# Programs make these for themselves. A bookmark whose name starts with an underscore is hidden: _GoBack, _Toc, _Ref.
_MADE_BY_PROGRAM = re.compile(r"_|OLE_LINK\d|goog_rdk_|docs-internal-guid-|$")
_NO_VALUE = frozenset({"docPartObj", "docPartList", "citation", "bibliography", "checkbox", "showingPlcHdr", "group"})
_LAST_STEP = re.compile(r"([\w.-]+)(?:\[\d+\])?$")

_CORE, _EXTENDED = "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}", "{6668398D-A668-4E3E-A5EB-62B293D839F1}"
_PROPERTY_STORES = {"core-properties": _CORE, "extended-properties": _EXTENDED, "extendedProperties": _EXTENDED}
#: The steps of the paths that Word writes: /ns0:a[1]/ns0:b[2].
_STEP = re.compile(r"(?:[\w.-]+:)?([\w.-]+)(?:\[([1-9]\d{0,8})\])?")
_TEXT = re.compile(rb"<(?:\w+:)?t(?:\s[^<>]*)?(?<!/)>([^<]*)<|<(?:\w+:)?(?:br|cr)\b[^<>]*/>")


class MarkedRange(NamedTuple):
    """A bookmark or a content control over `passage.pieces[first:last]`."""

    name: str
    passage: Passage
    first: int
    last: int
    bookmark: bool
    #: What a content control is filled from. Controls with one source show one value.
    source: str = ""


def is_authors_name(name: str) -> bool:
    return not _MADE_BY_PROGRAM.match(name)


def control_source(properties: Node) -> str:
    """The id of the store and the path in it that a control is linked to, or nothing."""
    link = properties.find("dataBinding")
    return link.get("storeItemID") + link.get("xpath") if link else ""


def control_name(properties: Node) -> str:
    """A content control's tag, title or source element, or nothing for a control that holds no value."""
    if any(child.local in _NO_VALUE for child in properties.children):
        return ""
    step = _LAST_STEP.search(control_source(properties))
    names = (properties.value("tag"), properties.value("alias"), step[1] if step else "")
    return next(filter(is_authors_name, names), "")


def bind(marks: Iterable[MarkedRange], drawings: Iterable[tuple[str, Element]]) -> None:
    """Give passages their bindings, and name the first run under each bookmark. Of two that overlap, the inner wins."""
    by_passage: dict[Passage, list[MarkedRange]] = {}
    for mark in marks:
        by_passage.setdefault(mark.passage, []).append(mark)
    uses: Counter[str] = Counter()
    by_source: dict[str, str] = {}
    named: set[str] = set()

    def give_name(name: str, element: Element) -> None:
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
                give_name(mark.name, passage.pieces[mark.first].run)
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
        give_name(name, drawing)


class LinkedControl(NamedTuple):
    """A content control that Word fills from a property or custom XML when it opens the file (ECMA-376 17.5.2.6)."""

    name: str
    element: Element
    #: The id of its store, and then the path in that.
    source: str


class DataSources:
    """Keeps linked controls' sources in step with their text. A date's or a list's holds a code, and is left alone."""

    def __init__(self, parts: Parts, controls: Sequence[LinkedControl]) -> None:
        self._parts, self._controls = parts, controls
        self._children: dict[Node, dict[str, list[Node]]] = {}

    @cached_property
    def nodes(self) -> dict[LinkedControl, Node]:
        found = ((control, self._node(control.source)) for control in self._controls)
        return {one: node for one, node in found if node and not node.children and node.text == self._text(one, ())}

    def changed(self, patches: Sequence[Patch]) -> Iterator[tuple[LinkedControl, Patch | None]]:
        """Each control that these patches change, with the patch for its source, if that can be kept in step."""
        ordered = sorted(patches) if self._controls else []
        for control in self._controls:
            element = control.element
            first, last = (bisect_left(ordered, (element.part, at)) for at in (element.start + 1, element.end))
            if first == last:
                continue
            node = self.nodes.get(control)
            text = html.escape(self._text(control, ordered[first:last]), quote=False).encode()
            yield control, Patch(node.part, node.inner, node.inner_end, text) if node and node.content else None

    def _text(self, control: LinkedControl, patches: Sequence[Patch]) -> str:
        element = control.element
        pieces = _TEXT.finditer(spliced(self._parts[element.part], patches, element.start, element.end))
        return "".join("\n" if piece[1] is None else unescaped(piece[1].decode()) for piece in pieces)

    def _node(self, source: str) -> Node | None:
        store, *steps = source.split("/")
        node = self._stores.get(store.upper())
        for step in map(_STEP.fullmatch, steps[1:]):
            if not (node and step):
                return None
            node = self._child(node, step[1], int(step[2] or 1) - 1)
        return node

    def _child(self, parent: Node, name: str, index: int) -> Node | None:
        if parent not in self._children:
            by_name = self._children[parent] = {}
            for child in parent.children:
                by_name.setdefault(child.local, []).append(child)
        named = self._children[parent].get(name, [])
        return named[index] if index < len(named) else None

    @cached_property
    def _stores(self) -> dict[str, Node]:
        """The root of each data store, by its id.

        A damaged one is skipped here, and reported with the auxiliary text.
        """
        parts, package = self._parts, self._parts.package
        stores = {}
        for type, id in _PROPERTY_STORES.items():
            for name in package.related("", type):
                with suppress(DamagedError):
                    stores[id] = parts.tree(name)
        for name in package.related(package.main, "customXml"):
            with suppress(DamagedError):
                for properties in package.related(name, "customXmlProps"):
                    stores[parts.tree(properties).get("itemID").upper()] = parts.tree(name)
        return stores
