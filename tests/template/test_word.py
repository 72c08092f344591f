import io
import zipfile

import pytest

from unabridged.errors import DamagedError, InputError, UnsafeError, UnsupportedError, UsageError
from unabridged.template.anchors import anchor_of, anchored
from unabridged.template.model import Binding, Kind, Patch, applied
from unabridged.template.opening import open_report
from unabridged.template.word.package import rezipped

from builders.docx import MAIN, docx, p, r, root, style

RAISED = '<w:vertAlign w:val="superscript"/>'
EQUATION = f"<m:oMath>{'<m:r><w:rPr><w:i/></w:rPr><m:t>x</m:t></m:r>' * 2}</m:oMath>"
BARE = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>"


def bookmark(name, content):
    return f'<w:bookmarkStart w:id="{name}" w:name="{name}"/>{content}<w:bookmarkEnd w:id="{name}"/>'


def control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{s}"/></w:r>' for s in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{r(result)}{end}"


def changed(file, old, new):
    report = open_report(file)
    passage = next(passage for passage in report.passages if old in passage.text)
    start = passage.text.index(old)
    return report.patched(report.replaced(passage, start, start + len(old), new), {})


def member(file, name=MAIN):
    return zipfile.ZipFile(io.BytesIO(file)).read(name)


def texts(file):
    return [passage.text for passage in open_report(file).passages]


def test_every_anchor_resolves_to_its_own_element():
    table = f"<w:tbl><w:tr><w:tc><w:tcPr/>{p('b')}</w:tc></w:tr></w:tbl>"
    body = p(bookmark("Sales", r("4") + r("2")), f"<w:hyperlink>{r('a')}</w:hyperlink>") + table + "<w:p/>"
    report = open_report(docx(body, header1=p(bookmark("_Toc1", r("c")))))
    found = list(anchored(report))
    assert [anchor.value for element, anchor in found if element.kind is Kind.RUN] == [
        "bookmark(Sales)",
        "body/p[1]/r[2]",
        "body/p[1]/hyperlink[1]/r[1]",
        "body/tbl[1]/tr[1]/tc[1]/p[1]/r[1]",
        "header1/p[1]/r[1]",
    ]
    assert all(anchor_of(element) == anchor for element, anchor in found)
    assert len({anchor for _, anchor in found}) == len(found)


def test_a_passage_joins_runs_and_leaves_out_deletions_and_field_codes():
    deleted = "<w:del><w:r><w:delText>9</w:delText></w:r></w:del>"
    body = p("4", "<w:proofErr/>", deleted, "2<", "<w:r><w:tab/></w:r>", field("PAGE", "7"), field("MERGEFIELD a", "8"))
    report = open_report(docx(body))
    assert [(passage.text, passage.computed) for passage in report.passages] == [("42<\t78", [(4, 5)])]
    assert not report.auxiliary_texts()


def test_a_notes_mark_keeps_two_numbers_apart():
    assert texts(docx(p("12", '<w:r><w:footnoteReference w:id="1"/></w:r>', "34"))) == ["12\ufffc34"]


def test_marks_bind_values_but_not_regions():
    amount = '<w:tag w:val="Amount"/>'
    body = p("a ", bookmark("One", r("1") + r("0"))) + bookmark("Region", p("2") + p("3"))
    report = open_report(docx(body + p(control(amount, r("4"))) + control(amount, p("5"))))
    assert [list(passage.bindings) for passage in report.passages] == [
        [Binding(2, 4, "One")],
        [],
        [],
        [Binding(0, 1, "Amount")],
        [Binding(0, 1, "Amount 2")],
    ]


