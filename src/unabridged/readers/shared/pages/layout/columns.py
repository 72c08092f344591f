"""Reading order. The page is cut into bands; bands that share a gutter are cut into columns; and so on within each.

The place of things decides. The order of drawing only settles what their places leave open.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from unabridged.model import Table
from unabridged.readers.shared.pages.geometry import Line
from unabridged.readers.shared.pages.layout import rows

#: The part of a line that no neighbour overlaps, in ems above and below its baseline.
_ASCENT, _DESCENT = 0.65, 0.1
#: In ems: what is narrower is a strip of bullets or numbers; and what is as wide as that may be prose.
_NARROWEST_COLUMN, _NARROWEST_PROSE = 4, 9
#: A line of prose has this many characters, and fills this share of its column.
_PROSE_CHARACTERS, _FULL = 16, 0.7
#: White space of this many ems across the page may end a set of columns.
_BREAK = 1.2
#: A column may start this many ems above the one beside it.
_HEAD_START = 3
#: Baselines this many points apart are level.
_LEVEL = 1.0
#: Past these, text is read row by row.
_MOST_DEPTH, _MOST_GUTTERS = 12, 12


class Item(NamedTuple):
    """A piece of a line, or a table. On a right-to-left page, `left` and `right` are mirrored."""

    left: float
    top: float
    right: float
    bottom: float
    drawn: int  # its place in the order of drawing; -1 for a table
    content: Line | Table


Band = list[Item]
Stretch = tuple[float, float]


def columns(lines: Sequence[Line], tables: Sequence[Table], *, mirrored: bool = False) -> list[list[Item]]:
    """In reading order, runs of items that are each read from the top down."""
    items = [
        Item(p.starts[0], p.baseline - _ASCENT * p.size, p.ends[-1], p.baseline + _DESCENT * p.size, drawn, p)
        for drawn, line in enumerate(lines)
        for p in rows.pieces(line)
    ]
    items += [Item(*table.locator, -1, table) for table in tables if isinstance(table.locator, tuple)]
    if mirrored:
        items = [item._replace(left=-item.right, right=-item.left) for item in items]
    em = median([line.size for line in lines]) if lines else 1
    return [column for column in _ordered(items, em, 0) if column]


def _ordered(items: Sequence[Item], em: float, depth: int) -> Iterator[list[Item]]:
    plain: list[Band] = []  # bands that are not in columns
    for run in _runs(_bands(items), em):
        gutter = _gutter(run, em) if depth < _MOST_DEPTH else None
        if gutter is None:
            plain += run
            continue
        head = []
        while plain and _leads_into(plain[-1], head[-1] if head else run[0], gutter, em):
            head.append(plain.pop())
        yield _flat(plain)
        plain = []
        sections = _sections([*reversed(head), *run], gutter, em)
        if len(sections) > 1:
            for section in sections:
                yield from _ordered(_flat(section), em, depth + 1)
        else:
            for side in _sides(_flat(sections[0]), gutter):
                yield from _ordered(side, em, depth + 1)
    yield _flat(plain)


def _bands(items: Sequence[Item]) -> list[Band]:
    """Items that no level cut can part."""
    bands: list[Band] = []
    bottom = float("-inf")
    for item in sorted(items, key=attrgetter("top")):
        if item.top >= bottom or not bands:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.bottom)
    return bands


def _runs(bands: Sequence[Band], em: float) -> Iterator[list[Band]]:
    """Bands in succession that leave some gutter open."""
    run: list[Band] = []
    cover: list[Stretch] = []
    for band in bands:
        own = [(item.left, item.right) for item in band]
        both = _covered(cover + own, em) if len(cover) > 1 else []
        if any(cover[0][0] < left and right < cover[-1][1] for (_, left), (right, _) in pairwise(both)):
            run.append(band)
            cover = both
            continue
        yield from _without_lead_in(run, band, em)
        run, cover = [band], _covered(own, em)
    if run:
        yield run


def _without_lead_in(run: list[Band], after: Band, em: float) -> Iterator[list[Band]]:
    """A short line that stands apart under the columns is the heading of what follows them."""
    if len(run) > 2 and len(run[-1]) == 1 and _space(run[-2], run[-1]) > max(_BREAK * em, _space(run[-1], after)):
        yield run[:-1]
        yield run[-1:]
    elif run:
        yield run


def _covered(stretches: list[Stretch], em: float) -> list[Stretch]:
    cover: list[Stretch] = []
    for left, right in sorted(stretches):
        if cover and left - cover[-1][1] < rows.LEAST_GUTTER * em:
            cover[-1] = cover[-1][0], max(right, cover[-1][1])
        else:
            cover.append((left, right))
    return cover


def _gutter(run: Sequence[Band], em: float) -> float | None:
    items = _flat(run)
    if len(run) == 1 and len(items) <= 2 and all(item.drawn >= 0 for item in items):  # most runs are one row
        return None
    cover = _covered([(item.left, item.right) for item in items], em)
    if len(cover) > _MOST_GUTTERS:
        return None
    for (start, left), (right, _) in pairwise(cover):
        # Bullets and numbers belong with the text that follows them.
        if left - start >= _NARROWEST_COLUMN * em and _are_columns(*_sides(items, (left + right) / 2), em):
            return (left + right) / 2
    return None


def _are_columns(first: Sequence[Item], second: Sequence[Item], em: float) -> bool:
    """If not, they are labels and their values, entries and their pages, or the like."""
    if any(item.drawn < 0 for item in (*first, *second)):
        return True
    one, other = (rows.joined(i.content for i in side if isinstance(i.content, Line)) for side in (first, second))
    if max(len(one), len(other)) < 2 or _width(second) < _NARROWEST_COLUMN * em:
        return False
    if 2 * sum(line.words[-1].endswith(":") for line in one) > len(one):
        return False
    if _is_prose(one, _width(first), em) and _is_prose(other, _width(second), em):
        return True
    if _is_centred(one, em) and _is_centred(other, em):
        return True
    if _crossings(first, second) <= max(1, min(len(one), len(other)) // 3):
        return True
    heights = {round(line.baseline / _LEVEL) + step for line in one for step in (-1, 0, 1)}
    level = sum(round(line.baseline / _LEVEL) in heights for line in other)
    return min(len(one), len(other)) > 2 and 3 * level < min(len(one), len(other))


def _is_prose(lines: Sequence[Line], width: float, em: float) -> bool:
    full = sum(
        line.ends[-1] - line.starts[0] >= min(_FULL * width, 2 * _NARROWEST_PROSE * em)
        and len(" ".join(line.words)) >= _PROSE_CHARACTERS
        for line in lines
    )
    return width >= _NARROWEST_PROSE * em and full >= max(2, len(lines) / 2)


def _is_centred(lines: Sequence[Line], em: float) -> bool:
    middles = [(line.starts[0] + line.ends[-1]) / 2 for line in lines]
    starts = [line.starts[0] for line in lines]
    return len(lines) > 2 and max(middles) - min(middles) < em / 2 and max(starts) - min(starts) > em


def _crossings(first: Sequence[Item], second: Sequence[Item]) -> int:
    """How often the drawing goes from one side to the other."""
    drawn = sorted(
        (item.drawn, side) for side, items in enumerate((first, second)) for item in items if item.drawn >= 0
    )
    return sum(one[1] != other[1] for one, other in pairwise(drawn))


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
    crossings = _crossings(first, second)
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
    return below[0].top - max(item.bottom for item in above)


def _width(items: Sequence[Item]) -> float:
    return max(item.right for item in items) - min(item.left for item in items)


def _flat(bands: Sequence[Band]) -> list[Item]:
    return [item for band in bands for item in band]
