"""The text objects of a page that may be out of sight, by their places and colours. `visibility` judges them.

This runs on every page, so each step leaves as soon as it can.
"""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, count
from math import hypot
from typing import NamedTuple

from unabridged.model.rectangles import intersection, union
from unabridged.parsers.pdf import boxes, shapes
from unabridged.parsers.pdf.boxes import Bounds, Colour, Forms
from unabridged.parsers.pdf.library import Handle, from_address, has_program, raw, unchecked
from unabridged.parsers.pdf.page import Page
from unabridged.parsers.pdf.shapes import BoxIndex, Clips, Outline, VisibleArea

#: Colours that differ by no more than this in any channel look the same. A faint watermark differs by more.
SAME_COLOUR = 10

_TEXT, _PATH, _IMAGE = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE
_WHITE: Colour = (255, 255, 255, 255)
# ISO 32000-1, 9.3.6.
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_UNFILLED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_FILL_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
#: In points: a thinner shape or stroke is a rule, and hides no letter.
_THINNEST = 3
#: In points: type of a smaller size is a speck, and type whose ink is higher than that can be read.
_SPECK, _LEGIBLE = 1.0, 4
#: In points: less of a letter than this is lost unnoticed.
_TIP = 0.5
#: Text shows through a fill with less opacity.
_TRANSLUCENT = 128
#: A page is a scan when pictures cover this share of it, and that share of its text lies unseen on or under them.
_SCAN_SHARE, _LAYER_SHARE = 0.5, 0.8
#: Painted text is that layer only under pictures of this share. A smaller one may have been pasted over it.
_WHOLE_SHARE = 0.9
#: A picture that is stored in fewer bytes is plain enough to be white paper. Text is dark below that level.
_PHOTOGRAPH_BYTES, _DARK = 32_768, 128
#: Past this many pairs of colours, or this many layers, it is quicker to draw the page.
_MOST_PAIRS, _MOST_PROBES = 200_000, 100
_OPTIONAL = "OC\0".encode("utf-16-le")

_count_marks = unchecked(raw.FPDFPageObj_CountMarks)
_mark = unchecked(raw.FPDFPageObj_GetMark, address=True)
_mark_name = unchecked(raw.FPDFPageObjMark_GetName)

# The lock that guards pdfium guards these too.
_NAME, _NAME_SIZE = ctypes.create_string_buffer(len(_OPTIONAL)), ctypes.c_ulong()
_NAME_LENGTH, _TO_NAME_SIZE = ctypes.c_ulong(len(_NAME)), ctypes.byref(_NAME_SIZE)


class Suspects(NamedTuple):
    """The text objects that may be out of sight, by their indexes and the reason."""

    #: Those that reach out of a clip or off the page, with where they can be seen.
    visible_areas: dict[int, VisibleArea]
    #: Those that something is painted over, with the box around all of that.
    covered: dict[int, Bounds]
    #: Those of them that a picture is painted over.
    pictured: set[int]
    #: Those that may have the colour of their background, or be on a layer that is off.
    faint: set[int]
    #: Those that paint nothing or only specks, and so are hidden unless they are a text layer.
    unpainted: set[int]
    #: The text layer of a scan, where something is painted over it.
    scanned: set[int]


class _Shape:
    """A path, picture or shading that is large enough to hide a letter."""

    def __init__(self, kind: int, handle: Handle, forms: Forms, box: Bounds, position: int, rank: int) -> None:
        self.kind, self.handle, self.forms, self.box = kind, handle, forms, box
        self.position = position  # among all objects
        self.rank = rank  # how many text objects are drawn before it

    @cached_property
    def outline(self) -> Outline | None:
        return shapes.outline_of(self.handle, self.forms)

    @cached_property
    def fill(self) -> Colour:
        return boxes.colours([self.handle])[0]

    @cached_property
    def has_wide_stroke(self) -> bool:
        return shapes.stroke_width(self.handle, self.forms) >= _THINNEST

    def paints(self, box: Bounds) -> bool:
        """Whether it may paint some of a box that its own box touches."""
        if self.kind != _PATH:
            return True
        fill, stroked = boxes.draw_mode(self.handle)
        if stroked and self.has_wide_stroke:
            return True
        if not fill or self.fill[3] < _TRANSLUCENT:
            return False
        turns = self.outline.winding(box) if self.outline else None
        return turns is None or bool(turns % 2 if fill == raw.FPDF_FILLMODE_ALTERNATE else turns)


