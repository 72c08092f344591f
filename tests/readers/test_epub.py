import pytest

import unabridged

from builders.epub import epub, item, itemref, page
from builders.package import png

TWO = {"a.xhtml": page("<p>Alpha</p>"), "b.xhtml": page("<p>Beta</p>")}


def markdown(data):
    document = unabridged.extract(data)
    assert document.coverage.status == "complete"
    return document.markdown()


def outline(data):
    with unabridged.open(data) as document:
        return [(h.level, h.title, h.address) for part in document.outline().parts for h in part.headings]


def encryption(algorithm, path):
    return (
        '<encryption><EncryptedData xmlns="http://www.w3.org/2001/04/xmlenc#">'
        f'<EncryptionMethod Algorithm="{algorithm}"/><CipherData><CipherReference URI="{path}"/></CipherData>'
        "</EncryptedData></encryption>"
    )


def test_chapters_follow_the_spine_and_stand_once():
    spine = itemref("b.xhtml") + itemref("a.xhtml", 'linear="no"') + itemref("b.xhtml")
    expected = "<!-- ch1 -->\n\nBeta\n\n<!-- ch2 -->\n\n[supplement, outside the reading order]\n\nAlpha\n"
    assert markdown(epub(TWO, spine=spine)) == expected


def test_pages_outside_the_spine_follow_it():
    book = epub(TWO, spine=itemref("b.xhtml"), outside={"stray.html": page("<p>Stray</p>")})
    assert markdown(book) == (
        "<!-- ch1 -->\n\nBeta\n\n<!-- ch2 -->\n\n[not in the spine]\n\nAlpha\n\n"
        "<!-- ch3 -->\n\n[not in the manifest]\n\nStray\n"
    )


def test_paths_are_percent_encoded_and_relative():
    text = "Long enough to be more than a caption. " * 20
    files = {"text/é 1.xhtml": page(f'<p>{text}</p><img src="../a%20b.png" alt="Map"/>'), "a b.png": png()}
    manifest = item("text/%C3%A9%201.xhtml") + item("a%20b.png", "image/png")
    document = unabridged.extract(epub(files, manifest, itemref("text/%C3%A9%201.xhtml")))
    _, figure = document.parts[0].blocks()
    assert (figure.alt, figure.media_type, figure.read()) == ("Map", "image/png", png())


def test_a_link_to_another_chapter_leads_to_its_address():
    links = '<p><a href="b.xhtml#x">on</a>, <a href="#y">here</a>, <a href="https://a.example/">out</a></p>'
    expected = "<!-- ch1 -->\n\n[on](ch2), here, [out](https://a.example/)\n\n<!-- ch2 -->\n\nBeta\n"
    assert markdown(epub(TWO | {"a.xhtml": page(links)})) == expected


def test_each_chapter_has_its_own_note_references():
    text = page('<p>A<a epub:type="noteref" href="#n">1</a></p><aside epub:type="footnote" id="n">Note</aside>')
    assert markdown(epub({"a.xhtml": text, "b.xhtml": text})) == (
        "<!-- ch1 -->\n\nA[^ch1-1]\n\n[^ch1-1]: Note\n\n<!-- ch2 -->\n\nA[^ch2-1]\n\n[^ch2-1]: Note\n"
    )


def test_a_switch_gives_one_branch():
    switch = (
        '<epub:switch><epub:case required-namespace="urn:chemistry"><p>Case</p></epub:case>'
        "<epub:default><p>Default</p></epub:default></epub:switch>"
    )
    assert markdown(epub({"a.xhtml": page(switch)})) == "<!-- ch1 -->\n\nDefault\n"


def test_a_foreign_item_gives_way_to_its_fallback():
    manifest = item("a.bin", "application/x-other", 'fallback="a.xhtml"') + item("a.xhtml")
    book = epub({"a.bin": b"\0", "a.xhtml": TWO["a.xhtml"]}, manifest, itemref("a.bin"))
    assert markdown(book) == "<!-- ch1 -->\n\nAlpha\n"


def test_the_navigation_document_is_the_outline_and_no_chapter():
    nav = (
        '<nav epub:type="toc"><ol><li><span>Part&nbsp;I</span><ol><li><a href="a.xhtml">One</a></li>'
        '<li><a href="a.xhtml#two">Second</a></li></ol></li></ol></nav>'
    )
    files = {"a.xhtml": page('<h1>One</h1><p>Text</p><h2 id="two">Two</h2>'), "nav.xhtml": page(nav)}
    book = epub(files, item("a.xhtml") + item("nav.xhtml", more='properties="nav"'), itemref("a.xhtml"))
    assert outline(book) == [(1, "Part I", "ch1"), (2, "One", "ch1"), (2, "Second", "ch1+2")]
    assert markdown(book) == "<!-- ch1 -->\n\n# One\n\nText\n\n## Two\n"


