import sqlite3
from contextlib import closing

import pytest

from unabridged.cli import main
from unabridged.ingest import ingest

COMMANDS = [["list"], ["list", "--status", "complete"], ["export"], ["search", "pallets"], ["backlog"]]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    (folder / "a.txt").write_text("pallets")
    ingest([folder / "a.txt"], folder / "kb", jobs=1)
    return (folder / "kb" / "store.sqlite").read_bytes()


def assert_refused(command, folder, capfd):
    assert main(["store", *command, "--store", str(folder)]) == 2
    error = capfd.readouterr().err
    assert error.startswith(f"unabridged: the store {folder} is damaged (")
    assert error.endswith("Restore it from a backup, or ingest into a new folder.\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_damaged_schema_is_explained(command, sound, tmp_path, capfd):
    (tmp_path / "store.sqlite").write_bytes(sound.replace(b"CREATE TABLE files", b"CREATE \xffABLE files"))
    assert_refused(command, tmp_path, capfd)


@pytest.mark.parametrize(
    ("change", "command"),
    [
        *(("readings SET status = 'compl3te'", command) for command in COMMANDS),
        ("files SET state = 'curr3nt'", ["list"]),
        ("files SET state = 'curr3nt'", ["export"]),
        ("files SET size = 'many'", ["list"]),
        ("files SET path = 'text'", ["search", "pallets"]),
        ("fragments SET text = x'00'", ["export"]),
        ("fragments SET text = x'00'", ["search", "pallets"]),
    ],
)
def test_a_damaged_value_is_explained_and_hides_no_file(change, command, sound, tmp_path, capfd):
    (tmp_path / "store.sqlite").write_bytes(sound)
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection, connection:
        connection.execute(f"UPDATE {change}")
    assert_refused(command, tmp_path, capfd)


def test_verify_finds_a_path_that_no_listing_can_reach(sound, tmp_path, capfd):
    (tmp_path / "store.sqlite").write_bytes(sound)
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection, connection:
        connection.execute("UPDATE files SET path = 'a.txt'")
    assert main(["store", "verify", str(tmp_path)]) == 1
    assert capfd.readouterr().out == "a.txt: its path is damaged\n"
