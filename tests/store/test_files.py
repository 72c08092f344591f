import os
import sqlite3
import tracemalloc
from contextlib import closing, suppress

import pytest

from unabridged.errors import UsageError
from unabridged.store import Scope, Status, Store, index, writer
from unabridged.store.records import BACKLOG, FileReading, FileRecord, Recipe

from builders.stores import contents, file_record, fragments, put, staged_reading


def rows(folder, query):
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection, connection:
        return connection.execute(query).fetchall()


def history(store):
    return [(entry.path, entry.version, entry.state, entry.status) for entry in store.entries(versions=True)]


def test_a_document_comes_back_as_it_went_in(store):
    texts = [f"passage\0 {number}" for number in range(600)]
    put(store, "/a", *texts)
    entry = store.entry("/a")
    assert list(store.fragments(entry)) == fragments(*texts)
    assert store.reading(entry) == FileReading(Status.COMPLETE, Recipe(), kind="text", fragments=600)


def test_equal_bytes_are_stored_once_and_serve_each_path(store, folder):
    put(store, "/a", "same", commit=False)
    copy = file_record("/b", "same")
    assert (store.status_of(copy.sha256, "key"), store.status_of(copy.sha256, "other")) == (Status.COMPLETE, None)
    store.writer.put(copy, "key")
    put(store, "/c", "same")
    assert contents(store) == [("/a", ["same"]), ("/b", ["same"]), ("/c", ["same"])]
    assert rows(folder, "SELECT text FROM fragments") == [("same",)]


def test_only_other_bytes_make_a_version(store):
    put(store, "/a", "old")
    put(store, "/a", "old", key="newer reader")
    put(store, "/a", "new")
    assert history(store) == [("/a", 1, "superseded", "complete"), ("/a", 2, "current", "complete")]
    assert contents(store) == [("/a", ["new"])]
    assert (store.search("old").total, store.search("old", versions=True).total) == (0, 1)


def test_a_retired_file_keeps_its_text_and_can_return(store):
    put(store, "/a", "text")
    store.writer.retire(store.entry("/a"))
    store.writer.commit()
    assert (store.entry("/a"), store.search("text").total) == (None, 0)
    assert contents(store, versions=True) == [("/a", ["text"])]
    put(store, "/a", "text")
    assert history(store) == [("/a", 1, "current", "complete")]


def test_a_file_that_is_set_aside_keeps_what_was_read_of_it(store):
    put(store, "/a", "text")
    store.writer.fail(FileRecord("/a"), "permission denied")
    store.writer.exclude(FileRecord("/a"), "a lock file")
    store.writer.commit()
    assert history(store) == [("/a", 1, "superseded", "complete"), ("/a", 2, "current", "excluded")]
    assert store.entry("/a").reason == "a lock file"


def test_the_backlog_is_the_shallow_and_the_failed(store):
    for status in Status.COMPLETE, Status.SHALLOW, Status.FAILED:
        put(store, f"/{status}", status, status=status)
    assert contents(store, statuses=BACKLOG) == [("/failed", []), ("/shallow", ["shallow"])]
    assert store.entry("/failed").reason == "it crashed"
    assert list(store.counts().values()) == [1, 0, 0, 1, 1, 0]


def test_a_better_reading_replaces_the_old_one_at_all_its_paths(store, folder):
    put(store, "/a", "scan", status=Status.SHALLOW)
    put(store, "/b", "scan", status=Status.SHALLOW)
    entry = store.entry("/a")
    store.writer.replace(entry, *staged_reading(store, "read", "well", status=Status.PROVISIONAL))
    store.writer.replace(entry, *staged_reading(store, "worse", status=Status.SHALLOW))
    store.writer.note_try(entry, "plain", "no better")
    store.writer.commit()
    assert contents(store) == [("/a", ["read", "well"]), ("/b", ["read", "well"])]
    assert store.tries(store.entry("/b")) == {"plain": "no better"}
    assert rows(folder, "SELECT rowid FROM words_1('scan') UNION SELECT rowid FROM stems_1('scan')") == []


def test_words_that_fold_otherwise_today_do_not_damage_the_index(store, folder, monkeypatch):
    put(store, "/a", "scan", status=Status.SHALLOW)
    monkeypatch.setattr(index, "indexed", lambda text: "other words")
    store.writer.replace(store.entry("/a"), *staged_reading(store, "read"))
    store.writer.commit()
    assert (store.search("scan").total, store.search("read").total) == (0, 1)
    assert rows(folder, "INSERT INTO words_1 (words_1) VALUES ('integrity-check')") == []


