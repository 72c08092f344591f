"""The text in a document's pictures."""

import base64
import json

import pytest
from PIL import Image, ImageOps

import unabridged
from unabridged import Limits
from unabridged.errors import DamagedError
from unabridged.model import Paragraph
from unabridged.ocr import OcrResult, Outcome, Row, Word, page, text_detection
from unabridged.readers import docx as docx_reader

from builders import mail, odf, ppt, pptx
from builders.docx import docx, drawing, p, run_of, shape, tbl, tc, tr
from builders.epub import epub, item, itemref
from builders.epub import page as chapter
from builders.package import zip_of
from builders.rtf import rtf
from builders.scans import MARK, PROSE, markdown, needs_tesseract, photograph, picture, printed, saved, without_engines

pytestmark = needs_tesseract

SCAN = saved(picture())
SECRET = ("The reserve price of the vessel is ninety", "thousand pounds and must not be told", "to any other bidder.")
#: The prose in the upper half, and the secret in the lower.
TWO_HALVES = saved(picture(printed(y=40) + printed(*SECRET, y=160)))
WORDS = f"[picture]\n\n{MARK}\n\nHarbour dues\n"


@pytest.fixture
def runs(monkeypatch):
    """The page images that reached OCR, which finds "Harbour dues" in each at once, between two icons."""
    found = []

    def read(image, *_, **__):
        found.append(image)
        words = [Word("Harbour", (100, 100, 260, 140), 0.9), Word("dues", (275, 100, 370, 140), 0.9)]
        icon = Word("@)", (40, 100, 80, 140), 0.2)
        button = Row([Word("ae", (100, 400, 140, 440), 0.7)], 435, 40)
        return OcrResult(Outcome.READ, None, [Row([icon, *words], 135, 40), button], 0.9, image.size)

    monkeypatch.setattr(page, "read", read)
    return found


def shown(id="i0", after="", properties=""):
    blip = f'<pic:pic><pic:blipFill><a:blip r:embed="{id}"/>{after}</pic:blipFill></pic:pic>'
    return run_of(f"<w:rPr>{properties}</w:rPr>{drawing(blip)}")


def word_file(body, *pictures, **parts):
    files = {f"word/media/{at}.png": data for at, data in enumerate(pictures or [SCAN])}
    links = {f"i{at}": ("image", f"media/{at}.png") for at in range(len(files))}
    return docx(body, files=files, links=links, **parts)


def slides(count, data=SCAN):
    links = {f"slide{at + 1}.xml": {"i": ("image", "scan.png")} for at in range(count)}
    return pptx.deck(*[pptx.picture("i")] * count, parts={"scan.png": data}, links=links)


def web_page(data=SCAN, attributes=""):
    address = f"data:image/png;base64,{base64.b64encode(data).decode()}"
    return f'<html><body><p>Sent today.</p><div {attributes}><img src="{address}"></div></body></html>'.encode()


def letter(data=SCAN):
    body = mail.part('<p>See this:</p><p><img src="cid:a"></p>', "text/html")
    return mail.message(mail.multipart("related", body, mail.binary(data, "image/png", "Content-ID: <a>")), "To: a@b.c")


def open_text(data=SCAN, around="{}", styles=""):
    frame = odf.frame('<draw:image xlink:href="Pictures/a.png"/>', attributes='draw:style-name="g"')
    return odf.zipped(
        "text", odf.p("Sent today.") + odf.p(around.format(frame)), styles, members={"Pictures/a.png": data}
    )


def rich_text(data=SCAN, controls=""):
    return rtf(rf"{{\pict\pngblip{controls} {data.hex()}}}\par")


def old_slides(data=SCAN, properties=None):
    return ppt.deck(ppt.slide(ppt.shape(properties={0x4104: 1, **(properties or {})})), pictures=[ppt.png_blip(data)])


def book():
    files = {"one.xhtml": chapter('<p><img src="a.png"/></p>'), "a.png": SCAN}
    return epub(files, item("one.xhtml") + item("a.png", "image/png"), itemref("one.xhtml"))


def notebook():
    output = {"output_type": "display_data", "data": {"image/png": base64.b64encode(SCAN).decode()}}
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": "x", "outputs": [output]}]}).encode()


def losses(document):
    return [(loss.subject, loss.code) for loss in document.coverage.omissions if loss.reason != "policy"]


