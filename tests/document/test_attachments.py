"""Child documents, through archives."""

import bz2
import gc
import gzip
import io
import json
import lzma
import tarfile
import weakref
import zipfile
from pathlib import Path

import jsonschema
import pytest

import unabridged
from unabridged import Limits
from unabridged.parsers.ole.writer import compound_file

from builders.docx import docx, p
from builders.package import png, zip_of
from builders.pdf import pdf, text
from builders.xlsx import rows, workbook, worksheet

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "schema.json").read_text())


def noted(word):
    note = f'<w:footnote w:id="2">{p(f"Note of {word}")}</w:footnote>'
    return docx(p(word, '<w:r><w:footnoteReference w:id="2"/></w:r>'), footnotes=note)


BUNDLE = zip_of(
    {
        "docs/a.docx": noted("Alpha"),
        "b.txt": "one\ntwo\nthree",
        "in.zip": zip_of(
            {"c.pdf": pdf(text("First page"), text("Second page")), "d.xlsx": workbook(worksheet(rows(["k"], ["v"])))}
        ),
        "e.docx": noted("Echo"),
    }
)


def losses(document):
    return [(o.address, o.reason) for o in document.coverage.omissions if o.reason != "policy"]


def tar_of(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def test_members_are_read_under_their_addresses_with_notes_of_their_own():
    document = unabridged.extract(BUNDLE)
    assert document.markdown() == (
        "<!-- docs/a.docx -->\n\nAlpha[^a0-1]\n\n[^a0-1]: Note of Alpha\n\n"
        "<!-- b.txt -->\none\ntwo\nthree\n\n"
        "<!-- in.zip -->\n\n<!-- in.zip/c.pdf -->\n\n"
        "<!-- in.zip/c.pdf/p1 -->\n\nFirst page\n\n<!-- in.zip/c.pdf/p2 -->\n\nSecond page\n\n"
        "<!-- in.zip/d.xlsx -->\n\n<!-- in.zip/d.xlsx/S -->\n\n## S\n\n"
        "<!-- in.zip/d.xlsx/S!A1:A2 -->\n\n| k |\n| --- |\n| v |\n\n"
        "<!-- e.docx -->\n\nEcho[^a3-1]\n\n[^a3-1]: Note of Echo\n"
    )
    coverage = document.coverage
    assert (coverage.status, coverage.estimate.attachments) == ("complete", 6)
    assert coverage.estimate == coverage.extracted
    assert document.part("in.zip").document.part("c.pdf").document.kind == "pdf"


@pytest.mark.parametrize(
    ("at", "start", "ends"),
    [
        ("in.zip/c.pdf/p2", "<!-- in.zip/c.pdf/p2 -->\n\nSecond page\n", "Note of Echo\n"),
        ("in.zip/c.pdf/p1-1", "<!-- in.zip/c.pdf/p1 -->", "First page\n"),
        ("b.txt/L2", "two\nthree\n", "Note of Echo\n"),
        ("b.txt/L2-2", "two\n", "two\n"),
        ("in.zip/d.xlsx/S!A2:A2", "<!-- in.zip/d.xlsx/S!A2 -->", "| 2 | v |\n"),
        ("docs/a.docx/notes", "[^a0-1]: Note of Alpha", "Note of Echo\n"),
    ],
)
def test_an_address_leads_into_an_attachment(at, start, ends):
    with unabridged.open(BUNDLE) as document:
        content = document.window(at=at).content
    assert (content[: len(start)], content[-len(ends) :]) == (start, ends)


@pytest.mark.parametrize("reopened", [False, True])
def test_windows_go_through_all_attachments_once(reopened):
    document, cursor, contents = unabridged.open(BUNDLE), None, []
    while cursor or not contents:
        document = unabridged.open(BUNDLE) if reopened else document
        window = document.window(cursor=cursor, max_chars=130)
        assert len(window.text) <= 130
        contents.append(window.content)
        cursor = window.next
    words = ["Alpha[", "of Alpha", "one", "three", "First", "Second", "| v", "Echo[", "of Echo"]
    assert [" ".join("".join(contents).split()).count(word) for word in words] == [1] * len(words)
    assert document.coverage.status == ("pending" if reopened else "complete")


def test_json_and_outline_hold_the_children():
    document = unabridged.extract(BUNDLE)
    record = document.to_dict()
    jsonschema.validate(record, SCHEMA)
    assert json.loads("".join(document.iter_json())) == record
    page = record["parts"][2]["document"]["parts"][0]["document"]["parts"][1]
    assert (page["address"], page["blocks"][0]["text"]) == ("in.zip/c.pdf/p2", "Second page")
    with unabridged.open(BUNDLE) as lazy:
        assert "in.zip/c.pdf  (a PDF document, 19 characters)\nin.zip/c.pdf/p1  (9 characters)" in str(lazy.outline())


def test_a_member_that_cannot_be_read_costs_that_member_alone():
    members = {"a.txt": "text " * 9, "b.pages": zip_of({"Index/Document.iwa": ""}), "c.png": png(), "d.txt": ""}
    document = unabridged.extract(zip_of(members | {"__MACOSX/._a.txt": b"\0\5\x16\7"}))
    assert document.markdown().partition("<!-- b.pages -->\n\n")[2] == (
        "[not read: attached file: this is an Apple iWork document, and can't be read; "
        "export it as an Office file, and read that]\n\n"
        "<!-- c.png -->\n\n[picture: c.png]\n\n<!-- d.txt -->\n\n[empty file]\n"
    )
    assert (document.coverage.status, losses(document)) == ("shallow", [("b.pages", "unsupported")])
    assert next(document.figures()).read() == png()


def test_the_worst_status_of_a_child_wins():
    document = unabridged.extract(zip_of({"a.txt": "word " * 9000, "b.txt": b"\xef\xbb\xbfbad \xff byte"}))
    assert (document.coverage.status, losses(document)) == ("partial", [("b.txt/L1", "degraded")])


def test_members_of_one_name_are_all_read():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        [archive.writestr(name, word) for name, word in [("a", "one"), ("A", "two"), ("a", "six")]]
    assert unabridged.extract(buffer.getvalue()).markdown() == (
        "<!-- a -->\none\n\n<!-- A -->\ntwo\n\n<!-- a-1 -->\nsix\n"
    )


@pytest.mark.parametrize(
    ("pack", "name"), [(gzip.compress, "x.tgz"), (bz2.compress, "x.tar.bz2"), (lzma.compress, "x.txz")]
)
def test_packed_tar(pack, name):
    document = unabridged.extract(pack(tar_of({"./../up.txt": b"word\n"})), name=name)
    assert document.markdown() == "<!-- x.tar -->\n\n<!-- x.tar/../up.txt -->\nword\n"
    assert document.coverage.status == "complete"


@pytest.mark.parametrize(("size", "kept"), [(1024, "one"), (1200, "one"), (1540, "two ")])
def test_cut_tar_gives_what_is_intact(size, kept):
    document = unabridged.extract(tar_of({"a": b"one", "b": b"two three"})[:size])
    assert kept in document.markdown()
    assert document.coverage.status == "shallow"


def test_cut_gzip_gives_its_start():
    lines = "".join(f"line {number}\n" for number in range(5000))
    document = unabridged.extract(gzip.compress(lines.encode())[:2000], name="a.log.gz")
    assert document.markdown().startswith("<!-- a.log -->\nline 0\nline 1\n")
    assert (document.coverage.status, losses(document)) == ("shallow", [("a.log", "failed")])


def test_depth_is_limited():
    data = b"core"
    for _ in range(4):
        data = zip_of({"z": data})
    assert unabridged.extract(data, limits=Limits(depth=4)).markdown().endswith("<!-- z/z/z/z -->\ncore\n")
    assert losses(unabridged.extract(data, limits=Limits(depth=3))) == [("z/z/z/z", "limit")]


def test_all_depths_share_one_budget():
    inner = zip_of({f"{number}.txt": "a" * 1000 for number in range(3)})
    data = zip_of({"1.zip": inner, "2.zip": inner})
    with unabridged.open(data, limits=Limits(unpacked_bytes=5000)) as document:
        first = document.markdown()
        assert losses(document) == [("2.zip/1.txt", "limit"), ("2.zip/2.txt", "limit")]
        assert document.markdown().count("a" * 1000) == first.count("a" * 1000) == 4
    assert losses(unabridged.extract(data, limits=Limits(attachments=7))) == [("2.zip/2.txt", "limit")]


def test_a_lazy_document_lets_go_of_children_that_are_read():
    with unabridged.open(BUNDLE) as document:
        first = weakref.ref(document.parts[0].document)
        assert document.finish().status == "complete"
        gc.collect()
        assert first() is None


def embedding(streams):
    body = p("Text of the host", '<w:r><w:object><o:OLEObject r:id="o"/></w:object></w:r>')
    files = {"word/object1.bin": compound_file(streams)}
    return unabridged.extract(docx(body, files=files, links={"o": ("oleObject", "object1.bin")}))


def test_a_packaged_file_comes_out_under_its_own_name():
    native = b"\2\0notes.txt\0C:\\notes.txt\0\0\0\3\0" + b"\2\0\0\0x\0" + b"\5\0\0\0hello"
    document = embedding({"\1Ole10Native": len(native).to_bytes(4, "little") + native})
    assert document.markdown() == "Text of the host\n\n[attached file: notes.txt]\n\n<!-- notes.txt -->\nhello\n"


@pytest.mark.parametrize(
    "streams", [{"Package": docx(p("Inside"))}, {"CONTENTS": pdf(text("Inside"))}], ids=["docx", "pdf"]
)
def test_a_file_in_an_ole_wrapper_is_read(streams):
    assert embedding(streams).markdown().endswith("\n\nInside\n")


def test_an_object_of_another_program_is_named():
    document = embedding({"\1CompObj": bytes(28) + b"\6\0\0\0Visio\0", "VisioDocument": b"x"})
    assert "[not read: embedded object: it belongs to Visio; " in document.markdown()
    assert document.coverage.status == "shallow"
