import base64
import io

import pytest
from PIL import Image

import unabridged
from unabridged import LimitError, Limits
from unabridged.errors import UnsafeError
from unabridged.readers.families.vector import read_vector

from builders import vector
from builders.vector import read, svg

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
SHOWN = '<text y="500">Shown</text>'


def test_table_of_anchored_text():
    rows = [["Item", "Planned", "Spent"], ["Timber", "4,200", "3,975"], ["Paint", "860", "1,112"]]
    row = '<g transform="translate(0 {})"><text>{}</text><g text-anchor="end"><text x="200">{}</text><text x="300">{}'
    data = svg(*(row.format(20 + 24 * at, *cells) + "</text></g></g>" for at, cells in enumerate(rows)))
    lines = ["| Item | Planned | Spent |", "| --- | --- | --- |", "| Timber | 4,200 | 3,975 |"]
    assert read(data).splitlines() == [*lines, "| Paint | 860 | 1,112 |"]


def test_spans_flow_with_their_emphasis_and_scripts():
    spans = 'Area <tspan class="a">in</tspan>\n m<tspan baseline-shift="super" font-size="60%">2</tspan>'
    assert (
        read(svg(f'<style>text .a {{font-weight: 700}}</style><text y="20">{spans}</text>'))
        == "Area **in** m<sup>2</sup>\n"
    )


def test_letters_with_their_own_places_make_words():
    spans = "\n".join(f'<tspan x="{9 * at}">{letter}</tspan>' for at, letter in enumerate("1024"))
    assert read(svg(f'<text y="20">{spans}</text><text y="200" x="0 9 18 40 49">oneup</text>')) == "1024\n\none up\n"


def test_transforms_and_inner_viewports_decide_the_order():
    lower = '<text transform="matrix(1 0 0 1 0 300) scale(1)">Third</text>'
    inner = '<svg y="100" width="100" height="100" viewBox="0 0 10 10"><text y="5" font-size="1.6">Second</text></svg>'
    turned = '<text transform="rotate(-90 20 900)" x="20" y="900">Turned</text>'
    assert read(svg(turned, lower, inner, '<text y="20">First</text>')) == "First\n\nSecond\n\nThird\n\nTurned\n"


def test_use_draws_its_target_each_time_but_never_itself():
    template = '<symbol id="a"><text y="20">Berth</text><use href="#a"/></symbol>'
    assert (
        read(svg(template, '<use xlink:href="#a"/><use href="#a" y="200"/><use href="b.svg#a"/>')) == "Berth\n\nBerth\n"
    )


def test_uses_that_multiply_meet_a_limit():
    with pytest.raises(LimitError, match="drawn_items"):
        unabridged.extract(vector.svg_uses(9), limits=Limits(drawn_items=10_000))


def test_label_of_draw_io_is_read_once_and_whole():
    box = "display: flex; align-items: unsafe center; justify-content: unsafe center; width: 118px; padding-top: 30px"
    label = f'<div {XHTML} style="{box}; margin-left: 1px"><div>Check <b>all</b> stock</div></div>'
    shape = f'<switch><foreignObject width="100%" height="100%">{label}</foreignObject><text>Check...</text></switch>'
    notice = '<switch><g requiredFeatures="a"/><a><text y="90">Text is not SVG - cannot display</text></a></switch>'
    assert read(svg(SHOWN, shape, notice)) == "Check all stock\n\nShown\n"


def test_labels_of_mermaid():
    node = '<g transform="translate(50,{})"><foreignObject width="90" height="24"><p {}>{}</p></foreignObject></g>'
    assert read(svg(node.format(200, XHTML, "Ship"), node.format(20, XHTML, "Pack"))) == "Pack\n\nShip\n"


@pytest.mark.parametrize(
    "hidden",
    [
        '<g display="none"><text y="20" display="inline">Secret</text></g>',
        '<g opacity="0"><text y="20" opacity="1">Secret</text></g>',
        '<text y="20" style="visibility: hidden">Secret</text>',
        '<text y="20" fill="none">Secret</text>',
        '<text y="20" font-size="0">Secret</text>',
        '<style>g > #s {display: none}</style><g><text id="s" y="20">Secret</text></g>',
        '<rect width="100%" height="100%" fill="#fff"/><text y="20" fill="white">Secret</text>',
        f'<foreignObject width="90" height="24"><p {XHTML} style="display:none">Secret</p></foreignObject>',
    ],
)
def test_hidden_text_is_marked(hidden):
    assert read(svg(hidden, SHOWN)) == "Shown\n\n[hidden: Secret]\n"


