"""One sheet, from its pixels to a verdict."""

from collections.abc import Callable
from typing import NamedTuple

from PIL import Image, ImageChops

from unabridged.model import Rectangle
from unabridged.ocr import DPI, Outcome, Reading, Row, gate, leftovers, rules, straighten, tones

#: Runs tesseract on an image, as one block of text or as a page. It gives each row, and whether that is level.
Recognise = Callable[[Image.Image, bool], list[tuple[Row, bool]]]

#: Which way is up is tried on the square of this side that has most ink.
_SAMPLE_PIXELS = 3 * DPI
#: Its edges cut words, so it need only be read with this confidence. Upside down, text has 0.2 to 0.45.
_UPRIGHT_CONFIDENCE = 0.55
#: Paper whose tone varies by more levels than this lies partly in shadow.
_UNEVEN = 40


class _Attempt(NamedTuple):
    image: Image.Image
    angle: float
    rows: list[Row]
    is_level: bool
    level_rules: list[Rectangle]
    upright_rules: list[Rectangle]


def read(image: Image.Image, recognise: Recognise) -> Reading:
    image = tones.dark_on_light(image)
    if gate.is_blank(image):
        return Reading(Outcome.BLANK)
    angle = straighten.angle_of(tones.ink(tones.darkness(image.reduce(2))))
    best = _attempt(image, angle, recognise)
    if not (best.is_level and gate.is_confident(best.rows)) and (turn := _turn_that_reads(best.image, recognise)):
        other = _attempt(image, angle + turn, recognise)
        best = max(best, other, key=lambda attempt: (attempt.is_level, gate.confidence_of(attempt.rows)))
    return gate.judge(best.image, _completed(best, recognise))._replace(
        size=best.image.size, angle=best.angle, level_rules=best.level_rules, upright_rules=best.upright_rules
    )


def _completed(attempt: _Attempt, recognise: Recognise) -> list[Row]:
    def read_rest(image: Image.Image) -> list[Row]:
        return [row for row, _ in recognise(image, True)]

    if not gate.is_confident(attempt.rows):
        return attempt.rows
    return leftovers.completed(attempt.image, attempt.rows, read_rest, is_table=len(attempt.level_rules) > 1)


def _attempt(image: Image.Image, angle: float, recognise: Recognise) -> _Attempt:
    paper = tones.paper_tone(image)
    image = straighten.turned(image, angle, paper)
    dark = tones.darkness(image)
    level, upright = rules.find(dark)
    image = rules.erased(image, level + upright, paper)
    # On a sheet of a few words, tesseract's search for columns may find none.
    found = recognise(image, False)
    if not found or (_is_shaded(image, dark) and not gate.is_confident([row for row, _ in found])):
        found = recognise(ImageChops.invert(tones.darkness(image)), not found)
    is_level = 2 * sum(len(row.words) for row, level in found if level) >= sum(len(row.words) for row, _ in found)
    rows = [row if level else _as_level(row) for row, level in found]
    return _Attempt(image, angle, rows, is_level, level, upright)


def _is_shaded(image: Image.Image, dark: Image.Image) -> bool:
    """Tesseract parts ink from paper at one tone for the whole sheet."""
    tones_of_paper = [tone for tone, count in enumerate(ImageChops.add(image, dark).histogram()) if count]
    return tones_of_paper[-1] - tones_of_paper[0] > _UNEVEN


def _as_level(row: Row) -> Row:
    """A line on its side, such as the title of an axis, is laid across its own middle, so that its words keep order."""
    left, right = min(word.box[0] for word in row.words), max(word.box[2] for word in row.words)
    middle = (row.words[0].box[1] + row.words[-1].box[3]) / 2
    step, half = (right - left) / len(row.words), (right - left) / 2
    words = [
        word._replace(box=(left + at * step, middle - half, left + (at + 1) * step, middle + half))
        for at, word in enumerate(row.words)
    ]
    return Row(words, middle + half, 2 * half)


def _turn_that_reads(image: Image.Image, recognise: Recognise) -> int:
    """Tesseract's own search for the orientation needs a page full of text, and data that may not be installed."""
    sample = _sample(image)
    for turn in (180, 90, 270):
        if (
            gate.confidence_of([row for row, _ in recognise(sample.rotate(turn, expand=True), True)])
            >= _UPRIGHT_CONFIDENCE
        ):
            return turn
    return 0


def _sample(image: Image.Image) -> Image.Image:
    """Edges are counted rather than ink, which a photograph or a black margin would have most of."""
    step = _SAMPLE_PIXELS // 3
    ink = tones.ink(tones.darkness(image))
    squares = ImageChops.difference(ink, ImageChops.offset(ink, 1, 1)).reduce(step)
    amounts = squares.tobytes()
    y, x = divmod(amounts.index(max(amounts)), squares.width)
    left, top = max(x - 1, 0) * step, max(y - 1, 0) * step
    return image.crop((left, top, min(left + _SAMPLE_PIXELS, image.width), min(top + _SAMPLE_PIXELS, image.height)))
