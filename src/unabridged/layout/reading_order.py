"""Finds the reading order of a page's lines and tables.

The page is cut into bands; bands that share a gutter are cut into columns; and so on within each. The place of things
decides. The order of drawing only settles what their places leave open.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter, ne

from unabridged.layout import rows
from unabridged.layout.geometry import Line, median
from unabridged.layout.markers import MARKER, ends_clause
from unabridged.layout.tables import TableCandidate
from unabridged.model import Rectangle
from unabridged.titles import CAPTION

#: The part of a line that no neighbour overlaps, in ems above and below its baseline.
_ASCENT, _DESCENT = 0.65, 0.1
#: White space of this many ems across the page may end a set of columns.
_BREAK = 1.2
#: A column may start this many ems above the one beside it.
_HEAD_START = 3
#: A subheading has this many lines at most, and the text beside one is that many times as wide.
_MOST_HEAD_LINES, _WIDER_THAN_HEAD = 3, 1.5
#: A title's type is this many times the body's. Sizes that differ by less than that factor are the same.
_TITLE_SCALE, _SAME_SIZE = 1.3, 1.1
#: The lines of one text lie within this many ems of each other, from baseline to baseline.
_STACKED = 1.6
#: On a page with fewer lines, such as a slide, the usual size is that of most words.
_FEW_LINES = 20
#: Past these, text is read row by row.
_MOST_DEPTH, _MOST_GUTTERS, _MOST_STRETCHES = 12, 12, 60


class Fragment:
    """A piece of a line, or a table. On a right-to-left page, `left` and `right` are mirrored."""

    __slots__ = ("bottom", "content", "drawn", "left", "right", "top")

    def __init__(
        self, left: float, top: float, right: float, bottom: float, drawn: int, content: Line | TableCandidate | None
    ) -> None:
        self.left, self.right = left, right
        self.top, self.bottom = top, bottom
        self.drawn = drawn  # its place in the order of drawing; -1 for a table
        self.content = content  # None for a figure, which only takes up room


Band = list[Fragment]
Stretch = tuple[float, float]
_STRETCH = attrgetter("left", "right")


def columns(
    lines: Sequence[Line],
    tables: Sequence[TableCandidate],
    figures: Sequence[Rectangle] = (),
    *,
    mirrored: bool = False,
) -> list[list[Fragment]]:
    """The page's columns in reading order. The items of each are read from the top down."""
    items = [
        Fragment(*p.box, drawn, p)
        if p.styles[0].formula and p.display
        else Fragment(p.left, p.baseline - _ASCENT * p.size, p.right, p.baseline + _DESCENT * p.size, drawn, p)
        for drawn, p in rows.pieces(lines)
    ]
    items += [Fragment(*table.box, -1, table) for table in tables]
    items += [Fragment(*box, -1, None) for box in figures]
    if mirrored:
        for item in items:
            item.left, item.right = -item.right, -item.left
    counted = lines if len(lines) >= _FEW_LINES else [line for line in lines for _ in line.words]
    em = median([line.size for line in counted]) if lines else 1
    found = ([item for item in column if item.content] if figures else column for column in _ordered(items, em, 0))
    return list(filter(None, found))


def _ordered(items: Sequence[Fragment], em: float, depth: int) -> Iterator[list[Fragment]]:
    bands = _bands(items)
    done = 0
    for start, stop in _runs(bands, em) if depth < _MOST_DEPTH else ():
        if (gutter := _gutter(bands[start:stop], em)) is None:
            continue
        head = start
        while head > done and _leads_into(bands[head - 1], bands[head], gutter, em):
            head -= 1
        while head < start and _belongs_above(bands[done : start + 1], head - done, gutter, em):
            head += 1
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


def _bands(items: Sequence[Fragment]) -> list[Band]:
    """Groups the items into bands, which no horizontal cut can part."""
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
    """The runs of bands that leave some gutter open, each as a start and a stop index."""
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
    """Whether the last band is a short line that stands apart under the columns, and so heads what follows them."""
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
        if (left - start >= _NARROWEST_COLUMN * em and _are_columns(first, second, em)) or _is_aside(first, second, em):
            return (left + right) / 2
    return None


def _leads_into(band: Band, below: Band, gutter: float, em: float) -> bool:
    margin = rows.LEAST_GUTTER * em / 2
    if any(item.left < gutter + margin and item.right > gutter - margin for item in band):
        return False
    # What lies above the first column alone is read first either way.
    return all(item.right < gutter for item in band) or _space(band, below) < _HEAD_START * em or len(band) == 1


def _belongs_above(bands: Sequence[Band], at: int, gutter: float, em: float) -> bool:
    """Whether a band over the second column alone is the rest of a title across the page, or of a picture's caption."""
    line = bands[at][0].content
    if not isinstance(line, Line) or any(item.left < gutter for item in bands[at]):
        return False
    above = bands[at - 1][-1].content if at else None
    if isinstance(above, Line) and line.baseline - above.baseline < _STACKED * max(line.size, above.size):
        return _is_same_size(line, above) or bands[at - 1][0].left > gutter
    over = _flat(bands[at:-1])
    return bool(CAPTION.match(line.text)) and not _has_table(over) and all(item.left > gutter for item in over)


