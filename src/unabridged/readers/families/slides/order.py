"""The reading order of a slide's shapes, found by cutting it into rows and columns in turn (an XY cut)."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from unabridged.model import Block

#: Frames overlap where their text does not, so each side of one is moved in by its size over this,
_INSET_DIVISOR = 5
#: but by no more than this, in EMU: 18 points.
_INSET_MOST = 228_600
#: Groups that are still tangled after this many cuts are read from the top down.
_MOST_CUTS = 12
_ACROSS, _DOWN = 0, 1


class Rect(NamedTuple):
    """A rectangle on a slide, in EMU."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    def turned(self) -> "Rect":
        """This rectangle after a quarter turn about its centre."""
        width, height = self.right - self.left, self.bottom - self.top
        left, top = self.left + (width - height) // 2, self.top + (height - width) // 2
        return Rect(left, top, left + height, top + width)

    def is_outside(self, width: int, height: int) -> bool:
        return self.misses(Rect(0, 0, width, height))

    def misses(self, other: "Rect") -> bool:
        return (
            self.right < other.left or self.bottom < other.top or self.left >= other.right or self.top >= other.bottom
        )

    def grown(self, margin: int) -> "Rect":
        return Rect(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def in_group(self, frame: "Rect", space: "Rect") -> "Rect | None":
        """This rectangle in the coordinates of a group whose `space` is shown in `frame`. None if either is empty."""
        if any(rect.left >= rect.right or rect.top >= rect.bottom for rect in (frame, space)):
            return None

        def mapped(side: int) -> int:
            at = side % 2
            return space[at] + (self[side] - frame[at]) * (space[at + 2] - space[at]) // (frame[at + 2] - frame[at])

        return Rect(*map(mapped, range(4)))


class PlacedShape(Protocol):
    """A shape of any format: its position and its blocks."""

    @property
    def rect(self) -> Rect | None: ...

    @property
    def blocks(self) -> Sequence[Block]: ...


class _Shape(NamedTuple):
    rect: Rect
    stored: int


def in_reading_order(shapes: Sequence[PlacedShape], right_to_left: bool = False) -> list[Block]:
    """The blocks of some shapes, in reading order. They keep their stored order when any position is unknown."""
    if len(shapes) > 1 and all(shape.rect for shape in shapes):
        items = [_Shape(_inset(shape.rect, right_to_left), index) for index, shape in enumerate(shapes) if shape.rect]
        shapes = [shapes[item.stored] for item in _ordered(items, _MOST_CUTS)]
    return [block for shape in shapes for block in shape.blocks]


def _inset(rect: Rect, mirrored: bool) -> Rect:
    left, top, right, bottom = (-rect.right, rect.top, -rect.left, rect.bottom) if mirrored else rect
    across, down = (min(size // _INSET_DIVISOR, _INSET_MOST) for size in (right - left, bottom - top))
    return Rect(left + across, top + down, right - across, bottom - down)


def _ordered(items: list[_Shape], cuts: int) -> list[_Shape]:
    if len(items) < 2 or not cuts:
        return sorted(items, key=lambda item: (item.rect.top, item.rect.left, item.stored))
    return [item for group in _groups(items) for item in _ordered(group, cuts - 1)]


def _groups(items: list[_Shape]) -> list[list[_Shape]]:
    rows, columns = _bands(items, _DOWN), _bands(items, _ACROSS)
    if len(rows) > 1 and len(columns) > 1:
        # A grid can be read either way, and the order in which its author made it says which.
        return min(rows, columns, key=_interleaving)
    if len(rows) > 1:
        return _gather_grids(rows)
    return columns if len(columns) > 1 else _split_at_largest(items)


def _bands(items: list[_Shape], axis: int) -> list[list[_Shape]]:
    """Splits shapes into groups at the empty strips along one axis."""
    bands: list[list[_Shape]] = []
    end = 0
    for item in sorted(items, key=lambda item: item.rect[axis]):
        if not bands or item.rect[axis] > end:
            bands.append([])
            end = item.rect[axis]
        bands[-1].append(item)
        end = max(end, item.rect[axis + 2])
    return bands


def _interleaving(groups: list[list[_Shape]]) -> int:
    """How often the stored order comes back to a group that it has left."""
    stored = sorted((item.stored, number) for number, group in enumerate(groups) for item in group)
    return sum(1 for _ in itertools.groupby(number for _, number in stored)) - len(groups)


def _gather_grids(rows: list[list[_Shape]]) -> list[list[_Shape]]:
    """Merges rows that have the same columns, so that a heading is not parted from the text under it."""
    groups = [[*rows[0]]]
    for above, row in itertools.pairwise(rows):
        if 1 < len(_bands(above, _ACROSS)) == len(_bands(row, _ACROSS)) == len(_bands(above + row, _ACROSS)):
            groups[-1] += row
        else:
            groups.append([*row])
    return groups if len(groups) > 1 else rows


def _split_at_largest(items: list[_Shape]) -> list[list[_Shape]]:
    """Orders overlapping shapes. The largest is a picture or panel that the others lie on, so it goes first."""
    largest = max(items, key=lambda item: (item.rect.area, -item.stored))
    rest = [item for item in items if item is not largest]
    # A heading that reaches into the top of its text box still comes before it.
    above = [item for item in rest if item.rect.top < largest.rect.top and item.rect.bottom < largest.rect.bottom]
    lifted = {item.stored for item in above}
    return [above, [largest], [item for item in rest if item.stored not in lifted]]
