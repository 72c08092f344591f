import pytest

import unabridged

from builders.pdf import Pdf, text

# Each is drawn from the bottom left corner of a frame of 10 points.
SQUARE = "0 0 10 10 re S "
TICK = "2 5 m 4 2 l 9 9 l S "
CROSS = "0 0 m 10 10 l S 0 10 m 10 0 l S "


def disc(radius):
    low, high, near, far = 5 - radius, 5 + radius, 5 - 0.55 * radius, 5 + 0.55 * radius
    return (
        f"{high} 5 m {high} {far} {far} {high} 5 {high} c {near} {high} {low} {far} {low} 5 c "
        f"{low} {near} {near} {low} 5 {low} c {far} {low} {high} {near} {high} 5 c "
    )


CIRCLE = disc(5) + "S "
FOUR_BARS = "0 0 10 .5 re f 0 9.5 10 .5 re f 0 0 .5 10 re f 9.5 0 .5 10 re f "
TWO_FILLS = "0 0 10 10 re f 1 g .7 .7 8.6 8.6 re f 0 g "


def at(drawing, x=50, y=100):
    return f"q 1 0 0 1 {x} {799 - y} cm .5 w {drawing} Q\n"


def options(*drawings):
    labels = ["Kitchen", "Piano", "Stage"]
    return "".join(at(drawn, y=100 + 30 * n) + text(labels[n], 66, 100 + 30 * n) for n, drawn in enumerate(drawings))


def read(content, entries="", file=None):
    document = unabridged.extract((file or Pdf()).page(content, entries).build())
    assert document.coverage.status == "complete"
    assert document.coverage.estimate.characters == document.coverage.extracted.characters
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


def ruled(xs, ys):
    level = "".join(f"{xs[0]} {800 - y} m {xs[-1]} {800 - y} l S " for y in ys)
    return level + "".join(f"{x} {800 - ys[0]} m {x} {800 - ys[-1]} l S " for x in xs)


@pytest.mark.parametrize(
    ("empty", "marked", "sign"),
    [
        (SQUARE, SQUARE + TICK, "☑"),
        (SQUARE, TICK + SQUARE, "☑"),
        (SQUARE, "0 0 10 10 re " + TICK, "☑"),
        (SQUARE, SQUARE + "2 5 m 4 2 l S 4 2 m 9 9 l S", "☑"),
        (SQUARE, SQUARE + "1 6 m 4 1 l 14 15 l S", "☑"),
        (SQUARE, SQUARE + "1 5 m 4 1 l 9 8 l 8 9 l 4 3 l 2 6 l f", "☑"),
        (SQUARE, SQUARE + "2 2 6 6 re f", "☑"),
        (SQUARE, SQUARE + "1 1 8 8 re f", "☑"),
        (SQUARE, SQUARE + "1 1 m 9 9 l S", "☑"),
        (SQUARE, SQUARE + CROSS, "☒"),
        (SQUARE, "0 .46 1 rg 0 0 10 10 re f 1 G " + TICK, "☑"),
        (SQUARE + TICK + "1 g .5 .5 9 9 re f", SQUARE + TICK, "☑"),
        (SQUARE + "1 G " + TICK, SQUARE + TICK, "☑"),
        (FOUR_BARS, FOUR_BARS + TICK, "☑"),
        (TWO_FILLS, TWO_FILLS + CROSS * 6, "☒"),
        ("0 0 10 10 re 1 1 8 8 re f* ", "0 0 10 10 re 1 1 8 8 re f* " + TICK, "☑"),
        (CIRCLE, CIRCLE + disc(3) + "f", "☑"),
        (CIRCLE, CIRCLE + CROSS, "☒"),
        (CIRCLE, "0 0 1 rg " + disc(5) + "f 1 g " + disc(2) + "f", "☑"),
        (SQUARE, SQUARE + "BT /Mono 10 Tf 2 2 Td (X) Tj ET", "[X]"),
    ],
)
def test_a_drawn_box_keeps_its_state(empty, marked, sign):
    assert read(options(marked, empty)) == f"{sign} Kitchen\n\n☐ Piano\n"


def test_a_flattened_field_has_a_glyph_for_its_tick():
    file = Pdf()
    file.fonts["Zapf"] = file.add("<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>")
    file.form("On", SQUARE + "BT /Zapf 8 Tf 1.5 2 Td (4) Tj ET")
    assert read(options("/On Do", SQUARE), file=file) == "☑ Kitchen\n\n☐ Piano\n"


def test_a_tick_is_drawn_over_the_glyph_of_a_box():
    file = Pdf()
    file.mapped_font("Boxes", {"O": "☐"})
    box = "BT /Boxes 14 Tf 1 1 Td (O) Tj ET "
    assert read(options(box + TICK, box), file=file) == "☑ Kitchen\n\n☐ Piano\n"


