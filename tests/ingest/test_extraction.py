from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unabridged
from unabridged import plugins
from unabridged.ingest.extraction import fragments_of
from unabridged.ingest.local import LocalRunner
from unabridged.render.view import View
from unabridged.store.records import Fault, Recipe, Status

from builders import samples, scans
from builders.package import zip_of
from builders.runners import extracted, whole

TABLE = "| Item | Count |\n|---|---|\n" + "".join(f"| part {n} | {n} |\n" for n in range(300))
FENCE = "```python\n" + "".join(f"    total += {n}\n\n" for n in range(300)) + "```\n"


@pytest.fixture(scope="module")
def runner():
    with closing(LocalRunner(1, plugins.roster(plugins.Config()))) as runner:
        yield runner


def fragments(text, name):
    with unabridged.open(text.encode(), name=name, cache=False) as document:
        return list(fragments_of(document, View()))


@pytest.mark.parametrize("kind", samples.BUILDERS)
def test_confined_worker_gives_the_chunks_and_ledger_of_the_library(runner, kind):
    name, data = samples.sample(kind, 1)
    reading, found = extracted(runner, data, name)
    document = unabridged.extract(data, name=name, ocr="off", docs_only=True)
    assert [
        (f.chunk_id, f.text, f.headings, f.anchor, f.end_anchor, f.page, f.end_page, f.roles, f.tokens) for f in found
    ] == [
        (c.id, c.text, m.headings, m.address, m.end_address, m.page, m.end_page, m.roles, m.tokens)
        for c in document.chunks()
        for m in [c.metadata]
    ]
    assert (reading.kind, reading.status.value) == (document.kind, document.coverage.status.value)
    assert reading.estimate == reading.coverage.estimate
    assert reading.estimate.characters == document.coverage.estimate.characters
    assert reading.metadata == dict(document.metadata)
    assert reading.estimate.sheets or kind == "csv" or whole(found) == document.markdown()


@pytest.mark.parametrize("engine", scans.ENGINES)
def test_confined_worker_runs_ocr(engine, runner):
    data = scans.scanned(scans.picture())
    reading, found = extracted(runner, data, "file.pdf", Recipe(ocr_lang="eng", ocr_engine=engine))
    assert reading.status is Status.PROVISIONAL
    assert scans.PROSE in whole(found)
    assert whole(found) == unabridged.extract(data, ocr_engine=engine).markdown()


@pytest.mark.parametrize("text", [TABLE, FENCE, f"\n\n# Parts\n\n{TABLE}\n\n\n{FENCE}  \n\n"], ids=len)
def test_repeated_headers_and_fences_stay_out_of_the_whole(text):
    found = fragments(text, "a.md")
    assert any(fragment.seam.opener for fragment in found)
    assert whole(found) == text


PIECES = ["word ", "\n", "\n" * 2500, "  ", "# Title\n", "```\n", "| a |\n|---|\n", "| 1 |\n" * 150, "x" * 4000, "\t"]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.lists(st.sampled_from(PIECES), max_size=4), st.booleans())
def test_text_comes_back_line_for_line(before, after, is_markdown):
    text = "".join([*before, "middle", *after, "\n"])
    assert whole(fragments(text, "a.md" if is_markdown else "a.txt")).encode() == text.encode()


def test_sections_levels_and_parts(runner):
    data = zip_of({"a.md": "Intro\n\n# One\n\nx\n\n### Deep\n\ny\n", "b.txt": "z\n"})
    _, found = extracted(runner, data, "file.zip")
    assert [(f.sequence, f.section, f.level, f.headings, f.part.partition("/")[0]) for f in found] == [
        (0, 0, 0, (), "a.md"),
        (1, 1, 1, ("One",), "a.md"),
        (2, 2, 3, ("One", "Deep"), "a.md"),
        (3, 3, 0, (), "b.txt"),
    ]


def test_empty_document_has_no_fragments(runner):
    reading, found = extracted(runner, b"<html><body></body></html>", "file.html")
    assert (reading.status, reading.coverage.empty, found) == (Status.COMPLETE, True, [])


def test_long_ledger_arrives_whole(runner):
    reading, found = extracted(runner, zip_of({f"{n}.txt": f"note {n}\n" for n in range(600)}), "file.zip")
    assert (len(found), len(reading.coverage.parts)) == (600, 1200)


@pytest.mark.parametrize(
    ("data", "limits", "fault", "start"),
    [
        (b"%PDF-1.4\n", (), Fault.DAMAGED, "the file is damaged"),
        (b"", (), Fault.UNSUPPORTED, "this is an empty file"),
        (b"some words", (("file_bytes", 3),), Fault.LIMIT, "the file's size in bytes is 10"),
    ],
)
def test_refusal_has_its_fault(runner, data, limits, fault, start):
    reading, _ = extracted(runner, data, "file.txt", Recipe(ocr="off", limits=limits))
    assert (reading.status, reading.failure.fault) == (Status.FAILED, fault)
    assert reading.failure.cause.startswith(start)
