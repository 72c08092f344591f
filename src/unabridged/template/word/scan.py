"""Walks the stories of a Word file (the body, headers, footers, notes and text boxes), and gathers what they hold."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from unabridged.template.model import AuxiliaryText, Cell, Element, Kind, Passage, Piece, Table
from unabridged.template.word.bindings import LinkedControl, MarkedRange, control_name, control_source, is_authors_name
from unabridged.template.word.markup import PLAIN_RUN, Node

# Word writes these results anew when it lays out or updates. Those of HYPERLINK, MERGEFIELD or FORMTEXT are kept.
_COMPUTED_FIELD = re.compile(
    r"""\s*(?:=|(?:
    PAGE|NUMPAGES|SECTION|SECTIONPAGES|PAGEREF|NUMWORDS|NUMCHARS|SEQ|AUTONUM|AUTONUMLGL|AUTONUMOUT|LISTNUM|REVNUM
    |REF|NOTEREF|FTNREF|STYLEREF|TOC|TOA|INDEX|CITATION|BIBLIOGRAPHY|ADDIN
    |DATE|TIME|CREATEDATE|SAVEDATE|PRINTDATE|EDITTIME|FILENAME|FILESIZE|TEMPLATE
    |DOCPROPERTY|DOCVARIABLE|INFO|TITLE|SUBJECT|AUTHOR|KEYWORDS|COMMENTS|LASTSAVEDBY
    )\b)""",
    re.VERBOSE | re.IGNORECASE,
)

# Built-in styles keep their English names in every language, though not their ids.
_BUILT_IN_HEADING = re.compile(r"heading ?[1-9]|title|subtitle", re.IGNORECASE)
_BODY_LEVEL = "9"

#: Keeps the words on the two sides of a note's mark or a drawing from reading as one.
_BARRIER = "\ufffc"

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_BARRIERS = ("footnoteReference", "endnoteReference", "sym", ":oMath")
_NO_CONTENT = ("rPr", "tblPr", "tblPrEx", "tblGrid", "sectPr", "sdtPr", "sdtEndPr", "proofErr")
_DRAWINGS = ("drawing", "pict", "object", "contentPart", "altChunk")
_NOTES = ("footnote", "endnote")
_RUN = Kind.RUN  # looking up an enum's member costs as much as making the element

_OFF = ("0", "false", "off")
_LAST_ROW_BIT = 0x40
_MOST_COLUMNS = 1000  # Word allows 63


@dataclass(slots=True)
class _Field:
    #: Whether it lies in the instruction, or in the computed result, of another.
    in_code: bool
    in_computed: bool
    code: str = ""
    separated: bool = False


class _FieldStack:
    """Follows the open fields of a story, which may nest and span paragraphs (ECMA-376 Part 1, 17.16)."""

    def __init__(self) -> None:
        self._open: list[_Field] = []
        #: What the text at this point is: part of an instruction, or of a computed result.
        self.in_code = self.computed = False

    def begin(self) -> None:
        self.in_code = self.in_code or bool(self._open and not self._open[-1].separated)
        self._open.append(_Field(self.in_code, self.computed))

    def instruct(self, code: str) -> None:
        if self._open and not self._open[-1].separated:
            self._open[-1].code += code

    def separate(self) -> None:
        if self._open:
            field = self._open[-1]
            field.separated = True
            self.computed = field.in_computed or bool(_COMPUTED_FIELD.match(field.code))

    def end(self) -> None:
        if self._open:
            self.computed = self._open.pop().in_computed
            self.in_code = bool(self._open) and self._open[-1].in_code


class Headings:
    """Tells headings by their outline level or style (ECMA-376 Part 1, 17.3.1.20)."""

    def __init__(self, styles: Node | None) -> None:
        self._styles = {style.get("styleId"): style for style in styles.children} if styles else {}
        self._known: dict[bytes, str] = {}

    def role(self, properties: Node) -> str:
        if (role := self._known.get(content := properties.content)) is None:
            role = self._known[content] = "heading" if self._is_heading(properties) else ""
        return role

    def _is_heading(self, properties: Node) -> bool:
        if level := properties.value("outlineLvl"):
            return level != _BODY_LEVEL
        id, seen = properties.value("pStyle"), {""}
        while id not in seen and (style := self._styles.get(id)):
            seen.add(id)
            if (own := style.find("pPr")) and (level := own.value("outlineLvl")):
                return level != _BODY_LEVEL
            if _BUILT_IN_HEADING.fullmatch(style.value("name")):
                return True
            id = style.value("basedOn")
        return bool(_BUILT_IN_HEADING.fullmatch(id))


@dataclass
class StoryContent:
    """What has been gathered from all the stories of a file."""

    passages: list[Passage] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    auxiliary_texts: list[AuxiliaryText] = field(default_factory=list)
    marks: list[MarkedRange] = field(default_factory=list)
    marked_drawings: list[tuple[str, Element]] = field(default_factory=list)
    #: The copies of a passage in `mc:Fallback`, which older programs show.
    fallbacks: dict[Passage, list[Passage]] = field(default_factory=dict)
    #: Content controls that Word fills from elsewhere.
    linked: list[LinkedControl] = field(default_factory=list)

    def pair(self, first: int, hidden: "StoryContent", holder: Element) -> None:
        """Pair `passages[first:]` with their copies in a branch of `holder` that is not shown."""
        waiting: dict[str, deque[Passage]] = defaultdict(deque)
        for passage in self.passages[first:]:
            waiting[passage.text].append(passage)
        for copy in hidden.passages:
            if waiting[copy.text]:
                fallbacks = self.fallbacks.setdefault(waiting[copy.text].popleft(), [])
                fallbacks += [copy, *hidden.fallbacks.get(copy, ())]
            elif copy.text:
                self.auxiliary_texts.append(AuxiliaryText("copy for older programs", holder.part, copy.text, holder))
        self.auxiliary_texts += [
            auxiliary._replace(element=holder)
            for auxiliary in hidden.auxiliary_texts
            if auxiliary.place == "stray text"
        ]


class Scanner:
    """Walks one story. A handler gets a node, its parent's element, and its number among siblings of its name."""

    def __init__(self, found: StoryContent, headings: Headings, story: str) -> None:
        self.found, self.headings, self.story = found, headings, story
        self.fields = _FieldStack()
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
            elif handler := _HANDLERS.get(tag, Scanner.group):
                local = tag.lstrip(":")
                counts[local] = ordinal = counts.get(local, 0) + 1
                handler(self, child, parent, ordinal)

    def write(self, text: str, start: int, end: int, run: Element) -> None:
        passage, pieces = self.passage, self.pieces
        if self.deleted:
            return
        if passage is None:
            self.found.auxiliary_texts.append(AuxiliaryText("stray text", run.part, text, run))
        elif not self.fields.in_code:
            if self.barred:
                self.barred = False
                if pieces and pieces[-1].text[-1:].isalnum() and text[:1].isalnum():
                    pieces.append(Piece(_BARRIER, run.start, run.start, run))
            if self.fields.computed:
                self.computed.append(len(pieces))
            if self.bookmarks or self.controls:
                self.places.append((passage, len(pieces)))
            pieces.append(tuple.__new__(Piece, (text, start, end, run)))  # twice as fast as Piece()

    def group(self, node: Node, parent: Element, ordinal: int) -> None:
        """Walk anything that wraps content, known or not. It becomes an element only if it holds one."""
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
            passage.computed = _ranges(self.pieces, set(self.computed))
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
            self.found.auxiliary_texts.append(
                AuxiliaryText("link target", parent.part, code.replace("HYPERLINK", "").strip(), parent)
            )

    def simple_field(self, node: Node, parent: Element, ordinal: int) -> None:
        self.fields.begin()
        self.fields.instruct(node.get("instr"))
        self.fields.separate()
        self.group(node, parent, ordinal)
        self.fields.end()

    def table(self, node: Node, parent: Element, ordinal: int) -> None:
        self.found.tables.append(table := Table(_added(Kind.TABLE, node, parent, ordinal), ()))
        self.walk(node, table.element)
        _fill_table(table, node, self.properties, self.passages)
        if own := node.find("tblPr"):
            texts = filter(None, (own.value("tblCaption"), own.value("tblDescription")))
            self.found.auxiliary_texts += [
                AuxiliaryText("alt text", parent.part, text, table.element) for text in texts
            ]

    def row(self, node: Node, parent: Element, ordinal: int) -> None:
        self.walk(node, _added(Kind.ROW, node, parent, ordinal))

    def cell(self, node: Node, parent: Element, ordinal: int) -> None:
        self.walk(node, _added(Kind.CELL, node, parent, ordinal))

    def grid_properties(self, node: Node, parent: Element, ordinal: int) -> None:
        self.properties[parent] = node

    def bookmark_start(self, node: Node, parent: Element, ordinal: int) -> None:
        if is_authors_name(name := node.get("name")):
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
        """Record a name for the pieces since `first`, unless they span paragraphs, and so are no single value."""
        if first < len(self.places):
            (passage, start), (last, end) = self.places[first], self.places[-1]
            if passage is last:
                self.found.marks.append(MarkedRange(name, passage, start, end + 1, bookmark, source))

    def inner_story(self, node: Node, parent: Element, ordinal: int) -> None:
        scan = Scanner(self.found, self.headings, node.tag if node.tag in _NOTES else "text box")
        scan.deleted = self.deleted
        scan.walk(node, _added(Kind.STORY, node, parent, ordinal))

    def drawing(self, node: Node, parent: Element, ordinal: int) -> None:
        if (outer := parent.parent) and outer.tag == "AlternateContent" and outer.kind is not Kind.GROUP:
            element = _added(Kind.GROUP, node, parent, ordinal)
        else:
            self.found.drawings.append(element := _added(_drawing_kind(node), node, parent, ordinal))
        self.walk(node, element)
        self.barred = True
        self.found.auxiliary_texts += _drawing_texts(node, element)

    def foreign_text(self, node: Node, parent: Element, ordinal: int) -> None:
        self.found.auxiliary_texts.append(AuxiliaryText("equation or shape", parent.part, node.text))

    def alternatives(self, node: Node, parent: Element, ordinal: int) -> None:
        """Walk the branch that is shown, and pair it with the fallbacks for other programs (ECMA-376 Part 3, 7.5)."""
        shown = next((branch for branch in node.children if any(branch.iter(PLAIN_RUN, "t", *_DRAWINGS))), None)
        if shown is None:
            return
        drawn = next((child for child in shown.children if child.tag in _DRAWINGS), None)
        element = _added(_drawing_kind(drawn) if drawn else Kind.GROUP, node, parent, ordinal)
        if drawn:
            self.found.drawings.append(element)
        first = len(self.found.passages)
        before = node.children[: node.children.index(shown)]
        self.group(shown, element, 1 + sum(branch.tag == shown.tag for branch in before))
        for branch in node.children:
            if branch is not shown:
                self.found.pair(first, self.hidden(branch, element), element)

    def hidden(self, branch: Node, holder: Element) -> StoryContent:
        """The content of a branch that is not shown. Its elements stay out of the tree."""
        scan = Scanner(StoryContent(), self.headings, self.story)
        scan.deleted = self.deleted
        scan.walk(branch, Element(Kind.GROUP, branch.local, 1, holder, holder.part, branch.start, branch.end))
        return scan.found


