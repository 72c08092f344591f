import pytest
from hypothesis import given
from hypothesis import strategies as st

import unabridged
from unabridged.options import Options
from unabridged.parsers.text import decode, decode_whole
from unabridged.source import Source

FRENCH = "Le garçon a mangé une crème brûlée à côté de l'hôtel.\nDeuxième ligne, très brève.\n"


def guessed(codec):
    advice = "if letters or currency signs look wrong, name the right one with --encoding"
    return f"[doubt: the encoding was guessed as {codec}; {advice}]\n"


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from("\n\t")))
def test_text_comes_out_unchanged(text):
    document = unabridged.extract(f"x{text}".encode(), type="text")
    assert (document.markdown(), document.coverage.status) == (f"x{text}", "complete")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_any_encoding_and_line_end_reads_alike(encoding, line_end):
    assert unabridged.extract(FRENCH.replace("\n", line_end).encode(encoding)).markdown() == FRENCH


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp932", "①会議は午後三時から始まります。資料をご用意ください。\n"),
        ("iso2022_jp_ext", "会議は午後三時から始まります。\n"),
        ("cp1251", "Склад закрыт до среды, приходите позже.\n"),
        ("cp1252", FRENCH),
        ("cp1252", "Meet me at the café"),
        ("cp874", "สวัสดีครับ ยินดีต้อนรับ\n"),
    ],
)
def test_guessed_encoding_is_a_doubt(encoding, text):
    document = unabridged.extract(text.encode(encoding))
    assert document.markdown() == guessed(encoding) + text
    assert (document.coverage.status, document.coverage.notices) == ("provisional", [])


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "# A\n\n{}"),
        ("a.py", "# {}"),
        ("a.json", '"{}"'),
        ("a.xml", "<a>{}</a>"),
        ("a.csv", "a,b\n1,{}"),
        ("a.html", "<p>{}"),
        ("a.ipynb", '{{"cells": [{{"cell_type": "markdown", "source": "{}"}}]}}'),
    ],
)
def test_doubt_stands_first_in_every_format(name, form):
    document = unabridged.extract(form.format("crème brûlée à côté").encode("cp1252"), name=name)
    assert [(doubt.code, doubt.whole_part) for doubt in document.coverage.doubts] == [("encoding", True)]
    assert "crème brûlée à côté" in document.markdown().partition(guessed("cp1252"))[2]


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        (b"plain \x1b[1m\x1b(B", None),
        ("é".encode(), None),
        ("é".encode("utf-16"), None),
        (b'<?xml version="1.0" encoding="ISO-8859-1"?><a>\xe9</a>', None),
        (b"\xe9", "cp1252"),
    ],
)
def test_encoding_that_is_known_is_no_doubt(data, encoding):
    assert unabridged.extract(data, encoding=encoding).coverage.status == "complete"


@pytest.mark.parametrize(("encoding", "doubt"), [("utf-8", ""), ("cp1252", guessed("cp1252"))])
def test_long_ascii_opening_does_not_decide_the_encoding(encoding, doubt):
    text = "plain line\n" * 120_000 + FRENCH
    assert unabridged.extract(text.encode(encoding)).markdown() == doubt + text


def test_shifts_that_no_encoding_explains_are_a_doubt():
    assert unabridged.extract("창고".encode("iso2022_kr"), type="text").markdown().startswith(guessed("utf-8"))


def test_guess_sees_letters_that_lie_far_apart():
    text = "5°\n" + "plain line\n" * 20_000 + "Склад закрыт до среды, приходите позже.\n"
    assert unabridged.extract(text.encode("cp1251")).markdown() == guessed("cp1251") + text


def test_line_end_split_between_chunks_is_one():
    assert unabridged.extract(b"a" * 65535 + b"\r\nb").markdown() == "a" * 65535 + "\nb"


@pytest.mark.parametrize("encoding", ["cp850", "utf-16-le", "utf-32"])
def test_named_encoding_is_used(encoding):
    assert unabridged.extract(FRENCH.encode(encoding), encoding=encoding).markdown() == FRENCH


def test_utf16_without_a_mark_is_refused_with_the_way_in():
    with pytest.raises(unabridged.UnsupportedError, match="--encoding utf-16-le"):
        unabridged.extract(FRENCH.encode("utf-16-le"))


@pytest.mark.parametrize("name", ["klingon", "zip"])
def test_unknown_encoding_is_refused(name):
    with pytest.raises(unabridged.UsageError, match="not a known encoding"):
        unabridged.extract(b"hello", encoding=name)


def test_undecodable_bytes_are_counted_with_their_first_offset():
    data = b"good\n" * 20_000 + b"a\xff\xfeb\n" + b"good\n" * 20_000 + b"\xe2\x82"
    document = unabridged.extract(data, encoding="utf-8")
    [omission] = document.coverage.omissions
    assert (omission.reason, omission.count, omission.offset, omission.address) == ("degraded", 4, 100_001, "L20001")
    assert "a\ufffd\ufffdb\n" in document.markdown()
    assert document.coverage.status == "partial"


def test_terminal_codes_are_made_visible():
    assert unabridged.extract(b"\x1b[31mred\x1b[0m\n").markdown() == "␛[31mred␛[0m\n"


def test_file_of_only_a_byte_order_mark_says_it_is_empty():
    document = unabridged.extract(b"\xef\xbb\xbf")
    assert (document.markdown(), document.coverage.empty) == ("[the document is empty]\n", True)


@pytest.mark.parametrize("text", ["---\n", "😀"])
def test_text_without_letters_is_unchanged(text):
    assert unabridged.extract(text.encode()).markdown() == text


@given(st.text(st.sampled_from("aé€\r\n\ufeff\x1b")), st.sampled_from([b"", b"\xe2\x82"]))
def test_text_is_the_same_decoded_whole_and_in_pieces(text, end):
    source = Source.open(text.encode() + end, Options())
    assert decode_whole(source).text == "".join(piece.text for piece in decode(source))
