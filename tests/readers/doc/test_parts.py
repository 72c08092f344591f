import struct

from unabridged.parsers import officeart
from unabridged.parsers.doc import Structure, sprms

from builders.doc import (
    SPECIAL,
    anchors,
    boxes,
    divisions,
    drawings,
    extract,
    item,
    level,
    lists,
    plc,
    png_entry,
    r,
    read,
    record,
    shape,
    sprm,
    streams,
    xst,
)  # fmt: skip

ANCHOR = r("\x08", SPECIAL)


def test_footnotes_and_endnotes():
    notes = ("\x02 First\r", "\x02 Second\r", "\r")
    tables = {
        Structure.FOOTNOTE_MARKS: plc([1, 6, 9], [b"\x01\0"] * 2),
        Structure.FOOTNOTES: divisions(*notes),
        Structure.ENDNOTE_MARKS: plc([4, 9], [b"\x01\0"]),
        Structure.ENDNOTES: divisions("\x02 Last\r", "\r"),
    }
    markdown = read("A\x02 B\x02C\x02\r", footnotes=notes, endnotes="\x02 Last\r\r", tables=tables)
    assert markdown == "A[^1] B[^e1]C[^2]\n\n[^1]: First\n\n[^2]: Second\n\n[^e1]: Endnote: Last\n"


def test_a_word_6_footnote():
    tables = {Structure.FOOTNOTE_MARKS: plc([1, 3], [b"\x01\0"]), Structure.FOOTNOTES: divisions("\x02Note\r", "\r")}
    assert read("A\x02\r", footnotes="\x02Note\r\r", tables=tables, old=True) == "A[^1]\n\n[^1]: Note\n"


def test_a_note_that_nothing_refers_to_is_kept():
    assert read("A\r", footnotes="Lost\r") == "A\n\n> **Footnote:** Lost\n"


def test_comments_have_authors_and_replies():
    comments = ("\x05Why?\r", "\x05Because.\r", "\r")
    tables = {
        Structure.COMMENT_MARKS: plc([1, 2, 4], [struct.pack("<20xH8x", author) for author in (1, 0)]),
        Structure.COMMENTS: divisions(*comments),
        Structure.COMMENT_AUTHORS: xst("Ann") + xst("Bo"),
        Structure.COMMENT_THREADS: bytes(18) + struct.pack("<6xii4x", 1, -1),
    }
    expected = "A[^c1][^c2]\n\n[^c1]: Comment by Bo: Why?\n\n[^c2]: Reply to c1 by Ann: Because.\n"
    assert read("A\x05\x05\r", comments=comments, tables=tables) == expected


def test_headers_come_once_and_before_footers():
    stories = ["\x03\r\r", *[""] * 5, "", "Top\r\r", "", "Foot\r\r", "Cover\r\r", "", "", "Top\r\r", *[""] * 4, "\r"]
    markdown = read("A\r", headers="".join(stories), tables={Structure.HEADERS: divisions(*stories)})
    assert markdown == "A\n\n> **Header:** Top\n\n> **First-page header:** Cover\n\n> **Footer:** Foot\n"


def test_a_header_may_be_only_the_label_of_a_list():
    tables = lists([level("Annex \0")]) | {Structure.HEADERS: divisions(*[""] * 7, "\r\r", "\r")}
    assert read("A\r", headers=[item(""), "\r\r"], tables=tables) == "A\n\n> **Header:**\n>\n> - Annex 1\n"


def test_word_6_stores_only_the_headers_that_it_has():
    def parts(offset):
        sections = plc([0, 2], [struct.pack("<2xI6x", offset)])
        tables = {Structure.HEADERS: divisions("Top\r", "Foot\r", "\r"), Structure.SECTIONS: sections}
        return {"headers": "Top\rFoot\r\r", "old": True, "tables": tables | {Structure.SETTINGS: b"\0\0\x02\0\x99\x0a"}}

    offset = len(streams("A\r", **parts(0))["WordDocument"]) - 4
    assert read("A\r", **parts(offset)) == "A\n\n> **Header:** Top\n\n> **Footer:** Foot\n"


def test_text_boxes_follow_their_anchors_and_others_the_body():
    tables = {
        Structure.DRAWINGS: drawings(record(officeart.GROUP, shape(5), shape(6), container=True)),
        Structure.ANCHORS: anchors({1: 5}),
        Structure.BOXES: boxes({9: "Loose\r", 6: "Grouped\r"}),
    }
    markdown = read(["A", ANCHOR, "\rB\r"], boxes="Loose\rGrouped\r\r", tables=tables)
    assert markdown == "A\n\n> **Text box:** Grouped\n\nB\n\n> **Text box:** Loose\n"


def test_a_header_has_its_own_boxes_and_watermark():
    mark = shape(6, {officeart.WORD_ART: "DRAFT", officeart.NAME: "PowerPlusWaterMarkObject1"})
    tables = {
        Structure.HEADERS: divisions(*[""] * 7, "\x08\x08\r", "\r"),
        Structure.DRAWINGS: drawings(shape(5), mark, header=True),
        Structure.HEADER_ANCHORS: anchors({0: 5, 1: 6}),
        Structure.HEADER_BOXES: boxes({5: "Logo\r"}),
    }
    markdown = read("A\r", headers=[ANCHOR, ANCHOR, "\r\r"], header_boxes="Logo\r\r", tables=tables)
    assert markdown == "A\n\n> **Header:**\n>\n> > **Text box:** Logo\n>\n> > **Watermark:** DRAFT\n"


def test_pictures_have_their_bytes():
    inline = shape(1, {officeart.DESCRIPTION: "A cat"}) + png_entry(b"cat")
    data = struct.pack("<IHH60x", 68 + len(inline), 68, 100) + inline
    floating = drawings(shape(5, {officeart.PICTURE: 1}), pictures=[png_entry(b"dog")])
    tables = {Structure.DRAWINGS: floating, Structure.ANCHORS: anchors({1: 5})}
    body = [r("\x01", SPECIAL, sprm(sprms.LOCATION, 0)), ANCHOR, "\r"]
    figures = extract(body, tables=tables, more={"Data": data}).part("body").blocks()
    assert [(f.alt, f.media_type, f.read()) for f in figures] == [
        ("A cat", "image/png", b"cat"),
        ("", "image/png", b"dog"),
    ]


def test_an_embedded_document_is_attached_at_its_field():
    inner = {f"ObjectPool/_42/{name}": data for name, data in streams("Inside\r").items()}
    body = [
        "See\x13 EMBED Word.Document.8 ",
        r("\x14", SPECIAL, sprm(sprms.IS_OLE), sprm(sprms.LOCATION, 42)),
        "\x15\r",
    ]
    assert read(body, more=inner) == "See\n\n[attached file: object1.doc]\n\n<!-- object1.doc -->\n\nInside\n"
