"""Runs a query in the process of `engine.py`, and makes a result or an error of its reply."""

import marshal
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from unabridged.coverage.ledger import Status
from unabridged.errors import QueryError
from unabridged.limits import Limits, past_limit
from unabridged.model import Omission
from unabridged.query.catalogue import (
    ADDRESS,
    CATALOGUE,
    CATALOGUE_COLUMNS,
    MIXED,
    TOTAL,
    Catalogue,
    Database,
    QueryTable,
    folded,
    listed,
    quoted,
)
from unabridged.query.statement import Statement, kept_as_text

_ENGINE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "engine.py")
#: How long the engine outlives its deadline if nobody is left to end it.
_GRACE_SECONDS = 2
#: How much a timer may be ahead of the clock.
_CLOCK_SECONDS = 0.05
#: More than any timer or SQLite's heap limit takes.
_MOST_SECONDS, _MOST_BYTES = 10**6, 2**62
#: The aggregates that a total row spoils.
_AGGREGATES = frozenset({"sum", "total", "avg", "count", "min", "max"})
_SIMPLIFY = "Look for a join without a condition, or a recursion without an end"
_MOST_CHOICES_CHARS = 1200
_MOST_NAME_CHARS = 200
#: An error lists so many tables with their columns.
_FEW_TABLES = 4


@dataclass(frozen=True, slots=True)
class QueryResult:
    """The answer to a query, and what a citation of it needs."""

    columns: list[str]
    rows: list[tuple[int | float | str | None, ...]]
    #: The name of the limit that left out further rows. It is empty if these are all.
    cut: str
    #: The tables that the SQL read.
    tables: Sequence[QueryTable]
    #: Why the answer may not be what was meant, as sentences.
    warnings: Sequence[str]
    #: What the document holds and no table does, since it could not be read.
    unread: Sequence[Omission]
    #: The verdict on the reading of the document.
    status: Status

    def to_dict(self) -> dict[str, Any]:
        """The result in the form that `unabridged schema` describes."""
        from unabridged.render import json, schema

        return json.published(schema.QueryResult, self)


def run(sql: str, database: Callable[[], Database], limits: Limits) -> QueryResult:
    """The result of `sql`. The engine starts up while the database is fetched."""
    statement = Statement(sql)
    with _started_engine() as engine:
        try:
            reply = _reply(engine, fetched := database(), statement, limits)
        finally:
            engine.kill()
    return _result(reply, statement, fetched.catalogue)


def _result(reply: dict[str, Any], statement: Statement, catalogue: Catalogue) -> QueryResult:
    read: dict[str, set[str]] = {}
    for name, column in reply["read"]:
        read.setdefault(folded(name), set()).add(column)
    tables = [table for table in catalogue.tables if folded(table.name) in read]
    used = [column for table in tables for column in table.columns if column.name in read[folded(table.name)]]
    mixed = [column for column in used if column.type == MIXED and folded(column.name) in statement.names]
    warnings = list(dict.fromkeys(map(kept_as_text, mixed)))
    if text := reply.get("not_a_number"):
        advice = " ".join(warnings) or "Use a column of numbers, or cast(x as real) where the text is only digits."
        raise QueryError(f"sum, total and avg need numbers, and met the text {text[0]!r}. {advice}")
    if "error" in reply:
        raise QueryError(_explained(reply["error"], statement, catalogue.tables))
    statement.check_quotes(column for table in tables for column in table.columns)
    statement.check_types(used)
    warnings += dict.fromkeys(statement.warnings(used))
    if TOTAL not in statement.names and _AGGREGATES & reply["called"]:
        warnings += [_counted_twice(table) for table in tables if table.total_count]
    columns = list(map(statement.as_written, reply["columns"]))
    return QueryResult(columns, reply["rows"], reply["cut"], tables, warnings, catalogue.unread, catalogue.status)


def _started_engine() -> "subprocess.Popen[bytes]":
    program, pipe = [sys.executable or "", "-I", "-S", _ENGINE], subprocess.PIPE
    try:
        return subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        raise QueryError(f"SQL runs in a Python process of its own, which could not be started: {error}.") from error


