"""Each folder here holds what one version of the formats wrote. It never changes, and today's code opens it."""

import json
import shutil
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
        assert [hit.version for hit in store.search("first draft", versions=True).matches] == [1]
    with Store.open("kb", Scope("acme")) as store:
        assert [entry.path for entry in store.entries()] == ["/docs/notes.md"]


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
