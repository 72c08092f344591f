"""Tells text from other artwork, without an engine.

`estimate` counts the letters on a page of known size, as bands of thin strokes with clear paper between them.
`as_text` judges a picture of unknown resolution, by the shapes of its words.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from PIL import Image, ImageChops

from unabridged.ocr import has_room, preprocess, word_shapes
from unabridged.ocr.masks import Box
from unabridged.ocr.word_shapes import WordShape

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


# Whether a picture is one of text, at any resolution.

#: The coarsest view has a shorter and a longer side of at least this many pixels.
_COARSEST = 10, 120
#: A picture is looked at in at most this many pixels. A second look takes a square of this side.
_MOST_PIXELS, _DETAIL_PIXELS = 2_200_000, 600
#: The longer side of the copy whose tones are counted.
_THUMBNAIL_PIXELS = 200
#: The ground of a text is flat: this share of its pixels differ from the next by at most so many levels.
_LEAST_FLAT, _FLAT_LEVELS = 0.3, 2
#: The edge of a letter is a step of this share of the picture's range of tones, within these numbers of levels.
_EDGE_SHARE, _EDGE_LEVELS = 1 / 7, (10, 28)
#: The height of small letters at which words show best, in pixels, and that of body type, in points.
_BEST_HEIGHT, _BODY_POINTS = 6.5, 6.2
#: In letters: a few words, which pass only if they are small and alone; more than a logo has; more than a chart has.
_PHRASE, _SENTENCE, _PARAGRAPH = 20, 40, 350
#: The share of a picture's edges that must be in words, for each of these.
_SHARE_OF_PHRASE, _SHARE_OF_SENTENCE, _SHARE_OF_PARAGRAPH = 0.97, 0.75, 0.55
#: A part of a picture with this many letters must have this share of its edges in them.
_LINES, _SHARE_OF_LINES = 100, 0.85
#: So must all of one with fewer letters than this, which a logo with its tagline may have.
_TAGLINE = 75
#: Text on its side has at most half of its edges in what looks like upright words, and never this share.
_SHARE_OF_UPRIGHT = 0.65
#: The smallest letter that can be read has about this many pixels of edge.
_EDGES_PER_LETTER = 8
#: The words of a logo cover this share of the box around them all, which those of a table or a dialog do not.
_COMPACT = 0.15
#: Such a phrase is a name or a slogan if its letters are higher than this, in pixels, and it has fewer lines than that.
_HIGHEST_PHRASE, _NOTE_LINES = 9, 3
#: Words that cover less of that box are scattered, as labels are. Unless
#: they have this share of the edges, there is a drawing among them.
_SCATTERED, _SHARE_OF_SCATTERED = 0.055, 0.9
#: Bare fills with this many times the area of the words are bars, slices or an emblem.
_MOST_FILL = 1.5
#: A fill is shading, and not bare, if this share of the letters stand on it. With that many times their area, and
#: other edges than theirs, it is a pie.
_LEAST_ON_FILL, _MOST_SHADING = 0.04, 5
#: A chart is read if this many of its columns have their values printed at them.
_LEAST_VALUES = 3


class _View(NamedTuple):
    """A picture at one resolution, and the words that show in it."""

    image: Image.Image
    reduction: int
    words: list[WordShape]
    share: float  # of the edges that are in words
    edges: int  # in pixels
    letters: int
    height: float  # of small letters, in pixels of this view

    @property
    def is_clear(self) -> bool:
        """Whether it shows words so well that a finer view would add nothing."""
        return self.letters >= _SENTENCE and self.share >= _SHARE_OF_LINES and self.height >= _BEST_HEIGHT


class PictureOfText(NamedTuple):
    """What tells how to read a picture of text."""

    size: tuple[float, float]  # in points, at which its words are in body type, and so are best read
    letters: int  # a rough count


def as_text(image: Image.Image) -> PictureOfText | None:
    """Judges a grey picture of any resolution. It is None for a logo, an icon, a photograph or a chart."""
    if not (has_room(*image.size) and _has_flat_ground(image) and (view := _best_view(image))):
        return None
    points = _BODY_POINTS / (view.height * view.reduction)
    return PictureOfText((image.width * points, image.height * points), view.letters)


def page_size(image: Image.Image) -> tuple[float, float] | None:
    """The size in points at which a picture of text is best read; None for any other picture."""
    return text.size if (text := as_text(image)) else None


def _has_flat_ground(image: Image.Image) -> bool:
    """Whether it has an even ground, or mostly one tone, as a noisy scan has. Few photographs have either."""
    size = max(min(image.width // 2, _THUMBNAIL_PIXELS), 1), min(image.height, _THUMBNAIL_PIXELS)
    here, beside = (
        image.resize(size, Image.Resampling.NEAREST, (left, 0, image.width - 1 + left, image.height)) for left in (0, 1)
    )
    flat = sum(ImageChops.difference(here, beside).histogram()[: _FLAT_LEVELS + 1])
    return flat >= _LEAST_FLAT * size[0] * size[1] or preprocess.is_paper(here)


def _best_view(image: Image.Image) -> _View | None:
    """The view in which the words show best, if they make it a picture of text."""
    views = list(_upright_views(image))
    best = max(views, key=lambda view: view.letters * view.share**2)
    if _is_text(best):
        return best
    others = () if best.is_clear else _other_views(image, views[-1])
    return next(filter(_is_all_words, others), None)


def _is_all_words(view: _View) -> bool:
    """Whether a part of a picture is so plainly text that it is no chart's legend."""
    return view.letters >= _SENTENCE and view.share >= (_SHARE_OF_LINES if view.letters >= _LINES else _SHARE_OF_PHRASE)


