"""The reading order of a slide's shapes, found by cutting it into rows and columns in turn (an XY cut)."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from unabridged.model import Block
from unabridged.readers.families.slides.labels import Content, Kind, content_of, heads, labels

#: Frames overlap where their text does not, so each side of one is moved in by its size over this,
_INSET_DIVISOR = 5
#: but by no more than this, in EMU: 18 points.
_INSET_MOST = 228_600
#: Groups that are still tangled after this many cuts are read from the top down.
_MOST_CUTS = 12
#: A row is compared with this many shapes of the grid above it.
_MOST_IN_GRID = 64
#: A box is no more of its column if the gap above it is this many times the gap before.
_REMARK_GAP = 1.25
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
    blocks: Sequence[Block]


#: Shapes in one row or column, or in a part of the slide that is read before the next.
_Group = list[_Shape]


class _RowOfBoxes(list[Block]):
    """The blocks of a group that is one row of like boxes, such as the subheadings of several columns."""

    members: _Group


def in_reading_order(shapes: Sequence[PlacedShape], right_to_left: bool = False) -> list[Block]:
    """The blocks of some shapes, in reading order. They keep their stored order when any position is unknown."""
    if len(shapes) < 2 or not all(shape.rect for shape in shapes):
        return [block for shape in shapes for block in shape.blocks]
    placed = [part for shape in shapes if shape.rect for part in _parts(shape.rect, shape.blocks)]
    items = [_Shape(_inset(rect, right_to_left), index, blocks) for index, (rect, blocks) in enumerate(placed)]
    return [block for item in _ordered(items, _MOST_CUTS) for block in item.blocks]


def group_blocks(members: Sequence[PlacedShape], description: list[Block], right_to_left: bool = False) -> list[Block]:
    """The blocks of a group. They stay together, unless it is a mere row, whose boxes may belong to columns."""
    blocks = in_reading_order(members, right_to_left)
    items = [_Shape(member.rect, 0, member.blocks) for member in members if member.rect]
    inset = [item._replace(rect=_inset(item.rect, False)) for item in items]
    is_row = len(_bands(inset, _DOWN)) == 1 and len(_bands(inset, _ACROSS)) == len(members) > 1
    if description or not is_row or len({content_of(item.blocks).kind for item in items}) > 1:
        return blocks + description
    row = _RowOfBoxes(blocks)
    row.members = items
    return row


def _parts(rect: Rect, blocks: Sequence[Block]) -> list[tuple[Rect, Sequence[Block]]]:
    """The boxes of a row, placed in its rectangle, or else the shape itself."""
    if not isinstance(blocks, _RowOfBoxes) or len(blocks) != sum(len(item.blocks) for item in blocks.members):
        return [(rect, blocks)]
    lefts, tops, rights, bottoms = zip(*(item.rect for item in blocks.members), strict=True)
    bounds = Rect(min(lefts), min(tops), max(rights), max(bottoms))
    return [(item.rect.in_group(bounds, rect) or rect, item.blocks) for item in blocks.members]


def _inset(rect: Rect, mirrored: bool) -> Rect:
    left, top, right, bottom = (-rect.right, rect.top, -rect.left, rect.bottom) if mirrored else rect
    across, down = (min(size // _INSET_DIVISOR, _INSET_MOST) for size in (right - left, bottom - top))
    return Rect(left + across, top + down, right - across, bottom - down)


def _ordered(items: list[_Shape], cuts: int) -> list[_Shape]:
    if len(items) < 2 or not cuts:
        return sorted(items, key=lambda item: (item.rect.top, item.rect.left, item.stored))
    return [item for group in _groups(items) for item in _ordered(group, cuts - 1)]


def _groups(items: list[_Shape]) -> list[_Group]:
    rows, columns = _bands(items, _DOWN), _bands(items, _ACROSS)
    if len(rows) > 1 and len(columns) > 1:
        return _split_grid(rows, columns)
    if len(rows) > 1:
        return _gather_grids(rows)
    return columns if len(columns) > 1 else _split_at_largest(items)


def _bands(items: list[_Shape], axis: int) -> list[_Group]:
    """Splits shapes into groups at the empty strips along one axis."""
    bands: list[_Group] = []
    end = 0
    for item in sorted(items, key=lambda item: item.rect[axis]):
        if not bands or item.rect[axis] > end:
            bands.append([])
            end = item.rect[axis]
        bands[-1].append(item)
        end = max(end, item.rect[axis + 2])
    return bands


def _split_grid(rows: list[_Group], columns: list[_Group]) -> list[_Group]:
    """Splits a grid so that each label stays with its text. Without labels, the order in which it was made decides."""
    column_of = {item.stored: at for at, column in enumerate(columns) for item in column}
    cells = [_cells(row, column_of) for row in rows]
    if _has_row_labels(cells):
        return rows
    starts = _tier_starts(rows, cells)
    if not starts:
        return min(rows, columns, key=_interleaving)
    end = len(rows) - _ends_with_remark(rows, cells)
    cuts = sorted({0, *starts, end, len(rows)})
    tiers = [[item for row in rows[start:stop] for item in row] for start, stop in itertools.pairwise(cuts)]
    is_made_downwards = len(starts) == len(tiers) and not _interleaving(columns)
    return columns if len(tiers) == 1 or is_made_downwards else tiers


def _cells(row: _Group, column_of: dict[int, int]) -> dict[int, Content]:
    """What a row holds in each column where it has anything, from the first of them."""
    blocks: dict[int, list[Block]] = {}
    for item in sorted(row, key=lambda item: item.rect.left):
        blocks.setdefault(column_of[item.stored], []).extend(item.blocks)
    return {column: content_of(held) for column, held in blocks.items()}


def _has_row_labels(cells: list[dict[int, Content]]) -> bool:
    """Whether the first box labels the second in several rows, and in all but a header."""
    pairs = [list(row.values())[:2] for row in cells if len(row) > 1]
    labelled = [labels(first, second) for first, second in pairs]
    return sum(labelled) > 1 and all(labelled[1:])


def _tier_starts(rows: list[_Group], cells: list[dict[int, Content]]) -> list[int]:
    """The rows that open a tier of cards or columns: the first row of labels, and later ones that are like it."""
    starts: list[int] = []
    for at, (row, below) in enumerate(itertools.pairwise(cells)):
        shared = row.keys() & below.keys()
        is_last = bool(starts) and len(row) == 1  # an odd card under the others
        height, height_below = _height(rows[at]), _height(rows[at + 1])
        headed = sum(heads(row[column], height, below[column], height_below) for column in shared)
        if (len(row) < 2 and not is_last) or headed * 2 <= len(shared):
            continue
        if not starts:
            starts.append(at - 1 if at and cells[at - 1].keys() == row.keys() and _are_short(cells[at - 1]) else at)
        elif at > starts[-1] + 1 and (kinds := _kinds(row)) <= _kinds(cells[starts[0]]):
            is_apart = _gap(rows[at - 1], rows[at]) > _gap(rows[at], rows[at + 1])
            if is_apart or (Kind.LINE not in kinds and not is_last):
                starts.append(at)
    return starts


def _kinds(row: dict[int, Content]) -> set[Kind]:
    return {cell.kind for cell in row.values()}


def _are_short(row: dict[int, Content]) -> bool:
    return Kind.BODY not in _kinds(row)


def _ends_with_remark(rows: list[_Group], cells: list[dict[int, Content]]) -> bool:
    """Whether the last row is a lone box that is under no column or stands off from it, as a conclusion does."""
    if len(rows) < 3 or len(cells[-1]) > 1 or len(cells[-2]) == 1:
        return False
    has_no_column = not any(cells[-1].keys() & row.keys() for row in cells[:-1])
    return has_no_column or _gap(rows[-2], rows[-1]) > _REMARK_GAP * _gap(rows[-3], rows[-2])


def _height(row: _Group) -> int:
    return max(item.rect.bottom - item.rect.top for item in row)


def _gap(above: _Group, below: _Group) -> int:
    return min(item.rect.top for item in below) - max(item.rect.bottom for item in above)


def _interleaving(groups: list[_Group]) -> int:
    """How often the stored order comes back to a group that it has left."""
    stored = sorted((item.stored, number) for number, group in enumerate(groups) for item in group)
    return sum(1 for _ in itertools.groupby(number for _, number in stored)) - len(groups)


def _gather_grids(rows: list[_Group]) -> list[_Group]:
    """Merges rows that have gutters in common, so that a heading is not parted from the text under it."""
    groups = [[*rows[0]]]
    for row in rows[1:]:
        grid = groups[-1][-_MOST_IN_GRID:]
        before, own, together = (len(_bands(shapes, _ACROSS)) for shapes in (grid, row, grid + row))
        if before > 1 and together >= (min(before, own) if own > 1 else before):
            groups[-1] += row
        else:
            groups.append([*row])
    return groups if len(groups) > 1 else rows


def _split_at_largest(items: list[_Shape]) -> list[_Group]:
    """Orders overlapping shapes. The largest is a picture or panel that the others lie on, so it goes first."""
    largest = max(items, key=lambda item: (item.rect.area, -item.stored))
    rest = [item for item in items if item is not largest]
    # A heading that reaches into the top of its text box still comes before it.
    above = [item for item in rest if item.rect.top < largest.rect.top and item.rect.bottom < largest.rect.bottom]
    lifted = {item.stored for item in above}
    return [above, [largest], [item for item in rest if item.stored not in lifted]]
