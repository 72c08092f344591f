"""Which pictures are taken for text, and how those on a PDF's page are read."""

import pytest
from PIL import Image, ImageDraw, ImageOps

import unabridged
from unabridged.ocr import OcrResult, Outcome, Row, Word, fills, page, text_detection

from builders.pdf import box, draw, losses, text
from builders.scans import (
    MARK,
    PROSE,
    ROWS,
    holding,
    markdown,
    needs_tesseract,
    photograph,
    picture,
    printed,
    stand_in,
    without_engines,
)

CELLS = [["Service", "Members", "Visitors"], ["Crane lift", "85", "140"], ["Winter storage", "410", "690"]]
TABLE = (
    "| Service | Members | Visitors |\n| --- | --- | --- |\n| Crane lift | 85 | 140 |\n| Winter storage | 410 | 690 |\n"
)
ABOVE, BELOW = "The wardens agreed these charges.", "Bills are sent monthly."
COLUMNS = {"North": 412, "South": 268, "East": 305, "West": 187, "Harbour": 354, "Island": 239}


def table(header=60, size=14):
    """A ruled table whose header is light on a fill."""
    image = Image.new("L", (28 * size, 7 * size), 255)
    pen = ImageDraw.Draw(image)
    for y, row in enumerate(CELLS):
        for x, cell in enumerate(row):
            left, top = (0.5 + 9 * x) * size, (0.5 + 2 * y) * size
            pen.rectangle((left, top, left + 9 * size, top + 2 * size), 255 if y else header, 0)
            pen.text((left + size / 2, top + size / 3), cell, 0 if y else 255, font_size=size)
    return image


def line(words="Your card expired on the last day of February.", paper=255, ink=0):
    image = Image.new("L", (340, 28), paper)
    ImageDraw.Draw(image).text((6, 6), words, ink, font_size=13)
    return image


def logo():
    image = Image.new("L", (520, 140), 255)
    pen = ImageDraw.Draw(image)
    pen.ellipse((10, 10, 130, 130), 70)
    pen.text((150, 15), "Fenwick", 0, font_size=64)
    pen.text((152, 95), "Boats built by hand", 0, font_size=24)
    return image


def column_chart(has_values=True):
    image = Image.new("L", (900, 560), 255)
    pen = ImageDraw.Draw(image)
    for at, (name, value) in enumerate(COLUMNS.items()):
        middle = 100 + 140 * at
        pen.rectangle((middle - 45, 500 - value, middle + 45, 500), 70)
        pen.text((middle, 515), name, 0, anchor="mt", font_size=24)
        pen.text((middle, 515 - value), f"${value}" * has_values, 255, anchor="mt", font_size=24)
    return image


def gridded_chart():
    """Values over the columns, before a dashed grid."""
    image = Image.new("L", (900, 560), 255)
    pen = ImageDraw.Draw(image)
    for x in range(20, 880, 16):
        for y in 40, 480:
            pen.line((x, y, x + 8, y), 120)
    for at, (name, value) in enumerate(COLUMNS.items()):
        middle = 100 + 140 * at
        pen.rectangle((middle - 45, 500 - value, middle + 45, 500), 70)
        pen.text((middle, 515), name, 0, anchor="mt", font_size=18)
        pen.text((middle, 494 - value), f"${value}.50", 0, anchor="mb", font_size=18)
    return image


def among_text(image, y=150, over=""):
    placed = draw("Scan", 50, y, 200, image.height * 200 / image.width)
    return text(ABOVE, y=y - 30) + placed + over + text(BELOW, y=y + 160)


@pytest.mark.parametrize(
    "image",
    [
        table(),
        table(150, 30),
        table(size=20).rotate(90, expand=True),
        line(),
        line(paper=30, ink=210),
        line("Amount due: 4,210.00 in all"),
        picture().rotate(7, fillcolor=255),
        column_chart(),
        gridded_chart(),
    ],
)
def test_a_picture_of_text_is_told(image):
    assert text_detection.as_text(image)


@pytest.mark.parametrize(
    "image",
    [
        logo(),
        line("Fenwick"),
        column_chart(False),
        photograph().convert("L"),
        Image.new("L", (2000, 1)),
        Image.new("L", (10, 4000)),
    ],
)
def test_other_pictures_are_not(image):
    assert text_detection.as_text(image) is None


@pytest.mark.parametrize("factor", [0.4, 1, 3])
def test_the_size_to_read_at_does_not_depend_on_the_resolution(factor):
    width, _ = text_detection.page_size(ImageOps.scale(picture(), factor))
    assert 14 * width / 400 == pytest.approx(11.5, abs=2.5)


@needs_tesseract
@pytest.mark.parametrize("image", [table(), table(150, 30), ImageOps.invert(table())])
def test_a_small_shaded_table_is_a_table_in_its_place(image):
    document = unabridged.extract(holding(image).page(among_text(image)).build())
    assert markdown(document) == f"<!-- p1 -->\n\n{ABOVE}\n\n[picture]\n\n{MARK}\n\n{TABLE}\n{BELOW}\n"


