"""`store purge`, judged by the raw bytes of the store's folder."""

import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from unabridged.cli import main
from unabridged.errors import InputError, UsageError
from unabridged.ingest import ingest
from unabridged.store import Scope, Status, Store, database, index, purge
from unabridged.store.purge import Holder, Obstacle, SharedBytes
from unabridged.store.verify import verify

from builders.stores import BACK_TO_FORMAT_1, contents, file_record, put, staged_reading

SECRET = "# Xylographers\n\n" + "Quixotically Żółwiątko 機密契約 zygomorphic. " * 400
#: The index keeps a word without the start that it shares with the one before.
TRACES = ["ylograph", "uixotic", "ółwiątk", "lwiatk", "密", "ygomorph", "ombatname"]


@pytest.fixture(autouse=True)
def plain_sqlite(monkeypatch):
    """Debian's SQLite overwrites what is deleted, and most others don't."""
    connect = database._connect

    def without_secure_delete(*arguments):
        connection = connect(*arguments)
        connection.execute("PRAGMA secure_delete = OFF")
        return connection

    monkeypatch.setattr(database, "_connect", without_secure_delete)
    monkeypatch.setattr(purge, "_READER_WAIT_SECONDS", 0)


@pytest.fixture
def docs(tmp_path, monkeypatch, folder):
    """A store in which `wombatname.md` has two versions."""
    monkeypatch.chdir(tmp_path)
    docs = tmp_path.resolve() / "docs"
    docs.mkdir()
    (docs / "kept.md").write_text("Pallets are kept.")
    for ending in ("", "Amended."):
        (docs / "wombatname.md").write_text(SECRET + ending, encoding="utf-8")
        ingest(docs, folder, ocr="off")
    return docs


@pytest.fixture
def command(folder, capsys):
    return lambda *arguments: (main(["store", *arguments, "--store", str(folder)]), *capsys.readouterr())


def traces(folder, words=TRACES):
    """Searches in another process, since closing a file would drop this one's locks on it."""
    script = (
        "import sys, pathlib\nfor p in pathlib.Path(sys.argv[1]).iterdir(): sys.stdout.buffer.write(p.read_bytes())"
    )
    raw = subprocess.run([sys.executable, "-S", "-c", script, folder], capture_output=True, check=True).stdout
    return [word for word in words if word.encode() in raw]


def name(path):
    return os.path.abspath(path)


@pytest.mark.parametrize("is_older", [False, True])
def test_no_byte_of_the_text_or_the_name_stays(docs, folder, command, is_older):
    if is_older:
        with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
            connection.executescript(BACK_TO_FORMAT_1)
    (folder / ".staging-dead").write_text(SECRET, encoding="utf-8")
    before = (folder / "store.sqlite").read_bytes()
    planned = json.loads(command("purge", "docs/wombatname.md", "--dry-run", "--json")[1])
    assert ((folder / "store.sqlite").read_bytes(), len(traces(folder)) >= 6) == (before, True)
    status, out, err = command("purge", "docs/wombatname.md", "--json")
    assert (status, traces(folder), verify(folder).faults) == (0, [], [])
    assert planned["files"] == [{"path": str(docs / "wombatname.md"), "versions": [1, 2], "source_exists": True}]
    assert all(json.loads(out)[key] == planned[key] for key in ("files", "readings", "fragments", "shared"))
    assert "the next ingest would read it again" in err
    assert (command("search", "pallets")[0], command("purge", "docs/wombatname.md")[0]) == (0, 2)


def test_history_goes_and_what_is_current_stays(docs, folder, command):
    (docs / "wombatname.md").write_text("Harmless now.")
    (docs / "kept.md").rename(docs / "moved.md")
    ingest(docs, folder, ocr="off", prune=True)
    before = command("list", "--json"), command("export")
    status, out, _ = command("purge", "--history", "--json")
    report = json.loads(out)
    assert [(os.path.basename(file["path"]), file["versions"]) for file in report["files"]] == [
        ("kept.md", [1]),
        ("wombatname.md", [1, 2]),
    ]
    assert (status, traces(folder), verify(folder).faults) == (0, ["ombatname"], [])
    assert (command("list", "--json"), command("export")) == before
    assert report["bytes_after"] < report["bytes_before"]