@pytest.mark.parametrize(
    "unseen",
    [
        "<defs><text>Secret</text></defs>",
        '<text x="-500" y="20">Secret</text>',
        '<clipPath id="c"><path d="M0 0h9v9H0z"/></clipPath><text y="90" clip-path="url(#c)">Secret</text>',
        '<text y="20">Secret</text><rect width="100" height="30"/>',
        '<switch><text systemLanguage="de" y="20">Secret</text><g/></switch>',
    ],
)
def test_text_out_of_view_is_set_aside(unseen):
    assert read(svg(unseen, SHOWN)) == "Shown\n"
    assert "Secret" in unabridged.extract(svg(unseen, SHOWN)).markdown(all=True)


def test_box_that_lets_text_show_through_hides_nothing():
    assert read(svg(SHOWN, '<rect width="100%" height="100%" fill="#ff0" fill-opacity=".3"/>')) == "Shown\n"


def test_doctype_is_passed_over_with_the_namespaces_that_illustrator_declares():
    doctype = '<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ns_x "http://ns.example/x/">]>'
    assert read(svg('<g xmlns:x="&ns_x;"/>', SHOWN, prolog=f'<?xml version="1.0"?>{doctype}')) == "Shown\n"


@pytest.mark.parametrize("entity", ['"Pallet"', 'SYSTEM "other.txt"'])
def test_other_entities_are_refused(entity):
    with pytest.raises(UnsafeError, match="declares entities"):
        read_vector(svg("<text>&a;</text>", prolog=f"<!DOCTYPE svg [<!ENTITY a {entity}>]>"), Limits())


def test_embedded_bitmap_is_a_figure():
    file = io.BytesIO()
    Image.effect_noise((90, 90), 60).save(file, "PNG")
    address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    [figure] = read_vector(svg(f'<image width="90" height="90" href="{address}"/><image href="a.png"/>'), Limits())
    assert figure.read() == file.getvalue()


def test_source_can_still_be_read_as_xml():
    assert SHOWN in read(svg(SHOWN), type="xml")


def test_bar_chart_keeps_each_value_with_its_name():
    bar = '<rect x="{0}" y="{1}" width="80" height="{2}" fill="#36c"/><text x="{3}" y="{4}">{2}</text>'
    bars = (
        bar.format(x, 600 - value, value, x + 40, 594 - value) + f'<text x="{x + 40}" y="620">{name}</text>'
        for x, name, value in [(100, "Spring", 212), (220, "Summer", 468), (340, "Autumn", 305)]
    )
    title = '<text x="260" y="90" font-size="24" font-weight="bold">Visitors</text>'
    markdown = read(svg('<g text-anchor="middle">', title, *bars, "</g>"))
    assert markdown.split() == ["Visitors", "Spring:", "212", "Summer:", "468", "Autumn:", "305"]


def test_boxes_of_a_diagram_make_no_table_and_keep_their_lines_together():
    box = '<g transform="translate({} {})"><rect width="120" height="50" fill="none" stroke="black"/>{}</g>'
    lines = '<text x="60" y="20">{}</text><text x="60" y="40">{}</text><path d="M120 25h50l9 -4v8l-9 -4" stroke="red"/>'
    names = [
        ("Take", "order"),
        ("Check", "stock"),
        ("Pack", "goods"),
        ("Send", "bill"),
        ("Wait", "days"),
        ("Get", "paid"),
    ]
    boxes = (box.format(180 * (at % 3), 90 * (at // 3), lines.format(*name)) for at, name in enumerate(names))
    markdown = read(svg('<g text-anchor="middle">', *boxes, "</g>"))
    assert [line.strip(" \\") for line in markdown.splitlines()] == [
        "Take order · Check stock · Pack goods",
        "Send bill · Wait days · Get paid",
    ]


def stacked(wrapper="", script=""):
    page = '<g {}><g class="Slide"><text x="50" y="50">{}</text><text x="50" y="200">{}</text></g></g>'.format
    pages = page(wrapper, "Oak planks", "Cut in May") + page(wrapper, "Pine boards", "Sold by June")
    return svg(f'<g class="SlideGroup">{pages}</g>{script}')


@pytest.mark.parametrize("data", [stacked(), stacked('visibility="hidden"', "<script>turn()</script>")])
def test_pages_that_lie_over_each_other_are_read_in_turn(data):
    assert read(data) == "[page 1]\n\nOak planks\n\nCut in May\n\n[page 2]\n\nPine boards\n\nSold by June\n"


def test_slides_stay_hidden_where_no_script_shows_them():
    assert "[hidden: Oak planks]" in read(stacked('visibility="hidden"'))
    pasted = read_vector(stacked('visibility="hidden"', "<script>turn()</script>"), Limits())
    assert {block.role for block in pasted} == {"hidden"}
