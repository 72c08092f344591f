import struct

from unabridged.model import Figure
from unabridged.readers.xls import drawings

from builders.package import png
from builders.xls import art, label, note, number, record, shape, sheet, shorts, stream, string, substream
from builders.xlsx import body, losses, read

CELL = label(0, 0, "a")


def after_cell(*records, **settings):
    return body(read(sheet(CELL, *records, **settings))).removeprefix("<!-- S!A1 -->\n\na\n\n")


def test_a_note_has_its_author():
    document = read(sheet(CELL, shape(25, 7, text="Check"), note(0, 0, 7, "Ann")))
    assert body(document) == "<!-- S!A1 -->\n\na[^1-1]\n\n[^1-1]: Note on A1 by Ann: Check\n"


def test_a_note_without_its_text_is_a_loss():
    assert losses(read(sheet(CELL, note(0, 0, 7, "Ann")), "partial"))[0][:2] == ("note", "failed")


def test_an_old_note_goes_on_in_further_records():
    records = [number(0, 0, 1), record(0x1C, shorts(0, 0, 5), b"Che"), record(0x1C, shorts(-1, 0, 2), b"ck")]
    assert body(read(sheet(*records, version=0x500))) == "<!-- S!A1 -->\n\n1[^1-1]\n\n[^1-1]: Note on A1: Check\n"


def test_text_boxes_go_from_top_to_bottom_and_controls_follow():
    assert after_cell(shape(7, 1, text="Pay"), shape(6, 2, row=9, text="low"), shape(6, 3, row=2, text="high")) == (
        "> **Text box:** high\n\n> **Text box:** low\n\n> **Button:** Pay\n"
    )


def test_an_old_text_box():
    fixed = shorts(1, 0, 6, 1) + bytes(22) + shorts(3, 0) + bytes(10) + shorts(5, 0, 16) + bytes(20)
    document = read(sheet(record(0x5D, fixed, b"\3Box", b"Hello\0", bytes(16)), version=0x500))
    assert body(document) == "> **Text box:** Hello\n"


def test_the_census_notices_dropped_text_boxes(monkeypatch):
    monkeypatch.setattr(drawings, "_text_box", lambda drawn: [])
    assert read(sheet(CELL, shape(6, 1, text="words")), "shallow").coverage.unexplained.characters == 5


def test_a_picture_gives_its_bytes():
    entry = art(0xF007, bytes(36) + art(0xF01E, bytes(17) + png(), 0x6E00))
    group = art(0xF000, art(0xF001, entry, 0xF), 0xF)
    shared = [record(0xEB, group[:50]), record(0x3C, group[50:])]
    document = read(sheet(*(number(row, 0, row) for row in range(5)), shape(8, 1, picture=1), shared=shared))
    assert [block.read() for block in document.parts[0].blocks() if isinstance(block, Figure)] == [png()]


def test_a_picture_in_a_print_header():
    entry = art(0xF007, bytes(36) + art(0xF01E, bytes(17) + png(), 0x6E00))
    shared = [record(0x866, bytes(14), art(0xF000, art(0xF001, entry, 0xF), 0xF))]
    logo = record(0x866, bytes(14), art(0xF004, art(0xF00B, struct.pack("<HI", 0x4104, 1), 0x13), 0xF))
    document = read(sheet(*(number(row, 0, row) for row in range(5)), logo, shared=shared))
    assert [block.read() for block in document.parts[0].blocks() if isinstance(block, Figure)] == [png()]


def test_word_art_is_a_text_box():
    text = "Sale\0".encode("utf-16-le")
    words = art(0xF004, art(0xF00B, struct.pack("<HI", 0xC0C0, len(text)) + text, 0x13), 0xF)
    assert after_cell(record(0xEC, words)) == "> **Text box:** Sale\n"


def test_an_embedded_workbook_is_a_child():
    source = shorts(9, 6, 0) + struct.pack("<I", 0xAB)
    inner = {"MBD000000AB/Workbook": stream({"In": [label(0, 0, "inner")]})}
    text = after_cell(shape(8, 1, fields=source), streams=inner)
    assert text.startswith("[attached file: object1.xls]\n")
    assert text.endswith("\ninner\n")


def test_links_to_an_address_and_to_a_cell():
    def link(column, flags, *rest):
        return record(0x1B8, shorts(0, 0, column, column), bytes(20), struct.pack("<I", flags), *rest)

    url = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b") + shorts(26, 0) + "http://a.org\0".encode("utf-16-le")
    place = shorts(5, 0) + "S!C9\0".encode("utf-16-le")
    document = read(sheet(CELL, label(0, 1, "b"), link(0, 3, url), link(1, 8, place)))
    assert "| [a](http://a.org) | [b](#S!C9) |" in body(document)


def test_print_headers_and_footers():
    first = record(0x89C, bytes(30), shorts(0, 0, 5, 0), string("Cover"))
    assert after_cell(record(0x14, string("&LDraft &P")), record(0x15), first) == (
        "> **Header:** Draft [page]\n\n> **First-page header:** Cover\n"
    )


def _chart(*cache):
    def inside(type, *records):
        return record(type, bytes(12)) + record(0x1033) + b"".join(records) + record(0x1034)

    def words(text):
        return record(0x100D, shorts(0), string(text, 1))

    source = record(0x1051, b"\1\2", shorts(0, 0, 9), b"\x25", shorts(0, 1, 1, 1))
    title, axis = (inside(0x1025, words(t), record(0x1027, shorts(to, 0, 0))) for t, to in [("Sales", 1), ("EUR", 2)])
    return [inside(0x1002, inside(0x1003, words("North"), source), axis, record(0x1017, bytes(6)), title), *cache]


def test_a_chart_has_its_titles_and_its_copy_of_the_data():
    cache = [record(0x1065, shorts(2)), label(0, 0, "Q1"), record(0x1065, shorts(1)), number(0, 0, 4.5)]
    assert after_cell(shape(5, 1), substream(*_chart(*cache), kind=0x20)) == (
        "> **Bar chart:** Sales\n>\n> Value axis: EUR\n\n|  | North |\n| --- | --- |\n| Q1 | 4.5 |\n"
    )


def test_a_chart_sheet_without_a_copy_names_its_cells():
    assert body(read(sheet(*_chart()))).endswith("> North\n>\n> [data in \\$B$1:\\$B$2]\n")


def test_error_bars_join_their_series_and_a_blank_point_is_left_out():
    bars = [record(0x1003, bytes(12)), record(0x1033), record(0x104A, shorts(1)), record(0x105B, b"\4"), record(0x1034)]
    cache = [record(0x1065, shorts(1)), number(0, 0, 4.5), number(1, 0, float("nan")), number(0, 1, 0.5)]
    assert body(read(sheet(*_chart(*bars, *cache)))).endswith(
        "| North | North error - |\n| --- | --- |\n| 4.5 | 0.5 |\n"
    )