def test_a_box_that_is_ticked_with_a_pen_is_not_empty():
    file = Pdf()
    pen = file.add("<</Subtype/Ink/Rect[50 699 62 711]/InkList[[52 704 54 701 61 710]]>>")
    document = unabridged.extract(file.page(options(SQUARE, SQUARE), f"/Annots[{pen}]").build())
    assert document.markdown() == "<!-- p1 -->\n\n☑ Kitchen\n\n☐ Piano\n\n[picture: drawn on the page]\n"


def test_the_box_under_a_field_has_one_sign():
    file = Pdf()
    field = file.add("<</Subtype/Widget/FT/Btn/T(a)/AS/Yes/Rect[50 699 60 709]>>")
    assert read(options(SQUARE), f"/Annots[{field}]", file) == "☑ Kitchen\n"


def test_a_blank_form_and_a_box_that_is_filled_in():
    assert read(options(SQUARE, SQUARE)) == "☐ Kitchen\n\n☐ Piano\n"
    assert read(options(CIRCLE, disc(5) + "B", CIRCLE)) == "☐ Kitchen\n\n☑ Piano\n\n☐ Stage\n"


def test_boxes_on_a_page_that_is_turned():
    content = "0 1 -1 0 800 0 cm 1 0 0 1 0 -200 cm " + options(SQUARE + TICK, SQUARE)
    assert read(content, "/Rotate 90") == "☑ Kitchen\n\n☐ Piano\n"


def test_boxes_that_follow_their_labels_come_before_them():
    content = text("Insured? Yes") + at(SQUARE, 125) + text("No", 140) + at(SQUARE + TICK, 155)
    assert read(content) == "Insured? ☐ Yes ☑ No\n"


@pytest.mark.parametrize(
    ("on", "off", "signs"),
    [(SQUARE + TICK, SQUARE, "☑☐"), (CIRCLE + disc(3) + "f", CIRCLE, "☑☐"), (TICK, "0 0 m 9 9 l 0 9 m 9 0 l S", "✓✗")],
)
def test_marks_stay_in_their_cells(on, off, signs):
    words = text("Item", 55) + text("Yes", 155) + text("No", 205) + text("Piano", 55, 120) + text("Stage", 55, 140)
    marks = at(on, 160, 120) + at(off, 210, 120) + at(off, 160, 140) + at(on, 210, 140)
    assert read(ruled([50, 150, 200, 250], [86, 106, 126, 146]) + words + marks) == (
        "| Item | Yes | No |\n| --- | --- | --- |\n| Piano | {0} | {1} |\n| Stage | {1} | {0} |\n".format(*signs)
    )


@pytest.mark.parametrize(
    "drawings",
    [
        ["1 0 0 rg 0 0 10 10 re B", "0 .6 0 rg 0 0 10 10 re B", SQUARE],
        ["0 0 10 10 re B", SQUARE],
        [".9 .9 1 rg 0 0 10 10 re B", "1 .9 .9 rg 0 0 10 10 re B"],
        [SQUARE + "0 5 m 5 10 l 0 2 m 8 10 l 0 0 m 10 10 l 2 0 m 10 8 l 5 0 m 10 5 l S", SQUARE],
        [SQUARE + "-10 5 m 14 5 l S", CIRCLE + "-10 5 m 14 5 l S"],
        ["1 0 0 RG " + SQUARE, "0 0 1 RG " + SQUARE],
        [disc(2) + "S", disc(2) + "S"],
        [SQUARE + "0 5 m -20 5 l S", SQUARE + "5 0 m 5 -15 l S"],
        ["0 0 10 10 re f", "0 0 10 10 re f"],
        ["0 .6 0 rg " + disc(5) + "f 1 G " + TICK, "1 0 0 rg " + disc(5) + "f 1 G 3 3 m 7 7 l 3 7 m 7 3 l S"],
        [SQUARE + "2 7 m 5 3 l 8 7 l S", SQUARE + "3 2 m 8 5 l 3 8 l f"],
    ],
)
def test_keys_bullets_and_icons_are_no_check_boxes(drawings):
    assert read(options(*drawings)) == "\n\n".join(["Kitchen", "Piano", "Stage"][: len(drawings)]) + "\n"


def test_the_cells_of_a_comb_are_no_check_boxes():
    assert read(text("Code") + "".join(at(SQUARE, 80 + 10 * n) for n in range(4))) == "Code\n"


def test_boxes_that_nearly_touch_are_no_cells():
    rows = [(SQUARE + CROSS, "Kitchen", 100), (SQUARE, "Piano", 110.8)]
    content = "".join(at(drawn, y=y) + text(label, 66, y) for drawn, label, y in rows)
    assert read(content) == "☒ Kitchen\n\n☐ Piano\n"
