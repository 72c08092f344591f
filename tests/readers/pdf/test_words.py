import io

import pytest

from unabridged.coverage.tally import letters
from unabridged.layout.geometry import Rule
from unabridged.layout.text import line_text, written
from unabridged.options import Options
from unabridged.parsers.pdf import Pdf as Container
from unabridged.parsers.pdf.library import without_surrogates
from unabridged.readers.pdf.text_layers import read_layers
from unabridged.source import Source

from builders.pdf import Pdf, lines, pdf, text


def seen(file):
    """The layers of the first page, once it is checked that they hold the letters that the census counts."""
    container = Container(Source(io.BytesIO(file), "", Options()))
    with container.page(0) as page:
        found = read_layers(container, page).layers
        words = "".join(word for layer in found for line in layer.lines for word in line.words)
        assert letters(words) == letters(without_surrogates(page.characters))
    return found


def texts(file):
    return [line_text(line) for line in seen(file)[0].lines]


def marked(file):
    words, spans = written(seen(file)[0].lines)
    return [(words[span.start : span.end], span.value or span.mark) for span in spans]


def in_font(meanings, content):
    file = Pdf()
    file.mapped_font("Odd", meanings)
    return file.page(content).build()


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("Helvetica-Bold", ["bold"]),
        ("ABCDEF+MinionPro-BoldIt", ["bold", "italic"]),
        ("CMTI10", ["italic"]),
        ("Consolas", ["code"]),
        ("MonotypeCorsiva", []),
    ],
)
def test_a_fonts_name_gives_its_look(name, marks):
    file = Pdf()
    file.mapped_font("Plain", {"a": "a"}, "Times-Roman")
    file.mapped_font("Odd", {"a": "a"}, name, space=300)
    file.page(text("Pay", font="Plain") + text("at once", 74, font="Odd"))
    assert marked(file.build()) == [("at once", mark) for mark in marks]


def test_stroked_text_is_bold():
    assert marked(pdf(text("Pay") + text("now", 74, mode=2))) == [("now", "bold")]


def test_indexes_are_glued_words():
    content = text("Area 12") + text("3", 92, 96, 6) + text(" of H", 95.6) + text("2", 125.6, 102, 6) + text("O", 129.2)
    assert texts(pdf(content)) == ["Area 123 of H2O"]
    assert marked(pdf(content)) == [("3", "superscript"), ("2", "subscript")]


@pytest.mark.parametrize("pitch", [6, 8, 10])
def test_letters_placed_one_by_one_are_words(pitch):
    content = "".join(text(letter, 50 + pitch * at) for at, letter in enumerate("HARBOUR DUES") if letter != " ")
    assert texts(pdf(content)) == ["HARBOUR DUES"]


def test_single_letters_with_spaces_stay_apart():
    assert texts(pdf(text("grades A B C D"))) == ["grades A B C D"]


def test_cells_parted_only_by_character_spacing_are_two_words():
    content = "BT /Mono 10 Tf 50 700 Td (12) Tj 40 Tc (34) Tj 0 Tc ET BT /Mono 10 Tf 114 700 Td (56) Tj ET"
    assert texts(pdf(content)) == ["123 456"]


def test_an_accent_that_stands_over_no_letter_stays():
    assert texts(in_font({"A": "´"}, text("itAs", font="Odd"))) == ["it´s"]


def test_an_accent_is_composed_with_its_letter():
    content = "BT /Odd 10 Tf 50 700 Td [(cafA) 600 (e)] TJ ET"
    assert texts(in_font({"A": "´"}, content)) == ["café"]


@pytest.mark.parametrize(("across", "down"), [(0.3, 0), (1.5, 1.5)])
def test_overprinted_text_stands_once_and_is_bold(across, down):
    rows = [f"Row {'x' * count}" for count in range(1, 9)]
    file = pdf(lines(*rows) + lines(*rows, x=50 + across, y=100 + down))
    assert texts(file) == rows
    assert marked(file) == [(" ".join(rows), "bold")]


@pytest.mark.parametrize(
    ("logical", "shown"),
    [
        ("שלום עולם", "םלוע םולש"),
        ("בשנת 2024, היה (טוב) מאוד.", ".דואמ (בוט) היה ,2024 תנשב"),
        ("ספר של New York Times הגיע", "עיגה New York Times לש רפס"),
        ("They said שלום עולם to us all", "They said םלוע םולש to us all"),
        ("نسبة 12.5% فقط", "طقف 12.5% ةبسن"),
    ],
)
def test_right_to_left_text_is_in_logical_order(logical, shown):
    codes = {sign: chr(33 + at) for at, sign in enumerate(sorted(set(shown) - {" "}))} | {" ": " "}
    content = text("".join(map(codes.get, shown)), font="Odd")
    assert texts(in_font({code: sign for sign, code in codes.items()}, content)) == [logical]


@pytest.mark.parametrize(
    ("ligature", "word"),
    [("لا", "سلام"), ("\ufefc", "سلام"), ("لم", "سلمم"), ("\ufc42", "سلمم"), ("في", "سفيم"), ("\ufc32", "سفيم")],
)
def test_an_arabic_ligature_keeps_its_order(ligature, word):
    assert texts(in_font({"a": "\ufee1", "b": ligature, "c": "\ufeb3"}, text("abc", font="Odd"))) == [word]


