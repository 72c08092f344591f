import struct
import zlib

import pytest

import unabridged
from unabridged.model import Figure

from builders.pdf import Pdf, draw, lines, losses, outlines, pdf, text

SCAN = "[not read: scanned page: the page is a picture, and its words are not stored as text; read it with --ocr auto]"
PROSE = text("The harbour board met on the first of May.", y=300)


def read(content):
    file = Pdf()
    file.scan("Scan")
    file.gradient("Sky")
    return unabridged.extract(file.page(content).page(PROSE).build(), ocr="off")


def test_a_scan_is_named_and_makes_the_file_shallow():
    document = read(draw("Scan"))
    assert document.parts[0].markdown() == f"<!-- p1 -->\n\n[picture]\n\n{SCAN}\n"
    assert document.coverage.status == "shallow"
    assert (document.coverage.estimate.ink_pages, document.coverage.extracted.pages) == (1, 1)


@pytest.mark.parametrize(("y", "size", "mark"), [(780, 10, ""), (400, 30, "# ")])
def test_a_typed_stamp_does_not_hide_a_scan(y, size, mark):
    document = read(draw("Scan") + text("RECEIVED 4 MAY", y=y, size=size))
    assert document.parts[0].markdown() == f"<!-- p1 -->\n\n[picture]\n\n{mark}RECEIVED 4 MAY\n\n{SCAN}\n"


def test_a_scan_inside_a_form_object_is_found():
    file = Pdf()
    file.scan("Scan")
    file.form("Small", draw("Scan", 0, 720, 60, 80))
    document = unabridged.extract(file.page(draw("Small", 0, 790, 10, 10)).page(PROSE).build(), ocr="off")
    assert losses(document) == [("scanned page", 1, "pages")]


def test_a_scan_with_a_text_layer_is_read():
    layer = "".join(text("the harbour board met on the first of May", y=y, mode=3) for y in range(150, 450, 15))
    document = read(draw("Scan") + layer)
    assert document.markdown().count("harbour") == 21
    assert document.coverage.status == "complete"


def test_a_slide_on_a_background_picture_is_no_loss():
    document = read(draw("Sky") + text("Harbour dues", y=300, size=30))
    assert document.parts[0].markdown() == "<!-- p1 -->\n\n[picture]\n\n# Harbour dues\n"
    assert document.coverage.status == "complete"


def test_a_large_figure_with_a_caption_is_no_scan():
    assert not losses(read(draw("Scan", height=600) + text("Figure 3: Tides", y=620)))


@pytest.mark.parametrize("header", ["", text("Page 1", y=30), text("Minutes", y=120)])
def test_text_drawn_as_outlines_is_named(header):
    document = read(outlines() + header)
    assert losses(document) == [("page of outlines", 1, "pages")]
    assert document.coverage.estimate.ink_pages == 1


@pytest.mark.parametrize("content", ["", "1 g 0 0 600 800 re f", text("  ")])
def test_a_blank_page_is_no_loss(content):
    document = read(content)
    assert document.parts[0].markdown() == "<!-- p1 -->\n\n[blank page]\n"
    assert document.coverage.status == "complete"


def test_a_file_that_is_one_drawing_is_not_called_empty():
    document = unabridged.extract(pdf("100 100 m 300 600 l 500 100 l f"), ocr="off")
    assert document.markdown() == "<!-- p1 -->\n\n[figure]\n"
    assert document.coverage.status == "shallow"


def test_a_picture_stands_among_the_text_and_gives_its_pixels():
    file = Pdf()
    file.image("Flag", b"\xff\0\0\0\0\xff", 2, 1, space="DeviceRGB")
    document = unabridged.extract(file.page(lines("Above") + PROSE + draw("Flag", 50, 150, 100, 50)).build())
    assert document.markdown() == "<!-- p1 -->\n\nAbove\n\n[picture]\n\nThe harbour board met on the first of May.\n"
    [figure] = document.figures()
    png = figure.read()
    assert (figure.media_type, figure.locator) == ("image/png", (50, 150, 150, 200))
    assert struct.unpack(">II", png[16:24]) == (2, 1)
    assert zlib.decompress(png[41:-16]) == b"\0\xff\0\0\0\0\xff"


def test_a_jpeg_is_given_as_it_is_stored():
    jpeg = b"\xff\xd8\xff\xd9"
    file = Pdf()
    file.image("Photo", jpeg, 1, 1, "DCTDecode")
    [figure] = unabridged.extract(file.page(PROSE + draw("Photo", 50, 50, 20, 20)).build()).figures()
    assert (figure.media_type, figure.size, figure.read()) == ("image/jpeg", 4, jpeg)


def test_strips_are_one_picture():
    document = read(PROSE + "".join(draw("Sky", 50, 400 + at / 2, 100, 0.5) for at in range(500)))
    [figure] = document.figures()
    assert figure.locator == (50, 400, 150, 650)
    assert struct.unpack(">II", figure.read()[16:24]) == (200, 500)
    assert document.coverage.estimate.images == 500


def test_scattered_specks_do_not_clutter_the_page():
    document = read(PROSE + "".join(draw("Sky", 50 + 5 * at, 400, 2, 2) for at in range(100)))
    assert document.markdown().count("[picture]") == 7


@pytest.mark.parametrize("ocr", ["auto", "off"])
def test_a_picture_past_the_limit_is_not_drawn_and_costs_no_stored_text(ocr):
    file = Pdf()
    image = "/Subtype/Image/Width 20000/Height 20000/ColorSpace/DeviceGray/BitsPerComponent 8"
    file.xobjects["Huge"] = file.stream(bytes(16), image)
    document = unabridged.extract(file.page(draw("Huge") + PROSE).build(), ocr=ocr)
    assert "The harbour board met" in document.markdown()
    assert "a picture's number of pixels is 400,000,000, past the limit" in document.markdown()
    assert document.coverage.status in ("partial", "shallow")
    with pytest.raises(unabridged.LimitError, match="--limit pixels=N"):
        next(block for block in document.parts[0].blocks() if isinstance(block, Figure)).read()


def test_a_page_is_not_drawn_in_more_pixels_than_the_limit():
    document = unabridged.extract(pdf(outlines()), limits=unabridged.Limits(pixels=1000))
    assert losses(document) == [("drawn text", 1, "pages")]


@pytest.mark.parametrize("content", [draw("Scan") + PROSE, draw("Scan", height=300)], ids=["under text", "alone"])
def test_a_corrupt_scan_does_not_pass_for_a_picture_without_writing(content):
    file = Pdf()
    image = "/Subtype/Image/Width 600/Height 800/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    file.xobjects["Scan"] = file.stream(b"x\x9c" + b"\xff" * 99, image)
    file.page(content).page(lines(*["The harbour board met on the first of May."] * 30))
    document = unabridged.extract(file.build(), ocr="off")
    assert losses(document) == [("part of the page", 1, "items")]
    assert "a picture that may be a scan can't be unpacked" in document.parts[0].markdown()


def test_a_pdf_of_pictures_is_told_to_turn_ocr_on():
    file = Pdf()
    file.scan("Scan")
    omissions = unabridged.extract(file.page(draw("Scan")).build(), ocr="off").coverage.omissions
    advice = [omission.advice for omission in omissions if omission.subject == "text in pictures"]
    assert advice == ["read it with --ocr auto"]
