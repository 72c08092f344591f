import pytest

import unabridged

from builders.docx import alternatives, docx, drawing, legacy_shape, losses, p, read, root, run_of, shape
from builders.package import png

TEXT = "A sentence that is long enough to be a text."
IMAGE = {"files": {"word/media/a.png": png()}, "links": {"image": ("image", "media/a.png")}}
PICTURE = '<pic:pic><pic:blipFill><a:blip r:embed="image"/></pic:blipFill></pic:pic>'


def test_a_text_box_stored_twice_follows_its_paragraph_once():
    box = run_of(alternatives(drawing(shape(p("Boxed"))), legacy_shape(p("Boxed"))))
    assert read(p("Before ", box, "after")) == "Before after\n\n> **Text box:** Boxed\n"


def test_a_legacy_text_box():
    assert read(p(run_of(legacy_shape(p("Boxed"))))) == "> **Text box:** Boxed\n"


def test_a_choice_that_we_cannot_read_gives_way_to_its_fallback():
    ink = run_of(alternatives('<w:contentPart r:id="ink"/>', drawing(PICTURE, "Signature")))
    assert read(p(TEXT, ink), **IMAGE) == f"{TEXT}\n\n[picture: Signature]\n"


def test_a_group_gives_each_of_its_shapes():
    group = f"<wpg:wgp>{shape(p(TEXT))}<wpg:grpSp>{PICTURE}{shape(p())}</wpg:grpSp></wpg:wgp>"
    assert read(p(run_of(drawing(group))), **IMAGE) == f"> **Text box:** {TEXT}\n\n[picture]\n"


def test_a_legacy_picture_has_its_description_and_bytes():
    picture = '<w:pict><v:shape alt="Logo"><v:imagedata r:id="image"/></v:shape></w:pict>'
    [figure] = unabridged.extract(docx(p(TEXT, run_of(picture)), **IMAGE)).figures()
    assert (figure.alt, figure.read()) == ("Logo", png())


def test_a_shape_without_text_gives_its_description():
    assert read(p("A", run_of(drawing("<wps:wsp/>", "An arrow")))) == "A\n\n[drawing: An arrow]\n"


def test_a_hidden_text_box_says_so():
    body = p(run_of("<w:rPr><w:vanish/></w:rPr>" + legacy_shape(p("Boxed"))))
    assert read(body) == "> **Hidden:**\n>\n> > **Text box:** Boxed\n"


def test_a_watermark_is_text():
    art = '<w:pict><v:shape id="PowerPlusWaterMarkObject1"><v:textpath string="DRAFT"/></v:shape></w:pict>'
    assert read(p("A"), header=p(run_of(art))) == "A\n\n> **Header:**\n>\n> > **Watermark:** DRAFT\n"


def test_a_chart_is_a_table():
    def cache(kind, value):
        return f'<c:{kind}Ref><c:{kind}Cache><c:pt idx="0"><c:v>{value}</c:v></c:pt></c:{kind}Cache></c:{kind}Ref>'

    series = f"<c:tx>{cache('str', 'Sales')}</c:tx><c:cat>{cache('str', 'May')}</c:cat><c:val>{cache('num', 4)}</c:val>"
    chart = root(
        "c:chartSpace", f"<c:chart><c:plotArea><c:barChart><c:ser>{series}</c:ser></c:barChart></c:plotArea></c:chart>"
    )
    body = p(run_of(drawing('<c:chart r:id="chart"/>')))
    markdown = read(body, files={"word/chart.xml": chart}, links={"chart": ("chart", "chart.xml")})
    assert markdown.endswith("|  | Sales |\n| --- | --- |\n| May | 4 |\n")


def test_embedded_files_are_read_and_controls_are_named():
    body = p(TEXT, run_of('<w:object><o:OLEObject r:id="ole"/><w:control r:id="box"/></w:object>'))
    links = {"ole": ("oleObject", "a.bin"), "page": ("aFChunk", "a.html")}
    files = {"word/a.bin": b"1", "word/a.html": "<p>Page</p>"}
    document = unabridged.extract(docx(body + '<w:altChunk r:id="page"/>', files=files, links=links))
    assert [subject for subject, _, _ in losses(document)] == ["form control"]
    assert "[attached file: a]" in document.markdown()
    assert document.markdown().endswith("\n\nPage\n\n<!-- a -->\n1\n")


@pytest.mark.parametrize(
    ("name", "content", "markdown"),
    [
        ("a.html", "<nav>Menu</nav><h1>Café</h1>", "Menu\n\n# Café\n"),
        ("a.dat", r"{\rtf1 one {\b two}\par}", "one **two**\n"),
        ("a.txt", "# one\r\ntwo", "\\# one\n\ntwo\n"),
        ("a.docx", docx(p("Inner")), "[attached file: a.docx]\n\n<!-- a.docx -->\n\nInner\n"),
    ],
    ids=["html", "rtf", "text", "docx"],
)
def test_inserted_chunk_is_read(name, content, markdown):
    body = p("Before") + '<w:altChunk r:id="c"/>'
    assert read(body, files={f"word/{name}": content}, links={"c": ("aFChunk", name)}) == "Before\n\n" + markdown
