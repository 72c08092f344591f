"""Tells by OCR which character a glyph without Unicode is, once for all the pages that it recurs on.

The glyph is drawn alone and set among known words, so the answer owes nothing to the page. A wrong digit or sign is
worse than none: each sample must read alike, and the glyph must have the shape of that character in a standard font.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from PIL import Image, ImageChops

from unabridged.errors import DamagedError, LimitError
from unabridged.model import Rectangle
from unabridged.ocr import PIXELS_PER_POINT, OcrResult, mean_confidence
from unabridged.ocr.masks import Raster
from unabridged.ocr.scheduler import Scheduler
from unabridged.parsers.pdf import Pdf, specimens
from unabridged.parsers.pdf.library import STAND_INS, Handle, address_of
from unabridged.parsers.pdf.page import Page
from unabridged.parsers.pdf.specimens import EM, HEIGHT
from unabridged.readers.pdf import glyphs
from unabridged.readers.pdf.glyphs import PendingError, Told

#: A page with more different unknown glyphs has a font that is unknown as a whole, and is for `--ocr force`.
_MOST_GLYPHS = 12
#: What stands before and after the glyph in each sample. Among figures and among letters, O and 0 read differently.
_SAMPLES = (("paid ", "250 each"), ("from 74", " and"), ("the ma", "ner was"), ("sum 36", "52 due"), ("see ", " here"))
#: So many samples must be read with this confidence.
_LEAST_SAMPLES, _LEAST_CONFIDENCE = 3, 0.8
#: An engine confuses these, so the width tells which it is. Those between them are in pixels.
_DASHES, _DASH_WIDTHS = ("-", "–", "—"), (0.4 * EM, 0.7 * EM)
_FONTS = (
    *(f"Helvetica{style}" for style in ("", "-Bold", "-Oblique", "-BoldOblique")),
    *(f"Times-{style}" for style in ("Roman", "Bold", "Italic", "BoldItalic")),
    "Courier",
)
#: In pixels: the space between letters and between words, and the margin of the samples.
_TRACKING, _SPACE, _MARGIN = EM // 12, EM // 3, EM
#: A glyph with a solid square of this side is a bullet, and one that is that wide and high an ideograph.
_BULLET, _IDEOGRAPH = EM // 4, 0.8 * EM
#: Two glyphs of one character differ by at most this many pixels at the top and the bottom, and that share in width.
_SAME_EXTENT, _SAME_WIDTH = EM // 8, 0.25
#: Laid over each other, each has this share of its ink within that many pixels of the other's.
_SAME_INK, _NEAR = 0.97, 2
_HALF_INKED = 96


class Glyph(NamedTuple):
    """An unknown glyph of a page."""

    specimen: Image.Image
    indexes: list[int]  # of the page's characters

    @property
    def identity(self) -> bytes:
        return sha256(self.specimen.tobytes()).digest()


class GlyphOcr:
    """Tells the unknown glyphs of one PDF. `others` is a second opening of it, for a look at neighbouring pages."""

    def __init__(self, scheduler: Scheduler, others: Callable[[], Pdf]) -> None:
        self._scheduler, self._others = scheduler, others
        self._readings: dict[bytes, OcrResult] = {}
        self._meanings: dict[bytes, tuple[str, float]] = {}

    def told(self, page: Page, decoded: str) -> Told:
        """What OCR makes of the glyphs that are unknown in a page's text, and recur on it or on a page beside it.

        It raises `PendingError` if OCR has yet to read one.
        """
        found = _unknown_on(page, decoded)
        if any(len(glyph.indexes) == 1 for glyph in found):
            nearby = {*self._unknown_at(page.index - 1), *self._unknown_at(page.index + 1)}
            found = [glyph for glyph in found if len(glyph.indexes) > 1 or glyph.identity in nearby]
        new = {glyph.identity: glyph for glyph in found if glyph.identity not in self._meanings}
        if pending := [identity for identity in new if identity not in self._readings]:
            for identity in pending:
                self._scheduler.start(identity, partial(_samples, page.document, new[identity]))
            raise PendingError(partial(self._wait_for, pending))
        for identity, glyph in new.items():
            reading = self._readings.pop(identity)
            self._meanings[identity] = _meaning(page.document, glyph, reading), round(reading.confidence, 3)
        meanings = {index: self._meanings[glyph.identity] for glyph in found for index in glyph.indexes}
        return {index: meaning for index, meaning in meanings.items() if meaning[0]}

    def _wait_for(self, identities: Sequence[bytes]) -> None:
        self._readings |= {identity: self._scheduler.result(identity) for identity in identities}

    def _unknown_at(self, index: int) -> list[bytes]:
        """The identities of another page's unknown glyphs. If that is damaged, it says so in its own turn."""
        if 0 <= index < (pdf := self._others()).page_count:
            with suppress(DamagedError, LimitError), pdf.page(index) as page:
                return [glyph.identity for glyph in _unknown_on(page, glyphs.decode(page).text)]
        return []


