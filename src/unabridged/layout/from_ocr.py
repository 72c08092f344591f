"""Turns the result of OCR into a text layer for the layout, and into the labels and gaps that go with it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from unicodedata import east_asian_width

from unabridged.errors import Option, Remedy
from unabridged.layout.geometry import HYPHEN, PLAIN, Line, Rule, TextLayer, median
from unabridged.layout.text import is_unspaced
from unabridged.model import Block, Gap, Label, Notice, Omission, OmissionCode, Paragraph, Reason, Rectangle, Unit
from unabridged.model.rectangles import union
from unabridged.ocr import OcrResult, Outcome, Row, Word, joined, scale_for

OCR_IS_OFF = "read it with --ocr auto"
TURN_OCR_ON = Remedy(Option.OCR, "auto")

#: The size of type over the height of its letters, and the parts of that size above and below the baseline.
_SIZE_PER_HEIGHT = 1.08
_ASCENT, _DESCENT = 0.8, 0.2
#: Measured heights scatter. One within this factor of the page image's usual height is taken for it.
_SAME_SIZE = 1.22
#: A space between words is at most this many letters wide, and is set at this share of the size of type.
_WIDEST_SPACE, _SPACE = 1.7, 0.28
_AMOUNT = re.compile(r"\W*\d+([,.]\d+)+\W*")
#: What an engine makes of an icon: a few Latin letters or signs. A figure or a currency's sign is never dropped.
_SCRAP = re.compile(r"(?:[A-Za-z]|[^\w$£€¥]){1,3}")
#: A scrap is dropped below the first confidence, and below the second if its paragraph has nothing else.
_NOISE, _UNSURE = 0.4, 0.8


def layer_of(reading: OcrResult) -> TextLayer:
    """The recognised words and rules as a text layer, in points."""
    box = reading.box
    scale = scale_for(box[2] - box[0], box[3] - box[1])
    usual = median(row.height for row in reading.rows for _ in row.words)
    width, height = reading.size[0] / scale, reading.size[1] / scale
    return TextLayer(
        width,
        height,
        [_line(row, usual, scale) for row in reading.rows],
        [Rule((y0 + y1) / 2 / scale, x0 / scale, x1 / scale) for x0, y0, x1, y1 in reading.horizontal_rules],
        [Rule((x0 + x1) / 2 / scale, y0 / scale, y1 / scale) for x0, y0, x1, y1 in reading.vertical_rules],
        (),
        partial(_shown, (width / 2, height / 2), reading.angle, box),
        round(reading.confidence, 3),
    )


def remarks_on(reading: OcrResult, subject: str, unit: Unit) -> list[Block]:
    """The labels and gaps that tell how OCR went. `subject` names the page image, should it be unread."""
    if reading.loss is None:
        if unit is Unit.PAGES and reading.outcome is Outcome.BLANK:
            return [Label("blank page", blank=True)]
        return [Label("OCR found no text")] if unit is Unit.PAGES and reading.outcome is Outcome.NO_TEXT else []
    if reading.outcome is Outcome.READ:
        return [Gap(reading.loss)]
    subject = f"unreadable {subject}" if reading.loss.reason is Reason.DEGRADED else subject
    return [Gap(replace(reading.loss, subject=subject, unit=unit))]


def unread(subject: str, cause: str) -> Gap:
    """The gap for a page that only OCR could read, when that is off."""
    return Gap(
        Omission(
            subject,
            Reason.UNSUPPORTED,
            1,
            Unit.PAGES,
            cause,
            OCR_IS_OFF,
            code=OmissionCode.NEEDS_OCR,
            remedy=TURN_OCR_ON,
        )
    )


def marked(blocks: Iterable[Block]) -> list[Block]:
    """The blocks, with a label before the first of each page image that OCR read. Its blocks share its confidence."""
    result: list[Block] = []
    met: set[float | None] = {None}
    for block in blocks:
        if block.ocr not in met and not isinstance(block, Notice):
            met.add(block.ocr)
            result.append(Label(f"read by OCR, confidence {block.ocr:.0%}"))
        result.append(block)
    return result


def without_noise(reading: OcrResult) -> OcrResult:
    """What OCR read in a picture, less the most unsure of the scraps that an engine makes of a screenshot's icons."""
    rows = [row._replace(words=[word for word in row.words if not _is_scrap(word, _NOISE)]) for row in reading.rows]
    return reading._replace(rows=[row for row in rows if row.words] or reading.rows)


def without_scraps(blocks: Iterable[Block], readings: Iterable[OcrResult]) -> list[Block]:
    """The blocks, less the paragraphs that hold only unsure scraps of these pictures."""
    unsure = {word.text for each in readings for row in each.rows for word in row.words if _is_scrap(word, _UNSURE)}
    return [
        block
        for block in blocks
        if not (block.ocr is not None and isinstance(block, Paragraph) and unsure.issuperset(block.text.split()))
    ]


def _is_scrap(word: Word, confidence: float) -> bool:
    return word.confidence < confidence and _SCRAP.fullmatch(word.text) is not None


def _line(row: Row, usual: float, scale: float) -> Line:
    height = usual if 1 / _SAME_SIZE < row.height / usual < _SAME_SIZE else row.height
    size, baseline = round(_SIZE_PER_HEIGHT * height / scale, 1), row.baseline / scale
    words = _closed_up(sorted(row.words, key=lambda word: word.box[0]), row.height)
    texts = [word.text for word in words]
    if texts[-1].endswith("-") and texts[-1][-2:-1].isalpha():
        texts[-1] = texts[-1][:-1] + HYPHEN
    starts = [word.box[0] / scale for word in words]
    ends = _evened(starts, [word.box[2] / scale for word in words], texts, size)
    top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
    return Line(texts, starts, ends, [PLAIN] * len(words), top, bottom, baseline, size)


def _closed_up(words: Sequence[Word], height: float) -> list[Word]:
    """The words, without a space between two Chinese or Japanese characters unless a third would fit there."""
    result = list(words[:1])
    for word in words[1:]:
        meeting = result[-1].text[-1] + word.text[0]
        is_wide = all(is_unspaced(character) and east_asian_width(character) in "WF" for character in meeting)
        result.append(joined([result.pop(), word]) if is_wide and word.box[0] - result[-1].box[2] < height else word)
    return result


def _evened(starts: Sequence[float], ends: Sequence[float], texts: Sequence[str], size: float) -> list[float]:
    """The ends, with each space as wide as a typeset one.

    An engine's boxes hug the ink, so a typewriter's spaces look like gutters. At times a box runs on over the next.
    Two amounts keep their gap, since a table's columns may stand close.
    """
    widest = _WIDEST_SPACE * (sum(ends) - sum(starts)) / sum(map(len, texts))
    limits = [_SPACE * size if all(map(_AMOUNT.fullmatch, pair)) else widest for pair in pairwise(texts)]
    return [
        max(start, following - _SPACE * size) if following - end < limit else end
        for start, end, following, limit in zip(starts, ends, [*starts[1:], math.inf], [*limits, 0], strict=True)
    ]


def _shown(centre: tuple[float, float], angle: float, image_box: Rectangle, box: Rectangle) -> Rectangle:
    """Turn the box back about the page image's centre."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    to_x, to_y = (image_box[0] + image_box[2]) / 2, (image_box[1] + image_box[3]) / 2
    corners = [(x - centre[0], y - centre[1]) for x in box[0::2] for y in box[1::2]]
    return union([(to_x + x * cos - y * sin, to_y + x * sin + y * cos) * 2 for x, y in corners])
