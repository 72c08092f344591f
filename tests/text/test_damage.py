import pytest

import unabridged


def losses(holder):
    return [(omission.address, omission.count, omission.offset) for omission in holder.omissions]


def test_utf8_cut_within_its_last_character_is_still_utf8():
    document = unabridged.extract("crème brûlée\n5 €".encode()[:-1])
    assert document.markdown() == "crème brûlée\n5 \ufffd\ufffd"
    assert (document.coverage.status, losses(document.coverage)) == ("partial", [("L2", 2, 18)])


def test_guess_that_a_stray_byte_causes_is_reported_with_the_way_out():
    data = "crème brûlée\n".encode() + b"\xff\n"
    [notice] = unabridged.extract(data).coverage.notices
    assert notice.endswith("pass --encoding (utf-8 for a UTF-8 file with a damaged byte)")
    assert unabridged.extract(data, encoding="utf-8").markdown() == "crème brûlée\n\ufffd\n"


def test_real_replacement_character_is_no_loss():
    document = unabridged.extract("\ufffd\nb\n".encode() + b"c\xff\n", encoding="utf-8")
    assert losses(document.coverage) == [("L3", 1, 7)]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_each_window_reports_the_bad_bytes_that_it_shows(name):
    data = b"".join(b"bad \xff\xff\n" if number % 7 in (0, 1) else b"good\n" for number in range(60))
    with unabridged.open(data, encoding="utf-8", name=name) as document:
        windows = [document.window(max_lines=5)]
        while windows[-1].next:
            windows.append(document.window(cursor=windows[-1].next, max_lines=5))
        assert losses(document.window(at="L9-10")) == [("L9", 2, 50)]
        assert losses(document.window(at="L3-7")) == []
    assert [sum(o.count for o in w.omissions) for w in windows] == [w.content.count("\ufffd") for w in windows]


def test_window_at_a_bad_line_reports_it():
    document = unabridged.extract(b"a\nb\xff\nc\n", encoding="utf-8")
    assert losses(document.window(at="L2")) == [("L2", 1, 3)]
    assert losses(document.window(at="L3")) == []


def test_bad_bytes_of_a_line_that_spans_chunks_are_one_gap():
    document = unabridged.extract(b"a\n\xff" + b"b" * 70_000 + b"\xff\nc\n", encoding="utf-8")
    assert losses(document.window(at="L2-2")) == [("L2", 2, 2)]


@pytest.mark.parametrize(
    ("encoding", "data", "loss"),
    [("utf-16", b"\xff\xfea\0\n\0\x00\xdcb\0", ("L2", 2, 6)), ("shift_jis", b"a\n\x82\xa0\xffb", ("L2", 1, 4))],
)
def test_offset_counts_bytes_in_any_encoding(encoding, data, loss):
    assert losses(unabridged.extract(data, encoding=encoding).coverage) == [loss]


def test_bad_byte_in_front_matter_makes_no_heading():
    document = unabridged.extract(b"---\ntitle: \xff\n---\n# A\n", encoding="utf-8", name="a.md")
    assert [heading.title for heading in document.outline().headings] == ["A"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_encoding_that_needs_a_mark_says_so(encoding):
    with pytest.raises(unabridged.UsageError, match=f"no byte order mark.*--encoding {encoding}-le or"):
        unabridged.extract("hello".encode(f"{encoding}-le"), encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-32-be"])
def test_utf32_mark_is_named(encoding):
    with pytest.raises(unabridged.UnsupportedError, match=r"UTF-32, and can't be read\. Pass --encoding utf-32\.$"):
        unabridged.extract("\ufeffhello".encode(encoding), name="a.txt")


@pytest.mark.parametrize(
    ("name", "kind"), [("a.tex", "text"), ("a.m", "code"), ("a.ps", "postscript"), ("a", "postscript")]
)
def test_bare_postscript_header_is_also_a_comment(name, kind):
    assert unabridged.sniff(b"%!\nwords\n", name=name).kind == kind


def test_prose_under_a_pdf_header_is_refused_with_the_way_in():
    with pytest.raises(unabridged.UnsupportedError, match=r"no PDF objects, and can't be read\. Pass --type text"):
        unabridged.extract(b"%PDF-1.7\nis the first line of a PDF.\n", name="notes.txt")
