import io
import zipfile

import pytest

import unabridged
from unabridged.readers.pptx import layouts

from builders.drawing import root, run
from builders.package import zip_of
from builders.pptx import deck, losses, page, shape, title


@pytest.mark.parametrize("slide", [None, page(title("Lost"))[:-20]], ids=["missing", "cut"])
def test_lost_slide_costs_itself_alone_and_keeps_its_notes(slide):
    parts = {"notes.xml": page(shape("Say this", kind="body"), tag="p:notes")}
    links = {"slide2.xml": {"n": ("notesSlide", "notes.xml")}}
    document = unabridged.extract(deck(title("A"), slide, shape("Foot", kind="ftr"), parts=parts, links=links))
    assert document.markdown().endswith("> **Speaker notes:** Say this\n\n<!-- slide3 -->\n\n> **Footer:** Foot\n")
    assert losses(document) == [("slide", "failed", "slide2")]
    assert document.coverage.status == "shallow"


def test_listed_slide_without_a_link_keeps_its_number():
    document = unabridged.extract(deck(title("A"), order=[9, 1]))
    assert losses(document) == [("slide", "failed", "slide1")]
    assert document.markdown().endswith("<!-- slide2 -->\n\n## A\n")


@pytest.mark.parametrize(
    ("part", "subject"),
    [
        ("notes.xml", "speaker notes"),
        ("comments.xml", "comments"),
        ("layout.xml", "slide layout"),
        ("master.xml", "slide master"),
        ("presentation.xml", "order of the slides"),
        ("_rels/slide1.xml.rels", "links, notes and comments"),
    ],
)
def test_damaged_part_is_named_and_the_slide_is_still_read(part, subject):
    parts = {"notes.xml": page(tag="p:notes"), "comments.xml": root("p:cmLst")}
    links = {"slide1.xml": {"n": ("notesSlide", "notes.xml"), "c": ("comments", "comments.xml")}}
    data = deck(title(run("Hello", properties='<a:hlinkClick r:id="x"/>')), parts=parts, links=links)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = unabridged.extract(zip_of({**members, f"ppt/{part}": members[f"ppt/{part}"][:-5]}))
    assert "## Hello\n" in document.markdown()
    assert losses(document) == [(subject, "failed", "slide1+1")]


def test_slide_with_a_doctype_is_refused():
    with pytest.raises(unabridged.UnabridgedError, match="DOCTYPE"):
        unabridged.extract(deck("", parts={"slide1.xml": "<!DOCTYPE x>" + page()}))


def test_text_in_a_place_that_the_reader_does_not_know_is_unexplained():
    coverage = unabridged.extract(deck(page(title("A"), after="<p:extLst><a:t>Unheard of</a:t></p:extLst>"))).coverage
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 9)


@pytest.mark.parametrize(("class_id", "lost"), [("{8BD21D10-EC42-11CE-9E0D-00AA006002F3}", 1), ("{0}", 0)])
def test_control_is_a_loss_when_it_holds_text(class_id, lost):
    slide = page(title("Quiz"), common='<p:controls><p:control name="Answer" r:id="x"/></p:controls>')
    parts, links = {"x.xml": f'<ocx classid="{class_id}"/>'}, {"slide1.xml": {"x": ("control", "x.xml")}}
    document = unabridged.extract(deck(slide, parts=parts, links=links))
    assert len(losses(document)) == lost
    assert document.markdown().endswith("[control: Answer]\n") != lost


def test_a_layout_of_unknown_placeholders_is_not_searched_for_each_shape(monkeypatch):
    asked, family = [], layouts.family
    monkeypatch.setattr(layouts, "family", lambda kind: asked.append(kind) or family(kind))
    layout = page(*(shape(kind=f"kind{number}") for number in range(100)), tag="p:sldLayout")
    titles = "".join(shape("A", kind="title", index=number) for number in range(1, 101))
    assert unabridged.extract(deck(titles, layout=layout)).markdown().count("## A") == 100
    assert len(asked) < 1000
