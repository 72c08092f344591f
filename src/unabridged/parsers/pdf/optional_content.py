"""The annotations whose layer is off (ISO 32000-1, 8.11). pdfium neither heeds nor tells an annotation's layer.

So it is asked for a copy of the file, which it writes plain and in one spelling, and the objects are searched there.
"""

import re
from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

from unabridged.parsers.pdf import Pdf, repair
from unabridged.parsers.pdf.files import saved
from unabridged.parsers.pdf.library import Handle, raw

_REFERENCE = re.compile(rb"(\d{1,9}) 0 R")
_ROOT = re.compile(rb"/Root (\d{1,9}) 0 R")
#: pdfium escapes every bracket in a string.
_TOKEN = re.compile(rb"<<|>>|[][]|\((?:[^\\)]|\\.)*+\)?|<[0-9A-Fa-f]*>|\d{1,9} 0 R|/?[^\s/<>()[\]]+|/", re.DOTALL)
#: For each policy of a membership dictionary, whether it needs all of its groups and not one, and in which state.
_POLICIES = {b"/AllOn": (all, True), b"/AnyOff": (any, False), b"/AllOff": (all, False)}

_KNOWN: WeakKeyDictionary[Pdf, frozenset[tuple[int, int]]] = WeakKeyDictionary()


def is_off(pdf: Pdf, annotation: Handle, page: int, index: int) -> bool:
    if not raw.FPDFAnnot_HasKey(annotation, b"OC"):
        return False
    if pdf not in _KNOWN:
        with pdf.document() as document:
            file = saved(document, repair.MOST_BYTES)
        root = _ROOT.search(file, max(file.rfind(b"trailer"), 0))
        _KNOWN[pdf] = frozenset(_Objects(repair.objects_of(file)[0]).switched_off(int(root[1])) if root else ())
    return (page, index) in _KNOWN[pdf]


class _Objects:
    def __init__(self, bodies: Mapping[int, bytes]) -> None:
        self._bodies = bodies
        self._entries: dict[bytes, dict[bytes, bytes]] = {}

    def switched_off(self, root: int) -> Iterator[tuple[int, int]]:
        """The annotations whose layer is off, each as the index of its page and its own."""
        catalog = b"%d 0 R" % root
        properties = self._at(catalog, b"/OCProperties")
        off = set(self._listed(self._at(properties, b"/D", b"/OFF")))
        if self._at(properties, b"/D", b"/BaseState") == b"/OFF":
            on = self._listed(self._at(properties, b"/D", b"/ON"))
            off |= set(self._listed(self._at(properties, b"/OCGs"))).difference(on)
        shown: dict[bytes, bool] = {b"": True}
        for number, page in enumerate(self._pages(self._at(catalog, b"/Pages"))):
            for index, annotation in enumerate(self._listed(self._at(page, b"/Annots"))):
                if (layer := self._at(annotation, b"/OC")) not in shown:
                    shown[layer] = self._is_shown(layer, off)
                if not shown[layer]:
                    yield number, index

    def _is_shown(self, layer: bytes, off: set[bytes]) -> bool:
        groups = self._at(layer, b"/OCGs")
        needs, state = _POLICIES.get(self._at(layer, b"/P"), (any, True))
        return bool(needs((group not in off) == state for group in self._listed(groups) or [groups or layer]))

    def _pages(self, tree: bytes) -> Iterator[bytes]:
        pending, seen = [tree], set()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                kids = self._at(node, b"/Kids")
                pending += reversed(self._listed(kids))
                yield from () if kids else (node,)

    def _at(self, value: bytes, *keys: bytes) -> bytes:
        """What some nested dictionaries hold under those keys, as it is written."""
        for key in keys:
            if value not in self._entries:
                items = _items(self._resolved(value))
                self._entries[value] = dict(zip(items[::2], items[1::2], strict=False))
            value = self._entries[value].get(key, b"")
        return value

    def _listed(self, value: bytes) -> list[bytes]:
        body = self._resolved(value)
        return _items(body) if body.startswith(b"[") else []

    def _resolved(self, value: bytes) -> bytes:
        reference = _REFERENCE.fullmatch(value)
        return self._bodies.get(int(reference[1]), b"").strip() if reference else value


def _items(body: bytes) -> list[bytes]:
    """The keys and values of a dictionary, or the members of an array."""
    found, depth, start = [], 0, 0
    for token in _TOKEN.finditer(body):
        start = token.start() if depth == 1 else start
        opens, closes = token[0] in (b"<<", b"["), token[0] in (b">>", b"]")
        depth += opens - closes
        if depth == 1 and not opens:
            found.append(body[start : token.end()])
    return found
