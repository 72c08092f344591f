"""Text on a slide that is struck, can't be seen, or lies beside it."""

import pytest

import unabridged

from builders.drawing import numbered, paragraph, root, run
from builders.pptx import POINT, deck, frame, group, one_slide, page, picture, shape, whole

HERE, ELSEWHERE, BESIDE = (100, 100, 200, 50), (100, 400, 200, 50), (1000, 100, 200, 50)
THEME = root(
    "a:theme",
    '<a:themeElements><a:clrScheme><a:dk1><a:srgbClr val="000000"/></a:dk1>'
    '<a:lt1><a:sysClr val="window" lastClr="FFFFFF"/></a:lt1></a:clrScheme></a:themeElements>',
)


def solid(color, kind="srgbClr", changes=""):
    return f'<a:solidFill><a:{kind} val="{color}">{changes}</a:{kind}></a:solidFill>'


def text(look=None, **options):
    return shape(paragraph(run("w", properties=look or solid("FFFFFF"))), **{"at": HERE} | options)


def background(fill):
    return f"<p:bg><p:bgPr>{fill}</p:bgPr></p:bg>"


def themed(*slides, **options):
    links = {"master.xml": {"t": ("theme", "theme.xml")}}
    return whole(deck(*slides, parts={"theme.xml": THEME}, links=links, **options)).removeprefix("<!-- slide1 -->\n\n")


@pytest.mark.parametrize(
    "slide",
    [
        text(),
        text(solid("bg1", "schemeClr")),
        text("<a:noFill/>"),
        text(solid("000000", changes='<a:alpha val="0"/>')),
        text(solid("003366"), fill=solid("003366")),
        shape(at=ELSEWHERE, fill=solid("003366")) + text(),
        shape("w", at=HERE).replace(
            "<p:txBody>", '<p:style><a:fontRef><a:schemeClr val="lt1"/></a:fontRef></p:style><p:txBody>'
        ),
        page(text(solid("000000")), common=background(solid("000000"))),
    ],
)
def test_text_in_the_colour_of_what_is_behind_it_is_hidden(slide):
    assert themed(slide) == "[hidden: w]\n"


BAND = shape(at=(0, 90, 960, 80), fill=solid("003366"))


@pytest.mark.parametrize(
    ("slide", "templates"),
    [
        (text(fill=solid("003366")), {}),
        (text(fill="<a:gradFill/>"), {}),
        (BAND + text(), {}),
        (group(BAND, text(), at=HERE), {}),
        (text(solid("bg1", "schemeClr", '<a:lumMod val="50000"/>')), {}),
        (text(f"<a:ln>{solid('000000')}</a:ln>{solid('FFFFFF')}"), {}),
        (text(solid("FFFFFF") + '<a:highlight><a:srgbClr val="FF0000"/></a:highlight>'), {}),
        (text(), {"layout": page(BAND, tag="p:sldLayout")}),
        (text(), {"master": page(tag="p:sldMaster", common=background(solid("003366")))}),
        (text(index=1), {"layout": page(shape(index=1, fill=solid("003366")), tag="p:sldLayout")}),
        (text(solid("bg1", "schemeClr")), {"master": page(tag="p:sldMaster", after='<p:clrMap bg1="dk1"/>')}),
    ],
)
def test_white_that_may_have_something_behind_it_is_ordinary(slide, templates):
    assert themed(slide, **templates) == "w\n"


@pytest.mark.parametrize(("style", "shown"), [("<a:tableStyleId>x</a:tableStyleId>", "w"), ("", "[hidden: w]")])
def test_white_in_a_table(style, shown):
    cell = f"<a:tc><a:txBody>{paragraph(run('w', properties=solid('FFFFFF')))}</a:txBody></a:tc>"
    assert one_slide(frame(f"<a:tbl><a:tblPr>{style}</a:tblPr><a:tr>{cell}</a:tr></a:tbl>")) == f"{shown}\n"


def test_strike_is_inherited_by_level_and_can_be_turned_off():
    level = '<a:lvl1pPr><a:defRPr strike="dblStrike"/></a:lvl1pPr>'
    master = page(tag="p:sldMaster", after=f"<p:txStyles><p:bodyStyle>{level}</p:bodyStyle></p:txStyles>")
    body = shape("a", paragraph(run("b", 'strike="noStrike"')), paragraph("c", level=1), kind="body")
    assert one_slide(body, shape("d", style=level), master=master) == "~~a~~\n\nb\n\nc\n\n~~d~~\n"


