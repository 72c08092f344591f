"""Text that is struck, raised, or can't be seen."""

import pytest

from unabridged.readers import docx as reader

from builders.docx import MAIN, drawing, item, level, numbering, p, r, read, root, run_of, shape, style, tc, tr

WHITE = '<w:color w:val="FFFFFF"/>'
WORD = r("w", WHITE)


@pytest.fixture(autouse=True, params=[0, reader.LONG_BODY_BYTES], ids=["scanned", "parsed"])
def _either_way(request, monkeypatch):
    monkeypatch.setattr(reader, "LONG_BODY_BYTES", request.param)


def shading(fill):
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'


def table(*rows, properties=""):
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr>{''.join(rows)}</w:tbl>"


@pytest.mark.parametrize(
    "look",
    [
        WHITE,
        '<w:color w:val="FEFEFE"/>',
        '<w:color w:val="FFFFFF" w:themeColor="background1"/>',
        WHITE + shading("auto"),
        '<w:color w:val="C00000"/>' + shading("C00000"),
        '<w:highlight w:val="black"/>',
    ],
)
def test_text_in_the_colour_of_what_is_behind_it_is_hidden(look):
    assert read(p("a ", r("w", look))) == "a [hidden: w]\n"


def test_white_by_a_style_is_hidden_and_keeps_its_number():
    parts = {"styles": style("Normal", run=WHITE).replace("<w:style ", '<w:style w:default="1" ')}
    assert read(item("w"), numbering=numbering(level(0, "%1.")), **parts) == "1. [hidden: w]\n"


@pytest.mark.parametrize(
    ("body", "parts"),
    [
        (p(r("w", '<w:color w:val="D9D9D9"/>')), {}),
        (p(r("w", shading("000000"))), {}),
        (p(r("w", WHITE + '<w:highlight w:val="darkBlue"/>')), {}),
        (p(r("w", WHITE + "<w:outline/>")), {}),
        (p(r("w", '<w:color w:val="FFFFFF" w:themeColor="accent1"/>')), {}),
        (p(WORD, properties=shading("000080")), {}),
        (p(WORD, properties='<w:shd w:val="pct50" w:fill="FFFFFF"/>'), {}),
        (p(WORD, style="Band"), {"styles": style("Band", paragraph=shading("000080"))}),
        (p(WORD) + p(run_of('<w:drawing><wp:anchor behindDoc="1"/></w:drawing>')), {}),
        (p(WORD), {"header": p(run_of('<w:pict><v:rect style="position:absolute"/></w:pict>'))}),
    ],
)
def test_white_that_may_have_something_behind_it_is_ordinary(body, parts):
    assert read(body, **parts) == "w\n"


@pytest.mark.parametrize(("color", "shown"), [("202020", "w"), ("FFFFFF", "[hidden: w]")])
def test_the_colour_of_the_page(color, shown):
    document = root("w:document", f'<w:background w:color="{color}"/><w:body>{p(WORD)}</w:body>')
    assert read("", files={MAIN: document}) == f"{shown}\n"


def test_a_watermark_is_no_backdrop():
    mark = '<w:pict><v:shape id="PowerPlusWaterMarkObject1" style="position:absolute;z-index:-2"/></w:pict>'
    assert read(p(WORD), header=p(run_of(mark))) == "[hidden: w]\n"


def test_white_in_a_table_is_hidden_only_in_cells_without_shading():
    assert read(table(tr(tc(p(WORD), shading("1F3864")), tc(p(WORD))))) == "| w | [hidden: w] |\n| --- | --- |\n"
    assert read(table(tr(tc(p(WORD)), "b"), properties=shading("1F3864"))) == "| w | b |\n| --- | --- |\n"


@pytest.mark.parametrize(("fill", "shown"), [("1F3864", "w"), ("auto", "[hidden: w]")])
def test_the_style_of_a_table_may_shade_its_cells(fill, shown):
    base = f'<w:style w:styleId="B"><w:tblStylePr><w:tcPr>{shading(fill)}</w:tcPr></w:tblStylePr></w:style>'
    body = table(tr(tc(p(WORD)), "b"), properties='<w:tblStyle w:val="T"/>')
    assert read(body, styles=base + style("T", based_on="B")) == f"| {shown} | b |\n| --- | --- |\n"


