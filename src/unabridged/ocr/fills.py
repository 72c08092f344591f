"""Clears the fills that words stand on, such as a table's shaded header, a dialog's title or a chart's bars.

An engine reads dark type on one light ground. It passes over light type in a dark box, or reads noise there.
"""

from collections.abc import Iterator

from PIL import Image, ImageChops, ImageFilter

from unabridged.ocr import preprocess
from unabridged.ocr.masks import Raster

#: Fills are sought at this fraction of the resolution, whose pixels the lengths here are in.
_REDUCTION = 2
#: A fill holds a square of this side somewhere, which the strokes of body type and headings do not.
_SEED = 13
#: Anything thinner is a rule, though it has the fill's tone and touches it.
_THINNEST = 3
#: A letter holds no square of this side, and one of its strokes none of that.
_LETTER, _STROKE = 24, 8
#: A fill is followed this far from such a square.
_FARTHEST = 300
#: In grey levels: how far a fill's tone varies, how far it is from the paper's, and how far an even patch's varies.
_TOLERANCE, _LEAST_SHADE, _EVEN = 12, 20, 4
#: Of the even patches within a fill's tolerance, this share has its very tone. In a shadow or a sky all tones are met.
_PEAK = 0.7
_MOST_TONES = 8
#: The side of those patches, and the least number that a fill has.
_PATCH, _LEAST_PATCHES = 3, 24
#: The side of a fill is kept as a rule if it is this long.
_SHORTEST_RULE = 150


def cleared(image: Image.Image) -> Image.Image:
    """A page image of dark type on light paper, in which the words on fills are so too."""
    small = image.reduce(_REDUCTION)
    paper = preprocess.paper_tone(small)
    raster = Raster(small.size, 2 * _LETTER)
    result = image
    for tone in _tones(small, paper):
        if not (fill := _fill(raster, small, tone)):
            continue
        inner = fill & ~raster.grown(~fill & raster.grown(fill, 1, 1), 1, 1)
        inside, around = (raster.image(mask).resize(image.size) for mask in (inner, raster.grown(fill, 1, 1)))
        marks = ImageChops.difference(image, Image.new("L", image.size, tone))
        strongest = max((level for level, count in enumerate(marks.histogram(inside)) if count), default=0)
        gain = paper / max(strongest, 2 * preprocess.CONTRAST)
        result = result.copy()
        result.paste(paper, mask=around)
        result.paste(marks.point(lambda level, gain=gain: paper - level * gain), mask=inside)
        sides = raster.opened(raster.grown(fill, 0, 1) & ~fill, _SHORTEST_RULE, 1)
        if abs(tone - paper) > preprocess.CONTRAST:
            result.paste(0, mask=raster.image(sides).resize(image.size))
    return result


def _tones(small: Image.Image, paper: int) -> Iterator[int]:
    """The tones of the even areas that are not paper, the commonest first."""
    patches = small.reduce(_PATCH)
    steps = ImageChops.difference(patches, ImageChops.offset(patches, 2, 2))
    counts = patches.histogram(steps.filter(ImageFilter.BoxBlur(1)).point(lambda step: 255 * (step < _EVEN)))

    def near(tone: int, reach: int) -> int:
        return sum(counts[max(tone - reach, 0) : tone + reach + 1])

    taken: list[int] = []
    for tone in sorted(range(256), key=counts.__getitem__, reverse=True):
        is_new = abs(tone - paper) >= _LEAST_SHADE and all(abs(tone - other) > _TOLERANCE for other in taken)
        if is_new and near(tone, _EVEN) >= max(_LEAST_PATCHES, _PEAK * near(tone, _TOLERANCE)):
            taken.append(tone)
    yield from taken[:_MOST_TONES]


def _fill(raster: Raster, small: Image.Image, tone: int) -> int:
    """The mask of the fills of one tone, with the letters on them. It is empty if they have none."""
    toned = raster.where(small, tone - _TOLERANCE, tone + _TOLERANCE)
    thick = raster.opened(toned, _THINNEST, _THINNEST)
    fill = raster.opened(thick, _SEED, _SEED)
    for _ in range(_FARTHEST // 2):
        if (wider := raster.grown(fill, 2, 2) & thick) == fill:
            break
        fill = wider
    other = raster.where(small, 0) & ~toned
    return raster.closed(fill, _LETTER, _LETTER) & ~raster.opened(other, _STROKE, _STROKE)