def test_a_shape_beside_the_slide_is_set_aside():
    data = deck(shape("Old price", at=BESIDE) + shape("Half on", at=(900, 100, 200, 50)))
    assert whole(data) == "<!-- slide1 -->\n\nHalf on\n"
    assert whole(data, all=True) == "<!-- slide1 -->\n\nHalf on\n\n> **Off the slide:** Old price\n"


def test_the_members_of_a_group_are_placed_by_its_coordinates():
    members = group(shape("On", at=BESIDE), shape("Off", at=(2900, 100, 100, 50)), at=(0, 0, 1000, 500))
    space = f'<a:chOff x="0" y="0"/><a:chExt cx="{3000 * POINT}" cy="{500 * POINT}"/>'
    assert one_slide(members.replace("</a:xfrm>", space + "</a:xfrm>", 1)) == "On\n"


def test_a_shape_that_may_move_onto_the_slide_stays():
    assert one_slide(page(shape("w", at=BESIDE), after="<p:timing><p:animMotion/></p:timing>")) == "w\n"


def test_text_of_a_master_that_no_slide_shows_is_set_aside():
    master, hiding = page(shape("Draft"), tag="p:sldMaster"), page(shape("a"), attributes='showMasterSp="0"')
    assert whole(deck(hiding, master=master)) == "<!-- slide1 -->\n\na\n"
    assert "**Slide master:** Draft" in whole(deck(hiding, shape("b"), master=master))


@pytest.mark.parametrize(
    ("bullet", "label"),
    [
        ('<a:buFont typeface="Wingdings"/><a:buChar char="þ"/>', "☑ "),
        ('<a:buChar char="☐"/>', "☐ "),
        ('<a:buFont typeface="Wingdings"/><a:buChar char="§"/>', ""),
        (numbered("hindiAlphaPeriod"), "अ. "),
        (numbered("circleNumWdBlackPlain"), "❶ "),
    ],
)
def test_bullets_that_say_something(bullet, label):
    assert one_slide(shape(paragraph("w", bullet=bullet))) == f"- {label}w\n"


def test_an_activex_check_box_keeps_its_state():
    values = '<ax:ocxPr ax:name="Value" ax:value="1"/><ax:ocxPr ax:name="Caption" ax:value="Paid"/>'
    names = 'xmlns:ax="http://schemas.microsoft.com/office/2006/activeX" ax:classid="{8BD21D40-EC42}"'
    slide = page(shape("a"), common='<p:controls><p:control name="Box" r:id="x"/></p:controls>')
    found = one_slide(slide, parts={"x.xml": root("ax:ocx", values, names)}, links={"x": ("control", "x.xml")})
    assert found == "a\n\n☒ Paid\n"


RECTANGLE = '<a:prstGeom prst="rect"/>'
OLD = shape("Old", at=HERE)


def cover(fill=None, outline=RECTANGLE, **options):
    return shape("New", **{"at": HERE, "fill": outline + (fill or solid("FFFFFF")), "id": 3} | options)


def test_text_under_an_opaque_shape_is_set_aside():
    assert one_slide(OLD, cover()) == "New\n"
    assert whole(deck(OLD + cover()), all=True) == "<!-- slide1 -->\n\nNew\n\n> **Covered text:** Old\n"


@pytest.mark.parametrize(
    "slide",
    [
        cover() + OLD,
        OLD + cover("<a:noFill/>"),
        OLD + cover(solid("FFFF00", changes='<a:alpha val="40000"/>')),
        OLD + cover(outline='<a:prstGeom prst="ellipse"/>'),
        OLD + cover(at=(150, 100, 200, 50)),
        OLD + cover(attributes='hidden="1"'),
        shape("Old" * 100, at=HERE) + cover(),
        page(OLD, cover(), after='<p:timing><p:spTgt spid="3"/></p:timing>'),
    ],
)
def test_text_that_may_show_is_not_covered(slide):
    assert "Old" in whole(deck(slide))


@pytest.mark.parametrize(
    ("color_type", "chunk", "at", "is_covered"),
    [(2, b"", HERE, True), (6, b"", HERE, False), (3, b"tRNS", HERE, False), (2, b"", (0, 0, 960, 540), False)],
)
def test_a_picture_covers_unless_it_has_transparency_or_is_the_whole_slide(color_type, chunk, at, is_covered):
    png = b"\x89PNG\r\n\x1a\n".ljust(25, b"\0") + bytes([color_type]) + chunk + b"IDAT"
    above = picture("i", at=at).replace("</p:spPr>", RECTANGLE + "</p:spPr>")
    data = deck(OLD + above, links={"slide1.xml": {"i": ("image", "a.png")}}, parts={"a.png": png})
    assert ("Old" not in unabridged.extract(data, ocr="off").markdown()) == is_covered
