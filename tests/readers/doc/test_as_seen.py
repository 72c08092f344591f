"""Numbers that the file does not store, and text that can't be seen."""

import struct

import pytest

from unabridged.parsers.doc import Structure, sprms

from builders.doc import (
    IN_TABLE,
    SPECIAL,
    anchors,
    boxes,
    divisions,
    drawings,
    item,
    level,
    lists,
    p,
    plc,
    r,
    read,
    row,
    shape,
    sprm,
)

WHITE = sprm(sprms.COLOR, 0xFFFFFF)
NAVY = bytes([0, 0, 0, 0xFF, 0, 0, 0x80, 0, 0, 0])


def test_fields_without_a_result():
    body = [p("Table \x13SEQ T\x141\x15"), p("Table \x13SEQ T \\* ROMAN\x14\x15"), p("No \x13AUTONUMLGL\x15")]
    assert read(body) == "Table 1\n\nTable II\n\nNo 1.\n"


def test_words_are_in_the_language_of_their_paragraph():
    body = [r("x", sprm(sprms.LANGUAGE, 0x0C0A)), item("")]
    assert read(body, tables=lists([level("\0:", format=7)])) == "- Primero: x\n"


def test_a_bullet_that_is_a_check_box():
    font = sprm(sprms.FONT, 2)
    bullet = struct.pack("<iB19xB3x", 1, 23, len(font)) + font + struct.pack("<2H", 1, 0xF0FE)
    assert read([item("x")], tables=lists([bullet])) == "- ☑ x\n"


def test_the_marks_of_notes():
    settings = struct.pack("<2xH488xH2x", 3 << 2, 3)
    tables = {Structure.FOOTNOTE_MARKS: plc([1, 9], [b"\1\0"]), Structure.FOOTNOTES: divisions("Note\r", "\r")}
    found = read(
        ["a", r("\2", SPECIAL), p("")], footnotes=[p("Note"), p("")], tables=tables | {Structure.SETTINGS: settings}
    )
    assert found == "a[^1]\n\n[^1]: Footnote C: Note\n"


@pytest.mark.parametrize(
    ("look", "paragraph", "shown"),
    [
        (WHITE, b"", "[hidden: 6]"),
        (sprm(sprms.COLOR_97, 8), b"", "[hidden: 6]"),
        (sprm(sprms.HIGHLIGHT, 1), b"", "[hidden: 6]"),
        (WHITE + sprm(sprms.RUN_SHADING, NAVY), b"", "6"),
        (WHITE, sprm(sprms.SHADING, NAVY), "6"),
        (sprm(sprms.DOUBLE_STRIKE, 0x81), b"", "~~6~~"),
        (sprm(sprms.POSITION, 6), b"", "<sup>6</sup>"),
    ],
)
def test_what_can_be_seen(look, paragraph, shown):
    assert read(["10 ", r("6", look), p("", paragraph)]) == f"10 {shown}\n"


def test_white_is_ordinary_in_a_shaded_row():
    white = r("w", WHITE)._replace(paragraph=b"\0\0" + IN_TABLE)
    assert read([white, row("", extra=sprm(0xD612, NAVY)), white, row("")]) == "| w |\n| --- |\n| [hidden: w] |\n"


def test_white_is_ordinary_where_a_shape_lies_behind_the_text():
    tables = {
        Structure.ANCHORS: plc([0, 9], [struct.pack("<I16xH4x", 5, 0x4000)]),
        Structure.DRAWINGS: drawings(shape(5)),
    }
    assert read([r("\x08", SPECIAL), r("w", WHITE), p("")], tables=tables) == "w\n"


def test_a_hidden_shape():
    tables = {
        Structure.ANCHORS: anchors({0: 5}),
        Structure.DRAWINGS: drawings(shape(5, {0x3BF: 0x20002})),
        Structure.BOXES: boxes({5: "w\r"}),
    }
    found = read([r("\x08", SPECIAL), p("")], boxes=[p("w"), p("")], tables=tables)
    assert found == "> **Hidden shape:**\n>\n> > **Text box:** [hidden: w]\n"


def test_the_colour_of_a_run_does_not_hide_its_shape():
    tables = {
        Structure.ANCHORS: anchors({0: 5}),
        Structure.DRAWINGS: drawings(shape(5)),
        Structure.BOXES: boxes({5: "w\r"}),
    }
    assert read([r("\x08", SPECIAL, WHITE), p("")], boxes=[p("w"), p("")], tables=tables) == "> **Text box:** w\n"


def test_a_shape_behind_the_text_reaches_no_further_than_its_page():
    tables = {
        Structure.ANCHORS: plc([0, 9], [struct.pack("<I16xH4x", 5, 0x4000)]),
        Structure.DRAWINGS: drawings(shape(5)),
    }
    body = [r("\x08", SPECIAL), r("a", WHITE), p(""), p("\f"), r("b", WHITE), p("")]
    assert read(body, tables=tables) == "a\n\n[hidden: b]\n"
