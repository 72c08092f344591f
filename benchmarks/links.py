"""Link Word reports to workbooks that are made from them, and score the links by their effect.

Usage: python benchmarks/links.py PATH... [--layout NAME]... [--part tuned|held] [--show N]

Each amount gets a cell of its own: scaled, unrounded, sometimes negated, and among decoys, of which some have the same
value under another label. After linking, every cell is changed and the report is refreshed. A value is `right` if it
then shows its own cell, `listed` if `link` said that it could not link it, `refused` if the refresh said so, and
otherwise `wrong`. A report is `same` if a refresh from the first workbook leaves its text as it was.
Each layout gets a line, and the last has the figures.

  tables      each table keeps its rows and columns, and the values of the prose are in a shuffled list
  transposed  the same, with rows and columns exchanged, and all tables on one sheet
  list        one list of labels and values, in the report's order
  bare        one shuffled list without labels, where only long values can be told apart; it is not in the last line
"""

import argparse
import json
import random
import re
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import xlsxwriter

from unabridged import template
from unabridged.errors import UnabridgedError
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.tables import text_of
from unabridged.template.model import AMOUNTS, Report, Shape, Table
from unabridged.template.opening import open_report
from unabridged.template.refreshing.planning import ValuesError

LAYOUTS = ("tables", "transposed", "list", "bare")
#: A report needs a table with this many amounts, unless it is named itself.
LEAST_AMOUNTS = 4
DECOY_LABELS = [
    "Dredging",
    "Pilotage",
    "Bunkers",
    "Moorings",
    "Towage",
    "Demurrage",
    "Ballast",
    "Wharfage",
    "Lighterage",
]
DECOY_SHARE, SAME_VALUE_SHARE, NEGATED_SHARE = 0.5, 0.1, 0.1


class Number(NamedTuple):
    """What a cell holds in the first workbook, and in the second."""

    old: float
    new: float


Grid = dict[tuple[int, int], str | Number]


