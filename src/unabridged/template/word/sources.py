"""The properties and custom XML that Word fills content controls from when it opens a file (ECMA-376 17.5.2.6)."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.template.model import Element, Patch
from unabridged.template.patches import applied
from unabridged.template.word.markup import Node, unescaped
from unabridged.template.word.parts import Parts

_CORE, _EXTENDED = "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}", "{6668398D-A668-4E3E-A5EB-62B293D839F1}"
_PROPERTY_STORES = {"core-properties": _CORE, "extended-properties": _EXTENDED, "extendedProperties": _EXTENDED}
#: The steps of the paths that Word writes: /ns0:a[1]/ns0:b[2].
_STEP = re.compile(r"(?:[\w.-]+:)?([\w.-]+)(?:\[([1-9]\d{0,8})\])?")
_TEXT = re.compile(rb"<(?:\w+:)?t(?:\s[^<>]*)?(?<!/)>([^<]*)<|<(?:\w+:)?(?:br|cr)\b[^<>]*/>")


class LinkedControl(NamedTuple):
    name: str
    element: Element
    #: The id of its store, and then the path in that.
    source: str


class Sources:
    """The sources that hold just what their controls show. A date's or a list's holds a code, and is left alone."""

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
        start, data = control.element.start, self._parts[control.element.part]
        moved = (patch._replace(start=patch.start - start, end=patch.end - start) for patch in patches)
        pieces = _TEXT.finditer(applied(data[start : control.element.end], moved))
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
        """The root of each, by its id. A damaged one is named where old values are sought."""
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
