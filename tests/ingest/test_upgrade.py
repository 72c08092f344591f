"""A store of format 1, as release 0.1.0 left it."""

import json
import sqlite3
from contextlib import closing, contextmanager

import pytest

from unabridged.find.folding import letters
from unabridged.ingest import rules, run
from unabridged.store import Store, database, index

from builders.credentials import FOLDER, zipped
from builders.locked import LOCKED
from builders.stores import BACK_TO_FORMAT_1


@pytest.fixture
def older(archive, monkeypatch):
    @contextmanager
    def release():
        with monkeypatch.context() as patch:
            patch.setattr(run, "__version__", "0.1.0")
            patch.setattr(index, "indexed", letters)
            patch.setitem(rules._SHAPES, "generated-json", lambda head: b"do not edit" in head)
            yield
        with closing(sqlite3.connect(archive.kb / "store.sqlite")) as connection:
            connection.executescript(BACK_TO_FORMAT_1)

    return release


def test_it_is_searched_rightly_and_every_answer_says_who_read_it(archive, older):
    archive.write({"a.json": r'{"name": "M\u00fcller", "fee": "500₽"}'})
    with older():
        archive.ingest()
    assert '[read by an older version] {"name": "Müller"' in archive.command("store", "search", "müller 500")[1]
    assert "(read by an older version)" in archive.command("store", "list")[1]
    for command in (["list", "--json"], ["search", "500", "--json"], ["export"], ["export", "--format", "ndjson"]):
        _, out, err = archive.command("store", *command)
        assert ('"outdated":true' in out.replace(" ", ""), "an older version read 1 file" in err) == (True, True)
    archive.command("store", "export", "--format", "pages", "-o", "pages")
    assert "\nextraction_outdated: true\n" in next(archive.kb.parent.glob("pages/*")).read_text(encoding="utf-8")
    assert archive.command("store", "verify")[0] == 0


def test_the_next_run_reads_every_file_again(archive, older):
    archive.write({"a.txt": "One", "b.json": '{"note": "do not edit"}', "c.bin": b"\0\1", "d/e.txt": "Two"})
    with older():
        archive.ingest()
        assert archive.outcomes()["b.json"] == "generated-json"
    assert archive.backlog() == {"c.bin": ("ingest", False)}
    assert archive.ingest("docs/d").outdated == 2
    summary = archive.ingest()
    assert (summary.read, summary.outdated, archive.outcomes()["b.json"]) == (3, 0, "complete")
    assert (archive.ingest().read, archive.command("store", "list")[2]) == (0, "")


def test_a_named_reader_reads_again_though_its_own_version_is_the_same(archive, older):
    archive.write({"a.txt": "One"})
    with older():
        archive.ingest(reader="plain")
    assert archive.ingest(reader="plain").read == 1


def test_what_a_password_opened_waits_for_it_as_an_earlier_version(archive, older):
    archive.write({"a.docx": LOCKED})
    with older():
        archive.ingest(password="sesame")
    archive.ingest()
    assert archive.backlog() == {"a.docx": ("password", False)}
    versions = [(entry.state, entry.status, entry.outdated) for entry in archive.entries(versions=True)]
    assert versions == [("superseded", "complete", True), ("current", "failed", False)]


def test_the_next_run_erases_its_credentials_wherever_they_were(archive, older):
    gone = {"gone/.env": "A=hunter3", "gone/a.zip": zipped({".netrc": "hunter4"}), "gone/b.txt": "Kept"}
    archive.write(FOLDER | gone)
    with older():
        archive.ingest(include=["credentials"])
        for name in gone:
            (archive.docs / name).unlink()
        archive.ingest(include=["credentials"], prune=True)
    assert archive.ingest("docs/notes.txt").erased == 5
    assert b"hunter" not in b"".join(file.read_bytes() for file in archive.kb.iterdir())
    assert json.loads(archive.command("store", "search", "kept", "--versions", "--json")[1])["total"] == 1
    assert (archive.ingest().erased, archive.outcomes()["backup.zip"]) == (0, "complete")
    assert archive.command("store", "verify")[0] == 0


def test_it_is_searched_where_it_cannot_be_upgraded(archive, older, monkeypatch):
    archive.write({"a.txt": "500₽"})
    with older():
        archive.ingest()
    before, connect = (archive.kb / "store.sqlite").read_bytes(), database._connect
    monkeypatch.setattr(database, "_connect", lambda folder, _, timeout: connect(folder, "mode=ro", timeout))
    with Store.open("kb") as store:
        assert [hit.outdated for hit in store.search("500").matches] == [True]
    assert (archive.kb / "store.sqlite").read_bytes() == before
