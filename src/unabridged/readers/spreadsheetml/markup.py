"""Attributes and text. Generators differ in which names they put in a namespace, so only local names count."""

from functools import lru_cache

from unabridged.containers.xml import Element, tag_of
from unabridged.readers.shared import spans
from unabridged.readers.shared.sheets.marks import rich_text
from unabridged.readers.shared.spans import Style, TextBuilder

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
    builder = TextBuilder()
    _add(data, builder, ())
    return rich_text(builder)


def _add(element: Element, builder: TextBuilder, styles: tuple[Style, ...]) -> None:
    builder.add(_lines(element.text), styles)
    for child in element:
        mark = _MARKS.get(local(tag_of(child)))
        _add(child, builder, (*styles, mark) if mark and mark not in styles else styles)
        builder.add(_lines(child.tail), styles)


def _lines(text: str | None) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if text else ""
