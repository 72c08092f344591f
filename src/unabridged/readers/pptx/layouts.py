"""Layouts and masters: what a slide's placeholders inherit from them (ECMA-376 Part 1, 19.3.1.36)."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.readers.pptx.names import P
from unabridged.readers.shared.drawing.bullets import ListStyle, list_style
from unabridged.readers.shared.drawing.markup import A, child, integer
from unabridged.readers.shared.slides.order import Rect

#: The kinds of placeholder that repeat from slide to slide.
MARGINS = frozenset({"hdr", "ftr", "dt", "sldNum"})

# A master has one placeholder of each of these kinds, and every other kind inherits from its body.
_FAMILIES = {"title": "title", "ctrTitle": "title", **{kind: kind for kind in MARGINS}}
_TEXT_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
_QUARTER_TURN = 90 * 60_000


class Placeholder(NamedTuple):
    """What a placeholder is, with all that it inherits."""

    kind: str
    rect: Rect | None
    style: ListStyle


def placeholder_of(shape: Element) -> Element | None:
    """The `p:ph` among the non-visual properties, which are a shape's first child."""
    return next(shape[0].iter(P + "ph"), None) if len(shape) else None


def place_of(shape: Element) -> Rect | None:
    for holder in shape.iterchildren(P + "spPr", P + "grpSpPr", "{*}xfrm"):
        transform = child(holder, A + "xfrm") if holder.tag in (P + "spPr", P + "grpSpPr") else holder
        return None if transform is None else _rect_of(transform)
    return None


def _rect_of(transform: Element) -> Rect | None:
    """What an `xfrm` covers, with its rotation rounded to a quarter turn."""
    if len(transform) < 2:
        return None
    offset, extent = transform[0], transform[1]
    x, y = integer(offset.get("x")), integer(offset.get("y"))
    width, height = integer(extent.get("cx")), integer(extent.get("cy"))
    rect = Rect(x, y, x + width, y + height)
    return rect.turned() if (integer(transform.get("rot")) + _QUARTER_TURN // 2) // _QUARTER_TURN % 2 else rect


def family(kind: str) -> str:
    return _FAMILIES.get(kind, "body")


class Template:
    """A layout or a master. One that can't be read gives nothing to inherit, and has a `fault`."""

    def __init__(self, package: Package, part: str, master: "Template | None") -> None:
        self.part = part
        self.master = master
        self.fault = ""
        self.root: Element | None = None
        self._resolved: dict[tuple[str | None, str], Placeholder] = {}
        try:
            self.root = package.xml(part)
        except DamagedError as error:
            self.fault = str(error)

    def inherited(self, kind: str | None, index: str) -> Placeholder:
        """What a placeholder with this `type` and `idx` takes from here, and from the master behind."""
        if (kind, index) not in self._resolved:
            self._resolved[kind, index] = self._resolve(kind, index)
        return self._resolved[kind, index]

    def _resolve(self, kind: str | None, index: str) -> Placeholder:
        own_kind, shape = next(self._matches(kind, index), ("obj", None))
        kind = kind or own_kind
        base = self.master.inherited(kind, "") if self.master else Placeholder(kind, None, self._text_style(kind))
        if shape is None:
            return base
        style = list_style(next(shape.iter(A + "lstStyle"), None))
        return Placeholder(kind, place_of(shape) or base.rect, {**base.style, **style})

    def _matches(self, kind: str | None, index: str) -> Iterator[tuple[str, Element]]:
        """The best first: the same index in the same family, the same kind, the same family."""
        same_index = self._shapes.get(("index", index))
        if same_index and (kind is None or family(kind) == family(same_index[0])):
            yield same_index
        for key in (("kind", kind or "obj"), ("family", family(kind or "obj"))):
            if key in self._shapes:
                yield self._shapes[key]

    @cached_property
    def _shapes(self) -> dict[tuple[str, str], tuple[str, Element]]:
        found: dict[tuple[str, str], tuple[str, Element]] = {}
        for shape in () if self.root is None else self.root.iter(P + "sp", P + "pic", P + "graphicFrame"):
            if (placeholder := placeholder_of(shape)) is not None:
                kind = placeholder.get("type", "obj")
                for key in (("index", placeholder.get("idx", "0")), ("kind", kind), ("family", family(kind))):
                    found.setdefault(key, (kind, shape))
        return found

    def _text_style(self, kind: str) -> ListStyle:
        styles = None if self.root is None else child(self.root, P + "txStyles")
        return {} if styles is None else list_style(child(styles, P + _TEXT_STYLES.get(family(kind), "otherStyle")))


class Templates:
    """Each layout and master is parsed once, when a slide first needs it."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._loaded: dict[tuple[str, str], Template] = {}

    def layout_of(self, slide: str) -> Template | None:
        return self._linked(slide, "slideLayout")

    def _linked(self, part: str, type: str) -> Template | None:
        try:
            targets = self._package.related(part, type)
        except DamagedError:
            return None
        if not targets:
            return None
        key = (targets[0], type)
        if key not in self._loaded:
            master = self._linked(targets[0], "slideMaster") if type == "slideLayout" else None
            self._loaded[key] = Template(self._package, targets[0], master)
        return self._loaded[key]
