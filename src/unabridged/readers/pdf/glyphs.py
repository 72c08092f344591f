"""Decodes a page's glyphs to characters, and marks those of no known meaning."""

import ctypes
import math
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, compress, count
from typing import NamedTuple

from unabridged.layout.geometry import HYPHEN
from unabridged.model import Block, Gap, Notice, Omission, OmissionCode, Reason, Text, Unit, descend
from unabridged.parsers.pdf.corrections import font_at
from unabridged.parsers.pdf.library import Handle, has_program, raw, spelled_out
from unabridged.parsers.pdf.page import Page

#: Stands for a glyph with no known meaning.
UNKNOWN = "\ufffd"

#: With a larger share of its glyphs unknown, a page counts as unread.
_UNREAD_ABOVE = 0.3

# Control codes, surrogates, private use and non-characters.
_SUSPECT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
# A character past U+FFFF, outside the private planes.
_PAIR = re.compile("[\ud800-\udb7f][\udc00-\udfff]")
_ODD_SPACE = re.compile(r"[^\S \r\n]")
_CAUSE = "the font does not say which characters its glyphs stand for"
_TAKEN_AS_ASCII = "a font does not name its characters; its codes were read as ASCII, which the glyphs' shapes bear out"


class Decoded(NamedTuple):
    """A page's characters, split into words, and the gaps and notices that decoding them gave."""

    #: One character for each of pdfium's indexes. Its only white space is spaces and line ends.
    text: str
    words: list[str]
    lengths: list[int]
    #: The indexes of each word's first and last character.
    firsts: list[int]
    lasts: list[int]
    remarks: list[Block]


#: By index, the characters that OCR told, each with its confidence.
Told = Mapping[int, tuple[str, float]]
#: Tells the unknown glyphs in the text of a page.
Tell = Callable[[Page, str], Told]


class PendingError(Exception):
    """A `Tell` needs OCR that still runs. Leave pdfium's lock, which every other PDF needs, `wait`, and ask again."""

    def __init__(self, wait: Callable[[], None]) -> None:
        self.wait = wait


def decode(page: Page, tell: Tell | None = None) -> Decoded:
    text, unmapped = page.corrected
    repertoire = "".join(set(text))
    words, lengths, firsts, lasts = _words(text)
    changes = {index: " " for space in _ODD_SPACE.findall(repertoire) for index in _places(text, space)}
    for suspect in _SUSPECT.findall(repertoire):
        changes |= {index: _suspect(page, index) for index in _places(text, suspect)}
    resolved, notices = _resolved(page, unmapped) if unmapped else ({}, [])
    changes = {index: meaning for index, meaning in (changes | resolved).items() if meaning != text[index]}
    if changes:
        characters = list(text)
        for index, meaning in changes.items():
            characters[index] = meaning
        text = "".join(characters)
        words, lengths, firsts, lasts = _words(text)
    if tell and UNKNOWN in text and not _is_unread(text) and (told := tell(page, text)):
        text = "".join(told[index][0] if index in told else character for index, character in enumerate(text))
        words, lengths, firsts, lasts = _words(text)
        notices += _told_by_ocr(page, told)
    return Decoded(text, words, lengths, firsts, lasts, [*notices, *_gaps(text)])


def apportioned(blocks: Sequence[Block]) -> list[Block]:
    """A page's blocks, with a share of its unmapped glyphs counted after each that shows some, for windows to find.

    The last of them takes all that is left, and the visible remark with it.
    """
    total = next((block for block in blocks if isinstance(block, Gap) and block.omission.unit is Unit.GLYPHS), None)
    if total is None:
        return list(blocks)
    rest = [block for block in blocks if block is not total]
    shown = [sum(inner.text.count(UNKNOWN) for inner in descend([block]) if isinstance(inner, Text)) for block in rest]
    if not any(shown):
        return list(blocks)
    last = max(compress(count(), shown))
    found: list[Block] = []
    left = total.omission.count
    for at, block in enumerate(rest):
        found.append(block)
        if share := left if at == last else min(shown[at], max(left - 1, 0)):
            left -= share
            found.append(Gap(replace(total.omission, count=share), visible=total.visible and at == last))
    return found


def _words(text: str) -> tuple[list[str], list[int], list[int], list[int]]:
    pieces = text.replace("\r", " ").replace("\n", " ").replace(HYPHEN, " ").split(" ")
    lengths = list(map(len, pieces))
    steps = [length + 1 for length in lengths]
    firsts = list(compress(accumulate(steps, initial=0), lengths))
    steps[0] -= 2
    lasts = list(compress(accumulate(steps), lengths))
    return list(filter(None, pieces)), list(filter(None, lengths)), firsts, lasts


def _places(text: str, character: str) -> Iterator[int]:
    index = -1
    while (index := text.find(character, index + 1)) >= 0:
        yield index


def _suspect(page: Page, index: int) -> str:
    if raw.FPDFText_IsHyphen(page.text, index):
        return HYPHEN
    if _PAIR.search(page.characters, max(index - 1, 0), index + 2) and "\ud800" <= page.characters[index] <= "\udfff":
        return page.characters[index]
    if "\uf020" <= page.characters[index] <= "\uf0ff":
        return _symbol(page, index) or UNKNOWN
    return UNKNOWN


