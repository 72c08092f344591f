"""Clears the fills that words stand on, such as a table's shaded header, a dialog's title or a chart's bars.

An engine reads dark type on one light ground. It passes over light type in a dark box, or reads noise there.
"""

from PIL import Image, ImageChops, ImageFilter

from unabridged.ocr import preprocess
from unabridged.ocr.masks import Raster

#: Fills are sought at this fraction of the resolution, whose pixels the lengths here are in.
_REDUCTION = 2
#: A fill has a level side this long and thick, or holds a column of that width and height. A heading's letters do not.
_LEVEL_SIDE, _THINNEST, _COLUMN = 60, 2, (16, 60)
#: A letter holds no square of this side.
_LETTER = 24
#: A word's strokes start at most this far apart, over that width and height. The counters of a poster's letters do not.
_PITCH, _WORD = 12, (14, 5)
#: A gap of this width and height is no letter's stroke, but lies between two fills.
_GUTTER = 6, 32
#: A fill is followed this far from such a side, and from its letters.
_FARTHEST = 400
#: In grey levels: how far a fill's tone varies, how far it is from the paper's, and how far an even patch's varies.
_TOLERANCE, _LEAST_SHADE, _EVEN = 10, 12, 4
#: Of the even patches within a fill's tolerance, this share has its very tone. In a shadow or a sky all tones are met.
_PEAK = 0.7
_MOST_TONES = 8
#: A tone is common if it has this share of the area of the usual one.
_COMMON = 0.2
#: Scaling a picture up ripples a fill near its letters, by this share of its contrast with the paper.
_RINGING = 0.17
#: The side of those patches, and the least number that a fill has.
_PATCH, _LEAST_PATCHES = 3, 24
#: The side of a fill is kept as a rule if it is this long.
_SHORTEST_RULE = 150


def cleared(image: Image.Image, *, bare_too: bool = False) -> Image.Image:
    """A page image of dark type on light paper, in which the words on fills are so too.

    With `bare_too`, large shapes of the same tones go though they have no words. They must not be a poster's letters.
    """
    small = image.reduce(_REDUCTION)
    raster = Raster(small.size, 2 * _LETTER)
    paper, *tones = _tones(small)
    result, rules = image, 0
    for tone in tones:
        if fill := _fill(raster, small, tone, max(_TOLERANCE, round(_RINGING * abs(paper - tone))), bare_too):
            result = result.copy() if result is image else result
            rim = raster.grown(~fill & raster.grown(fill, 1, 1), 1, 1)
            inside, around = (raster.image(mask).resize(image.size) for mask in (fill & ~rim, fill | rim))
            # At the rim the fill fades into the paper, and only what is darker than both is a mark.
            result.paste(image.point(_shades(paper, min(tone, paper), 1, 0)), mask=around)
            met = [level for level, count in enumerate(image.histogram(inside)) if count] or [tone]
            gain = paper / max(tone - met[0], met[-1] - tone, 2 * preprocess.CONTRAST)
            result.paste(image.point(_shades(paper, tone, gain, gain)), mask=inside)
            band = raster.closed(fill, _GUTTER[0], 1)
            rules |= raster.opened(raster.grown(band, 0, 1) & ~band, _SHORTEST_RULE, 1)
    if rules:
        result.paste(0, mask=raster.image(rules).resize(image.size))
    return result


def _shades(paper: int, tone: int, darker: float, lighter: float) -> list[int]:
    """The table that makes a tone paper, and what is darker or lighter ink, each by its factor."""
    return [max(round(paper - max((tone - level) * darker, (level - tone) * lighter)), 0) for level in range(256)]


def _tones(small: Image.Image) -> list[int]:
    """The tones of the even areas: first the paper's, which is the lightest of the common ones."""
    patches = small.reduce(_PATCH)
    steps = ImageChops.difference(patches, ImageChops.offset(patches, 2, 2))
    counts = patches.histogram(steps.filter(ImageFilter.BoxBlur(1)).point(lambda step: 255 * (step < _EVEN)))

    def near(tone: int, reach: int) -> int:
        return sum(counts[max(tone - reach, 0) : tone + reach + 1])

    usual = preprocess.paper_tone(small)
    taken = [usual]
    for tone in sorted(range(256), key=counts.__getitem__, reverse=True):
        is_new = all(abs(tone - other) > _TOLERANCE for other in taken)
        if (
            is_new
            and len(taken) < _MOST_TONES
            and near(tone, _EVEN) >= max(_LEAST_PATCHES, _PEAK * near(tone, _TOLERANCE))
        ):
            taken.append(tone)
    paper = max(tone for tone in taken if near(tone, _EVEN) >= _COMMON * near(usual, _EVEN))
    return [paper, *(tone for tone in taken if paper - tone >= _LEAST_SHADE)]


def _fill(raster: Raster, small: Image.Image, tone: int, tolerance: int, bare_too: bool) -> int:
    """The mask of the fills of one tone with the letters on them. It is empty if none has any."""
    toned = raster.where(small, tone - tolerance, tone + tolerance)
    other = raster.where(small, 0) & ~toned
    thick = raster.opened(toned, _THINNEST, _THINNEST)
    straight = raster.opened(thick, _LEVEL_SIDE, 1) | raster.opened(thick, *_COLUMN)
    bare = raster.reached(straight, thick, _FARTHEST)
    gaps = other & raster.closed(bare, _LETTER, _LETTER)
    letters = gaps & ~raster.reached(other & ~gaps, other, _LETTER)
    words = raster.opened(raster.closed(letters & ~(letters >> 1), _PITCH, 1), *_WORD)
    if not (lettered := raster.grown(words, 2, 2) & bare):
        return 0
    cells = raster.closed(thick, _GUTTER[0], 1)  # a border may part a header's cells, and one may have no word
    bare = thick & raster.reached(lettered | raster.opened(thick, _LETTER, _LETTER) * bare_too, cells, _FARTHEST)
    whole = raster.closed(bare, _LETTER, _LETTER) & ~raster.opened(other, *_GUTTER)
    return raster.opened(whole, _LETTER // 2, _LETTER // 2)
