"""The state of a Word reader: what all parts share (`WordFile`), and one pass through one part (`Story`)."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Appearance, Block, Mark, Role, spans
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.index import Finder, Keys, PartIndex
from unabridged.readers.docx.markup import COUNTED, W
from unabridged.readers.docx.styles import ON_THE_PAGE, Style, Styles, TextStyle, style_keys
from unabridged.readers.families.drawing.colors import CLEAR
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.fields import ReferenceTarget
from unabridged.readers.families.word.stories import PendingGaps

if TYPE_CHECKING:
    from unabridged.readers.docx.numbering import Numbering

_WITHOUT_STYLES = "headings, lists and hidden text may pass as plain text"
_WITHOUT_LISTS = "list items may lack their numbers"


class NoteKind(NamedTuple):
    """Footnotes, endnotes or comments."""

    name: str  # of its element; with an "s", of its part's root and of the link to that part
    prefix: str  # of its references


FOOTNOTE, ENDNOTE, COMMENT = NoteKind("footnote", ""), NoteKind("endnote", "e"), NoteKind("comment", "c")


class Change(NamedTuple):
    """The tracked change that some content lies in."""

    mark: Mark
    author: str


_CHANGES: dict[object, Mark] = {
    W + "ins": Mark.INSERTED,
    W + "moveTo": Mark.INSERTED,
    W + "cellIns": Mark.INSERTED,
    W + "del": Mark.DELETED,
    W + "moveFrom": Mark.DELETED,
    W + "cellDel": Mark.DELETED,
}
CHANGE_TAGS = frozenset(_CHANGES)


def is_deletion(change: Change | None) -> bool:
    return change is not None and change.mark is Mark.DELETED


def change_within(outer: Change | None, element: Element) -> Change | None:
    """The change that holds where `element` applies. What is both inserted and deleted is deleted."""
    mark = _CHANGES.get(element.tag)
    if mark is None or (mark is Mark.INSERTED and is_deletion(outer)):
        return outer
    return Change(mark, element.get(W + "author", ""))


def is_note(element: Element) -> bool:
    """Whether an element is a real note, and not a separator or continuation notice (ECMA-376 Part 1, 17.18.33)."""
    return element.get(W + "type", "normal") == "normal"


def _note_keys(element: Element) -> list[Hashable]:
    return [element.get(W + "id")] if is_note(element) else []


class WordFile:
    """The package, with the definitions that any part may refer to."""

    def __init__(self, package: Package, find_bookmarks: Callable[["Story"], Mapping[str, ReferenceTarget]]) -> None:
        self.package = package
        self._find_bookmarks = find_bookmarks
        self._parts: dict[str, dict[str, None]] = {}
        self._indexes: dict[str, PartIndex] = {}
        with suppress(DamagedError):  # the body names the fault
            for link in package.relationships(package.main).values():
                if not link.external:
                    self._parts.setdefault(link.type, {})[link.target] = None

    def parts(self, type: str) -> list[str]:
        """The parts that the main part links with this type."""
        return list(self._parts.get(type, ()))

    @cached_property
    def is_page_white(self) -> bool:
        from unabridged.readers.docx.backdrops import is_page_white

        return is_page_white(self.package, self.parts("header") + self.parts("footer"))

    @cached_property
    def children_over_shapes(self) -> set[int] | None:
        from unabridged.readers.docx.backdrops import children_over_shapes

        return children_over_shapes(self.package)

    @cached_property
    def bookmarks(self) -> Mapping[str, ReferenceTarget]:
        """The body's bookmarks. They take a pass of their own, since a reference may precede its target."""
        return self._find_bookmarks(Story(self, self.package.main, finds_bookmarks=True))

    def index(self, type: str, keys: Keys) -> PartIndex:
        """The index of the first part of this type, whose root element has the same name."""
        if type not in self._indexes:
            self._indexes[type] = PartIndex(self.package, next(iter(self.parts(type)), ""), type, keys)
        return self._indexes[type]


