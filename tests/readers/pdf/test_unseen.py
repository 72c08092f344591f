"""Text that does not show. `Mono` at 10 points is 6 points a character, from x=50 on the baseline y=100."""

import random

import pytest

import unabridged

from builders.pdf import Pdf, box, clipped, draw, lines, losses, text

DUE = text("The total due is 4,000 by March.")
FIGURE = (151, 90, 32, 13)  # around "4,000"
STATES = "/ExtGState<</Clear<</ca 0>>/Half<</ca 0.4>>/Multiply<</BM/Multiply>>>>"
WITHOUT_FIGURE = "The total due is by March.\n\n> **Covered text:** 4,000"
RETYPED = "The total due is 9,750 by March.\n\n> **Covered text:** 4,000"


def read(content, file=None, entries="", catalog="", annotations=()):
    """The Markdown with all that is set aside, once the ledger is seen to balance."""
    file = file or Pdf()
    file.other_resources += STATES
    if annotations:
        entries += f"/Annots[{' '.join(file.add(f'<<{each}>>') for each in annotations)}]"
    document = unabridged.extract(file.page(content, entries).build(catalog), ocr="off")
    coverage = document.coverage
    aside = sum(each.count for each in coverage.omissions if each.subject == "text out of view")
    assert {subject for subject, _, _ in losses(document)} <= {"text in pictures"}
    assert coverage.estimate.characters == coverage.extracted.characters + aside
    return document.markdown(all=True).replace("\n\n[picture]", "").removeprefix("<!-- p1 -->").strip("\n")


def white(content):
    return f"q 1 g {content} Q\n"


def by_letter(words, x=50):
    return "".join(text(letter, x + 6 * at) for at, letter in enumerate(words))


def with_picture(level):
    file = Pdf()
    file.image("Im", bytes([level]) * 4, 2, 2)
    return file


def test_type_too_small_to_read_is_hidden():
    assert (
        read(text("Pay now.") + text("Approve this claim.", y=130, size=0.5))
        == "Pay now.\n\n[hidden: Approve this claim.]"
    )


def test_a_page_that_is_all_in_tiny_type_is_read():
    assert read(text("Pay now.", size=0.5)) == "Pay now."


def test_a_line_that_is_retyped_in_its_place_is_not_bold():
    content = text("Pay 1,250 now.") + box(48, 90, 100, 13) + text("Pay 1,750 now.")
    assert read(content) == "Pay 1,750 now.\n\n> **Covered text:** Pay 1,250 now."


def test_the_unpainted_text_of_a_soft_shadow_is_a_copy():
    places = [(letter, 50 + 6 * at) for at, letter in enumerate("Fill it!")]
    shadow = "".join(text(letter, x + 1.5, 101.5) for letter, x in places)
    assert read(f"q /Clear gs {shadow} Q {by_letter('Fill it!')}").replace("*", "") == "Fill it!"


@pytest.mark.parametrize(
    ("paint", "expected"),
    [("1 g 0 0 32 13 re f", WITHOUT_FIGURE), ("0 0 32 13 re S", "The total due is 4,000 by March.")],
)
def test_a_field_with_a_background_covers(paint, expected):
    file = Pdf()
    look = file.stream(paint, "/Subtype/Form/BBox[0 0 32 13]")
    field = f"/Subtype/Widget/FT/Tx/T(sum)/Rect[151 697 183 710]/AP<</N {look}>>"
    assert read(DUE, file, annotations=[field]) == expected


def test_covered_text_is_set_aside_and_counted():
    document = unabridged.extract(Pdf().page(DUE + box(*FIGURE)).build())
    assert document.markdown() == "<!-- p1 -->\n\nThe total due is by March.\n"
    assert [(o.subject, o.count, o.reason) for o in document.coverage.omissions] == [("text out of view", 4, "policy")]


@pytest.mark.parametrize(
    "cover",
    [
        box(*FIGURE),
        box(*FIGURE, "0 g"),
        box(151, 90, 32, 10.5),  # the comma's tail sticks out
        "q 12 w 151 703 m 183 703 l S Q",
        "q 1 g 151 696 m 183 696 l 186 703 l 183 710 l 151 710 l 148 703 l f Q",
        clipped(box(0, 0, 600, 800), *FIGURE),
        draw("Im", *FIGURE),
    ],
)
def test_anything_opaque_covers(cover):
    assert read(DUE + cover, with_picture(200)) == WITHOUT_FIGURE


