"""Decides which of a page's shapes are a chart or a drawing, and gives each the labels around it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse, islice

from unabridged.layout.figures import captions
from unabridged.layout.figures.drawings import LEAST_PINS, Drawing
from unabridged.layout.figures.labels import Label, axes, labels_of, plot_areas
from unabridged.layout.figures.shapes import (
    MARGIN,
    Kind,
    Shape,
    area_of,
    bar_sets,
    clusters,
    distance,
    gaps,
    holds,
    is_round,
    lone_boxes,
    side_by_side,
)
from unabridged.layout.figures.tables import is_title, tables_in
from unabridged.layout.geometry import TextLayer, median, middle_of, side_of
from unabridged.model import Rectangle
from unabridged.model.rectangles import union

#: In points: the least width and height of a drawing, and the least height of a formula that is drawn as shapes.
_LEAST_WIDTH, _LEAST_HEIGHT, _LEAST_FORMULA_HEIGHT = 36, 28, 7
#: So few curves over running text strike it out or ring it.
_STRIKE_STROKES = 2
#: A table of icons has them in no more sizes than this, and has that many rows.
_MOST_ICON_SIZES, _LEAST_ICON_ROWS = 4, 3
#: Such a formula has this many glyphs. A drawing with that many curves has more than frames for its text.
_LEAST_GLYPHS, _MANY_CURVES = 4, 60
#: Shares of the page: a background's area, a border's length, and a logo's area.
_BACKGROUND, _BORDER, _LOGO = 0.8, 0.88, 0.015
#: A drawing's curves spread over this share of its box at least, and its text covers no more than that.
_LEAST_SPREAD, _MOST_INK = 0.2, 0.3
#: A drawing may hold this many lines of running text, as notes.
_MOST_NOTES = 3
#: In ems: how far a label lies from the rest of its figure, a legend, a bar's name, and a panel with its caption.
_REACH, _LEGEND_REACH, _NAME_REACH, _PANEL_REACH = 1.9, 5, 14, 4.5
#: Ticks, the title of their axis and a legend each lie beyond the last.
_ROUNDS = 4
#: What is set this many times larger than the page's usual text is a heading.
_HEADING_SCALE = 1.3
#: In points: the least type of a title that may stand on an ornament.
_TITLE_SIZE = 20
#: A title is centred within this share of its figure's width.
_OFF_CENTRE = 0.1
#: Only the largest clusters are looked at, and the largest drawings kept.
_MOST_CLUSTERS, _MOST_DRAWINGS = 200, 24


def find(layers: Sequence[TextLayer], shapes: Sequence[Shape], page: Rectangle) -> list[Drawing]:
    """The figures of a page. Those that are only bitmaps are among them if they have a caption."""
    labels = labels_of(layers)
    if not labels and all(shape.kind is not Kind.BITMAP for shape in shapes):
        return _all_drawn(shapes, page)
    plots = list(plot_areas(labels))
    for label in labels if plots else ():
        label.is_prose &= label.starts_caption or not any(holds(plot, label.middle) for plot in plots)
    has_prose = any(label.is_prose and not label.is_lone for label in labels)
    shapes = [
        each for each in shapes if not _is_backdrop(each, page, plots) and not (has_prose and _is_border(each, page))
    ]
    found = _Search(labels, shapes, page).drawings()
    if tables := [box for drawing in found for box in tables_in(drawing, layers[0])]:
        for label in labels:
            if any(holds(box, label.middle) or is_title(label, box, labels) for box in tables):
                label.is_prose, label.is_lone = True, False
        shapes = [shape for shape in shapes if all(distance(box, shape.box) > 0 for box in tables)]
        found = _Search(labels, shapes, page).drawings()
    return found


def _all_drawn(shapes: Sequence[Shape], page: Rectangle) -> list[Drawing]:
    """One drawing of all that a page without text shows on its background."""
    shapes = [shape for shape in shapes if area_of(shape.box) < _BACKGROUND * area_of(page)]
    return [Drawing(union([shape.box for shape in shapes]), shapes, is_sure=True)] if shapes else []


def _is_backdrop(shape: Shape, page: Rectangle, plots: Sequence[Rectangle]) -> bool:
    """Whether a shape is the page's background, or runs off its edge as an ornament does."""
    left, top, right, bottom = shape.box
    if left <= 0 or top <= 0 or right >= page[2] or bottom >= page[3]:
        is_cropped = union([page, shape.box]) == page and area_of(shape.box) < area_of(page) / 2
        return not (is_cropped and any(holds(plot, middle_of(shape.box)) for plot in plots))
    return (right - left) * (bottom - top) > _BACKGROUND * page[2] * page[3]


