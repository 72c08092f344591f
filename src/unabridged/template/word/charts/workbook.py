"""Writes a chart's new data into its embedded workbook (ECMA-376 18.3), and leaves every other cell as it is."""

import datetime
import io
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.addresses import column_letters
from unabridged.errors import UsageError
from unabridged.options import Options
from unabridged.parsers.zip_archive import Archive
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Area, Position, area, index, position
from unabridged.source import Source
from unabridged.template.model import Patch, applied
from unabridged.template.word.charts.caches import Value, as_text, serial
from unabridged.template.word.markup import Node, escaped, parse
from unabridged.template.word.package import relationships_of, rezipped, without_types

_FORMULA = re.compile(r"\(?('(?:[^']|'')+'|[^'!,()]+)!([$\w:]+)\)?")

#: 22.9.2.19: text that would be read as an escape has its underscore escaped.
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class CellRange(NamedTuple):
    """A single row or column of cells that a chart draws."""

    sheet: str  # as a formula spells it
    area: Area


class RangeValues(NamedTuple):
    """New values for a range of cells, which grows or shrinks at its end."""

    old: CellRange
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


def cell_range(formula: str) -> CellRange:
    match = _FORMULA.fullmatch(formula.strip())
    found = area(match[2]) if match else None
    if match is None or found is None or min(found.height, found.width) > 1 or found.height > 2**20:
        raise UsageError(
            f"the chart takes data from {formula}, which is not one run of cells in a row or a column. "
            "Select a plain range for it in Word."
        )
    return CellRange(match[1], found)


def unpacked(name: str, data: bytes) -> Mapping[str, bytes]:
    archive = Source(io.BytesIO(data), name, Options()).shared(Archive)
    archive.check_limits()
    return {part: archive.read(part) for part in archive.names()}


def main_part(parts: Mapping[str, bytes]) -> str:
    return next((link.target for link in relationships_of(parts, "").values() if link.type == "officeDocument"), "")


def sheet_key(title: str) -> str:
    """A sheet's name in lower case, without the quotes and the workbook's number that a formula gives it."""
    return re.sub(r"^'?(?:\[\d+\])?|'$", "", title).replace("''", "'").lower()


def refilled(name: str, data: bytes, fills: Sequence[RangeValues]) -> tuple[bytes, list[str]]:
    """The workbook with the new values in it, and warnings for the user."""
    parts = unpacked(name, data)
    main = main_part(parts)
    if main not in parts:
        raise UsageError(f"the chart's workbook {name} is damaged. Insert the chart again in Word.")
    book, links = parse(main, parts[main]), relationships_of(parts, main)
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
        sheet = _Worksheet(parse(link.target, parts[link.target]), is_1904)
        values = _values(own)
        for table in relationships_of(parts, link.target).values():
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


def _values(fills: Sequence[RangeValues]) -> dict[Position, Value]:
    """The new value of each cell, with None for one that is to be emptied."""
    values: dict[Position, Value] = {}
    for fill in fills:
        for cell, value in zip(fill.cells, fill.values, strict=True):
            if as_text(values.setdefault(cell, value)) != as_text(value):
                raise UsageError(
                    f"the chart draws {cell_name(cell)} of its workbook twice, and would need both "
                    f"{values[cell]!r} and {value!r} there. Give each series cells of its own in Word."
                )
    return dict.fromkeys(cell for fill in fills for cell in fill.old_cells) | values


def _table(table: Node, fills: Sequence[RangeValues], values: dict[Position, Value]) -> Iterator[Patch]:
    """Patches that resize a table with the data at its end, and name its columns as its headers (ECMA-376 18.5.1)."""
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
    for offset in range(right - old.left + 1):
        cell, node = (old.top, old.left + offset), columns[offset] if offset < len(columns) else None
        id = last_id + 1 + offset - len(columns)
        name = node.get("name") if node else f"Column{offset + 1}"
        if cell in values and table.get("headerRowCount") != "0":
            name = values[cell] = as_text(values[cell]) or f"Column{offset + 1}"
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


def cell_name(cell: Position) -> str:
    return f"{column_letters(cell[1])}{cell[0]}"


def range_name(first: Position, last: Position) -> str:
    return f"{cell_name(first)}:{cell_name(last)}"


