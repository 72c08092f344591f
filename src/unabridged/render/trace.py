"""One cell and the cells that its formula draws on, each with its labels, as Markdown."""

import re
from collections.abc import Iterator, Sequence

from unabridged.addresses import cell_address, column_letters
from unabridged.coverage.tally import counted
from unabridged.model import UNDECODED_FORMULA, Doubt, Omission, PartKind, Reason, SheetCell
from unabridged.model.headers import PATH_SEPARATOR
from unabridged.render import escape, tables
from unabridged.render.formulas import formula_code
from unabridged.render.markdown import Piece
from unabridged.render.precedents import Obstacle, Precedent, PrecedentFinder, Untraced
from unabridged.render.selection import PartLike, blocks_in_view
from unabridged.render.view import View
from unabridged.render.workbook import References
from unabridged.tables.cell_labels import labels_of
from unabridged.tables.sheet_cells import SheetCells

#: A range of up to so many filled cells is listed whole. Of a longer one, the first and the last few are.
_WHOLE_CELLS, _FIRST_CELLS, _LAST_CELLS = 20, 5, 2
#: The numbers of a range are summed up to so many cells.
_SUMMED_CELLS = 50_000
_MOST_REFERENCES = 100
#: A formula that is only the address of one cell.
_LINK = re.compile(r"=?\+?(?:(?:'(?:[^']|'')+'|[\w.]+)!)?\$?[A-Z]{1,3}\$?[0-9]+")
_MOST_LINKS = 3
_HEADER = tables.row_line(["Cell", "Row label", "Column label", "Value", "Formula"]) + tables.rule(5)
_REMARKS = {
    Obstacle.EXTERNAL: "{} is in an external workbook, which is not opened.",
    Obstacle.COMPUTED: "{} is untraceable: it works out its cells as it runs. Only its arguments are followed.",
    Obstacle.DATA_TABLE: "{} is a data table: it puts the values along its edges into these cells, and recalculates.",
    Obstacle.JOINED: "A range is joined with {} from two ends. Only the ends are followed, not the cells between.",
    Obstacle.DELETED: "{} stands for cells that were deleted.",
    Obstacle.UNKNOWN: "{} names nothing that was found in this workbook.",
    Obstacle.RELATIVE: "{} stands for {}, which moves with the cell that uses it, and is not followed.",
    Obstacle.EXPRESSION: "{} stands for {}.",
}


