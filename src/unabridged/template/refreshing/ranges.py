"""Turns a range that is given by its address into a table's rows or a chart's data."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from unabridged.errors import UsageError
from unabridged.tables.amounts import is_nil
from unabridged.template import literals
from unabridged.template.model import ChartData, label_key
from unabridged.template.values.mapping import chart_of, negated, scaled_row
from unabridged.template.values.model import Pieces, Range, Scalar

_Rows = Sequence[Sequence[Scalar]]


def rows_from(cells: Range | Pieces) -> _Rows:
    """A range as a table's rows. Pieces stand side by side, or else one under another."""
    pieces = [cells] if isinstance(cells, Range) else cells.ranges
    is_beside = _is_beside([piece.rows for piece in pieces])
    is_turned = isinstance(cells, Pieces) and cells.is_turned
    blocks = []
    for at, piece in enumerate(pieces):
        rows = _turned(piece.rows) if piece.is_turned != is_turned else piece.rows
        blocks.append([_scaled(row, piece, has_label=not at or is_beside == is_turned) for row in rows])
    return _joined(blocks, is_beside != is_turned)


def _scaled(row: Sequence[Scalar], source: Range, *, has_label: bool) -> list[Scalar]:
    """A row with its range's scale and sign, which spare its label."""
    has_label &= len(row) > 1
    if source.is_negated:
        row = [negated(cell) if isinstance(cell, Decimal) and at >= has_label else cell for at, cell in enumerate(row)]
    if has_label or not isinstance(source.scale, Decimal):
        return scaled_row(row, source.scale)
    return scaled_row(["", *row], source.scale)[1:]


def _turned(rows: _Rows) -> _Rows:
    return list(zip(*rows, strict=True))


def _is_beside(blocks: Sequence[_Rows]) -> bool:
    """Whether pieces stand side by side: they are as high as each other, and if as wide too, higher than wide."""
    heights, widths = {len(rows) for rows in blocks}, {len(rows[0]) for rows in blocks}
    return len(heights) == 1 and (len(widths) > 1 or max(heights) >= max(widths))


def _joined(blocks: Sequence[_Rows], is_beside: bool) -> _Rows:
    if len({len(rows) if is_beside else len(rows[0]) for rows in blocks}) > 1:
        raise UsageError("the pieces differ in both height and width. Give them the same rows, or the same columns.")
    if is_beside:
        return [[cell for part in parts for cell in part] for parts in zip(*blocks, strict=True)]
    return [row for rows in blocks for row in rows]


def chart_from(cells: Range | Pieces, old: ChartData) -> ChartData:
    """A range as a chart's data, whether its series run down or across."""
    if isinstance(cells, Pieces):
        data, is_scaled = _chart_from_pieces(cells.ranges), any(piece.scale for piece in cells.ranges)
    else:
        rows, is_scaled = cells.rows, cells.scale is not None
        if cells.is_turned or _has_series_in_rows([row[0] for row in rows[1:]], rows[0][1:], old):
            rows = _turned(rows)
        (_, *categories), *series = _turned(rows)
        data = chart_of(categories, [(name, _points(points, cells)) for name, *points in series])
    if not is_scaled:
        _check_sizes(data, old)
    return data


def _chart_from_pieces(pieces: Sequence[Range]) -> ChartData:
    """The first piece has the categories. Each row or column of the others is a series, perhaps after its name."""
    first = pieces[0].rows
    if min(len(first), len(first[0])) > 1:
        raise UsageError("a chart's first piece is its categories. Give one row or one column.")
    categories = [cell for row in first for cell in row]
    lines = [
        (line, piece)
        for piece in pieces[1:]
        for is_across in [len(piece.rows) == 1 or (len(first) == 1 and len(piece.rows[0]) > 1)]
        for line in (piece.rows if is_across else _turned(piece.rows))
    ]
    if all(
        len(line) == len(categories) and isinstance(line[0], str) and _points(line[:1], piece) != [None]
        for line, piece in lines
    ):
        del categories[0]  # the corner
    count = len(categories)
    return chart_of(
        categories,
        [
            (line[0], _points(line[1:], piece)) if len(line) == count + 1 else ("", _points(line, piece))
            for line, piece in lines
        ],
    )


def _points(cells: Sequence[Scalar], source: Range) -> list[Scalar | None]:
    if not isinstance(source.scale, Decimal | None):
        raise UsageError('a chart takes one "scale". Give a number.')
    factor = (source.scale or 1) * (-1 if source.is_negated else 1)
    return [cell * factor if isinstance(cell, Decimal) else None if is_gap(cell) else cell for cell in cells]


def is_gap(cell: Scalar) -> bool:
    """Whether a cell is empty, or holds a dash in a figure's place."""
    return isinstance(cell, str) and (not cell.strip() or is_nil(cell.strip()))


def _has_series_in_rows(left: Sequence[Scalar], top: Sequence[Scalar], old: ChartData) -> bool:
    """Whether the left edge names the series. The first test that tells the edges apart decides; without one, no."""
    names = [series.name for series in old.series]
    are_figures = _are_figures(old.categories) and not _are_figures(names)

    def fit(as_names: Sequence[Scalar], as_categories: Sequence[Scalar]) -> tuple[int, int, bool, bool]:
        is_like = are_figures and _are_figures(as_categories) and not _are_figures(as_names)
        return _shared(as_names, names), _shared(as_categories, old.categories), is_like, _reworded(as_names, names)

    return fit(left, top) > fit(top, left)


def _shared(labels: Iterable[object], others: Iterable[object]) -> int:
    return len(set(map(_key, labels)) & set(map(_key, others)) - {""})


def _reworded(labels: Sequence[object], names: Sequence[str]) -> bool:
    """Whether each label is a name with words added or left out, as "Fares ($m)" is for "Fares"."""
    olds = [words for name in names if (words := _words(name))]
    news = map(_words, labels)
    return len(labels) == len(olds) and all(new and any(old <= new or new <= old for old in olds) for new in news)


def _words(label: object) -> set[str]:
    return set(re.findall(r"\w+", _key(label)))


def _key(label: object) -> str:
    return f"{float(label):.15g}" if isinstance(label, Decimal | float) else label_key(str(label))


def _are_figures(labels: Iterable[object]) -> bool:
    """Whether all are numbers, dates or periods."""
    return all(not isinstance(label, str) or literals.is_one(label) for label in labels)


def _check_sizes(new: ChartData, old: ChartData) -> None:
    if len(new.series) != len(old.series):  # the chart refuses that
        return
    for series, before in zip(new.in_order_of(old), old.series, strict=True):
        olds, news = ([Decimal(point) for point in one.values if point] for one in (before, series))
        try:
            literals.check_median(olds, news)
        except UsageError as error:
            raise UsageError(f"series {series.name!r}: {error}") from None
