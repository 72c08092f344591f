"""Reading order. The page is cut into bands; bands that share a gutter are cut into columns; and so on within each.

The place of things decides. The order of drawing only settles what their places leave open.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter

from unabridged.layout import rows
from unabridged.layout.geometry import Line, median
from unabridged.layout.gutters import (
    NARROWEST_COLUMN,
    Item,
    are_columns,
    count_crossings,
    is_aside,
)
from unabridged.layout.tables import Draft

#: The part of a line that no neighbour overlaps, in ems above and below its baseline.
_ASCENT, _DESCENT = 0.65, 0.1
#: White space of this many ems across the page may end a set of columns.
_BREAK = 1.2
#: A column may start this many ems above the one beside it.
_HEAD_START = 3
#: Past these, text is read row by row.
_MOST_DEPTH, _MOST_GUTTERS, _MOST_STRETCHES = 12, 12, 60


Band = list[Item]
Stretch = tuple[float, float]
_STRETCH = attrgetter("left", "right")


def columns(lines: Sequence[Line], tables: Sequence[Draft], *, mirrored: bool = False) -> list[list[Item]]:
    """In reading order, runs of items that are each read from the top down."""
    items = [
        Item(p.left, p.baseline - _ASCENT * p.size, p.right, p.baseline + _DESCENT * p.size, drawn, p)
        for drawn, p in rows.pieces(lines)
    ]
    items += [Item(*table.box, -1, table) for table in tables]
    if mirrored:
        for item in items:
            item.left, item.right = -item.right, -item.left
    em = median([line.size for line in lines]) if lines else 1
    return [column for column in _ordered(items, em, 0) if column]


def _ordered(items: Sequence[Item], em: float, depth: int) -> Iterator[list[Item]]:
    bands = _bands(items)
    done = 0
    for start, stop in _runs(bands, em) if depth < _MOST_DEPTH else ():
        if (gutter := _gutter(bands[start:stop], em)) is None:
            continue
        head = start
        while head > done and _leads_into(bands[head - 1], bands[head], gutter, em):
            head -= 1
        yield _flat(bands[done:head])
        done = stop
        sections = _sections(bands[head:stop], gutter, em)
        if len(sections) > 1:
            for section in sections:
                yield from _ordered(_flat(section), em, depth + 1)
        else:
            for side in _sides(_flat(sections[0]), gutter):
                yield from _ordered(side, em, depth + 1)
    yield _flat(bands[done:])


def _bands(items: Sequence[Item]) -> list[Band]:
    """Items that no level cut can part."""
    bands: list[Band] = []
    bottom = float("-inf")
    for item in sorted(items, key=attrgetter("top")):
        if item.top >= bottom or not bands:
            bands.append([item])
        else:
            bands[-1].append(item)
        if item.bottom > bottom:
            bottom = item.bottom
    return bands


def _runs(bands: Sequence[Band], em: float) -> Iterator[tuple[int, int]]:
    """Where bands in succession leave some gutter open: the first of them, and the one after the last."""
    stop = 0
    for start, band in enumerate(bands):
        if len(band) == 1 or start < stop:
            continue
        cover, stop = _covered(list(map(_STRETCH, band)), em), start + 1
        while stop < len(bands) and 1 < len(cover) <= _MOST_STRETCHES:
            wider = _covered([*cover, *map(_STRETCH, bands[stop])], em)
            if not _leaves_open(wider, cover):
                break
            cover, stop = wider, stop + 1
        if len(cover) > 1:
            yield start, stop - (stop < len(bands) and _ends_with_lead_in(bands[start:stop], bands[stop], em))


def _leaves_open(wider: list[Stretch], cover: list[Stretch]) -> bool:
    """Whether `wider` still has a gap between the ends of `cover`."""
    start, end = cover[0][0], cover[-1][1]
    return wider == cover or any(start < left and right < end for (_, left), (right, _) in pairwise(wider))


def _ends_with_lead_in(run: Sequence[Band], after: Band, em: float) -> bool:
    """A short line that stands apart under the columns is the heading of what follows them."""
    return len(run) > 2 and len(run[-1]) == 1 and _space(run[-2], run[-1]) > max(_BREAK * em, _space(run[-1], after))


def _covered(stretches: list[Stretch], em: float) -> list[Stretch]:
    cover: list[Stretch] = []
    least = rows.LEAST_GUTTER * em
    for left, right in sorted(stretches):
        if not cover or left - cover[-1][1] >= least:
            cover.append((left, right))
        elif right > cover[-1][1]:
            cover[-1] = cover[-1][0], right
    return cover


def _gutter(run: Sequence[Band], em: float) -> float | None:
    band = run[0]
    if len(run) == 1 and len(band) <= 2 and band[0].drawn >= 0 and band[-1].drawn >= 0:  # a row of two pieces
        return None
    items = _flat(run)
    cover = _covered(list(map(_STRETCH, items)), em)
    if len(cover) > _MOST_GUTTERS:
        return None
    for (start, left), (right, _) in pairwise(cover):
        first, second = _sides(items, (left + right) / 2)
        # Bullets and numbers belong with the text that follows them.
        if (left - start >= NARROWEST_COLUMN * em and are_columns(first, second, em)) or is_aside(first, second, em):
            return (left + right) / 2
    return None


def _leads_into(band: Band, below: Band, gutter: float, em: float) -> bool:
    margin = rows.LEAST_GUTTER * em / 2
    if any(item.left < gutter + margin and item.right > gutter - margin for item in band):
        return False
    # What lies above the first column alone is read first either way.
    return all(item.right < gutter for item in band) or _space(band, below) < _HEAD_START * em or len(band) == 1


def _sections(bands: list[Band], gutter: float, em: float) -> list[list[Band]]:
    """Cut where white space crosses all columns, and all above it was drawn, column by column, before all below."""
    first, second = _sides(_flat(bands), gutter)
    drawn = [[item.drawn for item in band if item.drawn >= 0] for band in bands]
    crossings = count_crossings(first, second)
    if crossings < 2 or 3 * crossings > len(bands) + 3:
        return [bands]
    latest = list(accumulate((max(each, default=-1) for each in drawn), max))
    earliest = list(accumulate((min(each, default=latest[-1]) for each in reversed(drawn)), min))[::-1]
    cuts = [
        at
        for at in range(1, len(bands))
        if 0 <= latest[at - 1] < earliest[at] and _space(bands[at - 1], bands[at]) > _BREAK * em
    ]
    return [bands[start:stop] for start, stop in pairwise([0, *cuts, len(bands)])]


def _sides(items: Sequence[Item], gutter: float) -> tuple[list[Item], list[Item]]:
    return [item for item in items if item.left < gutter], [item for item in items if item.left >= gutter]


def _space(above: Band, below: Band) -> float:
    return below[0].top - max([item.bottom for item in above])


def _flat(bands: Sequence[Band]) -> list[Item]:
    return [item for band in bands for item in band]
