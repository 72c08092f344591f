"""What tesseract's search for columns passes over: short cells that stand alone, and text on a shaded ground."""

from collections.abc import Callable, Sequence

from PIL import Image, ImageChops, ImageFilter

from unabridged.ocr import PIXELS_PER_POINT, Row, Word, tones, writing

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


def completed(
    image: Image.Image, rows: Sequence[Row], read: Callable[[Image.Image], list[Row]], *, is_table: bool
) -> list[Row]:
    """The rows, with what `read` makes of the ink that they leave, if that is worth another run."""
    dark = tones.darkness(image)
    faint = tones.ink(dark)
    # Tesseract sees dashes and bars in the bare paper between two cells.
    rows = _where(rows, lambda word: _has_letter(word) or bool(faint.crop(word.box).getbbox()))
    settled = _where(rows, lambda word: not is_table or word.confidence >= _LEAST_CONFIDENCE)
    ink = _without(tones.strong_ink(dark), settled)
    if tones.amount(ink) < _LEAST_INK or not (is_table or _letters(ImageChops.invert(ink)) >= _LEAST_LETTERS):
        return rows
    # With the grey around the ink, without which a comma loses its tail.
    rest = ImageChops.invert(ImageChops.darker(dark, tones.ink(ink.filter(ImageFilter.BoxBlur(_MARGIN // 2)), 0)))
    least = _LEAST_IN_TABLE if is_table else _LEAST_CONFIDENCE
    more = _where(read(rest), lambda word: word.confidence >= least and _has_letter(word))
    before, after = ink, _without(ink.copy(), more)

    def stands(word: Word) -> bool:
        """Unless the second run read most of its ink."""
        return 2 * tones.amount(after.crop(word.box)) >= tones.amount(before.crop(word.box))

    return _where(rows, stands) + more


def _without(ink: Image.Image, rows: Sequence[Row]) -> Image.Image:
    for row in rows:
        for word in row.words:
            left, top, right, bottom = map(round, word.box)
            ink.paste(0, (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
    return ink


def _letters(image: Image.Image) -> int:
    return writing.look(image.reduce(round(PIXELS_PER_POINT / writing.PIXELS_PER_POINT))).letters


def _where(rows: Sequence[Row], keeps: Callable[[Word], bool]) -> list[Row]:
    return [row._replace(words=words) for row in rows if (words := list(filter(keeps, row.words)))]


def _has_letter(word: Word) -> bool:
    return any(map(str.isalnum, word.text))
