"""The state of GDI, Windows' drawing interface, as far as it places text and rules. WMF and EMF record calls to it."""

import struct
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from unabridged.model import Rectangle
from unabridged.model.rectangles import bounding_box
from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of
from unabridged.parsers.officeart import bmp_header
from unabridged.parsers.symbol_fonts import is_symbol_font, symbol_text
from unabridged.parsers.vector.drawing import (
    ASCENT,
    DESCENT,
    IDENTITY,
    Bitmap,
    Clip,
    Drawing,
    Font,
    Matrix,
    Point,
    fitting,
    is_rectangle,
    rotation,
)

# [MS-WMF] 2.1.2.2, and [MS-EMF] 2.1.11: the options of a text record.
OPAQUE, CLIPPED, GLYPH_INDEX, NO_RECTANGLE, SMALL_CHARACTERS, WITH_DY = 0x2, 0x4, 0x10, 0x100, 0x200, 0x2000
# [MS-WMF] 2.1.2.3: the alignment of text.
_FROM_POSITION, _RIGHT, _CENTRE, _BOTTOM, _BASELINE = 1, 2, 6, 8, 24
# [MS-WMF] 2.1.1.16: the mapping modes, with the millimetres in a unit of those that are fixed.
_TEXT_MODE, _ISOTROPIC, ANISOTROPIC = 1, 7, 8
_MILLIMETRES = {2: 0.1, 3: 0.01, 4: 0.254, 5: 0.0254, 6: 25.4 / 1440}
# [MS-WMF] 2.1.1.2 and 2.1.1.31: the ways to mix new ink with old.
_COPY_PEN, _COPY_BRUSH, _NO_OPERATION = 13, 0xF00021, 0xAA0029
_SOLID_BRUSH, _NULL_BRUSH, _NULL_PEN = 0, 1, 5
_SYMBOL_CHARSET, _PRIVATE_BASE, _BOLD = 2, 0xF000, 600
#: These fonts have the standard Macintosh order of glyphs, in which 3 to 97 are the characters of ASCII.
_STANDARD_ORDER = frozenset({"arial", "times new roman", "courier new", "verdana", "tahoma", "georgia"})
_FIRST_GLYPH, _LAST_GLYPH = 3, 97
# [MS-WMF] 2.1.1.7: a DIB may hold a whole file.
_COMPRESSED = {4: "image/jpeg", 5: "image/png"}
_CORE_HEADER_BYTES = 12
WIDE = "utf-16-le"


class Pen(NamedTuple):
    """What lines are drawn with."""

    draws: bool = True


class Brush(NamedTuple):
    """What shapes are filled with."""

    draws: bool = True
    colour: int | None = None  # None for a pattern


class LogicalFont(NamedTuple):
    """A font, with the direction and the character set of its text."""

    font: Font = Font()
    escapement: float = 0  # in degrees, anticlockwise
    charset: int = 0


GraphicsObject = Pen | Brush | LogicalFont | None
_BLACK_PEN, _WHITE_BRUSH, _SYSTEM_FONT = Pen(), Brush(True, 0xFFFFFF), LogicalFont()


def rgb(reference: int) -> int | None:
    """The colour of a ColorRef as 0xRRGGBB. None for an entry of a palette."""
    return None if reference >> 24 == 1 else int.from_bytes(reference.to_bytes(4, "little")[:3])


def pen(style: int) -> Pen:
    return Pen(style & 0xF != _NULL_PEN)


def brush(style: int, colour: int) -> Brush:
    return Brush(style != _NULL_BRUSH, rgb(colour) if style == _SOLID_BRUSH else None)


def logical_font(fields: Sequence[int], face: str) -> LogicalFont:
    """A font from the fields of a LogFont. A negative height is that of an em, and a positive one that of a line."""
    height, _, escapement, _, weight, italic, _, struck, charset = fields
    size = -height if height < 0 else height / (ASCENT + DESCENT) or Font().size
    font = Font(size, face.partition("\0")[0], weight >= _BOLD, bool(italic), bool(struck))
    return LogicalFont(font, escapement / 10, charset)


