import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

STORE = str(Path("kb/store.sqlite"))


@pytest.fixture
def faults(run):
    def faults(*place):
        result = run("store", "verify", *place, "--json")
        verdict = json.loads(result.out)
        assert result.status == (not verdict["passes"]) == bool(verdict["faults"])
        return [(found["path"], found["fault"]) for found in verdict["faults"]]

    return faults


def rewrite(page, **changes):
    _, front, body = page.read_text().split("---\n", 2)
    fields = {key: value for key, value in (yaml.safe_load(front) | changes).items() if value is not None}
    page.write_text(f"---\n{yaml.safe_dump(fields)}---\n{body}")


def test_every_way_to_name_the_place(page, run):
    assert run("store", "verify", "pages") == (0, "", "1 page checked: no fault\n")
    assert run("store", "verify", "--store", "pages") == run("store", "verify", str(page))
    assert (
        run("store", "verify", "kb") == run("store", "verify", "--store", "kb") == (0, "", "1 file checked: no fault\n")
    )
    assert run("store", "verify", "nowhere").status == 2


@pytest.mark.parametrize("key", ["extraction_estimate", "extraction_yield", "extraction", "sources", "body_sha256"])
def test_a_page_that_lacks_a_key_is_rejected(page, run, key):
    rewrite(page, **{key: None})
    assert run("store", "verify", "pages") == (1, f"{page}: it lacks {key}\n", "1 page checked: 1 fault\n")


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"extraction_yield": {"characters": 11}}, "complete, but its figures show that only 33.3% of the estimate"),
        ({"extraction": "partial", "extraction_ratio": 0.9}, "partial, but its figures show that only 90.0%"),
        ({"extraction": "shallow"}, "shallow, but its figures show no loss"),
        ({"extraction": "failed"}, "failed, but such a file has no text"),
        ({"extraction_estimate": {"characters": 33, "pages": 2}}, "complete, but only 0 of its 2 pages came out"),
        ({"extraction_ocr": True}, "complete, but some of its text is OCR"),
        (
            {"extraction_omissions": [{"subject": "scan", "reason": "unsupported", "unit": "pages", "count": 1}]},
            "complete, but it names a loss (scan)",
        ),
        ({"extraction_yield": {}}, "$.extraction_yield"),
        ({"extraction_estimate": {"characters": -1}}, "$.extraction_estimate.characters"),
        ({"sources": ["abc"]}, "$.sources[0]"),
        ({"unabridged_page": 2}, "needs a newer unabridged"),
    ],
)
def test_bad_figures_are_rejected(page, faults, changes, fault):
    rewrite(page, **changes)
    ((path, found),) = faults("pages")
    assert path == str(page)
    assert fault in found


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda data: data[:-5], "its body was cut or changed"),
        (lambda data: data.replace(b"30 days", b"90 days"), "its body was cut or changed"),
        (lambda data: data[:100], "never closed"),
        (lambda data: b"", "it has no front matter"),
        (lambda data: data + b"\xe8", "not UTF-8"),
        (lambda data: b"---\na: [\n---\n", "not YAML"),
        (lambda data: b"---\na: 2024-13-45\n---\n", "not YAML"),
        (lambda data: b"---\n- a\n---\n", "has no keys"),
        (lambda data: b"---\na: " + b"[" * 100_000 + b"\n---\n", "nest"),
    ],
)
def test_a_damaged_page_is_rejected(page, faults, change, fault):
    page.write_bytes(change(page.read_bytes()))
    ((_, found),) = faults("pages")
    assert fault in found


def test_a_page_as_people_save_it_passes(page, faults):
    rewrite(page, tags=["mine"])
    page.write_bytes(b"\xef\xbb\xbf" + page.read_bytes().replace(b"\n", b" \r\n").rstrip())
    Path("pages/._a.md").write_bytes(b"\0\5\26\7")
    assert faults("pages") == []


