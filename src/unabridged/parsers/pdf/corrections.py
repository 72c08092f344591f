"""Corrects the characters that pdfium gives for a page, by what their fonts say of the glyphs.

Where a font does not say (ISO 32000-1, 9.10.2), pdfium hands back the raw code as if it were a character. Some programs
store that code as the glyph's Unicode, so that TeX's ∑ is an X. Word stores each letter of a formula twice.
"""

import ctypes
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain, compress, count, repeat
from operator import add
from typing import NamedTuple

from unabridged.limits import MIB
from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.library import STAND_INS, Handle, address_of, from_address, narrow_string, raw, unchecked

#: By a font's name: which of TeX's encodings it has.
_TEX_FONTS = re.compile(
    r"(?:[A-Z]{6}\+)?(?:(?P<italic>cmmib?\d|AdvP4C4E51|TeXCMMathsItalic)"
    r"|(?P<symbols>cmb?sy\d|[tp]xsy$|AdvP4C4E74|AdvMathSymb|TeXCMMathsSymbols)"
    r"|(?P<extension>cmex\d|[tp]xex$|LMMathExtension|AdvP4C4E46|TeXCMMathsExtension))",
    re.IGNORECASE,
)
#: Private codes, and what stands for no character. pdfium does not call the code 0 unmapped.
_PRIVATE = "[\0\ue000-\uefff\uf100-\uf8ff\ufffd]"
#: A mathematical letter twice, whether as itself or as two surrogates.
_DOUBLED = re.compile("(\ud835[\udc00-\udfff]|[\U0001d400-\U0001d7ff])\\1")
_FIRST_SURROGATE, _FIRST_PRIVATE = "\ud800", "\ue000"
#: A larger font is not looked into.
_LARGEST_FONT = MIB

_is_unmapped = unchecked(raw.FPDFText_HasUnicodeMapError)
_is_generated = unchecked(raw.FPDFText_IsGenerated)
_object = unchecked(raw.FPDFText_GetTextObject, address=True)
_font = unchecked(raw.FPDFTextObj_GetFont, address=True)


class Corrected(NamedTuple):
    """A page's characters, one for each of pdfium's indexes, and the indexes of those that are still raw codes."""

    text: str
    unmapped: list[int]


def corrected(page: Handle, text: str, objects: Sequence[Handle]) -> Corrected:
    """The characters `text` of pdfium's text page, put right. `objects` are the page's text objects."""
    repertoire = "".join(set(text))
    unmapped = _unmapped(page, text, repertoire)
    highest = max(repertoire, default="")
    has_private = (highest >= _FIRST_PRIVATE or "\0" in repertoire) and re.search(_PRIVATE, repertoire)
    private = [match.start() for match in re.finditer(_PRIVATE, text)] if has_private else []
    program = cache(_program)
    changes = dict(_undoubled(page, text, program)) if highest >= _FIRST_SURROGATE else {}
    by_glyph = defaultdict(list)
    for at in {*unmapped, *private, *_foreign(page, text, objects)}:
        # pdfium gives its own spaces the font of their neighbours, and many glyphs may have U+FFFD.
        if not _is_generated(page, at) and (font := font_at(page, at)):
            by_glyph[font, text[at], _is_unmapped(page, at), at if text[at] == "\ufffd" else 0].append(at)
    for (font, character, is_code, _), indexes in by_glyph.items():
        if meaning := _meaning(page, indexes[0], character, bool(is_code), program(font)):
            changes |= dict.fromkeys(indexes, meaning)
    if changes:
        text = "".join(map(changes.get, range(len(text)), text))
    return Corrected(text, [at for at in unmapped if at not in changes])


def _foreign(page: Handle, text: str, objects: Sequence[Handle]) -> list[int]:
    """The indexes of the characters that their font, which is one of TeX's, does not have."""
    fonts = list(map(_font, objects))
    encodings = {font: found for font in set(fonts) if (found := _tex_encoding(_name(font)))}
    if not encodings:
        return []
    by_object = {
        address_of(each): encodings[font] for each, font in zip(objects, fonts, strict=True) if font in encodings
    }
    owners = list(map(_object, repeat(page), range(len(text))))
    in_tex = compress(count(), map(by_object.__contains__, owners))
    return [at for at in in_tex if _is_foreign(text[at], by_object[owners[at]])]