class Maker:
    """Makes the two workbooks for a report, and knows what each value should then become."""

    def __init__(self, report: Report, seed: str) -> None:
        self.report, self.random = report, random.Random(seed)
        self.inventory = Inventory(report)
        self.conventions = literals.Conventions.learn((slot.value, slot.shape) for slot in self.inventory.slots)
        self.amounts = {slot: q for slot in self.inventory.slots if (q := self.quantity(slot)) is not None}
        self.in_passage = defaultdict(list)
        for slot in self.amounts:
            self.in_passage[slot.passage].append(slot)
        self.expected: dict[Slot, str] = {}
        self.numbers: list[Number] = []
        self.bound: dict[str, Decimal] = {}

    def quantity(self, slot: Slot) -> Decimal | None:
        found = literals.quantity(slot.value, slot.shape, self.conventions) if slot.shape in AMOUNTS else None
        return found if isinstance(found, Decimal) and len(found.as_tuple().digits) < 13 else None

    def text(self, slot: Slot, quantity: Decimal) -> str:
        alone = slot.passage.text.strip() == slot.value
        return literals.in_form_of(
            slot.value, slot.shape, literals.Scaled(quantity), self.conventions, alone=alone
        ).text

    def number(self, slot: Slot, habit: random.Random) -> Number:
        """A slot's cell. `habit` decides the scale, alike for all of a sheet."""
        quantity = self.amounts[slot]
        step = Decimal(1).scaleb(int(quantity.as_tuple().exponent))
        if slot.shape is Shape.PERCENT:
            scale = habit.choice(["1", "1", "0.01"])
        else:
            scale = habit.choice(["1", "1e3", "1e6"] if literals.has_scale(slot.value) else ["1", "1", "1e3", "1e-3"])
        old = quantity + step * self.random.randint(-450, 450) * bool(quantity) / 1000
        steps = round(abs(quantity) / step * Decimal(self.random.uniform(0.05, 0.6))) + self.random.randint(1, 9)
        new = quantity + step * steps * (-1 if quantity < 0 else 1)
        new += step * self.random.randint(-450, 450) / 1000
        self.expected[slot] = self.text(slot, new)
        factor = Decimal(scale) * (-1 if quantity and self.random.random() < NEGATED_SHARE else 1)
        self.numbers.append(Number(float(old / factor), float(new / factor)))
        return self.numbers[-1]

    def decoy(self) -> tuple[str, Number]:
        like = self.random.choice(self.numbers).old
        old = like if self.random.random() < SAME_VALUE_SHARE / DECOY_SHARE else like * self.random.uniform(0.3, 3)
        return " ".join(self.random.sample(DECOY_LABELS, 2)), Number(old, old * 0.7)

    def table(self, table: Table, habit: str) -> Grid:
        """A table's cells without its empty rows and columns. A cell with several amounts keeps none."""
        grid: Grid = {}
        top = 0
        for row in table.rows:
            height = max((len(cell.passages) for cell in row if self.is_stacked(cell)), default=1)
            for cell in row:
                lines = [[passage] for passage in cell.passages] if len(cell.passages) == height else [cell.passages]
                for down, passages in enumerate(lines):
                    slots = [slot for passage in passages for slot in self.in_passage[passage]]
                    text = " ".join(passage.text for passage in passages).strip()
                    if len(slots) == 1 and not slots[0].bound and len(text) <= len(slots[0].value) + 3:
                        grid[top + down, cell.column + cell.span - 1] = self.number(slots[0], random.Random(habit))
                    elif any(map(str.isalnum, text)):
                        grid[top + down, cell.column] = text[:200]
            top += height
        used = {column for (_, column), cell in grid.items() if isinstance(cell, Number)}
        for row, column in list(grid):  # a heading that starts over a column of currency signs
            if used and column not in used and column + 1 in used and column and (row, column + 1) not in grid:
                grid[row, column + 1] = grid.pop((row, column))
        rows, columns = ({at: rank for rank, at in enumerate(sorted({key[axis] for key in grid}))} for axis in (0, 1))
        return {(rows[row], columns[column]): cell for (row, column), cell in grid.items()}

    def is_stacked(self, cell: object) -> bool:
        return sum(bool(self.in_passage[passage]) for passage in cell.passages) > 1  # type: ignore[attr-defined]

    def listed(self, *, is_shuffled: bool, has_labels: bool = True) -> Grid:
        """The amounts that have no cell yet, among decoys. Of those that share a name, the first is scored."""
        left = {slot.bound or slot.id: slot for slot in reversed(self.amounts) if slot not in self.expected}
        habit = str(self.random.random())
        rows = [(self.label(slot), self.number(slot, random.Random(habit))) for slot in reversed(left.values())]
        for _ in range(int(len(self.numbers) * DECOY_SHARE) + 1):
            rows.insert(self.random.randint(0, len(rows)), self.decoy())
        if is_shuffled:
            self.random.shuffle(rows)
        rows = [(label if has_labels else f"Item {at}", number) for at, (label, number) in enumerate(rows, 1)]
        return {
            (at, column): cell for at, row in enumerate([("Item", "Value"), *rows]) for column, cell in enumerate(row)
        }

    def label(self, slot: Slot) -> str:
        """The words beside a value, without any figure but a year."""
        return " ".join(re.sub(r"___|\S*(?<!\d)(?!(?:19|20)\d\d\b)\d\S*", " ", slot.label).split()) or "Figure"

    def sheets(self, layout: str) -> dict[str, Grid]:
        if layout in ("list", "bare"):
            return {"Data": self.listed(is_shuffled=layout == "bare", has_labels=layout == "list")}
        sheets: dict[str, Grid] = defaultdict(dict)
        top = 0
        for at, table in enumerate(self.report.tables, 1):
            grid = self.table(table, f"{at}{self.random.random()}")
            if not any(isinstance(cell, Number) for cell in grid.values()):
                continue
            if layout == "transposed":
                sheets["Model"] |= {(top + column, row + 1): cell for (row, column), cell in grid.items()}
                top += max(column for _, column in grid) + 4
            else:
                sheets[f"Sheet{at}"] = {(row + 2, column): cell for (row, column), cell in grid.items()}
        return {**sheets, "Figures": self.listed(is_shuffled=True)}


def write(path: Path, sheets: dict[str, Grid], version: int) -> None:
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        for name, grid in sheets.items():
            sheet = book.add_worksheet(name)
            for (row, column), cell in grid.items():
                sheet.write(row, column, cell[version] if isinstance(cell, Number) else cell)


def texts(report: Report) -> list[str]:
    return [passage.text for passage in report.passages]


