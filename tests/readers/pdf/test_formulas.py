import re

import pytest

import unabridged
from unabridged.model import Formula

from builders.pdf import Pdf, box, rule, text

PROSE = "The survey counts every frog and newt in the ponds of the vale"
SIGNS = {"-": "−", "*": "×", "@": "α", "~": "µ", "#": "•", "&": "†", "?": "±"}


def typeset(line, x=50, y=100, size=10):
    """A line in which what stands between bars is mathematics, with ^ before a raised character."""
    drawn = ""
    for at, stretch in enumerate(line.split("|")):
        for piece in re.findall(r"\^?." if at % 2 else r" |\S+", stretch):
            own, rise = (0.7 * size, 0.4 * size) if piece[0] == "^" else (size, 0)
            piece = piece.removeprefix("^")
            font = "Text" if not at % 2 else "Letters" if piece.isalpha() else "Signs" if piece in SIGNS else "Digits"
            drawn += text(piece, x, y - rise, own, font) if piece != " " else ""
            x += own * (0.3 if piece == " " else 0.6 * len(piece))
    return drawn


def prose(y, x=50, line=PROSE):
    return typeset(line, x, y) + typeset(line.lower() + ".", x, y + 12)


def fraction(above, below, x, y):
    width = 6 * max(len(above), len(below))
    sides = [typeset(f"|{side}|", x + width / 2 - 3 * len(side), y + drop) for side, drop in ((above, -7), (below, 7))]
    return sides[0] + rule(x, y - 2.5, width, "0.4 w") + sides[1]


def document(*pages, letters="CMMI10", signs="CMSY10", digits="Times-Roman"):
    file = Pdf()
    for name, base in ("Text", "Times-Roman"), ("Digits", digits), ("Letters", letters):
        file.mapped_font(name, {"%": "€"}, base)
    file.mapped_font("Signs", SIGNS, signs)
    for page in pages:
        file.page(page)
    return unabridged.extract(file.build())


def read(content, **fonts):
    found = document(content, **fonts)
    assert found.coverage.status == "complete"
    assert found.coverage.extracted.characters == found.coverage.estimate.characters
    return found.markdown().removeprefix("<!-- p1 -->\n\n").rstrip()


def between_prose(content, below=170, **fonts):
    first, *found, last = read(prose(100) + content + prose(below), **fonts).split("\n\n")
    assert first == last == f"{PROSE} {PROSE.lower()}."
    return found


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("We take |x^2 + 1| frogs, or |y|.", "We take $x^{2} + 1$ frogs, or $y$."),
        ("It holds (for |n = 3|) in the |k|-th pond", "It holds (for $n = 3$) in the $k$-th pond"),
        ("Each of |n| costs $5, or $4.2m in all", r"Each of $n$ costs \$5, or \$4.2m in all"),
        ("We pay $5 |* n| a year", r"We pay \$5 $\times n$ a year"),
        ("We pay % 5 |* n| a year", r"We pay € 5 $\times n$ a year"),
        ("With |n| frogs, Smith|^a| found none", "With $n$ frogs, Smith<sup>a</sup> found none"),
        ("With |n| it is |-0.5| or |3 * 4|", "With $n$ it is −0.5 or 3 × 4"),
        ("With |n| it is 5 |~|m thick|&|", "With $n$ it is 5 µm thick†"),
    ],
)
def test_inline_mathematics_leaves_out_the_sentence_and_its_plain_numbers(line, expected):
    assert read(typeset(line)) == expected


def test_variables_may_be_in_the_italic_of_the_text():
    line = typeset("Both |x - y| and |z| are small")
    assert read(line, letters="Times-Italic") == "Both $x - y$ and $z$ are small"


def test_a_font_of_signs_makes_a_formula_only_of_an_operator_between_operands():
    line = typeset("Set |x = 2y| for the |@| ray at |?5| volts")
    fonts = {"letters": "Times-Italic", "signs": "MySymbol", "digits": "MySymbol"}
    assert read(line, **fonts) == "Set $x = 2y$ for the α ray at ±5 volts"


def test_a_hyphen_at_the_end_of_a_line_stays_after_its_formula():
    lines = typeset("The survey counts every frog and newt in an |n|-") + typeset("fold way, year by year.", y=112)
    assert read(lines).endswith("in an $n$-fold way, year by year.")


def test_a_tall_inline_fraction_does_not_break_its_paragraph():
    middle = (
        typeset("and", y=131)
        + fraction("a+b", "c", 72, 131)
        + typeset("of every newt in the ponds of the vale that we have seen", 94, 131)
    )
    content = typeset(PROSE) + typeset(PROSE.lower(), y=112) + middle + prose(150, line=PROSE.lower())
    [paragraph] = read(content).split("\n\n")
    assert r"vale and $\frac{a + b}{c}$ of every" in paragraph


def test_a_displayed_formula_has_its_fraction_and_its_number():
    display = typeset("|y =|", 180, 140) + fraction("a+b", "c", 200, 140) + typeset("(3)", 370, 140)
    assert between_prose(display) == [r"$$y = \frac{a + b}{c} \tag{3}$$"]
    found = document(prose(100) + display + prose(170))
    [formula] = [block for block in found.parts[0].blocks() if isinstance(block, Formula)]
    assert formula.text.replace(" ", "") == "y=a+bc(3)"


def test_a_bar_that_is_a_thin_picture_makes_a_fraction():
    picture = "q 18 0 0 0.4 200 662.3 cm BI /W 1 /H 1 /IM true /BPC 1 ID \0 EI Q\n"
    display = typeset("|y =|", 180, 140) + typeset("|a+b|", 200, 133) + picture + typeset("|c|", 206, 147)
    assert between_prose(display) == [r"$$y = \frac{a + b}{c}$$"]