def test_text_on_its_side_is_a_second_pane():
    main, side = seen(
        pdf(lines("The harbour board", "met in May") + "0 1 -1 0 800 0 cm " + text("Draft copy", 300, 40))
    )
    assert [line_text(line) for line in side.lines] == ["Draft copy"]
    assert (main.width, side.width) == (600, 800)
    assert side.shown(side.lines[0].box) == pytest.approx((32, 440, 42, 500), abs=2)


def test_strokes_and_shading_are_rules_and_curves_are_artwork():
    drawing = "50 600 m 250 600 l S .8 g 50 500 100 20 re f 1 g 0 0 99 99 re f 300 300 m 350 400 400 400 450 300 c S"
    [layer] = seen(pdf(text("Dues") + drawing))
    assert layer.horizontal_rules[0] == pytest.approx(Rule(200, 50, 250), abs=1)
    assert sorted(layer.vertical_rules) == [Rule(50, 280, 300, True), Rule(150, 280, 300, True)]
    assert len(layer.artwork) == 1


def test_links_mark_their_words_unless_they_spell_out_the_target():
    file = Pdf()
    links = [
        "/Rect[72 696 130 710]/A<</S/URI/URI(https://example.org/dues)>>",
        "/Rect[50 684 120 696]/A<</S/URI/URI(https://example.org/)>>",
        "/Rect[50 672 80 684]/Dest[1/Fit]",
    ]
    annotations = "".join(f"<</Subtype/Link{link}>>" for link in links)
    file.page(lines("See the dues at", "example.org or", "below"), f"/Annots[{annotations}]").page(text("Two"))
    assert marked(file.build()) == [("the dues", "https://example.org/dues"), ("below", "#p2")]


def test_structure_tags_come_through_the_role_map():
    file = Pdf()
    content = f"/P<</MCID 0>>BDC {text('Dues')} EMC /Artifact BMC {text('Page 1', y=700)} EMC"
    file.page(content, "/StructParents 0")
    root, heading = file.upcoming(), file.upcoming(2)
    file.add(f"<</Type/StructTreeRoot/K[{heading}]/RoleMap<</Rubric/H2>>/ParentTree<</Nums[0[{heading}]]>>>>")
    file.add(f"<</Type/StructElem/S/Rubric/P {root}/Pg {file.pages[0]}/K 0>>")
    [layer] = seen(file.build(f"/MarkInfo<</Marked true>>/StructTreeRoot {root}"))
    assert [line.styles[0].tag for line in layer.lines] == ["H2", "Artifact"]


def test_a_font_with_room_for_tall_brackets_keeps_its_size():
    file = Pdf()
    descriptor = file.add("<</FontName/Courier/Flags 32/Ascent 3117/Descent -2464/FontBBox[0 -2464 600 3117]>>")
    widths = f"/FirstChar 32/LastChar 126/Widths[{'600 ' * 95}]"
    file.fonts["Tall"] = file.add(f"<</Type/Font/Subtype/TrueType/BaseFont/Tall{widths}/FontDescriptor {descriptor}>>")
    [line] = seen(file.page(text("Spin the tubes", font="Tall")).build())[0].lines
    assert (line.size, line.top, line.bottom) == (10, 90.5, 102.5)


def with_gaps(*parts):
    """A line whose strings are parted by gaps, in hundredths of an em."""
    shown = " ".join(f"({part})" if isinstance(part, str) else str(-10 * part) for part in parts)
    return pdf(f"BT /Mono 10 Tf 50 700 Td [{shown}] TJ ET")


def test_the_words_of_a_tightly_justified_line_are_parted():
    file = with_gaps("high", 11, "frequency", 11, "control", 11, "lines,", 11, "or", 11, "interfaces")
    assert texts(file) == ["high frequency control lines, or interfaces"]


def test_kerning_does_not_part_a_long_word():
    assert texts(with_gaps("internat", 8, "ionali", 11, "sation of the trade")) == ["internationalisation of the trade"]


def test_letter_spaced_words_stay_whole_however_their_letters_are_kerned():
    gaps = [24, 24, 34, 24, 16, 24, 24, 24, 34, 24, 16, 34, 24]
    parts = [part for pair in zip("ANNUAL REPORT", gaps, strict=True) for part in pair]
    assert texts(with_gaps(*parts)) == ["ANNUAL REPORT"]


def test_two_slashes_that_are_drawn_one_by_one_are_not_one_in_bold():
    assert texts(pdf(text("http:") + text("/", 80) + text("/", 82.3) + text("quay", 88.3))) == ["http://quay"]


def test_a_row_of_macrons_over_a_name_is_an_overline():
    content = "BT /Odd 10 Tf 50 700 Td [(AA) 1200 (CS)] TJ ET"
    assert texts(in_font({"A": "¯"}, content)) == ["C\u0305S\u0305"]


def test_small_words_in_a_cell_of_their_own_are_no_superscript():
    assert marked(pdf(text("Upstream products") + text("Corporate", 200, 97, 8))) == []


def test_a_label_that_is_centred_beside_two_lines_lends_its_baseline_to_neither():
    page = text("Warning", y=106) + lines("Keep the gate shut", "at high water", x=102)
    assert [(line.text, line.baseline) for line in seen(pdf(page))[0].lines] == [
        ("Warning", 106),
        ("Keep the gate shut", 100),
        ("at high water", 112),
    ]
