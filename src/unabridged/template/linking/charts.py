"""Links a report's charts to their ranges, by their values, their labels and the cells that they refer to."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Inventory
from unabridged.template.linking.blocks import Block, Wanted, find_blocks
from unabridged.template.linking.cells import CellIndex, Spot
from unabridged.template.linking.figures import Figure
from unabridged.template.linking.pieces import Entry, described, entries_for
from unabridged.template.linking.wording import LabelReader
from unabridged.template.model import ChartData, Element, Report
from unabridged.template.refreshing.linked import linked_chart
from unabridged.template.values.moves import Moves
from unabridged.template.values.ranges import read_linked_range
from unabridged.template.word import charts

#: A point is compared to this many significant digits, since programs store between 15 and 17.
_DIGITS = 12


def link_charts(
    report: Report, inventory: Inventory, index: CellIndex, labels: LabelReader, conventions: literals.Conventions
) -> dict[str, Entry]:
    """An entry for each chart: its range, or why it has none."""
    entries = {}
    for id, drawing in inventory.charts.items():
        try:
            data = report.chart(drawing)
        except UsageError as error:
            entries[id] = {"unlinked": str(error)}
            continue
        wanted = Wanted(
            {at: _figures(series.values) for at, series in enumerate(data.series)},
            [labels.read(str(category)) for category in data.categories],
            {at: labels.read(series.name) for at, series in enumerate(data.series)},
            labels.read(id.removeprefix("chart")),
            set(_references(report, drawing, index)),
        )
        entries[id] = _entry(data, wanted, index, conventions)
    return entries


def _entry(data: ChartData, wanted: Wanted, index: CellIndex, conventions: literals.Conventions) -> Entry:
    blocks, rivals = find_blocks(wanted, index)
    if rivals:
        return {"unlinked": "several ranges hold its values", "candidates": [described(one, index) for one in rivals]}
    candidates = [described(block, index) for block in blocks]
    if lost := [one.name for at, one in enumerate(data.series) if not any(at in block.tracks for block in blocks)]:
        return {"unlinked": f"no row or column holds the series {', '.join(map(repr, lost))}", "candidates": candidates}
    names = [str(category) for category in data.categories]
    for entry in entries_for(blocks, wanted, names, index, column_count=len(data.series), may_grow=True):
        for piece, block in zip(entry.get("pieces", [entry]), blocks, strict=True):
            piece.update(_rounding(block, wanted, index))
        with suppress(UsageError):
            if linked_chart(read_linked_range(entry, index.book, Moves()), data, conventions)[0] == data:
                return entry
    return {"unlinked": "the range with its values has other periods, gaps or signs", "candidates": candidates}


def _figures(points: Sequence[float | None]) -> list[Figure | None]:
    """A series' points, as figures that are rounded to the most decimals that any of them has."""
    numbers = [Decimal(f"{point or 0:.{_DIGITS}g}").normalize() for point in points]
    exponent = min(0, *(int(number.as_tuple().exponent) for number in numbers))
    return [
        Figure(
            float(abs(one)),
            10.0 ** max(exponent, one.adjusted() - _DIGITS + 2),
            one < 0,
            len(one.as_tuple().digits),
            "plain",
        )
        if one
        else None
        for one in numbers
    ]


def _rounding(block: Block, wanted: Wanted, index: CellIndex) -> Entry:
    """The decimals of each series that shows its cells rounded."""
    decimals: list[int | None] = []
    for column, track in block.tracks.items():
        pairs = zip(wanted.columns[column], block.lines, strict=True)
        steps = [
            figure.step
            for figure, line in pairs
            if figure and figure.digits < _DIGITS - 2
            for stored in [index.numbers[track.spot(line)]]
            if not any(figure.is_exactly(stored, scale) for scale in figure.scales)
        ]
        decimals.append(-Decimal(str(min(steps))).adjusted() if steps else None)
    return {} if set(decimals) == {None} else {"decimals": decimals[0] if len(set(decimals)) == 1 else decimals}


def _references(report: Report, drawing: Element, index: CellIndex) -> Iterator[Spot]:
    """The cells that a chart's formulas name, in the sheets of those names."""
    sheets = {sheet.name.lower(): number for number, sheet in enumerate(index.book.sheets)}
    for title, row, column in charts.referred_cells(report, drawing):
        if title in sheets:
            yield Spot(sheets[title], row, column)
