"""Judges whether what the engine gave may pass as read, by its confidence and the image's sharpness.

No measure is enough alone. An engine may be sure of what it guesses in a blurred line, so each line is measured. It is
sure too of the one headline that it finds on a page whose body it does not see at all, so the whole image is as well.
"""

import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageFilter, ImageStat

from unabridged.errors import Option, Remedy
from unabridged.model import Omission, OmissionCode, Reason, Unit
from unabridged.ocr import (
    PIXELS_PER_POINT,
    OcrResult,
    Outcome,
    Row,
    joined,
    mean_confidence,
    preprocess,
    text_detection,
)

_LEAST_CONFIDENCE = 0.7
#: Clean print has a `_sharpness` of 6,000. Below this one it is blurred, and then needs more confidence, and words
#: over this share of its ink.
_BLURRED_BELOW = 450
_LEAST_CONFIDENCE_BLURRED = 0.85
_LEAST_COVER_BLURRED = 0.6
#: A clean line has a `_definition` of 0.7. Below this one, either engine misreads one word in five or more.
_LEAST_DEFINITION = 0.47
#: It is measured in so many columns to the line's height, and so many bands.
_COLUMNS_PER_HEIGHT, _BANDS = 16, 6
#: It says little of a line with fewer characters.
_LEAST_MEASURED = 8
#: Icons sink the mean of a screenshot. It is read in part if sure lines hold so many characters, and this share of all.
_SURE, _LEAST_SURE, _LEAST_SHARE_SURE = 0.85, 60, 0.3
#: A sharp page image needs this share of the letters that it seems to have.
_LEAST_SHARE_OF_LETTERS = 0.4
#: Blur and pale print leave marks at least this many of 255 levels darker than the paper.
_FAINT = 14
#: With fewer pixels marked, at a third of the resolution, there is dust on the page image at most.
_DUST_PIXELS = 12
#: A scanner leaves shadows within this share of each side.
_EDGE = 0.02
#: An engine finds letters in any photograph, so a page image with a smaller share of its ink in writing is taken for
#: one.
_LEAST_WRITING = 0.15
#: A line below this confidence is noise. With this many characters in such lines, they are left out and named.
_ILLEGIBLE_BELOW = 0.4
_LEAST_ILLEGIBLE = 24

_SECOND_DERIVATIVE = ImageFilter.Kernel((3, 3), (0, 0, 0, 1, -2, 1, 0, 0, 0), scale=2, offset=128)
_REDUCTION = 3
_TOO_BLURRED = "it is too blurred for OCR"
_RESCAN = "look at it, or get a sharper scan"


