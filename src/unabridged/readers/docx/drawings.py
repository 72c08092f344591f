"""Reads what is anchored in a paragraph: DrawingML and VML shapes, text boxes, pictures and embedded files."""

import posixpath
from collections.abc import Callable, Iterable, Iterator

from unabridged.detect.alt_chunk import chunk_source
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Gap, Label, Lines, Omission, Paragraph, Reason, Role, Unit, descend, gaps
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.docx.markup import R, chosen_branch
from unabridged.readers.docx.story import Change, ReadBlocks, Story
from unabridged.readers.docx.styles import Container
from unabridged.readers.families.drawing.colors import WHITE, from_hex
from unabridged.readers.families.drawing.files import blip_figure, embedded_object, picture_ids, relationship
from unabridged.readers.families.drawing.graphics import read_graphic
from unabridged.readers.families.drawing.markup import TRUE, A, Origin, description
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.drawing.previews import with_previews
from unabridged.readers.families.slides.blocks import hidden_shape
from unabridged.readers.families.word.stories import word_art
from unabridged.readers.registry import blocks_in_place

_WORD_SHAPES = frozenset({"wsp", "wgp", "wpc"})


class DrawingReader:
    """Reads one anchored drawing. It goes by local names, since Strict files put shapes in other namespaces."""

    def __init__(self, story: Story, path: str, change: Change | None, read_blocks: ReadBlocks) -> None:
        self._story = story
        self._path = path
        self._change = change
        self._read_blocks = read_blocks

    def read(self, elements: Iterable[Element], alt: str = "") -> Iterator[Block]:
        """The blocks of some drawing elements. `alt` is the description of the nearest shape around them."""
        for element in elements:
            handler = _HANDLERS.get(local_name(element))
            blocks = handler(self, element, alt) if handler else self.read(element, element.get("alt") or alt)
            yield from hidden_shape(list(blocks)) if _is_hidden(element) else blocks

    def _frame(self, element: Element, alt: str) -> Iterable[Block]:
        alt = description(element.find("{*}docPr"))
        return list(self.read(element, alt)) or self._with_role_and_locator([Label(f"drawing: {alt}")] if alt else [])

    def _graphic(self, element: Element, alt: str) -> Iterable[Block]:
        if any(local_name(shape) in _WORD_SHAPES for shape in element) or element.find(".//{*}txbxContent") is not None:
            return self.read(element, alt)
        return self._with_role_and_locator(read_graphic(Origin(self._story.package, self._story.part), element, alt))

    def _picture(self, element: Element, alt: str) -> Iterable[Block]:
        return self.read(element, description(element.find("{*}nvPicPr/{*}cNvPr")) or alt)

    def _image(self, element: Element, alt: str) -> Iterable[Block]:
        if not picture_ids(element):
            return ()
        return self._with_role_and_locator([blip_figure(Origin(self._story.package, self._story.part), element, alt)])

    def _text_box(self, element: Element, alt: str) -> Iterable[Block]:
        # A field that is open around the anchor does not reach into the box.
        story = self._story
        outer, story.fields = story.fields, []
        around, story.container = story.container, Container(_fill(element))
        blocks = self._read_blocks(element, f"{self._path}//txbxContent", story, self._change)
        story.fields, story.container = outer, around
        return [Box(blocks, label="Text box", role=story.role, locator=self._path)] if blocks else ()

    def _word_art(self, element: Element, alt: str) -> Iterable[Block]:
        name = next((shape.get("id", "") for shape in element.iterancestors("{*}shape")), "")
        return self._with_role_and_locator(word_art(element.get("string", ""), name))

    def _object(self, element: Element, alt: str) -> Iterable[Block]:
        id = element.get(R + "id")
        if id is None:
            return ()
        return self._with_role_and_locator(embedded_object(self._story.package, self._story.part, id))

    def _shown_object(self, element: Element, alt: str) -> Iterable[Block]:
        blocks = list(self.read(element, alt))
        return blocks if element.find("{*}group") is not None else with_previews(blocks)

    def _alt_chunk(self, element: Element, alt: str) -> Iterable[Block]:
        return self._with_role_and_locator(
            _read_alt_chunk(self._story.package, self._story.part, element.get(R + "id", ""))
        )

    def _document(self, element: Element, alt: str) -> Iterable[Block]:
        name = posixpath.basename(self._story.link_target(element.get(R + "id", ""))) or "it"
        cause = f"{name} is a file of its own, which Word merges in on opening"
        return self._with_role_and_locator(
            [Gap(Omission("subdocument", Reason.UNSUPPORTED, 1, Unit.ATTACHMENTS, cause, "read that file"))]
        )

    def _control(self, element: Element, alt: str) -> Iterable[Block]:
        return self._unsupported("form control", "an ActiveX control keeps its caption and value in a form of its own")

    def _ink(self, element: Element, alt: str) -> Iterable[Block]:
        return self._unsupported("ink", "it is stored as pen strokes")

    def _alternatives(self, element: Element, alt: str) -> Iterable[Block]:
        return self.read(chosen_branch(element), alt)

    def _loose_text(self, element: Element, alt: str) -> Iterable[Block]:
        """A paragraph in a shape of a kind that we don't know."""
        return self._read_blocks([element], self._path, self._story, self._change)

    def _unsupported(self, subject: str, cause: str) -> Iterable[Block]:
        advice = "open the file in Word to see it"
        return self._with_role_and_locator([Gap(Omission(subject, Reason.UNSUPPORTED, cause=cause, advice=advice))])

    def _with_role_and_locator(self, blocks: list[Block]) -> list[Block]:
        for block in descend(blocks):
            block.role = self._story.role
            block.locator = block.locator or self._path
        return blocks