def find(page: Page) -> Suspects:
    if not page.objects[_TEXT]:
        return Suspects({}, {}, set(), set(), set(), set())
    search = _Search(page)
    visible_areas = search.visible_areas()
    covered, under_pictures = search.covered(visible_areas)
    scanned = search.text_layer(under_pictures)
    pictured = under_pictures.keys() - scanned
    for at in pictured:
        _widen(covered, at, under_pictures[at])
    faint = search.faint()
    if 2 * len(faint & scanned) > len(scanned):  # a text layer may be white, but then all of it is
        faint -= scanned
    scanned -= faint
    faint |= search.switched_off({*visible_areas, *covered, *faint})
    return Suspects(visible_areas, covered, pictured, faint, search.unpainted - scanned, scanned & covered.keys())


class _Search:
    def __init__(self, page: Page) -> None:
        self._page, self._texts, self._inks = page, page.objects[_TEXT], page.bounds(_TEXT)
        self._handles, self._has_forms = page.text_handles, any(self._texts.nests)
        self._all = range(len(self._texts))
        self._clips = Clips(page.box)
        self._shapes = sorted(_shapes(page), key=lambda shape: shape.position)
        self._optional: dict[int, bool] = {}
        self._colours = list(page.text_colours)
        modes = page.text_modes
        for at in compress(count(), modes) if any(modes) else ():
            if modes[at] in _UNPAINTED:
                self._colours[at] = (0, 0, 0, 0)
            elif modes[at] in _UNFILLED or (modes[at] in _OUTLINED and self._colours[at][3] <= SAME_COLOUR):
                self._colours[at] = boxes.colours([self._handles[at]], of_strokes=True)[0]
        self._palette = set(self._colours) if any(modes) else page.palette
        self.unpainted = self._coloured({colour for colour in self._palette if colour[3] <= SAME_COLOUR})
        left, bottom, right, top = page.box
        #: Those that are low or reach off the page. One pass finds both, as some files have an object for each letter.
        self._unusual = [
            at
            for at, (x, y, u, v) in enumerate(self._inks)
            if 0 < v - y < _SPECK or x < left or y < bottom or u > right or v > top
        ]
        self.unpainted.update(self._specks())

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(self._inks, self._all)

    def _coloured(self, colours: set[Colour]) -> set[int]:
        return set(compress(count(), map(colours.__contains__, self._colours))) if colours else set()

    def _specks(self) -> list[int]:
        """Text that is far too small to read, on a page that has other text."""
        low = [at for at in self._unusual if 0 < self._inks[at][3] - self._inks[at][1] < _SPECK]
        found = [at for at in low if _is_speck(*self._texts[at])]
        return found if found and any(top - bottom > _LEGIBLE for _, bottom, _, top in self._inks) else []

    def visible_areas(self) -> dict[int, VisibleArea]:
        clips, found = shapes.count_clips(self._handles), {}
        chosen = self._all if self._has_forms else sorted({*self._unusual, *compress(count(), map((0).__lt__, clips))})
        of_forms: dict[int, VisibleArea] = {}
        for at in chosen:
            (handle, forms), ink = self._texts[at], self._inks[at]
            if clips[at] > 0:
                visible = self._clips.visible_area(handle, forms)
            elif id(forms) in of_forms:
                visible = of_forms[id(forms)]
            else:
                visible = of_forms[id(forms)] = self._clips.visible_area(handle, forms)
            if visible.outlines or not shapes.holds(visible.box, ink):
                core = shapes.core(ink)
                # A cell's clip may take only the tip of the last letter.
                wide = ink[0] + _TIP, core[1], ink[2] - _TIP, core[3]
                if not shapes.holds(visible.box, wide) or visible.may_cut(core):
                    found[at] = visible
        return found

    def covered(self, visible_areas: dict[int, VisibleArea]) -> tuple[dict[int, Bounds], dict[int, Bounds]]:
        """The text that shapes and annotations may cover, and that which pictures may, with the box of each cover."""
        painted: dict[int, Bounds] = {}
        pictured: dict[int, Bounds] = {}
        for shape in self._shapes:
            if not shape.rank:
                continue
            if self._index.is_spent:
                return dict(enumerate(self._inks)), pictured
            for at, box in self._touched(shape, self._index, range(shape.rank)):
                if at not in visible_areas or shapes.area(intersection(box, visible_areas[at].box)):
                    _widen(pictured if shape.kind == _IMAGE else painted, at, box)
        for box in self._page.markup.areas if self._page.markup else ():
            if self._index.is_spent:
                return dict(enumerate(self._inks)), pictured
            for at in self._index.touching(box, self._all):
                _widen(painted, at, box)
        return painted, pictured

    def _touched(self, shape: _Shape, index: BoxIndex, among: range) -> Iterator[tuple[int, Bounds]]:
        """The text in whose place it may paint, each with the shape's box as it is clipped."""
        box = None
        for at in index.touching(shape.box, among):
            core = shapes.core(self._inks[at])
            if shape.paints(core):
                box = box or intersection(shape.box, self._clips.visible_area(shape.handle, shape.forms).box)
                if shapes.area(intersection(core, box)):
                    yield at, box

    def text_layer(self, under_pictures: dict[int, Bounds]) -> set[int]:
        """The text layer, if the page is a scan. To make sure by drawing it would take a hundred times as long."""
        pictures = self._page.bounds(_IMAGE) if self.unpainted or under_pictures else ()
        if not pictures:
            return set()
        scan = union(pictures)
        share = sum(self._page.share(self._page.shown(*box)) for box in pictures)
        layer = {at for at in self.unpainted if shapes.holds_centre(scan, self._inks[at])}
        layer |= under_pictures.keys() if share >= _WHOLE_SHARE else set()
        lengths = [max(right - left, top - bottom) for left, bottom, right, top in self._inks]
        is_most = sum(lengths[at] for at in layer) >= _LAYER_SHARE * sum(lengths)
        return layer | self.unpainted if share >= _SCAN_SHARE and is_most else set()

    def faint(self) -> set[int]:
        """The text that has the colour of the paper or of a shape under it, unless it plainly lies on another."""
        found = self._coloured(self._like(_WHITE))
        paths = [shape for shape in self._shapes if shape.kind == _PATH]
        fills = dict(zip(paths, boxes.colours([shape.handle for shape in paths]), strict=True))
        alike: dict[Colour, set[Colour]] = {}
        for shape, fill in fills.items():
            if fill not in alike:
                alike[fill] = self._like(fill) if len(alike) * len(self._palette) < _MOST_PAIRS else self._palette
            if alike[fill] and fill[3] >= _TRANSLUCENT and boxes.draw_mode(shape.handle)[0]:
                if self._index.is_spent:
                    return set(self._all) - self.unpainted
                above = self._touched(shape, self._index, self._all[shape.rank :])
                found.update(at for at, _ in above if self._colours[at] in alike[fill])
        if not (found := found - self.unpainted):
            return found
        index = BoxIndex(self._inks, found)
        backgrounds: dict[int, tuple[_Shape, Bounds]] = {}
        for shape in self._shapes:
            if index.is_spent:
                return found
            backgrounds |= {at: (shape, box) for at, box in self._touched(shape, index, self._all[shape.rank :])}
        for at, (shape, box) in backgrounds.items():
            is_opaque = shape in fills and fills[shape][3] == _WHITE[3]
            if is_opaque and self._colours[at] not in alike[fills[shape]] and self._lies_on(at, shape, box):
                found.remove(at)
        return found.difference(self._on_dark_pictures(backgrounds))

    def _on_dark_pictures(self, backgrounds: dict[int, tuple[_Shape, Bounds]]) -> Iterator[int]:
        """White text on a photograph with little dark text. Unpacking one takes far longer than reading a page."""
        by_picture = defaultdict(list)
        for at, (shape, box) in backgrounds.items():
            if shape.kind == _IMAGE and shapes.holds(box, shapes.core(self._inks[at])):
                by_picture[shape].append(at)
        for shape, members in by_picture.items():
            if raw.FPDFImageObj_GetImageDataRaw(shape.handle, None, 0) >= _PHOTOGRAPH_BYTES:
                above = self._index.touching(shape.box, self._all[shape.rank :])
                if 2 * sum(max(self._colours[at][:3]) < _DARK for at in above) < len(members):
                    yield from members

    def _like(self, colour: Colour) -> set[Colour]:
        red, green, blue, _ = colour
        return {
            other
            for other in self._palette
            if max(abs(other[0] - red), abs(other[1] - green), abs(other[2] - blue)) * other[3] <= SAME_COLOUR * 255
        }

    def _lies_on(self, at: int, shape: _Shape, box: Bounds) -> bool:
        """Whether the shape is behind all of the text, and shows whenever that does."""
        core = shapes.core(self._inks[at])
        is_behind = shapes.holds(box, core) and shape.outline and shape.outline.winding(core)
        return bool(is_behind) and self._layer(shape.handle, shape.forms) in ((), self._layer(*self._texts[at]))

    def switched_off(self, suspected: set[int]) -> set[int]:
        """The text of each form and each stretch of optional content (8.11.3) whose sample does not show."""
        if not self._has_forms and not any(map(self._is_optional, self._page.marks)):
            return set()
        marked = self._page.mark_counts
        layers = defaultdict(list)
        for at in self._all if self._has_forms else compress(self._all, marked):
            forms = self._texts[at][1]
            layer = self._layer(self._handles[at], forms) if marked[at] else (id(forms),) if forms else ()
            if layer and at not in self.unpainted:
                layers[layer].append(at)
        if not layers or len(layers) > _MOST_PROBES:
            return {at for members in layers.values() for at in members}

        from unabridged.parsers.pdf import pixels

        samples = {layer: self._sample(members, suspected) for layer, members in layers.items()}
        drawn = pixels.are_drawn(self._page, [self._in_view(at) for at in samples.values()], pixels.GREEN)
        return {at for layer, is_drawn in zip(samples, drawn, strict=True) if not is_drawn for at in layers[layer]}

    def _sample(self, members: Sequence[int], suspected: set[int]) -> int:
        sound = (at for at in members if at not in suspected and shapes.area(self._inks[at]))
        if (at := next(sound, None)) is None:
            return max(members, key=lambda at: shapes.area(self._in_view(at)[1]))
        return at

    def _in_view(self, at: int) -> tuple[Handle, Bounds]:
        return self._handles[at], intersection(self._inks[at], self._clips.visible_area(*self._texts[at]).box)

    def _layer(self, handle: Handle, forms: Forms) -> tuple[int, ...]:
        """What tells apart the objects that are switched on and off together. It is empty for those that can't be."""
        layer = (id(forms),) if forms else ()
        for at in range(_count_marks(handle)):
            if self._is_optional(mark := _mark(handle, at)):
                layer = (*layer, mark)
        return layer

    def _is_optional(self, mark: int) -> bool:
        if mark not in self._optional:
            _mark_name(from_address(mark), _NAME, _NAME_LENGTH, _TO_NAME_SIZE)
            self._optional[mark] = _NAME_SIZE.value == len(_OPTIONAL) and _NAME.raw == _OPTIONAL
        return self._optional[mark]


def _is_speck(text: Handle, forms: Forms) -> bool:
    """Whether text is too small to read, and not just a dot. A Type 3 font (no program) may have any scale (9.6.5)."""
    _, _, c, d, _, _ = boxes.matrix_of((text, *forms))
    return boxes.font_size(text) * hypot(c, d) < _SPECK and has_program(raw.FPDFTextObj_GetFont(text))


def _shapes(page: Page) -> Iterator[_Shape]:
    order = page.order
    for kind in (_PATH, _IMAGE, raw.FPDF_PAGEOBJ_SHADING):
        thinnest = _THINNEST if kind == _PATH else 0  # a picture may come in strips
        objects, found = page.objects[kind], page.bounds(kind)
        large = [at for at, (x, y, u, v) in enumerate(found) if u - x > thinnest < v - y]
        positions = [position for position, each in enumerate(order) if each == kind] if large else []
        position = rank = 0
        for at in large:
            rank += order[position : (position := positions[at])].count(_TEXT)
            yield _Shape(kind, *objects[at], found[at], position, rank)


def _widen(found: dict[int, Bounds], at: int, box: Bounds) -> None:
    found[at] = union([found[at], box]) if at in found else box
