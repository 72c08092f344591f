"""The program that runs one SQL statement on a database's bytes.

It is a process of its own because SQLite caps memory only for a whole process, and can't interrupt a single long call
such as `replace` or `like`. Every query waits for it to start, so it imports next to nothing.

Its input is a marshalled request and then the database, and its output lists of rows and then a dict: see `results.py`.
"""

import faulthandler
import marshal
import math
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
else:
    import _sqlite3 as sqlite3  # the package adds only adapters, whose imports take as long as Python's start

Value = int | float | str | bytes | None

#: The decimal digits that a double always holds.
_DIGITS = 15
#: The decimals that a sum keeps, however large its terms.
_CENTS = 2
#: How many values are added at a time.
_BATCH = 1000
_NUMBERS = (int, float)
#: Rows are sent on once they take so much, so that only the caller holds them all.
_MESSAGE_BYTES = 2**20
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


def _on_text(change: "Callable[[str], str]") -> "Callable[[Value], Value]":
    return lambda value: value if value is None or isinstance(value, bytes) else change(str(value))


def _like_in_any_case() -> "Callable[..., Value]":
    """`like`, for all letters. It is SQLite's own, on folded text."""
    plain = sqlite3.connect(":memory:")

    def like(*arguments: Value) -> Value:
        texts = [value.lower() if isinstance(value, str) else value for value in arguments]
        found: Value = plain.execute(f"SELECT like({','.join('?' * len(texts))})", texts).fetchone()[0]
        return found

    return like


def _compare_moments(first: str, second: str) -> int:
    """The order of ISO 8601 texts, whatever stands before the time, and however many of its zeros are written."""
    if first[:10] == second[:10]:
        first, second = first[11:].rstrip("0:.Z"), second[11:].rstrip("0:.Z")
    return (first > second) - (first < second)


def _send(message: "list[tuple[Value, ...]] | dict[str, object]") -> None:
    """Write a message as marshalled bytes, since `marshal.load` would read any other value piece by piece."""
    marshal.dump(marshal.dumps(message), sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _connect(image: bytes, sql: str, exact_sums: bool, memory: int) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.deserialize(image)
    connection.execute("SELECT * FROM json_each('1'), json_tree('1')")  # their first use counts as a change of schema
    for setting in ("temp_store = MEMORY", "query_only = ON", f"hard_heap_limit = {len(image) + memory}"):
        connection.execute(f"PRAGMA {setting}")
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.create_collation("moment", _compare_moments)
    aggregates = {"sum": _Sum, "total": _Total, "avg": _Average} if exact_sums else {}
    for name, aggregate in aggregates.items():
        connection.create_window_function(name, 1, aggregate)
    for name, function in {"lower": _on_text(str.lower), "upper": _on_text(str.upper)}.items():
        connection.create_function(name, 1, function, deterministic=True)
    for count in () if sql.isascii() else (2, 3):
        connection.create_function("like", count, _like_in_any_case(), deterministic=True)
    return connection


def answer(image: bytes, sql: str, exact_sums: bool, most_rows: int, memory: int) -> dict[str, object]:
    """Send the statement's rows, and return its error if any, and the columns and functions that it uses."""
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
    cut, size, sent = "", 0, 0
    try:
        connection = _connect(image, sql, exact_sums, memory)
        connection.set_authorizer(authorize)
        cursor = connection.execute(sql)
        for count, found in enumerate(cursor):
            row = tuple([value.hex() if isinstance(value, bytes) else value for value in found])
            size += sys.getsizeof(row) + sum(map(sys.getsizeof, row))
            if cut := "query_rows" if count >= most_rows else "query_bytes" if size > memory else "":
                break
            rows.append(row)
            if size - sent > _MESSAGE_BYTES:
                _send(rows)
                rows, sent = [], size
        _send(rows)
    except MemoryError:
        return {"out_of_memory": True}
    except (sqlite3.Error, ValueError) as error:
        return {"error": str(error), "not_a_number": _not_numbers[:1], "read": list(read)}
    columns = [column[0] for column in cursor.description or ()]
    return {"columns": columns, "cut": cut, "read": list(read), "called": called}


def main() -> None:
    seconds, size, *request = marshal.load(sys.stdin.buffer)
    image = sys.stdin.buffer.read(size)
    faulthandler.dump_traceback_later(seconds, exit=True)  # so that it ends even if its parent was killed
    _send(answer(image, *request))


if __name__ == "__main__":
    main()
