"""The program that runs one SQL statement on a database's bytes.

It is a process of its own because SQLite caps memory only for a whole process, and can't interrupt a single long call
such as `replace` or `like`. Every query waits for it to start, so it imports next to nothing.

Its input is a marshalled request and then the database, and its output a marshalled dict: see `results.py`.
"""

import faulthandler
import marshal
import math
import sqlite3
import sys
from collections.abc import Callable

Value = int | float | str | bytes | None

#: The decimal digits that a double always holds.
_DIGITS = 15
#: The decimals that a sum keeps, however large its terms.
_CENTS = 2
#: How many values are added at a time.
_BATCH = 1000
_NUMBERS, _TEXTS = (int, float), (str, bytes)
#: What a value of the result takes in Python, beside its characters.
_VALUE_BYTES = 48
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_FORBIDDEN_FUNCTIONS = ("load_extension", "fts3_tokenizer")

#: The texts that an aggregate could not add. sqlite3 passes on nothing of an exception in a function.
_not_numbers: list[str] = []


class _Sum:
    """`sum`, exactly, and without the digits that are only binary rounding."""

    def __init__(self) -> None:
        self.count = 0
        self._pending: list[int | float] = []
        #: The sum so far, and what of it the first number can't hold.
        self._sum: list[int | float] = [0]
        self._magnitude: int | float = 0

    def step(self, value: Value) -> None:
        if isinstance(value, _NUMBERS):
            self._pending.append(value)
            if len(self._pending) > _BATCH:
                self._add_pending()
        elif value is not None:  # SQLite would take "1,200" for 1, and "n/a" for 0
            _not_numbers.append(str(value[:40]))
            raise ValueError

    def inverse(self, value: int | float | None) -> None:
        if value is not None:
            self._add([value], -1)

    def value(self) -> int | float | None:
        self._add_pending()
        total = self._sum[0]
        if not self.count:
            return None
        if isinstance(total, int):
            return total if total.bit_length() < 64 else float(total)
        if not 0 < self._magnitude < math.inf:
            return total
        return round(total, max(_DIGITS - 1 - math.floor(math.log10(self._magnitude)), _CENTS)) + 0.0

    def _add_pending(self) -> None:
        self._add(self._pending, 1)
        self._pending.clear()

    def _add(self, amounts: list[int | float], sign: int) -> None:
        self.count += sign * len(amounts)
        self._magnitude += sign * sum(map(abs, amounts))
        terms = self._sum + (amounts if sign > 0 else [-amount for amount in amounts])
        if isinstance(total := sum(terms), int) or not math.isfinite(total):
            self._sum = [total]
        else:
            self._sum = [total := math.fsum(terms), math.fsum([*terms, -total])]

    def finalize(self) -> int | float | None:
        return self.value()


class _Total(_Sum):
    def value(self) -> float:
        return float(super().value() or 0)


class _Average(_Sum):
    def value(self) -> float | None:
        return None if (total := super().value()) is None else total / self.count


def _on_text(change: Callable[[str], str]) -> Callable[[Value], Value]:
    return lambda value: value if value is None or isinstance(value, bytes) else change(str(value))


def _like_in_any_case() -> Callable[..., Value]:
    """`like`, for all letters. It is SQLite's own, on folded text."""
    plain = sqlite3.connect(":memory:")

    def like(*arguments: Value) -> Value:
        texts = [value.lower() if isinstance(value, str) else value for value in arguments]
        found: Value = plain.execute(f"SELECT like({','.join('?' * len(texts))})", texts).fetchone()[0]
        return found

    return like


def _connect(image: bytes, sql: str, exact_sums: bool, memory: int) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.deserialize(image)
    connection.execute("SELECT * FROM json_each('1'), json_tree('1')")  # their first use counts as a change of schema
    for setting in ("temp_store = MEMORY", "query_only = ON", f"hard_heap_limit = {len(image) + memory}"):
        connection.execute(f"PRAGMA {setting}")
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    aggregates = {"sum": _Sum, "total": _Total, "avg": _Average} if exact_sums else {}
    for name, aggregate in aggregates.items():
        connection.create_window_function(name, 1, aggregate)
    for name, function in {"lower": _on_text(str.lower), "upper": _on_text(str.upper)}.items():
        connection.create_function(name, 1, function, deterministic=True)
    for count in () if sql.isascii() else (2, 3):
        connection.create_function("like", count, _like_in_any_case(), deterministic=True)
    return connection


def answer(image: bytes, sql: str, exact_sums: bool, most_rows: int, memory: int) -> dict[str, object]:
    """The statement's rows or its error, and the columns and functions that it uses."""
    read: dict[tuple[str, str], None] = {}
    called: set[str] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            read[first or "", second or ""] = None
        elif action == sqlite3.SQLITE_FUNCTION:
            called.add(second or "")
        return (
            sqlite3.SQLITE_OK if action in _READING and called.isdisjoint(_FORBIDDEN_FUNCTIONS) else sqlite3.SQLITE_DENY
        )

    rows: list[tuple[Value, ...]] = []
    cut, size = "", 0
    try:
        connection = _connect(image, sql, exact_sums, memory)
        connection.set_authorizer(authorize)
        cursor = connection.execute(sql)
        for row in cursor:
            size += _VALUE_BYTES * len(row) + sum(len(value) for value in row if isinstance(value, _TEXTS))
            if cut := "query_rows" if len(rows) >= most_rows else "query_bytes" if size > memory else "":
                break
            rows.append(tuple(value.hex() if isinstance(value, bytes) else value for value in row))
    except MemoryError:
        return {"out_of_memory": True}
    except (sqlite3.Error, ValueError) as error:
        return {"error": str(error), "not_a_number": _not_numbers[:1], "read": list(read)}
    columns = [column[0] for column in cursor.description or ()]
    return {"columns": columns, "rows": rows, "cut": cut, "read": list(read), "called": called}


def main() -> None:
    seconds, size, *request = marshal.load(sys.stdin.buffer)
    image = sys.stdin.buffer.read(size)
    faulthandler.dump_traceback_later(seconds, exit=True)  # so that it ends even if its parent was killed
    sys.stdout.buffer.write(marshal.dumps(answer(image, *request)))


if __name__ == "__main__":
    main()
