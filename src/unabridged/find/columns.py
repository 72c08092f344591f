"""Chooses the columns that an excerpt of a wide row shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain

#: A row of no more columns is shown whole.
NARROW_COLUMNS = 10
CELL_CHARS = 40
_MOST_COLUMNS = 20
_ROW_CHARS = 240
_LABELS, _NEIGHBOURS, _LAST = 3, 2, 2


def chosen_columns(cells: Sequence[str], matched: Sequence[int]) -> list[int]:
    """The places of the cells that matter most, in order. A wide row's empty cells are never among them."""
    if len(cells) <= NARROW_COLUMNS:
        return list(range(len(cells)))
    chosen: list[int] = []
    room = _ROW_CHARS
    for at in dict.fromkeys(_by_importance(cells, matched)):
        room -= min(len(cells[at]), CELL_CHARS)
        if room < 0 or len(chosen) == _MOST_COLUMNS:
            break
        chosen.append(at)
    return sorted(chosen)


def _by_importance(cells: Sequence[str], matched: Sequence[int]) -> Iterator[int]:
    """The match, the row's labels, other matches, the neighbours, the last cells (totals, the latest), and the rest.

    A row may cross several tables. So the label before the match counts too, and the figures up to the next come first.
    """
    filled = [at for at, cell in enumerate(cells) if cell.strip()]
    labels = [at for at in filled if _is_label(cells[at])]
    match = matched[0] if matched else 0
    centre, own = bisect_left(filled, match), bisect_right(labels, match)
    ranks = range(max(centre - _MOST_COLUMNS, 0), min(centre + _MOST_COLUMNS, len(filled)))
    nearest = [filled[rank] for rank in sorted(ranks, key=lambda rank: abs(rank - centre))]
    names = [*filled[:1], *labels[own - 1 : own], *labels[:_LABELS]]
    rest = sorted(nearest, key=lambda at: bisect_right(labels, at) != own)
    return chain(matched[:1], names, matched, nearest[: 2 * _NEIGHBOURS + 1], filled[-_LAST:], rest)


def _is_label(cell: str) -> bool:
    """Whether a cell is a name, and no figure with a unit."""
    return sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell))
