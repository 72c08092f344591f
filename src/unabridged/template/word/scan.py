"""Walks the stories of a Word file, and gathers their elements, passages, tables and drawings."""

from collections.abc import Callable

from unabridged.template.model import Aside, Element, Kind, Passage, Piece, Table
from unabridged.template.word import drawings, tables
from unabridged.template.word.fields import Fields
from unabridged.template.word.findings import Findings
from unabridged.template.word.headings import Headings
from unabridged.template.word.marks import Mark, control_name, control_source, is_users
from unabridged.template.word.markup import PLAIN_RUN, Node
from unabridged.template.word.sources import LinkedControl

#: Keeps the words on the two sides of a note's mark or a drawing from reading as one.
BARRIER = "\ufffc"

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_BARRIERS = ("footnoteReference", "endnoteReference", "sym", ":oMath")
_NO_CONTENT = ("rPr", "tblPr", "tblPrEx", "tblGrid", "sectPr", "sdtPr", "sdtEndPr", "proofErr")
_NOTES = ("footnote", "endnote")
_RUN = Kind.RUN  # looking up an enum's member costs as much as making the element


class Scan:
    """One story. A handler is given a node, its parent's element, and its number among its namesakes."""

    def __init__(self, found: Findings, headings: Headings, story: str) -> None:
        self.found, self.headings, self.story = found, headings, story
        self.fields = Fields()
        self.passage: Passage | None = None
        self.pieces: list[Piece] = []
        self.computed: list[int] = []  # indexes of `pieces`
        self.deleted = self.barred = False
        self.controls = 0  # that are open
        #: For each piece so far under a bookmark or a control, its passage and its index there.
        self.places: list[tuple[Passage, int]] = []
        self.bookmarks: dict[str, tuple[str, int, int]] = {}
        self.properties: dict[Element, Node] = {}
        self.passages: dict[Element, Passage] = {}

    def walk(self, node: Node, parent: Element) -> None:
        counts: dict[str, int] = {}
        for child in node.children:
            tag = child.tag
            if tag == PLAIN_RUN:
                counts["r"] = ordinal = counts.get("r", 0) + 1
                run = Element(_RUN, "r", ordinal, parent, parent.part, child.start, child.end, [])
                parent.children.append(run)
                self.write(child.text, child.inner, child.inner_end, run)
            elif handler := _HANDLERS.get(tag, Scan.group):
                local = tag.lstrip(":")
                counts[local] = ordinal = counts.get(local, 0) + 1
                handler(self, child, parent, ordinal)

    def write(self, text: str, start: int, end: int, run: Element) -> None:
        passage, pieces = self.passage, self.pieces
        if self.deleted or passage is None:
            self.found.asides.append(Aside("deleted text" if self.deleted else "stray text", run.part, text, run))
        elif not self.fields.in_code:
            if self.barred:
                self.barred = False
                if pieces and pieces[-1].text[-1:].isalnum() and text[:1].isalnum():
                    pieces.append(Piece(BARRIER, run.start, run.start, run))
            if self.fields.computed:
                self.computed.append(len(pieces))
            if self.bookmarks or self.controls:
                self.places.append((passage, len(pieces)))
            pieces.append(tuple.__new__(Piece, (text, start, end, run)))  # twice as fast as Piece()

    def group(self, node: Node, parent: Element, ordinal: int) -> None:
        """Whatever wraps content, known or not. It is an element only if it holds one."""
        if node.children:
            self.walk(node, element := _added(Kind.GROUP, node, parent, ordinal))
            if not element.children:
                parent.children.pop()

    def paragraph(self, node: Node, parent: Element, ordinal: int) -> None:
        element = _added(Kind.PARAGRAPH, node, parent, ordinal)
        outer = self.passage, self.pieces, self.computed
        self.pieces, self.computed = [], []
        self.passage = self.passages[element] = passage = Passage(element, self.story, "", self.pieces)
        self.found.passages.append(passage)
        self.walk(node, element)
        passage.text = "".join([piece.text for piece in self.pieces])
        if self.computed:
            passage.computed = _stretches(self.pieces, set(self.computed))
        self.passage, self.pieces, self.computed = outer

    def paragraph_properties(self, node: Node, parent: Element, ordinal: int) -> None:
        parent.role = self.headings.role(node)

    def run(self, node: Node, parent: Element, ordinal: int) -> None:
        self.walk(node, _added(Kind.RUN, node, parent, ordinal))

    def text(self, node: Node, parent: Element, ordinal: int) -> None:
        if node.inner < node.end:
            self.write(node.text, node.inner, node.inner_end, _run_of(parent))

    def character(self, node: Node, parent: Element, ordinal: int) -> None:
        self.write(_CHARACTERS[node.tag], node.start, node.end, _run_of(parent))

    def barrier(self, node: Node, parent: Element, ordinal: int) -> None:
        self.group(node, parent, ordinal)
        self.barred = True

    def deletion(self, node: Node, parent: Element, ordinal: int) -> None:
        outer, self.deleted = self.deleted, True
        self.group(node, parent, ordinal)
        self.deleted = outer

    def field_character(self, node: Node, parent: Element, ordinal: int) -> None:
        steps = {"begin": self.fields.begin, "separate": self.fields.separate, "end": self.fields.end}
        if step := steps.get(node.get("fldCharType")):
            step()

    def instruction(self, node: Node, parent: Element, ordinal: int) -> None:
        self.fields.instruct(code := node.text)
        if "HYPERLINK" in code and "\\l" not in code:
            self.found.asides.append(Aside("link target", parent.part, code.replace("HYPERLINK", "").strip(), parent))

    def simple_field(self, node: Node, parent: Element, ordinal: int) -> None:
        self.fields.begin()
        self.fields.instruct(node.get("instr"))
        self.fields.separate()
        self.group(node, parent, ordinal)
        self.fields.end()

    def table(self, node: Node, parent: Element, ordinal: int) -> None:
        self.found.tables.append(table := Table(_added(Kind.TABLE, node, parent, ordinal), ()))
        self.walk(node, table.element)
        tables.fill(table, node, self.properties, self.passages)
        if own := node.find("tblPr"):
            texts = filter(None, (own.value("tblCaption"), own.value("tblDescription")))
            self.found.asides += [Aside("alt text", parent.part, text, table.element) for text in texts]

    def row(self, node: Node, parent: Element, ordinal: int) -> None:
        self.walk(node, _added(Kind.ROW, node, parent, ordinal))

    def cell(self, node: Node, parent: Element, ordinal: int) -> None:
        self.walk(node, _added(Kind.CELL, node, parent, ordinal))

    def grid_properties(self, node: Node, parent: Element, ordinal: int) -> None:
        self.properties[parent] = node

    def bookmark_start(self, node: Node, parent: Element, ordinal: int) -> None:
        if is_users(name := node.get("name")):
            self.bookmarks[node.get("id")] = (name, len(self.places), len(self.found.drawings))

    def bookmark_end(self, node: Node, parent: Element, ordinal: int) -> None:
        if self.bookmarks and (start := self.bookmarks.pop(node.get("id"), None)):
            name, first, drawn = start
            self.mark(name, first, bookmark=True)
            if first == len(self.places) and drawn + 1 == len(self.found.drawings):
                self.found.marked_drawings.append((name, self.found.drawings[-1]))

    def control(self, node: Node, parent: Element, ordinal: int) -> None:
        first = len(self.places)
        self.controls += 1
        self.walk(node, element := _added(Kind.GROUP, node, parent, ordinal))
        self.controls -= 1
        if properties := node.find("sdtPr"):
            name, source = control_name(properties), control_source(properties)
            if name:
                self.mark(name, first, bookmark=False, source=source)
            if source:
                self.found.linked.append(LinkedControl(name, element, source))

    def mark(self, name: str, first: int, *, bookmark: bool, source: str = "") -> None:
        """Mark the pieces since `first`. Those of several paragraphs are a region, and no value."""
        if first < len(self.places):
            (passage, start), (last, end) = self.places[first], self.places[-1]
            if passage is last:
                self.found.marks.append(Mark(name, passage, start, end + 1, bookmark, source))

    def inner_story(self, node: Node, parent: Element, ordinal: int) -> None:
        scan = Scan(self.found, self.headings, node.tag if node.tag in _NOTES else "text box")
        scan.deleted = self.deleted
        scan.walk(node, _added(Kind.STORY, node, parent, ordinal))

    def drawing(self, node: Node, parent: Element, ordinal: int) -> None:
        if (outer := parent.parent) and outer.tag == "AlternateContent" and outer.kind is not Kind.GROUP:
            element = _added(Kind.GROUP, node, parent, ordinal)
        else:
            self.found.drawings.append(element := _added(drawings.kind_of(node), node, parent, ordinal))
        self.walk(node, element)
        self.barred = True
        self.found.asides += drawings.asides(node, element)

    def foreign_text(self, node: Node, parent: Element, ordinal: int) -> None:
        self.found.asides.append(Aside("equation or shape", parent.part, node.text))

    def alternatives(self, node: Node, parent: Element, ordinal: int) -> None:
        """ECMA-376 Part 3, 7.5: one branch is shown, and the others hold the same for other programs."""
        shown = next((branch for branch in node.children if any(branch.iter(PLAIN_RUN, "t", *drawings.TAGS))), None)
        if shown is None:
            return
        drawn = next((child for child in shown.children if child.tag in drawings.TAGS), None)
        element = _added(drawings.kind_of(drawn) if drawn else Kind.GROUP, node, parent, ordinal)
        if drawn:
            self.found.drawings.append(element)
        first = len(self.found.passages)
        before = node.children[: node.children.index(shown)]
        self.group(shown, element, 1 + sum(branch.tag == shown.tag for branch in before))
        for branch in node.children:
            if branch is not shown:
                self.found.pair(first, self.hidden(branch, element), element)

    def hidden(self, branch: Node, holder: Element) -> Findings:
        """What a branch that is not shown holds. Its elements stay out of the tree."""
        scan = Scan(Findings(), self.headings, self.story)
        scan.deleted = self.deleted
        scan.walk(branch, Element(Kind.GROUP, branch.local, 1, holder, holder.part, branch.start, branch.end))
        return scan.found


