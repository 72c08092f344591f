"""Fields that store no result, and the marks of notes."""

import pytest

import unabridged
from unabridged.readers import docx as reader

from builders.docx import code, docx, field, in_list, item, level, losses, numbering, p, r, read, step, style

CHAPTERS = {
    "styles": style("Heading1", "heading 1", paragraph=in_list()),
    "numbering": numbering(level(0, "Chapter %1"), level(1, "(%2)", "lowerLetter")),
}


def lines(body, **parts):
    return read(body, **parts).strip().split("\n\n")


def simple(instruction):
    return f'<w:fldSimple w:instr="{instruction}"/>'


def bookmark(name, *content):
    return f'<w:bookmarkStart w:id="1" w:name="{name}"/>{"".join(content)}<w:bookmarkEnd w:id="1"/>'


def test_each_sequence_counts_its_fields_whether_or_not_they_store_a_result():
    empty = step("begin") + code(" SEQ Table ") + step("separate") + step("end")
    body = p("Table ", field("SEQ Table", "1")) + p("Table ", empty, ". Depths") + p("Figure ", simple("SEQ Figure"))
    assert lines(body + p("Table ", simple("seq table"))) == ["Table 1", "Table 2. Depths", "Figure 1", "Table 3"]


@pytest.mark.parametrize(
    ("switches", "shown", "following"),
    [
        (r"\* ARABIC \* MERGEFORMAT", "2", 3),
        (r"\* ROMAN \* MERGEFORMAT", "II", 3),
        (r"\*roman", "ii", 3),
        (r"\* ALPHABETIC", "B", 3),
        (r"\* OrdText \* Upper", "SECOND", 3),
        (r"\* CardText", "two", 3),
        (r'\# "000"', "002", 3),
        (r"\c", "1", 2),
        (r"\r 7", "7", 8),
        (r"\h \r0", "", 1),
    ],
)
def test_the_switches_of_a_sequence(switches, shown, following):
    body = p("a", field("SEQ A"), " b", field(f"SEQ A {switches}"), " c", field("SEQ A"))
    assert read(body) == f"a1 b{shown} c{following}\n"


def test_a_number_has_the_look_of_its_caption_and_moves_the_spans_after_it():
    body = p("Table ", simple(r"SEQ T \r 100"), ". ", r("Depths", '<w:b w:val="0"/><w:i/>'), style="Caption")
    assert read(body, styles=style("Caption", run="<w:b/>")) == "**Table 100.** *Depths*\n"


def test_a_deleted_caption_takes_no_number():
    assert read(p("A", f"<w:del>{field('SEQ T')}</w:del>", field("SEQ T"))) == "A1\n"


def test_captions_take_their_chapter_and_start_again_in_each():
    caption = p("Figure ", field(r"STYLEREF 1 \s"), "-", field(r"SEQ Figure \s 1"))
    body = p("Quay", style="Heading1") + caption * 2 + p("Channel", style="Heading1") + caption
    body += p("In ", field('STYLEREF "Heading 1"'), ", ", field(r'STYLEREF "Heading 1" \n'))
    assert lines(body, **CHAPTERS) == [
        "# Chapter 1 Quay",
        "Figure 1-1",
        "Figure 1-2",
        "# Chapter 2 Channel",
        "Figure 2-1",
        "In Channel, Chapter 2",
    ]


def test_a_heading_that_is_read_the_short_way_restarts_a_sequence_too(monkeypatch):
    monkeypatch.setattr(reader, "LONG_BODY_BYTES", 0)
    body = (p("Part", style="Heading1") + p("No ", field(r"SEQ A \s 1"))) * 2
    assert lines(body) == ["# Part", "No 1", "# Part", "No 1"]