def test_a_folder_takes_every_recipe_and_try_and_spares_its_namesake(store, folder):
    put(store, name("/hr/a"), SECRET, key="one")
    put(store, name("/hr/a"), SECRET, key="two")
    store.writer.note_try(store.entry(name("/hr/a")), "plain", "quixotically")
    store.writer.fail(file_record(name("/hr/b")), "zygomorphic")
    store.writer.note_mount(name("/hr/wombatname"), is_mount=True)
    put(store, name("/hr-old/a"), "pallets")
    report = store.purge("/hr/")
    assert (report.readings, report.unfinished, traces(folder)) == (2, None, [])
    assert contents(store, versions=True) == [(name("/hr-old/a"), ["pallets"])]


def test_history_of_one_path_takes_its_unused_readings_and_nothing_of_others(store):
    for path in (name("/a"), name("/b")):
        for text, key in (("old", "one"), ("new", "one"), ("new", "two")):
            put(store, path, path + text, key=key)
    assert (store.purge("/a", history=True).readings, store.purge(history=True).readings) == (2, 2)


def test_other_holders_are_named_only_in_this_scope(store, folder, command):
    put(store, name("/a"), SECRET)
    put(store, name("/renamed"), SECRET)
    store.writer.retire(store.entry(name("/renamed")))
    with Store.open(folder, Scope("acme")) as other:
        put(other, name("/theirs"), SECRET)
    assert store.purge("/a").shared == [
        SharedBytes([name("/a")], [Holder(name("/renamed"), 1, "retired")], True, [[1]])
    ]
    status, out, err = command("purge", "/renamed")
    assert (status, "another tenant or profile" in err, "theirs" in out + err, "acme" in err) == (0, True, False, False)
    assert command("purge", "/theirs", "--tenant", "acme")[0] == 0
    assert traces(folder) == []


@pytest.mark.parametrize(
    ("paths", "error"), [([], UsageError), ([""], UsageError), (["s3://"], UsageError), (["/a", "/typo"], InputError)]
)
def test_a_wrong_request_erases_nothing(store, paths, error):
    put(store, name("/a"), "pallets")
    with pytest.raises(error):
        store.purge(paths)
    assert contents(store) == [(name("/a"), ["pallets"])]


def test_a_snapshot_keeps_the_purge_unfinished_and_its_own_view_whole(docs, folder, command):
    with Store.open(folder) as reader:
        with reader.snapshot():
            before = contents(reader)
            status, _, err = command("purge", "docs/wombatname.md")
            assert (status, "not finished" in err, contents(reader)) == (1, True, before)
        assert command("purge", "docs/typo.md")[0] == 2
        assert (command("purge", "docs/wombatname.md")[0], traces(folder)) == (0, [])


@pytest.mark.skipif(sys.platform == "win32", reason="a run is not noticed")
def test_a_run_goes_on_and_does_not_bring_a_purged_reading_back(store, folder):
    put(store, name("/a"), SECRET)
    entry = store.entry(name("/a"))
    with Store.open(folder) as other:
        assert other.purge("/a").unfinished.obstacle is Obstacle.RUN
        store.writer.replace(entry, *staged_reading(store, SECRET))
        store.writer.note_try(entry, "plain", SECRET)
        store.writer.put(file_record(name("/copy"), SECRET), "key")
        put(store, name("/b"), "pallets")
        assert [each.status for each in store.entries()] == [Status.COMPLETE, Status.FAILED]
        store.close()
        assert (other.purge("/a").unfinished, traces(folder)) == (None, [])


