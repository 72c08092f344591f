"""A chart's embedded workbook, with other values in the cells that the chart draws."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.addresses import column_letters
from unabridged.errors import UsageError
from unabridged.options import Options
from unabridged.parsers.archive import Archive
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Area, Position, area
from unabridged.source import Source
from unabridged.template.model import Patch
from unabridged.template.patches import applied
from unabridged.template.word.charts.caches import Value, spelt
from unabridged.template.word.charts.sheet import Sheet, cell_name, range_name
from unabridged.template.word.links import links_of, without_types
from unabridged.template.word.markup import Node, escaped, parse
from unabridged.template.word.zipped import rezipped

_FORMULA = re.compile(r"\(?('(?:[^']|'')+'|[^'!,()]+)!([$\w:]+)\)?")


class Stretch(NamedTuple):
    sheet: str  # as a formula spells it
    area: Area


class Fill(NamedTuple):
    """Values for the cells of a stretch, which grows or shrinks at its end."""

    old: Stretch
    values: Sequence[Value]
    is_across: bool
    is_name: bool

    @property
    def old_cells(self) -> list[Position]:
        return self._cells(max(self.old.area.height, self.old.area.width))

    @property
    def cells(self) -> list[Position]:
        return self._cells(len(self.values))

    @property
    def formula(self) -> str:
        ends = dict.fromkeys(f"${column_letters(column)}${row}" for row, column in (self.cells[0], self.cells[-1]))
        return f"{self.old.sheet}!{':'.join(ends)}"

    def _cells(self, count: int) -> list[Position]:
        top, left, height, width = self.old.area
        is_across = width > 1 or (height == 1 and self.is_across)
        if is_across and left + count - 1 > LAST_COLUMN:
            raise UsageError(f"a row of the chart's workbook has no room for {count:,} points. Give fewer.")
        return [(top, left + step) if is_across else (top + step, left) for step in range(count)]


def stretch(formula: str) -> Stretch:
    match = _FORMULA.fullmatch(formula.strip())
    found = area(match[2]) if match else None
    if match is None or found is None or min(found.height, found.width) > 1 or found.height > 2**20:
        raise UsageError(
            f"the chart takes data from {formula}, which is not one run of cells in a row or a column. "
            "Select a plain range for it in Word."
        )
    return Stretch(match[1], found)


def unpacked(name: str, data: bytes) -> Mapping[str, bytes]:
    archive = Source(io.BytesIO(data), name, Options()).shared(Archive)
    archive.check_limits()
    return {part: archive.read(part) for part in archive.names()}


def main_part(parts: Mapping[str, bytes]) -> str:
    return next((link.target for link in links_of(parts, "").values() if link.type == "officeDocument"), "")


def sheet_key(title: str) -> str:
    """A sheet's name in lower case, without the quotes and the workbook's number that a formula gives it."""
    return re.sub(r"^'?(?:\[\d+\])?|'$", "", title).replace("''", "'").lower()


def refilled(name: str, data: bytes, fills: Sequence[Fill]) -> tuple[bytes, list[str]]:
    """The workbook, and what the user should be told."""
    parts = unpacked(name, data)
    main = main_part(parts)
    if main not in parts:
        raise UsageError(f"the chart's workbook {name} is damaged. Insert the chart again in Word.")
    book, links = parse(main, parts[main]), links_of(parts, main)
    is_1904 = any(node.get("date1904") in ("1", "true") for node in book.findall("workbookPr"))
    targets = {node.get("name").lower(): links.get(node.get("id")) for node in book.iter("sheet")}

    patches: list[Patch] = []
    warnings: list[str] = []
    has_formulas = lost_formulas = False
    for title in dict.fromkeys(fill.old.sheet for fill in fills):
        link = targets.get(sheet_key(title))
        if link is None or link.target not in parts:
            raise UsageError(f"the chart's workbook {name} has no sheet {title}. Select the chart's data in Word.")
        own = [fill for fill in fills if fill.old.sheet == title]
        sheet = Sheet(parse(link.target, parts[link.target]), is_1904)
        values = _values(own)
        for table in links_of(parts, link.target).values():
            if table.type == "table" and table.target in parts:
                patches += _table(parse(table.target, parts[table.target]), own, values)
        warnings += sheet.check_room(values, {cell for fill in own for cell in fill.old_cells})
        models = {cell: old[-1] for fill in own if (old := fill.old_cells) for cell in fill.cells[len(old) :]}
        patches += sheet.written(values, models)
        has_formulas |= bool(sheet.formulas.keys() - values.keys())
        if lost := sorted(sheet.formulas.keys() & values.keys()):
            lost_formulas = True
            warnings.append(f"values took the place of formulas in the chart's workbook, from {cell_name(lost[0])} on")

    # Excel repairs a workbook whose chain of calculation names a cell without a formula, and rebuilds a missing chain.
    chains = [link for link in links.values() if link.type == "calcChain" and lost_formulas]
    removed = [link.target for link in chains]
    if chains:
        patches += [*(link.node.replaced() for link in chains), *without_types(parts, removed)]
    if has_formulas:
        patches += [node.with_attribute("fullCalcOnLoad", 1) for node in book.findall("calcPr")]
    changes = {
        part: applied(parts[part], (patch for patch in patches if patch.part == part))
        for part in {patch.part for patch in patches}
    }
    return rezipped(data, {**changes, **dict.fromkeys(removed)}), warnings


def _values(fills: Sequence[Fill]) -> dict[Position, Value]:
    """None empties a cell."""
    values: dict[Position, Value] = {}
    for fill in fills:
        for cell, value in zip(fill.cells, fill.values, strict=True):
            if spelt(values.setdefault(cell, value)) != spelt(value):
                raise UsageError(
                    f"the chart draws {cell_name(cell)} of its workbook twice, and would need both "
                    f"{values[cell]!r} and {value!r} there. Give each series cells of its own in Word."
                )
    return dict.fromkeys(cell for fill in fills for cell in fill.old_cells) | values


def _table(table: Node, fills: Sequence[Fill], values: dict[Position, Value]) -> Iterator[Patch]:
    """ECMA-376 18.5.1: a table follows the data that ends with it, and its columns repeat the text of its headers."""
    if (old := area(table.get("ref"))) is None or (holder := table.find("tableColumns")) is None:
        return
    bottom, right = old_end = old.top + old.height - 1, old.left + old.width - 1
    for fill in fills:
        (row, column), (new_row, new_column) = fill.old_cells[-1], fill.cells[-1]
        if not fill.is_name and old.top <= row <= old_end[0] and old.left <= column <= old_end[1]:
            bottom = max(new_row, old.top + 1) if row == old_end[0] and new_row != row else bottom
            right = new_column if column == old_end[1] and new_column != column else right
    if (bottom, right) != old_end:
        for ranged in [table, *table.findall("autoFilter")]:
            yield ranged.with_attribute("ref", range_name((old.top, old.left), (bottom, right)))
        yield from (node.replaced() for node in table.findall("sortState"))
    columns, names = holder.findall("tableColumn"), set()
    last_id = max((int(node.get("id")) for node in columns if node.get("id").isdecimal()), default=0)
    for index in range(right - old.left + 1):
        cell, node = (old.top, old.left + index), columns[index] if index < len(columns) else None
        id = last_id + 1 + index - len(columns)
        name = node.get("name") if node else f"Column{index + 1}"
        if cell in values and table.get("headerRowCount") != "0":
            name = values[cell] = spelt(values[cell]) or f"Column{index + 1}"
        if name.lower() in names:
            raise UsageError(f"the table in the chart's workbook can't have two columns named {name!r}. Rename one.")
        names.add(name.lower())
        if node is None:
            column_xml = f'<{holder.prefix}tableColumn name="{escaped(name)}" id="{id}"/>'
            yield holder.appended(column_xml.encode())
        elif name != node.get("name"):
            yield node.with_attribute("name", name)
    yield from (node.replaced() for node in columns[right - old.left + 1 :])
    yield holder.with_attribute("count", right - old.left + 1)