def _is_border(shape: Shape, page: Rectangle) -> bool:
    left, top, right, bottom = shape.box
    return shape.kind is Kind.RULE and (right - left > _BORDER * page[2] or bottom - top > _BORDER * page[3])


class _Search:
    def __init__(self, labels: Sequence[Label], shapes: Sequence[Shape], page: Rectangle) -> None:
        self._page = page
        self._prose = [label for label in labels if label.is_prose]
        self._free = [label for label in labels if not label.is_prose]
        self._captions = [label for label in self._prose if label.starts_caption]
        self._em = median([label.size for label in self._prose or labels] or [10])
        self._shapes = [shape for shape in shapes if not self._backs_prose(shape)]
        sets = [bars for bars in islice(bar_sets(lone_boxes(shapes)), _MOST_DRAWINGS) if self._are_bare(bars)]
        self._bars = [union(own) for bars in sets for own in side_by_side(bars)]
        self._lying = [bar for bars in sets if len({round(bar[0]) for bar in bars}) == 1 for bar in bars]

    def drawings(self) -> list[Drawing]:
        parts, scraps = self._parts()
        if not self._captions:
            scraps += [part for part in parts if not part.is_sure and not self._has_bars(part)]
            parts = [part for part in parts if part.is_sure or self._has_bars(part)]
        for _ in range(_ROUNDS):
            if not self._grow(parts, scraps):
                break
        for part in parts:
            part.is_sure |= self._is_bar_chart(part)
        parts = [part for part in _merged(parts) if not _is_ruling(part)]
        for at, caption in captions.matched([part.box for part in parts], self._captions, self._prose).items():
            parts[at].caption = caption
        figures = self._with_panels(parts)
        for figure in figures:
            self._take_inside(figure)
        return figures

    def _backs_prose(self, shape: Shape) -> bool:
        """Whether a shape is a panel, a frame or a highlight for running text."""
        left, top, right, bottom = shape.box
        if right - left < _LEAST_WIDTH or shape.kind is Kind.RULE:
            return False
        held = [each for each in self._prose if top < each.middle[1] < bottom and left < each.middle[0] < right]
        return len(held) > (_MOST_NOTES if shape.kind is Kind.CURVE else 0)

    def _are_bare(self, bars: Sequence[Rectangle]) -> bool:
        """Whether few boxes have words on them, unlike shaded cells and highlights."""
        box = union(bars)
        if any(holds(box, label.middle) for label in self._captions):
            return False
        words = [label for label in self._free if not label.is_value and holds(box, label.middle)]
        return sum([any(holds(bar, word.middle) for word in words) for bar in bars]) <= len(bars) / 3

    def _has_bars(self, part: Drawing) -> bool:
        return any(holds(part.box, middle_of(bars)) for bars in self._bars)

    def _is_bar_chart(self, part: Drawing) -> bool:
        return self._has_bars(part) and sum([label.is_value for label in part.labels]) > 1

    def _parts(self) -> tuple[list[Drawing], list[Drawing]]:
        """The clusters that are large enough for a figure, with the labels on them, and the smaller ones."""
        shapes = [*self._shapes, *(Shape(Kind.FRAME, box) for box in self._bars)]
        found = [Drawing(union([shape.box for shape in each]), each) for each in clusters(shapes, side_of(self._page))]
        found = sorted(found, key=lambda each: -area_of(each.box))
        parts: list[Drawing] = []
        scraps: list[Drawing] = []
        for each in _merged([each for each in found[:_MOST_CLUSTERS] if not self._frames_prose(each)]):
            left, top, right, bottom = each.box
            is_large = right - left >= _LEAST_WIDTH and bottom - top >= _LEAST_HEIGHT
            is_formula = not is_large and self._is_formula(each)
            # The scale of colours beside a chart is a narrow bitmap.
            is_scale = bottom - top >= _LEAST_HEIGHT and any(shape.kind is Kind.BITMAP for shape in each.shapes)
            if len(parts) < _MOST_DRAWINGS and (is_large or is_formula or is_scale):
                inside = [label for label in self._free if holds(each.box, label.middle)]
                if sum([area_of(label.box) for label in inside]) <= _MOST_INK * area_of(each.box):
                    has_curves = _has_curves(each, inside) and not _is_grid_of_icons(each, inside)
                    is_drawn = is_formula or has_curves or self._has_pins(each)
                    each.is_sure = is_drawn and not self._is_logo(each, inside)
                    parts.append(each)
                elif len({shape.colour for shape in each.shapes if _is_small(shape)}) > 1:  # a legend in a frame
                    scraps.append(each)
            else:
                scraps.append(each)
        return parts, scraps

    def _frames_prose(self, part: Drawing) -> bool:
        held = [label for label in self._prose if holds(part.box, label.middle)]
        if not held:
            return False
        is_plain = not self._has_bars(part) and sum([shape.is_curved for shape in part.shapes]) <= _STRIKE_STROKES
        return is_plain or len(held) > _MOST_NOTES or any(label.starts_caption for label in held)

    def _is_formula(self, part: Drawing) -> bool:
        """Whether it is a line of glyphs that are drawn as shapes, with no text beside them."""
        glyphs = {round(area_of(shape.box)) for shape in part.shapes if shape.kind is Kind.AREA}
        if len(glyphs) < _LEAST_GLYPHS or part.box[3] - part.box[1] < _LEAST_FORMULA_HEIGHT:
            return False
        return all(distance(part.box, label.box) > 0 for label in (*self._free, *self._prose))

    def _has_pins(self, part: Drawing) -> bool:
        """Whether many words run up its sides or along its edges, as on the plan of a chip."""
        turned = [label for label in self._free if not label.is_upright and distance(part.box, label.box) < label.size]
        return LEAST_PINS <= len(turned) < len(self._free) / 2 and len(part.shapes) > len(turned)

    def _is_logo(self, part: Drawing, labels: Sequence[Label]) -> bool:
        """Whether its curves are small, lie in the margin, or only adorn a title or running text."""
        has_title = labels and all(label.size >= _TITLE_SIZE and not label.is_value for label in labels[:_MOST_NOTES])
        if has_title and not any(shape.kind in (Kind.BOX, Kind.FRAME) for shape in part.shapes):
            return True
        if len(labels) > _MOST_NOTES:
            return False
        left, top, right, bottom = box = union([each.box for each in part.shapes if each.is_curved] or [part.box])
        is_under_text = not labels and any(distance(box, each.box) < -each.size for each in self._prose)
        if self._is_in_margin(box) or is_under_text:
            return True
        is_line = right - left > 2 * (bottom - top) and not labels
        return not is_line and area_of(part.box) < _LOGO * area_of(self._page)

    def _is_in_margin(self, box: Rectangle) -> bool:
        return box[3] < MARGIN * self._page[3] or box[1] > (1 - MARGIN) * self._page[3]

    def _grow(self, parts: Sequence[Drawing], scraps: list[Drawing]) -> bool:
        """Gives each free label and small shape to the nearest part that reaches it, and tells whether any moved."""
        taken: list[tuple[Drawing, Drawing]] = []
        for label in [*self._free, *(label for label in self._prose if label.is_lone)] if parts else ():
            part = min(parts, key=lambda part: distance(part.box, label.box)) if len(parts) > 1 else parts[0]
            if self._reaches(part, label):
                taken.append((part, Drawing(label.box, [], [label])))
        colours = {
            part: {each.colour for each in part.shapes if each.kind is not Kind.RULE} for part in parts if scraps
        }
        for scrap in list(scraps) if parts else ():
            part = min(parts, key=lambda part: distance(part.box, scrap.box))
            is_swatch = any(each.colour and each.colour in colours[part] and _is_small(each) for each in scrap.shapes)
            is_near = distance(part.box, scrap.box) < (_LEGEND_REACH if is_swatch else _REACH) * self._em
            if (
                is_near
                and not _is_divider(part.box, scrap)
                and _is_within_span(part.box, scrap.box, self._em)
                and self._is_clear(part.box, scrap.box)
            ):
                taken.append((part, scrap))
                scraps.remove(scrap)
        for part, piece in taken:
            part.add(piece)
        gone = {label for _, piece in taken for label in piece.labels}
        self._free = [label for label in self._free if label not in gone]
        self._prose = [label for label in self._prose if label not in gone]
        return bool(taken)

    def _reaches(self, part: Drawing, label: Label) -> bool:
        if holds(part.box, label.middle):
            return True
        across, down = gaps(part.box, label.box)
        if down < 0 and across < _NAME_REACH * label.size and self._names_bar(part, label):
            return self._is_clear(part.box, label.box)
        # The turned title of an axis keeps clear of the longest of its ticks.
        reach = _REACH if label.is_upright or down > 0 else _PANEL_REACH
        if max(across, down) > reach * label.size or part.box[3] - part.box[1] < _LEAST_HEIGHT:
            return False
        is_text = label.is_upright and not label.is_value and self._is_page_text(part, label)
        return not is_text and self._is_clear(part.box, label.box)

    def _is_page_text(self, part: Drawing, label: Label) -> bool:
        """Whether words near a part are a heading, a formula, or a long line that is no title and no bar's name."""
        left, top, right, _ = part.box
        is_beside = gaps(part.box, label.box)[1] < 0
        is_large = label.size > _HEADING_SCALE * median([each.size for each in part.labels] or [self._em])
        if label.line.display and label.size >= self._em:
            return True
        if is_large and (label.size > self._em or not is_beside):
            return True
        is_centred = abs(label.middle[0] - (left + right) / 2) < _OFF_CENTRE * (right - left)
        if label.is_lone and not (is_centred and label.box[2] - label.box[0] < right - left):
            return not (is_beside and label.middle[0] < left and self._has_bars(part))
        stands_out = label.line.styles[0].bold or (label.box[0] < left + label.size and not is_centred)
        return label.middle[1] < top and label.size >= self._em and stands_out

    def _names_bar(self, part: Drawing, label: Label) -> bool:
        """Whether a label is the nearest on the left of a bar that lies. Such names may be flush left."""
        y = label.middle[1]
        for bar in self._lying:
            if abs(middle_of(bar)[1] - y) < label.size / 3 and label.box[2] < bar[0] and distance(part.box, bar) < 0:
                between = label.box[2], bar[1], bar[0], bar[3]
                return not any(holds(between, other.middle) for other in (*part.labels, *self._free))
        return False

    def _is_clear(self, one: Rectangle, other: Rectangle) -> bool:
        """Whether two boxes can be joined without taking in more running text."""
        box = union([one, other])
        held = (label for label in self._prose if not label.is_lone and distance(box, label.box) < -label.size / 2)
        return all(distance(one, label.box) < 0 or distance(other, label.box) < 0 for label in held)

    def _with_panels(self, parts: Sequence[Drawing]) -> list[Drawing]:
        """The figures: each part with a caption joined to the panels beside it, and the sure parts that are left."""
        figures = [Drawing(part.box, [], caption=part.caption, panels=[part]) for part in parts if part.caption]
        loose = [part for part in parts if not part.caption and (part.is_sure or not self._is_in_margin(part.box))]
        while pairs := [
            (gap, at, number)
            for at, part in enumerate(loose)
            for number, figure in enumerate(figures)
            if (gap := self._panel_gap(figure.box, part.box)) is not None
        ]:
            _, at, number = min(pairs)
            figures[number].panels.append(part := loose.pop(at))
            figures[number].box = union([figures[number].box, part.box])
        for figure in figures:
            for panel in figure.panels:
                figure.add(panel)
        return figures + [part for part in loose if part.is_sure]

    def _panel_gap(self, figure: Rectangle, part: Rectangle) -> float | None:
        across, down = gaps(figure, part)
        reach = _PANEL_REACH * self._em
        is_near = (down < 0 and across < 2 * reach) or (across < 0 and down < reach)
        return max(across, down) if is_near and self._is_clear(figure, part) else None

    def _take_inside(self, figure: Drawing) -> None:
        """Gives a figure the text that its box has come to hold, such as notes and the titles of panels."""
        for pool in (self._free, self._prose):
            inside = [label for label in pool if holds(figure.box, label.middle) and not label.starts_caption]
            if inside and (pool is self._free or len(inside) <= _MOST_NOTES):
                figure.add(Drawing(union([label.box for label in inside]), [], inside))
                pool[:] = filterfalse(set(inside).__contains__, pool)