class _Worksheet:
    def __init__(self, root: Node, is_1904: bool) -> None:
        if (data := root.find("sheetData")) is None:
            raise UsageError(f"{root.part} in the chart's workbook has no cells. Select the chart's data in Word.")
        self._root, self._data, self._is_1904 = root, data, is_1904
        self._rows: dict[int, Node] = {}
        self._cells: dict[int, dict[int, Node]] = defaultdict(dict)
        self.formulas: dict[Position, Node] = {}
        number = 0
        for row in data.findall("row"):
            number, column = index(row.get("r")) or number + 1, 0
            self._rows[number] = row
            for cell in row.findall("c"):
                column = found[1] if (found := position(cell.get("r"))) else column + 1
                self._cells[number][column] = cell
                if formula := cell.find("f"):
                    self.formulas[number, column] = formula

    def check_room(self, values: Mapping[Position, Value], own: Collection[Position]) -> Iterator[str]:
        """Refuse to write over numbers or formulas, and warn of text: Word leaves a hint below a new chart's data."""
        taken = [(at, cell) for at in values if at not in own and (cell := self._cell(at)) and cell.children]
        for at, cell in taken:
            if at in self.formulas or cell.get("t") not in ("s", "inlineStr"):
                raise UsageError(
                    f"the chart's data would grow over {cell_name(at)} of its workbook, which is in use. "
                    "Move that cell in Word (Edit Data), or give fewer points."
                )
        if taken:
            yield f"the chart's data grew over text in its workbook: {', '.join(cell_name(at) for at, _ in taken)}"
        lost = {formula.get("si") for at, formula in self.formulas.items() if at in values and formula.get("ref")}
        for at, formula in self.formulas.items():
            if at not in values and formula.get("t") == "shared" and formula.get("si") in lost:
                raise UsageError(
                    f"{cell_name(at)} of the chart's workbook shares a formula with the chart's data. "
                    "Turn the data into plain values in Word (Edit Data)."
                )

    def written(self, values: Mapping[Position, Value], models: Mapping[Position, Position]) -> Iterator[Patch]:
        """Patches that write the values. A cell in `models` takes the style of the cell that it maps to."""
        x = self._data.prefix
        rows: dict[int, dict[int, bytes]] = defaultdict(dict)
        for at, value in sorted(values.items(), key=lambda item: item[0]):
            model = self._cell(models.get(at, at))
            rows[at[0]][at[1]] = self._cell_xml(at, value, model.get("s") if model else "")
        new_rows = {}
        for number, cells in rows.items():
            if (row := self._rows.get(number)) is None:
                new_rows[number] = f'<{x}row r="{number}">'.encode() + b"".join(cells.values()) + f"</{x}row>".encode()
                continue
            if row.get("spans") and cells.keys() - self._cells[number].keys():
                yield row.with_attribute("spans", None)
            yield from _merged(row, self._cells[number], cells)
        yield from _merged(self._data, self._rows, new_rows)
        for node in self._root.findall("dimension"):
            if old := area(node.get("ref")):
                corners = [(old.top, old.left), (old.top + old.height - 1, old.left + old.width - 1), *values]
                numbers, columns = zip(*corners, strict=True)
                yield node.with_attribute("ref", range_name((min(numbers), min(columns)), (max(numbers), max(columns))))

    def _cell(self, at: Position) -> Node | None:
        return self._cells[at[0]].get(at[1])

    def _cell_xml(self, at: Position, value: Value, style: str) -> bytes:
        x = self._data.prefix
        opening = f'<{x}c r="{cell_name(at)}"' + (f' s="{escaped(style)}"' if style else "")
        if value is None or value == "":
            return f"{opening}/>".encode()
        if isinstance(value, str):
            text = escaped(_LIKE_AN_ESCAPE.sub("_x005F_", value))
            return f'{opening} t="inlineStr"><{x}is><{x}t xml:space="preserve">{text}</{x}t></{x}is></{x}c>'.encode()
        number = serial(value, self._is_1904) if isinstance(value, datetime.date) else value
        return f"{opening}><{x}v>{as_text(number)}</{x}v></{x}c>".encode()


def _merged(parent: Node, old: Mapping[int, Node], new: Mapping[int, bytes]) -> Iterator[Patch]:
    """Put numbered children in their order, each in the place of an old one with its number."""
    numbers, last = sorted(old), []
    for number, data in new.items():
        if number in old:
            yield old[number].replaced(data)
        elif (place := bisect(numbers, number)) < len(numbers):
            yield old[numbers[place]].preceded(data)
        else:
            last.append(data)
    if last:
        yield old[numbers[-1]].followed(b"".join(last)) if numbers else parent.appended(b"".join(last))
