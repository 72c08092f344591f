import struct

import pytest

import unabridged
from unabridged.parsers.ole.writer import compound_file

from builders.docx import CONTENT_TYPE, MAIN, code, docx, field, losses, p, r, read, root, run_of, step
from builders.package import package


def test_the_result_is_kept_and_the_code_is_not():
    simple = f'<w:fldSimple w:instr="NUMPAGES">{r("9")}</w:fldSimple>'
    assert read(p("Page ", field(r"PAGE \* MERGEFORMAT", "2"), " of ", simple)) == "Page 2 of 9\n"


def test_a_field_nested_in_an_instruction_is_code():
    inner = step("begin") + code("MERGEFIELD sex") + step("separate") + code("F") + step("end")
    outer = step("begin") + code("IF ") + inner + code('= "F" "Ms" "Mr"') + step("separate") + r("Ms") + step("end")
    assert read(p(outer, " Lee")) == "Ms Lee\n"


def test_a_sign_in_an_index_entry_is_code():
    entry = step("begin") + code('XE "x') + run_of("<w:noBreakHyphen/>") + code('ray"') + step("end")
    assert read(p("Scan", entry)) == "Scan\n"


def test_a_link_field_may_span_paragraphs():
    start = step("begin") + code('HYPERLINK \\o "Tip" "https://exa') + code('mple.org" \\l "top"') + step("separate")
    body = p(start, "One") + p("Two") + p(step("end"), "Three")
    assert read(body) == "[One](https://example.org#top)\n\n[Two](https://example.org#top)\n\nThree\n"


def test_a_link_field_to_a_bookmark_is_plain_text():
    assert read(p(field(r'HYPERLINK \l "_Toc1"', "Scope"))) == "Scope\n"


def test_a_field_that_never_ends_swallows_nothing():
    assert read(p(step("begin"), code("TOC"), "One") + p("Two")) == "One\n\nTwo\n"


def test_form_fields_show_their_state():
    ticked = field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')
    clear = field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>')
    entries = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
    menu = field("FORMDROPDOWN", form=f"<w:ddList>{entries}</w:ddList>")
    assert read(p(ticked, " Yes ", clear, " No ", menu)) == "☒ Yes ☐ No Blue\n"


@pytest.mark.parametrize(
    ("instruction", "shown"),
    [
        ("MACROBUTTON NoMacro Type your name", "Type your name"),
        (r'SYMBOL 97 \f "Symbol" \s 10', "α"),
        (r"EQ \* jc2 \o\ad(\s\up 9(かん),漢)", "漢"),
    ],
)
def test_some_fields_show_a_piece_of_their_instruction(instruction, shown):
    assert read(p("See ", field(instruction))) == f"See {shown}\n"


def test_a_number_that_cannot_be_worked_out_is_reported():
    document = unabridged.extract(docx(p(field("LISTNUM Unknown"), "Clause")))
    assert losses(document) == [("automatic number", "unsupported", 1)]


@pytest.mark.parametrize(("value", "sign"), [(b"1", "☒"), (b"0", "☐")])
def test_an_activex_check_box_keeps_its_state(value, sign):
    stream = struct.pack("<2HQ2I4s4s", 0x200, 24, 3 << 22, 1 | 1 << 31, 4 | 1 << 31, value, b"Paid")
    namespace = 'xmlns:ax="http://schemas.microsoft.com/office/2006/activeX"'
    control = root("ax:ocx", "").replace(">", f' {namespace} ax:classid="{{8BD21D40-EC42}}" r:id="b">', 1)
    files = {"word/x.xml": control, "word/x.bin": compound_file({"contents": stream})}
    links = {MAIN: {"c": ("control", "x.xml")}, "word/x.xml": {"b": ("activeXControlBinary", "x.bin")}}
    body = "<w:body>" + p('<w:r><w:object><w:control r:id="c"/></w:object></w:r>', "in full") + "</w:body>"
    document = unabridged.extract(package(MAIN, CONTENT_TYPE, {MAIN: root("w:document", body), **files}, links))
    assert (document.markdown(), document.coverage.status) == (f"{sign} Paid in full\n", "complete")