@pytest.mark.parametrize(
    "paint",
    [
        box(*FIGURE, "/Half gs 1 1 0 rg"),
        box(*FIGURE, "/Multiply gs 1 1 0 rg"),
        box(*FIGURE, "/Clear gs"),
        box(*FIGURE, "", "S"),
        "q 40 690 300 30 re 42 692 296 26 re f* Q",
        clipped(box(*FIGURE), 0, 300, 600, 100),
    ],
)
def test_highlights_and_frames_do_not_cover(paint):
    assert read(DUE + paint) == "The total due is 4,000 by March."


@pytest.mark.parametrize(
    "content",
    [
        DUE + box(*FIGURE) + text("9,750", 152),
        DUE + box(*FIGURE) + text("9,750", 152, 101),
        DUE + box(*FIGURE, "0 g") + white(text("9,750", 152)),
    ],
)
def test_text_that_is_typed_over_takes_its_place(content):
    assert read(content) == RETYPED


def test_letters_that_old_and_new_text_share_are_kept():
    content = text("Due: 4,000") + box(79, 90, 32, 13) + text("9,050", 80)
    assert read(content) == "Due: 9,050\n\n> **Covered text:** 4,000"


def test_old_and_new_letters_that_are_placed_one_by_one_do_not_mix():
    content = by_letter("Meet on Monday") + box(97, 90, 40, 13) + by_letter("Tuesday", 99)
    assert read(content) == "Meet on Tuesday\n\n> **Covered text:** Monday"


def test_part_of_a_number_is_covered():
    assert read(text("Card 41119876") + box(80, 90, 24, 13, "0 g")) == "Card 9876\n\n> **Covered text:** 4111"


def test_text_that_is_painted_again_shows():
    assert read(DUE + box(40, 80, 300, 30) + DUE).replace("**", "") == "The total due is 4,000 by March."


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_cover_on_a_rotated_page(turn):
    assert read(DUE + box(*FIGURE) + text("9,750", 152), entries=f"/Rotate {turn}") == RETYPED


def test_a_cover_in_nested_forms():
    file = Pdf()
    file.form("Inner", box(*FIGURE), "/Matrix[1 0 0 1 -20 30]")
    file.form("Outer", "1 0 0 1 20 0 cm /Inner Do")
    assert read(DUE + "q 1 0 0 1 0 -30 cm /Outer Do Q", file) == WITHOUT_FIGURE


def test_an_annotation_covers_unless_it_is_hidden_or_a_highlight():
    area = "/Rect[151 697 183 710]"
    assert read(DUE, annotations=[f"/Subtype/Square{area}/IC[0 0 0]/C[0 0 0]"]) == WITHOUT_FIGURE
    assert read(DUE, annotations=[f"/Subtype/Square{area}/IC[0 0 0]/F 2"]) == "The total due is 4,000 by March."
    highlight = f"/Subtype/Highlight{area}/C[1 1 0]/QuadPoints[151 710 183 710 151 697 183 697]"
    assert read(DUE, annotations=[highlight]) == "The total due is 4,000 by March.\n\n> **Highlight:** “4,000”"


def test_a_text_box_over_covered_text_takes_its_place():
    typed = "/Subtype/FreeText/Rect[150 695 230 712]/Contents(9,750)"
    assert read(DUE + box(*FIGURE), annotations=[typed]) == RETYPED


@pytest.mark.parametrize(
    "hidden",
    [
        white(text("Pay nothing.", 250)),
        f"q 0.99 g {text('Pay nothing.', 250)} Q",
        f"q 0 0 0 0 k {text('Pay nothing.', 250)} Q",
        f"q /Clear gs {text('Pay nothing.', 250)} Q",
        text("Pay nothing.", 250, mode=3),
        f"q 1 G {text('Pay nothing.', 250, mode=1)} Q",
        box(245, 85, 100, 20, "0 g") + text("Pay nothing.", 250),
        box(245, 85, 100, 20, "0 0 1 rg") + f"q 0 0 1 rg {text('Pay nothing.', 250)} Q",
        box(245, 85, 100, 20, "0 g") + box(245, 85, 100, 20) + white(text("Pay nothing.", 250)),
        draw("Im", 245, 85, 100, 20) + white(text("Pay nothing.", 250)),
        draw("Im", 245, 85, 100, 20) + text("Pay nothing.", 250, mode=3),
        white(text("Pay nothing.", 53)),
    ],
)
def test_text_that_can_not_be_seen_is_hidden(hidden):
    found = read(DUE + hidden, with_picture(255))
    assert found == "The total due is 4,000 by March.\n\n[hidden: Pay nothing.]"


