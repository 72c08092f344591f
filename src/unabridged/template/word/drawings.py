"""What a drawing is, and the text that its attributes hold."""

from collections.abc import Iterator

from unabridged.template.model import Aside, Element, Kind
from unabridged.template.word.markup import Node

TAGS = ("drawing", "pict", "object", "contentPart", "altChunk")


def kind_of(drawing: Node) -> Kind:
    if drawing.tag == "drawing" and (graphic := next(drawing.iter("graphicData"), None)):
        return Kind.CHART if graphic.find("chart") else Kind.PICTURE if graphic.find("pic") else Kind.OBJECT
    is_picture = drawing.tag == "pict" and any(shape.find("imagedata") for shape in drawing.children)
    return Kind.PICTURE if is_picture and not drawing.find("OLEObject") else Kind.OBJECT


def asides(drawing: Node, element: Element) -> Iterator[Aside]:
    for shape in drawing.iter("docPr", "cNvPr", "shape", "textpath"):
        texts = dict.fromkeys(filter(None, map(shape.get, ("title", "descr", "alt", "string"))))
        place = "WordArt" if shape.local == "textpath" else "alt text"
        yield from (Aside(place, element.part, text, element) for text in texts)
