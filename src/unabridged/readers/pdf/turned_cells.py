"""Sets upright the text that is turned on end or slanted in a table's cells, as column headings often are.

Each such text gets a stand-in: an upright line, as narrow as its column, at its foot. Those that a table takes
replace their text. The rest, such as the labels of a chart's axis, stay as they are.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import inf
from operator import attrgetter
from typing import NamedTuple

from unabridged.layout import rows
from unabridged.layout.geometry import Line, Rule, TextLayer, TextStyle, WordIndex, middle_of
from unabridged.layout.tables import TableCandidate, find_tables
from unabridged.layout.tables.rules import SNAP, between, grid_boxes, joined, lattices
from unabridged.model import Rectangle
from unabridged.model.rectangles import union
from unabridged.parsers.pdf.page import turned
from unabridged.readers.pdf.words import Orientation, Words

#: More turned lines are a page or a table on its side, and more words in one are no heading.
_MOST_LINES, _MOST_WORDS = 200, 12
#: In ems: the widest step between the lines of one heading, and how far below it the first rows lie.
_LEADING, _FIRST_ROWS = 1.5, 8.0
#: In ems: the widest cell under a turned heading, and how far the two may lie apart sideways.
_WIDEST_CELL, _MOST_SHIFT = 8.0, 2.5
#: In ems: the width of a stand-in, and how far its baseline lies above the foot of its text.
_WIDTH, _DESCENT = 0.4, 0.2

_Lines = Mapping[Orientation, list[Line]]


class _Text(NamedTuple):
    """The turned lines of one cell, in the order of reading."""

    orientation: Orientation
    lines: list[Line]
    box: Rectangle  # in the upright layer; of a slanted text, only as wide as its foot


def set_upright(lines: _Lines, host: Orientation, layer: TextLayer, words: Words) -> dict[Orientation, list[Line]]:
    """The lines, with those that are cells of a table in `layer` moved into it. `host` is the layer's orientation."""
    others = {each: lines[each] for each in lines if each.slanted or (each.turn - host.turn) % 2}
    upright_words = sum(len(line.words) for line in layer.lines)
    if not 0 < sum(map(len, others.values())) <= min(_MOST_LINES, upright_words):
        return dict(lines)
    pieces = {
        each: found if each.slanted else [piece for _, piece in rows.pieces(rows.joined(found))]
        for each, found in others.items()
    }
    singles = [text for each, found in pieces.items() for text in _placed(found, each, host, layer, words)]
    if len(singles) < (1 if layer.vertical_rules else 2):
        return dict(lines)
    vertical = joined([rule for rule in layer.vertical_rules if not rule.shading])
    grids = grid_boxes(lattices(joined([rule for rule in layer.horizontal_rules if not rule.shading]), vertical))
    index = WordIndex(layer.lines)
    stand_ins: dict[Line, _Text] = {}
    lowered: dict[Line, Line] = {}
    for band in _bands(singles):
        box, size = union([text.box for text in band]), band[0].lines[0].size
        is_ruled = _is_in(band[0].box, grids)
        columns = [] if is_ruled else _columns_under(box, size, index)
        texts = _wrapped(band, vertical, columns)
        steps = [other.box[0] - one.box[2] for one, other in pairwise(texts)]
        if is_ruled or min(steps, default=inf) < _WIDEST_CELL * size:
            baseline = box[3] - _DESCENT * size
            stand_ins |= {
                _stand_in(text, middle, baseline): text
                for text, middle in zip(texts, _over_columns(texts, columns), strict=True)
            }
            lowered |= {} if is_ruled else _lowered(index, box, baseline)
    if not stand_ins:
        return dict(lines)
    tables, rest = find_tables(layer._replace(lines=[*(lowered.get(line, line) for line in layer.lines), *stand_ins]))
    left_over = set(rest)
    taken = [line for line in stand_ins if line not in left_over]
    taken = [line for table in tables for line in _cells_of(table, taken, grids)]
    if not taken:
        return dict(lines)
    gone = {line for each in taken for line in stand_ins[each].lines}
    kept = {each: [line for line in found if line not in gone] for each, found in pieces.items()}
    kept[host] = [
        *(line if lowered.get(line) in left_over else lowered.get(line, line) for line in layer.lines),
        *taken,
    ]
    return {each: found for each, found in {**lines, **kept}.items() if found}


def _placed(
    lines: Sequence[Line], orientation: Orientation, host: Orientation, layer: TextLayer, words: Words
) -> Iterator[_Text]:
    """Each short line as a text of its own."""
    turns = (host.turn - orientation.turn) % 4
    width, height = (layer.height, layer.width) if turns % 2 else (layer.width, layer.height)
    for line in lines:
        if len(line.words) <= _MOST_WORDS:
            box = (
                _slanted_box(line, orientation, host, words)
                if orientation.slanted
                else turned(line.box, width, height, turns)
            )
            if box:
                yield _Text(orientation, [line], box)


def _slanted_box(line: Line, orientation: Orientation, host: Orientation, words: Words) -> Rectangle | None:
    """The box of a slanted line in the upright layer, only as wide as the letter at its lower end."""
    starts, _, highs, _, top_edge, _ = words.measured(orientation.turn)
    for word in range(len(starts) - len(line.words) + 1):
        if starts[word] == line.left and line.top <= top_edge - highs[word] < line.bottom:
            ends = words.letters([words.firsts[word], words.lasts[word + len(line.words) - 1]], host.turn)
            foot = ends.bottoms[1] > ends.bottoms[0]
            return ends.starts[foot], min(ends.tops), ends.ends[foot], ends.bottoms[foot]
    return None


