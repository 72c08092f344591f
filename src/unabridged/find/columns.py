"""Chooses the columns that an excerpt of a wide row shows."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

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
    chosen, room = [], _ROW_CHARS
    for at in dict.fromkeys(_by_importance(cells, matched)):
        room -= min(len(cells[at]), CELL_CHARS)
        if room < 0 or len(chosen) == _MOST_COLUMNS:
            break
        chosen.append(at)
    return sorted(chosen)


def _by_importance(cells: Sequence[str], matched: Sequence[int]) -> Iterator[int]:
    """The match, the row's labels, other matches, the neighbours, the last cells (totals, the latest), and the rest."""
    filled = [at for at, cell in enumerate(cells) if cell.strip()]
    labels = islice((at for at in filled if _is_label(cells[at])), _LABELS)
    centre = sum(at < matched[0] for at in filled) if matched else 0
    nearest = [filled[rank] for rank in sorted(range(len(filled)), key=lambda rank: abs(rank - centre))[:_MOST_COLUMNS]]
    return chain(matched[:1], filled[:1], labels, matched, nearest[: 2 * _NEIGHBOURS + 1], filled[-_LAST:], nearest)


def _is_label(cell: str) -> bool:
    """Whether a cell is a name, and no figure with a unit."""
    return sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell))