def _is_hidden(shape: Element) -> bool:
    """Whether a shape is hidden. DrawingML says so among a shape's properties, and VML in its style."""
    if local_name(shape) in ("inline", "anchor", "wsp", "grpSp"):
        return any(found.get("hidden") in TRUE for found in shape.iterchildren("{*}docPr", "{*}cNvPr"))
    return "visibility:hidden" in shape.get("style", "").replace(" ", "")


def _fill(text_box: Element) -> int | None:
    """The fill colour of a text box's shape. None unless it is a plain one."""
    shape = next(text_box.iterancestors("{*}wsp"), None)
    color = None if shape is None else shape.find(f"{{*}}spPr/{A}solidFill/*")
    if color is None or len(color):
        return None
    return WHITE if color.get("val") in ("bg1", "lt1", "white") else from_hex(color.get("val"))


_HANDLERS: dict[str, Callable[[DrawingReader, Element, str], Iterable[Block]]] = {
    "inline": DrawingReader._frame,
    "anchor": DrawingReader._frame,
    "graphicData": DrawingReader._graphic,
    "pic": DrawingReader._picture,
    "blip": DrawingReader._image,
    "imagedata": DrawingReader._image,
    "txbxContent": DrawingReader._text_box,
    "textpath": DrawingReader._word_art,
    "object": DrawingReader._shown_object,
    "pict": DrawingReader._shown_object,
    "OLEObject": DrawingReader._object,
    "objectEmbed": DrawingReader._object,
    "objectLink": DrawingReader._object,
    "altChunk": DrawingReader._alt_chunk,
    "subDoc": DrawingReader._document,
    "control": DrawingReader._control,
    "contentPart": DrawingReader._ink,
    "AlternateContent": DrawingReader._alternatives,
    "p": DrawingReader._loose_text,
    "tbl": DrawingReader._loose_text,
}


def _read_alt_chunk(package: Package, part: str, relationship_id: str) -> list[Block]:
    """Reads content in another format that Word merges in (17.17.2.1). A whole document is attached instead."""
    try:
        target = relationship(package, part, relationship_id).target
        if found := chunk_source(package, target):
            return [block for read in blocks_in_place(*found) for block in _in_flow(read)]
    except DamagedError as error:
        return [gaps.damaged("inserted document", error)]
    return package.source.shared(PackageObjects).anchor(target)


def _in_flow(block: Block) -> Iterator[Block]:
    if isinstance(block, Lines):
        yield from (Paragraph(line) for line in block.text.split("\n") if line.strip())
        return
    for inner in descend([block]):
        inner.address = ""
        if inner.role is Role.BOILERPLATE:  # Word shows all of a page
            inner.role = Role.BODY
    yield block
