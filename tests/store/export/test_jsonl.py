import hashlib
import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest

import unabridged
from unabridged.store import Store
from unabridged.store.export import Selection, ndjson_lines
from unabridged.store.records import TRUSTED, FileRecord


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def statuses(result):
    return {record["name"]: record["status"] for record in records(result.out) if record["type"] == "document"}


def test_ndjson_has_a_document_its_fragments_and_the_counts(put, export):
    put("/docs/a.txt", "One.", "Two.")
    document, first, second, complete = records(export("--format", "ndjson").out)
    assert document == {
        "type": "document",
        "version": 1,
        "name": "a.txt",
        "path": "/docs/a.txt",
        "media_type": "text/plain",
        "kind": "text",
        "length": 9,
        "digest": hashlib.sha256(b"One.\nTwo.").hexdigest(),
        "reader": "plain",
        "reader_version": "1",
        "tenant": "default",
        "profile": "default",
        "status": "complete",
        "outdated": False,
        "metadata": {},
    }
    assert [(f["type"], f["sequence"], f["anchor"], f["text"]) for f in (first, second)] == [
        ("fragment", 0, "L1", "One."),
        ("fragment", 1, "L2", "Two."),
    ]
    assert (complete["type"], complete["fragments"], complete["characters"]) == ("complete", 2, 8)
    assert complete["coverage"]["yield"]["characters"] == 6


def test_the_trusted_set_is_the_default_and_the_rest_is_told(put, export):
    for status in ("complete", "provisional", "partial", "shallow"):
        put(f"/{status[:3]}", "Text.", status=status)
    with Store.open("kb") as store:
        store.writer.fail(FileRecord("/locked"), "permission denied")
        store.writer.exclude(FileRecord("/uv.lock"), "a lock file")
    result = export("--format", "ndjson")
    assert statuses(result) == {"com": "complete", "par": "partial", "pro": "provisional"}
    assert result.err == (
        "3 files exported: 1 complete, 1 provisional, 1 partial; 3 files left out: 1 shallow (--all adds them), "
        "1 failed (no text: see `store backlog`), 1 excluded (never read)\n"
    )
    assert list(statuses(export("--format", "ndjson", "--all"))) == ["com", "par", "pro", "sha"]
    assert statuses(export("--format", "ndjson", "--status", "shallow")) == {"sha": "shallow"}
    assert [chunk["metadata"]["coverage"] for chunk in records(export().out)] == ["complete", "partial", "provisional"]


@pytest.mark.parametrize("format", ["chunks", "ndjson"])
def test_the_order_of_ingestion_leaves_no_trace(put, run, format):
    for store, names in (("one", "abc"), ("two", "cab")):
        for name in names:
            put(f"/{name}.txt", f"Text {name}.", store=store)
    one, two = (run("store", "export", "--store", store, "--format", format).out for store in ("one", "two"))
    assert one == two
    assert one.index("Text a.") < one.index("Text b.") < one.index("Text c.")


@pytest.mark.parametrize(("format", "lines"), [("chunks", 1), ("ndjson", 3)])
def test_a_record_is_one_line_for_every_consumer(put, export, format, lines):
    text = "a\u2028b\u2029c\x85d\x0ce"
    put("/x\n\u2028\udcff.txt", text)
    found = records(export("--format", format).out)
    assert len(found) == lines
    assert [record["text"] for record in found if "text" in record] == [text]
    assert (found[0].get("path") or found[0]["metadata"]["path"]) == "/x\n\u2028\\xff.txt"


def test_equal_passages_have_different_ids_in_other_files_and_tenants(put, export):
    for path, tenant in (("/a.txt", "default"), ("/b.txt", "default"), ("/a.txt", "acme")):
        put(path, "Same.", tenant=tenant)
    chunks = records(export().out) + records(export("--tenant", "acme").out)
    assert [chunk["metadata"]["path"] for chunk in chunks] == ["/a.txt", "/b.txt", "/a.txt"]
    assert len({uuid.UUID(chunk["id"]) for chunk in chunks}) == 3
    (direct,) = unabridged.extract(b"Same.", type="text").chunks()
    assert chunks[0].keys() == direct.to_dict().keys()
    assert chunks[0]["metadata"].keys() == {*direct.metadata.to_dict(), "path", "chunk_id", "outdated"}


def test_another_tenant_gets_nothing(put, export):
    put("/a.txt", "Secret.")
    told = "0 files exported: the store has none for tenant acme and profile default\n"
    assert export("--tenant", "acme") == (0, "", told)


def test_a_commit_meanwhile_does_not_show(put):
    put("/a.txt", "First.")
    put("/b.txt", "Old.")
    with Store.open("kb") as store, store.snapshot():
        files = iter(Selection(store, TRUSTED))
        next(files)
        put("/b.txt", "New.")
        assert records("".join(ndjson_lines(next(files))))[1]["text"] == "Old."


def test_a_lost_fragment_stops_the_export_and_keeps_the_earlier_file(put, export):
    put("/a.txt", "One.", "Two.")
    with closing(sqlite3.connect("kb/store.sqlite")) as connection, connection:
        connection.execute("DELETE FROM fragments WHERE text = 'Two.'")
    Path("out").write_text("earlier")
    result = export("--format", "ndjson", "-o", "out")
    assert result == (2, "", "unabridged: the store kb has lost part of /a.txt. `store verify` names the damage.\n")
    assert Path("out").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "kb/store.sqlite"], "the store's own file"),
        (["--format", "pages"], "Name one with -o"),
        (["--format", "pages", "-o", "kb/store.sqlite"], "it is not a folder"),
        (["--prune"], "Add --format pages"),
    ],
)
def test_misuse_is_refused(put, export, arguments, cause):
    put("/a.txt", "One.")
    result = export(*arguments)
    assert result.status == 2
    assert cause in result.err
    assert "One." in export().out