def _sections(bands: list[Band], gutter: float, em: float) -> list[list[Band]]:
    """Cuts columns into sections that are read one after another, where white space crosses all of them."""
    first, second = _sides(_flat(bands), gutter)
    spaces = [at for at in range(1, len(bands)) if _space(bands[at - 1], bands[at]) > _BREAK * em]
    if not spaces:
        return [bands]
    if _are_side_heads(_cut(bands, spaces), gutter):
        return _cut(bands, spaces)
    if _is_masthead(bands[: spaces[0]], gutter, em):
        return _cut(bands, spaces[:1])
    crossings = _count_crossings(first, second)
    if crossings < 2 or 3 * crossings > len(bands) + 3:
        return [bands]
    # All above a cut was drawn, column by column, before all below.
    drawn = [[item.drawn for item in band if item.drawn >= 0] for band in bands]
    latest = list(accumulate((max(each, default=-1) for each in drawn), max))
    earliest = list(accumulate((min(each, default=latest[-1]) for each in reversed(drawn)), min))[::-1]
    cuts = [at for at in spaces if 0 <= latest[at - 1] < earliest[at]]
    # Subheadings side by side stay with what they head.
    return _cut(bands, [at for start, at in pairwise([0, *cuts]) if not _ends_with_heads(bands, start, at, gutter)])


def _cut(bands: list[Band], cuts: Sequence[int]) -> list[list[Band]]:
    return [bands[start:stop] for start, stop in pairwise([0, *cuts, len(bands)])]


def _ends_with_heads(bands: Sequence[Band], start: int, stop: int, gutter: float) -> bool:
    """Whether the bands from `start` to `stop` are no more than the subheadings of those that follow."""
    if stop - start > _MOST_HEAD_LINES:
        return False
    first, second = _sides(_flat(bands[start : stop + _MOST_HEAD_LINES]), gutter)
    return _are_headed(_rows(first), _rows(second), or_bold=True)


def _are_side_heads(sections: Sequence[Sequence[Band]], gutter: float) -> bool:
    """Whether in each section a few words stand level with the start of a wider text, which they head."""
    styles = set()
    for section in sections:
        first, second = _sides(_flat(section), gutter)
        if not (first and second) or _has_table(first) or len(first) > _MOST_HEAD_LINES:
            return False
        is_level = first[0].top < second[0].bottom and second[0].top < first[0].bottom
        if not is_level or _width(second) < _WIDER_THAN_HEAD * _width(first):
            return False
        styles |= {(round(line.size), line.styles[0].bold) for line in _rows(first)}
    return len(styles) == 1


def _is_masthead(bands: Sequence[Band], gutter: float, em: float) -> bool:
    """Whether the first bands have a name and a title in large type, which are not a pair of subheadings."""
    items = _flat(bands)
    if len(bands) > _MOST_HEAD_LINES or _has_table(items):
        return False
    one, other = map(_rows, _sides(items, gutter))
    is_large = all(line.size > _TITLE_SCALE * em for line in (*one, *other))
    return bool(one and other) and is_large and not _are_a_pair(one[0], other[0])


def _sides(items: Sequence[Fragment], gutter: float) -> tuple[list[Fragment], list[Fragment]]:
    return [item for item in items if item.left < gutter], [item for item in items if item.left >= gutter]


def _space(above: Band, below: Band) -> float:
    return below[0].top - max([item.bottom for item in above])


def _flat(bands: Sequence[Band]) -> list[Fragment]:
    return [item for band in bands for item in band]


# Gutters: whether the two sides of a gap are read one after the other, or row by row.

#: In ems: what is narrower is a strip of bullets or numbers; and what is as wide as that may be prose.
_NARROWEST_COLUMN, _NARROWEST_PROSE = 4, 9
#: A line of prose has this many characters, and fills this share of its column.
_PROSE_CHARACTERS, _FULL = 16, 0.7
#: Prose that has a margin beside it is this many ems wide, and has that many lines in mid-sentence.
_WIDE_PROSE, _LEAST_WRAPPED = 24, 2
#: A line that was wrapped fills this share of such a column.
_WRAPPED = 0.85
#: The text of a box starts within this many ems under its subheading. A gap of that many ems parts cells.
_HEAD_REACH, _CELL_GAP = 6, 2
#: Baselines this many points apart are one.
_SAME_BASELINE = 1.0


