"""Plays the GDI+ records in the comments of an EMF ([MS-EMFPLUS]) into a drawing."""

import struct
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from unabridged.model import Rectangle
from unabridged.parsers.officeart import bmp_header
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.parsers.vector import emf, gdi
from unabridged.parsers.vector.drawing import (
    ASCENT,
    DESCENT,
    FAR,
    IDENTITY,
    Bitmap,
    Clip,
    Font,
    Ink,
    Matrix,
    Point,
    fitting,
    rotation,
)

_RECORD = struct.Struct("<HHI4x")
HEADER, _GET_DC = 0x4001, 0x4004
TEXT, IMAGES = frozenset({0x401C, 0x4036}), frozenset({0x401A, 0x401B})
# The flags of a record. The low byte is the index of an object.
DUAL, _RELATIVE, _AFTER, _SHORT, _CONTINUED = 0x1, 0x800, 0x2000, 0x4000, 0x8000
#: The units in an inch, by UnitType (2.1.1.33). The others are pixels.
_PER_INCH = {3: 72, 4: 1, 5: 300, 6: 25.4}
_NO_WRAP, _CHARACTERS, _FIRST_PLACE_ONLY = 0x1000, 0x1, 0x4
_METAFILE, _BEZIER = 2, 3

#: Plays a metafile onto the unit square of a transform, within a clip.
Nested = Callable[[bytes, Matrix, Clip], None]


def records(data: bytes, start: int, end: int) -> Iterator[tuple[int, int, int, int]]:
    """The type and flags of each record in an EMF's comment, and where its data starts and ends."""
    at = start + 16 if data.startswith(b"EMF+", start + 12) else end
    while at + _RECORD.size <= end:
        kind, flags, size = _RECORD.unpack_from(data, at)
        yield kind, flags, at + _RECORD.size, (at := min(at + max(size, _RECORD.size), end))


class _State(NamedTuple):
    container: Matrix
    clip: Clip
    world: Matrix = IDENTITY
    page_scale: float = 1


