import os
import stat

import pytest

from unabridged.store import Store

from builders.credentials import ENV, FOLDER, pem

LEFT_OUT = {".env": "credentials", "backup.zip": "complete", "deploy.txt": "credentials", "notes.txt": "complete"}
needs_modes = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")


def stored(archive):
    return b"".join(file.read_bytes() for file in archive.kb.iterdir())


@pytest.fixture
def open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_they_are_listed_and_never_stored(archive):
    archive.write(FOLDER)
    out = archive.command("ingest", "docs", "--ocr", "off")[1]
    assert "(credentials 2)\nLeft out of archives and mail: 2 files of credentials." in out
    assert (archive.outcomes(), b"hunter2" in stored(archive)) == (LEFT_OUT, False)
    assert "No token here." in archive.text("backup.zip")
    assert (archive.ingest().rules, archive.outcomes()) == ({"credentials": 2}, LEFT_OUT)


def test_they_are_stored_when_asked_and_erased_when_no_longer(archive):
    archive.write({".env": "TOKEN=hunter1\n"})
    archive.ingest(include=["credentials"])
    archive.write(FOLDER | {"copy.zip": FOLDER["backup.zip"]})
    archive.ingest(include=["credentials"])
    assert (archive.text(".env"), archive.text("backup.zip").count("hunter2")) == (ENV, 2)
    assert (archive.ingest().erased, archive.outcomes()) == (5, LEFT_OUT | {"copy.zip": "complete"})
    assert (b"hunter" in stored(archive), "No token here." in archive.text("copy.zip")) == (False, True)
    with Store.open("kb") as store:
        assert [store.search(word, versions=True).total for word in ("hunter1", "hunter2")] == [0, 0]
    assert archive.command("store", "verify")[0] == 0


def test_a_key_that_is_pasted_in_costs_no_earlier_version(archive):
    for text in ("Notes", "Notes\n" + pem()):
        archive.write({"a.txt": text})
        archive.ingest()
    assert [entry.status for entry in archive.entries(versions=True)] == ["complete", "excluded"]


@needs_modes
def test_a_link_does_not_disguise_them(archive):
    archive.write({".env": ENV})
    (archive.docs / "settings.txt").symlink_to(".env")
    assert archive.ingest(include=["link"]).rules == {"credentials": 2}


@needs_modes
def test_a_new_store_its_side_files_and_its_exports_are_private(archive, open_umask):
    archive.write({"a.txt": "Notes"})
    archive.ingest()
    for format in ("chunks", "ndjson", "pages"):
        archive.command("store", "export", "--format", format, "-o", format)
    folder = archive.kb.parent
    with Store.open("kb"):
        made = [*folder.glob("kb/*"), *folder.glob("pages/*"), folder / "chunks", folder / "ndjson"]
        assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o600] * 6
    assert [stat.S_IMODE((folder / name).stat().st_mode) for name in ("kb", "pages")] == [0o700] * 2
    assert os.umask(0o022) == 0o022


@needs_modes
def test_what_its_owner_shares_stays_shared(archive, open_umask):
    archive.write({"a.txt": "Notes"})
    archive.ingest()
    archive.command("store", "export", "--format", "pages", "-o", "pages")
    [page] = archive.kb.parent.glob("pages/*")
    page.chmod(0o644)
    (archive.kb / "store.sqlite").chmod(0o640)
    archive.ingest()
    archive.command("store", "export", "--format", "pages", "-o", "pages")
    archive.command("store", "export", "-o", "chunks")
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (page, "chunks")] == [0o644, 0o640]
