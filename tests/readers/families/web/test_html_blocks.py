import pytest

import unabridged
from unabridged.errors import LimitError
from unabridged.model import Figure
from unabridged.readers.families import web


def page(body, prolog="<!DOCTYPE html><html>"):
    return unabridged.extract(f"{prolog}<body>{body}</body></html>".encode())


CASES = {
    "a zero-width space makes no paragraph": ("<p>a</p><p>&#x200b;</p><p>b</p>", "a\n\nb"),
    "white space collapses across elements": ("<p> a <b> b </b>\n c<i>d</i></p>", "a **b** c*d*"),
    "one break is a line and two a paragraph": ("a<br>\n b<br> <br>c", "a  \nb\n\nc"),
    "pre-line keeps lines": ('<div style="white-space: pre-line">a   b\nc</div>', "a b  \nc"),
    "a style can undo bold": ('<b style="font-weight:normal">a <span style="font-weight:700">b</span></b>', "a **b**"),
    "scripts and edits": (
        "x<sup>2</sup> H<sub>2</sub>O <del>5</del> <ins>4</ins>",
        "x<sup>2</sup> H<sub>2</sub>O ~~5~~ 4",
    ),
    "ruby gives its base": ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp>字<rt>ji</ruby>です", "漢字です"),
    "a permalink sign is dropped": ('<h2>Use<a href="#use">¶</a></h2>', "## Use"),
    "links follow the base": ('<base href="https://a.example/x/"><a href="y">z</a>', "[z](https://a.example/x/y)"),
    "a script link is text": ('<a href="javascript:go()">go</a>', "go"),
    "nested lists": ("<ol start=3><li>a<ul><li>b</ul><li value=7>c</ol>", "3. a\n   - b\n7. c"),
    "a reversed list": ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    "letters go on past z": ("<ol type=a start=26><li>x<li>y<li>z</ol>", "- z. x\n- aa. y\n- ab. z"),
    "an item of two paragraphs": ("<ul><li><p>a<p>b</ul>", "- a  \n  b"),
    "a definition list": ("<dl><dt>Term<dd>Meaning</dl>", "**Term**\n\nMeaning"),
    "a fold-out": ("<details><summary>Why?</summary>Because.</details>", "**Why?**\n\nBecause."),
    "a quotation": ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
    "code": ('<pre><code class="language-py">if a:\n  <b>b</b> &lt; 1</code></pre>', "```py\nif a:\n  b < 1\n```"),
    "a table with spans and a foot before its body": (
        "<table><caption>T</caption><thead><tr><th>a<th>b<th>c<tfoot><tr><td colspan=2>h<td>i"
        "<tbody><tr><td rowspan=0>d<td>e<td>f<tr><td>g</table>",
        "T\n\n| a | b | c |\n| --- | --- | --- |\n| d | e | f |\n|  | g |  |\n| h |  | i |",
    ),
    "a layout table is unwrapped": (
        "<table><tr><td><h1>Bill</h1><td>May<tr><td><table><tr><td>a<td>1<tr><td>b<td>2</table></table>",
        "# Bill\n\nMay\n\n| a | 1 |\n| --- | --- |\n| b | 2 |",
    ),
    "a caption is not said twice": (
        '<figure><img src=a.png alt="A mill"><figcaption>A mill in May, from the dam</figcaption></figure>',
        "[picture]\n\nA mill in May, from the dam",
    ),
    "spacers are no pictures": (
        "<img src=t.gif width=1 height=1>Enough words to be a page",
        "Enough words to be a page",
    ),
    "hidden text is labelled": ("<p>a</p><p hidden>b</p>", "a\n\n[hidden: b]"),
    "form values": (
        "Name <input value=Ann><input type=password value=x><input type=checkbox checked>"
        "<select><option>S<option selected>M</select><textarea>Hi</textarea>",
        "Name Ann ☒ M Hi",
    ),
    "only a shadow root's template is shown": (
        "<div><template><p>no</p></template><template shadowrootmode=open><p>yes</p></template></div>",
        "yes",
    ),
    "noscript and svg": ("<noscript>a</noscript> <svg><title>no</title><text>b</text><text>c</text></svg>", "a b c"),
    "an iframe is a link": ('a<iframe src="b.html">no</iframe>', "a\n\n[embedded page](b.html)"),
    "an equation that KaTeX drew": (
        'So <span class="katex"><span><math><semantics><mi>x</mi><annotation encoding="application/x-tex">\\vec x'
        '</annotation></semantics></math></span><span aria-hidden="true">x</span></span>.',
        "So $\\vec x$.",
    ),
    "a displayed equation": (
        "<math display=block><mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac></math>",
        "$$\\frac{a}{\\sqrt{2}}$$",
    ),
    "Word's lists": (
        "<p style='mso-list:l0 level1 lfo1'><![if !supportLists]><span style='mso-list:Ignore'>1.<span>&nbsp; </span>"
        "</span><![endif]>a<o:p></o:p></p>"
        "<p style='mso-list:l0 level2 lfo1'><span style='mso-list:Ignore'>o</span>b</p>",
        "1. a\n   - b",
    ),
    "Word's footnotes": (
        "<p>a<a style='mso-footnote-id:ftn1' href='#_ftn1'>[1]</a></p><div style='mso-element:footnote' id=ftn1>"
        "<p><a style='mso-footnote-id:ftn1' href='#_ftnref1'>[1]</a> b</p></div>",
        "a[^1]\n\n[^1]: b",
    ),
    "Word's tracked changes": (
        "<p>Pay <span class=msoDel><del>30</del></span><span class=msoIns><ins>60</ins></span></p>",
        "Pay 60 [change pending]",
    ),
    "Excel's hidden row of widths": (
        "<table><tr><td>a<td>1<tr><td>b<td>2<tr style='display:none'><td><td></table>",
        "| a | 1 |\n| --- | --- |\n| b | 2 |",
    ),
}


