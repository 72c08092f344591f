"""`Mono` at 10 points is 6 points a character, from x=50 on the baseline y=100."""

import pytest

import unabridged

from builders.pdf import Pdf, box, clipped, lines, rule, text

STAY = text("Stay for ten two nights.")  # "ten" is from 104 to 122


def read(content, entries="", annotation=""):
    file = Pdf()
    entries += f"/Annots[{file.add(f'<<{annotation}>>')}]" if annotation else ""
    document = unabridged.extract(file.page(content, entries).build())
    assert document.coverage.status == "complete"
    assert document.coverage.estimate.characters == document.coverage.extracted.characters
    return document.markdown().removeprefix("<!-- p1 -->\n\n").rstrip("\n")


@pytest.mark.parametrize(
    "strike",
    [
        rule(104, 97, 18),
        rule(104, 97, 18, "1 0 0 RG 1.5 w"),
        box(104, 96.7, 18, 0.6, "0 g"),
        rule(104, 96, 18) + rule(104, 98, 18),
        rule(104, 97, 6) + rule(110, 97, 6) + rule(116, 97, 6),
        "".join(box(104 + 1.5 * at, 96.5, 0.75, 1, "0 g") for at in range(12)),
        "104 699 m 122 708 l S",
        "104 699 m 122 708 l 104 708 m 122 699 l S",
        "104 703 m 110 708 116 698 122 704 c S",
        "104 698 m 122 707 l 122 708 l 104 699 l f",
        "0.94 0.34 -0.34 0.94 104 700 cm 0 0 19 0.7 re f",
        text("///", 104),
        text("---", 104),
        "104 703 m 122 703 l 104 500 m 122 500 l S",
    ],
)
@pytest.mark.parametrize("turn", [0, 90])
def test_a_line_through_a_word_strikes_it(strike, turn):
    assert read(STAY + strike, f"/Rotate {turn}") == "Stay for ~~ten~~ two nights."


def test_the_letters_that_cross_a_word_out_are_set_aside():
    document = unabridged.extract(Pdf().page(STAY + text("XXX", 104)).build())
    assert document.markdown() == "<!-- p1 -->\n\nStay for ~~ten~~ two nights.\n"
    assert document.markdown(all=True).endswith("> **Overstrike:** XXX\n")
    assert document.coverage.status == "complete"


def test_a_headline_has_a_thick_strike():
    assert read(text("Big sale", size=60) + box(50, 80, 108, 5, "0 g")) == "~~Big~~ sale"


def test_text_on_its_side_is_struck():
    assert read(f"0 1 -1 0 800 0 cm {STAY} {rule(104, 97, 18)}") == "Stay for ~~ten~~ two nights."


def test_part_of_a_word_is_struck():
    assert read(text("Pay 1824 now.") + rule(74, 97, 12)) == "Pay ~~18~~24 now."


def test_a_strike_goes_on_over_lines():
    content = lines("Dogs stay on a lead. Fires may be lit on", "the slipway after dusk. Boats must not.")
    found = read(content + rule(176, 97, 114) + rule(50, 109, 138))
    assert found == "Dogs stay on a lead. ~~Fires may be lit on the slipway after dusk.~~ Boats must not."


@pytest.mark.parametrize(
    "line",
    [
        rule(104, 101.5, 18),
        rule(104, 91, 18),
        rule(20, 97, 560),
        rule(104, 97, 18, "1 G"),
        rule(104, 97, 18, "1 1 0 RG 12 w"),
        clipped(rule(104, 97, 18), 0, 300, 600, 100),
        box(104, 97, 18, 30, "", "S"),
        "102 703 m 102 711 124 711 124 703 c 124 695 102 695 102 703 c S",  # a ring
        "99 703 m 101 698 l 104 709 l 122 709 l S",  # the sign of a root
        "20 699 m 400 708 l S",
    ],
)
def test_other_lines_strike_nothing(line):
    assert read(line + STAY) == "Stay for ten two nights."


@pytest.mark.parametrize(
    ("drawn", "mark"),
    [
        ("48 685 m 292 710 l 48 710 m 292 685 l S", "~~"),
        ("48 685 m 292 710 l S 50 709 m 290 686 l S", "~~"),
        ("1 G 48 685 m 292 710 l 48 710 m 292 685 l S", ""),
        ("40 500 m 400 760 l 40 760 m 400 500 l S", ""),
    ],
)
def test_an_x_strikes_the_passage_that_fills_it(drawn, mark):
    rows = "Dogs stay on a lead. Fires may be lit on", "the slipway after dusk. Boats must not."
    assert read(f"q {drawn} Q {lines(*rows)}") == f"{mark}{' '.join(rows)}{mark}"


def test_a_struck_row_stays_one_row():
    rows = [("Item", "Maker", "Count"), ("Latch", "Marsh", "35"), ("Cord", "Holt", "18")]
    content = "".join(
        box(x, y, 80, 18, "", "S") + text(words, x + 3, y + 13)
        for y, row in zip((100, 118, 136), rows, strict=True)
        for x, words in zip((50, 130, 210), row, strict=True)
    )
    assert read(content + rule(50, 128, 220)).splitlines()[2:] == [
        "| ~~Latch~~ | ~~Marsh~~ | ~~35~~ |",
        "| Cord | Holt | 18 |",
    ]


@pytest.mark.parametrize(
    ("pen", "word"),
    [
        ("/InkList[[103 700 110 702 116 705 123 707]]", "~~ten~~"),
        ("/InkList[[102 703 108 709 118 709 124 703 118 697 108 697 102 703]]", "ten"),
        ("/InkList[[104 703 122 703]]/CA 0.4", "ten"),
        ("/InkList[[104 703 122 703]]/IT/InkHighlight", "ten"),
    ],
)
def test_a_pen_strikes_but_not_with_a_ring_or_a_highlight(pen, word):
    found = read(STAY, annotation=f"/Subtype/Ink/Rect[100 695 126 711]{pen}")
    assert found == f"Stay for {word} two nights.\n\n[picture: drawn on the page]"


def test_annotations_strike():
    marked = "/Subtype/StrikeOut/Rect[104 697 122 709]/QuadPoints[104 709 122 709 104 697 122 697]"
    assert read(STAY, annotation=marked) == "Stay for ~~ten~~ two nights.\n\n> **Strike-out:** “ten”"
    drawn = "/Subtype/Line/Rect[100 700 126 706]/L[104 703 122 703]"
    assert read(STAY, annotation=drawn) == "Stay for ~~ten~~ two nights."
    assert read(STAY, annotation=drawn + "/F 2") == "Stay for ten two nights."
