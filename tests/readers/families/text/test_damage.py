import random

import pytest

import unabridged

RUNS = {
    "nuls": bytes(70_000),
    "noise": b"\x02\xfe" + random.Random(1).randbytes(3000) + b"\xfe\x03",
    "erased": b"\xff" * 512,
    "pattern": b"\xde\xad\xbe\xef\0\0" * 50,
}


def losses(holder):
    return [(omission.address, omission.count, omission.offset) for omission in holder.omissions]


def test_utf8_cut_within_its_last_character_is_still_utf8():
    document = unabridged.extract("crème brûlée\n5 €".encode()[:-1])
    assert document.markdown() == "crème brûlée\n5 \ufffd\ufffd"
    assert (document.coverage.status, losses(document.coverage)) == ("partial", [("L2", 2, 18)])


@pytest.mark.parametrize(
    "text",
    [
        "Zoë\n?\n",
        "?crème brûlée\n",
        "倉庫は水?曜日まで休みです",
        "Zoë,Lyon\n?? ??? ? ??\n",
        pytest.param("?" + "plain " * 40_000 + "crème brûlée", id="far apart"),
    ],
)
def test_stray_bytes_in_utf8_cost_only_themselves(text):
    document = unabridged.extract(text.encode().replace(b"?", b"\xe9"))
    assert document.markdown() == text.replace("?", "\ufffd")
    assert (sum(o.count for o in document.coverage.omissions), document.coverage.doubts) == (text.count("?"), [])


def test_stray_byte_does_not_revive_a_stale_declaration():
    data = '<meta charset="iso-8859-1"><p>crème brûlée '.encode() + b"\xff"
    assert unabridged.extract(data, name="a.html").markdown() == "crème brûlée \ufffd\n"


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
@pytest.mark.parametrize("log", ["ferry ready\n" * 3, "Zoë à quai\n", "ferry ready\n" * 5461], ids=len)
def test_binary_tail_costs_only_itself(log, run):
    document = unabridged.extract(log.encode() + run, name="a.log")
    assert document.markdown() == log
    assert losses(document.coverage) == [(f"L{log.count(chr(10))}", len(run), len(log.encode()))]
    assert (document.coverage.status, document.coverage.doubts) == ("partial", [])


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_run_in_the_middle_of_a_number_leaves_a_sign(run):
    document = unabridged.extract(b"first\nthe total is 12" + run + "34 € in all, with tax\n".encode(), name="a.txt")
    assert document.markdown() == "first\nthe total is 12\ufffd34 € in all, with tax\n"
    assert losses(document.coverage) == [("L2", len(run), 21)]


def test_log_that_opens_with_nuls_is_read():
    document = unabridged.extract(bytes(2_000_000) + b"ferry ready\n", name="a.log")
    assert (document.markdown(), losses(document.coverage)) == ("ferry ready\n", [("L1", 2_000_000, 0)])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_nuls_after_wide_text_leave_its_last_character(encoding):
    document = unabridged.extract("ferry\nready".encode(encoding) + bytes(400) + "\n".encode(f"{encoding}-le"))
    assert (document.markdown(), document.coverage.omissions[0].count) == ("ferry\nready\ufffd\n", 400)


@pytest.mark.parametrize("run", ["nuls", "noise"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "name,city\nZoë,Besançon\n"),
        ("a.json", '{"name": "Zoë Müller"}'),
        ("a.md", "# Zoë\n\nMüller\n"),
        ("a.py", "name = 'Zoë Müller'\n"),
        ("a.xml", "<name>Zoë Müller</name>\n"),
        ("a.html", "<p>Zoë Müller</p>\n"),
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": "Zoë"}]}'),
        ("a.eml", "From: a@example.org\nSubject: Zoë\n\nMüller\n"),
    ],
)
def test_every_text_format_reads_up_to_a_binary_tail(name, text, run):
    document = unabridged.extract(text.encode() + RUNS[run], name=name)
    assert document.markdown() == unabridged.extract(text.encode(), name=name).markdown()
    assert [omission.count for omission in document.coverage.omissions] == [len(RUNS[run])]


def test_legacy_text_before_a_binary_tail_is_guessed_by_itself():
    text = "Склад закрыт до среды, приходите позже.\n"
    assert unabridged.extract(text.encode("cp1251") + RUNS["noise"], name="a.txt").markdown().endswith("]\n" + text)


@pytest.mark.parametrize("text", ["\x02bold\x02 \x0304red\x03 \x16é\x16", "a\0b\0c", "1\x012\x02x\x03y"])
def test_control_codes_that_programs_write_into_text_are_kept(text):
    document = unabridged.extract(f"a line of the log\n{text}\n".encode(), name="a.log")
    shown = text.translate({code: 0x2400 + code for code in range(32)})
    assert (document.markdown(), document.coverage.status) == (f"a line of the log\n{shown}\n", "complete")


@pytest.mark.parametrize(
    ("name", "opening"),
    [("a.txt", b""), ("a.log", bytes(9000)), ("a", b"P6\n640 480\n255\n"), ("a.ply", b"ply\nproperty float x\n" * 20)],
    ids=len,
)
def test_binary_file_is_still_refused(name, opening):
    with pytest.raises(unabridged.UnsupportedError, match="binary data"):
        unabridged.extract(opening + RUNS["noise"], name=name)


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
def test_utf32_is_read_by_its_mark(encoding):
    assert unabridged.extract("\ufeffhello".encode(encoding), name="a.txt").markdown() == "hello"


@pytest.mark.parametrize(
    ("name", "kind"), [("a.tex", "text"), ("a.m", "code"), ("a.ps", "postscript"), ("a", "postscript")]
)
def test_bare_postscript_header_is_also_a_comment(name, kind):
    assert unabridged.sniff(b"%!\nwords\n", name=name).kind == kind


def test_prose_under_a_pdf_header_is_refused_with_the_way_in():
    with pytest.raises(unabridged.UnsupportedError, match=r"no PDF objects, and can't be read\. Pass --type text"):
        unabridged.extract(b"%PDF-1.7\nis the first line of a PDF.\n", name="notes.txt")