class Field:
    """A field that has begun and not ended. It may run over many paragraphs."""

    __slots__ = ("code", "form", "has_result", "in_result", "link")

    def __init__(self, form: Element | None, code: str, link: spans.Style | None) -> None:
        self.form = form
        self.code = [code]
        self.in_result = self.has_result = False
        #: The link on its result: its own, or that of a field around it.
        self.link = link


class Story:
    """The state of one pass through one part: the body, a header, or the notes. Word calls each a story."""

    def __init__(self, file: WordFile, part: str, role: Role = Role.BODY, finds_bookmarks: bool = False) -> None:
        self.file = file
        self.package = file.package
        self.part = part
        self.role = role
        self.fields: list[Field] = []
        self.gaps = PendingGaps()
        self.numbers = FieldNumbers(None if finds_bookmarks else lambda: file.bookmarks, role is Role.BODY)
        #: By id, while they are being found.
        self.bookmark_names: dict[str | None, str] = {}
        self.style_sheet = file.index("styles", style_keys)
        self.styles = Styles(self._finder(self.style_sheet, "style sheet", _WITHOUT_STYLES), lambda: file.is_page_white)
        #: The container of the paragraphs that are now being read.
        self.container = ON_THE_PAGE
        #: Whether there has been a page break since the last paragraph with text.
        self.has_page_break = False
        #: How many children of the body have been read, by their local names.
        self.counts: dict[str, int] = {}

    def text_style(self, style: Style, properties: Element | None) -> TextStyle:
        """The text style of a run at this point. White text is not hidden where a shape may lie behind it."""
        text_style = self.styles.text_style(style, properties)
        if (
            spans.HIDDEN in text_style[0]
            and style.container.backdrop == CLEAR
            and not self.styles.is_hidden_text(style, properties)
        ):
            places, place = self.file.children_over_shapes, sum(self.counts.get(name, 0) for name in COUNTED)
            is_backed = places is None or (place in places if self.counts else bool(places))  # any, outside the body
            if is_backed:
                style = self.styles.in_container(style, style.shading, style.container._replace(backdrop=None))
                return self.styles.text_style(style, properties)
        return text_style

    def on_page(self, appearance: Appearance) -> Appearance:
        """The appearance of the next paragraph with text, which says whether it follows a page break."""
        if not self.has_page_break:
            return appearance
        self.has_page_break = False
        return appearance._replace(starts_page=True)

    @cached_property
    def numbering(self) -> "Numbering":
        from unabridged.readers.docx.numbering import Numbering, numbering_keys

        find = self._finder(self.file.index("numbering", numbering_keys), "numbering", _WITHOUT_LISTS)
        return Numbering(find, self.styles, self.numbers.counters)

    def link_target(self, relationship: str) -> str:
        try:
            link = self.package.relationships(self.part).get(relationship)
        except DamagedError as error:
            self.gaps.add_once(damaged("list of links", error))
            return ""
        return link.target if link else ""

    def note_reference(self, kind: NoteKind, id: str | None) -> str:
        """The reference to a note, such as "e2". Notes count in their part's order, so it reads without the body."""
        try:
            _, number = self.file.index(kind.name + "s", _note_keys).find(id)
        except DamagedError:
            return ""  # the part of the notes names the fault
        if not number:
            self.gaps.append(damaged(kind.name, f"the text refers to a {kind.name} that the file lacks"))
        return f"{kind.prefix}{number}" if number else ""

    def _finder(self, index: PartIndex, subject: str, effect: str) -> Finder:
        """A lookup in `index` that reports damage. It holds no reference to the story, so that forms no cycle."""
        return partial(_definition, index, self.gaps, subject, effect)


def _definition(index: PartIndex, gaps: PendingGaps, subject: str, effect: str, key: Hashable) -> Element | None:
    try:
        return index.find(key)[0]
    except DamagedError as error:
        gaps.degraded(subject, f"{error}, so {effect}")
        return None


#: Reads block-level elements, given the path of their parent. Tables and text boxes are handed one for what they hold.
ReadBlocks = Callable[[Iterable[Element], str, Story, Change | None], list[Block]]
