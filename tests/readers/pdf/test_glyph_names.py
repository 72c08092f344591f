import pytest

from unabridged import extract
from unabridged.layout.formulas import FontKind
from unabridged.limits import Limits
from unabridged.parsers.pdf import font_programs, glyph_names
from unabridged.parsers.pdf.library import LOCK, raw
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf.placed_glyphs import font_named, glyphs_at

from builders import fonts
from builders.pdf import Pdf, losses, text

TALL, SQUARE, LOW = (50, -200, 550, 750), (50, 0, 550, 500), (50, 0, 550, 300)


def read(program, codes, **font):
    """A line of prose, with some glyphs of an embedded font in it."""
    file = Pdf()
    fonts.embed(file, program, **font)
    file.fonts["Prose"] = file.add("<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>")
    line = f"BT /Prose 10 Tf 50 700 Td (It is written ) Tj /F 10 Tf <{codes}> Tj /Prose 10 Tf ( in the book.) Tj ET\n"
    return extract(file.page(line + text("More words stand here.", y=200, font="Prose")).build(), ocr="off")


def shown(document):
    assert document.coverage.status == "complete"
    return document.markdown().partition("It is written")[2].partition("in the book.")[0].strip()


def test_glyph_of_a_type_1_font_is_told_by_its_name():
    assert shown(read(fonts.type1({"check": SQUARE}, {88: "check"}), "58")) == "✓"


def test_encoding_of_the_pdf_counts_and_not_that_of_the_font():
    program = fonts.type1({"check": SQUARE, "maltesecross": TALL}, {88: "check", 89: "maltesecross"})
    assert shown(read(program, "58", differences="88/maltesecross")) == "✠"


def test_glyph_of_a_cff_font_is_told_by_its_name():
    assert shown(read(fonts.cff({"dollarsign": TALL, "check": LOW}), "21", differences="33/dollarsign")) in ("$", r"\$")


def test_glyph_of_a_truetype_font_is_told_by_its_name():
    assert shown(read(fonts.truetype({"uni20AC": TALL, "section": LOW}), "00010002")) == "€§"


def test_ligature_is_spelled_out():
    assert shown(read(fonts.cff({"T_h": TALL, "e": LOW}), "0165", differences="1/T_h 101/e")) == "The"


def test_glyphs_with_the_same_ink_are_not_guessed_between():
    document = read(fonts.cff({"check": SQUARE, "maltesecross": SQUARE}), "21", differences="33/check")
    assert "written \ufffd in" in document.markdown()
    assert losses(document)


def test_code_that_is_stored_as_unicode_is_put_right():
    program = fonts.type1({"section": TALL}, {120: "section"})
    document = read(program, "78", base="ABCDEF+CMSY10", meanings={120: "x"})
    assert shown(document).strip("$") in ("§", r"\S")


@pytest.mark.parametrize("name", ["CMSY10", "AdvMathSymb"])
def test_font_of_tex_without_names_is_read_by_its_encoding(name):
    document = read(fonts.cff({"C120": TALL}), "01", base=name, differences="1/C120")
    assert shown(document).strip("$") in ("§", r"\S")


def test_letter_that_word_stores_twice_is_read_once():
    document = read(fonts.truetype({"one": TALL}, has_names=False), "00010001", meanings={1: "𝐿𝐿"})
    assert shown(document) in ("𝐿𝐿", "$LL$")


def test_letter_that_word_stores_as_its_neighbour_is_put_right():
    boxes = {f"g{number}": {1837: TALL, 1848: LOW}.get(number) for number in range(1, 1849)}
    program = fonts.truetype(boxes, has_names=False)
    document = read(program, "072d0738", base="CambriaMath", meanings={1837: "𝐾𝐾", 1848: "𝐾𝐾"})
    assert shown(document) in ("𝐾𝑉", "$KV$")


@pytest.mark.parametrize(
    "program", [fonts.type1({"check": LOW}, {}), fonts.cff({"check": LOW}), fonts.truetype({"check": LOW})], ids=len
)
def test_damaged_font_has_no_names(program):
    assert font_programs.read(program).matching((0.05, 0, 0.55, 0.3)) == ["check"]
    assert font_programs.read(program[: len(program) // 3]).matching((0.05, 0, 0.55, 0.3)) == []


def test_subroutines_that_multiply_are_given_up():
    calls = [[*[depth - 106, "callgsubr"] * 20, "return"] for depth in range(9)]
    program = fonts.cff({"check": [-107, "callgsubr"]}, [*calls, ["return"]])
    assert font_programs.read(program).ink("check") is None


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("summationdisplay", "∑"),
        ("uniontext", "⋃"),
        ("parenleftbig", "("),
        ("bracerightbig4", "}"),
        ("radicalBig", "√"),
        ("bracketlefttp", "⎡"),
        ("hatwidest", "ˆ"),
        ("lessorequalslant", "⩽"),
        ("Rbbb", "ℝ"),
        ("Acal", "𝒜"),
        ("sevenoldstyle", "7"),
        ("f_f_i.liga", "ffi"),
        ("g89", ""),
        ("uniE000", ""),
    ],
)
def test_meaning_of_a_name(name, meaning):
    assert glyph_names.by_name(name) == meaning


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("ABCDEF+CMEX10", FontKind.EXTENSION),
        ("CMSY7", FontKind.CALLIGRAPHIC),
        ("MSBM10", FontKind.BLACKBOARD),
        ("EUFM10", FontKind.FRAKTUR),
        ("CambriaMath", FontKind.MATH),
        ("rtxmi", FontKind.MATH),
        ("Times-Italic", FontKind.TEXT),
    ],
)
def test_kind_of_a_font(name, kind):
    assert font_named(name).kind is kind


@pytest.mark.parametrize(("mark", "lines"), [("/Span<</ActualText(\\050)>>", 3), ("/P<</MCID 0>>", 1)])
def test_bracket_has_the_ink_of_the_pieces_under_its_actual_text(mark, lines):
    file = Pdf()
    fonts.embed(file, fonts.cff({"parenleft": (50, 0, 550, 1000)}), differences="40/parenleft")
    data = file.page(f"{mark} BDC {''.join(text('(', y=y, font='F') for y in (100, 110, 120))} EMC").build()
    with LOCK:
        document = raw.FPDF_LoadMemDocument(data, len(data), None)
        page = Page(document, 0, Limits())
        page.read_text(set())
        [glyph] = glyphs_at(page, page.characters, [0])
        page.close()
        raw.FPDF_CloseDocument(document)
    assert glyph.bottom - glyph.top == pytest.approx(10 * lines, abs=0.1)