def score(file: Path, layout: str, folder: Path, show: int) -> Counter[str]:
    maker = Maker(open_report(file), f"{file.name} {layout}")
    sheets = maker.sheets(layout)
    old, new, links, out = (folder / name for name in ("old.xlsx", "new.xlsx", "links.json", "out.docx"))
    write(old, sheets, 0)
    write(new, sheets, 1)
    start = time.process_time()
    unlinked = {one.id: one.why for one in template.link(file, old, links, force=True).unlinked}
    counts = Counter(reports=1, values=len(maker.expected), seconds=round(time.process_time() - start))
    counts["same"] = not refused_ids(file, links, out, old) and texts(open_report(out)) == texts(maker.report)
    refused = refused_ids(file, links, out, new)
    if not counts["same"]:
        print(f"{file.name} {layout}: changed by its own workbook")
    after = open_report(out)
    shown = {slot.id: slot.value for slot in Inventory(after).slots}
    passages = dict(zip(maker.report.passages, texts(after), strict=False))
    tables = maker.inventory.tables.items()
    in_table = {passage: id for id, table in tables for row in table.rows for cell in row for passage in cell.passages}
    for slot, expected in maker.expected.items():
        # A new value may be found under another id, or as part of a longer one, as 1933 is in "1933-2033".
        text = shown.get(slot.id) or passages.get(slot.passage, "")
        is_right = re.search(rf"(?<!\d)(?<!\d[.,])(?<!^[-−(]){re.escape(expected)}(?![.,]?\d)", text)
        is_refused = slot.id in refused or (shown.get(slot.id) == slot.value and in_table.get(slot.passage) in refused)
        outcome = "listed" if slot.id in unlinked else "refused" if is_refused else "right" if is_right else "wrong"
        counts[outcome] += 1
        if outcome != "right" and counts[outcome] <= show:
            found = unlinked.get(slot.id) or f"{shown.get(slot.id)} for {expected}"
            print(f"{file.name} {layout}: {outcome} {slot.id} {slot.value}: {found}")
    if show:
        print(file.name, layout, line(counts), flush=True)
    return counts


def refused_ids(file: Path, links: Path, out: Path, workbook: Path) -> set[str]:
    """Refresh the report without the links that the refresh refuses, and return their ids."""
    entries = json.loads(links.read_bytes())
    try:
        template.refresh(file, entries, out, workbook=workbook)
    except ValuesError as error:
        print(f"{file.name}: {len(error.problems)} refused, such as {error.problems[0]}")
        refused = {problem.partition(": ")[0] for problem in error.problems}
        template.refresh(file, entries | {id: {"unlinked": ""} for id in refused}, out, workbook=workbook)
        return refused
    return set()


def reports(paths: list[Path], part: str | None) -> Iterator[Path]:
    for path in paths:
        for file in sorted(path.glob("*.docx")) if path.is_dir() else [path]:
            if part and (zlib.crc32(file.name.encode()) % 4 == 0) != (part == "held"):
                continue
            try:
                maker = Maker(open_report(file), "")
            except UnabridgedError:
                continue
            cells = ([cell for row in table.rows for cell in row] for table in maker.report.tables)
            most = max(
                (
                    sum(literals.is_one(text_of(c)) and any(maker.in_passage[p] for p in c.passages) for c in one)
                    for one in cells
                ),
                default=0,
            )
            if most >= LEAST_AMOUNTS or (file == path and maker.amounts):
                yield file


def line(counts: Counter[str]) -> str:
    shares = (
        f"{name} {counts[name] / (counts['values'] or 1):.4f}" for name in ("right", "listed", "wrong", "refused")
    )
    return " ".join([*(f"{name} {counts[name]}" for name in ("reports", "same", "values", "seconds")), *shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a report, or a folder of them")
    parser.add_argument("--layout", action="append", choices=LAYOUTS)
    parser.add_argument("--part", choices=("tuned", "held"), help="held is a quarter of the files, chosen by name")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N faults of each kind and report")
    arguments = parser.parse_args()
    files, total = list(reports(arguments.paths, arguments.part)), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for layout in arguments.layout or LAYOUTS:
            counts = sum((score(file, layout, Path(folder), arguments.show) for file in files), Counter[str]())
            print(layout, line(counts), flush=True)
            total += counts if layout != "bare" else Counter()
    print("links", line(total))


if __name__ == "__main__":
    main()