def test_nothing_to_check_is_no_success(put, faults):
    Path("empty").mkdir()
    assert faults("empty") == [("empty", "it holds no store and no landing page")]
    put("/a.txt", "One.")
    assert faults("kb", "--tenant", "acme") == [(STORE, "it has no files in that scope")]


@pytest.mark.parametrize(
    ("statement", "path", "fault"),
    [
        ("DELETE FROM fragments WHERE id = 2", "/a.txt", "it has 1 of its 2 fragments"),
        ("UPDATE fragments SET text = 'Six.' WHERE id = 2", "/a.txt", "its text or its ledger has changed"),
        ("UPDATE fragments SET text = 'T' WHERE id = 2", "/a.txt", "its text has 5 characters, and had 8"),
        ("UPDATE fragments SET text = x'ff' WHERE id = 2", "/a.txt", "can't be decoded"),
        ("UPDATE fragments SET record = json_set(record, '$.sequence', 5)", "/a.txt", "out of sequence"),
        ("UPDATE readings SET status = 'shallow'", "/a.txt", "it is listed as shallow, but was read as complete"),
        ("UPDATE readings SET record = json_remove(record, '$.estimate')", "/a.txt", "it lacks its estimate"),
        ("UPDATE readings SET record = json_set(record, '$.coverage.ratio', 0.5)", "/a.txt", "only 50.0%"),
        ("UPDATE readings SET reader = 'other'", "/a.txt", "another kind, reader or ratio"),
        ("DELETE FROM readings", "/a.txt", "its reading is missing"),
        ("DELETE FROM readings", STORE, "2 of its fragments belong to nothing"),
        ("UPDATE files SET version = 0", "/a.txt", "its versions are out of sequence"),
        ("INSERT INTO words_1 (words_1) VALUES ('delete-all')", "/a.txt", "the search index has 0 of its 2"),
        ("INSERT INTO stems_1 (stems_1) VALUES ('delete-all')", "/a.txt", "the search index has 0 of its 2"),
        ("DELETE FROM languages", "/a.txt", "the search index has 0 of its 2"),
        ("UPDATE languages SET language = 'klingon'", STORE, "damaged"),
        (
            "INSERT INTO stems_1 (stems_1, rowid, body) VALUES ('delete', 2, 'two');"
            "INSERT INTO stems_1 (rowid, body) VALUES (2, 'six')",
            STORE,
            "the search index does not have the words of the text",
        ),
        ("DELETE FROM words_1_data WHERE id > 10", STORE, "damaged"),
        (
            "INSERT INTO words_1 (words_1, rowid, words) VALUES ('delete', 2, 'two');"
            "INSERT INTO words_1 (rowid, words) VALUES (2, 'six')",
            STORE,
            "the search index does not have the words of the text",
        ),
        ("DROP TABLE fragments", STORE, "damaged"),
    ],
)
def test_damage_to_a_store_is_named_with_its_file(put, faults, statement, path, fault):
    put("/a.txt", "One.", "Two.", tenant="acme")
    with closing(sqlite3.connect(STORE)) as connection:
        connection.executescript(statement)
    assert any(fault in found for where, found in faults("kb") if where == path)


@pytest.mark.parametrize("change", [lambda data: data[:9000], lambda data: data.replace(b"TABLE", b"TA\xdcLE")])
def test_a_store_that_does_not_open_is_a_negative_verdict(put, faults, change):
    put("/a.txt", "One.")
    Path(STORE).write_bytes(change(Path(STORE).read_bytes()))
    ((path, fault),) = faults("kb")
    assert path == STORE
    assert "is damaged" in fault


def test_a_sound_store_passes_while_a_run_holds_the_lock(put, run):
    for status in ("complete", "provisional", "partial", "shallow"):
        put("/a.txt", f"Text that is {status}.", status=status)
    put("/a.txt", "Theirs.", tenant="acme")
    with closing(sqlite3.connect(STORE)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert run("store", "verify", "kb") == (0, "", "5 files checked: no fault\n")
