import pytest

import unabridged
from unabridged.errors import UnsafeError

from builders.docx import MAIN, NAMESPACES, docx, item, losses, p, r, read, root, run_of, style


def test_strict():
    names = NAMESPACES.replace(
        "schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"
    )
    body = p("Scope", style="Heading1") + p(r("Bold", '<w:b w:val="true"/>'))
    main = f"<w:document {names}><w:body>{body}</w:body></w:document>"
    assert read("", files={MAIN: main}) == "# Scope\n\n**Bold**\n"


@pytest.mark.parametrize(
    "type",
    [
        "application/vnd.ms-word.document.macroEnabled.main+xml",
        "application/vnd.ms-word.template.macroEnabledTemplate.main+xml",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml",
    ],
)
def test_templates_and_files_with_macros(type):
    assert read(p("Text."), content_type=type) == "Text.\n"


def test_any_namespace_prefix():
    main = root("w:document", f"<w:body>{p('Text.')}</w:body>").replace("xmlns:w=", "xmlns=").replace("w:", "")
    assert read("", files={MAIN: main}) == "Text.\n"


def test_every_body_is_read():
    assert read(p("One") + "</w:body><w:body>" + p("Two")) == "One\n\nTwo\n"


def test_the_census_follows_a_fallback_from_one_chunk_into_the_next():
    long = p("word " * 1000) * 120
    body = f"<mc:AlternateContent><mc:Choice>{long}</mc:Choice><mc:Fallback>{long}</mc:Fallback></mc:AlternateContent>"
    assert read(body + long).count("word") == 240_000


def test_a_broken_body_keeps_what_came_before():
    document = unabridged.extract(docx(p("Kept", style="Quote") + "<w:p><w:r></w:p>" + p("Lost"), footer=p("Foot")))
    assert document.markdown().startswith("> Kept\n\n[not read: ")
    assert document.markdown().endswith("> **Footer:** Foot\n")
    assert document.coverage.status == "shallow"


def test_damaged_styles_cost_only_what_they_hold():
    styles = style("A", "heading 1") + '<w:style w:styleId="B"><broken></w:style>'
    document = unabridged.extract(docx(p("Scope", style="A") + p("Text", style="B"), styles=styles))
    assert document.markdown().startswith("# Scope\n\n")
    assert "Text\n" in document.markdown()
    assert losses(document) == [("style sheet", "degraded", 1)]
    assert document.coverage.status == "partial"


def test_missing_numbering_costs_the_numbers():
    document = unabridged.extract(docx(item("A") + item("B", 2), links={"n": ("numbering", "numbering.xml")}))
    assert losses(document) == [("numbering", "degraded", 1)]
    assert document.coverage.extracted.characters == 2


def test_damaged_notes_and_headers_cost_themselves():
    endnotes = f'<w:endnote w:id="1">{p("End")}</w:endnote>'
    body = p("Body", run_of('<w:footnoteReference w:id="1"/>'))
    document = unabridged.extract(docx(body, footnotes="<a>", endnotes=endnotes, header="<a>", footer=p("Foot")))
    assert losses(document) == [("list of footnotes", "failed", 1), ("header", "failed", 1)]
    assert document.coverage.extracted.characters == len("BodyEndFoot")


def test_a_reference_to_a_missing_note_is_named():
    document = unabridged.extract(docx(p("Body", run_of('<w:footnoteReference w:id="1"/>'))))
    assert losses(document) == [("footnote", "failed", 1)]


def test_an_unknown_part_with_text_is_named():
    data = docx(p("Body"), files={"word/x.xml": root("x:new", "More")}, links={"x": ("novelty", "x.xml")})
    assert losses(unabridged.extract(data)) == [("unknown part", "unsupported", 4)]


def test_a_doctype_in_the_styles_is_refused():
    with pytest.raises(UnsafeError):
        unabridged.extract(docx(p("Body"), styles="", files={"word/styles.xml": "<!DOCTYPE a><a/>"}))