def _upright_views(image: Image.Image) -> Iterator[_View]:
    """Views of the whole picture, each twice as fine as the last, until one shows its words clearly."""
    reduction = math.ceil(math.sqrt(image.width * image.height / _MOST_PIXELS))
    pyramid = [(image.reduce(reduction), reduction)]
    while min((last := pyramid[-1][0]).size) >= 2 * _COARSEST[0] and max(last.size) >= 2 * _COARSEST[1]:
        pyramid.append((last.reduce(2), 2 * pyramid[-1][1]))
    for level in reversed(pyramid):
        yield (view := _view(*level))
        if view.is_clear:
            return


def _other_views(image: Image.Image, finest: _View) -> Iterator[_View]:
    """Views of the busiest part of a sheet, for text that lies on its side, or is too small to show in the whole."""
    if finest.edges < _SENTENCE * _EDGES_PER_LETTER or not preprocess.is_paper(finest.image):
        return
    detail = preprocess.busiest_square(finest.image, _DETAIL_PIXELS)
    if finest.share < _SHARE_OF_UPRIGHT:
        turned = finest.image.crop(detail).transpose(Image.Transpose.TRANSPOSE)
        yield _view(turned, finest.reduction)
        yield _view(turned.reduce(2), 2 * finest.reduction)
    if reduction := finest.reduction // 2:
        left, top, right, bottom = (side * finest.reduction for side in detail)
        yield _view(image.reduce(reduction, (left, top, min(right, image.width), min(bottom, image.height))), reduction)