def _are_columns(first: Sequence[Fragment], second: Sequence[Fragment], em: float) -> bool:
    """Whether the two sides of a gap are columns, rather than labels and their values, or entries and their pages."""
    if _has_table(first) or _has_table(second):
        return True
    if _width(second) < _NARROWEST_COLUMN * em:
        return False
    one, other = _rows(first), _rows(second)
    if max(len(one), len(other)) < 2:
        return False
    if 2 * sum(line.words[-1].endswith(":") for line in one) > len(one):
        return False
    if _is_prose(one, _width(first), em) and _is_prose(other, _width(second), em):
        return True
    if (_is_centred(one, em) and _is_centred(other, em)) or _are_headed(one, other):
        return True
    if _count_crossings(first, second) <= max(1, min(len(one), len(other)) // 3):
        return True
    beside = [item for item in first if item.top < other[-1].baseline]
    if len(other) > 1 and _count_crossings(beside, second) == 1 and len(_rows(beside)) > 1:  # as in a letterhead
        return True
    heights = {round(line.baseline / _SAME_BASELINE) + step for line in one for step in (-1, 0, 1)}
    aligned = sum(round(line.baseline / _SAME_BASELINE) in heights for line in other)
    fewest = min(len(one), len(other))
    return 3 * aligned < fewest if fewest > 2 else not aligned and _is_between(one, other)


def _are_headed(one: Sequence[Line], other: Sequence[Line], *, or_bold: bool = False) -> bool:
    """Whether both sides start with a subheading, which is in line with the text under it and differs from it in size.

    Bold type is enough only for what is known to be columns, since the header of a table is bold too.
    """
    if not (one and other and _are_a_pair(one[0], other[0])):
        return False
    for head, *rest in (one, other):
        below = [
            line
            for line in rest[:_MOST_HEAD_LINES]
            if not _is_same_size(line, head) or (or_bold and head.styles[0].bold > line.styles[0].bold)
        ]
        is_field = any(word.endswith(":") for word in head.words[:-1])
        if is_field or not below or not _is_in_line(head, below[0]):
            return False
    return True


def _are_a_pair(one: Line, other: Line) -> bool:
    return _is_same_size(one, other) and abs(one.baseline - other.baseline) < _DESCENT * one.size + _SAME_BASELINE


def _is_same_size(one: Line, other: Line) -> bool:
    return 1 / _SAME_SIZE < one.size / other.size < _SAME_SIZE


def _is_in_line(head: Line, line: Line) -> bool:
    """Whether a line starts under a subheading, give or take a bullet's indent. Several may share a row."""
    overlaps = line.left < head.right and head.left < line.right
    return overlaps and any(map(str.isalpha, line.text)) and line.baseline - head.baseline < _HEAD_REACH * head.size


def _is_between(one: Sequence[Line], other: Sequence[Line]) -> bool:
    """Whether one side is a single line, which stands between the first and the last of the other."""
    few, many = sorted((one, other), key=len)
    return len(few) == 1 and many[0].baseline < few[0].baseline < many[-1].baseline


def _is_aside(strip: Sequence[Fragment], body: Sequence[Fragment], em: float) -> bool:
    """Whether the strip mostly stands beside the middle of sentences, as notes in the margin do."""
    if (width := _width(body)) < _WIDE_PROSE * em or _has_table(strip) or _has_table(body):
        return False
    notes = [item.content for item in strip if isinstance(item.content, Line)]
    if any(MARKER.match(f"{note.words[0]} A") or not any(map(str.isalnum, note.words[0])) for note in notes):
        return False
    lines = _rows(body)
    wrapped = {
        round(below.baseline / em)
        for above, below in pairwise(lines)
        if above.right - above.left > _WRAPPED * width
        and above.widest_gap < _CELL_GAP * em
        and not ends_clause(above.words[-1])
    }
    if lines[0].words[0][0].islower() and len(notes) == 1:
        wrapped.add(round(lines[0].baseline / em))
    beside = sum(round(note.baseline / em) in wrapped for note in notes)
    return 2 * beside >= len(notes) and len(wrapped) >= _LEAST_WRAPPED and _width(strip) < width / 2


def _is_prose(lines: Sequence[Line], width: float, em: float) -> bool:
    least = min(_FULL * width, 2 * _NARROWEST_PROSE * em)
    full = [line for line in lines if line.right - line.left >= least and len(line.text) >= _PROSE_CHARACTERS]
    return width >= _NARROWEST_PROSE * em and len(full) >= max(2, len(lines) / 2)


def _is_centred(lines: Sequence[Line], em: float) -> bool:
    middles = [(line.left + line.right) / 2 for line in lines]
    starts = [line.left for line in lines]
    return len(lines) > 2 and max(middles) - min(middles) < em / 2 and max(starts) - min(starts) > em


def _count_crossings(first: Sequence[Fragment], second: Sequence[Fragment]) -> int:
    """How often the drawing goes from one side to the other."""
    drawn = [(item.drawn, side) for side, items in enumerate((first, second)) for item in items if item.drawn >= 0]
    sides = [side for _, side in sorted(drawn)]
    return sum(map(ne, sides, sides[1:]))


def _has_table(items: Sequence[Fragment]) -> bool:
    return -1 in [item.drawn for item in items]


def _rows(items: Sequence[Fragment]) -> list[Line]:
    return rows.joined([item.content for item in items if isinstance(item.content, Line)])


def _width(items: Sequence[Fragment]) -> float:
    return max([item.right for item in items]) - min([item.left for item in items])