def _resolved(page: Page, unmapped: list[int]) -> tuple[dict[int, str], list[Block]]:
    """What is known of the unmapped glyphs, font by font, and a notice if any of it is inferred."""

    by_font = defaultdict(list)
    for index in unmapped:
        by_font[font_at(page.text, index)].append(index)
    resolved: dict[int, str] = {}
    notices: list[Block] = []
    for indexes in by_font.values():
        if _are_bullets(page, indexes):
            meanings = {page.characters[indexes[0]]: "•"}
        elif _is_ascii(page, indexes):
            meanings, notices = _PORTABLE, [Notice(_TAKEN_AS_ASCII)]
        else:
            meanings = {" ": " "}
        resolved |= {index: meanings.get(page.characters[index], UNKNOWN) for index in indexes}
    return resolved, notices


def _told_by_ocr(page: Page, told: Told) -> Iterator[Notice]:
    """A notice for each character. The census counted its raw codes, where those are letters."""
    codes = page.corrected.text
    for character, confidence in sorted(dict(told.values()).items()):
        replaced = sum(each == character != codes[at] and codes[at].isalnum() for at, (each, _) in told.items())
        message = f'a font does not say which character a glyph is, and OCR read it as "{spelled_out(character)}"'
        yield Notice(message, replaced, ocr=confidence)


def _is_unread(text: str) -> bool:
    return text.count(UNKNOWN) > _UNREAD_ABOVE * len("".join(text.split()))


def _gaps(text: str) -> list[Block]:
    unknown = text.count(UNKNOWN)
    if not unknown:
        return []
    glyphs = Omission("unmapped text", Reason.DEGRADED, unknown, Unit.GLYPHS, _CAUSE, code=OmissionCode.UNMAPPED_GLYPHS)
    if not _is_unread(text):
        return [Gap(glyphs)]
    page = Omission(
        "page of unmapped glyphs", Reason.UNSUPPORTED, 1, Unit.PAGES, _CAUSE, code=OmissionCode.UNMAPPED_GLYPHS
    )
    return [Gap(page), Gap(glyphs, visible=False)]


# What can still be inferred of a glyph that its font does not map.

#: The longest name that a PDF may hold (ISO 32000-1, annex C), and its terminator.
_NAME_BYTES = 128
_SYMBOL_FONT = re.compile(r"symbol|webdings|wingdings(?:[ -]?[23])?", re.IGNORECASE)
_DINGBAT_FONT = re.compile("dingbats|dings", re.IGNORECASE)
_LEADING = re.compile(r"^\S [^\W\d]", re.MULTILINE)
#: Word's bullets in Symbol and Wingdings. They are told by their codes where the font has lost its name.
_PRIVATE_BULLETS = "\uf0b7\uf0a7"
#: The codes that mean the same in ASCII and in TeX's text encodings.
_PORTABLE = {code: code for code in string.ascii_letters + string.digits + " !\"#$%&'()*+,-./:;=?@[]"}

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


def _symbol(page: Page, index: int) -> str:
    """What a private code shows in one of the symbol fonts of Windows; nothing if that is not known."""
    from unabridged.parsers.symbol_fonts import symbol_text

    code = page.characters[index]
    family = _SYMBOL_FONT.search(_font_name(page, index))
    shown = symbol_text(code, family[0].replace("-", "")) if family else code
    if shown != code:
        return shown
    return "•" if code in _PRIVATE_BULLETS else ""


def _are_bullets(page: Page, indexes: Sequence[int]) -> bool:
    """Whether all that a font shows is one sign, which only ever stands alone before a line of words."""
    text = page.characters
    if len({text[index] for index in indexes}) > 1 or not all(_LEADING.match(text, index) for index in indexes):
        return False
    return len(indexes) > 1 or bool(_DINGBAT_FONT.search(_font_name(page, indexes[0])))


def _is_ascii(page: Page, indexes: Sequence[int]) -> bool:
    """Whether the glyphs at `indexes`, of one font, rise and hang as the ASCII characters with their codes do.

    matplotlib and dvips write Type 3 fonts in ASCII without saying so. A subset that is numbered in order of use,
    or by glyph, puts its tall, short and hanging letters at other codes.
    """
    samples = {page.characters[index]: index for index in indexes}
    extents = {code: _extent(page, index) for code, index in samples.items() if code in _SHAPES}
    if len(extents) < _LEAST_GLYPHS or 2 * sum(" " <= code <= "~" for code in samples) < len(samples):
        return False
    # Capitals alone would pass for figures in a font that is addressed by glyph, which a Type 3 font never is.
    if sum(code in _SMALL_LETTERS for code in extents) < _LEAST_GLYPHS and has_program(font_of(page, indexes[0])):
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


def font_of(page: Page, index: int) -> Handle:
    """The font of a character."""
    return raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(page.text, index))


def _font_name(page: Page, index: int) -> str:
    buffer = ctypes.create_string_buffer(_NAME_BYTES)
    raw.FPDFText_GetFontInfo(page.text, index, buffer, _NAME_BYTES, None)
    return buffer.value.decode("latin-1")
