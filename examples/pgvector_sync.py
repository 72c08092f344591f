"""Keeps a table of PostgreSQL with pgvector in step with a store. See docs/changes.md."""

import argparse
import json
import pkgutil
from contextlib import closing
from itertools import islice

import psycopg
from psycopg.types.json import Jsonb

from unabridged.store import CursorError, Scope, Store

TABLES = """
CREATE EXTENSION IF NOT EXISTS vector;
CREATE TABLE IF NOT EXISTS feeds (feed text PRIMARY KEY, cursor text NOT NULL DEFAULT '0');
CREATE TABLE IF NOT EXISTS chunks (
    feed text, id uuid, text text NOT NULL, metadata jsonb NOT NULL, embedding vector NOT NULL,
    stale boolean NOT NULL DEFAULT false, PRIMARY KEY (feed, id)
);
CREATE INDEX IF NOT EXISTS chunks_by_text ON chunks USING hash (text);
CREATE INDEX IF NOT EXISTS stale_chunks ON chunks (feed) WHERE stale
"""
UPSERT = """
INSERT INTO chunks (feed, id, text, metadata, embedding) VALUES (%s, %s, %s, %s, %s::vector) ON CONFLICT (feed, id)
DO UPDATE SET text = excluded.text, metadata = excluded.metadata, embedding = excluded.embedding, stale = false
"""


def sync(store, address, embed, feed="default", restart=False, batch=200):
    """Apply the store's changes to the rows of `feed`. `embed` takes a list of texts, and gives a vector for each."""
    with psycopg.connect(address, autocommit=True) as database:
        database.execute(TABLES)
        database.execute("INSERT INTO feeds (feed) VALUES (%s) ON CONFLICT DO NOTHING", [feed])
        if restart:
            database.execute("UPDATE feeds SET cursor = '0' WHERE feed = %s", [feed])
        while apply_batch(store, database, embed, feed, batch):
            pass


def apply_batch(store, database, embed, feed, size):
    """Save some changes and their cursor in one transaction. False when there are none left."""
    with database.transaction():
        (cursor,) = database.execute("SELECT cursor FROM feeds WHERE feed = %s FOR UPDATE", [feed]).fetchone()
        if cursor == "0":  # rows that are already here stay only if the feed upserts them
            database.execute("UPDATE chunks SET stale = true WHERE feed = %s", [feed])
        with closing(store.changes(cursor)) as stream:  # the store's snapshot is let go before the slow part
            changes = list(islice(stream, size))
        if not changes:
            database.execute("DELETE FROM chunks WHERE feed = %s AND stale", [feed])
            return False
        texts = list(dict.fromkeys(without_nul(change.text) for change in changes if change.op == "upsert"))
        known = "SELECT DISTINCT ON (text) text, embedding::text FROM chunks WHERE feed = %s AND text = ANY(%s)"
        vectors = dict(database.execute(known, [feed, texts]).fetchall())
        if new := [text for text in texts if text not in vectors]:
            for text, vector in zip(new, embed(new), strict=True):
                vectors[text] = json.dumps(list(map(float, vector)))
        for change in changes:
            if change.op == "upsert":
                text = without_nul(change.text)
                database.execute(UPSERT, [feed, change.id, text, Jsonb(without_nul(change.metadata)), vectors[text]])
            else:
                database.execute("DELETE FROM chunks WHERE feed = %s AND id = %s", [feed, change.id])
        database.execute("UPDATE feeds SET cursor = %s WHERE feed = %s", [changes[-1].cursor, feed])
        return True


def without_nul(value):
    """The value with U+FFFD for each NUL, which PostgreSQL takes neither in text nor in jsonb."""
    if isinstance(value, dict):
        return {key: without_nul(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_nul(item) for item in value]
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="the store's folder")
    parser.add_argument("database", help="a connection string, such as dbname=rag")
    parser.add_argument("embed", help="your function, as module:name")
    parser.add_argument("--tenant", default="default")
    parser.add_argument("--profile", default="default")
    parser.add_argument("--feed", default="default", help="a name for the rows of this store and scope")
    parser.add_argument("--restart", action="store_true", help="start again from 0, and keep the embeddings")
    given = parser.parse_args()
    with Store.open(given.store, Scope(given.tenant, given.profile)) as opened:
        try:
            sync(opened, given.database, pkgutil.resolve_name(given.embed), given.feed, given.restart)
        except CursorError as error:
            parser.exit(2, f"{error} --restart does that.\n")