_HANDLERS: dict[str, Callable[[Scan, Node, Element, int], None] | None] = {
    "p": Scan.paragraph,
    "pPr": Scan.paragraph_properties,
    "r": Scan.run,
    "t": Scan.text,
    "delText": Scan.text,
    ":t": Scan.foreign_text,
    "del": Scan.deletion,
    "moveFrom": Scan.deletion,
    "fldChar": Scan.field_character,
    "instrText": Scan.instruction,
    "fldSimple": Scan.simple_field,
    "tbl": Scan.table,
    "tr": Scan.row,
    "tc": Scan.cell,
    "trPr": Scan.grid_properties,
    "tcPr": Scan.grid_properties,
    "bookmarkStart": Scan.bookmark_start,
    "bookmarkEnd": Scan.bookmark_end,
    "sdt": Scan.control,
    ":AlternateContent": Scan.alternatives,
    **dict.fromkeys(("txbxContent", ":txbxContent", *_NOTES), Scan.inner_story),
    **dict.fromkeys(_CHARACTERS, Scan.character),
    **dict.fromkeys(_BARRIERS, Scan.barrier),
    **dict.fromkeys(drawings.TAGS, Scan.drawing),
    **dict.fromkeys(_NO_CONTENT),
}


def _added(kind: Kind, node: Node, parent: Element, ordinal: int) -> Element:
    element = Element(kind, node.tag.lstrip(":"), ordinal, parent, parent.part, node.start, node.end, [])
    parent.children.append(element)
    return element


def _run_of(element: Element) -> Element:
    """Text may lie in a branch of alternatives inside its run."""
    while element.kind is Kind.GROUP and element.parent:
        element = element.parent
    return element


def _stretches(pieces: list[Piece], chosen: set[int]) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    at = 0
    for index, piece in enumerate(pieces):
        start, at = at, at + len(piece.text)
        if index in chosen:
            stretches.append((stretches.pop()[0] if index - 1 in chosen else start, at))
    return stretches