_HANDLERS: dict[str, Callable[[Scanner, Node, Element, int], None] | None] = {
    "p": Scanner.paragraph,
    "pPr": Scanner.paragraph_properties,
    "r": Scanner.run,
    "t": Scanner.text,
    "delText": Scanner.text,
    ":t": Scanner.foreign_text,
    "del": Scanner.deletion,
    "moveFrom": Scanner.deletion,
    "fldChar": Scanner.field_character,
    "instrText": Scanner.instruction,
    "fldSimple": Scanner.simple_field,
    "tbl": Scanner.table,
    "tr": Scanner.row,
    "tc": Scanner.cell,
    "trPr": Scanner.grid_properties,
    "tcPr": Scanner.grid_properties,
    "bookmarkStart": Scanner.bookmark_start,
    "bookmarkEnd": Scanner.bookmark_end,
    "sdt": Scanner.control,
    ":AlternateContent": Scanner.alternatives,
    **dict.fromkeys(("txbxContent", ":txbxContent", *_NOTES), Scanner.inner_story),
    **dict.fromkeys(_CHARACTERS, Scanner.character),
    **dict.fromkeys(_BARRIERS, Scanner.barrier),
    **dict.fromkeys(_DRAWINGS, Scanner.drawing),
    **dict.fromkeys(_NO_CONTENT),
}


