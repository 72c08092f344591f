"""Turns a drawing into text layers, and has the page layout make blocks of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unabridged.layout.bidi import has_right_to_left, reading_order, runs_right_to_left
from unabridged.layout.blocks import page_blocks
from unabridged.layout.context import DocumentContext
from unabridged.layout.geometry import Line, PlacedWord, Rule, TextLayer, TextStyle, median, side_of, union
from unabridged.layout.text import written
from unabridged.model import Block, Figure, Heading, Mark, Paragraph, Rectangle, Role, Span, descend, gaps
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.vector.drawing import Drawing, Ink, Matrix, Run, Shape, is_real, rotation, shared
from unabridged.readers.families.vector.visibility import with_roles

#: A picture has no true scale, so it is laid out with its usual type at this size, in points.
_USUAL_SIZE = 10
#: In points at that scale: the thickest rule, and the smallest artwork that is more than a mark in a cell.
_THICKEST, _LEAST_ARTWORK = 3, 7
#: Artwork over this share of the picture is its background.
_BACKGROUND = 0.8
#: In ems: no gap, one that parts two words, the most that two runs of a word overlap, and the widest gap in a line.
_TOUCHING, _SPACE, _OVERLAP, _WIDEST_GAP = 0.08, 0.15, 0.5, 0.8
#: Cells' texts are set this many ems apart, and so many that start at one place show a column.
_CELL_GAP, _LEAST_IN_COLUMN = 1.0, 3
_ASCENT, _DESCENT = 0.8, 0.2
_STRAIGHT = (Ink.LINE, Ink.BOX)
_WHITE = 0xFFFFFF
_WORD = re.compile(r"[^\s\x00-\x1f\x7f]+")


def laid_out(drawing: Drawing, view: Rectangle, figures: Sequence[tuple[Figure, Rectangle]]) -> list[Block]:
    """The blocks of a drawing. Text that runs another way than most follows the rest, and then text that is unseen."""
    groups: dict[tuple[Role, int], list[Run]] = defaultdict(list)
    for run, role in with_roles(drawing, view):
        groups[role, round(run.angle) % 360].append(run)
    blocks: list[Block] = [figure for figure, _ in figures]
    seen = {angle: runs for (role, angle), runs in groups.items() if role is Role.BODY and _characters(runs)}
    if upright := [angle for angle in seen if angle % 90 == 0]:
        # The names under a chart's bars may be turned, and outweigh its other text.
        main = max(upright, key=lambda angle: _characters(seen[angle]) * (1 if angle else 4))
        shapes = [shape._replace(box=box) for shape in drawing.shapes if is_real(box := shared(shape.box, view))]
        blocks = _page(groups.pop((Role.BODY, main)), main, shapes, figures)
    for (role, angle), runs in sorted(groups.items(), key=lambda group: group[0][0] is not Role.BODY):
        for line in _lines(runs, rotation(-angle), 1):
            text, spans = written([line])
            hidden = [Span(0, len(text), Mark.HIDDEN)] if role is Role.HIDDEN else []
            blocks.append(Paragraph(text, [*spans, *hidden] or (), role=role))
    if count := sum(unmapped(run.text) for runs in seen.values() for run in runs):
        blocks.append(gaps.unmapped_symbols(count))
    return blocks


def _characters(runs: Iterable[Run]) -> int:
    return sum(len(word) for run in runs for word in _WORD.findall(run.text))


def _page(
    runs: Sequence[Run], angle: int, shapes: Sequence[Shape], figures: Sequence[tuple[Figure, Rectangle]]
) -> list[Block]:
    """The blocks of the runs that have one angle. They lie in the middle of a page, where none is a running header."""
    scale = _USUAL_SIZE / median(run.font.size for run in runs if _WORD.search(run.text))
    turn = rotation(-angle).then(Matrix(scale, 0, 0, scale))
    extent = union([*(line.box for line in _lines(runs, turn, scale)), *(turn.box(*shape.box) for shape in shapes)])
    width, height = extent[2] - extent[0], extent[3] - extent[1]
    margin = height / 2 + 10 * _USUAL_SIZE
    turn = turn.then(Matrix(e=_USUAL_SIZE - extent[0], f=margin - extent[1]))
    placed = [shape._replace(box=turn.box(*shape.box)) for shape in shapes]
    horizontal, vertical = _rules(placed)
    artwork = [
        box
        for ink, box, *_ in placed
        if ink not in _STRAIGHT
        and side_of(box) >= _LEAST_ARTWORK
        and (box[2] - box[0]) * (box[3] - box[1]) < _BACKGROUND * width * height
    ]
    lines = list(_lines(runs, turn, scale))
    size = width + 2 * _USUAL_SIZE, height + 2 * margin
    layer = TextLayer(*size, lines, horizontal, vertical, artwork, lambda box: box)
    insets = [replace(figure, locator=turn.box(*box)) for figure, box in figures]
    blocks = list(_plain(page_blocks([layer], insets, (), DocumentContext(1, lambda _: None), 0)))
    for block in descend(blocks):
        block.locator = None
    return blocks


def _plain(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks without headings, since a picture's title is no part of its document's outline."""
    for block in blocks:
        if isinstance(block, Figure) and not block.read:
            yield from block.blocks
        else:
            yield Paragraph(block.text, block.spans) if isinstance(block, Heading) else block


