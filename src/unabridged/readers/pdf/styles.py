"""Finds the style of each word: from its font, the way it is drawn, and the file's structure tags."""

import ctypes
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, islice, repeat
from operator import attrgetter

from unabridged.layout.geometry import PLAIN, TextStyle
from unabridged.parsers.pdf import Pdf, boxes
from unabridged.parsers.pdf.library import Handle, from_address, narrow_string, raw, unchecked
from unabridged.readers.pdf.glyphs import font_of
from unabridged.readers.pdf.words import Words

# ISO 32000-1, 9.8.2.
_ITALIC, _FORCE_BOLD = 1 << 6, 1 << 18
_FIXED_PITCH = 1
#: Word makes a font bold that has no bold face by filling and stroking it.
_STROKED = raw.FPDF_TEXTRENDERMODE_FILL_STROKE
#: pdfium works a weight out from the width of the stems, which many programs misstate, so names come first.
_BOLD_WEIGHT = 700
_SUBSET = re.compile(r"^[A-Z]{6}\+")
# The short names are those of TeX's and Adobe's fonts.
_BOLD_NAME = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?:ital)?$|^(?:cm|ec|sf)(?:ss)?bx|^cmb\d)|[-.,](?:Bd|B|BI|Blk|Sb)(?![a-z])|TBI?$"
)
_REGULAR_NAME = re.compile(r"regu|roman|book|light|normal|medium|^cm|^sf|arial|times|calibri|helvetica", re.IGNORECASE)
_ITALIC_NAME = re.compile(r"(?i:ital|obli|kursiv|slant|^(?:cm|ec|sf)(?:bx)?(?:ti|sl))|[-.,]\w*It(?![a-z])|[-.,]B?I$")
_FIXED_NAME = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|code(?![a-z])|^(?:cm|ec|sf|tx)tt", re.IGNORECASE
)
#: Fonts for formulas and signs. Their slant is that of a variable, and no emphasis.
_MATH_NAME = re.compile(
    r"^(?:cm|lm|r?n?[tp]x|r?mt2?)b?(?:mi|sy|ex)|^(?:eu[rfs][mb]|euex|ms[ab]m|rsfs)|math|symbol|--m-", re.IGNORECASE
)
#: Fonts whose fixed width is that of an East Asian script.
_EAST_ASIAN_NAME = re.compile(r"gothic|mincho|sim|song|hei|kai|ming|batang|gulim|dotum|glyphless|[^ -~]", re.IGNORECASE)

#: A letter but that of a unit, or an operator.
_FORMULA_SIGN = re.compile(r"[^\W\d_µμΩΩ]|[=+−≤≥∈∑∏∫√]")
_SIGNS_TRIED = 8
_IS_MATHEMATICAL = attrgetter("mathematical")

_object_address = unchecked(raw.FPDFText_GetTextObject, address=True)
_font = unchecked(raw.FPDFTextObj_GetFont)
_font_address = unchecked(raw.FPDFTextObj_GetFont, address=True)
_render_mode = unchecked(raw.FPDFTextObj_GetTextRenderMode)
_name = unchecked(raw.FPDFFont_GetBaseFontName)
_flags = unchecked(raw.FPDFFont_GetFlags)
_weight = unchecked(raw.FPDFFont_GetWeight)
_angle = unchecked(raw.FPDFFont_GetItalicAngle)

# The lock that guards pdfium guards this too.
_NAME = ctypes.create_string_buffer(128)
_NAME_LENGTH = ctypes.c_size_t(len(_NAME))


def find(pdf: Pdf, words: Words) -> list[TextStyle]:
    page = words.page
    owners = list(map(_object_address, repeat(page.text), words.middles))
    addresses = list(set(owners))
    objects = list(map(from_address, addresses))
    fonts = list(map(_font_address, objects))
    by_font = {font: of_font(_font(handle)) for font, handle in dict(zip(fonts, objects, strict=True)).items()}
    styles = list(map(by_font.__getitem__, fonts))
    if page.overprinted or _STROKED in page.text_modes:
        modes = list(map(_render_mode, objects))
        for at, address in enumerate(addresses):
            if address in page.overprinted or modes[at] == _STROKED:
                styles[at] = styles[at]._replace(bold=True)
    if any(red or green or blue for red, green, blue, _ in page.palette):
        styles = _coloured(styles, boxes.colours(objects))
    if pdf.is_tagged:
        from unabridged.readers.pdf import tags

        styles = tags.added(styles, page, objects)
    return list(map(dict(zip(addresses, styles, strict=True)).__getitem__, owners))


def may_hold_formulas(words: Words, styles: Sequence[TextStyle]) -> bool:
    """Whether a page has a mathematical font, and takes more from it than bullets and the signs of units."""
    marked = "".join(compress(words.texts, map(_IS_MATHEMATICAL, styles)))
    if (marked and _FORMULA_SIGN.search(marked)) or "\ud835" in words.text:
        return True
    # A word has the style of its middle, and "x=1.5" may have only its sign from such a font.
    signs = islice(re.finditer("=", words.text), _SIGNS_TRIED) if "=" in words.text else ()
    return any(of_font(font_of(words.page, sign.start())).mathematical for sign in signs)


def _coloured(styles: list[TextStyle], colours: Sequence[boxes.Colour]) -> list[TextStyle]:
    values = {colour: int.from_bytes(colour[:3]) for colour in set(colours)}
    pairs = list(zip(styles, colours, strict=True))
    coloured = {(style, colour): style._replace(colour=values[colour]) for style, colour in set(pairs)}
    return list(map(coloured.__getitem__, pairs))


def of_font(font: Handle) -> TextStyle:
    if not font:
        return PLAIN
    fits = 0 < _name(font, _NAME, _NAME_LENGTH) <= len(_NAME)
    name = _NAME.value.decode("latin-1") if fits else narrow_string(raw.FPDFFont_GetBaseFontName, font)
    angle = ctypes.c_int()
    _angle(font, ctypes.byref(angle))
    return _described(name, max(_flags(font), 0), _weight(font), angle.value)


@lru_cache(maxsize=256)
def _described(name: str, flags: int, weight: int, angle: int) -> TextStyle:
    name = _SUBSET.sub("", name)
    if _MATH_NAME.search(name):
        return TextStyle(mathematical=True)
    if "dings" in name.lower():
        return PLAIN
    heavy = flags & _FORCE_BOLD or weight >= _BOLD_WEIGHT
    return TextStyle(
        bold=bool(_BOLD_NAME.search(name) or (heavy and not _REGULAR_NAME.search(name))),
        italic=bool(_ITALIC_NAME.search(name) or (flags & _ITALIC and angle)),
        fixed_width=bool(
            _FIXED_NAME.search(name)
            or (flags & _FIXED_PITCH and not (_EAST_ASIAN_NAME.search(name) or _REGULAR_NAME.search(name)))
        ),
        face=name,
    )
