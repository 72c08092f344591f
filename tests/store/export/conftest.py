import hashlib
from pathlib import Path
from typing import NamedTuple

import msgspec
import pytest

import unabridged
from unabridged.cli import main
from unabridged.render.schema import Coverage
from unabridged.store import Scope, Status, Store
from unabridged.store.records import FileReading, FileRecord, Fragment, ReaderId, Recipe, Seam

# What makes a ledger bear out each status.
LEDGERS = {
    "complete": {},
    "provisional": {"ocr": True},
    "partial": {"ratio": 0.99},
    "shallow": {"ratio": 0.5},
}


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return Result(main(arguments), *capsys.readouterr())

    return run


@pytest.fixture
def export(run):
    return lambda *arguments: run("store", "export", "--store", "kb", *arguments)


@pytest.fixture
def put():
    """Commits a text file to the store `kb`, with a fragment for each of `texts`."""

    def put(path, *texts, status="complete", title=None, tenant="default", store="kb"):
        data = "\n".join(texts).encode()
        ledger = unabridged.extract(data, type="text").to_dict()["coverage"] | {"status": status} | LEDGERS[status]
        coverage = msgspec.convert(ledger, Coverage)
        fragments = [
            Fragment(n, 0, "body", (), 0, f"L{n + 1}", f"L{n + 1}", text, f"c{n}", 1, seam=Seam("", "\n"))
            for n, text in enumerate(texts)
        ]
        known = ReaderId("plain", "1"), "text", "text/plain", {"title": title} if title else {}
        counts = {"fragments": len(texts), "characters": sum(map(len, texts))}
        reading = FileReading(Status(status), Recipe(), *known, coverage.estimate, coverage, **counts)
        with Store.open(store, Scope(tenant), create=True) as opened:
            staged = opened.writer.stage()
            staged(fragments)
            file = FileRecord(path, len(data), "", hashlib.sha256(data).hexdigest())
            opened.writer.put(file, f"{status} {title}", reading, staged)

    return put


@pytest.fixture
def page(put, export):
    put("/docs/a.txt", "Pay within 30 days.", "Pallets are returned.")
    export("--format", "pages", "-o", "pages")
    (found,) = Path("pages").iterdir()
    return found
