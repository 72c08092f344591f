"""The way that reads plain paragraphs and tables from their bytes gives what the parser's way gives."""

import gc
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unabridged

from builders.docx import MAIN, code, deleted, docx, item, level, numbering, p, r, root, sdt, step, style, tbl, tc, tr

PARTS = {
    "styles": style("Heading1") + style("Secret", run="<w:vanish/>") + style("Body"),
    "numbering": numbering(level(0, "%1.")),
}
looks = st.sampled_from(["", "", "<w:b/>", "<w:i/><w:b/>", '<w:b w:val="0"/>', "<w:vanish/>", '<w:lang w:val="en"/>'])
runs = st.builds(r, st.sampled_from(["word", " ", "café ", "a & b", "x > y/>", "two\nlines"]), looks)
tabs = ["<w:r><w:tab/></w:r>", "<w:r><w:rPr><w:b/></w:rPr><w:t>a</w:t><w:tab/><w:t>b</w:t></w:r>"]
empty_runs = ["<w:r></w:r>", "<w:r><w:rPr><w:i/></w:rPr></w:r>"]
others = st.sampled_from(['<w:proofErr w:type="spellStart"/>', deleted("old"), *tabs, *empty_runs])
paragraphs = st.builds(
    lambda content, style, properties: p(*content, style=style, properties=properties),
    st.lists(st.one_of(runs, runs, runs, others), max_size=4),
    st.sampled_from(["", "", "", "Body", "Heading1", "Secret"]),
    st.sampled_from(["", "", '<w:jc w:val="center"/>', '<w:rPr><w:del w:author="Bo"/></w:rPr>']),
)
cells = st.builds(tc, paragraphs, st.sampled_from(["", "", '<w:tcW w:w="9"/>', '<w:gridSpan w:val="2"/>']))
rows = st.builds(
    lambda found, properties: tr(*found, properties=properties),
    st.lists(st.one_of(st.just("cell"), cells), max_size=3),
    st.sampled_from(["", "", "<w:cantSplit/>", "<w:tblHeader/>", '<w:tblHeader w:val="0"/>']),
)
tables = st.lists(rows, max_size=3).map(lambda found: tbl(*found))
rare = [
    item("one"),
    "<w:p/>",
    '<w:p w:rsidR="1"/>',
    p(step("begin"), code("HYPERLINK https://a.example"), step("separate")),
    p(step("end")),
]
blocks = st.one_of(paragraphs, tables, paragraphs.map(sdt), tables.map(lambda t: tbl(tr(tc(t)))), st.sampled_from(rare))


@pytest.fixture(autouse=True)
def every_body_is_long(monkeypatch):
    monkeypatch.setattr("unabridged.readers.docx.LONG_BODY_BYTES", 0)


def parts_of(body):
    return unabridged.extract(docx(body, **PARTS)).to_dict()["parts"]


@given(st.lists(blocks, max_size=6).map("".join))
def test_both_ways_agree(body):
    expected = parts_of("<!-- a comment sends all to the parser -->" + body)
    assert parts_of(body) == expected
    assert parts_of(body.replace("<w:p>", '<w:p w:rsidR="1">').replace("<w:r>", '<w:r w:rsidR="2">')) == expected


def test_both_ways_agree_across_chunks():
    body = (p("word " * 50) * 300 + tbl(*[tr("a", "b")] * 3000)) * 2
    assert parts_of(body) == parts_of("<!---->" + body)


def test_both_ways_agree_when_little_is_plain():
    body = (p("plain") + item("word " * 1000)) * 250
    assert parts_of(body) == parts_of("<!---->" + body)


@pytest.mark.parametrize(
    "rare", ["", p(deleted("old")), p("<w:r><w:ruby><w:rt>" + r("hint") + "</w:rt></w:ruby></w:r>")]
)
def test_census_counts_repeated_markup_each_time(rare):
    stretch = (p("One", r("two", "<w:b/>")) + tbl(tr("a", "b"))) * 100
    alone = unabridged.extract(docx(rare)).coverage.estimate.characters
    coverage = unabridged.extract(docx(stretch + rare + stretch)).coverage
    assert (coverage.estimate.characters, coverage.estimate.tables) == (1600 + alone, 200)
    assert coverage.status == "complete"


def test_plain_paragraphs_before_a_fault_are_kept():
    broken = root("w:document", f"<w:body>{p('One.')}{p('Two.')}<w:p><w:r></w:p>{p('Three.')}</w:body>")
    document = unabridged.extract(docx("", files={MAIN: broken}))
    assert document.markdown().startswith("One.\n\nTwo.\n\n[not read: the rest of the body")
    assert document.coverage.status == "shallow"


def test_bytes_that_are_not_utf8_are_damage():
    broken = root("w:document", f"<w:body>{p('One.')}{p('caf?')}</w:body>").encode().replace(b"caf?", b"caf\xe9")
    assert unabridged.extract(docx("", files={MAIN: broken})).markdown().startswith("One.\n\n[not read: the rest")


def test_a_long_document_is_freed_without_the_collector():
    gc.disable()
    try:
        source = weakref.ref(unabridged.extract(docx(p("Some words") * 10_000)).session.source)
        assert source() is None
    finally:
        gc.enable()
