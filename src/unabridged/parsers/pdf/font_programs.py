"""The names of the glyphs in an embedded Type 1, CFF or TrueType font, found by their ink.

pdfium does not tell which glyph a character is, and a PDF may give a font another encoding than its own. It does tell
the box of the glyph's ink, and few glyphs of a font have the same.
"""

import io
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from unabridged.parsers.pdf.boxes import Bounds

#: A font with more glyphs than this that have ink is not searched, since each has to be drawn.
_MOST_GLYPHS = 1000
#: A font is given up after this many steps of drawing, as its subroutines may call each other without end.
_MOST_STEPS = 500_000
#: In ems: how far a side of the ink may differ, and by how much less the best match must differ than another.
_TOLERANCE, _MARGIN = 0.02, 0.003

# Adobe Type 1 Font Format, 7.1 and 2.4.
_EEXEC_KEY, _CHARSTRING_KEY, _RANDOM_BYTES = 55665, 4330, 4
_EEXEC = re.compile(rb"currentfile eexec\s+(?:\x80\x02....)?", re.DOTALL)
_ENCODED = re.compile(rb"dup (\d{1,3}) ?/(\S{1,127}) put")
_CHARSTRING = re.compile(rb"(?:dup (\d{1,5})|/(\S{1,127})) (\d{1,5}) (?:RD|-\|) ")
_LEN_IV = re.compile(rb"/lenIV (\d)")
_MATRIX = re.compile(rb"/FontMatrix ?\[ ?([\d.]+)")

# fontTools logs what it finds odd in a font, which Python would print if there were no handler.
logging.getLogger("fontTools").addHandler(logging.NullHandler())


class Program(NamedTuple):
    """What a font program says of its glyphs."""

    #: Each name with its glyph's number.
    names: Mapping[str, int]
    #: The font's own encoding.
    encoding: Mapping[int, str]
    #: A glyph's ink by its name, in ems from its origin; None if it has none or is damaged.
    ink: Callable[[str], Bounds | None]

    def matching(self, ink: Bounds, code: int = -1) -> list[str]:
        """The names of the glyphs with this ink: the one for `code` if that has it, else all that are as likely."""

        def error(name: str) -> float:
            own = self.ink(name)
            return max(abs(side - other) for side, other in zip(own, ink, strict=True)) if own else 1

        if code in self.encoding and error(self.encoding[code]) < _MARGIN:
            return [self.encoding[code]]
        errors = {name: error(name) for name in self.names} if len(self.names) <= _MOST_GLYPHS else {}
        most = min(min(errors.values(), default=0) + _MARGIN, _TOLERANCE)
        return [name for name in errors if errors[name] < most]


@lru_cache(maxsize=32)
def read(data: bytes) -> Program:
    """A font's program. One that is damaged has no names."""
    parse = _type1 if data.startswith((b"%!", b"\x80\x01")) else _cff if data.startswith(b"\1\0") else _sfnt
    try:
        names, encoding, ink = parse(data)
    except Exception:  # fontTools raises whatever its code meets
        return Program({}, {}, lambda _: None)

    @cache
    def safe_ink(name: str) -> Bounds | None:
        with suppress(Exception):
            return ink(name)
        return None

    return Program(names, encoding, safe_ink)


def _type1(data: bytes) -> Program:
    """fontTools' own reader of these takes only a path, and runs the font's PostScript."""
    from fontTools.misc.psCharStrings import T1CharString

    clear, hidden = _EEXEC.split(data, maxsplit=1)
    private = _decrypted(hidden, _EEXEC_KEY)
    skipped = int(match[1]) if (match := _LEN_IV.search(private)) else _RANDOM_BYTES
    subroutines: dict[int, Any] = {}
    glyphs: dict[str, Any] = {}
    for number, name, code in _charstrings(private):
        charstring = T1CharString(_decrypted(code, _CHARSTRING_KEY)[skipped:], subrs=subroutines)
        if name:
            glyphs[name.decode("latin-1")] = charstring
        else:
            subroutines[int(number)] = charstring
    encoding = {int(code): name.decode("latin-1") for code, name in _ENCODED.findall(clear)}
    scale = float(match[1]) if (match := _MATRIX.search(clear)) else 0.001
    return _drawn(glyphs, [*subroutines.values()], encoding, scale)


def _decrypted(cipher: bytes, key: int) -> bytes:
    """The plain bytes (7.1). fontTools takes five times as long."""
    plain = bytearray()
    for byte in cipher:
        plain.append(byte ^ key >> 8)
        key = ((byte + key) * 52845 + 22719) & 0xFFFF
    return bytes(plain)


def _charstrings(private: bytes) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The number of each subroutine or the name of each glyph, with its code."""
    end = 0
    while match := _CHARSTRING.search(private, end):
        end = match.end() + int(match[3])
        yield match[1], match[2], private[match.end() : end]


def _cff(data: bytes) -> Program:
    from fontTools.cffLib import CFFFontSet

    fonts = CFFFontSet()
    fonts.decompile(io.BytesIO(data), None)
    font = fonts[0]
    if hasattr(font, "ROS"):  # its glyphs have only numbers
        return Program({}, {}, lambda _: None)
    encoding = {} if isinstance(font.Encoding, str) else dict(enumerate(font.Encoding))
    glyphs = {name: font.CharStrings[name] for name in font.charset}
    return _drawn(glyphs, [*font.GlobalSubrs, *getattr(font.Private, "Subrs", ())], encoding, font.FontMatrix[0])


def _sfnt(data: bytes) -> Program:
    """A TrueType or OpenType font. Where it stores no names, fontTools makes them from its table of characters."""
    from fontTools.ttLib import TTFont

    if not data.startswith((b"\0\1\0\0", b"true", b"OTTO")):
        raise ValueError("not a font")
    font = TTFont(io.BytesIO(data), lazy=True)
    if "CFF " in font:
        return _cff(font.getTableData("CFF "))
    order, offsets, em = font.getGlyphOrder(), font["loca"], font["head"].unitsPerEm
    outlines = font.getTableData("glyf")
    names = {name: at for at, name in enumerate(order[: len(offsets) - 1]) if offsets[at] < offsets[at + 1]}

    def ink(name: str) -> Bounds:
        # An outline starts with its number of contours and its bounds.
        start = offsets[names[name]]
        sides = (int.from_bytes(outlines[at : at + 2], signed=True) / em for at in range(start + 2, start + 10, 2))
        left, bottom, right, top = sides
        return left, bottom, right, top

    return Program(names, {at: name for name, at in names.items()}, ink)


def _drawn(glyphs: Mapping[str, Any], subroutines: Sequence[Any], encoding: dict[int, str], scale: float) -> Program:
    """The program of some charstrings, whose ink is found by drawing them."""
    from fontTools.pens.boundsPen import ControlBoundsPen

    steps = iter(range(_MOST_STEPS))

    def counted(get_token: Callable[[int], Any]) -> Callable[[int], Any]:
        return lambda index: (next(steps), get_token(index))[1]

    for charstring in [*glyphs.values(), *subroutines]:
        charstring.getToken = counted(charstring.getToken)

    def ink(name: str) -> Bounds:
        pen = ControlBoundsPen(glyphs, ignoreSinglePoints=True)
        glyphs[name].draw(pen)
        left, bottom, right, top = (side * scale for side in pen.bounds)
        return left, bottom, right, top

    return Program({name: at for at, name in enumerate(glyphs)}, encoding, ink)