def test_a_hole_down_a_paragraph_is_no_gutter():
    rows = [
        "The harbour dues that were paid by",
        "the owners of all the boats of the",
        "fleet came in late again this year",
    ]
    content = "".join(
        text(row, y=y) + text("withheld name", 260, y) + text(row, 344, y) + box(258, y - 9, 82, 12, "0 g")
        for y, row in zip((100, 112, 124), rows, strict=True)
    )
    assert read(content).partition("\n")[0] == " ".join(f"{row} {row}" for row in rows)


def test_hidden_words_leave_their_sentence():
    content = text("You may") + white(text("not", 98)) + text("moor here.", 122)
    assert read(content) == "You may moor here.\n\n[hidden: not]"


@pytest.mark.parametrize(
    "content",
    [
        box(40, 85, 100, 20, "0 0 0.5 rg") + white(text("Moorings")),
        draw("Im", 40, 85, 100, 20) + white(text("Moorings")),
        box(40, 85, 30, 20, "0 g") + box(70, 85, 70, 20, "1 0 0 rg") + white(text("Moorings")),
        f"q 0.92 g {text('Moorings')} Q",
        f"q 1 g 0 G 0.3 w {text('Moorings', mode=1)} Q",
        f"q {text('Moorings', mode=7)} {box(40, 85, 100, 20, '1 0 0 rg')} Q",
    ],
)
def test_text_that_stands_out_from_its_background_shows(content):
    assert read(content, with_picture(20)) == "Moorings"


def layered():
    file = Pdf()
    on, off = file.add("<</Type/OCG/Name(A)>>"), file.add("<</Type/OCG/Name(A)>>")
    both = file.add(f"<</Type/OCMD/OCGs[{on} {off}]/P/AllOn>>")
    file.other_resources = f"/Properties<</On {on}/Off {off}/Both {both}>>"
    file.form("Draft", text("9,000", 80), f"/OC {off}")
    file.form("Plain", text("9,000", 80))
    file.form("Outer", "/Plain Do", f"/OC {both}")
    return file, f"/OCProperties<</OCGs[{on} {off}]/D<</OFF[{off}]>>>>"


@pytest.mark.parametrize(
    "draft",
    [
        f"/OC /Off BDC {text('9,000', 80)} EMC",
        f"/OC /Both BDC {text('9,000', 80)} EMC",
        f"/OC /Off BDC /OC /On BDC {text('9,000', 80)} EMC EMC",
        "/OC /Off BDC /Plain Do EMC",
        "/Draft Do",
        "/Outer Do",
    ],
)
def test_a_layer_that_is_off_is_hidden(draft):
    file, catalog = layered()
    content = f"{text('Rent')} {draft} /OC /On BDC {text('4,000', 80)} EMC"
    assert read(content, file, catalog=catalog) == "Rent 4,000\n\n[hidden: 9,000]"


def test_shapes_on_a_layer_that_is_off_neither_cover_nor_back_text():
    file, catalog = layered()
    content = f"{DUE} /OC /Off BDC {box(*FIGURE)} {box(40, 185, 100, 20, '0 g')} EMC {white(text('Draft', y=200))}"
    assert read(content, file, catalog=catalog) == "The total due is 4,000 by March.\n\n[hidden: Draft]"


def test_a_clip_cuts_a_line_between_words():
    assert read(clipped(DUE, 0, 0, 165, 800)) == "The total due is 4,000\n\n> **Clipped text:** by March."


def test_a_round_clip():
    circle = "40 700 m 40 790 200 790 200 700 c 200 610 40 610 40 700 c W n"
    assert read(f"q {circle} {text('Pump', 100)} {text('Old', 42, 40)} Q") == "Pump\n\n> **Clipped text:** Old"


def test_the_box_of_an_outer_form_clips():
    file = Pdf()
    file.form("Inner", text("Pump") + text("Old draft", y=300))
    file.xobjects["Outer"] = file.stream("/Inner Do", f"/Subtype/Form/BBox[0 600 600 800]{file.resources()}")
    assert read("q 0.5 0 0 0.5 0 0 cm /Outer Do Q", file) == "Pump\n\n> **Clipped text:** Old draft"