def _bands(texts: Sequence[_Text]) -> list[list[_Text]]:
    """The texts that stand side by side, each group from left to right."""
    bands: list[list[_Text]] = []
    bottom = -inf
    for text in sorted(texts, key=lambda text: text.box[1]):
        if text.box[1] >= bottom:
            bands.append([])
            bottom = text.box[3]
        bands[-1].append(text)
        bottom = min(bottom, text.box[3])
    return [sorted(band, key=attrgetter("box")) for band in bands]


def _columns_under(band: Rectangle, size: float, index: WordIndex) -> list[float]:
    """The middles of the columns of short cells in the first rows under some headings, from left to right."""
    lines = [index.lines[at] for at in index.between(band[3], band[3] + _FIRST_ROWS * size)]
    extents: list[tuple[float, float]] = []
    for left, right in sorted((piece.left, piece.right) for _, piece in rows.pieces(lines)):
        if right - left > _WIDEST_CELL * size:
            continue
        if extents and left < extents[-1][1]:
            left, right = extents[-1][0], max(extents.pop()[1], right)
        extents.append((left, right))
    return [(left + right) / 2 for left, right in extents]


def _over_columns(texts: Sequence[_Text], columns: Sequence[float]) -> list[float]:
    """Where each text belongs: over the nearest run of as many columns, if there is one, or else where it is."""
    middles = [middle_of(text.box)[0] for text in texts]
    runs = [columns[first : first + len(texts)] for first in range(len(columns) - len(texts) + 1)]

    def shift(run: Sequence[float]) -> float:
        return max(abs(column - middle) for column, middle in zip(run, middles, strict=True))

    nearest = min(runs, key=shift, default=middles)
    return list(nearest) if shift(nearest) < _MOST_SHIFT * texts[0].lines[0].size else middles


def _wrapped(band: Sequence[_Text], vertical: Sequence[Rule], columns: Sequence[float]) -> list[_Text]:
    """The texts, with the lines of one cell joined. Between two columns, cells part where the lines lie furthest."""
    cuts = {at for at, pair in enumerate(pairwise(band), 1) if _are_apart(*pair, vertical)}
    steps: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for at, (one, other) in enumerate(pairwise(middle_of(text.box)[0] for text in band), 1):
        steps[bisect_left(columns, (one + other) / 2)].append((other - one, at))
    for gutter, (left, right) in enumerate(pairwise(columns), 1):
        if gutter in steps and right - left > band[0].lines[0].size:
            cuts.add(max(steps[gutter])[1])
    found = []
    for start, stop in pairwise([0, *sorted(cuts), len(band)]):
        lines = sorted([text.lines[0] for text in band[start:stop]], key=attrgetter("baseline"))
        found.append(_Text(band[start].orientation, lines, union([text.box for text in band[start:stop]])))
    return found


def _are_apart(one: _Text, other: _Text, vertical: Sequence[Rule]) -> bool:
    (x, y), (next_x, _) = middle_of(one.box), middle_of(other.box)
    if one.orientation != other.orientation or one.orientation.slanted or next_x - x > _LEADING * one.lines[0].size:
        return True
    return any(rule.start <= y <= rule.end for rule in between(vertical, x, next_x))


def _stand_in(text: _Text, middle: float, baseline: float) -> Line:
    """The text as one upright line. Its words share the width evenly."""
    size = text.lines[0].size
    words: list[str] = []
    styles: list[TextStyle] = []
    for line in text.lines:
        for word, style, gap in zip(line.words, line.styles, [inf, *line.gaps], strict=True):
            if gap < 0 and not (
                style.glued or text.orientation.slanted
            ):  # pdfium parts a turned word where it is kerned
                words[-1] += word
            else:
                words.append(word)
                styles.append(style)
    edges = [middle + _WIDTH * size * (at / len(words) - 0.5) for at in range(len(words) + 1)]
    return Line(words, edges[:-1], edges[1:], styles, text.box[1], text.box[3], baseline, size)


def _lowered(index: WordIndex, band: Rectangle, baseline: float) -> dict[Line, Line]:
    """The upright headings beside turned ones, each with a copy on their baseline. They must be on one line."""
    beside = [index.lines[at] for at in index.between(band[1], band[3])]
    if not beside or beside[-1].baseline - beside[0].baseline > SNAP:
        return {}
    return {
        line: Line(line.words, line.starts, line.ends, line.styles, line.top, line.bottom, baseline, line.size)
        for line in beside
    }


def _cells_of(table: TableCandidate, stand_ins: Sequence[Line], grids: Sequence[Rectangle]) -> list[Line]:
    """The stand-ins that a mostly upright table has in its header, or anywhere in its grid."""
    inside = [line for line in stand_ins if _is_in(line.box, [table.box])]
    if 2 * len(inside) > len(table.slots):
        return []
    body = [slot.phrases[0].middle for slot in table.slots if slot.row >= max(table.header_rows, 1)]
    return [line for line in inside if line.baseline < min(body, default=-inf) or _is_in(line.box, grids)]


def _is_in(box: Rectangle, areas: Sequence[Rectangle]) -> bool:
    x, y = middle_of(box)
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in areas)