def test_a_heading_is_known_by_its_styles_name():
    styles = style("berschrift1", "heading 1") + style("Mine", based_on="berschrift1")
    report = open_report(docx(p("a", style="Mine") + p("b"), styles=styles))
    assert [passage.element.role for passage in report.passages] == ["heading", ""]


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (BARE.format("é &#52;2 &amp; b"), "42", "<&", BARE.format("é &lt;&amp; &amp; b")),
        (BARE.format("a<![CDATA[<42]]><!--c-->b"), "4", "5", BARE.format("a<![CDATA[<]]>5<![CDATA[2]]><!--c-->b")),
        (BARE.format("42"), "42", "5 ", p("5 ")),
        (p("$4", ".2m up"), "$4.2m", "$5m", p("$5m", " up")),
        (p(r("$", RAISED), "4.2m"), "$4.2m", "$14.2m", p(r("$", RAISED), "14.2m")),
        (p(r("$", RAISED), "4.2m"), "$4.2m", "€5m", p(r("€", RAISED), "5m")),
        (p("1", r("st", RAISED), " May"), "1st May", "21st June", p("21", r("st", RAISED), " June")),
        (p("1", r("st", RAISED), " May"), "1st May", "2nd June", p("2", r("nd", RAISED), " June")),
        ("<w:p/>", "", "5", BARE.format("5")),
        (p(EQUATION), "", "5", p(EQUATION, "<w:r><w:t>5</w:t></w:r>")),
    ],
)
def test_new_text_changes_only_its_own_bytes(before, old, new, after):
    assert member(changed(docx(before), old, new)) == member(docx(after))


def test_tabs_and_line_breaks_read_back():
    assert texts(changed(docx(BARE.format("a 1 b")), "1", "2\r\n3\t4")) == ["a 2\n3\t4 b"]


def test_a_character_that_xml_cannot_hold_is_refused():
    with pytest.raises(UsageError, match=r"U\+0007"):
        changed(docx(p("1")), "1", "\a")


def test_both_copies_of_a_text_box_change():
    def boxed(text):
        box = f"<w:txbxContent>{p(text)}</w:txbxContent>"
        choice = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        fallback = f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
        return docx(p(f"<w:r><mc:AlternateContent>{choice}{fallback}</mc:AlternateContent></w:r>"))

    assert texts(boxed("42")) == ["", "42"]
    assert [drawing.tag for drawing in open_report(boxed("42")).drawings] == ["AlternateContent"]
    assert member(changed(boxed("42"), "42", "5")) == member(boxed("5"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_any_prefix_namespace_and_encoding(encoding):
    def spelled(text):
        body = f"<body><!-- <p> --><p><r a='>'><t>é {text}</t></r></p></body>"
        return f'\ufeff<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main">{body}</document>'.encode(
            encoding
        )

    assert member(changed(docx("", files={MAIN: spelled("42")}), "42", "€5")) == spelled("€5")


def test_warnings_name_a_linked_control_a_signature_and_a_damaged_part():
    linked = control('<w:dataBinding w:xpath="/a[1]/b:Total[1]"/>', r("4"))
    report = open_report(docx(p(linked), header1="<w:p>", files={"_xmlsignatures/sig1.xml": "<a/>"}))
    damaged, signed, filled = report.warnings(report.replaced(report.passages[0], 0, 1, "5"))
    assert report.warnings([]) == [damaged]
    assert damaged.startswith("word/header1.xml is not well-formed")
    assert "signature" in signed
    assert "'Total'" in filled


def test_a_zip_keeps_its_other_members_as_they_were_packed():
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as file:
        for name in "cba":
            file.writestr(name, name * 100)
    assert rezipped(stored.getvalue(), {}) == stored.getvalue()
    new = rezipped(stored.getvalue(), {"c": b"1", "b": None, "é": b"2"})
    names = zipfile.ZipFile(io.BytesIO(new)).namelist()
    assert [(name, member(new, name)) for name in names] == [("c", b"1"), ("a", b"a" * 100), ("é", b"2")]
    assert b"a" * 100 in new


def test_patches_that_overlap_are_refused_unless_they_are_the_same():
    assert applied(b"abc", [Patch("", 0, 2, b"x")] * 2) == b"xc"
    with pytest.raises(UsageError, match="overlap"):
        applied(b"abc", [Patch("", 0, 2, b"x"), Patch("", 1, 3, b"y")])


@pytest.mark.parametrize(
    ("file", "error", "message"),
    [
        (b"", InputError, "empty"),
        (rb"{\rtf1 a}", UnsupportedError, "Rich Text.*Save it as .docx"),
        (docx(p("a"))[:-30], DamagedError, "cut short"),
        (docx("", files={MAIN: "<!DOCTYPE a>" + root("w:document", "<w:body/>")}), UnsafeError, "DOCTYPE"),
    ],
    ids=["empty", "rtf", "cut", "doctype"],
)
def test_other_files_are_refused_by_name(file, error, message):
    with pytest.raises(error, match=message):
        open_report(file)
