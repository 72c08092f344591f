import pytest

import unabridged
from unabridged.model import descend

from builders.docx import docx, p, r, read, run_of, tbl, tr

SEPARATOR = f'<w:footnote w:id="0" w:type="separator">{p(run_of("<w:separator/>"))}</w:footnote>'


def note(kind, id, content, attributes=""):
    return f'<w:{kind} w:id="{id}" {attributes}>{content}</w:{kind}>'


def reference(kind, id):
    return run_of(f'<w:{kind}Reference w:id="{id}"/>')


def test_notes_are_numbered_in_the_order_of_their_part():
    footnotes = (
        SEPARATOR + note("footnote", 9, p(run_of("<w:footnoteRef/>"), " First")) + note("footnote", 4, p("Next"))
    )
    body = p("A", reference("footnote", 9), " B", reference("footnote", 4), " C", reference("endnote", 4))
    assert read(body, footnotes=footnotes, endnotes=note("endnote", 4, p("Last"))) == (
        "A[^1] B[^2] C[^e1]\n\n[^1]: First\n\n[^2]: Next\n\n[^e1]: Endnote: Last\n"
    )


def test_separators_alone_make_no_part():
    document = unabridged.extract(docx(p("A"), footnotes=SEPARATOR, comments=""))
    assert [part.name for part in document.parts] == ["body"]


def test_a_continuation_notice_is_boilerplate():
    notice = note("footnote", 1, p("Continued"), 'w:type="continuationNotice"')
    assert read(p("A"), footnotes=notice) == "A\n"
    assert "Continued" in read(p("A"), footnotes=notice, all=True)


def test_comments_have_authors_replies_and_states():
    def comment(id, author, text):
        return note("comment", id, f'<w:p w14:paraId="A{id}">{r(text)}</w:p>', f'w:author="{author}"')

    threads = '<w15:commentEx w15:paraId="A5" w15:done="1"/><w15:commentEx w15:paraId="A6" w15:paraIdParent="A5"/>'
    body = p("Fee", reference("comment", 5), reference("comment", 6))
    assert read(body, comments=comment(5, "Ann", "Sure?") + comment(6, "Bo", "Yes."), commentsExtended=threads) == (
        "Fee[^c1][^c2]\n\n[^c1]: Resolved comment by Ann: Sure?\n\n[^c2]: Reply to c1 by Bo: Yes.\n"
    )


def test_headers_and_footers_say_which_pages_they_are_for():
    section = (
        '<w:sectPr><w:headerReference w:type="first" r:id="header1"/>'
        '<w:headerReference r:id="header2" w:type="default"/>'
        '<w:footerReference w:type="even" r:id="footer1"/></w:sectPr>'
    )
    assert read(p("A") + section, footer1=p("Foot"), header1=p("Cover"), header2=p("Head")) == (
        "A\n\n> **Header:** Head\n\n> **First-page header:** Cover\n\n> **Even-page footer:** Foot\n"
    )


def test_a_repeated_header_is_boilerplate_and_an_empty_one_is_nothing():
    margins = {"header1": p("Head"), "header2": p("Head"), "footer1": tbl(tr(" ", " ")) + p()}
    assert read(p("A"), **margins) == "A\n\n> **Header:** Head\n"
    assert read(p("A"), all=True, **margins) == "A\n\n> **Header:** Head\n\n> **Header:** Head\n"


def test_parts_read_alone_and_their_blocks_have_their_role():
    data = docx(p("A"), footnotes=note("footnote", 1, p("N")), comments=note("comment", 1, p("C")), footer=p("F"))
    with unabridged.open(data) as document:
        roles = {part.name: {block.role for block in descend(part.blocks())} for part in reversed(document.parts)}
    assert roles == {"body": {"body"}, "notes": {"note"}, "comments": {"comment"}, "margins": {"footer"}}


@pytest.mark.parametrize(
    ("more", "parts"), [("", ["body"]), ('<w:footnote w:id="1"><w:p/></w:footnote>', ["body", "notes"])]
)
def test_separators_as_word_writes_them_make_a_part_only_beside_a_note(more, parts):
    separators = "".join(
        f'<w:footnote w:type="{type}" w:id="{id}"><w:p w:rsidR="1"><w:pPr><w:spacing w:after="0"/></w:pPr>'
        f"<w:r><w:{type}/></w:r></w:p></w:footnote>"
        for id, type in enumerate(["separator", "continuationSeparator"], -1)
    )
    assert [part.name for part in unabridged.extract(docx(p("A"), footnotes=separators + more)).parts] == parts
