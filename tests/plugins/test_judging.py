"""What the ledger makes of a plug-in's output."""

import pytest

from builders import pdf
from builders.docx import docx, p, r
from builders.plugins import install_example, write_plugin

WORDS = ["The first paragraph is here", "Quite another one follows"]
NEW = "formats=[Format('note', 'a note', ['note'])]"
COUNTED = NEW + ", count=Count(lambda file: [file.text()], 'It shares the decoder.')"


def parts(kind, texts):
    plan = f"PartPlan(f'p{{n}}', PartKind.{kind}, lambda t=t: [Paragraph(t)])"
    return f"return Contents([{plan} for n, t in enumerate({texts!r}, 1)])"


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        (WORDS, "complete"),
        ([" ".join(WORDS)], "complete"),
        (WORDS[:1], "shallow"),
        (WORDS[:1] * 2, "shallow"),
        ([], "shallow"),
    ],
)
def test_our_census_judges_whatever_parts_are_planned(read, site, texts, status):
    write_plugin(site, "word", parts("CHAPTER", texts), takes="kinds=['docx'], count=Count(lambda file: [], '')")
    coverage = read(docx("".join(p(r(words)) for words in WORDS)), "a.docx", ["word"])[2]
    assert (coverage.status, coverage.estimate.characters) == (status, 45)


@pytest.mark.parametrize(("last", "loss"), [(pdf.text("Z"), "page"), (pdf.outlines(), "scanned page")])
def test_page_that_is_passed_over_is_named_however_few_its_letters(read, site, last, loss):
    rows = [f"Line {n} of the long first page" for n in range(40)]
    write_plugin(site, "pages", parts("PAGE", [" ".join(rows), ""]), takes="kinds=['pdf']")
    coverage = read(pdf.pdf(pdf.lines(*rows), last), "a.pdf", ["pages"])[2]
    assert (coverage.status, [(o.subject, o.count) for o in coverage.omissions]) == ("shallow", [(loss, 1)])


@pytest.mark.parametrize(("body", "status"), [("file.text()", "complete"), ("file.text()[:4]", "shallow")])
def test_new_format_is_judged_by_its_own_count(read, site, body, status):
    write_plugin(site, "notes", f"yield Paragraph({body})", takes=COUNTED)
    coverage = read(b"some words", "a.note", ["notes"])[2]
    assert coverage.status == status
    assert coverage.independence == (
        "The reader notes@1.0 made its own count, which unabridged can't check. It says: It shares the decoder."
    )


@pytest.mark.parametrize("takes", [NEW, NEW + ", count=Count(lambda file: [], 'Trust me.')"])
def test_new_format_without_a_count_proves_nothing(read, site, takes):
    write_plugin(site, "notes", "yield Paragraph('words')", takes=takes)
    _, text, coverage = read(b"\0\1\2\3" * 9, "a.note", ["notes"])
    assert (text, coverage.status, coverage.ratio) == ("words\n", "shallow", 0)
    assert [omission.subject for omission in coverage.omissions] == ["proof"]


def test_known_kind_is_never_taken_for_a_new_format(read, site):
    write_plugin(site, "notes", "yield Paragraph('x')", takes=COUNTED)
    assert read(docx(p(r("Words"))), "a.note", ["notes", "docx"])[1] == "Words\n"


def test_undecodable_bytes_reach_the_coverage(read, site):
    write_plugin(site, "notes", "yield Paragraph(file.text())", takes=COUNTED)
    coverage = read(b"\xef\xbb\xbfsome \xff words", "a.note", ["notes"])[2]
    assert (coverage.status, [o.subject for o in coverage.omissions]) == ("partial", ["undecodable text"])


def test_attachments_follow_the_plugins_parts(read, site):
    plans = "[PartPlan(n, PartKind.BODY, lambda n=n: [Paragraph(n)]) for n in ('some', 'words')]"
    body = f"return Contents({plans}, attachments=lambda: [Attachment('b.txt', lambda: [b'inner'])])"
    write_plugin(site, "notes", body, takes=COUNTED)
    _, text, coverage = read(b"some words", "a.note", ["notes", "plain"])
    assert (text, coverage.status) == ("some\n\nwords\n\n<!-- b.txt -->\ninner\n", "complete")
    assert coverage.estimate.characters == coverage.extracted.characters == 14


def test_example_reads_subtitles_and_declines_other_text(read, site):
    install_example(site)
    cues = b"1\r\n00:00:01,000 --> 00:00:02,500\r\n<i>Good morning.</i>\r\n\r\n"
    cues += b"2\r\n00:00:03,000 --> 00:00:04,000\r\n42\r\n"
    reader, text, coverage = read(cues, "film.SRT", ["subtitles", "built-in"])
    assert (reader, text, coverage.status) == ("subtitles@1.0", "Good morning.\n\n42\n", "complete")
    assert read(b"no cue", "film.srt", ["subtitles", "built-in"])[0].startswith("plain@")