@pytest.mark.parametrize("step", ["index.Index.scrub", "database.vacuum", "database.empty_log"])
@pytest.mark.parametrize("by_writer", [False, True])
def test_a_killed_purge_is_finished_by_the_next(docs, folder, command, step, by_writer):
    script = (
        "import os; from unabridged.store import Store, database, index\n"
        f"{step} = lambda *_: os._exit(9)\nStore.open('kb').purge('docs/wombatname.md')"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert traces(folder)
    with Store.open(folder):  # or the last connection would empty the log
        assert verify(folder).faults == []
        if by_writer:
            ingest(docs / "kept.md", folder, ocr="off")
            assert traces(folder) == []
        assert (command("purge", "docs/wombatname.md")[0], traces(folder)) == (0, [])


def test_a_full_disk_leaves_the_purge_to_be_run_again(docs, folder, command, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(database, "vacuum", full)
        status, _, err = command("purge", "docs/wombatname.md")
        assert (status, "the disk is full" in err, verify(folder).faults) == (1, True, [])
        assert ingest(docs / "kept.md", folder, ocr="off").unchanged == 1
    assert (command("purge", "docs/wombatname.md")[0], traces(folder)) == (0, [])


def test_no_word_stays_in_an_index_of_any_shape_and_its_levels_are_bounded(store, folder, monkeypatch):
    monkeypatch.setattr(index, "_MAX_LEVELS", 8)
    chance, held = random.Random(1), {}
    for turn in range(25):
        for number in range(chance.choice([1, 1, 6])):
            words = ["".join(chance.choices("bcdfghjklm", k=16)) for _ in range(chance.choice([1, 600]))]
            put(store, path := name(f"/{turn}-{number}"), " ".join(words))
            held[path] = [word[6:] for word in words]
        gone = chance.sample(sorted(held), chance.randint(1, min(2, len(held))))
        assert store.purge(gone).unfinished is None
        assert traces(folder, [word for path in gone for word in held.pop(path)]) == []
        assert index.Index(store._connection, 1)._levels("words_1") < 10


def test_purged_chunks_are_deletes_in_the_feed_and_history_is_no_change(docs, store):
    before = list(store.changes())
    store.purge(history=True)
    assert list(store.changes(before[-1].cursor)) == []
    store.purge(docs)
    after = [(change.op, change.id) for change in store.changes(before[-1].cursor)]
    assert sorted(after) == sorted(("delete", change.id) for change in before if change.op == "upsert")


def test_a_url_is_purged_by_its_prefix_and_its_server_is_not_asked(store):
    for path in ("s3://bucket/hr/a", "s3://bucket/hr-old/a"):
        put(store, path, path)
    assert store.purge("s3://bucket/hr/").files == [purge.PurgedFile("s3://bucket/hr/a", [1], None)]


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs a privilege")
def test_a_folder_that_has_become_a_link_is_purged_under_its_stored_name(docs, store):
    docs.rename(docs.with_name("archive"))
    docs.symlink_to("archive")
    assert len(store.purge("docs").files) == 2


def test_stored_web_address_is_purged_alone_even_by_a_second_run(store, folder, command, monkeypatch):
    for url in ("http://h/", "http://h/a", "http://h/a/b.txt"):
        put(store, url, url)
    with monkeypatch.context() as patch:
        patch.setattr(database, "has_runs", lambda _: True)
        assert command("purge", "http://h/")[:2] == (1, "purged http://h/ (version 1)\n")
    assert command("purge", "http://h/")[1] == ""
    assert command("purge", "http://h/a")[1] == "purged http://h/a (version 1)\n"
    assert [each.path for each in store.entries()] == ["http://h/a/b.txt"]


def test_all_under_a_web_address_goes_only_with_a_star(store, command):
    put(store, "http://h/a/b.txt", "text")
    assert command("purge", "http://h/")[0] == 2
    assert command("purge", "http://h/*")[1] == "purged http://h/a/b.txt (version 1)\n"


def test_note_names_the_version_whose_text_stays(docs, folder, command):
    (docs / "wombatname.md").write_text(SECRET, encoding="utf-8")
    ingest(docs, folder, ocr="off")
    assert "wombatname.md (version 1) stays" in command("purge", "--history")[2]
