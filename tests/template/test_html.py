import base64
import io

import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from unabridged.errors import LimitError, UnsupportedError, UsageError
from unabridged.options import Options
from unabridged.source import Source
from unabridged.template.anchors import anchor_of, anchored
from unabridged.template.html import HtmlReport
from unabridged.template.model import Binding, Kind, Shape


def read(page):
    return HtmlReport(Source(io.BytesIO(page.encode() if isinstance(page, str) else page), "", Options()))


def changed(page, old, new):
    report = read(page)
    passage = next(passage for passage in report.passages if old in passage.text)
    start = passage.text.index(old)
    data = report.patched(report.replaced(passage, start, start + len(old), new), {})
    return data.decode() if isinstance(page, str) else data


def with_rows(page, first, last, rows):
    report = read(page)
    return report.patched(report.with_rows(report.tables[0], first, last, rows), {}).decode()


def png(width, height):
    file = io.BytesIO()
    Image.new("RGB", (width, height)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    "page",
    [
        "<p>a<p>b<ul><li>c<li>d<ul><li>e</ul></ul><dl><dt>f<dd>g</dl></p>",
        "<table><tr><td>a<td>b<tr><th>c<tfoot><td>d</table>",
        "<p>quirks<table><tr><td>a</table>",
        "<!DOCTYPE html><p>standard<table><tr><td>a</table>",
        "<table>stray<b>bold<tr><td>a</td></tr><p>fostered</table>",
        "<b>a<p>b</b>c</p><a href=x>d<div>e<a href=y>f</div>",
        "<p><font>a<p><font>b<p><font>c<p><font>d<p><font>e<p>f",
        "<p>a<o:p>b</o:p></p><svg><title/><p>out</svg><p>c",
        "<script><!--<script></script><p>no</script><p title='>'>yes<!-- <p> --><p>too",
    ],
)
def test_selectors_pick_what_a_browser_has(page):
    browser = LexborHTMLParser(page)
    nodes = [node for node in browser.css("*") if node.tag not in ("script", "title")]
    picked = [[node.mem_id for node in browser.css(anchor.value)] for _, anchor in anchored(read(page))]
    assert picked == [[node.mem_id] for node in nodes]


def test_only_a_unique_id_is_an_anchor():
    report = read("<p id=a>1<p id=b>2<svg><g id=b></g></svg>")
    assert [anchor_of(passage.element).kind for passage in report.passages] == ["element_id", "css_selector"]


def test_passages_read_as_in_a_browser():
    report = read(
        "<title>Q2 &amp; <b></title><style>p{}</style><div> Sales\r\n <b>$4</b>.2&#109; <i> up</i> <br> 5%"
        "<p>in</p>after<script>1</script><template>2</template></div><pre>\n a\r\n  b</pre><svg><text>3</text></svg>"
    )
    assert [passage.text for passage in report.passages] == ["Q2 & <b>", "Sales $4.2m up\n5%", "in", "after", " a\n  b"]
    assert [drawing.kind for drawing in report.drawings] == [Kind.OBJECT]


def test_a_note_mark_is_no_part_of_a_figure():
    assert read("<p>2025<sup>1</sup> 5 m<sup>2</sup>").passages[0].computed == [(4, 5)]


def test_asides():
    report = read(
        "<meta name=description content=A><script>B</script><!-- C --><img alt='D &amp;' data-x=E>"
        "<time datetime=F data-bind=n>x</time><template><p>G</template>"
    )
    assert [(auxiliary.place, auxiliary.text) for auxiliary in report.auxiliary_texts()] == [
        ("meta description", "A"),
        ("script", "B"),
        ("comment", "C"),
        ("alt text", "D &"),
        ("data-x attribute", "E"),
        ("datetime attribute", "F"),
        ("drawing or template", "G"),
    ]


@pytest.mark.parametrize(
    ("page", "old", "new", "expected"),
    [
        ("<p>$<b>4.2</b>m</p>", "$4.2m", "$14.8m", "<p>$<b>14.8</b>m</p>"),
        ("<p>&euro;4&nbsp;m\r\n", "€4\xa0m", "-€5\xa0m", "<p>-&euro;5&nbsp;m\r\n"),
        ("<p>30 <b> June</b> x", "30 June", "soon", "<p>soon<b></b> x"),
        ("<p>30 <b> June</b>", "30 June", "June", "<p><b>June</b>"),
        ("<p>30\n   June</p>", "30 June", "31 July", "<p>31 July</p>"),
        ("<title>Q2</title>", "Q2", "</title>&", "<title>&lt;/title&gt;&amp;</title>"),
        ("<textarea>Q2</textarea>", "Q2", "a<\nb", "<textarea>a&lt;\nb</textarea>"),
        ("<p>Q2", "Q2", "a\nb", "<p>a<br>b"),
        ("<p>a <5 b", "5", "i", "<p>a <&#105; b"),
        ("<p>R&D2025 x", "2025", "2026", "<p>R&D2026 x"),
        ("<p>a &5 b", "5", "lt", "<p>a &&#108;t b"),
    ],
)
def test_replaced(page, old, new, expected):
    assert changed(page, old, new) == expected


