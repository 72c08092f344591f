import pytest

import unabridged
from unabridged.model import Gap, Omission, Paragraph, Reason, Unit
from unabridged.readers.pdf.glyphs import apportioned

from builders.pdf import Pdf, lines, losses, text

CAUSE = "the font does not say which characters its glyphs stand for"
ADVICE = "read it with --ocr auto"
GOOD = "The harbour board met on the first of May. " * 2


def with_type3(shapes, content):
    file = Pdf()
    file.type3_font("Odd", shapes)
    return unabridged.extract(file.page(content).build(), ocr="off")


def test_a_page_of_unmapped_glyphs_gives_no_rubbish():
    document = with_type3(dict(zip("ABCDEFG", "Harpoge", strict=True)), text("ABCDEFG ABC", font="Odd"))
    assert document.markdown() == f"<!-- p1 -->\n\n[not read: page of unmapped glyphs: {CAUSE}; {ADVICE}]\n"
    assert losses(document) == [("page of unmapped glyphs", 1, "pages"), ("unmapped text", 10, "glyphs")]
    assert document.coverage.status == "shallow"
    assert not document.coverage.unexplained.weight


def test_a_few_unmapped_glyphs_are_marked_and_counted():
    content = text(GOOD) + text("x", y=200) + text("\2\3", 56, 200, font="Odd") + text("y", 68, 200)
    document = with_type3({"\2": "a", "\3": "b"}, content)
    assert document.markdown() == (
        f"<!-- p1 -->\n\n{GOOD.strip()}\n\nx\ufffdy\n\n[degraded: unmapped text (2 glyphs): {CAUSE}; {ADVICE}]\n"
    )
    assert document.coverage.status == "partial"


def test_a_window_that_shows_an_unmapped_glyph_counts_it():
    rows = (text(GOOD, y=y) + text("\2", 566, y, font="Odd") for y in (100, 300))
    blocks = with_type3({"\2": "a"}, "".join(rows)).parts[0].blocks()
    assert [block.omission.count if isinstance(block, Gap) else "text" for block in blocks] == ["text", 1, "text", 1]


def test_private_use_is_no_meaning():
    file = Pdf()
    file.mapped_font("Odd", {"a": "\ue001", "b": "\U000f0001", "c": "\ufffd"})
    document = unabridged.extract(file.page(text("abc", font="Odd")).build(), ocr="off")
    assert losses(document)[0] == ("page of unmapped glyphs", 1, "pages")
    assert document.markdown().isascii()


def test_codes_whose_glyphs_have_the_shapes_of_ascii_are_read():
    document = with_type3({letter: letter for letter in "Harpon"}, text("Harpoon", font="Odd"))
    assert document.markdown() == "<!-- p1 -->\n\nHarpoon\n"
    assert document.coverage.status == "complete"
    assert "read as ASCII" in document.coverage.notices[0]


def test_capitals_addressed_by_glyph_do_not_pass_for_figures():
    file = Pdf()
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
    inner = file.add(f"<</Type/Font/Subtype/CIDFontType2/BaseFont/Arial{system}/DW 600>>")
    file.fonts["Odd"] = file.add(f"<</Type/Font/Subtype/Type0/Encoding/Identity-H/DescendantFonts[{inner}]>>")
    document = unabridged.extract(file.page(text("\x006\x007\x002\x003", font="Odd")).build(), ocr="off")
    assert losses(document)[0] == ("page of unmapped glyphs", 1, "pages")


def test_private_codes_of_the_symbol_font_are_known():
    file = Pdf()
    file.mapped_font("Sym", {"a": "\uf0b7", "b": "\uf0b3"}, base="Symbol-Subset")
    content = text("a", font="Sym") + text("Depth", 62) + text("b", 98, font="Sym") + text("4 m", 110)
    document = unabridged.extract(file.page(content).build(), ocr="off")
    assert document.markdown() == "<!-- p1 -->\n\n- Depth ≥ 4 m\n"
    assert document.coverage.status == "complete"


def items(first, second):
    return text(first, font="Odd") + text("Tar", 62) + text(second, y=112, font="Odd") + lines("Rope", x=62, y=112)


def test_one_unmapped_sign_before_every_item_is_a_bullet():
    document = with_type3({"\2": "o"}, items("\2", "\2"))
    assert document.markdown() == "<!-- p1 -->\n\n- Tar\n- Rope\n"
    assert document.coverage.status == "complete"


def test_different_signs_before_items_may_be_ticks_and_are_not_made_bullets():
    assert losses(with_type3({"\2": "o", "\3": "x"}, items("\2", "\3"))) == [("unmapped text", 2, "glyphs")]


@pytest.mark.parametrize("code", ["\r", "\t", "\x0c", "Z"])
def test_an_unmapped_ligature_inside_a_word_is_found(code):
    content = text(GOOD) + text("re", y=200) + text(code, 62, 200, font="Odd") + text("ux", 68, 200)
    document = with_type3({code: "l"}, content)
    assert "re\ufffdux" in document.markdown()
    assert losses(document) == [("unmapped text", 1, "glyphs")]


def test_no_share_of_unmapped_glyphs_follows_the_last_block_that_shows_one():
    total = Gap(Omission("unmapped text", Reason.DEGRADED, 1, Unit.GLYPHS))
    blocks = apportioned([Paragraph("x\ufffd"), Paragraph("after"), Paragraph("more"), total])
    assert blocks == [Paragraph("x\ufffd"), total, Paragraph("after"), Paragraph("more")]


def test_actual_text_in_a_form_keeps_its_place():
    file = Pdf()
    file.form("Page", text("The o") + f"/Span<</ActualText(ff)>>BDC {text('X', 80)} EMC " + text("er stands.", 86))
    document = unabridged.extract(file.page("0.8 0 0 0.8 30 -40 cm /Page Do").build())
    assert document.markdown() == "<!-- p1 -->\n\nThe offer stands.\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
@pytest.mark.parametrize("meaning", ["𠮷", "a𠮷田😀", "🇩🇪"])
def test_actual_text_past_the_basic_plane_is_kept(meaning, encoding):
    marked = f"/Span<</ActualText<{meaning.encode(encoding).hex()}>>>BDC {text('X', 86)} EMC "
    document = unabridged.extract(Pdf().page(text("Name: ") + marked + text("ta", 92)).build())
    assert document.markdown() == f"<!-- p1 -->\n\nName: {meaning}ta\n"
    assert document.coverage.status == "complete"
