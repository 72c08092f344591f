"""Each folder here holds what one version of the formats wrote. It never changes, and today's code opens it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from unabridged.cli import main
from unabridged.errors import Option, Remedy
from unabridged.store import Scope, Store, schema
from unabridged.store.export import NDJSON_VERSION, PAGE_VERSION

HERE = Path(__file__).parent
FILES = [
    ("/docs/gone.txt", 1, "retired", "complete"),
    ("/docs/noise.bin", 1, "current", "failed"),
    ("/docs/notes.md", 1, "superseded", "complete"),
    ("/docs/notes.md", 2, "current", "complete"),
    ("/docs/orders.xlsx", 1, "current", "complete"),
    ("/docs/report.docx", 1, "current", "complete"),
    ("/docs/scan.pdf", 1, "current", "shallow"),
    ("/docs/uv.lock", 1, "current", "excluded"),
]


@pytest.fixture(params=sorted(HERE.glob("v*")), ids=lambda folder: folder.name)
def sample(request, tmp_path, monkeypatch):
    """With a copy of its store as `kb`, since opening one may upgrade it."""
    monkeypatch.chdir(tmp_path)
    Path("kb").mkdir()
    shutil.copy(request.param / "store.sqlite", "kb")
    return request.param


def kept(new, old):
    """`new` without the fields that were added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: kept(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(kept, new, old))
    return new


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def pages(folder):
    parts = {page.name: page.read_text(encoding="utf-8").split("---\n", 2) for page in folder.iterdir()}
    return {name: [yaml.safe_load(front), body] for name, (_, front, body) in parts.items()}


def test_todays_formats_have_a_sample():
    latest = max(HERE.glob("v*"), key=lambda folder: int(folder.name[1:]))
    user_version = int.from_bytes((latest / "store.sqlite").read_bytes()[60:64])  # SQLite's file format, 1.3
    assert user_version == len(schema.MIGRATIONS)
    assert records(latest / "documents.ndjson")[0]["version"] == NDJSON_VERSION
    assert {fields["unabridged_page"] for fields, _ in pages(latest / "pages").values()} == {PAGE_VERSION}


def test_the_store_has_all_its_files_and_can_be_searched(sample):
    files = FILES if sample.name == "v1" else sorted([*FILES, ("/docs/prices.txt", 1, "current", "provisional")])
    with Store.open("kb") as store:
        assert [(e.path, e.version, e.state, e.status) for e in store.entries(versions=True)] == files
        assert store.count_outdated() == (5 if sample.name == "v1" else 0)
        assert [(hit.path, hit.version) for hit in store.search("grösse 倉庫").matches] == [("/docs/notes.md", 2)]
        assert [hit.version for hit in store.search("first drafts", versions=True).matches] == [1, 2]
        assert [hit.version for hit in store.search("first draft", versions=True, every_word=True).matches] == [1]
    with Store.open("kb", Scope("acme")) as store:
        assert [entry.path for entry in store.entries()] == ["/docs/notes.md"]


#: Dies once the first tenant is indexed and the second is begun. So small a cache has by then spilled into the log.
KILLED_UPGRADE = """
import os
from unabridged.store import Store
from unabridged.store.index import Index

def add_or_die(index, *row, add=Index.add):
    index._run("PRAGMA cache_size = 1")
    add(index, *row)
    if index.words == "words_2":
        os.kill(os.getpid(), 9)

Index.add = add_or_die
Store.open("kb")
"""


def everything():
    """The format's version, the store's tables and rows, and what SQLite says of its health."""
    with closing(sqlite3.connect("kb/store.sqlite")) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        names = "pragma_user_version", "pragma_integrity_check", "sqlite_master", *tables
        return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("sample", [HERE / "v1"], indirect=True)
def test_an_upgrade_that_is_killed_leaves_the_old_store_whole_and_the_next_one_succeeds(sample):
    before = everything()
    assert subprocess.run([sys.executable, "-c", KILLED_UPGRADE], timeout=60, check=False).returncode == -9
    assert Path("kb/store.sqlite-wal").stat().st_size > 10_000
    assert everything() == before
    assert (before["pragma_user_version"], before["pragma_integrity_check"]) == ([(1,)], [("ok",)])
    with Store.open("kb", Scope("acme")) as store:
        assert [hit.path for hit in store.search("Which drafts are there?").matches] == ["/docs/notes.md"]
    assert (everything()["pragma_user_version"], main(["store", "verify", "kb"])) == ([(2,)], 0)


def test_readers_that_open_it_at_once_all_get_their_answer(sample):
    def ask(_):
        with Store.open("kb", Scope("acme")) as store:
            return store.search("drafts").total

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [1] * 4


def test_the_store_and_the_pages_verify(sample):
    assert main(["store", "verify", "kb"]) == main(["store", "verify", str(sample / "pages")]) == 0


def test_a_retry_knows_what_an_old_reading_needs(sample):
    with Store.open("kb") as store:
        (scan,) = store.entries(under="/docs/scan.pdf")
        assert store.reading(scan).remedies == (Remedy(Option.OCR, "auto"),)


def test_the_store_takes_a_new_file(sample):
    Path("new.txt").write_text("Aardvarks.\n")
    assert main(["ingest", "new.txt", "--store", "kb", "--jobs", "1"]) == 0
    assert main(["store", "search", "aardvarks", "--store", "kb"]) == main(["store", "verify", "kb"]) == 0


@pytest.mark.parametrize(
    ("format", "name", "load"),
    [("chunks", "chunks.jsonl", records), ("ndjson", "documents.ndjson", records), ("pages", "pages", pages)],
)
def test_an_export_still_has_every_field_and_value(sample, format, name, load):
    assert main(["store", "export", "--store", "kb", "--all", "--format", format, "-o", name]) == 0
    assert kept(load(Path(name)), old := load(sample / name)) == old
