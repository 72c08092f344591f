import struct

import pytest

import unabridged

from builders import docx, pptx, rtf
from builders.mtef import V5, native, ole_object

HALF = V5.equation(V5.template(11, 0, "1", "2"))
OBJECT = '<w:r><w:object><v:shape><v:imagedata r:id="image"/></v:shape><o:OLEObject r:id="ole"/></w:object></w:r>'
LINKS = {"ole": ("oleObject", "embeddings/oleObject1.bin"), "image": ("image", "image1.wmf")}


def stored(equation, folder=""):
    return {f"{folder}embeddings/oleObject1.bin": ole_object(equation), f"{folder}image1.wmf": b"picture"}


def sentence(equation, content=OBJECT):
    return unabridged.extract(
        docx.docx(docx.p("Take ", content, " of it."), files=stored(equation, "word/"), links=LINKS)
    )


def test_equation_stands_in_its_sentence_without_its_picture():
    document = sentence(HALF)
    assert document.markdown() == "Take $\\frac{1}{2}$ of it.\n"
    assert document.coverage.status == "complete"


def test_its_letters_are_not_counted_as_yield():
    coverage = sentence(V5.equation("abcdef")).coverage
    assert coverage.extracted.characters == coverage.estimate.characters


def test_deleted_equation_is_left_out():
    markdown = sentence(HALF, f'<w:del w:author="Ann">{OBJECT}</w:del>').markdown()
    assert markdown.startswith("Take  of it.\n\n[change pending]")
    assert "frac" not in markdown


def test_unknown_equation_is_a_gap_beside_its_picture():
    document = sentence(V5.equation("\ue123"))
    assert ("equation", "unsupported", 1) in docx.losses(document)
    assert document.coverage.extracted.images == 1


def test_damaged_equation_costs_itself_alone():
    document = sentence(HALF[:-6])
    assert ("equation", "failed", 1) in docx.losses(document)
    assert document.markdown().startswith("Take  of it.\n")


def test_equation_on_a_slide_replaces_its_picture():
    frame = pptx.frame(f'<p:oleObj progId="Equation.DSMT4" r:id="ole">{pptx.picture("image")}</p:oleObj>')
    assert pptx.one_slide(pptx.shape("Half"), frame, links=LINKS, parts=stored(HALF)) == "Half\n\n$$\\frac{1}{2}$$\n"


@pytest.mark.parametrize("data", [ole_object(HALF), native(HALF), HALF], ids=["compound", "stream", "bare"])
def test_native_data_of_an_ole_1_object(data):
    fields = b"".join(struct.pack("<I", len(field)) + field for field in (b"Equation.3\0", b"", b"", data))
    stored = (struct.pack("<II", 0x501, 2) + fields).hex()
    assert "$\\frac{1}{2}$" in rtf.markdown(r"Take {\object\objemb{\*\objdata " + stored + r"}} of it.\par")