def test_erased_text_leaves_no_trace_though_its_stems_come_out_otherwise_today(folder, monkeypatch):
    with Store.open(folder, create=True) as store:
        put(store, "/a", "hunter")
        put(store, "/b", "pallets")
        monkeypatch.setattr(index._Stems, "__call__", lambda self, text: text[:-1])
        store.writer.erase(store.entry("/a"), "credentials")
    assert b"hunter" not in (folder / "store.sqlite").read_bytes()
    with Store.open(folder) as store:
        assert store.search("pallet").total == 1


def test_entries_under_a_folder_leave_out_its_namesakes(store):
    inside = [os.path.join("d", "docs", f"{number:04}") for number in range(600)]
    for path in [*inside, *(os.path.join("d", name) for name in ("docs.txt", "docs0", "docs2", "doc"))]:
        store.writer.exclude(FileRecord(path), "rule")
    store.writer.commit()
    assert [entry.path for entry in store.entries(under=os.path.join("d", "docs", ""))] == inside
    assert [entry.path for entry in store.entries(under=inside[7])] == [inside[7]]


def test_a_name_that_is_not_utf8_survives(store):
    put(store, "/caf\udce9", "one")
    store.writer.fail(FileRecord("/caf\udce8"), "/caf\udce8 is gone")
    store.writer.commit()
    assert contents(store) == [("/caf\udce8", []), ("/caf\udce9", ["one"])]


@pytest.mark.parametrize("scope", [Scope("other"), Scope(profile="other")])
def test_nothing_crosses_a_scope(store, folder, scope):
    for number in range(5):
        put(store, f"/{number}", "pallets" if number == 0 else f"filler {number}")
    before, entry = store.search("pallets"), store.entry("/0")
    with Store.open(folder, scope) as other:
        assert (contents(other), other.search("pallets").total, sum(other.counts().values())) == ([], 0, 0)
        put(other, "/0", "pallets pallets", "more pallets", status=Status.SHALLOW)
        assert (other.reading(entry), list(other.fragments(entry))) == (None, [])
        assert other.status_of(entry.sha256, "key") is None
        other.writer.put(file_record("/copy", "pallets"), "key")
        other.writer.commit()
        assert (other.entry("/copy").status, other.entry("/copy").key) == (Status.FAILED, None)
    assert store.search("pallets") == before


def test_small_changes_share_a_transaction_of_bounded_size_and_age(store, monkeypatch):
    monkeypatch.setattr(writer, "_BATCH_SECONDS", 3600)
    for number in range(1500):
        store.writer.exclude(FileRecord(f"/{number}"), "rule")
    assert store.counts()[Status.EXCLUDED] == 1000
    monkeypatch.setattr(writer, "_BATCH_SECONDS", 0)
    store.writer.commit_if_due()
    assert store.counts()[Status.EXCLUDED] == 1500


def test_an_interrupt_keeps_what_was_put(folder):
    with suppress(KeyboardInterrupt), Store.open(folder, create=True) as store:
        put(store, "/a", "text", commit=False)
        raise KeyboardInterrupt
    assert os.listdir(folder) == ["store.sqlite"]
    with Store.open(folder) as store:
        assert contents(store) == [("/a", ["text"])]


def test_a_large_document_is_never_held_in_memory(store, folder):
    staged = store.writer.stage()
    tracemalloc.start()
    for page in range(100):
        staged(fragments(*["x" * 999 + " "] * 100, first=page * 100))
    assert not list(folder.glob(".staging*"))
    store.writer.put(file_record("/big"), "key", FileReading(Status.COMPLETE, Recipe(), fragments=10_000), staged)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert store.entry("/big").fragments == 10_000
    assert peak < 3 << 20


def test_a_reading_whose_fragments_are_not_all_staged_is_refused(store):
    with pytest.raises(UsageError, match="counts 2 fragments, but 0"), store.writer.stage() as staged:
        store.writer.put(file_record("/a"), "key", FileReading(Status.COMPLETE, Recipe(), fragments=2), staged)


def test_a_snapshot_is_of_one_moment(store):
    put(store, "/a", "old")
    with store.snapshot():
        assert contents(store) == [("/a", ["old"])]
        put(store, "/a", "new")
        assert contents(store) == [("/a", ["old"])]
    assert contents(store) == [("/a", ["new"])]