class Player:
    """Plays the GDI+ records of one EMF, and those of GDI that they hand over to."""

    def __init__(self, data: bytes, device: emf.Player, nested: Nested) -> None:
        self._data, self._device, self._nested, self.drawing = data, device, nested, device.drawing
        self.state = _State(device.base, device.frame)
        self._dpi = 96.0
        self._saved: dict[int, _State] = {}
        self._objects: dict[int, bytes] = {}
        self._pieces = bytearray()

    def play(self) -> None:
        is_gdi = False
        for record in emf.records(self._data):
            for kind, flags, start, end in records(self._data, *record[1:]) if record[0] == emf.COMMENT else ():
                self.drawing.count()
                is_gdi = kind == _GET_DC
                try:
                    if handler := _HANDLERS.get(kind):
                        handler(self, flags, self._data[start:end])
                except struct.error:
                    if kind in TEXT | IMAGES:
                        self.drawing.fault = f"the picture's record at byte {start - _RECORD.size:,} is cut short"
            if is_gdi:
                self._device.play_record(*record)

    @property
    def _matrix(self) -> Matrix:
        container, _, world, scale = self.state
        return world.then(Matrix(scale, 0, 0, scale)).then(container)

    def _pixels(self, unit: int) -> float:
        return self._dpi / _PER_INCH[unit] if unit in _PER_INCH else 1

    def _object(self, index: int) -> bytes:
        return self._objects.get(index & 0xFF, b"")

    def header(self, _: int, body: bytes) -> None:
        self._dpi = struct.unpack_from("<I", body, 12)[0] or self._dpi

    def store(self, flags: int, body: bytes) -> None:
        """Keep an object. A long one comes in pieces, each after the size of the whole (2.3.5.1)."""
        self._pieces += body[4:] if flags & _CONTINUED else body
        if not flags & _CONTINUED or len(self._pieces) >= int.from_bytes(body[:4], "little"):
            self._objects[flags & 0xFF], self._pieces = bytes(self._pieces), bytearray()

    def save(self, _: int, body: bytes) -> None:
        self._saved[struct.unpack_from("<I", body)[0]] = self.state

    def restore(self, _: int, body: bytes) -> None:
        self.state = self._saved.get(struct.unpack_from("<I", body)[0], self.state)

    def begin_container(self, flags: int, body: bytes) -> None:
        self.save(flags, body[-4:])
        inner = fitting(_box(body, 16), _box(body, 0)) if len(body) > 4 else IDENTITY
        self.state = _State(inner.then(self._matrix), self.state.clip)

    def set_page(self, flags: int, body: bytes) -> None:
        self.state = self.state._replace(page_scale=struct.unpack_from("<f", body)[0] * self._pixels(flags & 0xFF) or 1)

    def set_world(self, _: int, body: bytes) -> None:
        self.state = self.state._replace(world=Matrix(*struct.unpack_from("<6f", body)) if body else IDENTITY)

    def transform(self, flags: int, body: bytes, make: Callable[..., Matrix], count: int) -> None:
        given, world = make(*struct.unpack_from(f"<{count}f", body)), self.state.world
        self.state = self.state._replace(world=world.then(given) if flags & _AFTER else given.then(world))

    def clip(self, flags: int, body: bytes) -> None:
        """Replace the clip with a rectangle or narrow it to one. Any other change lifts it."""
        mode, frame = flags >> 8 & 0xF, self._device.frame
        clip = self.state.clip if mode == 1 else frame
        self.state = self.state._replace(
            clip=clip.within(self._matrix.box(*_box(body, 0))) if body and mode < 2 else clip
        )

    def rectangles(self, flags: int, body: bytes, filled: bool) -> None:
        at, size = 4 * filled, 8 if flags & _SHORT else 16
        for index in range(struct.unpack_from("<I", body, at)[0]):
            corners = self._matrix.corners(*_box(body, at + 4 + size * index, flags))
            self.drawing.outline(corners, self.state.clip, stroked=not filled, filled=filled)

    def lines(self, flags: int, body: bytes, filled: bool) -> None:
        points = self._matrix.points(_numbers(body, 4 * filled, flags))
        self.drawing.outline(points, self.state.clip, stroked=not filled, filled=filled)

    def curve(self, flags: int, body: bytes) -> None:
        """Draw an ellipse or a part of one, whose box ends the record."""
        box = _box(body[-8 if flags & _SHORT else -16 :], 0, flags)
        self.drawing.shape(Ink.AREA, self._matrix.box(*box), self.state.clip)

    def path(self, flags: int, _: bytes, filled: bool) -> None:
        path = self._object(flags)
        count, form = struct.unpack_from("<4xII", path)
        points = self._matrix.points(_numbers(path[4:8] + path[12:], 0, form))
        self.drawing.count(len(points))
        at = 12 + count * (4 if form & _SHORT else 8)
        kinds = [kind & 0x7 for kind in path[at : at + len(points)]]
        for start, end in pairwise([*(index for index, kind in enumerate(kinds) if not kind), len(kinds)]):
            figure = points[start:end] + points[start : start + (path[at + end - 1] >> 7)]  # the high bit closes it
            is_curved = _BEZIER in kinds[start:end]
            self.drawing.outline(figure, self.state.clip, stroked=not filled, filled=filled, is_curved=is_curved)

    def _font(self, flags: int) -> Font:
        stored = self._object(flags)
        size, unit, style, length = struct.unpack_from("<4xfII4xI", stored)
        size *= self._pixels(unit) / self.state.page_scale if unit else 1
        face = stored[24 : 24 + 2 * min(length, 32)].decode(gdi.WIDE, "replace")
        return Font(size, face, bool(style & 1), bool(style & 2), bool(style & 8))

    def _text(self, text: str, at: Point, font: Font, matrix: Matrix, advances: Sequence[float] = ()) -> None:
        place = Matrix(e=at[0], f=at[1]).then(matrix)
        text = symbol_text(text, font.face)
        self.drawing.text(text, advances or font.advances(text), place, font, None, self.state.clip.box)

    def string(self, flags: int, body: bytes) -> None:
        """Draw a string that is wrapped and aligned in a box, by a StringFormat (2.2.1.9)."""
        layout, length, x, y, width, height = struct.unpack_from("<4xII4f", body)
        text = struct.unpack_from(f"{2 * length}s", body, 28)[0].decode(gdi.WIDE, "replace")
        stored = self._objects.get(layout, b"")[:20].ljust(20, b"\0")
        options, across, down = struct.unpack_from("<4xI4xII", stored)
        font, matrix = self._font(flags), self._matrix
        lines = list(font.wrapped(text, width if width > 0 and not options & _NO_WRAP else FAR))
        leading = (ASCENT + DESCENT) * font.size
        y += (height - leading * len(lines)) * down / 2 + ASCENT * font.size
        for row, line in enumerate(lines):
            self._text(line, (x + (width - sum(font.advances(line))) * across / 2, y + row * leading), font, matrix)

    def driver_string(self, flags: int, body: bytes) -> None:
        """Draw glyphs that each have their own place."""
        options, has_matrix, count = struct.unpack_from("<4x3I", body)
        glyphs, font = struct.unpack_from(f"<{count}H", body, 16), self._font(flags)
        is_text = options & _CHARACTERS
        text = body[16 : 16 + 2 * count].decode(gdi.WIDE, "replace") if is_text else gdi.glyph_text(glyphs, font)
        if not text:
            self.drawing.unread_glyphs += count
            return
        placed = 1 if options & _FIRST_PLACE_ONLY or len(text) < count else count
        places = struct.unpack_from(f"<{2 * placed}f", body, 16 + 2 * count)
        xs, ys, matrix = places[::2], places[1::2], self._matrix
        if has_matrix:
            last = 16 + 2 * count + 8 * count
            matrix = Matrix(*struct.unpack_from("<6f", body, min(last, len(body) - 24))).then(matrix)
        cuts = [at for at in range(1, placed) if ys[at] != ys[at - 1] or not 0 <= xs[at] - xs[at - 1] < 1.2 * font.size]
        for start, end in pairwise([0, *cuts, len(text)]):
            steps = [after - before for before, after in pairwise(xs[start:end])]
            advances = steps + font.advances(text[start + len(steps) : end])
            self._text(text[start:end], (xs[start], ys[start]), font, matrix, advances)

    def image(self, flags: int, body: bytes, has_points: bool) -> None:
        """Draw a bitmap or a metafile in a box, or on three corners."""
        if not has_points:
            left, top, right, bottom = _box(body, 24, flags)
            place = Matrix(right - left, 0, 0, bottom - top, left, top)
        elif len(corners := _numbers(body, 24, flags)) == 6:
            x, y, right_x, right_y, low_x, low_y = corners
            place = Matrix(right_x - x, right_y - y, low_x - x, low_y - y, x, y)
        else:
            return
        image, place = self._object(flags), place.then(self._matrix)
        kind, width, height = struct.unpack_from("<4xIii", image)
        if kind == _METAFILE:
            self.drawing.count(len(image) // 100)
            self._nested(image[16:], place, self.state.clip)
            return
        pixel_format, is_file = struct.unpack_from("<II", image, 20)
        if is_file:
            media_type = "image/jpeg" if image.startswith(b"\xff\xd8", 28) else "image/png"
            self.drawing.bitmap(Bitmap(place, media_type, len(image), lambda: image[28:]), self.state.clip)
        else:
            read = partial(_bmp, image, width, height, pixel_format >> 8 & 0xFF)
            self.drawing.bitmap(Bitmap(place, "image/bmp", len(image), read), self.state.clip)


def _bmp(image: bytes, width: int, height: int, bits: int) -> bytes:
    """A BMP file of an image's pixels, which run from the top, after any palette (2.2.2.2)."""
    colours, at = (int.from_bytes(image[32:36], "little"), 36) if bits <= 8 else (0, 28)
    dib = struct.pack("<IiiHH16xI4x", 40, width, -abs(height), 1, bits, colours) + image[at:]
    return bmp_header(dib) + dib


def _box(body: bytes, at: int, flags: int = 0) -> Rectangle:
    x, y, width, height = struct.unpack_from("<4h" if flags & _SHORT else "<4f", body, at)
    return x, y, x + width, y + height


def _numbers(body: bytes, at: int, flags: int) -> tuple[float, ...]:
    """The coordinates of the points that follow their count. Those that are stored as steps are left out."""
    count = 0 if flags & _RELATIVE else struct.unpack_from("<I", body, at)[0]
    return struct.unpack_from(f"<{2 * count}{'h' if flags & _SHORT else 'f'}", body, at + 4)


_HANDLERS: dict[int, Callable[[Player, int, bytes], None]] = {
    HEADER: Player.header,
    0x4008: Player.store,
    0x4025: Player.save,
    **dict.fromkeys((0x4026, 0x4029), Player.restore),
    **dict.fromkeys((0x4027, 0x4028), Player.begin_container),
    **dict.fromkeys((0x402A, 0x402B), Player.set_world),
    0x402C: partial(Player.transform, make=Matrix, count=6),
    0x402D: partial(Player.transform, make=lambda x, y: Matrix(e=x, f=y), count=2),
    0x402E: partial(Player.transform, make=lambda x, y: Matrix(a=x, d=y), count=2),
    0x402F: partial(Player.transform, make=rotation, count=1),
    0x4030: Player.set_page,
    **dict.fromkeys((0x4031, 0x4032, 0x4033, 0x4034), Player.clip),
    0x400A: partial(Player.rectangles, filled=True),
    0x400B: partial(Player.rectangles, filled=False),
    0x400C: partial(Player.lines, filled=True),
    **dict.fromkeys((0x400D, 0x4019), partial(Player.lines, filled=False)),
    **dict.fromkeys(range(0x400E, 0x4013), Player.curve),
    0x4014: partial(Player.path, filled=True),
    0x4015: partial(Player.path, filled=False),
    0x401A: partial(Player.image, has_points=False),
    0x401B: partial(Player.image, has_points=True),
    0x401C: Player.string,
    0x4036: Player.driver_string,
}