def _rules(shapes: Iterable[Shape]) -> tuple[list[Rule], list[Rule]]:
    """The horizontal and the vertical rules: lines, thin boxes, and the edges of shading."""
    horizontal: list[Rule] = []
    vertical: list[Rule] = []
    for ink, (left, top, right, bottom), _, colour, *_ in shapes:
        is_wide, is_tall = right - left > _THICKEST, bottom - top > _THICKEST
        if ink not in _STRAIGHT or colour == _WHITE:
            continue
        if is_wide and is_tall:
            horizontal += [Rule(at, left, right, True) for at in (top, bottom)]
            vertical += [Rule(at, top, bottom, True) for at in (left, right)]
        elif is_wide:
            horizontal.append(Rule((top + bottom) / 2, left, right))
        elif is_tall:
            vertical.append(Rule((left + right) / 2, top, bottom))
    return list(dict.fromkeys(horizontal)), list(dict.fromkeys(vertical))


def _lines(runs: Sequence[Run], turn: Matrix, scale: float) -> Iterator[Line]:
    """The lines of runs that `turn` makes level. Runs that follow one another on a baseline make one line."""
    words: list[PlacedWord] = []
    baseline = size = clip_end = 0.0
    is_open = False  # whether the last word may go on in the next run
    origins = [turn.point(*run.origin) for run in runs]
    starts = Counter(round(x, 1) for x, _ in origins)
    for run, (x, y) in zip(runs, origins, strict=True):
        own_size, clip = max(round(run.font.size * scale, 1), 0.1), turn.box(*run.clip)
        own = _words(run, x, scale, clip[0], clip[2])
        if own and words:
            gap = (own[0].start - words[-1].end) / size
            is_level = abs(y - baseline) <= _SPACE * size and -_OVERLAP < gap < _WIDEST_GAP
            is_open &= not run.text[0].isspace()
            # A sheet sets a number against the text on its right, and only their clips or their columns part them.
            is_column = gap > _TOUCHING and starts[round(x, 1)] >= _LEAST_IN_COLUMN and words[-1].text[-1].isdigit()
            is_cell = is_level and (clip_end <= own[0].start or (is_open and is_column))
            if is_cell:
                start = words[-1].end + _CELL_GAP * size
                own = _words(run, x, scale, start, min(max(own[-1].end, start + size / 4), clip[2]))
            if is_cell or not is_level or own_size != size:
                yield _line(words, baseline, size)
                words = []
            elif gap < _SPACE and is_open:
                own[:1] = _joined(words.pop(), own[0])
        if own and not words:
            baseline, size = y, own_size
        words += own
        is_open, clip_end = not run.text[-1:].isspace(), clip[2]
    if words:
        yield _line(words, baseline, size)


def _words(run: Run, x: float, scale: float, start: float, end: float) -> list[PlacedWord]:
    """A run's words from left to right. If they overflow a cell, they are squeezed between its `start` and `end`."""
    text, font = run.text, run.font
    if has_right_to_left(text):
        stored = text.split(" ")
        text = " ".join(stored[at] for at in reading_order(stored, runs_right_to_left(text)))
    if not (found := list(_WORD.finditer(text))):
        return []
    first, last = run.edges[found[0].start()], run.edges[found[-1].end()]
    left, right = max(x + scale * first, start), min(x + scale * last, end)
    if left < right and first < last:
        scale = (right - left) / (last - first)
        x = left - scale * first
    style = TextStyle(font.bold, font.italic, struck=font.struck, face=font.face, colour=run.colour or 0)
    return [PlacedWord(x + scale * run.edges[w.start()], x + scale * run.edges[w.end()], w[0], style) for w in found]


def _joined(left: PlacedWord, right: PlacedWord) -> list[PlacedWord]:
    """The two parts of a word as one, or where they are set differently, as two with no space between."""
    if left.style._replace(glued=False) != right.style:
        return [left, right._replace(style=right.style._replace(glued=True))]
    is_reversed = has_right_to_left(left.text) and has_right_to_left(right.text)
    return [left._replace(end=right.end, text=right.text + left.text if is_reversed else left.text + right.text)]


def _line(words: Sequence[PlacedWord], baseline: float, size: float) -> Line:
    starts, ends, texts, styles = zip(*words, strict=True)
    return Line(texts, starts, ends, styles, baseline - _ASCENT * size, baseline + _DESCENT * size, baseline, size)