def test_aligned_lines_are_one_formula_unless_each_has_a_number():
    lines = [typeset("|a = b + c|", 190, 135), typeset("|d = e + f|", 190, 150)]
    [both] = between_prose("".join(lines), 175)
    assert both == r"$$\begin{aligned} a &= b + c \\ d &= e + f \end{aligned}$$"
    numbered = lines[0] + typeset("(1)", 370, 135) + lines[1] + typeset("(2)", 370, 150)
    assert between_prose(numbered, 175) == [r"$$a = b + c \tag{1}$$", r"$$d = e + f \tag{2}$$"]


def test_a_line_that_starts_with_a_relation_stays_with_the_numbered_line_above():
    first = typeset("|a = b + c|", 190, 135) + typeset("(1)", 370, 135) + typeset("|= g|", 199.6, 150)
    second = typeset("|d = e + f|", 190, 165) + typeset("(2)", 370, 165)
    assert between_prose(first + second, 190) == [
        r"$$\begin{aligned} a &= b + c \\ &= g \end{aligned} \tag{1}$$",
        r"$$d = e + f \tag{2}$$",
    ]


def test_an_equation_may_hold_money_but_a_sum_of_money_is_none():
    assert between_prose(typeset("|p = $5 * n|", 180, 140)) == [r"$$p = \$5 \times n$$"]
    assert between_prose(typeset("|$15 = $5 * 3|", 170, 140)) == ["$15 = $5 × 3"]


def test_the_pieces_of_a_ring_around_a_variable_are_no_lines_over_and_under_it():
    ring = "".join(rule(x, y, 2.9, "0.4 w") for x in (50, 53, 56) for y in (92, 99.5))
    assert read(typeset("|x^2| is the input") + ring) == "$x^{2}$ is the input"


def test_formulas_side_by_side_stay_in_their_columns():
    def column(x, formula):
        line = "The survey counts every frog and newt"
        return prose(100, x, line) + typeset(formula, x + 80, 135) + prose(160, x, line)

    blocks = read(column(50, "|a = b|") + column(300, "|c = d|")).split("\n\n")
    assert [block[:7] for block in blocks] == ["The sur", "$$a = b", "The sur", "The sur", "$$c = d", "The sur"]


def test_a_list_item_that_is_only_a_formula_stays_an_item():
    items = typeset("|#| |a = b + c|", 65, 135) + typeset("|#| |d = e + f|", 65, 150)
    assert between_prose(items, 175) == ["- $a = b + c$\n- $d = e + f$"]


def test_a_table_keeps_its_cells_and_its_plain_numbers():
    rows = [("Pond", "|x^2|", "Cost"), ("|p|", "|-0.5|", "$12"), ("|q|", "|0.9 ? 0.1|", "$14")]
    cells = [
        typeset(cell, 105 + 80 * at, 140 + 16 * row) for row, own in enumerate(rows) for at, cell in enumerate(own)
    ]
    grid = [box(100 + 80 * at, 129 + 16 * row, 80, 16, "0.5 w", "S") for row in range(3) for at in range(3)]
    assert between_prose("".join(cells + grid), 205) == [
        "| Pond | $x^{2}$ | Cost |\n| --- | --- | --- |\n| $p$ | −0.5 | $12 |\n| $q$ | 0.9 ± 0.1 | $14 |"
    ]


def test_a_struck_formula_stays_struck_text():
    content = typeset("We had |x + y| frogs") + rule(84, 97, 26)
    assert read(content) == "We had ~~x + y~~ frogs"


def test_a_small_fraction_alone_in_its_cell_is_one():
    half = typeset("|1|", 200, 96, 7) + rule(200, 97.5, 4.2, "0.4 w") + typeset("|2|", 200, 103.5, 7)
    assert read(typeset("The share of |n|") + half) == r"The share of $n$ $\frac{1}{2}$"


def test_a_fraction_in_a_column_of_figures_is_its_own_cell_and_no_cause_for_doubt():
    rows = [("Pond", "Share"), ("|p|", "|0.5|"), ("|q|", "|1.5|"), ("|r|", "")]
    cells = [
        typeset(cell, 105 + 80 * at, 140 + 14 * row) for row, own in enumerate(rows) for at, cell in enumerate(own)
    ]
    half = typeset("|1|", 192, 178, 7) + rule(192, 179.5, 4.2, "0.4 w") + typeset("|2|", 192, 185.5, 7)
    grid = [
        box(100 + 80 * at, 130 + 14 * row, 80, 14 + 3 * (row == 3), "0.5 w", "S") for row in range(4) for at in range(2)
    ]
    [table] = between_prose("".join([*cells, half, *grid]), 215)
    assert table.endswith("| $q$ | 1.5 |\n| $r$ | $\\frac{1}{2}$ |")


def test_a_number_may_stand_on_the_left():
    assert between_prose(typeset("(4)", 50, 140) + typeset("|a = b|", 80, 140)) == [r"$$a = b \tag{4}$$"]


def test_a_formula_that_does_not_parse_keeps_its_characters_after_a_doubt():
    display = typeset("|a = b + c|", 190, 140) + rule(203, 139, 4, "0.4 w")
    found = document(prose(100) + display + prose(170))
    assert found.coverage.status == "provisional"
    assert [doubt.code for doubt in found.coverage.doubts] == ["formula"]
    assert re.search(r"vale\.\n\n\[doubt: a formula .*\]\n\n\$\$a = b \+ c\$\$", found.markdown())