def _is_ruling(part: Drawing) -> bool:
    """Whether a part is only the rules of a form or a table, which no caption makes a figure."""
    return not part.is_sure and all(shape.kind is Kind.RULE for shape in part.shapes) and not axes(part.labels)


def _is_small(shape: Shape) -> bool:
    return side_of(shape.box) < _LEAST_WIDTH


def _is_divider(box: Rectangle, scrap: Drawing) -> bool:
    """Whether a scrap is a rule that starts or ends well beyond a box, and so is none of its grid lines."""
    overhang = max(box[0] - scrap.box[0], scrap.box[2] - box[2])
    return scrap.box[3] - scrap.box[1] < _LEAST_FORMULA_HEIGHT and overhang > 0 and side_of(scrap.box) > _LEAST_WIDTH


def _is_within_span(box: Rectangle, other: Rectangle, slack: float) -> bool:
    """Whether the other box is no wider or taller than the first, as a rule across the page would be."""
    return all(other[at + 2] - other[at] < box[at + 2] - box[at] + slack for at in (0, 1))


def _merged(parts: Sequence[Drawing]) -> list[Drawing]:
    """The parts, with those whose boxes overlap as one."""
    found: list[Drawing] = []
    for part in parts:
        while other := next((each for each in found if distance(each.box, part.box) < 0), None):
            found.remove(other)
            other.add(part)
            part = other
        found.append(part)
    return found


