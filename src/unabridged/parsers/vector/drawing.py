"""What a vector picture draws: runs of text, shapes and bitmaps. Places run rightwards and downwards, in any unit."""

import math
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from unabridged.limits import Limits
from unabridged.model import Rectangle
from unabridged.model.rectangles import bounding_box, intersection

Point = tuple[float, float]
#: No picture reaches this far. Infinity would make sums that are no numbers.
FAR = 1e12
EVERYWHERE: Rectangle = (-FAR, -FAR, FAR, FAR)
WHOLE: Rectangle = (0, 0, 1, 1)
#: The parts of an em that a line of type takes above and below its baseline.
ASCENT, DESCENT = 0.9, 0.22
#: The widths of Helvetica's characters from the space on, in eighteenths of an em, as digits of base 36.
_WIDTHS = "556aagc3667b5655aaaaaaaaaa55bbbaiccddcbed59cafdecedcbdchccb5558a6aa9aa5aa4494faaaa695a9d999656b"
_EMS = {chr(code): int(width, 36) / 18 for code, width in enumerate(_WIDTHS, 32)}
#: The widths of other faces over those, by a part of their names.
_FACES = {"narrow": 0.82, "condensed": 0.85, "verdana": 1.14, "dejavu": 1.13}
_FACES |= dict.fromkeys(("times", "calibri", "carlito", "garamond", "cambria"), 0.9)
_FIXED_FACES = ("courier", "mono", "consolas")
#: A line that rises by less than this share of its length is level.
_ASKEW = 0.01


class Matrix(NamedTuple):
    """An affine transform, which takes (x, y) to (ax + cy + e, bx + dy + f)."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def then(self, other: "Matrix") -> "Matrix":
        a, b, c, d, e, f = self
        return Matrix(*other.step(a, b), *other.step(c, d), *other.point(e, f))

    def step(self, x: float, y: float) -> Point:
        return self.a * x + self.c * y, self.b * x + self.d * y

    def point(self, x: float, y: float) -> Point:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    def points(self, numbers: Sequence[float]) -> list[Point]:
        """The places of points that are given as x, y, x, y and so on."""
        a, b, c, d, e, f = self
        return [(a * x + c * y + e, b * x + d * y + f) for x, y in zip(numbers[::2], numbers[1::2], strict=False)]

    def corners(self, left: float, top: float, right: float, bottom: float) -> list[Point]:
        return self.points((left, top, right, top, right, bottom, left, bottom, left, top))

    def box(self, left: float, top: float, right: float, bottom: float) -> Rectangle:
        return bounding_box(self.corners(left, top, right, bottom))


IDENTITY = Matrix()


def rotation(degrees: float) -> Matrix:
    """A clockwise turn about the origin."""
    radians = math.radians(degrees) if math.isfinite(degrees) else 0
    return Matrix(math.cos(radians), math.sin(radians), -math.sin(radians), math.cos(radians))


def fitting(source: Rectangle, target: Rectangle) -> Matrix:
    """The transform that lays one box on another."""
    across, down = ((target[at + 2] - target[at]) / (source[at + 2] - source[at] or 1) for at in (0, 1))
    return Matrix(across, 0, 0, down, target[0] - across * source[0], target[1] - down * source[1])


def is_real(box: Rectangle) -> bool:
    """Whether a box has its sides in order, and at places that are numbers."""
    return -FAR <= box[0] <= box[2] <= FAR and -FAR <= box[1] <= box[3] <= FAR


class Clip(NamedTuple):
    """The box outside which nothing is drawn."""

    box: Rectangle = EVERYWHERE
    is_exact: bool = True  # whether all of the box is drawn in

    def within(self, box: Rectangle, *, is_exact: bool = True) -> "Clip":
        return Clip(intersection(self.box, box), self.is_exact and is_exact)


class Font(NamedTuple):
    """How text is set."""

    size: float = 12  # of an em, before any transform
    face: str = ""
    bold: bool = False
    italic: bool = False
    struck: bool = False

    def advances(self, text: str) -> list[float]:
        """An estimate of each character's width, for a picture that does not store them."""
        face = self.face.lower()
        if any(name in face for name in _FIXED_FACES):
            return [0.6 * self.size] * len(text)
        em = self.size * next((scale for name, scale in _FACES.items() if name in face), 1)
        return [em * (_EMS.get(letter) or _ems(letter)) for letter in text]

    def wrapped(self, text: str, width: float) -> Iterator[str]:
        """The lines that a text makes in a box of some width."""
        for paragraph in text.splitlines():
            line: list[str] = []
            taken = 0.0
            for word in paragraph.split(" "):
                needed = sum(self.advances(word))
                if line and taken + needed > width:
                    yield " ".join(line)
                    line, taken = [], 0
                line.append(word)
                taken += needed + _EMS[" "] * self.size
            yield " ".join(line)


def _ems(letter: str) -> float:
    return 0 if combining(letter) else 1 if east_asian_width(letter) in "WF" else 0.55


class Run(NamedTuple):
    """Characters that are drawn along one baseline."""

    text: str
    origin: Point
    angle: float  # of the baseline, in degrees clockwise
    edges: Sequence[float]  # how far along the baseline each character starts, and the last one ends
    font: Font  # with its size as drawn
    colour: int | None  # as 0xRRGGBB, if it is known
    clip: Rectangle
    is_hidden: bool


