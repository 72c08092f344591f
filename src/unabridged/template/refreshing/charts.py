"""Turns a workbook's range into a chart's data, whether its series run down or across."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.model import ChartData, label_key
from unabridged.template.values.mapping import chart_of
from unabridged.template.values.model import Range, Scalar


def chart_from(cells: Range, old: ChartData) -> ChartData:
    rows = cells.rows
    if _has_series_in_rows([row[0] for row in rows[1:]], rows[0][1:], old):
        rows = list(zip(*rows, strict=True))
    head, *body = rows
    series = [(name, [row[column] for row in body]) for column, name in enumerate(head) if column]
    if cells.scale is None:
        data = chart_of([row[0] for row in body], series)
        _check_sizes(data, old)
        return data
    if not isinstance(scale := cells.scale, Decimal):
        raise UsageError('a chart takes one "scale". Give a number.')
    scaled = [(name, [x * scale if isinstance(x, Decimal) else x for x in points]) for name, points in series]
    return chart_of([row[0] for row in body], scaled)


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
