"""What the parts of a document share, and the state of one pass through one of them."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block, Mark, Role, spans
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.index import Finder, Index, Keys
from unabridged.readers.docx.markup import COUNTED, W
from unabridged.readers.docx.styles import ON_THE_PAGE, Look, Style, Styles, style_keys
from unabridged.readers.families.drawing.backdrops import CLEAR
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.fields import Target
from unabridged.readers.families.word.losses import Losses

if TYPE_CHECKING:
    from unabridged.readers.docx.numbering import Numbering

_WITHOUT_STYLES = "headings, lists and hidden text may pass as plain text"
_WITHOUT_LISTS = "list items may lack their numbers"


class NoteKind(NamedTuple):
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


def within(outer: Change | None, element: Element) -> Change | None:
    """The change that holds where `element` applies. What is both inserted and deleted is deleted."""
    mark = _CHANGES.get(element.tag)
    if mark is None or (mark is Mark.INSERTED and is_deletion(outer)):
        return outer
    return Change(mark, element.get(W + "author", ""))


def is_note(element: Element) -> bool:
    """ECMA-376 Part 1, 17.18.33: the other types are the rules and notices that are printed around the notes."""
    return element.get(W + "type", "normal") == "normal"


def _note_keys(element: Element) -> list[Hashable]:
    return [element.get(W + "id")] if is_note(element) else []


class WordFile:
    """The package, with the definitions that any part may refer to."""

    def __init__(self, package: Package, find_bookmarks: Callable[["Story"], Mapping[str, Target]]) -> None:
        self.package = package
        self._find_bookmarks = find_bookmarks
        self._parts: dict[str, dict[str, None]] = {}
        self._indexes: dict[str, Index] = {}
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
    def backed_places(self) -> set[int] | None:
        from unabridged.readers.docx.backdrops import backed_places

        return backed_places(self.package)

    @cached_property
    def bookmarks(self) -> Mapping[str, Target]:
        """Those of the body, which takes a pass of its own: a reference may come before what it points at."""
        return self._find_bookmarks(Story(self, self.package.main, finds_bookmarks=True))

    def index(self, type: str, keys: Keys) -> Index:
        """Of the first such part, whose root has the same name as its type."""
        if type not in self._indexes:
            self._indexes[type] = Index(self.package, next(iter(self.parts(type)), ""), type, keys)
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
    """One pass through one part."""

    def __init__(self, file: WordFile, part: str, role: Role = Role.BODY, finds_bookmarks: bool = False) -> None:
        self.file = file
        self.package = file.package
        self.part = part
        self.role = role
        self.fields: list[Field] = []
        self.gaps = Losses()
        self.numbers = FieldNumbers(None if finds_bookmarks else lambda: file.bookmarks, role is Role.BODY)
        #: By id, while they are being found.
        self.bookmark_names: dict[str | None, str] = {}
        self.style_sheet = file.index("styles", style_keys)
        self.styles = Styles(self._finder(self.style_sheet, "style sheet", _WITHOUT_STYLES), lambda: file.is_page_white)
        #: That of the paragraphs that are now being read.
        self.surround = ON_THE_PAGE
        #: How many children of the body have been read, by their local names.
        self.counts: dict[str, int] = {}
        self._numbering: Numbering | None = None

    def look(self, style: Style, properties: Element | None) -> Look:
        """The look of a run here. White text shows where a shape may lie behind it."""
        look = self.styles.look(style, properties)
        if spans.HIDDEN in look[0] and style.surround.backdrop == CLEAR and not self.styles.vanishes(style, properties):
            places, place = self.file.backed_places, sum(self.counts.get(name, 0) for name in COUNTED)
            is_backed = places is None or (place in places if self.counts else bool(places))  # any, outside the body
            if is_backed:
                style = self.styles.placed(style, style.shading, style.surround._replace(backdrop=None))
                return self.styles.look(style, properties)
        return look

    @property
    def numbering(self) -> "Numbering":
        if self._numbering is None:
            from unabridged.readers.docx.numbering import Numbering, numbering_keys

            find = self._finder(self.file.index("numbering", numbering_keys), "numbering", _WITHOUT_LISTS)
            self._numbering = Numbering(find, self.styles, self.numbers.counters)
        return self._numbering

    def link_target(self, relationship: str) -> str:
        try:
            link = self.package.relationships(self.part).get(relationship)
        except DamagedError as error:
            self.gaps.add_once(damaged("list of links", error))
            return ""
        return link.target if link else ""

    def note_reference(self, kind: NoteKind, id: str | None) -> str:
        """Notes are numbered in the order of their part, so that it can be read without the body."""
        try:
            _, number = self.file.index(kind.name + "s", _note_keys).find(id)
        except DamagedError:
            return ""  # the part of the notes names the fault
        if not number:
            self.gaps.append(damaged(kind.name, f"the text refers to a {kind.name} that the file lacks"))
        return f"{kind.prefix}{number}" if number else ""

    def _finder(self, index: Index, subject: str, effect: str) -> Finder:
        """It holds no reference to the story, which so is freed with its trees as soon as it is read."""
        return partial(_definition, index, self.gaps, subject, effect)


def _definition(index: Index, gaps: Losses, subject: str, effect: str, key: Hashable) -> Element | None:
    try:
        return index.find(key)[0]
    except DamagedError as error:
        gaps.degraded(subject, f"{error}, so {effect}")
        return None


#: Reads block-level elements, given the path of their parent. Tables and text boxes are handed one for what they hold.
BlockReader = Callable[[Iterable[Element], str, Story, Change | None], list[Block]]
