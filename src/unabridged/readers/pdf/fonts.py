"""Infers the meaning of glyphs that their font does not map to Unicode."""

import ctypes
import math
import re
import string
from collections.abc import Sequence

from unabridged.parsers.pdf.library import Handle, raw
from unabridged.parsers.pdf.page import Page

#: The longest name that a PDF may hold (ISO 32000-1, annex C), and its terminator.
_NAME_BYTES = 128
_SYMBOL_FONT = re.compile(r"symbol|webdings|wingdings(?:[ -]?[23])?", re.IGNORECASE)
_DINGBAT_FONT = re.compile("dingbats|dings", re.IGNORECASE)
_LEADING = re.compile(r"^\S [^\W\d]", re.MULTILINE)
#: Word's bullets in Symbol and Wingdings. They are told by their codes where the font has lost its name.
_PRIVATE_BULLETS = "\uf0b7\uf0a7"
#: The codes that mean the same in ASCII and in TeX's text encodings.
PORTABLE = {code: code for code in string.ascii_letters + string.digits + " !\"#$%&'()*+,-./:;=?@[]"}

# Where a Latin glyph's bottom and top lie, in heights of a capital above the baseline.
_ON_LINE, _BELOW = (-0.1, 0.1), (-0.5, -0.12)
_TALL, _SHORT = (0.88, 1.15), (0.55, 0.87)
_CAPITALS = "ABCDEFGHIKLMNOPRSTUVWXYZ0123456789bdhkl"
_SMALL_LETTERS = "acemnorsuvwxz"
_SHAPES = {
    code: shape
    for codes, shape in [
        (_CAPITALS + "!#%&?", (_ON_LINE, _TALL)),
        (_SMALL_LETTERS, (_ON_LINE, _SHORT)),
        ("gpqy", (_BELOW, _SHORT)),
        ("()[]j", (_BELOW, (0.88, 1.25))),
        (".", (_ON_LINE, (0.05, 0.35))),
        (",", ((-0.4, -0.08), (0.05, 0.35))),
        ("-", ((0.15, 0.5), (0.25, 0.6))),
    ]
    for code in codes
}
#: The height of a short letter, in heights of a capital.
_X_HEIGHT = 0.7
#: A font's codes are ASCII when at least this many different glyphs can be checked, and this share have the shape.
_LEAST_GLYPHS = 4
_LEAST_AGREEMENT = 0.85


def identity(page: Page, index: int) -> int | None:
    """A key for the font of a character. A Type 3 font has no name to go by."""
    return ctypes.cast(_font(page, index), ctypes.c_void_p).value


def symbol(page: Page, index: int) -> str:
    """What a private code shows in one of the symbol fonts of Windows; nothing if that is not known."""
    from unabridged.parsers.symbol_fonts import symbol_text

    code = page.characters[index]
    family = _SYMBOL_FONT.search(_name(page, index))
    shown = symbol_text(code, family[0].replace("-", "")) if family else code
    if shown != code:
        return shown
    return "•" if code in _PRIVATE_BULLETS else ""


def are_bullets(page: Page, indexes: Sequence[int]) -> bool:
    """Whether all that a font shows is one sign, which only ever stands alone before a line of words."""
    text = page.characters
    if len({text[index] for index in indexes}) > 1 or not all(_LEADING.match(text, index) for index in indexes):
        return False
    return len(indexes) > 1 or bool(_DINGBAT_FONT.search(_name(page, indexes[0])))


def is_ascii(page: Page, indexes: Sequence[int]) -> bool:
    """Whether the glyphs at `indexes`, of one font, rise and hang as the ASCII characters with their codes do.

    matplotlib and dvips write Type 3 fonts in ASCII without saying so. A subset that is numbered in order of use,
    or by glyph, puts its tall, short and hanging letters at other codes.
    """
    samples = {page.characters[index]: index for index in indexes}
    extents = {code: _extent(page, index) for code, index in samples.items() if code in _SHAPES}
    if len(extents) < _LEAST_GLYPHS or 2 * sum(" " <= code <= "~" for code in samples) < len(samples):
        return False
    # Capitals alone would pass for figures in a font that is addressed by glyph, which a Type 3 font never is.
    if sum(code in _SMALL_LETTERS for code in extents) < _LEAST_GLYPHS and _has_program(page, indexes[0]):
        return False
    heights = sorted(top for code, (_, top) in extents.items() if code in _CAPITALS)
    heights = heights or sorted(top / _X_HEIGHT for _, top in extents.values())
    capital = heights[len(heights) // 2]
    agreeing = sum(
        all(low * capital < edge < high * capital for edge, (low, high) in zip(extent, _SHAPES[code], strict=True))
        for code, extent in extents.items()
    )
    return agreeing >= _LEAST_AGREEMENT * len(extents)


def _extent(page: Page, index: int) -> tuple[float, float]:
    """The bottom and top of a glyph above its baseline, for a font size of one."""
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    m = raw.FS_MATRIX()
    raw.FPDFText_GetCharBox(page.text, index, left, right, bottom, top)
    raw.FPDFText_GetCharOrigin(page.text, index, x, y)
    raw.FPDFText_GetMatrix(page.text, index, m)
    scale = math.hypot(m.a, m.b) * abs(m.a * m.d - m.b * m.c) ** 0.5 * raw.FPDFText_GetFontSize(page.text, index)
    corners = [(across.value - x.value, up.value - y.value) for across in (left, right) for up in (bottom, top)]
    rises = [(m.a * up - m.b * across) / (scale or 1) for across, up in corners]
    return min(rises), max(rises)


def _font(page: Page, index: int) -> Handle:
    return raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(page.text, index))


def _has_program(page: Page, index: int) -> bool:
    """Whether a character's font has a font program. Every font but a Type 3 has one, if only a substitute."""
    size = ctypes.c_size_t()
    raw.FPDFFont_GetFontData(_font(page, index), None, 0, size)
    return size.value > 0


def _name(page: Page, index: int) -> str:
    buffer = ctypes.create_string_buffer(_NAME_BYTES)
    raw.FPDFText_GetFontInfo(page.text, index, buffer, _NAME_BYTES, None)
    return buffer.value.decode("latin-1")
