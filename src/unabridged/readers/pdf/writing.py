"""Tells writing from other artwork by its look: bands of many thin strokes, with clear paper between them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from unabridged.containers.pdf import pixels
from unabridged.containers.pdf.page import Page

#: The longer side of the rendering: about 100 dpi for A4, at which the strokes of small print stay apart.
_PAGE_PIXELS = 1200
#: Bands are sought in strips this wide, so that columns and a slight skew don't blur them.
_STRIP_PIXELS = 120
#: Ink differs from the paper by this many of 255 levels.
_CONTRAST = 48
#: A row of pixels through a line of writing crosses at least this many strokes in a strip.
_LEAST_STROKES = 4
#: The height of a line of writing, in pixels.
_LOWEST_BAND, _HIGHEST_BAND = 4, 48
_STROKES_PER_LETTER = 1.6
#: With more of a strip inked, it is a photograph or a pattern.
_MOST_INK = 0.4
#: With less of the page inked, there is a rule on it at most.
_LEAST_INK = 0.002
#: Every so many pixels are enough to find the tone of the paper.
_SAMPLE_STEP = 53


class Seen(NamedTuple):
    letters: int  # a rough count
    blank: bool


def look(page: Page) -> Seen:
    """At all that the page draws but its text."""
    scale = _PAGE_PIXELS / max(page.width, page.height)
    width, _, rows = pixels.of_artwork(page, (0, 0, page.width, page.height), scale, grey=True)
    grey = b"".join(rows)
    columns = [grey[x::width] for x in range(width)]  # for a page that lies on its side
    inked = _inked(grey).count(1) / len(grey)
    return Seen(max(_letters(rows), _letters(columns)), inked < _LEAST_INK)


def _letters(rows: Sequence[bytes]) -> int:
    strokes = 0
    for left in range(0, len(rows[0]), _STRIP_PIXELS):
        width = min(_STRIP_PIXELS, len(rows[0]) - left)
        strip = _inked(b"".join([row[left : left + width] for row in rows]))
        if strip.count(1) <= _MOST_INK * len(strip):
            strokes += _strokes_in_bands([strip.count(b"\0\1", at, at + width) for at in range(0, len(strip), width)])
    return round(strokes / _STROKES_PER_LETTER)


def _strokes_in_bands(crossings: Sequence[int]) -> int:
    bands = (list(band) for busy, band in groupby(crossings, lambda count: count >= _LEAST_STROKES) if busy)
    return sum(max(band) for band in bands if _LOWEST_BAND <= len(band) <= _HIGHEST_BAND)


def _inked(grey: bytes) -> bytes:
    """1 for each pixel that stands out from the paper, which has the commonest tone."""
    [(paper, _)] = Counter(grey[::_SAMPLE_STEP]).most_common(1)
    return grey.translate(bytes(abs(tone - paper) > _CONTRAST for tone in range(256)))
