"""Attributes and text. Generators differ in which names they put in a namespace, so only local names count."""

from collections.abc import Iterator
from functools import lru_cache

from unabridged.model import spans
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.backdrops import from_hex
from unabridged.readers.families.sheets.marks import Font, rich_text

TRUE = ("1", "true")

_MARKS = {"Sup": spans.SUPERSCRIPT, "Sub": spans.SUBSCRIPT, "S": spans.STRIKE}


@lru_cache(maxsize=256)
def local(name: str) -> str:
    return name.rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    return {local(name): value for name, value in element.items()}


def text_of(data: Element) -> str:
    """Rich text is a subset of HTML."""
    if not len(data):
        return _lines(data.text)
    return rich_text(_pieces(data, None))


def _pieces(element: Element, font: Font | None) -> Iterator[tuple[str, Font | None]]:
    """Text in any of the tags has only the font that they state, and not the cell's."""
    yield _lines(element.text), font
    for child in element:
        styles, colour = font or Font()
        if (mark := _MARKS.get(local(tag_of(child)))) and mark not in styles:
            styles = (*styles, mark)
        own = attributes(child).get("Color")
        yield from _pieces(child, Font(styles, from_hex(own) if own else colour))
        yield _lines(child.tail), font


def _lines(text: str | None) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if text else ""
