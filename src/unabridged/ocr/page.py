"""Reads one page image, from its pixels to a result, with as many runs of the engine as it takes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter

from unabridged.model import Omission, OmissionCode, Reason, Rectangle, Unit
from unabridged.ocr import (
    DPI,
    PIXELS_PER_POINT,
    OcrResult,
    Outcome,
    Row,
    Word,
    chart_labels,
    fills,
    preprocess,
    quality,
    text_detection,
)

#: Runs the engine on an image, as one block of text or as a page.
Recognize = Callable[[Image.Image, bool], list[Row]]

#: Which way is up is tried on the square of this side that has most ink.
_SAMPLE_PIXELS = 3 * DPI
#: Its edges cut words, so it need only be read with this confidence. Upside down, text has 0.2 to 0.45.
_UPRIGHT_CONFIDENCE = 0.55
#: Paper whose tone varies by more levels than this lies partly in shadow.
_UNEVEN = 40
#: No sentence shows up a misread value in a chart, so each word must be this sure, at first or through that filter.
_SURE_LABEL, _SOFTER = 0.75, ImageFilter.GaussianBlur(1.5)


class _Attempt(NamedTuple):
    image: Image.Image
    angle: float
    rows: list[Row]
    is_horizontal: bool
    horizontal_rules: list[Rectangle]
    vertical_rules: list[Rectangle]


def read(image: Image.Image, recognize: Recognize) -> OcrResult:
    """Reads a grey page image: deskews it, runs the engine, tries other turns if need be, and judges the result."""
    image = preprocess.dark_on_light(image)
    if quality.is_blank(image):
        return OcrResult(Outcome.BLANK)
    if chart_labels.has_columns(image) and (result := _chart(fills.cleared(image, bare_too=True), recognize)):
        return result
    is_photograph = quality.is_photograph(image)
    image = fills.cleared(image)
    angle = preprocess.skew_angle(preprocess.binarize(preprocess.darkness(image.reduce(2))))
    best = _attempt(image, angle, recognize, is_photograph=is_photograph)
    if is_photograph and not best.rows:
        return quality.judge(best.image, [])
    if not (best.is_horizontal and quality.is_confident(best.rows)) and (
        turn := _turn_that_reads(best.image, recognize)
    ):
        other = _attempt(image, angle + turn, recognize)
        best = max(best, other, key=lambda attempt: (attempt.is_horizontal, quality.confidence_of(attempt.rows)))
    rows = best.rows
    if quality.is_confident(rows):
        rows = _with_missed_words(best.image, rows, recognize, is_table=len(best.horizontal_rules) > 1)
    return quality.judge(best.image, rows)._replace(
        size=best.image.size,
        angle=best.angle,
        horizontal_rules=best.horizontal_rules,
        vertical_rules=best.vertical_rules,
    )


def _chart(image: Image.Image, recognize: Recognize) -> OcrResult | None:
    """The labels of a chart that are read surely, and a count of the others. None if most are not."""
    horizontal, vertical = preprocess.find_rules(preprocess.darkness(image))
    image = preprocess.erase_rules(image, horizontal + vertical, preprocess.paper_tone(image))
    if not (labels := chart_labels.find(image)):
        return None
    read = chart_labels.read(image, labels, lambda sheet: recognize(sheet, True))
    if any(map(_is_in_doubt, read)):
        again = chart_labels.read(image, labels, lambda sheet: recognize(sheet.filter(_SOFTER), True))
        read = [
            second if _is_in_doubt(first) and _count_sure(second) > _count_sure(first) else first
            for first, second in zip(read, again, strict=True)
        ]
    rows = [row for label in read for row in label if any(map(_has_letter, row.words))]
    sure = _where(rows, lambda word: word.confidence >= _SURE_LABEL)
    found, everything = (sum(_says_something(word) for row in each for word in row.words) for each in (sure, rows))
    if (lost := everything - found) >= found:
        return None
    cause, advice = "OCR could not make out these labels of a chart", "look at the picture"
    loss = Omission("illegible label", Reason.DEGRADED, lost, Unit.ITEMS, cause, advice, code=OmissionCode.ILLEGIBLE)
    return OcrResult(Outcome.READ, loss if lost else None, sure, quality.confidence_of(sure), image.size)


def _is_in_doubt(label: Sequence[Row]) -> bool:
    return any(word.confidence < _SURE_LABEL and _says_something(word) for row in label for word in row.words)


def _count_sure(label: Sequence[Row]) -> int:
    return sum(word.confidence >= _SURE_LABEL and _says_something(word) for row in label for word in row.words)


def _says_something(label: Word) -> bool:
    """Whether a chart's label is more than a marker that was taken for a letter, or the nought of an axis."""
    return sum(map(str.isalnum, label.text)) > 1 or any(digit in label.text for digit in "123456789")


def _attempt(image: Image.Image, angle: float, recognize: Recognize, *, is_photograph: bool = False) -> _Attempt:
    paper = preprocess.paper_tone(image)
    image = preprocess.deskew(image, angle, paper)
    image = fills.cleared(image) if angle % 90 else image  # only now are their sides straight
    dark = preprocess.darkness(image)
    horizontal, vertical = preprocess.find_rules(dark)
    image = preprocess.erase_rules(image, horizontal + vertical, paper)
    # On a page image of a few words, an engine's search for columns may find none. As one block of text, a
    # photograph gives only noise, and slowly.
    found = recognize(image, False)
    if (_is_shaded(image, dark) and not quality.is_confident(found)) if found else not is_photograph:
        found = recognize(ImageChops.invert(preprocess.darkness(image)), not found)
    rows = [row if row.horizontal else _as_horizontal(row) for row in found]
    return _Attempt(image, angle, rows, _are_horizontal(found), horizontal, vertical)


