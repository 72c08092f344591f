"""Judges whether what the engine gave may pass as read, by its confidence and the image's sharpness.

Neither measure is enough alone. Noise makes a blurred image look sharp, and an engine is sure of the one headline that
it finds on a page whose body it does not see at all.
"""

from collections.abc import Sequence

from PIL import Image, ImageFilter, ImageStat

from unabridged.errors import Option, Remedy
from unabridged.model import Omission, OmissionCode, Reason, Unit
from unabridged.ocr import PIXELS_PER_POINT, OcrResult, Outcome, Row, mean_confidence, preprocess, text_detection

_LEAST_CONFIDENCE = 0.7
#: Clean print has a `_sharpness` of 20,000. Below this one it is blurred, and then needs more confidence, and words
#: over this share of its ink.
_BLURRED_BELOW = 900
_LEAST_CONFIDENCE_BLURRED = 0.85
_LEAST_COVER_BLURRED = 0.6
#: A sharp page image needs this share of the letters that it seems to have.
_LEAST_SHARE_OF_LETTERS = 0.4
#: Blur and pale print leave marks at least this many of 255 levels darker than the paper.
_FAINT = 14
#: With fewer pixels marked, at a third of the resolution, there is dust on the page image at most.
_DUST_PIXELS = 12
#: A scanner leaves shadows within this share of each side.
_EDGE = 0.02
#: With less of it in the paper's tone, a page image is a photograph.
_LEAST_PAPER = 0.6
#: An engine finds letters in any photograph, so a page image with a smaller share of its ink in writing is taken for
#: one.
_LEAST_WRITING = 0.15
#: A line below this confidence is noise. With this many characters in such lines, they are left out and named.
_ILLEGIBLE_BELOW = 0.4
_LEAST_ILLEGIBLE = 24

_LAPLACIAN = ImageFilter.Kernel((3, 3), (0, 1, 0, 1, -4, 1, 0, 1, 0), scale=2, offset=128)
_REDUCTION = 3
_RESCAN = "look at it, or get a sharper scan"


def is_blank(image: Image.Image) -> bool:
    x, y = int(image.width * _EDGE), int(image.height * _EDGE)
    marks = _marks(image.crop((x, y, image.width - x, image.height - y)).reduce(_REDUCTION))
    # A speck of dust has too few marked neighbours to outlast this.
    solid = preprocess.binarize(marks.filter(ImageFilter.BoxBlur(3)), 255 // 3)
    return preprocess.amount(solid) < _DUST_PIXELS and _is_paper(image)


def _sharpness(image: Image.Image) -> float:
    """The variance of the Laplacian at 100 dpi and full contrast, where there are marks: bare paper has no edges."""
    small = image.reduce(_REDUCTION)
    near = _marks(small).filter(ImageFilter.MaxFilter(3))
    contrast = preprocess.paper_tone(small) - ImageStat.Stat(small).extrema[0][0]
    if not preprocess.amount(near) or contrast <= 0:
        return 0
    return 4 * ImageStat.Stat(small.filter(_LAPLACIAN), near).var[0] * (255 / max(contrast, 128)) ** 2


def is_confident(rows: Sequence[Row]) -> bool:
    return confidence_of(rows) >= _LEAST_CONFIDENCE


def confidence_of(rows: Sequence[Row]) -> float:
    return mean_confidence([word for row in rows for word in row.words])


def judge(image: Image.Image, rows: Sequence[Row]) -> OcrResult:
    """The result for an image from which the engine got these rows: read, unread, or without text."""
    confidence = confidence_of(rows)
    is_blurred = _sharpness(image) < _BLURRED_BELOW
    estimate = text_detection.estimate(image.reduce(round(PIXELS_PER_POINT / text_detection.PIXELS_PER_POINT)))
    is_paper = _is_paper(image)
    if is_blurred and is_paper:
        if confidence >= _LEAST_CONFIDENCE_BLURRED and _cover(image, rows) >= _LEAST_COVER_BLURRED:
            return _legible(rows)
        return _unread("it is too blurred for OCR", _RESCAN)
    if is_confident(rows) and not (estimate.is_text and _length(rows) < _LEAST_SHARE_OF_LETTERS * estimate.letters):
        return _legible(rows)
    if estimate.is_text or (_length(rows) >= _LEAST_ILLEGIBLE and estimate.share >= _LEAST_WRITING):
        advice = f"name its language with --ocr-lang, {_RESCAN}"
        return _unread("OCR could not make out its words", advice, Remedy(Option.OCR_LANG))
    return OcrResult(Outcome.NO_TEXT)


def _legible(rows: Sequence[Row]) -> OcrResult:
    clear = [row for row in rows if mean_confidence(row.words) >= _ILLEGIBLE_BELOW]
    lost = _length(rows) - _length(clear)
    if lost < _LEAST_ILLEGIBLE:
        return OcrResult(Outcome.READ, None, rows, confidence_of(rows))
    cause, code = "OCR could not make out these lines", OmissionCode.ILLEGIBLE
    loss = Omission("illegible line", Reason.DEGRADED, len(rows) - len(clear), Unit.ITEMS, cause, _RESCAN, code=code)
    return OcrResult(Outcome.READ, loss, clear, confidence_of(clear))


def _unread(cause: str, advice: str, remedy: Remedy | None = None) -> OcrResult:
    loss = Omission("", Reason.DEGRADED, cause=cause, advice=advice, code=OmissionCode.ILLEGIBLE, remedy=remedy)
    return OcrResult(Outcome.UNREAD, loss)


def _length(rows: Sequence[Row]) -> int:
    return sum(len(word.text) for row in rows for word in row.words)


def _marks(small: Image.Image) -> Image.Image:
    return preprocess.binarize(preprocess.darkness(small), _FAINT)


def _is_paper(image: Image.Image) -> bool:
    paper = preprocess.paper_tone(image)
    near = image.histogram()[max(paper - preprocess.CONTRAST // 2, 0) : paper + preprocess.CONTRAST // 2]
    return sum(near) >= _LEAST_PAPER * image.width * image.height


def _cover(image: Image.Image, rows: Sequence[Row]) -> float:
    """The share of the marks that lie in words."""
    marks = _marks(image.reduce(_REDUCTION))
    before = preprocess.amount(marks)
    for row in rows:
        for word in row.words:
            left, top, right, bottom = (round(side / _REDUCTION) for side in word.box)
            marks.paste(0, (left - 2, top - 2, right + 2, bottom + 2))
    return 1 - preprocess.amount(marks) / max(before, 1)
