import pytest

import unabridged

from builders.pdf import Pdf, draw, lines, pdf, text

FULL = "The harbour board met on the first of May and"
ALSO_FULL = "Agreed that all of the moorings be renewed by"


def body(file):
    document = unabridged.extract(file)
    assert document.coverage.status == "complete"
    assert document.coverage.extracted.characters == document.coverage.estimate.characters
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


def test_each_page_is_a_part_under_its_address():
    document = unabridged.extract(pdf(text("One"), text("Two")))
    assert document.markdown() == "<!-- p1 -->\n\nOne\n\n<!-- p2 -->\n\nTwo\n"
    assert [(part.name, part.kind) for part in document.parts] == [("p1", "page"), ("p2", "page")]
    assert document.coverage.estimate.pages == document.coverage.extracted.pages == 2
    assert "pdfium" in document.coverage.independence


@pytest.mark.parametrize("pitch", [12, 24])
def test_wrapped_lines_are_one_paragraph(pitch):
    assert body(pdf(lines(FULL, ALSO_FULL, "June.", pitch=pitch))) == f"{FULL} {ALSO_FULL} June.\n"


def test_space_between_lines_parts_paragraphs():
    assert body(pdf(lines(FULL, ALSO_FULL, "", FULL, ALSO_FULL))) == f"{FULL} {ALSO_FULL}\n\n{FULL} {ALSO_FULL}\n"


def test_an_indent_starts_a_paragraph():
    assert body(pdf(lines(FULL, ALSO_FULL, "   " + FULL[:-4], ALSO_FULL))) == (
        f"{FULL} {ALSO_FULL}\n\n{FULL[:-4]} {ALSO_FULL}\n"
    )


def test_a_short_line_ends_a_paragraph():
    assert body(pdf(lines(FULL, "rose.", FULL, "sat."))) == f"{FULL} rose.\n\n{FULL} sat.\n"


def test_a_change_of_size_ends_a_paragraph():
    assert body(pdf(text(FULL, y=86, size=13) + lines(ALSO_FULL, "June."))) == f"# {FULL}\n\n{ALSO_FULL} June.\n"


def test_an_address_keeps_its_lines():
    assert body(pdf(lines("Harbour Office", "North Quay", "Wick"))) == "Harbour Office  \nNorth Quay  \nWick\n"


def test_rows_of_a_table_keep_their_lines():
    rows = [("oak plank", "12"), ("larch post", "30"), ("pine batten", "45")]
    cells = (text(item, y=100 + 12 * at) + text(count, 400, 100 + 12 * at) for at, (item, count) in enumerate(rows))
    assert body(pdf("".join(cells))) == "oak plank 12  \nlarch post 30  \npine batten 45\n"


def test_a_row_that_is_spaced_out_within_one_string_keeps_its_line():
    rows = ["oak plank" + " " * 30 + "sawn", "elm board" + " " * 30 + "hewn"]
    assert body(pdf(lines(*rows))) == "oak plank sawn  \nelm board hewn\n"


def test_bullets_nest_by_their_indent():
    content = lines("• " + FULL, "  Rose at noon", "    • Tea", "• Close")
    assert body(pdf(content)) == f"- {FULL} Rose at noon\n  - Tea\n- Close\n"


def test_numbers_are_labels_and_count_as_text():
    assert body(pdf(lines("9. Moorings", "10. Dues", "(a) Boats"))) == "9. Moorings\n10. Dues\n- (a) Boats\n"


def test_a_number_that_wraps_to_the_start_of_a_line_is_no_item():
    assert body(pdf(lines(ALSO_FULL, "12. Nobody objected."))) == f"{ALSO_FULL} 12. Nobody objected.\n"


@pytest.mark.parametrize(
    ("head", "tail", "word"),
    [
        ("moor-", "ings", "moorings"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("harbour-", "board", "harbour-board"),
        ("out-of-", "date", "out-of-date"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_goes_unless_it_is_the_words_own(head, tail, word):
    assert body(pdf(lines(f"{FULL} {head}", f"{tail} too."))) == f"{FULL} {word} too.\n"


def test_a_word_broken_over_two_columns_is_mended():
    content = lines("They all sat down and", "then spoke of moor-") + lines("ings at length.", x=320)
    assert body(pdf(content)) == "They all sat down and then spoke of moorings at length.\n"


def test_a_superscript_does_not_break_its_line():
    content = text("As agreed") + text("2", 104, 95, size=6) + text(", we rose.", 107.6)
    assert body(pdf(content)) == "As agreed<sup>2</sup>, we rose.\n"


def test_chinese_lines_join_without_a_space():
    file = Pdf()
    file.mapped_font("Han", {"a": "港", "b": "口"})
    assert body(file.page(lines("ab" * 8, "ab", font="Han")).build()) == "港口" * 9 + "\n"


def test_ligatures_are_expanded():
    file = Pdf()
    file.mapped_font("Lig", {"X": "ﬃ"})
    assert body(file.page(text("oXce", font="Lig")).build()) == "office\n"


def test_characters_past_the_basic_plane_shift_no_box():
    file = Pdf()
    file.mapped_font("Math", {"x": "𝑥"})
    file.page(text("xxxxxxxx", font="Math") + text("Next", 200, 300))
    assert body(file.build()) == "𝑥" * 8 + "\n\nNext\n"
    _, second = unabridged.extract(file.build()).parts[0].blocks()
    assert second.locator == pytest.approx((200, 292, 224, 302), abs=2)


def test_a_box_is_measured_on_the_page_as_it_is_shown():
    [block] = unabridged.extract(Pdf().page(text("Next", 200, 300), "/Rotate 90").build()).parts[0].blocks()
    assert block.locator == pytest.approx((498, 200, 508, 224), abs=2)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 800 0", "-1 0 0 -1 600 800", "0 -1 1 0 -200 800"])
def test_turned_text_reads_in_order(matrix, rotation):
    content = f"{matrix} cm " + lines(FULL, ALSO_FULL, "June.", y=300)
    assert body(Pdf().page(content, f"/Rotate {rotation}").build()) == f"{FULL} {ALSO_FULL} June.\n"


def test_text_inside_a_form_object_is_read():
    file = Pdf()
    file.form("Inner", text("Within"))
    assert body(file.page(draw("Inner", 0, 799, 1, 1)).build()) == "Within\n"


def japanese(encoding, runs):
    """In a font that the file does not hold, and that the machine may lack too."""
    file = Pdf()
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</Flags 4>>"
    inner = file.add(f"<</Type/Font/Subtype/CIDFontType0/BaseFont/HeiseiMin-W3{system}>>")
    file.fonts["Min"] = file.add(f"<</Type/Font/Subtype/Type0/Encoding/{encoding}/DescendantFonts[{inner}]>>")
    content = "".join(f"BT /Min 10 Tf {x} 700 Td <{words.encode('utf-16-be').hex()}> Tj ET\n" for x, words in runs)
    return file.page(content).build()


def test_vertical_writing_joins_from_right_to_left():
    file = japanese("UniJIS-UCS2-V", [(400, "港の会議は五月一日に開かれ"), (386, "昼に終わった。")])
    assert body(file) == "港の会議は五月一日に開かれ昼に終わった。\n"


def test_characters_placed_one_by_one_need_no_installed_font():
    assert body(japanese("UniJIS-UCS2-H", zip(range(100, 140, 10), "港の会議", strict=True))) == "港の会議\n"