@pytest.mark.parametrize(("fill", "shown"), [("", "w"), ("003366", "w"), ("FFFFFF", "[hidden: w]")])
def test_white_in_a_text_box(fill, shown):
    properties = fill and f'<wps:spPr><a:solidFill><a:srgbClr val="{fill}"/></a:solidFill></wps:spPr>'
    box = shape(p(WORD)).replace("<wps:txbx>", properties + "<wps:txbx>")
    assert read(p(run_of(drawing(box)))) == f"> **Text box:** {shown}\n"


@pytest.mark.parametrize(
    "box",
    [
        drawing(shape(p("w"))).replace("<wp:docPr", '<wp:docPr hidden="1"'),
        f'<w:pict><v:shape style="visibility:hidden"><w:txbxContent>{p("w")}</w:txbxContent></v:shape></w:pict>',
    ],
)
def test_a_hidden_shape(box):
    assert read(p(run_of(box))) == "> **Hidden shape:**\n>\n> > **Text box:** [hidden: w]\n"


@pytest.mark.parametrize(("look", "last"), [('w:lastRow="1"', "~~c~~ | ~~d~~"), ('w:val="04A0"', "c | d")])
def test_the_style_of_a_table_strikes_the_regions_that_are_turned_on(look, last):
    struck = '<w:style w:styleId="T"><w:tblStylePr w:type="lastRow"><w:rPr><w:strike/></w:rPr></w:tblStylePr></w:style>'
    body = table(tr("a", "b"), tr("c", "d"), properties=f'<w:tblStyle w:val="T"/><w:tblLook {look}/>') + p("e")
    assert read(body, styles=struck) == f"| a | b |\n| --- | --- |\n| {last} |\n\ne\n"


def test_double_strike_by_two_styles_does_not_cancel():
    styles = style("P", run="<w:dstrike/>") + style("C", run="<w:dstrike/>")
    assert read(p(r("w", '<w:rStyle w:val="C"/>'), style="P"), styles=styles) == "~~w~~\n"


def test_struck_code_stays_struck():
    assert read(p(r("w", "<w:strike/>"), style="Code")) == "~~`w`~~\n"


@pytest.mark.parametrize(
    ("position", "shown"), [("6", "10<sup>6</sup>"), ("3pt", "10<sup>6</sup>"), ("-4", "10<sub>6</sub>"), ("1", "106")]
)
def test_text_that_is_moved_up_or_down_is_a_script(position, shown):
    assert read(p("10", r("6", f'<w:position w:val="{position}"/>'))) == f"{shown}\n"


def test_a_moved_line_and_a_lowered_initial_are_no_scripts():
    lowered = '<w:position w:val="-10"/>'
    assert read(p(r("Whole line", lowered)) + p(r("O", lowered), "nce")) == "Whole line\n\nOnce\n"


def test_the_colour_of_a_run_hides_neither_its_drawing_nor_its_space():
    box = f"<w:r><w:rPr>{WHITE}</w:rPr>{drawing(shape(p('w')))}</w:r>"
    assert read(p("a", r(" ", WHITE), "b", box)) == "a b\n\n> **Text box:** w\n"


def floating(height, relative_to="paragraph"):
    place = f'<wp:positionV relativeFrom="{relative_to}"><wp:posOffset>0</wp:posOffset></wp:positionV>'
    extent = f'<wp:extent cx="900000" cy="{height}"/>'
    return p(run_of(f'<w:drawing><wp:anchor behindDoc="1">{place}{extent}</wp:anchor></w:drawing>'))


@pytest.mark.parametrize(
    ("shape", "between"),
    [(floating(250_000), p("") * 3), (floating(9_000_000, "page"), p(run_of('<w:br w:type="page"/>')))],
)
def test_a_shape_behind_the_text_backs_only_what_it_may_reach(shape, between):
    assert read(shape + p(WORD) + between + p(WORD)) == "w\n\n[hidden: w]\n"


@pytest.mark.parametrize(("height", "shown"), [(500_000, "[hidden: w]"), (9_000_000, "w")])
def test_a_logo_in_a_header_is_no_backdrop(height, shown):
    assert read(p(WORD), header=floating(height)) == f"{shown}\n"
