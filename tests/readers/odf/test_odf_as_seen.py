"""Numbers that the file does not store, text that can't be seen, and the DOCTYPEs of OpenOffice."""

import pytest

import unabridged
from unabridged.parsers import xml

from builders.odf import NAMESPACES, cell, frame, p, row, style, table, text_box, zipped

WHITE = style("W", "paragraph", 'fo:color="#ffffff"')
MATHML = '<!DOCTYPE math:math PUBLIC "-//OpenOffice.org//DTD Modified W3C MathML 1.01//EN" "math.dtd">'


def read(data, **view):
    document = unabridged.extract(data)
    assert document.coverage.status == "complete"
    return document.markdown(**view).removeprefix("<!-- slide1 -->\n\n")


def painted(name, family, attributes, kind=""):
    properties = f"<style:{kind or family}-properties {attributes}/>"
    return f'<style:style style:name="{name}" style:family="{family}">{properties}</style:style>'


def with_pages(genre, body, automatic, page="", master=""):
    layout = f'<style:page-layout-properties fo:page-width="28cm" fo:page-height="21cm" {page}/>'
    styles = (
        f'<office:document-styles {NAMESPACES}><office:automatic-styles><style:page-layout style:name="L">{layout}'
        "</style:page-layout></office:automatic-styles><office:master-styles>"
        f'<style:master-page style:name="M" style:page-layout-name="L">{master}</style:master-page>'
        "</office:master-styles></office:document-styles>"
    )
    return zipped(genre, body, automatic, members={"styles.xml": styles})


def slide(shapes, automatic="", master="", **view):
    page = f'<draw:page draw:master-page-name="M" draw:style-name="P">{shapes}</draw:page>'
    return read(with_pages("presentation", page, automatic, master=master), **view)


def with_formula(doctype, content="x"):
    math = f'<math:math xmlns:math="http://www.w3.org/1998/Math/MathML"><math:mi>{content}</math:mi></math:math>'
    manifest = (
        '<!DOCTYPE manifest:manifest PUBLIC "-//OpenOffice.org//DTD Manifest 1.0//EN" "Manifest.dtd">'
        f"<manifest:manifest {NAMESPACES}/>"
    )
    members = {"Object 1/content.xml": f'<?xml version="1.0"?>\n{doctype}\n{math}', "META-INF/manifest.xml": manifest}
    return zipped("text", p("Let " + frame('<draw:object xlink:href="./Object 1"/>')), members=members)


@pytest.mark.parametrize(
    "doctype",
    [
        MATHML,
        '<!DOCTYPE math PUBLIC "-//W3C//DTD MathML 2.0//EN" "http://www.w3.org/Math/DTD/mathml2/mathml2.dtd" []>',
        "<!DOCTYPE math SYSTEM 'mathml.dtd'>",
    ],
)
def test_a_formula_with_the_doctype_of_mathml(doctype):
    assert read(with_formula(doctype, "&alpha;")) == "Let $\\alpha$\n"


@pytest.mark.parametrize(
    "doctype",
    [
        MATHML.replace(">", ' [<!ENTITY e "x">]>'),
        MATHML + '<!DOCTYPE a [<!ENTITY e "x">]>',
        '<!DOCTYPE math SYSTEM "secret.txt">',
        '<!DOCTYPE other SYSTEM "other.dtd">',
    ],
)
def test_any_other_doctype_is_refused(doctype):
    with pytest.raises(unabridged.UnsafeError):
        unabridged.extract(with_formula(doctype)).markdown()


def test_a_named_character_may_be_cut_between_chunks():
    chunks = xml.checked([b"<!DOCTYPE math><math>&al", b"pha;&lt;</math>"], "a", open_document=True)
    assert xml.parse(chunks, "a").text == "α<"


def test_sequences_and_references_without_text():
    declared = '<text:sequence-decl text:name="T" text:display-outline-level="1" text:separation-character="-"/>'
    heading = '<text:h text:outline-level="1"><text:number>4.</text:number>Quay</text:h>'
    see = p('See <text:sequence-ref text:ref-name="r" text:reference-format="category-and-value"/>')
    first = p('Table <text:sequence text:name="T">4-1</text:sequence>')
    second = p('Table <text:sequence text:name="T" text:ref-name="r" style:num-format="A"/>: Depths')
    body = f"<text:sequence-decls>{declared}</text:sequence-decls>{heading}{see}{first}{second}"
    assert read(zipped("text", body)) == "# 4. Quay\n\nSee Table 4-B\n\nTable 4-1\n\nTable 4-B: Depths\n"


