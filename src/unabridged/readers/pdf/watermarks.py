"""Watermarks: words that are stamped across a page, or tiled over it, and belong to none of its sentences.

They are taken out by their text objects before lines are made, since pdfium may put them into any line that they cross.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, compress, count, takewhile
from math import atan2, cos, degrees, hypot, radians, sin
from typing import NamedTuple

from unabridged.layout.geometry import HYPHEN
from unabridged.model import Block, Box, Paragraph, Rectangle, Role
from unabridged.model.rectangles import intersection, union
from unabridged.parsers.pdf import boxes, shapes
from unabridged.parsers.pdf.boxes import Colour
from unabridged.parsers.pdf.library import Handle, raw, spelled_out, unchecked
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf.glyphs import Decoded

_TEXT = raw.FPDF_PAGEOBJ_TEXT
_LABEL = "Watermark"
#: Pale type is this light on white paper, from 0 for black to 1 for white.
_PALE, _WHITE = 0.55, 0.99
#: In points: the ink of large or of slanted text is this high and wide. Large type has that size, and huge type that.
_TALL, _LARGE, _HUGE = 20, 30, 48
#: Text that is this many degrees off the page's sides is slanted.
_SLANT = 10
#: A tiled watermark has this many copies, which spread over that share of the page's height.
_FEWEST_TILES, _SPREAD = 4, 0.5
#: The middle of a centred watermark lies within this share of the page's sides from the page's middle.
_CENTRED = 0.12
#: Headers and footers stand within this share of the page's height from its edges.
_MARGIN = 0.2
#: In ems from one letter's origin to the next: along the baseline at most, and across it.
_LONGEST_STEP, _OFF_BASELINE = 2.5, 0.5
#: A watermark says no more than this many characters, and has that many letters at least.
_LONGEST, _FEWEST_LETTERS = 300, 2
#: A page with more styles of large or pale text is a poster or a map.
_MOST_STYLES = 24
_SPACES = re.compile(r"\s+")

_count_marks = unchecked(raw.FPDFPageObj_CountMarks)
_mark = unchecked(raw.FPDFPageObj_GetMark)
_value_type = unchecked(raw.FPDFPageObjMark_GetParamValueType)


class _Style(NamedTuple):
    """What the text objects of one watermark share."""

    is_tagged: bool
    colour: Colour
    size: int
    angle: int  # in degrees

    @property
    def is_slanted(self) -> bool:
        return _SLANT <= self.angle % 90 <= 90 - _SLANT


@dataclass(slots=True)
class _Stamp:
    """One copy of one line of a watermark."""

    text: str
    objects: list[int]


def taken_out(page: Page, decoded: Decoded) -> Decoded:
    """The characters without those of watermarks, which become remarks: their words once, and the copies set aside."""
    by_style = _candidates(page)
    found = [(style, objects) for style, objects in by_style.items() if _may_be_watermark(page, style, objects)]
    if not found or len(by_style) > _MOST_STYLES:
        return decoded
    characters = defaultdict(list)
    for index, owner in enumerate(page.owners):
        characters[owner].append(index)
    texts: list[str] = []
    gone: list[int] = []
    taken: list[int] = []
    for style, objects in found:
        indexes = [index for at in objects for index in characters[at]]
        shows = any(index not in page.unseen and not decoded.text[index].isspace() for index in indexes)
        stamps = list(_stamps(page, decoded.text, indexes, style)) if shows else []
        if stamps and _is_watermark(page, style, stamps):
            texts += [stamp.text for stamp in stamps]
            gone += indexes
            taken += objects
    if not texts:
        return decoded

    from unabridged.readers.pdf import unseen

    rest = unseen.without(decoded, gone)
    return rest._replace(remarks=[*decoded.remarks, *_blocks(page, texts, taken)])


def set_aside_repeats(remarks: Sequence[Block], earlier: Sequence[Block]) -> None:
    """Makes a page's watermark boilerplate if the remarks of an earlier page have the same."""
    said = [_words_of(box) for box in boxes_among(earlier)]
    for box in boxes_among(remarks):
        if _words_of(box) in said:
            for block in (box, *box.blocks):
                block.role = Role.BOILERPLATE


