"""Whether a scope's search index has the words of its text.

FTS5's own `integrity-check` takes the write lock, and can't compare an index that has no content with anything. So the
text is indexed afresh in a temporary table, and the two lists of words are compared.
"""

import sqlite3
from collections.abc import Iterator
from itertools import islice, starmap, zip_longest
from operator import eq
from zlib import crc32

from unabridged.store.schema import index_of
from unabridged.store.words import indexed

#: About half of the words that a leaf of the index holds.
_SEEK_EVERY = 200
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
    count = 0
    for number, crc, text in run(_FRAGMENTS, (scope,)):
        if crc32((folded := indexed(text.decode(errors="replace"))).encode()) != crc:
            # Changed text is found by its reading's checksum, and another version of Unicode is no fault.
            run(f"SELECT count(*) FROM {stored}").fetchall()  # raises if the index can't be walked
            return
        run(f"INSERT INTO {fresh} (rowid, words) VALUES (?, ?)", (number, folded))
        count += 1
    # The store may leave a row in the index that leads to no fragment, and its words then add to the counts.
    exact = run(f"SELECT count(*) FROM {index}").fetchone()[0] == count
    wanted, held = (run(f"SELECT CAST(term AS BLOB), cnt FROM {table}") for table in (expected, stored))
    if not _agrees(wanted, held, exact) or not _finds(connection, expected, stored):
        yield "the search index does not have the words of the text"


def _agrees(expected: Iterator[tuple[bytes, int]], stored: Iterator[tuple[bytes, int]], exact: bool) -> bool:
    """Both give each word with its count, in the order of the words' bytes."""
    if exact:
        return all(starmap(eq, zip_longest(expected, stored)))
    return all(next((found for term, found in stored if term == word), 0) >= count for word, count in expected)


def _finds(connection: sqlite3.Connection, expected: str, stored: str) -> bool:
    """A search seeks through a table that a walk does not use. Seeks are slow, so only a sample is tried."""
    words = connection.execute(f"SELECT term FROM {expected}")
    seek = f"SELECT 1 FROM {stored} WHERE term = ?"
    return all(connection.execute(seek, word).fetchall() for word in islice(words, 0, None, _SEEK_EVERY))
