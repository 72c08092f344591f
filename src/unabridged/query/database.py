"""Loads a document's tables into a SQLite database in memory."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from unabridged.coverage.ledger import Coverage
from unabridged.errors import LimitError
from unabridged.model import Reason
from unabridged.query.catalogue import (
    ADDRESS,
    CATALOGUE,
    CATALOGUE_COLUMNS,
    DATES,
    MIXED,
    TEXT,
    TOTAL,
    Catalogue,
    Database,
    QueryColumn,
    QueryTable,
    folded,
    quoted,
)
from unabridged.query.table import DataTable
from unabridged.query.tables import iter_tables
from unabridged.render.selection import DocumentLike

#: SQLITE_MAX_COLUMN, less the two columns that every table has.
_MOST_COLUMNS = 2000 - 2
_MOST_SAMPLES = 30
_MOST_LABELS = 500
_MOST_SAMPLE_CHARS = 200
#: Distinct values are sought among so many at a time, since most columns soon show enough.
_STRIDE = 1000
#: With these, SQLite finds the text '7' equal to 7, and the number 7 to '7'.
_AFFINITIES = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}
_is_integer = re.compile(r" *[-+]?0*[0-9]{1,18} *").fullmatch

_Column = tuple[QueryColumn, Sequence[Any]]


def database_of(document: DocumentLike, coverage: Callable[[], Coverage]) -> Database:
    """The database of a document's tables. `coverage` is asked once they have been read."""
    tables, image = _load(iter_tables(document))
    verdict = coverage()
    losses = [omission for omission in verdict.omissions if omission.reason is not Reason.POLICY]
    return Database(Catalogue(tables, losses, verdict.status), image)


def _load(tables: Iterable[DataTable]) -> tuple[list[QueryTable], bytes]:
    """What SQL is to know of the tables, and the bytes of their database."""
    loaded = []
    taken = {CATALOGUE}
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute(f"CREATE TABLE {CATALOGUE} ({', '.join(map(quoted, CATALOGUE_COLUMNS))})")
            for table in tables:
                columns = list(_columns(table))
                for start in range(0, len(columns), _MOST_COLUMNS):
                    name = _claim(f"{table.name}_from_{start + 1}" if start else table.name, taken)
                    loaded.append(_add(connection, table, name, columns[start : start + _MOST_COLUMNS]))
            connection.commit()
            return loaded, connection.serialize()
        except (sqlite3.OperationalError, sqlite3.DataError, MemoryError) as error:
            raise LimitError(f"its tables are too large for SQL ({error or 'out of memory'}). Use tables().") from error


def _add(connection: sqlite3.Connection, table: DataTable, name: str, columns: Sequence[_Column]) -> QueryTable:
    described = [column for column, _ in columns]
    definitions = [f"{quoted(column.name)} {_AFFINITIES.get(column.type, 'TEXT')}" for column in described]
    connection.execute(f"CREATE TABLE {quoted(name)} ({', '.join(definitions)}, {ADDRESS} TEXT, {TOTAL} INTEGER)")
    _insert(connection, name, [*(values for _, values in columns), table.addresses, list(map(int, table.totals))])

    caption, address, notes = _storable(table.caption), _storable(table.address), list(map(_storable, table.notes))
    if len(table.columns) + len(table.numbers) > _MOST_COLUMNS:
        notes.append("it has too many columns for one table of SQL, so it is several, to be joined by rowid")
    count = len(table.addresses)
    heads = ", ".join(f"{quoted(column.name)} {column.type}" for column in described)
    labels = next((_distinct(values, _MOST_LABELS) for column, values in columns if column.type in (TEXT, MIXED)), [])
    entry = (name, address, caption, "; ".join(notes), count, heads, "; ".join(labels))
    _insert(connection, CATALOGUE, [[value] for value in entry])
    return QueryTable(name, address, caption, notes, table.doubts, count, sum(table.totals), described)


def _insert(connection: sqlite3.Connection, name: str, columns: Sequence[Sequence[Any]]) -> None:
    sql = f"INSERT INTO {quoted(name)} VALUES ({','.join('?' * len(columns))})"
    before = connection.total_changes
    try:
        connection.executemany(sql, zip(*columns, strict=True))
    except UnicodeEncodeError:
        rest = islice(zip(*columns, strict=True), connection.total_changes - before, None)
        connection.executemany(sql, ([_storable(v) if isinstance(v, str) else v for v in row] for row in rest))


def _columns(table: DataTable) -> Iterator[_Column]:
    """The columns with values that SQLite takes. A mixed one is followed by its numbers."""
    taken = {ADDRESS, TOTAL}
    names = [_claim(name, taken) for name in table.columns]
    numbers = iter(table.numbers.items())
    for name, kind, values in zip(names, map(str, table.types), table.values, strict=True):
        if kind in DATES or kind == "boolean":
            stored = {value: str(value) if kind in DATES else int(bool(value)) for value in set(values) - {None}}
            values = list(map(stored.get, values))
        if kind == MIXED:
            other, amounts = next(numbers)
            yield _column(name, kind, values, other := _claim(other, taken))
            yield _column(other, "number", amounts)
        else:
            yield _column(name, kind, values)


def _column(name: str, kind: str, values: Sequence[Any], numbers: str = "") -> _Column:
    samples = _distinct(values, _MOST_SAMPLES + 1)
    is_digits = kind == TEXT and all(value is None or _is_integer(value) for value in values)
    return QueryColumn(name, kind, samples[:_MOST_SAMPLES], len(samples) > _MOST_SAMPLES, numbers, is_digits), values


def _distinct(values: Sequence[Any], most: int) -> list[Any]:
    """The first distinct values, with long texts cut."""
    found: dict[Any, None] = {}
    for start in range(0, len(values), _STRIDE):
        found |= dict.fromkeys(values[start : start + _STRIDE])
        if len(found) > most:
            break
    filled = islice((value for value in found if value is not None), most)
    return [_storable(value[:_MOST_SAMPLE_CHARS]) if isinstance(value, str) else value for value in filled]


def _claim(wanted: str, taken: set[str]) -> str:
    """A name that SQL can have, and that differs from those taken."""
    name = wanted = _storable(wanted).replace("\0", " ")
    number = 1
    while folded(name) in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(folded(name))
    return name


def _storable(text: str) -> str:
    """The text without lone surrogates, which UTF-8 can't hold."""
    return text.encode(errors="replace").decode()
