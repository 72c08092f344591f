"""Values written into a worksheet's XML (ECMA-376 18.3), with every other cell left as it is."""

import datetime
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from unabridged.addresses import column_letters
from unabridged.errors import UsageError
from unabridged.readers.families.sheets.markup import Position, area, index, position
from unabridged.template.model import Patch
from unabridged.template.word.charts.caches import Value, serial, spelt
from unabridged.template.word.markup import Node, escaped

#: 22.9.2.19: text that would be read as an escape has its underscore escaped.
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def cell_name(cell: Position) -> str:
    return f"{column_letters(cell[1])}{cell[0]}"


def range_name(first: Position, last: Position) -> str:
    return f"{cell_name(first)}:{cell_name(last)}"


class Sheet:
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
        """Text may be overwritten, with a warning: Word itself leaves a hint below a new chart's data."""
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
        """A cell in `models` takes the style of the cell that it names."""
        x = self._data.prefix
        rows: dict[int, dict[int, bytes]] = defaultdict(dict)
        for at, value in sorted(values.items(), key=lambda item: item[0]):
            model = self._cell(models.get(at, at))
            rows[at[0]][at[1]] = self._spelt(at, value, model.get("s") if model else "")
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

    def _spelt(self, at: Position, value: Value, style: str) -> bytes:
        x = self._data.prefix
        opening = f'<{x}c r="{cell_name(at)}"' + (f' s="{escaped(style)}"' if style else "")
        if value is None or value == "":
            return f"{opening}/>".encode()
        if isinstance(value, str):
            text = escaped(_LIKE_AN_ESCAPE.sub("_x005F_", value))
            return f'{opening} t="inlineStr"><{x}is><{x}t xml:space="preserve">{text}</{x}t></{x}is></{x}c>'.encode()
        number = serial(value, self._is_1904) if isinstance(value, datetime.date) else value
        return f"{opening}><{x}v>{spelt(number)}</{x}v></{x}c>".encode()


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
