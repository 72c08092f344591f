"""A page's glyphs one by one, with their ink and their fonts, as a formula's parser takes them."""

import ctypes
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat, takewhile
from operator import sub

from unabridged.layout.formulas.glyph import Font, FontKind, Glyph
from unabridged.layout.geometry import HYPHEN
from unabridged.model.rectangles import union
from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.library import (
    STAND_INS,
    Handle,
    address_of,
    from_address,
    narrow_string,
    raw,
    spelled_out,
    unchecked,
)
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import styles

#: By a font's name. The first that matches holds. The short names are those of TeX's fonts.
_KINDS = {
    FontKind.EXTENSION: r"^(?:cm|lm|eu|n?[tp]x|mt2?|bl)ex|extension|-ex-|^esint|^stix(?:size|integrals)|_size\d",
    FontKind.BLACKBOARD: r"^(?:msbm|bbm|bbold|dsrom|dsss|[tp]xsyb)|blackboard|-syb-|symbolb|_ams",
    FontKind.FRAKTUR: r"^euf[mb]|^[tp]xmia|frak",
    FontKind.CALLIGRAPHIC: (
        r"^(?:cmb?sy|lmb?sy|eus[mb]|rsfs|n?[tp]xb?sy|mt2?sy)|math.*(?:symbol|script)|call?igraph|-sy-|_script"
    ),
    FontKind.MATH: r"^(?:cm|lm|r?n?[tp]xb?|r?mt2?)mi|^(?:eur[mb]|msam|stmary|wasy|lasy|mt-?extra)|math|--m-|symbol",
}
_FAMILIES = {
    "sans-serif": r"^(?:(?:cm|sf|r?tx)ss|lmsans|nimbussan|sf-)",
    "monospace": r"^(?:(?:cm|sf|tx)tt|lmmono|nimbusmon|tt-)",
}
_MATH_ITALIC = re.compile(r"^(?:cm|lm|r?n?[tp]xb?|r?mt2?)mi(?!a)|^eur[mb]|ital|math.?mi", re.IGNORECASE)
_MATH_BOLD = re.compile(r"^(?:(?:cm|lm)(?:mib|bsy)|eu[rsf]b|r?n?[tp]xb)|bold|^kp.*medium", re.IGNORECASE)
#: The symbols that a font may build of pieces, and the most pieces of one.
_STRETCHED, _MOST_PIECES = frozenset("()[]{}|‖⌊⌋⌈⌉√∫⏞⏟→←↔"), 200
#: What only fills the index after a letter.
_CONTINUATION = re.compile(f"[\udc00-\udfff{STAND_INS['']}]")

_object = unchecked(raw.FPDFText_GetTextObject, address=True)
_font = unchecked(raw.FPDFTextObj_GetFont, address=True)


def glyphs_at(page: Page, text: str, indexes: Iterable[int], turn: int = 0) -> list[Glyph]:
    """The glyphs at some of pdfium's indexes, but for spaces, on the page after some quarter turns.

    `text` has the page's decoded characters.
    """
    characters = {each: _spelled(each) for each in set(text) if not each.isspace() and not _CONTINUATION.match(each)}
    wanted = [at for at in indexes if text[at] in characters]
    inks = boxes.inks(page.text, wanted)
    for place, at in enumerate(wanted) if page.marks else ():
        if text[at] in _STRETCHED:
            left, bottom, right, top = (sides[place] for sides in inks)
            for sides, side in zip(inks, _with_pieces(page, at, (left, bottom, right, top)), strict=True):
                sides[place] = side
    texts = [_spelled(text[at : at + 2]) if "\ud800" <= text[at] < "\udc00" else characters[text[at]] for at in wanted]
    xs, ys, _, _ = _rotated(page, 2 * boxes.origins(page.text, wanted), turn)
    _, _, ends, _ = _rotated(page, boxes.of_characters(page.text, wanted), turn)
    fields = zip(texts, wanted, *_rotated(page, inks, turn), xs, ys, ends, *_type_of(page, wanted), strict=True)
    return list(map(Glyph._make, fields))


def _rotated(page: Page, sides: Sequence[Sequence[float]], turn: int) -> Sequence[Iterable[float]]:
    """`Page.rotated` for many boxes, which are given and returned side by side."""
    x, y, width, height = page.frame
    lefts, tops = map(sub, sides[0], repeat(x)), map(sub, repeat(y), sides[3])
    rights, bottoms = map(sub, sides[2], repeat(x)), map(sub, repeat(y), sides[1])
    for _ in range(turn):
        lefts, tops, rights, bottoms = map(sub, repeat(height), bottoms), lefts, map(sub, repeat(height), tops), rights
        width, height = height, width
    return lefts, tops, rights, bottoms


def _spelled(character: str) -> str:
    return spelled_out(character).replace(HYPHEN, "-")


def _type_of(page: Page, indexes: Sequence[int]) -> tuple[Iterable[float], Iterable[Font]]:
    """The sizes and the fonts of some characters. Those of one text object have the same."""
    owners = list(map(_object, repeat(page.text), indexes))
    sizes = {owner: boxes.setting(page.text, at)[0] for owner, at in dict(zip(owners, indexes, strict=True)).items()}
    addresses = {owner: _font(from_address(owner)) for owner in sizes}
    fonts = {address: described(ctypes.cast(address, raw.FPDF_FONT)) for address in set(addresses.values())}
    return map(sizes.__getitem__, owners), [fonts[addresses[owner]] for owner in owners]


def _with_pieces(page: Page, at: int, ink: Bounds) -> Bounds:
    """The ink of a symbol that may be drawn in pieces, under one ActualText. pdfium gives only the first piece."""
    first = page.owners[at]
    if (
        first is None
        or not (mark := _last_mark(page, first))
        or not raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText")
    ):
        return ink
    near = range(max(at - 1, 0), min(at + 2, len(page.owners)))
    if any(index != at and page.owners[index] == first and not page.characters[index].isspace() for index in near):
        return ink  # the ActualText is more than this symbol
    following = range(first + 1, len(page.text_handles))[:_MOST_PIECES]
    pieces = takewhile(lambda piece: address_of(_last_mark(page, piece)) == address_of(mark), following)
    return union([ink, *map(page.bounds(raw.FPDF_PAGEOBJ_TEXT).__getitem__, pieces)])


def _last_mark(page: Page, text_object: int) -> Handle:
    """The innermost sequence of marked content that a text object is in, if any."""
    count = page.mark_counts[text_object]
    return raw.FPDFPageObj_GetMark(page.text_handles[text_object], count - 1) if count > 0 else None


def described(font: Handle) -> Font:
    """The name and kind of one of pdfium's fonts."""
    style = styles.of_font(font)
    return font_named(narrow_string(raw.FPDFFont_GetBaseFontName, font) if font else "", style.bold, style.italic)


@lru_cache(maxsize=256)
def font_named(name: str, bold: bool = False, italic: bool = False) -> Font:
    """A font by its name. `bold` and `italic` hold if it is one for text."""
    name = name.rpartition("+")[2]
    kind = next((kind for kind, pattern in _KINDS.items() if re.search(pattern, name, re.IGNORECASE)), FontKind.TEXT)
    if kind is FontKind.TEXT:
        family = next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name, re.IGNORECASE)), "")
        return Font(name, kind, bold or bool(_MATH_BOLD.search(name)), italic, family)
    return Font(name, kind, bool(_MATH_BOLD.search(name)), bool(_MATH_ITALIC.search(name)))
