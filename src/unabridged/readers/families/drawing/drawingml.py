"""DrawingML (ECMA-376 Part 1, 20 and 21), which Word, Excel and PowerPoint share.

In each function, `part` names the part that holds the element, and so the relationships that its ids refer to.
"""

from unabridged.model import Block
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.files import embedded_object, figure
from unabridged.readers.families.drawing.graphics import read_graphic
from unabridged.readers.families.drawing.markup import Origin

__all__ = ["embedded_object", "figure", "graphic", "text_blocks"]


def graphic(package: Package, part: str, graphic_data_element: Element, alt: str = "") -> list[Block]:
    """What an `a:graphicData` shows: a chart, diagram, table, picture or canvas. Damage gives a Gap."""
    return read_graphic(Origin(package, part), graphic_data_element, alt)


def text_blocks(package: Package, part: str, text_body_element: Element) -> list[Block]:
    """The paragraphs, list items and equations of any `txBody`. Empty paragraphs are left out."""
    from unabridged.readers.families.drawing.text import read_text

    return read_text(Origin(package, part), text_body_element)
