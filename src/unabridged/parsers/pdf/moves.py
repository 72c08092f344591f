"""Works out where to move text objects while pdfium reads a page's characters, so that it does not mix them up."""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import hypot

from unabridged.model.rectangles import intersection, union
from unabridged.parsers.pdf import boxes, shapes
from unabridged.parsers.pdf.boxes import Bounds, Matrix
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page
from unabridged.parsers.pdf.shapes import BoxIndex
from unabridged.parsers.pdf.suspects import Suspects

_TEXT = raw.FPDF_PAGEOBJ_TEXT
#: pdfium drops a character that lies within 0.07 em of the same one, if that is among the seven before it.
_LIFT, _REACH = 0.075, 16
#: In points: a taller clip is a figure's frame or a column, and no cell.
_TALLEST_CELL = 60
#: In heights of a line: how far text must stick out of a cell, and the space that is left before the next cell's.
_LEAST_OVERFLOW, _PADDING = 0.2, 1.0
#: In those heights: text in the next cell that is nearer would be read as the same word, so any overflow counts.
_TOUCHING = 0.4
#: In those heights: a gap that is surely between two cells.
_CLEAR = 1.3
#: A column starts where this many texts do after such a gap, or within this many points after the side of a clip.
_LEAST_STARTS, _INSET = 2, 3.0
#: A page with more clips that cut text is no sheet.
_MOST_CLIPS = 200


def off_unseen_text(page: Page) -> dict[int, Matrix]:
    """Matrices that lift text which is typed over unseen text. pdfium would take some of its letters for repeats."""
    inks, texts = page.bounds(_TEXT), page.objects[_TEXT]
    unseen = {owner for index in page.unseen if (owner := page.owners[index]) is not None}
    near = {
        other
        for at in unseen
        for other in range(max(at - _REACH, 0), min(at + _REACH + 1, len(inks)))
        if other not in unseen and shapes.area(intersection(shapes.core(inks[at]), inks[other]))
    }
    moved, size = {}, ctypes.c_float()
    for at in near.intersection(page.owners):
        a, b, c, d, e, f = boxes.matrix_of([texts[at][0]])
        raw.FPDFTextObj_GetFontSize(texts[at][0], size)
        lift = _LIFT * size.value * max(hypot(a, b) / (hypot(c, d) or 1), 1)
        moved[at] = a, b, c, d, e + lift * c, f + lift * d
    return moved


def into_cells(page: Page, suspects: Suspects) -> dict[int, Matrix]:
    """Matrices that shrink overflowing text to fit its table cell. A cell is a clip with other text beside it."""
    texts, inks = page.objects[_TEXT], page.bounds(_TEXT)
    clipped = defaultdict(list)
    for at, visible in suspects.visible_areas.items():
        if not visible.outlines and shapes.area(visible.box):
            clipped[visible.box, id(texts[at][1])].append(at)
    cut = {at for at, visible in suspects.visible_areas.items() if not shapes.area(intersection(visible.box, inks[at]))}
    index = BoxIndex(inks, (at for at in range(len(inks)) if at not in cut and at not in suspects.unpainted))
    moved = _off_next_cells(page, [clip for clip, _ in clipped])
    for (clip, _), members in clipped.items():
        a, b, *_ = boxes.matrix_of((texts[members[0]][0], *texts[members[0]][1]))
        along = int(abs(b) > abs(a))  # the axis of the writing
        for cell, box in _cells(inks, members, clip, along):
            if index.is_spent:
                return moved
            if not _is_cell(inks, cell, box, along) or any(
                at in suspects.covered or at in suspects.faint for at in cell
            ):
                continue
            row = index.touching(_along(box, page.box, along), range(len(inks)))
            others = [at for at in row if texts[at][1] is texts[cell[0]][1] and not cell[0] <= at <= cell[-1]]
            if beside := [inks[at] for at in others if _is_beside(inks[at], box, along)]:
                gap = min(max(ink[along] - box[along + 2], box[along] - ink[along + 2]) for ink in beside)
                moved |= _fitted(page, cell, box, along, gap)
    return moved


