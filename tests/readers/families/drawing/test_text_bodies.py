import pytest

import unabridged

from builders.drawing import numbered, paragraph, run
from builders.pptx import deck, losses, one_slide, shape


def test_runs_keep_their_emphasis_and_line_breaks():
    runs = run("Bold", 'b="1"') + run(" H", 'baseline="0"') + run("2", 'baseline="-25000"') + run("O ", 'b="0"')
    runs += run("gone", 'strike="sngStrike"') + "<a:br/>" + run("next_x000B_line")
    assert one_slide(shape(runs)) == "**Bold** H<sub>2</sub>O ~~gone~~  \nnext  \nline\n"


def test_symbol_fonts_give_their_characters():
    runs = run("Up \uf0e0 on ", properties='<a:sym typeface="Wingdings"/>')
    assert one_slide(shape(runs + run("J", properties='<a:latin typeface="Wingdings"/>'))) == "Up → on ☺\n"


def test_symbol_of_an_unknown_font_is_reported():
    document = unabridged.extract(deck(shape(run("Go \uf041", properties='<a:sym typeface="House Icons"/>'))))
    assert [loss[:2] for loss in losses(document)] == [("symbol", "degraded")]


def test_numbers_go_on_past_deeper_items_and_empty_ones_and_restart_after_plain_text():
    items = [
        paragraph("Dig", 0, numbered()),
        paragraph("deep", 1, numbered("alphaLcParenR")),
        paragraph("", 0, numbered()),
        paragraph("Sow", 0, numbered()),
        paragraph("thin", 1, numbered("alphaLcParenR")),
        paragraph("Later"),
        paragraph("Reap", 0, numbered()),
    ]
    assert one_slide(shape(*items)) == "1. Dig\n   - a) deep\n2. Sow\n   - a) thin\n\nLater\n\n1. Reap\n"


@pytest.mark.parametrize(
    ("scheme", "markers"),
    [
        ("arabicParenR", ["4)", "5)"]),
        ("romanUcPeriod", ["- IV.", "- V."]),
        ("alphaLcParenBoth", ["- (d)", "- (e)"]),
        ("circleNumDbPlain", ["- ④", "- ⑤"]),
        ("ea1ChsPeriod", ["- 四.", "- 五."]),
        ("unheardOf", ["4.", "5."]),
    ],
)
def test_scheme_and_start_give_the_label(scheme, markers):
    item = paragraph("x", 0, numbered(scheme, 4))
    assert one_slide(shape(item, item)) == "".join(f"{marker} x\n" for marker in markers)


def test_a_line_indented_by_hand_carries_its_item_on():
    bullet = '<a:buChar char="•"/>'
    lines = [paragraph("Dig the", 0, bullet), paragraph("   bed"), paragraph("Sow", 0, bullet), paragraph("Later")]
    assert one_slide(shape(*lines)) == "- Dig the  \n  bed\n- Sow\n\nLater\n"


def test_a_level_without_a_bullet_of_its_own_takes_that_of_the_default_paragraph():
    style = '<a:defPPr><a:buChar char="•"/></a:defPPr><a:lvl1pPr><a:buNone/></a:lvl1pPr><a:lvl2pPr algn="l"/>'
    assert one_slide(shape(paragraph("Plain"), paragraph("Listed", 1), style=style)) == "Plain\n\n- Listed\n"
