"""Plays the records of a Windows metafile ([MS-WMF]) into a drawing. Most store their arguments last to first."""

import struct
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import accumulate, pairwise

from unabridged.errors import DamagedError
from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of
from unabridged.parsers.vector import gdi
from unabridged.parsers.vector.drawing import Drawing

_PLACEABLE, _PLACEABLE_BYTES, _HEADER_BYTES = b"\xd7\xcd\xc6\x9a", 22, 18
_RECORD = struct.Struct("<IH")
_ESCAPE, _WINDOW_EXTENT = 0x626, 0x20C
# 2.3.6.25: the start of an escape that holds a piece of an EMF, and where the piece's size and bytes lie.
_EMF_MARK, _EMF_SIZE_AT, _EMF_AT = b"WMFC\x01\0\0\0", 26, 38
#: The records that draw text or a DIB.
CONTENT = frozenset({0x521, 0xA32, 0x940, 0xB41, 0xD33, 0xF43})


def records(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The type of each record, and where its arguments start and end."""
    at = _HEADER_BYTES + _PLACEABLE_BYTES * data.startswith(_PLACEABLE)
    while at + _RECORD.size <= len(data):
        words, kind = _RECORD.unpack_from(data, at)
        if not kind:
            return
        if not _RECORD.size <= 2 * words <= len(data) - at:
            break
        yield kind, at + _RECORD.size, (at := at + 2 * words)
    if at != len(data):
        raise DamagedError(f"the picture's records break off at byte {at:,}")


def embedded_emf(data: bytes) -> bytes:
    """The EMF that a WMF was made from, which Windows keeps in its comments. Empty if there is none."""
    pieces = []
    for kind, start, end in records(data) if _EMF_MARK in data else ():
        if kind == _ESCAPE and data.startswith(_EMF_MARK, start + 4):
            size = int.from_bytes(data[start + _EMF_SIZE_AT : start + _EMF_SIZE_AT + 4], "little")
            pieces.append(data[start + _EMF_AT : min(start + _EMF_AT + size, end)])
    whole = b"".join(pieces)
    # The WMF may have drawn several, or more beside it.
    return whole if len(whole) == int.from_bytes(whole[48:52], "little") else b""


def size_of(data: bytes) -> tuple[float, float] | None:
    """The width and height in points, which only a placeable header gives (2.3.2.3)."""
    if not data.startswith(_PLACEABLE):
        return None
    left, top, right, bottom, per_inch = struct.unpack_from("<4hH", data, 6)
    return (72 * abs(right - left) / per_inch, 72 * abs(bottom - top) / per_inch) if per_inch else None


class Player(gdi.Device):
    """Plays one WMF. Its window is always laid on its frame, whatever mapping mode and viewport it asks for."""

    def __init__(self, data: bytes, drawing: Drawing) -> None:
        super().__init__(drawing)
        self._data = data
        self._freed: list[int] = []
        state = self.state
        state.mode = gdi.ANISOTROPIC
        extents = (_numbers(data[start:end], 2) for kind, start, end in records(data) if kind == _WINDOW_EXTENT)
        if data.startswith(_PLACEABLE):
            left, top, right, bottom = struct.unpack_from("<4h", data, 6)
            state.window_origin, state.window_extent = (left, top), (right - left or 1, bottom - top or 1)
        else:
            width, height = next(extents, (1, 1))
            state.window_extent = width or 1, height or 1
        state.viewport_extent = abs(state.window_extent[0]), abs(state.window_extent[1])
        self.view = (0.0, 0.0, *state.viewport_extent)

    def play(self) -> None:
        for kind, start, end in records(self._data):
            self.drawing.count()
            if handler := _HANDLERS.get(kind):
                try:
                    handler(self, self._data[start:end])
                except struct.error:
                    if kind in CONTENT:
                        self.drawing.fault = f"the picture's record at byte {start - _RECORD.size:,} is cut short"

    def create(self, made: gdi.GraphicsObject) -> None:
        """Put an object at the lowest free index (3.1.4.1)."""
        self.objects[heappop(self._freed) if self._freed else len(self.objects)] = made

    def delete(self, index: int) -> None:
        if index in self.objects:
            del self.objects[index]
            heappush(self._freed, index)


Handler = Callable[[Player, bytes], object]


def _numbers(body: bytes, count: int, at: int = 0) -> tuple[int, ...]:
    return struct.unpack_from(f"<{count}h", body, at)[::-1]


def _call(method: Callable[..., object], count: int) -> Handler:
    return lambda player, body: method(player, *_numbers(body, count))


def _set_point(name: str) -> Handler:
    return lambda player, body: setattr(player.state, name, _numbers(body, 2))


def _set(name: str, layout: str) -> Handler:
    return lambda player, body: setattr(player.state, name, *struct.unpack_from(layout, body))


def _move_window(player: Player, x: int, y: int) -> None:
    player.state.window_origin = player.state.window_origin[0] + x, player.state.window_origin[1] + y


def _font(player: Player, body: bytes) -> None:
    fields = struct.unpack_from("<5h4B", body.ljust(14, b"\0"))
    codec = codec_of(CHARSET_PAGES.get(fields[-1], 1252)) or "cp1252"
    player.create(gdi.logical_font(fields, body[18:50].decode(codec, "replace")))


def _region(player: Player, _: bytes) -> None:
    player.create(None)
    player.forget_clip()  # selecting it makes it the clip


def _points(body: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{2 * int.from_bytes(body[:2], 'little')}h", body, 2)


def _polygons(player: Player, body: bytes) -> None:
    (count,) = struct.unpack_from("<H", body)
    ends = [2 * end for end in accumulate(struct.unpack_from(f"<{count}H", body, 2), initial=0)]
    numbers = struct.unpack_from(f"<{ends[-1]}h", body, 2 + 2 * count)
    player.lines(*(numbers[start:end] for start, end in pairwise(ends)), is_closed=True)


def _text_out(player: Player, body: bytes) -> None:
    (length,) = struct.unpack_from("<H", body)
    x, y = _numbers(body, 2, 2 + length + length % 2)
    player.text((x, y), body[2 : 2 + length])


def _ext_text_out(player: Player, body: bytes) -> None:
    y, x, length, options = struct.unpack_from("<hhHH", body)
    has_box = options & (gdi.OPAQUE | gdi.CLIPPED) and len(body) >= 16 + length
    start = 16 if has_box else 8
    (stored,) = struct.unpack_from(f"{length}s", body, start)
    after = start + length + length % 2
    steps = struct.unpack_from(f"<{length}h", body, after) if len(body) >= after + 2 * length else ()
    player.text((x, y), stored, "", steps, options, struct.unpack_from("<4h", body, 8) if has_box else None)


def _fill(player: Player, body: bytes, at: int = 4) -> None:
    x, y, width, height = _numbers(body, 4, at)
    player.fill(x, y, width, height, int.from_bytes(body[:4], "little"))


def _copy(player: Player, body: bytes, count: int, at: int = 4) -> None:
    """Draw a DIB after so many numbers, of which the first four are its target. With no DIB, the brush is used."""
    if len(body) <= at + 2 * count + 2:
        _fill(player, body, len(body) - 8)
        return
    numbers = _numbers(body, count, at)
    source = numbers[4:] if count == 8 else (*numbers[4:], *numbers[2:4])
    player.bitmap(numbers[:4], source, body[at + 2 * count :], from_bottom=at > 4)


def _to_device(player: Player, body: bytes) -> None:
    target = _numbers(body, 4, 10)
    player.bitmap(target, (0, 0, *target[2:]), body[18:])


_HANDLERS: dict[int, Handler] = {
    0x01E: _call(Player.save, 0),
    0x127: _call(Player.restore, 1),
    0x104: _set("mix", "<H"),
    0x12E: _set("alignment", "<H"),
    0x201: _set("background", "<I"),
    0x209: _set("text_colour", "<I"),
    0x20B: _set_point("window_origin"),
    0x20C: _set_point("window_extent"),
    0x20F: _call(_move_window, 2),
    0x410: _call(Player.scale_window, 4),
    # Clipping.
    0x416: _call(Player.clip_to, 4),
    0x415: _call(Player.clip_out, 0),
    **dict.fromkeys((0x12C, 0x220), _call(Player.forget_clip, 0)),
    # Objects. Palettes and regions only take an index.
    0x2FA: lambda player, body: player.create(gdi.pen(*struct.unpack_from("<H", body))),
    0x2FC: lambda player, body: player.create(gdi.brush(*struct.unpack_from("<HI", body))),
    0x2FB: _font,
    **dict.fromkeys((0x142, 0x1F9), lambda player, _: player.create(gdi.Brush())),
    0x0F7: lambda player, _: player.create(None),
    0x6FF: _region,
    0x12D: _call(Player.select, 1),
    0x1F0: _call(Player.delete, 1),
    # Shapes.
    0x214: _set_point("position"),
    0x213: _call(Player.lines_to, 2),
    0x325: lambda player, body: player.lines(_points(body)),
    0x324: lambda player, body: player.lines(_points(body), is_closed=True),
    0x538: _polygons,
    0x41B: _call(Player.rectangle, 4),
    **dict.fromkeys(
        (0x418, 0x61C, 0x817, 0x81A, 0x830), lambda player, body: player.curve(*_numbers(body[-8:], 4))
    ),  # ellipse, round rectangle, arc, pie, chord
    0x61D: _fill,
    # Text and bitmaps.
    0x521: _text_out,
    0xA32: _ext_text_out,
    0x940: lambda player, body: _copy(player, body, 6),
    0xB41: lambda player, body: _copy(player, body, 8),
    0xF43: lambda player, body: _copy(player, body, 8, 6),
    0xD33: _to_device,
}
