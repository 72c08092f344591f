"""The command `query`: SQL on a document's tables."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from unabridged.cli.arguments import Commands, add_command, add_input, open_input
from unabridged.cli.output import DONE, json_line, report, write
from unabridged.errors import UsageError

_MAX_CHARS = 20_000
_LEAST_CHARS = 1000


def add_commands(commands: Commands) -> None:
    summary = "run SQL on a document's tables, or without SQL list them and their columns"
    examples = ("orders.xlsx", "orders.xlsx 'select Depot, sum(Pallets) from Orders where not _total group by Depot'")
    parser = add_command(commands, "query", _query, summary, *examples)
    add_input(parser)
    parser.add_argument("sql", nargs="?", metavar="SQL", help="one SELECT, as SQLite takes it")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON")
    form.add_argument("--csv", action="store_true", help="write CSV that is safe to open in a spreadsheet")
    meaning = f"the most characters of Markdown; by default {_MAX_CHARS:,}"
    parser.add_argument("--max-chars", type=int, default=_MAX_CHARS, metavar="N", help=meaning)


def _query(arguments: Namespace) -> int:
    from unabridged.query import text
    from unabridged.query.catalogue import CATALOGUE

    if arguments.max_chars < _LEAST_CHARS:
        raise UsageError(f"--max-chars takes {_LEAST_CHARS:,} or more.")
    sql = f"select * from {CATALOGUE}" if arguments.sql is None and arguments.csv else arguments.sql
    with open_input(arguments) as document:
        if sql is None:
            tables = document.session.database.catalogue
            write([json_line(tables.to_dict()) if arguments.json else text.catalogue_text(tables, arguments.max_chars)])
            return DONE
        result = document.query(sql)
    if arguments.csv:
        write(text.csv_lines(result))
        for remark in text.remarks(result):
            report(remark)
    else:
        write(_json(result.to_dict()) if arguments.json else [text.result_text(result, arguments.max_chars)])
    return DONE


def _json(result: dict[str, Any]) -> Iterator[str]:
    """The result's line of JSON, a row at a time, so that the rows are not held twice."""
    head, rows, tail = json_line({**result, "rows": []}).partition(json_line({"rows": []})[1:-3])
    yield head + rows
    for count, row in enumerate(result["rows"]):
        yield "," * bool(count) + json_line(row)[:-1]
    yield tail