def _added(kind: Kind, node: Node, parent: Element, ordinal: int) -> Element:
    element = Element(kind, node.tag.lstrip(":"), ordinal, parent, parent.part, node.start, node.end, [])
    parent.children.append(element)
    return element


def _run_of(element: Element) -> Element:
    """The run around some text, which may lie in a branch of `mc:AlternateContent` inside it."""
    while element.kind is Kind.GROUP and element.parent:
        element = element.parent
    return element


def _ranges(pieces: list[Piece], chosen: set[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    at = 0
    for index, piece in enumerate(pieces):
        start, at = at, at + len(piece.text)
        if index in chosen:
            ranges.append((ranges.pop()[0] if index - 1 in chosen else start, at))
    return ranges


def _fill_table(
    table: Table, node: Node, properties: Mapping[Element, Node], passages: Mapping[Element, Passage]
) -> None:
    """Lay a table's cells on its grid (ECMA-376 Part 1, 17.4). `properties` are those of its rows and cells."""
    rows: list[list[Cell]] = []
    for row in _within(table.element, Kind.ROW):
        own = properties.get(row)
        if own and own.find("del"):  # a tracked deletion
            continue
        if own and table.header_rows == len(rows) and (header := own.find("tblHeader")):
            table.header_rows += header.get("val") not in _OFF
        column, cells = _grid_count(own, "gridBefore"), []
        for cell in _within(row, Kind.CELL):
            span = _grid_count(properties.get(cell), "gridSpan") or 1
            cells.append(Cell(cell, column, span, [passages[found] for found in _within(cell, Kind.PARAGRAPH)]))
            column += span
        rows.append(cells)
    table.rows = rows
    if own := node.find("tblPr"):
        table.name = own.value("tblCaption")
        table.footer_rows = int(len(rows) > table.header_rows + 1 and _has_total_row(own.find("tblLook")))


def _within(parent: Element, kind: Kind) -> Iterator[Element]:
    for child in parent.children:
        if child.kind is kind:
            yield child
        elif child.kind is Kind.GROUP:
            yield from _within(child, kind)


def _grid_count(properties: Node | None, name: str) -> int:
    if properties is None or name.encode() not in properties.content:
        return 0
    value = properties.value(name)
    return min(int(value[:9]), _MOST_COLUMNS) if value.isdecimal() else 0


def _has_total_row(look: Node | None) -> bool:
    if look is None:
        return False
    if said := look.get("lastRow"):
        return said not in _OFF
    # Word 2003 set this bit, with the three for the other edges, on every table.
    try:
        return int(look.get("val", "0"), 16) & 0x1C0 == _LAST_ROW_BIT
    except ValueError:
        return False


def _drawing_kind(drawing: Node) -> Kind:
    if drawing.tag == "drawing" and (graphic := next(drawing.iter("graphicData"), None)):
        return Kind.CHART if graphic.find("chart") else Kind.PICTURE if graphic.find("pic") else Kind.OBJECT
    is_picture = drawing.tag == "pict" and any(shape.find("imagedata") for shape in drawing.children)
    return Kind.PICTURE if is_picture and not drawing.find("OLEObject") else Kind.OBJECT


def _drawing_texts(drawing: Node, element: Element) -> Iterator[AuxiliaryText]:
    for shape in drawing.iter("docPr", "cNvPr", "shape", "textpath"):
        texts = dict.fromkeys(filter(None, map(shape.get, ("title", "descr", "alt", "string"))))
        place = "WordArt" if shape.local == "textpath" else "alt text"
        yield from (AuxiliaryText(place, element.part, text, element) for text in texts)
