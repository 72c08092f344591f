"""The example of docs/changes.md, against a real server."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from unabridged.store import CursorError, Scope, Store

from builders.postgres import needs_postgres, server

pytestmark = needs_postgres
ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "pgvector_sync.py"


def vector(text):
    return [len(text), sum(map(ord, text)) % 97, 1]


@pytest.fixture(scope="module")
def address():
    with server() as found:
        yield found


@pytest.fixture
def database(address):
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute("DROP TABLE IF EXISTS chunks, feeds")
        yield connection


@pytest.fixture
def sync(address, database):
    """Runs the example two changes at a time, and gives the texts that it had embedded."""

    def sync(tenant="default", fails_at=None, **options):
        embedded = []

        def embed(texts):
            if fails_at in texts:
                raise ConnectionError
            embedded.extend(texts)
            return map(vector, texts)

        with Store.open("kb", Scope(tenant)) as store:
            runpy.run_path(EXAMPLE)["sync"](store, address, embed, tenant, batch=2, **options)
        return embedded

    return sync


def rows(database, feed="default"):
    query = "SELECT id::text, text, metadata, embedding::text FROM chunks WHERE feed = %s"
    return {id: (text, data, json.loads(embedding)) for id, text, data, embedding in database.execute(query, [feed])}


@pytest.fixture
def wanted(export):
    def wanted(*flags):
        chunks = map(json.loads, export(*flags).out.replace("\\u0000", "\ufffd").splitlines())
        return {chunk["id"]: (chunk["text"], chunk["metadata"], vector(chunk["text"])) for chunk in chunks}

    return wanted


def test_the_table_follows_the_store_and_only_new_text_is_embedded(put, sync, database, wanted):
    put("/a.txt", "One.", "Two.", "Three.")
    put("/a.txt", "Theirs.", tenant="acme")
    assert (sync(), sync("acme"), sync()) == (["One.", "Two.", "Three."], ["Theirs."], [])
    put("/a.txt", "One.", "Deux.")
    assert (sync(), rows(database)) == (["Deux."], wanted())
    put("/renamed.txt", "One.", "Deux.")
    with Store.open("kb") as store:
        store.writer.retire(store.entry("/a.txt"))
    assert (sync(), rows(database), len(wanted())) == ([], wanted(), 2)
    assert rows(database, "acme") == wanted("--tenant", "acme")


def test_quotes_nul_and_long_text_are_only_text(put, sync, database, wanted):
    put("/it's 100%s.txt", 'O\'Brien said "%s"; -- \\ {1,2}', "a\0b", "NULL", os.urandom(9000).hex())
    assert "a\ufffdb" in sync()
    assert rows(database) == wanted()


def test_a_crash_loses_and_repeats_nothing(put, sync, database, wanted):
    put("/a.txt", "One.", "Two.", "Three.", "Four.", "Five.")
    with pytest.raises(ConnectionError):
        sync(fails_at="Four.")
    assert len(rows(database)) == 2
    assert (sync(), rows(database)) == (["Three.", "Four.", "Five."], wanted())


def test_a_restart_after_a_rebuild_keeps_embeddings_and_drops_what_is_gone(put, sync, database, wanted):
    put("/a.txt", "One.", "Two.")
    put("/gone.txt", "Gone.")
    sync()
    shutil.rmtree("kb")
    put("/a.txt", "One.", "Two.", "Three.")
    with pytest.raises(CursorError):
        sync()
    with pytest.raises(ConnectionError):
        sync(restart=True, fails_at="Three.")
    assert (sync(), rows(database)) == (["Three."], wanted())


def test_the_command_and_the_sql_of_the_manual_run(put, address, database):
    put("/a.txt", "One.", "Three.")
    Path("my_model.py").write_text("def embed(texts): return [[len(text), *[1] * 383] for text in texts]")
    subprocess.run([sys.executable, shutil.copy(EXAMPLE, "."), "kb", address, "my_model:embed"], check=True)
    database.execute(re.search(r"(?s)```sql\n(.*?)```", (ROOT / "docs" / "changes.md").read_text("utf-8"))[1])
    nearest = "SELECT text FROM chunks ORDER BY embedding <=> %s::vector LIMIT 1"
    assert database.execute(nearest, [str([6, *[1] * 383])]).fetchall() == [("Three.",)]
