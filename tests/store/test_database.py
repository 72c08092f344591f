import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from unabridged.store import Store, StoreError, schema

from builders.stores import contents, put

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and modes")


def execute(folder, script):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
        connection.executescript(script)


def filled(folder):
    with Store.open(folder, create=True) as store:
        put(store, "/a", "kept")


def kept(folder):
    with Store.open(folder) as store:
        assert store._connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return contents(store)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_a_child(folder, code, before=""):
    start = "import os, sys\nfrom builders.stores import *\nfrom unabridged.store import *\n"
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", f"{start}{before}\nstore = Store.open(sys.argv[1])\n{code}", folder]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)


def test_reading_never_creates_a_store(folder):
    with pytest.raises(StoreError, match="there is no store in"):
        Store.open(folder)
    assert not folder.exists()


def newer(folder):
    filled(folder)
    execute(folder, "PRAGMA user_version = 99")


def overwritten(folder):
    filled(folder)
    (folder / "store.sqlite").write_bytes(b"rubbish" * 999)


def truncated(folder):
    filled(folder)
    os.truncate(folder / "store.sqlite", 8192)


def occupied(folder):
    folder.mkdir()
    (folder / "thesis.txt").write_text("mine")


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "has format 99, and this release knows up to 2"),
        (lambda folder: execute(folder, "CREATE TABLE t (a)"), "another program's database"),
        (overwritten, "is damaged"),
        (truncated, "is damaged"),
        (occupied, "is no store"),
    ],
)
def test_what_is_no_usable_store_is_refused_and_left_as_it_is(folder, make, message, create):
    make(folder)
    before = files(folder)
    with pytest.raises(StoreError, match=message):
        Store.open(folder, create=create)
    assert files(folder) == before


def test_a_file_is_no_folder(folder):
    folder.write_text("mine")
    with pytest.raises(StoreError, match="is a file"):
        Store.open(folder, create=True)


def test_a_folder_may_have_any_name(tmp_path):
    filled(tmp_path / "new" / "a #b%20 é")
    assert kept(tmp_path / "new" / "a #b%20 é") == [("/a", ["kept"])]


def test_an_older_store_is_migrated_once(folder, monkeypatch):
    filled(folder)
    steps = [lambda db: db.execute("ALTER TABLE tries ADD note"), lambda db: db.execute("UPDATE tries SET note = 1")]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *steps])
    assert kept(folder) == kept(folder) == [("/a", ["kept"])]
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS),)


def test_a_migration_that_fails_changes_nothing(folder, monkeypatch):
    filled(folder)
    with monkeypatch.context() as patch:
        steps = [lambda db: db.execute("DROP TABLE fragments"), lambda db: db.execute("nonsense")]
        patch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *steps])
        with pytest.raises(StoreError):
            Store.open(folder)
    assert kept(folder) == [("/a", ["kept"])]


def test_the_next_run_takes_up_what_a_killed_one_left(folder):
    folder.mkdir()
    for name in "store.sqlite", ".staging-dead", ".staging-live":
        (folder / name).touch()
    os.utime(folder / ".staging-dead", (0, 0))
    filled(folder)
    assert sorted(files(folder)) == [".staging-live", "store.sqlite"]


def test_a_commit_waits_for_the_disk(store):
    assert store.writer._connection.execute("SELECT * FROM pragma_synchronous, pragma_journal_mode").fetchone() == (
        2,
        "wal",
    )


@posix
def test_a_kill_inside_a_commit_leaves_nothing_of_the_document(folder):
    filled(folder)
    code = """
put(store, "/b", "also kept")
from unabridged.store.writer import _Tables
_Tables.link = lambda *arguments: os.kill(os.getpid(), 9)
put(store, "/c", *["lost " * 200] * 4000)
"""
    assert in_a_child(folder, code).returncode == -9
    assert (folder / "store.sqlite-wal").stat().st_size > 1 << 20
    assert kept(folder) == [("/a", ["kept"]), ("/b", ["also kept"])]
    assert list(files(folder)) == ["store.sqlite"]


@posix
@pytest.mark.parametrize("passages", [100, 1000], ids=["in the commit", "in staging"])
def test_a_full_disk_is_named_and_loses_nothing_committed(folder, passages):
    filled(folder)
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
try:
    with store:
        put(store, "/b", "also kept")
        put(store, "/c", *["lost " * 200] * {passages})
except StoreError as error:
    print(error)
"""
    child = in_a_child(folder, code)
    assert ("the disk is full" in child.stdout, child.stderr) == (True, "")
    assert kept(folder) == [("/a", ["kept"]), ("/b", ["also kept"])]


def test_a_writer_goes_on_once_there_is_room(store):
    put(store, "/a", "kept")
    store.writer._connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="the disk is full"):
        put(store, "/b", "large " * 9000)
    store.writer._connection.execute("PRAGMA max_page_count = 100000")
    put(store, "/c", "later")
    assert contents(store) == [("/a", ["kept"]), ("/c", ["later"])]


def test_runs_that_create_one_store_at_once_and_commit_the_same_files_agree(tmp_path):
    together = threading.Barrier(4, timeout=30)

    def run(folder):
        together.wait()
        with Store.open(folder, create=True) as store:
            for name in "abc":
                put(store, f"/{name}", name)

    with ThreadPoolExecutor(4) as pool:
        for folder in (tmp_path / str(number) for number in range(8)):
            list(pool.map(run, [folder] * 4))
            with Store.open(folder) as store:
                assert contents(store, versions=True) == [("/a", ["a"]), ("/b", ["b"]), ("/c", ["c"])]
                assert store.search("a").total == 1


def test_a_reader_does_not_wait_for_a_writer(store, folder):
    put(store, "/a", "kept")
    store.writer._connection.executescript("BEGIN IMMEDIATE; DELETE FROM files")
    assert kept(folder) == [("/a", ["kept"])]


@posix
def test_a_store_on_a_full_disk_can_be_read(folder):
    filled(folder)
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert in_a_child(folder, "print(contents(store))", no_room).stdout == "[('/a', ['kept'])]\n"


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs modes, which do not bind root")
def test_a_store_in_a_read_only_folder_can_be_read(folder):
    filled(folder)
    folder.chmod(0o555)
    assert kept(folder) == [("/a", ["kept"])]
    folder.chmod(0o755)