class Trace:
    """Describes cells of one workbook. It reads each sheet that it needs once."""

    def __init__(self, parts: Sequence[PartLike], references: References, view: View) -> None:
        self._parts = {part.name: part for part in parts if part.kind is PartKind.SHEET}
        self._references = references
        self._view = view
        self._sheets: dict[str, SheetCells] = {}

    @property
    def omissions(self) -> list[Omission]:
        """What was lost of the sheets that were read."""
        return [one for sheet in self._sheets.values() for one in sheet.omissions if one.reason is not Reason.POLICY]

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt for sheet in self._sheets.values() for doubt in sheet.doubts]

    def pieces(self, sheet: str, row: int, column: int) -> list[Piece]:
        """The cell, what it draws on, and remarks on what can't be followed."""
        own = Piece(_HEADER + self._cell_line(sheet, row, column))
        cell = self._sheet(sheet).at(row, column)
        if cell is None:
            return [own]
        if not cell.formula:
            return [own, Piece("It is a typed value, with no formula.\n")]
        if cell.formula == UNDECODED_FORMULA:
            return [own, Piece("It has a formula that could not be decoded, so what it draws on is not known.\n")]
        return [own, *self._drawn_on(sheet, cell, "It", _MOST_LINKS)]

    def _drawn_on(self, sheet: str, cell: SheetCell, subject: str, links: int) -> list[Piece]:
        """What a formula draws on. A mere link to another formula tells little, so `links` of those are followed."""
        found = list(dict.fromkeys(PrecedentFinder(self._references, sheet, cell.row, cell.column).of(cell.formula)))
        precedents = [one for one in found if isinstance(one, Precedent)]
        remarks = [_remark(one) for one in found if isinstance(one, Untraced)]
        if (rest := len(precedents) - _MOST_REFERENCES) > 0:
            remarks.append(f"Not listed: {counted(rest, 'references')} after the first {_MOST_REFERENCES}.")
        lines = [line for one in precedents[:_MOST_REFERENCES] for line in self._lines(one)]
        pieces = [] if found else [Piece(f"{subject} draws on no other cell.\n")]
        if lines:
            pieces += [Piece(f"{subject} draws on:\n", leads=True), Piece(_HEADER + lines[0])]
            pieces += [Piece(line, apart=False, header=_HEADER) for line in lines[1:]]
        pieces += [Piece(f"- {remark}\n", apart=not index) for index, remark in enumerate(remarks)]
        if links and len(lines) == 1 and _LINK.fullmatch(cell.formula):
            name, (top, left, _, _), _, _ = precedents[0]
            if (linked := self._sheet(name).at(top, left)) and linked.formula not in ("", UNDECODED_FORMULA):
                pieces += self._drawn_on(name, linked, "That cell", links - 1)
        return pieces

    def _sheet(self, name: str) -> SheetCells:
        if name not in self._sheets:
            self._sheets[name] = SheetCells(blocks_in_view(self._parts[name], self._view))
        return self._sheets[name]

    def _lines(self, precedent: Precedent) -> Iterator[str]:
        """The line of a cell; or a range's summary, and the lines of its cells."""
        name, (top, left, bottom, right), area, via = precedent
        if (top, left) == (bottom, right):
            yield self._cell_line(name, top, left, via)
            return
        sheet = self._sheet(name)
        places = list(sheet.filled(precedent.bounds))
        area = area or f"{column_letters(left)}{top}:{column_letters(right)}{bottom}"
        summary = _summary(sheet, places)
        if len(places) > _WHOLE_CELLS:
            summary += f"; the first {_FIRST_CELLS} and the last {_LAST_CELLS} follow"
            places = places[:_FIRST_CELLS] + places[-_LAST_CELLS:]
        address = self._address(f"{self._parts[name].address}!{area}", via, ["sheet"] * sheet.is_hidden)
        yield tables.row_line([address, "", "", f"[{summary}]", ""])
        yield from (self._cell_line(name, *place) for place in places)

    def _cell_line(self, name: str, row: int, column: int, via: str = "") -> str:
        sheet = self._sheet(name)
        cell = sheet.at(row, column)
        hidden = {"sheet": sheet.is_hidden, "row": row in sheet.hidden_rows, "column": column in sheet.hidden_columns}
        address = self._address(
            cell_address(self._parts[name].address, row, column), via, [*filter(hidden.get, hidden)]
        )
        labels = (
            PATH_SEPARATOR.join(self._label(sheet, one) for one in side) for side in labels_of(sheet, row, column)
        )
        value = self._value(sheet, cell) if cell else "[empty, or not read]" if sheet.omissions else "[empty]"
        formula = tables.in_cell(formula_code(cell.formula)) if cell and cell.formula else "typed value" if cell else ""
        return tables.row_line([address, *labels, value, formula])

    def _address(self, address: str, via: str, hidden: Sequence[str]) -> str:
        marks = [f"[hidden {what}]" for what in hidden] + [f"({formula_code(via)})"] * bool(via)
        return tables.in_cell(" ".join([escape.inline(address, alone=not marks), *marks]))

    def _value(self, sheet: SheetCells, cell: SheetCell) -> str:
        return tables.cell_value(cell, sheet.spans.get(cell[:2], ()), self._view)

    def _label(self, sheet: SheetCells, cell: SheetCell) -> str:
        return " ".join(self._value(sheet, cell).split())


def _summary(sheet: SheetCells, places: Sequence[tuple[int, int]]) -> str:
    facts = [counted(len(places), "filled cells")]
    if hidden := sum(row in sheet.hidden_rows or column in sheet.hidden_columns for row, column in places):
        facts.append(f"{hidden:,} hidden")
    if _WHOLE_CELLS < len(places) <= _SUMMED_CELLS:
        values = (cell.value for place in places if (cell := sheet.at(*place)))
        if numbers := [one for one in values if isinstance(one, int | float) and not isinstance(one, bool)]:
            extremes = f"from {min(numbers):.15g} to {max(numbers):.15g}"
            facts.append(f"{counted(len(numbers), 'numbers')} {extremes}, sum {sum(numbers, 0.0):.15g}")
    return "; ".join(facts)


def _remark(untraced: Untraced) -> str:
    return _REMARKS[untraced.obstacle].format(formula_code(untraced.text), formula_code("=" + untraced.definition))