def _are_horizontal(rows: Sequence[Row]) -> bool:
    """Whether most words are. An engine may read vertical lines as surely."""
    return 2 * sum(len(row.words) for row in rows if row.horizontal) >= sum(len(row.words) for row in rows)


def _is_shaded(image: Image.Image, dark: Image.Image) -> bool:
    """Whether the paper's tone is uneven, which misleads an engine that binarizes at one tone for the whole image."""
    tones_of_paper = [tone for tone, count in enumerate(ImageChops.add(image, dark).histogram()) if count]
    return tones_of_paper[-1] - tones_of_paper[0] > _UNEVEN


def _as_horizontal(row: Row) -> Row:
    """A vertical line, such as the title of an axis, laid across its own middle so that its words keep their order."""
    left, right = min(word.box[0] for word in row.words), max(word.box[2] for word in row.words)
    middle = (row.words[0].box[1] + row.words[-1].box[3]) / 2
    step, half = (right - left) / len(row.words), (right - left) / 2
    words = [
        word._replace(box=(left + at * step, middle - half, left + (at + 1) * step, middle + half))
        for at, word in enumerate(row.words)
    ]
    return Row(words, middle + half, 2 * half)


def _turn_that_reads(image: Image.Image, recognize: Recognize) -> int:
    """The turn in degrees at which a sample of the image can be read, or 0.

    An engine's own search for the orientation needs a page full of text, and data that may not be installed.
    """
    sample = _sample(image)
    for turn in (180, 90, 270):
        rows = recognize(sample.rotate(turn, expand=True), True)
        if _are_horizontal(rows) and quality.confidence_of(rows) >= _UPRIGHT_CONFIDENCE:
            return turn
    return 0


def _sample(image: Image.Image) -> Image.Image:
    """The square of the image with most edges. Counting ink would choose a photograph or a black margin."""
    return image.crop(preprocess.busiest_square(preprocess.binarize(preprocess.darkness(image)), _SAMPLE_PIXELS))


# A second run, on the ink that the first passed over.

#: Boxes of words are widened by this many pixels, to take in accents and stops.
_MARGIN = 6
#: The ink of one small figure, in pixels.
_LEAST_INK = 150
#: Outside a table, what is left must look like this many letters.
_LEAST_LETTERS = 12
#: What is left holds specks and artwork too, so a word from it must be this sure.
_LEAST_CONFIDENCE = 0.75
#: In a table a lone figure gets less, so this is enough. There the first run's unsure words are read again too.
_LEAST_IN_TABLE = 0.5


def _with_missed_words(image: Image.Image, rows: Sequence[Row], recognize: Recognize, *, is_table: bool) -> list[Row]:
    """The rows, with what the engine makes of the ink that they leave, if that is worth another run.

    An engine's search for columns passes over short cells that stand alone, and text on a shaded ground.
    """
    dark = preprocess.darkness(image)
    faint = preprocess.binarize(dark)
    # An engine sees dashes and bars in the bare paper between two cells.
    rows = _where(rows, lambda word: _has_letter(word) or bool(faint.crop(word.box).getbbox()))
    settled = _where(rows, lambda word: not is_table or word.confidence >= _LEAST_CONFIDENCE)
    ink = _without(preprocess.strong_ink(dark), settled)
    if preprocess.amount(ink) < _LEAST_INK or not (is_table or _letters(ImageChops.invert(ink)) >= _LEAST_LETTERS):
        return rows
    # With the grey around the ink, without which a comma loses its tail.
    around = preprocess.binarize(ink.filter(ImageFilter.BoxBlur(_MARGIN // 2)), 0)
    rest = ImageChops.invert(ImageChops.darker(dark, around))
    least = _LEAST_IN_TABLE if is_table else _LEAST_CONFIDENCE
    more = _where(recognize(rest, True), lambda word: word.confidence >= least and _has_letter(word))
    before, after = ink, _without(ink.copy(), more)

    def stands(word: Word) -> bool:
        """Whether a word of the first run stays: it goes if the second run read most of its ink."""
        return 2 * preprocess.amount(after.crop(word.box)) >= preprocess.amount(before.crop(word.box))

    return _where(rows, stands) + more


def _without(ink: Image.Image, rows: Sequence[Row]) -> Image.Image:
    for row in rows:
        for word in row.words:
            left, top, right, bottom = map(round, word.box)
            ink.paste(0, (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
    return ink


def _letters(image: Image.Image) -> int:
    return text_detection.estimate(image.reduce(round(PIXELS_PER_POINT / text_detection.PIXELS_PER_POINT))).letters


def _where(rows: Sequence[Row], keeps: Callable[[Word], bool]) -> list[Row]:
    return [row._replace(words=words) for row in rows if (words := list(filter(keeps, row.words)))]


def _has_letter(word: Word) -> bool:
    return any(map(str.isalnum, word.text))