def _unknown_on(page: Page, decoded: str) -> list[Glyph]:
    """The page's unknown glyphs that OCR might tell."""
    text, codes = page.corrected.text, set(page.corrected.unmapped)
    by_font = defaultdict(list)
    for index, character in enumerate(decoded):
        # Many glyphs of a font may be mapped to U+FFFD itself, or to nothing.
        if character == glyphs.UNKNOWN and (index in codes or text[index] not in (glyphs.UNKNOWN, "\0")):
            by_font[address_of(glyphs.font_of(page, index)), text[index], index in codes].append(index)
    found = []
    for (address, character, is_code), indexes in by_font.items() if len(by_font) <= _MOST_GLYPHS else ():
        drawn = address and specimens.draw(page.document, glyphs.font_of(page, indexes[0]), character, is_code=is_code)
        if drawn and _may_be_character(drawn):
            found.append(Glyph(drawn, indexes))
    return found


def _samples(document: Handle, glyph: Glyph) -> tuple[Image.Image, Rectangle]:
    """The page image for OCR: the glyph among known words, a line for each sample."""
    sheet = Image.new("L", (12 * EM, len(_SAMPLES) * HEIGHT + 2 * _MARGIN))
    with specimens.standard_font(document, _FONTS[0]) as font:
        for at, (before, after) in enumerate(_SAMPLES):
            left = _MARGIN
            for piece in (*_pieces(document, font, before), glyph.specimen, *_pieces(document, font, after)):
                sheet.paste(piece, (left, _MARGIN + at * HEIGHT))
                left += piece.width + _TRACKING
    return ImageChops.invert(sheet), (0, 0, sheet.width / PIXELS_PER_POINT, sheet.height / PIXELS_PER_POINT)


def _meaning(document: Handle, glyph: Glyph, reading: OcrResult) -> str:
    """The character that OCR read in the glyph's samples; nothing unless that is sure."""
    dash = _DASHES[bisect(_DASH_WIDTHS, glyph.specimen.width)]
    answers = [dash if answer in _DASHES else answer for answer in _answers(reading)]
    if len(answers) < _LEAST_SAMPLES or len(set(answers)) > 1 or not (text := answers[0]):
        return ""
    character = text if len(text) == 1 else STAND_INS.get(text, "") * text.startswith("f")
    for name in _FONTS if character else ():
        with specimens.standard_font(document, name) as font:
            if (model := specimens.draw(document, font, text)) and _are_alike(glyph.specimen, model, text):
                return character
    return ""


def _pieces(document: Handle, font: Handle, words: str) -> Iterator[Image.Image]:
    for at, word in enumerate(words.split(" ")):
        if at:
            yield Image.new("L", (_SPACE, HEIGHT))
        if word and (drawn := specimens.draw(document, font, word)):
            yield drawn


def _answers(reading: OcrResult) -> Iterator[str]:
    """What stands in the glyph's place, in each sample that is read surely and is otherwise right."""
    lines = defaultdict(list)
    for word in (word for row in reading.rows for word in row.words):
        lines[((word.box[1] + word.box[3]) / 2 - _MARGIN) // HEIGHT].append(word)
    for at, sample in enumerate(_SAMPLES):
        words = sorted(lines[at], key=lambda word: word.box[0])
        text, before, after = (each.replace(" ", "") for each in ("".join(word.text for word in words), *sample))
        if text.startswith(before) and text.endswith(after) and mean_confidence(words) >= _LEAST_CONFIDENCE:
            yield text[len(before) : -len(after)]


def _ink(specimen: Image.Image) -> Image.Image:
    """The glyph in black and white, cut to its ink."""
    ink = specimen.point(lambda tone: 255 * (tone >= _HALF_INKED))
    return ink.crop(ink.getbbox())


def _may_be_character(specimen: Image.Image) -> bool:
    ink = _ink(specimen)
    raster = Raster(ink.size, 1)
    mask = raster.where(ink, 255)
    return bool(mask) and min(ink.size) < _IDEOGRAPH and not raster.opened(mask, _BULLET, _BULLET)


def _are_alike(glyph: Image.Image, model: Image.Image, text: str) -> bool:
    """Whether two specimens show one character. An engine reads ≤ as <, and é as e, if it knows no better."""
    extents: Sequence[Sequence[int]] = [each.getbbox() or (0, 0, 0, 0) for each in (glyph, model)]
    top, bottom = (abs(extents[0][side] - extents[1][side]) for side in (1, 3))
    if top > _SAME_EXTENT or bottom > (_NEAR if text.isalnum() else _SAME_EXTENT):
        return False
    if abs(glyph.width - model.width) > max(_SAME_WIDTH * model.width, _NEAR):
        return False
    one = _ink(glyph)
    other = _ink(model).resize(one.size, Image.Resampling.BILINEAR)
    raster = Raster(one.size, _NEAR + 1)
    own, its = raster.where(one, _HALF_INKED), raster.where(other, _HALF_INKED)
    if len(text) == 1 and len(list(raster.components(own))) != len(list(raster.components(its))):
        return False
    near = (
        (ink & raster.grown(to, _NEAR, _NEAR)).bit_count() / max(ink.bit_count(), 1)
        for ink, to in ((own, its), (its, own))
    )
    return min(near) >= _SAME_INK
