import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from unabridged.store import CursorError, Store

OLD = Path(__file__).parents[2] / "stored" / "v1"


@pytest.fixture
def changes(run):
    def changes(since="0", *flags):
        result = run("store", "changes", "--store", "kb", "--since", since, *flags)
        assert result.status == 0, result.err
        return [json.loads(line) for line in result.out.splitlines()]

    return changes


def brief(lines):
    return [line.get("text", line["op"]) for line in lines]


def alter(statement):
    with closing(sqlite3.connect("kb/store.sqlite")) as connection, connection:
        connection.execute(statement)


def test_an_upsert_is_a_line_of_the_export_and_they_come_in_the_order_of_commits(put, changes, export):
    put("/b.txt", "One\u2028line.", "Two.")
    put("/a\udcff.txt", "Three.")
    put("/shallow.txt", "Little.", status="shallow")
    lines = changes()
    cursors = [line.pop("cursor") for line in lines]
    third, *others = map(json.loads, export().out.splitlines())
    assert lines == [{"op": "upsert", **chunk} for chunk in (*others, third)]
    assert cursors == sorted(set(cursors))
    assert [brief(changes(cursor)) for cursor in cursors] == [["Two.", "Three."], ["Three."], []]


def test_an_edit_deletes_what_is_gone_and_the_same_bytes_give_nothing(put, changes, run):
    put("/a.txt", "One.", "Two.")
    last = changes()[-1]
    put("/a.txt", "One.", "Two.")
    assert run("store", "changes", "--store", "kb", "--since", last["cursor"]) == (0, "", "0 to upsert, 0 to delete\n")
    put("/a.txt", "One.")
    gone, kept = changes(last["cursor"])
    assert (gone, kept["text"]) == ({"op": "delete", "id": last["id"], "cursor": gone["cursor"]}, "One.")
    put("/a.txt", "One.", "Two.")
    assert brief(changes(last["cursor"])) == ["One.", "Two."]
    put("/a.txt", "One.", "Two?", status="shallow")
    assert brief(changes(last["cursor"])) == ["delete", "delete"]


def test_a_long_file_is_resumed_in_its_middle(put, changes):
    texts = [f"Line {number}." for number in range(600)]
    put("/a.txt", *texts)
    cursor = changes()[299]["cursor"]
    assert brief(changes(cursor)) == texts[300:]
    put("/a.txt", "Short.")
    assert brief(changes(cursor)) == ["delete"] * 599 + ["Short."]


def test_a_stream_keeps_its_snapshot_while_a_run_commits(put):
    put("/a.txt", "One.")
    put("/b.txt", "Two.")
    with Store.open("kb") as store:
        stream = store.changes()
        assert next(stream).text == "One."
        put("/b.txt", "Deux.")
        (last,) = stream
        assert (last.text, [change.text for change in store.changes(last.cursor)]) == ("Two.", ["Deux."])


@pytest.mark.parametrize("cursor", ["", "1", "-1", "now", "9" * 5000, "٠" * 13 + "-0-" + "a" * 12])
def test_a_malformed_cursor_is_refused(put, run, cursor):
    put("/a.txt", "One.")
    result = run("store", "changes", "--store", "kb", f"--since={cursor}")
    assert (result.status, result.out, "is no cursor" in result.err) == (2, "", True)


def test_scopes_and_stores_share_neither_changes_nor_cursors(put, changes, run):
    put("/a.txt", "Ours.")
    put("/a.txt", "Theirs.", tenant="acme")
    put("/a.txt", "Ours.", store="other")
    assert (brief(changes()), brief(changes("0", "--tenant", "acme"))) == (["Ours."], ["Theirs."])
    for place in (["kb", "--tenant", "acme"], ["kb", "--tenant", "nobody"], ["other"]):
        result = run("store", "changes", "--since", changes()[0]["cursor"], "--store", *place)
        assert (result.status, result.out, "is of another store" in result.err) == (2, "", True)


def test_a_restored_store_takes_only_the_cursors_from_before_its_backup(put, changes):
    put("/a.txt", "One.")
    shutil.copytree("kb", "backup")
    put("/b.txt", "Lost.")
    before, after = (line["cursor"] for line in changes())
    shutil.rmtree("kb")
    shutil.move("backup", "kb")
    put("/c.txt", "Two.", "Three.")
    assert brief(changes(before)) == ["Two.", "Three."]
    with Store.open("kb") as store, pytest.raises(CursorError):
        next(store.changes(after))


def test_a_restored_store_refuses_a_cursor_that_passed_over_a_change_which_is_back(put, changes):
    put("/a.txt", "One.")
    put("/b.txt", "Two.")
    shutil.copytree("kb", "backup")
    put("/a.txt", "Un.")
    first = changes()[0]
    shutil.rmtree("kb")
    shutil.move("backup", "kb")
    assert first["text"] == "Two."
    with Store.open("kb") as store, pytest.raises(CursorError):
        next(store.changes(first["cursor"]))


def test_an_old_store_gives_its_chunks_under_their_old_ids_and_the_same_cursors_at_each_upgrade(changes, export):
    def upgraded():
        shutil.rmtree("kb", ignore_errors=True)
        Path("kb").mkdir()
        shutil.copy(OLD / "store.sqlite", "kb")
        return changes()

    lines = upgraded()
    old = map(json.loads, (OLD / "chunks.jsonl").read_bytes().splitlines())
    assert [line["id"] for line in lines] == [each["id"] for each in old if each["metadata"]["coverage"] != "shallow"]
    assert [line["metadata"] for line in lines] == [json.loads(line)["metadata"] for line in export().out.splitlines()]
    assert upgraded() == lines


def test_replacing_a_file_whose_ids_are_lost_makes_consumers_start_again(put, changes, run):
    put("/a.txt", "One.", "Two.")
    cursor = changes()[-1]["cursor"]
    alter("DELETE FROM fragments WHERE text = 'Two.'")
    assert "has lost part of /a.txt" in run("store", "changes", "--store", "kb").err
    put("/a.txt", "Mended.")
    assert run("store", "changes", "--store", "kb", "--since", cursor).status == 2
    assert brief(changes()) == ["Mended."]


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM feed_files", "/a.txt: the feed of changes lacks its chunks"),
        ("UPDATE files SET state = 'retired' WHERE version = 2", "/a.txt: the feed of changes has stale chunks"),
        ("UPDATE feed_deletes SET position = position + 1", "kb/store.sqlite: its feed of changes is out of sequence"),
        ("DELETE FROM feed_writers", "kb/store.sqlite: its feed of changes is out of sequence"),
    ],
)
def test_verify_checks_the_feed(put, run, damage, fault):
    put("/a.txt", "One.", "Two.")
    put("/a.txt", "One.")
    assert run("store", "verify", "kb").status == 0
    alter(damage)
    assert run("store", "verify", "kb")[:2] == (1, fault + "\n")
