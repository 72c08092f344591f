"""Plays a WMF or an EMF into a drawing. One that holds its picture in two forms is played in one."""

import struct

from unabridged.errors import DamagedError
from unabridged.limits import Limits, deepest, too_deep
from unabridged.parsers.vector import emf, emf_plus, format_of, wmf
from unabridged.parsers.vector.drawing import Clip, Drawing, Matrix, fitting

#: Metafiles inside one another, at the default of the limit `nesting`.
_DEEPEST = 8


def drawing_of(data: bytes, limits: Limits) -> Drawing:
    """What a metafile draws. One with no text and no bitmap is not played."""
    drawing = Drawing(limits)
    play(data, drawing, None, Clip())
    return drawing


def play(data: bytes, drawing: Drawing, place: Matrix | None, clip: Clip, depth: int = 0) -> None:
    """Play a metafile onto the unit square of `place`. Without one, its frame is the drawing's."""
    if depth > deepest(drawing.limits, _DEEPEST):
        raise too_deep("it nests its pictures", drawing.limits, _DEEPEST)
    try:
        if format_of(data) == "wmf":
            data = wmf.embedded_emf(data) or data
        is_emf = format_of(data) == "emf"
        has_gdi, has_plus = _emf_content(data, drawing) if is_emf else (_has_wmf_content(data), False)
        if not (has_gdi or has_plus):
            return
        device = emf.Player(data, drawing) if is_emf else wmf.Player(data, drawing)
        if place:
            device.base = fitting(device.view, (0, 0, 1, 1)).then(place)
            device.frame = device.state.clip = clip
        elif min(device.view[2] - device.view[0], device.view[3] - device.view[1]) > 1:  # else it states no frame
            drawing.view, drawing.size = device.view, emf.size_of(data) if is_emf else wmf.size_of(data)
        if has_plus and isinstance(device, emf.Player):
            emf_plus.Player(data, device, lambda inner, at, within: play(inner, drawing, at, within, depth + 1)).play()
        else:
            device.play()
    except DamagedError as error:
        drawing.fault = str(error)
    except struct.error:
        drawing.fault = "the picture's header is cut short"


def _has_wmf_content(data: bytes) -> bool:
    return any(kind in wmf.CONTENT for kind, _, _ in wmf.records(data))


def _emf_content(data: bytes, drawing: Drawing) -> tuple[bool, bool]:
    """Whether the records of GDI have text or a bitmap, and whether those of GDI+ are the ones to play.

    A dual file draws all in both ([MS-EMFPLUS] 1.3.1). Text that GDI+ has, GDI may have only as outlines or glyphs.
    """
    kinds: set[int] = set()
    has_gdi = is_dual = False
    try:
        for kind, start, end in emf.records(data):
            if kind == emf.COMMENT:
                for inner, flags, _, _ in emf_plus.records(data, start, end):
                    kinds.add(inner)
                    is_dual |= inner == emf_plus.HEADER and bool(flags & emf_plus.DUAL)
            elif not has_gdi:
                has_gdi = emf.is_content(kind, end - start)
    except DamagedError as error:
        drawing.fault = str(error)
    if kinds & emf_plus.TEXT or not has_gdi:
        return has_gdi, bool(kinds & (emf_plus.TEXT | emf_plus.IMAGES))
    return has_gdi, emf_plus.HEADER in kinds and not is_dual
