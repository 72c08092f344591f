"""A doubt reaches every output, and concerns just the text that it stands before."""

import json

import pytest

import unabridged
from unabridged import Doubt
from unabridged.cache import pack
from unabridged.cli import main
from unabridged.document import cached, session
from unabridged.model import Box, DoubtMark, Paragraph, Role, Table

from builders.docx import docx, p, tbl, tr
from builders.package import zip_of

FUSED = Doubt("table", "two amounts share a cell", "compare it with the page")
GUESSED = Doubt("encoding", "the encoding is a guess", whole_part=True)
BERTHS = docx("".join(p(f"Berth {number} is free.") for number in range(120)))
WITH_TABLE = docx(p("Before.") + tbl(tr("Depot", "Pallets"), tr("North", "4 7"), tr("Quay", "9")) + p("After."))


@pytest.fixture
def edit(monkeypatch):
    """Passes the blocks of each Word body through a function."""

    def install(change):
        def open_contents(source, kind, real=session.open_contents):
            contents = real(source, kind)
            if kind.name != "docx":
                return contents
            body, *others = contents.parts
            return contents._replace(parts=[body._replace(read=lambda: change(body.read())), *others])

        monkeypatch.setattr(session, "open_contents", open_contents)

    return install


def guessed(blocks):
    return [DoubtMark(GUESSED), *blocks]


def fused(blocks):
    for block in blocks:
        yield from [DoubtMark(FUSED), block] if isinstance(block, Table) else [block]


def test_a_doubt_stands_in_its_place_and_makes_the_status_provisional(edit, tmp_path, capsys):
    edit(fused)
    (path := tmp_path / "a.docx").write_bytes(WITH_TABLE)
    assert main(["read", str(path), "--strict"]) == 1
    out, verdict = capsys.readouterr()
    assert out.startswith("Before.\n\n[doubt: two amounts share a cell; compare it with the page]\n\n| Depot |")
    assert verdict.startswith("provisional: 100% ")
    assert verdict.endswith(". In doubt: at body+1, two amounts share a cell; compare it with the page\n")


def test_json_has_the_doubt_as_a_block_and_in_the_coverage(edit):
    edit(fused)
    document = unabridged.extract(WITH_TABLE)
    found = document.to_dict()
    record = {"code": "table", "address": "body+1", "cause": FUSED.cause, "advice": FUSED.advice, "whole_part": False}
    _, mark, table, _ = found["parts"][0]["blocks"]
    assert (mark["type"], mark["doubt"], table["address"]) == ("doubt", record, "body+1")
    assert found["coverage"]["doubts"] == [record]
    assert json.loads("".join(document.iter_json())) == found


def test_an_attachment_passes_its_doubts_up(edit):
    edit(fused)
    coverage = unabridged.extract(zip_of({"a.docx": WITH_TABLE})).coverage
    assert (coverage.status, [doubt.address for doubt in coverage.doubts]) == ("provisional", ["a.docx/body+1"])


def test_a_doubt_about_a_block_concerns_each_of_its_rows_and_nothing_else(edit):
    edit(fused)
    document = unabridged.extract(WITH_TABLE)
    assert [document.find(word)[0].tags for word in ("Before", "Quay", "After")] == ["", "[doubt: table]", ""]
    assert document.window(at="body+1:3").text.startswith("<!-- document, body+1:3 to body+2; doubt: table; nothing")
    assert not document.window(at="body+2").doubts
    concerned = {chunk.text: bool(chunk.metadata.doubts) for chunk in document.chunks(16)}
    assert all(doubted == (text not in ("Before.", "After.")) for text, doubted in concerned.items()), concerned
    assert "After." in concerned


def test_a_doubt_about_a_part_reaches_each_chunk(edit):
    edit(guessed)
    chunks = unabridged.extract(BERTHS).chunks(64)
    assert len(chunks) > 5
    assert {(chunk.metadata.coverage, chunk.metadata.doubts[0].code) for chunk in chunks} == {
        ("provisional", "encoding")
    }
    assert chunks[-1].to_dict()["metadata"]["doubts"][0]["address"] == "body"


@pytest.mark.parametrize("cache", [False, True])
def test_a_doubt_about_a_part_reaches_a_deep_window_and_a_search(edit, monkeypatch, cache):
    edit(guessed)
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    monkeypatch.setattr(pack, "_BATCH_WEIGHT", 120)
    for _ in range(2):
        with unabridged.open(BERTHS, cache=cache) as document:
            assert document.find("harbour").remarks() == ["doubt: at body, the encoding is a guess"]
            assert document.find("Berth 100")[0].doubt == "encoding"
            window = document.window(at="body+119")
            assert window.text.startswith("<!-- document, body+119; doubt: encoding; nothing omitted -->\nBerth 119")
            assert document.coverage.doubts == window.doubts


def test_text_out_of_view_is_counted_and_shown_only_with_all(edit):
    def covered(blocks):
        return [Box([Paragraph("Before.")], label="Covered text", role=Role.OUT_OF_VIEW), *list(blocks)[1:]]

    edit(covered)
    document = unabridged.extract(docx(p("Before.") + p("After.")))
    [aside] = document.coverage.omissions
    assert (document.coverage.status, aside.subject, aside.count) == ("complete", "text out of view", 6)
    assert document.markdown() == "After.\n"
    assert document.markdown(all=True) == "> **Covered text:** Before.\n\nAfter.\n"
    assert document.find("before").set_aside == {"--all": 1}
    assert document.find("before", all=True)[0].role == "out of view"
