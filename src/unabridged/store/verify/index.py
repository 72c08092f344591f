"""Whether a scope's search index has the words of its text.

FTS5's own `integrity-check` takes the write lock, and can't compare an index that has no content with anything. So the
text is indexed afresh in a temporary table, and each word is looked up in both.
"""

import sqlite3
from collections.abc import Iterator
from zlib import crc32

from unabridged.store.schema import index_of
from unabridged.store.words import indexed

_FRAGMENTS = (
    "SELECT g.id, g.words_checksum, CAST(g.text AS BLOB) FROM fragments g CROSS JOIN readings r ON r.id = g.reading"
    " WHERE r.scope = ? ORDER BY g.id"
)


def index_faults(connection: sqlite3.Connection, scope: int) -> Iterator[str]:
    run, index = connection.execute, index_of(scope)
    (definition,) = run("SELECT sql FROM sqlite_master WHERE name = ?", (index,)).fetchone() or ("",)
    if not definition:
        yield "a search index is missing"
        return
    fresh, stored, expected = (f"{name}_{scope:d}" for name in ("fresh", "stored", "expected"))
    run(f"CREATE VIRTUAL TABLE temp.{fresh} USING {definition.partition(' USING ')[2]}")
    run(f"CREATE VIRTUAL TABLE temp.{stored} USING fts5vocab(main, {index}, row)")
    run(f"CREATE VIRTUAL TABLE temp.{expected} USING fts5vocab(temp, {fresh}, row)")
    (words,) = run(f"SELECT count(*) FROM {stored}").fetchone()  # walks all of it, so damage raises here
    count = 0
    for number, crc, text in run(_FRAGMENTS, (scope,)):
        if crc32((folded := indexed(text.decode(errors="replace"))).encode()) != crc:
            return  # changed text is found by its reading's checksum, and another version of Unicode is no fault
        run(f"INSERT INTO {fresh} (rowid, words) VALUES (?, ?)", (number, folded))
        count += 1
    # The store may leave a row in the index that leads to no fragment, and its words then add to the counts.
    exact = run(f"SELECT count(*) FROM {index}").fetchone()[0] == count
    total, wrong = run(
        f"SELECT count(*), total(coalesce(s.cnt, 0) {'<>' if exact else '<'} e.cnt)"
        f" FROM {expected} e LEFT JOIN {stored} s ON s.term = e.term"
    ).fetchone()
    if wrong or (exact and words != total):
        yield "the search index does not have the words of the text"