def test_a_doctype_is_passed_over_and_its_entities_are_not_expanded():
    doctype = '<!DOCTYPE ncx [<!ENTITY big "a > b]"><!-- it\'s ] -->]>'
    ncx = (
        f'{doctype}<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap><navPoint><navLabel>'
        '<text>Q & A &big; &eacute;</text></navLabel><content src="a.xhtml"/></navPoint></navMap></ncx>'
    )
    files = {"a.xhtml": page("<p>An &big; idea</p>", doctype), "toc.ncx": ncx}
    book = epub(files, item("a.xhtml") + item("toc.ncx", "application/x-dtbncx+xml"), itemref("a.xhtml"))
    assert outline(book) == [(1, "Q & A &big; é", "ch1")]
    assert markdown(book) == "<!-- ch1 -->\n\nAn \\&big; idea\n"


def test_metadata():
    metadata = (
        "<dc:title>Main</dc:title><dc:title>Sub</dc:title><dc:creator>Ann</dc:creator><dc:creator>Bo</dc:creator>"
        '<meta property="dcterms:modified">2020-01-02T03:04:05Z</meta>'
    )
    expected = {"title": "Main", "author": "Ann; Bo", "modified": "2020-01-02T03:04:05Z"}
    assert unabridged.extract(epub(TWO, metadata=metadata)).metadata == expected


def test_a_missing_chapter_is_a_gap():
    document = unabridged.extract(epub(TWO, spine=itemref("a.xhtml") + itemref("gone") + itemref("b.xhtml")))
    assert document.markdown() == (
        "<!-- ch1 -->\n\nAlpha\n\n<!-- ch2 -->\n\n"
        "[not read: chapter: the book lacks gone; get an intact copy of the file]\n\n<!-- ch3 -->\n\nBeta\n"
    )
    assert document.coverage.status == "shallow"


def test_a_broken_package_document_costs_only_the_order():
    document = unabridged.extract(epub(TWO, metadata="<open>"))
    assert document.markdown().endswith("\n\nAlpha\n\n<!-- ch2 -->\n\nBeta\n")
    assert [omission.subject for omission in document.coverage.omissions] == ["reading order"]


@pytest.mark.parametrize(("file", "scheme"), [("rights.xml", "Adobe ADEPT"), ("license.lcpl", "Readium LCP")])
def test_drm_is_refused_by_name(file, scheme):
    lock = encryption("http://www.w3.org/2001/04/xmlenc#aes128-cbc", "book/a.xhtml")
    with pytest.raises(unabridged.EncryptedError, match=scheme):
        unabridged.extract(epub(TWO, outside={"META-INF/encryption.xml": lock, f"META-INF/{file}": "x"}))


def test_an_obfuscated_font_is_not_drm():
    lock = encryption("http://www.idpf.org/2008/embedding", "book/font.otf")
    assert markdown(epub(TWO, outside={"META-INF/encryption.xml": lock})) == markdown(epub(TWO))


def test_the_census_sees_pages_that_the_reader_drops(monkeypatch):
    monkeypatch.setattr("unabridged.readers.epub._others", lambda book: ())
    coverage = unabridged.extract(epub(TWO, spine=itemref("a.xhtml"))).coverage
    assert coverage.status == "shallow"
    assert [(omission.address, omission.count) for omission in coverage.omissions] == [("book/b.xhtml", 4)]


def test_linked_style_sheets_apply():
    link = '<link rel="stylesheet" href="../css/a.css"/>'
    files = {
        "text/a.xhtml": page(f'{link}<p><span class="cut">ten</span> six</p><p epub:type="answer">Four</p>'),
        "css/a.css": '@import url("b.css"); .cut { text-decoration: line-through }',
        "css/b.css": '@import "a.css"; [epub|type~="answer"] { display: none }',
    }
    document = unabridged.extract(epub(files, item("text/a.xhtml"), itemref("text/a.xhtml")))
    assert document.markdown() == "<!-- ch1 -->\n\n~~ten~~ six\n\n[hidden: Four]\n"
    assert document.coverage.status == "complete"


def test_guessed_encoding_of_a_chapter_is_a_doubt():
    chapter = "<html><p>Le café à côté du funiculaire ouvre à sept heures, été comme hiver.</p></html>"
    coverage = unabridged.extract(epub({"a.xhtml": chapter.encode("cp1252")})).coverage
    assert (coverage.status, [doubt.code for doubt in coverage.doubts]) == ("provisional", ["encoding"])