@pytest.mark.parametrize(
    ("codec", "head", "written"),
    [
        ("utf-8", "\ufeff<p>é", "€Ω"),
        ("utf-8", "<meta charset=utf-8><p>", "€Ω"),
        ("utf-16-le", "\ufeff<p>😀", "€Ω"),
        ("utf-16-be", "\ufeff<p>é", "€Ω"),
        ("cp1252", "<meta charset=windows-1252><p>é", "€&#937;"),
        ("cp1252", "<meta charset=windows-1252><p>", "&#8364;&#937;"),
        ("shift_jis", "<meta charset=shift_jis><p>" + "売上" * 200, "&#8364;Ω"),
    ],
)
def test_the_encoding_stays(codec, head, written):
    assert changed(f"{head} 42\r\n".encode(codec), "42", "€Ω") == f"{head} {written}\r\n".encode(codec)


def test_undecodable_bytes_stay():
    assert changed(b"\xef\xbb\xbf<p>\xff 42 \xfe", "42", "7") == b"\xef\xbb\xbf<p>\xff 7 \xfe"


def test_bindings():
    page = "<p>A <b data-bind=a data-shape=currency> $<i>4</i></b> B <span data-bind=b></span> C"
    report = read(page)
    [passage] = report.passages
    assert passage.bindings == [Binding(2, 4, "a", Shape.CURRENCY), Binding(7, 7, "b")]
    assert report.patched(report.replaced(passage, 7, 7, "5"), {}).decode() == page.replace("=b>", "=b>5")


@pytest.mark.parametrize(
    ("page", "error", "message"),
    [
        ("<p>\r\n<b data-shape=money>4</b>", UsageError, "line 2: data-shape='money' is not known"),
        ("\n\n<p data-role=kpi data-bind=a>", UsageError, "line 3: data-role='kpi' is not known"),
        ("<div>" * 300, LimitError, "more than 256 deep"),
        ("".join(f"<p><b id={number}>x" for number in range(300)), LimitError, "more than 256 deep"),
        ("<meta charset=iso-2022-jp><p>売上".encode("iso2022_jp"), UnsupportedError, "Save it as UTF-8"),
    ],
    ids=["shape", "role", "deep", "reopened", "stateful"],
)
def test_refusals(page, error, message):
    with pytest.raises(error, match=message):
        read(page)


def test_rows_grow_in_their_bands():
    rows = "\r\n  <tr class=a id=x><td>A<td><b data-bind=n>1</b>\r\n  <tr class=b><td>B<td>"
    page = f"<table><thead><tr><th>K<th>V<tfoot><tr><td colspan=2>T<tbody>{rows}\r\n</table>"
    table = read(page).tables[0]
    assert (table.header_rows, table.footer_rows, table.rows[-1][0].span) == (1, 1, 2)
    grown = rows + "2\r\n  <tr class=a><td>C&amp;<td><b>3</b>\r\n  <tr class=b><td>D<td>4"
    assert with_rows(page, 1, 3, [["A", "1"], ["B", "2"], ["C&", "3"], ["D", "4"]]) == page.replace(rows, grown)


def test_rows_shrink():
    page = "<table>\n <tr><td>A</td></tr>\n <tr><td>B</td></tr>\n <tr><td>T</td></tr>\n</table>"
    assert with_rows(page, 0, 2, [["C"]]) == "<table>\n <tr><td>C</td></tr>\n <tr><td>T</td></tr>\n</table>"


def test_spans():
    page = "<table><tr><td rowspan=2>A<td>1<tr><td>2<tr><td colspan=2>B</table>"
    assert with_rows(page, 0, 3, [["A", "3"], ["", "4"], ["C", ""]]) == page.translate(
        str.maketrans("1B", "3C")
    ).replace("<td>2", "<td>4")
    with pytest.raises(UsageError, match="line 1: a cell with a rowspan"):
        with_rows(page, 0, 3, [["A", "1"]])
    with pytest.raises(UsageError, match="the row has 1 cells"):
        with_rows(page, 2, 3, [["B", "1"]])


def test_a_new_picture_outranks_every_other_source():
    report = read("<picture><source srcset=a.webp><img alt=Map src=a.png srcset='b.png 2x' width=4 height=2></picture>")
    edit = report.with_pictures({report.drawings[0]: png(2, 2)})
    data = report.patched(edit.patches, edit.parts)
    uri = f"data:image/png;base64,{base64.b64encode(png(2, 2)).decode()}"
    assert data.decode() == f'<picture><img alt=Map src="{uri}" width=4 height=2></picture>'
    assert edit.warnings == ["The new picture is stretched to the old one's 4 by 2 pixels."]
    assert (new := read(data)).picture(new.drawings[0]) == png(2, 2)
    with pytest.raises(UsageError, match="not one that a browser shows"):
        report.with_pictures({report.drawings[0]: b"text"})


def test_a_scripts_own_role_is_ignored():
    report = read('<div data-role="page"><h1 data-role="header">Sales</h1></div>')
    assert [(element.tag, element.role) for element, _ in anchored(report)][-2:] == [("div", ""), ("h1", "heading")]


@pytest.mark.parametrize("tag", ["a@b.com", "a+b", "x=1", "a,b", "a(b)", "o:p"])
def test_selector_of_an_odd_tag_selects_it(tag):
    page = f"<p>Write to <{tag}>us"
    selector = anchor_of(read(page).passages[0].pieces[-1].run).value
    assert [node.text() for node in LexborHTMLParser(page).css(selector)] == ["us"]