def _off_next_cells(page: Page, clips: Sequence[Bounds]) -> dict[int, Matrix]:
    """Matrices that shrink text which fills its cell up to the next text, on a page where some cells are clipped.

    A spreadsheet may draw only the letters that fit, and then no clip is left. Other rows show where the cell ends.
    """
    texts, inks = page.objects[_TEXT], page.bounds(_TEXT)
    if not 0 < len(clips) <= _MOST_CLIPS:
        return {}
    matrices = [boxes.matrix_of((handle, *forms)) for handle, forms in texts]
    starts: Counter[float] = Counter()
    crowded = []
    for at, (ink, following) in enumerate(pairwise(inks)):
        (a, b, *_, x, y), (*_, next_x, next_y) = matrices[at : at + 2]
        line = max(ink[3] - ink[1], following[3] - following[1])
        if a > 0 and not b and abs(next_y - y) < _LEAST_OVERFLOW * line and x < next_x and ink[0] < ink[2]:
            if following[0] - ink[2] > _CLEAR * line:
                starts[round(next_x, 1)] += 1
            elif ink[2] - x > 2 * _CLEAR * line:
                crowded.append((at, line))
    moved = {}
    for at, line in crowded:
        (_, low, right, high), x, next_x = inks[at], matrices[at][4], matrices[at + 1][4]
        sides = (side for clip in clips if clip[1] < high and low < clip[3] for side in (clip[0], clip[2]))
        if starts[round(next_x, 1)] >= _LEAST_STARTS or any(0 <= next_x - side <= _INSET for side in sides):
            scale = (next_x - _CLEAR * line - x) / (right - x)
            a, b, c, d, e, f = boxes.matrix_of([texts[at][0]])
            if 0 < scale < 1:
                moved[at] = scale * a, scale * b, scale * c, scale * d, e, f
    return moved


def _along(box: Bounds, span: Bounds, along: int) -> Bounds:
    """The box, with the ends that `span` has along an axis."""
    return (box[0], span[1], box[2], span[3]) if along else (span[0], box[1], span[2], box[3])


def _is_cell(inks: Sequence[Bounds], cell: Sequence[int], box: Bounds, along: int) -> bool:
    """Whether a clip is a cell: it shows some letters at their full height.

    Printer drivers clip a page to strips. These halve lines too, but are given none that lies wholly outside.
    """
    rows = [_along(shapes.core(inks[at]), box, along) for at in cell]
    whole = [inks[at] for at, row in zip(cell, rows, strict=True) if shapes.holds(box, row)]
    if len(whole) < len(cell) and all(shapes.area(intersection(box, inks[at])) for at in cell):
        return False
    length = box[along + 2] - box[along]
    return any(shapes.area(intersection(ink, box)) and length > ink[3 - along] - ink[1 - along] for ink in whole)


def _is_beside(ink: Bounds, cell: Bounds, along: int) -> bool:
    return not cell[along] <= (ink[along] + ink[along + 2]) / 2 <= cell[along + 2]


def _cells(inks: Sequence[Bounds], members: list[int], clip: Bounds, along: int) -> Iterator[tuple[list[int], Bounds]]:
    """Each run of objects under the clip, with its cell. Spreadsheets clip a column at once, and a line is a cell."""
    across, stop = 1 - along, 0
    cut = set(members)
    for first in members:
        if first < stop:
            continue
        # Those that lie wholly in the cell have lost their clip.
        start, stop = stop, first
        while first > start and shapes.holds(clip, inks[first - 1]):
            first -= 1
        while stop < len(inks) and (stop in cut or shapes.holds(clip, inks[stop])):
            stop += 1
        for box in (clip, _along(union(inks[first:stop]), clip, along)):
            if box[across + 2] - box[across] <= _TALLEST_CELL and shapes.holds(clip, box):
                yield list(range(first, stop)), box
                break


def _fitted(page: Page, cell: Sequence[int], box: Bounds, along: int, gap: float) -> dict[int, Matrix]:
    """Matrices that shrink a cell's text about its origin and shift it into the cell. The next text is `gap` away."""
    texts, inks = page.objects[_TEXT], page.bounds(_TEXT)
    whole = union(inks[at] for at in cell)
    line = max(inks[at][3 - along] - inks[at][1 - along] for at in cell)
    room = list(whole)
    for side in range(4):
        inwards = 1 if side < 2 else -1
        if (box[side] - whole[side]) * inwards > (
            0 if side % 2 == along and gap < _TOUCHING * line else _LEAST_OVERFLOW * line
        ):
            padding = min(_PADDING * line, (box[along + 2] - box[along]) / 3) if side % 2 == along else 0
            room[side] = box[side] + inwards * padding
    scale = min((room[axis + 2] - room[axis]) / (whole[axis + 2] - whole[axis] or 1) for axis in (0, 1))
    if not 0 < scale < 1:
        return {}
    forms = texts[cell[0]][1]
    origin = boxes.matrix_of((texts[cell[0]][0], *forms))[4:]
    shifts = []
    for axis in (0, 1):
        shift = (1 - scale) * origin[axis]
        shifts.append(min(max(shift, room[axis] - scale * whole[axis]), room[axis + 2] - scale * whole[axis + 2]))
    # The same change in the form's coordinates, in which an object's matrix is.
    a, b, c, d, e, f = boxes.matrix_of(forms)
    x, y, determinant = shifts[0] - (1 - scale) * e, shifts[1] - (1 - scale) * f, a * d - b * c or 1
    x, y = (d * x - c * y) / determinant, (a * y - b * x) / determinant
    moved = {}
    for at in cell:
        a, b, c, d, e, f = (scale * number for number in boxes.matrix_of([texts[at][0]]))
        moved[at] = a, b, c, d, e + x, f + y
    return moved