@pytest.mark.parametrize(("format", "label"), [("First", "Primero"), ("001, 002, ...", "001"), ("α, β, ... (gr)", "α")])
def test_labels(format, label):
    level = f'<text:list-level-style-number text:level="1" style:num-format="{format}" style:num-suffix=":"/>'
    styles = f'<text:list-style style:name="L">{level}</text:list-style>' + style("S", "text", 'fo:language="es"')
    item = p('<text:span text:style-name="S">x</text:span>')
    body = f'<text:list text:style-name="L"><text:list-item>{item}</text:list-item></text:list>'
    assert read(zipped("text", body, styles)) == f"- {label}: x\n"


NAVY = 'fo:background-color="#000080"'
BEHIND = '<draw:rect text:anchor-type="page" draw:style-name="G"/>'


@pytest.mark.parametrize(
    ("body", "styles", "page", "shown"),
    [
        (p("w", "W"), "", "", "[hidden: w]"),
        (p("w", "W"), "", NAVY, "w"),
        (BEHIND + p("w", "W"), painted("G", "graphic", 'style:run-through="background"'), "", "w"),
        (p("w", "X"), style("X", "paragraph", f'fo:color="#ffffff" {NAVY}'), "", "w"),
        (p("w", "X"), style("X", "paragraph", f'fo:color="#000080" {NAVY}'), "", "[hidden: w]"),
        (
            p("w", "X"),
            style("X", "paragraph", 'style:use-window-font-color="true"', 'style:parent-style-name="W"'),
            "",
            "w",
        ),
        (f'<text:section text:style-name="S">{p("w", "W")}</text:section>', painted("S", "section", NAVY), "", "w"),
        (frame(f"<draw:text-box>{p('w', 'W')}</draw:text-box>"), "", "", "> **Text box:** w"),
        (p('a <text:hidden-text text:is-hidden="true">w</text:hidden-text>'), "", "", "a [hidden: w]"),
        (p("w", "X"), style("X", "paragraph", 'style:text-line-through-type="double"'), "", "~~w~~"),
    ],
)
def test_what_can_be_seen_in_a_text(body, styles, page, shown):
    assert read(with_pages("text", body, WHITE + styles, page)) == shown + "\n"


def test_white_in_a_table_is_hidden_only_in_cells_without_a_background():
    body = table(row(cell("w", 'table:style-name="C"'), cell("w"))).replace('style-name=""', 'style-name="W"')
    found = read(zipped("text", body, WHITE + painted("C", "table-cell", NAVY)))
    assert found == "| w | [hidden: w] |\n| --- | --- |\n"


def test_white_on_a_slide():
    box, solid = frame(f"<draw:text-box>{p('w', 'W')}</draw:text-box>"), 'draw:fill="solid" draw:fill-color="#000080"'
    band = '<draw:rect svg:y="{}cm" svg:width="28cm" svg:height="3cm"/>'.format
    assert slide(band(9) + box, WHITE) == "[hidden: w]\n"
    assert slide(band(0) + box, WHITE) == "w\n"
    assert slide(box, WHITE, master=band(0)) == "w\n"
    assert slide(box, WHITE + painted("P", "drawing-page", solid)) == "w\n"


def test_a_shape_hands_its_strike_down():
    struck = style("G", "presentation", 'style:text-line-through-style="solid"')
    assert slide(text_box("w", attributes='presentation:style-name="G"'), struck) == "~~w~~\n"


def test_hidden_shapes_and_those_beside_the_slide():
    shapes = text_box("Old", top=30) + text_box("w", attributes='draw:display="none"')
    assert slide(shapes) == "> **Hidden shape:** [hidden: w]\n"
    assert slide(shapes, all=True).endswith("\n\n> **Off the slide:** Old\n")


def test_text_of_a_master_that_no_slide_shows_is_set_aside():
    hiding = painted("P", "drawing-page", 'presentation:background-objects-visible="false"')
    assert slide(text_box("a"), hiding, master=text_box("Draft")) == "a\n"


def test_text_under_an_opaque_shape_is_set_aside():
    fill = 'draw:fill="solid" draw:fill-color="#000080"'
    shapes = text_box("Old") + '<draw:rect draw:id="a" draw:style-name="G" svg:width="28cm" svg:height="9cm"/>'
    effect = '<presentation:animations><presentation:hide-shape draw:shape-id="a"/></presentation:animations>'
    assert slide(shapes, painted("G", "graphic", fill), all=True) == "> **Covered text:** Old\n"
    assert slide(shapes, painted("G", "graphic", fill + ' draw:opacity="40%"')) == "Old\n"
    assert slide(shapes + effect, painted("G", "graphic", fill)) == "Old\n"


def test_a_shape_behind_the_text_reaches_no_further_than_its_page():
    body = f"<text:p>{BEHIND}</text:p>" + p("a", "W") + p("b", "B") + p("c", "W")
    styles = painted("G", "graphic", 'style:run-through="background"') + style(
        "B", "paragraph", 'fo:break-before="page"'
    )
    assert read(with_pages("text", body, WHITE + styles, "")) == "a\n\nb\n\n[hidden: c]\n"
