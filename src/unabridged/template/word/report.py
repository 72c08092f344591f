"""A Word file as a `Report`, with its auxiliary text: properties, comments, link targets, charts and diagrams."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal

from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.source import Source
from unabridged.template.model import AuxiliaryText, ChartData, Edit, Element, Kind, Passage, Patch, Table
from unabridged.template.word import bindings, notes
from unabridged.template.word.bindings import DataSources
from unabridged.template.word.markup import PLAIN_RUN, Node
from unabridged.template.word.package import Parts
from unabridged.template.word.scan import Headings, Scanner, StoryContent
from unabridged.template.word.text import TextEditor

_STORIES = ("header", "footer", "footnotes", "endnotes")
_SIGNATURES = "_xmlsignatures/"

# The rest are the program's own: times of saving, counts of words, its version.
_PROPERTIES = (
    "title",
    "subject",
    "description",
    "keywords",
    "category",
    "contentStatus",
    "creator",
    "Company",
    "Manager",
)

_Found = Iterator[tuple[str, str]]


class WordReport:
    """A Word file's stories, read once. The code for rows, charts and pictures is imported when it is needed."""

    format: Literal["office", "html"] = "office"

    def __init__(self, source: Source) -> None:
        self._package = package = source.shared(Package)
        if source.cut_short:
            raise DamagedError(f"{source.cut_short}. Download or copy it again.")
        self._parts = Parts(package)
        self._found = found = StoryContent()
        self._editors: dict[str, TextEditor] = {}
        self._unread: list[str] = []
        self._auxiliary_texts: list[AuxiliaryText] | None = None
        main = self._parts.stored_name(package.main)
        document = self._parts.tree(main)
        self.root = Element(Kind.ROOT, "document", 0, None, main, document.start, document.end)
        if not (bodies := [child for child in document.children if child.tag == "body"]):
            raise DamagedError(f"{main} has no body")
        headings = Headings(next(self._linked("styles"), None))
        stories = [("body", "body", body) for body in bodies]
        for type in _STORIES:
            stories += [(type, posixpath.basename(node.part).split(".")[0], node) for node in self._linked(type)]
        uses: dict[str, int] = {}
        for story, tag, node in stories:
            uses[tag] = count = uses.get(tag, 0) + 1
            element = Element(Kind.STORY, tag, count if count > 1 else 0, self.root, node.part, node.start, node.end)
            self.root.children.append(element)
            self._editors[element.part] = TextEditor(element.part, node.data)
            Scanner(found, headings, story).walk(node, element)
        bindings.bind(found.marks, found.marked_drawings)
        self.passages: Sequence[Passage] = found.passages
        self.tables: Sequence[Table] = found.tables
        self.drawings: Sequence[Element] = found.drawings
        self._sources = DataSources(self._parts, found.linked)

    def auxiliary_texts(self) -> Sequence[AuxiliaryText]:
        if self._auxiliary_texts is None:
            in_step = {(node.part, node.text) for node in self._sources.nodes.values()}
            in_parts = _auxiliary_texts(self._parts, list(self._editors), self._skip)
            self._auxiliary_texts = [
                *self._found.auxiliary_texts,
                *(one for one in in_parts if (one.part, one.text) not in in_step),
            ]
        return self._auxiliary_texts

    def sources(self) -> Mapping[str, tuple[str, int, int]]:
        return {one.source: (node.part, node.inner, node.inner_end) for one, node in self._sources.nodes.items()}

    def parts(self) -> Mapping[str, bytes]:
        return self._parts

    def fallbacks(self, passage: Passage) -> Sequence[Passage]:
        return self._found.fallbacks.get(passage, ())

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> Sequence[Patch]:
        editor = self._editors[passage.element.part]
        patches = editor.replaced(passage, start, end, text)
        for fallback in self._found.fallbacks.get(passage, ()):
            patches += editor.replaced(fallback, start, end, text)
        return patches

    def with_rows(self, table: Table, first: int, last: int, rows: Sequence[Sequence[str]]) -> Sequence[Patch]:
        from unabridged.template.word.rows import with_rows

        return with_rows(self, table, first, last, rows)

    def chart(self, drawing: Element) -> ChartData:
        from unabridged.template.word import charts

        return charts.read(self, drawing)

    def with_chart(self, drawing: Element, data: ChartData) -> Edit:
        from unabridged.template.word import charts

        return charts.replace(self, drawing, data)

    def picture(self, drawing: Element) -> bytes | None:
        from unabridged.template.word import pictures

        return pictures.read(self, drawing)

    def with_pictures(self, pictures: Mapping[Element, bytes]) -> Edit:
        from unabridged.template.word.pictures import replace

        return replace(self, pictures)

    def warnings(self, patches: Sequence[Patch]) -> Sequence[str]:
        if patches:
            self.auxiliary_texts()  # old values are sought there, and reading them shows which are damaged
        warnings = list(self._unread)
        if patches and any(name.startswith(_SIGNATURES) for name in self._parts):
            warnings.append("the file is signed, and any change breaks its signature. Sign the new file again.")
        for (name, *_), patch in self._sources.changed(patches):
            if patch is None:
                warnings.append(
                    f"Word fills the content control {name!r} from a property or custom XML, and will show the old "
                    "value again. Type the new one in Word, or remove the control and keep its text."
                )
        return list(dict.fromkeys(warnings))

    def patched(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        return self._parts.rewritten(self._completed(patches), parts)

    def _completed(self, patches: Sequence[Patch]) -> list[Patch]:
        """These patches, and those that follow from them: for notes that lose their marks, and controls' sources."""
        of_sources = [patch for _, patch in self._sources.changed(patches) if patch]
        return [*notes.without_orphans(self, patches), *of_sources]

    def _linked(self, type: str) -> Iterator[Node]:
        """The main part's parts of this type. One that is damaged costs only itself."""
        names = {self._parts.stored_name(name) for name in self._package.related(self._package.main, type)}
        for name in sorted(names, key=lambda name: (len(name), name)):
            try:
                yield self._parts.tree(name)
            except DamagedError as error:
                self._skip(error)

    def _skip(self, error: DamagedError) -> None:
        self._unread.append(f"{error}, so it was not searched for values. Repair the file in Word.")


def _auxiliary_texts(
    parts: Parts, stories: list[str], skipped: Callable[[DamagedError], None]
) -> Iterator[AuxiliaryText]:
    """The text in the parts that the package and its stories link to. `skipped` is told of each damaged part."""
    seen = set()
    for story in ("", *stories):
        try:
            links = list(parts.package.relationships(story).values())
        except DamagedError as error:
            skipped(error)
            continue
        for link in links:
            if link.external and link.type == "hyperlink":
                yield AuxiliaryText("link target", story, link.target)
            elif link.type in _READERS and link.target in parts and link.target not in seen:
                seen.add(link.target)
                try:
                    root = parts.tree(link.target)
                except DamagedError as error:
                    skipped(error)
                    continue
                name = parts.stored_name(link.target)
                yield from (
                    AuxiliaryText(place, name, text) for place, text in _READERS[link.type](root) if text.strip()
                )


def _paragraphs(root: Node, place: str) -> _Found:
    for paragraph in root.iter("p"):
        yield place, "".join(text.text for text in paragraph.iter("t", PLAIN_RUN))


def _chart(root: Node) -> _Found:
    yield from _paragraphs(root, "chart text")
    for strings in root.iter("strCache", "strLit", "multiLvlStrCache"):
        yield from (("chart label", value.text) for value in strings.iter("v"))


def _custom_xml(root: Node) -> _Found:
    for child in root.children:
        yield from _custom_xml(child)
    if not root.children:
        yield f"custom XML {root.local}", root.text


def _properties(root: Node) -> _Found:
    return ((f"property {item.local.lower()}", item.text) for item in root.children if item.local in _PROPERTIES)


_READERS: dict[str, Callable[[Node], _Found]] = {
    "core-properties": _properties,
    "extended-properties": _properties,
    "extendedProperties": _properties,
    **dict.fromkeys(
        ("custom-properties", "customProperties"),
        lambda root: ((f"property {item.get('name')}", item.text.strip()) for item in root.children),
    ),
    "settings": lambda root: ((f"variable {item.get('name')}", item.get("val")) for item in root.iter("docVar")),
    "comments": lambda root: _paragraphs(root, "comment"),
    "diagramData": lambda root: _paragraphs(root, "diagram text"),
    "chart": _chart,
    "chartEx": _chart,
    "customXml": _custom_xml,
}
