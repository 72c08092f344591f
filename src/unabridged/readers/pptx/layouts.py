"""Layouts and masters: what a slide's placeholders inherit from them (ECMA-376 Part 1, 19.3.1.36)."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.markup import TRUE, A, child, integer
from unabridged.readers.families.drawing.text import ListStyle
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.pptx.deck import P

#: The kinds of placeholder that repeat from slide to slide.
MARGINS = frozenset({"hdr", "ftr", "dt", "sldNum"})

# A master has one placeholder of each of these kinds, and every other kind inherits from its body.
_FAMILIES = {"title": "title", "ctrTitle": "title", **{kind: kind for kind in MARGINS}}
_TEXT_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
_PROPERTIES = (P + "spPr", P + "grpSpPr")
_QUARTER_TURN = 90 * 60_000


class Placeholder(NamedTuple):
    """What a placeholder is, with all that it inherits."""

    kind: str
    rect: Rect | None
    style: ListStyle | None
    #: Those that it inherits from, the nearest first.
    shapes: tuple[Element, ...] = ()


def placeholder_of(shape: Element) -> Element | None:
    """The `p:ph` among the non-visual properties, which are a shape's first child."""
    return next(shape[0].iter(P + "ph"), None) if len(shape) else None


def _shape_of(placeholder: Element) -> Element | None:
    """The shape that a `p:ph` belongs to. It stands in a `p:nvPr`, among the non-visual properties."""
    own = placeholder.getparent()
    properties = None if own is None else own.getparent()
    return None if properties is None else properties.getparent()


def rect_of(shape: Element) -> Rect | None:
    transform = _transform_of(shape)
    return None if transform is None else _rect_of(transform)


def rotated_bounds(shape: Element) -> Rect | None:
    """A shape's rectangle, grown to all that it may cover if it is at a slant."""
    transform = _transform_of(shape)
    if transform is None or not (rect := _rect_of(transform)):
        return None
    is_slanted = integer(transform.get("rot")) % _QUARTER_TURN
    return rect.grown(max(rect.right - rect.left, rect.bottom - rect.top) // 2) if is_slanted else rect


def view_in(group: Element, view: Rect) -> Rect | None:
    """`view` in the coordinates of a group's members. None if the group is turned or flipped."""
    transform = _transform_of(group)
    if transform is None or len(transform) < 4 or integer(transform.get("rot")):
        return None
    if transform.get("flipH") in TRUE or transform.get("flipV") in TRUE:
        return None
    return view.in_group(_spanned(transform[0], transform[1]), _spanned(transform[2], transform[3]))


def _transform_of(shape: Element) -> Element | None:
    for holder in shape:
        tag = tag_of(holder)
        if tag in _PROPERTIES:
            return child(holder, A + "xfrm") if len(holder) else None
        if tag.endswith("}xfrm"):
            return holder
    return None


def _spanned(offset: Element, extent: Element) -> Rect:
    x, y = integer(offset.get("x")), integer(offset.get("y"))
    return Rect(x, y, x + integer(extent.get("cx")), y + integer(extent.get("cy")))


def _rect_of(transform: Element) -> Rect | None:
    """What an `xfrm` covers, with its rotation rounded to a quarter turn."""
    if len(transform) < 2:
        return None
    rect = _spanned(transform[0], transform[1])
    return rect.turned() if (integer(transform.get("rot")) + _QUARTER_TURN // 2) // _QUARTER_TURN % 2 else rect


def family(kind: str) -> str:
    return _FAMILIES.get(kind, "body")


class Template:
    """A layout or a master. One that can't be read gives nothing to inherit, and has a `fault`."""

    def __init__(self, package: Package, part: str, master: "Template | None") -> None:
        self._package = package
        self.part = part
        self.master = master
        self.fault = ""
        self.root: Element | None = None
        self._resolved: dict[tuple[str | None, str], Placeholder] = {}
        try:
            self.root = package.tree(part)
        except DamagedError as error:
            self.fault = str(error)

    @cached_property
    def theme(self) -> Element | None:
        """The `a:themeElements` of a master."""
        with suppress(DamagedError):  # its colours are then unknown
            for part in self._package.related(self.part, "theme"):
                return child(self._package.xml(part), A + "themeElements")
        return None

    def inherited(self, kind: str | None, index: str) -> Placeholder:
        """What a placeholder with this `type` and `idx` takes from here, and from the master behind."""
        if (kind, index) not in self._resolved:
            self._resolved[kind, index] = self._resolve(kind, index)
        return self._resolved[kind, index]

    def _resolve(self, kind: str | None, index: str) -> Placeholder:
        own_kind, shape = self._match(kind, index) or ("obj", None)
        kind = kind or own_kind
        base = self.master.inherited(kind, "") if self.master else Placeholder(kind, None, self._text_style(kind))
        if shape is None:
            return base
        style = ListStyle(next(shape.iter(A + "lstStyle"), None), base.style)
        return Placeholder(kind, rect_of(shape) or base.rect, style, (shape, *base.shapes))

    def _match(self, kind: str | None, index: str) -> tuple[str, Element] | None:
        """The placeholder with the same index in the same family; else of the same kind; else of the same family."""
        same_index = self._placeholders.get(("index", index))
        if same_index and (kind is None or family(kind) == family(same_index[0])):
            return same_index
        kind = kind or "obj"
        return self._placeholders.get(("kind", kind)) or self._placeholders.get(("family", family(kind)))

    @cached_property
    def _placeholders(self) -> dict[tuple[str, str], tuple[str, Element]]:
        """The first of each index, kind and family, as its kind and its shape."""
        found: dict[tuple[str, str], tuple[str, Element]] = {}
        for placeholder in () if self.root is None else self.root.iter(P + "ph"):
            if (shape := _shape_of(placeholder)) is not None:
                kind = placeholder.get("type", "obj")
                for key in (("index", placeholder.get("idx", "0")), ("kind", kind), ("family", family(kind))):
                    found.setdefault(key, (kind, shape))
        return found

    def _text_style(self, kind: str) -> ListStyle | None:
        styles = None if self.root is None else child(self.root, P + "txStyles")
        return None if styles is None else ListStyle(child(styles, P + _TEXT_STYLES.get(family(kind), "otherStyle")))


class Templates:
    """A cache of layouts and masters. Each is parsed when a slide first needs it."""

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