def is_blank(image: Image.Image) -> bool:
    x, y = int(image.width * _EDGE), int(image.height * _EDGE)
    marks = _marks(image.crop((x, y, image.width - x, image.height - y)).reduce(_REDUCTION))
    # A speck of dust has too few marked neighbours to outlast this.
    solid = preprocess.binarize(marks.filter(ImageFilter.BoxBlur(3)), 255 // 3)
    return preprocess.amount(solid) < _DUST_PIXELS and preprocess.is_paper(image)


def _sharpness(image: Image.Image) -> float:
    """The variance of the second derivative along the lines, at 100 dpi and full contrast, where there are marks.

    Bare paper has no edges. Averaging down the page keeps the stems of letters, and takes out noise and rules.
    """
    small = image.reduce(_REDUCTION)
    near = _marks(small).filter(ImageFilter.MaxFilter(3))
    contrast = preprocess.paper_tone(small) - ImageStat.Stat(small).extrema[0][0]
    if not preprocess.amount(near) or contrast <= 0:
        return 0
    edges = small.reduce((1, _REDUCTION)).filter(_SECOND_DERIVATIVE)
    return 4 * ImageStat.Stat(edges, near.reduce((1, _REDUCTION))).var[0] * (255 / max(contrast, 128)) ** 2


def _definition(image: Image.Image, row: Row) -> float:
    """How distinct a line's strokes are at any size: the step in tone between columns, over the tones' spread."""
    line = image.crop(joined(row.words).box)
    width = min(round(line.width * _COLUMNS_PER_HEIGHT / max(row.height, 1)), line.width)
    if width < 2 or not line.height:
        return math.inf
    line = line.resize((width, _BANDS), Image.Resampling.BOX)
    steps = ImageChops.difference(line.crop((1, 0, width, _BANDS)), line.crop((0, 0, width - 1, _BANDS)))
    return ImageStat.Stat(steps).rms[0] / max(ImageStat.Stat(line).stddev[0], 1)


def _is_blurred(image: Image.Image, row: Row) -> bool:
    return _length([row]) >= _LEAST_MEASURED and _definition(image, row) < _LEAST_DEFINITION


def is_confident(rows: Sequence[Row]) -> bool:
    return confidence_of(rows) >= _LEAST_CONFIDENCE


def confidence_of(rows: Sequence[Row]) -> float:
    return mean_confidence([word for row in rows for word in row.words])


def judge(image: Image.Image, rows: Sequence[Row]) -> OcrResult:
    """The result for an image from which the engine got these rows: read, unread, or without text."""
    distinct = [row for row in rows if not _is_blurred(image, row)]
    clear = _at_least(_ILLEGIBLE_BELOW, distinct)
    is_paper = preprocess.is_paper(image)
    if 2 * _length(distinct) < _length(rows) and (is_paper or is_confident(rows)):
        return _unread(_TOO_BLURRED, _RESCAN)
    if is_paper and _sharpness(image) < _BLURRED_BELOW:
        if confidence_of(rows) >= _LEAST_CONFIDENCE_BLURRED and _cover(image, rows) >= _LEAST_COVER_BLURRED:
            return _read(rows, clear)
        return _unread(_TOO_BLURRED, _RESCAN)
    estimate = _estimate(image)
    if not (estimate.is_text and _length(rows) < _LEAST_SHARE_OF_LETTERS * estimate.letters):
        if is_confident(rows):
            return _read(rows, clear)
        if _length(_at_least(_SURE, distinct)) >= max(_LEAST_SURE, _LEAST_SHARE_SURE * _length(rows)):
            return _read(rows, _at_least(_LEAST_CONFIDENCE, distinct))
    if estimate.is_text or (_length(rows) >= _LEAST_ILLEGIBLE and estimate.share >= _LEAST_WRITING):
        advice = f"name its language with --ocr-lang, {_RESCAN}"
        return _unread("OCR could not make out its words", advice, Remedy(Option.OCR_LANG))
    return OcrResult(Outcome.NO_TEXT)


def is_photograph(image: Image.Image) -> bool:
    """Whether it has neither an even ground nor lines of writing. A sheet that lies partly in shadow has those."""
    if preprocess.is_paper(image):
        return False
    return _estimate(ImageChops.invert(preprocess.darkness(image))).share < _LEAST_WRITING


def _estimate(image: Image.Image) -> text_detection.TextEstimate:
    return text_detection.estimate(image.reduce(round(PIXELS_PER_POINT / text_detection.PIXELS_PER_POINT)))


def _at_least(confidence: float, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if mean_confidence(row.words) >= confidence]


def _read(rows: Sequence[Row], clear: Sequence[Row]) -> OcrResult:
    """The result that has the `clear` ones of the rows, and counts the others, unless they hold next to nothing."""
    if _length(rows) - _length(clear) < _LEAST_ILLEGIBLE:
        return OcrResult(Outcome.READ, None, rows, confidence_of(rows))
    cause, code = "OCR could not make out these lines", OmissionCode.ILLEGIBLE
    loss = Omission("illegible line", Reason.DEGRADED, len(rows) - len(clear), Unit.ITEMS, cause, _RESCAN, code=code)
    return OcrResult(Outcome.READ, loss, clear, confidence_of(clear)) if clear else _unread(_TOO_BLURRED, _RESCAN)


def _unread(cause: str, advice: str, remedy: Remedy | None = None) -> OcrResult:
    loss = Omission("", Reason.DEGRADED, cause=cause, advice=advice, code=OmissionCode.ILLEGIBLE, remedy=remedy)
    return OcrResult(Outcome.UNREAD, loss)


def _length(rows: Sequence[Row]) -> int:
    return sum(len(word.text) for row in rows for word in row.words)


def _marks(small: Image.Image) -> Image.Image:
    return preprocess.binarize(preprocess.darkness(small), _FAINT)


def _cover(image: Image.Image, rows: Sequence[Row]) -> float:
    """The share of the marks that lie in words."""
    marks = _marks(image.reduce(_REDUCTION))
    before = preprocess.amount(marks)
    for row in rows:
        for word in row.words:
            left, top, right, bottom = (round(side / _REDUCTION) for side in word.box)
            marks.paste(0, (left - 2, top - 2, right + 2, bottom + 2))
    return 1 - preprocess.amount(marks) / max(before, 1)
