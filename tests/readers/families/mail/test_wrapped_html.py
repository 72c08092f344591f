import pytest

from unabridged.parsers.mapi.rtf import encapsulated_html


@pytest.mark.parametrize(
    ("before", "after", "html"),
    [
        (b"a", b"b", "a<p>b"),
        (rb"\htmlrtf a", rb"b\htmlrtf0 c", "<p>c"),
        (rb"{\*\unknown a", b"b}c", "c"),
        (rb"\f1 \'c4", rb"\'c4", "Д<p>Д"),
        (rb"\u8364 ", b"b", "€p>b"),
    ],
)
def test_a_tag_reads_the_same_as_one_token_and_as_several(before, after, html):
    head = rb"{\rtf1\ansi\fromhtml1{\fonttbl{\f1\fcharset204 Arial;}}"
    for tag in (rb"{\*\htmltag64 <p>}", b"{\\*\\htmltag64 <p\n>}"):
        assert encapsulated_html(head + before + tag + after + b"}") == html


def test_a_style_sheet_keeps_its_lines_and_braces():
    head, rule = rb"{\rtf1\ansi\fromhtml1{\*\htmltag241 ", rb"p\par \tab \{top:0\}"
    assert encapsulated_html(head + rule + b"}}") == encapsulated_html(head + rule + b"\n}}") == "p\n\t{top:0}"
