import struct

import pytest

import unabridged
from unabridged.parsers.doc import Structure, sprms

from builders import doc, docx, pptx, rtf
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
    body = r"{\object\objemb{\*\objdata " + stored + r"}{\result{\pict\wmetafile8 0100}}}"
    assert rtf.markdown(rf"Take {body} of it.\par") == "Take $\\frac{1}{2}$ of it.\n"
    assert rtf.markdown(rf"Half\par {body}\par") == "Half\n\n$$\\frac{1}{2}$$\n"


def test_equation_in_a_binary_word_file_replaces_its_picture():
    field = [
        "\x13 EMBED Equation.3 ",
        doc.r("\x14", doc.SPECIAL, doc.sprm(sprms.IS_OLE), doc.sprm(sprms.LOCATION, 42)),
        doc.r("\x01", doc.SPECIAL, doc.sprm(sprms.LOCATION, 0)),
        "\x15",
    ]
    markdown = doc.read(
        ["Take ", field, " of it.\r", field, "\r"], more={"ObjectPool/_42/Equation Native": native(HALF)}
    )
    assert markdown == "Take $\\frac{1}{2}$ of it.\n\n$$\\frac{1}{2}$$\n"


def test_floating_equation_in_a_binary_word_file_is_a_block_without_its_picture():
    separator = doc.r("\x14", doc.SPECIAL, doc.sprm(sprms.IS_OLE), doc.sprm(sprms.LOCATION, 42))
    tables = {
        Structure.DRAWINGS: doc.drawings(doc.shape(7, {0x104: 1, 0x80: 1 << 16}), pictures=[doc.png_entry(b"picture")]),
        Structure.ANCHORS: doc.anchors({4: 7}),
        Structure.BOXES: doc.boxes({7: "\x13EMBED\x14\x15\r"}),
    }
    markdown = doc.read(
        ["Half", doc.r("\x08", doc.SPECIAL), "\r"],
        boxes=["\x13EMBED", separator, "\x15\r\r"],
        tables=tables,
        more={"ObjectPool/_42/Equation Native": native(HALF)},
    )
    assert markdown == "Half\n\n$$\\frac{1}{2}$$\n"
