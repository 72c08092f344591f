"""Sets SVG's text in runs: that of `text` (SVG 1.1, chapter 10), and the HTML labels of `foreignObject`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from unabridged.parsers.vector.drawing import ASCENT, DESCENT, FAR, Font, Point
from unabridged.parsers.vector.svg import NOT_TEXT
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.vector.svg_geometry import box_of, length
from unabridged.readers.families.vector.svg_styles import Style, Styles, font_of, is_hidden

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
#: The share of a line's width that lies before its anchor.
_ANCHORS = {"middle": 0.5, "center": 0.5, "end": 1, "flex-end": 1}
#: How far the baseline lies under the given place, in ems.
_DROPS = {"middle": 0.3, "central": 0.35, "hanging": 0.75, "text-before-edge": ASCENT, "text-after-edge": -DESCENT}
_SHIFTS = {"super": 0.35, "sub": -0.2}
#: A character that is placed within so many ems of where it was expected carries on its run. A space is wider.
_NEAR, _SPACE = 0.25, 0.18
_LONGEST_PIECE = 1000
_HTML_LINES = frozenset({"br", "div", "p", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "hr", "flowPara"})


class Piece(NamedTuple):
    """Text in one style, from a place on its baseline."""

    text: str
    advances: list[float]
    x: float
    y: float
    style: Style


@dataclass(slots=True)
class _Character:
    text: str
    advance: float
    style: Style
    font: Font
    given: dict[str, float] = field(default_factory=dict)  # x, y, dx and dy


def text_pieces(element: Element, style: Style, styles: Styles, viewport: Point) -> Iterator[Piece]:
    """The pieces of a `text`. Each place that is given outright starts a chunk, which is anchored by itself."""
    characters: list[_Character] = []
    _collect(element, style, styles, viewport, characters)
    if characters and characters[-1].text == " ":
        characters.pop()
    chunk: list[Piece] = []
    x = y = 0.0
    for character in _without_indents(characters):
        given, last = character.given, chunk[-1] if chunk else None
        to_x, to_y = given.get("x", x) + given.get("dx", 0), given.get("y", y) + given.get("dy", 0)
        is_near = to_y == y and abs(to_x - x) < _NEAR * character.font.size
        if last and is_near and last.style == character.style and len(last.text) < _LONGEST_PIECE:
            last.advances[-1] += to_x - x
            last.advances.append(character.advance)
            chunk[-1] = last._replace(text=last.text + character.text)
        else:
            if "x" in given or "y" in given:
                yield from _anchored(chunk)
                chunk = []
            chunk.append(Piece(character.text, [character.advance], to_x, to_y, character.style))
        x, y = to_x + character.advance, to_y
    yield from _anchored(chunk)


def _without_indents(characters: list[_Character]) -> Iterator[_Character]:
    """The characters without the white space of the markup between two that have their own places and touch."""
    for before, character, after in zip([None, *characters], characters, [*characters[1:], None], strict=False):
        if character.text == " " and not character.given and before and after and "x" in before.given:
            gap = after.given.get("x", FAR) - before.given["x"] - before.advance
            if abs(gap) < _SPACE * before.font.size:
                continue
        yield character


def _collect(element: Element, style: Style, styles: Styles, viewport: Point, found: list[_Character]) -> None:
    first, font = len(found), font_of(style)

    def add(text: str | None) -> None:
        if style.get("white-space", "").startswith("pre"):
            text = re.sub(r"[\t\r\n]", " ", text or "")
        else:
            text = _WHITE_SPACE.sub(" ", text or "")
            text = text.lstrip(" ") if not found or found[-1].text == " " else text
        styles.count(4 * len(text))
        found.extend(_Character(*each, style, font) for each in zip(text, font.advances(text), strict=True))

    add(element.text)
    for child in element:
        if local_name(child) not in NOT_TEXT:
            _collect(child, styles.of(child, style), styles, viewport, found)
        add(child.tail)
    own = found[first:]
    styles.count(len(own) // 4)
    for name in ("x", "y", "dx", "dy"):
        for character, value in zip(own, element.get(name, "").replace(",", " ").split(), strict=False):
            character.given.setdefault(name, length(value, viewport["y" in name], font.size))
    if (wanted := length(element.get("textLength"), viewport[0])) > 0 and (width := sum(c.advance for c in own)):
        for character in own:
            character.advance *= wanted / width


def _anchored(chunk: list[Piece]) -> Iterator[Piece]:
    if not chunk:
        return
    width = chunk[-1].x + sum(chunk[-1].advances) - chunk[0].x
    back = width * _ANCHORS.get(chunk[0].style.get("text-anchor", ""), 0)
    for piece in chunk:
        style, em = piece.style, font_of(piece.style).size
        drop = _DROPS.get(style.get("dominant-baseline") or style.get("alignment-baseline", ""), 0) * em
        shift = style.get("baseline-shift", "")
        drop -= _SHIFTS[shift] * em if shift in _SHIFTS else length(shift, em, em)
        yield piece._replace(x=piece.x - back, y=piece.y + drop)


def html_pieces(element: Element, style: Style, styles: Styles, viewport: Point) -> Iterator[Piece]:
    """The lines of a `foreignObject`, in the middle of its box. draw.io places its own box with a padding."""
    texts = list(_html_texts(element, style, styles))
    region = element.find("{*}flowRegion/{*}rect")  # of Inkscape's flowed text
    left, top, right, bottom = box_of(element if region is None else region, viewport)
    across = down = 0.5
    if len(element) and "padding-top" in (box := styles.of(element[0], style)) and "margin-left" in box:
        left, top = left + length(box["margin-left"], viewport[0]), top + length(box["padding-top"], viewport[1])
        right, bottom = left + length(box.get("width"), viewport[0]), top
        across, down = (
            _ANCHORS.get(box.get(name, "").rpartition(" ")[2], 0) for name in ("justify-content", "align-items")
        )
    for _, group in groupby(sorted(texts, key=_is_unseen), _is_unseen):
        alike = list(group)
        main = max(alike, key=lambda each: len(each[0].strip()))[1]
        font = font_of(main)
        width = right - left if right - left > font.size and main.get("white-space") != "nowrap" else FAR
        whole = "".join(text for text, _ in alike)
        lines = [" ".join(line.split()) for line in font.wrapped(whole, 1.1 * width) if line.strip()]
        leading = (ASCENT + DESCENT) * font.size
        y = top + (bottom - top - leading * len(lines)) * down + ASCENT * font.size
        for row, line in enumerate(lines):
            advances = font.advances(line)
            yield Piece(line, advances, left + (right - left - sum(advances)) * across, y + row * leading, main)


def _is_unseen(text: tuple[str, Style]) -> bool:
    return is_hidden(text[1])


def _html_texts(element: Element, style: Style, styles: Styles) -> Iterator[tuple[str, Style]]:
    name = local_name(element)
    edge = "\n" if name in _HTML_LINES else " " if name in ("td", "th") else ""
    yield edge + _WHITE_SPACE.sub(" ", element.text or ""), style
    for child in element:
        if local_name(child) not in NOT_TEXT:
            yield from _html_texts(child, styles.of(child, style), styles)
        yield _WHITE_SPACE.sub(" ", child.tail or ""), style
    yield edge, style
