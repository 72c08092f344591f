"""Reads the content of an `a:graphicData`: a chart, diagram, table or picture (ECMA-376 Part 1, 20.1.2.2.17)."""

from collections.abc import Callable, Iterable

from unabridged.errors import DamagedError
from unabridged.model import Block, Formula, Gap, Omission, Paragraph, Reason, gaps
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.files import blip_figure, embedded_object, relationship
from unabridged.readers.families.drawing.markup import A, Origin, R, branch, description
from unabridged.readers.families.drawing.previews import with_previews
from unabridged.readers.families.drawing.programs import PICTURE_PROGRAMS, STUB_PROGRAMS
from unabridged.readers.families.slides.blocks import description_label


def read_graphic(origin: Origin, elements: Iterable[Element], alt: str = "") -> list[Block]:
    """The blocks of some DrawingML elements. Unknown markup, and a canvas, is searched for text and pictures."""
    return [
        block for element in elements for block in _KINDS.get(local_name(element), read_graphic)(origin, element, alt)
    ]


def read_linked(origin: Origin, relationship_id: str, subject: str) -> list[Block]:
    """Reads a chart or diagram from its own part. `subject` is "chart" or "diagram"."""
    try:
        part = relationship(origin.package, origin.part, relationship_id).target
        if subject == "chart":
            from unabridged.readers.families.drawing.chart import read_chart

            return [read_chart(origin.package, part, read_graphic)]
        from unabridged.readers.families.drawing.diagram import read_diagram

        return read_diagram(origin.package, part)
    except DamagedError as error:
        return [gaps.damaged(subject, error)]


def _table(origin: Origin, table: Element, alt: str) -> list[Block]:
    from unabridged.readers.families.drawing.text import read_table
    from unabridged.tables.visible import visible_blocks

    if table.tag != A + "tbl":
        return read_graphic(origin, table)
    return [*visible_blocks(read_table(origin, table)), *description_label(alt)]


def _text(origin: Origin, body: Element, alt: str) -> list[Block]:
    from unabridged.readers.families.drawing.text import read_text

    return read_text(origin, body)


def _picture(origin: Origin, picture: Element, alt: str) -> list[Block]:
    alt = alt or description(next(picture.iter("{*}cNvPr"), None))
    blip = next(picture.iter(A + "blip"), None)
    return [] if blip is None else [blip_figure(origin, blip, alt)]


def _ole_object(origin: Origin, element: Element, alt: str) -> list[Block]:
    program = element.get("progId") or element.get("name", "")
    if program.startswith(STUB_PROGRAMS):
        return []
    # PowerPoint writes the object twice, and only the fallback copy has the picture that stands for it.
    frame = next(element.iterancestors(A + "graphicData"), element)
    preview = _picture(origin, frame, alt)
    if program.startswith(PICTURE_PROGRAMS):
        return preview or [blip_figure(origin, element, alt)]
    blocks = embedded_object(origin.package, origin.part, element.get(R + "id", ""))
    if any(isinstance(block, Formula) for block in blocks):  # its picture shows nothing more
        return [*blocks, *description_label(alt)]
    return with_previews([*(preview or description_label(alt)), *blocks])


def _foreign_text(origin: Origin, element: Element, alt: str) -> list[Block]:
    """A paragraph or a run of text in some other vocabulary."""
    text = "".join(found.text or "" for found in element.iter("{*}t"))
    return [Paragraph(text)] if text.strip() else []


def _legacy_drawing(origin: Origin, element: Element, alt: str) -> list[Block]:
    cause = "it is kept in the binary form of Office 2003"
    advice = "convert it to SmartArt or shapes in its own program"
    return [*description_label(alt), Gap(Omission("legacy drawing", Reason.UNSUPPORTED, cause=cause, advice=advice))]


_KINDS: dict[str, Callable[[Origin, Element, str], list[Block]]] = {
    "chart": lambda origin, element, alt: (
        read_linked(origin, element.get(R + "id", ""), "chart") + description_label(alt)
    ),
    "relIds": lambda origin, element, alt: (
        read_linked(origin, element.get(R + "dm", ""), "diagram") + description_label(alt)
    ),
    "tbl": _table,
    "txBody": _text,
    "AlternateContent": lambda origin, element, alt: read_graphic(origin, branch(element), alt),
    "pic": _picture,
    "blip": _picture,
    "oleObj": _ole_object,
    "legacyDrawing": _legacy_drawing,
    "p": _foreign_text,
    "t": _foreign_text,
}