@needs_tesseract
def test_the_values_on_a_charts_columns_are_read():
    document = unabridged.extract(holding(column_chart()).page(among_text(column_chart())).build())
    assert [value for value in COLUMNS.values() if f"${value}" not in document.markdown()] == []
    assert losses(document) == []


def framed_chart():
    """A chart with a frame, ticks, a turned title, and names close under the columns."""
    image = Image.new("L", (640, 1000), 255)
    ImageDraw.Draw(image).text((320, 20), "Boats moored", 0, anchor="mt", font_size=22)
    image = image.rotate(90, expand=True)
    pen = ImageDraw.Draw(image)
    pen.rectangle((120, 60, 980, 540), outline=0, width=2)
    for value in range(100, 500, 100):
        pen.line((112, 540 - value, 120, 540 - value), 0, 2)
        pen.text((104, 540 - value), str(value), 0, anchor="rm", font_size=22)
    for at, (name, value) in enumerate(COLUMNS.items()):
        middle = 200 + 140 * at
        pen.rectangle((middle - 50, 540 - value, middle + 50, 540), 90)
        pen.text((middle, 552), name, 0, anchor="mt", font_size=22, stroke_width=1)
        pen.text((middle, 534 - value), str(value), 0, anchor="mb", font_size=22)
    return image


@needs_tesseract
def test_a_framed_chart_gives_its_values_its_ticks_and_its_turned_title():
    document = unabridged.extract(holding(framed_chart()).page(among_text(framed_chart())).build())
    lines = [line.strip("> ") for line in markdown(document).splitlines() if line.startswith("> ")]
    assert lines == [
        MARK,
        *(f"{name}: {value}" for name, value in COLUMNS.items()),
        "Boats moored",
        "100 · 200 · 300 · 400",
    ]
    assert losses(document) == []


@pytest.mark.parametrize(("second", "is_kept"), [(("22%", 0.9), True), (("22%", 0.6), False)])
def test_an_unsure_label_is_kept_if_a_second_reading_is_sure(second, is_kept):
    answers = iter([("2.2%", 0.6), second])

    def recognize(*_):
        label, confidence = next(answers)
        words = [Word(each, (20, 20, 60, 40), 0.9) for each in ("North", "South")]
        return [Row([*words, Word(label, (70, 20, 110, 40), confidence)], 40, 20)]

    reading = page.read(ImageOps.scale(column_chart(), 2), recognize)
    assert (reading.rows[0].words[-1].text == "22%", reading.loss is None) == (is_kept, is_kept)


def test_what_ocr_makes_of_icons_is_left_out(tmp_path, monkeypatch):
    def read(image, _):
        words = [Word("@)", (40, 40, 80, 80), 0.2), Word("Harbour", (100, 40, 260, 80), 0.9)]
        rows = [Row(words, 75, 40), Row([Word("ae", (100, 240, 140, 280), 0.7)], 275, 40)]
        return OcrResult(Outcome.READ, None, rows, 0.9, image.size)

    stand_in(tmp_path, monkeypatch, "exit 1")
    monkeypatch.setattr(page, "read", read)
    document = unabridged.extract(holding(table()).page(among_text(table())).build())
    assert markdown(document) == f"<!-- p1 -->\n\n{ABOVE}\n\n[picture]\n\n{MARK}\n\nHarbour\n\n{BELOW}\n"


@pytest.mark.parametrize("size", [150, 220, 420])
def test_a_posters_letters_are_no_fills(size):
    image = Image.new("L", (2400, 1200), 255)
    ImageDraw.Draw(image).text((40, 40), "BEWARE 808\nBridge fill", 0, font_size=size, stroke_width=size // 25)
    assert fills.cleared(image) is image


def test_a_repeated_picture_is_read_once_wherever_it_lies(tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exit 1")
    file = holding(table())
    for y in (150, 233.3, 400):
        file.page(among_text(table(), y))
    unabridged.extract(file.build()).markdown()
    assert len(runs()) == 1


@needs_tesseract
def test_what_is_painted_over_on_one_page_is_not_taken_from_another():
    file = holding(table()).page(among_text(table())).page(among_text(table(), over=box(40, 182, 220, 30)))
    assert ["690" in part.markdown() for part in unabridged.extract(file.build()).parts] == [True, False]


def test_without_an_engine_a_picture_of_text_is_named(monkeypatch):
    without_engines(monkeypatch)
    coverage = unabridged.extract(holding(table()).page(among_text(table())).build()).coverage
    assert [(each.subject, each.code) for each in coverage.omissions if each.reason != "policy"] == [
        ("picture of text", "needs-ocr")
    ]


def test_a_picture_with_its_words_stored_over_it_costs_no_run(tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exit 1")
    content = draw("Scan", 0, 0, 400, 240) + printed().replace(" 0 Tr", " 3 Tr") + text(BELOW, y=400)
    document = unabridged.extract(holding(picture()).page(content).build())
    assert (document.markdown().count(ROWS[1]), runs()) == (1, [])


def test_text_under_a_picture_of_half_the_page_is_covered():
    content = printed() + draw("Scan", 0, 0, 600, 500) + text("Page one", y=600)
    document = unabridged.extract(holding(Image.linear_gradient("L")).page(content).build())
    assert PROSE not in document.markdown()
    assert "Page one" in document.markdown()
