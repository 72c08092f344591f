"""Reads the labels of a column chart, which stand at all heights, so that an engine finds no lines among them.

Each is cut out, and all are set one under another for a single run of the engine.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PIL import Image, ImageFilter, ImageOps

from unabridged.ocr import Row, preprocess, word_shapes
from unabridged.ocr.masks import Box, Raster

#: Columns and labels are sought at this fraction of the resolution, whose pixels the lengths here are in.
_REDUCTION = 3
#: A column is solid over this width and height. A chart has so many on one base.
_COLUMN, _LEAST_COLUMNS = (12, 40), 3
#: It fills this share of its box, and columns have so many times the area of other large shapes. The stems of a
#: poster's letters do not. What is thinner than that is a line.
_RECTANGULAR, _TIMES_THE_REST, _THINNEST = 0.85, 3, 6
#: The words of a label are at most this far apart, and its marks lie this near over and under it.
_SPACE, _ACCENT = 8, 2
_SPACE_PER_HEIGHT = 0.7
_LOWEST_LABEL, _HIGHEST_LABEL = 5, 36
_LEAST_LETTERS = 2
#: A label that is this many times as high as it is wide is turned, as the title of an axis is.
_TURNED = 2
#: An image with more is a page, though it may have a chart on it.
_MOST_LABELS, _MOST_LINES = 120, 6
#: A line is this many times as wide as it is high.
_LINE = 20
#: The mean number of times that a cut across or down meets a plain shape.
_MOST_MEETINGS = 1.2
#: The paper around each label as it is read, in pixels of the image.
_PADDING = 16
#: A halo encloses at least this share of its own area. Unlike the counters of letters, all but that share of it is
#: tinted, by this many grey levels.
_LEAST_ENCLOSED, _MOST_BARE, _TINT = 0.2, 0.1, 16


class Label(NamedTuple):
    """Where a chart may have some words."""

    box: Box
    is_turned: bool


def has_columns(image: Image.Image) -> bool:
    """Whether a page image of dark marks on light paper shows a column chart."""
    small = image.reduce(_REDUCTION)
    raster = Raster(small.size, _COLUMN[0])
    marks = raster.where(small, 0, preprocess.paper_tone(small) - preprocess.CONTRAST)
    solid = raster.opened(raster.closed(marks, 1, _ACCENT), _THINNEST, _THINNEST)
    bases: Counter[int] = Counter()
    columns = others = 0
    for runs in raster.components(raster.closed(solid, 1, _HIGHEST_LABEL // 2)):
        left, top, right, bottom = raster.box(runs)
        area = sum(end - start for start, end in runs)
        # A label just over or under a column runs into it, so the column is what has the full width.
        full = [run for run in runs if run[1] - run[0] >= _RECTANGULAR * (right - left)]
        _, head, _, base = raster.box(full or runs)
        if _RECTANGULAR <= area / ((right - left) * (base - head)) <= 1 / _RECTANGULAR and right - left >= _COLUMN[0]:
            bases[base] += base - head >= max(_COLUMN[1], right - left)
            columns += area
        elif bottom - top > _HIGHEST_LABEL:
            others += area
    return columns > _TIMES_THE_REST * others and any(bases[at] + bases[at + 1] >= _LEAST_COLUMNS for at in bases)


def find(image: Image.Image) -> list[Label]:
    """The marks that may be labels; none if the image is more than a chart."""
    small = image.reduce(_REDUCTION)
    raster = Raster(small.size, _COLUMN[0])
    paper = preprocess.paper_tone(small)
    ink = raster.where(preprocess.strong_ink(preprocess.darkness(small)), 255)
    columns, axes = raster.opened(ink, _COLUMN[0], _LOWEST_LABEL + _ACCENT), raster.opened(ink, 1, _COLUMN[1])
    ink &= ~raster.grown(columns | axes, 1, 1)
    ink = _without_ticks(raster, ink)
    titles = [_enlarged(box) for box in _turned_title(raster, ink)]
    marks = raster.boxes(raster.closed(ink, _SPACE, _ACCENT))
    small_boxes = [box for box in marks if _LOWEST_LABEL <= box[3] - box[1] <= _HIGHEST_LABEL]
    found = [box for box in map(_enlarged, small_boxes) if not _is_shape(image.crop(box), paper)]
    if len(found) > _MOST_LABELS or sum(box[2] - box[0] > _LINE * (box[3] - box[1]) for box in found) > _MOST_LINES:
        return []
    found = _phrases([box for box in found if not any(_overlap(box, title) for title in titles)]) + titles
    # A pale word, or one that touches a line, still has the shape of one.
    for word in word_shapes.find(small, preprocess.CONTRAST // 2).words:
        box = _enlarged((word.left, word.top - _ACCENT, word.right + 1, word.bottom + _ACCENT))
        if word.letters >= _LEAST_LETTERS and not any(_overlap(box, other) for other in found):
            found.append(box)
    return [Label(box, box in titles) for box in found]


def _without_ticks(raster: Raster, ink: int) -> int:
    """The ink, less the dashes that no letter follows: an axis's tick would be read with its number."""
    letters = raster.opened(ink, 1, _ACCENT + 1)
    before = raster.grown(letters, _SPACE // 2, _LOWEST_LABEL) << _SPACE // 2
    return raster.reached(ink & before, ink, _SPACE)


def _turned_title(raster: Raster, ink: int) -> list[Box]:
    """The box of the title that runs up the left of everything else, if there is one."""
    marks = raster.boxes(raster.closed(ink, _LOWEST_LABEL, 2 * _SPACE))
    first, *rest = sorted(box for box in marks if box[3] - box[1] >= _LOWEST_LABEL) or [(0, 0, 0, 0)]
    width, height = first[2] - first[0], first[3] - first[1]
    is_first = all(box[0] >= first[2] for box in rest)
    return [first] * (is_first and _LOWEST_LABEL <= width <= min(_HIGHEST_LABEL, height / _TURNED))


def _phrases(words: Sequence[Box]) -> list[Box]:
    """The boxes, with those of a title joined: large type has wider spaces."""
    found: list[Box] = []
    for box in sorted(words):
        reach = round(_SPACE_PER_HEIGHT * (box[3] - box[1]))
        middle = (box[1] + box[3]) // 2
        if before := next((each for each in found if _overlap(each, (box[0] - reach, middle, box[0], middle))), None):
            found.remove(before)
            box = before[0], min(before[1], box[1]), max(before[2], box[2]), max(before[3], box[3])
        found.append(box)
    return sorted(found, key=lambda box: box[1])


def _enlarged(box: Box) -> Box:
    return box[0] * _REDUCTION, box[1] * _REDUCTION, box[2] * _REDUCTION, box[3] * _REDUCTION


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _is_shape(mark: Image.Image, paper: int) -> bool:
    """Whether a wide mark is a piece of a line, or a legend's key: any cut meets it once, as it does no word."""
    raster = Raster(mark.size, 1)
    ink = raster.where(mark, 0, (paper + next(tone for tone, count in enumerate(mark.histogram()) if count)) // 2)
    down, across = (ink & ~(ink << raster.row)).bit_count(), (ink & ~(ink << 1)).bit_count()
    is_wide = mark.width + _REDUCTION >= mark.height
    return is_wide and down <= _MOST_MEETINGS * mark.width and across <= _MOST_MEETINGS * mark.height


def read(image: Image.Image, labels: Sequence[Label], recognize: Callable[[Image.Image], list[Row]]) -> list[list[Row]]:
    """The rows that the engine reads in each label, at their places in the image. A turned one ends at its place."""
    paper = preprocess.paper_tone(image)
    pieces, corners = [], []
    for (left, top, right, bottom), is_turned in labels:
        edge = _REDUCTION
        box = max(left - edge, 0), max(top - edge, 0), min(right + edge, image.width), min(bottom + edge, image.height)
        pieces.append(piece := _without_halo(image.crop(box), paper).rotate(-90 * is_turned, expand=True))
        corners.append((box[2] - piece.width, (box[1] + box[3] - piece.height) // 2))
    margin = _PADDING - _REDUCTION
    pitch = max(piece.height for piece in pieces) + 2 * margin
    sheet = Image.new("L", (max(piece.width for piece in pieces) + 2 * margin, pitch * len(pieces)), paper)
    for at, piece in enumerate(pieces):
        sheet.paste(piece, (margin, at * pitch + margin))
    found: list[list[Row]] = [[] for _ in labels]
    for row in recognize(sheet):
        at = min(int(row.words[0].box[1] + row.words[0].box[3]) // 2 // pitch, len(labels) - 1)
        x, y = corners[at][0] - margin, corners[at][1] - margin - at * pitch
        words = [
            word._replace(box=(word.box[0] + x, word.box[1] + y, word.box[2] + x, word.box[3] + y))
            for word in row.words
        ]
        found[at].append(row._replace(words=words, baseline=row.baseline + y))
    return found


def _without_halo(label: Image.Image, paper: int) -> Image.Image:
    """The label, or if its letters are set off by a halo, which has become the ink, the letters within that."""
    padded = ImageOps.expand(label, 1, paper)
    raster = Raster(padded.size, 1)
    light, everything = raster.where(padded, paper // 2), raster.where(padded, 0)
    enclosed = light & ~raster.reached(light & -light, light, sum(padded.size))
    bare = enclosed & raster.where(padded, paper - _TINT)
    if (
        enclosed.bit_count() < _LEAST_ENCLOSED * (everything & ~light).bit_count()
        or bare.bit_count() > _MOST_BARE * enclosed.bit_count()
    ):
        return label
    letters = Image.new("L", padded.size, paper)
    letters.paste(0, mask=raster.image(enclosed))
    return ImageOps.crop(letters, 1).filter(ImageFilter.SMOOTH)