def _has_curves(part: Drawing, labels: Sequence[Label]) -> bool:
    """Whether curves spread over a part. Those that only frame words, and an icon in a corner, make no drawing."""
    curves = [shape for shape in part.shapes if shape.is_curved]
    if len(curves) < _MANY_CURVES:
        areas = [shape for shape in curves if shape.kind is Kind.AREA]
        if not (len(areas) > 1 < sum([label.is_value for label in labels]) and is_round(areas)):  # a pie
            curves = [
                each for each in curves if not (_is_closed(each) and any(holds(each.box, x.middle) for x in labels))
            ]
    if not curves or (len(part.shapes) == 1 and (_is_closed(curves[0]) or labels)):
        return False
    spread = union([shape.box for shape in curves])
    is_wide = spread[2] - spread[0] > (part.box[2] - part.box[0]) / 2 and any(map(_is_long_stroke, curves))
    return is_wide or area_of(spread) >= _LEAST_SPREAD * area_of(part.box)


def _is_grid_of_icons(part: Drawing, labels: Sequence[Label]) -> bool:
    """Whether a part is ruled rows with words, whose only curves are a few icons, such as ticks and crosses."""
    curves = [shape for shape in part.shapes if shape.is_curved]
    if not all(map(_is_small, curves)) or len({round(side_of(shape.box) / 2) for shape in curves}) > _MOST_ICON_SIZES:
        return False
    ruled: dict[int, float] = defaultdict(float)
    for left, top, right, bottom in (shape.box for shape in part.shapes if not shape.is_curved):
        for level in {round(top / 4), round(bottom / 4)}:
            ruled[level] += right - left
    rows = sum([length > _BORDER * (part.box[2] - part.box[0]) for length in ruled.values()])
    return min(rows, len({round(label.middle[1]) for label in labels if not label.is_value})) >= _LEAST_ICON_ROWS


def _is_closed(shape: Shape) -> bool:
    return shape.kind is Kind.AREA or (bool(shape.points) and shape.points[0] == shape.points[-1])


def _is_long_stroke(shape: Shape) -> bool:
    return not _is_closed(shape) and side_of(shape.box) > _LEAST_WIDTH