@pytest.mark.parametrize(("body", "markdown"), CASES.values(), ids=CASES)
def test_markup_and_its_markdown(body, markdown):
    document = page(body)
    assert document.markdown() == markdown + "\n"
    assert document.coverage.status == "complete"


def test_xhtml_with_empty_elements_and_a_footnote():
    document = page(
        '<p><a id="p1"/>a<![CDATA[ & b]]><a epub:type="noteref" href="#n">7</a></p>'
        '<aside epub:type="footnote" id="n">c</aside>',
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head>',
    )
    assert document.markdown() == "a & b[^1]\n\n[^1]: c\n"
    assert document.coverage.status == "complete"


def test_heading_id_is_its_address_unless_it_is_a_serial_number():
    document = page('<h2 id="pay">Terms</h2><h2 id="idm45120">Notice</h2>')
    assert [block.address for block in document.part("body").blocks()] == ["#pay", "#notice"]


def test_data_image_gives_its_bytes():
    [figure] = page('<img src="data:image/png;base64,YWJj" alt="Plan">').part("body").blocks()
    assert isinstance(figure, Figure)
    assert (figure.alt, figure.media_type, figure.read()) == ("Plan", "image/png", b"abc")


def test_metadata():
    document = page("a", '<html lang="de"><head><title> A\n b </title><meta name="Author" content="Ann"></head>')
    assert document.metadata == {"title": "A b", "author": "Ann", "language": "de"}


def test_frames_are_named_as_unread():
    document = unabridged.extract(b'<html><frameset><frame src="sheet001.htm"></frameset></html>')
    assert document.coverage.status == "shallow"
    assert "sheet001.htm" in document.markdown()


@pytest.mark.parametrize("opening", ["<div>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<math><mrow>", "<q>"])
def test_deep_nesting_is_flattened(opening):
    document = page(opening * 1000 + "deep")
    assert "deep" in document.markdown()
    assert document.coverage.status == "complete"


def test_nesting_that_would_stall_the_parser_is_refused():
    with pytest.raises(LimitError, match="10,000 deep"):
        page("<div>" * 20_000)


def test_tags_left_open_in_many_cells_are_not_deep():
    assert page("<table>" + "<tr><td><font>a<td><font>b" * 6000).markdown().count("| a | b |") == 6000


def test_census_notices_a_reader_that_drops_lists(monkeypatch):
    monkeypatch.setitem(web._HANDLERS, "ul", lambda *_: None)
    assert page("<p>kept</p><ul><li>lost</ul>").coverage.status == "shallow"


@pytest.mark.parametrize("tag", ["iframe", "video", "title"])
def test_text_that_an_unclosed_element_swallows_is_missed(tag):
    coverage = page(f"<p>The part that a browser shows</p><{tag} id=a><p>lost</p>").coverage
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 4)


def test_unclosed_player_that_its_parent_ends_is_no_alarm():
    document = page("<div><video src=a.mp4></div><p>The text after the film</p><script>var a</script>")
    assert (document.markdown(), document.coverage.status) == ("[media]\n\nThe text after the film\n", "complete")


def test_guessed_encoding_is_a_doubt_though_the_page_starts_with_boilerplate():
    markup = "<html><nav>Menu</nav><p>Le café à côté du funiculaire ouvre à sept heures, été comme hiver."
    document = unabridged.extract(markup.encode("cp1252"))
    assert document.markdown().startswith("[doubt: ")
    assert [doubt.code for doubt in document.coverage.doubts] == ["encoding"]