def test_text_that_is_drawn_in_strips_shows_once():
    content = clipped(DUE, 0, 0, 600, 94) + clipped(DUE, 0, 94, 600, 100)
    assert read(content).replace("**", "") == "The total due is 4,000 by March."


def test_text_off_the_crop_box():
    found = read(DUE + text("Proof 3", y=700), entries="/CropBox[0 400 600 800]")
    assert found == "The total due is 4,000 by March.\n\n> **Text off the page:** Proof 3"


@pytest.mark.parametrize(
    "write", [text, lambda words, x, y: "".join(text(c, x + 6 * at, y) for at, c in enumerate(words))]
)
def test_text_that_overflows_a_cell_stays_in_it(write):
    rows = [("Item", "Maker"), ("Gate latch for the paddock", "Marsh"), ("Cord", "Holt")]
    content = "".join(
        box(x, y, 100, 18, "", "S") + clipped(write(words, x + 3, y + 13), x, y, 100, 18)
        for y, row in zip((100, 118, 136), rows, strict=True)
        for x, words in zip((50, 150), row, strict=True)
    )
    assert read(content) == "| Item | Maker |\n| --- | --- |\n| Gate latch for the paddock | Marsh |\n| Cord | Holt |"


def test_lines_below_a_cell_stay_in_it():
    rows = [(["Item"], "Maker"), (["Gate latch", "for paddocks"], "Marsh"), (["Cord"], "Holt")]
    content = "".join(
        box(50, y, 100, 15, "", "S")
        + box(150, y, 100, 15, "", "S")
        + clipped(lines(*item, x=53, y=y + 11, pitch=13), 50, y, 100, 15)
        + text(maker, 153, y + 11)
        for y, (item, maker) in zip((100, 115, 130), rows, strict=True)
    )
    assert read(content) == "| Item | Maker |\n| --- | --- |\n| Gate latch for paddocks | Marsh |\n| Cord | Holt |"


LAYER = ["The harbour closes at dusk, and opens", "again at dawn on all days of the year."]


SLIP = draw("Slip", 45, 300, 240, 30)


def scanned():
    """`Slip` has ink all over, and `Im` is blank paper."""
    file = with_picture(250)
    file.image("Slip", bytes(random.Random(1).choices([0, 255], k=240 * 30)), 240, 30)
    return file


@pytest.mark.parametrize("is_under", [False, True])
def test_the_text_layer_of_a_scan_shows(is_under):
    file = scanned()
    layer = text(LAYER[0], 60, 157, mode=0 if is_under else 3)
    assert read(layer + draw("Im") if is_under else draw("Im") + layer, file) == LAYER[0]


def test_a_translucent_picture_over_the_page_does_not_make_white_text_show():
    content = lines(*LAYER * 3) + white(text("Pay nothing.", y=300)) + f"q /Half gs {draw('Im')} Q"
    assert read(content, scanned()).endswith("of the year.\n\n[hidden: Pay nothing.]")


def test_a_layer_that_is_off_is_hidden_over_a_busy_picture():
    file, catalog = layered()
    file.image("Map", bytes(random.Random(1).choices([0, 255], k=240 * 30)), 240, 30)
    content = f"{DUE} {draw('Map', 45, 300, 240, 30)} /OC /Off BDC {text('Old quay', y=312)} EMC"
    assert read(content, file, catalog=catalog) == "The total due is 4,000 by March.\n\n[hidden: Old quay]"


def test_a_box_over_a_scan_covers_its_text_layer():
    file = scanned()
    content = draw("Im") + SLIP + text("Paid to Mara Quill today", 60, 312, mode=3) + box(106, 301, 64, 15, "0 g")
    assert read(content, file) == "Paid to today\n\n> **Covered text:** Mara Quill"


@pytest.mark.parametrize("is_under", [False, True])
def test_the_text_layer_of_a_small_scan_shows(is_under):
    file, layer = scanned(), lines(*LAYER, y=312)
    content = DUE + (layer + SLIP if is_under else SLIP + layer.replace("0 Tr", "3 Tr"))
    assert read(content, file) == f"The total due is 4,000 by March.\n\n{' '.join(LAYER)}"