class Ink(Enum):
    """What a shape is to the layout."""

    LINE = auto()  # horizontal or vertical
    BOX = auto()  # a filled rectangle
    AREA = auto()  # any other filled outline
    CURVE = auto()  # any other stroke
    BITMAP = auto()


class Shape(NamedTuple):
    """Something that is drawn and is no text."""

    ink: Ink
    box: Rectangle
    after: int  # how many runs were drawn before it
    colour: int | None = None  # of its filling, if that is plain
    is_opaque: bool = False  # whether it hides all that lies in its box
    points: Sequence[Point] = ()  # of an area or a curve


class Bitmap(NamedTuple):
    """A raster image in a picture."""

    place: Matrix  # of the unit square
    media_type: str
    size: int
    read: Callable[[], bytes]  # gives it as a file
    #: The part that is drawn, as shares of its width and height.
    part: Rectangle = WHOLE


class Drawing:
    """Collects what one picture draws."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.view = EVERYWHERE  # the picture's frame
        self.size: Point | None = None  # of the frame in points, if the picture states it
        self.runs: list[Run] = []
        self.shapes: list[Shape] = []
        self.bitmaps: list[Bitmap] = []
        self.unread_glyphs = 0  # those that are stored only as their numbers in a font
        self.fault = ""  # the first damage that was met
        self._items = self._characters = 0

    def next_page(self) -> "Drawing":
        """An empty drawing in the same frame, with what is left of the limits."""
        page = Drawing(self.limits)
        page.view, page.size, page._items, page._characters = self.view, self.size, self._items, self._characters
        return page

    def count(self, items: int = 1) -> None:
        """Count records, elements or points against their limit."""
        self._items += items
        if self._items > self.limits.drawn_items:
            self.limits.check("drawn_items", self._items, "the number of records and points in a picture")

    def text(
        self,
        text: str,
        advances: Sequence[float],
        place: Matrix,
        font: Font,
        colour: int | None = None,
        clip: Rectangle = EVERYWHERE,
        *,
        is_hidden: bool = False,
    ) -> None:
        """Add text that starts at the origin of `place`, and runs along its x axis."""
        self._characters += len(text)
        self.limits.check("drawn_characters", self._characters, "the number of characters in a picture")
        text = text.replace("\uf0b7", "•")  # Word's bullet, which LibreOffice sets in a font of its own
        along = math.hypot(place.a, place.b)
        size = font.size * abs(place.a * place.d - place.b * place.c) / (along or 1)
        edges = [along * edge for edge in accumulate(map(abs, advances), initial=0.0)]
        if 1 / FAR < size < FAR and abs(place.e) + abs(place.f) + edges[-1] < FAR:
            angle = math.degrees(math.atan2(place.b, place.a))
            run = Run(text, (place.e, place.f), angle, edges, font._replace(size=size), colour, clip, is_hidden)
        else:
            run = Run(text, (0, 0), 0, range(len(text) + 1), Font(), None, EVERYWHERE, True)
        if text:
            self.runs.append(run)

    def outline(
        self,
        points: Sequence[Point],
        clip: Clip,
        *,
        stroked: bool,
        filled: bool,
        is_curved: bool = False,
        colour: int | None = None,
    ) -> None:
        """Add a figure that goes from point to point. `colour` is that of a filling that nothing shows through."""
        self.count(len(points))
        if len(points) < 2 or not (stroked or filled):
            return
        box, filled = bounding_box(points), filled and len(points) > 2
        if is_curved or not _is_rectilinear(points):
            self.shape(Ink.AREA if filled else Ink.CURVE, box, clip, colour if filled else None, points=points)
            return
        if filled:
            self.shape(Ink.BOX, box, clip, colour, colour is not None and clip.is_exact and is_rectangle(points))
        for side in pairwise(points) if stroked else ():
            self.shape(Ink.LINE, bounding_box(side), clip)

    def shape(
        self,
        ink: Ink,
        box: Rectangle,
        clip: Clip,
        colour: int | None = None,
        is_opaque: bool = False,
        points: Sequence[Point] = (),
    ) -> None:
        if is_real(box) and is_real(box := intersection(box, clip.box)):
            self.shapes.append(Shape(ink, box, len(self.runs), colour, is_opaque, points))

    def bitmap(self, bitmap: Bitmap, clip: Clip) -> None:
        box = bitmap.place.box(*WHOLE)
        if is_real(box) and is_real(intersection(box, clip.box)):
            self.bitmaps.append(bitmap)
            self.shape(Ink.BITMAP, box, clip)


def _is_rectilinear(points: Sequence[Point]) -> bool:
    steps = ((abs(x - next_x), abs(y - next_y)) for (x, y), (next_x, next_y) in pairwise(points))
    return all(min(step) <= _ASKEW * max(step) for step in steps)


def is_rectangle(points: Sequence[Point]) -> bool:
    """Whether the points are the corners of an upright rectangle, in turn."""
    return len(set(points)) == 4 and len(points) <= 6 and _is_rectilinear([*points, points[0]])
