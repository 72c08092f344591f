"""Links, notes, drawings, and print headers and footers."""

from unabridged.readers.xlsx import sheet as sheet_module

from builders.package import RELATIONSHIPS, png
from builders.xlsx import BOOK, MAIN, SHEET, body, losses, read, rows, workbook, worksheet

DATA = rows(["a", "b"], [1, 2], [3, 4])
DRAWING = "xl/drawing.xml"
LINKS = '<hyperlinks><hyperlink ref="A1" r:id="web"/><hyperlink ref="B1" location="\'Q 1\'!A1"/></hyperlinks>'
WEB = {SHEET: {"web": ("hyperlink", "https://example.org/")}}


def table(first="a", second="b"):
    return f"<!-- S!A1:B3 -->\n\n| {first} | {second} |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |\n"


def linked(by_type, parts=None, links=None):
    """A sheet that links one part of each type."""
    own = {type: (type, f"../{type}.xml") for type in by_type}
    parts = {**{f"xl/{type}.xml": xml for type, xml in by_type.items()}, **(parts or {})}
    return workbook(worksheet(DATA), parts=parts, links={SHEET: own, **(links or {})})


def notes(author, **by_cell):
    found = "".join(f'<comment ref="{at}" authorId="0"><text><t>{t}</t></text></comment>' for at, t in by_cell.items())
    authors = f"<authors><author>{author}</author></authors>"
    return f'<comments xmlns="{MAIN}">{authors}<commentList>{found}</commentList></comments>'


def drawing(*shapes_by_row):
    anchors = "".join(
        f"<oneCellAnchor><from><col>0</col><row>{row}</row></from>{shape}</oneCellAnchor>"
        for row, shape in shapes_by_row
    )
    return (
        f'<wsDr xmlns="http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing" xmlns:r="{RELATIONSHIPS}" '
        f'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">{anchors}</wsDr>'
    )


def text_box(text, extension=""):
    return f"<sp>{extension}<txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></txBody></sp>"


def test_links_stand_on_their_cells():
    document = read(workbook(worksheet(DATA, after=LINKS), links=WEB))
    assert body(document) == table("[a](https://example.org/)", "[b](#Q%201!A1)")


def test_a_large_sheet_lists_its_links_after_the_cells(monkeypatch):
    monkeypatch.setattr(sheet_module, "_LOOK_AHEAD_BYTES", 0)
    assert body(read(workbook(worksheet(DATA, after=LINKS), links=WEB))) == table() + (
        "\n> **Links:**\n>\n> - A1: <https://example.org/>\n> - B1: [#Q 1!A1](#Q%201!A1)\n"
    )


def test_a_note_is_pointed_at_unless_its_cell_is_empty():
    assert body(read(linked({"comments": notes("Ann", F9="Far", B1="Near")}))) == table(second="b[^1-1]") + (
        "\n[^1-1]: Note on B1 by Ann: Near\n\n> **Note on F9 by Ann:** Far\n"
    )


def test_a_thread_comes_once_with_its_authors():
    thread = (
        '<ThreadedComments><threadedComment ref="A1" id="1" personId="p"><text>Why?</text></threadedComment>'
        '<threadedComment ref="A1" id="2" parentId="1" personId="q"><text>So.</text></threadedComment>'
        "</ThreadedComments>"
    )
    people = '<personList><person id="p" displayName="Ann"/><person id="q" displayName="Bo"/></personList>'
    data = linked(
        {"threadedComment": thread, "comments": notes("tc={1}", A1="[Threaded comment] Why? So.")},
        {"xl/people.xml": people},
        {BOOK: {"p": ("person", "people.xml")}},
    )
    assert body(read(data)) == table("a[^1-1]") + "\n[^1-1]: Comment on A1 by Ann: Why?\n\n    > **Reply by Bo:** So.\n"


def test_the_copy_of_a_thread_is_read_when_the_thread_is_gone():
    assert body(read(linked({"comments": notes("tc={1}", A1="Why?")}))).endswith("[^1-1]: Note on A1: Why?\n")


def test_damaged_notes_and_drawings_cost_no_cell():
    document = read(linked({"comments": "<comments", "drawing": "<wsDr"}), "partial")
    assert body(document).startswith(table())
    assert [loss[:2] for loss in losses(document)] == [("comments", "failed"), ("drawing", "failed")]


def test_shapes_follow_the_cells_from_top_to_bottom():
    picture = '<pic><nvPicPr><cNvPr descr="Logo"/></nvPicPr><blipFill><a:blip r:embed="i"/></blipFill></pic>'
    shapes = drawing((9, text_box("Lower words")), (2, f"<grpSp>{text_box('Upper words')}{picture}</grpSp>"))
    data = linked({"drawing": shapes}, {"xl/i.png": png()}, {DRAWING: {"i": ("image", "i.png")}})
    assert body(read(data)) == table() + (
        "\n> **Text box:** Upper words\n\n[picture: Logo]\n\n> **Text box:** Lower words\n"
    )