def boxes_among(remarks: Sequence[Block]) -> list[Box]:
    """The watermarks that show among a page's remarks."""
    return [each for each in remarks if isinstance(each, Box) and each.label == _LABEL and each.role is Role.HEADER]


def _words_of(box: Box) -> list[str]:
    return [block.text for block in box.blocks if isinstance(block, Paragraph)]


def _blocks(page: Page, texts: Sequence[str], objects: Sequence[int]) -> Iterator[Block]:
    said, place = _distinct(texts), _place(page, objects)
    yield Box([Paragraph(" ".join(said), role=Role.HEADER)], label=_LABEL, role=Role.HEADER, locator=place)
    copies = " ".join(texts)
    for text in said:
        copies = copies.replace(text, "", 1)
    if copies := " ".join(copies.split()):
        yield Paragraph(copies, role=Role.BOILERPLATE, locator=place)


def _distinct(texts: Sequence[str]) -> list[str]:
    """Each text once, without the parts of it that the page's edge leaves of a tile."""
    unique = list(dict.fromkeys(texts))
    if len(unique) > _LONGEST:
        return unique
    longest = max(unique, key=len)
    if phrase := _repeated_phrase(longest):
        row = " ".join([phrase] * (len(longest) // len(phrase) + 2))
        unique = [phrase, *(text for text in unique if text not in row)]
    return [text for text in unique if not any(text in other and text != other for other in unique)]


def _repeated_phrase(row: str) -> str:
    """The words that a row of tiles says over and over; empty if it does not. Its first and last may be cut."""
    first, *words = row.split()[:_LONGEST]
    for period in range(1, len(words)):
        if words[period - 1].endswith(first):
            phrase = " ".join([first, *words[: period - 1]] if first == words[period - 1] else words[:period])
            if row in " ".join([phrase] * (len(row) // len(phrase) + 2)):
                return phrase
    return ""


def _candidates(page: Page) -> dict[_Style, list[int]]:
    """The text objects that are tagged as a watermark, or are pale, large or slanted, by their styles."""
    colours, tagged = page.text_colours, _tagged(page)
    tall = [at for at, (x, y, u, v) in enumerate(page.bounds(_TEXT)) if v - y > _TALL < u - x]
    styles = {at: _style(page, at, is_tagged=at in tagged) for at in (*tall, *tagged)}
    # Where each letter is an object, the narrow and the low ones are known by the others' colour.
    shared = {style.colour for style in styles.values() if style.is_slanted or _is_pale(style.colour)}
    for colour in page.palette if len(page.palette) <= _MOST_STYLES else ():
        if colour in shared or _is_pale(colour):
            alike = list(compress(count(), map(colour.__eq__, colours)))
            if colour in shared or _is_spread(page, alike):
                styles |= {at: _style(page, at, is_tagged=False) for at in alike if at not in styles}
    found = defaultdict(list)
    for at in sorted(styles):
        found[styles[at]].append(at)
    return found


def _style(page: Page, at: int, *, is_tagged: bool) -> _Style:
    handle, forms = page.objects[_TEXT][at]
    a, b, c, d, _, _ = boxes.matrix_of((handle, *forms))
    size = boxes.font_size(handle) * hypot(c, d)
    return _Style(is_tagged, page.text_colours[at], round(size), round(degrees(atan2(b, a))))


@lru_cache(maxsize=256)
def _is_pale(colour: Colour) -> bool:
    red, green, blue, opacity = (channel / 255 for channel in colour)
    lightness = 0.3 * red + 0.59 * green + 0.11 * blue  # ISO 32000-1, 10.3.2
    return _PALE <= 1 - opacity * (1 - lightness) < _WHITE


def _tagged(page: Page) -> set[int]:
    """The first and last text objects, as far as they are in artifacts with a subtype (ISO 32000-1, 14.8.2.2).

    pdfium does not give the subtype's name, so only their places tell a Watermark from a Header or a Footer.
    """
    texts = page.objects[_TEXT]

    def is_tagged(at: int) -> bool:
        handle, forms = texts[at]
        return bool(page.mark_counts[at] or forms) and any(map(_has_tag, (handle, *forms)))

    return set(chain(takewhile(is_tagged, range(len(texts))), takewhile(is_tagged, reversed(range(len(texts))))))


def _has_tag(handle: Handle) -> bool:
    return any(_value_type(_mark(handle, at), b"Subtype") for at in range(_count_marks(handle)))


def _may_be_watermark(page: Page, style: _Style, objects: Sequence[int]) -> bool:
    """Whether the style and the places allow it, before any character is looked at."""
    if style.is_slanted:
        return style.is_tagged or style.size >= _LARGE or _is_spread(page, objects)
    if style.is_tagged:
        return not _is_at_edge(page, objects) and (_is_centred(page, objects) or _crosses_text(page, objects))
    if not _is_pale(style.colour):
        return False
    if style.size >= _HUGE and _is_centred(page, objects):
        return not all(_is_pale(colour) or min(colour) > 255 * _WHITE for colour in page.palette)
    return (style.size >= _LARGE or _is_spread(page, objects)) and _crosses_text(page, objects)


def _is_watermark(page: Page, style: _Style, stamps: Sequence[_Stamp]) -> bool:
    said = _distinct([stamp.text for stamp in stamps])
    words = " ".join(said)
    if len(words) > _LONGEST or sum(map(str.isalpha, words)) < _FEWEST_LETTERS:
        return False
    if style.is_tagged or sum(len(stamp.text) for stamp in stamps) >= _FEWEST_TILES * sum(map(len, said)):
        return True
    objects = [at for stamp in stamps for at in stamp.objects]
    return style.size >= _LARGE and (_is_pale(style.colour) or _crosses_text(page, objects))


def _place(page: Page, objects: Sequence[int]) -> Rectangle:
    """The box around what lies on the page of some text objects."""
    inks = page.bounds(_TEXT)
    return page.shown(*intersection(union([inks[at] for at in objects]), page.box))


def _is_spread(page: Page, objects: Sequence[int]) -> bool:
    _, top, _, bottom = _place(page, objects)
    return bottom - top > _SPREAD * page.height


def _is_at_edge(page: Page, objects: Sequence[int]) -> bool:
    """Whether the first of them stands where a header or a footer does."""
    _, top, _, bottom = _place(page, objects[:1])
    return bottom < _MARGIN * page.height or top > (1 - _MARGIN) * page.height


def _is_centred(page: Page, objects: Sequence[int]) -> bool:
    left, top, right, bottom = _place(page, objects)
    return max(abs((left + right) / page.width - 1), abs((top + bottom) / page.height - 1)) < 2 * _CENTRED


def _crosses_text(page: Page, objects: Collection[int]) -> bool:
    """Whether the objects are printed over or under other text, and not only beside it."""
    inks = page.bounds(_TEXT)
    others = shapes.BoxIndex(inks, sorted(set(range(len(inks))).difference(objects)))
    everything = range(len(inks))
    return any(any(True for _ in others.touching(shapes.core(inks[at]), everything)) for at in objects)


def _stamps(page: Page, text: str, indexes: Sequence[int], style: _Style) -> Iterator[_Stamp]:
    """The lines that some characters make, in the order of drawing. pdfium's own breaks are unsound at a slant."""
    across, up = cos(radians(style.angle)), sin(radians(style.angle))
    lines: list[list[int]] = []
    last_x = last_y = 0.0
    for index in indexes:
        if not raw.FPDFText_IsGenerated(page.text, index):
            *_, x, y = boxes.setting(page.text, index)
            along, off = (x - last_x) * across + (y - last_y) * up, (y - last_y) * across - (x - last_x) * up
            if not lines or abs(along) > _LONGEST_STEP * style.size or abs(off) > _OFF_BASELINE * style.size:
                lines.append([])
            last_x, last_y = x, y
        if lines:
            lines[-1].append(index)
    for line in lines:
        letters = "".join([text[index] for index in line]).replace(HYPHEN, "-")
        if words := _SPACES.sub(" ", spelled_out(letters)).strip():
            yield _Stamp(words, sorted({at for index in line if (at := page.owners[index]) is not None}))