def _view(image: Image.Image, reduction: int) -> _View:
    tones = [tone for tone, count in enumerate(image.histogram()) if count]
    contrast = min(max(round(_EDGE_SHARE * (tones[-1] - tones[0])), _EDGE_LEVELS[0]), _EDGE_LEVELS[1])
    words, share, edges = word_shapes.find(image, contrast)
    heights = sorted(word.height for word in words for _ in range(round(word.letters)))
    return _View(image, reduction, words, share, edges, len(heights), heights[len(heights) // 2] if heights else 0)


def _is_text(view: _View) -> bool:
    if view.letters >= _PARAGRAPH:
        return view.share >= _SHARE_OF_PARAGRAPH
    if view.letters < _PHRASE:
        return False
    if view.letters >= _SENTENCE and view.share >= _SHARE_OF_PARAGRAPH and _prints_values(view):
        return True  # a grid takes a share of a chart's edges
    is_compact = _area(view.words) >= _COMPACT * _area_around(view.words)
    if view.letters >= _SENTENCE:
        least = _SHARE_OF_LINES if is_compact and view.letters < _TAGLINE else _SHARE_OF_SENTENCE
        return view.share >= least and not _is_labelled_artwork(view)
    is_name = is_compact and view.height * view.reduction > _HIGHEST_PHRASE and _count_lines(view.words) < _NOTE_LINES
    is_plain = view.share >= _SHARE_OF_PHRASE and (view.height >= _BEST_HEIGHT - 1 or view.reduction == 1)
    return is_plain and not is_name and not _is_labelled_artwork(view)


def _area(words: Sequence[WordShape]) -> float:
    return sum((word.right - word.left) * word.height for word in words)


def _box_around(words: Sequence[WordShape]) -> Box:
    left, top, right, bottom = zip(*(word[:4] for word in words), strict=True)
    return min(left), min(top), max(right), max(bottom)


def _area_around(words: Sequence[WordShape]) -> int:
    left, top, right, bottom = _box_around(words)
    return (right - left) * (bottom - top)


def _count_lines(words: Sequence[WordShape]) -> int:
    return 1 + sum(below.top >= above.bottom for above, below in pairwise(sorted(words, key=lambda word: word.top)))


def _prints_values(view: _View) -> bool:
    """Whether it is a chart with values over its columns."""
    paper = preprocess.paper_tone(view.image.crop(_box_around(view.words)))
    values = (word for word in view.words if _tops_column(view.image, word, paper))
    return sum(not _is_on_fill(view.image, word, paper) for word in values) >= _LEAST_VALUES


def _is_labelled_artwork(view: _View) -> bool:
    """Whether the words are the labels of a chart, or the name beside an emblem."""
    image, words, box = view.image, view.words, _box_around(view.words)
    paper = preprocess.paper_tone(image.crop(box))
    on_fill = [word for word in words if _is_on_fill(image, word, paper)]
    if _area(words) < _SCATTERED * _area_around(words) and view.share < _SHARE_OF_SCATTERED:
        return True
    is_shaded = sum(word.letters for word in on_fill) >= _LEAST_ON_FILL * view.letters
    if is_shaded and view.share >= _SHARE_OF_LINES:
        return False
    ground = image.copy()
    for word in words:
        ground.paste(paper, (word.left - 2, word.top - 2, word.right + 2, word.bottom + 2))
    # Around a few words may be the chart that they label. A margin or a desktop starts in the corner.
    is_framed = abs(preprocess.paper_tone(image.crop((0, 0, 2, 2))) - paper) > preprocess.CONTRAST
    tones = (ground.crop(box) if is_framed or view.letters >= _LINES else ground).histogram()
    filled = sum(count for tone, count in enumerate(tones) if abs(tone - paper) > preprocess.CONTRAST)
    return filled > (_MOST_SHADING if is_shaded else _MOST_FILL) * _area(words)


def _tops_column(image: Image.Image, word: WordShape, paper: int) -> bool:
    """Whether a word stands just over a solid column, as its value does."""
    middle, reach = (word.left + word.right) // 2, round(word.height)
    box = middle - reach // 2, word.bottom + 2 * reach, middle + reach // 2, word.bottom + 5 * reach
    tones = [tone for tone, count in enumerate(image.crop(box).histogram()) if count]
    return box[3] <= image.height and tones[-1] - tones[0] < preprocess.CONTRAST < abs(tones[0] - paper)


def _is_on_fill(image: Image.Image, word: WordShape, paper: int) -> bool:
    """Whether the ground on two sides of a word has another tone than the paper."""
    left, top, right, bottom = word[:4]
    over, before, after = (
        abs(preprocess.paper_tone(image.crop(box)) - paper) > preprocess.CONTRAST // 2
        and min(box) >= 0
        and box[2] <= image.width
        for box in ((left, top - 2, right, top - 1), (left - 1, top, left, bottom), (right + 1, top, right + 2, bottom))
    )
    return over + before + after > 1
