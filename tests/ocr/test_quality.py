import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter

import unabridged
from unabridged.ocr import Outcome, Row, Word, quality
from unabridged.ocr.page import read

from builders.scans import ROWS, picture, saved


def page(*blurs, confidences=(0.99,) * 9):
    """An image with a line for each blur, and what an engine might say of it."""
    image, rows = Image.new("L", (1100, 70 * len(blurs)), 255), []
    for at, (blur, confidence) in enumerate(zip(blurs, confidences, strict=False)):
        line = Image.new("L", (1100, 70), 255)
        pen, text = ImageDraw.Draw(line), ROWS[at % 3]
        pen.text((40, 10), text, 0, font_size=42)
        image.paste(line.filter(ImageFilter.GaussianBlur(blur)), (0, 70 * at))
        box = pen.textbbox((40, 70 * at + 10), text, font_size=42)
        rows.append(Row([Word(text, box, confidence)], box[3], 40))
    return image, rows


@pytest.mark.parametrize("noise", [0, 8])
def test_blurred_lines_are_unread_though_the_engine_is_sure(noise):
    image, rows = page(4.5, 4.5, 4.5)
    result = quality.judge(ImageChops.add(image, Image.effect_noise(image.size, noise), offset=-140), rows)
    assert (result.outcome, result.loss.cause) == (Outcome.UNREAD, "it is too blurred for OCR")


def test_a_blurred_line_among_sharp_ones_is_named():
    image, rows = page(0, 1.5, 4.5)
    result = quality.judge(image, rows)
    assert (result.rows, result.loss.subject, result.loss.count) == (rows[:2], "illegible line", 1)


def test_sure_lines_are_kept_where_icons_sink_the_mean():
    image, rows = page(0, 0, 0, 0, 0, confidences=(0.95, 0.95, 0.3, 0.5, 0.4))
    result = quality.judge(image, rows)
    assert (result.rows, result.loss.count) == (rows[:2], 3)


def test_a_small_screenshot_is_not_taken_for_blurred(each_engine):
    image = Image.new("L", (300, 80), 255)
    ImageDraw.Draw(image).multiline_text((10, 10), "\n".join(ROWS), 0, font_size=12)
    document = unabridged.extract(saved(image, dpi=(96, 96)))
    assert ("the slipway must be kept" in document.markdown(), document.coverage.status) == (True, "provisional")


def test_a_photograph_in_which_the_engine_finds_nothing_gets_one_run():
    runs = []
    landscape = Image.linear_gradient("L").resize((900, 600))
    ImageDraw.Draw(landscape).ellipse((300, 100, 600, 400), 20)
    result = read(landscape, lambda image, one_block: runs.append(one_block) or [])
    assert (result.outcome, runs) == (Outcome.NO_TEXT, [False])


@pytest.mark.parametrize("angle", [0, 5, 90])
def test_a_sheet_in_shadow_is_no_photograph(angle):
    sheet = picture().convert("L")
    shadow = Image.linear_gradient("L").resize(sheet.size).point(lambda tone: 70 + tone * 0.7)
    assert not quality.is_photograph(ImageChops.multiply(sheet, shadow).rotate(angle, expand=True, fillcolor=90))