def test_a_word_file_that_is_one_pasted_scan_gives_its_words():
    document = unabridged.extract(word_file(p(shown())))
    assert markdown(document) == f"[picture]\n\n{MARK}\n\n{PROSE}\n"
    assert (document.coverage.status, losses(document)) == ("provisional", [])


FORMATS = {
    "pptx": lambda: slides(1),
    "ppt": old_slides,
    "rtf": rich_text,
    "odt": open_text,
    "html": web_page,
    "eml": letter,
    "epub": book,
    "ipynb": notebook,
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_words_follow_the_figure_in_every_format(suffix, runs):
    document = unabridged.extract(FORMATS[suffix](), name=f"a.{suffix}")
    assert markdown(document).endswith(WORDS)
    assert document.coverage.ocr


def test_pictures_in_cells_and_boxes_are_read_in_place(runs):
    body = tbl(tr("Item", "Proof"), tr("Dues", tc(p(shown())))) + p(run_of(drawing(shape(p(shown("i1"))))))
    assert markdown(unabridged.extract(word_file(body, SCAN, TWO_HALVES))) == (
        f"| Item | Proof |\n| --- | --- |\n| Dues | [picture]<br>{MARK}<br>Harbour dues |\n\n"
        f"> **Text box:** [picture]\n>\n> {MARK}\n>\n> Harbour dues\n"
    )


def test_the_values_of_a_pasted_chart_stay_with_their_names(monkeypatch):
    def label(text, column, y):
        return Row(
            [Word(text, (200 + 300 * column - 12 * len(text), y - 40, 200 + 300 * column + 12 * len(text), y), 0.9)],
            y,
            40,
        )

    values = {"Spring": 212, "Summer": 468, "Autumn": 305, "Winter": 87}
    rows = [label(name, at, 800) for at, name in enumerate(values)]
    rows += [label(str(value), at, 730 - value) for at, value in enumerate(values.values())]
    monkeypatch.setattr(page, "read", lambda image, *_, **__: OcrResult(Outcome.READ, None, rows, 0.9, image.size))
    text = unabridged.extract(slides(1)).markdown()
    assert [name for name, value in values.items() if f"{name}: {value}" not in text] == []


def test_a_repeated_picture_is_read_once_and_gives_its_words_once(runs):
    document = unabridged.extract(word_file(p(shown()) + p(shown("i1")), SCAN, SCAN))
    assert markdown(document) == f"{WORDS}\n[picture]\n\n[the same picture as above]\n"
    assert len(runs) == 1


def test_a_slide_reads_alike_whatever_was_read_before_it(runs):
    with unabridged.open(slides(9)) as document:
        assert document.part("slide8").markdown().endswith("[picture]\n\n[the same picture as in slide1]\n")
        assert document.markdown().count("Harbour dues") == len(runs) == 1


def test_a_picture_in_many_attachments_is_read_once_and_given_in_each(runs):
    document = unabridged.extract(zip_of({"a.eml": letter(), "b.eml": letter(), "c.pptx": slides(1)}))
    assert (document.markdown().count("Harbour dues"), len(runs)) == (3, 1)


def test_the_pictures_of_two_merged_pages_are_not_taken_for_one(runs):
    files = {"word/a.mht": letter(), "word/b.mht": letter(TWO_HALVES)}
    links = {name: ("aFChunk", f"{name}.mht") for name in "ab"}
    document = unabridged.extract(docx('<w:altChunk r:id="a"/><w:altChunk r:id="b"/>', files=files, links=links))
    assert document.markdown().count("Harbour dues") == len(runs) == 2


def test_photographs_and_icons_cost_no_ocr(runs):
    pictures = saved(photograph(), "JPEG"), saved(picture().resize((48, 48)))
    document = unabridged.extract(word_file(p(PROSE, shown(), shown("i1")), *pictures))
    assert (document.coverage.status, runs) == ("complete", [])


def test_force_reads_a_picture_that_does_not_look_like_text(runs):
    assert markdown(unabridged.extract(word_file(p(shown()), saved(photograph())), ocr="force")) == WORDS


def test_with_ocr_off_no_bitmap_is_examined(monkeypatch):
    monkeypatch.delattr(text_detection, "page_size")
    document = unabridged.extract(word_file(p(shown())), ocr="off")
    assert (document.markdown(), losses(document)) == ("[picture]\n", [("text in pictures", "pictures-only")])
    assert document.coverage.omissions[-1].advice == "read it with --ocr auto"


def test_without_an_engine_a_picture_of_text_is_a_named_loss(monkeypatch):
    without_engines(monkeypatch)
    document = unabridged.extract(word_file(p(PROSE, shown())))
    assert (document.coverage.status, losses(document)) == ("partial", [("picture of text", "needs-ocr")])


def test_a_first_window_reads_only_the_next_few_pictures(runs):
    scans = [saved(picture(), dpi=(200 + at, 200)) for at in range(30)]
    body = "".join(p(PROSE * 20) + p(shown(f"i{at}")) for at in range(30))
    with unabridged.open(word_file(body, *scans)) as document:
        assert "Harbour dues" in document.window(max_chars=4000).content
        assert len(runs) <= 10
        assert document.markdown().count("Harbour dues") == len(runs) == 30


def test_the_cache_keeps_the_ocr_of_a_picture(runs, tmp_path):
    (path := tmp_path / "a.docx").write_bytes(word_file(p(shown())))
    for _ in range(2):
        with unabridged.open(path, cache=True) as document:
            [match] = document.find("dues")
            assert (match.address, match.ocr) == ("body+2", True)
            assert "Harbour dues" in document.window(at=match.address).content
    assert len(runs) == 1


def test_a_deleted_or_boilerplate_picture_is_not_read(runs):
    deleted = word_file(p(PROSE, f'<w:del w:author="A">{shown()}</w:del>'))
    for data in deleted, web_page(attributes='role="navigation"'):
        assert "Harbour dues" not in unabridged.extract(data).markdown(changes=True, all=True)
    assert runs == []


@pytest.mark.parametrize(
    "make",
    [
        lambda: word_file(p(PROSE, shown(properties="<w:vanish/>"))),
        lambda: web_page(attributes='style="display:none"'),
        lambda: web_page().replace(b"<img", b'<img style="width:0;height:0"'),
        lambda: web_page().replace(b"<img", b'<img style="max-height:1px"'),
        lambda: open_text(
            around='<text:span text:style-name="h">{}</text:span>', styles=odf.style("h", "text", 'text:display="none"')
        ),
    ],
    ids=["docx", "html", "no size", "one pixel high", "odt"],
)
def test_the_words_of_a_hidden_picture_are_hidden(make, runs):
    assert "[hidden: Harbour dues]" in unabridged.extract(make()).markdown(all=True)


def test_a_picture_that_a_mail_shows_as_a_dot_is_not_read(runs):
    document = unabridged.extract(letter().replace(b"<img", b"<img width=1 height=1"))
    assert (document.markdown().rpartition("\n\n")[2], runs) == ("See this:\n", [])


def test_a_size_of_type_hides_no_picture(runs):
    assert markdown(unabridged.extract(web_page(attributes='style="font-size:0"'))).endswith(WORDS)


def test_a_hidden_showing_does_not_take_the_words_from_a_visible_one(runs):
    body = p(shown(properties="<w:vanish/>")) + p(shown())
    assert markdown(unabridged.extract(word_file(body))).endswith(f"[hidden: Harbour dues]\n\n{WORDS}")


CLIP = '<style:graphic-properties fo:clip="rect(0pt, 0pt, 120pt, 0pt)"/>'
CROPPED = {
    "drawingml": lambda: word_file(p(shown(after='<a:srcRect b="50000" l="-900"/>')), TWO_HALVES),
    "vml": lambda: word_file(
        p(run_of('<w:pict><v:shape><v:imagedata r:id="i0" cropbottom="32768f"/></v:shape></w:pict>')), TWO_HALVES
    ),
    "officeart": lambda: old_slides(TWO_HALVES, {0x101: 0x8000}),
    "rtf": lambda: rich_text(TWO_HALVES, r"\picwgoal8000\pichgoal4800\piccropb2400"),
    "odf": lambda: open_text(
        TWO_HALVES, styles=f'<style:style style:name="g" style:family="graphic">{CLIP}</style:style>'
    ),
}


@pytest.mark.parametrize("markup", CROPPED)
def test_what_a_crop_removes_does_not_come_out(markup):
    assert markdown(unabridged.extract(CROPPED[markup]())).endswith(f"{MARK}\n\n{PROSE}\n")


def on_nothing(color):
    image = Image.new("RGBA", picture().size, color)
    image.putalpha(ImageOps.invert(picture()))
    return image


@pytest.mark.parametrize(
    "make",
    [lambda: on_nothing("black"), lambda: on_nothing("white"), lambda: picture().rotate(90, expand=True)],
    ids=["black on nothing", "white on nothing", "on its side"],
)
def test_transparent_and_turned_pictures_are_read(make):
    assert PROSE in unabridged.extract(slides(1, saved(make()))).markdown()


def test_a_damaged_or_huge_picture_costs_itself_alone(runs):
    pictures = SCAN[: len(SCAN) // 2], saved(Image.new("1", (2000, 2000))), SCAN
    data = word_file(p(PROSE, shown(), shown("i1"), shown("i2")), *pictures)
    document = unabridged.extract(data, limits=Limits(pixels=1_000_000))
    assert markdown(document).endswith(WORDS)
    assert losses(document) == [("picture", "failed"), ("picture", "limit")]


def with_body(monkeypatch, change):
    """Makes the reader of Word files pass its body through `change`."""
    read = docx_reader.read

    def faulty(source):
        contents = read(source)
        body, *rest = contents.parts
        return contents._replace(parts=[body._replace(read=lambda: change(body.read())), *rest])

    monkeypatch.setattr(docx_reader, "read", faulty)


def test_the_words_of_a_picture_do_not_make_up_for_lost_text(runs, monkeypatch):
    with_body(monkeypatch, lambda blocks: (block for block in blocks if not isinstance(block, Paragraph)))
    coverage = unabridged.extract(word_file(p("Harbour dues") + p(shown()))).coverage
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 11)


def svg(*texts):
    lines = "".join(f'<text x="10" y="{30 + 100 * at}">{text}</text>' for at, text in enumerate(texts))
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200">{lines}</svg>'.encode()


def with_svg(data, after=""):
    """A Word file with an SVG as Word saves one: as an extension of a bitmap."""
    original = '<a:extLst><a:ext><x:svgBlip r:embed="i1"/></a:ext></a:extLst></a:blip>'
    body = p("Harbour dues") + p(shown(after=after).replace('r:embed="i0"/>', f'r:embed="i0">{original}'))
    return word_file(body, SCAN, data)


@pytest.mark.parametrize("ocr", ["auto", "off"])
def test_a_drawing_gives_its_stored_text_without_ocr(ocr, runs):
    document = unabridged.extract(with_svg(svg("Slipway rules")), ocr=ocr)
    assert document.markdown() == "Harbour dues\n\n[picture]\n\n> **Text in the picture:** Slipway rules\n"
    assert (document.coverage.status, runs) == ("complete", [])


def test_the_bitmap_of_an_svg_without_text_is_read(runs):
    assert markdown(unabridged.extract(with_svg(svg()))).endswith(WORDS)


def test_what_a_crop_removes_from_a_drawing_is_set_aside():
    document = unabridged.extract(with_svg(svg("Slipway rules", "Reserve price"), '<a:srcRect b="50000"/>'))
    assert ("Reserve" in document.markdown(), "Reserve" in document.markdown(all=True)) == (False, True)


@pytest.mark.parametrize("texts", [["Harbour dues"], ["", "Harbour dues"]], ids=["shown", "set aside"])
def test_the_text_of_a_drawing_does_not_make_up_for_lost_text(texts, monkeypatch):
    with_body(monkeypatch, lambda blocks: (block for block in blocks if not isinstance(block, Paragraph)))
    coverage = unabridged.extract(with_svg(svg(*texts), '<a:srcRect b="50000"/>')).coverage
    assert (coverage.ratio, coverage.unexplained.characters) == (0, 11)


def test_a_fault_met_while_reading_ahead_waits_for_its_turn(runs, monkeypatch):
    def broken(blocks):
        yield from blocks
        raise DamagedError("it breaks off")

    with_body(monkeypatch, broken)
    text = markdown(unabridged.extract(word_file(p(shown()) + p("After"))))
    assert text.startswith(f"{WORDS}\nAfter\n\n[not read: the rest of the body")
