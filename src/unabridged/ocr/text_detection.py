"""Tells text from other artwork without an engine, as bands of many thin strokes with clear paper between them."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from PIL import Image

from unabridged.ocr import preprocess

#: About 100 dpi, at which the strokes of small print stay apart. Images are looked at in this scale.
PIXELS_PER_POINT = 1.5
#: Bands are sought in strips this wide, so that columns and a slight skew don't blur them.
_STRIP_PIXELS = 120
#: A row of pixels through a line of text crosses at least this many strokes in a strip.
_LEAST_STROKES = 4
#: The height of a line of text, in pixels.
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
#: The hatched bars of a chart look like lines of text on their side.
_LEAST_SHARE_SIDEWAYS = 0.75
#: With less of its ink in horizontal bands, it is not worth looking whether it is skewed.
_LEAST_SHARE_SKEWED = 0.1


class TextEstimate(NamedTuple):
    """An estimate of how much text an image shows."""

    letters: int  # a rough count
    share: float  # of the ink that is in those letters
    blank: bool

    @property
    def is_text(self) -> bool:
        return self.letters >= _LEAST_LETTERS and self.share >= _LEAST_SHARE


def estimate(image: Image.Image, *, may_be_skewed: bool = False) -> TextEstimate:
    """Estimates the text in a grey image of `PIXELS_PER_POINT`.

    A skew of a degree or two does no harm. With `may_be_skewed` a wider one is sought, which takes most of the time.
    """
    image = preprocess.dark_on_light(image)
    ink = preprocess.binarize(preprocess.darkness(image))
    paper = preprocess.paper_tone(image)
    # Flat areas, such as a chart's bars or a photograph's sky, are not strokes, but are not paper either.
    marked = sum(count for tone, count in enumerate(image.histogram()) if abs(tone - paper) > preprocess.CONTRAST)
    marked = max(marked, preprocess.amount(ink), 1)
    horizontal, sideways = _letters(ink), _letters(ink.transpose(Image.Transpose.TRANSPOSE))
    letters, inside = max(horizontal, sideways)
    if inside < _LEAST_SHARE_SIDEWAYS * marked:
        inside = horizontal[1]
    is_doubtful = may_be_skewed and _LEAST_SHARE_SKEWED <= inside / marked < _LEAST_SHARE
    if is_doubtful and (angle := preprocess.skew_angle(ink)) % 90:
        more, within = _letters(ink.rotate(angle, Image.Resampling.NEAREST, expand=True))
        if abs(angle) < 45 or within >= _LEAST_SHARE_SIDEWAYS * marked:
            letters, inside = max(letters, more), max(inside, within)
    return TextEstimate(letters, inside / marked, marked < _LEAST_INK * image.width * image.height)


def _letters(ink: Image.Image) -> tuple[int, int]:
    """How many letters lie in horizontal bands, and the pixels of ink in those bands."""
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
    """Whether a band is part of a patterned fill: unlike text, it has no clearer paper just above or below."""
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