def _reply(
    engine: "subprocess.Popen[bytes]", database: Database, statement: Statement, limits: Limits
) -> dict[str, Any]:
    seconds, memory = min(limits.query_seconds, _MOST_SECONDS), min(limits.query_bytes, _MOST_BYTES)
    tables = [table for table in database.catalogue.tables if folded(table.name) in statement.names]
    columns = [column for table in tables for column in table.columns]
    # Python's sqlite3 crashes if a window function of ours is asked for its value before its first row.
    exact_sums = not (statement.may_have_empty_frame() or statement.sums_only_integers(columns))
    request = (statement.rewritten(columns), exact_sums, limits.query_rows, memory)
    assert engine.stdin
    assert engine.stdout
    assert engine.stderr
    deadline, timer = time.monotonic() + seconds, threading.Timer(seconds, engine.kill)
    timer.start()
    rows = []
    try:
        # If the engine has ended, its status says why.
        with suppress(OSError), engine.stdin as pipe:
            pipe.writelines([marshal.dumps((seconds + _GRACE_SECONDS, len(database.image), *request)), database.image])
        while isinstance(message := marshal.loads(marshal.load(engine.stdout)), list):
            rows += message
    except (EOFError, ValueError, TypeError):
        if time.monotonic() >= deadline - _CLOCK_SECONDS:
            late = f"the query took longer than the limit of {seconds:,} s. {_SIMPLIFY}"
            raise past_limit(late, "query_seconds") from None
        cause = engine.stderr.read().decode(errors="replace").strip().rpartition("\n")[2] or f"status {engine.wait()}"
        raise QueryError(f"the process that ran the SQL failed: {cause}.") from None
    finally:
        timer.cancel()
    reply: dict[str, Any] = {**message, "rows": rows}
    if "out_of_memory" in reply:
        raise past_limit(f"the query needs more memory than the limit of {memory:,} bytes. {_SIMPLIFY}", "query_bytes")
    return reply


def _counted_twice(table: QueryTable) -> str:
    rows = "1 total row" if table.total_count == 1 else f"{table.total_count:,} total rows"
    return f"{quoted(table.name)} has {rows}, which the SQL does not leave out. To do so, add: where not {TOTAL}."


def _explained(error: str, statement: Statement, tables: Sequence[QueryTable]) -> str:
    """SQLite's error, with the next step."""
    message = statement.as_written(error)[:_MOST_NAME_CHARS]
    fault, _, name = message.partition(": ")
    if fault == "no such table":
        if not tables:
            return f"there is no table {quoted(name)}, since the document has no tables."
        choices = _nearest(name, [table.name for table in tables], _MOST_CHOICES_CHARS)
        if len(tables) > _FEW_TABLES:
            return f"there is no table {quoted(name)}. The tables are {choices}. The table {CATALOGUE} describes them."
        room = _MOST_CHOICES_CHARS // len(tables)
        heads = (f"{quoted(t.name)} ({listed([quoted(column.name) for column in t.columns], room)})" for t in tables)
        return f"there is no table {quoted(name)}. The tables are {', '.join(heads)}."
    if fault == "no such column":
        known = {table.name: [*(column.name for column in table.columns), ADDRESS, TOTAL] for table in tables}
        known[CATALOGUE] = list(CATALOGUE_COLUMNS)
        named = [table for table in known if folded(table) in statement.names]
        room = _MOST_CHOICES_CHARS // max(len(named), 1)
        choices = "".join(f" {quoted(table)} has {_nearest(name, known[table], room)}." for table in named)
        return f"there is no column {quoted(name)}.{choices} Names take \"double quotes\", and text 'single' ones."
    if "not authorized" in message or "may not be modified" in message:
        return "the SQL may only read the document's tables."
    hint = (
        ' A name that is a keyword, or has a space or a sign, takes "double quotes".'
        if "syntax error" in message
        else ""
    )
    return f"SQLite can't run this: {message.removesuffix('.')}.{hint}"


def _nearest(wrong: str, names: Sequence[str], most_chars: int) -> str:
    """As many names as fit, with those most like the wrong one first."""
    from difflib import SequenceMatcher

    wrong = wrong.casefold()

    def likeness(name: str) -> float:
        name = name.casefold()[:_MOST_NAME_CHARS]
        return (wrong in name) + SequenceMatcher(None, wrong, name).ratio()

    return listed(list(map(quoted, sorted(names, key=likeness, reverse=True))), most_chars)
