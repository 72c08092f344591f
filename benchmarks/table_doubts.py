"""Measure how well doubts tell wrong tables from right ones.

Usage: python benchmarks/table_doubts.py FILE... [-v]

A filing is NAME.pdf or NAME.html.gz, beside a NAME.json whose `facts` each give a row's label, a year, digits and a
sign. A fact is headed if some table has that amount alone in a cell, in that row, under a heading of that one year. A
table is wrong if one of its rows has the label and the digits of a fact that is not headed. It is right if it heads a
fact and is not wrong. Other tables, and all those of other files, are unjudged. -v names each miss and each alarm.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import unabridged
from unabridged.model import Block, DoubtMark, Table
from unabridged.render.tables import table_rows
from unabridged.render.view import View

YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d|[,.]\d)")
AMOUNT = re.compile(r"\$?([(−-]?)\$?([\d,.]*\d)%?\)?%?")
MARKS = r"<sup>.*?</sup>|\[\^[^\]]*\]"

#: A row's label, a year, the digits, and whether the amount is negative.
Fact = tuple[str, str, str, bool]


class Found(NamedTuple):
    """A table as it came out."""

    address: str
    rows: list[list[str]]
    doubts: list[str]


def tables_of(blocks: Iterable[Block]) -> Iterator[Found]:
    """Each table with its doubts. One about figures just after a table counts as that table's."""
    doubts: list[str] = []
    last = None
    for block in blocks:
        if isinstance(block, DoubtMark):
            doubts += [block.doubt.cause] if block.doubt.code == "table" else []
            continue
        if isinstance(block, Table):
            rows = [
                [re.sub(r"[\\*_`]", "", cell.replace("<br>", " ")) for cell in row] for row in table_rows(block, View())
            ]
            yield (last := Found(block.address, rows, doubts))
        elif last:
            last.doubts.extend(doubts)
            last = None
        doubts = []


def label_key(text: str) -> str:
    return re.sub(rf"{MARKS}|\]\([^)\s]*\)|\(\w\)|[\W\d_]", "", text).casefold()


def headed(table: Found) -> set[Fact]:
    years = [set(YEAR.findall(heading)) for heading in table.rows[0]]
    facts = set()
    for row in table.rows[1:]:
        label = label_key(next(filter(None, row), ""))
        for cell, year in zip(row, years, strict=True):
            if len(year) == 1 and (amount := AMOUNT.fullmatch(re.sub(rf"{MARKS}|\s", "", cell))):
                facts.add((label, min(year), amount[2], bool(amount[1])))
    return facts


def held(table: Found, facts: Iterable[Fact]) -> list[Fact]:
    """The facts whose label and digits stand in one of the table's rows."""
    rows = [(label_key(line), set(re.findall(r"[\d,.]*\d", line))) for line in map(" ".join, table.rows)]
    return [fact for fact in facts if any(fact[2] in numbers and fact[0] in label for label, numbers in rows)]


def verdicts(tables: list[Found], answers: Path) -> Iterator[tuple[Found, str, list[Fact]]]:
    """Each table as "wrong", "right" or "unjudged", with the facts that it gets wrong."""
    given = json.loads(answers.read_text()) if answers.exists() else {}
    listed = given.get("facts", []) if isinstance(given, dict) else []
    facts = {(label_key(label), year, digits, negative) for label, year, digits, negative in listed}
    missed = sorted(facts.difference(*map(headed, tables)))
    for table in tables:
        wrong = held(table, missed)
        yield table, "wrong" if wrong else "right" if facts & headed(table) else "unjudged", wrong


def read(path: Path) -> list[Found]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    try:
        with unabridged.open(data, name=path.name.removesuffix(".gz"), ocr="off") as document:
            return [table for part in document.parts for table in tables_of(part.blocks())]
    except unabridged.errors.UnabridgedError:
        return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-v", dest="verbose", action="store_true")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    doubted: Counter[str] = Counter()
    for path in arguments.files:
        for table, verdict, wrong in verdicts(read(path), path.with_name(path.name.partition(".")[0] + ".json")):
            counts[verdict] += 1
            doubted[verdict] += bool(table.doubts)
            if arguments.verbose and bool(table.doubts) != bool(wrong):
                print(f"{path.name} {table.address}: {verdict}; {table.doubts or wrong[0]}")
    for verdict, count in sorted(counts.items()):
        print(f"{verdict}: {doubted[verdict]} of {count} tables carry a doubt ({doubted[verdict] / count:.1%})")


if __name__ == "__main__":
    main()
