"""Tells writing from other artwork by its look: bands of many thin strokes, with clear paper between them."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from PIL import Image

from unabridged.ocr import straighten, tones

#: About 100 dpi, at which the strokes of small print stay apart. Images are looked at in this scale.
PIXELS_PER_POINT = 1.5
#: Bands are sought in strips this wide, so that columns and a slight skew don't blur them.
_STRIP_PIXELS = 120
#: A row of pixels through a line of writing crosses at least this many strokes in a strip.
_LEAST_STROKES = 4
#: The height of a line of writing, in pixels.
_LOWEST_BAND, _HIGHEST_BAND = 4, 48
_STROKES_PER_LETTER = 1.6
#: A row of paper beside a line has at most this share of the ink of a row in it.
_CLEARER = 0.4
#: With more of a strip inked, it is a photograph or a pattern.
_MOST_INK = 0.4
#: With less of the image inked, there is a rule on it at most.
_LEAST_INK = 0.002
#: A picture of text has more letters than a logo, and more of its ink in them than a chart or a photograph.
_LEAST_LETTERS = 40
_LEAST_SHARE = 0.5
#: The hatched bars of a chart look like lines of writing on their side.
_LEAST_SHARE_SIDEWAYS = 0.75
#: With less of its ink in level bands, it is not worth looking whether it is skewed.
_LEAST_SHARE_SKEWED = 0.1


class Writing(NamedTuple):
    letters: int  # a rough count
    share: float  # of the ink that is in those letters
    blank: bool

    @property
    def is_text(self) -> bool:
        return self.letters >= _LEAST_LETTERS and self.share >= _LEAST_SHARE


def look(image: Image.Image, *, may_be_skewed: bool = False) -> Writing:
    """A skew of a degree or two does no harm. The search for a wider one takes most of the time."""
    image = tones.dark_on_light(image)
    ink = tones.ink(tones.darkness(image))
    paper = tones.paper_tone(image)
    # Flat areas, such as a chart's bars or a photograph's sky, are not strokes, but are not paper either.
    marked = sum(count for tone, count in enumerate(image.histogram()) if abs(tone - paper) > tones.CONTRAST)
    marked = max(marked, tones.amount(ink), 1)
    level, sideways = _letters(ink), _letters(ink.transpose(Image.Transpose.TRANSPOSE))
    letters, inside = max(level, sideways)
    if inside < _LEAST_SHARE_SIDEWAYS * marked:
        inside = level[1]
    is_doubtful = may_be_skewed and _LEAST_SHARE_SKEWED <= inside / marked < _LEAST_SHARE
    if is_doubtful and (angle := straighten.angle_of(ink)) % 90:
        more, within = _letters(ink.rotate(angle, Image.Resampling.NEAREST, expand=True))
        if abs(angle) < 45 or within >= _LEAST_SHARE_SIDEWAYS * marked:
            letters, inside = max(letters, more), max(inside, within)
    return Writing(letters, inside / marked, marked < _LEAST_INK * image.width * image.height)


def _letters(ink: Image.Image) -> tuple[int, int]:
    """How many there are in level bands, and the pixels of ink in those bands."""
    strokes = inside = 0
    for left in range(0, ink.width, _STRIP_PIXELS):
        width = min(_STRIP_PIXELS, ink.width - left)
        strip = ink.crop((left, 0, left + width, ink.height)).tobytes()
        if strip.count(255) <= _MOST_INK * len(strip):
            crossings = [strip.count(b"\0\xff", at, at + width) for at in range(0, len(strip), width)]
            inks = [strip.count(255, at, at + width) for at in range(0, len(strip), width)]
            for top, bottom in _bands(crossings):
                if _is_fill(inks, top, bottom):
                    continue
                strokes += max(crossings[top:bottom])
                inside += sum(inks[max(top - 1, 0) : bottom + 1])
    return round(strokes / _STROKES_PER_LETTER), inside


def _is_fill(inks: Sequence[int], top: int, bottom: int) -> bool:
    """Writing has clearer paper just above it or below. A stretch of a patterned fill has none."""
    around = [*inks[max(top - 2, 0) : top], *inks[bottom : bottom + 2]]
    return min(around, default=0) > _CLEARER * sum(inks[top:bottom]) / (bottom - top)


def _bands(crossings: Sequence[int]) -> list[tuple[int, int]]:
    bands, top = [], 0
    for busy, rows in groupby(crossings, lambda count: count >= _LEAST_STROKES):
        height = len(list(rows))
        if busy and _LOWEST_BAND <= height <= _HIGHEST_BAND:
            bands.append((top, top + height))
        top += height
    return bands
