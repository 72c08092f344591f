import struct

import pytest

import unabridged
from unabridged.parsers.doc import sprms
from unabridged.parsers.ole.writer import compound_file

from builders import doc, docx, pptx, rtf, vector, xlsx
from builders.package import zip_of

PREVIEW = vector.wmf(vector.wmf_text(0, 0, b"Timber"))
WORKBOOK = xlsx.workbook({"Costs": xlsx.worksheet(xlsx.rows(["Timber", 4200]))})
OBJECTS = pytest.mark.parametrize(
    ("name", "data", "is_read"),
    [
        ("book.xlsx", WORKBOOK, True),
        ("object.bin", compound_file({"Package": WORKBOOK}), True),
        ("plan.vsdx", zip_of({"visio/document.xml": b"<a/>"}), False),
        ("object.bin", compound_file({"Private": b"data"}), False),
    ],
    ids=["workbook", "packed workbook", "no reader", "foreign"],
)


def check(data, is_read):
    markdown = (unabridged.extract(data, ocr="off") if isinstance(data, bytes) else data).markdown()
    assert (markdown.count("Timber"), "Text in the picture" not in markdown) == (1, is_read)


def links(name):
    return {"ole": ("oleObject", f"embeddings/{name}"), "image": ("image", "image1.wmf")}


@OBJECTS
def test_in_word(name, data, is_read):
    run = '<w:r><w:object><v:shape><v:imagedata r:id="image"/></v:shape><o:OLEObject r:id="ole"/></w:object></w:r>'
    files = {f"word/embeddings/{name}": data, "word/image1.wmf": PREVIEW}
    check(docx.docx(docx.p("Costs", run), files=files, links=links(name)), is_read)


@OBJECTS
def test_on_a_slide(name, data, is_read):
    frame = pptx.frame(f'<p:oleObj r:id="ole">{pptx.picture("image")}</p:oleObj>')
    parts = {f"embeddings/{name}": data, "image1.wmf": PREVIEW}
    check(pptx.deck(frame, links={"slide1.xml": links(name)}, parts=parts), is_read)


def test_linked_object_has_only_its_picture():
    body = r"{\object\objlink{\result{\pict\wmetafile8 " + PREVIEW.hex() + "}}}"
    check(rtf.rtf(rf"Costs {body}\par"), False)


def test_in_rtf():
    fields = b"".join(struct.pack("<I", len(field)) + field for field in (b"Excel.Sheet.12\0", b"", b"", WORKBOOK))
    stored = (struct.pack("<II", 0x501, 2) + fields).hex()
    body = r"{\object\objemb{\*\objdata " + stored + r"}{\result{\pict\wmetafile8 " + PREVIEW.hex() + "}}}"
    check(rtf.rtf(rf"Costs {body}\par"), True)


@pytest.mark.parametrize(("stream", "is_read"), [("Package", True), ("Private", False)])
def test_in_a_binary_word_file(stream, is_read):
    field = [
        "\x13 EMBED Excel.Sheet.12 ",
        doc.r("\x14", doc.SPECIAL, doc.sprm(sprms.IS_OLE), doc.sprm(sprms.LOCATION, 42)),
        doc.r("\x01", doc.SPECIAL, doc.sprm(sprms.LOCATION, 0)),
        "\x15",
    ]
    picture = struct.pack("<IHH60x", 68 + len(PREVIEW), 68, 8) + PREVIEW
    check(doc.extract(["Costs ", field, "\r"], more={f"ObjectPool/_42/{stream}": WORKBOOK, "Data": picture}), is_read)


@OBJECTS
def test_on_a_sheet(name, data, is_read):
    shape = '<v:shape><v:imagedata o:relid="image"/><x:ClientData ObjectType="Pict"/></v:shape>'
    names = " ".join(
        f'xmlns:{prefix}="urn:schemas-microsoft-com:{space}"'
        for prefix, space in (("v", "vml"), ("o", "office:office"), ("x", "office:excel"))
    )
    parts = {"xl/v.vml": f"<xml {names}>{shape}</xml>", f"xl/{name}": data, "xl/image1.wmf": PREVIEW}
    own = {"v": ("vmlDrawing", "../v.vml"), "ole": ("oleObject", f"../{name}")}
    linked = {xlsx.SHEET: own, "xl/v.vml": {"image": ("image", "image1.wmf")}}
    check(xlsx.workbook(xlsx.worksheet(xlsx.rows(["Costs"])), parts=parts, links=linked), is_read)
