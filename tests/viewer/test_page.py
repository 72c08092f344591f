import pytest
from lxml import html
from PIL import Image

import unabridged
from unabridged.cli import main
from unabridged.viewer import images, sections, view

from builders.docx import deleted, docx, p, r, tbl, tc, tr
from builders.pdf import Pdf, draw, pdf, text
from builders.scans import needs_tesseract, picture, saved
from builders.xlsx import rows, workbook, worksheet

FIRST, SECOND, THIRD = (
    "The tide turns at noon today.",
    "Boats leave from the north quay.",
    "A berth costs 120 euros.",
)


def page_of(data, given=None, ocr="off"):
    with unabridged.open(data, ocr=ocr) as document:
        return html.fromstring("".join(view(document, given)))


def texts(root, name):
    return [element.text_content() for element in root.find_class(name)]


def test_source_shows_what_the_markdown_sets_aside():
    page = page_of(docx(p("Pay in ", deleted("sixty"), "thirty days.") + p("Seen. ", r("Unseen.", "<w:vanish/>"))))
    assert texts(page, "source") == ["Pay in sixtythirty days.", "Seen. Unseen."]
    assert page.xpath("//del/text()") == ["sixty"]
    assert texts(page, "hidden") == ["Unseen."]
    assert texts(page.find(".//main"), "tag") == ["deleted", "hidden"]
    assert "sixty" not in "".join(texts(page, "lines"))


def test_merged_cells_keep_their_columns():
    page = page_of(docx(tbl(tr(tc("a", '<w:gridSpan w:val="2"/>'), "b"), tr("c", "d", "e"))))
    cells = [[(cell.text_content(), cell.get("colspan")) for cell in row] for row in page.iter("tr")]
    assert cells == [[("a", "2"), ("b", None)], [("c", None), ("d", None), ("e", None)]]


def test_unread_scan_is_a_loss_with_an_empty_bar():
    file = Pdf()
    file.scan("Scan")
    page = page_of(file.page(text(FIRST)).page(draw("Scan")).build())
    assert texts(page.find(".//nav"), "share") == ["100%", "0%"]
    assert [loss[:21] for loss in texts(page, "loss")] == ["Not read scanned page"]


def test_given_text_stands_beside_its_blocks_whatever_its_order():
    page = page_of(docx(p(FIRST) + p(SECOND) + p(THIRD)), f"**{THIRD}** Or 4711.\n\n{FIRST}\n")
    blocks = page.find_class("block")
    assert [texts(block, "line") for block in blocks] == [[FIRST], [], [f"**{THIRD}** Or 4711."]]
    assert page.xpath("//@data-line") == ["3", "1"]
    assert [len(block.find_class("loss")) for block in blocks] == [0, 1, 1]
    assert SECOND.rstrip(".") in texts(blocks[1], "loss")[0]
    assert page.xpath("//mark/text()") == ["4711"]


def test_repeated_passages_go_to_their_blocks_in_turn():
    page = page_of(docx(p(FIRST) * 3), f"{FIRST}\n" * 3)
    assert [texts(block, "line") for block in page.find_class("block")] == [[FIRST]] * 3


def test_text_beside_an_empty_source_is_still_shown():
    assert texts(page_of(docx(""), FIRST), "line") == [FIRST]


def test_huge_sheet_is_cut_with_a_note(monkeypatch):
    monkeypatch.setattr(sections, "MOST_IN_SHEET", 60)
    page = page_of(workbook(worksheet(rows(*([f"crate {n}", n] for n in range(100))))))
    assert texts(page, "at") == ["S!A1:B25", "S!A26:B30"]
    assert texts(page, "note")[0].startswith("Not shown, to keep this page small: 70 rows, from S!A31 on.")
    assert texts(page.find(".//nav"), "share") == ["100%"]


def test_pages_past_the_budget_for_pictures_are_shown_as_text(monkeypatch):
    monkeypatch.setattr(images, "MOST_BYTES", 1)
    page = page_of(pdf(text(FIRST), text(SECOND)))
    assert page.xpath("//img/@alt") == ["p1"]
    assert texts(page, "source") == [SECOND]
    assert texts(page, "note") == ["The page is shown as text: there is no room for more pictures."]


def test_image_file_is_shown_as_a_page():
    assert page_of(saved(Image.new("L", (400, 200), "white"))).xpath("//figure/img/@alt") == ["p1"]


@needs_tesseract
def test_recognised_text_is_marked_on_both_sides():
    page = page_of(saved(picture()), ocr="auto")
    assert texts(page.find(".//nav"), "tag") == ["OCR"]
    assert page.find_class("box-ocr")


@pytest.mark.parametrize(
    ("given", "output", "cause"), [("absent.md", "page.html", "absent.md"), ("given.md", "given.md", "being read")]
)
def test_refusal_leaves_the_files_as_they_were(given, output, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "source.docx").write_bytes(docx(p(FIRST)))
    (tmp_path / "given.md").write_text(FIRST)
    assert main(["view", "source.docx", given, "-o", output]) == 2
    assert cause in capsys.readouterr().err
    assert (tmp_path / "given.md").read_text() == FIRST
    assert not (tmp_path / "page.html").exists()


def test_hidden_sheet_is_tagged_in_the_list_of_parts():
    page = page_of(workbook({"Open": worksheet(rows([1])), "Shut": worksheet(rows([2]))}, states={"Shut": "hidden"}))
    assert [texts(link, "tag") for link in page.find(".//nav")] == [[], ["hidden"]]


def test_run_of_missing_blocks_is_one_loss_that_marks_them_all():
    blocks = page_of(docx(p(FIRST) + p(SECOND) + p(THIRD)), FIRST).find_class("block")
    assert [block.get("class") for block in blocks] == ["block", "block lost", "block lost"]
    assert [len(block.find_class("loss")) for block in blocks] == [0, 1, 0]


def test_missing_row_is_marked_in_its_band():
    table = [[f"crate {n}", 1000 + n] for n in range(60)]
    given = "".join(f"{name} | {number}\n" for name, number in table if number != 1040)
    assert texts(page_of(workbook(worksheet(rows(*table))), given).find_class("lost")[0], "at") == ["S!A26:B50"]


def test_regions_are_drawn_with_their_order_and_labels():
    content = text("Harbour dues", size=18) + text(FIRST, y=140) + text(f"1. {SECOND}", y=180)
    page = page_of(pdf(content + text("Figure 2: The quay", y=400)))
    assert texts(page, "region") == ["1 heading", "2 paragraph", "3 list item", "4 caption"]
