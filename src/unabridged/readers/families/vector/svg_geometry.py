"""The lengths, transforms and outlines of SVG (SVG 1.1, chapters 7 to 9)."""

import math
import re
from collections.abc import Callable

from unabridged.model import Rectangle
from unabridged.parsers.vector.drawing import IDENTITY, Matrix, Point, fitting, rotation
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.web.css.values import pixels

_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,2})?")
_FUNCTION = re.compile(r"(matrix|translate|scale|rotate|skewX)\s*+\(([^()]*+)\)")
_COMMAND = re.compile(r"([MLHVCSQTAZ])([^MLHVCSQTAZ]*+)", re.IGNORECASE | re.ASCII)
_ARGUMENTS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7}
_TRANSFORMS: dict[str, Callable[..., Matrix]] = {
    "matrix": lambda *given: Matrix(*given[:6]),
    "translate": lambda x=0, y=0, *_: Matrix(e=x, f=y),
    "scale": lambda x=1, y=None, *_: Matrix(a=x, d=x if y is None else y),
    "rotate": lambda angle=0, x=0, y=0, *_: Matrix(e=-x, f=-y).then(rotation(angle)).then(Matrix(e=x, f=y)),
    "skewX": lambda angle=0, *_: Matrix(c=rotation(angle).b / rotation(angle).a),
}
SHAPES = frozenset({"rect", "line", "polyline", "polygon", "path", "circle", "ellipse"})


def numbers(text: str) -> list[float]:
    return list(map(float, _NUMBER.findall(text)))


def length(text: str | None, whole: float, em: float = 16, default: float = 0) -> float:
    """A length in user units. A percentage is one of `whole`."""
    text = (text or "").strip()
    found = float(text) if _NUMBER.fullmatch(text) else pixels(text, whole if text.endswith("%") else em)
    return found if found is not None and math.isfinite(found) else default


def transform(text: str) -> Matrix:
    matrix = IDENTITY
    for name, arguments in _FUNCTION.findall(text):
        matrix = _TRANSFORMS[name](*numbers(arguments)).then(matrix)
    return matrix


def box_of(element: Element, viewport: Point, default: Point = (0, 0)) -> Rectangle:
    x, y = (length(element.get(name), whole) for name, whole in zip("xy", viewport, strict=True))
    width = length(element.get("width"), viewport[0], default=default[0])
    return x, y, x + width, y + length(element.get("height"), viewport[1], default=default[1])


def view_box(element: Element) -> Rectangle | None:
    x, y, width, height, *_ = [*numbers(element.get("viewBox", "")), 0, 0, 0, 0]
    return (x, y, x + width, y + height) if width > 0 < height else None


def centred(inner: Rectangle, outer: Rectangle) -> Matrix:
    """The transform that makes one box as large as fits in the middle of another."""
    stretched = fitting(inner, outer)
    scale = min(stretched.a, stretched.d)
    x, y = ((outer[at] + outer[at + 2] - scale * (inner[at] + inner[at + 2])) / 2 for at in (0, 1))
    return Matrix(scale, 0, 0, scale, x, y)


def outlines(element: Element, viewport: Point) -> tuple[list[list[float]], bool]:
    """The coordinates of the corners of a shape's figures, and whether it has curves between them."""
    name = local_name(element)

    def lengths(*names: str) -> list[float]:
        return [length(element.get(each), viewport["y" in each]) for each in names]

    if name == "path":
        return _path(element.get("d", ""))
    if name == "line":
        return [lengths("x1", "y1", "x2", "y2")], False
    if name == "rect":
        left, top, right, bottom = box_of(element, viewport)
        return [[left, top, right, top, right, bottom, left, bottom, left, top]], any(lengths("rx", "ry"))
    if name in ("circle", "ellipse"):
        x, y, across, down = lengths("cx", "cy", *(("r", "r") if name == "circle" else ("rx", "ry")))
        return [[x - across, y, x, y - down, x + across, y, x, y + down, x - across, y]], True
    points = numbers(element.get("points", ""))
    return [points + points[: 2 * (name == "polygon")]], False


def _path(data: str) -> tuple[list[list[float]], bool]:
    figures: list[list[float]] = [[]]
    x = y = 0.0
    is_curved = False
    for letter, arguments in _COMMAND.findall(data):
        command, given = letter.lower(), numbers(arguments)
        if command == "z":
            x, y = figures[-1][:2] or (x, y)
            figures[-1] += x, y
            continue
        if command == "m":
            figures.append([])
        is_curved |= command in "csqta"
        for end in range(_ARGUMENTS[command], len(given) + 1, _ARGUMENTS[command]):
            from_x, from_y = (x, y) if letter == command else (0, 0)
            if command != "v":
                x = from_x + given[end - 1 if command == "h" else end - 2]
            if command != "h":
                y = from_y + given[end - 1]
            figures[-1] += x, y
    return [figure for figure in figures if figure], is_curved
