"""Decodes a page's glyphs to characters, and marks those of no known meaning.

Where a font does not say (ISO 32000-1, 9.10.2), pdfium hands back the raw code as if it were a character.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, compress, count, repeat
from operator import add
from typing import NamedTuple

from unabridged.layout.geometry import HYPHEN
from unabridged.model import Block, Gap, Notice, Omission, OmissionCode, Reason, Text, Unit, descend
from unabridged.parsers.pdf.library import raw, unchecked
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

_is_unmapped = unchecked(raw.FPDFText_HasUnicodeMapError)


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


def decode(page: Page) -> Decoded:
    text = page.characters
    repertoire = "".join(set(text))
    words, lengths, firsts, lasts = _words(text)
    unmapped = _unmapped(page, chain(firsts, map(text.index, repertoire)))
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
    firsts = list(compress(map(add, accumulate(lengths, initial=0), count()), lengths))
    lengths = list(filter(None, lengths))
    lasts = [first + length - 1 for first, length in zip(firsts, lengths, strict=True)]
    return list(filter(None, pieces)), lengths, firsts, lasts


def _places(text: str, character: str) -> Iterator[int]:
    index = -1
    while (index := text.find(character, index + 1)) >= 0:
        yield index


def _unmapped(page: Page, probes: Iterable[int]) -> list[int]:
    """The indexes of the glyphs that have no Unicode.

    A call for each character is slow, so it is made only when a probe or a stray line end gives cause.
    """
    text = page.characters
    strays = text.count("\r") + text.count("\n") - 2 * text.count("\r\n")
    if not strays and not any(map(_is_unmapped, repeat(page.text), probes)):
        return []
    indexes = range(len(text))
    return list(compress(indexes, map(_is_unmapped, repeat(page.text), indexes)))


def _suspect(page: Page, index: int) -> str:
    if raw.FPDFText_IsHyphen(page.text, index):
        return HYPHEN
    if _PAIR.search(page.characters, max(index - 1, 0), index + 2) and "\ud800" <= page.characters[index] <= "\udfff":
        return page.characters[index]
    if "\uf020" <= page.characters[index] <= "\uf0ff":
        from unabridged.readers.pdf import fonts

        return fonts.symbol(page, index) or UNKNOWN
    return UNKNOWN


def _resolved(page: Page, unmapped: list[int]) -> tuple[dict[int, str], list[Block]]:
    """What is known of the unmapped glyphs, font by font, and a notice if any of it is inferred."""
    from unabridged.readers.pdf import fonts

    by_font = defaultdict(list)
    for index in unmapped:
        by_font[fonts.identity(page, index)].append(index)
    resolved: dict[int, str] = {}
    notices: list[Block] = []
    for indexes in by_font.values():
        if fonts.are_bullets(page, indexes):
            meanings = {page.characters[indexes[0]]: "•"}
        elif fonts.is_ascii(page, indexes):
            meanings, notices = fonts.PORTABLE, [Notice(_TAKEN_AS_ASCII)]
        else:
            meanings = {" ": " "}
        resolved |= {index: meanings.get(page.characters[index], UNKNOWN) for index in indexes}
    return resolved, notices


def _gaps(text: str) -> list[Block]:
    unknown = text.count(UNKNOWN)
    if not unknown:
        return []
    glyphs = Omission("unmapped text", Reason.DEGRADED, unknown, Unit.GLYPHS, _CAUSE, code=OmissionCode.UNMAPPED_GLYPHS)
    if unknown <= _UNREAD_ABOVE * len("".join(text.split())):
        return [Gap(glyphs)]
    page = Omission(
        "page of unmapped glyphs", Reason.UNSUPPORTED, 1, Unit.PAGES, _CAUSE, code=OmissionCode.UNMAPPED_GLYPHS
    )
    return [Gap(page), Gap(glyphs, visible=False)]