def _unmapped(page: Handle, text: str, repertoire: str) -> list[int]:
    """The indexes of the glyphs without Unicode.

    Asking for each is slow, so the start of a word, a character's first use or a stray line end must give cause.
    """
    strays = text.count("\r") + text.count("\n") - 2 * text.count("\r\n")
    lengths = map(len, text.replace("\n", " ").rstrip(" ").split(" ")[:-1])
    probes = chain(map(add, accumulate(lengths), count(1)), map(text.index, repertoire))
    if not strays and not any(map(_is_unmapped, repeat(page), probes)):
        return []
    return list(compress(range(len(text)), map(_is_unmapped, repeat(page), range(len(text)))))


@lru_cache(maxsize=256)
def _tex_encoding(font_name: str) -> Mapping[int, str]:
    if not (match := _TEX_FONTS.match(font_name)):
        return {}

    from unabridged.parsers.pdf.glyph_names import ENCODINGS

    return ENCODINGS[match.lastgroup or ""]


def _is_foreign(character: str, encoding: Mapping[int, str]) -> bool:
    """Whether a character is a code of the encoding, and no glyph of it."""
    return ord(character) in encoding and character not in " \r\n" and character not in encoding.values()


def _meaning(page: Handle, at: int, character: str, is_code: bool, program: bytes) -> str:
    """The character for a glyph; nothing if it is not known."""
    from unabridged.parsers.pdf import glyph_names

    font_name = _name(font_at(page, at))
    if not is_code and (published := glyph_names.by_private_code(character, font_name)):
        return published
    encoding = _tex_encoding(font_name)
    by_code = encoding.get(ord(character), "")
    names = []
    if program:
        from unabridged.parsers.pdf import font_programs

        names = font_programs.read(program).matching(_ink(page, at), ord(character))
    meanings = set()
    for name in names:
        meaning = glyph_names.by_name(name)
        if numbered := glyph_names.NUMBERED.fullmatch(name):
            meaning = encoding.get(int(numbered[1]), "")
        elif len(meaning) == 1 and _is_foreign(meaning, encoding):
            meaning = encoding[ord(meaning)]
        meanings.add(meaning)
    if by_code in meanings or not (any(meanings) or (is_code and names)):
        return by_code if by_code or len(meanings) < 2 else ""
    meaning = meanings.pop() if len(meanings) == 1 else ""
    return meaning if len(meaning) < 2 else STAND_INS.get(meaning, "")


def _undoubled(page: Handle, text: str, program_of: Callable[[int], bytes]) -> Iterator[tuple[int, str]]:
    """The changes that make one letter of two that are one glyph.

    Word may also give a glyph the letter of the one before it, so the font has the last word.
    """
    for match in _DOUBLED.finditer(text):
        first, second = match.span(1)
        if boxes.setting(page, first) != boxes.setting(page, second):
            continue

        from unabridged.parsers.pdf import font_programs, glyph_names

        letter = match[1]
        if "CambriaMath" in _name(font := font_at(page, first)):
            program = font_programs.read(program_of(font))
            names = program.matching(_ink(page, first))
            letter = (len(names) == 1 and glyph_names.by_cambria_number(program.names[names[0]])) or letter
        yield from enumerate(letter.ljust(len(match[0]), STAND_INS[""]), first)


def font_at(page: Handle, at: int) -> int:
    """The address of a character's font; 0 if it has none."""
    return _font(from_address(_object(page, at))) or 0


def _name(font: int | None) -> str:
    return narrow_string(raw.FPDFFont_GetBaseFontName, ctypes.cast(font, raw.FPDF_FONT)) if font else ""


def _program(address: int) -> bytes:
    """The program of a font, if it is embedded."""
    font, size = ctypes.cast(address, raw.FPDF_FONT), ctypes.c_size_t()
    if raw.FPDFFont_GetIsEmbedded(font) != 1 or not raw.FPDFFont_GetFontData(font, None, 0, size):
        return b""
    if not 0 < size.value <= _LARGEST_FONT:
        return b""
    buffer = (ctypes.c_ubyte * size.value)()
    raw.FPDFFont_GetFontData(font, buffer, size.value, size)
    return bytes(buffer)


def _ink(page: Handle, at: int) -> Bounds:
    """The ink of a glyph, in ems from its origin, however it is turned or stretched."""
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    m = raw.FS_MATRIX()
    raw.FPDFText_GetCharBox(page, at, left, right, bottom, top)
    raw.FPDFText_GetCharOrigin(page, at, x, y)
    raw.FPDFText_GetMatrix(page, at, m)
    scale = (m.a * m.d - m.b * m.c) * raw.FPDFText_GetFontSize(page, at) or 1
    corners = (left.value - x.value, bottom.value - y.value), (right.value - x.value, top.value - y.value)
    xs = [(m.d * across - m.c * up) / scale for across, up in corners]
    ys = [(m.a * up - m.b * across) / scale for across, up in corners]
    return min(xs), min(ys), max(xs), max(ys)