def glyph_text(glyphs: Sequence[int], font: Font) -> str | None:
    """The characters of glyphs that are given by their numbers in a font, where those are known."""
    if font.face.lower() in _STANDARD_ORDER and all(_FIRST_GLYPH <= glyph <= _LAST_GLYPH for glyph in glyphs):
        return "".join(chr(glyph - _FIRST_GLYPH + ord(" ")) for glyph in glyphs)
    return None


@dataclass(slots=True)
class State:
    """What a metafile can save and restore."""

    clip: Clip
    world: Matrix = IDENTITY
    mode: int = _TEXT_MODE
    window_origin: Point = (0, 0)
    window_extent: Point = (1, 1)
    viewport_origin: Point = (0, 0)
    viewport_extent: Point = (1, 1)
    position: Point = (0, 0)
    alignment: int = 0
    mix: int = _COPY_PEN
    text_colour: int = 0
    background: int = 0xFFFFFF
    pen: Pen = _BLACK_PEN
    brush: Brush = _WHITE_BRUSH
    font: LogicalFont = _SYSTEM_FONT


class Device:
    """Plays calls to GDI into a drawing."""

    def __init__(self, drawing: Drawing, pixels_per_mm: Point = (1, 1)) -> None:
        self.drawing = drawing
        #: For a picture in another: what takes its pixels to places in the drawing, and the clip that it lies in.
        self.base, self.frame = IDENTITY, Clip()
        self.state = State(self.frame)
        self.objects: dict[int, GraphicsObject] = {}
        self._pixels_per_mm = pixels_per_mm
        self._saved: list[State] = []
        self._path: list[list[Point]] = []
        self._is_in_path = self._is_curved = False

    @property
    def matrix(self) -> Matrix:
        """The transform from logical units to the drawing."""
        state = self.state
        across = down = 1.0
        if unit := _MILLIMETRES.get(state.mode):
            across, down = unit * self._pixels_per_mm[0], -unit * self._pixels_per_mm[1]
        elif state.mode in (_ISOTROPIC, ANISOTROPIC):
            across, down = (state.viewport_extent[at] / (state.window_extent[at] or 1) for at in (0, 1))
            if state.mode == _ISOTROPIC:
                least = min(abs(across), abs(down))
                across, down = (least if scale > 0 else -least for scale in (across, down))
        (x, y), (to_x, to_y) = state.window_origin, state.viewport_origin
        page = Matrix(across, 0, 0, down, to_x - across * x, to_y - down * y)
        page = page if state.world is IDENTITY else state.world.then(page)
        return page if self.base is IDENTITY else page.then(self.base)

    def save(self) -> None:
        self._saved.append(copy(self.state))

    def restore(self, which: int) -> None:
        """Go back to a saved state. They count from 1, or back from -1."""
        at = which - 1 if which > 0 else len(self._saved) + which
        if 0 <= at < len(self._saved):
            self.state = self._saved[at]
            del self._saved[at:]

    def select(self, index: int) -> None:
        match self.objects.get(index):
            case Pen() as found:
                self.state.pen = found
            case Brush() as found:
                self.state.brush = found
            case LogicalFont() as found:
                self.state.font = found

    def scale_window(self, x_times: int, x_over: int, y_times: int, y_over: int) -> None:
        x, y = self.state.window_extent
        self.state.window_extent = x * x_times / (x_over or 1), y * y_times / (y_over or 1)

    def scale_viewport(self, x_times: int, x_over: int, y_times: int, y_over: int) -> None:
        x, y = self.state.viewport_extent
        self.state.viewport_extent = x * x_times / (x_over or 1), y * y_times / (y_over or 1)

    def clip_to(self, *box: float) -> None:
        corners = self.matrix.corners(*box)
        self.state.clip = self.state.clip.within(bounding_box(corners), is_exact=is_rectangle(corners))

    def clip_out(self) -> None:
        """Note that the clip has lost some part."""
        self.state.clip = self.state.clip._replace(is_exact=False)

    def forget_clip(self) -> None:
        """Note that the clip has changed in a way that is not followed."""
        self.state.clip = self.frame._replace(is_exact=False)

    def combine_clip(self, box: Rectangle, mode: int, *, is_exact: bool) -> None:
        """Combine the clip with a region in that box, by a RegionMode ([MS-EMF] 2.1.29)."""
        if mode in (1, 5):  # and, copy
            self.state.clip = (self.state.clip if mode == 1 else self.frame).within(box, is_exact=is_exact)
        elif mode == 4:  # difference
            self.clip_out()
        else:
            self.forget_clip()

    def clip_to_path(self, mode: int) -> None:
        if points := [point for figure in self._path for point in figure]:
            self.combine_clip(bounding_box(points), mode, is_exact=not self._is_curved and is_rectangle(points))
        self._path = []

    def begin_path(self) -> None:
        self._path, self._is_in_path, self._is_curved = [], True, False

    def end_path(self) -> None:
        self._is_in_path = False

    def close_figure(self) -> None:
        if self._path:
            self._path[-1].append(self._path[-1][0])

    def paint_path(self, *, stroked: bool, filled: bool) -> None:
        self._paint(self._path, stroked, filled, self._is_curved)
        self._path = []

    def lines_to(self, *numbers: float, is_curved: bool = False) -> None:
        points = self.matrix.points((*self.state.position, *numbers))
        self.state.position = numbers[-2], numbers[-1]
        if self._is_in_path and self._path and self._path[-1][-1] == points[0]:
            self._path[-1] += points[1:]
            self._is_curved |= is_curved
        else:
            self._figures([points], False, is_curved)

    def lines(self, *figures: Sequence[float], is_closed: bool = False, is_curved: bool = False) -> None:
        """Draw lines through the points of each figure, and fill them if they are closed."""
        points = [self.matrix.points((*each, *each[: 2 * is_closed])) for each in figures if len(each) > 1]
        self._figures(points, is_closed, is_curved)

    def rectangle(self, *box: float) -> None:
        self._figures([self.matrix.corners(*box)], True, False)

    def curve(self, *box: float) -> None:
        """Draw an ellipse, or a part of one, in this box."""
        self._figures([self.matrix.corners(*box)], True, True)

    def fill(self, x: float, y: float, width: float, height: float, operation: int) -> None:
        """Paint a rectangle with the brush, as Office draws rules and shading."""
        if operation != _NO_OPERATION and self.state.brush.draws:
            self._fill((x, y, x + width, y + height), self.state.brush.colour if operation == _COPY_BRUSH else None)

    def bitmap(self, target: Sequence[int], source: Sequence[int], dib: bytes, *, from_bottom: bool = False) -> None:
        """Draw a part of a DIB ([MS-WMF] 2.2.2.9). Both places are given as x, y, width and height."""
        header, width, height, compression = struct.unpack_from("<Iii4xI", dib)
        if header == _CORE_HEADER_BYTES:
            width, height, compression = *struct.unpack_from("<HH", dib, 4), 0
        x, y, across, down = source
        if from_bottom and height > 0:
            y = height - y - down
        part = fitting((0, 0, width, abs(height)), (0, 0, 1, 1)).box(x, y, x + across, y + down)
        flips = Matrix(-1 if across < 0 else 1, 0, 0, -1 if down < 0 else 1, across < 0, down < 0)
        place = flips.then(Matrix(target[2], 0, 0, target[3], target[0], target[1])).then(self.matrix)
        media_type = _COMPRESSED.get(compression)
        read = (lambda: dib[header:]) if media_type else lambda: bmp_header(dib) + dib
        self.drawing.bitmap(Bitmap(place, media_type or "image/bmp", len(dib), read, part), self.state.clip)

    def text(
        self,
        at: Point,
        stored: bytes,
        codec: str = "",
        steps: Sequence[int] = (),
        options: int = 0,
        box: Rectangle | None = None,
    ) -> None:
        """Draw a string, which is in the font's character set unless it has a `codec`. `steps` part its code units."""
        state, matrix = self.state, self.matrix
        if box and options & OPAQUE:
            self._fill(box, rgb(state.background))
        clip = state.clip.within(matrix.box(*box)) if box and options & CLIPPED and box[0] < box[2] else state.clip
        text, advances = self._decoded(stored, codec, steps, options)
        font, width = state.font.font, sum(advances)
        # Letters stay upright where the y axis points up, and the escapement stays anticlockwise.
        upright = Matrix(d=-1 if matrix.a * matrix.d < matrix.b * matrix.c else 1)
        turn = rotation(-state.font.escapement).then(upright)
        across, down = state.alignment & _CENTRE, state.alignment & _BASELINE
        back = width / 2 if across == _CENTRE else width if across == _RIGHT else 0
        drop = 0 if down == _BASELINE else -DESCENT if down == _BOTTOM else ASCENT
        x, y = state.position if state.alignment & _FROM_POSITION else at
        turn = turn._replace(e=x, f=y)
        if state.alignment & _FROM_POSITION:
            state.position = turn.point(width - 2 * back, 0)
        place = Matrix(e=-back, f=drop * font.size).then(turn).then(matrix)
        self.drawing.text(text, advances, place, font, None if self._is_in_path else rgb(state.text_colour), clip.box)

    def _decoded(self, stored: bytes, codec: str, steps: Sequence[int], options: int) -> tuple[str, Sequence[float]]:
        """The characters of a string, and how far each one advances."""
        font, _, charset = self.state.font
        if options & GLYPH_INDEX:
            glyphs = struct.unpack_from(f"<{len(stored) // 2}H", stored)
            text = glyph_text(glyphs, font) or ""
            self.drawing.unread_glyphs += len(glyphs) - len(text)
        elif codec or is_symbol_font(font.face):
            text = symbol_text(stored.decode(codec or "latin-1", "replace"), font.face)
        elif charset == _SYMBOL_CHARSET:
            text = "".join(chr(code + _PRIVATE_BASE * (code > ord(" "))) for code in stored)
        else:
            codec = codec_of(CHARSET_PAGES.get(charset, 1252)) or "cp1252"
            text = stored.decode(codec, "replace")
        if len(steps) < len(text) or not any(steps):
            return text, font.advances(text)
        if len(steps) == len(text):
            return text, steps
        rest, unit = iter(steps), 2 if codec == WIDE else 1
        return text, [sum(islice(rest, len(letter.encode(codec or WIDE, "replace")) // unit)) for letter in text]

    def _fill(self, box: Rectangle, colour: int | None) -> None:
        self.drawing.outline(self.matrix.corners(*box), self.state.clip, stroked=False, filled=True, colour=colour)

    def _figures(self, figures: list[list[Point]], filled: bool, is_curved: bool) -> None:
        if self._is_in_path:
            self._path += figures
            self._is_curved |= is_curved
        else:
            self._paint(figures, True, filled, is_curved)

    def _paint(self, figures: list[list[Point]], stroked: bool, filled: bool, is_curved: bool) -> None:
        state = self.state
        stroked, filled = stroked and state.pen.draws, filled and state.brush.draws
        colour = state.brush.colour if state.mix == _COPY_PEN and len(figures) == 1 else None  # one may be a hole
        for points in figures:
            self.drawing.outline(points, state.clip, stroked=stroked, filled=filled, is_curved=is_curved, colour=colour)
