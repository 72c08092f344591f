import pytest
from PIL import Image, ImageFilter

import unabridged

from builders.pdf import draw, losses, text
from builders.scans import MARK, PROSE, ROWS, holding, markdown, picture, printed, scanned, serif

pytestmark = pytest.mark.usefixtures("each_engine")

READ = f"<!-- p1 -->\n\n[picture]\n\n{MARK}\n\n{PROSE}\n"
SMALL_PAGE = "/CropBox[0 560 400 800]"


def over_a_scan(content):
    return unabridged.extract(holding(picture()).page(draw("Scan", 0, 0, 400, 240) + content, SMALL_PAGE).build())


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 4, -7, 183])
def test_a_scan_is_read_however_it_lies(degrees):
    image = picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    document = unabridged.extract(scanned(image))
    assert markdown(document) == READ
    assert (document.coverage.status, document.coverage.ocr) == ("provisional", True)


def test_a_block_has_its_confidence_and_its_box_on_the_page_as_it_lies():
    document = unabridged.extract(scanned(picture().rotate(90, expand=True)))
    *_, block = document.parts[0].blocks()
    assert block.ocr > 0.85
    assert block.locator == pytest.approx((89, 89, 137, 350), abs=3)


def test_a_ruled_table_is_a_table():
    cells = [["Timber", "Count"], ["Oak plank", "120"], ["Larch post", "305"]]
    words = [
        text(cell, 60 + 120 * x, 100 + 30 * y, 13, "Serif") for y, row in enumerate(cells) for x, cell in enumerate(row)
    ]
    grid = [f"{50 + 120 * x} {690 - 30 * y} 120 30 re S " for x in range(2) for y in range(3)]
    document = unabridged.extract(scanned(picture("".join(words + grid))))
    assert markdown(document).endswith("| Timber | Count |\n| --- | --- |\n| Oak plank | 120 |\n| Larch post | 305 |\n")


def test_a_shaded_header_and_lone_figures_are_not_passed_over():
    cells = [["Timber", "Bays", "Racks"], ["Oak plank", "5", "4"], ["Larch post", "2", "3"], ["Pine batten", "7", "6"]]
    words = [
        text(cell, 60 + 110 * x, 100 + 30 * y, 13, "Serif") for y, row in enumerate(cells) for x, cell in enumerate(row)
    ]
    grid = [f"{50 + 110 * x} {690 - 30 * y} 110 30 re S " for x in range(3) for y in range(4)]
    document = unabridged.extract(scanned(picture("".join(["0.6 g 50 690 330 30 re f 0 g ", *words, *grid]))))
    rows = [line.strip("| ").split(" | ") for line in document.markdown().splitlines() if line.startswith("|")]
    assert rows[:1] + rows[2:] == cells


def test_close_columns_of_amounts_stay_apart():
    cells = [
        ["Timber", "2029", "2030"],
        ["Oak", "78,656", "28,184"],
        ["Larch", "38,620", "48,286"],
        ["Ash", "90,456", "68,384"],
    ]
    words = [
        text(cell, (60, 160, 201)[x], 100 + 18 * y, 12, "Serif")
        for y, row in enumerate(cells)
        for x, cell in enumerate(row)
    ]
    assert "| Oak | 78,656 | 28,184 |" in unabridged.extract(scanned(picture("".join(words)))).markdown()


def test_a_typed_stamp_stands_once():
    assert markdown(over_a_scan(text("RECEIVED 4 MAY", y=230))) == READ + "\nRECEIVED 4 MAY\n"


def test_a_text_layer_for_a_part_of_the_scan_is_not_doubled():
    document = over_a_scan(text("The harbour board", size=14, font="Serif", mode=3))
    assert [markdown(document).count(word) for word in ("harbour", "slipway", "first of May")] == [1, 1, 1]
    assert not document.coverage.unexplained.weight


def test_a_picture_of_text_among_text_is_read():
    content = text("The notice below was put up at the gate on Monday.", y=200) + draw("Scan", 50, 250, 400, 240)
    document = unabridged.extract(holding(picture()).page(content).build())
    assert markdown(document) == READ.replace(
        "[picture]", "The notice below was put up at the gate on Monday.\n\n[picture]"
    )


@pytest.mark.parametrize("headline", ["", text("NOTICE", y=55, size=48, font="Serif")])
def test_a_blurred_page_is_unreadable(headline):
    blurred = picture(headline + printed()).filter(ImageFilter.GaussianBlur(6))
    document = unabridged.extract(scanned(blurred, picture()))
    assert document.parts[0].markdown() == (
        "<!-- p1 -->\n\n[picture]\n\n"
        "[degraded: unreadable scanned page: it is too blurred for OCR; look at it, or get a sharper scan]\n"
    )
    assert (document.coverage.status, document.coverage.extracted.pages) == ("shallow", 1)


def test_a_blank_scan_is_blank():
    document = unabridged.extract(scanned(picture(), Image.effect_noise((900, 600), 3).point(lambda tone: tone + 110)))
    assert document.parts[1].markdown() == "<!-- p2 -->\n\n[picture]\n\n[blank page]\n"
    assert document.coverage.status == "provisional"


def test_unmapped_glyphs_give_way_to_ocr_and_the_ledger_balances():
    file = serif()
    file.mapped_font("Serif", {chr(code): chr(0xE000 + code) for code in range(33, 123)})
    document = unabridged.extract(file.page(printed()).build())
    assert markdown(document) == f"<!-- p1 -->\n\n{MARK}\n\n{PROSE}\n"
    assert (document.coverage.status, losses(document), document.coverage.ratio) == ("provisional", [], 1)


def test_force_replaces_text_that_is_mapped_wrongly_and_keeps_what_it_cannot_see():
    file = serif()
    file.mapped_font("Serif", {chr(code): "xx" for code in range(33, 123)})
    data = file.page(printed(*ROWS) + "0.94 g " + text("Filed under dues", y=190)).build()
    document = unabridged.extract(data, ocr="force")
    assert markdown(document) == f"<!-- p1 -->\n\n{MARK}\n\n{PROSE}\n\nFiled under dues\n"
    assert (document.coverage.status, document.coverage.ratio) == ("provisional", 1)
