"""Plays the records of an enhanced metafile ([MS-EMF]) into a drawing. Offsets count from the start of a record."""

import struct
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise

from unabridged.errors import DamagedError
from unabridged.parsers.vector import gdi
from unabridged.parsers.vector.drawing import IDENTITY, Drawing, Ink, Matrix

_RECORD = struct.Struct("<II")
_END, COMMENT = 14, 70
_BIT_BLT, _BIT_BLT_BYTES = 76, 100
#: The records that draw text or may hold a bitmap.
_CONTENT = frozenset({83, 84, 96, 97, 108, _BIT_BLT, 77, 78, 80, 81, 114, 116})
# 2.1.31: the objects that every device has.
_STOCK = {
    0x80000000 + index: made
    for index, made in enumerate(
        [
            *(gdi.Brush(True, grey * 0x010101) for grey in (0xFF, 0xC0, 0x80, 0x40, 0)),
            *(gdi.Brush(False), gdi.Pen(), gdi.Pen(), gdi.Pen(False), None),
            *[gdi.LogicalFont()] * 5,
            *(None, gdi.LogicalFont(), gdi.LogicalFont(), gdi.Brush(), gdi.Pen()),
        ]
    )
}


def records(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The type of each record, and where it starts and ends."""
    at = 0
    while at + _RECORD.size <= len(data):
        kind, size = _RECORD.unpack_from(data, at)
        if kind == _END:
            return
        if not _RECORD.size <= size <= len(data) - at:
            break
        yield kind, at, (at := at + size)
    raise DamagedError(f"the picture's records break off at byte {at:,}")


def is_content(kind: int, size: int) -> bool:
    """Whether a record draws text or a bitmap."""
    return kind in _CONTENT and not (kind == _BIT_BLT and size <= _BIT_BLT_BYTES)


def size_of(data: bytes) -> tuple[float, float]:
    """The width and height in points. The header has them in hundredths of a millimetre."""
    left, top, right, bottom = struct.unpack_from("<4i", data, 24)
    return abs(right - left) * 72 / 2540, abs(bottom - top) * 72 / 2540


class Player(gdi.Device):
    """Plays one EMF."""

    def __init__(self, data: bytes, drawing: Drawing) -> None:
        width, height, width_mm, height_mm = struct.unpack_from("<4i", data, 72)
        across, down = width / (width_mm or 1) or 1, height / (height_mm or 1) or 1
        super().__init__(drawing, (across, down))
        self.objects.update(_STOCK)
        self._data = data
        self.view = Matrix(across / 100, 0, 0, down / 100).box(*struct.unpack_from("<4i", data, 24))

    def play(self) -> None:
        for record in records(self._data):
            self.play_record(*record)

    def play_record(self, kind: int, start: int, end: int) -> None:
        self.drawing.count()
        if handler := _HANDLERS.get(kind):
            try:
                handler(self, self._data[start:end])
            except (struct.error, IndexError):
                if kind in _CONTENT:
                    self.drawing.fault = f"the picture's record at byte {start:,} is cut short"


Handler = Callable[[Player, bytes], object]


def _call(method: Callable[..., object], layout: str = "") -> Handler:
    unpack = struct.Struct(f"<8x{layout}").unpack_from
    return lambda player, record: method(player, *unpack(record))


def _set(name: str) -> Handler:
    return _call(lambda player, value: setattr(player.state, name, value), "I")


def _set_point(name: str) -> Handler:
    return _call(lambda player, *point: setattr(player.state, name, point), "2i")


def _create(make: Callable[..., gdi.GraphicsObject], layout: str = "") -> Handler:
    return _call(lambda player, index, *fields: player.objects.update({index: make(*fields)}), f"I{layout}")


def _font(player: Player, record: bytes) -> None:
    index, *fields = struct.unpack_from("<8xI5i4B", record)
    player.objects[index] = gdi.logical_font(fields, record[40:104].decode(gdi.WIDE, "replace"))


def _transform(player: Player, record: bytes) -> None:
    """Change the world transform by a ModifyWorldTransformMode (2.1.24)."""
    *numbers, mode = struct.unpack_from("<8x6fI", record)
    given, world = Matrix(*numbers), player.state.world
    player.state.world = {1: IDENTITY, 2: given.then(world), 3: world.then(given)}.get(mode, given)


def _clip_region(player: Player, record: bytes) -> None:
    """Combine the clip with a region, which is in pixels. With none, the clip is reset."""
    size, mode = struct.unpack_from("<8xII", record)
    if size:
        count, *box = struct.unpack_from("<8xI4x4i", record, 16)
        player.combine_clip(player.base.box(*box), mode, is_exact=count == 1)
    else:
        player.state.clip = player.frame


def _poly(draw: Callable[..., object], number: str) -> Handler:
    """The handler of a record that has a count of points, whose coordinates are each a `number`."""

    def handler(player: Player, record: bytes) -> None:
        (count,) = struct.unpack_from("<I", record, 24)
        draw(player, struct.unpack_from(f"<{2 * count}{number}", record, 28))

    return handler


def _figures(number: str, is_closed: bool, player: Player, record: bytes) -> None:
    (count,) = struct.unpack_from("<I", record, 24)
    ends = [2 * end for end in accumulate(struct.unpack_from(f"<{count}I", record, 32), initial=0)]
    numbers = struct.unpack_from(f"<{ends[-1]}{number}", record, 32 + 4 * count)
    player.lines(*(numbers[start:end] for start, end in pairwise(ends)), is_closed=is_closed)


def _unknown_ink(player: Player, *box: int) -> None:
    """Note the bounds in pixels of a shape that is not followed, since text may stand out against it."""
    player.drawing.shape(Ink.BOX, player.base.box(*box), player.state.clip)


def _strings(codec: str, is_list: bool, player: Player, record: bytes) -> None:
    """Draw the EmrText objects (2.2.5) of a record."""
    count, at = (struct.unpack_from("<I", record, 36)[0], 40) if is_list else (1, 36)
    for _ in range(count):
        x, y, length, start, options = struct.unpack_from("<2i3I", record, at)
        box = None if options & gdi.NO_RECTANGLE else struct.unpack_from("<4i", record, at + 20)
        at += 40 if box else 24
        (steps_at,) = struct.unpack_from("<I", record, at - 4)
        (stored,) = struct.unpack_from(f"{length * (2 if codec else 1)}s", record, start if length else 0)
        stride = 2 if options & gdi.WITH_DY else 1
        has_steps = 0 < steps_at <= len(record) - 4 * stride * length
        steps = struct.unpack_from(f"<{stride * length}i", record, steps_at)[::stride] if has_steps else ()
        player.drawing.count(length)
        player.text((x, y), stored, codec, steps, options, box)


def _small_text(player: Player, record: bytes) -> None:
    x, y, length, options = struct.unpack_from("<8x2i2I", record)
    box = None if options & gdi.NO_RECTANGLE else struct.unpack_from("<4i", record, 36)
    is_small = options & gdi.SMALL_CHARACTERS
    (stored,) = struct.unpack_from(f"{length * (1 if is_small else 2)}s", record, 52 if box else 36)
    player.text((x, y), stored.decode("latin-1").encode(gdi.WIDE) if is_small else stored, gdi.WIDE, (), options, box)


def _dib(record: bytes, at: int) -> bytes:
    """The DIB whose header and pixels are located by the four numbers at `at`."""
    header, header_size, pixels, size = struct.unpack_from("<4I", record, at)
    return record[header : header + header_size] + record[pixels : pixels + size]


def _copy(is_stretched: bool, player: Player, record: bytes) -> None:
    x, y, width, height, operation, *source = struct.unpack_from("<4iI2i", record, 24)
    if dib := _dib(record, 84):
        extent = struct.unpack_from("<2i", record, 100) if is_stretched else (width, height)
        player.bitmap((x, y, width, height), (*source, *extent), dib)
    else:
        player.fill(x, y, width, height, operation)


def _copy_dib(is_stretched: bool, player: Player, record: bytes) -> None:
    x, y, *source = struct.unpack_from("<6i", record, 24)
    extent = struct.unpack_from("<2i", record, 72) if is_stretched else source[2:]
    if dib := _dib(record, 48):
        player.bitmap((x, y, *extent), source, dib, from_bottom=True)


# The Bézier curve, polygon and polyline, and the first and last of these from the current position.
_POLY: list[Callable[..., object]] = [
    partial(Player.lines, is_curved=True),
    partial(Player.lines, is_closed=True),
    Player.lines,
    lambda player, numbers: player.lines_to(*numbers, is_curved=True),
    lambda player, numbers: player.lines_to(*numbers),
]
_HANDLERS: dict[int, Handler] = {
    33: _call(Player.save),
    34: _call(Player.restore, "i"),
    9: _set_point("window_extent"),
    10: _set_point("window_origin"),
    11: _set_point("viewport_extent"),
    12: _set_point("viewport_origin"),
    31: _call(Player.scale_viewport, "4i"),
    32: _call(Player.scale_window, "4i"),
    17: _set("mode"),
    20: _set("mix"),
    22: _set("alignment"),
    24: _set("text_colour"),
    25: _set("background"),
    35: _call(lambda player, *numbers: setattr(player.state, "world", Matrix(*numbers)), "6f"),
    36: _transform,
    # Clipping.
    26: _call(Player.forget_clip),
    29: _call(Player.clip_out),
    30: _call(Player.clip_to, "4i"),
    67: _call(Player.clip_to_path, "I"),
    75: _clip_region,
    # Objects.
    37: _call(Player.select, "I"),
    38: _create(gdi.pen, "I"),
    95: _create(gdi.pen, "16xI"),
    39: _create(gdi.brush, "II"),
    **dict.fromkeys((93, 94), _create(gdi.Brush)),
    82: _font,
    # Shapes, with coordinates of 32 bits and of 16.
    27: _set_point("position"),
    54: _call(Player.lines_to, "2i"),
    **{first + at: _poly(draw, number) for first, number in ((2, "i"), (85, "h")) for at, draw in enumerate(_POLY)},
    7: partial(_figures, "i", False),
    8: partial(_figures, "i", True),
    90: partial(_figures, "h", False),
    91: partial(_figures, "h", True),
    43: _call(Player.rectangle, "4i"),
    **dict.fromkeys((42, 44, 45, 46, 47), _call(Player.curve, "4i")),  # ellipse, round rectangle, arc, chord, pie
    **dict.fromkeys((56, 71, 74, 79, 92, 118), _call(_unknown_ink, "4i")),  # regions, gradients and the like
    59: _call(Player.begin_path),
    **dict.fromkeys((60, 68), _call(Player.end_path)),
    61: _call(Player.close_figure),
    62: _call(partial(Player.paint_path, stroked=False, filled=True)),
    63: _call(partial(Player.paint_path, stroked=True, filled=True)),
    64: _call(partial(Player.paint_path, stroked=True, filled=False)),
    # Text and bitmaps.
    83: partial(_strings, "", False),
    84: partial(_strings, gdi.WIDE, False),
    96: partial(_strings, "", True),
    97: partial(_strings, gdi.WIDE, True),
    108: _small_text,
    **dict.fromkeys((_BIT_BLT, 78), partial(_copy, False)),
    **dict.fromkeys((77, 114, 116), partial(_copy, True)),
    80: partial(_copy_dib, False),
    81: partial(_copy_dib, True),
}
