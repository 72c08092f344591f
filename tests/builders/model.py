"""Blocks and parts made by hand, for the steps after a reader."""

from unabridged import addresses
from unabridged.model import Cell, Grid, Paragraph, PartKind, PartPlan, Table
from unabridged.render.markdown import Renderer, joined
from unabridged.render.view import View
from unabridged.render.window import Pager
from unabridged.render.workbook import References


def markdown_of(*blocks, **view):
    return "".join(joined(Renderer(View(**view)).all_pieces(blocks)))


def table(*rows, **fields):
    def cell(column, content):
        return Cell([Paragraph(content)] if isinstance(content, str) else content, column)

    return Table([[cell(*entry) for entry in enumerate(row)] for row in rows], **fields)


def grid(rows, first=1, sheet="Orders", **fields):
    numbers, columns = range(first, first + len(rows)), range(1, len(rows[0]) + 1)
    return Grid(sheet=sheet, numbers=numbers, columns=columns, rows=rows, cells=list, **fields)


class FakePart:
    label = ""
    document = None

    def __init__(self, name, blocks, kind=PartKind.BODY):
        self.name = self.address = name
        self.kind = kind
        self._blocks = list(addresses.assign(blocks, PartPlan(name, kind, list)))
        self.blocks_read = 0

    def blocks(self):
        for block in self._blocks:
            self.blocks_read += 1
            yield block


def window_of(parts, at=None, cursor=None, max_chars=8000, max_lines=200, **view):
    """From a new pager each time, as each run of the command line has."""
    return Pager("file", "identity", parts, list, lambda: References([], {})).window(
        at, cursor, View(**view), max_chars, max_lines
    )
