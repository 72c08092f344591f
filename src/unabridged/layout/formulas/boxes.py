"""The parts of a formula while it is put together, and a way to find those that lie near each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product
from math import inf
from operator import attrgetter

#: In ems: how far the axis, on which minus signs and the bars of fractions lie, is above the baseline.
AXIS = 0.25
#: Type that is smaller than this share of some other is a script's.
SMALLER = 0.9
#: In ems: boxes that overlap by less than this, from top to bottom, are on different lines.
OVERLAP = 0.04
#: The side of a cell of the index in ems, and the most cells that a box reaches across at first.
_CELL, _MOST_CELLS = 3, 20


class Role(Enum):
    """What a box does in a formula."""

    ORDINARY = auto()
    WORD = auto()  # upright letters
    FUNCTION = auto()
    LARGE = auto()  # a large operator
    BINARY = auto()
    RELATION = auto()
    PUNCTUATION = auto()
    BRACKET = auto()
    # Each of these has yet to find what it belongs to.
    TALL = auto()  # a bracket that has grown
    RULE = auto()
    ROOT = auto()
    ACCENT = auto()
    BRACE = auto()  # a horizontal one


OPERATORS = (Role.BINARY, Role.RELATION)


@dataclass(slots=True, eq=False)
class Box:
    """A glyph, a rule, or a part of a formula that is made of such."""

    latex: str
    role: Role
    left: float  # from its origin to the end of its advance
    right: float
    top: float  # its ink, and at least the height of a small capital, so that a script overlaps its base
    bottom: float
    baseline: float
    size: float
    text: str = ""  # its characters, if it is a glyph or a word
    alphabet: str = ""  # the command for those, such as \mathbf
    #: Whether it is centred on the axis, so that its baseline is an estimate and its size says little.
    is_centred: bool = False
    has_limits: bool = False
    is_sound: bool = True
    #: Whether it stands under the line between two rows of a matrix.
    is_under_rule: bool = False
    #: The top and bottom of a glyph's ink alone, and the middle of it from left to right.
    ink: tuple[float, float, float] | None = None

    @property
    def axis(self) -> float:
        return self.baseline - AXIS * self.size

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def ink_top(self) -> float:
        return self.ink[0] if self.ink else self.top

    @property
    def ink_bottom(self) -> float:
        return self.ink[1] if self.ink else self.bottom

    @property
    def ink_middle(self) -> float:
        return self.ink[2] if self.ink else self.middle


LEFT: Callable[[Box], float] = attrgetter("left")


def merged(parts: Sequence[Box], latex: str, like: Box, role: Role = Role.ORDINARY) -> Box:
    """One box for several, which stands on its line as `like` does."""
    left, right = min(part.left for part in parts), max(part.right for part in parts)
    top, bottom = min(part.top for part in parts), max(part.bottom for part in parts)
    box = Box(latex, role, left, right, top, bottom, like.baseline, like.size, is_centred=like.is_centred)
    box.is_sound = all(part.is_sound for part in parts)
    box.is_under_rule = any(part.is_under_rule for part in parts)
    box.ink = min(part.ink_top for part in parts), max(part.ink_bottom for part in parts), box.middle
    return box


def centred(box: Box, axis: float, size: float) -> Box:
    """The same box, now centred on an axis."""
    box.baseline, box.size, box.is_centred = axis + AXIS * size, size, True
    return box


def overlap(one: Box, other: Box) -> float:
    """How far two boxes overlap from top to bottom; less than zero for a gap."""
    return min(one.bottom, other.bottom) - max(one.top, other.top)


def columns(boxes: Iterable[Box], gap: float) -> list[list[Box]]:
    """The boxes from left to right, parted wherever a gap wider than `gap` runs through them all."""
    found: list[list[Box]] = []
    right = -inf
    for box in sorted(boxes, key=LEFT):
        if box.left - right > gap:
            found.append([])
        found[-1].append(box)
        right = max(right, box.right)
    return found


class Plane:
    """The boxes of a formula, indexed by where they lie."""

    def __init__(self, boxes: Iterable[Box], em: float) -> None:
        #: The size of the formula's type.
        self.em = em
        boxes = list(boxes)
        #: The side of a cell of the index.
        self._side = max([_CELL * em, *(max(box.width, box.height) / _MOST_CELLS for box in boxes)])
        self._boxes: dict[Box, None] = {}
        self._cells: dict[tuple[int, int], dict[Box, None]] = defaultdict(dict)
        for box in boxes:
            self.replace((), box)

    def __iter__(self) -> Iterator[Box]:
        return iter(self._boxes)

    def __contains__(self, box: Box) -> bool:
        return box in self._boxes

    def each(self, boxes: Iterable[Box]) -> Iterator[Box]:
        """Those of some boxes that are still there when their turn comes."""
        return filter(self.__contains__, list(boxes))

    def replace(self, parts: Iterable[Box], whole: Box) -> Box:
        for part in parts:
            if part not in self._boxes:  # glyphs that lie on each other may be taken for two parts of one whole
                whole.is_sound = False
                continue
            del self._boxes[part]
            for cell in self._covered(part.left, part.top, part.right, part.bottom):
                del self._cells[cell][part]
        self._boxes[whole] = None
        for cell in self._covered(whole.left, whole.top, whole.right, whole.bottom):
            self._cells[cell][whole] = None
        return whole

    def touching(self, left: float, top: float, right: float, bottom: float) -> list[Box]:
        found = {box: None for cell in self._covered(left, top, right, bottom) for box in self._cells.get(cell, ())}
        return [
            box for box in found if box.left <= right and box.right >= left and box.top <= bottom and box.bottom >= top
        ]

    def around(self, box: Box, across: float, down: float) -> list[Box]:
        """The other boxes within some ems of one."""
        x, y = across * self.em, down * self.em
        return [
            other
            for other in self.touching(box.left - x, box.top - y, box.right + x, box.bottom + y)
            if other is not box
        ]

    def _covered(self, left: float, top: float, right: float, bottom: float) -> Iterator[tuple[int, int]]:
        side = self._side
        return product(
            range(int(left // side), int(right // side) + 1), range(int(top // side), int(bottom // side) + 1)
        )