def test_a_chart_gives_its_data():
    namespace = 'xmlns="http://schemas.openxmlformats.org/drawingml/2006/chart"'
    graphic = f'<a:graphic><a:graphicData><chart {namespace} r:id="c"/></a:graphicData></a:graphic>'
    frame = f"<graphicFrame>{graphic}</graphicFrame>"
    series = '<ser><val><numLit><pt idx="0"><v>71</v></pt><pt idx="1"><v>72</v></pt></numLit></val></ser>'
    chart = f"<chartSpace {namespace}><chart><plotArea><barChart>{series}</barChart></plotArea></chart></chartSpace>"
    data = linked({"drawing": drawing((0, frame))}, {"xl/c.xml": chart}, {DRAWING: {"c": ("chart", "c.xml")}})
    assert body(read(data)).endswith("| 71 |\n| 72 |\n")


def test_a_form_control_comes_once_from_the_legacy_drawing():
    def shape(type, text, state=""):
        return (
            f"<v:shape><v:textbox><div>{text}</div></v:textbox>"
            f'<x:ClientData ObjectType="{type}">{state}</x:ClientData></v:shape>'
        )

    shapes = shape("Checkbox", "Paid\n  up<br>now", "<x:Checked>1</x:Checked>") + shape("Note", "frame")
    vml = f'<xml xmlns:v="urn:v" xmlns:x="urn:x"><![if !mso]>{shapes}<![endif]>{shape("Text", "Old&nbsp;box")}</xml>'
    data = linked({"vmlDrawing": vml, "drawing": drawing((0, text_box("Paid up now", "<a:compatExt/>")))})
    assert body(read(data)) == table() + "\n> **Check box, on:** Paid up  \n> now\n\n> **Text box:** Old box\n"


def test_an_embedded_object_is_read():
    links = {"xl/worksheets/sheet1.xml": {"o": ("oleObject", "../a.bin")}}
    data = workbook(worksheet(), parts={"xl/a.bin": "bytes"}, links=links)
    assert read(data).part("a").document.markdown() == "bytes\n"
    assert losses(read(linked({"oleObject": "named as XML"}), "shallow"))[0][:2] == ("embedded file", "failed")


def test_rich_values_replace_their_cells_error():
    def error(number):
        return f'<c t="e" vm="{number}"><v>#VALUE!</v></c>'

    parts = {
        "sheetMetadata": '<metadata><futureMetadata name="XLRICHVALUE"><bk><rvb i="0"/></bk><bk><rvb i="1"/></bk>'
        '</futureMetadata><valueMetadata><bk><rc v="0"/></bk><bk><rc v="1"/></bk></valueMetadata></metadata>',
        "rdRichValueStructure": '<all><s><k n="_rvRel:LocalImageIdentifier"/><k n="Text"/></s>'
        '<s><k n="_DisplayString"/></s></all>',
        "rdRichValue": '<rvData><rv s="0"><v>0</v><v>Logo</v></rv><rv s="1"><v>France</v></rv></rvData>',
        "richValueRel": f'<rels xmlns:r="{RELATIONSHIPS}"><rel r:id="i"/></rels>',
    }
    data = workbook(
        worksheet(f"<row>{error(1)}{error(2)}<c><v>3</v></c></row>"),
        parts={"xl/i.png": png(), **{f"xl/{type}.xml": xml for type, xml in parts.items()}},
        links={BOOK: {type: (type, f"{type}.xml") for type in parts}, "xl/richValueRel.xml": {"i": ("image", "i.png")}},
    )
    assert body(read(data)) == (
        "<!-- S!A1:C1 -->\n\n| [picture] | France | 3 |\n| --- | --- | --- |\n\n[picture: Logo]\n"
    )


def test_print_headers_and_footers_lose_their_codes():
    header = '&R&KFF0000Page &P of &N&L&"Arial,Bold"&12R&&D, &A'.replace("&", "&amp;")
    after = (
        f"<headerFooter><oddHeader>{header}</oddHeader><oddFooter>&amp;C&amp;P</oddFooter>"
        f"<evenHeader>{header}</evenHeader><firstFooter>Draft</firstFooter></headerFooter>"
    )
    assert body(read(workbook(worksheet(DATA, after=after)))) == table() + (
        "\n> **Header:** R&D, S\n>\n> Page [page] of [pages]\n\n> **First-page footer:** Draft\n"
    )


def test_a_note_that_starts_with_its_author_names_them_once():
    assert body(read(linked({"comments": notes("Ann", A1="Ann: Why?")}))).endswith("[^1-1]: Note on A1: Ann: Why?\n")