def test_a_reference_repeats_what_it_points_at_from_before_and_after():
    see = p("See ", field(r"REF _Ref1 \h"), ".")
    caption = p(bookmark("_Ref1", r("Table "), field(r"SEQ T \r 12")), ". Depths")
    assert lines(see + caption + see) == ["See Table 12.", "Table 12. Depths", "See Table 12."]


@pytest.mark.parametrize(("switch", "shown"), [(r"\n", "(a)"), (r"\w", "Chapter 1(a)"), (r"\n \t", "a")])
def test_a_reference_to_the_number_of_a_paragraph(switch, shown):
    body = p("See ", field(f"REF b {switch}")) + item("One") + item(bookmark("b", r("Inner")), depth=1)
    assert lines(body, **CHAPTERS)[0] == f"See {shown}"


@pytest.mark.parametrize("instruction", ["REF gone", "REF long", "REF self", "STYLEREF 1", "NOTEREF long"])
def test_what_cannot_be_worked_out_leaves_a_gap(instruction):
    body = p(bookmark("long", r("x" * 501))) + p(bookmark("self", r("See "), field(instruction)))
    document = unabridged.extract(docx(body))
    assert losses(document) == [("automatic number", "unsupported", 1)]
    assert "\ufffc" not in document.markdown()


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("AUTONUM", ["1.", "1.", "2.", "2.", "1."]),
        ("AUTONUMLGL", ["1.", "1.1.", "1.2.", "2.", "2.1."]),
        (r"AUTONUMLGL \e", ["1", "1.1", "1.2", "2", "2.1"]),
        ("AUTONUMOUT", ["I.", "A.", "B.", "II.", "A."]),
    ],
)
def test_automatic_paragraph_numbers_follow_the_headings(name, labels):
    body = "".join(p("n ", field(name), style=kind) for kind in ("Heading1", "", "", "Heading1", ""))
    assert [line.split()[-1] for line in lines(body)] == labels


def test_list_numbers_inside_a_paragraph():
    named = p("That ", field(r"LISTNUM NumberDefault \l 6"), " and ", field("LISTNUM"), ", ", field(r"LISTNUM \s 9"))
    assert read(named) == "That (i) and (ii), (ix)\n"
    body = p("Either ", field("LISTNUM"), " or ", field("LISTNUM"), properties=in_list()) + item("Last", depth=1)
    assert read(body, **CHAPTERS) == "- Chapter 1 Either (a) or (b)\n  - (c) Last\n"


def notes(kind, *ids):
    return "".join(f'<w:{kind} w:id="{id}">{p("Note")}</w:{kind}>' for id in ids)


def reference(id, kind="footnote", attributes=""):
    return f'<w:r><w:{kind}Reference w:id="{id}" {attributes}/></w:r>'


def test_a_note_names_a_mark_that_is_not_its_number():
    first = '<w:sectPr><w:footnotePr><w:numFmt w:val="upperLetter"/><w:numStart w:val="3"/></w:footnotePr></w:sectPr>'
    second = '<w:sectPr><w:footnotePr><w:numRestart w:val="eachSect"/></w:footnotePr></w:sectPr>'
    body = p("a", reference(1), reference(2, attributes='w:customMarkFollows="1"'), reference(3), properties=first)
    assert lines(body + p("b", reference(4)) + second, footnotes=notes("footnote", 1, 2, 3, 4))[2:] == [
        "[^1]: Footnote C: Note",
        "[^2]: Note",
        "[^3]: Footnote D: Note",
        "[^4]: Footnote 1: Note",
    ]


@pytest.mark.parametrize(("format", "label"), [("lowerRoman", "Endnote"), ("ganada", "Endnote 가")])
def test_the_settings_choose_the_marks_of_endnotes(format, label):
    settings = f'<w:endnotePr><w:numFmt w:val="{format}"/></w:endnotePr>'
    body = p("a", reference(1, "endnote"))
    assert read(body, endnotes=notes("endnote", 1), settings=settings) == f"a[^e1]\n\n[^e1]: {label}: Note\n"
